//! The solvers of a run: built in, commands, submissions and handed-in answers.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::watch::Watch;
use super::{Axis, RunError, vary};
use crate::dataset::PlannedCase;
use crate::executor::{Executable, Executor, Trust};
use crate::model::{Control, Digest, Judgement, Size, Verdict};
use crate::problem::{self, Conditions, Flags, Instance, Problem, Trace};
use crate::process::{CommandError, Program, Snapshot};
use crate::results::SolverInfo;
use crate::submission::{NotBuilt, Submission};
use crate::{files, plain};

const BUILTIN: &str = "builtin";

pub(crate) struct Solver {
    pub(crate) info: SolverInfo,
    pub(crate) slow_language: bool,
    kind: Kind,
    built: OnceLock<Result<Executable, NotBuilt>>,
    /// The files that it is run or built from.
    watch: Watch,
}

enum Kind {
    Builtin(Flags),
    /// A native program runs from a copy, so that it may be rebuilt meanwhile.
    Command(Program, Option<Snapshot>),
    Submission(Box<Submission>),
    /// Output files, by the dataset and the name of their case.
    Answers(HashMap<(String, String), PathBuf>),
}

impl Solver {
    fn new(name: &str, command: &str, kind: Kind) -> Self {
        let info = SolverInfo {
            name: name.to_owned(),
            command: command.to_owned(),
            digest: Some(Digest::of(&command)),
            ..SolverInfo::default()
        };
        Self {
            info,
            slow_language: false,
            kind,
            built: OnceLock::new(),
            watch: Watch::default(),
        }
    }

    pub(crate) fn builtin() -> Self {
        Self::new(BUILTIN, BUILTIN, Kind::Builtin(Flags::default()))
    }

