//! `gradebench history`

use std::path::Path;

use super::{Console, Error, Status};
use crate::model::{Clock, Measure};
use crate::report::{history, html};
use crate::results::DEFAULT_ROOT;
use crate::score::history::History;

/// List the runs under reports/ as versions, each against the best ever on each input
#[derive(clap::Args)]
#[command(after_help = "\
It also draws them in reports/history.html, which later runs keep up to date.
To take a run out of the history, delete its folder.

Example:
  gradebench history --json")]
pub(super) struct Args {
    /// Go by time or by score [default: as the last run does]
    #[arg(long, value_enum)]
    measure: Option<Measure>,
    /// The time to go by; implies --measure time [default: the last run's]
    #[arg(long, value_enum)]
    clock: Option<Clock>,
    /// Print the list as JSON, and write no page
    #[arg(long)]
    json: bool,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let root = Path::new(DEFAULT_ROOT);
    let choose = |last: Option<Clock>| match args.measure {
        None => args.clock.or(last),
        Some(Measure::Time) => args.clock.or(last).or(Some(Clock::Cpu)),
        Some(_) => None,
    };
    let history = History::measured(root, None, choose)?;
    let versions = &history.versions;
    for error in &history.unreadable {
        console.warn(format!("a run is left out: {error}"));
    }
    if args.json {
        console.write((serde_json::to_string_pretty(&versions)? + "\n").as_bytes())?;
    } else if versions.is_empty() {
        console.say(format!("there are no runs under {DEFAULT_ROOT}/"))?;
    } else {
        console.say(history::text(versions))?;
        if history.clock.is_some() && versions.iter().any(|one| one.run != versions[0].run) {
            console.say("\nThe machine's speed varies between runs; `compare` says which differences are real.")?;
        }
        let page = html::history::write(root, &history)?;
        console.say(format!("\nthe plot is in {}", page.display()))?;
    }
    Ok(Status::Accepted)
}
