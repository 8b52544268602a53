//! What a run came to, for every report to read.

use super::fold::GroupResult;
use super::totals::{Basis, DECIMALS, Sums, Times, Totals, rounded};
use super::{Scaling, Timing};
use crate::model::{Objective, Verdict};
use crate::results::GraderAnswers;

/// Solvers and problems are numbered as in the manifest.
pub(crate) struct Standings {
    pub(crate) rows: u64,
    /// Whether the run has all the rows that it was meant to have.
    pub(crate) complete: bool,
    /// In dataset order, and then the groups that no row names, such as a group of groups.
    pub(crate) groups: Vec<GroupInfo>,
    /// By problem, and then by rank. A solver with no row on a problem is not placed.
    pub(crate) leaderboard: Vec<Placing>,
    /// For each solver.
    pub(crate) grades: Vec<Grade>,
    /// For each problem, in a run that was made for its times.
    pub(crate) timing: Vec<Timing>,
    /// By problem, solver and numeric parameter.
    pub(crate) scaling: Vec<Scaling>,
    /// A sentence for each problem whose rank or points may still change.
    pub(crate) provisional: Vec<String>,
    /// Sentences that qualify figures, or say why they are left empty.
    pub(crate) notes: Vec<String>,
    /// To be kept in `run.json`.
    pub(crate) grader_answers: GraderAnswers,
    /// For each problem and solver.
    pub(super) times: Vec<Vec<Times>>,
    pub(super) dropped: Vec<bool>,
}

pub(crate) struct GroupInfo {
    pub(crate) problem: String,
    pub(crate) dataset: String,
    pub(crate) name: String,
    /// Whether what it earns goes into the problem's points.
    pub(crate) has_points: bool,
    pub(crate) max_points: Option<f64>,
    /// Whether it has neither cases nor a subtask's points of its own, as a tree's root or a
    /// package's `secret`. Tables leave it out.
    pub(crate) is_container: bool,
    pub(super) problem_number: usize,
    pub(super) objective: Objective,
    /// The cases on which any solver was judged.
    pub(super) judged: u64,
    /// What failing all of those costs in PAR-2.
    pub(super) penalties: f64,
    /// For each solver, once the group has a row.
    pub(super) sums: Vec<Sums>,
    /// For each solver, if the group is in a tree.
    pub(super) outcomes: Vec<Option<GroupResult>>,
}

#[derive(Clone)]
pub(crate) struct Placing {
    pub(crate) problem: String,
    /// From 1. Equals share a rank.
    pub(crate) rank: usize,
    pub(crate) solver: String,
    pub(crate) solver_number: usize,
    /// Whether the problem has points, which then decide the rank unless time does.
    pub(crate) has_points: bool,
    pub(crate) dropped_after: Option<u64>,
    pub(crate) totals: Totals,
}

/// One solver's points. Where a problem has none, each case is worth its share of the
/// full score or, without one, its relative score.
#[derive(Debug, Clone)]
pub(crate) struct Grade {
    /// None if any problem's are.
    pub(crate) points: Option<f64>,
    /// None if any problem's points have no bound.
    pub(crate) max_points: Option<f64>,
    /// For each problem; None where absent rows could change them.
    pub(crate) problems: Vec<Option<f64>>,
}

impl GroupResult {
    pub(super) fn shown_verdict(&self) -> Option<Verdict> {
        match self.judge_error {
            true => Some(Verdict::JudgeError),
            false => self.verdict,
        }
    }
}

impl Standings {
    /// One solver on one of [`Self::groups`], if it has a row or known points there. They are made
    /// when asked for, since a run may have as many as it has rows.
    pub(crate) fn totals(&self, group: usize, solver: usize) -> Option<Totals> {
        let info = &self.groups[group];
        let sums = info.sums.get(solver).copied().unwrap_or_default();
        let outcome = info.outcomes.get(solver).copied().flatten();
        let is_known = outcome.is_some_and(|outcome| outcome.settled && outcome.verdict.is_some());
        if sums.rows() == 0 && !is_known {
            return None;
        }
        let mut totals = sums.totals(Basis {
            objective: info.objective,
            cases: (!self.dropped[solver]).then_some(info.judged),
            penalties: info.penalties,
        });
        self.times[info.problem_number][solver].of_group(group, &mut totals);
        totals.max_points = info.max_points;
        if let Some(outcome) = outcome {
            totals.verdict = outcome.shown_verdict();
            totals.points =
                (info.has_points && outcome.settled).then(|| rounded(outcome.score, DECIMALS));
        }
        Some(totals)
    }

    /// The rows of `summary.csv`: a group, a solver's number and their totals.
    pub(crate) fn summary(&self) -> impl Iterator<Item = (&GroupInfo, usize, Totals)> {
        let groups = self.groups.iter().enumerate();
        let shown = groups.filter(|(_, info)| !info.is_container);
        shown.flat_map(move |(group, info)| {
            let solvers = 0..info.sums.len().max(info.outcomes.len());
            solvers.filter_map(move |solver| Some((info, solver, self.totals(group, solver)?)))
        })
    }
}
