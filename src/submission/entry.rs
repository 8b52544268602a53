//! Finds the files that a program of several could start from.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::languages::Language;
use super::source::{self, SourceFile};
use super::uses::Source;
use super::{Code, Kind, Languages};
use crate::plain;

/// How many entry points of one submission are worth building and trying.
pub(super) const MAX_ENTRIES: usize = 24;

pub(super) fn is_named_main(file: &Path) -> bool {
    (file.file_stem()).is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__")
}

/// Whether the file is a folder's `build` or `run`.
pub(super) fn is_recipe(file: &SourceFile) -> bool {
    (file.name == *"build" || file.name == *"run") && source::shebang(&file.path).is_some()
}

/// The sources among a program's files.
pub(super) struct Sources<'a> {
    pub all: Vec<Source<'a>>,
    /// The names of the likely entry points: sources with a `main`, and scripts that none imports.
    starts: HashSet<&'a Path>,
    /// The names of the earlier uploads, in which the program must not start.
    outdated: HashSet<&'a Path>,
}

impl<'a> Sources<'a> {
    pub fn in_any(files: &'a [SourceFile], languages: &Languages) -> Self {
        Self::new(files, |file| languages.of(file))
    }

    pub fn in_language(files: &'a [SourceFile], language: &Arc<Language>) -> Self {
        Self::new(files, |file| {
            Vec::from_iter(language.is_source(&file.name).then(|| language.clone()))
        })
    }

    fn new(files: &'a [SourceFile], of: impl Fn(&SourceFile) -> Vec<Arc<Language>>) -> Self {
        let own = files.iter().filter(|file| !file.is_generated());
        let all = own.map(|file| Source::new(file, of(file)));
        let all = Vec::from_iter(all.filter(Source::is_source));
        let outdated = HashSet::<_>::from_iter(outdated(&all, files).map(|one| &*one.file.name));
        let is_current = |one: &&Source| !outdated.contains(&*one.file.name);
        let scripts =
            (all.iter().filter(is_current)).filter(|one| one.is_interpreted() && !one.is_test());
        let imported = HashSet::<_>::from_iter(scripts.flat_map(|script| &script.imports));
        let is_free = |one: &&Source| !one.is_interpreted() || !imported.contains(&one.file.stem());
        let mut starts = Vec::from_iter(all.iter().filter(is_free).filter(|one| one.acts));
        // A script may do nothing but call what it imports.
        if starts.iter().all(|one| one.is_test() || !is_current(one)) {
            let scripts = (all.iter()).filter(|one| one.is_interpreted() && !one.is_blank);
            starts.extend(scripts.filter(is_free));
        }
        let starts = starts.iter().map(|one| &*one.file.name).collect();
        Self {
            all,
            starts,
            outdated,
        }
    }

