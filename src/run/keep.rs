//! `failures/`: the files of the cases that were not accepted.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use super::Grading;
use crate::dataset::PlannedCase;
use crate::files::{self, escape_name};
use crate::model::{MIB, Verdict};
use crate::problem::{Instance, Trace};
use crate::results::{PublicCases, failure_path};

/// For each solver, failures are kept until there are this many or they take this much.
const MOST_FAILURES: u64 = 50;
const MOST_BYTES: u64 = 64 * MIB;
/// A dialogue is run again for its log, and one that runs out of time takes long.
const MOST_SLOW_LOGS: u64 = 3;
/// Only the start of an output that passed its limit is kept.
const FLOOD_BYTES: usize = 64 << 10;

pub(super) struct Keeper<'a> {
    grading: &'a Grading,
    folder: &'a Path,
    /// For each solver.
    kept: Vec<Kept>,
    public: PublicCases,
}

#[derive(Default)]
struct Kept {
    /// Whether an earlier sitting kept any, perhaps for a row that it did not live to record.
    has_earlier: bool,
    failures: AtomicU64,
    bytes: AtomicU64,
    slow_logs: AtomicU64,
    /// The problems for which the compiler's refusal has been kept.
    refusals: Mutex<HashSet<String>>,
}

impl<'a> Keeper<'a> {
    pub(super) fn new(grading: &'a Grading, folder: &'a Path) -> io::Result<Self> {
        let earlier = grading.solvers.iter().map(|solver| {
            let kept = files::list_deep(&folder.join("failures").join(escape_name(solver.name())))?;
            let failures = kept
                .iter()
                .filter(|file| files::has_extension(file, "err"))
                .count() as u64;
            let bytes: u64 = kept
                .iter()
                .filter_map(|file| Some(file.metadata().ok()?.len()))
                .sum();
            Ok(Kept {
                has_earlier: failures > 0,
                failures: failures.into(),
                bytes: bytes.into(),
                ..Kept::default()
            })
        });
        Ok(Self {
            grading,
            folder,
            kept: earlier.collect::<io::Result<_>>()?,
            public: PublicCases::of(&grading.manifest(None)),
        })
    }

    /// Whether a dialogue that has failed is worth running again for its log.
    pub(super) fn wants_log(
        &self,
        planned: &PlannedCase<'_>,
        solver: usize,
        verdict: Verdict,
    ) -> bool {
        let kept = &self.kept[solver];
        let is_public = (self.public).contains(planned.series_number, &planned.case.name);
        (is_public || kept.failures.load(Ordering::Relaxed) < MOST_FAILURES)
            && (verdict != Verdict::TimeLimit
                || kept.slow_logs.fetch_add(1, Ordering::Relaxed) < MOST_SLOW_LOGS)
    }

    /// Of a row's attempts, the first that fails is kept. `instance` is None for an input that could not be read as one.
    pub(super) fn keep(
        &self,
        planned: &PlannedCase<'_>,
        instance: Option<&Instance<'_>>,
        (solver, attempt): (usize, u32),
        verdict: Verdict,
        trace: &Trace,
    ) -> io::Result<()> {
        let (name, case) = (self.grading.solvers[solver].name(), &planned.case.name);
        if attempt > 1 {
            let is_kept = || {
                self.folder
                    .join(failure_path(name, planned.dataset, case, "err"))
                    .exists()
            };
            if verdict == Verdict::Accepted || is_kept() {
                return Ok(());
            }
        } else if self.kept[solver].has_earlier {
            forget(self.folder, name, planned.dataset, case)?;
        }
        let picture = trace
            .picture
            .as_ref()
            .map(|(extension, content)| (format!("picture.{extension}"), content));
        let extras = [
            trace.log.as_ref().map(|log| ("log".to_owned(), log)),
            picture,
        ];

        let Kept {
            failures,
            bytes,
            refusals,
            ..
        } = &self.kept[solver];
        let has_room = || match verdict {
            // Every case of a program that did not build would say the same.
            Verdict::CompileError => (refusals.lock().unwrap_or_else(PoisonError::into_inner))
                .insert(planned.series.problem.name().to_owned()),
            _ => {
                bytes.load(Ordering::Relaxed) < MOST_BYTES
                    && failures.fetch_add(1, Ordering::Relaxed) < MOST_FAILURES
            }
        };
        // Feedback shows every failure on a public case.
        let is_public =
            verdict != Verdict::CompileError && self.public.contains(planned.series_number, case);
        if matches!(verdict, Verdict::Accepted | Verdict::Missing) || !(is_public || has_room()) {
            return Ok(());
        }
        let save = |extension: &str, content: &[u8]| {
            bytes.fetch_add(content.len() as u64, Ordering::Relaxed);
            files::write(
                &self
                    .folder
                    .join(failure_path(name, planned.dataset, case, extension)),
                content,
            )
        };
        let output = trace.output.as_deref().map(|output| match verdict {
            Verdict::OutputLimit => &output[..output.len().min(FLOOD_BYTES)],
            _ => output,
        });
        match instance {
            Some(instance) => {
                save("in", instance.text())?;
                let answer = instance.known_answer().map(|answer| answer.to_vec());
                let answer = answer.or_else(|| files::read(planned.case.answer.as_ref()?).ok());
                answer.map_or(Ok(()), |answer| save("ans", &answer))?;
                instance
                    .picture(output)
                    .map_or(Ok(()), |picture| save("svg", picture.svg().as_bytes()))?;
            }
            None => planned
                .series
                .bytes(&planned.case)
                .map_or(Ok(()), |input| save("in", &input))?,
        }
        output.map_or(Ok(()), |output| save("out", output))?;
        extras
            .iter()
            .flatten()
            .try_for_each(|(extension, content)| save(extension, content))?;
        save("err", &trace.stderr)
    }
}

/// Removes what the run in `folder` has kept of a failure whose row is gone.
pub(super) fn forget(folder: &Path, solver: &str, dataset: &str, case: &str) -> io::Result<()> {
    let path = |extension: &str| folder.join(failure_path(solver, dataset, case, extension));
    let Some(place) = path("err")
        .parent()
        .filter(|_| path("err").exists())
        .map(Path::to_owned)
    else {
        return Ok(());
    };
    let own = ["in", "ans", "out", "err", "svg", "log"].map(path);
    let mut kept = files::list(&place)?;
    kept.retain(|file| own.contains(file) || file.with_extension("") == path("picture"));
    kept.into_iter().try_for_each(fs_err::remove_file)
}
