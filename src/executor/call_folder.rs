//! The folder in which a checker or an interactor finds the files of one call.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{io, mem};

use crate::lock;
use crate::process::{self, ProcessError, Scratch};

/// A folder with more in it is not worth the disk that keeping it would take.
const MAX_KEPT_BYTES: u64 = 1 << 20;

/// Making and removing the files costs about as much as a quick tool does, so a folder in which
/// nothing has been added or removed serves the next call with the same names.
static SPARE: Mutex<Vec<(Vec<&str>, Scratch)>> = Mutex::new(Vec::new());

pub(crate) struct CallFolder {
    /// `None` only while it is dropped.
    scratch: Option<Scratch>,
    names: Vec<&'static str>,
    /// Of each of those.
    pub(crate) paths: Vec<PathBuf>,
    path: PathBuf,
}

impl CallFolder {
    /// Holds just these files. A name that ends in a slash is an empty folder.
    pub(crate) fn with(files: &[(&'static str, &[u8])]) -> Result<Self, ProcessError> {
        let names = Vec::from_iter(files.iter().map(|&(name, _)| name));
        let spare = lock(&SPARE).extract_if(.., |(its, _)| *its == names).next();
        let is_new = spare.is_none();
        let scratch = spare.map_or_else(Scratch::new, |(_, scratch)| Ok(scratch))?;
        let paths = Vec::from_iter(names.iter().map(|name| scratch.path().join(name)));
        for (&(name, content), path) in files.iter().zip(&paths) {
            if !name.ends_with('/') {
                process::with_room(|| overwrite(path, content))?;
            } else if is_new {
                process::with_room(|| fs_err::create_dir(path))?;
            }
        }
        if is_new {
            scratch.mark();
        }
        Ok(Self {
            path: scratch.path().into(),
            scratch: Some(scratch),
            names,
            paths,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for CallFolder {
    fn drop(&mut self) {
        let is_reusable = |(name, path): (&&str, &PathBuf)| match name.ends_with('/') {
            true => fs::read_dir(path).is_ok_and(|mut it| {
                it.all(|it| it.and_then(|it| fs::remove_file(it.path())).is_ok())
            }),
            false => fs::symlink_metadata(path).is_ok_and(|file| {
                file.len() <= MAX_KEPT_BYTES && file.nlink() == 1 && file.mode() & 0o600 == 0o600
            }),
        };
        let scratch = self.scratch.take().filter(Scratch::is_unchanged);
        if let Some(scratch) = scratch
            && self.names.iter().zip(&self.paths).all(is_reusable)
        {
            lock(&SPARE).push((mem::take(&mut self.names), scratch));
        }
    }
}

/// ext4 writes a file out to the disk if it is emptied and then filled, so this one is cut last.
fn overwrite(path: &Path, content: &[u8]) -> io::Result<()> {
    let file = (File::options().write(true).create(true).truncate(false)).open(path)?;
    file.write_all_at(content, 0)?;
    file.set_len(content.len() as u64)
}
