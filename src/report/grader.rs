//! Writing a stored run's reports, with the help of its problem's own grader where it has one.

use std::cell::RefCell;
use std::sync::Arc;

use super::{Options, Report};
use crate::formats::Registry;
use crate::model::{Control, ProblemInfo, Verdict};
use crate::problem::Problem;
use crate::results::{Manifest, RunFolder, judge_differs};
use crate::run::Config;
use crate::score::ScoreError;

/// `excel` is whether the CSV files start with a byte-order mark.
pub(crate) fn write_run(
    folder: &RunFolder,
    excel: bool,
    control: &Control<'_>,
) -> Result<Report, ScoreError> {
    let registry = RefCell::new(None);
    let grader = |info: &ProblemInfo, args: &[String], results: &[(Verdict, f64)]| {
        let problem = reopen(info, folder, &mut registry.borrow_mut())?;
        let grader = problem.grader.as_ref().ok_or("the problem has no grader")?;
        Ok(grader.grade(args, results)?)
    };
    control.working("writing the reports");
    super::write(folder, Options { excel, page: true }, &grader)
}

/// Opens a run's problem again, for a grader's answer that the run has not kept.
fn reopen(
    info: &ProblemInfo,
    folder: &RunFolder,
    registry: &mut Option<Registry>,
) -> Result<Arc<Problem>, Box<dyn std::error::Error + Send + Sync>> {
    let registry = match registry {
        Some(registry) => registry,
        None => {
            let config = Config::of(&Manifest::read(folder.path())?).unwrap_or_default();
            registry.insert(config.registry()?)
        }
    };
    let path = info
        .path
        .as_ref()
        .ok_or("run.json does not say where the problem is")?;
    let problem = registry
        .open_path(path)
        .map_err(|error| format!("its grader is needed: {error}"))?;
    match judge_differs(info, &problem.info) {
        true => Err(format!(
            "its grader is needed, and {} has changed since the run",
            path.display()
        )
        .into()),
        false => Ok(problem),
    }
}
