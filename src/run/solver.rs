//! A contestant: a name in the reports, and a solution for each problem.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::solution::{Kind, Solution};
use super::{RunError, command, vary};
use crate::executor::Executor;
use crate::files;
use crate::model::{Control, Digest, Judgement};
use crate::problem::{Conditions, Flags, Function, Instance, Problem, ProblemError, Trace};
use crate::results::{BUILTIN, SolverInfo};
use crate::submission::Submission;

pub(crate) struct Solver {
    pub(crate) info: SolverInfo,
    /// For the problems that have no entry in `by_problem`.
    general: Option<Arc<Solution>>,
    by_problem: HashMap<String, Arc<Solution>>,
}

impl Solver {
    fn new(name: &str, command: &str, solution: Solution) -> Self {
        let info = SolverInfo {
            name: name.to_owned(),
            command: command.to_owned(),
            digest: Some(solution.digest),
            ..SolverInfo::default()
        };
        Self {
            general: Some(solution.into()),
            ..Self::with_solutions(info, HashMap::new())
        }
    }

    /// One with a solution for each of some problems, by their names. It has no rows on the others.
    pub(super) fn with_solutions(
        info: SolverInfo,
        by_problem: HashMap<String, Arc<Solution>>,
    ) -> Self {
        Self {
            info,
            general: None,
            by_problem,
        }
    }

    /// Stands for a contestant whose programs have yet to be chosen.
    pub(super) fn awaited(info: SolverInfo) -> Self {
        Self {
            info,
            ..Self::submitted(Submission::missing("", String::new()))
        }
    }

    pub(crate) fn builtin() -> Self {
        let solution = Solution::new(Kind::Builtin(Flags::default()), Digest::of(&BUILTIN));
        Self::new(BUILTIN, BUILTIN, solution)
    }

    /// One that runs in this process. `version` changes whenever its answers may.
    pub(crate) fn function(name: &str, version: Digest, function: Box<Function>) -> Self {
        Self::new(
            name,
            "a Rust function",
            Solution::new(Kind::Function(function), version),
        )
    }

    pub(super) fn handed_in(name: &str, outputs: HashMap<(String, String), PathBuf>) -> Self {
        const COMMAND: &str = "handed-in answers";
        Self::new(
            name,
            COMMAND,
            Solution::new(Kind::Answers(outputs), Digest::of(&COMMAND)),
        )
    }

    /// The name and the command in `[NAME=]COMMAND`.
    pub(crate) fn split(argument: &str) -> (&str, &str) {
        let named = argument
            .split_once('=')
            .filter(|(name, _)| !name.contains(char::is_whitespace));
        let (name, command) = named.unwrap_or((argument, argument));
        (name.trim(), command.trim())
    }

    /// Reads `[NAME=]COMMAND`.
    pub(crate) fn parse(argument: &str) -> Result<Self, RunError> {
        let (name, command) = Self::named(argument)?;
        Self::command(name, command)
    }

    /// One solver for each of the `arguments`, and for each point of the grid that it has a place for.
    pub(crate) fn varied(arguments: &[String], axes: &[vary::Axis]) -> Result<Vec<Self>, RunError> {
        let named = arguments.iter().map(|argument| Self::named(argument));
        let variants = vary::grid(named.collect::<Result<Vec<_>, _>>()?, axes)?;
        let solvers = variants.into_iter().map(|variant| {
            let mut solver = Self::command(&variant.name, &variant.command)?;
            solver.info.settings = variant.settings;
            Ok(solver)
        });
        solvers.collect()
    }

    fn named(argument: &str) -> Result<(&str, &str), RunError> {
        let (name, command) = Self::split(argument);
        if name.is_empty() {
            let cause = "it has no name; write COMMAND or NAME=COMMAND".to_owned();
            return Err(RunError::Solver {
                solver: argument.to_owned(),
                cause,
            });
        }
        Ok((name, command))
    }

