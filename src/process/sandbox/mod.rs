//! The sandbox: Landlock decides which files a program reaches, and seccomp shuts the other doors.

mod confinement;
mod filter;
mod software;

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{fs, io};

pub(super) use confinement::Confinement;

use super::client;

/// Decides what sandboxed programs may read.
#[derive(Debug)]
pub(crate) struct Sandbox {
    /// Without symbolic links, as are all paths here.
    hidden: Vec<PathBuf>,
    /// What every program may read.
    common: Vec<PathBuf>,
}

/// Why there can be no sandbox.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SandboxError {
    #[error(
        "--sandbox needs Linux 6.2 or later with Landlock turned on, which this kernel lacks ({0})"
    )]
    Landlock(#[from] landlock::RulesetError),
    #[error("--sandbox needs seccomp filters, which this machine lacks ({0})")]
    Seccomp(#[from] seccompiler::BackendError),
    #[error("cannot set up the sandbox: {0}")]
    Io(#[from] io::Error),
}

impl Sandbox {
    /// A sandbox in which the `hidden` paths, which need not exist yet, cannot be read even where
    /// they lie in a folder that can. A program's own files inside one of them stay readable.
    pub fn new(hidden: &[PathBuf]) -> Result<Self, SandboxError> {
        Confinement::try_out()?;
        let mut hidden = hidden
            .iter()
            .map(|path| resolve(path))
            .collect::<io::Result<Vec<_>>>()?;
        hidden.push(client::scratch_root()?.to_owned());
        let mut sandbox = Self {
            hidden,
            common: Vec::new(),
        };
        sandbox.common = sandbox.visible_parts(software::installed());
        Ok(sandbox)
    }

    /// Everything that a program with these `files` may read.
    pub(super) fn readable(&self, executable: &Path, files: &[PathBuf]) -> Vec<OsString> {
        let own = files
            .iter()
            .cloned()
            .chain(software::installed_with(executable));
        self.visible_parts(own)
            .into_iter()
            .chain(self.common.iter().cloned())
            .map(Into::into)
            .collect()
    }

    /// Landlock can only allow, and only whole trees. So a folder with something hidden in it is
    /// replaced by its other entries.
    fn visible_parts(&self, paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
        let mut pending: Vec<_> = paths
            .into_iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        pending.sort();
        pending.dedup();
        let mut visible = Vec::new();
        while let Some(path) = pending.pop() {
            if !self.hidden.iter().any(|hidden| hidden.starts_with(&path)) {
                visible.push(path);
            } else if !self.hidden.contains(&path) {
                let entries = fs::read_dir(path).into_iter().flatten().flatten();
                // A link is readable if its target is, and must not make it so.
                let entries =
                    entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
                pending.extend(entries.map(|entry| entry.path()));
            }
        }
        visible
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
