//! A problem's `build` command.
//!
//! The tasks of a cluster job share the folder, and one must not replace a checker that another
//! is running. So a note in the folder tells what was last built, and its lock admits one builder.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use super::{SetupError, lock_note};
use crate::files::{self, About, FileError};
use crate::model::{Limits, MIB};
use crate::problem::ProblemError;
use crate::process::{self, Job, Program};

const NOTE: &str = ".gradebench-build";
const LIMITS: Limits = Limits {
    time: Duration::from_mins(30),
    memory: 16 << 30,
    output: 64 * MIB,
};
/// How much of a failed build's output is shown, from its end.
const MOST_LINES: usize = 60;

/// Runs `program` in `folder`, unless the folder's `state` is as the last build left it.
pub(super) fn ensure(
    folder: &Path,
    program: impl FnOnce() -> Result<Program, ProblemError>,
    state: impl Fn() -> Result<blake3::Hash, FileError>,
) -> Result<(), ProblemError> {
    let path = folder.join(NOTE);
    let record = || state().map(|hash| files::show_hash(hash) + "\n");
    let is_built = || record().is_ok_and(|now| files::read_text(&path).is_ok_and(|was| was == now));
    // Asked before the lock too, so that a built problem may be read-only.
    if is_built() {
        return Ok(());
    }
    let mut note = lock_note(&path)?;
    if is_built() {
        return Ok(());
    }
    note.set_len(0).writing(&path)?;
    let outcome = process::run_merged(&Job {
        program: &program()?,
        stdin: &[],
        limits: LIMITS,
        sandbox: None,
        folder: Some(folder),
        files: &[],
    })?;
    if let Some(fault) = outcome.fault {
        let said = String::from_utf8_lossy(&outcome.stdout);
        let lines = Vec::from_iter(said.trim_end().lines());
        let shown = lines[lines.len().saturating_sub(MOST_LINES)..].join("\n");
        let words = format!("the build command failed: {fault}\n{shown}");
        return Err(SetupError::Build {
            path: folder.to_owned(),
            words: words.trim_end().to_owned(),
        }
        .into());
    }
    Ok(note.write_all(record()?.as_bytes()).writing(&path)?)
}
