//! Datasets that are folders of input files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::series::Cases;
use super::{Case, DatasetError, Series, listing};
use crate::problem::{Problem, Registry};
use crate::{files, plain};

pub(super) fn is_input(path: &Path) -> bool {
    files::has_extension(path, "in") || files::has_extension(path, "txt")
}

pub(super) fn read(
    folder: &Path,
    problem: Option<&Arc<dyn Problem>>,
    registry: &mut Registry,
    warnings: &mut Vec<String>,
) -> Result<Vec<Series>, DatasetError> {
    // With `./`, a folder named like a built-in problem is still a folder.
    let as_problem = Path::new(".").join(folder).to_string_lossy().into_owned();
    let mut inputs = files::list(folder)?;
    inputs.retain(|path| is_input(path) && !path.is_dir());
    if registry.knows(&as_problem, Path::new("")) {
        let problem = registry.open(&as_problem, Path::new(""))?;
        return packaged(folder, inputs, &problem);
    }

    if !folder.join(listing::FILE).exists() {
        if inputs.is_empty() {
            return Err(DatasetError::EmptyFolder(folder.to_owned()));
        }
        return Ok(vec![loose(folder, inputs, problem)?]);
    }

    let mut series = listing::read(folder, registry, warnings)?;
    let listed: HashSet<&PathBuf> = series
        .iter()
        .flat_map(|series| match &series.cases {
            Cases::Listed(cases) => cases.as_slice(),
            Cases::Generated { .. } => &[],
        })
        .filter_map(|case| case.file.as_ref())
        .collect();
    inputs.retain(|path| files::has_extension(path, "in") && !listed.contains(path));
    if !inputs.is_empty() {
        let only_problem = series
            .first()
            .map(|first| first.problem.clone())
            .filter(|first| {
                series
                    .iter()
                    .all(|other| Arc::ptr_eq(first, &other.problem))
            });
        match only_problem {
            Some(problem) => series.push(loose(folder, inputs, Some(&problem))?),
            None => warnings.push(format!(
                "left out, as {} does not say which problem they are for: {}",
                folder.join(listing::FILE).display(),
                plain::some_of(&Vec::from_iter(
                    inputs.iter().map(|path| files::name_of(path))
                ))
            )),
        }
    }
    Ok(series)
}

/// Files that no listing describes.
pub(super) fn loose(
    place: &Path,
    inputs: Vec<PathBuf>,
    problem: Option<&Arc<dyn Problem>>,
) -> Result<Series, DatasetError> {
    let problem = problem.ok_or_else(|| DatasetError::NeedsProblem(place.to_owned()))?;
    let case = |path: PathBuf| {
        let name = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Case {
            name,
            seed: None,
            file: Some(path),
        }
    };
    Ok(Series::listed(
        problem.clone(),
        String::new(),
        inputs.into_iter().map(case).collect(),
    ))
}

/// The cases that a problem's own folder holds: a package's, or the `*.in` among its `inputs`.
fn packaged(
    folder: &Path,
    mut inputs: Vec<PathBuf>,
    problem: &Arc<dyn Problem>,
) -> Result<Vec<Series>, DatasetError> {
    let Some(cases) = problem.cases() else {
        inputs.retain(|path| files::has_extension(path, "in"));
        if inputs.is_empty() {
            return Err(DatasetError::NotADataset(folder.to_owned()));
        }
        return Ok(vec![loose(folder, inputs, Some(problem))?]);
    };
    let groups = cases.chunk_by(|first, second| first.group == second.group);
    let series = groups.map(|group| {
        let cases = group.iter().map(|case| Case {
            name: case.name.clone(),
            seed: None,
            file: Some(case.path.clone()),
        });
        let series = Series::listed(problem.clone(), group[0].group.clone(), cases.collect());
        Series {
            limits: group[0].limits,
            ..series
        }
    });
    Ok(series.collect())
}
