//! A `/tmp`, `/var/tmp` and `/dev/shm` of its own for each sandboxed case.
//!
//! All are one private folder of the launcher, emptied between cases. It is mounted over them in a
//! mount namespace; where the system grants none, `supervisor` redirects the calls that name them.
//!
//! A program's own files may lie in the real `/tmp`. Mounting them for each case would cost as much
//! as the case, so the private folder holds links to them, which Landlock checks like any path.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io, mem};

use rustix::mount::mount_bind;
use rustix::thread::{UnshareFlags, unshare_unsafe};

use super::namespaces::REAL_ROOT;
use crate::process::folder::{self, TempFolder};

pub(super) struct PrivateTemp {
    folder: TempFolder,
    /// The folders that it stands in for, by each of their names.
    pub shared: Vec<PathBuf>,
    /// The target of each link in it, by the link's name.
    links: BTreeMap<OsString, PathBuf>,
}

impl PrivateTemp {
    pub fn new(root: &Path) -> io::Result<Self> {
        let named = ["/tmp", "/var/tmp", "/dev/shm"]
            .map(PathBuf::from)
            .into_iter();
        let both = named.filter_map(|name| Some([name.canonicalize().ok()?, name]));
        let mut shared = Vec::from_iter(both.flatten());
        shared.dedup();
        let folder = TempFolder::within(root)?;
        Ok(Self {
            folder,
            shared,
            links: BTreeMap::new(),
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Mounts it for the calling process alone, which must be in the launcher's namespaces.
    pub fn mount(&self) -> io::Result<()> {
        // SAFETY: this changes nothing in the process's memory or descriptors.
        unsafe { unshare_unsafe(UnshareFlags::NEWNS)? };
        for shared in &self.shared {
            mount_bind(real(self.path()), shared)?;
        }
        Ok(())
    }

    /// Links to the real files that the next case `needs`, and to no others.
    pub fn prepare<'a>(&mut self, needs: impl Iterator<Item = &'a OsStr>) -> io::Result<()> {
        let mut stale = mem::take(&mut self.links);
        for path in needs {
            if let Some((shared, rest)) = split(&self.shared, path)
                && let Some(name) = rest.iter().next().filter(|name| *name != "..")
                && !self.links.contains_key(name)
            {
                if let Some((name, target)) = stale.remove_entry(name) {
                    self.links.insert(name, target);
                } else if shared.join(name).symlink_metadata().is_ok() {
                    let target = real(&shared.join(name));
                    symlink(&target, self.folder.path().join(name))?;
                    self.links.insert(name.into(), target);
                }
            }
        }
        (stale.keys()).try_for_each(|name| fs::remove_file(self.path().join(name)))
    }

    /// Removes what a case has left, or moves it to `heir`.
    pub fn clear(&mut self, heir: Option<&Path>) -> io::Result<()> {
        if self.folder.is_unchanged() {
            return Ok(());
        }
        let mut made = mem::take(&mut self.links);
        for entry in fs::read_dir(self.path())? {
            let entry = entry?;
            match made.remove_entry(&entry.file_name()) {
                Some((name, target))
                    if fs::read_link(entry.path()).is_ok_and(|it| it == target) =>
                {
                    self.links.insert(name, target);
                }
                _ => {
                    let _ = heir.map(|heir| fs::rename(entry.path(), heir.join(entry.file_name())));
                    folder::remove(&entry.path());
                }
            }
        }
        self.folder.mark();
        Ok(())
    }
}

/// The one of the `folders` in which `path` lies, and the rest of the path.
pub(super) fn split<'a>(folders: &'a [PathBuf], path: &'a OsStr) -> Option<(&'a Path, &'a Path)> {
    folders.iter().find_map(|folder| {
        // Comparing bytes first spares most paths the slower comparison of components.
        path.as_bytes()
            .strip_prefix(folder.as_os_str().as_bytes())?;
        Some((&**folder, Path::new(path).strip_prefix(folder).ok()?))
    })
}

/// Where a path of the real file system can be reached from within the namespace.
fn real(path: &Path) -> PathBuf {
    Path::new(REAL_ROOT).join(path.strip_prefix("/").unwrap_or(path))
}
