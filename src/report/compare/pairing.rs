//! Finding the rows of A and B that had the same input.
//!
//! Cases of one name pair up as they stream by. Only the rest are held, to be paired by
//! their input alone: the same files may have gone under another dataset's name.

use std::collections::{HashMap, VecDeque};

use serde::Serialize;

use super::Sides;
use crate::model::{Objective, Verdict};
use crate::report::relative;
use crate::results::{Cases, PlacedRow, ResultsError, Row, SeriesInfo};

/// What A and B did with one input.
pub(super) struct Pair<'a> {
    pub(super) rows: [PlacedRow<'a>; 2],
    /// The case's series in B's run.
    pub(super) series: &'a SeriesInfo,
    objective: Objective,
    /// B's relative score less A's: from -1 to 1, and positive where B is better.
    pub(super) gain: f64,
}

/// The cases that were left out.
#[derive(Default, Serialize)]
pub(super) struct Unpaired {
    pub(super) only_in_a: u64,
    pub(super) only_in_b: u64,
    /// Of one name on both sides.
    pub(super) different_input: u64,
    /// `INVALID` or `JE` on either side.
    pub(super) not_judged: u64,
}

impl Pair<'_> {
    pub(super) fn accepted(&self) -> [bool; 2] {
        let verdicts = self.rows.each_ref().map(|placed| placed.row.verdict);
        verdicts.map(|verdict| verdict == Verdict::Accepted)
    }

    /// B's score less A's. Where lower is better, only an accepted answer's score counts.
    pub(super) fn score_difference(&self) -> Option<f64> {
        let counts = self.objective != Objective::Min || self.accepted() == [true; 2];
        Some(self.rows[1].row.score? - self.rows[0].row.score?).filter(|_| counts)
    }
}

pub(super) fn pair_up<'a>(
    sides: &'a Sides,
    mut visit: impl FnMut(&Pair<'a>),
) -> Result<Unpaired, ResultsError> {
    let series = |placed: &PlacedRow<'_>| &sides.runs[placed.run].manifest.series[placed.series];
    let input = |placed: &PlacedRow<'_>| (&series(placed).problem, placed.row.input_hash);
    let mut unpaired = Unpaired::default();
    let mut join = |rows: [PlacedRow<'a>; 2]| {
        let series = series(&rows[1]);
        let objective = sides.manifests()[1].objective(series);
        let mut scores = relative::scores(objective, &rows);
        let scores = (scores.next().flatten(), { scores }.next().flatten());
        match scores {
            (Some(a), Some(b)) => visit(&Pair {
                rows,
                series,
                objective,
                gain: b - a,
            }),
            _ => unpaired.not_judged += 1,
        }
    };

    // Each with a number for its name, if the other side has that name for another input.
    let mut singles: [Vec<(PlacedRow<'a>, Option<u64>)>; 2] = Default::default();
    let mut clashes = 0;
    Cases::of(&sides.runs)?.try_for_each(|case| {
        let rows = sides.places().map(|place| {
            let mut rows = case.iter();
            rows.find(|placed| (placed.run, placed.solver) == place)
                .map(copy)
        });
        // An input that could not be read has no hash, and is no solver's fault.
        let unread = |placed: &PlacedRow<'_>| placed.row.input_hash.is_none();
        match rows {
            [Some(a), Some(b)] if input(&a) == input(&b) || unread(&a) || unread(&b) => {
                join([a, b]);
            }
            rows => {
                let clash = rows.iter().all(Option::is_some).then_some(clashes);
                clashes += u64::from(clash.is_some());
                for (singles, placed) in singles.iter_mut().zip(rows) {
                    singles.extend(placed.map(|placed| (placed, clash)));
                }
            }
        }
        Ok::<_, ResultsError>(())
    })?;

    let [firsts, seconds] = singles;
    let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
    for (place, (placed, _)) in firsts.iter().enumerate() {
        waiting.entry(input(placed)).or_default().push_back(place);
    }
    let mut left = [firsts.len() as u64, seconds.len() as u64];
    let mut still_clashes = vec![true; clashes as usize];
    for (second, clash) in seconds {
        let partners = waiting.get_mut(&input(&second));
        let partners = partners.filter(|_| second.row.input_hash.is_some());
        if let Some(place) = partners.and_then(VecDeque::pop_front) {
            let (first, other_clash) = &firsts[place];
            for clash in clash.into_iter().chain(*other_clash) {
                still_clashes[clash as usize] = false;
            }
            left = left.map(|count| count - 1);
            join([copy(first), second]);
        }
    }
    unpaired.different_input = still_clashes.into_iter().map(u64::from).sum();
    [unpaired.only_in_a, unpaired.only_in_b] = left.map(|count| count - unpaired.different_input);
    Ok(unpaired)
}

/// Leaves out the measures, which alone would need memory of their own.
fn copy<'a>(placed: &PlacedRow<'a>) -> PlacedRow<'a> {
    PlacedRow {
        row: Row {
            measures: Vec::new(),
            ..placed.row
        },
        ..*placed
    }
}
