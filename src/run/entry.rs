//! Finding out which file a submission starts from, by trying each that could on a few cases.

use super::solution::Solution;
use super::{Grading, RunError};
use crate::dataset::Plan;
use crate::model::{Control, Objective, Verdict};
use crate::problem::{Conditions, Problem};
use crate::submission::Submission;

/// The most cases that candidates are tried on, if they stay level.
const MAX_CASES: u64 = 30;
/// A candidate is out once it has passed this many cases fewer than another.
const MARGIN: u32 = 3;

struct Candidate {
    place: usize,
    solution: Solution,
    passed: u32,
    /// Higher is better, whatever the problem's objective.
    score: f64,
    builds: bool,
}

/// The place of the best of `candidates` on the cases of `plan`. Of equals, the first.
pub(super) fn best(
    candidates: &[Submission],
    problem: &Problem,
    (grading, plan): (&Grading, &Plan),
    control: &Control<'_>,
) -> Result<usize, RunError> {
    let quiet = &Control {
        progress: &|_| {},
        ..*control
    };
    let (mut field, mut unavailable) = (Vec::new(), None);
    for (place, submission) in candidates.iter().enumerate() {
        let solution = Solution::submitted(submission.clone());
        solution.build("", &grading.executor, quiet)?;
        match solution.unavailable() {
            Some(_) => unavailable = unavailable.or(Some(place)),
            None => field.push(Candidate {
                place,
                builds: solution.is_built(),
                solution,
                passed: 0,
                score: 0.0,
            }),
        }
    }
    for position in sample(plan, problem) {
        if field.iter().filter(|it| it.builds).count() < 2 && unavailable.is_none() {
            break;
        }
        let planned = plan.case(position);
        // The run itself will say what is wrong with such a case.
        let Ok(instance) = planned.series.load(&planned.case) else {
            continue;
        };
        for candidate in &mut field {
            let limits = grading.limits(planned.series, candidate.solution.is_slow());
            let conditions = Conditions::new(limits, control);
            let (judgement, _) = candidate.solution.attempt(&instance, None, conditions)?;
            let sign = if problem.info.objective == Objective::Min {
                -1.0
            } else {
                1.0
            };
            candidate.passed += u32::from(judgement.verdict == Verdict::Accepted);
            candidate.score += sign * judgement.score.unwrap_or_default();
        }
        let most = field.iter().map(|it| it.passed).max().unwrap_or_default();
        field.retain(|it| it.passed + MARGIN > most);
        unavailable = unavailable.filter(|_| most == 0);
    }
    let best = field.iter().rev().max_by(|one, other| {
        let by_cases = (one.passed, one.builds).cmp(&(other.passed, other.builds));
        by_cases.then(one.score.total_cmp(&other.score))
    });
    // Where all that run here fail, the solution may be the one that this machine cannot build.
    Ok(unavailable.or(best.map(|it| it.place)).unwrap_or_default())
}

/// Positions of the problem's cases, in an order in which the first few are spread over them all.
fn sample(plan: &Plan, problem: &Problem) -> Vec<u64> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    for (_, series) in plan.series() {
        if series.problem.name() == problem.name() {
            ranges.push(start..start + series.len());
        }
        start += series.len();
    }
    let total: u64 = ranges.iter().map(|range| range.end - range.start).sum();
    let count = total.min(MAX_CASES);
    let mut picks = Vec::from_iter(0..count);
    picks.sort_by_key(|pick| pick.reverse_bits());
    let position = |pick: u64| {
        ranges
            .iter()
            .cloned()
            .flatten()
            .nth((total / count * pick) as usize)
    };
    picks.into_iter().filter_map(position).collect()
}
