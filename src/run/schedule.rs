//! Spreading a run over the cores.
//!
//! Each worker asks the policy for a case, and tries the solvers on it. Only the calling thread
//! writes to the journal's file.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use rayon::prelude::*;

use super::duplicates::DuplicateCases;
use super::grading::Fingerprinter;
use super::keep::Keeper;
use super::outputs::Outputs;
use super::resume::Done;
use super::watch::Watch;
use super::{Grading, Next, Policy, RunError, Runner};
use crate::dataset::PlannedCase;
use crate::model::{Control, Fingerprints, Judgement, Measures, Verdict};
use crate::plain;
use crate::problem::{Conditions, Instance, Trace};
use crate::results::{Row, SeriesKey, journal};

const FLUSH_EVERY: Duration = Duration::from_millis(250);
const MOST_MESSAGE_CHARS: usize = 500;

/// Follows a run as it goes.
pub(crate) trait Observer: Sync {
    /// Now and then, how many rows there are.
    fn progress(&self, rows: u64, expected: u64);

    /// Each new row, from the worker that made it.
    fn row(&self, _planned: &PlannedCase<'_>, _row: &Row<'_>) {}
}

impl Runner<'_> {
    /// Makes the rows that the policy wants and the run lacks.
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
        if self.rows_done < rows_expected {
            let cases = rows_expected / grading.solvers.len() as u64;
            grading.prepare(
                &Vec::from_iter(self.done.counts.iter().map(|&rows| rows < cases)),
                control,
            )?;
        }
        let failed = AtomicBool::new(false);
        let problems = grading.plan.problems().into_iter();
        let workers = Workers {
            grading,
            keys: manifest.series.iter().map(|series| series.key()).collect(),
            fingerprinter: self.fingerprinter,
            done: self.done,
            journal: self.journal,
            keeper: Keeper::new(grading, folder.path())?,
            outputs: Outputs::new(grading, folder.path())?,
            duplicates: DuplicateCases::find(grading),
            watches: problems
                .map(|problem| (problem.name(), Watch::of(&problem.files)))
                .collect(),
            control: &Control {
                stop: &|| failed.load(Ordering::Relaxed) || control.is_stopped(),
                ..*control
            },
            observer,
            dispatch: Mutex::new(Dispatch {
                policy: self.policy,
                busy: 0,
                waiting: 0,
            }),
            news: Condvar::new(),
            rows: AtomicU64::new(self.rows_done),
        };
        let note_failure = |_: &RunError| failed.store(true, Ordering::Relaxed);
        observer.progress(self.rows_done, rows_expected);
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let outcomes = scope.spawn(|| {
                let _running = running;
                rayon::broadcast(|_| workers.work().inspect_err(note_failure))
            });
            loop {
                let is_over = ended.recv_timeout(FLUSH_EVERY) != Err(RecvTimeoutError::Timeout);
                workers
                    .journal
                    .flush()
                    .map_err(RunError::from)
                    .inspect_err(note_failure)?;
                observer.progress(workers.rows.load(Ordering::Relaxed), rows_expected);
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
        })?;

        // The rows of a solver that cannot be built here are still to be done.
        let cases = rows_expected / grading.solvers.len() as u64;
        let solvers = grading.solvers.iter().zip(&workers.done.counts);
        let undone: u64 = solvers
            .filter(|(solver, _)| solver.unavailable().is_some())
            .map(|(_, rows)| cases - rows)
            .sum();
        manifest.left_out = rows_expected - workers.rows.load(Ordering::Relaxed) - undone;
        manifest.complete = undone == 0;
        crate::lock(&workers.dispatch)
            .policy
            .conclude(&mut manifest);
        manifest.write(folder.path())?;
        grading.require_languages()
    }
}

struct Workers<'a> {
    grading: &'a Grading,
    /// For each series of the plan.
    keys: Vec<SeriesKey>,
    fingerprinter: Fingerprinter<'a>,
    done: Done,
    journal: journal::Writer,
    keeper: Keeper<'a>,
    outputs: Outputs<'a>,
    duplicates: DuplicateCases,
    /// By problem.
    watches: HashMap<&'a str, Watch>,
    control: &'a Control<'a>,
    observer: &'a dyn Observer,
    dispatch: Mutex<Dispatch<'a>>,
    /// Wakes the workers that the policy has made wait.
    news: Condvar,
    rows: AtomicU64,
}

struct Dispatch<'a> {
    policy: Box<dyn Policy + 'a>,
    /// How many workers have a case, and how many wait for one.
    busy: usize,
    waiting: usize,
}

/// What all the rows of one case share.
struct OpenCase<'a> {
    planned: &'a PlannedCase<'a>,
    instance: Option<&'a Instance<'a>>,
    input_hash: Option<[u8; 32]>,
    input_alias: Option<[u8; 32]>,
    measures: Measures,
    fingerprints: Fingerprints,
    /// Its input and answer, which are read at different moments.
    watch: Watch,
}

