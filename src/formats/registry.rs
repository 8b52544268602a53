//! Finding a problem by its name, folder or archive.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{cms, kattis, mistake, polygon, problem_toml, unread_format};
use crate::executor::{Confinement, Executor};
use crate::problem::{Problem, ProblemError, catalogue};
use crate::process::Scratch;
use crate::submission::Languages;
use crate::{archive, files};

type Open = fn(&Path, &Languages, &Executor) -> Result<Problem, ProblemError>;

/// The file that shows each format, and its reader, which is given an absolute path.
const FORMATS: [(&str, Open); 5] = [
    (problem_toml::FILE, problem_toml::open),
    (kattis::FILE, kattis::open),
    (polygon::FILE, polygon::open),
    (cms::FILE, cms::open),
    (cms::ORIGINAL_FILE, cms::open),
];

/// The problems that one command uses, each opened once.
pub(crate) struct Registry {
    /// The problems that are written in Rust, and so are known by name.
    builtin: Vec<Arc<Problem>>,
    /// By the absolute path of the folder or archive.
    opened: HashMap<PathBuf, Arc<Problem>>,
    unpacked: HashMap<PathBuf, PathBuf>,
    /// What packages' programs are built by.
    pub(crate) languages: Languages,
    pub(crate) executor: Executor,
}

impl Registry {
    /// `languages` adds to the built-in table.
    pub(crate) fn new(
        languages: Option<&Path>,
        confinement: Confinement,
    ) -> Result<Self, ProblemError> {
        Ok(Self {
            builtin: catalogue::all().cloned().collect(),
            opened: HashMap::new(),
            unpacked: HashMap::new(),
            languages: Languages::load(languages)?,
            executor: Executor::new(confinement),
        })
    }

    /// Makes a problem that is written in Rust known by its name.
    pub(crate) fn add(&mut self, problem: Arc<Problem>) {
        self.builtin.insert(0, problem);
    }

    pub(crate) fn builtin(&self, name: &str) -> Option<&Arc<Problem>> {
        self.builtin.iter().find(|problem| problem.name() == name)
    }

    /// Whether `folder` defines a problem.
    pub(crate) fn is_problem(folder: &Path) -> bool {
        format_of(folder).is_some() || unread_format(folder).is_some()
    }

    /// A built-in name wins over a folder of that name, which can be given as `./NAME`.
    pub(crate) fn open(&mut self, name: &str, base: &Path) -> Result<Arc<Problem>, ProblemError> {
        if let Some(problem) = self.builtin(name) {
            return Ok(problem.clone());
        }
        let path = base.join(name);
        if name.is_empty() || !(path.is_dir() || archive::is_archive(&path)) {
            let known = Vec::from_iter(self.builtin.iter().map(|problem| problem.name()));
            return Err(ProblemError::Unknown {
                name: name.to_owned(),
                known: known.join(", "),
            });
        }
        self.open_path(&path)
    }

    pub(crate) fn open_path(&mut self, path: &Path) -> Result<Arc<Problem>, ProblemError> {
        let path = fs_err::canonicalize(path)?;
        if let Some(problem) = self.opened.get(&path) {
            return Ok(problem.clone());
        }
        let folder = self.folder(&path)?;
        if let Some(refusal) = unread_format(&folder).filter(|_| format_of(&folder).is_none()) {
            return Err(refusal);
        }
        let open = format_of(&folder).ok_or_else(|| {
            let files = FORMATS.map(|(file, _)| file).join(", ");
            mistake(
                &path,
                format!("this is no problem: it holds none of {files}"),
            )
        })?;
        self.executor.hide([path.clone()]);
        let mut problem = open(&folder, &self.languages, &self.executor)?;
        problem.info.path = Some(path.clone());
        Ok(self.opened.entry(path).or_insert(Arc::new(problem)).clone())
    }

    /// `path` itself or, for an archive, a folder of its contents that lasts as long as the command.
    pub(crate) fn folder(&mut self, path: &Path) -> Result<PathBuf, ProblemError> {
        let Some(name) = archive::stem(path).filter(|_| path.is_file()) else {
            return Ok(path.to_owned());
        };
        let path = fs_err::canonicalize(path)?;
        if let Some(folder) = self.unpacked.get(&path) {
            return Ok(folder.clone());
        }
        let scratch = Box::leak(Box::new(Scratch::new()?));
        let mut folder = fs_err::canonicalize(scratch.path())?.join(files::escape_name(&name));
        archive::unpack(&path, &folder)?;
        // Archivers often put all in one folder.
        if let [inner] = &files::list(&folder)?[..]
            && inner.is_dir()
        {
            folder.clone_from(inner);
        }
        Ok(self.unpacked.entry(path).or_insert(folder).clone())
    }
}

fn format_of(folder: &Path) -> Option<Open> {
    FORMATS
        .into_iter()
        .find(|(file, _)| folder.join(file).is_file())
        .map(|(_, open)| open)
}
