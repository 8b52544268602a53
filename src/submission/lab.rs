//! Finds the contestants of a lab or a contest, each with programs for several problems.
//!
//! Their work may lie by contestant (`ann/ex01.c`), by problem (`ex01/ann.c`) or flat (`ann_ex01.c`).

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::class::{Reader, stem};
use super::matching::{Fit, Problems};
use super::source::{self, SourceFile};
use super::upload::{self, Upload};
use super::{Found, Kind, Submission, SubmissionError, find, split};
use crate::{archive, files};

impl Reader<'_> {
    /// A submission for each contestant. `None` if most name no program after a problem.
    pub(super) fn lab(
        &mut self,
        path: &Path,
        problems: &Problems,
    ) -> Result<Option<Found>, SubmissionError> {
        let mut found = Found::default();
        let (folder, entries, mut uploads) = self.open(path, &mut found.warnings)?;
        let own_name = stem(&std::path::absolute(path)?.canonicalize()?);
        let shown = |entry: &Path| path.join(entry.strip_prefix(&folder).unwrap_or(entry));
        let is_bundle = |entry: &Path| entry.is_dir() || archive::is_archive(entry);
        let named = |entry: &Path| {
            let is_students = self.roster.is_some_and(|roster| roster.knows(&stem(entry)));
            (problems.of_name(&stem(entry))).filter(|it| it.only().is_some() && !is_students)
        };
        let is_flat = |entry: &&PathBuf| {
            named(entry).is_some_and(|own| {
                // `Max Li/` with a `min.c` is a contestant's folder, though `max` is a problem.
                let inner = files::list(entry).unwrap_or_default();
                let mut inner = inner.iter().filter_map(|path| problems.of_file(path));
                own.fit > Fit::Number
                    && !own.rest.is_empty()
                    && !inner.any(|it| it.fit == Fit::Exact && it.problems != own.problems)
            })
        };
        // A lone `Max Lee/` is not Lee's program for the problem `max`.
        let are_bundles_flat = entries.iter().filter(is_flat).count() * 2 > entries.len();
        let (mut by_problem, mut flat, mut strays) = (Vec::new(), BTreeMap::new(), 0);
        let is_program = |entry: &Path| find::of_file(entry, self.languages).is_some();
        let is_bare = |entry: &PathBuf| named(entry).is_some_and(|it| it.rest.is_empty());
        if uploads.is_empty() && entries.iter().any(|it| is_bare(it) && is_program(it)) {
            let source = if archive::is_archive(path) {
                &folder
            } else {
                path
            };
            let mut upload = Upload::new(&own_name, None, source);
            (entries.iter()).for_each(|entry| upload.add("", files_at(entry, self)));
            uploads.push(upload);
        } else {
            for entry in entries.iter().filter(|entry| !source::is_generated(entry)) {
                match named(entry) {
                    Some(own) if is_bundle(entry) && is_problems(entry, problems) => {
                        by_problem.push((own.problems[0], entry.clone()));
                    }
                    Some(own) if is_program(entry) || is_bundle(entry) && are_bundles_flat => {
                        let upload = (flat.entry(folded(&own.rest)))
                            .or_insert_with(|| Upload::new(&own.rest, None, &folder));
                        upload.add(&own.rest, files_at(entry, self));
                    }
                    _ if is_bundle(entry) => {
                        self.add_folder(entry, &folder, problems, &mut uploads)
                    }
                    _ if self.languages.is_header(entry) => {}
                    _ => {
                        strays += usize::from(is_program(entry));
                        found.skipped.push(shown(entry));
                    }
                }
            }
        }
        let languages = self.languages;
        let mut named_none = Vec::new();
        for upload in uploads.into_iter().chain(flat.into_values()) {
            // An archive stays a folder, since it may be named after its problem.
            let place = |archive: &Path, mut files: Vec<SourceFile>| {
                let folder = archive.with_file_name(archive::stem(archive).unwrap_or_default());
                (files.iter_mut()).for_each(|file| file.name = folder.join(&file.name));
                files
            };
            let is_archive = archive::is_archive(&upload.source) && upload.id.is_none();
            let read = |source: &Path, mut files: Vec<SourceFile>| {
                // But not if it is named after its author.
                if is_archive {
                    (files.iter_mut()).for_each(|it| it.name = it.name.iter().skip(1).collect());
                }
                split::by_problem(source, files, problems, languages)
            };
            let submission = upload.open_with(&mut self.unpacked, place, read)?;
            match &submission.kind {
                Kind::Programs(all) if all.is_empty() => named_none.push(submission),
                // Only a course site says that a folder of documents is a contestant's.
                _ if submission.is_only_documents() && submission.id.is_none() => {
                    found.skipped.push(shown(&submission.source));
                }
                _ => found.submissions.push(submission),
            }
        }
        if by_problem.is_empty() {
            let has_programs = |it: &&Submission| matches!(it.kind, Kind::Programs(_));
            let named = found.submissions.iter().filter(has_programs).count();
            if !problems.has_tries && (named == 0 || named < named_none.len() + strays) {
                return Ok(None);
            }
            found.submissions.append(&mut named_none);
        }
        (found.skipped).extend(named_none.iter().map(|it| shown(&it.source)));
        self.add_by_problem(by_problem, &own_name, problems, &mut found)?;
        Ok(Some(found))
    }

    /// Adds the contestant whose folder or archive this is, or those of the group whose it is.
    fn add_folder(
        &self,
        entry: &Path,
        root: &Path,
        problems: &Problems,
        uploads: &mut Vec<Upload>,
    ) {
        let name = entry.with_file_name(stem(entry));
        let name = name
            .strip_prefix(root)
            .unwrap_or(&name)
            .display()
            .to_string();
        if !entry.is_dir() && root.join(&name).is_dir() {
            // It lies beside its unpacked self.
            return;
        }
        let files = match entry.is_dir() {
            true => SourceFile::all_in(entry),
            false => vec![SourceFile::new(entry)],
        };
        let is_known = self.roster.is_some_and(|roster| roster.knows(&stem(entry)));
        if !is_known && self.is_group(&files, problems) {
            let members = source::own_entries(entry).unwrap_or_default().into_iter();
            for member in members.filter(|it| it.is_dir() || archive::is_archive(it)) {
                self.add_folder(&member, root, problems, uploads);
            }
            return;
        }
        let mut upload = Upload::new(
            if is_known { stem(entry) } else { name }.as_str(),
            None,
            entry,
        );
        upload.add("", files);
        uploads.push(upload);
    }

    /// Whether a folder's `files` are several people's: two folders in it have one problem's work.
    fn is_group(&self, files: &[SourceFile], problems: &Problems) -> bool {
        let mut members = HashMap::<usize, HashSet<_>>::new();
        for file in files.iter().filter(|it| self.languages.is_program(it)) {
            let named = |part| problems.of_file(Path::new(part))?.only();
            let mut parts = file.name.iter();
            let member = parts.next().unwrap_or_default();
            if file.name == member || named(member).is_some() {
                return false;
            }
            if let Some(problem) = parts.find_map(named) {
                members.entry(problem).or_default().insert(member);
            }
        }
        members.values().any(|members| members.len() > 1)
    }

    /// Reads each problem's folder as a class of its own, and joins those by the authors' names.
    fn add_by_problem(
        &mut self,
        folders: Vec<(usize, PathBuf)>,
        own_name: &str,
        problems: &Problems,
        found: &mut Found,
    ) -> Result<(), SubmissionError> {
        let mut classes = Vec::new();
        for (problem, folder) in folders {
            let is_package = problems.all[problem].folder == folder.canonicalize().ok();
            let jurys = ["submissions", "solutions"].map(|name| folder.join(name));
            let jurys = jurys.into_iter().find(|it| is_package && it.is_dir());
            if is_package && jurys.is_none() {
                continue;
            }
            let mut class = self.programs(jurys.as_ref().unwrap_or(&folder), &HashSet::new())?;
            if !is_package && find::is_one_program(&folder, self.languages) {
                let only = find::at(&folder, self.languages)?;
                class.submissions = vec![Submission {
                    name: own_name.to_owned(),
                    ..only
                }];
            }
            classes.push((problem, folder, class, jurys.is_some()));
        }
        let handed_in = classes.iter().filter(|(.., is_jurys)| !is_jurys);
        let groups = groups(handed_in.map(|(_, _, class, _)| class));
        let is_group = |top: &str| !problems.has_tries && groups.contains(&folded(top));
        let mut authors = BTreeMap::<_, Vec<(usize, Submission)>>::new();
        for (problem, folder, mut class, is_jurys) in classes {
            let mut resubmitters = crowded(&class);
            resubmitters.retain(|top| !is_group(top));
            if !(resubmitters.is_empty() || is_jurys || problems.has_tries) {
                class = self.programs(&folder, &resubmitters)?;
            }
            let mut counts = HashMap::<_, usize>::new();
            for one in &class.submissions {
                *counts.entry(top_of(&one.name).to_owned()).or_default() += 1;
            }
            for mut one in class.submissions {
                let top = top_of(&one.name).to_owned();
                let is_namesake = one.id.is_some() && counts[&top] > 1;
                if !is_jurys && one.id.is_none() {
                    if !is_group(&top) {
                        one.name = top;
                    }
                    // `ann.c` and `ann.py` are both Ann's, and so is `ann_ex01.c`.
                    if one.name == files::name_of(&one.source) {
                        one.name = stem(&one.source);
                    }
                    let named = problems
                        .of_name(&one.name)
                        .filter(|it| it.fit > Fit::Number);
                    if let Some(named) = named.filter(|it| it.only() == Some(problem))
                        && !one.name.contains(' ')
                    {
                        one.name = if named.rest.is_empty() {
                            own_name.to_owned()
                        } else {
                            named.rest.trim_end_matches('/').to_owned()
                        };
                    }
                }
                let key = (folded(&one.name), one.id.clone().filter(|_| is_namesake));
                authors.entry(key).or_default().push((problem, one));
            }
            found.warnings.append(&mut class.warnings);
            found
                .skipped
                .extend(class.skipped.into_iter().filter(|_| !is_jurys));
        }
        for mut programs in authors.into_values() {
            let first = &programs[0].1;
            let mut author = Submission::new(&first.source, Vec::new(), Kind::Scripted);
            author.name.clone_from(&first.name);
            // Moodle gives a student another ID for each assignment.
            author.id =
                (first.id.clone()).filter(|_| programs.iter().all(|(_, it)| it.id == first.id));
            author.late = programs.iter().any(|(_, it)| it.late);
            programs.sort_by_key(|(problem, _)| *problem);
            programs.dedup_by(|(problem, later), (own, earlier)| {
                let is_one = problem == own && !problems.has_tries;
                if is_one {
                    let mut both = Upload::new("", None, &earlier.source);
                    both.add("", earlier.files.clone());
                    both.add(&stem(&later.source), later.files.clone());
                    *earlier = upload::program(&earlier.source, both.into_files(), self.languages);
                }
                is_one
            });
            author.kind = Kind::Programs(programs);
            found.submissions.push(author);
        }
        Ok(())
    }
}

