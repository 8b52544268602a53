//! testlib's `checker INPUT OUTPUT ANSWER`, both ways: understanding one, and answering as one.

use super::{CheckerProgram, read_score};
use crate::executor::CallFolder;
use crate::executor::tool::{Reply, Tool, shortened};
use crate::model::{Judgement, Objective, Verdict};
use crate::problem::judge::{Batch, Convention, Conversation, Interactive, Interactor, Part};
use crate::problem::{Checker, Instance, Judge, ProblemError, Trace};
use crate::process::{Job, Rules};
use crate::{files, plain};

/// The exit code of a checker that has failed, and of a validator that refuses.
pub(crate) const FAIL: i32 = 3;

/// One of testlib's results, such as `_ok` or `_wa`.
#[derive(Clone, Copy, PartialEq)]
struct Status {
    /// How its message starts.
    start: &'static str,
    code: i32,
    verdict: Verdict,
    /// Its name in a report in XML.
    name: &'static str,
}

const fn status(start: &'static str, code: i32, verdict: Verdict, name: &'static str) -> Status {
    Status {
        start,
        code,
        verdict,
        name,
    }
}

const OK: Status = status("ok", 0, Verdict::Accepted, "accepted");
const WRONG: Status = status("wrong answer", 1, Verdict::WrongAnswer, "wrong-answer");
const MALFORMED: Status = status(
    "wrong output format",
    2,
    Verdict::PresentationError,
    "presentation-error",
);
const FAILED: Status = status("FAIL", FAIL, Verdict::JudgeError, "fail");
const POINTS: Status = status("points", 7, Verdict::Accepted, "points");
const DIRT: Status = Status {
    code: 4,
    ..MALFORMED
};
const EOF: Status = Status {
    start: "unexpected eof",
    code: 8,
    ..MALFORMED
};
const STATUSES: [Status; 7] = [OK, WRONG, MALFORMED, FAILED, DIRT, POINTS, EOF];

/// What testlib adds to the exit code of `_pc(n)`: nothing, or 50 if it is built for TESTSYS.
const PARTIAL_BASES: [i32; 2] = [0, 50];

pub(crate) struct TestlibChecker(pub(crate) CheckerProgram);

impl Checker for TestlibChecker {
    fn check(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        answer: &[u8],
        trace: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        let files = [
            ("input", instance.text()),
            ("output", output),
            ("answer", answer),
        ];
        let reply = self
            .0
            .ask_about(&files, &instance.settings.checker_args, trace)?;
        read(&self.0.tool, &reply, instance.settings.score_rule.objective)
    }

    fn takes_answer(&self) -> bool {
        true
    }

    fn part(&self) -> Option<Part<'_>> {
        Some(Part::Program(&self.0.tool, Convention::Testlib))
    }
}

/// The judge that calls `interactor INPUT OUTPUT ANSWER`, and gives OUTPUT to the checker.
pub(crate) fn interactive(tool: Tool, checker: Option<Box<dyn Checker>>) -> Box<dyn Judge> {
    let checker = checker.map(|checker| Batch(vec![checker]));
    Box::new(Interactive {
        interactor: Box::new(TestlibInteractor(tool)),
        checker,
    })
}

struct TestlibInteractor(Tool);

impl Interactor for TestlibInteractor {
    fn converse(
        &self,
        instance: &Instance<'_>,
        solver: &Job<'_>,
        transcript: bool,
    ) -> Result<Conversation, ProblemError> {
        let scratch = CallFolder::with(&[
            ("input", instance.text()),
            ("output", b""),
            ("answer", &instance.answer()?),
        ])?;
        let (tool, folder) = (self.0.with(&scratch.paths), Some(scratch.path()));
        let rules = Rules {
            accepting: &[OK.code, POINTS.code],
            transcript,
        };
        let dialogue = tool.converse(solver, scratch.path(), rules)?;
        let reply = tool.reply(&dialogue.judge, &dialogue.judge.stderr, folder);
        let judgement = reply
            .map_err(Into::into)
            .and_then(|reply| read(&tool, &reply, instance.settings.score_rule.objective));
        Ok(Conversation {
            dialogue,
            judgement,
            output: files::read(&scratch.paths[1]).unwrap_or_default(),
        })
    }

    fn part(&self) -> Option<Part<'_>> {
        Some(Part::Program(&self.0, Convention::Testlib))
    }
}

