//! What a problem package adds to a program: its language and entry point, files and constants.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::{self, Sources};
use super::languages::Language;
use super::source::SourceFile;
use super::{Kind, Languages, Submission, SubmissionError, find};

/// What a package says about one of its programs.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Hints {
    /// A name in the table of languages, or one of Kattis's codes.
    pub language: Option<String>,
    /// The main file, or the main class.
    pub entry_point: Option<String>,
    /// Kattis's `include`. Its folder for the language, or else `default`, is laid over the program.
    pub include: Option<PathBuf>,
    /// Files that the program gets unless it has its own, such as `testlib.h`.
    pub beside: Vec<PathBuf>,
    /// What `{{name}}` stands for. A variant's key is `name.variant`.
    pub constants: BTreeMap<String, String>,
    /// A grader's files, which are laid over a program in C++. With a `module` they are graders in
    /// several languages, and a program gets those in its own.
    pub linked: Vec<PathBuf>,
    /// The name, without an extension, by which such a grader imports a program of one file.
    pub module: Option<String>,
    /// Kattis's codes for the only languages that may be used.
    pub allowed_languages: Option<Vec<String>>,
    /// The most that its own files may hold, in bytes.
    pub code_limit: Option<u64>,
}

/// One file or folder of a package as a program.
pub(crate) fn at_with(
    path: &Path,
    languages: &Languages,
    hints: &Hints,
) -> Result<Submission, SubmissionError> {
    let submission = match find::at(path, languages) {
        Err(SubmissionError::NoProgram(_)) if hints.language.is_some() => {
            let files = match path.is_dir() {
                true => SourceFile::all_in(path),
                false => vec![SourceFile::new(path)],
            };
            Submission::new(path, files, Kind::Unclear(String::new()))
        }
        found => found?,
    };
    submission.in_package(languages, hints)
}

impl Submission {
    /// As [`Self::in_package`], for one that is not the package's own. Constants are for a jury's
    /// code: in a contestant's, `{{n}}` may be a nested list.
    pub fn handed_in(
        mut self,
        languages: &Languages,
        hints: &Hints,
    ) -> Result<Self, SubmissionError> {
        if !self.source.parent().is_some_and(find::is_verdict) {
            self.verbatim = self.files();
        }
        self.in_package(languages, hints)
    }

    /// The same submission, to be built as the judges of a package would.
    pub fn in_package(
        mut self,
        languages: &Languages,
        hints: &Hints,
    ) -> Result<Self, SubmissionError> {
        self.constants = Some(hints.constants.clone());
        self.entries.clear();
        let language = match (&hints.language, &self.kind) {
            (_, Kind::Missing(_) | Kind::Unavailable(_)) => return Ok(self),
            (Some(name), _) => match languages.named(name) {
                None => {
                    let why = format!("the language `{name}` is not known: --languages adds one");
                    return Ok(self.with_kind(Kind::Unavailable(why)));
                }
                known => known,
            },
            (None, Kind::Code(code)) => Some(code.language.clone()),
            (None, Kind::Unclear(_)) => {
                Sources::in_any(&self.files, languages).commonest_language()
            }
            _ => None,
        };
        if let Some(message) = hints.broken_rule(&self.files, language.as_deref()) {
            return Ok(self.with_kind(Kind::Unclear(message)));
        }
        if let (Some(language), [only]) = (&language, &mut self.files[..]) {
            only.name = language.proper_name(&only.name);
            let is_grader = |file: &PathBuf| language.is_source(file) && is_grader(file);
            if let Some(module) = hints
                .module
                .as_ref()
                .filter(|_| hints.linked.iter().any(is_grader))
            {
                only.name = Path::new(module)
                    .with_added_extension(only.name.extension().unwrap_or_default());
            }
        }
        let included = included(hints, language.as_deref());
        let included = Vec::from_iter(included.into_iter().map(SourceFile::trusted));
        let mut files = BTreeMap::new();
        let beside = hints
            .beside
            .iter()
            .map(|path| SourceFile::new(path).trusted());
        for file in beside.chain(self.files.drain(..)).chain(included.clone()) {
            files.insert(file.name.clone(), file);
        }
        self.files = files.into_values().collect();
        let Some(language) = language else {
            return Ok(self);
        };
        if included.iter().any(entry::is_recipe) {
            return Ok(self.with_kind(Kind::Scripted));
        }
        let is_settled = hints.language.is_none() && hints.entry_point.is_none();
        let mut kind = self.kind.clone();
        if !is_settled || !included.is_empty() {
            let own_entry = self.entry().filter(|_| is_settled);
            kind = choose(&self.files, &language, hints, &included, own_entry);
        }
        if let Kind::Code(code) = &mut kind {
            code.preferred = (code.language.in_packages.as_ref()).and_then(|n| languages.named(n));
            code.whole = !included.is_empty();
        }
        Ok(self.with_kind(kind))
    }
}

