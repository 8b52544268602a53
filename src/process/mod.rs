//! Starting, limiting and measuring other programs: one, or two that talk to each other.
//!
//! ```text
//! gradebench ── keeper ─┬─ launcher ── program ── its children
//!                       └─ launcher ── program
//! ```
//!
//! A program is never our own child. It would inherit our peak memory as its own, and nobody would
//! end it if we were killed. So the *keeper*, a fresh copy of this binary in a session of its own,
//! forks a small *launcher* for each job that runs at once, and launchers are used again. The
//! keeper outlives us by just long enough to end every process and remove every scratch file. On
//! Linux each launcher also has a *starter*, which only makes its processes; see `linux::starter`.
//!
//! | modules | role |
//! |---|---|
//! | `fault`, `error`, `posix`, `folder`, `environment` | terms, and what every system offers |
//! | `linux` or `portable` | the back end: two modules with the same items, of which one is built |
//! | `wire` | the messages between the two sides |
//! | `helper` | the side of the keeper, the launchers and the connector |
//! | `client`, `scratch`, `program`, `snapshot`, `sandbox`, `job`, `machine` | what a job is made of |
//! | `diagnosis`, `launch`, `single`, `dialogue` | running jobs |

mod client;
mod diagnosis;
mod dialogue;
mod environment;
mod error;
mod fault;
mod folder;
mod helper;
mod job;
mod launch;
#[cfg(linux_backend)]
mod linux;
mod machine;
#[cfg(not(linux_backend))]
mod portable;
mod posix;
mod program;
mod sandbox;
mod scratch;
mod single;
mod snapshot;
mod wire;

#[cfg(linux_backend)]
use linux as backend;
#[cfg(not(linux_backend))]
use portable as backend;

pub(crate) use backend::{BACKEND, physical_cores};
pub(crate) use client::{interrupt, with_room};
pub(crate) use dialogue::{Connector, Dialogue, Rules, run_pair, run_wrapped};
pub(crate) use error::ProcessError;
pub(crate) use fault::Fault;
pub(crate) use helper::serve_if_launcher;
pub(crate) use job::{Job, Outcome};
pub(crate) use machine::machine;
pub(crate) use program::{CommandError, Program};
pub(crate) use sandbox::{Libraries, Sandbox};
pub(crate) use scratch::Scratch;
pub(crate) use single::{run, run_merged};
pub(crate) use snapshot::Snapshot;