/// The folders of a problem's `class` that hold several programs.
fn crowded(class: &Found) -> HashSet<String> {
    let mut seen = HashSet::new();
    let tops = nested(class).map(|(top, _)| top);
    HashSet::from_iter(tops.filter(|&top| !seen.insert(top)).map(String::from))
}

/// For each program below a folder of `class`: that folder, and the entry of it.
fn nested(class: &Found) -> impl Iterator<Item = (&str, &str)> {
    let names = class.submissions.iter().filter(|one| one.id.is_none());
    names.filter_map(|one| {
        one.name
            .split_once('/')
            .map(|(top, rest)| (top, top_of(rest)))
    })
}

/// The [`folded`] names of the folders that are groups, such as `ex01/evening/` with `ed.c` and
/// `fay.c`. Any other is one contestant's, such as `ex01/bob/` with `v1/` and `v2/`.
fn groups<'a>(classes: impl Iterator<Item = &'a Found>) -> HashSet<String> {
    let (mut groups, mut contestants) = (HashSet::new(), HashSet::new());
    let mut holders = HashMap::<_, HashSet<_>>::new();
    for class in classes {
        groups.extend(crowded(class).iter().map(|top| folded(top)));
        let plain = class.submissions.iter().filter(|it| !it.name.contains('/'));
        contestants.extend(plain.map(|one| folded(&one.name)));
        for (top, entry) in nested(class) {
            holders
                .entry(folded(entry))
                .or_default()
                .insert(folded(top));
        }
    }
    // Groups have different members, while contestants give their versions the same names.
    let (unique, shared): (Vec<_>, Vec<_>) =
        holders.values().map(HashSet::len).partition(|&it| it == 1);
    let are_versions = shared.iter().sum::<usize>() >= unique.len();
    groups.retain(|group| !(are_versions || contestants.contains(group)));
    groups
}

