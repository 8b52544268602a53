//! `gradebench history`

use std::path::Path;

use super::{Console, Error, Status};
use crate::report::history;
use crate::results::DEFAULT_ROOT;
use crate::score::history::History;

/// List the runs under reports/ as versions, each against the best ever on each input
#[derive(clap::Args)]
#[command(after_help = "\
It also draws them in reports/history.html. To take a run out of the history, delete its folder.

Example:
  gradebench history --json")]
pub(super) struct Args {
    /// Print the list as JSON, and write no page
    #[arg(long)]
    json: bool,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let root = Path::new(DEFAULT_ROOT);
    let History {
        versions,
        unreadable,
        ..
    } = History::under(root, None)?;
    for error in unreadable {
        console.warn(format!("a run is left out: {error}"));
    }
    if args.json {
        console.write((serde_json::to_string_pretty(&versions)? + "\n").as_bytes())?;
    } else if versions.is_empty() {
        console.say(format!("there are no runs under {DEFAULT_ROOT}/"))?;
    } else {
        console.say(history::text(&versions))?;
        let page = history::write_page(root, &versions)?;
        console.say(format!("\nthe plot is in {}", page.display()))?;
    }
    Ok(Status::Accepted)
}
