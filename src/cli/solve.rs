//! `gradebench solve`

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use super::instance::{self, PROBLEM_HELP};
use super::{Console, Error, Status};
use crate::problem::{ProblemError, SolveOptions};

/// Print the built-in solver's answer to one input
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench solve cube scrambled.in --effort 1000
  gradebench solve cube scrambled.in --optimal
  gradebench solve stamps --method 2sat < boards.in
  gradebench solve jigsaw board.in --count --time-limit 1min")]
pub(super) struct Args {
    #[arg(help = PROBLEM_HELP)]
    problem: String,
    /// The input file, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    #[command(flatten)]
    options: SolveOptions,
    /// How many cores one hard input may take [default: all]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=super::MOST_JOBS))]
    jobs: Option<u16>,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let problem = instance::open_problem(&args.problem)?;
    let options = &args.options;
    options.check_against(&[problem.facts().name()])?;
    let instance = instance::load(problem.as_ref(), &args.input, false)?;

    let solved = console.control(
        args.jobs.map_or_else(crate::cores, usize::from),
        |control| {
            // An impossible input is refused before any table is built for it.
            if problem.needs_preparing() {
                instance.validate()?;
                problem.prepare(options, control)?;
            }
            let start = Instant::now();
            let stop = || {
                options
                    .time_limit
                    .is_some_and(|limit| start.elapsed() >= limit.0)
            };
            let mut control = *control;
            control.stop = &stop;
            let mut stdout = console.stdout();
            let measures = instance.solve(options, &control, &mut stdout)?;
            stdout.flush()?;
            Ok(measures)
        },
    );
    match solved.map_err(|error| instance::name_file(error, &args.input)) {
        Ok(measures) => {
            if options.optimal && measures.contains(&("optimal", false.to_string())) {
                console.warn(
                    "time ran out: this is the shortest answer found, and is not proved optimal",
                );
            }
            Ok(Status::Accepted)
        }
        Err(error @ (ProblemError::Impossible(_) | ProblemError::Stopped)) => {
            console.note(format!(
                "{}: {error}",
                instance::label(&args.input).display()
            ));
            Ok(Status::Rejected)
        }
        Err(error) => Err(error.into()),
    }
}
