//! The jury's submissions, each in the folder where the package's rules put it.
//!
//! A legacy package accepts a submission that earns some points. So each is graded on the package:
//! one that is wrong or slow on only some subtasks belongs in `partially_accepted`.

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

use super::names::{Names, allowed};
use super::scoring::Scoring;
use super::{Contents, copy_file, data, programs, refusal, stop_if_asked, within};
use crate::executor::Executor;
use crate::formats::Registry;
use crate::formats::problem_toml::Recipe;
use crate::model::{Control, Verdict};
use crate::problem::{Conditions, Problem, ProblemError, Solver};
use crate::submission::{self, Hints, Languages, NotBuilt, Submission};
use crate::{files, plain};

const FOLDER: &str = "submissions";
const ACCEPTED: &str = "accepted";
const PARTIAL: &str = "partially_accepted";
const WRONG: &str = "wrong_answer";
const SLOW: &str = "time_limit_exceeded";
const CRASHED: &str = "run_time_error";

/// The given submissions, and the reference solution, which is written in `spare`.
pub(super) fn gather(
    contents: &Contents<'_>,
    recipe: &Recipe,
    spare: &Path,
    languages: &Languages,
    control: &Control<'_>,
) -> Result<Vec<Submission>, ProblemError> {
    let own = Some(recipe.folder.join(FOLDER)).filter(|folder| folder.is_dir());
    let mut all = Vec::new();
    if let Some(folder) = contents.submissions.or(own.as_deref()) {
        let found = submission::find(folder, languages)?;
        if found.submissions.is_empty() && contents.submissions.is_some() {
            return Err(refusal(format!("{} holds no programs", folder.display())));
        }
        if !found.skipped.is_empty() {
            let names = Vec::from_iter(found.skipped.iter().map(|file| file.to_string_lossy()));
            let names = plain::some_of(&names);
            control.warn(format!(
                "left out, as they are in no known language: {names}"
            ));
        }
        all = found.submissions;
    }
    let accepted = spare.join(ACCEPTED);
    let reference = match (contents.problem.standalone, &recipe.reference) {
        (Some(standalone), _) => {
            let path = accepted.join("reference.cpp");
            files::write(&path, standalone.solution.as_bytes())?;
            path
        }
        (None, Some(script)) => programs::write_solver(&accepted, recipe, script)?,
        (None, None) => return Ok(all),
    };
    let digest = files::digest(&reference);
    let is_copy = |given: &Submission| files::digest(&given.source) == digest;
    if reference.is_dir() || !all.iter().any(is_copy) {
        let mut solution = submission::at(&reference, languages)?;
        solution.name = "the reference solution".into();
        all.push(solution);
    }
    Ok(all)
}

/// Copies them to `folder`, of which `package` is the reading.
pub(super) fn place(
    all: &[Submission],
    folder: &Path,
    package: &Problem,
    scoring: Scoring,
    registry: &Registry,
    control: &Control<'_>,
) -> Result<(), ProblemError> {
    control.working("grading the submissions");
    let graded = all.par_iter().with_max_len(1).map(|submission| {
        let packaged = (submission.clone()).in_package(&registry.languages, &Hints::default())?;
        grade(&packaged, package, scoring, &registry.executor, control)
    });
    let graded = graded.collect::<Result<Vec<_>, ProblemError>>()?;

    let mut names = HashMap::<&str, Names>::new();
    let mut moved = Vec::new();
    for (submission, grade) in all.iter().zip(graded) {
        let given = files::name_of(submission.source.parent().unwrap_or(Path::new("")));
        let given = [ACCEPTED, PARTIAL, WRONG, SLOW, CRASHED]
            .into_iter()
            .find(|&name| name == given);
        let (name, earned) = (&submission.name, grade.as_ref().map(Grade::folder));
        let chosen = match (given, earned) {
            (Some(given), Ok(earned)) if given == earned => given,
            (Some(WRONG | SLOW | CRASHED), Ok(PARTIAL)) => {
                moved.push(name);
                PARTIAL
            }
            // Less than the full score is not a failure, and it is the jury's to say what it is.
            (Some(PARTIAL), Ok(ACCEPTED)) if scoring.is_lenient() && scoring != Scoring::Points => {
                PARTIAL
            }
            (None, Ok(earned)) => earned,
            (Some(PARTIAL), Ok(earned)) if !scoring.is_lenient() => earned,
            (Some(given), Ok(earned)) => {
                control.warn(format!(
                    "{name} stays in {given}, but on the package it behaves as {earned}"
                ));
                given
            }
            (Some(given), Err(cause)) => {
                control.warn(format!("{name} stays in {given} ungraded: {cause}"));
                given
            }
            (None, Err(cause)) => {
                return Err(refusal(format!(
                    "cannot tell where {name} belongs: {cause}"
                )));
            }
        };
        let names = names.entry(chosen).or_default();
        copy(submission, &folder.join(FOLDER).join(chosen), names)?;
    }
    if !moved.is_empty() {
        let moved = plain::some_of(&moved);
        control.notice(format!("in {PARTIAL}, as they pass some groups: {moved}"));
    }
    if !names.contains_key(ACCEPTED) {
        control.warn("there is no accepted submission, and verifyproblem requires one");
    }
    Ok(())
}

