//! Looking for a small input that a solver fails, or for the one that takes it longest.
//!
//! The problem gives a ladder of parameters, from the smallest inputs up. The
//! search climbs it, then draws rungs at random. After a failure it draws only
//! from the rungs below, so each further failure about halves what is left.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::climb::Climb;
use super::space::{Space, rungs};
use crate::dataset::SEED_BOUND;
use crate::executor::Executor;
use crate::model::{Control, Digest, Judgement, Limits, Params, Verdict};
use crate::picture::Picture;
use crate::problem::{Conditions, Instance, Problem, Trace};
use crate::run::{RunError, Solver};

/// Inputs for each rung while climbing, unless time presses.
const CLIMB_TRIES: u64 = 4;
/// Inputs for each lower rung, before a failure is taken to be the smallest.
const SHRINK_TRIES: u64 = 24;
/// The shares of the time that climbing and shrinking may take.
const CLIMB_SHARE: f64 = 0.5;
const SHRINK_SHARE: f64 = 0.3;

pub(crate) struct Stress<'a> {
    pub(crate) problem: &'a Problem,
    pub(crate) solver: &'a Solver,
    pub(crate) executor: &'a Executor,
    /// Parameters that stay as they are.
    pub(crate) fixed: &'a Params,
    pub(crate) limits: Limits,
    pub(crate) seed: u64,
    pub(crate) time: Duration,
}

#[derive(Default)]
pub(crate) struct Findings {
    /// How many inputs the solver was judged on, and the bytes of the largest.
    pub(crate) tried: u64,
    pub(crate) largest: usize,
    /// How many could not be made or judged, and why the latest could not.
    pub(crate) skipped: u64,
    pub(crate) skip_reason: String,
    /// The smallest failure, or the slowest input.
    pub(crate) found: Option<StressInput>,
    first_failed_at: Option<Duration>,
    tries_since_failure: u64,
}

/// An input, and what the solver made of it.
pub(crate) struct StressInput {
    rung: usize,
    pub(crate) params: Params,
    pub(crate) seed: u64,
    pub(crate) input: Vec<u8>,
    pub(crate) judgement: Judgement,
    pub(crate) trace: Trace,
    pub(crate) picture: Option<Picture>,
}

