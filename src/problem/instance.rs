//! One input of a problem, with all that decides how it is judged.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::judge::NamedFiles;
use super::{Attempt, Conditions, Parsed, Problem, ProblemError, Reading, Solver, Trace, text};
use crate::executor;
use crate::files::{self, Source};
use crate::model::{Control, Digest, Judgement, Measures, ScoreRule};
use crate::picture::Picture;

/// What may differ from one case of a problem to the next.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Settings {
    pub(crate) score_rule: ScoreRule,
    pub(crate) validator_args: Vec<String>,
    /// In place of `validator_args`, for the validators of these names.
    pub(crate) named_validator_args: BTreeMap<String, Vec<String>>,
    pub(crate) checker_args: Vec<String>,
    pub(crate) solver_args: Vec<String>,
    /// Put in the solver's working folder. A folder stands for its contents.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) named_files: NamedFiles,
}

impl Settings {
    /// Each of [`Self::files`] at any depth, with its name in the solver's working folder.
    pub(crate) fn working_files(&self) -> std::io::Result<Vec<(String, PathBuf)>> {
        let mut found = Vec::new();
        for top in &self.files {
            for path in files::list_deep(top)? {
                let name = match path.strip_prefix(top) {
                    Ok(inner) if path != *top => inner.display().to_string(),
                    _ => files::name_of(&path),
                };
                found.push((name, path));
            }
        }
        Ok(found)
    }

    /// Equal for cases on which a solver and the checker do the same, given the same input.
    pub(crate) fn attempt_digest(&self) -> Digest {
        let files = self.working_files().unwrap_or_default().into_iter();
        let files = Vec::from_iter(files.map(|(name, path)| (name, files::digest(&path))));
        let digest = Digest::of(&(&self.checker_args, &self.solver_args, files));
        match self.named_files.is_empty() {
            true => digest,
            false => Digest::of(&(digest, &self.named_files)),
        }
    }

    pub(crate) fn digest(&self) -> Digest {
        let validators = (&self.validator_args, &self.named_validator_args);
        Digest::of(&(self.attempt_digest(), self.score_rule, validators))
    }
}

/// Where an input comes from, and what goes with it.
#[derive(Clone, Default)]
pub(crate) struct Input<'a> {
    /// The reference answer's file.
    pub(crate) answer: Option<&'a Path>,
    pub(crate) seed: Option<u64>,
    /// None for the problem's own.
    pub(crate) settings: Option<Arc<Settings>>,
    /// Whether the problem's generator has just made it, so that it is in the clean form.
    pub(crate) generated: bool,
    /// Whether the contest's bounds and exact layout are required.
    pub(crate) strict: bool,
}

pub(crate) struct Instance<'a> {
    pub(crate) problem: &'a Problem,
    /// The problem's own are borrowed, since workers would contend for their reference count.
    pub(crate) settings: Cow<'a, Arc<Settings>>,
    pub(crate) seed: Option<u64>,
    pub(crate) strict: bool,
    parsed: Option<Box<Parsed>>,
    /// A parsed input's is made only if it is asked for.
    text: OnceLock<Vec<u8>>,
    answer_file: Option<PathBuf>,
    /// Read or made once, for all solvers; or the judge error that stands in its place.
    answer: Mutex<Option<Result<Arc<[u8]>, String>>>,
}

impl Problem {
    /// Reads an input, without deciding whether it is valid.
    pub(crate) fn load(
        &self,
        bytes: Vec<u8>,
        input: Input<'_>,
    ) -> Result<Instance<'_>, ProblemError> {
        let is_exact = input.generated || input.strict;
        let (parsed, text) = match &self.reading {
            Reading::Parsed(parser) => (Some(parser.parse(&bytes)?), is_exact.then_some(bytes)),
            Reading::Cleaned if !is_exact => (None, Some(text::clean_input(bytes))),
            Reading::Cleaned | Reading::Verbatim => (None, Some(bytes)),
        };
        Ok(self.instance(parsed, text, input))
    }

    /// As [`Self::load`], holding no more of a large file than it must.
    pub(crate) fn read(
        &self,
        source: Source,
        input: Input<'_>,
    ) -> Result<Instance<'_>, ProblemError> {
        match &self.reading {
            Reading::Parsed(parser) if !input.strict => {
                Ok(self.instance(Some(parser.read(source)?), None, input))
            }
            _ => self.load(source.read_all()?, input),
        }
    }

    /// The input for resolved parameters and a seed.
    pub(crate) fn generate(
        &self,
        params: &crate::model::Params,
        seed: u64,
    ) -> Result<Instance<'_>, ProblemError> {
        let input = Input {
            seed: Some(seed),
            generated: true,
            ..Input::default()
        };
        self.load(self.generator()?.generate(params, seed)?, input)
    }

    fn instance(
        &self,
        parsed: Option<Box<Parsed>>,
        text: Option<Vec<u8>>,
        input: Input<'_>,
    ) -> Instance<'_> {
        Instance {
            problem: self,
            settings: (input.settings).map_or(Cow::Borrowed(&self.settings), Cow::Owned),
            seed: input.seed,
            strict: input.strict,
            parsed,
            text: text.map_or_else(OnceLock::new, OnceLock::from),
            answer_file: input.answer.map(Path::to_owned),
            answer: Mutex::new(None),
        }
    }
}

