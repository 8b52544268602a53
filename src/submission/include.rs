//! What a teacher adds to every submission: files, and arguments for the compiler. A mistake in
//! those is the teacher's, and must not become a student's `CE`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::entry::{self, Sources};
use super::languages::Language;
use super::matching::{Fit, Problems};
use super::source::SourceFile;
use super::uses::Source;
use super::{Code, CompileError, Kind, Languages, NotBuilt, Submission, SubmissionError};
use crate::files;
use crate::process::{ProcessError, Scratch};

/// Errors that the teacher's files give for want of a student's, or with a wrong one.
static INCOMPLETE: LazyLock<Regex> = LazyLock::new(|| {
    let linker = "undefined|multiple definition|duplicate symbol|linker command|ld returned";
    let compiler = "No such file|not found|cannot find|does not exist|unresolved|declar|unknown type|name a type|Can't find";
    Regex::new(&format!("(?i){linker}|{compiler}")).unwrap()
});

/// The files of `--include`. A folder among them that is named after a problem or a language is
/// only for that, and `default` is for the other languages.
pub(crate) struct Include {
    files: Vec<SourceFile>,
}

impl Include {
    pub fn read(folder: &Path) -> Result<Self, SubmissionError> {
        files::list(folder)?;
        let files = SourceFile::all_in(&std::path::absolute(folder)?).into_iter();
        let files = Vec::from_iter(files.map(SourceFile::trusted));
        match files.iter().find_map(SourceFile::unreadable) {
            Some(error) => Err(error.into()),
            None if files.is_empty() => Err(SubmissionError::NothingToInclude(folder.into())),
            None => Ok(Self { files }),
        }
    }

    /// Refuses a folder whose name is a slip for a problem's: that problem would lack its files.
    pub fn check_folders(
        &self,
        problems: &Problems,
        languages: &Languages,
    ) -> Result<(), SubmissionError> {
        let folders = BTreeSet::from_iter(self.files.iter().filter_map(top_folder));
        let is_unknown = |name: &&String| {
            problems.of_name(name).is_none()
                && !name.ends_with(|it: char| it.is_ascii_digit())
                && languages.named(name).is_none()
        };
        for folder in folders.iter().filter(is_unknown) {
            let mut lacking = problems.all.iter().filter(|it| !folders.contains(&it.name));
            if let Some(problem) =
                lacking.find(|it| it.name.len() > 3 && strsim::osa_distance(&it.name, folder) == 1)
            {
                return Err(SubmissionError::MisspeltFolder {
                    folder: folder.clone(),
                    problem: problem.name.clone(),
                });
            }
        }
        Ok(())
    }

    /// The same files, as they are for one of the `problems`.
    pub fn for_problem(&self, problem: usize, problems: &Problems, languages: &Languages) -> Self {
        let owner = |file: &SourceFile| match top_folder(file) {
            Some(name) => problems
                .of_name(&name)
                .filter(|it| it.fit > Fit::Number && it.rest.is_empty()),
            None => problems
                .of_file(&file.name)
                .filter(|_| !languages.of(file).is_empty()),
        };
        let is_own = |file: &SourceFile| {
            Some(
                owner(file)
                    .filter(|it| it.fit > Fit::Number)?
                    .problems
                    .contains(&problem),
            )
        };
        let mut files = select(&self.files, is_own);
        // Another problem's source stays if this one's need it.
        let all = Vec::from_iter(
            self.files
                .iter()
                .map(|it| Source::new(it, languages.of(it))),
        );
        let (own, others): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| is_own(it.file) != Some(false));
        let others = others
            .into_iter()
            .filter(|it| !it.runs && top_folder(it.file).is_none());
        let needed = super::uses::needed(&own, others.collect());
        files.extend(needed.into_iter().map(|it| it.file.clone()));
        Self { files }
    }

    fn for_language(&self, language: Option<&Language>, languages: &Languages) -> Vec<SourceFile> {
        let is_own = |name: &str| language.is_some_and(|it| it.names().any(|own| own == name));
        let has_own = self
            .files
            .iter()
            .filter_map(top_folder)
            .any(|name| is_own(&name));
        select(&self.files, |file| match &*top_folder(file)? {
            "default" => Some(!has_own),
            name => languages.named(name).map(|_| is_own(name)),
        })
    }

    /// Lays the files over a submission. A driver among them becomes its entry point.
    pub fn add_to(&self, submission: &mut Submission, languages: &Languages) {
        let language = match &submission.kind {
            Kind::Code(code) => Some(code.language.clone()),
            Kind::Executable(_) | Kind::Scripted => None,
            _ => return,
        };
        let included = self.for_language(language.as_deref(), languages);
        let sources = included.iter().filter(|file| languages.is_program(file));
        submission.confidential = sources.map(|file| file.path.clone()).collect();
        let all = submission.files.drain(..).chain(included.clone());
        let by_name = BTreeMap::from_iter(all.map(|file| (file.name.clone(), file)));
        submission.files = by_name.into_values().collect();
        let (Kind::Code(code), Some(language)) = (&mut submission.kind, language) else {
            return;
        };
        let sources = Sources::in_language(&submission.files, &language);
        let (teachers, students): (Vec<_>, Vec<_>) = sources
            .all
            .iter()
            .partition(|it| included.contains(it.file));
        let uses = |user: &Source, other: &Source| user.needs(other) || user.calls(other);
        // A library may have a `main` of its own, to test itself with.
        let is_driver = |it: &&&Source| {
            entry::is_named_main(&it.file.name)
                || it.runs && students.iter().any(|own| uses(it, own))
                || it.runs && !students.iter().any(|own| own.runs)
        };
        if let Some(driver) = teachers.iter().find(is_driver) {
            let has_entry =
                |name: &PathBuf| students.iter().any(|it| it.file.name == *name && it.runs);
            let own = std::mem::replace(&mut code.main, driver.file.name.clone());
            code.rivals.extend(has_entry(&own).then_some(own));
            let used = students.iter().filter(|own| uses(driver, own));
            used.for_each(|own| code.rivals.retain(|name| *name != own.file.name));
        }
        let rivals = teachers
            .iter()
            .filter(|it| it.runs)
            .map(|it| it.file.name.clone());
        code.rivals.extend(rivals);
        code.rivals.retain(|name| *name != code.main);
    }
}

