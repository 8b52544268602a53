//! Looking for a small input that a solver fails.
//!
//! The problem gives a ladder of parameters, from the smallest inputs up. The
//! search climbs it, then draws rungs at random. After a failure it draws only
//! from the rungs below, so each further failure about halves what is left.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::{RunError, Solver};
use crate::dataset::SEED_BOUND;
use crate::model::{Control, Digest, Judgement, Limits, Params};
use crate::picture::Picture;
use crate::problem::{Conditions, Problem, ProblemError, Trace};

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
    pub(crate) failure: Option<StressInput>,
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
    pub(crate) fn search(
        &self,
        control: &Control<'_>,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Findings, RunError> {
        self.solver.check_against(&[self.problem])?;
        let ladder = self.ladder()?;
        if let Some(flags) = self.solver.builtin_flags() {
            self.problem.reference()?.prepare(flags, control)?;
        }
        if let Ok(instance) = self.problem.generate(&ladder[0], 0)
            && self.problem.judge.misses_answer(&instance)?
        {
            let (problem, cases) = (
                self.problem.name().to_owned(),
                "generated inputs".to_owned(),
            );
            return Err(RunError::NoAnswer { problem, cases });
        }
        let (start, trials) = (Instant::now(), AtomicU64::new(0));
        let findings = Mutex::new(Findings::default());
        let lock = || crate::lock(&findings);
        let outcomes = rayon::broadcast(|_| {
            while !(control.stop)() {
                let number = trials.fetch_add(1, Ordering::Relaxed);
                let draw =
                    Digest::from(blake3::hash(format!("{} {number}", self.seed).as_bytes())).0;
                let Some(rung) = self.choose(lock(), ladder.len(), number, draw, start.elapsed())
                else {
                    break;
                };
                let tried = self.try_one(rung, &ladder[rung], draw % SEED_BOUND, control);
                progress(lock().note(tried, start.elapsed())?);
            }
            Ok(())
        });
        outcomes.into_iter().collect::<Result<(), RunError>>()?;
        Ok(std::mem::take(&mut lock()))
    }

    /// The rungs that the fixed parameters leave, each once.
    fn ladder(&self) -> Result<Vec<Params>, ProblemError> {
        let mut ladder = Vec::new();
        let mut refusal = None;
        let generator = self.problem.generator()?;
        for rung in generator.ladder(self.fixed) {
            match generator.resolve(&rung) {
                Ok(resolved) if ladder.contains(&resolved.params) => {}
                Ok(resolved) => ladder.push(resolved.params),
                Err(error) => refusal = Some(error),
            }
        }
        refusal
            .filter(|_| ladder.is_empty())
            .map_or(Ok(ladder), Err)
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
        if let (Some(failure), Some(failed_at)) = (&findings.failure, findings.first_failed_at) {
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

    fn try_one(
        &self,
        rung: usize,
        params: &Params,
        seed: u64,
        control: &Control<'_>,
    ) -> Result<StressInput, RunError> {
        let instance = self.problem.generate(params, seed)?;
        instance.validate()?;
        let conditions = Conditions {
            transcript: true,
            ..Conditions::new(self.limits, control)
        };
        let (judgement, trace) = self.solver.attempt(&instance, None, None, conditions)?;
        let judgement = instance.settings.worth.apply(judgement);
        let picture = (!judgement.is_accepted())
            .then(|| instance.picture(trace.output.as_deref()))
            .flatten();
        Ok(StressInput {
            rung,
            params: params.clone(),
            seed,
            input: instance.text().to_vec(),
            judgement,
            trace,
            picture,
        })
    }
}

impl Findings {
    /// Takes in one trial, and says how many have been judged.
    fn note(
        &mut self,
        tried: Result<StressInput, RunError>,
        elapsed: Duration,
    ) -> Result<u64, RunError> {
        let skip_reason = match tried {
            Err(RunError::Problem(error)) => error.into_judgement()?.message,
            Err(error) => return Err(error),
            Ok(new) if !new.judgement.verdict.judges_solver() => new.judgement.message,
            Ok(new) => {
                self.tried += 1;
                self.largest = self.largest.max(new.input.len());
                let size = |failure: &StressInput| (failure.rung, failure.input.len());
                if !new.judgement.is_accepted()
                    && self
                        .failure
                        .as_ref()
                        .is_none_or(|known| size(&new) < size(known))
                {
                    self.first_failed_at.get_or_insert(elapsed);
                    (self.failure, self.tries_since_failure) = (Some(new), 0);
                }
                return Ok(self.tried);
            }
        };
        (self.skipped, self.skip_reason) = (self.skipped + 1, skip_reason);
        Ok(self.tried)
    }
}
