//! A parameter that varies, laid out along an axis.

use std::collections::{BTreeSet, HashMap};

use gradebench_generators::Params;

use crate::results::compare_names;

/// More numbers than this are pooled with their neighbours.
const MOST_NUMBERS: usize = 40;
/// More words than this are left out.
const MOST_WORDS: usize = 12;

pub(super) struct Sweep<'a> {
    pub(super) name: &'a str,
    /// Where each step lies on the axis, in order.
    pub(super) steps: Vec<f64>,
    /// The steps' names, unless they are numbers.
    pub(super) words: Vec<&'a str>,
    pub(super) values: usize,
    /// For each series of the problem.
    pub(super) step_of: Vec<Option<u8>>,
}

impl<'a> Sweep<'a> {
    /// `series` has the parameters of each series of a problem.
    pub(super) fn all(series: &[&'a Params]) -> impl Iterator<Item = Self> {
        let mut names = BTreeSet::new();
        names.extend(series.iter().flat_map(|params| params.keys()));
        names.into_iter().filter_map(|name| Self::of(name, series))
    }

    fn of(name: &'a str, series: &[&'a Params]) -> Option<Self> {
        let given = Vec::from_iter(series.iter().map(|params| {
            let value = params.get(name).map(String::as_str);
            value.filter(|value| !value.is_empty())
        }));
        let mut values = Vec::from_iter(BTreeSet::from_iter(given.iter().flatten().copied()));
        if values.len() < 2 {
            return None;
        }
        let number = |value: &str| value.parse().ok().filter(|number: &f64| number.is_finite());
        let numbered = values.iter().map(|&value| Some((number(value)?, value)));
        let mut places = HashMap::new();
        let (mut steps, mut words) = (Vec::new(), Vec::new());
        if let Some(mut numbered) = numbered.collect::<Option<Vec<_>>>() {
            numbered.sort_by(|one, other| one.0.total_cmp(&other.0));
            for (pool, step) in numbered
                .chunks(values.len().div_ceil(MOST_NUMBERS))
                .zip(0..)
            {
                places.extend(pool.iter().map(|&(_, value)| (value, step)));
                steps.push(
                    pool.iter()
                        .map(|(number, _)| number / pool.len() as f64)
                        .sum(),
                );
            }
        } else {
            values.sort_by(|one, other| compare_names(one, other));
            words.extend(values.iter().copied().take(MOST_WORDS));
            places.extend(words.iter().copied().zip(0..));
            steps.extend((0..words.len()).map(|step| step as f64));
        }
        let step_of = given.into_iter().map(|value| places.get(value?).copied());
        Some(Self {
            name,
            steps,
            words,
            values: values.len(),
            step_of: step_of.collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_numbers_are_pooled_in_order_and_constants_are_no_sweep() {
        let series = Vec::from_iter((1..=80).rev().map(|size| {
            Params::from(
                [("n", size), ("k", 3)].map(|(name, value)| (name.into(), value.to_string())),
            )
        }));
        let sweeps = Vec::from_iter(Sweep::all(&Vec::from_iter(&series)));
        let [sweep] = &sweeps[..] else {
            panic!("only n varies")
        };
        assert_eq!((sweep.steps[0], sweep.steps[39]), (1.5, 79.5));
        assert_eq!(sweep.step_of[..3], [Some(39), Some(39), Some(38)]);
    }
}
