//! How surely the cases catch the submissions that must fail.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use super::Jury;
use super::matrix::Matrix;

#[derive(Default, Serialize)]
pub(crate) struct Strength {
    /// The submissions that only one case catches.
    pub(crate) caught_once: Vec<Catch>,
    /// The fewest cases found that catch every submission that any case does.
    pub(crate) smallest_set: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Catch {
    pub(crate) submission: String,
    pub(crate) case: String,
}

impl Strength {
    pub(super) fn of(jury: &Jury, matrix: &Matrix) -> Self {
        let mut strength = Self::default();
        let mut catches = vec![BTreeSet::new(); matrix.0.len()];
        for (number, solver, expected) in jury.submissions() {
            let cases = matrix.0.iter().enumerate().filter(|(_, case)| {
                let cell = case.cells[number].as_ref();
                cell.is_some_and(|cell| expected.is_shown_by(cell.verdict))
            });
            let cases = Vec::from_iter(cases);
            if let [(_, case)] = cases[..] {
                strength.caught_once.push(Catch {
                    submission: solver.name().to_owned(),
                    case: case.name.clone(),
                });
            }
            for (place, _) in cases {
                catches[place].insert(number);
            }
        }
        let names = cover(&catches).into_iter();
        strength.smallest_set = names.map(|place| matrix.0[place].name.clone()).collect();
        strength
    }
}

/// Sets that together hold all that any does, none of them needless. The least is NP-hard to find,
/// so they are chosen greedily.
fn cover(sets: &[BTreeSet<usize>]) -> BTreeSet<usize> {
    let mut left = BTreeSet::from_iter(sets.iter().flatten().copied());
    let mut chosen = BTreeSet::new();
    while let Some(best) = (0..sets.len())
        .filter(|_| !left.is_empty())
        .min_by_key(|&place| Reverse(sets[place].intersection(&left).count()))
    {
        left.retain(|member| !sets[best].contains(member));
        chosen.insert(best);
    }
    for place in chosen.clone() {
        chosen.remove(&place);
        let is_held = |member| chosen.iter().any(|&other| sets[other].contains(member));
        if !sets[place].iter().all(is_held) {
            chosen.insert(place);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::proptest;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_cover_holds_everything_and_needs_each_set(
            sets in vec(btree_set(0..8usize, 0..5), 0..10)
        ) {
            let union = |places: &BTreeSet<usize>| {
                BTreeSet::from_iter(places.iter().flat_map(|&place| &sets[place]))
            };
            let (chosen, all) = (cover(&sets), union(&(0..sets.len()).collect()));
            assert_eq!(union(&chosen), all);
            for place in &chosen {
                assert_ne!(union(&(&chosen - &BTreeSet::from([*place]))), all);
            }
        }
    }
}
