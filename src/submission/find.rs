//! Tells the submissions in a folder from each other and from the clutter.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::entry::{self, Sources};
use super::source::{self, SourceFile};
use super::{Code, Found, Kind, Languages, Submission, SubmissionError};
use crate::files;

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

/// Whether it is named after a verdict, or is any other folder of a package's `submissions`.
pub(super) fn is_verdict(folder: &Path) -> bool {
    let is_packages = |parent: &Path| {
        parent.ends_with("submissions") && parent.with_file_name("problem.yaml").is_file()
    };
    VERDICT_FOLDERS.iter().any(|name| folder.ends_with(name))
        || folder.parent().is_some_and(is_packages)
}

/// Every submission in `folder`, at any depth.
pub(crate) fn find(folder: &Path, languages: &Languages) -> Result<Found, SubmissionError> {
    Ok(among(files::list(folder)?, folder, languages, |_| false))
}

/// The submissions at and below some entries of `folder`, but for what the caller `takes`.
pub(super) fn among(
    mut pending: Vec<PathBuf>,
    folder: &Path,
    languages: &Languages,
    mut takes: impl FnMut(&Path) -> bool,
) -> Found {
    let mut found = Found::default();
    while let Some(path) = pending.pop() {
        if takes(&path) {
            continue;
        }
        let submission = if !path.is_dir() {
            of_file(&path, languages)
        } else if path.parent().is_some_and(is_verdict) {
            of_folder(&path, languages, true).ok().flatten()
        } else if !is_verdict(&path) && is_one_program(&path, languages) {
            of_folder(&path, languages, false).ok().flatten()
        } else {
            None
        };
        if let Some(submission) = submission {
            found.submissions.push(submission);
        } else if let Some(inner) = files::list(&path).ok().filter(|_| !path.is_symlink()) {
            pending.extend(inner);
        } else if !languages.is_header(&path) {
            found.skipped.push(path);
        }
    }
    name_all(&mut found.submissions, folder);
    found.sort();
    found
}

/// One file or folder as a program.
pub(crate) fn at(path: &Path, languages: &Languages) -> Result<Submission, SubmissionError> {
    let submission = match fs_err::metadata(path)?.is_dir() {
        true => of_folder(path, languages, true)?,
        false => of_file(path, languages),
    };
    submission.ok_or_else(|| SubmissionError::NoProgram(path.into()))
}

/// Names each by its path in `folder`: without its extension, unless two would then clash.
fn name_all(submissions: &mut [Submission], folder: &Path) {
    let full_name = |source: &Path| {
        let relative = source.strip_prefix(folder).unwrap_or(source);
        // Escaped where it is not UTF-8, so that different names stay different.
        let escaped = || relative.as_os_str().as_encoded_bytes().escape_ascii();
        (relative.to_str()).map_or_else(|| escaped().to_string(), Into::into)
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
    for submission in submissions.iter_mut().filter(|one| claims[&one.name] > 1) {
        submission.name = full_name(&submission.source);
    }
}

pub(super) fn of_file(path: &Path, languages: &Languages) -> Option<Submission> {
    let file = SourceFile::new(path);
    let (kind, files) = match &languages.of(&file)[..] {
        all @ [language, ..] if path.is_file() => (
            Kind::Code(Code::new(file.name.clone(), all)),
            file.with_headers(language),
        ),
        _ if source::is_executable(path) => (Kind::Executable(file.name.clone()), vec![file]),
        _ => return None,
    };
    Some(Submission::new(path, files, kind))
}

/// Whether a folder shows itself to be one program, by a main file or a `build` or `run` script.
pub(super) fn is_one_program(folder: &Path, languages: &Languages) -> bool {
    files::list(folder).into_iter().flatten().any(|path| {
        let file = SourceFile::new(&path);
        entry::is_recipe(&file) || is_top_main(&file, languages) && path.is_file()
    })
}

fn is_top_main(file: &SourceFile, languages: &Languages) -> bool {
    file.name.iter().count() == 1
        && entry::is_named_main(&file.name)
        && !languages.of(file).is_empty()
}

fn of_folder(
    folder: &Path,
    languages: &Languages,
    scripts_decide: bool,
) -> io::Result<Option<Submission>> {
    let files = SourceFile::all_in(folder)?;
    Ok(of_files(folder, files, languages, scripts_decide))
}

/// The one program that `files` make up, if they hold any.
///
/// Kattis lets scripts decide. In a class, one beside a main file is its author's own aid.
pub(super) fn of_files(
    source: &Path,
    files: Vec<SourceFile>,
    languages: &Languages,
    scripts_decide: bool,
) -> Option<Submission> {
    let is_scripted = files.iter().any(entry::is_recipe)
        && (scripts_decide || !files.iter().any(|file| is_top_main(file, languages)));
    let is_namesake = |file: &SourceFile| file.name.file_stem() == source.file_name();
    let (kind, notes) = match is_scripted {
        true => (Kind::Scripted, Vec::new()),
        false => (Sources::in_any(&files, languages).choose(is_namesake))
            .or_else(|| Some((only_executable(&files)?, Vec::new())))?,
    };
    Some(Submission {
        notes,
        ..Submission::new(source, files, kind)
    })
}

fn only_executable(files: &[SourceFile]) -> Option<Kind> {
    let mut executables = files
        .iter()
        .filter(|file| source::is_executable(&file.path));
    let first = executables.next()?;
    Some(match executables.next() {
        None => Kind::Executable(first.name.clone()),
        Some(second) => Kind::Unclear(format!(
            "both {} and {} could be the program: keep one, or name it `run`",
            first.name.display(),
            second.name.display(),
        )),
    })
}
