//! What a problem's folder holds besides its rules, where it is a dataset too.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::judge::Batch;
use super::{Case, Instance, ProblemError, Settings, Validator};
use crate::files;
use crate::model::{Expectation, Group, Limits, Verdict};
use crate::submission::{Found, Hints, Languages, Submission, SubmissionError};

#[derive(Default)]
pub(crate) struct Package {
    /// A group's cases stand together.
    pub(crate) cases: Vec<Case>,
    pub(crate) groups: Option<Group>,
    /// If it states no time limit. The problem's own is then the most that a submission gets.
    pub(crate) timing: Option<Timing>,
    /// Sorted by name.
    pub(crate) submissions: Vec<JurySubmission>,
    /// How anybody's submission is built.
    pub(crate) hints: Hints,
    /// Whether even a sample's answer may be only a hint for the checker, and no right output.
    pub(crate) answers_are_hints: bool,
    /// The parts that could bear on a result, and that nothing reads. With any, it is not sound.
    pub(crate) unread: Vec<String>,
    pub(crate) self_tests: Option<ReadSelfTests>,
    pub(crate) script: Option<Box<dyn Script>>,
    /// If it defines its data by commands: every file of that, by the name that its own tools give.
    pub(crate) generated: Vec<(String, PathBuf)>,
    /// By their names, the cases whose data includes a dialogue for the statement.
    pub(crate) interactions: BTreeMap<String, RecordInteraction>,
}

/// Gives the file with the main solution's dialogue on a case. Only `gen` calls it.
pub(crate) type RecordInteraction =
    Box<dyn Fn(&Instance<'_>) -> Result<PathBuf, ProblemError> + Send + Sync>;

/// Only `verify` calls it, as it builds programs. It adds what it cannot read to the given list.
pub(crate) type ReadSelfTests =
    Box<dyn Fn(&mut Vec<String>) -> Result<Vec<SelfTest>, ProblemError> + Send + Sync>;

/// Something that a package claims of a case, besides what its submissions earn.
pub(crate) struct SelfTest {
    pub(crate) name: String,
    pub(crate) input: PathBuf,
    pub(crate) answer: Option<PathBuf>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) claim: Claim,
}

pub(crate) enum Claim {
    ValidInput,
    InvalidInput,
    /// All these validators accept the answer.
    ValidAnswer(Vec<Box<dyn Validator>>),
    /// One of these validators refuses the answer, or the checker does.
    InvalidAnswer(Vec<Box<dyn Validator>>),
    /// The output in `file` gets one of `verdicts`, from the problem's judge or else `checker`.
    Output {
        file: PathBuf,
        verdicts: Vec<Verdict>,
        checker: Option<Arc<Batch>>,
    },
    /// The input is valid, and the accepted submissions pass it within these limits.
    Solvable(Limits),
}

/// The commands by which a package generates its inputs. A hunt tries others like them.
pub(crate) trait Script: Send + Sync {
    /// From the smallest input to the largest.
    fn commands(&self) -> &[String];

    /// The input that a command like those makes with this seed.
    fn run(&self, command: &str, seed: u64) -> Result<Vec<u8>, ProblemError>;

    /// The line by which the package would get that input.
    fn line(&self, command: &str, seed: u64) -> String;

    /// Where such lines belong.
    fn place(&self) -> &'static str;
}

#[derive(Clone)]
pub(crate) struct JurySubmission {
    pub(crate) submission: Submission,
    /// Without requirements, where the package states none.
    pub(crate) expected: Expectation,
}

/// How the time limit follows from the jury's submissions.
pub(crate) struct Timing {
    pub(crate) submissions: Vec<TimedSubmission>,
    /// The limit is at least this many times the slowest one's time,
    pub(crate) multiplier: f64,
    /// and a multiple of this many seconds.
    pub(crate) resolution: f64,
}

pub(crate) struct TimedSubmission {
    pub(crate) submission: Submission,
    /// The names of the cases that it may not time out on.
    pub(crate) cases: HashSet<String>,
}

impl Package {
    /// The case that `path` is the input or the answer of.
    pub(crate) fn case_at(&self, path: &Path) -> Option<&Case> {
        let path = Some(place(path)?);
        self.cases
            .iter()
            .find(|case| [&case.input, &case.answer].contains(&&path))
    }

    /// The jury's submission that `path` is.
    pub(crate) fn jury_at(&self, path: &Path) -> Option<&JurySubmission> {
        let path = place(path)?;
        let at = |path: &Path| {
            self.submissions
                .iter()
                .find(|jury| jury.submission.source == path)
        };
        // A link from another folder is not the jury's, wherever it leads.
        let neighbour = || {
            path.canonicalize()
                .ok()
                .filter(|it| it.parent() == path.parent())
        };
        at(&path).or_else(|| at(&neighbour()?))
    }

    fn submission_at(&self, path: &Path) -> Option<&Submission> {
        self.jury_at(path).map(|jury| &jury.submission)
    }

    /// Whether `source` is built with every submission, and is none itself.
    pub(crate) fn is_grader(&self, source: &Path) -> bool {
        place(source).is_some_and(|path| self.hints.linked.contains(&path))
    }

    /// Has the submissions in a folder built as the package says, be they the jury's or not.
    pub(crate) fn adopt(
        &self,
        found: &mut Found,
        languages: &Languages,
    ) -> Result<(), SubmissionError> {
        found.submissions.retain(|it| !self.is_grader(&it.source));
        for submission in &mut found.submissions {
            let mut adopted = match self.submission_at(&submission.source) {
                Some(own) => own.clone(),
                None => submission.clone().handed_in(languages, &self.hints)?,
            };
            adopted.name.clone_from(&submission.name);
            adopted.id.clone_from(&submission.id);
            *submission = adopted;
        }
        // Some are programs only because the package declares their language.
        found.skipped.retain(|path| {
            let declared = self.submission_at(path);
            found.submissions.extend(declared.cloned());
            declared.is_none() && !self.describes_submissions(path)
        });
        found
            .submissions
            .sort_by(|left, right| left.name.cmp(&right.name));
        Ok(())
    }

    /// Whether it is one of the notes or Windows builds that packages keep among their submissions.
    fn describes_submissions(&self, path: &Path) -> bool {
        let is_beside_source = |path: PathBuf| {
            self.submissions
                .iter()
                .any(|jury| jury.submission.source.parent() == path.parent())
        };
        let is_polygons = ["desc", "exe", "jar"]
            .iter()
            .any(|extension| files::has_extension(path, extension));
        path.ends_with("submissions.yaml")
            || is_polygons && place(path).is_some_and(is_beside_source)
    }
}

/// `path` as a package names it: its folder has no links, but it may be one to a neighbour.
fn place(path: &Path) -> Option<PathBuf> {
    let folder = std::path::absolute(path)
        .ok()?
        .parent()?
        .canonicalize()
        .ok()?;
    Some(folder.join(path.file_name()?))
}
