//! Scores relative to the best on the same case.

use crate::model::{Objective, Verdict};
use crate::results::{CaseRows, Row};

/// For each row of `case`, a score from 0 to 1; None where the solver was not judged.
pub(super) fn scores<'a>(
    objective: Objective,
    case: &'a CaseRows<'_>,
) -> impl Iterator<Item = Option<f64>> + 'a {
    let lower_is_better = objective == Objective::Min;
    // Where lower is better, stopping short of the goal must not look like an advantage.
    let competing = move |row: &Row<'_>| match row.verdict {
        Verdict::Accepted => row.score,
        Verdict::Partial if !lower_is_better => row.score,
        _ => None,
    };
    let scores = case.iter().filter_map(|placed| competing(&placed.row));
    let best = scores.reduce(if lower_is_better { f64::min } else { f64::max });
    case.iter().map(move |placed| {
        let row = &placed.row;
        row.verdict
            .judges_solver()
            .then(|| match competing(row).zip(best) {
                Some((score, best)) if score == best && row.verdict == Verdict::Accepted => 1.0,
                Some((score, best)) if lower_is_better => best / score,
                Some((score, best)) if best > 0.0 => score / best,
                _ => 0.0,
            })
    })
}
