//! One worker's work on one case: loading it once, and every attempt at it.

use std::collections::HashMap;
use std::time::Duration;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::RunError;
use super::schedule::Workers;
use super::solution::Solution;
use super::watch::Watch;
use crate::dataset::PlannedCase;
use crate::model::{Fingerprints, Judgement, Measures, Verdict};
use crate::plain;
use crate::problem::{Conditions, Instance, Trace};
use crate::results::{Noise, Row};

const MOST_MESSAGE_CHARS: usize = 500;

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

/// One attempt by one solver.
#[derive(Clone, Copy)]
struct Turn<'a> {
    solver: usize,
    solution: &'a Solution,
    number: u32,
    cpu: Option<usize>,
}

/// The turns in groups, which are those of identical programs if they `may_share`.
fn grouped(turns: Vec<Turn<'_>>, may_share: bool) -> Vec<Vec<Turn<'_>>> {
    if !may_share || turns.len() == 1 {
        return turns.into_iter().map(|turn| vec![turn]).collect();
    }
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for turn in turns {
        let program = std::ptr::from_ref(turn.solution.original());
        let place = *places.entry(program).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(turn);
    }
    groups
}

impl Workers<'_> {
    /// Makes the attempts that `solvers` lack at a case: a round of all, for each repeat.
    pub(super) fn grade(
        &self,
        planned: &PlannedCase<'_>,
        solvers: Vec<usize>,
        cpu: Option<usize>,
    ) -> Result<(), RunError> {
        let watch = Watch::unread(planned.case.input.iter().chain(&planned.case.answer));
        let bytes = planned.series.bytes(&planned.case);
        let is_stored = planned.case.input.is_some();
        let read = bytes
            .as_deref()
            .ok()
            .filter(|_| is_stored)
            .map(blake3::hash);
        let fingerprints = self.fingerprinter.of_case(planned, read);
        let loaded = bytes.and_then(|bytes| planned.series.instance(&planned.case, bytes));
        let (instance, refusal) = match loaded {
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

        let refusal = refusal
            .map(|refusal| refusal.into_judgement())
            .transpose()?;
        let turns = Vec::from_iter(solvers.into_iter().filter_map(|solver| {
            let solution = self.grading.solvers[solver].solution(&planned.series.problem)?;
            Some(Turn {
                solver,
                solution,
                number: 1,
                cpu,
            })
        }));
        let warmup = self.grading.config.warmup.unwrap_or(0);
        let is_shuffled = self.retries.is_some() || self.grading.repeat > 1;
        // Identical programs share one attempt, unless it is their times that are wanted.
        let mut turns = grouped(turns, !is_shuffled);
        // Whoever goes first finds the caches colder, so the solvers take turns at that. Where
        // times are compared, each round is in a random order of its own.
        let first = planned.position as usize % turns.len().max(1);
        turns.rotate_left(first);
        let mut random = is_shuffled.then(|| ChaCha8Rng::seed_from_u64(planned.position));
        for round in 1..=warmup + self.grading.repeat {
            random.iter_mut().for_each(|random| turns.shuffle(random));
            let take_one = |turn: Turn<'_>, shared: &mut Option<_>, is_last: bool| {
                let turn = Turn {
                    number: round.saturating_sub(warmup).max(1),
                    ..turn
                };
                match (instance, &refusal) {
                    (Some(instance), None) if round <= warmup => {
                        self.attempt(planned, instance, turn).map(drop)
                    }
                    _ if round <= warmup
                        || !self
                            .stored
                            .lacks(planned.position, turn.solver, turn.number) =>
                    {
                        Ok(())
                    }
                    (Some(instance), None) => {
                        let attempt = || self.counted_attempt(planned, instance, turn);
                        let (mut judgement, mut trace) = match shared.take() {
                            Some(result) => result,
                            None if turn.solution.hands_in() => attempt()?,
                            None => self.duplicates.once(
                                planned.position,
                                (turn.solver, turn.number),
                                attempt,
                            )?,
                        };
                        *shared = (!is_last).then(|| (judgement.clone(), trace.clone()));
                        turn.solution.claim(&mut judgement, &mut trace);
                        self.record(
                            &case,
                            turn,
                            instance.settings.score_rule.apply(judgement),
                            &trace,
                        )
                    }
                    (_, refusal) => (refusal.iter())
                        .try_for_each(|it| self.record(&case, turn, it.clone(), &Trace::default())),
                }
            };
            let take = |group: &Vec<Turn<'_>>| {
                let (mut shared, mut turns) = (None, group.iter().zip(1..));
                turns.try_for_each(|(&turn, nth)| take_one(turn, &mut shared, nth == group.len()))
            };
            match self.retries.is_some() || turns.len() == 1 {
                // Solvers that are timed against each other take turns on one core.
                true => turns.iter().try_for_each(take)?,
                // A worker with no case left takes over some of another's solvers.
                false => turns.par_iter().with_max_len(1).try_for_each(take)?,
            }
        }
        Ok(())
    }

    fn conditions(&self, planned: &PlannedCase<'_>, turn: Turn<'_>) -> Conditions<'_> {
        let limits = self.grading.limits(planned.series, turn.solution.is_slow());
        Conditions {
            number: turn.number,
            cpu: turn.cpu,
            allowed_exits: &self.grading.config.allow_exit,
            ..Conditions::new(limits, self.control)
        }
    }

    fn attempt(
        &self,
        planned: &PlannedCase<'_>,
        instance: &Instance<'_>,
        turn: Turn<'_>,
    ) -> Result<(Judgement, Trace), RunError> {
        turn.solution
            .attempt(instance, Some(planned), self.conditions(planned, turn))
    }

    /// An attempt that is undisturbed where that matters, with the log of a dialogue that failed.
    fn counted_attempt(
        &self,
        planned: &PlannedCase<'_>,
        instance: &Instance<'_>,
        turn: Turn<'_>,
    ) -> Result<(Judgement, Trace), RunError> {
        let attempt = || self.attempt(planned, instance, turn);
        let (judgement, mut trace) = match &self.retries {
            None => attempt()?,
            Some(retries) => retries.quietly(attempt, |tried| {
                let (judgement, trace) = tried.as_ref().ok()?;
                (judgement.is_accepted() && trace.is_disturbed()).then_some(trace.waited)
            })?,
        };
        // Writing a dialogue down would slow it, so a failed one is held again for its log.
        if trace.conversed
            && trace.log.is_none()
            && !judgement.is_accepted()
            && self
                .keeper
                .wants_log(planned, turn.solver, judgement.verdict)
        {
            let conditions = Conditions {
                transcript: true,
                ..self.conditions(planned, turn)
            };
            let (again, logged) = turn.solution.attempt(instance, Some(planned), conditions)?;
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
        turn: Turn<'_>,
        judgement: Judgement,
        trace: &Trace,
    ) -> Result<(), RunError> {
        let (planned, solver) = (case.planned, turn.solver);
        // A fault of the judge may be the doing of whoever is ending the run.
        if matches!(judgement.verdict, Verdict::Invalid | Verdict::JudgeError)
            && self.control.is_stopped()
        {
            return Err(RunError::Interrupted);
        }
        self.watches[planned.series.problem.name()].check()?;
        case.watch.check()?;
        // The files go first: a row that is in the journal is never done again.
        self.keeper.keep(
            planned,
            case.instance,
            (solver, turn.number),
            judgement.verdict,
            trace,
        )?;
        let name = self.grading.solvers[solver].name();
        if turn.number == 1 {
            self.outputs.keep(planned, name, judgement.verdict, trace)?;
        }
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
            fingerprints: Some(self.fingerprinter.of_row(
                planned,
                case.fingerprints,
                turn.solution,
            )),
            files_digest: None,
            attempt: Some(turn.number).filter(|&number| number > 1),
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
        let millis = |time: Duration| time.as_secs_f64() * 1000.0;
        let noise = Noise {
            attempts: trace.wall.is_some().into(),
            wall_ms: millis(trace.wall.unwrap_or_default()),
            waited_ms: millis(trace.waited),
            disturbed: trace.is_disturbed().into(),
            redone: 0,
        };
        self.publish(planned, solver, &row, noise);
        Ok(())
    }
}
