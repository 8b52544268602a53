//! The mean of paired differences, its interval, and whether it could be chance.
//!
//! If two solvers are equal, each difference is as likely to have either sign. Student's
//! t-test approximates that well, except where few cases differ or all differ by the same
//! amount. There the signs are counted exactly.

use serde::Serialize;

use super::distributions::{binomial_tail, student_quantile, student_tails};
use super::rounding::{Difference, MeanDifference};

/// How often equal solvers may be called different.
pub(crate) const LEVEL: f64 = 0.05;

/// With fewer cases that differ, even one sign for all is likelier than [`LEVEL`].
pub(crate) const FEWEST_DIFFERENCES: u64 = 6;

/// Beyond this the distribution no longer moves, and its series converge ever more slowly.
const MOST_FREEDOM: u64 = 1_000_000;

/// Differences, summed up in constant space.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Differences {
    all: MeanDifference,
    /// The root of the sum of squared deviations from the mean. The sum itself would overflow or
    /// vanish in some units.
    spread: f64,
    positive: u64,
    negative: u64,
    /// The sizes that every difference but 0 could have, given its rounding error. If they are
    /// of several sizes, the low end is above the high one.
    common_size: Option<(f64, f64)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Estimate {
    pub(crate) pairs: u64,
    pub(crate) mean_difference: f64,
    /// One pair gives none.
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) p_value: f64,
}

impl Differences {
    pub(crate) fn add(&mut self, difference: Difference) {
        let Difference { value, error } = difference;
        let mut all = MeanDifference::default();
        all.add(difference);
        self.absorb(&Self {
            all,
            spread: 0.0,
            positive: (value > 0.0).into(),
            negative: (value < 0.0).into(),
            common_size: (value != 0.0).then_some((value.abs() - error, value.abs() + error)),
        });
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        // Adding up plain squares instead would lose a small spread around a large mean.
        if let Some((mean, other_mean)) = self.all.mean().zip(other.all.mean()) {
            let [count, more] = [self.all.count, other.all.count].map(|count| count as f64);
            let weight = (count * more / (count + more)).sqrt();
            self.spread = self.spread.hypot((mean.value - other_mean.value) * weight);
        }
        if other.spread != 0.0 {
            self.spread = self.spread.hypot(other.spread);
        }
        self.all.absorb(&other.all);
        self.positive += other.positive;
        self.negative += other.negative;
        let sizes = self.common_size.into_iter().chain(other.common_size);
        self.common_size = sizes.reduce(|one, other| (one.0.max(other.0), one.1.min(other.1)));
    }

    /// How many are not 0.
    pub(crate) fn differing(&self) -> u64 {
        self.positive + self.negative
    }

    /// Its interval misses the true mean with a chance of `level`.
    pub(crate) fn estimate(&self, level: f64) -> Option<Estimate> {
        let mean = self.all.mean()?.value;
        let count = self.all.count;
        let (error, freedom) = self.standard_error();
        let interval = error.is_finite().then(|| {
            let margin = error * student_quantile(level, freedom);
            [mean - margin, mean + margin]
        });
        let sizes_vary = self.common_size.is_some_and(|(low, high)| low > high);
        let is_student = sizes_vary && self.differing() >= FEWEST_DIFFERENCES;
        let p_value = match is_student && error.is_finite() {
            true => student_tails(mean / error, freedom),
            false => self.sign_test(),
        };
        mean.is_finite().then_some(Estimate {
            pairs: count,
            mean_difference: mean,
            interval,
            p_value,
        })
    }

    /// The t-test's p-value for a true mean that is no further from 0 than `allowance`.
    pub(super) fn p_value_beyond(&self, allowance: f64) -> f64 {
        let excess = self
            .all
            .mean()
            .map_or(0.0, |mean| mean.value.abs() - allowance);
        let (error, freedom) = self.standard_error();
        match excess > 0.0 && error.is_finite() {
            true => student_tails(excess / error, freedom),
            false => 1.0,
        }
    }

    /// Of the mean, with its degrees of freedom. It is not finite without two differences.
    fn standard_error(&self) -> (f64, f64) {
        let freedom = self.all.count.saturating_sub(1);
        let error = self.spread / (freedom as f64 * self.all.count as f64).sqrt();
        (error, freedom.min(MOST_FREEDOM) as f64)
    }

    /// The chance that equal solvers give signs at least this uneven.
    fn sign_test(&self) -> f64 {
        (2.0 * binomial_tail(self.positive.min(self.negative), self.differing())).min(1.0)
    }
}

#[cfg(test)]
#[path = "statistics_tests.rs"]
pub(super) mod tests;
