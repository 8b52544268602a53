//! The files of a submission.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gradebench_checkers::decode;
use regex::Regex;

use super::languages::Language;
use crate::files;

/// How much of a source is searched for its entry point and headers.
const MAX_TEXT_BYTES: u64 = 16 << 20;
/// Runs a shell script that names no interpreter.
pub(super) const SHELL: &str = "bash";
/// Folders that tools fill, with sources that are not the author's.
const GENERATED: &[&str] = &["CMakeFiles", "node_modules", "site-packages", "venv"];

/// What a virtual environment of Python adds to its folder.
#[rustfmt::skip]
const ENVIRONMENT: &[&str] = &["bin", "Scripts", "lib", "Lib", "lib64", "include", "Include", "share"];
/// Files that mark the output of javadoc, Doxygen, Sphinx, coverage.py, CMake and Cargo.
#[rustfmt::skip]
const OUTPUT_MARKS: &[&str] = &[
    "element-list", "package-list", "doxygen.css", "searchindex.js", "function_index.html",
    "CMakeCache.txt", "CACHEDIR.TAG",
];
/// Extensions by which an author or an editor has set a file aside.
#[rustfmt::skip]
const SET_ASIDE: &[&str] = &["bak", "backup", "disabled", "old", "orig", "rej", "save", "swp", "tmp"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SourceFile {
    /// Its path within the submission.
    pub name: PathBuf,
    /// Where it lies.
    pub path: PathBuf,
    /// Whether it may be a link to anywhere: a package added it, or it was checked when unpacked.
    pub trusted: bool,
    /// Its number in a Canvas download, where later uploads have higher ones.
    pub upload: Option<u64>,
    /// Whether a later upload has the same name but for Canvas's mark, or is such an archive.
    pub superseded: bool,
}

impl SourceFile {
    pub fn new(path: &Path) -> Self {
        Self {
            name: path.file_name().unwrap_or_default().into(),
            path: path.to_owned(),
            trusted: false,
            upload: None,
            superseded: false,
        }
    }

    pub fn trusted(self) -> Self {
        let trusted = true;
        Self { trusted, ..self }
    }

    /// The files at any depth of a folder, without those that are no work of their author's. A
    /// folder that cannot be listed stands for its files, so that [`Self::unreadable`] names it.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let (mut pending, mut found) = (vec![folder.to_owned()], Vec::new());
        while let Some(path) = pending.pop() {
            let is_folder = path.is_dir() && (path == folder || !path.is_symlink());
            match is_folder.then(|| own_entries(&path)) {
                Some(Ok(inner)) => pending.extend(inner.into_iter().rev()),
                // A named pipe is no file: reading it might never end.
                None if !path.is_file() => {}
                _ => found.push(Self {
                    name: path.strip_prefix(folder).unwrap_or(&path).to_owned(),
                    ..Self::new(&path)
                }),
            }
        }
        found
    }

    /// The same file, named as it is from outside `folder`.
    pub fn below(self, folder: &Path) -> Self {
        let name = Path::new(folder.file_name().unwrap_or_default()).join(&self.name);
        Self { name, ..self }
    }

    pub fn unreadable(&self) -> Option<io::Error> {
        fs_err::File::open(&self.path).err()
    }

    pub fn size(&self) -> u64 {
        self.path.metadata().map_or(0, |file| file.len())
    }

    /// As much of it as a source may be expected to have.
    pub fn text(&self) -> String {
        decode(&head(&self.path, MAX_TEXT_BYTES)).into_owned()
    }

    pub fn stem(&self) -> String {
        let stem = self.name.file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    pub fn is_generated(&self) -> bool {
        let mut folders = self.name.iter().rev().skip(1);
        folders.any(|folder| is_generated(folder.as_ref()))
    }

    /// This file, and the headers beside it that it may include.
    pub fn with_headers(self, language: &Language) -> Vec<Self> {
        let beside = |name: &Path| Self::new(&self.path.with_file_name(name));
        let names = included(&self, language).unwrap_or_else(|| {
            let all = files::list(&Path::new(".").join(&self.path).with_file_name(""));
            let names = all.into_iter().flatten().map(|path| Self::new(&path).name);
            names.filter(|name| language.is_header(name)).collect()
        });
        let mut files = Vec::from_iter(names.iter().map(|name| beside(name)));
        files.retain(|header| header.path.is_file() && header.name != self.name);
        files.insert(0, self);
        files
    }
}

/// What a folder holds, without virtual environments, generated documentation and build folders.
pub(super) fn own_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = files::list(folder)?;
    let holds = |entries: &[PathBuf], names: &[&str]| {
        (entries.iter()).any(|entry| names.iter().any(|name| entry.ends_with(name)))
    };
    // The tool may have been run in the author's own folder, so the rest of that stays.
    if holds(&entries, &["pyvenv.cfg", "conda-meta"]) {
        let is_added = |entry: &PathBuf| holds(std::slice::from_ref(entry), ENVIRONMENT);
        entries.retain(|entry| !is_added(entry) && !entry.ends_with("pyvenv.cfg"));
    } else if holds(&entries, OUTPUT_MARKS) {
        let has_sources = |folder: &Path| {
            let is_source = |path: &Path| {
                (["java", "c", "cpp", "py"].iter()).any(|end| files::has_extension(path, end))
            };
            files::walk(folder).flatten().any(|it| is_source(it.path()))
        };
        entries.retain(|entry| match entry.is_dir() {
            true => !entry.ends_with("CMakeFiles") && has_sources(entry),
            false => !files::has_extension(entry, "js") && !is_executable(entry),
        });
    }
    Ok(entries)
}

