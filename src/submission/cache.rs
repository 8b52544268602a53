//! Keeps what builds made, so that unchanged sources are not built again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;
use std::{fs, io};

use regex::Regex;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::build::Failure;
use super::copy;
use crate::cache::{BUILDS, Key, MAX_ENTRY_BYTES};
use crate::files;

/// Changes with the layout of an entry.
const FORMAT: u32 = 1;

/// Whether what a build makes still works in another folder, if it names the one it was made in.
#[derive(PartialEq)]
pub(super) enum Paths {
    /// It works elsewhere: compilers keep paths only for messages.
    AreIncidental,
    /// It is not cached if it names its folder: a script can write that path into another script.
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

/// The place in the cache for one build. Failures are not kept, since they may be the machine's.
pub(super) struct Slot {
    pub key: Key,
    folder: PathBuf,
    /// The hash of each file that was in the folder before the build.
    sources: BTreeMap<PathBuf, [u8; 32]>,
}

impl Slot {
    /// For building the files in `folder` by `recipe`. `None` if that cannot be cached.
    pub fn new(folder: &Path, recipe: impl Serialize, confined: bool) -> Option<Self> {
        let sources = hashes(folder)?;
        // Outside the sandbox, a build can read what one inside must not.
        let key = Key::of(&postcard::to_stdvec(&(FORMAT, recipe, &sources, confined)).ok()?);
        let folder = folder.to_owned();
        Some(Self {
            key,
            folder,
            sources,
        })
    }

    pub fn is_filled(&self) -> bool {
        load(self.key).is_some()
    }

    /// Writes what the build made to the folder. False if that is not in the cache.
    pub fn restore(&self) -> io::Result<bool> {
        let Some(entry) = load(self.key) else {
            return Ok(false);
        };
        for (name, bytes) in &entry.files {
            copy::write(&self.folder.join(name), bytes)?;
        }
        Ok(true)
    }

    /// Keeps what a successful build has made in the folder.
    pub fn fill(&self, paths: Paths) {
        let entry = collect(&self.folder, &self.sources, &paths);
        if let Some(bytes) = entry.and_then(|entry| postcard::to_stdvec(&entry).ok()) {
            BUILDS.store(self.key, &bytes);
        }
    }
}

/// Calls `build`, unless `slot` holds its result.
pub(super) fn build(
    slot: Option<&Slot>,
    paths: Paths,
    build: impl FnOnce() -> Result<(), Failure>,
) -> Result<(), Failure> {
    if !slot.map_or(Ok(false), Slot::restore)? {
        build()?;
        slot.inspect(|slot| slot.fill(paths));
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
    let (mut files, mut outside, mut size) = (Vec::new(), BTreeMap::new(), 0);
    let mut made = hashes(folder)?;
    made.retain(|name, hash| sources.get(name) != Some(hash));
    for name in made.into_keys() {
        size += folder.join(&name).metadata().ok()?.len();
        let bytes = (size <= MAX_ENTRY_BYTES)
            .then(|| fs::read(folder.join(&name)))?
            .ok()?;
        if *paths == Paths::Matter && String::from_utf8_lossy(&bytes).contains(folder.to_str()?) {
            return None;
        }
        if files::has_extension(&name, "d") {
            outside.extend(dependencies(&bytes, folder));
        }
        files.push((name, bytes));
    }
    Some(Entry {
        files,
        dependencies: outside.into_iter().collect(),
    })
}

/// The files that a compiler's `rule` for `make` names, but for those in a scratch folder such as
/// the build's own `folder`.
pub(super) fn dependencies(rule: &[u8], folder: &Path) -> BTreeMap<PathBuf, Option<Stamp>> {
    static PREREQUISITE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\\ |\S)+").unwrap());
    let (rule, scratch) = (
        String::from_utf8_lossy(rule),
        folder.parent().unwrap_or(folder),
    );
    let named = PREREQUISITE.find_iter(&rule);
    let paths = named.map(|path| PathBuf::from(path.as_str().replace("\\ ", " ")));
    let outside = paths.filter(|path| path.is_absolute() && !path.starts_with(scratch));
    outside.map(|path| (path.clone(), stamp(&path))).collect()
}

fn stamp(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok()?))
}

fn load(key: Key) -> Option<Entry> {
    let entry: Entry = postcard::from_bytes(&BUILDS.load(key)?).ok()?;
    let is_fresh = (entry.dependencies.iter()).all(|(path, was)| stamp(path) == *was);
    is_fresh.then_some(entry)
}
