//! `gradebench cache`

use bytesize::ByteSize;

use super::{Console, Error, Status};
use crate::plain::counted;
use crate::submission::cache;

/// Show or clear the cached builds
#[derive(clap::Args)]
#[command(after_help = "\
Builds are kept in ~/.cache/gradebench/builds, or under the folder that GRADEBENCH_CACHE names.
The cube's tables have a command of their own, `tables`.

Examples:
  gradebench cache
  gradebench cache clear")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Count the builds (the default)
    Show,
    /// Delete the builds
    Clear,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    if matches!(args.action, Some(Action::Clear)) {
        cache::clear()?;
    }
    let sizes = cache::sizes();
    console.say(format!(
        "{}: {}, {} of at most {}",
        crate::cache::builds().display(),
        counted(sizes.len() as u64, "build"),
        ByteSize(sizes.iter().sum()),
        ByteSize(cache::MAX_BYTES),
    ))?;
    Ok(Status::accepted_if(true))
}
