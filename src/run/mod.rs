//! The Runner: contestants × cases, each attempt recorded as it ends.
//!
//! A [`Config`] is resolved into a [`Grading`]. A [`Runner`] finds which attempts a folder already
//! has, a [`Policy`] chooses among the rest, workers make them, and one thread writes the journal.

mod answers;
mod builds;
mod case;
mod command;
mod config;
pub(crate) mod contestants;
mod duplicates;
pub(crate) mod earlier;
pub(crate) mod entrants;
mod entry;
mod error;
mod fingerprints;
mod gather;
mod grading;
mod keep;
mod lazy;
mod outputs;
mod policy;
mod programs;
mod resume;
mod schedule;
mod scope;
mod solution;
mod solver;
pub(crate) mod time_limit;
mod tracker;
mod vary;
mod watch;

pub(crate) use config::{Config, LimitFlags};
pub(crate) use error::RunError;
pub(crate) use grading::Grading;
pub(crate) use policy::{Next, Policy};
pub(crate) use resume::{OnChange, Runner};
pub(crate) use schedule::Observer;
pub(crate) use solver::Solver;
