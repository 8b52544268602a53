//! A package's cases: where they lie, which settings each inherits, and what each is worth.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::metadata::Metadata;
use super::settings::{Aggregation, Settings};
use super::{mistake, unsupported};
use crate::files::{self, About};
use crate::model::Objective;
use crate::model::{Stated, Worth};
use crate::problem::ProblemError;

const LEGACY_SETTINGS: &str = "testdata.yaml";
const SETTINGS: &str = "test_group.yaml";

#[derive(Clone)]
pub(super) struct TestCase {
    /// Its folder, from `data`.
    pub(super) group: String,
    pub(super) path: PathBuf,
    pub(super) settings: Arc<Settings>,
    pub(super) scoring: Worth,
}

pub(super) struct Data {
    /// A folder's cases stand together.
    pub(super) cases: Vec<TestCase>,
    /// For an input that is not the package's own.
    pub(super) stranger: TestCase,
    pub(super) settings_files: Vec<PathBuf>,
    /// `.ans` files without an input.
    pub(super) lone_answers: Vec<PathBuf>,
    /// The rules for combining scores that differ from a sum over the cases.
    pub(super) unapplied: BTreeSet<&'static str>,
}

/// A folder of `data`.
struct Group {
    name: String,
    settings: Arc<Settings>,
    has_own_settings: bool,
    cases: Vec<(PathBuf, Arc<Settings>)>,
    subgroups: Vec<Group>,
}

struct Reader<'a> {
    metadata: &'a Metadata,
    settings_files: Vec<PathBuf>,
    lone_answers: Vec<PathBuf>,
    /// The folders above the one being read, without links.
    ancestors: Vec<PathBuf>,
    cases: Vec<TestCase>,
    unapplied: BTreeSet<&'static str>,
}

impl Data {
    pub(super) fn read(package: &Path, metadata: &Metadata) -> Result<Self, ProblemError> {
        let folder = package.join("data");
        let mut reader = Reader {
            metadata,
            settings_files: Vec::new(),
            lone_answers: Vec::new(),
            ancestors: Vec::new(),
            cases: Vec::new(),
            unapplied: BTreeSet::new(),
        };
        let root = Arc::new(reader.settings_in(&folder)?.unwrap_or_default());
        let sample = reader.group(&folder.join("sample"), "sample".to_owned(), &root)?;
        let secret = reader.group(&folder.join("secret"), "secret".to_owned(), &root)?;

        let objective = metadata.objective();
        let worthless = Worth {
            objective,
            full: Some(0.0),
            stated: Stated::Ignored,
        };
        // Drafts of 2025-09 kept the legacy files, and their way of scoring.
        let mut names = reader
            .settings_files
            .iter()
            .map(|path| files::name_of(path));
        let is_legacy = metadata.is_legacy() || names.any(|name| name == LEGACY_SETTINGS);
        if objective == Objective::PassFail {
            reader.add_all(&sample, Worth::default());
            reader.add_all(&secret, Worth::default());
        } else if is_legacy {
            reader.note_grader(&root);
            if root
                .grader_flags
                .as_ref()
                .is_some_and(|flags| flags.has("ignore_sample"))
            {
                reader.add_all(&sample, worthless);
            } else {
                reader.add_legacy(&sample);
            }
            reader.add_legacy(&secret);
        } else {
            reader.add_all(&sample, worthless);
            reader.add_secret(&secret);
        }
        let stranger = TestCase {
            group: String::new(),
            path: PathBuf::new(),
            scoring: reader
                .cases
                .last()
                .map_or(Worth::default(), |case| case.scoring),
            settings: secret.settings,
        };
        Ok(Self {
            cases: reader.cases,
            stranger,
            settings_files: reader.settings_files,
            lone_answers: reader.lone_answers,
            unapplied: reader.unapplied,
        })
    }
}

impl Group {
    fn len(&self) -> usize {
        self.cases.len() + self.subgroups.iter().map(Self::len).sum::<usize>()
    }
}

