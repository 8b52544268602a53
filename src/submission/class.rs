//! One submission for each student, from a folder, an archive or a course site's download.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::matching::Problems;
use super::roster::Author;
use super::source::{self, SourceFile};
use super::upload::{Unpacked, Upload};
use super::{Found, Kind, Languages, Roster, Submission, SubmissionError, download, find};
use crate::archive::{self, Quota};
use crate::{files, plain};

/// The submissions in a folder, an archive or a file, and one for each student of `roster` who has
/// none. With `problems`, each is a contestant's programs, if most are named after those.
pub(crate) fn class(
    path: &Path,
    languages: &Languages,
    roster: Option<&Path>,
    problems: Option<&Problems>,
) -> Result<Found, SubmissionError> {
    let roster = roster.map(Roster::read).transpose()?;
    let roster = roster.as_ref();
    let unpacked = Unpacked::default();
    let mut reader = Reader {
        languages,
        roster,
        unpacked,
    };
    let lab = problems
        .map(|problems| reader.lab(path, problems))
        .transpose()?;
    let mut found = match lab.flatten() {
        Some(found) => found,
        None => reader.programs(path, &HashSet::new())?,
    };
    if let Some(roster) = roster {
        found.enrol(roster)?;
    }
    tell_namesakes_apart(&mut found.submissions);
    for submission in &mut found.submissions {
        submission._unpacked.clone_from(&reader.unpacked.folder);
    }
    found.sort();
    Ok(found)
}

impl Found {
    /// Makes `ann/sum` into `ann`, where `sum` is the `problem` and `ann/` holds no other program.
    pub(crate) fn name_after_folders(&mut self, problem: &str) {
        let top = |name: &str| name.split('/').next().unwrap_or_default().to_owned();
        let mut counts = HashMap::<String, usize>::new();
        for submission in &self.submissions {
            *counts.entry(top(&submission.name)).or_default() += 1;
        }
        for Submission { name, .. } in &mut self.submissions {
            if let Some((author, own)) = name.split_once('/')
                && own.eq_ignore_ascii_case(problem)
                && counts[author] == 1
                && !find::is_verdict(author.as_ref())
            {
                *name = top(name);
            }
        }
    }
}

/// Reads the work of a class, and keeps what it unpacks for that.
pub(super) struct Reader<'a> {
    pub languages: &'a Languages,
    pub roster: Option<&'a Roster>,
    pub unpacked: Unpacked,
}

impl Reader<'_> {
    /// The folder that `path` stands for, and its entries: those that a course site has named are
    /// joined to their students' uploads.
    pub fn open(
        &mut self,
        path: &Path,
        warnings: &mut Vec<String>,
    ) -> Result<(PathBuf, Vec<PathBuf>, Vec<Upload>), SubmissionError> {
        let mut folder = path.to_owned();
        if archive::is_archive(path) {
            folder = self.unpacked.place()?;
            let left_out = Quota::new(archive::LIMIT).unpack(path, &folder)?;
            warnings
                .extend(left_out.map(|it| format!("{} {it}; that is left out", path.display())));
        } else if !fs_err::metadata(path)?.is_dir() {
            return Ok((path.with_file_name(""), vec![folder], Vec::new()));
        }
        let inner = unwrapped(&folder, self.languages)?;
        let mut entries = source::own_entries(&inner)?;
        let uploads = download::take_uploads(&mut entries);
        Ok(match uploads.is_empty() && folder == path {
            true => (folder, source::own_entries(path)?, uploads),
            false => (inner, entries, uploads),
        })
    }

    /// One program for each author, and one for each that nobody's name is on. The authors are
    /// those of the roster, and the folders in `path` that `authors` names.
    pub fn programs(
        &mut self,
        path: &Path,
        authors: &HashSet<String>,
    ) -> Result<Found, SubmissionError> {
        let (languages, roster, mut warnings) = (self.languages, self.roster, Vec::new());
        let (folder, mut entries, mut uploads) = self.open(path, &mut warnings)?;
        if uploads.is_empty() && find::are_linked(&entries, languages) {
            uploads.push(upload(
                &stem(&path.canonicalize()?),
                std::slice::from_ref(&folder),
                languages,
            ));
            entries.clear();
        }

        // What bears a student's name is one program, whatever it holds.
        let mut named = BTreeMap::<String, Vec<PathBuf>>::new();
        let mut found = find::among(entries, &folder, languages, |entry| {
            let name = stem(entry);
            let is_authors = entry.parent() == Some(&folder) && authors.contains(&name);
            let is_students = (is_authors || roster.is_some_and(|roster| roster.knows(&name)))
                && !(languages.is_header(entry) || source::is_set_aside(entry));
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
            (found.submissions).push(upload.open(languages, &mut self.unpacked)?);
        }
        // Any other archive is a submission too, unless it lies beside its unpacked self.
        for entry in std::mem::take(&mut found.skipped) {
            let plain = entry.with_file_name(stem(&entry));
            if archive::is_archive(&entry) && !plain.exists() {
                let name = relative(&plain).display().to_string();
                let upload = upload(&name, std::slice::from_ref(&entry), languages);
                let submission = upload.open(languages, &mut self.unpacked)?;
                if !submission.is_only_documents() {
                    found.submissions.push(submission);
                    continue;
                }
            }
            found.skipped.push(path.join(relative(&entry)));
        }
        for submission in &mut found.submissions {
            submission.follow_teachers_link(&folder, languages);
        }
        Ok(found)
    }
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

pub(super) fn stem(entry: &Path) -> String {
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
    /// A link that the user has put in the class's `folder` may lead to work that is kept elsewhere.
    fn follow_teachers_link(&mut self, folder: &Path, languages: &Languages) {
        let Ok(target) = self.source.canonicalize() else {
            return;
        };
        let is_users =
            |link: Metadata| link.is_symlink() && link.uid() == rustix::process::geteuid().as_raw();
        if self.source.symlink_metadata().is_ok_and(is_users)
            && self.source.parent() == Some(folder)
            && !folder.canonicalize().is_ok_and(|it| target.starts_with(it))
            && (target.is_dir() || !languages.of(&SourceFile::new(&target)).is_empty())
        {
            self.source = target;
        }
    }

    pub(super) fn is_only_documents(&self) -> bool {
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
