//! A row's time, and how far two solvers' times can be compared.

use std::time::Duration;

use serde::Serialize;

use super::statistics::{Differences, Estimate};
use crate::model::{Clock, Measure, ProblemInfo, Verdict};
use crate::results::{Manifest, Row, SeriesInfo};

/// How often equal programs may be called different by their times. It is stricter than the level
/// for scores, because the times of neighbouring cases are not quite independent.
pub(crate) const TIME_LEVEL: f64 = 0.01;

/// The least log ratio that counts. A longer path or another address can move a time by as much.
pub(super) const RESOLUTION: f64 = 0.01;

/// What the solvers of `problem` are ranked and compared by.
pub(crate) fn measure(manifest: &Manifest, problem: &ProblemInfo) -> Measure {
    manifest.measure.unwrap_or(problem.measure)
}

/// Whether the run was made for its times.
pub(crate) fn is_timed(manifest: &Manifest) -> bool {
    let mut problems = manifest.problems.iter();
    manifest.repeat > 1 || problems.any(|problem| measure(manifest, problem) == Measure::Time)
}

/// The longest time limit that any solver had on `series`, so that a failure costs all the same.
pub(crate) fn time_limit(manifest: &Manifest, series: &SeriesInfo) -> Option<Duration> {
    let own = (series.limits.time).or_else(|| manifest.limits.get(&series.problem)?.time);
    let slow = series.slow_language_limits.and_then(|limits| limits.time);
    own.into_iter().chain(slow).map(|time| time.0).max()
}

/// Reads the times of one series' rows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stopwatch {
    pub(crate) clock: Clock,
    pub(crate) time_limit: Option<Duration>,
}

impl Stopwatch {
    pub(crate) fn of(manifest: &Manifest, series: &SeriesInfo) -> Self {
        Self {
            clock: manifest.clock,
            time_limit: time_limit(manifest, series),
        }
    }

    /// What a failure costs, in microseconds: twice the time limit.
    pub(super) fn penalty(&self) -> Option<f64> {
        self.time_limit.map(|limit| 2.0 * limit.as_micros() as f64)
    }

    /// In microseconds, and at least one. None for an answer that was handed in.
    pub(super) fn par2(&self, row: &Row<'_>) -> Option<f64> {
        let micros = match self.clock {
            Clock::Cpu => row.cpu_micros,
            Clock::Wall => row.wall_micros,
        };
        match row.verdict {
            Verdict::Accepted => micros.map(|micros| micros.max(1) as f64),
            _ => self.penalty(),
        }
    }
}

/// How much of a ratio of two solvers' times may be the machine's doing. A machine that is slower
/// for a while is slower on every case, so neither pairing nor more cases can take this out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Drift {
    /// They took turns in one run.
    None,
    /// They were timed apart, and the machine's speed may have changed by up to this factor.
    Factor(f64),
    /// No ratio says anything of the solvers.
    Unbounded,
}

impl Drift {
    /// Turbo boost, and other guests of the same host, which no run can see.
    const QUIET: Self = Self::Factor(1.5);
    /// A hardware thread that shares its core can run at half its speed.
    pub(crate) const BUSY: Self = Self::Factor(2.0);
    /// Starting a process costs about this much more with cold caches than with warm ones.
    const START_UP_MICROS: f64 = 500.0;

    /// Between two solvers of one run.
    pub(crate) fn within(manifest: &Manifest, solvers: [usize; 2], clock: Clock) -> Self {
        match manifest.took_turns(solvers) {
            true => Self::None,
            false => Self::between([manifest; 2], clock),
        }
    }

    /// Between solvers of two runs.
    pub(crate) fn between(runs: [&Manifest; 2], clock: Clock) -> Self {
        let parts = runs
            .iter()
            .flat_map(|run| &run.sources)
            .flat_map(|source| &source.parts);
        let mut machines = parts.map(|part| &part.machine).chain([&runs[1].machine]);
        let is_one_machine = machines.all(|machine| machine.cpu == runs[0].machine.cpu);
        // Under load the wall clock also counts waits for a processor, which have no bound.
        match (runs.iter().any(|run| run.noise.is_noisy()), clock) {
            _ if !is_one_machine => Self::Unbounded,
            (true, Clock::Wall) => Self::Unbounded,
            (true, Clock::Cpu) => Self::BUSY,
            // The attempts that count were quiet, but only because others were made again.
            _ if runs
                .iter()
                .any(|run| run.noise.redone * 10 > run.noise.attempts) =>
            {
                Self::BUSY
            }
            (false, _) => Self::QUIET,
        }
    }

    /// As a log ratio. `brevity` is the mean over the cases of 1 / the shorter time in microseconds.
    pub(super) fn allowance(self, brevity: f64) -> f64 {
        match self {
            Self::None => 0.0,
            Self::Factor(factor) => (factor + Self::START_UP_MICROS * brevity).ln(),
            Self::Unbounded => f64::INFINITY,
        }
    }
}

