//! The jury's submissions, each in the folder where the package's rules put it.
//!
//! A legacy package accepts a submission that earns some points, and in the current format a folder
//! says which verdicts any case may have. So each submission is graded on the package.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::names::{Names, allowed};
use super::subtasks::Cases;
use super::{Export, Format, copy_file, refusal, within};
use crate::formats::Registry;
use crate::model::{Aggregate, Verdict};
use crate::problem::{Case, Conditions, Problem, ProblemError, Solver};
use crate::run::contestants;
use crate::submission::{self, Hints, Languages, NotBuilt, Submission};
use crate::{files, plain};

const FOLDER: &str = "submissions";
const ACCEPTED: &str = "accepted";
const PARTIAL: &str = "partially_accepted";
const WRONG: &str = "wrong_answer";
const SLOW: &str = "time_limit_exceeded";
const CRASHED: &str = "run_time_error";
const REJECTED: &str = "rejected";

/// A submission as the package will have it.
pub(super) struct Staged {
    name: String,
    /// Its file or folder, in a scratch folder.
    path: PathBuf,
    /// The folder that the jury has it in.
    given: Option<&'static str>,
}

/// The folder that a folder's name or a Polygon tag stands for.
fn folder_of(label: &str) -> Option<&'static str> {
    let label = label
        .replace('-', "_")
        .replace("runtime", "run_time")
        .replace("main", ACCEPTED);
    [ACCEPTED, PARTIAL, WRONG, SLOW, CRASHED]
        .into_iter()
        .find(|&name| name == label)
}