impl Hints {
    /// Why the package's judges would not build these files, if that is so.
    fn broken_rule(&self, files: &[SourceFile], language: Option<&Language>) -> Option<String> {
        if let (Some(allowed), Some(language)) = (&self.allowed_languages, language) {
            // Some codes are a language's with a library's name after it.
            let is_code_of = |code: &String, name: &String| {
                let library = code.strip_prefix(name.as_str());
                library.is_some_and(|library| ["", "gmp", "numpy", "algs4"].contains(&library))
            };
            if !(language.names()).any(|name| allowed.iter().any(|code| is_code_of(code, name))) {
                let (name, allowed) = (&language.name, allowed.join(", "));
                return Some(format!("it is in {name}, and the problem allows {allowed}"));
            }
        }
        let limit = self.code_limit?;
        let sizes = files.iter().flat_map(|file| file.path.metadata());
        let size: u64 = sizes.map(|file| file.len()).sum();
        (size > limit).then(|| format!("it has {size} bytes, and the problem allows {limit}"))
    }
}

fn included(hints: &Hints, language: Option<&Language>) -> Vec<SourceFile> {
    let is_own = |file: &&PathBuf| {
        language.is_some_and(|it| match hints.module {
            Some(_) => it.is_source(file) || it.is_header(file),
            None => it.is_source("any.cpp".as_ref()),
        })
    };
    let linked = hints.linked.iter().filter(is_own);
    let linked = Vec::from_iter(linked.map(|it| SourceFile::new(it)));
    if !linked.is_empty() {
        return linked;
    }
    let Some(include) = &hints.include else {
        return Vec::new();
    };
    let names = language.into_iter().flat_map(Language::names);
    let mut folders = (names.map(String::as_str).chain(["default"])).map(|name| include.join(name));
    (folders.find(|folder| folder.is_dir())).map_or(Vec::new(), |it| SourceFile::all_in(&it))
}

fn is_grader(file: &Path) -> bool {
    file.file_stem()
        .is_some_and(|stem| stem == "grader" || stem == "stub")
}

