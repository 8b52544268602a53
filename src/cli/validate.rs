//! `gradebench validate`

use std::path::PathBuf;

use super::instance::{self, PROBLEM_HELP};
use super::{Console, Error, Status};
use crate::problem::ProblemError;

/// Say whether inputs are well formed and possible
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench validate cube typed-by-hand.txt
  gradebench validate jigsaw --strict exam/*.in")]
pub(super) struct Args {
    #[arg(help = PROBLEM_HELP)]
    problem: String,
    /// The input files, or - for standard input
    #[arg(default_value = "-", value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Also require the contest's bounds and exact layout
    #[arg(long)]
    strict: bool,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let problem = instance::open_problem(&args.problem)?;
    let (mut all_valid, mut all_judged) = (true, true);
    for path in &args.inputs {
        let name = instance::label(path).display();
        let validated = instance::load(problem.as_ref(), path, args.strict).and_then(|instance| {
            instance
                .validate()
                .map_err(|error| instance::name_file(error, path))
        });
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
