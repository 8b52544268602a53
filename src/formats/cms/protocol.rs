//! How CMS and task-maker call a checker and a validator, and what they do without a checker.

use crate::executor::CallFolder;
use crate::executor::tool::{Tool, shortened, with_message};
use crate::model::{Judgement, Verdict};
use crate::problem::judge::{Convention, Part};
use crate::problem::{Checker, Instance, ProblemError, Trace, Validator, text};
use crate::process::{Outcome, Scratch};
use crate::{files, plain};

const VALIDATED_FILE: &str = "tm_validation_file";

/// `checker INPUT ANSWER OUTPUT`
pub(super) struct CmsChecker(pub(super) Tool);

impl Checker for CmsChecker {
    fn check(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        answer: &[u8],
        _: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        let given = [
            ("input", instance.text()),
            ("correct_output", answer),
            ("test_output", output),
        ];
        let folder = CallFolder::with(&given)?;
        let tool = self.0.with(given.map(|(name, _)| name));
        read(&tool, tool.run(&[], Some(folder.path()), &[])?)
    }

    fn takes_answer(&self) -> bool {
        true
    }

    fn part(&self) -> Option<Part<'_>> {
        Some(Part::Program(&self.0, Convention::Cms))
    }
}

/// A checker or a manager prints a score from 0 to 1, and its message on standard error.
pub(super) fn read(tool: &Tool, outcome: Outcome) -> Result<Judgement, ProblemError> {
    let message = String::from_utf8_lossy(&outcome.stderr).trim().to_owned();
    let printed = String::from_utf8_lossy(&tool.product(outcome)?).into_owned();
    // CMS shows a contestant the first line alone.
    let feedback = match message.lines().next().unwrap_or_default().trim() {
        "translate:success" => "Output is correct",
        "translate:partial" => "Output is partially correct",
        "translate:wrong" => "Output is not correct",
        line => line,
    };
    let rest = message.split_once('\n').map_or("", |(_, rest)| rest);
    let said = shortened(&format!("{feedback} {rest}"));
    let judgement = match text::number(
        printed
            .trim()
            .lines()
            .next()
            .unwrap_or_default()
            .trim()
            .as_bytes(),
    ) {
        Some(0.0) => Judgement::new(Verdict::WrongAnswer, said),
        Some(1.0) => Judgement::new(Verdict::Accepted, said),
        Some(score) if (0.0..1.0).contains(&score) => {
            Judgement::scored(Verdict::Partial, score, said)
        }
        _ => {
            let what = format!(
                "it must print a score from 0 to 1, and printed `{}`",
                plain::brief(printed.trim(), 60)
            );
            return Err(tool.failure(what, &message));
        }
    };
    Ok(Judgement {
        feedback: Some(shortened(feedback)),
        ..judgement
    })
}

/// Each line must have the same tokens as the answer's. Empty lines at the end do not count.
pub(super) struct WhiteDiff;

impl Checker for WhiteDiff {
    fn check(
        &self,
        _: &Instance<'_>,
        output: &[u8],
        answer: &[u8],
        _: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        fn tokens(line: Option<&[u8]>) -> impl Iterator<Item = &[u8]> {
            let parts = line
                .unwrap_or_default()
                .split(|byte| byte.is_ascii_whitespace() || *byte == 0x0b);
            parts.filter(|token| !token.is_empty())
        }
        let [mut answer, mut output] =
            [answer, output].map(|text| text.split(|&byte| byte == b'\n').fuse());
        let lines = std::iter::from_fn(|| {
            Some([answer.next(), output.next()]).filter(|both| *both != [None; 2])
        });
        let mut lines = (1..).zip(lines);
        let Some((number, both)) =
            lines.find(|(_, [answer, output])| tokens(*answer).ne(tokens(*output)))
        else {
            return Ok(Judgement::new(Verdict::Accepted, ""));
        };
        let [expected, found] = both.map(|line| match line {
            Some(line) => format!(
                "`{}`",
                plain::brief(String::from_utf8_lossy(line).trim(), 60)
            ),
            None => "the end of the output".to_owned(),
        });
        Ok(Judgement::new(
            Verdict::WrongAnswer,
            format!("line {number}: expected {expected}, found {found}"),
        ))
    }

    fn takes_answer(&self) -> bool {
        true
    }

    fn part(&self) -> Option<Part<'_>> {
        Some(Part::WhiteDiff)
    }
}

/// `validator FILE SUBTASK`, which exits with 0 for a valid input.
pub(super) struct CmsValidator(pub(super) Tool);

impl Validator for CmsValidator {
    fn validate(&self, instance: &Instance<'_>) -> Result<(), ProblemError> {
        let run = || {
            let folder = Scratch::new()?;
            files::write(&folder.path().join(VALIDATED_FILE), instance.text())?;
            // An input that is not the task's own is in no subtask, which is said by 0.
            let args = &instance.settings.validator_args;
            let mut tool = self
                .0
                .with([VALIDATED_FILE, args.first().map_or("0", String::as_str)]);
            if let [subtask, name, case] = &args[..] {
                let from_zero = subtask
                    .parse()
                    .map_or(0, |number: usize| number.saturating_sub(1));
                let variables = [
                    "env".to_owned(),
                    format!("TM_SUBTASK={from_zero}"),
                    format!("TM_SUBTASK_NAME={name}"),
                    format!("TM_TESTCASE={case}"),
                ];
                tool.executable
                    .program
                    .argv
                    .splice(..0, variables.map(Into::into));
            }
            let outcome =
                tool.run_merged(&[], Some(folder.path()), &tool.executable.working_files())?;
            let reply = tool.reply(&outcome, &outcome.stdout, Some(folder.path()))?;
            let refusal = format!("refused by {} ({})", tool.role, reply.exit_status());
            match reply.fault {
                None => Ok(Vec::new()),
                Some(_) => Err(ProblemError::Malformed(with_message(
                    refusal,
                    &reply.message,
                ))),
            }
        };
        self.0.once(&instance.cache_key(), run).map(drop)
    }

    fn part(&self) -> Option<Part<'_>> {
        Some(Part::Program(&self.0, Convention::Cms))
    }
}
