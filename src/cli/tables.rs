//! `gradebench tables`

use bytesize::ByteSize;

use super::{Console, Error, Status};
use crate::model::Size;
use crate::problem::builtin::cube::tables;

/// Show, build, verify or remove the cube's cached tables
#[derive(clap::Args)]
#[command(after_help = "\
The tables are built on first use, in ~/.cache/gradebench or the folder that GRADEBENCH_CACHE names.

Examples:
  gradebench tables
  gradebench tables build --optimal --table-size 500MB")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the tables (the default)
    Show,
    /// Build the tables that are missing or damaged
    Build {
        /// Also the large table that --optimal needs
        #[arg(long)]
        optimal: bool,
        /// The most that this table may take [default: 2GB]
        #[arg(long, value_name = "SIZE", requires = "optimal")]
        table_size: Option<Size>,
    },
    /// Read every table and compare its checksum
    Verify,
    /// Delete the tables
    Remove,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let folder = crate::cache::folder();
    let cache = tables::cache();
    let action = args.action.unwrap_or(Action::Show);
    let tables = console.control(crate::cores(), |control| match action {
        Action::Show => cache.list(),
        Action::Verify => tables::verify(control),
        Action::Remove => {
            console.note(format!(
                "removed {}",
                ByteSize(cache.remove()?).display().si()
            ));
            cache.list()
        }
        Action::Build {
            optimal,
            table_size,
        } => {
            tables::build(optimal, table_size, control)?;
            cache.list()
        }
    })?;

    if tables.is_empty() {
        console.say(format!("there are no tables in {}", folder.display()))?;
    }
    for table in &tables {
        let size = ByteSize(table.bytes).display().si();
        console.say(format!(
            "{}: {size}, {}, {}",
            table.path.display(),
            table.purpose,
            table.state
        ))?;
    }
    let is_damaged =
        matches!(action, Action::Verify) && !tables.iter().all(|table| table.is_sound());
    if is_damaged {
        console.note(format!(
            "to mend them: {}",
            super::again(["tables", "build"])
        ));
    }
    Ok(Status::accepted_if(!is_damaged))
}