fn choose(
    files: &[SourceFile],
    language: &Arc<Language>,
    hints: &Hints,
    included: &[SourceFile],
    own_entry: Option<&Path>,
) -> Kind {
    let sources = Sources::in_language(files, language);
    let is_driver = |file: &SourceFile| {
        included.contains(file)
            && (entry::is_named_main(&file.name) || hints.module.is_some() && is_grader(&file.name))
    };
    if let Some(driven) = sources.starting_in(is_driver) {
        return driven;
    }
    let Some(entry_point) = &hints.entry_point else {
        let mut starts = sources.all.iter().filter(|one| sources.starts(one));
        let own = starts.find(|one| Some(&*one.file.name) == own_entry);
        let chosen = (own.and_then(|own| sources.starting_in(|file| file == own.file)))
            .or_else(|| sources.choose(|file| !included.contains(file)));
        let none = format!("it has no source in its language, {}", language.name);
        return chosen.unwrap_or(Kind::Unclear(none));
    };
    // A class of Java has its package before it, and that of a Kotlin file has `Kt` after it.
    let class = entry_point.rsplit('.').next().unwrap_or_default();
    let stem = class.strip_suffix("Kt").unwrap_or(class);
    let kind = (sources.starting_in(|file| file.name == **entry_point)).or_else(|| {
        let by_name = sources.starting_in(|file| file.stem().eq_ignore_ascii_case(stem));
        let by_text =
            || sources.starting_in(|file| file.text().contains(&format!("class {class}")));
        let mut kind = by_name.or_else(by_text)?;
        if let Kind::Code(code) = &mut kind {
            code.class = Some(entry_point.clone());
        }
        Some(kind)
    });
    let absent = format!("its entry point, {entry_point}, is not among its sources");
    kind.unwrap_or(Kind::Unclear(absent))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            crate::files::write(&folder.path().join(name), text.as_bytes()).unwrap();
        }
        folder
    }

    /// The language and main file that a program gets, or why it has none.
    fn start(path: &Path, hints: &Hints) -> String {
        let submission = at_with(path, &Languages::load(None).unwrap(), hints).unwrap();
        match submission.kind {
            Kind::Code(code) => format!("{} {}", code.language.name, code.main.display()),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn a_declared_language_and_entry_point_are_honoured_or_refused() {
        let folder = folder(&[
            ("two/a.py", "print(1)"),
            ("two/b.py", "print(2)"),
            ("c.txt", ""),
        ]);
        let start = |name, language: Option<&str>, entry_point: Option<&str>| {
            let hints = Hints {
                language: language.map(Into::into),
                entry_point: entry_point.map(Into::into),
                ..Hints::default()
            };
            start(&folder.path().join(name), &hints)
        };
        assert_eq!(start("two/a.py", Some("python2"), None), "python2 a.py");
        assert_eq!(start("two", Some("python3"), Some("b.py")), "python b.py");
        assert_eq!(start("c.txt", Some("cpp"), None), "cpp c.cpp");
        assert!(start("two", None, None).starts_with("Unclear"));
        assert!(start("two", None, Some("c.py")).starts_with("Unclear"));
        assert!(start("two/a.py", Some("apl"), None).starts_with("Unavailable"));
    }

    #[test]
    fn included_files_may_bring_the_entry_point() {
        let folder = folder(&[
            ("a.py", "print(1)"),
            ("b.cpp", "int answer() {}"),
            ("c.c", "int main() {}"),
            ("include/python3/main.py", ""),
            ("include/cpp/grader.cpp", "int main() {}"),
            ("include/default/library.c", ""),
        ]);
        let hints = Hints {
            include: Some(folder.path().join("include")),
            ..Hints::default()
        };
        let starts = ["a.py", "b.cpp", "c.c"].map(|name| start(&folder.path().join(name), &hints));
        assert_eq!(starts, ["python main.py", "cpp grader.cpp", "c c.c"]);
    }

    #[test]
    fn a_digest_follows_what_is_built_and_not_where_it_lies() {
        let digest = |used, unused, constant: &str| {
            let folder = folder(&[
                ("a.c", "#include \"b.h\""),
                ("b.h", "# include <c.h>"),
                ("c.h", used),
                ("d.h", unused),
            ]);
            let hints = Hints {
                constants: [("n".into(), constant.into())].into(),
                ..Hints::default()
            };
            let languages = Languages::load(None).unwrap();
            at_with(&folder.path().join("a.c"), &languages, &hints)
                .unwrap()
                .digest()
        };
        assert_eq!(digest("", "", "1"), digest("", "x", "1"));
        assert_ne!(digest("", "", "1"), digest("x", "", "1"));
        assert_ne!(digest("", "", "1"), digest("", "", "2"));
    }
}
