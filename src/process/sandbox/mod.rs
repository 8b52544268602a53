//! Decides which files a sandboxed program may read. The back end enforces that.

mod libraries;
mod software;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

pub(crate) use libraries::Libraries;

use super::environment::LIBRARY_PATHS;
use super::error::SandboxError;
use super::posix::Readable;
use super::{backend, client};

const MAX_REMEMBERED_PROGRAMS: usize = 4096;

/// Decides what sandboxed programs may read.
#[derive(Debug)]
pub(crate) struct Sandbox {
    /// Sorted, and without symbolic links, as are all paths here.
    hidden: Vec<PathBuf>,
    /// What every program may read.
    common: Vec<OsString>,
    /// The folders in which every program may also see names.
    listable: Vec<OsString>,
    /// What else a program may read, by its files and its executable.
    remembered: Mutex<HashMap<Vec<PathBuf>, Vec<OsString>>>,
}

impl Sandbox {
    /// A sandbox in which the `hidden` paths, which need not exist yet, cannot be read even where
    /// they lie in a folder that can. A program's own files inside one of them stay readable.
    pub fn new(hidden: &[PathBuf]) -> Result<Self, SandboxError> {
        backend::check_sandbox()?;
        let mut hidden = hidden
            .iter()
            .map(|path| resolve(path))
            .collect::<io::Result<Vec<_>>>()?;
        hidden.push(client::scratch_root()?.to_owned());
        hidden.extend(resolve(&crate::cache::folder()));
        hidden.sort();
        let mut sandbox = Self {
            hidden,
            common: Vec::new(),
            listable: Vec::new(),
            remembered: Mutex::default(),
        };
        let mut common = software::installed();
        let listed = LIBRARY_PATHS
            .iter()
            .flat_map(|name| libraries::listed(name));
        for folder in listed.chain(libraries::editable()) {
            // A course's own folder may hold other tests, students and runs than those that are hidden.
            if sandbox
                .hidden
                .iter()
                .any(|hidden| hidden.starts_with(&folder) && *hidden != folder)
            {
                common.extend(libraries::modules_in(&folder));
                sandbox.listable.push(folder.into());
            } else {
                common.push(folder);
            }
        }
        sandbox.common = sandbox.visible_parts(common);
        Ok(sandbox)
    }

    /// Everything that a program with these `files` may read. The answer is worked out once if
    /// they are `settled`, as those of a solver are and those of a build are not.
    pub(super) fn readable(&self, executable: &Path, files: &[PathBuf], settled: bool) -> Readable {
        let key = [files, &[executable.to_owned()]].concat();
        let known = crate::lock(&self.remembered).get(&key).cloned();
        let own = known.unwrap_or_else(|| {
            let paths = files.iter().cloned();
            let own = self.visible_parts(paths.chain(software::installed_with(executable)));
            let mut remembered = crate::lock(&self.remembered);
            if settled && remembered.len() < MAX_REMEMBERED_PROGRAMS {
                remembered.insert(key, own.clone());
            }
            own
        });
        Readable {
            common: self.common.clone(),
            listable: self.listable.clone(),
            own,
        }
    }

    /// Landlock can only allow, and only whole trees. So a folder with something hidden in it is
    /// replaced by its other entries.
    fn visible_parts(&self, paths: impl IntoIterator<Item = PathBuf>) -> Vec<OsString> {
        let mut pending: Vec<_> = paths
            .into_iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        pending.sort();
        pending.dedup();
        let mut visible = Vec::new();
        while let Some(path) = pending.pop() {
            // What lies in a folder is sorted right behind it.
            let place = self.hidden.partition_point(|hidden| *hidden < path);
            let hidden = self.hidden.get(place);
            if !hidden.is_some_and(|hidden| hidden.starts_with(&path)) {
                visible.push(path);
            } else if hidden != Some(&path) {
                let entries = fs::read_dir(path).into_iter().flatten().flatten();
                // A link is readable if its target is, and must not make it so.
                let entries =
                    entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
                pending.extend(entries.map(|entry| entry.path()));
            }
        }
        // Each path is a rule that the kernel copies for every case.
        visible.sort();
        visible.dedup_by(|path, earlier| path.starts_with(earlier));
        visible.into_iter().map(Into::into).collect()
    }
}

/// As `canonicalize`, for a path whose end may not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = path::absolute(path)?;
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(_), Some(parent), Some(name)) => Ok(resolve(parent)?.join(name)),
        (resolved, ..) => resolved,
    }
}