impl Workers<'_> {
    fn work(&self) -> Result<(), RunError> {
        let mut dispatch = crate::lock(&self.dispatch);
        while !self.control.is_stopped() {
            match dispatch.policy.next() {
                Next::Case(position, mut solvers) => {
                    solvers.retain(|&solver| {
                        self.done.lacks(position, solver)
                            && self.grading.solvers[solver].unavailable().is_none()
                    });
                    if !solvers.is_empty() {
                        dispatch.busy += 1;
                        drop(dispatch);
                        self.grade(position, &solvers)?;
                        dispatch = crate::lock(&self.dispatch);
                        dispatch.busy -= 1;
                        if dispatch.waiting > 0 {
                            self.news.notify_all();
                        }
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

    fn grade(&self, position: u64, solvers: &[usize]) -> Result<(), RunError> {
        let planned = &self.grading.plan.case(position);
        let watch = Watch::unread(planned.case.input.iter().chain(&planned.case.answer));
        let fingerprints = self.fingerprinter.of_case(planned);
        let (instance, refusal) = match planned.series.load(&planned.case) {
            Ok(instance) => {
                let refusal = instance.validate().err();
                (Some(instance), refusal)
            }
            Err(error) => (None, Some(error)),
        };
        let instance = instance.as_ref();
        if let Some(instance) = instance {
            self.outputs.keep_input(planned, instance.text())?;
        }
        let case = OpenCase {
            planned,
            instance,
            input_hash: instance.map(|instance| blake3::hash(instance.text()).into()),
            input_alias: instance.and_then(Instance::former_hash).map(Into::into),
            measures: instance.map(Instance::measures).unwrap_or_default(),
            fingerprints,
            watch,
        };

        match (instance, refusal) {
            // A worker with no case left takes over some of another's solvers.
            (Some(instance), None) => solvers.par_iter().with_max_len(1).try_for_each(|&solver| {
                let attempt = || self.attempt(planned, instance, solver);
                let (judgement, trace) = match self.grading.solvers[solver].hands_in() {
                    true => attempt()?,
                    false => self.duplicates.once(position, solver, attempt)?,
                };
                self.record(
                    &case,
                    solver,
                    instance.settings.score_rule.apply(judgement),
                    &trace,
                )
            }),
            (_, refusal) => refusal.map_or(Ok(()), |refusal| {
                let judgement = refusal.into_judgement()?;
                solvers.iter().try_for_each(|&solver| {
                    self.record(&case, solver, judgement.clone(), &Trace::default())
                })
            }),
        }
    }

    fn attempt(
        &self,
        planned: &PlannedCase<'_>,
        instance: &Instance<'_>,
        number: usize,
    ) -> Result<(Judgement, Trace), RunError> {
        let solver = &self.grading.solvers[number];
        let conditions = Conditions::new(
            self.grading.limits(planned.series, solver.slow_language),
            self.control,
        );
        let attempt = |conditions| solver.attempt(instance, Some(planned), conditions);
        let (judgement, mut trace) = attempt(conditions)?;
        // Writing a dialogue down would slow it, so a failed one is held again for its log.
        if trace.conversed
            && trace.log.is_none()
            && !judgement.is_accepted()
            && self.keeper.wants_log(number, judgement.verdict)
        {
            let (again, logged) = attempt(Conditions {
                transcript: true,
                ..conditions
            })?;
            let note = (again.verdict != judgement.verdict)
                .then(|| format!("# This is a second try, which ended otherwise: {again}\n"));
            trace.log = logged
                .log
                .map(|log| [note.unwrap_or_default().into_bytes(), log].concat());
        }
        Ok((judgement, trace))
    }

    fn record(
        &self,
        case: &OpenCase<'_>,
        solver: usize,
        judgement: Judgement,
        trace: &Trace,
    ) -> Result<(), RunError> {
        let planned = case.planned;
        // A fault of the judge may be the doing of whoever is ending the run.
        if matches!(judgement.verdict, Verdict::Invalid | Verdict::JudgeError)
            && self.control.is_stopped()
        {
            return Err(RunError::Interrupted);
        }
        self.watches[planned.series.problem.name()].check()?;
        case.watch.check()?;
        // The files go first: a row that is in the journal is never done again.
        self.keeper
            .keep(planned, case.instance, solver, judgement.verdict, trace)?;
        let name = self.grading.solvers[solver].name();
        self.outputs.keep(planned, name, judgement.verdict, trace)?;
        let measures = case.measures.iter().chain(&judgement.measures);
        let micros = |time: Duration| time.as_micros() as u64;
        let feedback = judgement
            .feedback
            .as_ref()
            .map(|feedback| plain::brief(feedback, MOST_MESSAGE_CHARS));
        let row = Row {
            series: self.keys[planned.series_number],
            case: &planned.case.name,
            solver: name,
            seed: planned.case.seed,
            input_hash: case.input_hash,
            input_alias: case.input_alias,
            fingerprints: Some(
                self.fingerprinter
                    .of_row(planned, case.fingerprints, solver),
            ),
            files_digest: None,
            attempt: None,
            verdict: judgement.verdict,
            score: judgement.score,
            cpu_micros: trace.cpu.map(micros),
            wall_micros: trace.wall.map(micros),
            memory_kib: trace.memory_kib,
            message: &plain::brief(&judgement.message, MOST_MESSAGE_CHARS),
            feedback: feedback.as_deref(),
            measures: measures
                .map(|(name, value)| (&**name, value.as_str()))
                .collect(),
        };
        self.journal.push(&row);
        self.rows.fetch_add(1, Ordering::Relaxed);
        crate::lock(&self.dispatch)
            .policy
            .see(planned.position, solver, &row);
        self.observer.row(planned, &row);
        Ok(())
    }
}
