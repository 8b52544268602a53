//! Writing a dataset as a folder.

use std::path::Path;

use gradebench_solvers::Control;
use rayon::prelude::*;

use super::plan::PlannedCase;
use super::{DatasetError, Plan, listing};
use crate::files;
use crate::model::Verdict;
use crate::problem::{ProblemError, SolveOptions};

/// Writes the plan's one dataset: `manifest.csv`, `CASE.in` and, if wanted, a checked `CASE.ans`.
pub(crate) fn write_folder(
    plan: &Plan,
    folder: &Path,
    with_answers: bool,
    control: &Control<'_>,
    case_done: &(dyn Fn() + Sync),
) -> Result<(), DatasetError> {
    if folder.exists() && !files::list(folder)?.is_empty() {
        return Err(DatasetError::Occupied(folder.to_owned()));
    }
    if with_answers {
        for (_, series) in plan.series() {
            let planted = series
                .case(0)
                .seed
                .and_then(|seed| series.problem.planted_answer(&series.params, seed));
            if planted.is_none() {
                series.problem.prepare(&SolveOptions::default(), control)?;
            }
        }
    }
    // The listing comes first, so that a folder left unfinished is refused when it is read.
    plan.datasets
        .iter()
        .try_for_each(|dataset| listing::write(folder, dataset))?;

    let mut one_thread = *control;
    one_thread.threads = 1;
    (0..plan.len()).into_par_iter().try_for_each(|position| {
        let planned = plan.case(position);
        write_case(&planned, folder, with_answers, &one_thread).map_err(|source| {
            DatasetError::Case {
                case: planned.case.name,
                source,
            }
        })?;
        case_done();
        Ok(())
    })
}

fn write_case(
    PlannedCase { series, case, .. }: &PlannedCase<'_>,
    folder: &Path,
    with_answer: bool,
    control: &Control<'_>,
) -> Result<(), ProblemError> {
    if (control.stop)() {
        return Err(ProblemError::Stopped);
    }
    let path = |ending| folder.join(format!("{}.{ending}", case.name));
    let instance = series.problem.load(series.input(case)?)?;
    instance.validate()?;
    if with_answer {
        // A file may have been edited since its seed made it.
        let seed = case.seed.filter(|_| case.file.is_none());
        let answer = match seed.and_then(|seed| series.problem.planted_answer(&series.params, seed))
        {
            Some(planted) => planted,
            None => {
                let mut solved = Vec::new();
                instance.solve(&SolveOptions::default(), control, &mut solved)?;
                solved
            }
        };
        let checked = instance.check(&answer)?;
        if checked.verdict != Verdict::Accepted {
            let (verdict, reason) = (checked.verdict, checked.message);
            return Err(ProblemError::Judge(format!(
                "the reference answer is {verdict}: {reason}"
            )));
        }
        files::write(&path("ans"), &answer)?;
    }
    Ok(files::write(&path("in"), instance.text())?)
}
