//! Ranking the solvers of one problem.

use super::fold::GroupResult;
use super::standings::{GroupInfo, Placing, Standings};
use super::totals::{Basis, DECIMALS, Sums, rounded, severity};
use super::tree::Tree;
use super::{rounding, stopwatch};
use crate::model::{Measure, Objective, ProblemInfo, Verdict};
use crate::plain;
use crate::results::Manifest;

/// All solvers on one problem.
pub(super) struct Field<'a> {
    manifest: &'a Manifest,
    problem: &'a ProblemInfo,
    /// The cases on which any solver was judged.
    judged: u64,
    penalties: f64,
    /// For each solver.
    sums: Vec<Sums>,
    /// For each solver, the roots of the problem's trees together, if it has any.
    outcomes: Vec<Option<GroupResult>>,
    has_points: bool,
    max_points: Option<f64>,
    lower_is_better: bool,
}

/// What a problem adds to the grades.
pub(super) struct Earned {
    /// For each solver.
    pub(super) points: Vec<Option<f64>>,
    pub(super) max_points: Option<f64>,
}

impl<'a> Field<'a> {
    pub(super) fn new(manifest: &'a Manifest, problem: &'a ProblemInfo) -> Self {
        Self {
            manifest,
            problem,
            judged: 0,
            penalties: 0.0,
            sums: vec![Sums::default(); manifest.solvers.len()],
            outcomes: vec![None; manifest.solvers.len()],
            has_points: false,
            max_points: None,
            lower_is_better: false,
        }
    }

    pub(super) fn add_group(&mut self, group: &GroupInfo) {
        self.judged += group.judged;
        self.penalties += group.penalties;
        for (sums, more) in self.sums.iter_mut().zip(&group.sums) {
            sums.absorb(more);
        }
    }

    /// `roots` has each solver's outcome. The points of several datasets add up.
    pub(super) fn add_tree(&mut self, tree: &Tree<'_>, roots: &[Option<GroupResult>]) {
        if tree.has_points() {
            let so_far = if self.has_points {
                self.max_points
            } else {
                Some(0.0)
            };
            self.max_points = so_far.zip(tree.nodes[0].group.points).map(|(a, b)| a + b);
            self.lower_is_better |= tree.lower_is_better();
            self.has_points = true;
        }
        for (all, root) in self.outcomes.iter_mut().zip(roots) {
            *all = all.iter().chain(root).copied().reduce(|one, other| {
                let rejected = [one, other].into_iter().filter(GroupResult::is_rejected);
                let errors = rejected.filter_map(|outcome| outcome.verdict);
                GroupResult {
                    verdict: (errors.max_by_key(|&verdict| severity(verdict)))
                        .or(one.verdict.and(other.verdict)),
                    score: one.score + other.score,
                    settled: one.settled && other.settled,
                    judge_error: one.judge_error || other.judge_error,
                }
            });
        }
    }

    fn points(&self, solver: usize) -> Option<f64> {
        let outcome = self.outcomes[solver].filter(|outcome| self.has_points && outcome.settled);
        outcome.map(|outcome| rounded(outcome.score, DECIMALS))
    }

    /// `is_whole` says that the run has all its rows.
    pub(super) fn earned(&self, is_whole: bool) -> Earned {
        let series = self.manifest.series.iter();
        let series = series.filter(|series| series.problem == self.problem.name);
        let cases: u64 = series.map(|series| series.cases).sum();
        let has_full_score = self.problem.full_score.is_some();
        // Only a relative score depends on the solvers that are still to come.
        let is_absolute = has_full_score || self.problem.objective == Objective::PassFail;
        let is_settled =
            |solver: usize| is_whole || is_absolute && self.sums[solver].rows() == cases;
        let worth = |sums: &Sums| {
            if has_full_score {
                sums.shares
            } else {
                sums.relative
            }
        };
        let is_whole = (0..self.sums.len()).any(is_settled);
        let points = (0..self.sums.len()).map(|solver| match self.has_points {
            true => self.points(solver),
            false => {
                is_settled(solver).then(|| rounded(worth(&self.sums[solver]).value(), DECIMALS))
            }
        });
        Earned {
            points: points.collect(),
            max_points: match self.has_points {
                true => self.max_points,
                false => is_whole.then_some(self.judged as f64),
            },
        }
    }