impl Stress<'_> {
    /// Looks for the smallest input that the solver fails.
    pub(crate) fn search(
        &self,
        control: &Control<'_>,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Findings, RunError> {
        let ladder = self.prepare(control)?;
        let (start, trials) = (Instant::now(), AtomicU64::new(0));
        let findings = Mutex::new(Findings::default());
        let lock = || crate::lock(&findings);
        super::repeat(control, || {
            let number = trials.fetch_add(1, Ordering::Relaxed);
            let draw = Digest::from(blake3::hash(format!("{} {number}", self.seed).as_bytes())).0;
            let Some(rung) = self.choose(lock(), ladder.len(), number, draw, start.elapsed())
            else {
                return Ok(false);
            };
            let instance = self.problem.generate(&ladder[rung], draw % SEED_BOUND);
            let instance = instance.and_then(|instance| instance.validate().map(|()| instance));
            let tried = instance.map_err(RunError::from);
            let tried = tried.and_then(|it| self.attempt(rung, &ladder[rung], &it, control));
            let mut findings = lock();
            if let Some(new) = findings.count(tried)? {
                findings.keep_smaller(new, start.elapsed());
            }
            progress(findings.tried);
            Ok(true)
        })?;
        Ok(std::mem::take(&mut lock()))
    }

    /// Looks for the input that takes the solver longest, until one is over its time limit.
    pub(crate) fn slowest(
        &self,
        control: &Control<'_>,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Findings, RunError> {
        self.prepare(control)?;
        let settings = self.problem.settings.clone();
        let space = Space::new(
            self.problem,
            self.problem.generator()?,
            settings,
            self.fixed,
            Vec::new(),
        )?;
        let random = ChaCha8Rng::seed_from_u64(self.seed);
        let state = Mutex::new((Findings::default(), Climb::default(), random));
        let start = Instant::now();
        super::repeat(control, || {
            let point = {
                let (_, climb, random) = &mut *crate::lock(&state);
                climb.next(&space, random)
            };
            let instance = space.load(&point)?;
            let tried = instance.map(|it| self.attempt(0, &point.params, &it, control));
            let (findings, climb, _) = &mut *crate::lock(&state);
            if let Some(new) = tried.map(|it| findings.count(it)).transpose()?.flatten() {
                climb.see(point, new.input.len(), new.trace.cpu.unwrap_or_default());
                let slowness = |input: &StressInput| (input.is_too_slow(), input.trace.cpu);
                if findings.found.as_ref().map(slowness) < Some(slowness(&new)) {
                    findings.found = Some(new);
                }
            }
            progress(findings.tried);
            let is_over = findings
                .found
                .as_ref()
                .is_some_and(StressInput::is_too_slow);
            Ok(!is_over && start.elapsed() < self.time)
        })?;
        Ok(std::mem::take(&mut crate::lock(&state).0))
    }

    /// Refuses what cannot be searched, and gives the ladder.
    fn prepare(&self, control: &Control<'_>) -> Result<Vec<Params>, RunError> {
        self.solver.check_against(&[self.problem])?;
        self.solver.build(self.executor, control)?;
        let ladder = rungs(self.problem.generator()?, self.fixed)?;
        if let Some(flags) = self.solver.builtin_flags() {
            self.problem.reference()?.prepare(flags, control)?;
        }
        if let Ok(instance) = self.problem.generate(&ladder[0], 0)
            && self.problem.judge.misses_answer(&instance)?
        {
            return Err(RunError::NoAnswer {
                problem: self.problem.name().to_owned(),
                cases: "generated inputs".to_owned(),
            });
        }
        Ok(ladder)
    }

    /// The next rung to try, or None when the search is over.
    fn choose(
        &self,
        mut findings: MutexGuard<'_, Findings>,
        rungs: usize,
        number: u64,
        draw: u64,
        elapsed: Duration,
    ) -> Option<usize> {
        let any_below = |bound: usize| ((draw >> 32) % bound as u64) as usize;
        if let (Some(failure), Some(failed_at)) = (&findings.found, findings.first_failed_at) {
            let rungs_left = failure.rung + 1;
            findings.tries_since_failure += 1;
            let has_time = elapsed < self.time.min(failed_at + self.time.mul_f64(SHRINK_SHARE));
            let has_hope = findings.tries_since_failure <= SHRINK_TRIES * rungs_left as u64;
            return (has_time && has_hope).then(|| any_below(rungs_left));
        }
        let by_time = elapsed.div_duration_f64(self.time) / CLIMB_SHARE * rungs as f64;
        let climbed = (by_time as usize).max((number / CLIMB_TRIES) as usize);
        let rung = if climbed < rungs {
            climbed
        } else {
            any_below(rungs)
        };
        (number == 0 || elapsed < self.time).then_some(rung)
    }

    fn attempt(
        &self,
        rung: usize,
        params: &Params,
        instance: &Instance<'_>,
        control: &Control<'_>,
    ) -> Result<StressInput, RunError> {
        let conditions = Conditions {
            transcript: true,
            ..Conditions::new(self.limits, control)
        };
        let (judgement, trace) = self.solver.attempt(instance, conditions)?;
        let picture = (!judgement.is_accepted())
            .then(|| instance.picture(trace.output.as_deref()))
            .flatten();
        Ok(StressInput {
            rung,
            params: params.clone(),
            seed: instance.seed.unwrap_or_default(),
            input: instance.text().to_vec(),
            judgement,
            trace,
            picture,
        })
    }
}

impl StressInput {
    pub(crate) fn is_too_slow(&self) -> bool {
        self.judgement.verdict == Verdict::TimeLimit
    }
}

impl Findings {
    /// Counts one trial, and passes it on if the solver was judged.
    fn count(
        &mut self,
        tried: Result<StressInput, RunError>,
    ) -> Result<Option<StressInput>, RunError> {
        self.skip_reason = match tried {
            Err(RunError::Problem(error)) => error.into_judgement()?.message,
            Err(error) => return Err(error),
            Ok(new) if !new.judgement.verdict.judges_solver() => new.judgement.message,
            Ok(new) => {
                self.tried += 1;
                self.largest = self.largest.max(new.input.len());
                return Ok(Some(new));
            }
        };
        self.skipped += 1;
        Ok(None)
    }

    fn keep_smaller(&mut self, new: StressInput, elapsed: Duration) {
        let size = |failure: &StressInput| (failure.rung, failure.input.len());
        let is_smaller = self.found.as_ref().is_none_or(|it| size(&new) < size(it));
        if is_smaller && !new.judgement.is_accepted() {
            self.first_failed_at.get_or_insert(elapsed);
            (self.found, self.tries_since_failure) = (Some(new), 0);
        }
    }
}
