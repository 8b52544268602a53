//! Finds the file that a program of several files starts from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::languages::Language;
use super::source::{self, SourceFile};
use super::{Code, Kind, Languages};
use crate::plain;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"//.*|/\*(?s:.*?)\*/").unwrap());
/// How compiled languages define their entry point.
static MAIN: LazyLock<Regex> = LazyLock::new(|| {
    let function = r"(?:int|void|signed|auto|int32_t|fn|func|fun|Task)\s+[mM]ain\s*\(";
    Regex::new(&format!(r"(?m){function}|^main\s*[(=:]|^(?i:program)\s")).unwrap()
});
/// A line of a script that loads another.
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\s*(?:import|from|source)\s.*|require.*").unwrap());
/// What tells a script from a module that nothing uses.
static ACTS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"__main__|input|std(in|out)|print|puts|console").unwrap());
/// The names of unit tests, which import the program and have an entry point of their own.
static TEST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[tT]ests?($|[_A-Z-])|([_.-]test|Test)s?$").unwrap());

pub(super) fn is_named_main(file: &Path) -> bool {
    (file.file_stem()).is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__")
}

/// Whether the file is a folder's `build` or `run`.
pub(super) fn is_recipe(file: &SourceFile) -> bool {
    (file.name == *"build" || file.name == *"run") && source::shebang(&file.path).is_some()
}

/// A source, and what it shows of its part in the program.
struct Candidate<'a> {
    file: &'a SourceFile,
    /// The likeliest first.
    languages: Vec<Arc<Language>>,
    text: String,
    /// Whether a program could start here.
    starts: bool,
}

impl Candidate<'_> {
    fn is_interpreted(&self) -> bool {
        self.languages[0].is_interpreted()
    }

    fn is_test(&self) -> bool {
        TEST.is_match(&self.file.stem())
    }
}

/// The sources among a program's files.
pub(super) struct Sources<'a>(Vec<Candidate<'a>>);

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
        let mut all = Vec::new();
        for file in files.iter().filter(|file| !file.is_generated()) {
            let languages = of(file);
            if !languages.is_empty() {
                let (text, starts) = (file.text(), false);
                all.push(Candidate {
                    file,
                    languages,
                    text,
                    starts,
                });
            }
        }
        let mut imported = HashSet::new();
        for script in (all.iter()).filter(|one| one.is_interpreted() && !one.is_test()) {
            let own = script.file.stem();
            let lines = IMPORT.find_iter(&script.text).map(|line| line.as_str());
            let names = lines.flat_map(|line| line.split(|c: char| " \t\r,.;/()'\"".contains(c)));
            imported.extend(names.filter(|&name| name != own).map(String::from));
        }
        for one in &mut all {
            one.starts = match one.is_interpreted() {
                true => !imported.contains(&one.file.stem()) && ACTS.is_match(&one.text),
                false => MAIN.is_match(&COMMENT.replace_all(&one.text, "")),
            };
        }
        // A script may do nothing but call what it imports.
        if all.iter().all(|one| !one.starts || one.is_test()) {
            for one in all.iter_mut().filter(|one| one.is_interpreted()) {
                one.starts = !imported.contains(&one.file.stem()) && !one.text.trim().is_empty();
            }
        }
        Self(all)
    }

    /// The program, and a note if others among the sources are passed over. `None` without sources.
    ///
    /// If some sources are `preferred` and none is named `main`, it starts in one of those.
    pub fn choose(&self, preferred: impl Fn(&SourceFile) -> bool) -> Option<(Kind, Vec<String>)> {
        let mut mains = Vec::from_iter(&self.0);
        narrow(&mut mains, |one| is_named_main(&one.file.name));
        narrow(&mut mains, |one| {
            is_named_main(&one.file.name) && one.file.name.iter().count() == 1
        });
        narrow(&mut mains, |one| !one.is_test() && one.starts);
        narrow(&mut mains, |one| one.starts);
        narrow(&mut mains, |one| preferred(one.file));
        let main = *mains.first()?;
        // Where none defines `main` in plain words, a macro or a driver may, and the linker knows.
        let is_linked = |one: &&Candidate| {
            let language = &one.languages[0];
            !one.starts
                && Arc::ptr_eq(language, &main.languages[0])
                && (language.build.as_ref()).is_some_and(|build| build.uses("sources"))
        };
        if mains.iter().any(|one| one.text != main.text) && !mains.iter().all(is_linked) {
            let message = format!(
                "it is not clear where the program starts, in {}: keep one, or name it `main`",
                names(&mains)
            );
            return Some((Kind::Unclear(message), Vec::new()));
        }
        let mut others = Vec::from_iter(&self.0);
        others.retain(|one| one.starts && one.text != main.text);
        let note = (!others.is_empty()).then(|| {
            let main = main.file.name.display();
            format!("started from {main}, and not from {}", names(&others))
        });
        Some((self.code(main), Vec::from_iter(note)))
    }

    /// The program that starts in the first source that `is_main`.
    pub fn starting_in(&self, is_main: impl Fn(&SourceFile) -> bool) -> Option<Kind> {
        Some(self.code(self.0.iter().find(|one| is_main(one.file))?))
    }

    /// The language that most of the sources are in.
    pub fn commonest_language(&self) -> Option<Arc<Language>> {
        let mut all = Vec::from_iter(self.0.iter().map(|one| &one.languages[0]));
        all.sort_by_key(|language| &language.name);
        let runs = all.chunk_by(|left, right| left.name == right.name);
        Some(runs.max_by_key(|run| run.len())?[0].clone())
    }

    fn code(&self, main: &Candidate) -> Kind {
        let is_rival = |one: &&Candidate| (one.starts || one.is_test()) && one.file != main.file;
        let rivals = self.0.iter().filter(is_rival);
        Kind::Code(Code {
            rivals: rivals.map(|one| one.file.name.clone()).collect(),
            ..Code::new(main.file.name.clone(), &main.languages)
        })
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
            whole: false,
        }
    }
}

/// Keeps those that pass the test, unless none does.
fn narrow(candidates: &mut Vec<&Candidate>, test: impl Fn(&&Candidate) -> bool) {
    if candidates.iter().any(&test) {
        candidates.retain(test);
    }
}

fn names(candidates: &[&Candidate]) -> String {
    let names = candidates.iter().map(|one| one.file.name.to_string_lossy());
    plain::some_of(&Vec::from_iter(names))
}