impl Instance<'_> {
    /// What solvers are given.
    pub(crate) fn text(&self) -> &[u8] {
        self.text.get_or_init(|| match &self.problem.reading {
            Reading::Parsed(parser) => parser.text(self),
            Reading::Verbatim | Reading::Cleaned => Vec::new(),
        })
    }

    /// All that a tool's work on this input depends on, besides the tool.
    pub(crate) fn cache_key(&self) -> ([u8; 32], Digest) {
        (blake3::hash(self.text()).into(), self.settings.digest())
    }

    /// The hash by which earlier releases' runs know this input, where that is not of [`Self::text`].
    pub(crate) fn former_hash(&self) -> Option<blake3::Hash> {
        let former = match &self.problem.reading {
            Reading::Parsed(parser) => parser.former_text(self).map(Into::into),
            Reading::Verbatim | Reading::Cleaned => Some(text::canonical(self.text())),
        };
        former
            .filter(|former| **former != *self.text())
            .map(|former| blake3::hash(&former))
    }

    /// What the problem's parser made of the input.
    pub(crate) fn parsed<T: 'static>(&self) -> &T {
        let parsed = self
            .parsed
            .as_ref()
            .and_then(|parsed| parsed.downcast_ref());
        parsed.expect("a problem's parts agree on the type of its inputs")
    }

    /// Whether the input is well formed and possible. It is asked once, for all solvers alike.
    pub(crate) fn validate(&self) -> Result<(), ProblemError> {
        self.problem
            .validators
            .iter()
            .try_for_each(|validator| validator.validate(self))
    }

    /// What is measured of the input itself.
    pub(crate) fn measures(&self) -> Measures {
        if let Reading::Parsed(parser) = &self.problem.reading {
            return parser.measures(self);
        }
        let tokens = self
            .text()
            .split(u8::is_ascii_whitespace)
            .filter(|token| !token.is_empty());
        let numbers = tokens.map_while(|token| text::number(token).and(str::from_utf8(token).ok()));
        let features = self
            .problem
            .info
            .features
            .iter()
            .zip(numbers.filter(|number| number.len() <= 40));
        features
            .map(|(name, value)| (format!("param_{name}").into(), value.to_owned()))
            .collect()
    }

    pub(crate) fn picture(&self, output: Option<&[u8]>) -> Option<Picture> {
        self.problem.drawer.as_ref()?(self, output)
    }

    pub(crate) fn has_answer(&self) -> bool {
        self.answer_file.is_some() || self.problem.reference.is_some()
    }

    /// The reference answer: the case's own, or else the reference solver's. Empty without either.
    pub(crate) fn answer(&self) -> Result<Arc<[u8]>, ProblemError> {
        self.answer_under(&Control::default())
    }

    /// As [`Self::answer`], where `control` can stop a built-in solver.
    pub(crate) fn answer_under(&self, control: &Control<'_>) -> Result<Arc<[u8]>, ProblemError> {
        let mut known = crate::lock(&self.answer);
        let answer = match &*known {
            Some(answer) => answer,
            None => known.insert(match self.find_answer(control) {
                Ok(bytes) if matches!(self.problem.reading, Reading::Verbatim) => Ok(bytes.into()),
                Ok(bytes) => Ok(text::clean_input(bytes).into()),
                Err(error @ (ProblemError::Judge(_) | ProblemError::File(_))) => {
                    Err(error.to_string())
                }
                Err(error) => return Err(error),
            }),
        };
        answer.clone().map_err(ProblemError::Judge)
    }

    /// The reference answer, if the judge has asked for it.
    pub(crate) fn known_answer(&self) -> Option<Arc<[u8]>> {
        crate::lock(&self.answer)
            .clone()?
            .ok()
            .filter(|_| self.has_answer())
    }

    fn find_answer(&self, control: &Control<'_>) -> Result<Vec<u8>, ProblemError> {
        match (&self.answer_file, &self.problem.reference) {
            (Some(file), _) => Ok(files::read(file)?),
            (None, Some(reference)) if self.problem.judge.as_batch().is_some() => {
                reference.answer(self, control)
            }
            (None, _) => Ok(Vec::new()),
        }
    }

    /// Has the judge try `solver`. The score is as the checker stated it: see [`ScoreRule::apply`].
    pub(crate) fn attempt(
        &self,
        solver: Solver<'_>,
        conditions: Conditions<'_>,
    ) -> Result<(Judgement, Trace), ProblemError> {
        let once = || {
            let mut attempt = Attempt::new(solver, conditions);
            let judged = self.problem.judge.judge(self, &mut attempt);
            let mut judgement = judged.or_else(ProblemError::into_judgement)?;
            judgement.measures.append(&mut attempt.trace.measures);
            Ok((judgement, attempt.trace))
        };
        match solver {
            Solver::Output(_) => once(),
            _ => executor::timed(once, |tried| {
                tried.as_ref().is_ok_and(|(_, trace)| trace.narrow_miss)
            }),
        }
    }

    /// Judges and scores an output.
    pub(crate) fn check(&self, output: &[u8]) -> Result<Judgement, ProblemError> {
        let (judgement, _) = self.attempt(
            Solver::Output(output),
            Conditions::new(self.problem.limits, &Control::default()),
        )?;
        Ok(self.settings.score_rule.apply(judgement))
    }

    /// As [`Self::check`] for a file of any size, unless the input itself is at fault.
    pub(crate) fn check_file(&self, output: Source) -> Result<Judgement, ProblemError> {
        let checked = self.problem.judge.check_file(self, output);
        let is_accepted = checked.as_ref().is_ok_and(Judgement::is_accepted);
        let validators = self.problem.validators.iter();
        let mut needed =
            validators.filter(|validator| !(is_accepted && validator.follows_from_acceptance()));
        needed.try_for_each(|validator| validator.validate(self))?;
        Ok(self.settings.score_rule.apply(checked?))
    }
}
