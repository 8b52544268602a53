//! What a run is to do: the flags of `run`, which `run.json`, Slurm's tasks and the commands that
//! repeat a row are all made from.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::vary::Axis;
use super::{RunError, Solver};
use crate::dataset::{CompareOptions, Seeds};
use crate::executor::Confinement;
use crate::formats::Registry;
use crate::model::{Clock, LimitChoices, Measure, Size, Time};
use crate::plain;
use crate::problem::ProblemError;
use crate::problem::judge::FileName;
use crate::results::Manifest;

const MAX_REPEAT: i64 = 100_000;

// Each field is stored under the name of its flag, from which `args` makes that flag again. A flag
// that needs another says so in `check`, since `gradebench.toml` may give either.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub(crate) struct Config {
    /// smoke, standard, hard, a spec, a folder of tests, one input, a package, or a folder of packages [default: standard]
    #[arg(value_name = "DATASET")]
    #[serde(rename = "dataset")]
    pub(crate) datasets: Vec<String>,
    /// The problem of a plain folder, or the one to pick from a mixed dataset
    #[arg(long, short)]
    pub(crate) problem: Option<String>,
    /// With a problem in place of a dataset: its generator's seeds, such as 0-999
    #[arg(long)]
    pub(crate) seeds: Option<Seeds>,
    /// Grade only the case of this name, or those that this glob matches; repeatable
    #[arg(long = "case", value_name = "NAME")]
    #[serde(rename = "case")]
    pub(crate) cases: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) comparing: CompareOptions,
    /// Give solvers the input as this file in their working folder, and not on standard input
    #[arg(long, value_name = "NAME", help_heading = "Tests")]
    pub(crate) input_file: Option<FileName>,
    /// Take their answer from this file there, and not from standard output
    #[arg(long, value_name = "NAME", help_heading = "Tests")]
    pub(crate) output_file: Option<FileName>,
    /// A program that reads standard input, or `builtin` with the flags of solve; repeatable [default: builtin]
    #[arg(
        long = "solver",
        short,
        value_name = "[NAME=]COMMAND",
        help_heading = "Solvers"
    )]
    #[serde(rename = "solver")]
    pub(crate) solvers: Vec<String>,
    /// Build and grade the programs in this folder, archive, file, or Moodle or Canvas download; with several problems, each on the one that it is named after
    #[arg(long, value_name = "DIR", help_heading = "Solvers")]
    pub(crate) submissions: Option<PathBuf>,
    /// Name the students after the site's gradebook file or a table of names; the absent are MISSING
    #[arg(long, value_name = "FILE", help_heading = "Solvers")]
    pub(crate) roster: Option<PathBuf>,
    /// Start each submission from its file of this name [default: the one that does best on a few cases]
    #[arg(long, value_name = "NAME", help_heading = "Solvers")]
    pub(crate) entry: Option<String>,
    /// Lay this folder's headers, driver or data over every submission
    #[arg(long, value_name = "DIR", help_heading = "Solvers")]
    pub(crate) include: Option<PathBuf>,
    /// Add to a language's build of submissions, as in 'c=-ansi -Werror'; repeatable
    #[arg(
        long,
        value_name = "LANGUAGE=ARGS",
        allow_hyphen_values = true,
        help_heading = "Solvers"
    )]
    pub(crate) compiler_args: Vec<String>,
    /// Grade each program in DIR/CONTESTANT/PROBLEM/ as a try of its own, and report pass@K, as in 1,10
    #[arg(long, value_name = "K", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..), help_heading = "Solvers")]
    pub(crate) pass_at: Vec<u32>,
    /// Add to the table of languages that submissions and a package's programs are built by
    #[arg(long, value_name = "FILE", help_heading = "Solvers")]
    pub(crate) languages: Option<PathBuf>,
    /// Grade output files that were handed in, DIR/SOLVER/CASE.out
    #[arg(long, value_name = "DIR", help_heading = "Solvers")]
    pub(crate) answers: Option<PathBuf>,
    /// Grade only the solver of this name, or those that this glob matches; repeatable
    #[arg(long, value_name = "NAME", help_heading = "Solvers")]
    pub(crate) only: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) limits: LimitFlags,
    /// Exit codes besides 0 that are no failure, such as a SAT solver's 10,20
    #[arg(
        long,
        value_name = "CODE,...",
        value_delimiter = ',',
        help_heading = "Limits"
    )]
    pub(crate) allow_exit: Vec<u8>,
    /// Confine the commands of --solver too, as submissions are
    #[arg(long, help_heading = "Limits")]
    pub(crate) sandbox: bool,
    /// Run submissions unconfined: they can then read and change all your files
    #[arg(long, conflicts_with = "sandbox", help_heading = "Limits")]
    pub(crate) no_sandbox: bool,
    /// Keep every answer, its standard error and the checker's picture, under outputs/
    #[arg(long, help_heading = "Reports")]
    pub(crate) keep_outputs: bool,
    /// Leave out the cases that can no longer change a solver's points
    #[arg(long, help_heading = "Long runs")]
    pub(crate) lazy: bool,
    /// Print each row as a line of JSON as it finishes, and nothing else on standard output
    #[arg(long, help_heading = "Reports")]
    pub(crate) jsonl: bool,
    /// Store the results without writing reports; `report RUN` writes them later
    #[arg(long, help_heading = "Reports")]
    pub(crate) no_reports: bool,
    /// Make N attempts at each case by each solver, interleaved; {attempt} in a command is the attempt's number [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_REPEAT), help_heading = "Timing")]
    pub(crate) repeat: Option<u32>,
    /// First make K attempts at each case that do not count
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(0..=MAX_REPEAT), help_heading = "Timing")]
    pub(crate) warmup: Option<u32>,
    /// What ranks, comparisons and races go by [default: the problem's measure]
    #[arg(long, help_heading = "Timing")]
    pub(crate) measure: Option<Measure>,
    /// Rank by this time: wall is for parallel solvers, which then run one at a time [default: cpu]
    #[arg(long, help_heading = "Timing")]
    pub(crate) clock: Option<Clock>,

    /// Label this version, for history and compare
    #[arg(long, value_name = "TEXT", help_heading = "Tuning")]
    pub(crate) note: Option<String>,
    /// A shell command that builds the solvers first
    #[arg(long, value_name = "COMMAND", help_heading = "Tuning")]
    pub(crate) build: Option<String>,
    /// Keep this file or folder under sources/, beside the text files that the commands name; repeatable
    #[arg(long = "source", value_name = "PATH", help_heading = "Tuning")]
    #[serde(rename = "source")]
    pub(crate) sources: Vec<PathBuf>,
    /// One solver for each value, or each whole number of a range such as 1..5, put in for {NAME} in its command; repeatable, as a grid
    #[arg(long, value_name = "NAME=VALUE,...", help_heading = "Tuning")]
    pub(crate) vary: Vec<Axis>,
    /// Take the cases in a seeded random order, and drop a solver once it is significantly worse than another
    #[arg(long, conflicts_with = "lazy", help_heading = "Tuning")]
    pub(crate) race: bool,
    /// Race against a stored result too: RUN, RUN:SOLVER or best
    #[arg(
        long,
        value_name = "RUN",
        conflicts_with = "lazy",
        help_heading = "Tuning"
    )]
    pub(crate) against: Option<String>,
    /// Do not read gradebench.toml, whose keys are defaults for these flags
    #[arg(long, help_heading = "Tuning")]
    pub(crate) no_defaults: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct LimitFlags {
    /// CPU time for each case, such as 2s [default: the group's, or else the problem's]
    #[arg(long, value_name = "TIME")]
    pub(crate) time_limit: Option<Time>,
    /// Resident memory of all a solver's processes, such as 256MiB [default: as for time]
    #[arg(long, value_name = "SIZE")]
    pub(crate) memory_limit: Option<Size>,
    /// Size of a solver's answer [default: as for time, mostly 64MiB]
    #[arg(long, value_name = "SIZE")]
    pub(crate) output_limit: Option<Size>,
}