fn top_folder(file: &SourceFile) -> Option<String> {
    let folder = file.name.parent()?.iter().next()?;
    Some(folder.to_string_lossy().into_owned())
}

/// The files of which `is_wanted` says nothing, and over those the wanted ones, out of their folder.
fn select(
    files: &[SourceFile],
    is_wanted: impl Fn(&SourceFile) -> Option<bool>,
) -> Vec<SourceFile> {
    let common = files
        .iter()
        .filter(|file| is_wanted(file).is_none())
        .cloned();
    let wanted = files.iter().filter(|file| is_wanted(file) == Some(true));
    let wanted = wanted.cloned().map(|mut file| {
        file.name = file
            .name
            .iter()
            .skip(usize::from(top_folder(&file).is_some()))
            .collect();
        file
    });
    let by_name = BTreeMap::from_iter(common.chain(wanted).map(|file| (file.name.clone(), file)));
    by_name.into_values().collect()
}

/// Fails if the teacher's files or arguments are what keeps `submissions` from building.
///
/// Those are first built without a student's part. If that fails, it may be for want of the part,
/// so the students' own errors decide.
pub(crate) fn check_additions(
    include: Option<&Include>,
    submissions: &[&Submission],
    languages: &Languages,
    build: impl Fn(&Submission) -> Result<Option<NotBuilt>, ProcessError>,
) -> Result<(), SubmissionError> {
    let error_of = |submission: &Submission| match build(submission)? {
        Some(NotBuilt::Refused(error)) => Ok::<_, ProcessError>(Some(error)),
        _ => Ok(None),
    };
    let mut by_language = BTreeMap::<_, (&Arc<Language>, Vec<_>)>::new();
    for &submission in submissions {
        if let Kind::Code(Code { language, .. }) = &submission.kind {
            (by_language
                .entry(&language.name)
                .or_insert((language, Vec::new()))
                .1)
                .push(submission);
        }
    }
    for (language, submissions) in by_language.into_values() {
        let blame = |flag, error: CompileError| SubmissionError::Addition {
            flag,
            language: language.name.clone(),
            output: error.output,
        };
        let scratch = Scratch::new()?;
        let minimal = |first_line: &str| -> Result<_, SubmissionError> {
            let path = language.proper_name(&scratch.path().join("GradebenchTrial"));
            let text = [first_line, language.minimal.as_deref().unwrap_or_default()].concat();
            fs_err::write(&path, text + "\n")?;
            Ok(SourceFile::new(&path))
        };
        let trial = |main: &SourceFile, files: &[SourceFile]| {
            let mut code = Code::new(main.name.clone(), std::slice::from_ref(language));
            let sources = Sources::in_language(files, language);
            let rivals = sources.all.iter().filter(|it| it.runs && it.file != main);
            code.rivals.extend(rivals.map(|it| it.file.name.clone()));
            let mut files = files.to_vec();
            files.extend((!files.contains(main)).then(|| main.clone()));
            error_of(&Submission::new(scratch.path(), files, Kind::Code(code)))
        };
        let mut suspects = Vec::new();
        if language.has_user_args && language.minimal.is_some() {
            suspects.extend(trial(&minimal("")?, &[])?.map(|it| ("--compiler-args", it)));
        }
        let included = include.map(|it| it.for_language(Some(language), languages));
        let included = included.unwrap_or_default();
        for file in &included {
            let error = match &file.name {
                name if language.is_source(name) => trial(file, &included)?,
                name if language.is_header(name) && language.minimal.is_some() => trial(
                    &minimal(&format!("#include \"{}\"\n", name.display()))?,
                    &included,
                )?,
                _ => None,
            };
            match error {
                // A script's check covers that one file, so no student's would show the error.
                Some(error) if language.is_interpreted() => return Err(blame("--include", error)),
                error => suspects.extend(error.map(|it| ("--include", it))),
            }
        }
        let is_plain = |error: &CompileError| !INCOMPLETE.is_match(&error.summary);
        let has_plain = suspects.iter().any(|(_, error)| is_plain(error));
        let (mut counts, mut some_build) = (HashMap::<String, usize>::new(), false);
        for submission in submissions.iter().filter(|_| !suspects.is_empty()) {
            let Some(error) = error_of(submission)? else {
                some_build = true;
                match has_plain {
                    true => continue,
                    false => break,
                }
            };
            let same = suspects.iter().find(|(_, it)| it.summary == error.summary);
            // An argument's own error, such as a library that is not there, is the same in full.
            if let Some((flag, own)) = same
                && (is_plain(own) || *flag != "--include" && own.output == error.output)
            {
                return Err(blame(flag, error));
            }
            *counts.entry(error.summary).or_default() += 1;
        }
        // A name that the teacher misspelt is missing from everybody's program alike.
        let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
        if let Some((summary, count)) = commonest
            && !some_build
            && count > 1
            && count * 2 > submissions.len()
        {
            return Err(blame(suspects[0].0, CompileError::new(&summary)));
        }
    }
    Ok(())
}
