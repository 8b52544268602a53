//! Tells the submissions in a folder from each other and from the clutter.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::entry::{self, Sources};
use super::source::{self, SourceFile};
use super::uses::{self, Source};
use super::{Code, Found, Kind, Languages, Submission, SubmissionError, copy};
use crate::model::Size;
use crate::{archive, files};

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

/// The most that a submission's files may hold.
pub(super) const MAX_BYTES: u64 = 1 << 30;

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
    Ok(among(
        source::own_entries(folder)?,
        folder,
        languages,
        |_| false,
    ))
}

/// The submissions at and below some entries of `folder`, but for what the caller `takes`.
pub(super) fn among(
    mut pending: Vec<PathBuf>,
    folder: &Path,
    languages: &Languages,
    mut takes: impl FnMut(&Path) -> bool,
) -> Found {
    let mut found = Found::default();
    pending.retain(|path| !takes(path));
    while let Some(path) = pending.pop() {
        let is_folder = path.is_dir();
        let submission = if !is_folder {
            of_file(&path, languages)
        } else if source::is_generated(&path) {
            found.skipped.push(path);
            continue;
        } else if path.parent().is_some_and(is_verdict) {
            of_folder(&path, languages, true)
        } else if !is_verdict(&path) && is_one_program(&path, languages) {
            of_folder(&path, languages, false)
        } else {
            None
        };
        if let Some(submission) = submission {
            found.submissions.push(submission);
        } else if is_folder && !path.is_symlink() {
            match source::own_entries(&path) {
                Ok(mut inner) => {
                    inner.retain(|path| !takes(path));
                    if !is_verdict(&path) {
                        (found.submissions).extend(take_programs(&mut inner, languages));
                    }
                    pending.extend(inner);
                }
                Err(error) => {
                    let kind = Kind::Unavailable(error.to_string());
                    (found.submissions).push(Submission::new(&path, Vec::new(), kind));
                }
            }
        } else if !languages.is_header(&path) {
            found.skipped.push(path);
        }
    }
    name_all(&mut found.submissions, folder);
    found.sort();
    found
}

/// Takes the sources out of a folder's `entries`. Each program among them gets the modules and the
/// data beside it that it names, and a lone one gets all the data.
fn take_programs(entries: &mut Vec<PathBuf>, languages: &Languages) -> Vec<Submission> {
    let is_data = |file: &SourceFile| {
        // Tests may have been left in a folder of students' programs.
        let is_answer = ["ans", "out"].map(|end| files::has_extension(&file.name, end));
        languages.of(file).is_empty()
            && !(source::is_executable(&file.path) || archive::is_archive(&file.path))
            && !is_answer.contains(&true)
    };
    let (folders, loose): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.is_dir());
    let loose = loose.into_iter().filter(|path| path.is_file());
    let mut files = Vec::from_iter(loose.map(|path| SourceFile::new(path)));
    files.retain(|file| is_data(file) || !languages.of(file).is_empty());
    if files.iter().all(is_data) {
        return Vec::new();
    }
    let mut taken = HashSet::new();
    for folder in folders.into_iter().filter(|folder| !folder.is_symlink()) {
        let inner = SourceFile::all_in(folder);
        if inner.iter().all(is_data) {
            files.extend(inner.into_iter().map(|file| file.below(folder)));
            taken.insert(folder.clone());
        }
    }
    let all = Vec::from_iter(files.iter().map(|it| Source::new(it, languages.of(it))));
    let is_part = |one: &&Source| {
        !one.is_source() || !one.runs && all.iter().any(|other| other.runs && other.needs(one))
    };
    let (parts, programs): (Vec<_>, Vec<_>) = all.iter().partition(is_part);
    let mut submissions = Vec::new();
    for program in &programs {
        let needed = match programs.len() {
            1 => parts.clone(),
            _ => uses::needed(&[program], parts.clone()),
        };
        let Some(mut submission) = of_file(&program.file.path, languages) else {
            continue;
        };
        for part in needed {
            if !submission.files.contains(part.file) {
                submission.files.push(part.file.clone());
            }
        }
        taken.extend(submission.files());
        submission.notes = leave_out_unreadable(&mut submission.files, languages);
        submissions.push(submission);
    }
    entries.retain(|entry| !taken.contains(entry));
    submissions
}