    pub(crate) fn command(name: &str, command: &str) -> Result<Self, RunError> {
        let (solution, hashes) = command::parse(name, command)?;
        let mut solver = Self::new(name, command, solution);
        solver.info.files = hashes;
        Ok(solver)
    }

    pub(crate) fn submitted(submission: Submission) -> Self {
        let mut info = SolverInfo {
            name: submission.name.clone(),
            command: files::name_of(&submission.source),
            files: command::hashes(&files::list_deep(&submission.source).unwrap_or_default()),
            id: submission.id.clone(),
            late: submission.late,
            notes: submission.notes.clone(),
            ..SolverInfo::default()
        };
        let solution = Solution::submitted(submission);
        info.digest = solution.lasting_digest();
        Self {
            general: Some(solution.into()),
            ..Self::with_solutions(info, HashMap::new())
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.info.name
    }

    pub(super) fn solution(&self, problem: &Problem) -> Option<&Solution> {
        self.own_solution(problem).or(self.general.as_deref())
    }

    /// The one that is for no other problem.
    pub(super) fn own_solution(&self, problem: &Problem) -> Option<&Solution> {
        self.by_problem.get(problem.name()).map(Arc::as_ref)
    }

    pub(super) fn solutions(&self) -> impl Iterator<Item = &Solution> {
        self.general
            .iter()
            .chain(self.by_problem.values())
            .map(Arc::as_ref)
    }

    /// Whether its program for `problem` is in a language that contests give more time and memory.
    pub(crate) fn is_slow(&self, problem: &Problem) -> bool {
        self.solution(problem).is_some_and(Solution::is_slow)
    }

    pub(crate) fn builtin_flags(&self) -> Option<&Flags> {
        match &self.general.as_ref()?.kind {
            Kind::Builtin(flags) => Some(flags),
            _ => None,
        }
    }

    /// What this machine lacks to build one of its programs, once that has been tried.
    pub(crate) fn unavailable(&self) -> Option<&str> {
        self.solutions().filter_map(Solution::unavailable).min()
    }

    /// Refuses a solver that cannot be tried on all of `problems`.
    pub(crate) fn check_against(&self, problems: &[&Problem]) -> Result<(), RunError> {
        let is_no_program = |problem: &Problem| {
            matches!(
                self.solution(problem).map(|it| &it.kind),
                Some(Kind::Answers(_) | Kind::Function(_))
            )
        };
        let mut talking = problems
            .iter()
            .filter(|problem| problem.judge.as_batch().is_none());
        let cause = match self.builtin_flags().map(|flags| flags.check(problems)) {
            Some(Err(error @ ProblemError::Lacks { .. })) => {
                format!("{error}; give one with --solver")
            }
            Some(Err(error)) => error.to_string(),
            _ => match talking.find(|problem| is_no_program(problem)) {
                Some(problem) => format!(
                    "{} is interactive or multi-pass, so it needs a program",
                    problem.name()
                ),
                None => return Ok(()),
            },
        };
        Err(RunError::Solver {
            solver: self.name().to_owned(),
            cause,
        })
    }

    /// Builds the program that it has for every problem, if it has one.
    pub(crate) fn build(&self, executor: &Executor, control: &Control<'_>) -> Result<(), RunError> {
        (self.general.iter())
            .try_for_each(|solution| solution.build(self.name(), executor, control))
    }

    /// Tries it on an input outside any run's rows, and scores it. It must have been built.
    pub(crate) fn attempt(
        &self,
        instance: &Instance<'_>,
        conditions: Conditions<'_>,
    ) -> Result<(Judgement, Trace), RunError> {
        let solution = self
            .solution(instance.problem)
            .ok_or_else(|| RunError::Solver {
                solver: self.name().to_owned(),
                cause: format!("it has no program for {}", instance.problem.name()),
            })?;
        let (judgement, trace) = solution.attempt(instance, None, conditions)?;
        Ok((instance.settings.score_rule.apply(judgement), trace))
    }
}
