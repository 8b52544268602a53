//! One solver's figures over some cases.

use std::collections::BTreeMap;

use super::relative;
use super::rounding::Sum;
use super::stopwatch::Stopwatch;
use crate::model::{Objective, ProblemInfo, Verdict};
use crate::results::Row;

/// Relative scores are shown to this many decimals.
const RELATIVE_DECIMALS: i32 = 9;
pub(super) const DECIMALS: i32 = 6;

/// Those that nothing was measured for are None.
#[derive(Debug, Clone, Default)]
pub(crate) struct Totals {
    /// How many rows there are.
    pub(crate) cases: u64,
    pub(crate) verdicts: BTreeMap<Verdict, u64>,
    /// By the group's rule, or else the worst. None if it hangs on absent rows.
    pub(crate) verdict: Option<Verdict>,
    /// None where the dataset has none, or absent rows could change them.
    pub(crate) points: Option<f64>,
    /// None where there are no points, or no bound on them.
    pub(crate) max_points: Option<f64>,
    /// Cases on which only other solvers were judged. They count as nothing.
    pub(crate) unjudged: u64,
    pub(crate) total_score: Option<f64>,
    /// Where lower is better, None unless every case is accepted.
    pub(crate) mean_score: Option<f64>,
    pub(crate) relative_score: Option<f64>,
    /// Times are those of accepted rows: a crash is quick, and a time limit cuts short.
    pub(crate) cpu_ms_mean: Option<f64>,
    pub(crate) cpu_ms_p50: Option<f64>,
    pub(crate) cpu_ms_p95: Option<f64>,
    pub(crate) cpu_ms_max: Option<f64>,
    pub(crate) wall_ms_mean: Option<f64>,
    /// The mean time by the run's clock, with twice the time limit for each case not passed.
    pub(crate) par2_ms: Option<f64>,
    pub(crate) memory_kib_max: Option<u64>,
}

impl Totals {
    pub(crate) fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts.get(&verdict).copied().unwrap_or(0)
    }

    pub(crate) fn accepted(&self) -> u64 {
        self.count(Verdict::Accepted)
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mean {
    pub(crate) sum: f64,
    pub(crate) count: u64,
}

impl std::ops::AddAssign for Mean {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }
}

impl Mean {
    #[inline]
    pub(crate) fn of(value: Option<f64>) -> Self {
        Self {
            sum: value.unwrap_or(0.0),
            count: value.is_some().into(),
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, value: Option<f64>) {
        *self += Self::of(value);
    }

    pub(crate) fn exact(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

pub(super) fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    // A large value has no decimals to lose, and a tiny one nothing else.
    if (1e-3..1e9).contains(&value.abs()) {
        (value * scale).round() / scale
    } else {
        // Adding 0 makes -0 plain.
        value + 0.0
    }
}

fn millis(micros: f64) -> f64 {
    micros.round() / 1000.0
}

/// From best to worst. Those that Kattis has are in its order.
const BY_SEVERITY: [Verdict; 12] = [
    Verdict::Invalid,
    Verdict::Accepted,
    Verdict::Partial,
    Verdict::Missing,
    Verdict::PresentationError,
    Verdict::WrongAnswer,
    Verdict::OutputLimit,
    Verdict::TimeLimit,
    Verdict::MemoryLimit,
    Verdict::RuntimeError,
    Verdict::CompileError,
    Verdict::JudgeError,
];

/// The worse a verdict, the greater.
pub(super) fn severity(verdict: Verdict) -> Option<usize> {
    BY_SEVERITY.iter().position(|&other| other == verdict)
}

/// Kept small, as there is one for each group and solver.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    verdicts: [u32; BY_SEVERITY.len()],
    score: f64,
    scored: u32,
    pub(super) relative: Sum,
    /// Of the problem's full score, if it has one.
    pub(super) shares: Sum,
    wall_micros: Mean,
    /// What its cases would cost in PAR-2 if it failed them all, and how much less they do cost.
    /// In microseconds, and NaN where a time or a limit is unknown.
    penalties: f64,
    savings: f64,
    /// One more than the most, or 0 if none was measured.
    memory_kib: u64,
}

/// What a solver's sums are measured against.
#[derive(Clone, Copy)]
pub(super) struct Basis {
    pub(super) objective: Objective,
    /// The cases on which any solver was judged. None for a solver that a race has dropped,
    /// which answers only for those that it was given.
    pub(super) cases: Option<u64>,
    /// What failing all of `cases` costs in PAR-2.
    pub(super) penalties: f64,
}

impl Sums {
    pub(super) fn add(
        &mut self,
        problem: &ProblemInfo,
        stopwatch: Stopwatch,
        row: &Row<'_>,
        relative: Option<f64>,
    ) {
        self.verdicts[row.verdict as usize] += 1;
        let penalty = stopwatch.penalty().unwrap_or(f64::NAN);
        if row.verdict != Verdict::Invalid {
            self.penalties += penalty;
        }
        if row.verdict == Verdict::Accepted {
            self.savings += penalty - stopwatch.par2(row).unwrap_or(f64::NAN);
            self.wall_micros
                .add(row.wall_micros.map(|micros| micros as f64));
        }
        if let Some(relative) = relative {
            self.relative.add(relative);
            if problem.full_score.is_some() {
                self.shares
                    .add(relative::share(problem, row.verdict, row.score));
            }
            self.score += row.score.unwrap_or(0.0);
            self.scored += u32::from(row.score.is_some());
            let memory = row.memory_kib.map_or(0, |kib| kib.saturating_add(1));
            self.memory_kib = self.memory_kib.max(memory);
        }
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        for (count, more) in self.verdicts.iter_mut().zip(other.verdicts) {
            *count += more;
        }
        self.score += other.score;
        self.scored += other.scored;
        self.wall_micros += other.wall_micros;
        self.penalties += other.penalties;
        self.savings += other.savings;
        self.relative.absorb(other.relative);
        self.shares.absorb(other.shares);
        self.memory_kib = self.memory_kib.max(other.memory_kib);
    }

