//! The folder `sol`: graders, solutions, and what their `@check` comments expect.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::files_in;
use super::subtasks::Subtasks;
use super::task::Task;
use crate::formats::expectation::Glob;
use crate::model::{Expectation, Requirement, Verdict};
use crate::problem::{JurySubmission, ProblemError};
use crate::submission::{self, Hints, Languages, Submission, SubmissionError};
use crate::{files, plain};

pub(super) const OFFICIAL: &str = "the official solution";

fn has_stem(path: &Path, stems: &[&str]) -> bool {
    stems
        .iter()
        .any(|stem| path.file_stem() == Some(stem.as_ref()))
}

fn is_official(path: &Path) -> bool {
    has_stem(path, &["solution", "soluzione"])
}

/// Whether it is built with the solutions, and is none itself.
fn is_linked(path: &Path) -> bool {
    let is_header = ["h", "hh", "hpp"]
        .iter()
        .any(|it| files::has_extension(path, it));
    is_header || files::name_of(path).ends_with("lib.pas") || has_stem(path, &["grader", "stub"])
}

/// How anybody's solution is built.
pub(super) fn hints(folder: &Path, task: &Task) -> Result<Hints, ProblemError> {
    let mut linked = files_in(&folder.join("sol"))?;
    linked.retain(|path| is_linked(path));
    if !linked
        .iter()
        .any(|path| has_stem(path, &["grader", "stub"]))
    {
        return Ok(Hints::default());
    }
    Ok(Hints {
        linked,
        // A grader in Python or Pascal imports the solution by the task's name.
        module: Some(task.name.clone().unwrap_or_else(|| files::name_of(folder)))
            .filter(|name| !name.contains('/')),
        ..Hints::default()
    })
}

pub(super) fn read(
    folder: &Path,
    subtasks: &Subtasks,
    languages: &Languages,
    hints: &Hints,
    unread: &mut Vec<String>,
) -> Result<Vec<JurySubmission>, ProblemError> {
    let (mut jury, mut skipped) = (Vec::new(), Vec::new());
    let all = files_in(&folder.join("sol"))?;
    let is_built = |path: &Path| {
        path.extension().is_none()
            && all
                .iter()
                .any(|it| it != path && it.with_extension("") == path)
    };
    for path in all
        .iter()
        .filter(|path| !is_linked(path) && !is_built(path))
    {
        // The official solution is often a link to a neighbour, and a confined build follows none.
        let target = path
            .canonicalize()
            .ok()
            .filter(|it| it.parent() == path.parent());
        let mut submission =
            match submission::at_with(target.as_ref().unwrap_or(path), languages, hints) {
                Err(SubmissionError::NoProgram(_)) => {
                    skipped.extend(
                        (!["md", "txt", "pdf"]
                            .iter()
                            .any(|it| files::has_extension(path, it)))
                        .then(|| files::name_of(path)),
                    );
                    continue;
                }
                found => found?,
            };
        submission.name = files::name_of(path);
        let expected = expectation(path, subtasks, unread)?;
        jury.push(JurySubmission {
            submission,
            expected,
        });
    }
    if !skipped.is_empty() {
        let names = plain::some_of(&skipped);
        unread.push(format!(
            "in sol/, these are in no known language (--languages adds one): {names}"
        ));
    }
    Ok(jury)
}

/// Where it is there in several languages, the one in C++ or else a fast one.
pub(super) fn official(jury: &[JurySubmission]) -> Option<&Submission> {
    let official = jury
        .iter()
        .map(|it| &it.submission)
        .filter(|it| is_official(it.name.as_ref()));
    official.min_by_key(|it| (!files::has_extension(&it.source, "cpp"), it.slow_language))
}

/// From lines such as `@check-wrong-answer: large*`.
fn expectation(
    source: &Path,
    subtasks: &Subtasks,
    unread: &mut Vec<String>,
) -> Result<Expectation, ProblemError> {
    static CHECK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"@check-([\w-]*):?(.*)").expect("the pattern is sound"));
    let (text, name) = (files::read_text(source)?, files::name_of(source));
    let (mut requirements, mut accepted) = (Vec::new(), std::collections::HashSet::new());
    for (_, [result, patterns]) in CHECK.captures_iter(&text).map(|found| found.extract()) {
        let Some(requirement) = requirement(result) else {
            unread.push(format!(
                "sol/{name}: gradebench does not know `@check-{result}`"
            ));
            continue;
        };
        for pattern in patterns.split_whitespace().filter(|word| *word != "*/") {
            let glob = Glob::new(pattern).ok();
            let matched = subtasks
                .all
                .iter()
                .filter(|it| glob.as_ref().is_some_and(|glob| glob.matches(&it.name)));
            let before = requirements.len();
            for subtask in matched {
                accepted.extend((result == "accepted").then_some(&subtask.name));
                requirements.push(Requirement {
                    scope: Some(scope(&subtask.name, subtasks.cases_of(subtask))),
                    ..requirement.clone()
                });
            }
            if requirements.len() == before {
                unread.push(format!(
                    "sol/{name}: in `@check-{result}`, `{pattern}` matches no subtask"
                ));
            }
        }
    }
    let is_accepted =
        accepted.len() == subtasks.all.len() || requirements.is_empty() && is_official(source);
    // The first requirement is about the whole solution.
    let (label, whole) = match is_accepted {
        true => ("accepted", Requirement::fails_with(&[])),
        false if requirements.is_empty() => return Ok(Expectation::default()),
        false => ("as its @check says", Requirement::default()),
    };
    requirements.insert(0, whole);
    Ok(Expectation {
        label: label.to_owned(),
        requirements,
    })
}

/// A glob for a subtask and for the groups that its other `cases` are in.
fn scope(subtask: &str, cases: Vec<String>) -> String {
    let groups = cases
        .iter()
        .filter_map(|case| Some(case.rsplit_once('/')?.0));
    let groups =
        std::collections::BTreeSet::from_iter(groups.chain([subtask]).map(globset::escape));
    match &Vec::from_iter(groups)[..] {
        [only] => only.clone(),
        several => format!("{{{}}}", several.join(",")),
    }
}

/// A failure must be among the subtask's worst results, and all failures are equally bad.
fn requirement(result: &str) -> Option<Requirement> {
    let required = match result {
        "accepted" => return Some(Requirement::fails_with(&[])),
        "partial-score" => return Some(Requirement::fails_with(&[Verdict::Partial])),
        "wrong-answer" => vec![Verdict::WrongAnswer],
        "time-limit-exceeded" | "wall-time-limit-exceeded" => vec![Verdict::TimeLimit],
        "memory-limit-exceeded" => vec![Verdict::MemoryLimit],
        "runtime-error" => vec![Verdict::RuntimeError, Verdict::OutputLimit],
        "zero" => [
            &[Verdict::WrongAnswer, Verdict::TimeLimit][..],
            &Requirement::CRASHED,
        ]
        .concat(),
        _ => return None,
    };
    Some(Requirement {
        required,
        ..Requirement::default()
    })
}
