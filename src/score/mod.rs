//! From rows to totals, points and ranks; and to comparisons, races and history.
//!
//! A [`Tally`] takes a run's cases one by one, and gives its [`Standings`]:
//!
//! - [`Standings::leaderboard`]: each solver's rank, verdict and points on each problem.
//! - [`Standings::groups`] and [`Standings::totals`]: the same for each group and solver.
//! - [`Standings::grades`]: each solver's points over all problems.
//! - [`Standings::timing`] and [`Standings::scaling`]: who is fastest, and how times grow.
//! - [`Standings::provisional`] and [`Standings::notes`]: what every report must repeat.
//!
//! Solvers are ranked over the same cases: those on which at least one was judged. Such a case
//! counts as nothing for a solver that has `JE` or no row. Points that an absent row could still
//! change are None.

pub(crate) mod bins;
pub(crate) mod copies;
mod distributions;
mod fold;
mod grader;
pub(crate) mod history;
mod leader;
mod overall;
pub(crate) mod paired;
mod pass_at;
pub(crate) mod race;
mod rank;
pub(crate) mod relative;
pub(crate) mod rounding;
mod scaling;
mod standings;
pub(crate) mod statistics;
pub(crate) mod stopwatch;
mod tally;
mod timing;
mod totals;
mod tree;
#[cfg(test)]
mod tree_tests;

pub(crate) use grader::Grader;
pub(crate) use overall::{Contestant, Overall, ProblemResult, Ranking};
pub(crate) use scaling::Scaling;
pub(crate) use standings::{GroupInfo, Placing, Standings};
pub(crate) use stopwatch::Ratio;
pub(crate) use tally::Tally;
pub(crate) use timing::{MOST_COMPARED, SolverRatio, Timing};
pub(crate) use totals::{Mean, Totals};
pub(crate) use tree::{Marks, Needs, Tree};

use crate::results::ResultsError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ScoreError {
    #[error(transparent)]
    Results(#[from] ResultsError),
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error("cannot give the points of group `{group}` of {problem}: {cause}")]
    Grader {
        problem: String,
        group: String,
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
}
