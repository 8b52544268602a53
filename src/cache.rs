//! Where things are kept that can be made again: tables, builds and tools' outputs.
//!
//! An entry of a [`Store`] is one checksummed file that appears whole, so runs share the cache
//! without locks. It is named after all that went into it. Only gradebench itself reads and writes
//! entries, and sandboxed programs never see them. A cache that fails costs only time.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;

use crate::model::Digest;

/// In each store, the entries that were used longest ago make way beyond this.
pub(crate) const MAX_BYTES: u64 = 1 << 30;
pub(crate) const MAX_ENTRY_BYTES: u64 = 64 << 20;
const TRIM_BYTES: u64 = 16 << 20;
/// What the smallest entry takes on a disk.
const BLOCK_BYTES: u64 = 4096;

pub(crate) const BUILDS: Store = Store("builds");
/// What generators, validators and reference solvers gave.
pub(crate) const OUTPUTS: Store = Store("outputs");

/// Packages' generated inputs and answers. `formats::generated` fills and trims it.
pub(crate) const GENERATED: Store = Store("generated");

/// A folder of the cache.
#[derive(Clone, Copy)]
pub(crate) struct Store(&'static str);

/// A hash of all that an entry follows from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key(blake3::Hash);

pub(crate) fn folder() -> PathBuf {
    let set = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let usual = if cfg!(target_os = "macos") {
        "Library/Caches"
    } else {
        ".cache"
    };
    set("GRADEBENCH_CACHE").unwrap_or_else(|| {
        let home = || env::home_dir().unwrap_or_default().join(usual);
        set("XDG_CACHE_HOME")
            .unwrap_or_else(home)
            .join("gradebench")
    })
}

impl Key {
    pub(crate) fn of(value: &impl Serialize) -> Self {
        let mut hasher = blake3::Hasher::new();
        postcard::to_io(value, &mut hasher).expect("plain values always encode");
        Self(hasher.finalize())
    }
}

impl Store {
    pub(crate) fn folder(self) -> PathBuf {
        folder().join(self.0)
    }

    fn path(self, key: Key) -> PathBuf {
        self.folder().join(key.0.to_hex().as_str())
    }

    /// The entry's content, if it is there and whole.
    pub(crate) fn load(self, key: Key) -> Option<Vec<u8>> {
        let (mut file, mut checksum, mut content) =
            (File::open(self.path(key)).ok()?, [0; 32], Vec::new());
        file.read_exact(&mut checksum).ok()?;
        file.read_to_end(&mut content).ok()?;
        let _ = file.set_modified(SystemTime::now());
        (blake3::hash(&content) == checksum).then_some(content)
    }

    pub(crate) fn store(self, key: Key, content: &[u8]) {
        if content.len() as u64 <= MAX_ENTRY_BYTES {
            let _ = self.try_store(key, content);
        }
    }

    /// As [`Self::store`], whatever its size.
    pub(crate) fn try_store(self, key: Key, content: &[u8]) -> io::Result<()> {
        let home = self.folder();
        if !home.is_dir() {
            fs::create_dir_all(folder())?;
            // It holds students' work and answers. If it cannot be made, the next step fails.
            let _ = DirBuilder::new().mode(0o700).create(&home);
        }
        let mut file = tempfile::NamedTempFile::new_in(&home)?;
        file.write_all(blake3::hash(content).as_bytes())?;
        file.write_all(content)?;
        file.persist(self.path(key))?;
        // Listing the folder for every entry would take quadratic time. The key is as good as a
        // random number, so this happens once in about `TRIM_BYTES`.
        if Digest::from(key.0).0 % TRIM_BYTES < BLOCK_BYTES.max(content.len() as u64) {
            trim(&home, MAX_BYTES - MAX_ENTRY_BYTES)?;
        }
        Ok(())
    }

    /// The size of each entry.
    pub(crate) fn sizes(self) -> Vec<u64> {
        let entries = entries(&self.folder()).into_iter();
        entries.map(|(_, size, _)| size).collect()
    }

    pub(crate) fn clear(self) -> io::Result<()> {
        trim(&self.folder(), 0)
    }
}

/// When each entry was last used, its size and its path: the latest first.
fn entries(folder: &Path) -> Vec<(SystemTime, u64, PathBuf)> {
    let listed = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries = Vec::from_iter(listed.filter_map(|entry| {
        let file = entry.metadata().ok()?;
        Some((file.modified().ok()?, file.len(), entry.path()))
    }));
    entries.sort_by_key(|&(used, ..)| std::cmp::Reverse(used));
    entries
}

fn trim(folder: &Path, most: u64) -> io::Result<()> {
    let mut total = 0;
    for (_, size, path) in entries(folder) {
        total += size.max(BLOCK_BYTES);
        match (total > most).then(|| fs_err::remove_file(path)) {
            // Another run may be trimming too.
            Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::files;

    #[test]
    fn the_entries_used_longest_ago_make_way() {
        let folder = tempfile::tempdir().unwrap();
        for (name, used) in [("b", 1), ("c", 3), ("a", 2)] {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(5000).unwrap();
            let used = SystemTime::UNIX_EPOCH + Duration::from_secs(used);
            file.set_modified(used).unwrap();
        }
        trim(folder.path(), 14_999).unwrap();
        let kept = files::list(folder.path()).unwrap();
        assert_eq!(
            Vec::from_iter(kept.iter().map(|it| files::name_of(it))),
            ["a", "c"]
        );
    }
}