    /// Adds the field to the leaderboard, with what qualifies it.
    pub(super) fn rank(&self, problem: usize, standings: &mut Standings) {
        let solvers = self.manifest.solvers.iter().enumerate();
        let present = solvers.filter(|&(number, _)| self.sums[number].rows() > 0);
        let mut placings = Vec::from_iter(present.map(|(number, solver)| {
            let mut totals = self.sums[number].totals(self.basis(number));
            standings.times[problem][number].of_all(&mut totals);
            if let Some(outcome) = self.outcomes[number] {
                totals.verdict = outcome.shown_verdict();
            }
            totals.points = self.points(number);
            totals.max_points = self.max_points.map(|most| rounded(most, DECIMALS));
            Placing {
                problem: self.problem.name.clone(),
                rank: 0,
                solver: solver.name.clone(),
                solver_number: number,
                has_points: self.has_points,
                dropped_after: solver.dropped_after,
                totals,
            }
        }));

        // Where nobody's points are known, as in a shard, they would all be 0.
        let by_points = placings.iter().any(|row| row.totals.points.is_some());
        let by_time = stopwatch::measure(self.manifest, self.problem) == Measure::Time;
        let relative = |row: &Placing| row.totals.relative_score.unwrap_or(-1.0);
        let merit = |row: &Placing| {
            let solver = row.solver_number;
            match by_points {
                _ if by_time => -self.sums[solver]
                    .par2_micros(self.basis(solver))
                    .unwrap_or(f64::INFINITY),
                true => self.merit(solver),
                false => (self.sums[solver].relative_score(self.basis(solver))).unwrap_or(-1.0),
            }
        };
        let lasted = |row: &Placing| row.dropped_after.unwrap_or(u64::MAX);
        placings.sort_by(|a, b| (lasted(b).cmp(&lasted(a))).then(merit(b).total_cmp(&merit(a))));
        let are_equal = |a: &Placing, b: &Placing| {
            lasted(a) == lasted(b) && rounding::compare(merit(a), merit(b)).is_eq()
        };
        let mut rank = 1;
        for equals in placings.chunk_by_mut(are_equal) {
            equals.sort_by_key(|row| row.solver_number);
            equals.sort_by(|a, b| relative(b).total_cmp(&relative(a)));
            equals.iter_mut().for_each(|row| row.rank = rank);
            rank += equals.len();
        }
        standings.provisional.extend(self.doubt(&placings));
        standings.notes.extend(self.notes(&placings));
        standings.leaderboard.append(&mut placings);
    }

    fn basis(&self, solver: usize) -> Basis {
        let is_dropped = self.manifest.solvers[solver].dropped_after.is_some();
        Basis {
            objective: self.problem.objective,
            cases: (!is_dropped).then_some(self.judged),
            penalties: self.penalties,
        }
    }

    /// A solver's points with absent rows counted as nothing, so that more is better.
    fn merit(&self, solver: usize) -> f64 {
        match self.outcomes[solver] {
            Some(outcome) if !self.lower_is_better => outcome.score,
            Some(outcome)
                if outcome.settled && outcome.shown_verdict() == Some(Verdict::Accepted) =>
            {
                -outcome.score
            }
            _ => f64::NEG_INFINITY,
        }
    }

    /// Why the rank may still change. Rows that could not change a solver's points, and those
    /// that a race had no need of, are not missed.
    fn doubt(&self, placings: &[Placing]) -> Option<String> {
        let lacking = Vec::from_iter(placings.iter().filter_map(|row| {
            let (totals, errors) = (&row.totals, row.totals.count(Verdict::JudgeError));
            let cases = match totals.points {
                Some(_) => errors,
                None => totals.unjudged,
            };
            (cases > 0).then(|| format!("{} ({cases})", row.solver))
        }));
        let name = &self.problem.name;
        if !lacking.is_empty() {
            return Some(format!(
                "The rank on {name} is provisional: cases with JE or no result count as failed for {}.",
                plain::some_of(&lacking)
            ));
        }
        let scored = placings.iter().filter(|row| row.totals.points.is_some());
        let invalid = scored.map(|row| row.totals.count(Verdict::Invalid)).max();
        invalid.filter(|&cases| cases > 0).map(|cases| {
            let cases = plain::counted(cases, "INVALID case");
            format!("The points on {name} are provisional: they leave out {cases}.")
        })
    }

    fn notes(&self, placings: &[Placing]) -> impl Iterator<Item = String> {
        let name = &self.problem.name;
        let totals = || placings.iter().map(|row| &row.totals);
        let no_points = self.has_points && totals().any(|totals| totals.points.is_none());
        let no_mean = self.problem.objective == Objective::Min
            && totals().any(|totals| totals.total_score.is_some() && totals.mean_score.is_none());
        let notes = [
            no_points.then(|| {
                format!("Points on {name} are left empty where they depend on cases that were not run.")
            }),
            no_mean.then(|| {
                format!("Lower is better on {name}, so only a solver that passed every case has a mean score.")
            }),
        ];
        notes.into_iter().flatten()
    }
}
