//! One submission for each student, from a folder, an archive or a course site's download.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use super::roster::Author;
use super::source::SourceFile;
use super::upload::{Unpacked, Upload};
use super::{Found, Kind, Languages, Roster, Submission, SubmissionError, download, find};
use crate::archive::{self, Quota};
use crate::{files, plain};

/// The submissions in a folder or an archive, and one for each student of `roster` who has none.
pub(crate) fn class(
    path: &Path,
    languages: &Languages,
    roster: Option<&Path>,
) -> Result<Found, SubmissionError> {
    let roster = roster.map(Roster::read).transpose()?;
    let roster = roster.as_ref();
    let mut unpacked = Unpacked::default();
    let mut folder = path.to_owned();
    let mut warnings = Vec::new();
    if archive::is_archive(path) {
        folder = unpacked.place()?;
        let left_out = Quota::new(archive::LIMIT).unpack(path, &folder)?;
        warnings.extend(left_out.map(|defect| format!("{} {defect}", path.display())));
    }
    let inner = unwrapped(&folder, languages)?;
    let mut entries = files::list(&inner)?;
    let mut uploads = download::take_uploads(&mut entries);
    match uploads.is_empty() && folder == path {
        true => entries = files::list(&folder)?,
        false => folder = inner,
    }

    // What bears a student's name is one program, whatever it holds.
    let mut named = BTreeMap::<String, Vec<PathBuf>>::new();
    let mut found = find::among(entries, &folder, languages, |entry| {
        let (name, is_header) = (stem(entry), languages.is_header(entry));
        let is_students = !is_header && roster.is_some_and(|roster| roster.knows(&name));
        if is_students {
            named.entry(name).or_default().push(entry.to_owned());
        }
        is_students
    });
    found.warnings = warnings;
    let relative = |entry: &Path| entry.strip_prefix(&folder).unwrap_or(entry).to_owned();
    let split = found.split_folders(&folder).into_iter();
    found.point_out(
        "these folders hold several programs, and each is graded alone",
        split.map(|folder| path.join(relative(&folder)).display().to_string()),
    );
    for (name, entries) in named {
        uploads.push(upload(&name, &entries, languages));
    }
    for upload in uploads {
        (found.submissions).push(upload.open(languages, &mut unpacked)?);
    }
    // Any other archive is a submission too, unless it lies beside its unpacked self.
    for entry in std::mem::take(&mut found.skipped) {
        let plain = entry.with_file_name(stem(&entry));
        if archive::is_archive(&entry) && !plain.exists() {
            let name = relative(&plain).display().to_string();
            let upload = upload(&name, std::slice::from_ref(&entry), languages);
            let submission = upload.open(languages, &mut unpacked)?;
            if !submission.is_only_documents() {
                found.submissions.push(submission);
                continue;
            }
        }
        found.skipped.push(path.join(relative(&entry)));
    }
    if let Some(roster) = roster {
        found.enrol(roster)?;
    }
    tell_namesakes_apart(&mut found.submissions);
    for submission in &mut found.submissions {
        submission._unpacked.clone_from(&unpacked.folder);
    }
    found.sort();
    for Submission { name, notes, .. } in &found.submissions {
        let notes = notes.iter().map(|note| format!("{name}: {note}"));
        (found.warnings).extend(notes.map(|note| plain::line(&note).into_owned()));
    }
    Ok(found)
}

/// Goes down through the folders that only wrap another.
fn unwrapped(folder: &Path, languages: &Languages) -> io::Result<PathBuf> {
    let is_wrapper = |only: &Path| {
        let is_students = download::is_moodles(only) || find::is_one_program(only, languages);
        only.is_dir() && !only.is_symlink() && !is_students && !find::is_verdict(only)
    };
    match &files::list(folder)?[..] {
        [only] if is_wrapper(only) => unwrapped(only, languages),
        _ => Ok(folder.to_owned()),
    }
}

fn stem(entry: &Path) -> String {
    match entry.is_dir() {
        true => files::name_of(entry),
        false => archive::stem(entry).unwrap_or_else(|| files::name_of(&entry.with_extension(""))),
    }
}

fn upload(name: &str, entries: &[PathBuf], languages: &Languages) -> Upload {
    let mut upload = Upload::new(name, None, &entries[0]);
    for entry in entries {
        let files = match find::of_file(entry, languages) {
            Some(program) => program.files,
            None if entry.is_dir() => SourceFile::all_in(entry),
            None => vec![SourceFile::new(entry)],
        };
        upload.add(name, files);
    }
    upload
}

impl Submission {
    fn is_only_documents(&self) -> bool {
        matches!(self.kind, Kind::Missing(_)) && !self.files.is_empty()
    }
}

impl Found {
    /// Gives submissions their students' names, and adds one for each student who has none.
    fn enrol(&mut self, roster: &Roster) -> Result<(), SubmissionError> {
        let authors = Vec::from_iter(self.submissions.iter().map(|one| Author {
            name: &one.name,
            id: one.id.as_deref(),
            is_absent: false,
        }));
        let enrolment = roster.enrol(&authors)?;
        for (submission, entry) in self.submissions.iter_mut().zip(enrolment.entries) {
            (submission.name, submission.id) = (entry.name, entry.id);
            submission.late |= entry.late;
            submission.notes.extend(entry.note);
        }
        self.warnings.extend(enrolment.warnings);
        let absent = enrolment.absent.into_iter();
        self.submissions.extend(absent.map(|student| Submission {
            id: student.id.clone(),
            ..Submission::missing(&student.label(), "handed in nothing".into())
        }));
        Ok(())
    }

    fn point_out(&mut self, what: &str, names: impl IntoIterator<Item = String>) {
        let names = Vec::from_iter(names);
        if !names.is_empty() {
            (self.warnings).push(format!("{what}: {}", plain::line(&names.join("; "))));
        }
    }
}

/// Puts an ID after each name that several share. An archive has none, and gives way by its extension.
fn tell_namesakes_apart(submissions: &mut [Submission]) {
    let mut claims = HashMap::<String, usize>::new();
    for submission in submissions.iter() {
        *claims.entry(submission.name.to_lowercase()).or_default() += 1;
    }
    for submission in submissions {
        let is_shared = claims[&submission.name.to_lowercase()] > 1;
        let file = files::name_of(&submission.source);
        match &submission.id {
            Some(id) if is_shared => submission.name += &format!(" ({id})"),
            None if is_shared && archive::is_archive(&submission.source) => {
                submission.name += &file[stem(&submission.source).len()..];
            }
            _ => {}
        }
    }
}
