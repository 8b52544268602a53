//! The arguments of `run` that say what is to be graded.

use std::path::PathBuf;

use super::limits::LimitArgs;
use crate::dataset::Seeds;
use crate::model::LimitChoices;
use crate::run::{Axis, Config};

#[derive(Clone, clap::Args)]
pub(super) struct ConfigArgs {
    /// smoke, standard, hard, a spec, a folder of tests, one input, or a package [default: standard]
    #[arg(value_name = "DATASET")]
    datasets: Vec<String>,
    /// The problem of a plain folder, or the one to pick from a mixed dataset
    #[arg(long, short)]
    problem: Option<String>,
    /// With a problem in place of a dataset: its generator's seeds, such as 0-999
    #[arg(long)]
    seeds: Option<Seeds>,
    /// Grade only the case of this name, or those that this glob matches; repeatable
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// For tests with no problem: the absolute or relative error that a number may have
    #[arg(long, value_name = "ERROR", value_parser = tolerance)]
    tolerance: Option<f64>,
    /// A program that reads standard input, or `builtin` with the flags of solve; repeatable [default: builtin]
    #[arg(
        long = "solver",
        short,
        value_name = "[NAME=]COMMAND",
        help_heading = "Solvers"
    )]
    solvers: Vec<String>,
    /// Build and grade every program in this folder or archive, or Moodle or Canvas download
    #[arg(long, value_name = "DIR", help_heading = "Solvers")]
    submissions: Option<PathBuf>,
    /// Name the students after the site's gradebook file or a table of names; the absent are MISSING
    #[arg(
        long,
        value_name = "FILE",
        requires = "submissions",
        help_heading = "Solvers"
    )]
    roster: Option<PathBuf>,
    /// Add to the table of languages that submissions and a package's programs are built by
    #[arg(long, value_name = "FILE", help_heading = "Solvers")]
    languages: Option<PathBuf>,
    /// Grade output files that were handed in, DIR/SOLVER/CASE.out
    #[arg(long, value_name = "DIR", help_heading = "Solvers")]
    answers: Option<PathBuf>,
    /// Grade only the solver of this name, or those that this glob matches; repeatable
    #[arg(long, value_name = "NAME", help_heading = "Solvers")]
    only: Vec<String>,
    #[command(flatten)]
    limits: LimitArgs,
    /// Confine the commands of --solver too, as submissions are
    #[arg(long, help_heading = "Limits")]
    sandbox: bool,
    /// Run submissions unconfined: they can then read and change all your files
    #[arg(long, conflicts_with = "sandbox", help_heading = "Limits")]
    no_sandbox: bool,
    /// Keep every answer, its standard error and the checker's picture, under outputs/
    #[arg(long, help_heading = "Reports")]
    keep_outputs: bool,
    /// Leave out the cases that can no longer change a solver's points
    #[arg(long, help_heading = "Long runs")]
    lazy: bool,
    /// Print each row as a line of JSON as it finishes, and nothing else on standard output
    #[arg(long, help_heading = "Reports")]
    jsonl: bool,
    /// Store the results without writing reports; `report RUN` writes them later
    #[arg(long, help_heading = "Reports")]
    no_reports: bool,
    /// Label this version, for history and compare
    #[arg(long, value_name = "TEXT", help_heading = "Tuning")]
    note: Option<String>,
    /// A shell command that builds the solvers first
    #[arg(long, value_name = "COMMAND", help_heading = "Tuning")]
    build: Option<String>,
    /// Keep this file or folder under sources/, beside the text files that the commands name; repeatable
    #[arg(long = "source", value_name = "PATH", help_heading = "Tuning")]
    sources: Vec<PathBuf>,
    /// One solver for each value, put in for {NAME} in its command; repeatable, as a grid
    #[arg(long, value_name = "NAME=VALUE,...", help_heading = "Tuning")]
    vary: Vec<Axis>,
    /// Take the cases in a seeded random order, and drop a solver once it is significantly worse than another
    #[arg(long, conflicts_with = "lazy", help_heading = "Tuning")]
    race: bool,
    /// Race against a stored result too: RUN, RUN:SOLVER or best
    #[arg(
        long,
        value_name = "RUN",
        requires = "race",
        conflicts_with = "lazy",
        help_heading = "Tuning"
    )]
    against: Option<String>,
    /// Do not read gradebench.toml, whose keys are defaults for these flags
    #[arg(long, help_heading = "Tuning")]
    no_defaults: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let number = crate::problem::text::number(text.as_bytes());
    number
        .filter(|&error| error >= 0.0)
        .ok_or("write a number that is not negative, such as 1e-6")
}

impl From<ConfigArgs> for Config {
    fn from(args: ConfigArgs) -> Self {
        let limits = LimitChoices::from(args.limits);
        Self {
            datasets: args.datasets,
            problem: args.problem,
            seeds: args.seeds,
            cases: args.cases,
            tolerance: args.tolerance,
            solvers: args.solvers,
            submissions: args.submissions,
            roster: args.roster,
            languages: args.languages,
            answers: args.answers,
            only: args.only,
            time_limit: limits.time,
            memory_limit: limits.memory,
            output_limit: limits.output,
            sandbox: args.sandbox,
            no_sandbox: args.no_sandbox,
            keep_outputs: args.keep_outputs,
            lazy: args.lazy,
            note: args.note,
            build: args.build,
            sources: args.sources,
            vary: args.vary,
            race: args.race,
            against: args.against,
            jsonl: args.jsonl,
            no_reports: args.no_reports,
            no_defaults: args.no_defaults,
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;

    #[derive(Parser)]
    struct Alone {
        #[command(flatten)]
        config: ConfigArgs,
    }

    #[test]
    fn every_flag_comes_back_from_the_configuration() {
        let examples = ["1", "1s", "1MiB", "A=1"];
        for flag in Alone::command()
            .get_arguments()
            .filter(|arg| arg.get_long().is_some())
        {
            let name = format!("--{}", flag.get_long().unwrap());
            let tries = examples
                .iter()
                .map(|value| format!("{name}={value}"))
                .chain([name.clone()]);
            // A flag that needs another is not tried alone.
            let Some(given) = tries
                .filter_map(|arg| Alone::try_parse_from(["", "set", &arg]).ok())
                .next()
            else {
                continue;
            };
            let config = Config::from(given.config);
            let args = config.args().unwrap();
            assert!(args.contains(&name), "{name}: {args:?}");
            let again = Alone::parse_from([String::new()].into_iter().chain(args));
            assert_eq!(Config::from(again.config), config);
        }
    }
}
