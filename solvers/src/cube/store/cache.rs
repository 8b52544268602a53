//! The folder that keeps tables between runs.
//!
//! A table is written under a temporary name and then renamed, so readers need
//! no lock. Builders take one, so that processes which start together build once.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::error::size;
use super::table::inspect;
use super::{Spec, State, Table, TableError, room};
use crate::cube::specs;
use crate::{Control, Progress};

/// A folder of the cube's tables. Processes and machines may share one.
#[derive(Debug, Clone)]
pub struct Cache {
    folder: PathBuf,
}

/// One file in a [`Cache`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableFile {
    /// Where it is.
    pub path: PathBuf,
    /// Its length.
    pub bytes: u64,
    /// What it is for, in a few words.
    pub purpose: String,
    /// What is known of its health.
    pub state: State,
}

impl TableFile {
    /// Whether nothing was found wrong with it.
    pub fn is_sound(&self) -> bool {
        matches!(self.state, State::Present | State::Verified)
    }
}

/// How far to check a cached table before trusting it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check {
    Header,
    Checksum,
    /// As `Checksum`, and it is an error if a rebuilt table cannot be saved.
    Repair,
}

impl Cache {
    /// The cache in `folder`, which is made when a table is first saved.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The tables that are there, judged by their headers and lengths.
    pub fn list(&self) -> Result<Vec<TableFile>, TableError> {
        self.survey(None)
    }

    /// The tables that are there, judged by their checksums too.
    pub fn verify(&self, control: &Control<'_>) -> Result<Vec<TableFile>, TableError> {
        self.survey(Some(control))
    }

    /// Deletes the tables of every release, and nothing else. Returns the bytes freed.
    pub fn remove(&self) -> Result<u64, TableError> {
        let mut freed = 0;
        for (path, _) in self.own_files()? {
            freed += fs::symlink_metadata(&path).map_or(0, |file| file.len());
            fs::remove_file(&path).map_err(TableError::at(&path))?;
        }
        Ok(freed)
    }

    /// Maps a table, first building it with `fill` if the cache has no sound one.
    pub(in crate::cube) fn obtain(
        &self,
        spec: &Spec,
        check: Check,
        control: &Control<'_>,
        fill: impl FnOnce(&mut [u8]) -> Result<(), TableError>,
    ) -> Result<Table, TableError> {
        let path = self.path(spec);
        if let Ok(table) = load(&path, spec, check, control)? {
            return Ok(table);
        }
        let lock = self.lock(spec, control);
        if let Err(TableError::Stopped) = lock {
            return Err(TableError::Stopped);
        }
        // Another process may have built it while this one waited.
        let flaw = match load(&path, spec, check, control)? {
            Ok(table) => return Ok(table),
            Err(flaw) => flaw,
        };
        if let Some(state) = flaw {
            (control.progress)(Progress::Warning(&format!(
                "{} is {state}, and will be built again",
                path.display()
            )));
        }
        let unsaved = |error| {
            if check == Check::Repair {
                return Err(error);
            }
            let warning = format!(
                "{error}; the cube's table for {} stays in memory, and will be built again next time",
                spec.purpose
            );
            (control.progress)(Progress::Warning(&warning));
            Ok(())
        };
        let lock = match lock.and_then(|lock| self.make_room(spec).map(|()| lock)) {
            Ok(lock) => Some(lock),
            Err(error) => unsaved(error).map(|()| None)?,
        };
        room::check_memory(spec, spec.peak_bytes())?;
        (control.progress)(Progress::Notice(&format!(
            "building the cube's table for {}: {} in {}, with {} of memory and {} of one core",
            spec.purpose,
            size(spec.file_bytes()),
            if lock.is_some() {
                self.folder.to_string_lossy()
            } else {
                "memory".into()
            },
            size(spec.peak_bytes()),
            spec.cost,
        )));
        let table = Table::build(spec, fill)?;
        if lock.is_none() {
            return Ok(table);
        }
        match self.save(spec, &table, control) {
            // The file's pages, unlike the built ones, are shared with other processes.
            Ok(file) => Ok(Table::map(&file).unwrap_or(table)),
            Err(TableError::Stopped) => Err(TableError::Stopped),
            Err(error) => unsaved(error).map(|()| table),
        }
    }

    fn path(&self, spec: &Spec) -> PathBuf {
        self.folder.join(file_name(spec, spec.version))
    }