/// Whether a folder or an archive holds everybody's work on the problem that it is named after.
fn is_problems(entry: &Path, problems: &Problems) -> bool {
    let Some(own) = problems.of_name(&stem(entry)) else {
        return false;
    };
    // With problems A and B, `a/b.c` and `a/a.c` are the work of a contestant called a.
    let inner = files::list(entry).unwrap_or_default();
    let named = inner
        .iter()
        .filter_map(|path| problems.of_name(&stem(path)));
    let named = Vec::from_iter(named.filter(|it| it.fit == Fit::Exact));
    let is_contestants =
        named.len() == inner.len() && named.iter().any(|it| it.problems != own.problems);
    let is_bare_number = own.fit == Fit::Number && stem(entry).parse::<u64>().is_ok();
    own.rest.is_empty() && !is_contestants && (named.is_empty() || !is_bare_number)
}

/// The files of one entry of a folder, named as they are from that folder.
fn files_at(entry: &Path, reader: &Reader) -> Vec<SourceFile> {
    match find::of_file(entry, reader.languages) {
        Some(program) => program.files,
        None if entry.is_dir() => Vec::from_iter(
            SourceFile::all_in(entry)
                .into_iter()
                .map(|it| it.below(entry)),
        ),
        None => vec![SourceFile::new(entry)],
    }
}

fn top_of(name: &str) -> &str {
    name.split('/').next().unwrap_or(name)
}

/// A name without what differs when one person types it twice.
fn folded(name: &str) -> String {
    name.to_lowercase().replace([' ', '_', '-'], "")
}
