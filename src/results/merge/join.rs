//! Finding the cases of several runs that have the same input.
//!
//! Most have the same name too, and meet as they stream by. Only the others are indexed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::convert::Infallible;

use crate::results::{CaseRows, Cases, GroupTree, PlacedRow, ResultsError, Run};

/// The rows that go under another case's name.
#[derive(Default)]
pub(super) struct Joins {
    moved: HashSet<u64>,
    /// By the place of a row of the case that they join.
    arrivals: HashMap<u64, Vec<u64>>,
}

/// A row whose input some run does not have under the same name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Single {
    /// The start of the input's hash.
    key: u64,
    case: u64,
    place: u64,
}

impl Joins {
    pub(super) fn find(runs: &[Run], cases: &Cases<'_>) -> Self {
        let mut joins = Self::default();
        if runs.len() < 2 {
            return joins;
        }
        let (mut singles, mut seen) = (Vec::new(), 0);
        let Ok(()) = cases.try_for_each(|case| {
            seen += 1;
            let input = case[0].row.input_key();
            if case.chunk_by(|a, b| a.run == b.run).count() < runs.len()
                || case.iter().any(|placed| placed.row.input_key() != input)
            {
                singles.extend(case.iter().filter_map(|placed| {
                    Some(Single {
                        key: u64::from_le_bytes(*placed.row.input_key()?.first_chunk()?),
                        case: seen,
                        place: placed.place,
                    })
                }));
            }
            Ok::<_, Infallible>(())
        });

        singles.sort_unstable();
        for alike in singles.chunk_by(|a, b| a.key == b.key) {
            if alike[0].case != alike[alike.len() - 1].case {
                let fetch = |single: &Single| cases.fetch(single.place);
                let named = alike.chunk_by(|a, b| a.case == b.case);
                let named = named.map(|case| case.iter().filter_map(fetch).collect());
                joins.join(runs, named.collect());
            }
        }
        joins
    }

    /// Joins cases of one input. Those that one run has side by side stay apart.
    fn join(&mut self, runs: &[Run], mut cases: Vec<Vec<PlacedRow<'_>>>) {
        let series = |placed: &PlacedRow<'_>| &runs[placed.run].manifest.series[placed.series];
        let points = |placed: &PlacedRow<'_>| {
            let mut trees = runs[placed.run].manifest.groups.iter();
            let (dataset, problem) = (&series(placed).dataset, &series(placed).problem);
            trees
                .find(|tree| (&tree.dataset, &tree.problem) == (dataset, problem))
                .filter(|tree| tree.root.rule.is_some())
        };
        // A case keeps its name where other points hang on it.
        let fits = |from: &PlacedRow<'_>, to: &PlacedRow<'_>| {
            (&series(from).problem, from.row.input_key())
                == (&series(to).problem, to.row.input_key())
                && (series(from).dataset == series(to).dataset
                    || points(from).is_none_or(|tree| points(to).is_some_and(|to| alike(tree, to))))
        };

        cases.sort_by_key(|rows| (points(&rows[0]).is_none(), rows[0].run));
        let mut targets: Vec<(&PlacedRow<'_>, BTreeSet<usize>)> = Vec::new();
        // For each run, how many targets at the start have a case of it already.
        let mut taken: HashMap<usize, usize> = HashMap::new();
        for rows in &cases {
            let (first, own) = (&rows[0], rows.iter().map(|placed| placed.run).collect());
            let start = taken.entry(first.run).or_default();
            let has_run = |target: &&(_, BTreeSet<_>)| target.1.contains(&first.run);
            *start += targets[*start..].iter().take_while(has_run).count();
            let mut open = targets[*start..].iter_mut();
            match open.find(|(target, runs)| runs.is_disjoint(&own) && fits(first, target)) {
                Some((target, runs)) => {
                    runs.extend(own);
                    let places = rows.iter().map(|placed| placed.place);
                    self.moved.extend(places.clone());
                    self.arrivals
                        .entry(target.place)
                        .or_default()
                        .extend(places);
                }
                None => targets.push((first, own)),
            }
        }
    }

    /// Visits each merged case. Its first row has its name and series.
    pub(super) fn try_for_each<'a>(
        &self,
        cases: &Cases<'a>,
        mut visit: impl FnMut(&CaseRows<'a>) -> Result<(), ResultsError>,
    ) -> Result<(), ResultsError> {
        if self.moved.is_empty() {
            return cases.try_for_each(visit);
        }
        cases.try_for_each(|case| {
            let staying = case.iter().filter(|row| !self.moved.contains(&row.place));
            let arrivals = case.iter().filter_map(|row| self.arrivals.get(&row.place));
            let arrivals = arrivals.flatten().filter_map(|&place| cases.fetch(place));
            let rows = Vec::from_iter(staying.cloned().chain(arrivals));
            if rows.is_empty() {
                Ok(())
            } else {
                visit(&rows)
            }
        })
    }
}

/// Whether two trees give the same points, whatever their datasets are called.
pub(super) fn alike(one: &GroupTree, other: &GroupTree) -> bool {
    let (one, other) = (&one.root, &other.root);
    (&one.members, &one.rule, one.points) == (&other.members, &other.rule, other.points)
}
