//! Writing a folder or bringing it up to date, for `gen` and `export`, without losing anybody's work.
//!
//! New files are staged in a hidden folder, so a failure leaves the old dataset. Only then are they
//! moved into place, under a marker by which a folder that was left half-way is refused. Where the
//! folder is new, the hidden one takes its place instead, in one step.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use super::DatasetError;
use crate::files;
use crate::model::Digest;

const STAGING: &str = ".gradebench-staging";
/// It holds the digests of the files that are being moved in.
const MARKER: &str = ".gradebench-unfinished";

/// By the name from the folder.
pub(crate) type Digests = BTreeMap<String, Digest>;

pub(crate) struct Refresh {
    folder: PathBuf,
    /// The file that holds the digest of each file that we wrote. No other file is ever replaced.
    record: &'static str,
    earlier: Digests,
    /// Whether nothing had the folder's name before.
    is_new: bool,
    /// Whether a file that was edited may stay, so long as we have nothing new to say in it.
    pub(crate) keeps_edits: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    wanted: Digests,
    staged: Vec<String>,
    edited: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) written: u64,
    pub(crate) removed: u64,
    /// Whether the folder held an earlier version.
    pub(crate) refreshed: bool,
    /// The files that stay as somebody has edited them.
    pub(crate) edited: Vec<String>,
}

/// Refuses a folder that `gen` or `export` was killed in the middle of.
pub(super) fn require_finished(folder: &Path) -> Result<(), DatasetError> {
    match folder.join(MARKER).exists() {
        true => Err(DatasetError::Unfinished(folder.to_owned())),
        false => Ok(()),
    }
}

/// `None` if nothing is there. A link is known by where it leads.
fn digest(path: &Path) -> Option<Digest> {
    Some(match path.symlink_metadata().ok()?.is_symlink() {
        true => Digest::of(&path.read_link().ok()?.to_string_lossy()),
        false => files::digest(path),
    })
}

impl Refresh {
    /// A folder that has files and no `record` is refused, unless `recognise` tells which are ours.
    pub(crate) fn open(
        folder: &Path,
        record: &'static str,
        recognise: impl FnOnce() -> Option<Digests>,
    ) -> Result<Self, DatasetError> {
        let occupied = || DatasetError::Occupied(folder.to_owned());
        let read = |name: &str| match folder.join(name).exists() {
            true => serde_json::from_slice::<Digests>(&files::read(&folder.join(name))?)
                .map(Some)
                .map_err(|_| occupied()),
            false => Ok(None),
        };
        let is_empty = || !folder.exists() || files::list(folder).is_ok_and(|all| all.is_empty());
        let unfinished = read(MARKER)?;
        let mut earlier = match read(record)? {
            Some(earlier) => earlier,
            None if unfinished.is_some() || is_empty() => Digests::new(),
            None => recognise().ok_or_else(occupied)?,
        };
        let unfinished = unfinished.into_iter().flatten();
        earlier.extend(unfinished.filter(|(name, new)| digest(&folder.join(name)) == Some(*new)));
        earlier.retain(|name, _| {
            let mut parts = Path::new(name).components();
            parts.all(|part| matches!(part, Component::Normal(_)))
        });
        let _ = fs_err::remove_dir_all(folder.join(STAGING));
        Ok(Self {
            folder: folder.to_owned(),
            record,
            is_new: folder.symlink_metadata().is_err(),
            earlier,
            keeps_edits: false,
            state: Mutex::default(),
        })
    }

    /// The digest that the file had when it was last written.
    pub(super) fn earlier(&self, name: &str) -> Option<Digest> {
        self.earlier.get(name).copied()
    }

    /// Lets a file that was written earlier stay.
    pub(super) fn keep(&self, name: &str) {
        let known = self.earlier(name).map(|digest| (name.to_owned(), digest));
        crate::lock(&self.state).wanted.extend(known);
    }

    /// Gives the content's digest.
    pub(crate) fn put(&self, name: &str, content: &[u8]) -> Result<Digest, DatasetError> {
        let digest = blake3::hash(content).into();
        self.stage(name, digest, |path| fs_err::write(path, content))?;
        Ok(digest)
    }

    /// Puts a copy of a file, with its permission to be executed.
    pub(crate) fn copy(&self, name: &str, from: &Path) -> Result<(), DatasetError> {
        self.stage(name, files::hash(from)?.into(), |path| {
            fs_err::copy(from, path)?;
            let mode = fs_err::metadata(path)?.permissions().mode();
            fs_err::set_permissions(path, Permissions::from_mode(mode | 0o200))
        })
    }

    pub(crate) fn link(&self, name: &str, target: &Path) -> Result<(), DatasetError> {
        let digest = Digest::of(&target.to_string_lossy());
        self.stage(name, digest, |path| {
            fs_err::os::unix::fs::symlink(target, path)
        })
    }

