//! Pairing inputs with answers, as people name them.
//!
//! A word in a file's path gives its role: `1.in`, `input1.txt`, `input/1.txt`, `sum.out.1`. An
//! input and an answer belong together if the rest of their paths is the same, in any letter case.

use std::collections::{HashMap, HashSet};
use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};

use super::{Case, DatasetError, attachments};
use crate::files;

const INPUT_WORDS: [&str; 3] = ["in", "input", "inputs"];
/// Of two answers to one input, the one with the earlier word counts.
const ANSWER_WORDS: [&str; 10] = [
    "ans", "out", "answer", "answers", "expected", "output", "outputs", "exp", "sol", "ok",
];
/// This marks an answer only as an extension: `01` and `01.a`.
const SHORT_EXTENSION: &str = "a";
/// Texts that lie among tests and are none.
const DOCUMENTS: [&str; 5] = ["readme", "license", "licence", "statement", "cmakelists"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    /// With its word's place in the table.
    Answer(usize),
    Unmarked,
}

struct Entry {
    path: PathBuf,
    is_file: bool,
    role: Role,
    /// Its path in lower case, without the extension.
    stem: String,
    /// Its path without the words for roles, `.txt`, and the kind of separator.
    key: String,
}

fn role_of(word: &str) -> Role {
    match ANSWER_WORDS.iter().position(|&known| known == word) {
        Some(rank) => Role::Answer(rank),
        None if INPUT_WORDS.contains(&word) => Role::Input,
        None => Role::Unmarked,
    }
}

impl Entry {
    fn new(path: PathBuf, is_file: bool, folder: &Path) -> Self {
        let name = path
            .strip_prefix(folder)
            .unwrap_or(&path)
            .to_string_lossy()
            .to_lowercase();
        let letters = Vec::from_iter(name.strip_suffix(".txt").unwrap_or(&name).chars());
        let runs = letters.chunk_by(|a, b| {
            (a.is_alphabetic(), a.is_numeric()) == (b.is_alphabetic(), b.is_numeric())
        });
        let mut words = Vec::from_iter(
            runs.filter(|run| run[0].is_alphanumeric())
                .map(String::from_iter),
        );
        let mut role = Role::Unmarked;
        // The last word for a role decides, so that `zoom-out.in` is an input.
        for found in words.extract_if(.., |word| role_of(word) != Role::Unmarked) {
            role = role_of(&found);
        }
        if files::has_extension(&path, SHORT_EXTENSION) {
            words.pop();
            role = Role::Answer(ANSWER_WORDS.len());
        }
        // `input.cpp` and `sol.py` are programs.
        let extension = path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let is_data = ["txt", "dat", SHORT_EXTENSION].contains(&&*extension)
            || role_of(&extension) != Role::Unmarked
            || extension.bytes().all(|byte| byte.is_ascii_digit());
        let stem = Path::new(&name)
            .with_extension("")
            .to_string_lossy()
            .into_owned();
        Self {
            role: if is_data { role } else { Role::Unmarked },
            stem,
            key: words.join(" "),
            path,
            is_file,
        }
    }

    fn is_text(&self) -> bool {
        files::has_extension(&self.path, "txt") && !DOCUMENTS.contains(&&*self.stem)
    }
}

/// Whether a file's name is that of an input.
pub(super) fn is_input(path: &Path) -> bool {
    let entry = Entry::new(path.to_owned(), true, path.parent().unwrap_or(path));
    entry.role == Role::Input
        || files::has_extension(path, "txt")
        || path.with_extension(SHORT_EXTENSION).is_file()
}

/// A case is named by its input's file, without an extension that says nothing.
pub(super) fn case_name(input: &Path) -> String {
    match ["in", "txt"]
        .iter()
        .any(|extension| files::has_extension(input, extension))
    {
        true => files::name_of(&input.with_extension("")),
        false => files::name_of(input),
    }
}

/// The tests in one folder.
pub(super) struct Layout {
    pub(super) cases: Vec<Case>,
    /// The files that are neither a case's input nor its answer.
    pub(super) strays: Vec<PathBuf>,
}

impl Layout {
    pub(super) fn has_answers(&self) -> bool {
        self.cases.iter().any(|case| case.answer.is_some())
    }