    /// Waits until no other process is building this table.
    fn lock(&self, spec: &Spec, control: &Control<'_>) -> Result<Lock, TableError> {
        let path = self.path(spec).with_added_extension("lock");
        let file = fs::create_dir_all(&self.folder)
            .and_then(|()| File::options().append(true).create(true).open(&path));
        let file = file.map_err(TableError::at(&self.folder))?;
        // On a file system without locks, processes build side by side.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if (control.stop)() {
                return Err(TableError::Stopped);
            }
            let task = "waiting for another process to build the cube's tables";
            (control.progress)(Progress::Working { task, done: None });
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(Lock { path, _file: file })
    }

    /// Clears away what a killed builder left and the table's earlier formats, and checks that it will fit.
    fn make_room(&self, spec: &Spec) -> Result<(), TableError> {
        for (path, kind) in self.own_files()? {
            let is_of = |version| name_of(&path).starts_with(&file_name(spec, version));
            if (kind == Kind::Partial && is_of(spec.version)) || (0..spec.version).any(is_of) {
                let _ = fs::remove_file(path);
            }
        }
        room::check_disk(&self.folder, spec.file_bytes())
    }

    fn save(&self, spec: &Spec, table: &Table, control: &Control<'_>) -> Result<File, TableError> {
        let path = self.path(spec);
        let failed = TableError::at(&path);
        let mut partial = tempfile::Builder::new()
            .prefix(&format!("{}.partial-", file_name(spec, spec.version)))
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(&self.folder)
            .map_err(&failed)?;
        (control.progress)(Progress::Working {
            task: "saving the cube's tables",
            done: None,
        });
        // Large, aligned writes let the kernel cache the file in huge pages.
        for chunk in table.file_contents().chunks(32 << 20) {
            if (control.stop)() {
                return Err(TableError::Stopped);
            }
            partial.as_file_mut().write_all(chunk).map_err(&failed)?;
        }
        // On macOS `sync_data` asks for `F_FULLFSYNC`, which network volumes refuse.
        rustix::fs::fsync(partial.as_file()).map_err(|errno| failed(errno.into()))?;
        partial
            .persist(&path)
            .map_err(|refusal| failed(refusal.error))
    }

    fn survey(&self, verifier: Option<&Control<'_>>) -> Result<Vec<TableFile>, TableError> {
        let mut files = Vec::new();
        for (path, kind) in self.own_files()? {
            let failed = TableError::at(&path);
            let spec = specs().find(|spec| self.path(spec) == path);
            let (purpose, state) = match (kind, spec) {
                (Kind::Lock, _) => continue,
                (Kind::Partial, _) => ("an unfinished build", State::Incomplete),
                (Kind::Table, None) => ("another release", State::Stale),
                (Kind::Table, Some(spec)) => {
                    let file = File::open(&path).map_err(&failed)?;
                    let mut state = inspect(&file, &spec).map_err(&failed)?;
                    if let (State::Present, Some(control)) = (state, verifier) {
                        let intact = Table::map(&file).map_err(&failed)?.is_intact(control)?;
                        state = if intact {
                            State::Verified
                        } else {
                            State::Damaged
                        };
                    }
                    (spec.purpose, state)
                }
            };
            let bytes = fs::metadata(&path).map_err(&failed)?.len();
            files.push(TableFile {
                path: path.clone(),
                bytes,
                purpose: purpose.to_owned(),
                state,
            });
        }
        Ok(files)
    }

    fn own_files(&self) -> Result<Vec<(PathBuf, Kind)>, TableError> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>),
        };
        let entries = entries.map_err(TableError::at(&self.folder))?;
        let paths = entries.iter().map(fs::DirEntry::path);
        let mut files: Vec<_> = paths
            .filter_map(|path| Kind::of(name_of(&path)).map(|kind| (path, kind)))
            .collect();
        files.sort();
        Ok(files)
    }
}

/// The table at `path`, or else what is wrong with the file, if there is one to read.
fn load(
    path: &Path,
    spec: &Spec,
    check: Check,
    control: &Control<'_>,
) -> Result<Result<Table, Option<State>>, TableError> {
    let file = match File::open(path).and_then(|file| Ok((inspect(&file, spec)?, file))) {
        Ok((State::Present, file)) => file,
        flawed => return Ok(Err(flawed.ok().map(|(state, _)| state))),
    };
    room::check_memory(spec, spec.file_bytes())?;
    let table = Table::map(&file).map_err(TableError::at(path))?;
    let trusted = check == Check::Header || table.is_intact(control)?;
    Ok(if trusted {
        Ok(table)
    } else {
        Err(Some(State::Damaged))
    })
}

fn file_name(spec: &Spec, version: u32) -> String {
    format!("cube-{}-v{version}.table", spec.name)
}

fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

/// The files that a cache makes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Table,
    Partial,
    Lock,
}

impl Kind {
    fn of(name: &str) -> Option<Self> {
        let (stem, ending) = name.strip_prefix("cube-")?.split_once(".table")?;
        stem.rsplit_once("-v")?.1.parse::<u32>().ok()?;
        match ending {
            "" => Some(Self::Table),
            ".lock" => Some(Self::Lock),
            _ => ending.starts_with(".partial-").then_some(Self::Partial),
        }
    }
}

/// The right to build one table. The system takes it back if the process dies.
struct Lock {
    path: PathBuf,
    _file: File,
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
