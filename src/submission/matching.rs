//! Tells which problem a file or a folder is named after, as people type such names.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// Words that mean no more than "problem", in full or cut short, before a number.
#[rustfmt::skip]
const GENERIC: &[&str] = &[
    "exercise", "problem", "question", "task", "part", "program", "solution", "aufgabe", "übung",
    "exercice", "exo", "ejercicio", "exercicio", "exercício", "esercizio", "opgave", "oefening",
    "uppgift", "zadanie",
];

/// A problem of the run.
pub(crate) struct NamedProblem {
    pub name: String,
    /// Its package or its folder of tests, whose name is another one for it.
    pub folder: Option<PathBuf>,
}

/// The problems that programs are matched to. They are known by their positions.
pub(crate) struct Problems {
    pub(super) all: Vec<NamedProblem>,
    /// Whether each program for a problem is a try of its own.
    pub(super) has_tries: bool,
    by_key: HashMap<String, Vec<usize>>,
    /// The names that have a number, by the last one.
    by_number: HashMap<String, Vec<(usize, Vec<String>)>>,
}

/// How well a name fits `ex01`, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub(super) enum Fit {
    /// `task1`, `1`
    Number,
    /// `exercise1`, `e1`
    Abbreviation,
    /// `ex01_final`, `AnnEx1`
    Part,
    /// `Ex 1`
    Exact,
}

#[derive(Debug)]
pub(super) struct Match {
    pub fit: Fit,
    /// Those that fit equally well. More than one is ambiguous.
    pub problems: Vec<usize>,
    /// The text before the problem's name, or else after it: perhaps the author's name.
    pub rest: String,
}

impl Match {
    pub fn only(&self) -> Option<usize> {
        (self.problems.len() == 1).then(|| self.problems[0])
    }
}

impl Problems {
    pub fn new(all: Vec<NamedProblem>, has_tries: bool) -> Self {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        let mut by_number = HashMap::<_, Vec<_>>::new();
        for (place, problem) in all.iter().enumerate() {
            let folder = problem.folder.as_deref().map(crate::files::name_of);
            for name in folder.iter().chain([&problem.name]) {
                let words = words(&String::from_iter(name.nfc())).1;
                by_key.entry(key(&words)).or_default().push(place);
                if let Some(number) = words.iter().rfind(|word| is_number(word)) {
                    (by_number.entry(number.clone()).or_default()).push((place, words));
                }
            }
        }
        Self {
            all,
            has_tries,
            by_key,
            by_number,
        }
    }

    pub(super) fn names(&self, problems: &[usize]) -> Vec<&str> {
        problems.iter().map(|&at| &*self.all[at].name).collect()
    }

    /// The problems that a file is named after, without its extension.
    pub(super) fn of_file(&self, path: &Path) -> Option<Match> {
        // A compiler's default output is no program for a problem called A.
        let is_default = path.ends_with("a.out") || path.ends_with("a.exe");
        self.of_name(&path.file_stem().filter(|_| !is_default)?.to_string_lossy())
    }

    /// The one problem whose name starts with all of a file's, as `digits` does with `digit.c`.
    pub(super) fn cut_short(&self, path: &Path) -> Option<Match> {
        const FEWEST_LETTERS: usize = 4;
        let start = key(&words(&path.file_stem()?.to_string_lossy()).1);
        let longer = self
            .by_key
            .iter()
            .filter(|(name, _)| start.len() >= FEWEST_LETTERS && name.starts_with(&start));
        let problems = BTreeSet::from_iter(longer.flat_map(|(_, problems)| problems.clone()));
        (problems.len() == 1).then(|| Match {
            fit: Fit::Abbreviation,
            problems: Vec::from_iter(problems),
            rest: String::new(),
        })
    }