#[derive(Default)]
struct Grade {
    /// Whether the package accepts it in spite of a failure.
    passes_a_group: bool,
    failures: Vec<Verdict>,
}

impl Grade {
    /// The default grader ranks a crash above a timeout, and that above a wrong answer.
    fn folder(&self) -> &'static str {
        let has = |verdict| self.failures.contains(&verdict);
        match self.failures[..] {
            [] => ACCEPTED,
            _ if self.passes_a_group => PARTIAL,
            _ if has(Verdict::RuntimeError) || has(Verdict::MemoryLimit) => CRASHED,
            _ if has(Verdict::TimeLimit) => SLOW,
            _ => WRONG,
        }
    }
}

/// Runs only the cases that can change its folder.
fn grade(
    submission: &Submission,
    package: &Problem,
    scoring: Scoring,
    executor: &Executor,
    control: &Control<'_>,
) -> Result<Result<Grade, NotBuilt>, ProblemError> {
    stop_if_asked(control)?;
    let built = match executor.build(submission)? {
        Ok(built) => built,
        Err(cause @ NotBuilt::Unavailable(_)) => return Ok(Err(cause)),
        Err(cause) => {
            let (path, message) = (submission.source.clone(), cause.to_string());
            return Err(ProblemError::Build { path, message });
        }
    };
    let solver = Solver::Program(&built);
    let root = package.package.as_ref().and_then(|it| it.groups.as_ref());
    let mut grade = Grade::default();
    for group in root.iter().flat_map(|root| root.walk()) {
        let takes_any = group.rule.as_ref().is_some_and(|rule| rule.accept_if_any);
        let cases = Vec::from_iter(data::cases(package).filter(|case| case.group() == group.name));
        let (mut passed, cases) = (0, if group.ignored { &[] } else { &cases[..] });
        for case in cases {
            stop_if_asked(control)?;
            let conditions = Conditions::new(package.limits, control);
            let (judgement, _) = case.load(package)?.attempt(solver, conditions)?;
            match judgement.verdict {
                Verdict::Accepted => passed += 1,
                verdict if verdict.judges_solver() => grade.failures.push(verdict),
                _ => {
                    return Err(refusal(format!(
                        "the package cannot judge {} on {}: {}",
                        submission.name, case.name, judgement.message
                    )));
                }
            }
            grade.passes_a_group |=
                scoring.is_lenient() && (passed == cases.len() || takes_any && passed > 0);
            let is_decided = grade.passes_a_group || !scoring.is_lenient();
            if is_decided && !grade.failures.is_empty() {
                return Ok(Ok(grade));
            }
            if !judgement.is_accepted() && !takes_any {
                break;
            }
        }
    }
    Ok(Ok(grade))
}

/// A program of several files, or whose file's name is taken, gets a folder.
fn copy(submission: &Submission, parent: &Path, names: &mut Names) -> Result<(), ProblemError> {
    let (source, sources) = (&submission.source, submission.files());
    let wanted = allowed(&files::name_of(source));
    if source.is_file() && sources.len() == 1 && names.claim(&wanted) == wanted {
        return Ok(copy_file(source, &parent.join(wanted))?);
    }
    let (name, home) = match source.is_dir() {
        true => (wanted, source.clone()),
        false => (
            files::name_of(&source.with_extension("")),
            source.with_file_name(""),
        ),
    };
    let folder = parent.join(names.claim(&name));
    for file in &sources {
        let place = match sources.len() {
            1 => allowed(&files::name_of(file)).into(),
            _ => within(file, &home),
        };
        copy_file(file, &folder.join(place))?;
    }
    Ok(())
}
