//! Tells the submissions in a folder from each other and from the clutter.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use gradebench_checkers::decode;

use super::{Found, Kind, Languages, Submission, SubmissionError};
use crate::files::{self, About};

/// In a Kattis package, each entry of these folders is one submission.
const VERDICT_FOLDERS: &[&str] = &[
    "accepted",
    "partially_accepted",
    "wrong_answer",
    "time_limit_exceeded",
    "run_time_error",
    "rejected",
    "brute_force",
];

pub(super) fn is_verdict(folder: &Path) -> bool {
    VERDICT_FOLDERS.iter().any(|name| folder.ends_with(name))
}

/// Every submission in `folder`, at any depth.
pub(crate) fn find(folder: &Path, languages: &Languages) -> Result<Found, SubmissionError> {
    let mut found = Found::default();
    let mut pending = files::list(folder)?;
    while let Some(path) = pending.pop() {
        let kind = if path.is_dir() {
            of_folder(&path, languages, path.parent().is_some_and(is_verdict))
        } else {
            of_file(&path, languages)
        };
        if let Some(kind) = kind {
            found.submissions.push(Submission::new(path, kind));
        } else if let Some(inner) = files::list(&path).ok().filter(|_| !path.is_symlink()) {
            pending.extend(inner);
        } else if !languages.is_header(&path) {
            found.skipped.push(path);
        }
    }
    name_all(&mut found.submissions, folder);
    found
        .submissions
        .sort_by(|left, right| left.name.cmp(&right.name));
    found.skipped.sort();
    Ok(found)
}

/// One file or folder as a program.
pub(crate) fn at(path: &Path, languages: &Languages) -> Result<Submission, SubmissionError> {
    let is_folder = path.metadata().reading(path)?.is_dir();
    let kind = if is_folder {
        of_folder(path, languages, true)
    } else {
        of_file(path, languages)
    };
    let mut submission = [Submission::new(
        path.into(),
        kind.ok_or_else(|| SubmissionError::NoProgram(path.into()))?,
    )];
    name_all(&mut submission, path.parent().unwrap_or(path));
    let [submission] = submission;
    Ok(submission)
}

impl Submission {
    fn new(source: PathBuf, kind: Kind) -> Self {
        let slow_language = match &kind {
            Kind::Code { language, .. } => !language.fast,
            Kind::Executable => !is_native(&head(&source)),
            Kind::Scripted | Kind::Unclear(_) => true,
        };
        Self {
            name: String::new(),
            source,
            slow_language,
            kind,
        }
    }
}

/// Names each by its path in `folder`: without its ending, unless two would then clash.
fn name_all(submissions: &mut [Submission], folder: &Path) {
    let full_name = |source: &Path| {
        let relative = source.strip_prefix(folder).unwrap_or(source);
        // Escaped where it is not UTF-8, so that different names stay different.
        relative.to_str().map_or_else(
            || {
                relative
                    .as_os_str()
                    .as_encoded_bytes()
                    .escape_ascii()
                    .to_string()
            },
            Into::into,
        )
    };
    let mut claims = HashMap::<String, usize>::new();
    for Submission { name, source, .. } in submissions.iter_mut() {
        let full = full_name(source);
        *name = if source.is_dir() {
            full.clone()
        } else {
            full_name(&source.with_extension(""))
        };
        if *name != full {
            *claims.entry(full).or_default() += 1;
        }
        *claims.entry(name.clone()).or_default() += 1;
    }
    for submission in submissions
        .iter_mut()
        .filter(|submission| claims[&submission.name] > 1)
    {
        submission.name = full_name(&submission.source);
    }
}

/// The first bytes of a file; none of anything else, such as a named pipe, which would never end.
pub(super) fn head(file: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    if file.is_file() {
        let _ = File::open(file).and_then(|file| file.take(32).read_to_end(&mut head));
    }
    head
}

/// Is it an ELF executable, fixed or position-independent, and so no object file or core dump?
fn is_native(head: &[u8]) -> bool {
    head.starts_with(b"\x7fELF") && matches!(head.get(16), Some(2 | 3))
}

pub(super) fn is_script(head: &[u8]) -> bool {
    decode(head).starts_with("#!")
}

/// Judged by content, since archives lose the permission to execute.
fn is_executable(file: &Path) -> bool {
    let head = head(file);
    is_script(&head) || is_native(&head) && file.extension().is_none_or(|ending| ending != "so")
}

fn code(main: PathBuf, languages: &Languages) -> Option<Kind> {
    let mut candidates = languages.of(&main).into_iter();
    Some(Kind::Code {
        main,
        language: candidates.next()?,
        alternative: candidates.next(),
    })
}

fn of_file(file: &Path, languages: &Languages) -> Option<Kind> {
    let code = code(file.file_name()?.into(), languages).filter(|_| file.is_file());
    code.or_else(|| is_executable(file).then_some(Kind::Executable))
}

/// The program that a folder is, if it shows itself to be one or is `known` to be.
fn of_folder(folder: &Path, languages: &Languages, known: bool) -> Option<Kind> {
    let is_source = |file: &PathBuf| file.is_file() && !languages.of(file).is_empty();
    let is_main = |file: &PathBuf| {
        file.file_stem()
            .is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__")
    };
    let mut mains: Vec<_> = files::list(folder)
        .ok()?
        .into_iter()
        .filter(is_main)
        .filter(is_source)
        .collect();
    // Kattis lets scripts decide. In a class, one beside a main file is its author's own aid.
    let is_scripted = || {
        ["build", "run"]
            .iter()
            .any(|script| is_script(&head(&folder.join(script))))
    };
    if (mains.is_empty() || known) && is_scripted() {
        return Some(Kind::Scripted);
    }
    if mains.is_empty() && known {
        mains = files::walk(folder)
            .flatten()
            .map(|entry| entry.into_path())
            .filter(is_source)
            .collect();
        narrow(&mut mains, is_main);
        narrow(&mut mains, |file| has_entry_point(file));
        narrow(&mut mains, |file| file.file_stem() == folder.file_name());
    }
    let relative = |file: &Path| file.strip_prefix(folder).unwrap_or(file).to_owned();
    match &mains[..] {
        [] => None,
        [main] => code(relative(main), languages),
        [first, second, ..] => Some(Kind::Unclear(format!(
            "both {} and {} could be the main file: keep one, named `main`",
            relative(first).display(),
            relative(second).display(),
        ))),
    }
}

/// Keeps the files that pass the test, unless none does.
fn narrow(files: &mut Vec<PathBuf>, test: impl Fn(&PathBuf) -> bool) {
    if files.len() > 1 && files.iter().any(&test) {
        files.retain(test);
    }
}

fn has_entry_point(file: &Path) -> bool {
    let bytes = fs::read(file).unwrap_or_default();
    let text = decode(&bytes);
    [" main(", " main (", "\nmain(", "__main__"]
        .iter()
        .any(|sign| text.contains(sign))
}
