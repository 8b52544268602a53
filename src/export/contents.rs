//! Handing a dataset to the writer of a package.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Case, CaseFiles, Contents};
use crate::dataset::{DatasetError, Opener, Plan, PlannedCase, checked_answer, planted_answer};
use crate::model::Control;
use crate::problem::ProblemError;

/// Writes the plan's one dataset as a Kattis package, and gives the number of its submissions.
pub(crate) fn export(
    plan: &Plan,
    submissions: Option<&Path>,
    out: &Path,
    opener: &mut Opener,
    control: &Control<'_>,
) -> Result<usize, DatasetError> {
    let problems = plan.problems();
    let [problem] = problems[..] else {
        let names = Vec::from_iter(problems.iter().map(|problem| problem.name()));
        return Err(DatasetError::SeveralProblems(names.join(", ")));
    };
    let cases = (0..plan.len()).map(|position| {
        let PlannedCase { series, case, .. } = plan.case(position);
        Case {
            group: series.group.clone(),
            validator_args: series.settings(&case).validator_args.clone(),
            name: case.name,
        }
    });
    let one_thread = &Control {
        threads: 1,
        ..*control
    };
    let lacks_answers = AtomicBool::new(false);
    let make = |position: usize| {
        let PlannedCase { series, case, .. } = plan.case(position as u64);
        let made = || {
            let instance = series.load(&case)?;
            instance.validate()?;
            let answer = if instance.has_answer() || planted_answer(series, &case).is_some() {
                checked_answer(series, &case, &instance, one_thread)?
            } else if problem.judge.misses_answer(&instance)? {
                let message = "the checker compares with an answer, and there is no .ans file or reference solver";
                return Err(ProblemError::Judge(message.to_owned()));
            } else {
                lacks_answers.fetch_or(problem.judge.as_batch().is_some(), Ordering::Relaxed);
                Vec::new()
            };
            let input = instance.text().to_vec();
            Ok(CaseFiles { input, answer })
        };
        made().map_err(|error| ProblemError::Judge(format!("case `{}`: {error}", case.name)))
    };
    let mut trees = plan.datasets.iter().flat_map(|dataset| &dataset.groups);
    let contents = Contents {
        problem,
        groups: trees.next().map(|(_, root)| root),
        limits: plan.series().map(|(_, series)| series.limits).collect(),
        cases: cases.collect(),
        make: &make,
        submissions,
        comparison: opener.compare.comparison(),
    };
    let submissions = super::kattis(&contents, out, &mut opener.registry, control)?;
    if lacks_answers.into_inner() {
        control.warn("some .ans files are empty, as the problem has no reference solver");
    }
    Ok(submissions)
}
