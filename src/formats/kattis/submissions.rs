//! The jury's submissions: how each is built, what is expected of it, and which set the time limit.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::data::Data;
use super::metadata::Metadata;
use super::yaml::{self, Args, Constants, Table};
use super::{mistake, programs, strays};
use crate::files;
use crate::formats::expectation::{self, Glob};
use crate::model::{Expectation, Group, Requirement, Verdict};
use crate::problem::{JurySubmission, ProblemError, TimedSubmission};
use crate::submission::{self, Hints, Languages, Submission};

/// The folder `submissions`, before anything is known of the cases.
#[derive(Default)]
pub(super) struct Listing {
    pub(super) submissions: Vec<Listed>,
    file: PathBuf,
    sections: Vec<Section>,
    /// Files that are no program.
    skipped: Vec<PathBuf>,
}

pub(super) struct Listed {
    pub(super) submission: Submission,
    /// The name of the folder that holds it, such as `accepted`.
    pub(super) folder: String,
    /// Whether it is marked as a `model_solution`.
    pub(super) is_model: bool,
    /// Its path from `submissions`.
    place: PathBuf,
}

#[derive(Default)]
pub(super) struct Jury {
    pub(super) submissions: Vec<JurySubmission>,
    pub(super) timed: Vec<TimedSubmission>,
    /// Those that may make answers, the model solutions first.
    pub(super) accepted: Vec<Submission>,
    pub(super) unread: Vec<String>,
}

/// What `submissions.yaml` says of the submissions that a glob matches, or of some of their cases.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    language: Option<String>,
    entrypoint: Option<String>,
    permitted: Option<Vec<FormatVerdict>>,
    required: Option<Vec<FormatVerdict>>,
    score: Option<Args>,
    message: Option<String>,
    use_for_time_limit: Option<Args>,
    #[serde(rename = "authors", alias = "author")]
    _authors: IgnoredAny,
    model_solution: Args,
    /// By a glob for groups and cases.
    #[serde(flatten)]
    scopes: BTreeMap<String, Option<Entry>>,
}

/// The four verdicts that the format knows.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum FormatVerdict {
    Ac,
    Wa,
    Tle,
    Rte,
}

/// A requirement, and what its entry says of the time limit.
struct Rule {
    requirement: Requirement,
    bounds_time: Option<bool>,
}

/// The rules of one key of `submissions.yaml`.
struct Section {
    key: String,
    submissions: Glob,
    entry: Entry,
}

impl Listing {
    pub(super) fn read(
        package: &Path,
        languages: &Languages,
        hints: &Hints,
    ) -> Result<Self, ProblemError> {
        let folder = package.join("submissions");
        if !folder.is_dir() {
            return Ok(Self::default());
        }
        let file = folder.join("submissions.yaml");
        let mut listing = Self {
            sections: sections(&file)?,
            file,
            ..Self::default()
        };
        let found = submission::find(&folder, languages)?;
        let known = found
            .submissions
            .into_iter()
            .map(|known| (known.source.clone(), Some(known)));
        for (source, known) in known.chain(found.skipped.into_iter().map(|path| (path, None))) {
            let place = source.strip_prefix(&folder).unwrap_or(&source);
            if place.ancestors().any(super::is_backup) {
                continue;
            }
            let entries = || listing.sections_of(place).rev().map(|it| &it.entry);
            let hints = Hints {
                language: entries().find_map(|it| it.language.clone()),
                entry_point: entries().find_map(|it| it.entrypoint.clone()),
                ..hints.clone()
            };
            let is_model = entries().any(|it| it.model_solution.as_bool() == Some(true));
            let submission = match known {
                Some(known) => known.in_package(languages, &hints)?,
                None if hints.language.is_some() && place.iter().count() == 2 => {
                    let mut declared = submission::at_with(&source, languages, &hints)?;
                    declared.name = place.display().to_string();
                    declared
                }
                None if source == listing.file || is_note(&source, languages) => continue,
                None => {
                    listing.skipped.push(source);
                    continue;
                }
            };
            listing.submissions.push(Listed {
                submission,
                folder: place.parent().map(files::name_of).unwrap_or_default(),
                is_model,
                place: place.to_owned(),
            });
        }
        listing
            .submissions
            .sort_by(|left, right| left.submission.name.cmp(&right.submission.name));
        Ok(listing)
    }

    fn sections_of<'a>(&'a self, place: &'a Path) -> impl DoubleEndedIterator<Item = &'a Section> {
        self.sections
            .iter()
            .filter(move |it| it.submissions.covers(place))
    }

