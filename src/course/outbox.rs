//! A user's folder that we fill again and again, without touching a file of theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use crate::files;

/// Has a line of JSON for each file that we wrote: its path within the folder, and its hash.
const RECORD: &str = ".gradebench-written";

pub(super) struct Outbox {
    folder: PathBuf,
    record: fs_err::File,
    /// The contents that each file has had from us. A killed run may have recorded one more than it wrote.
    earlier: BTreeMap<PathBuf, BTreeSet<String>>,
    written: BTreeMap<PathBuf, String>,
}

impl Outbox {
    /// Opens `folder` for one `kind` of file, such as feedback. Kinds leave each other alone.
    pub(super) fn open(folder: &Path, kind: &str) -> io::Result<Self> {
        fs_err::create_dir_all(folder)?;
        let path = folder.join(format!("{RECORD}-{kind}"));
        let record = files::lock(&path)?;
        let mut earlier = BTreeMap::<_, BTreeSet<_>>::new();
        for line in files::read_text(&path)?.lines() {
            let is_within = |file: &Path| {
                file.components()
                    .all(|it| matches!(it, Component::Normal(_)))
            };
            let entry = serde_json::from_str::<(PathBuf, String)>(line).ok();
            if let Some((file, hash)) = entry.filter(|(file, _)| is_within(file)) {
                earlier.entry(file).or_default().insert(hash);
            }
        }
        Ok(Self {
            folder: folder.to_owned(),
            record,
            earlier,
            written: BTreeMap::new(),
        })
    }

    /// Whether we wrote `file`, and somebody has changed it since.
    fn is_edited(&self, file: &Path) -> bool {
        let now = files::hash(&self.folder.join(file))
            .ok()
            .map(files::show_hash);
        (self.earlier.get(file).zip(now)).is_some_and(|(ours, now)| !ours.contains(&now))
    }

    /// Fails if writing any of `files` would undo somebody's changes.
    pub(super) fn check(&self, files: impl IntoIterator<Item = PathBuf>) -> io::Result<()> {
        match files.into_iter().find(|file| self.is_edited(file)) {
            Some(file) => Err(io::Error::other(format!(
                "{} has been edited, and would be overwritten: move it, or choose another folder",
                self.folder.join(file).display()
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn write(&mut self, file: &Path, content: &[u8]) -> io::Result<()> {
        let hash = files::show_hash(blake3::hash(content));
        self.record.write_all(line(file, &hash).as_bytes())?;
        self.written.insert(file.to_owned(), hash);
        files::write(&self.folder.join(file), content)
    }

    /// Removes what we wrote earlier and not this time, unless it has been edited. Gives those files.
    pub(super) fn finish(mut self) -> io::Result<Vec<PathBuf>> {
        let mut removed = Vec::new();
        for file in self.earlier.keys() {
            let path = self.folder.join(file);
            if self.written.contains_key(file) || !path.is_file() || self.is_edited(file) {
                continue;
            }
            fs_err::remove_file(&path)?;
            for folder in path.ancestors().skip(1).take_while(|&it| it != self.folder) {
                // It fails, as it should, where the folder holds anything else.
                let _ = std::fs::remove_dir(folder);
            }
            removed.push(file.clone());
        }
        let lines = String::from_iter(self.written.iter().map(|(file, hash)| line(file, hash)));
        self.record.set_len(0)?;
        self.record.write_all(lines.as_bytes())?;
        Ok(removed)
    }
}

fn line(file: &Path, hash: &str) -> String {
    format!("{}\n", serde_json::json!([file.to_string_lossy(), hash]))
}
