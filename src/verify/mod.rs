//! Whether a dataset does its job: sound inputs and answers, a checker that rejects what it should,
//! and a jury's submissions that each earn what is expected of them.
//!
//! The submissions are graded in an ordinary run. [`Jury::findings`] then reads its rows.

mod checker;
mod data;
mod expected;
mod job;
mod junk;
mod matrix;
pub(crate) mod report;
pub(crate) mod search;
mod self_tests;
mod strength;
mod time;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub(crate) use expected::Checked;
pub(crate) use job::{Audience, Request};
pub(crate) use strength::Strength;
pub(crate) use time::TimeLimit;

use crate::dataset::Plan;
use crate::formats::{Registry, expectation};
use crate::model::{Control, Expectation};
use crate::plain;
use crate::problem::{JurySubmission, Problem};
use crate::run::{Config, Grading, RunError, Solver, contestants};
use crate::score::Standings;
use crate::submission::{self, Languages};
use matrix::Matrix;

/// One problem's cases, and its jury's submissions.
pub(crate) struct Jury {
    pub(crate) grading: Grading,
    /// For each solver.
    pub(super) expectations: Vec<Expectation>,
    /// Whether the submissions are those that a package lists as its own.
    is_packaged: bool,
}

#[derive(Default, Serialize)]
pub(crate) struct Findings {
    pub(crate) problem: String,
    pub(crate) cases: u64,
    /// How many of them have an answer that their checker accepts.
    pub(crate) answers: u64,
    /// How many cases a package makes further claims of, such as that an input is invalid.
    pub(crate) self_tests: u64,
    pub(crate) submissions: Vec<Checked>,
    /// The names of cases that have the same input.
    pub(crate) duplicates: Vec<Vec<String>>,
    pub(crate) time_limit: TimeLimit,
    #[serde(flatten)]
    pub(crate) strength: Strength,
    /// What is wrong with the inputs, the answers or the checker.
    pub(crate) faults: Vec<String>,
    /// What is not read, or cannot be checked on this machine.
    pub(crate) unchecked: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Soundness {
    Sound,
    /// No fault was found, and some part was not checked.
    Unchecked,
    Unsound,
}

impl Findings {
    pub(crate) fn soundness(&self) -> Soundness {
        if !self.faults.is_empty() || self.submissions.iter().any(|it| it.agrees == Some(false)) {
            Soundness::Unsound
        } else if self.unchecked.is_empty() {
            Soundness::Sound
        } else {
            Soundness::Unchecked
        }
    }
}

impl Soundness {
    /// That of the worst.
    pub(crate) fn of(all: &[Findings]) -> Self {
        all.iter()
            .map(Findings::soundness)
            .max()
            .unwrap_or(Self::Sound)
    }
}

impl Jury {
    /// `config` has one problem, and `out` the run's folder if that is known.
    pub(crate) fn gather(
        config: &Config,
        out: Option<&Path>,
        control: &Control<'_>,
    ) -> Result<Self, RunError> {
        let (
            plan,
            Registry {
                languages,
                executor,
                ..
            },
        ) = config.plan()?;
        let mut warnings = plan.warnings();
        let mut config = config.clone();
        let jury = match (&config.submissions, &plan.problems()[0].package) {
            (None, Some(package)) => package.submissions.clone(),
            _ => Vec::new(),
        };
        let is_packaged = !jury.is_empty();
        config.submissions = config.submissions.or_else(|| own_folder(&plan));
        let jury = match &config.submissions {
            Some(folder) if jury.is_empty() => in_folder(folder, &plan, &languages, &mut warnings)?,
            _ => jury,
        };
        let solvers = jury.iter().map(|one| one.submission.clone());
        let solvers = config.chosen(solvers.map(Solver::submitted).collect())?;
        let expectation = |solver: &Solver| {
            let own = jury.iter().find(|one| one.submission.name == solver.name());
            own.map(|own| own.expected.clone()).unwrap_or_default()
        };
        let expectations = Vec::from_iter(solvers.iter().map(expectation));
        let mut grading = config.grading(plan, solvers, executor, out, control)?;
        grading.warnings = warnings;
        let too_slow = expectations.iter().enumerate();
        grading.too_slow = too_slow
            .filter(|(_, expected)| expected.is_too_slow() && !expected.names_cases())
            .map(|(solver, _)| solver)
            .collect();
        Ok(Self {
            grading,
            expectations,
            is_packaged,
        })
    }

