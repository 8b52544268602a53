//! `gradebench compare`

use super::{Console, Error, Status};
use crate::report::compare::{Comparison, Sides};

/// Compare two runs or two solvers case by case: is B better than A, or is it chance?
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench compare                           the last two runs under reports/
  gradebench compare before after
  gradebench compare night:greedy night:beam   two solvers of one run
  gradebench compare night                     the same, if it has no others
  gradebench compare baseline reports/latest --fail-on-regression --json")]
pub(super) struct Args {
    /// The baseline, as RUN or RUN:SOLVER [default: the last run but one]
    a: Option<String>,
    /// What is measured against it, likewise [default: A's other solver, or the last run]
    b: Option<String>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Exit 1 if B scores significantly worse than A, or fails more cases
    #[arg(long)]
    fail_on_regression: bool,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let sides = Sides::named(&Vec::from_iter(args.a.into_iter().chain(args.b)))?;
    for warning in sides.warnings() {
        console.warn(warning);
    }
    let comparison = super::report::busy("comparing", console, || Comparison::of(&sides))?;
    if args.json {
        console.write((serde_json::to_string_pretty(&comparison)? + "\n").as_bytes())?;
    } else {
        console.say(&comparison)?;
    }
    if comparison.pairs() == 0 {
        return Err("A and B were judged on no input in common; run both on one dataset".into());
    }
    Ok(Status::accepted_if(
        !(args.fail_on_regression && comparison.regression),
    ))
}
