//! Whether the checker rejects damaged copies of right answers, and survives them.

use super::data::judged_answer;
use super::{Findings, Jury};
use crate::model::{Control, Objective, Verdict};
use crate::plain;
use crate::run::RunError;

const MOST_CASES: usize = 5;

struct Damage {
    name: &'static str,
    /// Whether the copy may be a poor answer rather than a wrong one, where answers have scores.
    may_be_poor: bool,
    /// None where the answer is too short for it.
    apply: fn(&[u8]) -> Option<Vec<u8>>,
}

const DAMAGES: [Damage; 5] = [
    Damage {
        name: "an empty output",
        may_be_poor: true,
        apply: |answer| tokens(answer).next().map(|_| Vec::new()),
    },
    Damage {
        name: "the first half of a right answer",
        may_be_poor: true,
        apply: |answer| {
            let answer = answer.trim_ascii_end();
            let half = &answer[..answer.len().div_ceil(2)];
            let end = half.iter().rposition(u8::is_ascii_whitespace)?;
            Some([&half[..end], b"\n"].concat())
        },
    },
    Damage {
        name: "a right answer with letters for every token",
        may_be_poor: false,
        apply: |answer| replace_tokens(answer, b"x#q"),
    },
    Damage {
        name: "a right answer with a huge number for every token",
        may_be_poor: false,
        apply: |answer| replace_tokens(answer, b"-99999999999999999999999"),
    },
    Damage {
        name: "a right answer with bytes that are no text for every token",
        may_be_poor: false,
        apply: |answer| replace_tokens(answer, b"\x80\xff\x01"),
    },
];

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let parts = text.split(u8::is_ascii_whitespace);
    parts.filter(|token| !token.is_empty())
}

fn replace_tokens(answer: &[u8], with: &[u8]) -> Option<Vec<u8>> {
    tokens(answer).next()?;
    let runs = answer.chunk_by(|a, b| a.is_ascii_whitespace() == b.is_ascii_whitespace());
    let runs = runs.map(|run| {
        if run[0].is_ascii_whitespace() {
            run
        } else {
            with
        }
    });
    Some(Vec::from_iter(runs).concat())
}

/// `answered` are the positions of the cases that have a right answer.
pub(super) fn probe(
    jury: &Jury,
    answered: &[u64],
    findings: &mut Findings,
    control: &Control<'_>,
) -> Result<(), RunError> {
    control.working("trying the checker on damaged answers");
    let chosen = answered
        .iter()
        .step_by(answered.len().div_ceil(MOST_CASES).max(1));
    let mut judged = DAMAGES.map(|_| Vec::new());
    for planned in chosen.map(|&position| jury.grading.plan.case(position)) {
        let instance = planned.series.load(&planned.case)?;
        let answer = judged_answer(jury, &planned, &instance, control)?;
        let answer = answer.map(|(_, answer)| answer).unwrap_or_default();
        for (damage, judged) in DAMAGES.iter().zip(&mut judged) {
            if let Some(output) = (damage.apply)(&answer) {
                judged.push((planned.case.name.clone(), instance.check(&output)?));
            }
        }
    }
    let is_scored = jury.problem().info.objective != Objective::PassFail;
    let mut first_crash = None;
    for (damage, judged) in DAMAGES.iter().zip(judged) {
        let with = |verdict| judged.iter().filter(move |(_, it)| it.verdict == verdict);
        if let Some((case, crash)) = with(Verdict::JudgeError).next() {
            let message = plain::brief(&plain::excerpt(&crash.message, 150), 400);
            let fault = format!("{case}: given {}, {message}", damage.name);
            first_crash.get_or_insert(fault);
        }
        let accepted = Vec::from_iter(with(Verdict::Accepted).map(|(case, _)| case));
        let cases = plain::some_of(&accepted);
        let finding = format!("the checker accepts {} on {cases}", damage.name);
        // On some cases, a part of an answer may be an answer too.
        match accepted.len() {
            0 => {}
            count if count < judged.len() || is_scored && damage.may_be_poor => {
                findings.warnings.push(finding);
            }
            _ => findings.faults.push(finding),
        }
    }
    findings.faults.extend(first_crash);
    Ok(())
}
