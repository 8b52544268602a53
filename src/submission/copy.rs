//! Copies a submission into its build folder, in the form that its tools expect.
//!
//! Building a copy leaves the original as it was, and gives the sandbox one folder to allow.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gradebench_checkers::decode;
use regex::bytes::{Captures, Regex};

use super::build::Failure;
use super::languages::Language;
use super::source::{self, SourceFile};
use super::{Code, Submission, find, java};
use crate::files;
use crate::model::Size;
use crate::process::{self, Program};

/// What is handed in beside a program and is no data of its, so need not be copied for each case.
const DOCUMENTS: &[&str] = &[
    "pdf", "doc", "docx", "odt", "pptx", "md", "exe", "o", "class",
];

/// What a build folder holds, by paths relative to it.
#[derive(Default)]
pub(super) struct Layout {
    pub main: PathBuf,
    pub class: Option<String>,
    /// With the main one, and without rivals and spares.
    pub sources: Vec<PathBuf>,
    pub rivals: Vec<PathBuf>,
    pub spares: Vec<PathBuf>,
    /// The folders that hold headers.
    pub includes: BTreeSet<PathBuf>,
    /// Whatever is no code or document.
    pub data: Vec<PathBuf>,
}

impl Submission {
    /// Copies its files into `folder`. Sources are cleaned and may be renamed. If `confined`, a link
    /// out of the submission is left out, since we would read for it what the sandbox hides.
    pub(super) fn copy(
        &self,
        folder: &Path,
        code: Option<(&Code, &Language)>,
        confined: bool,
    ) -> Result<Layout, Failure> {
        if find::is_too_large(&self.files) {
            let limit = Size(find::MAX_BYTES);
            return Err(Failure::refused(&format!("it is larger than {limit}")));
        }
        let mut layout = Layout {
            main: self.entry().map(Path::to_owned).unwrap_or_default(),
            ..Layout::default()
        };
        let mut taken = HashSet::<_>::from_iter(self.files.iter().map(|file| file.name.clone()));
        for file in &self.files {
            if confined && self.leads_outside(file) {
                if file.name == layout.main || self.source.is_symlink() {
                    return Err(Failure::refused(&format!(
                        "{} is a link out of the submission, which the sandbox does not follow",
                        file.name.display()
                    )));
                }
                continue;
            }
            let mut name = file.name.clone();
            let mut bytes = fs_err::read(&file.path).map_err(Failure::unavailable)?;
            match code.filter(|_| !file.is_generated()) {
                Some((code, language)) if language.is_source(&name) => {
                    bytes = clean_text(bytes);
                    let mut proper = language.proper_name(&name);
                    if files::has_extension(&name, "java") {
                        let declared = java::declared(&decode(&bytes));
                        if name == code.main && code.class.is_none() {
                            let class = declared.main_class(&file.stem());
                            layout.class = class.map_err(|why| Failure::refused(&why))?;
                        }
                        if let Some(class) = declared.public_class {
                            proper.set_file_name(format!("{class}.java"));
                            // Another version of the class has that name already.
                            if proper != name && taken.contains(&proper) {
                                proper = name.with_extension("version").join(class + ".java");
                            }
                        }
                    }
                    if taken.insert(proper.clone()) {
                        name = proper;
                    }
                    if file.name == code.main {
                        layout.main.clone_from(&name);
                    }
                    let list = match &file.name {
                        own if code.rivals.contains(own) => &mut layout.rivals,
                        own if code.spares.contains(own) => &mut layout.spares,
                        _ => &mut layout.sources,
                    };
                    list.push(name.clone());
                }
                Some((_, language)) if language.is_header(&name) => {
                    bytes = clean_text(bytes);
                    layout.includes.extend(name.parent().map(Path::to_owned));
                }
                _ if source::shebang(&file.path).is_some() => {
                    bytes = with_local_interpreter(clean_script(clean_text(bytes)));
                }
                _ if source::is_native(&file.path) || file.is_generated() || is_document(&name) => {
                }
                _ => layout.data.push(name.clone()),
            }
            if let Some(constants) = self.constants.as_ref().filter(|all| !all.is_empty())
                && !self.verbatim.contains(&file.path)
            {
                bytes = with_constants(bytes, constants).map_err(|why| Failure::refused(&why))?;
            }
            write(&folder.join(name), &bytes)?;
        }
        Ok(layout)
    }

