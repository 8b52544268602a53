//! What a run stores: its rows, the journal that holds them, and its folder.
//!
//! The journal and `run.json` are the record. Every report is made from them,
//! and can be made again.

mod attempts;
mod cases;
mod change;
mod decode;
mod folder;
mod format1;
pub(crate) mod journal;
#[cfg(test)]
mod journal_tests;
mod manifest;
mod merge;
mod order;
mod public;
mod race;
mod row;
mod shard;
mod source;
mod stored;

use std::path::PathBuf;

pub(crate) use attempts::Noise;
pub(crate) use cases::{CaseRows, Cases, PlacedRow};
pub(crate) use change::{Difference, judge_differs};
pub(crate) use folder::{
    DEFAULT_ROOT, INPUTS, OUTPUTS, RunFolder, failure_path, input_path, latest, output_path,
};
pub(crate) use manifest::{
    DatasetInfo, GraderAnswers, GroupTree, Machine, Manifest, Revision, SeriesInfo, SolverInfo,
};
pub(crate) use merge::{Merge, Runs};
pub(crate) use order::compare_names;
pub(crate) use public::PublicCases;
pub(crate) use race::{Lead, RaceResult};
pub(crate) use row::{Row, SeriesKey};
pub(crate) use shard::Shard;
pub(crate) use stored::Run;

/// The command that stands for a problem's own solver.
pub(crate) const BUILTIN: &str = "builtin";

/// The remedy for rows that are lost or not done.
pub(crate) const RESUME: &str = "repeat the command of the run with --resume";

#[derive(Debug, thiserror::Error)]
pub(crate) enum ResultsError {
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error("{} is not a run's folder: it has no run.json", .0.display())]
    NotARun(PathBuf),
    #[error("{} is not empty; choose another folder for the run", .0.display())]
    Occupied(PathBuf),
    #[error("another process is writing the run in {}", .0.display())]
    Busy(PathBuf),
    #[error("cannot lock {}: {cause}", path.display())]
    Lock {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("{} is damaged: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    /// One of [`Cases::losses`].
    #[error("{0}")]
    Lost(String),
    #[error("{} has format {format}, from a later release of gradebench", path.display())]
    Newer { path: PathBuf, format: u32 },
    #[error("{} has {had} results, and is left as it is: {cause}", path.display())]
    Emptier {
        path: PathBuf,
        had: u64,
        cause: String,
    },
    #[error("{} and {} contradict each other: {difference}", first.display(), second.display())]
    Contradiction {
        first: PathBuf,
        second: PathBuf,
        difference: Difference,
    },
}
