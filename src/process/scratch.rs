//! Temporary folders. All lie in the keeper's, so none outlives gradebench.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use walkdir::WalkDir;

use super::fault::{MAX_FILE_BYTES, MAX_FILES};
use super::{ProcessError, client};

const PRIVATE: u32 = 0o700;

/// An empty folder that is removed when dropped, or else when gradebench ends in any way.
#[derive(Debug)]
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Self, ProcessError> {
        Ok(Self::within(client::scratch_root()?)?)
    }

    /// No name is ever used twice. Random names would be: forked launchers draw the same ones.
    fn within(root: &Path) -> io::Result<Self> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        loop {
            let number = MADE.fetch_add(1, Ordering::Relaxed);
            let folder = root.join(format!("{}-{number}", std::process::id()));
            match DirBuilder::new().mode(PRIVATE).create(&folder) {
                // A solver that is not sandboxed can write here.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => return made.map(|()| Self(folder)),
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.0);
    }
}

/// The folder in which a launcher's programs run. Making one costs a good part of what starting a
/// program does, so it is replaced only after a program has changed it.
pub(super) struct Workplace<'a> {
    root: &'a Path,
    folder: Scratch,
}

impl<'a> Workplace<'a> {
    pub fn new(root: &'a Path) -> io::Result<Self> {
        Ok(Self {
            root,
            folder: Scratch::within(root)?,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn clear(&mut self) -> io::Result<()> {
        let untouched = fs::symlink_metadata(self.path())
            .is_ok_and(|folder| folder.is_dir() && folder.mode() & 0o777 == PRIVATE)
            && fs::read_dir(self.path()).is_ok_and(|mut entries| entries.next().is_none());
        if !untouched {
            self.folder = Scratch::within(self.root)?;
        }
        Ok(())
    }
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
