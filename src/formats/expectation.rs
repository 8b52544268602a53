//! What a submission's folder, or a comment in its source, says is expected of it.

use std::path::Path;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use crate::files;
use crate::model::{Expectation, Requirement, Verdict};
use crate::submission::Submission;

/// DOMjudge's line, which lists the verdicts that the whole submission may get.
static EXPECTED_RESULTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)@EXPECTED_(?:RESULTS|SCORE)@:([A-Z_, \t-]*)").expect("the pattern is sound")
});

/// A pattern for submissions, or for the cases and groups that a [`Requirement`] is about.
pub(crate) struct Glob(GlobMatcher);

impl Glob {
    pub(crate) fn new(text: &str) -> Result<Self, String> {
        let glob = GlobBuilder::new(text)
            .literal_separator(true)
            .empty_alternates(true)
            .build();
        Ok(Self(
            glob.map_err(|error| error.to_string())?.compile_matcher(),
        ))
    }

    pub(crate) fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }

    /// Whether it matches `path` or a folder above it.
    pub(crate) fn covers(&self, path: impl AsRef<Path>) -> bool {
        path.as_ref().ancestors().any(|part| self.0.is_match(part))
    }
}

pub(crate) fn of(submission: &Submission) -> Option<Expectation> {
    of_comment(submission).or_else(|| of_folder(&files::name_of(submission.source.parent()?)))
}

fn texts(submission: &Submission) -> impl Iterator<Item = String> {
    submission
        .files()
        .into_iter()
        .filter_map(|path| files::read_text(&path).ok())
}

pub(super) fn of_comment(submission: &Submission) -> Option<Expectation> {
    texts(submission).find_map(|text| of_results(&text))
}

/// What a line such as `@EXPECTED_GRADES@ AC AC TLE` asks of each of `subtasks` in turn.
pub(super) fn of_grades<'a>(
    submission: &Submission,
    subtasks: impl Iterator<Item = &'a str>,
) -> Vec<Requirement> {
    let line = texts(submission).find_map(|text| {
        Some(
            text.split_once("@EXPECTED_GRADES@")?
                .1
                .lines()
                .next()?
                .to_owned(),
        )
    });
    let grades = line
        .iter()
        .flat_map(|line| line.split_whitespace())
        .map_while(|grade| match grade {
            "AC" => Some(&[Verdict::Accepted][..]),
            "WA" => Some(&Requirement::WRONG),
            "TLE" => Some(&[Verdict::TimeLimit]),
            "RTE" => Some(&Requirement::CRASHED),
            _ => None,
        });
    let requirement = |(subtask, verdicts): (&str, &[Verdict])| Requirement {
        scope: Some(globset::escape(subtask)),
        overall: verdicts.to_vec(),
        ..Requirement::default()
    };
    subtasks.zip(grades).map(requirement).collect()
}

pub(super) fn of_folder(name: &str) -> Option<Expectation> {
    let too_slow = [Verdict::TimeLimit];
    let some_case = |required: &[&[Verdict]]| Requirement {
        required: required.concat(),
        ..Requirement::default()
    };
    let requirement = match name {
        "accepted" => Requirement::fails_with(&[]),
        "wrong_answer" => Requirement::fails_with(&Requirement::WRONG),
        "time_limit_exceeded" => Requirement::fails_with(&too_slow),
        "run_time_error" => Requirement::fails_with(&Requirement::CRASHED),
        "brute_force" => Requirement::fails_with(&[&too_slow[..], &Requirement::CRASHED].concat()),
        "rejected" => some_case(&[&too_slow, &Requirement::WRONG, &Requirement::CRASHED]),
        "partially_accepted" => Requirement {
            partial: true,
            ..Requirement::default()
        },
        _ => return None,
    };
    Some(Expectation {
        label: name.to_owned(),
        requirements: vec![requirement],
    })
}

fn of_results(text: &str) -> Option<Expectation> {
    let label = EXPECTED_RESULTS.captures(text)?[1]
        .trim_matches([' ', '\t', '-'])
        .to_owned();
    let verdicts = label.split(',').map(|name| {
        Some(
            match name.trim().to_uppercase().replace('_', "-").as_str() {
                "CORRECT" | "ACCEPTED" => &[Verdict::Accepted][..],
                "WRONG-ANSWER" | "NO-OUTPUT" => &Requirement::WRONG,
                "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => &[Verdict::TimeLimit],
                "RUN-ERROR" | "RUN-TIME-ERROR" => &Requirement::CRASHED,
                "OUTPUT-LIMIT" | "OUTPUT-LIMIT-EXCEEDED" => &[Verdict::OutputLimit],
                "COMPILER-ERROR" => &[Verdict::CompileError],
                _ => return None,
            },
        )
    });
    let overall = verdicts.collect::<Option<Vec<_>>>()?.concat();
    Some(Expectation {
        label,
        requirements: vec![Requirement {
            overall,
            ..Requirement::default()
        }],
    })
}