impl Export<'_> {
    /// Those in `given`, or else the problem's own; and the reference solution.
    pub(super) fn gather_submissions(
        &self,
        given: Option<&Path>,
        spare: &Path,
        languages: &Languages,
    ) -> Result<Vec<Staged>, ProblemError> {
        let by_folder = |one: Submission| {
            let label = files::name_of(one.source.parent().unwrap_or(Path::new("")));
            (one, folder_of(&label))
        };
        let own = Some(self.recipe.folder.join(FOLDER)).filter(|folder| folder.is_dir());
        let mut all = Vec::new();
        if let (None, Some(package)) = (given, &self.problem.package) {
            let jury = package.submissions.iter();
            all.extend(jury.map(|it| (it.submission.clone(), folder_of(&it.expected.label))));
        } else if let Some(folder) = given.or(own.as_deref()) {
            let found = submission::find(folder, languages)?;
            if found.submissions.is_empty() && given.is_some() {
                return Err(refusal(format!("{} holds no programs", folder.display())));
            }
            contestants::skipped(&found)
                .into_iter()
                .for_each(|it| self.control.warn(it));
            all.extend(found.submissions.into_iter().map(by_folder));
        }
        let reference = match (&self.problem.standalone, &self.recipe.reference) {
            (Some(standalone), _) => {
                let path = spare.join("reference.cpp");
                files::write(&path, standalone.solution.as_bytes())?;
                Some(path)
            }
            (None, Some(script)) => Some(super::programs::write_solver(spare, script)?),
            (None, None) => None,
        };
        let is_given = |path: &PathBuf| {
            path.is_file()
                && all
                    .iter()
                    .any(|(it, _)| files::digest(&it.source) == files::digest(path))
        };
        if let Some(path) = reference.filter(|path| !is_given(path)) {
            let mut solution = submission::at(&path, languages)?;
            solution.name = "the reference solution".into();
            all.push((solution, Some(ACCEPTED)));
        }
        let staged = all
            .into_iter()
            .enumerate()
            .map(|(number, (submission, given))| {
                let path = self.stage(&submission, &spare.join(number.to_string()))?;
                Ok(Staged {
                    name: submission.name,
                    path,
                    given,
                })
            });
        staged.collect()
    }

    /// Copies its own files into `parent`, without those that its package adds. A program of
    /// several files gets a folder.
    fn stage(&self, submission: &Submission, parent: &Path) -> Result<PathBuf, ProblemError> {
        let (source, mut sources) = (&submission.source, submission.files());
        if let Some(package) = &self.problem.package {
            let Hints {
                include, linked, ..
            } = &package.hints;
            sources.retain(|file| {
                !linked.contains(file) && !include.iter().any(|it| file.starts_with(it))
            });
        }
        if source.is_file() && sources.len() == 1 {
            let path = parent.join(allowed(&files::name_of(source)));
            return Ok(self.copy_resolved(source, &path).map(|()| path)?);
        }
        let (name, home) = match source.is_dir() {
            true => (source.clone(), source.clone()),
            false => (source.with_extension(""), source.with_file_name("")),
        };
        let folder = parent.join(allowed(&files::name_of(&name)));
        for file in &sources {
            let place = Some(within(file, &home)).filter(|place| place.is_relative());
            self.copy_resolved(
                file,
                &folder.join(place.unwrap_or(files::name_of(file).into())),
            )?;
        }
        Ok(folder)
    }

    /// Grades them on the `package` that was read back, whose `cases` are in the plan's order, and
    /// copies them into it. Gives their number.
    pub(super) fn place_submissions(
        &self,
        all: &[Staged],
        package: &Problem,
        cases: &[&Case],
        registry: &Registry,
    ) -> Result<usize, ProblemError> {
        self.control.working("grading the submissions");
        let graded = all
            .par_iter()
            .with_max_len(1)
            .map(|one| self.grade(one, package, cases, registry));
        let graded = graded.collect::<Result<Vec<_>, ProblemError>>()?;

        let is_lenient = self.subtasks.is_scored && !self.subtasks.is_strict;
        let (mut names, mut moved, mut count) = (HashMap::<&str, Names>::new(), Vec::new(), 0);
        for (Staged { name, path, given }, earned) in all.iter().zip(graded) {
            let chosen = match (*given, earned) {
                (Some(given), Ok(earned)) if given == earned => given,
                (Some(WRONG | SLOW | CRASHED), Ok(PARTIAL)) => {
                    moved.push(name);
                    PARTIAL
                }
                (None, Ok(earned))
                | (Some(WRONG | SLOW | CRASHED | PARTIAL), Ok(earned @ REJECTED)) => earned,
                // Less than the full score is not a failure, and it is the jury's to say what it is.
                (Some(PARTIAL), Ok(ACCEPTED)) if self.subtasks.has_stated_scores() => PARTIAL,
                (Some(PARTIAL), Ok(earned)) if !is_lenient => earned,
                (Some(given), Ok(earned)) => {
                    self.control.warn(format!(
                        "{name} stays in {given}, but on the package it behaves as {earned}"
                    ));
                    given
                }
                (Some(given), Err(cause @ NotBuilt::Unavailable(_))) => {
                    self.control
                        .warn(format!("{name} stays in {given} ungraded: {cause}"));
                    given
                }
                // A package may have programs for its own judge's compilers, or that must not build.
                (_, Err(cause)) if self.problem.package.is_some() && *given != Some(ACCEPTED) => {
                    self.control.warn(format!(
                        "{name} is left out: {}",
                        plain::brief(&cause.to_string(), 200)
                    ));
                    continue;
                }
                (_, Err(cause)) => return Err(refusal(format!("cannot build {name}: {cause}"))),
            };
            copy(
                path,
                &self.package.join(FOLDER).join(chosen),
                names.entry(chosen).or_default(),
            )?;
            count += 1;
        }
        if !moved.is_empty() {
            let moved = plain::some_of(&moved);
            self.control
                .notice(format!("in {PARTIAL}, as they pass some groups: {moved}"));
        }
        if !names.contains_key(ACCEPTED) {
            self.control
                .warn("there is no accepted submission, and the format requires one");
        }
        Ok(count)
    }

    /// The folder that it earns. Only the cases that can change that are run.
    fn grade(
        &self,
        staged: &Staged,
        package: &Problem,
        cases: &[&Case],
        registry: &Registry,
    ) -> Result<Result<&'static str, NotBuilt>, ProblemError> {
        self.stop_if_asked()?;
        let hints = package
            .package
            .as_ref()
            .map(|it| it.hints.clone())
            .unwrap_or_default();
        let submission = match submission::at_with(&staged.path, &registry.languages, &hints) {
            Ok(submission) => submission,
            Err(error) => return Ok(Err(NotBuilt::Unavailable(error.to_string()))),
        };
        let built = match registry.executor.build(&submission)? {
            Ok(built) => built,
            Err(cause) => return Ok(Err(cause)),
        };
        // By case, the folder that its verdict points to.
        let mut known = HashMap::new();
        let mut judge = |case: u64| {
            if let Some(&folder) = known.get(&case) {
                return Ok(folder);
            }
            self.stop_if_asked()?;
            let conditions = Conditions::new(package.limits, self.control);
            let instance = cases[case as usize].load(package)?;
            let (judgement, _) = instance.attempt(Solver::Program(&built), conditions)?;
            let folder = match judgement.verdict {
                Verdict::Accepted => ACCEPTED,
                Verdict::RuntimeError | Verdict::MemoryLimit => CRASHED,
                Verdict::TimeLimit => SLOW,
                verdict if verdict.judges_solver() => WRONG,
                _ => {
                    let (name, case) = (&staged.name, &cases[case as usize].name);
                    return Err(refusal(format!(
                        "the package cannot judge {name} on {case}: {}",
                        judgement.message
                    )));
                }
            };
            Ok(*known.entry(case).or_insert(folder))
        };
        let subtasks = &self.subtasks;
        if self.format == Format::Legacy && subtasks.is_scored && !subtasks.is_strict {
            return self.grade_by_subtasks(&mut judge).map(Ok);
        }
        let secret = subtasks.all.iter().flat_map(|subtask| &subtask.own);
        let mut earned = ACCEPTED;
        for &case in subtasks.samples.iter().chain(secret) {
            match (judge(case)?, self.format) {
                (ACCEPTED, _) => {}
                (failure, Format::Legacy) => return Ok(Ok(failure)),
                (failure, _) if staged.given == Some(failure) || staged.given == Some(ACCEPTED) => {
                    earned = failure
                }
                _ => return Ok(Ok(REJECTED)),
            }
        }
        Ok(Ok(earned))
    }

    fn grade_by_subtasks(
        &self,
        judge: &mut dyn FnMut(u64) -> Result<&'static str, ProblemError>,
    ) -> Result<&'static str, ProblemError> {
        let (mut failures, mut passes_one) = (Vec::new(), false);
        for subtask in &self.subtasks.all {
            let (all, any) = match subtask.aggregate {
                Aggregate::Min => (&subtask.gates | &subtask.cases(), Cases::new()),
                _ => (subtask.gates.clone(), subtask.cases()),
            };
            let mut verdicts = all.into_iter().map(&mut *judge);
            if let Some(failure) = verdicts.find(|it| !matches!(it, Ok(ACCEPTED))) {
                failures.push(failure?);
            } else {
                passes_one |= any.is_empty();
                for case in any {
                    match judge(case)? {
                        ACCEPTED => passes_one = true,
                        failure => failures.push(failure),
                    }
                    if passes_one && !failures.is_empty() {
                        break;
                    }
                }
            }
            if passes_one && !failures.is_empty() {
                return Ok(PARTIAL);
            }
        }
        // The default grader ranks a crash above a timeout, and that above a wrong answer.
        let worst = [CRASHED, SLOW, WRONG]
            .into_iter()
            .find(|it| failures.contains(it));
        Ok(worst.unwrap_or(ACCEPTED))
    }
}

/// A file whose name is taken goes into a folder, as a class of Java cannot be renamed.
fn copy(staged: &Path, parent: &Path, names: &mut Names) -> Result<(), ProblemError> {
    let wanted = files::name_of(staged);
    let (home, folder) = match names.claim(&wanted) {
        name if staged.is_dir() => (staged.to_owned(), parent.join(name)),
        name if name == wanted => (staged.with_file_name(""), parent.to_owned()),
        name => (
            staged.with_file_name(""),
            parent.join(name.replace('.', "_")),
        ),
    };
    for file in files::list_deep(staged)? {
        copy_file(&file, &folder.join(within(&file, &home)))?;
    }
    Ok(())
}
