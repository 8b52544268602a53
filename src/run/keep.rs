//! The files that a run keeps beside its rows: `failures/` and `outputs/`.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Grading;
use super::attempt::Attempt;
use crate::dataset::PlannedCase;
use crate::files::{self, FileError, escape_name};
use crate::model::{MIB, Verdict};
use crate::problem::Instance;
use crate::results::failure_path;

/// For each solver, failures are kept until there are this many or they take this much.
const MOST_FAILURES: u64 = 50;
const MOST_BYTES: u64 = 64 * MIB;

/// A flood says all that it has to say at its start.
const FLOOD_BYTES: usize = 64 << 10;

pub(super) struct Keeper<'a> {
    grading: &'a Grading,
    folder: &'a Path,
    /// For each solver: how many failures are kept, and their bytes.
    kept: Vec<(AtomicU64, AtomicU64)>,
}

impl<'a> Keeper<'a> {
    pub(super) fn new(grading: &'a Grading, folder: &'a Path) -> Result<Self, FileError> {
        let earlier = grading.entrants.iter().map(|entrant| {
            let kept =
                files::list_deep(&folder.join("failures").join(escape_name(entrant.name())))?;
            let cases = kept
                .iter()
                .filter(|file| files::has_extension(file, "err"))
                .count() as u64;
            let bytes: u64 = kept
                .iter()
                .filter_map(|file| Some(file.metadata().ok()?.len()))
                .sum();
            Ok((cases.into(), bytes.into()))
        });
        Ok(Self {
            grading,
            folder,
            kept: earlier.collect::<Result<_, FileError>>()?,
        })
    }

    /// `instance` is None for an input that could not be read as one.
    pub(super) fn keep(
        &self,
        planned: &PlannedCase<'_>,
        instance: Option<&dyn Instance>,
        solver: usize,
        attempt: &Attempt,
    ) -> Result<(), FileError> {
        let (name, case) = (self.grading.entrants[solver].name(), &planned.case.name);
        let verdict = attempt.assessment.verdict;
        if let Some(output) = attempt
            .output
            .as_ref()
            .filter(|_| self.grading.keep_outputs)
        {
            let mut path = self.folder.join("outputs").join(escape_name(name));
            if self.grading.plan.datasets.len() > 1 {
                path.push(escape_name(planned.dataset));
            }
            files::write(&path.join(escape_name(case) + ".out"), output)?;
        }

        let (cases, bytes) = &self.kept[solver];
        // Every case of a submission that did not build would say the same.
        let most = if verdict == Verdict::CompileError {
            1
        } else {
            MOST_FAILURES
        };
        if matches!(verdict, Verdict::Accepted | Verdict::Missing)
            || bytes.load(Ordering::Relaxed) >= MOST_BYTES
            || cases.fetch_add(1, Ordering::Relaxed) >= most
        {
            return Ok(());
        }
        let save = |ending, content: &[u8]| {
            bytes.fetch_add(content.len() as u64, Ordering::Relaxed);
            files::write(
                &self
                    .folder
                    .join(failure_path(name, planned.dataset, case, ending)),
                content,
            )
        };
        let output = attempt.output.as_deref().map(|output| match verdict {
            Verdict::OutputLimit => &output[..output.len().min(FLOOD_BYTES)],
            _ => output,
        });
        match instance {
            Some(instance) => {
                save("in", instance.text())?;
                if let Some(picture) = instance.picture(output) {
                    save("svg", picture.svg().as_bytes())?;
                }
            }
            None => {
                if let Ok(input) = planned.series.input(&planned.case) {
                    save("in", &input.bytes)?;
                }
            }
        }
        output.map_or(Ok(()), |output| save("out", output))?;
        save("err", &attempt.stderr)
    }
}
