//! Telling a real difference from floating-point rounding, so that no tie depends on a score's unit.

use std::cmp::Ordering;

/// The share of a value by which parsing it and a few operations can have moved it.
const TOLERANCE: f64 = 4.0 * f64::EPSILON;

/// Equal where only rounding tells the two apart.
pub(crate) fn compare(one: f64, other: f64) -> Ordering {
    let gap = (one - other).abs();
    match gap.is_finite() && gap <= TOLERANCE * one.abs().max(other.abs()) {
        true => Ordering::Equal,
        false => one.total_cmp(&other),
    }
}

/// A difference, with a bound on its rounding error.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Difference {
    /// Exactly 0 where it would lie within the error.
    pub(crate) value: f64,
    pub(crate) error: f64,
}

impl Difference {
    pub(crate) fn new(value: f64, error: f64) -> Self {
        let value = if value.abs() <= error { 0.0 } else { value };
        Self { value, error }
    }

    /// `b - a`.
    pub(crate) fn between(a: f64, b: f64) -> Self {
        Self::new(b - a, TOLERANCE * a.abs().max(b.abs()))
    }

    /// `ln b - ln a`, if both have a logarithm.
    pub(crate) fn of_logs(a: f64, b: f64) -> Option<Self> {
        let value = (b / a).ln();
        (a > 0.0 && value.is_finite()).then(|| Self::new(value, TOLERANCE * (1.0 + value.abs())))
    }
}

/// A sum whose rounding error grows neither with its length nor with its order (Neumaier's).
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sum {
    sum: f64,
    lost: f64,
}

impl Sum {
    pub(crate) fn add(&mut self, term: f64) {
        let sum = self.sum + term;
        if sum.is_finite() {
            self.lost += match self.sum.abs() >= term.abs() {
                true => (self.sum - sum) + term,
                false => (term - sum) + self.sum,
            };
        }
        self.sum = sum;
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.add(other.sum);
        self.lost += other.lost;
    }

    pub(crate) fn value(self) -> f64 {
        self.sum + self.lost
    }
}

/// The mean of some [`Difference`]s.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct MeanDifference {
    pub(crate) count: u64,
    sum: Sum,
    error: f64,
}

impl MeanDifference {
    pub(crate) fn add(&mut self, difference: Difference) {
        self.count += 1;
        self.sum.add(difference.value);
        // A tie adds nothing, so it must not hide a small lead on another case.
        if difference.value != 0.0 {
            self.error += difference.error;
        }
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        self.sum.absorb(other.sum);
        self.error += other.error;
    }

    pub(crate) fn mean(&self) -> Option<Difference> {
        let count = self.count as f64;
        (self.count > 0).then(|| Difference::new(self.sum.value() / count, self.error / count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_makes_no_lead_and_hides_none() {
        for unit in [1e-200, 1e-7, 0.1, 1.0, 3.0, 1e200] {
            let mut tenths = Sum::default();
            (0..100_000).for_each(|_| tenths.add(0.1 * unit));
            assert!(compare(tenths.value(), 10_000.0 * unit).is_eq());
            assert!(compare(1e12 * unit, (1e12 + 5.0) * unit).is_lt());

            let mut swapped = MeanDifference::default();
            swapped.add(Difference::between(0.1 * unit, 0.3 * unit));
            swapped.add(Difference::between(0.7 * unit, 0.5 * unit));
            assert_eq!(swapped.mean().unwrap().value, 0.0);
        }
        assert!(compare(f64::NEG_INFINITY, 0.0).is_lt());
    }
}
