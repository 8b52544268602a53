//! Temporary folders. All lie in the keeper's, so none outlives gradebench.

use std::path::Path;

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

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}
