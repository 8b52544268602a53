//! Student's t and the fair binomial, both from the regularised incomplete beta function.

use std::cell::RefCell;
use std::collections::HashMap;
use std::f64::consts::TAU;

/// The chance that Student's t lies further from 0 than `t`.
pub(super) fn student_tails(t: f64, freedom: f64) -> f64 {
    incomplete_beta(freedom / 2.0, 0.5, freedom / (freedom + t * t))
}

/// The `t` whose [`student_tails`] are `level`.
pub(super) fn student_quantile(level: f64, freedom: f64) -> f64 {
    const MOST_KNOWN: usize = 1024;
    thread_local! {
        /// Comparing a class in pairs asks for each of a few values thousands of times.
        static KNOWN: RefCell<HashMap<(u64, u64), f64>> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| {
        if known.len() > MOST_KNOWN {
            known.clear();
        }
        let key = (level.to_bits(), freedom.to_bits());
        *known
            .entry(key)
            .or_insert_with(|| find_quantile(level, freedom))
    })
}

fn find_quantile(level: f64, freedom: f64) -> f64 {
    let scale = 2.0 * (-ln_beta(freedom / 2.0, 0.5)).exp() / freedom.sqrt();
    // The tails are convex in t, so Newton's steps rise to the root and never pass it.
    let mut t: f64 = 0.0;
    loop {
        let slope = scale * (1.0 + t * t / freedom).powf(-(freedom + 1.0) / 2.0);
        let step = (student_tails(t, freedom) - level) / slope;
        t += step;
        if step.is_nan() || step < 1e-7 * t {
            return t;
        }
    }
}

/// The chance of at most `heads` in `tosses` of a fair coin.
pub(super) fn binomial_tail(heads: u64, tosses: u64) -> f64 {
    match heads < tosses {
        true => incomplete_beta((tosses - heads) as f64, heads as f64 + 1.0, 0.5),
        false => 1.0,
    }
}

/// By its continued fraction (DLMF 8.17.22), evaluated by Lentz's method.
fn incomplete_beta(a: f64, b: f64, x: f64) -> f64 {
    if x > (a + 1.0) / (a + b + 2.0) {
        return 1.0 - incomplete_beta(b, a, 1.0 - x);
    }
    let (mut fraction, mut above, mut below) = (1.0, 1.0, 0.0);
    for m in (0..100_000).map(f64::from) {
        let odd = -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0));
        let even = (m + 1.0) * (b - m - 1.0) * x / ((a + 2.0 * m + 1.0) * (a + 2.0 * m + 2.0));
        let before: f64 = fraction;
        for term in [odd, even] {
            (above, below) = (1.0 + term / above, 1.0 / (1.0 + term * below));
            fraction *= above * below;
        }
        if (fraction / before - 1.0).abs() < 1e-14 {
            break;
        }
    }
    (a * x.ln() + b * (-x).ln_1p() - ln_beta(a, b)).exp() / (a * fraction)
}

fn ln_beta(a: f64, b: f64) -> f64 {
    ln_gamma(a) + ln_gamma(b) - ln_gamma(a + b)
}

/// By Stirling's series, whose first three terms give 12 digits from 20 on.
fn ln_gamma(x: f64) -> f64 {
    if x < 20.0 {
        return ln_gamma(x + 1.0) - x.ln();
    }
    let series = 1.0 / (12.0 * x) - 1.0 / (360.0 * x.powi(3)) + 1.0 / (1260.0 * x.powi(5));
    (x - 0.5) * x.ln() - x + TAU.ln() / 2.0 + series
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figures are SciPy 1.17.1's: `2 * t.sf`, `t.isf(level / 2)` and `binom.cdf`.
    #[test]
    fn they_agree_with_scipy() {
        let pairs = [
            (student_tails(0.0, 3.0), 1.0),
            (student_tails(0.3, 1.0), 0.8144528418445154),
            (student_tails(2.5, 7.0), 0.04099221858575289),
            (student_tails(40.0, 29.0), 6.346877329729342e-27),
            (student_tails(1.7, 1000.0), 0.0894418869592401),
            (student_tails(2.1, 1000000.0), 0.03572909097463506),
            (student_quantile(0.05, 1.0), 12.706204736174705),
            (student_quantile(0.0001, 1.0), 6366.197671315936),
            (student_quantile(0.05, 9.0), 2.2621571627982053),
            (student_quantile(0.01, 29.0), 2.7563859036706053),
            (student_quantile(0.0001, 200.0), 3.9704968515029493),
            (student_quantile(0.05, 1000000.0), 1.9599663568141072),
            (binomial_tail(0, 0), 1.0),
            (binomial_tail(0, 6), 0.015625),
            (binomial_tail(3, 15), 0.017578125),
            (binomial_tail(50, 100), 0.5397946186935889),
            (binomial_tail(499000, 1000000), 0.0228041499326948),
        ];
        for (ours, scipy) in pairs {
            assert!((ours / scipy - 1.0).abs() < 1e-7, "{ours} and {scipy}");
        }
    }
}
