//! A copy of a user's executable, so that rebuilding it during a run changes nothing.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use regex::bytes::Regex;
use rustix::fs::Access;

use super::program::Program;
use super::scratch::Scratch;

/// How ELF and Mach-O files start.
const NATIVE: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
/// How they name libraries by their own place.
const OWN_PLACE: &str = r"\$\{?ORIGIN|@(executable|loader)_path";
/// How many of the folders around the copy are imitated, as far as `target/release/../..`.
const LEVELS: usize = 3;
const MAX_NEIGHBOURS: usize = 2000;

/// A program that runs a private copy of its executable, for as long as this lives.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub program: Program,
    _folder: Scratch,
}

impl Program {
    /// `None` where no copy can be made, or where one would not behave the same: of a script, an
    /// installed program, or one with libraries of its own.
    pub fn snapshot(&self) -> Option<Snapshot> {
        let named = self.executable()?;
        let original = named.canonicalize().ok()?;
        if is_installed(&named) || is_installed(&original) {
            return None;
        }
        let content = fs::read(&original).ok()?;
        if !NATIVE.iter().any(|magic| content.starts_with(magic))
            || Regex::new(OWN_PLACE).ok()?.is_match(&content)
        {
            return None;
        }
        let folder = Scratch::new().ok()?;
        let copy = imitate_surroundings(&named, folder.path()).ok()?;
        fs::copy(&original, &copy).ok()?;
        // The scratch disk may forbid execution.
        rustix::fs::access(&copy, Access::EXEC_OK).ok()?;
        let mut program = self.clone();
        program.argv[0] = copy.clone().into();
        program.files.push(copy);
        Some(Snapshot {
            program,
            _folder: folder,
        })
    }
}

fn is_installed(executable: &Path) -> bool {
    let search_path = env::var_os("PATH").unwrap_or_default();
    executable.parent().is_some_and(|folder| {
        env::split_paths(&search_path).any(|searched| searched == folder)
            || (folder.ends_with("bin") && folder.with_file_name("lib").is_dir())
    })
}

/// Makes the folders around `executable` again in `top`, of links, because a program that starts
/// in an empty folder finds its data by its own path. Gives the place for the copy.
fn imitate_surroundings(executable: &Path, top: &Path) -> io::Result<PathBuf> {
    let mut levels = Vec::new();
    let named = executable.ancestors().take(LEVELS);
    for (name, folder) in named.map_while(|path| path.file_name().zip(path.parent())) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let neighbours: Vec<_> = entries.take(MAX_NEIGHBOURS + 1).collect();
        if neighbours.len() > MAX_NEIGHBOURS {
            break;
        }
        levels.push((name, neighbours));
    }
    if levels.is_empty() {
        return Err(io::Error::other("too many files lie beside it"));
    }
    let mut place = top.to_owned();
    for (name, neighbours) in levels.into_iter().rev() {
        fs::create_dir_all(&place)?;
        for entry in neighbours.iter().filter(|entry| entry.file_name() != name) {
            symlink(entry.path(), place.join(entry.file_name()))?;
        }
        place.push(name);
    }
    Ok(place)
}
