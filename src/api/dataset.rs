//! The cases of a run, as a user of the library names them.

use std::fmt::Display;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::Error;
use crate::dataset::{self, Opener, Series};
use crate::formats::Registry;
use crate::model::Params;
use crate::problem::Problem;

/// Some cases. Nothing is read or generated until they are run.
#[derive(Clone)]
#[must_use]
pub struct Dataset {
    source: Source,
    params: Params,
    pub(super) problem: Option<Arc<Problem>>,
}

#[derive(Clone)]
enum Source {
    Seeds(Range<u64>),
    Path(PathBuf),
}

impl Dataset {
    /// A case for each seed, from the problem's generator.
    pub fn seeds(problem: &Arc<Problem>, seeds: Range<u64>) -> Self {
        Self::new(Source::Seeds(seeds)).problem(problem)
    }

    /// Whatever `gradebench run` takes: a spec, a folder of tests, a package, or a built-in name
    /// such as `smoke`.
    pub fn open(path: impl Into<PathBuf>) -> Self {
        Self::new(Source::Path(path.into()))
    }

    fn new(source: Source) -> Self {
        Self {
            source,
            params: Params::new(),
            problem: None,
        }
    }

    /// Sets a parameter of the generator, for a dataset of seeds.
    pub fn param(mut self, name: &str, value: impl Display) -> Self {
        self.params.insert(name.to_owned(), value.to_string());
        self
    }

    /// As `--problem`: the problem of plain files, and the one whose cases are taken from a spec.
    pub fn problem(mut self, problem: &Arc<Problem>) -> Self {
        self.problem = Some(problem.clone());
        self
    }

    /// Whether it may name a problem whose judge or generator is a program.
    pub(super) fn may_start_programs(&self) -> bool {
        matches!(self.source, Source::Path(_))
    }

    /// Finds its cases. `registry` must know its problem.
    pub(super) fn resolve(
        &self,
        registry: Registry,
    ) -> Result<(dataset::Dataset, Registry), Error> {
        let refuse = |message: &str| Error::Dataset(message.to_owned());
        let name = self.problem.as_ref().map(|problem| problem.name());
        let mut opener = Opener::new(name, registry)?;
        let dataset = match (&self.source, &self.problem) {
            (Source::Seeds(seeds), Some(problem)) if !seeds.is_empty() => {
                let seeds = format!("{}-{}", seeds.start, seeds.end - 1).parse();
                let seeds = seeds.map_err(|error| Error::Dataset(format!("{error}")))?;
                let series = Series::seeded(problem.clone(), "", &self.params, &seeds)?;
                let params = self.params.iter();
                let params = params.map(|(name, value)| format!("-{name}={value}"));
                let name = problem.name().to_owned() + &String::from_iter(params);
                dataset::Dataset::of(&name, series)
            }
            (Source::Seeds(_), _) => return Err(refuse("the range of seeds is empty")),
            (Source::Path(_), _) if !self.params.is_empty() => {
                return Err(refuse("only a dataset of seeds takes parameters"));
            }
            (Source::Path(path), _) => {
                let path = path.to_str();
                opener.open(path.ok_or_else(|| refuse("a dataset's path must be UTF-8"))?)?
            }
        };
        Ok((dataset, opener.registry))
    }
}
