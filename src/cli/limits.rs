//! The flags that set a solver's limits.

use crate::model::{LimitChoices, Size, Time};

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub(super) struct LimitArgs {
    /// CPU time for each case, such as 2s [default: the group's, or else the problem's]
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Time>,
    /// Resident memory of all a solver's processes, such as 256MiB [default: as for time]
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<Size>,
    /// Size of a solver's answer [default: as for time, mostly 64MiB]
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<Size>,
}

impl From<LimitArgs> for LimitChoices {
    fn from(args: LimitArgs) -> Self {
        Self {
            time: args.time_limit,
            memory: args.memory_limit,
            output: args.output_limit,
        }
    }
}
