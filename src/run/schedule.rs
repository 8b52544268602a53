//! Spreading a run over the cores.
//!
//! Each worker asks the policy for a case, and tries the solvers on it. Only the calling thread
//! writes to the journal's file.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::builds::Builds;
use super::duplicates::DuplicateCases;
use super::fingerprints::Fingerprinter;
use super::keep::Keeper;
use super::outputs::Outputs;
use super::tracker::{OpenRows, StoredAttempts};
use super::watch::Watch;
use super::{Grading, Next, Policy, RunError, Runner};
use crate::dataset::PlannedCase;
use crate::executor::{self, Retries};
use crate::model::{Clock, Control};
use crate::process;
use crate::results::{Noise, Row, SeriesKey, journal};

const FLUSH_EVERY: Duration = Duration::from_millis(250);

/// Follows a run as it goes.
pub(crate) trait Observer: Sync {
    /// Now and then, how many attempts there are.
    fn progress(&self, attempts: u64, expected: u64);
    /// Each new row, from the worker that made its last attempt.
    fn row(&self, _planned: &PlannedCase<'_>, _row: &Row<'_>) {}
}

impl Runner<'_> {
    /// Makes the attempts that the policy wants and the run lacks, with `control`'s number of workers.
    pub(crate) fn complete(
        self,
        control: &Control<'_>,
        observer: &dyn Observer,
    ) -> Result<(), RunError> {
        let Self {
            grading,
            folder,
            mut manifest,
            rows_expected,
            ..
        } = self;
        let expected = rows_expected * u64::from(grading.repeat);
        if self.rows_done < rows_expected {
            let each = expected / grading.solvers.len() as u64;
            let are_wanted = Vec::from_iter(self.stored.counts.iter().map(|&count| count < each));
            grading.prepare(&are_wanted, control)?;
        }
        let failed = AtomicBool::new(false);
        let attempts = self.stored.counts.iter().sum();
        let problems = grading.plan.problems().into_iter();
        let workers = Workers {
            grading,
            keys: manifest.series.iter().map(|series| series.key()).collect(),
            fingerprinter: self.fingerprinter,
            stored: self.stored,
            open_rows: self.open_rows,
            journal: self.journal,
            keeper: Keeper::new(grading, folder.path())?,
            outputs: Outputs::new(grading, folder.path())?,
            duplicates: DuplicateCases::find(grading),
            builds: Builds::default(),
            watches: problems
                .map(|problem| (problem.name(), Watch::of(&problem.files)))
                .collect(),
            control: &Control {
                stop: &|| failed.load(Ordering::Relaxed) || control.is_stopped(),
                ..*control
            },
            observer,
            retries: grading.clock().map(|_| Retries::default()),
            cores: cores(grading),
            had_left_out: self.had_left_out,
            dispatch: Mutex::new(Dispatch {
                policy: self.policy,
                attempts,
                busy: 0,
                waiting: 0,
                rows: self.rows_done,
                undone: 0,
                noise: Noise::default(),
            }),
            news: Condvar::new(),
        };
        let outcome = workers.run(&failed, expected);

        let dispatch = crate::lock(&workers.dispatch);
        manifest.noise += Noise {
            redone: workers.retries.as_ref().map_or(0, Retries::redone),
            ..dispatch.noise
        };
        if outcome.is_ok() {
            manifest.left_out = rows_expected - dispatch.rows - dispatch.undone;
            manifest.complete = dispatch.undone == 0;
            dispatch.policy.conclude(&mut manifest);
        }
        let written = manifest.write(folder.path());
        outcome?;
        written?;
        grading.require_languages()
    }
}

/// A processor for each worker, if CPU time is the measure.
fn cores(grading: &Grading) -> Vec<usize> {
    if grading.clock() != Some(Clock::Cpu) {
        return Vec::new();
    }
    let mut cores = process::physical_cores();
    // Two runs of few workers, such as shards on one machine, should not both take the first cores.
    let first = std::process::id() as usize % cores.len().max(1);
    cores.rotate_left(first);
    cores
}

pub(super) struct Workers<'a> {
    pub(super) grading: &'a Grading,
    /// For each series of the plan.
    pub(super) keys: Vec<SeriesKey>,
    pub(super) fingerprinter: Fingerprinter<'a>,
    /// From earlier sittings.
    pub(super) stored: StoredAttempts,
    open_rows: OpenRows,
    journal: journal::Writer,
    pub(super) keeper: Keeper<'a>,
    pub(super) outputs: Outputs<'a>,
    pub(super) duplicates: DuplicateCases,
    builds: Builds<'a>,
    /// By problem.
    pub(super) watches: BTreeMap<&'a str, Watch>,
    pub(super) control: &'a Control<'a>,
    observer: &'a dyn Observer,
    /// None unless time is the measure.
    pub(super) retries: Option<Retries>,
    cores: Vec<usize>,
    had_left_out: bool,
    dispatch: Mutex<Dispatch<'a>>,
    /// Wakes the workers that the policy has made wait.
    news: Condvar,
}

