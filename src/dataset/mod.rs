//! Datasets: specs, folders and packages, and the ordered list of cases that they make.

mod attachments;
pub(crate) mod contest;
mod error;
mod groups;
mod layout;
mod listing;
mod open;
mod options;
mod pinned;
mod plan;
mod refresh;
mod seeds;
mod series;
mod spec;
mod write;

use std::path::PathBuf;

pub(crate) use error::DatasetError;
pub(crate) use layout::Answers;
pub(crate) use open::Opener;
pub(crate) use options::CompareOptions;
pub(crate) use pinned::PinnedCase;
pub(crate) use plan::{Plan, PlannedCase};
pub(crate) use refresh::Refresh;
pub(crate) use seeds::Seeds;
pub(crate) use series::Series;
pub(crate) use write::{Written, checked_answer, planted_answer, write_folder, write_package};

use crate::model::Group;
use crate::problem::Case;

/// The most cases that one run or one dataset may have.
pub(crate) const MAX_CASES: u64 = 100_000_000;

/// Seeds stay below this, so that a spreadsheet does not round them.
pub(crate) const SEED_BOUND: u64 = 1_000_000_000_000_000;

#[derive(Default)]
pub(crate) struct Dataset {
    pub(crate) name: String,
    /// The spec, folder or file that it was read from.
    pub(crate) path: Option<PathBuf>,
    pub(crate) series: Vec<Series>,
    /// By problem, where its cases have points or are public.
    pub(crate) groups: Vec<(String, Group)>,
    /// Whether only some of its cases were chosen.
    pub(crate) narrowed: bool,
    pub(crate) warnings: Vec<String>,
}

impl Dataset {
    pub(crate) fn of(name: &str, series: Series) -> Self {
        Self {
            name: name.to_owned(),
            series: vec![series],
            ..Self::default()
        }
    }

    pub(crate) fn len(&self) -> u64 {
        self.series
            .iter()
            .map(Series::len)
            .fold(0, u64::saturating_add)
    }
}
