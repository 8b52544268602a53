//! All that one student handed in, as one program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::source::SourceFile;
use super::{Kind, Languages, Submission, SubmissionError, find};
use crate::archive::{self, ArchiveError, Quota, Size};
use crate::process::{ProcessError, Scratch};
use crate::{files, plain};

/// For all of a student's archives together.
const LIMIT: Size = Size {
    bytes: 256 << 20,
    files: 10_000,
};
/// How deep archives may lie in each other.
const MAX_NESTING: usize = 3;

pub(super) struct Upload {
    pub name: String,
    pub id: Option<String>,
    pub late: bool,
    pub notes: Vec<String>,
    source: PathBuf,
    /// By name.
    files: BTreeMap<PathBuf, SourceFile>,
}

/// A folder for unpacking in, which is made when it is first needed.
#[derive(Default)]
pub(super) struct Unpacked {
    pub folder: Option<Arc<Scratch>>,
    archives: usize,
}

impl Unpacked {
    /// A path for one more archive's files.
    pub fn place(&mut self) -> Result<PathBuf, ProcessError> {
        let folder = match &self.folder {
            Some(folder) => folder,
            None => self.folder.insert(Arc::new(Scratch::new()?)),
        };
        self.archives += 1;
        Ok(folder.path().join(self.archives.to_string()))
    }
}

impl Upload {
    pub fn new(name: &str, id: Option<String>, source: &Path) -> Self {
        Self {
            name: name.to_owned(),
            id,
            late: false,
            notes: Vec::new(),
            source: source.to_owned(),
            files: BTreeMap::new(),
        }
    }

    /// Adds files that came together, without the folders that wrap them all. If one would replace
    /// a different file, they go into a folder called `label`.
    pub fn add(&mut self, label: &str, mut files: Vec<SourceFile>) {
        while are_wrapped(&files) {
            for file in &mut files {
                file.name = file.name.iter().skip(1).collect();
            }
        }
        let hash = |file: &SourceFile| files::hash(&file.path).ok();
        let mut folder = PathBuf::new();
        while files.iter().any(|file| {
            let known = self.files.get(&folder.join(&file.name));
            known.is_some_and(|known| hash(known) != hash(file))
        }) {
            folder.push(files::escape_name(label) + "_");
        }
        for mut file in files {
            file.name = folder.join(file.name);
            self.files.insert(file.name.clone(), file);
        }
    }

    /// The student's program, or why there is none. Only the machine's faults are errors.
    pub fn open(
        mut self,
        languages: &Languages,
        unpacked: &mut Unpacked,
    ) -> Result<Submission, SubmissionError> {
        let defects = self.unpack(unpacked)?;
        let names = Vec::from_iter(self.files.keys().map(|name| name.display().to_string()));
        let files = Vec::from_iter(self.files.into_values());
        let missing = |files, reason| Submission::new(&self.source, files, Kind::Missing(reason));
        let submission = match find::of_files(&self.source, files.clone(), languages, false) {
            Some(mut submission) => {
                submission.notes.extend(defects);
                submission
            }
            None if !defects.is_empty() => missing(Vec::new(), defects.join("; ")),
            None if names.is_empty() => missing(files, "handed in no files".into()),
            None => {
                let reason =
                    "handed in no source code in a known language, loose or in a zip or tar";
                missing(files, format!("{reason}: only {}", plain::some_of(&names)))
            }
        };
        self.notes.extend_from_slice(&submission.notes);
        Ok(Submission {
            name: self.name,
            id: self.id,
            late: self.late,
            notes: self.notes,
            ..submission
        })
    }

    /// Replaces each archive by its files, and tells what is wrong with those that do not open.
    fn unpack(&mut self, unpacked: &mut Unpacked) -> Result<Vec<String>, SubmissionError> {
        let (mut quota, mut defects) = (Quota::new(LIMIT), Vec::new());
        for _ in 0..MAX_NESTING {
            let is_archive = |name: &PathBuf, file: &mut SourceFile| {
                archive::stem(name).is_some() && !file.path.is_symlink() && !file.is_generated()
            };
            for (name, file) in Vec::from_iter(self.files.extract_if(.., is_archive)) {
                let folder = unpacked.place()?;
                match quota.unpack(&file.path, &folder) {
                    Ok(()) => {
                        let inner = SourceFile::all_in(&folder)?.into_iter();
                        let label = archive::stem(&name).unwrap_or_default();
                        self.add(&label, inner.map(SourceFile::trusted).collect());
                    }
                    Err(ArchiveError::Refused { defect, .. }) => {
                        fs_err::remove_dir_all(folder)?;
                        defects.push(format!("{} {defect}", name.display()));
                    }
                    Err(error) => return Err(error.into()),
                }
            }
        }
        Ok(defects)
    }
}

/// Whether all the files lie in one folder.
fn are_wrapped(files: &[SourceFile]) -> bool {
    let top = files.first().and_then(|file| file.name.iter().next());
    top.is_some_and(|top| (files.iter()).all(|file| file.name.starts_with(top) && file.name != top))
}
