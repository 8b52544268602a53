//! `gradebench cache`

use bytesize::ByteSize;

use super::{Console, Error, Status};
use crate::cache::{BUILDS, GENERATED, MAX_BYTES, OUTPUTS};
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
    let limit = format!(" of at most {}", ByteSize(MAX_BYTES));
    let stores = [
        (BUILDS, "build", &*limit),
        (OUTPUTS, "output", &*limit),
        (GENERATED, "file", ""),
    ];
    for (store, kind, limit) in stores {
        if matches!(args.action, Some(Action::Clear)) {
            store.clear()?;
        }
        let sizes = store.sizes();
        console.say(format!(
            "{}: {}, {}{limit}",
            store.folder().display(),
            counted(sizes.len() as u64, kind),
            ByteSize(sizes.iter().sum()),
        ))?;
    }
    Ok(Status::accepted_if(true))
}
