//! The source code of a problem's programs.
//!
//! Stored runs hold a hash of exactly these files, so the choice cannot change. `data.rs` finds the
//! other files that matter.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::files;

#[rustfmt::skip]
const CODE_EXTENSIONS: &[&str] = &[
    "awk", "bash", "c", "c++", "cc", "cmake", "cpp", "cs", "cxx", "d", "go", "h", "hh", "hpp", "hs",
    "java", "jl", "js", "kt", "lua", "mk", "ml", "nim", "pas", "php", "pl", "pp", "py", "rb", "rs",
    "scala", "sh", "ts", "zig",
];
const BUILD_FILES: &[&str] = &[
    "CMakeLists.txt",
    "Cargo.toml",
    "GNUmakefile",
    "Makefile",
    "makefile",
];
pub(super) const OTHERS_FOLDERS: &[&str] = &[
    "CMakeFiles",
    "node_modules",
    "solvers",
    "submissions",
    "target",
    "venv",
];

/// The `named` files, and the source code that they may depend on: with a build all of it, and
/// else what they mention by name. Binary files count only where no build can have made them.
pub(super) fn find(
    folder: &Path,
    named: &BTreeSet<PathBuf>,
    has_build: bool,
) -> io::Result<BTreeSet<PathBuf>> {
    let mut code = code_in(folder);
    if has_build {
        code.extend(named.iter().filter(|path| is_text(path)).cloned());
        return Ok(code);
    }
    let mut found = named.clone();
    let mut unread = Vec::from_iter(named.iter().filter(|path| is_text(path)).cloned());
    while let Some(path) = unread.pop() {
        let text = files::read_text(&path)?;
        let words: BTreeSet<_> = text.split(is_separator).collect();
        let is_mentioned = |path: &PathBuf| {
            let module = match path.file_stem() {
                Some(stem) if stem == "__init__" => path.parent().and_then(Path::file_name),
                stem => stem,
            };
            let module = module.unwrap_or_default().to_string_lossy();
            module.split(is_separator).all(|part| words.contains(part))
        };
        for path in code.extract_if(.., is_mentioned) {
            found.insert(path.clone());
            unread.push(path);
        }
    }
    Ok(found)
}

fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

pub(super) fn is_code(path: &Path) -> bool {
    CODE_EXTENSIONS
        .iter()
        .any(|extension| files::has_extension(path, extension))
        || BUILD_FILES.contains(&files::name_of(path).as_str())
}

fn code_in(folder: &Path) -> BTreeSet<PathBuf> {
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && !OTHERS_FOLDERS.contains(&&*name)
    };
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .into_iter()
        .filter_entry(is_own);
    let paths = entries.flatten().map(walkdir::DirEntry::into_path);
    paths
        .filter(|path| is_code(path) && path.is_file())
        .collect()
}

pub(super) fn is_text(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head));
    read.is_ok() && !gradebench_checkers::decode(&head).contains('\0')
}
