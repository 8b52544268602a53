//! A problem's `build` command.
//!
//! The tasks of a cluster job share the folder, and one must not replace a checker that another
//! is running. So a note in the folder tells what was last built, and its lock admits one builder.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use crate::executor::Tool;
use crate::model::{Limits, MIB};
use crate::problem::ProblemError;
use crate::process::Program;
use crate::{files, plain};

const NOTE: &str = ".gradebench-build";
const LIMITS: Limits = Limits {
    time: Duration::from_mins(30),
    memory: 16 << 30,
    output: 64 * MIB,
};
/// Runs `program` in `folder`, unless the folder's `state` is as the last build left it.
pub(super) fn ensure(
    folder: &Path,
    program: impl FnOnce() -> Result<Program, ProblemError>,
    state: impl Fn() -> Result<blake3::Hash, ProblemError>,
) -> Result<(), ProblemError> {
    let path = folder.join(NOTE);
    let record = || state().map(|hash| files::show_hash(hash) + "\n");
    let is_built = || record().is_ok_and(|now| files::read_text(&path).is_ok_and(|was| was == now));
    // Asked before the lock too, so that a built problem may be read-only.
    if is_built() {
        return Ok(());
    }
    let mut note = files::lock(&path)?;
    if is_built() {
        return Ok(());
    }
    note.set_len(0)?;
    let build = Tool::command("the build", program()?, LIMITS);
    let outcome = build.run_merged(&[], Some(folder), &[])?;
    if let Some(fault) = outcome.fault {
        let output = String::from_utf8_lossy(&outcome.stdout);
        let message = format!(
            "the build command failed: {fault}\n{}",
            plain::excerpt(&output, 2000)
        );
        return Err(ProblemError::Build {
            path: folder.to_owned(),
            message: message.trim_end().to_owned(),
        });
    }
    Ok(note.write_all(record()?.as_bytes())?)
}