    pub(super) fn of_name(&self, name: &str) -> Option<Match> {
        let name = String::from_iter(name.nfc());
        let (places, words) = words(&name);
        let mut found = Vec::new();
        for start in 0..words.len() {
            for end in start + 1..=words.len() {
                let problems = self.by_key.get(&key(&words[start..end]));
                let fit = match end - start == words.len() {
                    true => Some(Fit::Exact),
                    false => is_distinct(&words, &places, start..end).then_some(Fit::Part),
                };
                for (&problem, fit) in problems
                    .into_iter()
                    .flatten()
                    .filter_map(|it| Some((it, fit?)))
                {
                    found.push((fit, start..end, problem));
                }
            }
            for (problem, own) in self.by_number.get(&words[start]).into_iter().flatten() {
                let fitting = fit_by_number(&words, start, own);
                found.extend(fitting.map(|(fit, span)| (fit, span, *problem)));
            }
        }
        let fit = found.iter().map(|(fit, ..)| *fit).max()?;
        found.retain(|(own, ..)| *own == fit);
        // `sum_digits_2` is named after `sum_digits`, and not after `sum` too.
        let spans = Vec::from_iter(found.iter().map(|(_, span, _)| span.clone()));
        found.retain(|(_, own, _)| {
            !(spans.iter()).any(|it| it != own && it.start <= own.start && own.end <= it.end)
        });
        let mut problems = Vec::from_iter(found.iter().map(|(.., problem)| *problem));
        problems.sort_unstable();
        problems.dedup();
        let span = &found.first()?.1;
        let rest = match span.start {
            0 => &name[places[span.end - 1].end..],
            start => &name[..places[start].start],
        };
        let rest = rest.trim_matches([' ', '_', '-', '.']).to_owned();
        Some(Match {
            fit,
            problems,
            rest,
        })
    }
}

/// Whether some of a name's words can stand for a problem. A bare number may be a version, and a
/// letter an article.
fn is_distinct(words: &[String], places: &[Range<usize>], span: Range<usize>) -> bool {
    let [word] = &words[span.clone()] else {
        return true;
    };
    let at = span.start;
    let follows_number =
        at > 0 && is_number(&words[at - 1]) && places[at - 1].end == places[at].start;
    let is_at_edge = at == 0 || at == words.len() - 1 && !follows_number;
    !is_number(word) && (word.chars().count() > 1 || is_at_edge)
}

/// How `words`, whose word at `at` is the last number of the problem's `own` words, fit it.
fn fit_by_number(words: &[String], at: usize, own: &[String]) -> Option<(Fit, Range<usize>)> {
    let own_at = own.iter().rposition(|word| is_number(word))?;
    let earlier = |words: &[String]| words.iter().rfind(|word| is_number(word)).cloned();
    // `lab2_ex1` is not `lab1_ex1`.
    let numbers = earlier(&words[..at]).zip(earlier(&own[..own_at]));
    if !words[at..].starts_with(&own[own_at..]) || numbers.is_some_and(|(one, other)| one != other)
    {
        return None;
    }
    let end = at + own.len() - own_at;
    let Some(word) = words[..at].last() else {
        return Some((Fit::Number, at..end));
    };
    let is_alike = |own: &String| own.starts_with(word) || word.starts_with(own);
    let fit = match own[..own_at].last() {
        // In `2.1`, either number may be the exercise's.
        _ if is_number(word) && at == 1 => return Some((Fit::Number, at..end)),
        _ if is_number(word) => return None,
        Some(own) if is_alike(own) => Fit::Abbreviation,
        _ if GENERIC.iter().any(|full| full.starts_with(word)) => Fit::Number,
        _ => return None,
    };
    Some((fit, at - 1..end))
}

fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit())
}

/// Words run together, so that `TwoSum`, `two_sum` and `twosum` meet, but not `1_1` and `11`.
fn key(words: &[String]) -> String {
    let marked = |word: &String| match is_number(word) {
        true => format!("{word}."),
        false => word.clone(),
    };
    words.iter().map(marked).collect()
}

/// Where a name's words and numbers lie, and each in lower case or without leading zeros.
fn words(name: &str) -> (Vec<Range<usize>>, Vec<String>) {
    let mut places = Vec::<Range<usize>>::new();
    let mut previous = ' ';
    for (at, letter) in name.char_indices() {
        let continues = previous.is_alphanumeric()
            && previous.is_ascii_digit() == letter.is_ascii_digit()
            && !(previous.is_lowercase() && letter.is_uppercase());
        match places.last_mut().filter(|_| continues) {
            _ if !letter.is_alphanumeric() => {}
            Some(word) => word.end = at + letter.len_utf8(),
            None => places.push(at..at + letter.len_utf8()),
        }
        previous = letter;
    }
    let word = |place: &Range<usize>| match name[place.clone()].trim_start_matches('0') {
        "" => "0".to_owned(),
        word => word.to_lowercase(),
    };
    let words = places.iter().map(word).collect();
    (places, words)
}
