//! The folders of `data`: their cases, and the settings that each inherits.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::metadata::Metadata;
use super::settings::GroupSettings;
use super::{mistake, strays};
use crate::files;
use crate::problem::ProblemError;

pub(crate) const LEGACY_SETTINGS: &str = "testdata.yaml";
const SETTINGS: &str = "test_group.yaml";

pub(super) struct Data {
    /// `data` itself, whose subfolders are `sample` and `secret`, even if they do not exist.
    pub(super) root: Folder,
    pub(super) settings_files: Vec<PathBuf>,
    /// Names the files that look like a case's or a group's, and are not read.
    pub(super) unread: Option<String>,
}

pub(super) struct Folder {
    /// Its path from `data`.
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) settings_file: Option<PathBuf>,
    pub(super) settings: Arc<GroupSettings>,
    pub(super) cases: Vec<TestCase>,
    pub(super) subfolders: Vec<Folder>,
}

pub(super) struct TestCase {
    /// Its path from `data`, without the extension.
    pub(super) name: String,
    pub(super) input: PathBuf,
    pub(super) answer: Option<PathBuf>,
    /// Its `.out` file.
    pub(super) output: Option<PathBuf>,
    /// Whether the statement shows something else in place of its answer.
    pub(super) hides_answer: bool,
    /// Its `.files` folder.
    pub(super) files: Option<PathBuf>,
    pub(super) settings: Arc<GroupSettings>,
}

struct Reader<'a> {
    metadata: &'a Metadata,
    settings_files: Vec<PathBuf>,
    needs_answers: bool,
    unread: Vec<PathBuf>,
    /// The folders above the one being read, without links.
    ancestors: Vec<PathBuf>,
}

/// Whether its name is like that of a case's file or of a group's settings.
pub(super) fn is_data(file: &Path) -> bool {
    let extensions = [
        "in", "inp", "input", "ans", "out", "output", "yaml", "yml", "args", "files", "gz", "xz",
        "zip",
    ];
    // Beside `1.in`, a `1.txt` describes it.
    let is_numbered_text = || {
        files::has_extension(file, "txt")
            && files::name_of(file).contains(|letter: char| letter.is_ascii_digit())
            && !file.with_extension("in").exists()
    };
    (extensions.iter()).any(|extension| files::has_extension(file, extension)) || is_numbered_text()
}

impl Data {
    pub(super) fn read(data: PathBuf, metadata: &Metadata) -> Result<Self, ProblemError> {
        // An interactor often needs no answer.
        let mut reader = Reader::new(metadata, metadata.is_batch());
        let mut root = reader.settings_of(data, "data".to_owned(), &GroupSettings::default())?;
        for name in ["sample", "secret"] {
            let folder = reader.folder(root.path.join(name), name.to_owned(), &root.settings)?;
            root.subfolders.push(folder);
        }
        Ok(Self {
            unread: reader.unread(&root.path),
            root,
            settings_files: reader.settings_files,
        })
    }

    /// A folder of `data` whose cases are not graded. It need not exist.
    pub(super) fn other_folder(
        &self,
        name: &str,
        metadata: &Metadata,
        unread: &mut Vec<String>,
    ) -> Result<Folder, ProblemError> {
        let mut reader = Reader::new(metadata, false);
        let folder = reader.folder(
            self.root.path.join(name),
            name.to_owned(),
            &self.root.settings,
        )?;
        unread.extend(reader.unread(&self.root.path));
        Ok(folder)
    }

    /// The folder that holds `data`.
    pub(super) fn home(&self) -> &Path {
        self.root.path.parent().unwrap_or(&self.root.path)
    }

    pub(super) fn sample(&self) -> &Folder {
        &self.root.subfolders[0]
    }

    pub(super) fn secret(&self) -> &Folder {
        &self.root.subfolders[1]
    }
}

impl Folder {
    /// This folder and all below it, each before its subfolders.
    pub(super) fn walk(&self) -> Vec<&Self> {
        std::iter::once(self)
            .chain(self.subfolders.iter().flat_map(Self::walk))
            .collect()
    }

    /// Its cases at any depth.
    pub(super) fn all_cases(&self) -> impl Iterator<Item = &TestCase> {
        self.walk().into_iter().flat_map(|folder| &folder.cases)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all_cases().next().is_none()
    }

    pub(super) fn is_sample(&self) -> bool {
        self.name.split('/').next() == Some("sample")
    }

    /// Whether contestants may see its cases.
    pub(super) fn is_public(&self) -> bool {
        let is_shown = |settings: &GroupSettings| {
            (settings.full_feedback.as_ref()).and_then(|value| value.as_bool()) == Some(true)
        };
        let is_stated = self.name != "data" && is_shown(&self.settings);
        self.is_sample() || is_stated && self.all_cases().all(|case| is_shown(&case.settings))
    }

