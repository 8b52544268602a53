//! Kattis's `validator INPUT ANSWER FEEDBACK_DIR/ < OUTPUT`, both ways: understanding one, and
//! answering as one.

use std::path::{Path, PathBuf};

use super::{CheckerProgram, read_score};
use crate::executor::CallFolder;
use crate::executor::tool::{Reply, Tool, shortened};
use crate::model::{Judgement, Objective, Verdict};
use crate::problem::judge::{
    Convention, Conversation, Interactive, Interactor, MultiPass, Part, Parts, PassChecker, Passes,
};
use crate::problem::{Attempt, Checker, Instance, Judge, ProblemError, Trace};
use crate::process::{Job, Rules};
use crate::{files, plain};

pub(crate) const ACCEPT: i32 = 42;
pub(crate) const REJECT: i32 = 43;

const JUDGE_MESSAGE: &str = "judgemessage.txt";

const NEXT_PASS: &str = "nextpass.in";
const SCORE: &str = "score.txt";

/// With the flags that come before a case's own.
pub(crate) struct KattisChecker(pub(crate) CheckerProgram, pub(crate) Vec<String>);

impl Checker for KattisChecker {
    fn check(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        answer: &[u8],
        trace: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        let call = Call::new(&self.0.tool, &self.1, instance, answer)?;
        let checked = call.check(output);
        self.0.take_picture(call.folder.path(), trace);
        checked
    }

    fn takes_answer(&self) -> bool {
        true
    }

    fn part(&self) -> Option<Part<'_>> {
        Some(Part::Program(
            &self.0.tool,
            Convention::Kattis {
                flags: self.1.clone(),
            },
        ))
    }
}

/// The judge of an interactive problem, with the most `passes` if it is multi-pass too.
pub(crate) fn interactive(tool: Tool, flags: Vec<String>, passes: Option<u32>) -> Box<dyn Judge> {
    let validator = Box::new(OutputValidator {
        tool,
        flags,
        is_interactive: true,
    });
    match passes {
        None => Box::new(Interactive {
            interactor: validator,
            checker: None,
        }),
        Some(most) => Box::new(MultiPass {
            checker: validator,
            most,
        }),
    }
}

pub(crate) fn multi_pass(tool: Tool, flags: Vec<String>, passes: u32) -> Box<dyn Judge> {
    Box::new(MultiPass {
        checker: Box::new(OutputValidator {
            tool,
            flags,
            is_interactive: false,
        }),
        most: passes,
    })
}

struct OutputValidator {
    tool: Tool,
    flags: Vec<String>,
    is_interactive: bool,
}

impl OutputValidator {
    fn call(&self, instance: &Instance<'_>) -> Result<Call, ProblemError> {
        Call::new(&self.tool, &self.flags, instance, &instance.answer()?)
    }
}

impl Interactor for OutputValidator {
    fn converse(
        &self,
        instance: &Instance<'_>,
        solver: &Job<'_>,
        transcript: bool,
    ) -> Result<Conversation, ProblemError> {
        self.call(instance)?.converse(solver, transcript)
    }

    fn part(&self) -> Option<Part<'_>> {
        Some(Part::Program(
            &self.tool,
            Convention::Kattis {
                flags: self.flags.clone(),
            },
        ))
    }
}

impl PassChecker for OutputValidator {
    fn begin<'a>(
        &'a self,
        instance: &'a Instance<'a>,
    ) -> Result<Box<dyn Passes + 'a>, ProblemError> {
        Ok(Box::new(Calls {
            call: self.call(instance)?,
            instance,
            is_interactive: self.is_interactive,
        }))
    }

    fn parts(&self) -> Option<Parts<'_>> {
        Some(match self.is_interactive {
            true => Parts {
                interactor: self.part(),
                ..Parts::default()
            },
            false => Parts {
                checker: self.part(),
                ..Parts::default()
            },
        })
    }
}

/// The calls for one case, which share a feedback folder.
struct Calls<'a> {
    call: Call,
    instance: &'a Instance<'a>,
    is_interactive: bool,
}

impl Passes for Calls<'_> {
    fn pass(&self, input: &[u8], attempt: &mut Attempt<'_>) -> Result<Judgement, ProblemError> {
        crate::process::with_room(|| fs_err::write(&self.call.folder.paths[0], input))?;
        if self.is_interactive {
            return attempt.converse(self.instance, |solver, transcript| {
                self.call.converse(solver, transcript)
            });
        }
        match attempt.run(self.instance, input)? {
            Some(failure) => Ok(failure),
            None => self
                .call
                .check(attempt.trace.output.as_deref().unwrap_or_default()),
        }
    }

    fn take_next_input(&self) -> Result<Option<Vec<u8>>, ProblemError> {
        let next = self.call.file(NEXT_PASS)?;
        if next.is_some() {
            fs_err::remove_file(self.call.feedback.join(NEXT_PASS))?;
        }
        Ok(next)
    }
}

