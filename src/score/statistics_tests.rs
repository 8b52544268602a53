//! The pinned figures are SciPy 1.17.1's: `ttest_1samp`, its `confidence_interval`, and `binomtest`.

use std::f64::consts::{PI, TAU};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn differences(values: impl IntoIterator<Item = f64>) -> Differences {
    let mut differences = Differences::default();
    values
        .into_iter()
        .for_each(|value| differences.add(Difference::between(0.0, value)));
    differences
}

fn estimate(values: impl IntoIterator<Item = f64>) -> Estimate {
    differences(values).estimate(LEVEL).unwrap()
}

fn signs(wins: usize, losses: usize, ties: usize) -> Estimate {
    estimate([vec![1.0; wins], vec![-1.0; losses], vec![0.0; ties]].concat())
}

/// `expected` is the interval's ends and the p-value. The tolerance is a share of the interval.
#[track_caller]
fn agrees(estimate: Estimate, expected: [f64; 3], tolerance: f64) {
    let ([low, high], width) = (estimate.interval.unwrap(), expected[1] - expected[0]);
    let errors = [
        (low - expected[0]) / width,
        (high - expected[1]) / width,
        estimate.p_value / expected[2] - 1.0,
    ];
    assert!(
        errors.iter().all(|error| error.abs() < tolerance),
        "{estimate:?}"
    );
}

#[test]
fn the_t_test_agrees_with_scipy() {
    let gains = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4];
    let scipy = [0.7001142367230174, 2.4598857632769824, 0.002832890197384273];
    agrees(estimate(gains), scipy, 1e-8);
    let noise = [-3.0, 5.0, 0.5, -7.25, 2.0, 2.0, -1.0, 11.0];
    let scipy = [-3.3802950690289633, 5.692795069028963, 0.5657248531014551];
    agrees(estimate(noise), scipy, 1e-8);
}

#[test]
fn it_agrees_on_long_samples_too() {
    for (count, scipy) in [
        (
            100_000,
            [0.11583476801379855, 3.6978984241882884, 0.03691329461323803],
        ),
        (
            3_000_000,
            [0.01950096828500797, 0.6734760214092319, 0.03781515172572367],
        ),
    ] {
        let shift = 600.0 / (count as f64).sqrt() - 500.0;
        let values = (0..count).map(|at: u64| (at * 7919 % 1001) as f64 + shift);
        agrees(estimate(values), scipy, 1e-4);
    }
}

#[test]
fn differences_of_one_size_get_the_exact_sign_test() {
    let scipy = [0.006537133779415116, 0.09346286622058489, 0.0625];
    agrees(signs(5, 0, 95), scipy, 1e-8);
    let scipy = [-0.16512124137494993, -0.014878758625050073, 0.03515625];
    agrees(signs(3, 12, 85), scipy, 1e-8);
    let scipy = [
        4.003658313820116e-05,
        0.003959963416861799,
        0.0456082998653896,
    ];
    agrees(signs(501_000, 499_000, 0), scipy, 1e-4);
}

#[test]
fn few_differences_are_never_significant() {
    let close = |count: u64| estimate((0..count).map(|at| 1000.0 + at as f64));
    assert!(close(FEWEST_DIFFERENCES - 1).p_value > LEVEL);
    assert!(close(FEWEST_DIFFERENCES).p_value < LEVEL);
}

#[test]
fn a_small_spread_survives_a_large_mean() {
    let values = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0].map(|value| 1e9 + value);
    agrees(
        estimate(values),
        [999999998.051906, 1000000022.948094, 5.054299307560966e-41],
        1e-6,
    );
}

#[test]
fn degenerate_samples_have_plain_answers() {
    let brief = |estimate: Estimate| (estimate.interval, (estimate.p_value * 1e6).round() / 1e6);
    assert_eq!(Differences::default().estimate(LEVEL), None);
    assert_eq!(brief(estimate([3.0])), (None, 1.0));
    assert_eq!(brief(estimate([0.0; 9])), (Some([0.0; 2]), 1.0));
    assert_eq!(brief(estimate([2.0; 6])), (Some([2.0; 2]), 0.03125));
}

#[test]
fn no_p_value_depends_on_the_unit() {
    let before = (1..=11).map(f64::from);
    let by_one = Vec::from_iter(
        before
            .clone()
            .map(|a| (a, a + if a > 2.0 { 1.0 } else { -1.0 })),
    );
    let varied = Vec::from_iter(before.map(|a| (a, a + a % 4.0 - 1.0)));
    for scores in [by_one, varied] {
        let p_value = |unit: f64| {
            let mut differences = Differences::default();
            for (a, b) in &scores {
                differences.add(Difference::between(a * unit, b * unit));
            }
            differences.estimate(LEVEL).unwrap().p_value
        };
        for unit in [1e-200, 1e-9, 0.1, 1.0 / 3.0, 7e15, 1e200] {
            assert!((p_value(unit) - p_value(1.0)).abs() < 1e-12, "{unit}");
        }
    }
}

#[test]
fn parts_add_up_to_the_whole() {
    let values = [-3.0, 5.0, 0.5, -7.25, 2.0, 2.0, -1.0, 11.0];
    let whole = estimate(values);
    let [low, high] = whole.interval.unwrap();
    for cut in 0..=values.len() {
        let mut joined = differences(values[..cut].to_vec());
        joined.absorb(&differences(values[cut..].to_vec()));
        agrees(
            joined.estimate(LEVEL).unwrap(),
            [low, high, whole.p_value],
            1e-12,
        );
    }
}

pub(crate) fn normal(random: &mut ChaCha8Rng) -> f64 {
    (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt() * (TAU * random.random::<f64>()).cos()
}

/// Of 1,000 comparisons, where B scores `edge` more than `score` gives.
fn significant(pairs: usize, edge: f64, score: fn(&mut ChaCha8Rng) -> f64) -> usize {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut difference = || edge + score(&mut random) - score(&mut random);
    let estimates = (0..1000).map(|_| estimate((0..pairs).map(|_| difference())));
    estimates
        .filter(|estimate| estimate.p_value < LEVEL)
        .count()
}

#[test]
fn about_one_in_twenty_comparisons_of_equals_is_significant() {
    let counts = [
        significant(10, 0.0, normal),
        significant(100, 0.0, normal),
        significant(100, 0.0, |random| normal(random).exp()),
        significant(100, 0.0, |random| random.random_range(0..4).into()),
        significant(400, 0.0, |random| random.random_bool(0.7).into()),
    ];
    // Three standard deviations either way.
    assert!(
        counts.iter().all(|count| (29..=71).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn heavy_tails_and_rare_failures_raise_no_more_alarms() {
    let counts = [
        significant(100, 0.0, |random| (PI * random.random::<f64>()).tan()),
        significant(100, 0.0, |random| random.random_bool(0.98).into()),
        significant(8, 0.0, |random| random.random_bool(0.5).into()),
    ];
    assert!(counts.iter().all(|&count| count <= 50), "{counts:?}");
}

#[test]
fn a_real_gain_is_found() {
    assert!(significant(100, 0.6, normal) > 950);
}
