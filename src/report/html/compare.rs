//! What `compare` would say of the run's solvers, two at a time.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Shift;
use super::text::Texts;
use crate::model::Objective;
use crate::report::compare;
use crate::results::{CaseRows, Cases, Manifest};
use crate::score::copies::Copies;
use crate::score::paired::{CaseResult, Pair, Tally};
use crate::score::stopwatch::Stopwatch;

/// Every pair of 60 solvers, on up to three problems.
const MOST_PAIRS: usize = 3600;
const MOST_TALLIES: usize = 3 * MOST_PAIRS;
/// A pair of results costs more than all else that the page does with a row. So pairs of solvers
/// times cases are limited, and a large run is left to `compare`.
const MOST_ROWS: u64 = 50_000;
const MOST_WORK: usize = 250_000;

pub(super) struct Comparisons<'a> {
    manifest: &'a Manifest,
    /// A and B, with a tally for each problem. Those with the first solver as A come first.
    pairs: Vec<([usize; 2], Vec<Tally>)>,
    copies: Copies,
}

#[derive(Serialize)]
pub(super) struct Pairs {
    /// By `A B`: the conclusion, and then each figure's name and text, all among the [`Texts`].
    pairs: BTreeMap<String, Vec<usize>>,
    /// Which to show until the reader chooses.
    first: [usize; 2],
}

impl<'a> Comparisons<'a> {
    pub(super) fn new(manifest: &'a Manifest, cases: &Cases<'_>) -> Self {
        let rows = cases.rows();
        let (solvers, problems) = (manifest.solvers.len(), manifest.problems.len());
        let most =
            (MOST_WORK * solvers / (rows as usize).max(1)).min(MOST_TALLIES / problems.max(1));
        let most = if rows > MOST_ROWS {
            0
        } else {
            most.clamp(1, MOST_PAIRS)
        };
        let pairs = (0..solvers).flat_map(|a| (0..solvers).map(move |b| [a, b]));
        let pairs = pairs.filter(|[a, b]| a != b).take(most);
        Self {
            manifest,
            copies: match most > 0 && solvers > 1 {
                true => Copies::among(&[manifest], cases),
                false => Copies::default(),
            },
            pairs: pairs
                .map(|pair| (pair, vec![Tally::default(); problems]))
                .collect(),
        }
    }

    pub(super) fn add(&mut self, case: &CaseRows<'_>, problem: usize, objective: Objective) {
        let stopwatch = Stopwatch::of(self.manifest, &self.manifest.series[case[0].series]);
        // Unless some solver has no row, each stands at its own place.
        let row = |solver: usize| {
            let placed = match case.get(solver) {
                Some(placed) if placed.solver == solver => placed,
                _ => {
                    &case[case
                        .binary_search_by_key(&solver, |placed| placed.solver)
                        .ok()?]
                }
            };
            Some(CaseResult::new(
                &placed.row,
                &self.manifest.problems[problem].name,
                stopwatch,
            ))
        };
        for ([a, b], tallies) in &mut self.pairs {
            if let (Some(a), Some(b)) = (row(*a), row(*b))
                && a.input.is_some()
                && a.input == b.input
                && let Some(pair) = Pair::of(objective, [a, b])
            {
                tallies[problem].add(&pair, &self.copies);
            }
        }
    }

    /// `leaders` are the solvers, best first.
    pub(super) fn describe(&self, leaders: &[usize], texts: &mut Texts, shift: Shift) -> Pairs {
        let pairs = &self.pairs[..self.pairs.len().min(shift.limit(MOST_PAIRS))];
        let wanted = match leaders {
            [best, second, _, ..] => vec![[*second, *best], [0, *best], [0, *second]],
            _ => Vec::new(),
        };
        let mut wanted = wanted.into_iter();
        let first = wanted.find(|wanted| pairs.iter().any(|(pair, _)| pair == wanted));
        let pairs = pairs.iter().map(|([a, b], tallies)| {
            let (conclusion, figures) = compare::overview(self.manifest, [*a, *b], tallies);
            let parts = [conclusion]
                .into_iter()
                .chain(figures.into_iter().flatten());
            (
                format!("{a} {b}"),
                parts.map(|text| texts.add(&text)).collect(),
            )
        });
        Pairs {
            pairs: pairs.collect(),
            first: first.unwrap_or([0, 1]),
        }
    }
}
