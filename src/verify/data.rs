//! Whether each input is valid and unlike the others, and each answer right.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::matrix::{Cell, Matrix};
use super::{Findings, Jury};
use crate::dataset::{PlannedCase, planted_answer};
use crate::model::{Control, Digest, Judgement, Requirement, Verdict};
use crate::plain;
use crate::problem::{Conditions, Flags, Instance, ProblemError, Solver};
use crate::run::RunError;

/// What is found of one case.
#[derive(Default)]
struct Inspected {
    input: Option<Digest>,
    is_answered: bool,
    fault: Option<String>,
    /// Whether its answer is rejected, and yet serves the checker.
    is_hint: bool,
    /// Whether the checker compares with its answer, and that is empty.
    is_blank: bool,
}

/// Gives the positions of the cases that have a right answer.
pub(super) fn check(
    jury: &Jury,
    matrix: &Matrix,
    findings: &mut Findings,
    control: &Control<'_>,
) -> Result<Vec<u64>, RunError> {
    let plan = &jury.grading.plan;
    control.working("checking the inputs and answers");
    if let Some(reference) = &jury.problem().reference {
        reference.prepare(&Flags::default(), control)?;
    }
    let inspected = (0..plan.len()).into_par_iter().map(|position| {
        if control.is_stopped() {
            return Err(RunError::Interrupted);
        }
        let planned = plan.case(position);
        inspect(jury, matrix, &planned, control).or_else(|error| {
            let fault = Some(error.into_judgement()?.to_string());
            Ok(Inspected {
                fault,
                ..Inspected::default()
            })
        })
    });
    let inspected = inspected.collect::<Result<Vec<_>, _>>()?;

    let (mut answered, mut hints, mut files) = (Vec::new(), Vec::new(), HashSet::new());
    let (mut blanks, mut by_input) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (position, found) in (0..).zip(inspected) {
        let case = plan.case(position).case;
        answered.extend(found.is_answered.then_some(position));
        hints.extend(found.is_hint.then(|| case.name.clone()));
        blanks.extend(found.is_blank.then(|| case.name.clone()));
        let fault = found.fault.map(|fault| format!("{}: {fault}", case.name));
        findings.faults.extend(fault);
        // One file in several groups is one case.
        let file = case.input.and_then(|path| path.canonicalize().ok());
        if let Some(input) = found
            .input
            .filter(|_| file.is_none_or(|file| files.insert(file)))
        {
            by_input.entry(input.0).or_default().push(case.name);
        }
    }
    findings.duplicates = by_input.into_values().filter(|it| it.len() > 1).collect();
    findings.duplicates.sort();
    findings.answers = answered.len() as u64;
    // Where all are empty, the checker does without them.
    if (1..answered.len()).contains(&blanks.len()) {
        let names = plain::some_of(&blanks);
        findings
            .warnings
            .push(format!("the answer is empty for {names}"));
    }
    if !hints.is_empty() {
        findings.warnings.push(format!(
            "the checker needs only a hint, and does not accept as an output the answers of {}",
            plain::some_of(&hints)
        ));
    }
    Ok(answered)
}

fn inspect(
    jury: &Jury,
    matrix: &Matrix,
    planned: &PlannedCase<'_>,
    control: &Control<'_>,
) -> Result<Inspected, ProblemError> {
    let instance = planned.series.load(&planned.case)?;
    let cells = matrix.case(planned.position).map(|case| &case.cells);
    let verdicts = || {
        cells
            .into_iter()
            .flatten()
            .flatten()
            .map(|cell| cell.verdict)
    };
    // A run validates each input before it judges anyone.
    if !verdicts().any(Verdict::judges_solver) {
        instance.validate()?;
    }
    let mut found = Inspected {
        input: Some(blake3::hash(instance.text()).into()),
        ..Inspected::default()
    };
    let Some((judgement, answer)) = judged_answer(jury, planned, &instance, control)? else {
        return Ok(found);
    };
    found.is_answered = judgement.is_accepted();
    let is_compared = instance.problem.judge.takes_answer() && planned.case.answer.is_some();
    found.is_blank = is_compared && answer.trim_ascii().is_empty();
    if found.is_answered
        && !is_checked_by_run(jury, cells)
        && let Some(conflict) = planned.case.answer_conflict(&instance, control)?
    {
        (found.fault, found.is_answered) = (Some(conflict), false);
        return Ok(found);
    }
    // A package's formats let an answer be anything that helps its checker, except for a sample.
    let may_be_hint = instance.problem.package.is_some()
        && (jury.answers_are_hints() || !planned.case.name.starts_with("sample"));
    found.is_hint =
        !found.is_answered && may_be_hint && verdicts().any(|it| it == Verdict::Accepted);
    if !found.is_answered && !found.is_hint {
        let judgement = Judgement {
            score: None,
            ..judgement
        };
        let cause = plain::brief(&judgement.to_string(), 300);
        found.fault = Some(format!("its answer gets {cause}"));
    }
    Ok(found)
}

/// Whether the run has already held a package's reference solver to this case's answer, as one of
/// the accepted submissions. If it crashed there, that is its own fault and not the answer's.
fn is_checked_by_run(jury: &Jury, cells: Option<&Vec<Option<Cell>>>) -> bool {
    let (Some(package), Some(cells), true) = (&jury.problem().package, cells, jury.is_packaged)
    else {
        return false;
    };
    let mut candidates = package
        .submissions
        .iter()
        .filter(|it| !it.expected.must_fail());
    let solvers = &jury.grading.solvers;
    package
        .submissions
        .iter()
        .any(|it| it.expected.is_accepted())
        && candidates.all(|own| {
            let solver = solvers
                .iter()
                .position(|it| it.name() == own.submission.name);
            let cell = solver.and_then(|solver| cells[solver].as_ref());
            cell.is_some_and(|it| {
                it.verdict.judges_solver() && !Requirement::WRONG.contains(&it.verdict)
            })
        })
}

/// What the checker says of a case's own answer, or else the planted one, or else the reference
/// solver's; and that answer.
pub(super) fn judged_answer(
    jury: &Jury,
    planned: &PlannedCase<'_>,
    instance: &Instance<'_>,
    control: &Control<'_>,
) -> Result<Option<(Judgement, Vec<u8>)>, ProblemError> {
    let (problem, case) = (instance.problem, &planned.case);
    let planted = planted_answer(planned.series, case);
    let is_compared = problem.judge.takes_answer() && problem.reference.is_some();
    let answer = match planted {
        _ if problem.judge.as_batch().is_none() => return Ok(None),
        Some(planted) => planted,
        None if case.answer.is_some() || is_compared => instance.answer_under(control)?.to_vec(),
        None if problem.reference.is_some() => {
            return by_reference(jury, planned, instance, control).map(Some);
        }
        None => return Ok(None),
    };
    Ok(Some((instance.check(&answer)?, answer)))
}

fn by_reference(
    jury: &Jury,
    planned: &PlannedCase<'_>,
    instance: &Instance<'_>,
    control: &Control<'_>,
) -> Result<(Judgement, Vec<u8>), ProblemError> {
    let conditions = Conditions::new(jury.grading.limits(planned.series, true), control);
    let (judgement, trace) = instance.attempt(Solver::Reference(&Flags::default()), conditions)?;
    let judgement = instance.settings.score_rule.apply(judgement);
    Ok((judgement, trace.output.unwrap_or_default()))
}