    pub(super) fn rows(&self) -> u64 {
        self.verdicts.iter().copied().map(u64::from).sum()
    }

    fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts[verdict as usize].into()
    }

    /// How many cases its means are over.
    fn cases(&self, basis: Basis) -> u64 {
        basis
            .cases
            .unwrap_or(self.rows() - self.count(Verdict::Invalid))
    }

    /// Unrounded, for ranking.
    pub(super) fn relative_score(&self, basis: Basis) -> Option<f64> {
        let cases = self.cases(basis);
        (cases > 0).then(|| self.relative.value() / cases as f64)
    }

    /// Likewise.
    pub(super) fn par2_micros(&self, basis: Basis) -> Option<f64> {
        let penalties = basis.cases.map_or(self.penalties, |_| basis.penalties);
        Some((penalties - self.savings) / self.cases(basis) as f64).filter(|mean| mean.is_finite())
    }

    /// All but the points and CPU times.
    pub(super) fn totals(&self, basis: Basis) -> Totals {
        let count = |verdict: Verdict| self.count(verdict);
        let seen = BY_SEVERITY.into_iter().filter(|&seen| count(seen) > 0);
        let cases = self.cases(basis);
        let judged = self.rows() - count(Verdict::Invalid) - count(Verdict::JudgeError);
        let unjudged = cases.saturating_sub(judged);
        let has_mean = basis.objective != Objective::Min || count(Verdict::Accepted) == cases;
        let mean = self.score / (u64::from(self.scored) + unjudged) as f64;
        Totals {
            cases: self.rows(),
            verdict: seen.clone().next_back(),
            verdicts: seen.map(|verdict| (verdict, count(verdict))).collect(),
            unjudged,
            total_score: (self.scored > 0).then(|| rounded(self.score, DECIMALS)),
            mean_score: (self.scored > 0 && has_mean).then(|| rounded(mean, DECIMALS)),
            relative_score: (self.relative_score(basis))
                .map(|mean| rounded(mean, RELATIVE_DECIMALS)),
            wall_ms_mean: self.wall_micros.exact().map(millis),
            par2_ms: self.par2_micros(basis).map(millis),
            memory_kib_max: self.memory_kib.checked_sub(1),
            ..Totals::default()
        }
    }
}

/// One solver's CPU times on one problem, each with its group in its top bits: 8 bytes a row.
#[derive(Clone, Default)]
pub(super) struct Times(Vec<u64>);

impl Times {
    /// Enough for 50 days, and the rest for more groups than a `run.json` can hold.
    const BITS: u32 = 42;
    const MOST: u64 = (1 << Self::BITS) - 1;

    pub(super) fn add(&mut self, group: usize, micros: u64) {
        self.0
            .push((group as u64) << Self::BITS | micros.min(Self::MOST));
    }

    /// Fills in the times of all groups together, and makes ready for [`Self::of_group`].
    pub(super) fn of_all(&mut self, totals: &mut Totals) {
        let times = &mut self.0;
        let sum = times.iter().map(|time| time & Self::MOST).sum();
        Self::fill(totals, times.len(), sum, |rank| {
            *times
                .select_nth_unstable_by_key(rank, |time| time & Self::MOST)
                .1
        });
        times.sort_unstable();
    }

    pub(super) fn of_group(&self, group: usize, totals: &mut Totals) {
        let [start, end] = [group, group + 1]
            .map(|group| (self.0).partition_point(|time| time >> Self::BITS < group as u64));
        let times = &self.0[start..end];
        let sum = times.iter().map(|time| time & Self::MOST).sum();
        Self::fill(totals, times.len(), sum, |rank| times[rank]);
    }

    fn fill(totals: &mut Totals, count: usize, sum: u64, mut nth: impl FnMut(usize) -> u64) {
        if count == 0 {
            return;
        }
        // By nearest rank: the least time that this share of the cases stay within.
        let mut percentile = |percent: usize| {
            Some((nth((count * percent).div_ceil(100) - 1) & Self::MOST) as f64 / 1000.0)
        };
        totals.cpu_ms_mean = Some(millis(sum as f64 / count as f64));
        totals.cpu_ms_p50 = percentile(50);
        totals.cpu_ms_p95 = percentile(95);
        totals.cpu_ms_max = percentile(100);
    }
}
