//! Spreading a run over the cores.
//!
//! Workers take cases in order and try every solver on one before the next, so
//! that a slow minute falls on all solvers alike. The calling thread flushes the journal.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{PoisonError, RwLock};
use std::thread;
use std::time::Duration;

use gradebench_solvers::Control;
use rayon::prelude::*;

use super::attempt::{Attempt, Trial};
use super::keep::Keeper;
use super::{Grading, Ledger, RunError};
use crate::dataset::PlannedCase;
use crate::files::About;
use crate::plain;
use crate::problem::Instance;
use crate::results::{Row, RunFolder};

const FLUSH_EVERY: Duration = Duration::from_millis(250);
const MOST_MESSAGE_CHARS: usize = 500;

impl Grading {
    /// Grades all that `ledger` lacks, telling `progress` how many rows it has by then.
    pub(crate) fn execute(
        &self,
        folder: &RunFolder,
        ledger: &Ledger,
        control: &Control<'_>,
        progress: &dyn Fn(u64),
    ) -> Result<(), RunError> {
        let failed = AtomicBool::new(false);
        let stop = || failed.load(Ordering::Relaxed) || (control.stop)();
        let mut control = *control;
        control.stop = &stop;
        let workers = Workers {
            grading: self,
            ledger,
            keeper: Keeper::new(self, folder.path())?,
            control: &control,
            next_case: AtomicU64::new(0),
            rows_done: AtomicU64::new(ledger.rows_done),
            machine: RwLock::new(()),
        };
        let note_failure = |_: &RunError| failed.store(true, Ordering::Relaxed);

        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let outcomes = scope.spawn(|| {
                let _running = running;
                rayon::broadcast(|_| workers.work().inspect_err(note_failure))
            });
            loop {
                let is_over = ended.recv_timeout(FLUSH_EVERY) != Err(RecvTimeoutError::Timeout);
                let flushed = ledger.journal.flush().writing(&folder.journal());
                flushed.map_err(RunError::from).inspect_err(note_failure)?;
                progress(workers.rows_done.load(Ordering::Relaxed));
                if is_over {
                    break;
                }
            }
            let outcomes = outcomes
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // One worker's error interrupts the others, and is the one to tell.
            let errors = outcomes.into_iter().filter_map(Result::err);
            errors
                .min_by_key(|error| matches!(error, RunError::Interrupted))
                .map_or(Ok(()), Err)
        })
    }
}

struct Workers<'a> {
    grading: &'a Grading,
    ledger: &'a Ledger,
    keeper: Keeper<'a>,
    control: &'a Control<'a>,
    next_case: AtomicU64,
    rows_done: AtomicU64,
    /// Shared while working, and taken whole to run a solver alone.
    machine: RwLock<()>,
}

/// What all the rows of one case share.
struct OpenCase<'a> {
    position: u64,
    planned: &'a PlannedCase<'a>,
    instance: Option<&'a dyn Instance>,
    input_hash: Option<[u8; 32]>,
    files_digest: u64,
}

impl Workers<'_> {
    fn work(&self) -> Result<(), RunError> {
        let cases = self.ledger.shard.share(self.grading.plan.len());
        loop {
            let nth = self.next_case.fetch_add(1, Ordering::Relaxed);
            if nth >= cases {
                return Ok(());
            }
            if (self.control.stop)() {
                return Err(RunError::Interrupted);
            }
            let solvers = Vec::from_iter(self.ledger.pending(nth));
            if !solvers.is_empty() {
                self.grade(self.ledger.shard.position(nth), &solvers)?;
            }
        }
    }

    fn grade(&self, position: u64, solvers: &[usize]) -> Result<(), RunError> {
        let sharing = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let planned = &self.grading.plan.case(position);
        let series = planned.series;
        let files_digest = series.files_digest(&planned.case);
        let loaded = series
            .input(&planned.case)
            .and_then(|input| series.problem.load(input));
        let (instance, refusal) = match loaded {
            Ok(instance) => {
                let refusal = instance.validate().err();
                (Some(instance), refusal)
            }
            Err(error) => (None, Some(error)),
        };
        let instance = instance.as_deref();
        let input_hash = instance.map(|instance| blake3::hash(instance.text()).into());
        let case = OpenCase {
            position,
            planned,
            instance,
            input_hash,
            files_digest,
        };
        drop(sharing);

        match (instance, refusal) {
            // A worker with no case left takes over some of another's solvers.
            (Some(instance), None) => solvers.par_iter().with_max_len(1).try_for_each(|&solver| {
                self.record(&case, solver, &self.attempt(&case, instance, solver)?)
            }),
            (_, refusal) => refusal.map_or(Ok(()), |refusal| {
                let attempt = refusal.into_assessment()?.into();
                solvers
                    .iter()
                    .try_for_each(|&solver| self.record(&case, solver, &attempt))
            }),
        }
    }

    fn attempt(
        &self,
        case: &OpenCase<'_>,
        instance: &dyn Instance,
        solver: usize,
    ) -> Result<Attempt, RunError> {
        let (series, entrant) = (case.planned.series, &self.grading.entrants[solver]);
        let trial = Trial {
            problem: series.problem.as_ref(),
            instance,
            limits: self.grading.limits(series, entrant.slow_language),
            sandbox: self.grading.sandbox.as_ref(),
            control: self.control,
        };
        let sharing = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let attempt = trial.attempt(entrant, case.position)?;
        drop(sharing);
        let had_company = rayon::current_num_threads() > 1
            && self.ledger.rows_expected - self.ledger.rows_done > 1;
        if !(attempt.narrow_miss && had_company) {
            return Ok(attempt);
        }
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        trial.attempt(entrant, case.position)
    }

    fn record(
        &self,
        case: &OpenCase<'_>,
        solver: usize,
        attempt: &Attempt,
    ) -> Result<(), RunError> {
        // The files go first: a row that is in the journal is never done again.
        self.keeper
            .keep(case.planned, case.instance, solver, attempt)?;
        let (entrant, assessment) = (&self.grading.entrants[solver], &attempt.assessment);
        let of_input = case.instance.map(Instance::measures).unwrap_or_default();
        let measures = of_input.iter().chain(&assessment.measures);
        let micros = |time: Duration| time.as_micros() as u64;
        self.ledger.journal.push(&Row {
            series: self.ledger.keys[case.planned.series_number],
            case: &case.planned.case.name,
            solver: entrant.name(),
            seed: case.planned.case.seed,
            input_hash: case.input_hash,
            input_alias: None,
            grounds: None,
            feedback: None,
            files_digest: Some(entrant.files_digest(case.position, case.files_digest)),
            verdict: assessment.verdict,
            score: assessment.score,
            cpu_micros: attempt.cpu.map(micros),
            wall_micros: attempt.wall.map(micros),
            memory_kib: attempt.memory_kib,
            message: &plain::brief(&assessment.message, MOST_MESSAGE_CHARS),
            measures: measures
                .map(|(name, value)| (*name, value.as_str()))
                .collect(),
        });
        self.rows_done.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}
