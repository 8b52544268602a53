//! A series: the cases of one group that share their parameters.

use std::fmt::Write;
use std::sync::Arc;

use super::groups::GroupKeys;
use super::{DatasetError, SEED_BOUND, Seeds};
use crate::model::{Digest, LimitChoices, Params};
use crate::problem::judge::NamedFiles;
use crate::problem::{Case, Input, Instance, Problem, ProblemError, Settings};
use crate::results::compare_names;

pub(crate) struct Series {
    pub(crate) problem: Arc<Problem>,
    pub(crate) group: String,
    /// With the defaults filled in.
    pub(crate) params: Params,
    pub(crate) limits: LimitChoices,
    /// For its cases that have none of their own.
    pub(crate) settings: Arc<Settings>,
    pub(crate) keys: GroupKeys,
    pub(crate) warning: Option<String>,
    pub(super) cases: Cases,
}

pub(super) enum Cases {
    /// Made as they are needed, and named by `prefix` and a number that counts from `first`.
    Numbered {
        prefix: String,
        first: u64,
        count: u64,
        /// What the seeds are drawn with. Without it, a case's number is its seed.
        key: Option<[u8; 32]>,
    },
    Listed(Vec<Case>),
}

impl Cases {
    pub(super) fn sorted(mut cases: Vec<Case>) -> Self {
        cases.sort_by(|first, second| compare_names(&first.name, &second.name));
        Self::Listed(cases)
    }
}

fn generated_case(prefix: &str, number: u64, seed: u64) -> Case {
    let mut name = String::with_capacity(prefix.len() + 8);
    let _ = write!(name, "{prefix}{number:04}");
    Case {
        name,
        seed: Some(seed),
        ..Case::default()
    }
}

impl Series {
    /// `count` cases for the parameters as they are `written` in a spec.
    pub(crate) fn generated(
        problem: Arc<Problem>,
        dataset_seed: u64,
        group: &str,
        written: &Params,
        count: u64,
    ) -> Result<Self, ProblemError> {
        let key = Some(digest(&dataset_seed.to_string(), group, written).into());
        let cases = Cases::Numbered {
            prefix: stem(group, written) + "-",
            first: 1,
            count,
            key,
        };
        Self::resolved(problem, group, written, cases)
    }

    /// A case for each of the generator's own `seeds`.
    pub(crate) fn seeded(
        problem: Arc<Problem>,
        group: &str,
        written: &Params,
        seeds: &Seeds,
    ) -> Result<Self, ProblemError> {
        let prefix = if group.is_empty() {
            String::new()
        } else {
            stem(group, written) + "-seed"
        };
        let cases = match seeds.ranges() {
            [range] => Cases::Numbered {
                prefix,
                first: *range.start(),
                count: range.end() - range.start() + 1,
                key: None,
            },
            ranges => Cases::sorted(
                ranges
                    .iter()
                    .cloned()
                    .flatten()
                    .map(|seed| generated_case(&prefix, seed, seed))
                    .collect(),
            ),
        };
        Self::resolved(problem, group, written, cases)
    }

    fn resolved(
        problem: Arc<Problem>,
        group: &str,
        written: &Params,
        cases: Cases,
    ) -> Result<Self, ProblemError> {
        let resolved = problem.generator()?.resolve(written)?;
        Ok(Self {
            params: resolved.params,
            warning: resolved.warning,
            cases,
            ..Self::listed(problem, group, Vec::new())
        })
    }

    pub(super) fn listed(problem: Arc<Problem>, group: &str, cases: Vec<Case>) -> Self {
        Self {
            settings: problem.settings.clone(),
            problem,
            group: group.to_owned(),
            params: Params::new(),
            limits: LimitChoices::default(),
            keys: GroupKeys::default(),
            warning: None,
            cases: Cases::sorted(cases),
        }
    }

