//! A generator that is a command with placeholders.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use gradebench_generators::{ParamError, Params};

use super::text;
use super::tool::Tool;
use crate::problem::{ProblemError, Resolved};

pub(super) const SEED: &str = "seed";

pub(super) struct Generator {
    tool: Tool,
    /// For each word of the command.
    words: Vec<Word>,
    defaults: Params,
    audit: Mutex<Audit>,
}

/// One word of a command, as text and placeholders.
pub(super) struct Word(Vec<Piece>);

enum Piece {
    Text(String),
    Placeholder(String),
}

/// Checks that a seed always gives the same text. The 1st, 2nd, 4th, 8th... call repeats the call
/// at the check before it, which is long enough ago to catch a generator that reads the clock.
#[derive(Default)]
struct Audit {
    calls: u64,
    witness: Option<(Params, u64, blake3::Hash)>,
    complaint: Option<String>,
}

impl Word {
    /// `{name}` is a placeholder. `{{name}}` is the text `{name}`, and `${name}` stays as it is.
    pub(super) fn parse(word: &str) -> Self {
        let is_name = |name: &str| {
            name.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && name
                    .chars()
                    .all(|letter| letter.is_alphanumeric() || "_-".contains(letter))
        };
        let mut pieces = Vec::new();
        let mut rest = word;
        while let Some((before, after)) = rest.split_once('{') {
            let literal = after
                .strip_prefix('{')
                .and_then(|inner| inner.split_once("}}"));
            let literal = literal.filter(|(name, _)| is_name(name));
            let named = after.split_once('}');
            let named = named.filter(|(name, _)| is_name(name) && !before.ends_with('$'));
            pieces.push(Piece::Text(before.to_owned()));
            let piece;
            (piece, rest) = match (literal, named) {
                (Some((name, rest)), _) => (Piece::Text(format!("{{{name}}}")), rest),
                (_, Some((name, rest))) => (Piece::Placeholder(name.to_owned()), rest),
                _ => (Piece::Text("{".to_owned()), after),
            };
            pieces.push(piece);
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Self(pieces)
    }

    pub(super) fn placeholders(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Placeholder(name) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }

    /// None for a word without braces.
    fn fill(&self, params: &Params, seed: &str) -> Option<String> {
        let pieces = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => text.as_str(),
            Piece::Placeholder(name) => params.get(name).map_or(seed, String::as_str),
        });
        (self.0.len() > 1).then(|| pieces.collect())
    }
}

impl Generator {
    /// Every placeholder must be the seed or have a default.
    pub(super) fn new(tool: Tool, words: Vec<Word>, defaults: Params) -> Self {
        Self {
            tool,
            words,
            defaults,
            audit: Mutex::default(),
        }
    }

    pub(super) fn resolve(&self, given: &Params) -> Result<Resolved, ParamError> {
        if let Some(name) = given.keys().find(|&name| !self.defaults.contains_key(name)) {
            let known = Vec::from_iter(self.defaults.keys().map(String::as_str)).join(", ");
            return Err(ParamError::Unknown {
                name: name.clone(),
                known: if known.is_empty() {
                    "none".to_owned()
                } else {
                    known
                },
            });
        }
        let used: BTreeSet<_> = self.words.iter().flat_map(Word::placeholders).collect();
        let mut names = self.defaults.keys().map(String::as_str).chain([SEED]);
        let warning = names.find(|name| !used.contains(name)).map(|name| {
            format!("the generator's command has no {{{name}}}, so `{name}` changes nothing")
        });
        Ok(Resolved {
            params: self
                .defaults
                .clone()
                .into_iter()
                .chain(given.clone())
                .collect(),
            warning,
        })
    }

    pub(super) fn generate(&self, params: &Params, seed: u64) -> Result<Vec<u8>, ProblemError> {
        let input = self.run(params, seed)?;
        let mut audit = self.audit.lock().unwrap_or_else(PoisonError::into_inner);
        audit.calls += 1;
        if audit.complaint.is_none() && audit.calls.is_power_of_two() {
            let latest = (params.clone(), seed, blake3::hash(&input));
            let (params, seed, hash) = audit.witness.replace(latest.clone()).unwrap_or(latest);
            if blake3::hash(&self.run(&params, seed)?) != hash {
                audit.complaint = Some(format!(
                    "the generator gave different text for the same seed, {seed}; \
                     it must draw everything from {{seed}}"
                ));
            }
        }
        audit
            .complaint
            .clone()
            .map_or(Ok(input), |words| Err(ProblemError::Judge(words)))
    }

    /// Values go in after the command's paths were made absolute, so none is taken for a path.
    fn run(&self, params: &Params, seed: u64) -> Result<Vec<u8>, ProblemError> {
        let (mut tool, seed) = (self.tool.clone(), seed.to_string());
        for (argument, word) in tool.program.argv.iter_mut().zip(&self.words).skip(1) {
            if let Some(filled) = word.fill(params, &seed) {
                *argument = filled.into();
            }
        }
        Ok(text::clean_input(tool.produce(&[])?))
    }

    /// All whole-number parameters grow together from 1, and each stops at its default.
    pub(super) fn ladder(&self, fixed: &Params) -> Vec<Params> {
        let whole = |value: &String| value.parse::<u64>().ok();
        let top = self.defaults.values().filter_map(whole).max().unwrap_or(1);
        let next = |&size: &u64| (size < top).then(|| size.saturating_add((size / 4).max(1)));
        let rung = |size: u64| {
            let sized = self.defaults.iter().filter_map(|(name, value)| {
                Some((name.clone(), whole(value)?.min(size).to_string()))
            });
            sized.chain(fixed.clone()).collect()
        };
        std::iter::successors(Some(1), next).map(rung).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_in_single_braces_is_replaced() {
        let params = Params::from([("n".to_owned(), "{seed}".to_owned())]);
        let fill = |word| Word::parse(word).fill(&params, "7");
        assert_eq!(fill("gen.py"), None);
        assert_eq!(fill("--n={n},{seed}").unwrap(), "--n={seed},7");
        assert_eq!(
            fill("{{n}} ${n} {} {1,2} {{seed} }").unwrap(),
            "{n} ${n} {} {1,2} {7 }"
        );
    }
}
