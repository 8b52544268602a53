//! The jury's submissions: how each is built, what is expected of it, and which set the time limit.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::data::Data;
use super::metadata::Metadata;
use super::mistake;
use super::yaml::{self, Args, Constants, Table};
use crate::files;
use crate::formats::expectation;
use crate::model::{Expectation, Group, Requirement, Verdict};
use crate::problem::{JurySubmission, ProblemError, TimedSubmission};
use crate::submission::{self, Hints, Languages, Submission};

pub(super) struct Jury {
    pub(super) submissions: Vec<JurySubmission>,
    pub(super) timed: Vec<TimedSubmission>,
}

/// What `submissions.yaml` says of the submissions that a glob matches, or of some of their cases.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    language: Option<String>,
    entrypoint: Option<String>,
    permitted: Option<Vec<Outcome>>,
    required: Option<Vec<Outcome>>,
    score: Option<Args>,
    message: Option<String>,
    use_for_time_limit: Option<Args>,
    #[serde(rename = "authors", alias = "author")]
    _authors: IgnoredAny,
    #[serde(rename = "model_solution")]
    _model_solution: IgnoredAny,
    /// By a glob for groups and cases.
    #[serde(flatten)]
    scopes: BTreeMap<String, Option<Entry>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Outcome {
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

impl Jury {
    pub(super) fn read(
        package: &Path,
        metadata: &Metadata,
        data: &Data,
        root: &Group,
        languages: &Languages,
        hints: &Hints,
    ) -> Result<Self, ProblemError> {
        let mut jury = Self {
            submissions: Vec::new(),
            timed: Vec::new(),
        };
        let folder = package.join("submissions");
        if !folder.is_dir() {
            return Ok(jury);
        }
        let file = folder.join("submissions.yaml");
        let sections = sections(&file)?;
        let found = submission::find(&folder, languages)?;
        let known = found
            .submissions
            .into_iter()
            .map(|known| (known.source.clone(), Some(known)));
        for (source, known) in known.chain(found.skipped.into_iter().map(|path| (path, None))) {
            let place = source.strip_prefix(&folder).unwrap_or(&source);
            let sections =
                Vec::from_iter(sections.iter().filter(|it| it.submissions.covers(place)));
            let hints = Hints {
                language: sections
                    .iter()
                    .rev()
                    .find_map(|it| it.entry.language.clone()),
                entry_point: sections
                    .iter()
                    .rev()
                    .find_map(|it| it.entry.entrypoint.clone()),
                ..hints.clone()
            };
            let submission = match known {
                Some(known) => known.in_package(languages, &hints)?,
                None if hints.language.is_some() && place.iter().count() == 2 => {
                    let mut declared = submission::at_with(&source, languages, &hints)?;
                    declared.name = place.display().to_string();
                    declared
                }
                None => continue,
            };
            let verdict_folder = place.parent().map(files::name_of).unwrap_or_default();
            let (label, rules) = rules(&submission, &verdict_folder, &sections, metadata, root)
                .map_err(|message| mistake(&file, message))?;
            let cases = timed_cases(&rules, data).map_err(|message| mistake(&file, message))?;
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
            jury.submissions.push(JurySubmission {
                submission,
                expected: Expectation {
                    label,
                    requirements,
                },
            });
        }
        jury.submissions
            .sort_by(|left, right| left.submission.name.cmp(&right.submission.name));
        Ok(jury)
    }
}

fn sections(file: &Path) -> Result<Vec<Section>, ProblemError> {
    if !file.is_file() {
        return Ok(Vec::new());
    }
    let entries: BTreeMap<String, Table<Entry>> = yaml::read(file, &Constants::new())?;
    let section = |(key, entry): (String, Table<Entry>)| {
        let submissions = Glob::new(&key).map_err(|message| mistake(file, message))?;
        Ok(Section {
            key,
            submissions,
            entry: entry.0,
        })
    };
    entries.into_iter().map(section).collect()
}

struct Glob(GlobMatcher);

impl Glob {
    /// As BAPCtools reads one: a last slash and spaces count for nothing.
    fn new(text: &str) -> Result<Self, String> {
        let text = text.trim_end_matches('/').replace(' ', "");
        let glob = GlobBuilder::new(&text)
            .literal_separator(true)
            .empty_alternates(true)
            .build();
        Ok(Self(
            glob.map_err(|error| error.to_string())?.compile_matcher(),
        ))
    }

    /// Whether it matches `path` or a folder above it.
    fn covers(&self, path: impl AsRef<Path>) -> bool {
        path.as_ref().ancestors().any(|part| self.0.is_match(part))
    }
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
    submission: &Submission,
    folder: &str,
    sections: &[&Section],
    metadata: &Metadata,
    root: &Group,
) -> Result<(String, Vec<Rule>), String> {
    let by_folder =
        expectation::of_folder(folder).and_then(|it| it.requirements.into_iter().next());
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
            let scope = Glob::new(glob)?.0.glob().to_string();
            rules.extend(
                inner
                    .as_ref()
                    .map(|inner| inner.rule(Some(scope)))
                    .transpose()?,
            );
        }
    }
    let mut label = folder.to_owned();
    if let Some(comment) = expectation::of_comment(submission) {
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
                    requirement.permitted = verdicts(&[Outcome::Ac, Outcome::Wa, Outcome::Rte]);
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

fn verdicts(outcomes: &[Outcome]) -> Vec<Verdict> {
    let each = outcomes.iter().flat_map(|outcome| match outcome {
        Outcome::Ac => &[Verdict::Accepted][..],
        Outcome::Wa => &Requirement::WRONG,
        Outcome::Tle => &[Verdict::TimeLimit],
        Outcome::Rte => &Requirement::CRASHED,
    });
    each.copied().collect()
}