/// Whether a folder is one that tools fill, or has been set aside.
pub(super) fn is_generated(folder: &Path) -> bool {
    GENERATED.iter().any(|name| folder.ends_with(name)) || is_set_aside(folder)
}

/// Whether its name says that it is not to be run, as in `solve.py.bak`.
pub(super) fn is_set_aside(path: &Path) -> bool {
    let name = files::name_of(path);
    (SET_ASIDE.iter()).any(|extension| files::has_extension(path, extension))
        || name.starts_with('#') && name.ends_with('#')
}

/// The names of the headers that `#include` reaches in a source's own folder. `None` if they cannot
/// be told: a macro names one, or the language is not of C's family.
fn included(source: &SourceFile, language: &Language) -> Option<BTreeSet<PathBuf>> {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"#[ \t]*(?:include|import)(?-u:\b)[ \t]*(?:["<](?:\./)?([^">\n]+))?"#).unwrap()
    });
    let mut names = BTreeSet::new();
    if !language.is_header("any.h".as_ref()) {
        return (!language.has_headers()).then_some(names);
    }
    let mut pending = vec![source.clone()];
    while let Some(file) = pending.pop() {
        for directive in INCLUDE.captures_iter(&file.text()) {
            let name = directive.get(1)?.as_str();
            let is_ours = !name.contains('/') && language.is_header(name.as_ref());
            if is_ours && names.insert(name.into()) {
                pending.push(SourceFile::new(&source.path.with_file_name(name)));
            }
        }
    }
    Some(names)
}

/// The headers that a source includes, and the modules that it imports: of `a.b`, just `a`.
pub(super) fn imports(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for line in text.lines().map(str::trim_start) {
        if let Some(directive) = line.strip_prefix('#') {
            let named = directive.trim_start().strip_prefix("include");
            names.extend(named.and_then(|rest| rest.split(['"', '<', '>']).nth(1)));
        } else if let Some(("import" | "from", rest)) = line.split_once(' ') {
            let modules = rest.split(" import").next().unwrap_or(rest).split(',');
            names.extend(modules.filter_map(|name| name.trim().split(['.', ' ', ';']).next()));
        }
    }
    let names = names.into_iter().filter(|name| !name.is_empty());
    names.map(String::from).collect()
}

/// The first bytes of a file; none of anything else, such as a named pipe, which would never end.
fn head(file: &Path, bytes: u64) -> Vec<u8> {
    let mut head = Vec::new();
    if file.is_file() {
        // What cannot be read is reported when it is copied.
        let _ = File::open(file).and_then(|file| file.take(bytes).read_to_end(&mut head));
    }
    head
}

/// The interpreter that a script's `#!` line names, with its arguments; or [`SHELL`] for a bare one.
pub(super) fn shebang(file: &Path) -> Option<String> {
    let head = head(file, 256);
    match decode(&head).strip_prefix("#!") {
        Some(rest) => Some(rest.lines().next()?.to_owned()),
        None => is_bare_shell_script(file).then(|| SHELL.to_owned()),
    }
}

/// Whether it is a `.sh` file without a `#!` line, which its author runs as `bash FILE`.
pub(super) fn is_bare_shell_script(file: &Path) -> bool {
    files::has_extension(file, "sh") && {
        let head = head(file, 256);
        !head.is_empty() && !head.starts_with(b"\x7fELF") && !decode(&head).starts_with("#!")
    }
}

/// Is it an ELF executable, fixed or position-independent, and so no object file or core dump?
pub(super) fn is_native(file: &Path) -> bool {
    let head = head(file, 17);
    head.starts_with(b"\x7fELF")
        && matches!(head.get(16), Some(2 | 3))
        && !files::has_extension(file, "so")
}

/// Judged by content, since archives lose the permission to execute.
pub(super) fn is_executable(file: &Path) -> bool {
    !is_set_aside(file) && (shebang(file).is_some() || is_native(file))
}