    /// Any `*.txt` is a case too, unless it `needs_answers` and only other kinds of name have them.
    pub(super) fn read(folder: &Path, needs_answers: bool) -> Result<Self, DatasetError> {
        let entries = entries(folder)?;
        let answers = pair(&entries);
        let stems: HashSet<_> = answers
            .values()
            .map(|&answer| &entries[answer].stem)
            .collect();
        let is_answer =
            |entry: &Entry| matches!(entry.role, Role::Answer(_)) && stems.contains(&entry.stem);
        let paired = |test: fn(&Entry) -> bool| answers.keys().any(|&input| test(&entries[input]));
        let texts_are_cases = answers.is_empty()
            || paired(|input| input.role == Role::Unmarked && input.is_text())
            || !needs_answers && paired(|input| files::has_extension(&input.path, "in"));
        let mut layout = Self {
            cases: Vec::new(),
            strays: Vec::new(),
        };
        for (at, entry) in entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| !is_answer(entry))
        {
            let answer = answers.get(&at).map(|&answer| entries[answer].path.clone());
            let path = entry.path.clone();
            if !(answer.is_some()
                || entry.role == Role::Input
                || entry.is_text() && texts_are_cases)
            {
                layout.strays.push(path);
            } else if entry.is_file {
                layout
                    .cases
                    .push(Case::stored(case_name(&path), path, answer));
            } else {
                return Err(DatasetError::NotAFile(path));
            }
        }
        layout.claim_attachments(&entries);
        Ok(layout)
    }

    /// An answer with arguments or files beside it is a case even without an input. What belongs to
    /// a case is no stray.
    fn claim_attachments(&mut self, entries: &[Entry]) {
        let attached = |case: &Case| {
            let paths =
                [attachments::ARGS, attachments::FILES].map(|it| attachments::path(case, it));
            paths.into_iter().flatten()
        };
        let strays = HashSet::<_>::from_iter(self.strays.iter().cloned());
        for entry in entries.iter().filter(|entry| strays.contains(&entry.path)) {
            let case = Case {
                name: files::name_of(&entry.path.with_extension("")),
                answer: Some(entry.path.clone()),
                ..Case::default()
            };
            if matches!(entry.role, Role::Answer(_))
                && attached(&case).any(|path| attachments::is_attachment(&path))
            {
                self.cases.push(case);
            }
        }
        if !strays.is_empty() {
            let claimed = self
                .cases
                .iter()
                .flat_map(|case| attached(case).chain(case.answer.clone()));
            let claimed = HashSet::<_>::from_iter(claimed);
            self.strays.retain(|path| !claimed.contains(path));
        }
    }
}

/// The folder's files and, if none is an input, those in its folders that are named for a role.
fn entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let entry = |(path, kind): (PathBuf, FileType)| Entry::new(path, kind.is_file(), folder);
    let listed = files::list_with_types(folder)?.into_iter();
    let (folders, paths): (Vec<_>, Vec<_>) = listed.partition(|(_, kind)| kind.is_dir());
    let mut entries = Vec::from_iter(paths.into_iter().map(entry));
    let has_inputs = entries.iter().any(|entry| entry.role == Role::Input);
    for (inner, _) in folders {
        match role_of(&files::name_of(&inner).to_lowercase()) {
            Role::Unmarked => {}
            Role::Input if has_inputs => {}
            _ => {
                let listed = files::list_with_types(&inner)?.into_iter();
                entries.extend(listed.filter(|(_, kind)| !kind.is_dir()).map(entry));
            }
        }
    }
    Ok(entries)
}

/// For each entry that has an answer, that answer's place.
fn pair(entries: &[Entry]) -> HashMap<usize, usize> {
    let mut answers =
        Vec::from_iter(
            entries
                .iter()
                .enumerate()
                .filter_map(|(at, entry)| match entry.role {
                    // What `stress` saves under this name is a wrong output.
                    Role::Answer(rank) if !entry.path.ends_with("output.out") && entry.is_file => {
                        Some((rank, at))
                    }
                    _ => None,
                }),
        );
    answers.sort_unstable_by(|first, second| second.cmp(first));
    let by = |name: fn(&Entry) -> &str| -> HashMap<&str, usize> {
        answers
            .iter()
            .map(|&(_, at)| (name(&entries[at]), at))
            .collect()
    };
    let (by_stem, by_key) = (by(|entry| &entry.stem), by(|entry| &entry.key));
    let may_be_input = |entry: &Entry| match entry.role {
        Role::Input => true,
        Role::Unmarked => entry.is_text() || entry.path.extension().is_none(),
        Role::Answer(_) => false,
    };
    let inputs = || {
        entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| may_be_input(entry))
    };
    // By role too, so that the notes in `1.txt` do not take the answer of `1.in`.
    let mut claims: HashMap<(&str, bool), usize> = HashMap::new();
    for (_, input) in inputs() {
        *claims
            .entry((&input.key, input.role == Role::Input))
            .or_default() += 1;
    }
    let pairs = inputs().filter_map(|(at, input)| {
        let is_marked = input.role == Role::Input;
        if !is_marked && claims.contains_key(&(&*input.key, true)) {
            return None;
        }
        let is_alone = claims[&(&*input.key, is_marked)] == 1;
        let answer = by_stem
            .get(&*input.stem)
            .or(by_key.get(&*input.key).filter(|_| is_alone))?;
        // Names that differ only in letter case each have their own.
        let twin = input
            .path
            .with_extension(entries[*answer].path.extension().unwrap_or_default());
        let exact = entries.binary_search_by(|entry| entry.path.cmp(&twin)).ok();
        Some((
            at,
            exact
                .filter(|&exact| exact != at && entries[exact].role == entries[*answer].role)
                .unwrap_or(*answer),
        ))
    });
    pairs.collect()
}

