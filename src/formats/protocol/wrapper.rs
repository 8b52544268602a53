//! A tester that starts the solver itself and prints `Score = N`, as AtCoder's and Topcoder's do.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicBool, Ordering};

use super::score_line::ScorePattern;
use crate::executor::CallFolder;
use crate::executor::tool::{Reply, Tool, shortened, with_message};
use crate::model::{Judgement, Verdict};
use crate::plain;
use crate::problem::judge::{Conversation, Interactor};
use crate::problem::{Instance, ProblemError};
use crate::process::{Connector, Dialogue, Job, Rules};
use crate::template::Template;

pub(crate) const SOLVER: &str = "solver";
pub(crate) const PLACEHOLDERS: [&str; 3] = [SOLVER, "input", "seed"];

pub(crate) struct Wrapper {
    tool: Tool,
    /// For each of the command's.
    args: Vec<Template>,
    pattern: ScorePattern,
    /// Whether it has been seen to print its score on standard output, where it may also repeat
    /// the solver's lines. Those must then be known, or a solver could print its own score.
    needs_transcript: AtomicBool,
}

impl Wrapper {
    pub(crate) fn new(tool: Tool, args: Vec<Template>, pattern: ScorePattern) -> Self {
        Self {
            tool,
            args,
            pattern,
            needs_transcript: AtomicBool::new(false),
        }
    }

    fn has_score(&self, text: &[u8]) -> bool {
        String::from_utf8_lossy(text)
            .lines()
            .any(|line| self.pattern.find(line).is_some())
    }

    /// Its standard error, and the scores on its standard output that the solver did not print.
    fn without_solvers_scores(&self, dialogue: &Dialogue) -> Vec<u8> {
        let [solver, stdout] =
            [&dialogue.solver.stdout, &dialogue.judge.stdout].map(|it| String::from_utf8_lossy(it));
        let score = |line| self.pattern.find(line).map(str::trim);
        let claimed = HashSet::<&str>::from_iter(solver.lines().filter_map(score));
        let mut said = dialogue.judge.stderr.trim_ascii_end().to_vec();
        for line in stdout.lines() {
            if score(line).is_some_and(|score| !claimed.contains(score)) {
                said.push(b'\n');
                said.extend(line.bytes());
            }
        }
        said
    }

    /// Testers reject in three ways: a score of 0 with any exit code, Topcoder's -1, or no score.
    fn read(&self, reply: &Reply) -> Result<Judgement, ProblemError> {
        let score = (reply.message.lines().rev()).find_map(|line| self.pattern.find(line));
        let message = match (score.map(|score| score.trim().parse::<f64>()), reply.code) {
            (Some(Ok(0.0 | -1.0)), Some(_)) => shortened(&reply.message),
            (None, Some(0)) => {
                let what = format!("the tester printed no `{}`", self.pattern.wanted());
                with_message(what, &reply.message)
            }
            _ => return self.pattern.read(&self.tool, reply),
        };
        Ok(Judgement::new(Verdict::WrongAnswer, message))
    }

    fn run(
        &self,
        instance: &Instance<'_>,
        solver: &Job<'_>,
        transcript: bool,
    ) -> Result<Dialogue, ProblemError> {
        let connector = Connector::new()?;
        // One path serves a tester that takes a command's arguments and one that takes a string.
        let command = plain::shell_command(connector.argv.iter().map(|arg| arg.to_string_lossy()));
        let script = format!("#!/bin/sh\nexec {command}\n");
        let folder = CallFolder::with(&[(SOLVER, script.as_bytes()), ("input", instance.text())])?;
        let paths = &folder.paths;
        fs_err::set_permissions(&paths[0], PermissionsExt::from_mode(0o700))?;
        let seed = instance.seed.map(|seed| seed.to_string());
        let values = [paths[0].to_str(), paths[1].to_str(), seed.as_deref()];
        let value = |name: &str| values[PLACEHOLDERS.iter().position(|&known| known == name)?];
        let mut tool = self.tool.clone();
        for (arg, template) in tool
            .executable
            .program
            .argv
            .iter_mut()
            .zip(&self.args)
            .filter(|(_, template)| template.has_braces())
        {
            if let Some(name) = template.placeholders().find(|name| value(name).is_none()) {
                return Err(ProblemError::Unsupported(format!(
                    "the interactor's command has {{{name}}}, and this case has none"
                )));
            }
            *arg = template.fill(value).into();
        }
        let rules = Rules {
            accepting: &[0],
            transcript,
        };
        Ok(tool.wrap(solver, &connector, (instance.text(), folder.path()), rules)?)
    }
}

impl Interactor for Wrapper {
    fn converse(
        &self,
        instance: &Instance<'_>,
        solver: &Job<'_>,
        transcript: bool,
    ) -> Result<Conversation, ProblemError> {
        let mut dialogue = self.run(
            instance,
            solver,
            transcript || self.needs_transcript.load(Ordering::Relaxed),
        )?;
        let is_on_stdout = |dialogue: &Dialogue| {
            !self.has_score(&dialogue.judge.stderr) && self.has_score(&dialogue.judge.stdout)
        };
        if is_on_stdout(&dialogue) && dialogue.transcript.is_none() {
            self.needs_transcript.store(true, Ordering::Relaxed);
            dialogue = self.run(instance, solver, true)?;
        }
        let said = match is_on_stdout(&dialogue) {
            true => self.without_solvers_scores(&dialogue),
            false => dialogue.judge.stderr.clone(),
        };
        let judgement = self
            .tool
            .reply(&dialogue.judge, &said, None)
            .map_err(Into::into)
            .and_then(|reply| match dialogue.solver_started {
                true => self.read(&reply),
                false => Err(self
                    .tool
                    .failure("it never started {solver}", &reply.message)),
            });
        let output = std::mem::take(&mut dialogue.judge.stdout);
        Ok(Conversation {
            dialogue,
            judgement,
            output,
        })
    }
}
