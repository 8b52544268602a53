//! `gradebench compare`

use super::{Console, Error, Status};
use crate::model::{Clock, Measure};
use crate::report::compare::{Comparison, Condition, Sides, View};
use crate::score::statistics::FEWEST_DIFFERENCES;

/// Compare two runs or two solvers case by case: is B better than A, or is it chance?
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench compare                           the last two runs, or the best two settings of --vary
  gradebench compare best                      the last run against the best earlier one
  gradebench compare before after --by M --where N=15..20
  gradebench compare night:greedy night:beam   two solvers of one run
  gradebench compare night                     the same, if it has no others
  gradebench compare night --measure time      which of them is faster
  gradebench compare baseline reports/latest --fail-on-regression --json")]
pub(super) struct Args {
    /// The baseline, as RUN, RUN:SOLVER or best [default: the last run but one]
    a: Option<String>,
    /// What is measured against it, likewise [default: A's other solver, or the last run]
    b: Option<String>,
    /// Split by this parameter, feature or column alone; repeatable
    #[arg(long, value_name = "NAME")]
    by: Vec<String>,
    /// Take only the cases with these values, such as N=15..20 or kind=grid,ring; repeatable
    #[arg(long = "where", value_name = "NAME=VALUES")]
    conditions: Vec<Condition>,
    /// What decides who is better [default: the runs' own]
    #[arg(long, value_enum)]
    measure: Option<Measure>,
    /// The time to go by; implies --measure time [default: the runs' own]
    #[arg(long, value_enum)]
    clock: Option<Clock>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Exit 1 if B is significantly worse than A by the measure, or fails more cases
    #[arg(long)]
    fail_on_regression: bool,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let sides = Sides::named(&Vec::from_iter(args.a.into_iter().chain(args.b)))?;
    let view = View {
        by: args.by,
        conditions: args.conditions,
        measure: args.measure.or(args.clock.map(|_| Measure::Time)),
        clock: args.clock,
    };
    let comparison = super::report::busy("comparing", console, || Comparison::of(&sides, &view))?;
    for warning in &comparison.warnings {
        console.warn(warning);
    }
    if args.json {
        console.write((serde_json::to_string_pretty(&comparison)? + "\n").as_bytes())?;
    } else {
        console.say(&comparison)?;
    }
    if comparison.overall.pairs == 0 {
        return Err("A and B were judged on no input in common; run both on one dataset".into());
    }
    if comparison.overall.criterion.measure == Measure::Time && comparison.overall.time.is_none() {
        return Err(
            "answers that were handed in have no times; compare with --measure score".into(),
        );
    }
    let is_blind = comparison.overall.criterion.measure == Measure::Time
        && comparison.overall.inputs < FEWEST_DIFFERENCES;
    if args.fail_on_regression && is_blind && !comparison.regression {
        let message = format!(
            "no slowdown can be shown on fewer than {FEWEST_DIFFERENCES} distinct inputs; time both on more"
        );
        return Err(message.into());
    }
    Ok(Status::accepted_if(
        !(args.fail_on_regression && comparison.regression),
    ))
}
