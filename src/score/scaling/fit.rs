//! Fitting time = c + a · sizeᵏ.
//!
//! The slope of a log-log plot understates k, since small sizes take mostly the start-up time c.
//! Each curve has its own c and a, neither negative, and all share k. For a given k the best c and
//! a follow by linear least squares on relative errors, so only k is searched for. Its interval
//! holds each k that fits nearly as well as the best (a profile likelihood).

use crate::score::distributions::student_quantile;
use crate::score::statistics::LEVEL;
use crate::score::stopwatch::TIME_LEVEL;

/// The exponents that are tried, in tenths. Growth beyond them is no power of the size.
const TENTHS: std::ops::RangeInclusive<i32> = -40..=120;
/// A change in log time from the least size to the greatest that is too small to be growth.
const FLAT: f64 = 0.05;
/// A wider interval that includes 0 shows only that the times are too scattered to tell.
const LEVEL_WIDTH: f64 = 0.5;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Exponent {
    pub(crate) value: f64,
    /// At 95%. None where there are too few cases to tell the noise.
    pub(crate) interval: Option<[f64; 2]>,
}

/// The logarithms of some times, summed up as by Welford.
#[derive(Clone, Copy, Default)]
pub(super) struct LogTimes {
    count: f64,
    mean: f64,
    /// The sum of squared deviations from the mean.
    scatter: f64,
}

/// Sizes in ascending order, with their times.
pub(super) type Curve = Vec<(f64, LogTimes)>;

impl LogTimes {
    pub(super) fn add(&mut self, ms: f64) {
        let deviation = ms.ln() - self.mean;
        self.count += 1.0;
        self.mean += deviation / self.count;
        self.scatter += deviation * deviation * (self.count - 1.0) / self.count;
    }

    pub(super) fn count(&self) -> u64 {
        self.count as u64
    }

    pub(super) fn mean_ms(&self) -> f64 {
        self.mean.exp()
    }

    pub(super) fn interval(&self) -> Option<[f64; 2]> {
        let freedom = self.count - 1.0;
        (freedom > 0.0).then(|| {
            let error = (self.scatter / freedom / self.count).sqrt();
            let margin = error * student_quantile(LEVEL, freedom);
            [self.mean - margin, self.mean + margin].map(f64::exp)
        })
    }
}

/// One solver's exponent for each parameter, given that parameter's curves.
///
/// Two sizes cannot tell start-up time from growth. They give an exponent only where another
/// parameter has shown the start-up time.
pub(super) fn exponents(parameters: &[Vec<Curve>]) -> Vec<Option<Exponent>> {
    fn of_at_least(curves: &[Curve], sizes: usize) -> Vec<&Curve> {
        curves.iter().filter(|curve| curve.len() >= sizes).collect()
    }

    let fits = Vec::from_iter(parameters.iter().map(|curves| fit(&of_at_least(curves, 3))));
    let start_up = fits
        .iter()
        .filter_map(|fit| fit.as_ref()?.1)
        .reduce(f64::min);
    let exponents = fits.iter().zip(parameters).map(|(fit, curves)| match fit {
        Some((exponent, _)) => Some(*exponent),
        None if curves.iter().any(|curve| curve.len() > 2) => None,
        None => slope(&of_at_least(curves, 2), start_up?),
    });
    exponents.collect()
}

/// The exponent, and the least start-up time in milliseconds if there is growth to tell it from.
fn fit(curves: &[&Curve]) -> Option<(Exponent, Option<f64>)> {
    let misfit = |k: f64| curves.iter().map(|curve| fit_at(curve, k).0).sum::<f64>();
    curves.first()?;
    let grid = Vec::from_iter(
        TENTHS
            .map(|tenths| f64::from(tenths) / 10.0)
            .map(|k| (k, misfit(k))),
    );
    let &(nearest, _) = grid.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let is_rising = |k: f64| misfit(k + 1e-6) > misfit(k);
    let best = bisect(nearest - 0.1, nearest + 0.1, is_rising);
    let least = misfit(best);

    let noise = noise(curves, least, 2 * curves.len() + 1);
    // With k = 0 each curve is a constant, which takes one figure fewer for each, and no k.
    let gain = (misfit(0.0) - least) / (curves.len() + 1) as f64;
    let is_chance = noise.is_some_and(|(variance, freedom)| {
        freedom > 2.0 && gain < variance * student_quantile(TIME_LEVEL, freedom).powi(2)
    });
    let plain = slope(curves, 0.0)?;
    let spans = curves
        .iter()
        .map(|curve| (curve[curve.len() - 1].0 / curve[0].0).ln());
    let is_flat = plain.value.abs() * spans.fold(0.0, f64::max) < FLAT;
    let may_be_level = plain
        .interval
        .is_some_and(|[low, high]| low <= 0.0 && high >= 0.0 && high - low < LEVEL_WIDTH);
    if is_flat || is_chance && may_be_level {
        return Some((plain, None));
    } else if nearest == grid[0].0 || nearest == grid[grid.len() - 1].0 {
        return None;
    }

    let interval = noise.and_then(|(variance, freedom)| {
        let most = least + variance * student_quantile(LEVEL, freedom).powi(2);
        let (below, above) = grid.split_at(grid.partition_point(|&(k, _)| k < best));
        let ends = [
            below.iter().rfind(|at| at.1 > most)?,
            above.iter().find(|at| at.1 > most)?,
        ];
        Some(ends.map(|&(outside, _)| bisect(best, outside, |k| misfit(k) > most)))
    });
    // The growth is real, but so slight beside the start-up time that any exponent would fit.
    if noise.is_some_and(|(_, freedom)| freedom > 2.0) && interval.is_none() {
        return None;
    }
    let start_up = curves
        .iter()
        .map(|curve| fit_at(curve, best).1)
        .reduce(f64::min);
    Some((
        Exponent {
            value: best,
            interval,
        },
        start_up,
    ))
}

