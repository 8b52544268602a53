//! Totals by the value of a parameter, with neighbouring numbers pooled where there are many.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use crate::results::compare_names;

/// How many ranges of numbers, and how many words, are told apart while values still arrive.
const MAX_OPEN: usize = 256;

/// A total for each value, in bounded space.
#[derive(Default)]
pub(crate) struct Bins<T> {
    /// Disjoint, and in order.
    ranges: Vec<Range<T>>,
    words: BTreeMap<String, Counted<T>>,
    other_words: Counted<T>,
}

/// The cases that have one word, or a number within a range.
pub(crate) struct Bin<T> {
    /// `15`, `15..20`, the word, or `(others)`. Both ends of a range count, and both occur.
    pub(crate) label: String,
    /// The mean of its numbers; None for a word.
    pub(crate) mean: Option<f64>,
    pub(crate) total: T,
}

#[derive(Default)]
struct Counted<T> {
    count: u64,
    total: T,
}

struct Range<T> {
    low: f64,
    high: f64,
    sum: f64,
    cases: Counted<T>,
}

/// `value` as a number, if it is one that can be binned.
pub(crate) fn number(value: &str) -> Option<f64> {
    value.parse().ok().filter(|number: &f64| number.is_finite())
}

impl<T: Default + for<'a> AddAssign<&'a T>> Bins<T> {
    /// Counts one more case with `value`, and gives the total to add it to.
    pub(crate) fn entry(&mut self, value: &str) -> &mut T {
        let cases = match number(value) {
            Some(number) => self.range_of(number),
            None if self.words.len() < MAX_OPEN || self.words.contains_key(value) => {
                self.words.entry(value.to_owned()).or_default()
            }
            None => &mut self.other_words,
        };
        cases.count += 1;
        &mut cases.total
    }

    fn range_of(&mut self, number: f64) -> &mut Counted<T> {
        if self.ranges.len() > MAX_OPEN {
            self.ranges = pooled(std::mem::take(&mut self.ranges), MAX_OPEN / 2);
        }
        let place = self.ranges.partition_point(|range| range.high < number);
        if self.ranges.get(place).is_none_or(|next| next.low > number) {
            let range = Range {
                low: number,
                high: number,
                sum: 0.0,
                cases: Counted::default(),
            };
            self.ranges.insert(place, range);
        }
        let range = &mut self.ranges[place];
        range.sum += number;
        &mut range.cases
    }

    /// Up to `most` bins of numbers, about equally full, and then the `most` commonest words.
    pub(crate) fn finish(mut self, most: usize) -> Vec<Bin<T>> {
        let numbers = pooled(self.ranges, most).into_iter().map(|range| Bin {
            label: match range.low == range.high {
                true => range.low.to_string(),
                false => format!("{}..{}", range.low, range.high),
            },
            mean: Some(range.sum / range.cases.count as f64),
            total: range.cases.total,
        });

        let mut words = Vec::from_iter(self.words);
        words.sort_by_key(|(_, cases)| std::cmp::Reverse(cases.count));
        for (_, cases) in words.split_off(most.min(words.len())) {
            self.other_words.absorb(&cases);
        }
        words.sort_by(|(one, _), (other, _)| compare_names(one, other));
        if self.other_words.count > 0 {
            words.push(("(others)".to_owned(), self.other_words));
        }
        let words = words.into_iter().map(|(label, cases)| Bin {
            label,
            mean: None,
            total: cases.total,
        });
        numbers.chain(words).collect()
    }
}

impl<T: for<'a> AddAssign<&'a T>> Counted<T> {
    fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        self.total += &other.total;
    }
}

/// Joins the ranges whose middle cases fall in the same one of `most` equal shares of all cases.
fn pooled<T: for<'a> AddAssign<&'a T>>(ranges: Vec<Range<T>>, most: usize) -> Vec<Range<T>> {
    if ranges.len() <= most {
        return ranges;
    }
    let all: u64 = ranges.iter().map(|range| range.cases.count).sum();
    let mut pools: Vec<Range<T>> = Vec::new();
    let (mut before, mut last_share) = (0, 0);
    for range in ranges {
        let share = (2 * before + range.cases.count) * most as u64 / (2 * all);
        before += range.cases.count;
        match pools.last_mut().filter(|_| share == last_share) {
            Some(pool) => {
                pool.high = range.high;
                pool.sum += range.sum;
                pool.cases.absorb(&range.cases);
            }
            None => pools.push(range),
        }
        last_share = share;
    }
    pools
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn counts(values: impl IntoIterator<Item = impl ToString>, most: usize) -> Vec<(String, u64)> {
        let mut bins = Bins::<u64>::default();
        for value in values {
            *bins.entry(&value.to_string()) += 1;
        }
        let bins = bins.finish(most).into_iter();
        bins.map(|bin| (bin.label, bin.total)).collect()
    }

    #[test]
    fn few_values_stay_apart_and_many_share_equal_bins() {
        let named = |bins: &[(&str, u64)]| {
            Vec::from_iter(bins.iter().map(|&(label, count)| (label.to_owned(), count)))
        };
        assert_eq!(
            counts(["10", "9", "b", "10.0", "a10", "a9", "b", "a9"], 2),
            named(&[("9", 1), ("10", 2), ("a9", 2), ("b", 2), ("(others)", 1)])
        );
        assert_eq!(
            counts((1..=40).rev(), 4),
            named(&[
                ("1..10", 10),
                ("11..20", 10),
                ("21..30", 10),
                ("31..40", 10)
            ])
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_bin_holds_just_the_values_that_its_label_names(
            values in prop::collection::vec(-2000..2000, 1..1500),
            most in 1usize..12,
        ) {
            let bins = counts(&values, most);
            prop_assert!(bins.len() <= most);
            prop_assert_eq!(bins.iter().map(|bin| bin.1).sum::<u64>(), values.len() as u64);
            for (label, count) in bins {
                let (low, high) = label.split_once("..").unwrap_or((&label, &label));
                let range = low.parse::<i32>().unwrap()..=high.parse().unwrap();
                let within = values.iter().filter(|value| range.contains(value));
                prop_assert_eq!(within.count() as u64, count);
            }
        }
    }
}
