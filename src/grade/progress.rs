//! What a run tells as it goes: how far it is, and under `--jsonl` each row.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use crate::dataset::PlannedCase;
use crate::model::Control;
use crate::report::jsonl;
use crate::results::{Manifest, Row};
use crate::run::{Grading, Observer, RunError};
use crate::tune::standing::Standing;

/// The user's side of a run.
pub(crate) trait Listener: Sync {
    /// `done` of `total` things are done.
    fn count(&self, task: &str, done: u64, total: u64);
    /// Prints a line for another program to read.
    fn data(&self, line: &str) -> io::Result<()>;
}

pub(super) struct Progress<'a> {
    listener: &'a dyn Listener,
    /// None unless it is a tuning run.
    standing: Option<Standing>,
    /// Under `--jsonl`, what describes the rows.
    manifest: Option<Manifest>,
    /// Held while a line is written, so that two never mix.
    write_error: Mutex<Option<io::Error>>,
}

impl<'a> Progress<'a> {
    pub(super) fn new(
        grading: &Grading,
        folder: &Path,
        listener: &'a dyn Listener,
    ) -> Result<Self, RunError> {
        Ok(Self {
            listener,
            standing: grading
                .is_tuning
                .then(|| Standing::new(folder))
                .transpose()?,
            manifest: grading.config.jsonl.then(|| grading.manifest(None)),
            write_error: Mutex::default(),
        })
    }

    /// How the run stands among the earlier ones, unless a row could not be printed.
    pub(super) fn finish(self, folder: &Path, control: &Control<'_>) -> io::Result<Option<String>> {
        crate::lock(&self.write_error).take().map_or(Ok(()), Err)?;
        Ok(self.standing.and_then(|it| it.conclusion(folder, control)))
    }
}

impl Observer for Progress<'_> {
    fn progress(&self, attempts: u64, expected: u64) {
        let task = match self.standing.as_ref().and_then(Standing::best) {
            Some(score) => format!("grading, at {score:.4} of the best ever"),
            None => "grading".to_owned(),
        };
        self.listener.count(&task, attempts, expected);
    }

    fn row(&self, planned: &PlannedCase<'_>, row: &Row<'_>) {
        if let Some(standing) = &self.standing {
            standing.see(&planned.series.problem.info, row);
        }
        if let Some(Manifest {
            series, solvers, ..
        }) = &self.manifest
            && let Some(solver) = solvers.iter().find(|solver| solver.name == row.solver)
        {
            let line = jsonl::line(row, &series[planned.series_number], solver);
            let mut write_error = crate::lock(&self.write_error);
            if write_error.is_none() {
                *write_error = self.listener.data(&line).err();
            }
        }
    }
}