// Workers write to it all the time, so it shares no cache line with what they only read.
#[repr(align(128))]
struct Dispatch<'a> {
    policy: Box<dyn Policy + 'a>,
    /// How many are in the journal.
    attempts: u64,
    /// How many workers have a case, and how many wait for one.
    busy: usize,
    waiting: usize,
    /// How many rows have all their attempts.
    rows: u64,
    /// How many the policy wants, and this sitting cannot make.
    undone: u64,
    noise: Noise,
}

impl Workers<'_> {
    /// Has every worker work until the policy is done, and meanwhile writes the journal.
    fn run(&self, failed: &AtomicBool, expected: u64) -> Result<(), RunError> {
        let errors = Mutex::new(Vec::new());
        let fail = |error| {
            failed.store(true, Ordering::Relaxed);
            crate::lock(&errors).push(error);
        };
        let pool = executor::workers(self.control.threads)
            .build()
            .map_err(std::io::Error::other)?;
        pool.in_place_scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            scope.spawn_broadcast(move |_, worker| {
                let _running = &running;
                self.work(self.cores.get(worker.index()).copied())
                    .unwrap_or_else(fail);
            });
            let mut is_over = false;
            while !is_over {
                is_over = ended.recv_timeout(FLUSH_EVERY) != Err(RecvTimeoutError::Timeout);
                if let Err(error) = self.journal.flush() {
                    return fail(error.into());
                }
                let attempts = crate::lock(&self.dispatch).attempts;
                self.observer.progress(attempts, expected);
            }
        });
        // One worker's error interrupts the others, and is the one to tell.
        let errors = std::mem::take(&mut *crate::lock(&errors)).into_iter();
        errors
            .min_by_key(|error| matches!(error, RunError::Interrupted))
            .map_or(Ok(()), Err)
    }

    /// `cpu` is the processor that this worker's solvers keep to.
    fn work(&self, cpu: Option<usize>) -> Result<(), RunError> {
        let mut dispatch = crate::lock(&self.dispatch);
        while !self.control.is_stopped() {
            match dispatch.policy.next() {
                Next::Case(position, mut solvers) => {
                    solvers.retain(|&solver| self.stored.lacks_any(position, solver));
                    if solvers.is_empty() {
                        continue;
                    }
                    dispatch.busy += 1;
                    drop(dispatch);
                    let planned = self.grading.plan.case(position);
                    let grade = |mut solvers| {
                        let undone = self.keep_possible(&planned, &mut solvers);
                        if !solvers.is_empty() {
                            self.grade(&planned, solvers, cpu)?;
                        }
                        Ok(undone)
                    };
                    let place = (self.grading, &*planned.series.problem);
                    let undone = self.builds.with(place, solvers, self.control, grade)?;
                    dispatch = crate::lock(&self.dispatch);
                    dispatch.busy -= 1;
                    dispatch.undone += undone;
                    if dispatch.waiting > 0 {
                        self.news.notify_all();
                    }
                }
                Next::Wait if dispatch.busy > 0 => {
                    dispatch.waiting += 1;
                    dispatch = self
                        .news
                        .wait_timeout(dispatch, FLUSH_EVERY)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0;
                    dispatch.waiting -= 1;
                }
                Next::Wait | Next::Done => return Ok(()),
            }
        }
        Err(RunError::Interrupted)
    }

    /// Leaves out the `solvers` that cannot be tried now, and counts those whose row stays due.
    fn keep_possible(&self, planned: &PlannedCase<'_>, solvers: &mut Vec<usize>) -> u64 {
        let mut undone = 0;
        solvers.retain(|&solver| {
            let solution = self.grading.solvers[solver].solution(&planned.series.problem);
            let (is_possible, is_due) = match solution {
                _ if !self.grading.scope.contains(planned.position, solver) => {
                    (false, !self.had_left_out)
                }
                Some(solution) => (solution.unavailable().is_none(), true),
                None => (false, false),
            };
            undone += u64::from(is_due && !is_possible);
            is_possible
        });
        undone
    }

    /// Journals an attempt, which made this much `noise`. The policy and the observer see its row
    /// once that has all its attempts.
    pub(super) fn publish(
        &self,
        planned: &PlannedCase<'_>,
        solver: usize,
        attempt: &Row<'_>,
        noise: Noise,
    ) {
        self.journal.push(attempt);
        let count = |row: Option<&Row<'_>>| {
            let mut dispatch = crate::lock(&self.dispatch);
            dispatch.attempts += 1;
            dispatch.noise += noise;
            if let Some(row) = row {
                dispatch.rows += 1;
                dispatch.policy.see(planned.position, solver, row);
                drop(dispatch);
                self.observer.row(planned, row);
            }
        };
        let place = (planned.position, solver);
        self.open_rows
            .add(place, attempt, self.grading.repeat, count);
    }
}