/// What a checker or an interactor says. The exit code alone will not do: `_pc(1)` is 1, and so is
/// an uncaught exception; and one that is built for CMS exits with 0 whatever it finds.
fn read(tool: &Tool, reply: &Reply, objective: Objective) -> Result<Judgement, ProblemError> {
    let Some(code) = reply.code else {
        return Err(tool.failure(reply.exit_status(), &reply.message));
    };
    // Its own notes may come before its message.
    let line_starts = reply.message.match_indices('\n').map(|(at, _)| at + 1);
    for message in [0]
        .into_iter()
        .chain(line_starts)
        .map(|at| &reply.message[at..])
    {
        if let Some((score, rest)) = partially_correct(message, code) {
            return Ok(Judgement::scored(Verdict::Partial, score, shortened(rest)));
        }
        let mut fitting = STATUSES.into_iter().filter(|status| status.code == code);
        match fitting.find_map(|status| Some((status, after(message, status.start)?))) {
            None => {}
            Some((FAILED, _)) => return Err(tool.failure("it gave up", message)),
            Some((POINTS, rest)) => {
                let score = read_score(rest.split_whitespace().next().unwrap_or_default())?;
                return match (score > 0.0, objective) {
                    (false, _) => Ok(Judgement::new(Verdict::WrongAnswer, shortened(message))),
                    (true, Objective::PassFail) => Err(tool.failure(
                        "it gave a score, and the problem has no `objective`",
                        message,
                    )),
                    (true, _) => Ok(Judgement::scored(
                        Verdict::Accepted,
                        score,
                        shortened(message),
                    )),
                };
            }
            Some((status, rest)) => return Ok(Judgement::new(status.verdict, shortened(rest))),
        }
    }
    match STATUSES.into_iter().find(|status| status.code == code) {
        Some(status @ (OK | WRONG | MALFORMED)) if reply.message.is_empty() => {
            Ok(Judgement::new(status.verdict, ""))
        }
        expected => {
            let expected =
                expected.map(|status| format!(" and no message starting `{}`", status.start));
            Err(tool.failure(
                reply.exit_status() + &expected.unwrap_or_default(),
                &reply.message,
            ))
        }
    }
}

fn after<'a>(message: &'a str, start: &str) -> Option<&'a str> {
    let (found, rest) = message.split_at_checked(start.len())?;
    (found.eq_ignore_ascii_case(start) && !rest.starts_with(char::is_alphanumeric))
        .then(|| rest.trim_start_matches(':'))
}

fn partially_correct(message: &str, code: i32) -> Option<(f64, &str)> {
    let (points, rest) = message
        .strip_prefix("partially correct (")?
        .split_once(')')?;
    let points = i32::from(points.parse::<u16>().ok()?);
    let fits = PARTIAL_BASES
        .map(|base| (base + points) % 256)
        .contains(&code);
    fits.then_some((points.into(), rest))
}

/// A judgement as a testlib checker would give it.
pub(crate) struct Answer {
    status: Status,
    points: Option<f64>,
    /// What a report file holds.
    pub(crate) message: String,
}

impl Answer {
    pub(crate) fn new(judgement: &Judgement, objective: Objective) -> Self {
        let status = match judgement.verdict {
            Verdict::Accepted | Verdict::Partial if objective != Objective::PassFail => POINTS,
            Verdict::Accepted => OK,
            Verdict::PresentationError => MALFORMED,
            verdict if verdict.judges_solver() => WRONG,
            _ => FAILED,
        };
        let points = judgement.score.filter(|_| status == POINTS);
        let score = points.map(|score| format!("{score} ")).unwrap_or_default();
        let message = (score + &plain::line(&judgement.message))
            .trim_end()
            .to_owned();
        Self {
            status,
            points,
            message,
        }
    }

    pub(crate) fn code(&self) -> i32 {
        self.status.code
    }

    /// For standard error.
    pub(crate) fn line(&self) -> String {
        format!("{} {}", self.status.start, self.message)
    }

    /// The report that `-appes` asks for.
    pub(crate) fn xml(&self) -> String {
        let points = self
            .points
            .map(|points| format!(" points = \"{points}\""))
            .unwrap_or_default();
        let name = self.status.name;
        let message = self
            .message
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
        format!(
            "<?xml version=\"1.0\" encoding=\"utf-8\"?><result outcome = \"{name}\"{points}>{message}</result>\n"
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::executor::tool::JUDGING_LIMITS;
    use crate::process::Program;

    fn understood(code: i32, message: &str) -> Judgement {
        let program = Program {
            argv: Vec::new(),
            files: Vec::new(),
        };
        let tool = Tool::command("", program, JUDGING_LIMITS);
        let reply = Reply {
            fault: None,
            code: Some(code),
            message: message.trim().to_owned(),
        };
        read(&tool, &reply, Objective::Max)
            .or_else(ProblemError::into_judgement)
            .unwrap()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn our_answers_read_back_and_only_with_their_own_exit_code(
            kind in 0..5usize, score in 1e-3..1e9f64, message in "[ -~é]{0,40}", other_code in 0..256,
        ) {
            use Verdict::*;
            let verdict = [Accepted, Accepted, WrongAnswer, PresentationError, JudgeError][kind];
            let objective = if kind == 0 { Objective::PassFail } else { Objective::Max };
            let answer = Answer::new(&Judgement::scored(verdict, score, message), objective);
            let back = understood(answer.code(), &answer.line());
            prop_assert_eq!((back.verdict, back.score), (verdict, (kind == 1).then_some(score)));
            if other_code != answer.code() && (kind, other_code) != (3, DIRT.code) {
                prop_assert_eq!(understood(other_code, &answer.line()).verdict, JudgeError);
            }
        }
    }
}
