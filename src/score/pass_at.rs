//! pass@k, by the unbiased estimator of Chen et al., "Evaluating Large Language Models Trained on
//! Code" (2021).

/// The share of the ways to choose `k` of the `tries` that include one of the `solutions` among
/// them. None if there are fewer than `k`.
pub(super) fn estimate(tries: u32, solutions: u32, k: u32) -> Option<f64> {
    // The chance of drawing k failures in a row. The binomial coefficients would overflow.
    let failures = tries - solutions;
    let fails = |drawn: u32| f64::from(failures.saturating_sub(drawn)) / f64::from(tries - drawn);
    (k <= tries).then(|| 1.0 - (0..k).map(fails).product::<f64>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_counting_every_choice() {
        for tries in 1..=10 {
            for (solutions, k) in (0..=tries).flat_map(|it| (1..=tries).map(move |k| (it, k))) {
                // A choice has a bit for each try, and the lowest bits are the solutions.
                let choices = (0..1_u32 << tries).filter(|choice| choice.count_ones() == k);
                let passing = choices.clone().filter(|it| it.trailing_zeros() < solutions);
                let expected = passing.count() as f64 / choices.count() as f64;
                assert!((estimate(tries, solutions, k).unwrap() - expected).abs() < 1e-12);
            }
            assert_eq!(estimate(tries, 1, tries + 1), None);
        }
    }

    #[test]
    fn one_solution_among_many_tries_is_drawn_k_times_in_n() {
        assert!((estimate(100_000, 1, 5_000).unwrap() - 0.05).abs() < 1e-9);
    }
}
