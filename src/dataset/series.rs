//! A series: the cases of one group that share their parameters.

use std::path::PathBuf;
use std::sync::Arc;

use gradebench_generators::Params;

use super::SEED_BOUND;
use crate::files::{self, first_word};
use crate::model::LimitChoices;
use crate::problem::{Input, Origin, Problem, ProblemError, answer_beside};
use crate::results::compare_names;

pub(crate) struct Series {
    pub(crate) problem: Arc<dyn Problem>,
    pub(crate) group: String,
    /// With the defaults filled in.
    pub(crate) params: Params,
    pub(crate) limits: LimitChoices,
    pub(crate) warning: Option<String>,
    pub(super) cases: Cases,
}

pub(super) enum Cases {
    /// Made as they are needed. Case `n`, from 1, is named by `stem` and `n`.
    Generated {
        stem: String,
        key: [u8; 32],
        count: u64,
    },
    Listed(Vec<Case>),
}

impl Cases {
    pub(super) fn sorted(mut cases: Vec<Case>) -> Self {
        cases.sort_by(|first, second| compare_names(&first.name, &second.name));
        Self::Listed(cases)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) seed: Option<u64>,
    /// Without one, the input is generated from the seed.
    pub(crate) file: Option<PathBuf>,
}

impl Series {
    /// `count` cases for the parameters as they are `written` in a spec.
    pub(crate) fn generated(
        problem: Arc<dyn Problem>,
        dataset_seed: u64,
        group: &str,
        written: &Params,
        count: u64,
    ) -> Result<Self, ProblemError> {
        let resolved = problem.resolve(written)?;
        let key = digest(&dataset_seed.to_string(), group, written).into();
        Ok(Self {
            problem,
            group: group.to_owned(),
            params: resolved.params,
            limits: LimitChoices::default(),
            warning: resolved.warning,
            cases: Cases::Generated {
                stem: stem(group, written),
                key,
                count,
            },
        })
    }

    pub(super) fn listed(problem: Arc<dyn Problem>, group: String, cases: Vec<Case>) -> Self {
        let (params, limits) = Default::default();
        Self {
            problem,
            group,
            params,
            limits,
            warning: None,
            cases: Cases::sorted(cases),
        }
    }

    pub(crate) fn len(&self) -> u64 {
        match &self.cases {
            Cases::Generated { count, .. } => *count,
            Cases::Listed(cases) => cases.len() as u64,
        }
    }

    /// The case at `index`, from 0.
    pub(crate) fn case(&self, index: u64) -> Case {
        match &self.cases {
            Cases::Listed(cases) => cases[index as usize].clone(),
            Cases::Generated { stem, key, .. } => {
                let hash = blake3::keyed_hash(key, &index.to_le_bytes());
                let seed = Some(first_word(hash) % SEED_BOUND);
                Case {
                    name: format!("{stem}-{:04}", index + 1),
                    seed,
                    file: None,
                }
            }
        }
    }

    /// A hash of the cases' names and seeds.
    pub(crate) fn fingerprint(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        match &self.cases {
            Cases::Generated { key, count, .. } => {
                hasher.update(key).update(&count.to_le_bytes());
            }
            Cases::Listed(cases) => {
                for case in cases {
                    hasher.update(format!("{}\0{:?}\0", case.name, case.seed).as_bytes());
                }
            }
        }
        hasher.finalize()
    }

    /// Reads or generates a case's input.
    pub(crate) fn input<'a>(&self, case: &'a Case) -> Result<Input<'a>, ProblemError> {
        let (bytes, origin) = match &case.file {
            Some(path) => {
                let unreadable =
                    |error: files::FileError| ProblemError::Malformed(error.to_string());
                (files::read(path).map_err(unreadable)?, Origin::File(path))
            }
            None => {
                let seed = case.seed.unwrap_or_default();
                (
                    self.problem.generate(&self.params, seed)?,
                    Origin::Generator,
                )
            }
        };
        Ok(Input {
            bytes,
            origin,
            strict: false,
        })
    }

    /// A digest of the files that decide how a case is judged; 0 if none can be read.
    pub(crate) fn files_digest(&self, case: &Case) -> u64 {
        let Some(input) = &case.file else { return 0 };
        // The built-in checkers need no reference answer.
        let answer = self
            .problem
            .facts()
            .folder
            .as_ref()
            .and_then(|_| answer_beside(input));
        files::digest(input) ^ answer.map_or(0, |answer| files::digest(&answer).rotate_left(1))
    }
}

/// Seeds follow from this, so it can never change.
fn digest(seed: &str, group: &str, written: &Params) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    let params = written
        .iter()
        .flat_map(|(name, value)| [name.as_str(), value]);
    for part in [seed, group].into_iter().chain(params) {
        hasher
            .update(&(part.len() as u64).to_le_bytes())
            .update(part.as_bytes());
    }
    hasher.finalize()
}

/// The start of a generated case's name, such as `boards-cols8-letters4-rows8`.
///
/// It depends on nothing else in the spec, so a case keeps its name as the spec grows.
fn stem(group: &str, written: &Params) -> String {
    const MOST_CHARS: usize = 100;

    let mut wanted = group.to_owned();
    for (name, value) in written {
        let joint = if value.starts_with(|first: char| first.is_ascii_digit()) {
            ""
        } else {
            "_"
        };
        wanted += &format!("-{name}{joint}{value}");
    }
    let harmless = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    let letters = wanted.chars().take(MOST_CHARS);
    let stem = String::from_iter(letters.map(|letter| if harmless(letter) { letter } else { '_' }));
    let lead = if stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
        ""
    } else {
        "case-"
    };
    if stem == wanted {
        format!("{lead}{stem}")
    } else {
        format!("{lead}{stem}-{}", &digest("", group, written).to_hex()[..8])
    }
}
