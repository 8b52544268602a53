//! Reads from a source's text whether a program could start there, and which files it needs.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::languages::Language;
use super::source::{self, SourceFile};
use crate::model::Digest;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"//.*|/\*(?s:.*?)\*/").unwrap());
/// How compiled languages define their entry point.
static MAIN: LazyLock<Regex> = LazyLock::new(|| {
    let function = r"(?:int|void|signed|auto|int32_t|fn|func|fun|Task)\s+[mM]ain\s*\(";
    Regex::new(&format!(r"(?m){function}|^main\s*[(=:]|^(?i:program)\s")).unwrap()
});
/// A line that loads another source.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*(?:import|from|source|mod|(?i:uses))\s.*|require.*").unwrap()
});
/// What a script that reads or prints has in it.
static INPUT_OUTPUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"__main__|input|std(in|out)|print|puts|console|write").unwrap());
/// The name of a class, or of a function with a body.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let class = r"(?:class|interface|enum|record|object)\s+([[:word:]]+)";
    let function = r"([[:word:]]+)\s*\([^(){};]*\)[^(){};]*\{";
    Regex::new(&format!("{class}|{function}")).unwrap()
});
/// The names of unit tests, which import the program and have an entry point of their own.
static TEST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[tT]ests?($|[_A-Z-])|([_.-]test|Test)s?$").unwrap());
/// What browsers and file managers put after the name of a second copy.
static COPY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)( ?\([0-9]+\)|[ _-]+copy( [0-9]+)?)+$").unwrap());

/// A file, and what it shows of its part in a program.
pub(super) struct Source<'a> {
    pub file: &'a SourceFile,
    /// The likeliest first. None for a header or data.
    pub languages: Vec<Arc<Language>>,
    pub hash: Digest,
    /// Whether it defines `main`, or is a script that reads or prints.
    pub acts: bool,
    /// Whether it is a program by itself, and not only functions for others to call.
    pub runs: bool,
    pub is_blank: bool,
    /// The names of the sources that it imports or includes, without their extensions.
    pub imports: HashSet<String>,
    names: OnceCell<Names>,
}

struct Names {
    mentioned: HashSet<String>,
    defined: HashSet<String>,
}

impl<'a> Source<'a> {
    pub fn new(file: &'a SourceFile, languages: Vec<Arc<Language>>) -> Self {
        let text = languages.first().map(|_| file.text()).unwrap_or_default();
        let (acts, runs) = match languages.first() {
            Some(language) if language.is_interpreted() => {
                let acts = INPUT_OUTPUT.is_match(&text);
                (acts, acts && text.lines().any(is_statement))
            }
            _ => [MAIN.is_match(&COMMENT.replace_all(&text, "")); 2].into(),
        };
        let lines = IMPORT.find_iter(&text).map(|line| line.as_str());
        let included = source::imports(&text);
        let names = (lines.chain(included.iter().map(String::as_str)))
            .flat_map(|line| line.split(|letter: char| " \t\r\n,.;/()'\"".contains(letter)));
        let own = file.stem();
        Self {
            file,
            languages,
            hash: Digest::of(&text),
            acts,
            runs,
            is_blank: text.trim().is_empty(),
            imports: names.filter(|&name| name != own).map(Into::into).collect(),
            names: OnceCell::new(),
        }
    }

    pub fn is_source(&self) -> bool {
        !self.languages.is_empty()
    }

    pub fn is_interpreted(&self) -> bool {
        (self.languages.first()).is_some_and(|language| language.is_interpreted())
    }

    pub fn is_test(&self) -> bool {
        TEST.is_match(&self.file.stem())
    }

    /// The name of the file that it would be a copy of: `sum.py` for `sum (1).py`.
    pub fn original_name(&self) -> std::path::PathBuf {
        let extension = self.file.name.extension().unwrap_or_default().display();
        let stem = self.file.stem();
        (self.file.name).with_file_name(format!("{}.{extension}", COPY.replace(&stem, "")))
    }

    /// Whether it would not build or run without `other`, as far as names can tell.
    pub fn needs(&self, other: &Source) -> bool {
        let name = &other.file.name;
        let folder = name.parent().and_then(|folder| folder.file_name());
        let names = [name.file_stem(), folder].into_iter().flatten();
        let mut names = names.map(|name| name.to_string_lossy());
        match other.languages.first() {
            None => names.any(|name| {
                (words(&name).next()).is_some_and(|word| self.names().mentioned.contains(word))
            }),
            Some(_) if other.is_interpreted() => names.any(|name| self.imports.contains(&*name)),
            // Only in Java can a source with a `main` be a part of another program.
            Some(language) => {
                self.imports.contains(&other.file.stem())
                    || (!other.runs || language.run.uses("class")) && self.calls(other)
            }
        }
    }

    /// Whether it names a function or a class that `other` defines, and it does not.
    pub fn calls(&self, other: &Source) -> bool {
        let own = self.names();
        let mut defined = other.names().defined.difference(&own.defined);
        !self.is_interpreted() && defined.any(|name| own.mentioned.contains(name))
    }

    pub fn definitions(&self) -> &HashSet<String> {
        &self.names().defined
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let mut text = self.file.text();
            if !self.is_interpreted() {
                text = COMMENT.replace_all(&text, "").into_owned();
            }
            let found = DEFINITION.captures_iter(&text);
            let defined = found.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()));
            let keywords = ["main", "if", "for", "while", "switch", "catch"];
            let defined = defined.filter(|name| !keywords.contains(name));
            Names {
                mentioned: words(&text).map(Into::into).collect(),
                defined: defined.map(Into::into).collect(),
            }
        })
    }
}

/// Those of `others` that `own` need, directly or through each other.
pub(super) fn needed<'s, 'a>(
    own: &[&'s Source<'a>],
    mut others: Vec<&'s Source<'a>>,
) -> Vec<&'s Source<'a>> {
    let (mut all, mut next) = (own.to_vec(), 0);
    while let Some(&user) = all.get(next) {
        next += 1;
        let is_header =
            |it: &&Source| (it.languages.iter()).any(|of| of.is_header(&user.file.name));
        if user.is_source() || own.iter().any(is_header) {
            all.extend(others.extract_if(.., |other| user.needs(other)));
        }
    }
    all.split_off(own.len())
}

/// Whether a line of a script does something when the script is loaded.
fn is_statement(line: &str) -> bool {
    let declarations = ["def", "class", "import", "from", "function", "async"];
    line.starts_with(char::is_alphabetic)
        && !words(line)
            .next()
            .is_some_and(|it| declarations.contains(&it))
        && (line.contains('(') || line.contains("__main__") || !line.contains('='))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty())
}
