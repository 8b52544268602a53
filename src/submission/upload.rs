//! All that one student handed in, with its archives unpacked.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::source::SourceFile;
use super::{Kind, Languages, Submission, SubmissionError, download, find};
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
    pub source: PathBuf,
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
            source: source.to_owned(),
            files: BTreeMap::new(),
        }
    }

    /// Adds files that came together. If one would replace a different file, they go into a folder
    /// called `label`.
    pub fn add(&mut self, label: &str, files: Vec<SourceFile>) {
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
            // An earlier archive may hold the same file as the latest.
            if !(file.superseded && self.files.contains_key(&file.name)) {
                self.files.insert(file.name.clone(), file);
            }
        }
    }

    pub fn into_files(self) -> Vec<SourceFile> {
        self.files.into_values().collect()
    }

    /// The student's program, or why there is none. Only the machine's faults are errors.
    pub fn open(
        mut self,
        languages: &Languages,
        unpacked: &mut Unpacked,
    ) -> Result<Submission, SubmissionError> {
        let files = unwrap(std::mem::take(&mut self.files).into_values().collect());
        self.add("", files);
        // An archive's files lie beside the loose ones, whatever folder it wraps them in.
        let place = |_: &Path, files| unwrap(files);
        self.open_with(unpacked, place, |source, files| {
            program(source, files, languages)
        })
    }

    /// As [`Self::open`]. Given an archive's name, `place` names its files, and `read` makes a
    /// submission of all files.
    pub fn open_with(
        mut self,
        unpacked: &mut Unpacked,
        place: impl Fn(&Path, Vec<SourceFile>) -> Vec<SourceFile>,
        read: impl FnOnce(&Path, Vec<SourceFile>) -> Submission,
    ) -> Result<Submission, SubmissionError> {
        let defects = self.unpack(unpacked, place)?;
        let mut submission = read(&self.source, self.files.into_values().collect());
        match submission.kind {
            Kind::Missing(_) if !defects.is_empty() => {
                submission =
                    Submission::new(&self.source, vec![], Kind::Missing(defects.join("; ")));
            }
            _ => submission.notes.extend(defects),
        }
        Ok(Submission {
            name: self.name,
            id: self.id,
            late: self.late,
            ..submission
        })
    }

    /// Replaces each archive by its files, and tells what is wrong with those that do not open.
    fn unpack(
        &mut self,
        unpacked: &mut Unpacked,
        place: impl Fn(&Path, Vec<SourceFile>) -> Vec<SourceFile>,
    ) -> Result<Vec<String>, SubmissionError> {
        let (mut quota, mut defects) = (Quota::new(LIMIT), Vec::new());
        for _ in 0..MAX_NESTING {
            // One that cannot be read stays, to be named as any such file is.
            let is_archive = |name: &PathBuf, file: &mut SourceFile| {
                archive::stem(name).is_some()
                    && !(file.path.is_symlink() || file.is_generated())
                    && file.path.is_file()
                    && file.unreadable().is_none()
            };
            let mut archives = Vec::from_iter(self.files.extract_if(.., is_archive));
            archives.sort_by_key(|(_, file)| Reverse(file.upload));
            let mut seen = HashSet::new();
            for (name, file) in archives {
                let is_repeated = file.upload.is_some() && !seen.insert(download::unmarked(&file));
                let unpacked_file = |inner: SourceFile| SourceFile {
                    superseded: file.superseded || is_repeated,
                    ..inner.trusted()
                };
                let folder = unpacked.place()?;
                match quota.unpack(&file.path, &folder) {
                    Ok(left_out) => {
                        let inner = SourceFile::all_in(&folder).into_iter();
                        let inner = place(&name, inner.map(unpacked_file).collect());
                        self.add(&archive::stem(&name).unwrap_or_default(), inner);
                        defects.extend(
                            left_out.map(|it| format!("{} {it}; that is left out", name.display())),
                        );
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

/// The program that a student's `files` make up, or why there is none.
pub(super) fn program(source: &Path, files: Vec<SourceFile>, languages: &Languages) -> Submission {
    let mut files = unwrap(files);
    download::restore_names(&mut files);
    find::of_files(source, files.clone(), languages, false).unwrap_or_else(|| {
        let names = Vec::from_iter(files.iter().map(|file| file.name.display().to_string()));
        let reason = match names.is_empty() {
            true => "handed in no files".into(),
            false => format!(
                "handed in no source code in a known language, loose or in a zip or tar: only {}",
                plain::some_of(&names)
            ),
        };
        Submission::new(source, files, Kind::Missing(reason))
    })
}

/// The files without the folders that wrap them all.
fn unwrap(mut files: Vec<SourceFile>) -> Vec<SourceFile> {
    while are_wrapped(&files) {
        for file in &mut files {
            file.name = file.name.iter().skip(1).collect();
        }
    }
    files
}

/// Whether all the files lie in one folder.
fn are_wrapped(files: &[SourceFile]) -> bool {
    let top = files.first().and_then(|file| file.name.iter().next());
    top.is_some_and(|top| (files.iter()).all(|file| file.name.starts_with(top) && file.name != top))
}