    /// Those that the program may start in.
    fn current(&self) -> Vec<&Source<'a>> {
        let all = self.all.iter();
        all.filter(|one| !self.outdated.contains(&*one.file.name))
            .collect()
    }

    pub fn starts(&self, source: &Source) -> bool {
        self.starts.contains(&*source.file.name)
    }

    /// The program as a package's format would have it, untried. `None` without sources.
    ///
    /// If some sources are `preferred` and none is named `main`, it starts in one of those.
    pub fn choose(&self, preferred: impl Fn(&SourceFile) -> bool) -> Option<Kind> {
        let mut mains = self.current();
        narrow(&mut mains, |one| is_named_main(&one.file.name));
        narrow(&mut mains, |one| {
            is_named_main(&one.file.name) && one.file.name.iter().count() == 1
        });
        narrow(&mut mains, |one| !one.is_test() && self.starts(one));
        narrow(&mut mains, |one| self.starts(one));
        narrow(&mut mains, |one| preferred(one.file));
        let main = *mains.first()?;
        let is_linked = |one: &&Source| {
            self.is_linked(one) && Arc::ptr_eq(&one.languages[0], &main.languages[0])
        };
        if mains.iter().any(|one| one.hash != main.hash) && !mains.iter().all(is_linked) {
            let names = mains.iter().map(|one| one.file.name.to_string_lossy());
            return Some(Kind::Unclear(format!(
                "it is not clear where the program starts, in {}: keep one, or name it `main`",
                plain::some_of(&Vec::from_iter(names))
            )));
        }
        Some(self.code(main))
    }

    /// Where none defines `main` in plain words, a macro or a driver may, and the linker knows.
    fn is_linked(&self, source: &Source) -> bool {
        let build = source.languages[0].build.as_ref();
        !self.starts(source) && build.is_some_and(|build| build.uses("sources"))
    }

    /// The program from each source that it could start in, the likeliest first.
    pub fn entries(&self) -> Vec<Kind> {
        let scripts = self.all.iter().filter(|one| one.is_interpreted());
        let stems = HashSet::<_>::from_iter(scripts.map(|one| one.file.stem()));
        let calls_own = |one: &Source| one.imports.iter().any(|name| stems.contains(name));
        let mut entries = self.current();
        entries.retain(|one| {
            let is_main = is_named_main(&one.file.name) && !one.is_blank;
            self.starts(one) || one.runs || is_main || one.is_interpreted() && calls_own(one)
        });
        // A macro may hide the solution's `main`, and Pascal needs no `program` line.
        let unused = |one: &&Source| !self.all.iter().any(|other| other.needs(one));
        if self.all.len() <= MAX_ENTRIES {
            let silent = self
                .current()
                .into_iter()
                .filter(|one| !one.acts && !one.is_blank);
            entries.extend(silent.filter(|one| !one.is_interpreted()).filter(unused));
        }
        entries.sort_by_key(|one| {
            let name = &one.file.name;
            let doubts = [one.is_test(), !self.starts(one)];
            (doubts, !is_named_main(name), name.iter().count())
        });
        // A copy in another folder may have other sources beside it.
        let mut seen = HashSet::new();
        entries.retain(|one| seen.insert((one.hash, one.file.name.parent())));
        let likeliest = entries.into_iter().take(MAX_ENTRIES);
        likeliest.map(|main| self.code(main)).collect()
    }

    /// Whether several sources show themselves to be one program's, and not several people's.
    pub fn are_one_program(&self) -> bool {
        let mains = (self.all.iter()).filter(|one| self.starts(one) && !one.is_test());
        let originals = HashSet::<_>::from_iter(mains.map(Source::original_name));
        let belongs = |one: &Source| {
            let is_copy = one.original_name() != one.file.name;
            let mut others = self.all.iter().filter(|other| other.file != one.file);
            one.is_test() || is_copy || others.any(|other| other.needs(one))
        };
        self.all.len() > 1
            && originals.len() <= 1
            && !self.are_rival_answers()
            && self.all.iter().any(belongs)
    }

    /// Whether several define one function, as a class's answers to a teacher's driver do. Beside
    /// a `main`, two may be an old and a new version, and Java's classes share their methods' names.
    pub fn are_rival_answers(&self) -> bool {
        let has_main = self.all.iter().any(|one| one.runs);
        let mut definers = HashMap::<_, HashSet<_>>::new();
        for one in self
            .all
            .iter()
            .filter(|one| !one.runs && !one.is_interpreted())
        {
            if !(has_main && one.languages[0].run.uses("class")) {
                for name in one.definitions() {
                    definers
                        .entry(name)
                        .or_default()
                        .insert(one.original_name());
                }
            }
        }
        (definers.values()).any(|sources| sources.len() > 1 + usize::from(has_main))
    }

    /// The program that starts in the first source that `is_main`.
    pub fn starting_in(&self, is_main: impl Fn(&SourceFile) -> bool) -> Option<Kind> {
        Some(self.code(self.current().iter().find(|one| is_main(one.file))?))
    }

    /// The language that most of the sources are in.
    pub fn commonest_language(&self) -> Option<Arc<Language>> {
        let mut all = Vec::from_iter(self.all.iter().map(|one| &one.languages[0]));
        all.sort_by_key(|language| &language.name);
        let runs = all.chunk_by(|left, right| left.name == right.name);
        Some(runs.max_by_key(|run| run.len())?[0].clone())
    }

    fn code(&self, main: &Source) -> Kind {
        let mut code = Code::new(main.file.name.clone(), &main.languages);
        let names = HashSet::<_>::from_iter(self.all.iter().map(|one| &one.file.name));
        for one in self.all.iter().filter(|one| one.file != main.file) {
            let (name, original) = (&one.file.name, one.original_name());
            if self.starts(one) || one.is_test() {
                code.rivals.push(name.clone());
            } else if one.file.superseded || original != *name && names.contains(&original) {
                code.spares.push(name.clone());
            }
        }
        Kind::Code(code)
    }
}

impl Code {
    /// `languages` is not empty.
    pub(super) fn new(main: PathBuf, languages: &[Arc<Language>]) -> Self {
        Self {
            main,
            language: languages[0].clone(),
            alternative: languages.get(1).cloned(),
            preferred: None,
            class: None,
            rivals: Vec::new(),
            spares: Vec::new(),
            whole: false,
        }
    }
}

/// The sources that later uploads replace. A number in a name may be its author's own, so one stays
/// if it calls later ones that have no `main`, as `part-1.c` calls `part-2.c`, or if nothing else is left.
fn outdated<'s, 'a>(
    all: &'s [Source<'a>],
    files: &[SourceFile],
) -> impl Iterator<Item = &'s Source<'a>> + use<'s, 'a> {
    let (earlier, latest): (Vec<_>, Vec<_>) = all.iter().partition(|one| one.file.superseded);
    let has_script = || (files.iter()).any(|it| !it.superseded && source::is_executable(&it.path));
    let has_successor = !earlier.is_empty() && (!latest.is_empty() || has_script());
    earlier.into_iter().filter(move |one| {
        let is_first_part =
            latest.iter().all(|it| !it.runs) && latest.iter().any(|it| one.calls(it));
        has_successor && !is_first_part
    })
}

/// Keeps those that pass the test, unless none does.
fn narrow(sources: &mut Vec<&Source>, test: impl Fn(&&Source) -> bool) {
    if sources.iter().any(&test) {
        sources.retain(test);
    }
}