    /// Has its inputs validated with `args`, which are split as a shell would.
    pub(super) fn set_validator_args(&mut self, args: &str) -> Result<(), ProblemError> {
        let refusal = |what: &str| ProblemError::Unsupported(format!("`validator_args` {what}"));
        let args =
            shlex::split(args).ok_or_else(|| refusal("has a quotation mark that is not closed"))?;
        if !args.is_empty() {
            if self.problem.validators.is_empty() {
                return Err(refusal("needs a problem with a validator"));
            }
            self.problem
                .validators
                .iter()
                .try_for_each(|validator| validator.check_args(&args))?;
            Arc::make_mut(&mut self.settings).validator_args = args;
        }
        Ok(())
    }

    /// Has solvers use the files that `names` has, in place of their streams or the problem's files.
    pub(super) fn set_named_files(&mut self, names: &NamedFiles) -> Result<(), DatasetError> {
        if self.problem.judge.as_batch().is_none() {
            return Err(DatasetError::NamedFiles(self.problem.name().to_owned()));
        }
        let cases = match &mut self.cases {
            Cases::Listed(cases) => &mut cases[..],
            Cases::Numbered { .. } => &mut [],
        };
        let own = cases.iter_mut().flat_map(|case| &mut case.settings);
        for settings in own.chain([&mut self.settings]) {
            let files = &mut Arc::make_mut(settings).named_files;
            files.input = names.input.clone().or(files.input.take());
            files.output = names.output.clone().or(files.output.take());
        }
        Ok(())
    }

    pub(crate) fn len(&self) -> u64 {
        match &self.cases {
            Cases::Numbered { count, .. } => *count,
            Cases::Listed(cases) => cases.len() as u64,
        }
    }

    /// Its cases, unless they are made as they are needed.
    pub(crate) fn stored_cases(&self) -> &[Case] {
        match &self.cases {
            Cases::Numbered { .. } => &[],
            Cases::Listed(cases) => cases,
        }
    }

    /// The case at `index`, from 0.
    pub(crate) fn case(&self, index: u64) -> Case {
        match &self.cases {
            Cases::Listed(cases) => cases[index as usize].clone(),
            Cases::Numbered {
                prefix, first, key, ..
            } => {
                let drawn = key.map(|key| {
                    Digest::from(blake3::keyed_hash(&key, &index.to_le_bytes())).0 % SEED_BOUND
                });
                generated_case(prefix, first + index, drawn.unwrap_or(first + index))
            }
        }
    }

    /// A hash of the cases' names and seeds.
    pub(crate) fn fingerprint(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        match &self.cases {
            Cases::Numbered {
                key, first, count, ..
            } => {
                hasher
                    .update(key.as_ref().map_or(&first.to_le_bytes(), |key| key))
                    .update(&count.to_le_bytes());
            }
            Cases::Listed(cases) => {
                for case in cases {
                    hasher.update(format!("{}\0{:?}\0", case.name, case.seed).as_bytes());
                }
            }
        }
        hasher.finalize()
    }

    pub(crate) fn settings<'a>(&'a self, case: &'a Case) -> &'a Arc<Settings> {
        case.settings.as_ref().unwrap_or(&self.settings)
    }

    /// A case's input as it is stored or generated.
    pub(crate) fn bytes(&self, case: &Case) -> Result<Vec<u8>, ProblemError> {
        case.bytes(&self.problem, &self.params)
    }

    pub(crate) fn load(&self, case: &Case) -> Result<Instance<'_>, ProblemError> {
        self.instance(case, self.bytes(case)?)
    }

    /// As [`Self::load`], with the case's [`Self::bytes`] at hand.
    pub(crate) fn instance(
        &self,
        case: &Case,
        bytes: Vec<u8>,
    ) -> Result<Instance<'_>, ProblemError> {
        let settings = self.settings(case);
        let input = Input {
            answer: case.answer.as_deref(),
            seed: case.seed,
            settings: (!Arc::ptr_eq(settings, &self.problem.settings)).then(|| settings.clone()),
            generated: case.input.is_none(),
            strict: false,
        };
        self.problem.load(bytes, input)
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