    pub(super) fn leads_outside(&self, file: &SourceFile) -> bool {
        if file.trusted || !file.path.is_symlink() && !self.source.is_symlink() {
            return false;
        }
        // A jury's submissions may be links to each other.
        let verdict = self.source.parent().filter(|it| find::is_verdict(it));
        let home = match verdict {
            Some(verdict) => verdict.join("..").canonicalize().ok(),
            None if self.source.is_symlink() => None,
            None => self.source.canonicalize().ok(),
        };
        let target = file.path.canonicalize().ok();
        !(target.zip(home)).is_some_and(|(target, home)| target.starts_with(home))
    }
}

pub(super) fn is_document(file: &Path) -> bool {
    DOCUMENTS
        .iter()
        .any(|extension| files::has_extension(file, extension))
}

/// Writes a file that may be executed: archives lose that permission.
pub(super) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    process::with_room(|| {
        fs_err::create_dir_all(path.parent().unwrap_or(path))?;
        fs_err::write(path, bytes)
    })?;
    make_executable(path)
}

pub(super) fn make_executable(file: &Path) -> io::Result<()> {
    fs_err::set_permissions(file, Permissions::from_mode(0o700))
}

/// A source as UTF-8, which tests are written in. One that declares its coding, as Python's may,
/// or that carries a binary payload, stays as it is.
fn clean_text(bytes: Vec<u8>) -> Vec<u8> {
    static CODING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\A(.*\n)?[ \t]*#.*coding[:=]").unwrap());
    let has_mark = encoding_rs::Encoding::for_bom(&bytes).is_some();
    match has_mark || !(bytes.is_ascii() || bytes.contains(&0) || CODING.is_match(&bytes)) {
        true => files::decode_text(&bytes).0.into_owned().into_bytes(),
        false => bytes,
    }
}

/// The kernel and shells take a carriage return for part of a word.
fn clean_script(bytes: Vec<u8>) -> Vec<u8> {
    // A script may carry a binary payload, and then starts with a plain line end.
    let first_line = bytes.split(|&byte| byte == b'\n').next();
    match bytes.contains(&0) && !first_line.is_some_and(|line| line.ends_with(b"\r")) {
        true => bytes,
        false => crate::plain::unix_line_ends(bytes.into()).into_owned(),
    }
}

/// A `#!` line may name a path on its author's machine, such as Homebrew's, for a program that is
/// on our `PATH`.
fn with_local_interpreter(script: Vec<u8>) -> Vec<u8> {
    static INTERPRETER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\A#! *(/\S+)").unwrap());
    let local = INTERPRETER.captures(&script).and_then(|found| {
        let named = Path::new(str::from_utf8(&found[1]).ok()?);
        let local = Program::installed(named.file_name().filter(|_| !named.exists())?)?;
        let rest = &script[found[0].len()..];
        Some([b"#!", local.as_os_str().as_encoded_bytes(), rest].concat())
    });
    local.unwrap_or(script)
}

/// Replaces Kattis's `{{name}}` and `{{name.variant}}` in a text. One that is not defined stays.
pub(crate) fn with_constants(
    bytes: Vec<u8>,
    constants: &BTreeMap<String, String>,
) -> Result<Vec<u8>, String> {
    const MAX_GROWTH_BYTES: usize = 1 << 20;
    static CONSTANT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\{\{(\w+(?:\.\w+)?)\}\}").unwrap());
    if bytes.contains(&0) {
        return Ok(bytes);
    }
    let mut growth = 0;
    let value = |found: &Captures| {
        let name = String::from_utf8_lossy(&found[1]);
        let value = (constants.get(&*name)).or_else(|| constants.get(name.strip_suffix(".value")?));
        growth += value.map_or(0, |value| value.len().saturating_sub(found[0].len()));
        let value = value.filter(|_| growth <= MAX_GROWTH_BYTES);
        value.map_or(&found[0], String::as_bytes).to_vec()
    };
    let filled = Cow::into_owned(CONSTANT.replace_all(&bytes, value));
    match growth <= MAX_GROWTH_BYTES {
        true => Ok(filled),
        false => Err("the constants would add more than the limit of 1 MiB to one file".to_owned()),
    }
}