/// Where `holds` turns true, on the way from `from` to `to`.
fn bisect(mut from: f64, mut to: f64, holds: impl Fn(f64) -> bool) -> f64 {
    while (to - from).abs() > 1e-5 {
        let middle = from.midpoint(to);
        *(if holds(middle) { &mut to } else { &mut from }) = middle;
    }
    from.midpoint(to)
}

/// The sum of squared relative errors of the best c and a for `k`, and that c.
fn fit_at(curve: &Curve, k: f64) -> (f64, f64) {
    // Dividing by the size with the greatest power keeps every power within 0 to 1.
    let unit = curve[if k > 0.0 { curve.len() - 1 } else { 0 }].0;
    let [mut n, mut u, mut v, mut uu, mut uv, mut vv] = [0.0; 6];
    for (size, times) in curve {
        // The fitted time over the measured one is c · constant + a · power.
        let constant = 1.0 / times.mean_ms();
        let power = (size / unit).powf(k) * constant;
        n += times.count;
        u += times.count * constant;
        v += times.count * power;
        uu += times.count * constant * constant;
        uv += times.count * constant * power;
        vv += times.count * power * power;
    }
    let determinant = uu * vv - uv * uv;
    let both = [u * vv - v * uv, v * uu - u * uv].map(|part| part / determinant);
    let [c, a] = match both {
        [c, a] if determinant > 1e-9 * uu * vv && c >= 0.0 && a >= 0.0 => both,
        _ if u * u / uu >= v * v / vv => [u / uu, 0.0],
        _ => [0.0, v / vv],
    };
    ((n - c * u - a * v).max(0.0), c)
}

/// The variance of one case's log time, and its degrees of freedom, after a fit of `unknowns`
/// figures left `misfit`. Where the sizes stray from the curve more than the cases of one size do
/// from each other, that counts as the noise.
fn noise(curves: &[&Curve], misfit: f64, unknowns: usize) -> Option<(f64, f64)> {
    let cells = || curves.iter().copied().flatten().map(|(_, times)| times);
    let freedom = cells().map(|times| times.count).sum::<f64>() - unknowns as f64;
    let scatter: f64 = cells().map(|times| times.scatter).sum();
    let spare_sizes = cells().count().saturating_sub(unknowns);
    let straying = if spare_sizes > 0 {
        misfit / spare_sizes as f64
    } else {
        0.0
    };
    (freedom > 0.0).then(|| (straying.max((misfit + scatter) / freedom), freedom))
}

