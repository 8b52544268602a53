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
/// Folders that tools fill, with sources that are not the author's.
const GENERATED: &[&str] = &["CMakeFiles", "node_modules", "site-packages", "venv"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SourceFile {
    /// Its path within the submission.
    pub name: PathBuf,
    /// Where it lies.
    pub path: PathBuf,
    /// Whether it may be a link to anywhere: a package added it, or it was checked when unpacked.
    pub trusted: bool,
}

impl SourceFile {
    pub fn new(path: &Path) -> Self {
        Self {
            name: path.file_name().unwrap_or_default().into(),
            path: path.to_owned(),
            trusted: false,
        }
    }

    pub fn trusted(self) -> Self {
        let trusted = true;
        Self { trusted, ..self }
    }

    /// The files at any depth of a folder.
    pub fn all_in(folder: &Path) -> io::Result<Vec<Self>> {
        let named = |path: PathBuf| Self {
            name: path.strip_prefix(folder).unwrap_or(&path).to_owned(),
            ..Self::new(&path)
        };
        Ok(files::list_deep(folder)?.into_iter().map(named).collect())
    }

    /// As much of it as a source may be expected to have.
    pub fn bytes(&self) -> Vec<u8> {
        head(&self.path, MAX_TEXT_BYTES)
    }

    pub fn text(&self) -> String {
        decode(&self.bytes()).into_owned()
    }

    pub fn stem(&self) -> String {
        let stem = self.name.file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    pub fn is_generated(&self) -> bool {
        let mut folders = self.name.iter().rev().skip(1);
        folders.any(|folder| GENERATED.iter().any(|name| folder == *name))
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

/// A script's first line.
pub(super) fn shebang(file: &Path) -> Option<String> {
    let head = head(file, 256);
    let text = decode(&head);
    Some(text.strip_prefix("#!")?.lines().next()?.to_owned())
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
    shebang(file).is_some() || is_native(file)
}
