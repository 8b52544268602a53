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
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io, mem};

use rustix::mount::{
    MountFlags, MountPropagationFlags, mount, mount_bind, mount_bind_recursive, mount_change,
};
use rustix::process::{getegid, geteuid};
use walkdir::{DirEntry, WalkDir};

use crate::process::folder::{self, TempFolder};

/// Where the mount namespace keeps the real file system: a folder that every Linux has and no
/// program needs.
pub(super) const REAL_ROOT: &str = "/proc/fs";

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

    /// Moves the calling process, which has one thread, into a namespace where it is mounted.
    pub fn mount(&self) -> io::Result<()> {
        // SAFETY: these namespaces change nothing in this process's memory or descriptors.
        let unshare = |flags| unsafe { libc::unshare(flags) } == 0;
        let (user, group) = (geteuid().as_raw(), getegid().as_raw());
        if !unshare(libc::CLONE_NEWNS) {
            if !unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS) {
                return Err(io::Error::last_os_error());
            }
            fs::write("/proc/self/setgroups", "deny")?;
            fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
            fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
        }
        mount_change(
            "/",
            MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC,
        )?;
        if user == 0 {
            cover_secrets()?;
        }
        mount_bind_recursive("/", REAL_ROOT)?;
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
        Ok(())
    }
}

/// Covers what only root may read in `/etc`, such as passwords and keys: its programs own them.
fn cover_secrets() -> io::Result<()> {
    let is_secret = |entry: &DirEntry| {
        fs::symlink_metadata(entry.path()).is_ok_and(|it| it.mode() & 0o004 == 0)
    };
    let entries = WalkDir::new("/etc")
        .min_depth(1)
        .max_depth(2)
        .into_iter()
        .flatten();
    // What lies in a covered folder is gone by the time that it comes up.
    for entry in entries.filter(is_secret) {
        match entry.file_type().is_dir() {
            true => mount("none", entry.path(), "tmpfs", MountFlags::RDONLY, None)?,
            false => mount_bind("/dev/null", entry.path())?,
        }
    }
    Ok(())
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