impl Reader<'_> {
    fn settings(&mut self, path: PathBuf) -> Result<Option<Settings>, ProblemError> {
        if !path.is_file() {
            return Ok(None);
        }
        self.metadata
            .refuse_constants(std::slice::from_ref(&path))?;
        let settings = Settings::read(&path)?;
        self.settings_files.push(path);
        Ok(Some(settings))
    }

    fn settings_in(&mut self, folder: &Path) -> Result<Option<Settings>, ProblemError> {
        match self.settings(folder.join(SETTINGS))? {
            None => self.settings(folder.join(LEGACY_SETTINGS)),
            found => Ok(found),
        }
    }

    fn group(
        &mut self,
        folder: &Path,
        name: String,
        above: &Settings,
    ) -> Result<Group, ProblemError> {
        let own = self.settings_in(folder)?;
        let mut group = Group {
            name,
            has_own_settings: own.is_some(),
            settings: Arc::new(own.unwrap_or_default().under(above)),
            cases: Vec::new(),
            subgroups: Vec::new(),
        };
        if !folder.exists() {
            return Ok(group);
        }
        let place = folder.canonicalize().reading(folder)?;
        if self.ancestors.contains(&place) {
            return Err(mistake(folder, "this link leads in a circle"));
        }
        self.ancestors.push(place);
        let entries = BTreeSet::from_iter(files::list(folder)?);
        // The format has judges overlook names that start with a dash.
        for path in entries
            .iter()
            .filter(|path| !files::name_of(path).starts_with('-'))
        {
            let ending = path.extension().unwrap_or_default();
            if ending == "in" {
                if !entries.contains(&path.with_extension("ans")) {
                    return Err(mistake(path, "the case has no .ans file"));
                }
                let own = path.with_extension("yaml");
                let has_own = !self.metadata.is_legacy() && entries.contains(&own);
                let own = if has_own { self.settings(own)? } else { None };
                let settings = own.map(|own| Arc::new(own.under(&group.settings)));
                group
                    .cases
                    .push((path.clone(), settings.unwrap_or(group.settings.clone())));
            } else if ending == "files" {
                return Err(unsupported(
                    path,
                    "files for submissions to read (`.files`)",
                ));
            } else if ending == "ans" {
                if !entries.contains(&path.with_extension("in")) {
                    self.lone_answers.push(path.clone());
                }
            } else if path.is_dir() {
                let name = format!("{}/{}", group.name, files::name_of(path));
                group
                    .subgroups
                    .push(self.group(path, name, &group.settings)?);
            }
        }
        self.ancestors.pop();
        Ok(group)
    }

    /// Adds the cases that lie in the group's own folder.
    fn add(&mut self, group: &Group, scoring: Worth) {
        self.cases
            .extend(group.cases.iter().map(|(path, settings)| TestCase {
                group: group.name.clone(),
                path: path.clone(),
                settings: settings.clone(),
                scoring,
            }));
    }

    fn add_all(&mut self, group: &Group, scoring: Worth) {
        self.add(group, scoring);
        for subgroup in &group.subgroups {
            self.add_all(subgroup, scoring);
        }
    }

    fn add_legacy(&mut self, group: &Group) {
        let scoring = Worth {
            objective: self.metadata.objective(),
            full: Some(group.settings.accept_score.unwrap_or(1.0)),
            stated: if self.metadata.validator_scores() {
                Stated::Counts
            } else {
                Stated::Ignored
            },
        };
        self.add(group, scoring);
        self.note_grader(&group.settings);
        if group.len() > 1 && group.settings.on_reject.as_deref() != Some("continue") {
            self.unapplied.insert("on_reject: break");
        }
        for subgroup in &group.subgroups {
            self.add_legacy(subgroup);
        }
    }

    fn note_grader(&mut self, settings: &Settings) {
        let modes = ["avg", "min", "max"].into_iter();
        let flags = settings.grader_flags.as_ref();
        self.unapplied
            .extend(modes.filter(|mode| flags.is_some_and(|flags| flags.has(mode))));
    }

    fn add_secret(&mut self, secret: &Group) {
        let max_score = secret.settings.max_score.map_or(Some(100.0), |most| most.0);
        let aggregation = secret
            .settings
            .score_aggregation
            .unwrap_or(Aggregation::Sum);
        if !secret.subgroups.iter().any(|group| group.has_own_settings) {
            return self.add_scored(secret, max_score, aggregation);
        }
        self.note_aggregation(secret, aggregation);
        self.add(secret, self.share(secret, max_score, aggregation));
        for group in &secret.subgroups {
            let settings = &group.settings;
            let aggregation = settings.score_aggregation.unwrap_or(Aggregation::PassFail);
            self.add_scored(
                group,
                settings.max_score.and_then(|most| most.0),
                aggregation,
            );
        }
    }

    fn add_scored(&mut self, group: &Group, max_score: Option<f64>, aggregation: Aggregation) {
        self.note_aggregation(group, aggregation);
        self.add_all(group, self.share(group, max_score, aggregation));
    }

    /// What each case of a group is worth.
    fn share(&self, group: &Group, max_score: Option<f64>, aggregation: Aggregation) -> Worth {
        let equal_share = max_score.map(|most| most / group.len().max(1) as f64);
        let (full, stated) = match aggregation {
            Aggregation::Sum => (equal_share, Stated::Bounded),
            Aggregation::Min => (max_score, Stated::Bounded),
            Aggregation::PassFail => (equal_share.or(Some(0.0)), Stated::Ignored),
        };
        Worth {
            objective: self.metadata.objective(),
            full,
            stated,
        }
    }

    fn note_aggregation(&mut self, group: &Group, aggregation: Aggregation) {
        let needs_others = !group.settings.require_pass.0.is_empty();
        self.unapplied
            .extend(needs_others.then_some("require_pass"));
        self.unapplied.extend(match aggregation {
            Aggregation::Sum => None,
            Aggregation::Min => Some("min"),
            Aggregation::PassFail => Some("pass-fail"),
        });
    }
}
