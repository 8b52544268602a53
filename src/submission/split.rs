//! Divides one contestant's files among the problems.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::matching::{Fit, Problems};
use super::source::{self, SourceFile};
use super::uses::{self, Source};
use super::{Kind, Languages, Submission, download, entry, find, upload};
use crate::plain;

/// What every note of a program that belongs to no problem says.
pub(crate) const NOT_GRADED: &str = "not graded";

/// Whose a file is, by its own name and those of the folders above it.
enum Owner {
    /// With how many leading parts of the file's name are the problem's folder and those above it.
    Problem(usize, usize),
    Ambiguous(Vec<usize>),
    None,
}

/// A [`Kind::Programs`] of `files`, or else their one program, if none is named after a problem.
pub(super) fn by_problem(
    source: &Path,
    mut files: Vec<SourceFile>,
    problems: &Problems,
    languages: &Languages,
) -> Submission {
    let left_out = find::leave_out_unreadable(&mut files, languages);
    let is_program = |file: &SourceFile| languages.is_program(file);
    if files.iter().any(|file| file.unreadable().is_some()) || !files.iter().any(is_program) {
        return upload::program(source, files, languages);
    }
    let mut owned = BTreeMap::<usize, Vec<(usize, SourceFile)>>::new();
    let (mut loose, mut doubts) = (Vec::new(), BTreeMap::new());
    for file in &files {
        match owner(file, &files, problems) {
            Owner::Problem(problem, depth) if depth > 0 || is_program(file) => {
                owned
                    .entry(problem)
                    .or_default()
                    .push((depth, file.clone()));
            }
            Owner::Ambiguous(all) => {
                doubts.insert(&file.name, all);
                loose.push(file.clone());
            }
            _ => loose.push(file.clone()),
        }
    }
    if problems.has_tries && problems.all.len() == 1 && owned.is_empty() {
        owned.insert(0, loose.drain(..).map(|file| (0, file)).collect());
    }
    let (mut programs, mut used) = (Vec::new(), HashSet::new());
    if problems.has_tries {
        for (problem, own) in owned {
            programs.extend(tries(source, own, languages).map(|it| (problem, it)));
        }
    } else if find::is_too_large(&files) {
        return upload::program(source, files, languages);
    } else {
        // One program may import another problem's, as well as a module that is nobody's.
        let is_loose = HashSet::<_>::from_iter(loose.iter().map(|file| file.path.clone()));
        let mut shared = loose.clone();
        download::restore_names(&mut shared);
        let others = owned.values().flatten().map(|(_, file)| file);
        shared.extend(
            others
                .filter(|file| !languages.of(file).is_empty())
                .cloned(),
        );
        shared.retain(|file| !file.is_generated() && !source::is_native(&file.path));
        let shared = Vec::from_iter(shared.iter().map(|it| Source::new(it, languages.of(it))));
        for (problem, own) in owned {
            let own = Vec::from_iter(own.into_iter().map(|(_, file)| file));
            let paths = HashSet::<_>::from_iter(own.iter().map(|file| &file.path));
            let (users, mut others): (Vec<_>, Vec<_>) =
                shared.iter().partition(|it| paths.contains(&it.file.path));
            others.retain(|other| {
                let is_imported = |user: &&Source| user.imports.contains(&other.file.stem());
                is_loose.contains(&other.file.path) || users.iter().any(is_imported)
            });
            let needed = uses::needed(&users, others);
            used.extend(needed.iter().map(|it| it.file.path.clone()));
            programs.push((problem, program(source, own, &needed, languages)));
        }
    }
    let sources = HashSet::<_>::from_iter(files.iter().map(|file| file.name.with_extension("")));
    loose.retain(|file| {
        let is_built = source::is_native(&file.path)
            && (sources.contains(&file.name) || file.name.ends_with("a.out"));
        is_program(file) && !used.contains(&file.path) && !is_built
    });
    let mut submission = Submission::new(source, Vec::new(), Kind::Programs(programs));
    submission.notes = left_out;
    let mut strays = Vec::new();
    for name in loose.iter().map(|file| &file.name) {
        match doubts.get(name) {
            Some(all) => submission.notes.push(format!(
                "{} was {NOT_GRADED}, as it could be for {}",
                name.display(),
                problems.names(all).join(" or ")
            )),
            None => strays.push(name.to_string_lossy()),
        }
    }
    if !strays.is_empty() {
        let names = plain::some_of(&strays);
        (submission.notes).push(format!("{NOT_GRADED}, as named after no problem: {names}"));
    }
    submission
}

