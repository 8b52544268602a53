//! Finding the rows of A and B that had the same input.
//!
//! Cases of one name pair up as they stream by. The rest are paired by their input alone, as the
//! same files may have gone under another name. Of those only a place in the journal is held.

use serde::Serialize;

use super::Sides;
use crate::model::{Clock, Verdict};
use crate::results::{Cases, PlacedRow, ResultsError, SeriesInfo};
use crate::score::paired::{CaseResult, Pair};
use crate::score::stopwatch::{Stopwatch, time_limit};

/// A pair with the rows that it comes from.
pub(super) struct PairedRows<'r, 'a> {
    pub(super) pair: Pair,
    pub(super) rows: [&'r PlacedRow<'a>; 2],
    /// The case's series in B's run.
    pub(super) series: &'a SeriesInfo,
}

/// The cases that were left out.
#[derive(Default, Serialize)]
pub(super) struct Unpaired {
    pub(super) only_in_a: u64,
    pub(super) only_in_b: u64,
    /// Of one name on both sides.
    pub(super) different_input: u64,
    /// `INVALID` on either side, or `JE` on both.
    pub(super) not_judged: u64,
}

/// A row that has no partner of its own name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Single {
    /// The start of its input's hash.
    key: u64,
    /// Keeps the cases of one input in their order.
    case: u32,
    place: u64,
    /// Whether the other side has its name for another input.
    clashes: bool,
    /// Another solver's row may have proved this, which the journal does not show.
    is_invalid: bool,
    is_paired: bool,
}

pub(super) fn pair_up<'a>(
    sides: &'a Sides,
    cases: &Cases<'a>,
    clock: Clock,
    mut visit: impl FnMut(&PairedRows<'_, 'a>),
) -> Result<Unpaired, ResultsError> {
    let series = |placed: &PlacedRow<'_>| &sides.runs[placed.run].manifest.series[placed.series];
    let input = |placed: &PlacedRow<'_>| (&series(placed).problem, placed.row.input_key());
    let mut unpaired = Unpaired::default();
    let mut join = |rows: [&PlacedRow<'a>; 2], is_invalid: bool| {
        let results = rows.map(|placed| {
            let time_limit = time_limit(&sides.runs[placed.run].manifest, series(placed));
            CaseResult::new(
                &placed.row,
                &series(placed).problem,
                Stopwatch { clock, time_limit },
            )
        });
        let series = series(rows[1]);
        let objective = sides.manifests()[1].objective(series);
        let pair = Pair::of(objective, results);
        match pair.filter(|_| !is_invalid) {
            Some(pair) => visit(&PairedRows { pair, rows, series }),
            None => unpaired.not_judged += 1,
        }
    };

    let mut singles: [Vec<Single>; 2] = Default::default();
    let mut seen = 0;
    cases.try_for_each(|case| {
        seen += 1;
        let rows = sides.places().map(|place| {
            let mut rows = case.iter();
            rows.find(|placed| (placed.run, placed.solver) == place)
        });
        // An input that could not be read has no hash, and is no solver's fault.
        let unread = |placed: &PlacedRow<'_>| placed.row.input_key().is_none();
        match rows {
            [Some(a), Some(b)] if unread(a) || unread(b) => join([a, b], true),
            [Some(a), Some(b)] if input(a) == input(b) => join([a, b], false),
            rows => {
                for (singles, placed) in singles.iter_mut().zip(rows) {
                    singles.extend(placed.map(|placed| {
                        Single {
                            key: (placed.row.input_key().as_ref())
                                .and_then(|hash| hash.first_chunk().copied())
                                .map_or(0, u64::from_le_bytes),
                            case: seen,
                            place: placed.place,
                            clashes: rows.iter().all(Option::is_some),
                            is_invalid: placed.row.verdict == Verdict::Invalid,
                            is_paired: false,
                        }
                    }));
                }
            }
        }
        Ok::<_, ResultsError>(())
    })?;

    let [firsts, seconds] = &mut singles;
    firsts.sort_unstable();
    for second in seconds {
        // Among equal keys, those already paired come first.
        let next = firsts.partition_point(|first| {
            first.key < second.key || (first.key == second.key && first.is_paired)
        });
        if let Some(first) = firsts.get_mut(next).filter(|first| first.key == second.key)
            && let Some((a, b)) = cases.fetch(first.place).zip(cases.fetch(second.place))
            && input(&a) == input(&b)
            && a.row.input_key().is_some()
        {
            join([&a, &b], first.is_invalid || second.is_invalid);
            (first.is_paired, second.is_paired) = (true, true);
        }
    }

    singles
        .iter_mut()
        .for_each(|side| side.retain(|single| !single.is_paired));
    let [firsts, seconds] = &singles;
    // B's are still in the order of their cases.
    let still_clashes = |first: &&Single| {
        first.clashes && (seconds.binary_search_by_key(&first.case, |second| second.case)).is_ok()
    };
    unpaired.different_input = firsts.iter().filter(still_clashes).count() as u64;
    [unpaired.only_in_a, unpaired.only_in_b] =
        singles.map(|side| side.len() as u64 - unpaired.different_input);
    Ok(unpaired)
}
