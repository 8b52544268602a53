//! The solvers of a run: built in, commands, submissions and handed-in answers.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gradebench_solvers::{Control, Progress};

use super::RunError;
use crate::problem::{Problem, SolveOptions};
use crate::process::{Program, Sandbox};
use crate::results::SolverInfo;
use crate::submission::{Built, Submission};
use crate::{files, plain};

const BUILTIN: &str = "builtin";

pub(crate) struct Entrant {
    pub(super) info: SolverInfo,
    pub(super) slow_language: bool,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Builtin(SolveOptions),
    Command(Program),
    /// Once built: the program, or the compiler's words.
    Submission(Submission, OnceLock<Result<Built, String>>),
    /// Output files, by the position of their case.
    Answers(HashMap<u64, PathBuf>),
}

impl Entrant {
    pub(crate) fn builtin() -> Self {
        Self::new(BUILTIN, BUILTIN, Kind::Builtin(SolveOptions::default()))
    }

    pub(super) fn new(name: &str, command: &str, kind: Kind) -> Self {
        let (name, command) = (name.to_owned(), command.to_owned());
        Self {
            info: SolverInfo {
                name,
                command,
                ..SolverInfo::default()
            },
            slow_language: false,
            kind,
        }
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
        let (name, command) = Self::split(argument);
        let refuse = |cause: &str| RunError::Solver {
            solver: argument.to_owned(),
            cause: cause.to_owned(),
        };
        if name.is_empty() {
            return Err(refuse("it has no name; write COMMAND or NAME=COMMAND"));
        }
        if let Some([first, flags @ ..]) = shlex::split(command).as_deref()
            && first == BUILTIN
        {
            let options = SolveOptions::parse(flags).map_err(|error| {
                let words = error.to_string();
                let cause = words
                    .split("\n\n")
                    .next()
                    .unwrap_or_default()
                    .trim_start_matches("error: ");
                refuse(&format!(
                    "{cause}; it takes the flags of `gradebench solve`"
                ))
            })?;
            if options.count {
                return Err(refuse("--count gives no answer to judge"));
            }
            return Ok(Self::new(name, command, Kind::Builtin(options)));
        }
        let here = std::env::current_dir().unwrap_or_default();
        let program = Program::parse(command, &here).map_err(|source| RunError::Command {
            solver: name.to_owned(),
            source,
        })?;
        // A folder on a command line is as likely a place to write as a part of the solver.
        let files = hashes(program.files.iter().filter(|path| path.is_file()));
        let mut entrant = Self::new(name, command, Kind::Command(program));
        entrant.info.files = files;
        Ok(entrant)
    }

    pub(crate) fn submitted(submission: Submission) -> Self {
        let files = hashes(&files::list_deep(&submission.source).unwrap_or_default());
        let (name, command) = (submission.name.clone(), files::name_of(&submission.source));
        Self {
            info: SolverInfo {
                name,
                command,
                files,
                ..SolverInfo::default()
            },
            slow_language: submission.slow_language,
            kind: Kind::Submission(submission, OnceLock::new()),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.info.name
    }

    pub(super) fn builtin_options(&self) -> Option<&SolveOptions> {
        match &self.kind {
            Kind::Builtin(options) => Some(options),
            _ => None,
        }
    }

    /// The file that was handed in for the case at `position`.
    pub(super) fn answer(&self, position: u64) -> Option<&Path> {
        match &self.kind {
            Kind::Answers(files) => files.get(&position).map(PathBuf::as_path),
            _ => None,
        }
    }

    /// `case_digest` joined with that of the handed-in answer, if there is one.
    pub(super) fn files_digest(&self, position: u64, case_digest: u64) -> u64 {
        case_digest
            ^ self
                .answer(position)
                .map_or(0, |path| files::digest(path).rotate_left(2))
    }

    pub(super) fn check_against(&self, problems: &[&Arc<dyn Problem>]) -> Result<(), RunError> {
        let Some(options) = self.builtin_options() else {
            return Ok(());
        };
        let refuse = |cause| RunError::Solver {
            solver: self.name().to_owned(),
            cause,
        };
        let has_no_solver = |problem: &dyn Problem| {
            problem.facts().folder.is_some() && problem.reference().is_none()
        };
        if let Some(problem) = problems
            .iter()
            .find(|problem| has_no_solver(problem.as_ref()))
        {
            let name = problem.facts().name();
            return Err(refuse(format!(
                "{name} has no reference solver; give one with --solver"
            )));
        }
        let names = Vec::from_iter(problems.iter().map(|problem| problem.facts().name()));
        options
            .check_against(&names)
            .map_err(|error| refuse(error.to_string()))
    }

    pub(super) fn build(
        &self,
        sandbox: Option<&Sandbox>,
        control: &Control<'_>,
    ) -> Result<(), RunError> {
        if let Kind::Submission(submission, built) = &self.kind {
            let task = format!("building {}", self.name());
            (control.progress)(Progress::Working {
                task: &task,
                done: None,
            });
            let outcome = submission.build(sandbox)?.map_err(|why| why.to_string());
            // The cause may be this machine's, such as a compiler that is not installed.
            if let Err(words) = &outcome {
                let warning = format!(
                    "{} did not build: {}",
                    self.name(),
                    plain::brief(words, 120)
                );
                (control.progress)(Progress::Warning(&warning));
            }
            let _ = built.set(outcome);
        }
        Ok(())
    }
}

/// Hashes by file name, which stay the same when the whole project moves.
///
/// A file that cannot be read has none. That is for its own solver to fail on, not the run.
fn hashes<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> BTreeMap<String, String> {
    let mut hashes = BTreeMap::new();
    for path in paths {
        let mut name = files::name_of(path);
        while hashes.contains_key(&name) {
            name += "'";
        }
        hashes.extend(files::hash(path).map(|hash| (name, files::show_hash(hash))));
    }
    hashes
}
