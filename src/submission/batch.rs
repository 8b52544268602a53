//! Compiles many Java programs in one JVM, and puts the results in the cache of builds. Starting
//! `javac` takes many times as long as compiling a small program.
//!
//! Each program gets a compiler of its own, whose class path is that program's folder, and no code of
//! any program runs. Only successes are kept. Any other program is then built alone, so neither its
//! messages nor its verdict can depend on the rest.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Mutex;

use super::build::Failure;
use super::cache::{Paths, Slot};
use super::languages::Language;
use super::toolchain::Toolchain;
use super::workspace::Workspace;
use super::{Kind, Submission, expected};
use crate::files;
use crate::process::Sandbox;

/// From this many programs on, a batch is cheaper.
const FEWEST: usize = 3;
/// A batch has the limits of one build.
const MOST: usize = 100;

/// Builds `first` with others that are expected, or waits for the batch that it is in.
pub(super) fn build(
    first: &Submission,
    (language, tools): (&Language, &Toolchain),
    javac: &Path,
    sandbox: Option<&Sandbox>,
) -> Result<(), Failure> {
    static RUNNING: Mutex<()> = Mutex::new(());
    let _turn = crate::lock(&RUNNING);
    let submissions = expected::take(first, language, MOST);
    // A class path may name the working folder, which in a batch is not the program's.
    if submissions.len() < FEWEST || std::env::var_os("CLASSPATH").is_some() {
        return Ok(());
    }
    let workspace = Workspace::new(sandbox)?;
    let (mut jobs, mut seen) = (Vec::new(), HashSet::new());
    for (number, submission) in submissions.iter().enumerate() {
        // `javac` runs the plug-ins that it finds among the classes on its path.
        let has_classes =
            (submission.files.iter()).any(|it| files::has_extension(&it.name, "class"));
        let (Kind::Code(code), false) = (&submission.kind, has_classes) else {
            continue;
        };
        let folder = workspace.path().join(number.to_string());
        let copied = submission.compilation(code, (language, tools), &folder, sandbox.is_some());
        let Ok(compilation) = copied else {
            continue;
        };
        let is_new = |slot: &Slot| seen.insert(slot.key) && !slot.is_filled();
        if let Some(slot) = compilation.slot.filter(is_new) {
            let mut args = vec!["-cp".into(), OsString::from(&folder)];
            args.extend_from_slice(&compilation.builds[0][1..]);
            args.retain(|arg| !arg.as_encoded_bytes().starts_with(b"-J"));
            let job = folder.with_extension("args");
            fs_err::write(&job, args.join("\0".as_ref()).as_encoded_bytes())?;
            jobs.push((job, slot));
        }
    }
    if jobs.len() < FEWEST {
        return Ok(());
    }
    fs_err::write(
        workspace.path().join("Batch.java"),
        include_str!("Batch.java"),
    )?;
    let java = javac.with_file_name("java").into();
    let mut args = vec![java, "-XX:TieredStopAtLevel=1".into(), "Batch.java".into()];
    args.extend(jobs.iter().map(|(job, _)| job.into()));
    if let Err(harness @ Failure::Harness(_)) = workspace.run(args) {
        return Err(harness);
    }
    for (_, slot) in jobs.iter().filter(|(job, _)| !job.exists()) {
        slot.fill(Paths::AreIncidental);
    }
    Ok(())
}
