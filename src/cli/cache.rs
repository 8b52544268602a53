//! `gradebench cache`

use bytesize::ByteSize;

use super::{Console, Error, Status};
use crate::cache::{BUILDS, MAX_BYTES, OUTPUTS};
use crate::plain::counted;

/// Show or clear the cached builds, generated inputs and reference answers
#[derive(clap::Args)]
#[command(after_help = "\
They are kept in ~/.cache/gradebench, or under the folder that GRADEBENCH_CACHE names.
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
    /// Count them (the default)
    Show,
    /// Delete them
    Clear,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    for (store, kind) in [(BUILDS, "build"), (OUTPUTS, "output")] {
        if matches!(args.action, Some(Action::Clear)) {
            store.clear()?;
        }
        let sizes = store.sizes();
        console.say(format!(
            "{}: {}, {} of at most {}",
            store.folder().display(),
            counted(sizes.len() as u64, kind),
            ByteSize(sizes.iter().sum()),
            ByteSize(MAX_BYTES)
        ))?;
    }
    Ok(Status::accepted_if(true))
}
