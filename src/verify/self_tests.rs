//! Whether a package's validators and checker do what its own tests of them say.

use rayon::prelude::*;

use super::{Findings, Jury};
use crate::model::{Control, Judgement, Limits, Verdict};
use crate::problem::{
    Claim, Conditions, Input, Instance, ProblemError, SelfTest, Solver, Trace, Validator,
};
use crate::run::RunError;
use crate::{files, plain};

pub(super) fn check(
    jury: &Jury,
    findings: &mut Findings,
    control: &Control<'_>,
) -> Result<(), RunError> {
    let Some(read) = jury
        .problem()
        .package
        .as_ref()
        .and_then(|it| it.self_tests.as_ref())
    else {
        return Ok(());
    };
    control.working("trying the package's tests of its validators");
    let tests = match read(&mut findings.unchecked) {
        Ok(tests) => tests,
        Err(error) => return findings.add_error("", error.into()),
    };
    let results = tests.par_iter().map(|test| match control.is_stopped() {
        true => Err(RunError::Interrupted),
        false => broken_claim(jury, test, control),
    });
    for (test, result) in tests.iter().zip(results.collect::<Vec<_>>()) {
        let prefix = format!("{}: ", test.name);
        match result {
            Ok(fault) => findings.faults.extend(fault.map(|fault| prefix + &fault)),
            Err(error) => findings.add_error(&prefix, error)?,
        }
    }
    findings.self_tests = tests
        .chunk_by(|left, right| left.name == right.name)
        .count() as u64;
    Ok(())
}

impl Findings {
    /// Records an error that the package or this machine's lack of a tool has caused.
    fn add_error(&mut self, prefix: &str, error: RunError) -> Result<(), RunError> {
        let RunError::Problem(error) = error else {
            return Err(error);
        };
        let list = match error {
            ProblemError::Process(_) => return Err(error.into()),
            ProblemError::Unavailable { .. }
            | ProblemError::Unsupported(_)
            | ProblemError::UnsupportedFeature { .. } => &mut self.unchecked,
            _ => &mut self.faults,
        };
        list.push(format!("{prefix}{}", plain::brief(&error.to_string(), 400)));
        Ok(())
    }
}

/// How the test's claim is false, if it is.
fn broken_claim(
    jury: &Jury,
    test: &SelfTest,
    control: &Control<'_>,
) -> Result<Option<String>, RunError> {
    let problem = jury.problem();
    let input = Input {
        answer: test.answer.as_deref(),
        settings: Some(test.settings.clone()),
        ..Input::default()
    };
    let instance = problem.load(files::read(&test.input).map_err(ProblemError::from)?, input)?;
    // The validator that cannot be run here might be the one that refuses it.
    let accepted = |what: &str| match problem
        .unchecked()
        .filter(|_| !problem.skipped_validators.is_empty())
    {
        Some(cause) => Err(ProblemError::Unsupported(cause)),
        None => Ok(Some(format!("no validator refuses this invalid {what}"))),
    };
    let broken = match &test.claim {
        Claim::ValidInput => instance.validate().map(|()| None),
        Claim::InvalidInput if is_refused(&problem.validators, &instance)? => Ok(None),
        Claim::InvalidInput => accepted("input"),
        Claim::ValidAnswer(validators) => match validators
            .iter()
            .try_for_each(|it| it.validate(&instance))
        {
            Err(ProblemError::Malformed(refusal)) => Ok(Some(format!("its answer is {refusal}"))),
            validated => validated.map(|()| None),
        },
        Claim::InvalidAnswer(validators) => {
            let is_output = problem.judge.as_batch().is_some() && !jury.answers_are_hints();
            let is_refused = is_refused(validators, &instance)?
                || is_output && !judged(&instance, &instance.answer()?)?.is_accepted();
            if is_refused {
                Ok(None)
            } else {
                accepted("answer")
            }
        }
        Claim::Output {
            file,
            verdicts,
            checker,
        } => {
            let output = files::read(file).map_err(ProblemError::from)?;
            let judgement = match checker {
                Some(checker) => (checker.check(&instance, &output, &mut Trace::default()))
                    .or_else(ProblemError::into_judgement)?,
                None => judged(&instance, &output)?,
            };
            let expected = verdicts
                .first()
                .filter(|_| !verdicts.contains(&judgement.verdict));
            Ok(expected.map(|expected| {
                format!(
                    "its output should get {expected}, and gets {}",
                    brief(&judgement)
                )
            }))
        }
        Claim::Solvable(limits) => return unsolved(jury, &instance, *limits, control),
    };
    Ok(broken?)
}

/// A validator that crashes has not refused, but another still may.
fn is_refused(
    validators: &[Box<dyn Validator>],
    instance: &Instance<'_>,
) -> Result<bool, ProblemError> {
    let mut crash = None;
    for validator in validators {
        match validator.validate(instance) {
            Ok(()) => {}
            Err(ProblemError::Malformed(_)) => return Ok(true),
            Err(error) => crash = Some(error),
        }
    }
    crash.map_or(Ok(false), Err)
}

/// What the checker says. Such a case has no points, so its score is not looked at.
fn judged(instance: &Instance<'_>, output: &[u8]) -> Result<Judgement, ProblemError> {
    let control = Control::default();
    let conditions = Conditions::new(instance.problem.limits, &control);
    Ok(instance.attempt(Solver::Output(output), conditions)?.0)
}

fn brief(judgement: &Judgement) -> String {
    plain::brief(&judgement.to_string(), 300)
}

/// The first accepted submission that fails the case, and how.
fn unsolved(
    jury: &Jury,
    instance: &Instance<'_>,
    limits: Limits,
    control: &Control<'_>,
) -> Result<Option<String>, RunError> {
    instance.validate()?;
    for (_, solver, _) in jury
        .submissions()
        .filter(|(.., expected)| expected.is_accepted())
    {
        let (judgement, _) = solver.attempt(instance, Conditions::new(limits, control))?;
        if judgement.verdict != Verdict::Accepted {
            return Ok(Some(format!(
                "{} gets {}",
                solver.name(),
                brief(&judgement)
            )));
        }
    }
    Ok(None)
}
