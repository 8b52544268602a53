//! `gradebench validate`

use std::path::{Path, PathBuf};

use super::instance::{self, PROBLEM_HELP};
use super::{Console, Error, Status, protocol};
use crate::problem::{Problem, ProblemError};

/// Say whether inputs are well formed and possible
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench validate cube typed-by-hand.txt
  gradebench validate jigsaw --strict exam/*.in
  gradebench validate jigsaw --strict --protocol kattis < INPUT")]
pub(super) struct Args {
    #[arg(help = PROBLEM_HELP)]
    problem: String,
    /// The input files, or - for standard input
    #[arg(default_value = "-", value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Also require the contest's bounds and exact layout
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    judge: protocol::Options,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    match args.judge.protocol {
        Some(protocol) => Ok(protocol::validation(
            protocol,
            validate_quietly(&args),
            console,
        )),
        None => validate_all(&args, console),
    }
}

fn validate(problem: &dyn Problem, path: &Path, strict: bool) -> Result<(), ProblemError> {
    let instance = instance::load(problem, path, strict)?;
    instance
        .validate()
        .map_err(|error| instance::name_file(error, path))
}

fn validate_quietly(args: &Args) -> Result<(), ProblemError> {
    let problem = instance::open_problem(&args.problem)?;
    args.inputs
        .iter()
        .try_for_each(|path| validate(problem.as_ref(), path, args.strict))
}

fn validate_all(args: &Args, console: &Console) -> Result<Status, Error> {
    let problem = instance::open_problem(&args.problem)?;
    problem
        .warnings()
        .iter()
        .for_each(|warning| console.warn(warning));
    let (mut all_valid, mut all_judged) = (true, true);
    for path in &args.inputs {
        let name = instance::label(path).display();
        let validated = validate(problem.as_ref(), path, args.strict);
        all_valid &= validated.is_ok();
        match validated {
            Ok(()) => console.say(format!("{name}: valid"))?,
            Err(error @ ProblemError::Malformed(_)) => console.say(error)?,
            Err(error @ ProblemError::Impossible(_)) => console.say(format!("{name}: {error}"))?,
            Err(error) => {
                console.error(error);
                all_judged = false;
            }
        }
    }
    Ok(if all_judged {
        Status::accepted_if(all_valid)
    } else {
        Status::NotDone
    })
}