/// The geometric mean of B's time over A's.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Ratio {
    pub(crate) pairs: u64,
    pub(crate) ratio: f64,
    /// Widened by the [`Drift`].
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) p_value: f64,
    pub(crate) significant: bool,
    /// Whether it would be significant but for the drift.
    #[serde(skip)]
    pub(crate) may_be_drift: bool,
}

impl Ratio {
    /// From log ratios, whose mean may be off by `allowance` however many there are.
    pub(super) fn of(logs: &Differences, level: f64, allowance: f64) -> Option<Self> {
        let plain = logs.estimate(level)?;
        let is_resolved = plain.mean_difference.abs() > RESOLUTION;
        let p_value = match allowance > 0.0 {
            true => plain.p_value.max(logs.p_value_beyond(allowance)),
            false => plain.p_value,
        };
        let widened = |[low, high]: [f64; 2]| [low - allowance, high + allowance].map(f64::exp);
        let significant = is_resolved && p_value < level;
        Some(Self {
            pairs: plain.pairs,
            ratio: plain.mean_difference.exp(),
            interval: plain
                .interval
                .map(widened)
                .filter(|ends| ends[1].is_finite()),
            p_value,
            significant,
            may_be_drift: is_resolved && plain.p_value < level && !significant,
        })
    }

    pub(super) fn as_logs(self) -> Estimate {
        Estimate {
            pairs: self.pairs,
            mean_difference: self.ratio.ln(),
            interval: self.interval.map(|ends| ends.map(f64::ln)),
            p_value: self.p_value,
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::score::rounding::Difference;
    use crate::score::statistics::tests::normal;

    /// Of 1,000 comparisons on 30 cases of 50 ms, each the median of 5 attempts with noise of 4%
    /// and one attempt in twenty half as slow again. `factor` gives B's time over A's in each.
    fn significant(drift: Drift, factor: fn(&mut ChaCha8Rng) -> f64) -> usize {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let median = |random: &mut ChaCha8Rng| {
            let mut times = [0; 5].map(|_| {
                let burst = if random.random_bool(0.05) { 1.5 } else { 1.0 };
                burst * (0.04 * normal(random)).exp()
            });
            times.sort_by(f64::total_cmp);
            times[2]
        };
        let is_significant = |_: &usize| {
            let (mut logs, factor) = (Differences::default(), factor(random));
            for _ in 0..30 {
                logs.add(Difference::of_logs(median(random), factor * median(random)).unwrap());
            }
            let ratio = Ratio::of(&logs, TIME_LEVEL, drift.allowance(1.0 / 50_000.0));
            ratio.unwrap().significant
        };
        (0..1000).filter(is_significant).count()
    }

    #[test]
    fn one_run_seldom_errs_and_finds_five_percent() {
        assert!(significant(Drift::None, |_| 1.0) <= 20);
        let found = significant(Drift::None, |_| 1.05);
        assert!(found >= 900, "{found}");
    }

    #[test]
    fn two_runs_take_no_drift_for_a_difference_and_find_a_large_one() {
        let drifting = |random: &mut ChaCha8Rng| (0.15 * normal(random)).exp();
        assert!(significant(Drift::None, drifting) > 700);
        assert!(significant(Drift::QUIET, drifting) <= 20);
        assert_eq!(significant(Drift::QUIET, |_| 2.0), 1000);
        assert_eq!(significant(Drift::Unbounded, |_| 100.0), 0);
    }

    /// SciPy 1.17.1: `ttest_1samp` of the logarithms, against 0 and against `log(1.1)`.
    #[test]
    fn a_ratio_agrees_with_scipy() {
        let mut logs = Differences::default();
        for b in [12.0, 13.5, 11.8, 14.1, 12.6, 13.0, 12.2, 13.3] {
            logs.add(Difference::of_logs(10.0, b).unwrap());
        }
        for (allowance, scipy) in [
            (
                0.0,
                [
                    1.279065214314996,
                    1.1840731644352016,
                    1.3816779837680355,
                    1.0322987095662231e-05,
                ],
            ),
            (
                1.1_f64.ln(),
                [
                    1.279065214314996,
                    1.076430149486547,
                    1.5198457821448392,
                    0.000244323695442591,
                ],
            ),
        ] {
            let ratio = Ratio::of(&logs, TIME_LEVEL, allowance).unwrap();
            let [low, high] = ratio.interval.unwrap();
            for (ours, scipy) in [ratio.ratio, low, high, ratio.p_value]
                .into_iter()
                .zip(scipy)
            {
                assert!((ours / scipy - 1.0).abs() < 1e-7, "{ratio:?}");
            }
        }
    }
}
