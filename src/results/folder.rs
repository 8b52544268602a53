//! A run's folder: claiming it, and where things lie in it.

use std::fs::TryLockError;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fs_err::{self as fs, File};

use super::{Manifest, ResultsError};
use crate::files::{self, escape_name};

/// Where runs go that are given no `--out`.
pub(crate) const DEFAULT_ROOT: &str = "reports";
pub(crate) const INPUTS: &str = "inputs";
pub(crate) const OUTPUTS: &str = "outputs";
pub(super) const JOURNAL: &str = "journal.bin";
const LOCK: &str = ".lock";

/// The link to the newest run under [`DEFAULT_ROOT`].
pub(crate) fn latest() -> PathBuf {
    Path::new(DEFAULT_ROOT).join("latest")
}

/// Where a failed case's file lies within a run's folder. The extensions are `in`,
/// `out`, `err` and `svg`.
pub(crate) fn failure_path(solver: &str, dataset: &str, case: &str, extension: &str) -> PathBuf {
    let file = format!("{}.{extension}", escape_name(case));
    PathBuf::from_iter([
        "failures".to_owned(),
        escape_name(solver),
        escape_name(dataset),
        file,
    ])
}

/// Where a case's input lies within a run's folder, if it was kept beside the outputs.
pub(crate) fn input_path(dataset: &str, case: &str) -> PathBuf {
    PathBuf::from_iter([
        INPUTS.to_owned(),
        escape_name(dataset),
        escape_name(case) + ".in",
    ])
}

/// Where a kept answer's file lies within a run's folder. Only a run of several datasets names one.
pub(crate) fn output_path(
    solver: &str,
    dataset: Option<&str>,
    case: &str,
    extension: &str,
) -> PathBuf {
    let mut path = Path::new(OUTPUTS).join(escape_name(solver));
    path.extend(dataset.map(escape_name));
    path.join(format!("{}.{extension}", escape_name(case)))
}

/// A folder that only this process may write.
pub(crate) struct RunFolder {
    path: PathBuf,
    /// The kernel lets go of it however the process ends.
    _lock: File,
}

impl RunFolder {
    /// Claims a folder that is absent or empty, or else makes a new dated one.
    pub(crate) fn create(path: Option<&Path>) -> Result<Self, ResultsError> {
        let Some(path) = path else {
            return Self::dated();
        };
        Self::check_vacant(path)?;
        let folder = Self::lock(path)?;
        // Another process may have come and gone since the first look.
        Self::check_vacant(path)?;
        Ok(folder)
    }

    /// Claims the folder of an earlier run, or else as [`Self::create`] does.
    pub(crate) fn reopen(path: &Path) -> Result<Self, ResultsError> {
        if Manifest::exists_in(path) {
            Self::lock(path)
        } else {
            Self::create(Some(path))
        }
    }

    /// Fails if a new run in `path` would stand among other files.
    pub(crate) fn check_vacant(path: &Path) -> Result<(), ResultsError> {
        if path.exists() && !files::list(path)?.is_empty() {
            return Err(ResultsError::Occupied(path.to_owned()));
        }
        Ok(())
    }

    fn lock(path: &Path) -> Result<Self, ResultsError> {
        fs::create_dir_all(path)?;
        let lock = File::create(path.join(LOCK))?;
        match lock.file().try_lock() {
            Err(TryLockError::WouldBlock) => Err(ResultsError::Busy(path.to_owned())),
            Err(TryLockError::Error(cause)) => Err(ResultsError::Lock {
                path: path.to_owned(),
                cause,
            }),
            Ok(()) => Ok(Self {
                path: path.to_owned(),
                _lock: lock,
            }),
        }
    }

    fn dated() -> Result<Self, ResultsError> {
        let root = Path::new(DEFAULT_ROOT);
        fs::create_dir_all(root)?;
        let date = humantime::format_rfc3339_seconds(SystemTime::now())
            .to_string()
            .replace(':', "");
        let mut name = date.clone();
        for attempt in 2.. {
            match fs::create_dir(root.join(&name)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    name = format!("{date}-{attempt}");
                }
                made => {
                    made?;
                    break;
                }
            }
        }
        let draft = root.join(format!(".{name}"));
        fs::os::unix::fs::symlink(&name, &draft).and_then(|()| fs::rename(&draft, latest()))?;
        Self::lock(&root.join(name))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Holds a run's folder for each shard that was given to Slurm, named by its number.
    pub(crate) fn shards(&self) -> PathBuf {
        self.path.join("shards")
    }

    pub(crate) fn shard_folders(&self) -> io::Result<Vec<PathBuf>> {
        let mut folders = if self.shards().is_dir() {
            files::list(&self.shards())?
        } else {
            Vec::new()
        };
        folders.retain(|folder| Manifest::exists_in(folder));
        Ok(folders)
    }

    pub(crate) fn gradebook(&self) -> PathBuf {
        Self::gradebook_in(&self.path)
    }

    pub(crate) fn gradebook_in(folder: &Path) -> PathBuf {
        folder.join("gradebook.csv")
    }

    pub(crate) fn journal(&self) -> PathBuf {
        Self::journal_in(&self.path)
    }

    pub(crate) fn journal_in(folder: &Path) -> PathBuf {
        folder.join(JOURNAL)
    }
}