    /// What is expected of each submission on the cases of `data`.
    pub(super) fn jury(
        &self,
        package: &Path,
        metadata: &Metadata,
        data: &Data,
        root: &Group,
    ) -> Result<Jury, ProblemError> {
        let (mut jury, mut models) = (Jury::default(), 0);
        for listed in &self.submissions {
            let submission = listed.submission.clone();
            let sections = Vec::from_iter(self.sections_of(&listed.place));
            let (label, rules) = rules(listed, &sections, metadata, root)
                .map_err(|message| mistake(&self.file, message))?;
            let cases =
                timed_cases(&rules, data).map_err(|message| mistake(&self.file, message))?;
            if !cases.is_empty() {
                jury.timed.push(TimedSubmission {
                    submission: submission.clone(),
                    cases,
                });
            }
            let mut requirements = Vec::from_iter(rules.into_iter().map(|rule| rule.requirement));
            let subtasks = data
                .secret()
                .subfolders
                .iter()
                .map(|folder| folder.name.as_str());
            requirements.extend(expectation::of_grades(&submission, subtasks));
            if requirements.iter().all(|it| *it == Requirement::default()) {
                requirements.clear();
            }
            let expected = Expectation {
                label,
                requirements,
            };
            if listed.is_model && !expected.must_fail() {
                jury.accepted.insert(models, submission.clone());
                models += 1;
            } else if expected.is_accepted() || listed.folder == "accepted" && !expected.must_fail()
            {
                jury.accepted.push(submission.clone());
            }
            jury.submissions.push(JurySubmission {
                submission,
                expected,
            });
        }
        let what = "not run, as they are programs in no known language (--languages adds one)";
        jury.unread
            .extend(strays::naming(what, &self.skipped, package));
        jury.unread.extend(self.idle_keys(true));
        Ok(jury)
    }

    /// The keys of `submissions.yaml` that match no submission, and so ask for nothing: those for
    /// single `programs`, or else those for folders, which a contest may define for all its problems.
    pub(super) fn idle_keys(&self, programs: bool) -> Option<String> {
        let is_idle = |section: &&Section| {
            let is_used = self
                .submissions
                .iter()
                .any(|it| section.submissions.covers(&it.place));
            let key = section.key.trim_end_matches('/');
            let is_usual = expectation::of_folder(key.trim_end_matches("/*")).is_some();
            !is_used && !is_usual && key.contains('/') == programs
        };
        let keys = Vec::from_iter(
            self.sections
                .iter()
                .filter(is_idle)
                .map(|it| PathBuf::from(&it.key)),
        );
        strays::naming(
            "in submissions.yaml, no submission matches",
            &keys,
            &self.file,
        )
    }
}

/// `a.cc.txt` is no note, but a program that was saved under the wrong name.
fn is_note(file: &Path, languages: &Languages) -> bool {
    programs::is_header_or_note(file) && !languages.is_source(&file.with_extension(""))
}

fn sections(file: &Path) -> Result<Vec<Section>, ProblemError> {
    if !file.is_file() {
        return Ok(Vec::new());
    }
    let entries: BTreeMap<String, Table<Entry>> = yaml::read(file, &Constants::new())?;
    let section = |(key, entry): (String, Table<Entry>)| {
        let submissions = Glob::new(&pattern(&key)).map_err(|message| mistake(file, message))?;
        Ok(Section {
            key,
            submissions,
            entry: entry.0,
        })
    };
    entries.into_iter().map(section).collect()
}

/// A key as a glob. As in BAPCtools, a last slash and spaces count for nothing.
fn pattern(key: &str) -> String {
    key.trim_end_matches('/').replace(' ', "")
}

/// The cases that the submission may not time out on.
fn timed_cases(rules: &[Rule], data: &Data) -> Result<HashSet<String>, String> {
    let mut cases = HashSet::new();
    for rule in rules.iter().filter(|rule| rule.bounds_time()) {
        let glob = Glob::new(rule.requirement.scope.as_deref().unwrap_or("*"))?;
        let names = data.root.all_cases().map(|case| &case.name);
        cases.extend(names.filter(|name| glob.covers(name)).cloned());
    }
    Ok(cases)
}

