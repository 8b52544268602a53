//! Solvers for gradebench's built-in problems.
//!
//! They read no clock and print nothing: the caller's [`Control`] says when to
//! give up and hears of progress.

mod control;
pub mod cube;
pub mod jigsaw;
mod prefetch;
pub mod stamps;

pub use control::{Control, Progress, Unsolved};