/// A call of an output validator, with the files that it is given and leaves.
struct Call {
    /// With all its arguments.
    tool: Tool,
    folder: CallFolder,
    feedback: PathBuf,
}

impl Call {
    fn new(
        tool: &Tool,
        flags: &[String],
        instance: &Instance<'_>,
        answer: &[u8],
    ) -> Result<Self, ProblemError> {
        // The format requires the slash.
        let files = [
            ("input", instance.text()),
            ("answer", answer),
            ("feedback/", &[]),
        ];
        let folder = CallFolder::with(&files)?;
        let feedback = folder.paths[2].clone();
        let tool = tool
            .with(&folder.paths)
            .with(flags)
            .with(&instance.settings.checker_args);
        Ok(Self {
            tool,
            folder,
            feedback,
        })
    }

    fn check(&self, output: &[u8]) -> Result<Judgement, ProblemError> {
        self.read(&self.tool.ask(output, Some(self.folder.path()))?)
    }

    fn converse(&self, solver: &Job<'_>, transcript: bool) -> Result<Conversation, ProblemError> {
        let folder = Some(self.folder.path());
        let rules = Rules {
            accepting: &[ACCEPT],
            transcript,
        };
        let dialogue = self.tool.converse(solver, self.folder.path(), rules)?;
        let reply = self
            .tool
            .reply(&dialogue.judge, &dialogue.judge.stderr, folder);
        Ok(Conversation {
            judgement: reply
                .map_err(Into::into)
                .and_then(|reply| self.read(&reply)),
            dialogue,
            output: Vec::new(),
        })
    }

    fn file(&self, name: &str) -> Result<Option<Vec<u8>>, ProblemError> {
        let path = self.feedback.join(name);
        match path.metadata() {
            Ok(file) if file.len() > self.tool.limits.output => Err(self
                .tool
                .failure(format!("its {name} is over the output limit"), "")),
            Ok(file) if file.is_file() => Ok(Some(files::read(&path)?)),
            _ => Ok(None),
        }
    }

    fn text(&self, name: &str) -> Result<Option<String>, ProblemError> {
        Ok(self
            .file(name)?
            .map(|bytes| gradebench_checkers::decode(&bytes).trim().to_owned()))
    }

    fn read(&self, reply: &Reply) -> Result<Judgement, ProblemError> {
        let for_team = self.text("teammessage.txt")?;
        let said = [
            &self.text(JUDGE_MESSAGE)?,
            &for_team,
            &self.text("judgeerror.txt")?,
        ];
        let mut said = said.into_iter().flatten().chain([&reply.message]);
        let message = said
            .find(|message| !message.is_empty())
            .map_or("", String::as_str);
        let judgement = |verdict| Judgement {
            feedback: Some(shortened(for_team.as_deref().unwrap_or_default())),
            ..Judgement::new(verdict, shortened(message))
        };
        match reply.code {
            Some(ACCEPT) => {}
            Some(REJECT) => return Ok(judgement(Verdict::WrongAnswer)),
            _ => {
                let what = format!("{}, and it must exit with 42 or 43", reply.exit_status());
                let more = if message == reply.message {
                    ""
                } else {
                    &reply.message
                };
                return Err(self.tool.failure(what, &format!("{message}\n{more}")));
            }
        }
        let stated = |name| self.text(name)?.map(|score| read_score(&score)).transpose();
        match (stated(SCORE)?, stated("score_multiplier.txt")?) {
            (Some(_), Some(_)) => Err(self
                .tool
                .failure("it wrote both score.txt and score_multiplier.txt", "")),
            (score, multiplier) => Ok(Judgement {
                score,
                multiplier,
                ..judgement(Verdict::Accepted)
            }),
        }
    }
}

/// Leaves `judgement` in the folder `feedback`, and gives the exit code; None for a judge error.
pub(crate) fn answer(
    judgement: &Judgement,
    objective: Objective,
    feedback: &Path,
) -> std::io::Result<Option<i32>> {
    let write = |name, text: &str| fs_err::write(feedback.join(name), format!("{text}\n"));
    if !judgement.message.is_empty() {
        write(JUDGE_MESSAGE, &plain::line(&judgement.message))?;
    }
    Ok(match (judgement.verdict, judgement.score) {
        (Verdict::Accepted | Verdict::Partial, Some(score)) if objective != Objective::PassFail => {
            write(SCORE, &score.to_string())?;
            Some(ACCEPT)
        }
        (Verdict::Accepted, _) => Some(ACCEPT),
        (verdict, _) => verdict.judges_solver().then_some(REJECT),
    })
}