/// The label of what is expected of a submission, and its rules.
fn rules(
    listed: &Listed,
    sections: &[&Section],
    metadata: &Metadata,
    root: &Group,
) -> Result<(String, Vec<Rule>), String> {
    let folder = listed.folder.as_str();
    let by_folder = expectation::of_folder(folder)
        .or_else(|| expectation::of_folder("accepted").filter(|_| listed.is_model))
        .and_then(|it| it.requirements.into_iter().next());
    let mut base = Rule {
        requirement: by_folder.unwrap_or_default(),
        bounds_time: None,
    };
    if metadata.is_legacy() {
        base = legacy_rule(base.requirement, folder, root);
    }
    let mut rules = Vec::new();
    for Section { key, entry, .. } in sections {
        match key.trim_end_matches('/') == folder {
            // The folder's own name changes its defaults, and any other glob adds to them.
            true => entry.apply(&mut base)?,
            false => rules.push(entry.rule(None)?),
        }
        for (glob, inner) in &entry.scopes {
            let scope = pattern(glob);
            Glob::new(&scope)?;
            rules.extend(
                inner
                    .as_ref()
                    .map(|inner| inner.rule(Some(scope)))
                    .transpose()?,
            );
        }
    }
    let mut label = folder.to_owned();
    if let Some(comment) = expectation::of_comment(&listed.submission) {
        label = comment.label;
        base.bounds_time = Some(base.bounds_time());
        base.requirement = comment.requirements.into_iter().next().unwrap_or_default();
    }
    rules.insert(0, base);
    Ok((label, rules))
}

/// A legacy folder states the verdict of the whole submission, and only `accepted` is timed.
fn legacy_rule(by_cases: Requirement, folder: &str, root: &Group) -> Rule {
    let requirement = match folder {
        "accepted" => {
            let ignores_sample = root.walk().iter().any(|group| group.ignored);
            Requirement {
                scope: ignores_sample.then(|| "secret".to_owned()),
                ..by_cases
            }
        }
        "partially_accepted" => Requirement {
            overall: vec![Verdict::Accepted],
            ..by_cases
        },
        "wrong_answer" | "time_limit_exceeded" | "run_time_error" => Requirement {
            overall: by_cases.required,
            ..Requirement::default()
        },
        _ => by_cases,
    };
    Rule {
        requirement,
        bounds_time: Some(folder == "accepted"),
    }
}

impl Rule {
    fn bounds_time(&self) -> bool {
        let permitted = &self.requirement.permitted;
        self.bounds_time
            .unwrap_or(!permitted.is_empty() && !permitted.contains(&Verdict::TimeLimit))
    }
}

impl Entry {
    fn rule(&self, scope: Option<String>) -> Result<Rule, String> {
        let mut rule = Rule {
            requirement: Requirement {
                scope,
                ..Requirement::default()
            },
            bounds_time: None,
        };
        self.apply(&mut rule)?;
        Ok(rule)
    }

    fn apply(&self, rule: &mut Rule) -> Result<(), String> {
        let requirement = &mut rule.requirement;
        if let Some(permitted) = &self.permitted {
            requirement.permitted = verdicts(permitted);
        }
        if let Some(required) = &self.required {
            requirement.required = verdicts(required);
        }
        requirement.message.clone_from(&self.message);
        if let Some(score) = &self.score {
            requirement.points = Some(
                match Vec::from_iter(score.0.iter().map(|end| end.parse()))[..] {
                    [Ok(exact)] => (exact, exact),
                    [Ok(least), Ok(most)] => (least, most),
                    _ => return Err("`score` must be a number, or a list of two".to_owned()),
                },
            );
        }
        match &self.use_for_time_limit {
            None => {}
            Some(bound) if bound.has("lower") => {
                if requirement.permitted.is_empty() {
                    requirement.permitted =
                        verdicts(&[FormatVerdict::Ac, FormatVerdict::Wa, FormatVerdict::Rte]);
                }
                rule.bounds_time = Some(true);
            }
            Some(bound) if bound.has("upper") => requirement.required = vec![Verdict::TimeLimit],
            Some(bound) => match bound.as_bool() {
                Some(true) => {}
                Some(false) => rule.bounds_time = Some(false),
                None => {
                    return Err(
                        "`use_for_time_limit` must be true, false, lower or upper".to_owned()
                    );
                }
            },
        }
        Ok(())
    }
}

fn verdicts(listed: &[FormatVerdict]) -> Vec<Verdict> {
    let each = listed.iter().flat_map(|verdict| match verdict {
        FormatVerdict::Ac => &[Verdict::Accepted][..],
        FormatVerdict::Wa => &Requirement::WRONG,
        FormatVerdict::Tle => &[Verdict::TimeLimit],
        FormatVerdict::Rte => &Requirement::CRASHED,
    });
    each.copied().collect()
}