/// Finds the answers of inputs that are named one by one. Each folder is read once.
#[derive(Default)]
pub(crate) struct Answers(HashMap<PathBuf, HashMap<PathBuf, PathBuf>>);

impl Answers {
    pub(crate) fn of(&mut self, input: &Path) -> Option<PathBuf> {
        if let Some(answer) = Self::beside(input) {
            return Some(answer);
        }
        let input = std::path::absolute(input).ok()?;
        let mut folder = input.parent()?;
        if role_of(&files::name_of(folder).to_lowercase()) == Role::Input {
            folder = folder.parent()?;
        }
        let pairs = self.0.entry(folder.to_owned()).or_insert_with(|| {
            let entries = entries(folder).unwrap_or_default();
            let path = |at: usize| entries[at].path.clone();
            pair(&entries)
                .into_iter()
                .map(|(input, answer)| (path(input), path(answer)))
                .collect()
        });
        pairs.get(&input).cloned()
    }

    /// The answer with the input's own name, and `.ans` or `.out`.
    pub(crate) fn beside(input: &Path) -> Option<PathBuf> {
        let candidates = ["ans", "out"].map(|extension| input.with_extension(extension));
        candidates
            .into_iter()
            .find(|answer| answer != input && answer.is_file())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each case as `input>answer`, and then each stray as `!stray`.
    fn read(names: &str, needs_answers: bool) -> String {
        let folder = tempfile::tempdir().unwrap();
        for name in names.split(' ') {
            files::write(&folder.path().join(name), b"1").unwrap();
        }
        let show = |path: &Path| path.strip_prefix(&folder).unwrap().display().to_string();
        let layout = Layout::read(folder.path(), needs_answers).unwrap();
        let cases = layout.cases.iter().map(|case| {
            let [input, answer] = [&case.input, &case.answer]
                .map(|path| path.as_deref().map(show).unwrap_or_default());
            format!("{input}>{answer}")
        });
        Vec::from_iter(cases.chain(layout.strays.iter().map(|path| format!("!{}", show(path)))))
            .join(" ")
    }

    #[test]
    fn tests_pair_as_people_name_them() {
        let layouts = [
            ("1.in 1.out 1.ans", "1.in>1.ans"),
            ("A.IN a.Out", "A.IN>a.Out"),
            (
                "input_1.txt output_1.txt README.txt",
                "input_1.txt>output_1.txt !README.txt",
            ),
            (
                "input/input00.txt output/output00.txt",
                "input/input00.txt>output/output00.txt",
            ),
            ("in/1.txt out/1.txt", "in/1.txt>out/1.txt"),
            ("inputs/1.in expected/1.out", "inputs/1.in>expected/1.out"),
            ("01 01.a sol.py", "01>01.a !sol.py"),
            ("sum.in.1 sum.out.1", "sum.in.1>sum.out.1"),
            ("1.txt 1.ans 2.txt", "1.txt>1.ans 2.txt>"),
            (
                "zoom-out.in zoom-out.ans zoom-in.in zoom-in.ans",
                "zoom-in.in>zoom-in.ans zoom-out.in>zoom-out.ans",
            ),
            ("1.in 1.ans 1.txt 2.ans", "1.in>1.ans !1.txt !2.ans"),
            (
                "1.in 1.ans 1.args 2.args 2.out 3.args",
                "1.in>1.ans >2.out !3.args",
            ),
            ("input.in output.out", "input.in> !output.out"),
        ];
        for (names, expected) in layouts {
            assert_eq!(read(names, true), expected);
        }
        assert_eq!(read("1.in 1.ans more.txt", false), "1.in>1.ans more.txt>");
    }
}