/// One file or folder as a program.
pub(crate) fn at(path: &Path, languages: &Languages) -> Result<Submission, SubmissionError> {
    let submission = match fs_err::metadata(path)?.is_dir() {
        true => of_folder(path, languages, true),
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

/// Whether a folder shows itself to be one program: by a main file, by a `build` or `run` script,
/// or by sources that belong together.
pub(super) fn is_one_program(folder: &Path, languages: &Languages) -> bool {
    let entries = files::list(folder).unwrap_or_default();
    let top = entries.iter().filter(|path| path.is_file());
    let top = Vec::from_iter(top.map(|path| SourceFile::new(path)));
    if (top.iter()).any(|file| entry::is_recipe(file) || is_top_main(file, languages)) {
        return true;
    }
    (folder.join("src").is_dir() || top.iter().any(|file| !languages.of(file).is_empty())) && {
        let files = SourceFile::all_in(folder);
        !is_too_large(&files) && Sources::in_any(&files, languages).are_one_program()
    }
}

/// Whether the `entries` of a class's own folder are one program and the sources that it needs.
pub(super) fn are_linked(entries: &[PathBuf], languages: &Languages) -> bool {
    let is_plain = |entry: &PathBuf| entry.is_file() && !archive::is_archive(entry);
    if entries.len() > entry::MAX_ENTRIES || !entries.iter().all(is_plain) {
        return false;
    }
    let files = Vec::from_iter(entries.iter().map(|entry| SourceFile::new(entry)));
    let sources = Sources::in_any(&files, languages);
    let (mains, others): (Vec<_>, Vec<_>) = sources.all.iter().partition(|one| one.runs);
    let count = others.len();
    mains.len() == 1
        && count > 0
        && !sources.are_rival_answers()
        && uses::needed(&mains, others).len() == count
}

pub(super) fn is_too_large(files: &[SourceFile]) -> bool {
    files.iter().map(SourceFile::size).sum::<u64>() > MAX_BYTES
}

fn is_top_main(file: &SourceFile, languages: &Languages) -> bool {
    file.name.iter().count() == 1
        && entry::is_named_main(&file.name)
        && !languages.of(file).is_empty()
}

fn of_folder(folder: &Path, languages: &Languages, is_jurys: bool) -> Option<Submission> {
    of_files(folder, SourceFile::all_in(folder), languages, is_jurys)
}

/// The one program that `files` make up, if they hold any.
///
/// In a jury's, the format's rules settle the entry point, and scripts come first. In a student's,
/// a script beside a main file is its author's own aid.
pub(super) fn of_files(
    source: &Path,
    mut files: Vec<SourceFile>,
    languages: &Languages,
    is_jurys: bool,
) -> Option<Submission> {
    let notes = leave_out_unreadable(&mut files, languages);
    if let Some(error) = files.iter().find_map(SourceFile::unreadable) {
        let kind = Kind::Unavailable(error.to_string());
        return Some(Submission::new(source, Vec::new(), kind));
    }
    if is_too_large(&files) {
        let kind = Kind::Unclear(format!("it is larger than {}", Size(MAX_BYTES)));
        return Some(Submission::new(source, Vec::new(), kind));
    }
    // A student's lone `run` script is one more way to start their sources.
    let is_aid = || {
        files.iter().any(|file| is_top_main(file, languages))
            || !files.iter().any(|file| file.name == Path::new("build"))
                && files.iter().any(|file| !languages.of(file).is_empty())
    };
    if files.iter().any(entry::is_recipe) && (is_jurys || !is_aid()) {
        return Some(Submission {
            notes,
            ..Submission::new(source, files, Kind::Scripted)
        });
    }
    let sources = Sources::in_any(&files, languages);
    let is_executable = |file: &&SourceFile| match sources.all.is_empty() {
        true => !file.is_generated() && source::is_executable(&file.path),
        // A binary beside sources was built from them, perhaps from an older version.
        false => is_script(file) && languages.of(file).is_empty(),
    };
    let mut executables = Vec::from_iter(files.iter().filter(is_executable));
    if (files.iter()).any(|file| !file.superseded && languages.is_program(file)) {
        executables.retain(|file| !file.superseded);
    }
    let is_namesake = |file: &SourceFile| file.name.file_stem() == source.file_name();
    let kind = (sources.choose(is_namesake)).or_else(|| only_executable(&executables))?;
    let mut entries = sources.entries();
    if entries.is_empty() && matches!(kind, Kind::Code(_)) {
        entries.push(kind.clone());
    }
    entries.extend((executables.iter()).map(|file| Kind::Executable(file.name.clone())));
    entries.truncate(entry::MAX_ENTRIES);
    if is_jurys && !matches!(kind, Kind::Unclear(_)) {
        entries.clear();
    }
    Some(Submission {
        entries,
        notes,
        ..Submission::new(source, files, kind)
    })
}

/// Takes out the files that cannot be read and that no program has a use for, and gives a note for
/// each. Any other stays, since a verdict without it could be wrong.
pub(super) fn leave_out_unreadable(
    files: &mut Vec<SourceFile>,
    languages: &Languages,
) -> Vec<String> {
    let (unreadable, readable): (Vec<_>, Vec<_>) =
        files.iter().partition(|it| it.unreadable().is_some());
    if unreadable.is_empty() {
        return Vec::new();
    }
    let is_code = |file: &SourceFile| languages.is_program(file) || languages.is_header(&file.name);
    let code = readable.into_iter().filter(|file| is_code(file));
    let code = Vec::from_iter(code.map(|file| Source::new(file, languages.of(file))));
    let may_hold_code = |file: &SourceFile| {
        // What has no extension may be a script, as a folder or an archive may hold sources.
        is_code(file)
            || file
                .name
                .extension()
                .is_none_or(|it| it.eq_ignore_ascii_case("sh"))
            || file.path.is_dir()
            || archive::stem(&file.name).is_some()
    };
    let is_unused = |file: &&SourceFile| {
        let is_named = || {
            code.iter()
                .any(|it| it.needs(&Source::new(file, Vec::new())))
        };
        file.is_generated()
            || source::is_generated(&file.name)
            || copy::is_document(&file.name)
            || !(may_hold_code(file) || is_named())
    };
    let unused = unreadable.into_iter().filter(is_unused);
    let unused = BTreeSet::from_iter(unused.map(|file| file.name.clone()));
    if code.is_empty() {
        return Vec::new();
    }
    files.retain(|file| !unused.contains(&file.name));
    let note = |name: &PathBuf| format!("{} cannot be read, and was left out", name.display());
    unused.iter().map(note).collect()
}

/// Whether it has a `#!` line, and is not a build tool's.
fn is_script(file: &SourceFile) -> bool {
    let is_tools = ["build", "configure", "gradlew", "mvnw"].contains(&&*file.stem());
    !(is_tools || file.is_generated() || source::is_set_aside(&file.name))
        && source::shebang(&file.path).is_some()
}

fn only_executable(executables: &[&SourceFile]) -> Option<Kind> {
    match executables {
        [] => None,
        [only] => Some(Kind::Executable(only.name.clone())),
        [first, second, ..] => Some(Kind::Unclear(format!(
            "both {} and {} could be the program: keep one, or name it `run`",
            first.name.display(),
            second.name.display(),
        ))),
    }
}