/// The curves' common slope in a log-log plot, once `start_up` is taken off every time.
fn slope(curves: &[&Curve], start_up: f64) -> Option<Exponent> {
    let [mut xx, mut xy, mut yy] = [0.0; 3];
    for curve in curves {
        let points = Vec::from_iter(curve.iter().map(|(size, times)| {
            let work = times.mean_ms() - start_up;
            // The less of a time is work, the more its noise is magnified.
            let weight = times.count * (work / times.mean_ms()).powi(2);
            [weight, size.ln(), work.ln()]
        }));
        // A curve that is all start-up time has no logarithm, and says nothing.
        if points.iter().all(|point| point[2].is_finite()) {
            let total: f64 = points.iter().map(|point| point[0]).sum();
            let [x_mean, y_mean] = [1, 2].map(|axis| {
                points
                    .iter()
                    .map(|point| point[0] * point[axis] / total)
                    .sum::<f64>()
            });
            for [weight, x, y] in points {
                xx += weight * (x - x_mean).powi(2);
                xy += weight * (x - x_mean) * (y - y_mean);
                yy += weight * (y - y_mean).powi(2);
            }
        }
    }
    let value = xy / xx;
    let noise = noise(curves, (yy - value * xy).max(0.0), curves.len() + 1);
    let interval = noise.map(|(variance, freedom)| {
        let margin = (variance / xx).sqrt() * student_quantile(LEVEL, freedom);
        [value - margin, value + margin]
    });
    value.is_finite().then_some(Exponent { value, interval })
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::score::statistics::tests::normal;

    const SIZES: [f64; 6] = [1e3, 2e3, 4e3, 8e3, 16e3, 32e3];

    /// Five cases of each size, with noise of 3%.
    fn curve(random: &mut ChaCha8Rng, sizes: &[f64], ms: impl Fn(f64) -> f64) -> Curve {
        Vec::from_iter(sizes.iter().map(|&size| {
            let mut times = LogTimes::default();
            (0..5).for_each(|_| times.add(ms(size) * (0.03 * normal(random)).exp()));
            (size, times)
        }))
    }

    #[test]
    fn exponents_are_found_behind_a_start_up_time_and_their_intervals_cover_them() {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let mut covered = 0;
        for k in [1.0, 2.0, 3.0, -1.0] {
            for _ in 0..50 {
                let unit = if k > 0.0 { 32e3 } else { 1e3 };
                let curve = curve(random, &SIZES, |n| 20.0 + 400.0 * (n / unit).powf(k));
                let found = exponents(&[vec![curve]])[0].unwrap();
                assert!((found.value - k).abs() < 0.15, "{found:?} for {k}");
                let [low, high] = found.interval.unwrap();
                covered += u32::from((low..=high).contains(&k));
            }
        }
        assert!(covered >= 184, "{covered} of 200");
        let sorting = curve(random, &SIZES, |n| 20.0 + n * n.ln() / 1e3);
        assert!((exponents(&[vec![sorting]])[0].unwrap().value - 1.1).abs() < 0.08);
    }

    #[test]
    fn a_constant_time_has_exponent_zero_and_an_exponential_one_none() {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let is_zero = |_: &u32| {
            let flat = curve(random, &SIZES, |_| 20.0);
            exponents(&[vec![flat]])[0].is_some_and(|found| found.value.abs() < 0.05)
        };
        assert!((0..50).filter(is_zero).count() >= 48);
        let doubling = curve(random, &[24.0, 26.0, 28.0, 30.0], f64::exp2);
        assert!(exponents(&[vec![doubling]])[0].is_none());
    }

    #[test]
    fn growth_that_start_up_time_nearly_hides_is_not_called_constant() {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let misleads = |_: &u32| {
            let slight = curve(random, &SIZES, |n| 170.0 + n / 1e3);
            let interval = exponents(&[vec![slight]])[0].and_then(|found| found.interval);
            interval.is_some_and(|[low, high]| low > 1.0 || high < 1.0)
        };
        assert!((0..100).filter(misleads).count() <= 10);
    }

    #[test]
    fn scattered_steep_growth_is_not_given_its_plain_slope() {
        let sizes = [(50.0, 3.6), (100.0, 4.7), (150.0, 15.7), (200.0, 116.0)];
        let curve = sizes.map(|(size, ms): (f64, f64)| {
            let mut times = LogTimes::default();
            [0.2, 0.5, 1.0, 2.0, 5.0]
                .iter()
                .for_each(|factor| times.add(ms * factor));
            (size, times)
        });
        let found = exponents(&[vec![curve.to_vec()]])[0];
        assert!(found.is_none_or(|found| found.value > 3.0), "{found:?}");
    }

    #[test]
    fn two_sizes_need_the_start_up_time_from_another_parameter() {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let ms = |n: f64, m: f64| 20.0 + (n / 4e3).powi(2) * m;
        let by_n = Vec::from([1.0, 4.0].map(|m| curve(random, &SIZES, |n| ms(n, m))));
        let by_m = Vec::from(SIZES.map(|n| curve(random, &[1.0, 4.0], |m| ms(n, m))));
        let by_nothing = vec![curve(random, &[7.0], |_| 20.0)];
        assert!(exponents(std::slice::from_ref(&by_m))[0].is_none());
        let found = exponents(&[by_n, by_m, by_nothing]);
        let tenths = found
            .iter()
            .map(|found| found.map(|k| (k.value * 10.0).round()));
        assert_eq!(Vec::from_iter(tenths), [Some(20.0), Some(10.0), None]);
    }
}
