//! `--sources`: each student's sources in `PROBLEM/STUDENT/`, as JPlag and Dolos take them.
//!
//! A run keeps only the hashes of what was handed in, so the submissions are read again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::outbox::Outbox;
use crate::files::{self, escape_name};
use crate::plain;
use crate::results::Manifest;
use crate::run::{Config, RunError};

#[derive(Debug, thiserror::Error)]
pub(crate) enum SourcesError {
    #[error(transparent)]
    File(#[from] io::Error),
    #[error("--sources needs a run that was made with --submissions, and is no merge of several")]
    NoSubmissions,
    #[error(
        "--sources reads the run's tests and submissions again, from the folder that it was started in: {0}"
    )]
    Reopening(#[from] RunError),
    #[error(
        "the submissions of {0} are not those that were graded: restore them, or --regrade the run"
    )]
    Changed(String),
}

/// Writes the sources of the run's students below `into`. Gives the number of programs.
pub(crate) fn write(manifest: &Manifest, into: &Path) -> Result<u64, SourcesError> {
    let config = Config::of(manifest).filter(|config| config.submissions.is_some());
    let mut config = config.ok_or(SourcesError::NoSubmissions)?;
    // Programs are matched against every problem, whichever cases were run.
    config.cases.clear();
    let (plan, _registry) = config.plan()?;
    let (problems, entrants) = (plan.problems(), config.entrants(&plan, &mut |_| {})?);
    let entrants = HashMap::<_, _>::from_iter(entrants.iter().map(|it| (&*it.info.name, it)));

    let mut copies = Vec::<(PathBuf, &Path)>::new();
    let (mut programs, mut changed) = (0, BTreeSet::new());
    for solver in &manifest.solvers {
        let Some(entrant) = entrants.get(&*solver.name) else {
            changed.extend(Some(&solver.name).filter(|_| !solver.files.is_empty()));
            continue;
        };
        let graded = HashSet::<_>::from_iter(solver.files.values());
        for (problem, program) in &entrant.programs {
            let folder =
                PathBuf::from_iter([problems[*problem].name(), &solver.name].map(escape_name));
            let before = copies.len();
            for (name, path) in program.named_files() {
                // A link could lead to any file of the teacher's.
                if path.is_symlink() {
                    continue;
                }
                if !graded.contains(&files::show_hash(files::hash(path)?)) {
                    changed.insert(&solver.name);
                }
                copies.push((folder.join(name), path));
            }
            programs += u64::from(copies.len() > before);
        }
    }
    if !changed.is_empty() {
        let names = plain::some_of(&Vec::from_iter(changed));
        return Err(SourcesError::Changed(plain::line(&names).into()));
    }
    let mut outbox = Outbox::open(into, "sources")?;
    outbox.check(copies.iter().map(|(copy, _)| copy.clone()))?;
    for (copy, path) in &copies {
        outbox.write(copy, &files::read(path)?)?;
    }
    outbox.finish()?;
    Ok(programs)
}
