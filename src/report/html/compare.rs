//! What `compare` would say of the run's solvers, two at a time.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::Shift;
use super::collect::{Kept, MOST_RESULTS};
use super::least::Least;
use super::text::Texts;
use crate::model::Measure;
use crate::report::compare;
use crate::results::{CaseRows, Cases, Manifest};
use crate::score::copies::Copies;
use crate::score::paired::{CaseResult, Pair, Tally};
use crate::score::stopwatch::{self, Stopwatch};

/// Every pair of 60 solvers, on up to three problems.
const MOST_PAIRS: usize = 3600;
const MOST_TALLIES: usize = 3 * MOST_PAIRS;
/// Pairs of solvers times cases are limited, so that the page's cost follows the run's size.
/// This much for each row covers every pair of 10 solvers, one way round.
const WORK_PER_ROW: usize = 5;
const LEAST_WORK: usize = 250_000;
/// Of the table's rows, for the deepest losses of all pairs together.
const MOST_LOSSES: usize = 2000;

pub(super) struct Comparisons<'a> {
    manifest: &'a Manifest,
    /// Those in which A comes before B in the run, and then the reverse of each.
    pairs: Vec<Comparison>,
    copies: Copies,
}

struct Comparison {
    /// A and B.
    solvers: [usize; 2],
    /// For each problem.
    tallies: Vec<Tally>,
    /// Both rows of the cases that B lost by most, and that A did. None if every row fits the page.
    losses: Option<[Least<Reverse<u64>, [Kept; 2]>; 2]>,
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
        let rows = (cases.rows() as usize).max(1);
        let (solvers, problems) = (manifest.solvers.len(), manifest.problems.len());
        let affordable = LEAST_WORK.max(WORK_PER_ROW * rows) * solvers / rows;
        let most = affordable
            .min(MOST_TALLIES / problems.max(1))
            .clamp(1, MOST_PAIRS);
        let forward = (0..solvers).flat_map(|a| (a + 1..solvers).map(move |b| [a, b]));
        let backward = forward.clone().map(|[a, b]| [b, a]);
        let room = (MOST_LOSSES / 4 / forward.clone().take(most).count().max(1)).clamp(1, 100);
        let pairs = forward
            .chain(backward)
            .take(most)
            .map(|solvers @ [a, b]| Comparison {
                solvers,
                tallies: vec![Tally::default(); problems],
                losses: (rows > MOST_RESULTS && a < b)
                    .then(|| [Least::new(room), Least::new(room)]),
            });
        Self {
            manifest,
            copies: match solvers > 1 {
                true => Copies::among(&[manifest], cases),
                false => Copies::default(),
            },
            pairs: pairs.collect(),
        }
    }

    /// `keep` copies the row at a place in `case`.
    pub(super) fn add(
        &mut self,
        case: &CaseRows<'_>,
        problem: usize,
        keep: impl Fn(usize) -> Kept,
    ) {
        if case.len() < 2 {
            return;
        }
        let info = &self.manifest.problems[problem];
        let stopwatch = Stopwatch::of(self.manifest, &self.manifest.series[case[0].series]);
        let by_time = stopwatch::measure(self.manifest, info) == Measure::Time;
        let mut results = vec![None; self.manifest.solvers.len()];
        for (place, placed) in case.iter().enumerate() {
            results[placed.solver] =
                Some((place, CaseResult::new(&placed.row, &info.name, stopwatch)));
        }
        for comparison in &mut self.pairs {
            if let [Some((row_a, a)), Some((row_b, b))] =
                comparison.solvers.map(|solver| results[solver])
                && a.input.is_some()
                && a.input == b.input
                && let Some(pair) = Pair::of(info.objective, [a, b])
            {
                comparison.tallies[problem].add(&pair, &self.copies);
                let gain = match by_time {
                    true => pair.difference(Measure::Time).map_or(0.0, |log| -log.value),
                    false => pair.gain.value,
                };
                if let Some(losses) = comparison.losses.as_mut().filter(|_| gain != 0.0) {
                    // The bits of positive numbers order as the numbers do.
                    let depth = Reverse(gain.abs().to_bits());
                    losses[usize::from(gain > 0.0)].offer(depth, || [row_a, row_b].map(&keep));
                }
            }
        }
    }

    /// The rows of each pair's deepest losses, each with its place in that list.
    pub(super) fn deepest_losses(&self) -> impl Iterator<Item = (usize, &Kept)> {
        let lists = self.pairs.iter().flat_map(|pair| &pair.losses).flatten();
        let losses = lists.flat_map(|losses| losses.sorted().enumerate());
        losses.flat_map(|(turn, rows)| rows.iter().map(move |row| (turn, row)))
    }

    /// `leaders` are the solvers, best first.
    pub(super) fn describe(&self, leaders: &[usize], texts: &mut Texts, shift: Shift) -> Pairs {
        let pairs = &self.pairs[..self.pairs.len().min(shift.limit(MOST_PAIRS))];
        let wanted = match *leaders {
            [best, second, _, ..] => vec![[second, best], [best, second], [0, best], [0, second]],
            _ => Vec::new(),
        };
        let mut wanted = wanted.into_iter();
        let first = wanted.find(|wanted| pairs.iter().any(|pair| pair.solvers == *wanted));
        let pairs = pairs.iter().map(|pair| {
            let (conclusion, figures) =
                compare::overview(self.manifest, pair.solvers, &pair.tallies);
            let parts = [conclusion]
                .into_iter()
                .chain(figures.into_iter().flatten());
            let [a, b] = pair.solvers;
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
