//! `checker INPUT OUTPUT`, which prints `Score = N`: the visualisers of heuristic contests.

use regex::Regex;

use super::{CheckerProgram, read_score};
use crate::executor::tool::{Reply, Tool, shortened};
use crate::model::{Judgement, Verdict};
use crate::problem::{Checker, Instance, ProblemError, Trace};

/// What a line with the score looks like: a regular expression with one group, or `Score = N`.
#[derive(Clone, Default)]
pub(crate) struct ScorePattern(pub(crate) Option<Regex>);

impl ScorePattern {
    pub(super) fn find<'a>(&self, line: &'a str) -> Option<&'a str> {
        match &self.0 {
            Some(pattern) => Some(pattern.captures(line)?.get(1)?.as_str()),
            None => line
                .trim()
                .strip_prefix("Score")?
                .trim_start()
                .strip_prefix('='),
        }
    }

    pub(super) fn wanted(&self) -> &str {
        self.0.as_ref().map_or("Score = N", Regex::as_str)
    }

    /// What `tool` says in `reply`. A score of 0 is a rejection.
    pub(crate) fn read(&self, tool: &Tool, reply: &Reply) -> Result<Judgement, ProblemError> {
        if reply.code != Some(0) {
            return Err(tool.failure(reply.exit_status(), &reply.message));
        }
        let mut lines = Vec::from_iter(reply.message.lines());
        // The last one counts, as a complaint before it may quote the solver.
        let found = lines
            .iter()
            .enumerate()
            .rev()
            .find_map(|(at, line)| Some((at, self.find(line)?)));
        let Some((at, value)) = found else {
            let wanted = self.wanted();
            return Err(tool.failure(format!("it printed no line `{wanted}`"), &reply.message));
        };
        let score = read_score(value)?;
        if score > 0.0 || lines.len() > 1 {
            lines.remove(at);
        }
        let message = shortened(&lines.join("\n"));
        Ok(match score > 0.0 {
            true => Judgement::scored(Verdict::Accepted, score, message),
            false => Judgement::new(Verdict::WrongAnswer, message),
        })
    }
}

pub(crate) struct ScoreLineChecker(pub(crate) CheckerProgram, pub(crate) ScorePattern);

impl Checker for ScoreLineChecker {
    fn check(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        _: &[u8],
        trace: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        let files = [("input", instance.text()), ("output", output)];
        self.1
            .read(&self.0.tool, &self.0.ask_about(&files, &[], trace)?)
    }

    fn takes_answer(&self) -> bool {
        false
    }
}