    /// An error in its settings.
    pub(super) fn mistake(&self, message: impl std::fmt::Display) -> ProblemError {
        mistake(self.settings_file.as_ref().unwrap_or(&self.path), message)
    }
}

impl<'a> Reader<'a> {
    fn new(metadata: &'a Metadata, needs_answers: bool) -> Self {
        Self {
            metadata,
            settings_files: Vec::new(),
            needs_answers,
            unread: Vec::new(),
            ancestors: Vec::new(),
        }
    }

    fn unread(&self, data: &Path) -> Option<String> {
        let what = "not read, as they are no settings of a group and have no .in file";
        let (settings, others): (Vec<_>, Vec<_>) = self
            .unread
            .iter()
            .cloned()
            .partition(|file| file.with_extension("in").is_file());
        let home = data.parent().unwrap_or(data);
        let both = [
            strays::naming(what, &others, home),
            strays::naming(
                "not read, as a case has no such file in this version of the format",
                &settings,
                home,
            ),
        ];
        both.into_iter()
            .flatten()
            .reduce(|first, second| format!("{first}; {second}"))
    }

    fn read_settings(
        &mut self,
        path: PathBuf,
        above: &GroupSettings,
    ) -> Result<Arc<GroupSettings>, ProblemError> {
        let settings = GroupSettings::read(&path, &self.metadata.constants)?;
        self.settings_files.push(path);
        Ok(Arc::new(settings.under(above)))
    }

    /// A folder with its settings, and nothing in it yet.
    fn settings_of(
        &mut self,
        path: PathBuf,
        name: String,
        above: &GroupSettings,
    ) -> Result<Folder, ProblemError> {
        let mut names = [SETTINGS, LEGACY_SETTINGS]
            .into_iter()
            .map(|name| path.join(name));
        let settings_file = names.find(|file| file.is_file());
        let settings = match settings_file.clone() {
            Some(file) => self.read_settings(file, above)?,
            None => Arc::new(GroupSettings::default().under(above)),
        };
        Ok(Folder {
            name,
            path,
            settings_file,
            settings,
            cases: Vec::new(),
            subfolders: Vec::new(),
        })
    }

    fn folder(
        &mut self,
        path: PathBuf,
        name: String,
        above: &GroupSettings,
    ) -> Result<Folder, ProblemError> {
        let mut folder = self.settings_of(path, name, above)?;
        if !folder.path.exists() {
            return Ok(folder);
        }
        let place = fs_err::canonicalize(&folder.path)?;
        if self.ancestors.contains(&place) {
            return Err(mistake(&folder.path, "this link leads in a circle"));
        }
        self.ancestors.push(place);
        let mut entries = BTreeSet::from_iter(files::list(&folder.path)?);
        // The format has judges overlook names that start with a dash.
        entries.retain(|path| !files::name_of(path).starts_with('-'));
        for path in &entries {
            let extension = path.extension().unwrap_or_default();
            let has_input = entries.contains(&path.with_extension("in"));
            if extension == "in" {
                let case = self.case(path, &folder, &entries)?;
                folder.cases.push(case);
            } else if !(extension == "files" && has_input) && path.is_dir() {
                let name = format!("{}/{}", folder.name, files::name_of(path));
                folder
                    .subfolders
                    .push(self.folder(path.clone(), name, &folder.settings)?);
            } else if is_data(path) && folder.settings_file.as_ref() != Some(path) {
                let is_read = ["ans", "out", "files"]
                    .iter()
                    .any(|known| extension == *known)
                    || extension == "yaml" && self.has_own_settings();
                self.unread
                    .extend((!(is_read && has_input)).then(|| path.clone()));
            }
        }
        self.ancestors.pop();
        Ok(folder)
    }

    /// Whether a case may have a `.yaml` file.
    fn has_own_settings(&self) -> bool {
        !self.metadata.is_legacy()
    }

    fn case(
        &mut self,
        input: &Path,
        folder: &Folder,
        entries: &BTreeSet<PathBuf>,
    ) -> Result<TestCase, ProblemError> {
        let beside = |extension| entries.get(&input.with_extension(extension)).cloned();
        let answer = beside("ans");
        if answer.is_none() && self.needs_answers {
            return Err(mistake(input, "the case has no .ans file"));
        }
        let settings = match beside("yaml").filter(|own| self.has_own_settings() && own.is_file()) {
            Some(own) => self.read_settings(own, &folder.settings)?,
            None => folder.settings.clone(),
        };
        Ok(TestCase {
            name: format!(
                "{}/{}",
                folder.name,
                files::name_of(&input.with_extension(""))
            ),
            input: input.to_owned(),
            answer,
            output: beside("out"),
            hides_answer: beside("out").or(beside("ans.statement")).is_some(),
            files: beside("files"),
            settings,
        })
    }
}