impl From<LimitFlags> for LimitChoices {
    fn from(args: LimitFlags) -> Self {
        Self {
            time: args.time_limit,
            memory: args.memory_limit,
            output: args.output_limit,
        }
    }
}

impl Config {
    /// That of a stored run. A merge and a run of format 1 have none.
    pub(crate) fn of(manifest: &Manifest) -> Option<Self> {
        Self::deserialize(manifest.config.as_ref()?).ok()
    }

    pub(crate) fn registry(&self) -> Result<Registry, ProblemError> {
        let confinement = Confinement::from_flags(self.sandbox, self.no_sandbox);
        Registry::new(self.languages.as_deref(), confinement)
    }

    /// Refuses a flag that lacks another.
    pub(crate) fn check(&self) -> Result<(), RunError> {
        let needs = [
            (
                self.roster.is_some(),
                self.submissions.is_some(),
                "--roster needs --submissions",
            ),
            (
                self.entry.is_some(),
                self.submissions.is_some(),
                "--entry needs --submissions",
            ),
            (
                self.include.is_some(),
                self.submissions.is_some(),
                "--include needs --submissions",
            ),
            (
                !self.compiler_args.is_empty(),
                self.submissions.is_some(),
                "--compiler-args needs --submissions",
            ),
            (
                !self.pass_at.is_empty(),
                self.submissions.is_some(),
                "--pass-at needs --submissions",
            ),
            (self.against.is_some(), self.race, "--against needs --race"),
        ];
        let unmet = needs
            .iter()
            .find(|&&(is_given, is_met, _)| is_given && !is_met);
        unmet.map_or(Ok(()), |&(.., message)| Err(RunError::Usage(message)))
    }

