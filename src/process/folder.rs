//! Making, filling, measuring and removing the folders in which programs run.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, UNIX_EPOCH};
use std::{io, mem};

use walkdir::WalkDir;

use super::fault::{MAX_FILE_BYTES, MAX_FILES};

const PRIVATE: u32 = 0o700;
/// A folder is given this time of change, which any change to its entries then replaces.
const MARK: Duration = Duration::from_secs(1_000_000_000);
const MAX_NAMED_FILES: usize = 5;
/// A disk with less room counts as full, since some refuse a write before their last block is used.
const FULL_BYTES: u64 = 64 << 10;

/// A private folder that is removed when dropped.
#[derive(Debug)]
pub(super) struct TempFolder(PathBuf);

impl TempFolder {
    /// No name is ever used twice. Random names would be: forked launchers draw the same ones.
    pub fn within(root: &Path) -> io::Result<Self> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        // Asked for once, since every launcher is process 1 once it has entered its namespaces.
        static OWNER: LazyLock<u32> = LazyLock::new(std::process::id);
        loop {
            let number = MADE.fetch_add(1, Ordering::Relaxed);
            let folder = root.join(format!("{}-{number}", *OWNER));
            match DirBuilder::new().mode(PRIVATE).create(&folder) {
                Ok(()) => return Ok(Self(folder)),
                // A solver that is not sandboxed can write here.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => {
                    let message = format!("no folder can be made in {}: {error}", root.display());
                    return Err(io::Error::new(error.kind(), message));
                }
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Lets [`Self::is_unchanged`] tell from now on, which is quicker than listing it.
    pub fn mark(&self) {
        let _ = File::open(&self.0).and_then(|folder| folder.set_modified(UNIX_EPOCH + MARK));
    }

    /// Whether it is known to be as it was when it was marked.
    pub fn is_unchanged(&self) -> bool {
        (self.private_metadata()).is_some_and(|it| it.modified().ok() == Some(UNIX_EPOCH + MARK))
    }

    /// Whether it is as it was made, so that it can serve again.
    pub fn is_untouched(&self) -> bool {
        if self.is_unchanged() {
            return true;
        }
        let is_empty = self.private_metadata().is_some()
            && fs::read_dir(&self.0).is_ok_and(|mut entries| entries.next().is_none());
        if is_empty {
            self.mark();
        }
        is_empty
    }

    fn private_metadata(&self) -> Option<fs::Metadata> {
        let metadata = fs::symlink_metadata(&self.0).ok()?;
        (metadata.is_dir() && metadata.mode() & 0o777 == PRIVATE).then_some(metadata)
    }

    /// The names of a few of its files, other than those `given`.
    pub fn new_files(&self, given: &HashSet<OsString>) -> Vec<String> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries
            .take(MAX_FILES)
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
            .map(|entry| entry.file_name())
            .filter(|name| !given.contains(name))
            .map(|name| name.to_string_lossy().into_owned())
            .collect();
        names.sort();
        names.truncate(MAX_NAMED_FILES);
        names
    }

    /// Leaves it for somebody else to remove.
    pub fn keep(self) -> PathBuf {
        mem::take(&mut mem::ManuallyDrop::new(self).0)
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        remove(&self.0);
    }
}

/// The bytes that can still be written on the disk of `folder`, if it says.
pub(super) fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok()?;
    let has_no_inodes_left = disk.f_files > 0 && disk.f_favail == 0;
    let blocks = if has_no_inodes_left { 0 } else { disk.f_bavail };
    (disk.f_blocks > 0).then(|| blocks.saturating_mul(disk.f_frsize))
}

pub(super) fn is_on_full_disk(folder: &Path) -> bool {
    free_bytes(folder).is_some_and(|free| free < FULL_BYTES)
}

/// Copies files, and the contents of folders, into `folder`. Gives the names that they have there.
pub(super) fn copy_into(folder: &Path, sources: &[OsString]) -> io::Result<HashSet<OsString>> {
    let mut names = HashSet::new();
    for source in sources.iter().map(Path::new) {
        let base = source.parent().filter(|_| !source.is_dir());
        for entry in WalkDir::new(source).follow_links(true) {
            let entry = entry.map_err(io::Error::other)?;
            let name = entry.path().strip_prefix(base.unwrap_or(source));
            let name = name.map_err(io::Error::other)?;
            let copy = folder.join(name);
            if entry.file_type().is_dir() {
                fs_err::create_dir_all(copy)?;
            } else if entry.file_type().is_file() {
                // An earlier file of this name may be read-only.
                let _ = fs::remove_file(&copy);
                fs_err::copy(entry.path(), &copy)?;
                // The original may lie in a sealed folder.
                fs::set_permissions(
                    &copy,
                    Permissions::from_mode(fs::metadata(&copy)?.mode() | 0o200),
                )?;
                names.insert(name.into());
            }
        }
    }
    Ok(names)
}

/// Does the folder hold more than a sandboxed program may keep?
pub(super) fn is_overfull(folder: &Path) -> bool {
    let mut bytes = 0;
    WalkDir::new(folder)
        .into_iter()
        .enumerate()
        .any(|(count, entry)| {
            bytes += entry
                .ok()
                .and_then(|entry| fs::symlink_metadata(entry.path()).ok())
                .map_or(0, |file| file.blocks() * 512);
            count > MAX_FILES || bytes > MAX_FILE_BYTES
        })
}

/// Removes a folder whatever a program has made of it. `fs::remove_dir_all` fails on folders
/// without permissions and on very deep ones; here each is unlocked and moved to the top first.
pub(super) fn remove(top: &Path) {
    let unlock = |folder: &Path| drop(fs::set_permissions(folder, Permissions::from_mode(PRIVATE)));
    if fs::remove_dir(top).is_ok() || fs::remove_file(top).is_ok() {
        return;
    }
    unlock(top);
    let mut new_names = (0u64..)
        .map(|number| top.join(number.to_string()))
        .filter(|name| name.symlink_metadata().is_err());
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let mut path = entry.path();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let _ = fs::remove_file(path);
                continue;
            }
            unlock(&path);
            if folder != top
                && let Some(name) = new_names.next()
                && fs::rename(&path, &name).is_ok()
            {
                path = name;
            }
            pending.push(path);
        }
        let _ = fs::remove_dir(folder);
    }
    let _ = fs::remove_dir(top);
}