fn owner(file: &SourceFile, all: &[SourceFile], problems: &Problems) -> Owner {
    let folder = file.name.parent().unwrap_or(Path::new(""));
    let folders = folder.iter().zip(1..);
    let mut matches = Vec::from_iter(
        folders
            .filter_map(|(name, depth)| Some((problems.of_name(&name.to_string_lossy())?, depth))),
    );
    let is_settled =
        problems.has_tries && matches.first().is_some_and(|(it, _)| it.fit == Fit::Exact);
    match is_settled {
        // The names of tries are often numbers.
        true => matches.truncate(1),
        false => matches.extend(problems.of_file(&file.name).map(|own| (own, 0))),
    }
    let named = || {
        all.iter()
            .filter_map(|other| problems.of_file(&other.name)?.only())
    };
    match &matches[..] {
        // A helper may have such a name too, so it counts only where the problem has no other file.
        [] => matches.extend(
            problems
                .cut_short(&file.name)
                .filter(|it| !named().any(|other| it.only() == Some(other)))
                .map(|own| (own, 0)),
        ),
        // `Exercise 2/` is the whole sheet if it holds all the work, as `task1.c` and `task2.c`.
        [(outer, 1), (own, 0)]
            if outer.fit < Fit::Exact
                && all.iter().all(|other| other.name.starts_with(folder))
                && named().any(|other| own.only() != Some(other)) =>
        {
            drop(matches.remove(0))
        }
        _ => {}
    }
    let fit = matches.iter().map(|(it, _)| it.fit).max();
    let best = matches.iter().filter(|(it, _)| Some(it.fit) == fit);
    let mut found = Vec::from_iter(best.flat_map(|(it, _)| it.problems.clone()));
    found.sort_unstable();
    found.dedup();
    if let ([_, _], Some((own, 0))) = (&found[..], matches.last())
        && let Some(own) = own.only()
    {
        // `ex01/` with both `ex01.c` and `ex02.c` was named after the first thing in it.
        let beside = all
            .iter()
            .filter(|other| other.name.parent() == Some(folder));
        let mut named = beside.filter_map(|other| problems.of_file(&other.name)?.only());
        if found.contains(&own) && named.any(|other| other != own && found.contains(&other)) {
            found = vec![own];
        }
    }
    match found[..] {
        [] => Owner::None,
        [only] => {
            let outermost = matches.iter().find(|(it, _)| it.only() == Some(only));
            Owner::Problem(only, outermost.map_or(0, |(_, depth)| *depth))
        }
        _ => Owner::Ambiguous(found),
    }
}

/// The program that starts in one of its `own` files, and has the `needed` ones too.
fn program(
    source: &Path,
    own: Vec<SourceFile>,
    needed: &[&Source],
    languages: &Languages,
) -> Submission {
    let unwrapped = upload::program(source, own.clone(), languages);
    if needed.is_empty() || unwrapped.files.iter().any(entry::is_recipe) {
        return unwrapped;
    }
    // With their folders, so that `../util.h` is found.
    let mut own = own;
    download::restore_names(&mut own);
    let Some(mut program) = find::of_files(source, own, languages, false) else {
        return unwrapped;
    };
    let rivals = needed.iter().filter(|it| it.runs);
    let rivals = Vec::from_iter(rivals.map(|it| it.file.name.clone()));
    for kind in program.entries.iter_mut().chain([&mut program.kind]) {
        if let Kind::Code(code) = kind {
            code.rivals.extend_from_slice(&rivals);
        }
    }
    (program.files).extend(needed.iter().map(|it| it.file.clone()));
    program
}

/// A program for each file and each folder in a problem's folder, in the order of their names.
fn tries(
    source: &Path,
    own: Vec<(usize, SourceFile)>,
    languages: &Languages,
) -> impl Iterator<Item = Submission> {
    let mut by_name = BTreeMap::<PathBuf, Vec<SourceFile>>::new();
    for (depth, file) in own {
        let is_loose = depth == 0 && languages.of(&file).is_empty();
        let parts = if depth == 0 && !is_loose {
            usize::MAX
        } else {
            depth + 1
        };
        let name = file.name.iter().take(parts).collect();
        by_name.entry(name).or_default().push(file);
    }
    let mut all = Vec::from_iter(by_name);
    all.sort_by(|left, right| {
        natord::compare(&left.0.to_string_lossy(), &right.0.to_string_lossy())
    });
    all.into_iter().filter_map(move |(name, files)| {
        let program = match &files[..] {
            [file] if file.name == name => {
                let kind = find::of_file(&file.path, languages)?;
                let trusted = |it| SourceFile {
                    trusted: file.trusted,
                    ..it
                };
                let files = kind.files.iter().cloned().map(trusted).collect();
                Submission {
                    files,
                    source: source.to_owned(),
                    ..kind
                }
            }
            _ => upload::program(source, files, languages),
        };
        let name = name.display().to_string();
        // A try that is no program has failed, where a missing one would not count.
        Some(match &program.kind {
            Kind::Missing(why) => Submission {
                name,
                kind: Kind::Unclear(why.clone()),
                ..program
            },
            _ => Submission { name, ..program },
        })
    })
}
