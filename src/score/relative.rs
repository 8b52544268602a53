//! Scores relative to the best on the same case.

use super::rounding;
use crate::model::{Objective, ProblemInfo, Verdict};
use crate::results::CaseRows;

/// The score with which a result competes. Where lower is better, stopping short of the goal
/// must not look like an advantage.
pub(crate) fn competing(objective: Objective, verdict: Verdict, score: Option<f64>) -> Option<f64> {
    match verdict {
        Verdict::Accepted => score,
        Verdict::Partial if objective != Objective::Min => score,
        // A row with a failed attempt keeps its mean score, in which that attempt is 0.
        _ => score.filter(|&mean| objective != Objective::Min && mean > 0.0),
    }
}

/// The best of some [`competing`] scores.
pub(crate) fn best(objective: Objective, scores: impl Iterator<Item = f64>) -> Option<f64> {
    scores.reduce(match objective {
        Objective::Min => f64::min,
        _ => f64::max,
    })
}

/// One result's score from 0 to 1 against `best`; None where the solver was not judged.
pub(crate) fn score(
    objective: Objective,
    verdict: Verdict,
    score: Option<f64>,
    best: Option<f64>,
) -> Option<f64> {
    let is_accepted = verdict == Verdict::Accepted;
    let relative = match competing(objective, verdict, score).zip(best) {
        Some((score, best)) if is_accepted && rounding::compare(score, best).is_eq() => 1.0,
        Some((score, best)) if objective == Objective::Min => best / score,
        Some((score, best)) if best > 0.0 => score / best,
        _ => 0.0,
    };
    verdict.judges_solver().then_some(relative)
}

/// [`score`] against the better of its own and `rival`. A `JE` counts for nothing.
pub(super) fn against(
    objective: Objective,
    verdict: Verdict,
    own: Option<f64>,
    rival: Option<f64>,
) -> f64 {
    let scores = competing(objective, verdict, own).into_iter().chain(rival);
    score(objective, verdict, own, best(objective, scores)).unwrap_or(0.0)
}

/// One result from 0 to 1 against the problem's full score. Without one, it passes or fails.
pub(crate) fn share(problem: &ProblemInfo, verdict: Verdict, score: Option<f64>) -> f64 {
    let pass = f64::from(verdict == Verdict::Accepted);
    let score = competing(problem.objective, verdict, score);
    let share = match (score.zip(problem.full_score), problem.objective) {
        (None, _) => pass,
        (Some((score, full)), Objective::Min) if score > full => full / score,
        (Some((score, full)), Objective::Max | Objective::PassFail) if score < full => score / full,
        _ => 1.0,
    };
    share.max(0.0)
}

/// [`score`] for each row of `case`, against the best of them.
pub(crate) fn scores<'a>(
    objective: Objective,
    case: &'a CaseRows<'_>,
) -> impl Iterator<Item = Option<f64>> + 'a {
    let rows = || case.iter().map(|placed| &placed.row);
    let best = best(
        objective,
        rows().filter_map(|row| competing(objective, row.verdict, row.score)),
    );
    rows().map(move |row| score(objective, row.verdict, row.score, best))
}
