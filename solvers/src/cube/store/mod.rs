//! Tables on disk and in memory.

mod cache;
mod error;
#[cfg(target_os = "linux")]
mod linux;
mod room;
mod table;

pub(super) use cache::Check;
pub use cache::{Cache, TableFile};
pub use error::TableError;
pub use table::State;
pub(super) use table::zeroed;
pub(super) use table::{Spec, Table};