    fn stage(
        &self,
        name: &str,
        wanted: Digest,
        write: impl Fn(&Path) -> io::Result<()>,
    ) -> Result<(), DatasetError> {
        let path = self.folder.join(name);
        let (found, earlier) = (digest(&path), self.earlier(name));
        if found == Some(wanted) {
            // It is as it should be.
        } else if found.is_none() || found == earlier {
            files::with_folders(&self.folder.join(STAGING).join(name), write)?;
            crate::lock(&self.state).staged.push(name.to_owned());
        } else if self.keeps_edits && earlier == Some(wanted) {
            crate::lock(&self.state).edited.push(name.to_owned());
        } else {
            return Err(DatasetError::NotOurs(path));
        }
        crate::lock(&self.state)
            .wanted
            .insert(name.to_owned(), wanted);
        Ok(())
    }

    /// Moves the staged files into place, and removes those of ours that are no longer wanted.
    pub(crate) fn commit(self) -> io::Result<Changes> {
        let State {
            wanted,
            staged,
            mut edited,
        } = std::mem::take(&mut *crate::lock(&self.state));
        if self.is_new && !staged.is_empty() && self.replace_folder(&wanted)? {
            return Ok(Changes {
                written: staged.len() as u64,
                ..Changes::default()
            });
        }
        let mut stale = Vec::new();
        for (name, &was) in self
            .earlier
            .iter()
            .filter(|(name, _)| !wanted.contains_key(*name))
        {
            match digest(&self.folder.join(name)) {
                Some(found) if found == was => stale.push(name),
                Some(_) => edited.push(name.clone()),
                None => {}
            }
        }
        let [marker, record] = [MARKER, self.record].map(|name| self.folder.join(name));
        if !(staged.is_empty() && stale.is_empty()) {
            save(&record, &self.earlier)?;
            save(&marker, &wanted)?;
        }
        // All old files go before a new one comes, so no answer ever lies beside another's input.
        for name in stale.iter().copied().chain(&staged) {
            let path = self.folder.join(name);
            if path.symlink_metadata().is_ok() {
                fs_err::remove_file(&path)?;
                // To a judge, an empty folder is a group or a program.
                let mut above = path.ancestors().skip(1).take_while(|it| *it != self.folder);
                let _ = above.try_for_each(std::fs::remove_dir);
            }
        }
        for name in &staged {
            let draft = self.folder.join(STAGING).join(name);
            files::with_folders(&self.folder.join(name), |path| fs_err::rename(&draft, path))?;
        }
        save(&record, &wanted)?;
        if marker.exists() {
            fs_err::remove_file(marker)?;
        }
        edited.sort();
        Ok(Changes {
            written: staged.len() as u64,
            removed: stale.len() as u64,
            refreshed: !self.earlier.is_empty(),
            edited,
        })
    }

    /// Puts the staging folder in place of the one that holds it. False if anything else has been put
    /// there: a rename replaces only an empty folder.
    fn replace_folder(&self, wanted: &Digests) -> io::Result<bool> {
        let staging = self.folder.join(STAGING);
        let aside = self
            .folder
            .with_file_name(format!("{STAGING}-{}", std::process::id()));
        save(&staging.join(self.record), wanted)?;
        if std::fs::rename(&staging, &aside).is_err() {
            return Ok(false);
        }
        match std::fs::rename(&aside, &self.folder) {
            Ok(()) => Ok(true),
            Err(_) => fs_err::rename(&aside, &staging).map(|()| false),
        }
    }
}

impl Drop for Refresh {
    fn drop(&mut self) {
        let _ = fs_err::remove_dir_all(self.folder.join(STAGING));
    }
}

fn save(path: &Path, digests: &Digests) -> io::Result<()> {
    let text = serde_json::to_vec_pretty(digests)?;
    match files::read(path).is_ok_and(|known| known == text) {
        true => Ok(()),
        false => files::write(path, &text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_folder_keeps_what_somebody_has_put_there_meanwhile() {
        for theirs in [None, Some("notes.txt")] {
            let parent = tempfile::tempdir().unwrap();
            let path = parent.path().join("cases");
            let folder = Refresh::open(&path, "record", || None).unwrap();
            folder.put("group/1.in", b"1").unwrap();
            theirs.inspect(|name| files::write(&path.join(name), b"mine").unwrap());
            assert_eq!(folder.commit().unwrap().written, 1);

            let names = [Some("group/1.in"), theirs, Some("record")]
                .into_iter()
                .flatten();
            let expected = Vec::from_iter(names.map(|name| path.join(name)));
            assert_eq!(files::list_deep(&path).unwrap(), expected);
            assert_eq!(std::fs::read_dir(&path).unwrap().count(), expected.len());
            assert_eq!(std::fs::read_dir(&parent).unwrap().count(), 1);
        }
    }
}
