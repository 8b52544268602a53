//! Keeps what builds made, so that unchanged sources are not built again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use std::time::SystemTime;

use regex::Regex;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::build::Failure;
use super::copy;
use super::workspace::Workspace;
use crate::cache::{BUILDS, Key, MAX_ENTRY_BYTES};
use crate::files;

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
    workspace: &Workspace,
    recipe: Option<impl Serialize>,
    paths: Paths,
    build: impl FnOnce() -> Result<(), Failure>,
) -> Result<(), Failure> {
    let keyed = recipe.and_then(|recipe| {
        let sources = hashes(workspace.path())?;
        // Outside the sandbox, a build can read what one inside must not.
        let key = (FORMAT, recipe, &sources, workspace.sandbox.is_some());
        let key = Key::of(&postcard::to_stdvec(&key).ok()?);
        Some((key, sources))
    });
    let Some((key, sources)) = keyed else {
        return build();
    };
    if let Some(entry) = load(key) {
        let restore =
            |(name, bytes): &(_, Vec<u8>)| copy::write(&workspace.path().join(name), bytes);
        return Ok(entry.files.iter().try_for_each(restore)?);
    }
    build()?;
    let entry = collect(workspace.path(), &sources, &paths);
    if let Some(bytes) = entry.and_then(|entry| postcard::to_stdvec(&entry).ok()) {
        BUILDS.store(key, &bytes);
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

fn load(key: Key) -> Option<Entry> {
    let entry: Entry = postcard::from_bytes(&BUILDS.load(key)?).ok()?;
    let is_fresh = (entry.dependencies.iter()).all(|(path, was)| stamp(path) == *was);
    is_fresh.then_some(entry)
}
