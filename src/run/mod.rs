//! Running solvers over cases, and recording what becomes of each.
//!
//! A [`Config`] is resolved into a [`Grading`]. A [`Runner`] says which rows a folder already has,
//! a [`Policy`] chooses among the rest, workers make them, and one thread writes the journal.

mod answers;
mod config;
mod duplicates;
mod error;
pub(crate) mod gather;
mod grading;
mod keep;
mod lazy;
mod outputs;
mod policy;
mod race;
pub(crate) mod regrade;
mod resume;
mod schedule;
mod solver;
mod timing;
mod vary;
pub(crate) mod version;
mod watch;

pub(crate) use config::Config;
pub(crate) use error::RunError;
pub(crate) use grading::Grading;
pub(crate) use policy::{Next, Policy};
pub(crate) use resume::{OnChange, Runner};
pub(crate) use schedule::Observer;
pub(crate) use solver::Solver;
pub(crate) use vary::Axis;
