//! Temporary folders. All lie in the keeper's, so none outlives gradebench.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::client;
use super::error::ProcessError;
use super::folder::TempFolder;

/// An empty folder that is removed when dropped, or else when gradebench ends in any way.
#[derive(Debug)]
pub(crate) struct Scratch(TempFolder);

impl Scratch {
    pub fn new() -> Result<Self, ProcessError> {
        let root = client::scratch_root()?;
        Ok(Self(client::with_room(|| TempFolder::within(root))?))
    }

    /// Makes it and all in it read-only, so that no case leaves a file there for the next.
    pub fn seal(&self) -> Result<(), ProcessError> {
        let entries = WalkDir::new(self.path()).into_iter().flatten();
        for entry in entries.filter(|entry| !entry.path_is_symlink()) {
            let mut permissions = fs::metadata(entry.path())?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(entry.path(), permissions)?;
        }
        Ok(())
    }

    /// Lets [`Self::is_unchanged`] tell from now on.
    pub fn mark(&self) {
        self.0.mark();
    }

    /// Whether no entry has been added, removed or replaced since it was marked.
    pub fn is_unchanged(&self) -> bool {
        self.0.is_unchanged()
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}
