//! The mean of paired differences, its interval, and whether it could be chance.
//!
//! If two solvers are equal, each difference is as likely to have either sign. Student's
//! t-test approximates that well, except where few cases differ or all differ by the same
//! amount. There the signs are counted exactly.

use serde::Serialize;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

/// How often equal solvers may be called different.
pub(crate) const LEVEL: f64 = 0.05;

/// With fewer cases that differ, even one sign for all is likelier than [`LEVEL`].
pub(crate) const FEWEST_DIFFERENCES: u64 = 6;

/// Beyond this the distribution no longer moves, and its series converge ever more slowly.
const MOST_FREEDOM: u64 = 1_000_000;

/// Differences, summed up in constant space.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Differences {
    count: u64,
    sum: f64,
    /// The sum of squared deviations from the mean.
    scatter: f64,
    positive: u64,
    negative: u64,
    /// The least and greatest size of those that are not zero.
    sizes: Option<(f64, f64)>,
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
    pub(crate) fn add(&mut self, difference: f64) {
        self.absorb(&Self {
            count: 1,
            sum: difference,
            scatter: 0.0,
            positive: (difference > 0.0).into(),
            negative: (difference < 0.0).into(),
            sizes: (difference != 0.0).then_some((difference.abs(), difference.abs())),
        });
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        // Adding up plain squares instead would lose a small spread around a large mean.
        if let Some((mean, other_mean)) = self.mean().zip(other.mean()) {
            let weight = self.count as f64 * other.count as f64 / (self.count + other.count) as f64;
            self.scatter += (mean - other_mean).powi(2) * weight;
        }
        self.count += other.count;
        self.sum += other.sum;
        self.scatter += other.scatter;
        self.positive += other.positive;
        self.negative += other.negative;
        let sizes = self.sizes.into_iter().chain(other.sizes);
        self.sizes = sizes.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)));
    }

    fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }

    pub(crate) fn estimate(&self) -> Option<Estimate> {
        let mean = self.mean().filter(|mean| mean.is_finite())?;
        let freedom = self.count - 1;
        let error = (self.scatter / freedom as f64 / self.count as f64).sqrt();
        let student = StudentsT::new(0.0, 1.0, freedom.min(MOST_FREEDOM) as f64).ok();
        let student = student.filter(|_| error.is_finite());
        let interval = student.map(|student| {
            let margin = error * student.inverse_cdf(1.0 - LEVEL / 2.0);
            [mean - margin, mean + margin]
        });
        let sizes_vary = self.sizes.is_some_and(|(least, most)| least < most);
        let enough_differ = self.positive + self.negative >= FEWEST_DIFFERENCES;
        let p_value = match student.filter(|_| sizes_vary && enough_differ && error > 0.0) {
            Some(student) => 2.0 * student.sf((mean / error).abs()),
            None => self.sign_test(),
        };
        Some(Estimate {
            pairs: self.count,
            mean_difference: mean,
            interval,
            p_value,
        })
    }

    /// The chance that equal solvers give signs at least this uneven.
    fn sign_test(&self) -> f64 {
        let tosses = Binomial::new(0.5, self.positive + self.negative).expect("0.5 is a chance");
        (2.0 * tosses.cdf(self.positive.min(self.negative))).min(1.0)
    }
}

#[cfg(test)]
#[path = "statistics_tests.rs"]
mod tests;
