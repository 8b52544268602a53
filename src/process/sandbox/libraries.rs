//! The modules and programs that the user has installed, which any program may load.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::files;
use crate::model::Digest;
use crate::process::environment::LIBRARY_PATHS;

/// These name a whole toolchain, whose version a submission's digest covers.
const TOOLCHAINS: &[&str] = &["JAVA_HOME", "GOROOT", "RUSTUP_HOME"];
/// Nothing is loaded from below the folders that these list.
const FLAT: &[&str] = &["PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH"];
/// Where package managers install for one user, below the home folder.
pub(super) const USER_FOLDERS: &[&str] = &[
    ".local/lib",
    ".local/share/gem/ruby",
    ".gem/ruby",
    ".node_modules",
];
const MODULE_EXTENSIONS: &[&str] = &[
    "py", "pyc", "so", "a", "js", "mjs", "cjs", "jar", "class", "h", "hpp", "pm", "rb",
];

/// Which installed libraries a run's rows may rest on. Their files are too many to hash for every
/// run, so only a regrade looks at them, and asks whether any has changed since.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Libraries {
    folders: Digest,
    since: SystemTime,
}

impl Libraries {
    pub(crate) fn now() -> Self {
        let names = LIBRARY_PATHS
            .iter()
            .chain(&["PATH", "HOME", "PYTHONUSERBASE"]);
        let values = Vec::from_iter(names.map(env::var_os));
        Self {
            folders: Digest::of(&values),
            since: SystemTime::now(),
        }
    }

    /// What has changed, if anything has: a file, or else the variables that list the folders.
    pub(crate) fn change(&self) -> Option<String> {
        if Self::now().folders != self.folders {
            return Some("PATH or another list of libraries".to_owned());
        }
        let deep = LIBRARY_PATHS
            .iter()
            .filter(|name| !TOOLCHAINS.contains(name) && !FLAT.contains(name));
        let deep = deep
            .flat_map(|name| listed(name))
            .chain(user_installations())
            .chain(editable());
        let deep = deep.flat_map(|path| files::list_deep(&path).unwrap_or_default());
        let flat = FLAT.iter().flat_map(|name| listed(name));
        let flat = flat.flat_map(|folder| files::list(&folder).unwrap_or_default());
        let is_newer = |path: &PathBuf| {
            // Unlike the time of modification, no installer can set this one back.
            let file = path.metadata().ok().filter(|file| file.is_file());
            let changed = file.map(|it| Duration::new(it.ctime() as u64, it.ctime_nsec() as u32));
            changed.is_some_and(|changed| SystemTime::UNIX_EPOCH + changed > self.since)
        };
        Some(deep.chain(flat).find(is_newer)?.display().to_string())
    }
}

/// The folders that a variable lists, but for those that hold the home folder with its keys.
pub(super) fn listed(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    let paths = env::split_paths(&list).filter(|path| path.is_absolute());
    // Java reads `lib/*` as every archive in `lib`.
    apart_from_home(paths.map(|path| {
        if path.ends_with("*") {
            path.with_file_name("")
        } else {
            path
        }
    }))
}

fn apart_from_home(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let home = env::home_dir().and_then(|home| home.canonicalize().ok());
    let home = home.unwrap_or_else(|| "/".into());
    let folders = paths.filter_map(|path| path.canonicalize().ok());
    folders.filter(|folder| !home.starts_with(folder)).collect()
}

/// The folders that `pip install --user` and the like fill, and those of virtual environments.
fn user_installations() -> Vec<PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let environments = listed("PATH")
        .into_iter()
        .filter(|bin| bin.with_file_name("pyvenv.cfg").exists());
    let libraries = environments.map(|bin| bin.with_file_name("lib"));
    let user_base = listed("PYTHONUSERBASE")
        .into_iter()
        .map(|base| base.join("lib"));
    USER_FOLDERS
        .iter()
        .map(|folder| home.join(folder))
        .chain(libraries)
        .chain(user_base)
        .collect()
}

/// The folders that `.pth` files add to Python's path, as `pip install -e` has them do.
pub(super) fn editable() -> Vec<PathBuf> {
    let list = |folder: PathBuf| files::list(&folder).unwrap_or_default();
    let versions = user_installations().into_iter().flat_map(list);
    let installed = versions.flat_map(|version| list(version.join("site-packages")));
    let texts = installed
        .filter(|path| files::has_extension(path, "pth"))
        .flat_map(fs::read_to_string);
    let lines = texts
        .flat_map(|text| Vec::from_iter(text.lines().map(|line| PathBuf::from(line.trim_end()))));
    apart_from_home(lines.filter(|path| path.is_absolute()))
}

/// What can be imported from a folder that holds other things too.
pub(super) fn modules_in(folder: &Path) -> Vec<PathBuf> {
    let mut entries = files::list(folder).unwrap_or_default();
    entries.retain(|path| {
        let is_module = MODULE_EXTENSIONS
            .iter()
            .any(|it| files::has_extension(path, it));
        let is_package = ["__init__.py", "package.json", "index.js"]
            .iter()
            .any(|it| path.join(it).is_file());
        (is_module || is_package) && !path.is_symlink()
    });
    entries
}
