//! Running solvers over cases, and recording what becomes of each.

mod answers;
mod attempt;
mod entrant;
mod keep;
mod resume;
mod schedule;
pub(crate) mod slurm;
pub(crate) mod stress;

use std::path::PathBuf;

use gradebench_solvers::Control;
use rayon::prelude::*;

pub(crate) use answers::handed_in;
pub(crate) use entrant::Entrant;
pub(crate) use resume::Ledger;

use crate::dataset::{Plan, Series};
use crate::files::{self, FileError};
use crate::model::{LimitChoices, Limits};
use crate::problem::ProblemError;
use crate::process::{CommandError, ProcessError, Sandbox};
use crate::results::{DatasetInfo, Difference, Manifest, ResultsError, SeriesInfo, Shard};

#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    #[error("solver `{solver}`: {source}")]
    Command {
        solver: String,
        source: CommandError,
    },
    #[error("solver `{solver}`: {cause}")]
    Solver { solver: String, cause: String },
    #[error("two solvers are named `{0}`; tell them apart with --solver NAME=COMMAND")]
    SameName(String),
    #[error("{} holds no answers: expected files such as SOLVER/CASE.out", .0.display())]
    NoAnswers(PathBuf),
    #[error("cannot resume {}: {difference}; undo that, or start a new run with another --out", folder.display())]
    Changed {
        folder: PathBuf,
        difference: Difference,
    },
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Slurm(#[from] slurm::SlurmError),
    #[error(transparent)]
    Problem(#[from] ProblemError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error(transparent)]
    Results(#[from] ResultsError),
    #[error(transparent)]
    File(#[from] FileError),
}

/// Everything that decides a run's rows.
pub(crate) struct Grading {
    pub(crate) plan: Plan,
    pub(crate) entrants: Vec<Entrant>,
    /// From the flags; they override those of groups and problems.
    pub(crate) limits: LimitChoices,
    pub(crate) sandbox: Option<Sandbox>,
    pub(crate) keep_outputs: bool,
}

impl Grading {
    /// Refuses solvers that clash with each other or do not fit the problems.
    pub(crate) fn check(&self) -> Result<(), RunError> {
        let mut names = Vec::from_iter(self.entrants.iter().map(Entrant::name));
        names.sort_unstable();
        if let Some([name, _]) = names
            .array_windows()
            .find(|[first, second]| first == second)
        {
            return Err(RunError::SameName((*name).to_owned()));
        }
        let problems = self.plan.problems();
        self.entrants
            .iter()
            .try_for_each(|entrant| entrant.check_against(&problems))
    }

    /// Builds the tables that the built-in solvers need.
    pub(crate) fn prepare_builtins(&self, control: &Control<'_>) -> Result<(), RunError> {
        for options in self.entrants.iter().filter_map(Entrant::builtin_options) {
            for problem in self.plan.problems() {
                problem.prepare(options, control)?;
            }
        }
        Ok(())
    }

    /// Does all that must not count against any solver's time.
    pub(crate) fn prepare(&self, control: &Control<'_>) -> Result<(), RunError> {
        self.prepare_builtins(control)?;
        self.plan
            .problems()
            .iter()
            .for_each(|problem| problem.warm());
        self.entrants
            .par_iter()
            .try_for_each(|entrant| entrant.build(self.sandbox.as_ref(), control))
    }

    fn limits(&self, series: &Series, slow_language: bool) -> Limits {
        let facts = series.problem.facts();
        let factor = if slow_language {
            facts.slow_language_factor
        } else {
            1
        };
        let Limits {
            time,
            memory,
            output,
        } = facts.limits;
        let defaults = Limits {
            time: time * factor,
            memory: memory * u64::from(factor),
            output,
        };
        self.limits.over(series.limits.over(defaults))
    }

    /// The `run.json` of this run, or of one shard of it.
    pub(crate) fn manifest(&self, shard: Option<Shard>) -> Manifest {
        let problems = self.plan.problems();
        let any_slow = self.entrants.iter().any(|entrant| entrant.slow_language);
        let series = self.plan.series().map(|(dataset, series)| SeriesInfo {
            problem: series.problem.facts().name().to_owned(),
            dataset: dataset.to_owned(),
            group: series.group.clone(),
            params: series.params.clone(),
            cases: series.len(),
            fingerprint: files::show_hash(series.fingerprint()),
            limits: self.limits(series, false).into(),
            slow_language_limits: any_slow.then(|| self.limits(series, true).into()),
        });
        let datasets = self.plan.datasets.iter();
        let limits = problems.iter().map(|problem| problem.facts()).map(|facts| {
            (
                facts.name().to_owned(),
                self.limits.over(facts.limits).into(),
            )
        });

        let mut manifest = Manifest::new();
        let cases = shard.unwrap_or(Shard::WHOLE).share(self.plan.len());
        manifest.expected_rows = cases * self.entrants.len() as u64;
        manifest.shard = shard;
        manifest.sandbox = self.sandbox.is_some();
        manifest.datasets = datasets
            .map(|set| DatasetInfo {
                name: set.name.clone(),
                cases: set.len(),
            })
            .collect();
        manifest.problems = problems
            .iter()
            .map(|problem| problem.facts().info.clone())
            .collect();
        manifest.solvers = self
            .entrants
            .iter()
            .map(|entrant| entrant.info.clone())
            .collect();
        manifest.limits = limits.collect();
        manifest.series = series.collect();
        manifest
    }
}