    pub(crate) fn handed_in(name: &str, outputs: HashMap<(String, String), PathBuf>) -> Self {
        Self::new(name, "handed-in answers", Kind::Answers(outputs))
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
    pub(crate) fn varied(arguments: &[String], axes: &[Axis]) -> Result<Vec<Self>, RunError> {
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
        let refuse = |cause: String| RunError::Solver {
            solver: name.to_owned(),
            cause,
        };
        if let Some([first, flags @ ..]) = shlex::split(command).as_deref()
            && first == BUILTIN
        {
            let flags = Flags::parse(flags).map_err(|error| refuse(error.to_string()))?;
            return Ok(Self::new(name, command, Kind::Builtin(flags)));
        }
        let program = Program::parse(command, &std::env::current_dir()?).map_err(|error| match &error {
            CommandError::NotFound(first) if name != command && command.contains(' ') || first.contains('=') => {
                let assignments = if first.contains('=') { String::new() } else { format!("{name}=") };
                let example = plain::shell_command([format!("env {assignments}{command}")]);
                refuse(format!("{error}; the text before `=` names the solver, so to set a variable write --solver {example}"))
            }
            _ => refuse(error.to_string()),
        })?;
        // A folder on a command line is as likely a place to write as a part of the solver.
        let mut paths = Vec::from_iter(program.files.iter().filter(|path| path.is_file()).cloned());
        add_imported(&mut paths);
        let before = Watch::of(paths.first());
        let (hashes, snapshot) = (hashes(&paths), program.snapshot());
        before.check()?;
        let is_log = |path: &&PathBuf| {
            files::has_extension(path, "log") || path.metadata().is_ok_and(|file| file.len() == 0)
        };
        let watch = Watch::of(
            paths
                .iter()
                .skip(usize::from(snapshot.is_some()))
                .filter(|path| !is_log(path)),
        );
        let mut solver = Self {
            watch,
            ..Self::new(name, command, Kind::Command(program, snapshot))
        };
        solver.info.digest = Some(Digest::of(&(command, &hashes)));
        solver.info.files = hashes;
        Ok(solver)
    }

    pub(crate) fn submitted(submission: Submission) -> Self {
        let watch = Watch::of(&submission.files());
        let info = SolverInfo {
            name: submission.name.clone(),
            command: files::name_of(&submission.source),
            files: hashes(&files::list_deep(&submission.source).unwrap_or_default()),
            digest: Some(submission.digest()),
            id: submission.id.clone(),
            late: submission.late,
            notes: submission.notes.clone(),
            ..SolverInfo::default()
        };
        Self {
            info,
            slow_language: submission.slow_language,
            kind: Kind::Submission(submission.into()),
            built: OnceLock::new(),
            watch,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.info.name
    }

    pub(crate) fn builtin_flags(&self) -> Option<&Flags> {
        match &self.kind {
            Kind::Builtin(flags) => Some(flags),
            _ => None,
        }
    }

    /// What this machine lacks to build it, once that has been tried.
    pub(crate) fn unavailable(&self) -> Option<&str> {
        match self.built.get()? {
            Err(NotBuilt::Unavailable(cause)) => Some(cause),
            _ => None,
        }
    }

    /// The file that it handed in for a case.
    pub(crate) fn output_file(&self, planned: &PlannedCase<'_>) -> Option<&Path> {
        match &self.kind {
            Kind::Answers(files) => files
                .get(&(planned.dataset.to_owned(), planned.case.name.clone()))
                .map(PathBuf::as_path),
            _ => None,
        }
    }

    pub(crate) fn hands_in(&self) -> bool {
        matches!(self.kind, Kind::Answers(_))
    }

    /// Its part of a row's grounds.
    pub(crate) fn digest(&self, planned: &PlannedCase<'_>) -> Digest {
        let own = self.info.digest.unwrap_or_default();
        match (&self.kind, &planned.series.problem.reference) {
            (Kind::Answers(_), _) => self
                .output_file(planned)
                .map(files::digest)
                .unwrap_or_default(),
            (Kind::Builtin(_), Some(reference)) => Digest(own.0 ^ reference.digest().0),
            _ => own,
        }
    }

    pub(crate) fn check_against(&self, problems: &[&Problem]) -> Result<(), RunError> {
        let refuse = |cause| RunError::Solver {
            solver: self.name().to_owned(),
            cause,
        };
        match &self.kind {
            Kind::Builtin(flags) => flags.check(problems).map_err(|error| match error {
                problem::ProblemError::Lacks { .. } => {
                    refuse(format!("{error}; give one with --solver"))
                }
                _ => refuse(error.to_string()),
            }),
            Kind::Answers(_) => match problems
                .iter()
                .find(|problem| problem.judge.as_batch().is_none())
            {
                Some(problem) => Err(refuse(format!(
                    "{} is interactive or multi-pass, so it needs a program",
                    problem.name()
                ))),
                None => Ok(()),
            },
            Kind::Command(..) | Kind::Submission(..) => Ok(()),
        }
    }

    /// None unless it is a program.
    pub(crate) fn trust(&self) -> Option<Trust> {
        match self.kind {
            Kind::Command(..) => Some(Trust::Own),
            Kind::Submission(_) => Some(Trust::Untrusted),
            _ => None,
        }
    }

    pub(crate) fn build(&self, executor: &Executor, control: &Control<'_>) -> Result<(), RunError> {
        let built = match &self.kind {
            _ if self.built.get().is_some() => return Ok(()),
            Kind::Command(program, snapshot) => Ok(
                executor.command(snapshot.as_ref().map_or(program, |it| &it.program).clone())?
            ),
            Kind::Submission(submission) => {
                control.working(format!("building {}", self.name()));
                let built = executor.build(submission)?;
                self.watch.check()?;
                built
            }
            _ => return Ok(()),
        };
        if let Err(NotBuilt::Refused(error)) = &built {
            control.warn(format!(
                "{} did not build: {}",
                self.name(),
                plain::brief(&error.summary, 120)
            ));
        }
        let _ = self.built.set(built);
        Ok(())
    }

    /// Has the problem's judge try it. `planned` picks among handed-in answers.
    pub(crate) fn attempt(
        &self,
        instance: &Instance<'_>,
        planned: Option<&PlannedCase<'_>>,
        conditions: Conditions<'_>,
    ) -> Result<(Judgement, Trace), RunError> {
        let not_run =
            |verdict, message: &str| Ok((Judgement::new(verdict, message), Trace::default()));
        let output;
        let solver = match &self.kind {
            Kind::Builtin(flags) => problem::Solver::Reference(flags),
            Kind::Command(..) | Kind::Submission(_) => {
                match self.built.get().expect("it was built beforehand") {
                    Ok(built) => problem::Solver::Program(built),
                    Err(NotBuilt::Refused(error)) => {
                        let mut trace = Trace::default();
                        trace.stderr = error.output.clone().into_bytes();
                        return Ok((Judgement::new(Verdict::CompileError, &error.summary), trace));
                    }
                    Err(NotBuilt::Missing(reason)) => return not_run(Verdict::Missing, reason),
                    Err(NotBuilt::Unavailable(cause)) => {
                        return Err(RunError::Unavailable(cause.clone()));
                    }
                }
            }
            Kind::Answers(_) => {
                let Some(file) = planned.and_then(|planned| self.output_file(planned)) else {
                    return not_run(Verdict::Missing, "no output file was handed in");
                };
                let (size, limit) = (
                    file.metadata().map_or(0, |found| found.len()),
                    Size(conditions.limits.output),
                );
                if size > limit.0 {
                    let message = format!(
                        "the file has {size} bytes, over the limit of {limit}; raise it with --output-limit"
                    );
                    return not_run(Verdict::OutputLimit, &message);
                }
                output = match files::read(file) {
                    Ok(output) => output,
                    Err(error) => return not_run(Verdict::Missing, &error.to_string()),
                };
                problem::Solver::Output(&output)
            }
        };
        let attempted = instance.attempt(solver, conditions);
        // What an interrupt cut short is not the solver's result.
        if conditions.control.is_stopped() {
            return Err(RunError::Interrupted);
        }
        if let Kind::Command(..) = self.kind {
            self.watch.check()?;
        }
        Ok(attempted?)
    }
}

/// Adds the files beside a script that have its extension and that it mentions: it may import them.
fn add_imported(paths: &mut Vec<PathBuf>) {
    let mut next = 0;
    while let Some(script) = paths.get(next).cloned() {
        next += 1;
        let Some(extension) = ["py", "rb", "js", "mjs", "sh", "pl", "lua", "jl"]
            .into_iter()
            .find(|known| files::has_extension(&script, known))
        else {
            continue;
        };
        let text = files::read_text(&script).unwrap_or_default();
        let keywords = ["import", "require", "include", "source", "use ", ". "];
        let imports = text
            .lines()
            .filter(|line| keywords.iter().any(|keyword| line.contains(keyword)));
        let names = imports
            .flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        let mut seen = HashSet::new();
        for path in names
            .filter(|name| !name.is_empty() && seen.insert(*name))
            .map(|name| script.with_file_name(format!("{name}.{extension}")))
        {
            if path.is_file() && !paths.contains(&path) {
                paths.push(path);
            }
        }
    }
}

/// Hashes by file name, which stay the same when the whole project moves.
///
/// A file that cannot be read has none. That is for its own solver to fail on, not the run.
fn hashes(paths: &[PathBuf]) -> BTreeMap<String, String> {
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
