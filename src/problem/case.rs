//! One test case, in a package or in a dataset.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Input, Instance, Problem, ProblemError, Settings};
use crate::model::{Control, Params};
use crate::{files, plain};

#[derive(Debug, Clone, Default)]
pub(crate) struct Case {
    /// In a package, `GROUP/NAME`.
    pub(crate) name: String,
    pub(crate) seed: Option<u64>,
    /// Without a file, the input is generated from the seed; without a seed too, it is empty.
    pub(crate) input: Option<PathBuf>,
    pub(crate) answer: Option<PathBuf>,
    /// `None` for those of its series or problem.
    pub(crate) settings: Option<Arc<Settings>>,
}

impl Case {
    pub(crate) fn stored(name: String, input: PathBuf, answer: Option<PathBuf>) -> Self {
        Self {
            name,
            input: Some(input),
            answer,
            ..Self::default()
        }
    }

    /// The group of a package's case.
    pub(crate) fn group(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(group, _)| group)
    }

    /// Its input as it is stored, or as `problem` generates it for `params`.
    pub(crate) fn bytes(
        &self,
        problem: &Problem,
        params: &Params,
    ) -> Result<Vec<u8>, ProblemError> {
        match (&self.input, self.seed) {
            // A judge error and not an invalid input, so that a resumed run tries again.
            (Some(path), _) => {
                files::read(path).map_err(|error| ProblemError::Judge(error.to_string()))
            }
            (None, Some(seed)) => problem.generator()?.generate(params, seed),
            (None, None) => Ok(Vec::new()),
        }
    }

    /// How its stored answer rejects the reference solver's, if it does. An answer that is compared
    /// with itself passes, however wrong it is.
    pub(crate) fn answer_conflict(
        &self,
        instance: &Instance<'_>,
        control: &Control<'_>,
    ) -> Result<Option<String>, ProblemError> {
        let problem = instance.problem;
        let is_compared = problem.judge.takes_answer() && problem.judge.as_batch().is_some();
        let (Some(_), Some(reference), true) = (&self.answer, &problem.reference, is_compared)
        else {
            return Ok(None);
        };
        let own = instance.check(&reference.answer(instance, control)?)?;
        let cause = plain::brief(&own.message, 300);
        Ok((!own.is_accepted())
            .then(|| format!("its answer and the reference solver's differ: {cause}")))
    }

    /// Reads one of the cases of `problem`'s own package.
    pub(crate) fn load<'a>(&self, problem: &'a Problem) -> Result<Instance<'a>, ProblemError> {
        let input = Input {
            answer: self.answer.as_deref(),
            settings: self.settings.clone(),
            ..Input::default()
        };
        problem.load(self.bytes(problem, &Params::new())?, input)
    }
}
