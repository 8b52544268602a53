//! Output files that were handed in: `DIR/SOLVER/CASE.out`, or CMS's `output_007.txt`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{RunError, Solver};
use crate::dataset::Plan;
use crate::files::{self, unescape_name};

/// A solver for each folder within `folder`, and the files that match no case.
///
/// A folder with no folders in it is one solver's.
pub(crate) fn handed_in(
    folder: &Path,
    plan: &Plan,
) -> Result<(Vec<Solver>, Vec<PathBuf>), RunError> {
    let (mut solvers, mut strays): (Vec<_>, _) = files::list(folder)?
        .into_iter()
        .partition(|path| path.is_dir());
    if solvers.is_empty() {
        if !strays
            .drain(..)
            .any(|path| files::has_extension(&path, "out") || cms_number(&path).is_some())
        {
            return Err(RunError::NoOutputs(folder.to_owned()));
        }
        solvers.push(folder.canonicalize().unwrap_or_else(|_| folder.to_owned()));
    }

    // CMS numbers a task's cases through all its subtasks.
    let stored = plan.series().flat_map(|(dataset, series)| {
        series
            .stored_cases()
            .iter()
            .map(move |case| (dataset, &case.name))
    });
    let mut by_number = HashMap::<u64, Vec<_>>::new();
    for (dataset, name) in stored {
        if let Some(Ok(number)) = name.rsplit('/').next().map(str::parse) {
            by_number
                .entry(number)
                .or_default()
                .push((dataset.to_owned(), name.clone()));
        }
    }
    let numbered = |file: &Path| match &by_number.get(&cms_number(file)?)?[..] {
        [only] => Some(only.clone()),
        _ => None,
    };
    let mut found = Vec::new();
    for solver in solvers {
        let mut answers = HashMap::new();
        for file in files::list_deep(&solver)? {
            let case = case_of(file.strip_prefix(&solver).unwrap_or(&file), plan);
            match case.or_else(|| numbered(&file)) {
                Some(case) if !answers.contains_key(&case) => {
                    answers.insert(case, file);
                }
                // `--keep-outputs` writes these beside each answer.
                _ if ["err", "log"]
                    .iter()
                    .any(|kept| files::has_extension(&file, kept)) => {}
                _ if files::has_extension(&file.with_extension(""), "picture") => {}
                _ => strays.push(file),
            }
        }
        let name = unescape_name(&files::name_of(&solver));
        found.push(Solver::handed_in(&name, answers));
    }
    Ok((found, strays))
}

/// The number in `output_007.txt` or `output7.txt`.
fn cms_number(file: &Path) -> Option<u64> {
    let name = files::name_of(file);
    let number = name.strip_prefix("output")?.strip_suffix(".txt")?;
    number.trim_start_matches('_').parse().ok()
}

/// The dataset and the case that `CASE.out` or `DATASET/CASE.out` answers, if there is exactly one.
fn case_of(file: &Path, plan: &Plan) -> Option<(String, String)> {
    let written = files::has_extension(file, "out").then(|| file.with_extension(""))?;
    let written = written.to_string_lossy();
    let in_dataset = || {
        let (dataset, case) = written.split_once('/')?;
        plan.find(&unescape_name(dataset), &unescape_name(case))
    };
    let anywhere = |name: &str| match Vec::from_iter(plan.find_anywhere(name))[..] {
        [position] => Some(position),
        _ => None,
    };
    let position = anywhere(&written)
        .or_else(|| anywhere(&unescape_name(&written)))
        .or_else(in_dataset);
    let planned = plan.case(position?);
    Some((planned.dataset.to_owned(), planned.case.name))
}
