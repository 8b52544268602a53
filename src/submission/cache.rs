//! Keeps what builds made, so that unchanged sources are not built again.
//!
//! An entry is one checksummed file that appears whole, so runs share the cache without locks. It
//! is named after all that went into the build. Only gradebench itself reads and writes entries: a
//! program gets a copy of its own in its scratch folder. A cache that fails costs only time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use regex::Regex;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::build::Failure;
use super::copy;
use super::site::Site;
use crate::cache::builds;
use crate::files;

/// The entries that were used longest ago make way beyond this.
pub(crate) const MAX_BYTES: u64 = 1 << 30;
const MAX_ENTRY_BYTES: u64 = 64 << 20;
/// What the smallest entry takes on a disk.
const BLOCK_BYTES: u64 = 4096;
/// Changes with the layout of an entry.
const FORMAT: u32 = 1;

/// Whether what a build makes still works in another folder, if it names the one it was made in.
#[derive(PartialEq)]
pub(super) enum Paths {
    /// It does: compilers keep paths for messages.
    AreIncidental,
    /// It may not: a script can write a script.
    Matter,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// The files that the build made or changed.
    files: Vec<(PathBuf, Vec<u8>)>,
    /// The files outside its folder that it read, such as a library's headers.
    dependencies: Vec<(PathBuf, Option<Stamp>)>,
}

/// A file's size, and when it was last changed.
type Stamp = (u64, SystemTime);

/// Calls `build`, unless it was called before on the same files with the same `recipe`. Without a
/// recipe nothing is cached. Nor is a failure, which may have been the machine's.
pub(super) fn build(
    site: &Site,
    recipe: Option<impl Serialize>,
    paths: Paths,
    build: impl FnOnce() -> Result<(), Failure>,
) -> Result<(), Failure> {
    let keyed = recipe.and_then(|recipe| {
        let sources = hashes(site.path())?;
        // Outside the sandbox, a build can read what one inside must not.
        let key = (FORMAT, recipe, &sources, site.sandbox.is_some());
        let name = blake3::hash(&postcard::to_stdvec(&key).ok()?).to_hex();
        Some((builds().join(name.as_str()), sources))
    });
    let Some((path, sources)) = keyed else {
        return build();
    };
    if let Some(entry) = load(&path) {
        let restore = |(name, bytes): &(_, Vec<u8>)| copy::write(&site.path().join(name), bytes);
        return Ok(entry.files.iter().try_for_each(restore)?);
    }
    build()?;
    if let Some(entry) = collect(site.path(), &sources, &paths) {
        let _ = store(&path, &entry);
    }
    Ok(())
}

/// Every file of a build folder with its hash. `None` if there is a link, or anything else odd.
fn hashes(folder: &Path) -> Option<BTreeMap<PathBuf, [u8; 32]>> {
    let mut hashes = BTreeMap::new();
    for entry in WalkDir::new(folder) {
        let entry = entry.ok()?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(folder).ok()?.to_owned();
            hashes.insert(name, files::hash(entry.path()).ok()?.into());
        } else if !entry.file_type().is_dir() {
            return None;
        }
    }
    Some(hashes)
}

fn collect(folder: &Path, sources: &BTreeMap<PathBuf, [u8; 32]>, paths: &Paths) -> Option<Entry> {
    /// A path in the rules for `make` that compilers write.
    static PREREQUISITE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\\ |\S)+").unwrap());
    let (mut files, mut outside, mut size) = (Vec::new(), BTreeSet::new(), 0);
    let mut made = hashes(folder)?;
    made.retain(|name, hash| sources.get(name) != Some(hash));
    for name in made.into_keys() {
        size += folder.join(&name).metadata().ok()?.len();
        let bytes = (size <= MAX_ENTRY_BYTES)
            .then(|| fs::read(folder.join(&name)))?
            .ok()?;
        let text = || String::from_utf8_lossy(&bytes);
        if *paths == Paths::Matter && text().contains(folder.to_str()?) {
            return None;
        }
        if files::has_extension(&name, "d") {
            let text = text();
            let named = PREREQUISITE.find_iter(&text);
            outside.extend(named.map(|path| PathBuf::from(path.as_str().replace("\\ ", " "))));
        }
        files.push((name, bytes));
    }
    outside.retain(|path| path.is_absolute() && !path.starts_with(folder));
    let stamped = outside.into_iter().map(|path| (path.clone(), stamp(&path)));
    Some(Entry {
        files,
        dependencies: stamped.collect(),
    })
}

fn stamp(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok()?))
}

fn load(path: &Path) -> Option<Entry> {
    let mut file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    let (checksum, body) = bytes.split_first_chunk::<32>()?;
    let entry: Entry = (blake3::hash(body) == *checksum)
        .then(|| postcard::from_bytes(body))?
        .ok()?;
    let _ = file.set_modified(SystemTime::now());
    let is_fresh = (entry.dependencies.iter()).all(|(path, was)| stamp(path) == *was);
    is_fresh.then_some(entry)
}

fn store(path: &Path, entry: &Entry) -> io::Result<()> {
    /// Bytes since the cache was last trimmed. Listing it for every entry would be quadratic.
    static STORED: AtomicU64 = AtomicU64::new(MAX_ENTRY_BYTES);
    let body = postcard::to_stdvec(entry).map_err(io::Error::other)?;
    let folder = builds();
    fs::create_dir_all(crate::cache::folder())?;
    // It holds students' work. If it cannot be made, the next step fails.
    let _ = DirBuilder::new().mode(0o700).create(&folder);
    let mut file = tempfile::NamedTempFile::new_in(&folder)?;
    file.write_all(blake3::hash(&body).as_bytes())?;
    file.write_all(&body)?;
    file.persist(path)?;
    let size = BLOCK_BYTES.max(body.len() as u64);
    if STORED.fetch_add(size, Ordering::Relaxed) + size > MAX_ENTRY_BYTES {
        STORED.store(0, Ordering::Relaxed);
        trim(&folder, MAX_BYTES - MAX_ENTRY_BYTES)?;
    }
    Ok(())
}

/// The entries with their stamps, those used last first.
fn entries(folder: &Path) -> Vec<(PathBuf, Stamp)> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten();
    let stamped = paths.filter_map(|entry| Some((entry.path(), stamp(&entry.path())?)));
    let mut entries = Vec::from_iter(stamped);
    entries.sort_by_key(|&(_, (_, used))| std::cmp::Reverse(used));
    entries
}

fn trim(folder: &Path, most: u64) -> io::Result<()> {
    let mut total = 0;
    for (path, (size, _)) in entries(folder) {
        total += size.max(BLOCK_BYTES);
        match (total > most).then(|| fs_err::remove_file(path)) {
            // Another run may be trimming too.
            Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// The size of each cached build.
pub(crate) fn sizes() -> Vec<u64> {
    let entries = entries(&builds()).into_iter();
    entries.map(|(_, (size, _))| size).collect()
}

pub(crate) fn clear() -> io::Result<()> {
    trim(&builds(), 0)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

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