    pub(crate) fn limits(&self) -> LimitChoices {
        self.limits.into()
    }

    /// What is set, by name; None if a path is not UTF-8.
    pub(super) fn to_json(&self) -> Option<Value> {
        let mut json = serde_json::to_value(self).ok()?;
        let is_unset = |value: &Value| {
            value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty)
        };
        json.as_object_mut()?.retain(|_, value| !is_unset(value));
        Some(json)
    }

    /// The arguments of `run` that give this configuration.
    pub(crate) fn args(&self) -> Option<Vec<String>> {
        let mut args = self.datasets.clone();
        for dataset in args.iter_mut().filter(|dataset| dataset.starts_with('-')) {
            dataset.insert_str(0, "./");
        }
        for (name, value) in self
            .to_json()?
            .as_object()?
            .iter()
            .filter(|(name, _)| *name != "dataset")
        {
            let flag = format!("--{}", name.replace('_', "-"));
            for value in value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
            {
                match value
                    .as_str()
                    .map_or_else(|| value.to_string(), String::from)
                {
                    _ if value.is_boolean() => args.push(flag.clone()),
                    // A value that starts with a dash must be joined to its flag.
                    text if text.starts_with('-') => args.push(format!("{flag}={text}")),
                    text => args.extend([flag.clone(), text]),
                }
            }
        }
        Some(args)
    }

    /// The shell's command that has `program` run this configuration.
    pub(crate) fn command(&self, program: &str) -> Option<String> {
        let start = [program, "run"].map(String::from).into_iter();
        Some(plain::shell_command(start.chain(self.args()?)))
    }

    /// The same work, cut down to one case and one solver.
    pub(crate) fn narrowed(&self, case: &str, solver: &str) -> Self {
        let mut one = Self {
            cases: vec![typable(case)],
            only: Vec::new(),
            note: None,
            race: false,
            against: None,
            jsonl: false,
            no_reports: false,
            ..self.clone()
        };
        if let Some(named) = self
            .solvers
            .iter()
            .find(|argument| Solver::split(argument).0 == solver)
        {
            (one.solvers, one.submissions, one.answers) = (vec![named.clone()], None, None);
            (one.roster, one.vary) = (None, Vec::new());
            (one.entry, one.include) = (None, None);
            (one.compiler_args, one.pass_at) = (Vec::new(), Vec::new());
        } else if !self.solvers.is_empty() || self.submissions.is_some() || self.answers.is_some() {
            one.only.push(typable(solver));
        }
        one
    }
}

/// `name`, or a glob for it if it has characters that a terminal would not show.
fn typable(name: &str) -> String {
    match name.contains(char::is_control) {
        true => globset::escape(name)
            .replace('\\', "\\\\")
            .replace(char::is_control, "*"),
        false => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;

    #[derive(Parser)]
    struct Alone {
        #[command(flatten)]
        config: Config,
    }

    #[test]
    fn every_flag_comes_back_from_the_configuration() {
        let examples = ["1", "1s", "1MiB", "A=1", "time", "wall", "lines", "c=-O1"];
        for flag in Alone::command()
            .get_arguments()
            .filter(|arg| arg.get_long().is_some())
        {
            let name = format!("--{}", flag.get_long().unwrap());
            let tries = examples
                .iter()
                .map(|value| format!("{name}={value}"))
                .chain([name.clone()]);
            // A flag whose values are none of the examples is not tried.
            let Some(given) = tries
                .filter_map(|arg| Alone::try_parse_from(["", "set", &arg]).ok())
                .next()
            else {
                continue;
            };
            let config = given.config;
            let args = config.args().unwrap();
            assert!(args.contains(&name), "{name}: {args:?}");
            let again = Alone::parse_from([String::new()].into_iter().chain(args));
            assert_eq!(again.config, config);
        }
    }
}
