//! Noticing that a file has changed under a run.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::RunError;
use crate::files;
use crate::model::Digest;

/// What changes whenever a file's content does, and costs one system call to ask.
type Stamp = Option<(u64, u64, i64, i64)>;

#[derive(Default)]
pub(super) struct Watch(Vec<(PathBuf, Option<Digest>, Mutex<Stamp>)>);

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

impl Watch {
    pub(super) fn of<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let watched = paths.into_iter().map(|path| {
            let stamp = stamp(path);
            (path.clone(), Some(files::digest(path)), stamp.into())
        });
        Self(watched.collect())
    }

    /// For files that are watched too briefly to be worth reading: any write is a change.
    pub(super) fn unread<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let watched = paths.into_iter();
        Self(Vec::from_iter(
            watched.map(|path| (path.clone(), None, stamp(path).into())),
        ))
    }

    /// Fails if a file has other content than it had. Saving it unchanged is no matter.
    pub(super) fn check(&self) -> Result<(), RunError> {
        for (path, digest, known) in &self.0 {
            let now = stamp(path);
            if *crate::lock(known) != now {
                if Some(files::digest(path)) != *digest {
                    return Err(RunError::ChangedMeanwhile(path.clone()));
                }
                *crate::lock(known) = now;
            }
        }
        Ok(())
    }
}
