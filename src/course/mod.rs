//! Grading a class: what goes back to the students and to the course site.

pub(crate) mod feedback;
pub(crate) mod gradebook;
pub(crate) mod late;
mod outbox;
pub(crate) mod sources;

use std::path::Path;

use crate::results::{Cases, Manifest, Run};
use crate::score::{ScoreError, Standings, Tally};

/// Whether the run in `folder` can be read but not written, as in an archive or a colleague's share.
pub(crate) fn is_read_only(folder: &Path) -> bool {
    let is_marked = folder
        .metadata()
        .is_ok_and(|it| it.permissions().readonly());
    let is_denied = rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_err();
    Manifest::exists_in(folder) && (is_marked || is_denied)
}

/// Scores the run in `folder` without writing anything there.
pub(crate) fn score(folder: &Path) -> Result<(Manifest, Standings), ScoreError> {
    let run = Run::open(folder)?;
    let cases = Cases::of(std::slice::from_ref(&run))?;
    let mut tally = Tally::new(&run.manifest);
    cases.try_for_each(|case| {
        tally.add(case);
        Ok::<_, ScoreError>(())
    })?;
    // A run that has had its reports written keeps its grader's answers.
    let standings =
        tally.finish(&|_, _, _| Err("copy the run with --out, and hand that back".into()))?;
    Ok((run.manifest.clone(), standings))
}