    pub(crate) fn problem(&self) -> &Problem {
        self.grading.plan.problems()[0]
    }

    /// `run` is the folder and the standings of [`Self::grading`], unless that has no solver.
    pub(crate) fn findings(
        &self,
        run: Option<(&Path, &Standings)>,
        control: &Control<'_>,
    ) -> Result<Findings, RunError> {
        let problem = self.problem();
        let mut findings = Findings {
            problem: problem.name().to_owned(),
            cases: self.grading.plan.len(),
            warnings: self.grading.warnings.clone(),
            ..Findings::default()
        };
        findings
            .unchecked
            .extend(problem.package.iter().flat_map(|it| it.unread.clone()));
        findings.warnings.extend(problem.unchecked());
        let is_solved =
            problem.reference.is_some() || self.expectations.iter().any(Expectation::is_accepted);
        if problem.package.is_some() && !is_solved {
            (findings.unchecked)
                .push("no submission is accepted, so nothing tries the answers".to_owned());
        }
        if let Err(error) = self.grading.require_languages() {
            let lines = error.to_string();
            findings.unchecked.extend(lines.lines().map(String::from));
        }
        let matrix = run.map(|(folder, _)| Matrix::read(folder, &self.grading));
        let matrix = matrix.transpose()?.unwrap_or_default();
        let answered = data::check(self, &matrix, &mut findings, control)?;
        checker::probe(self, &answered, &mut findings, control)?;
        junk::probe(self, &mut findings, control)?;
        self_tests::check(self, &mut findings, control)?;
        if let Some((_, standings)) = run {
            findings
                .unchecked
                .extend(expected::idle_scopes(self, &matrix));
            findings.submissions = expected::check(self, &matrix, standings);
            findings.strength = Strength::of(self, &matrix);
        }
        findings.time_limit = TimeLimit::measure(self, &matrix, control)?;
        findings.warnings.extend(findings.time_limit.warnings());
        let unstated = findings.submissions.iter();
        let unstated = unstated.filter(|checked| checked.expected.is_none());
        let unstated = Vec::from_iter(unstated.map(|checked| &checked.name));
        if !unstated.is_empty() {
            // One that has been put in a folder was meant to earn something.
            let list = match unstated.iter().any(|name| name.contains('/')) {
                true => &mut findings.unchecked,
                false => &mut findings.warnings,
            };
            list.push(format!(
                "nothing is expected of {}: put each in a folder such as accepted/ or \
                 wrong_answer/, or say it in a comment with @EXPECTED_RESULTS@ or @check",
                plain::some_of(&unstated)
            ));
        }
        findings
            .warnings
            .retain(|warning| !findings.unchecked.contains(warning));
        Ok(findings)
    }

    fn answers_are_hints(&self) -> bool {
        self.problem()
            .package
            .as_ref()
            .is_some_and(|it| it.answers_are_hints)
    }

    /// Each solver that could be built here, by number, with what is expected of it.
    pub(super) fn submissions(&self) -> impl Iterator<Item = (usize, &Solver, &Expectation)> {
        let all = self.grading.solvers.iter().zip(&self.expectations);
        let all = all
            .enumerate()
            .map(|(number, (solver, expected))| (number, solver, expected));
        all.filter(|(_, solver, _)| solver.unavailable().is_none())
    }
}

/// The submissions that a problem keeps in its own folder.
fn own_folder(plan: &Plan) -> Option<PathBuf> {
    let folder = plan.problems()[0].info.path.as_ref()?.join("submissions");
    folder.is_dir().then_some(folder)
}

fn in_folder(
    folder: &Path,
    plan: &Plan,
    languages: &Languages,
    warnings: &mut Vec<String>,
) -> Result<Vec<JurySubmission>, RunError> {
    let mut found = submission::find(folder, languages)?;
    contestants::adopt(plan, &mut found, languages)?;
    warnings.extend(contestants::skipped(&found));
    if found.submissions.is_empty() {
        return Err(RunError::NoSubmissions(folder.to_owned()));
    }
    let package = plan.problems()[0].package.as_ref();
    let jury = found.submissions.into_iter().map(|submission| {
        let packaged = package.and_then(|package| package.jury_at(&submission.source));
        let expected = packaged.map(|own| own.expected.clone());
        JurySubmission {
            expected: (expected.or_else(|| expectation::of(&submission))).unwrap_or_default(),
            submission,
        }
    });
    Ok(jury.collect())
}
