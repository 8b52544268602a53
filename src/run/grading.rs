//! Everything that decides a run's rows.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::policy::InOrder;
use super::scope::Scope;
use super::solution::Solution;
use super::{Config, Policy, RunError, Solver};
use crate::dataset::{Plan, Series};
use crate::executor::Executor;
use crate::model::{Clock, Control, Limits, Measure};
use crate::problem::{Problem, Reference};
use crate::results::{DatasetInfo, GroupTree, Manifest, Revision, SeriesInfo, Shard};
use crate::{files, plain, process};

pub(crate) struct Grading {
    pub(crate) config: Config,
    pub(crate) plan: Plan,
    pub(crate) solvers: Vec<Solver>,
    pub(crate) executor: Executor,
    /// By problem, where it follows from the jury's submissions.
    pub(crate) time_limits: HashMap<String, Duration>,
    pub(crate) warnings: Vec<String>,
    /// The solvers that are meant to time out. After a few times, they are graded lazily.
    pub(crate) too_slow: Vec<usize>,
    /// How many attempts each row sums up.
    pub(crate) repeat: u32,
    pub(super) scope: Scope,
    pub(crate) revision: Option<Revision>,
    /// Whether the run is one version among others, whose accepted cases are worth a look too.
    pub(crate) is_tuning: bool,
}

impl Grading {
    /// What chooses the attempts of the whole run, or of one shard.
    pub(super) fn policy(&self, shard: Shard) -> Box<dyn Policy + '_> {
        match self.config.lazy || !self.too_slow.is_empty() {
            true => Box::new(super::lazy::Lazy::new(self, shard)),
            false => Box::new(InOrder::new(self, shard)),
        }
    }

    /// The clock that solvers are ranked by, if time is the measure of some problem.
    pub(crate) fn clock(&self) -> Option<Clock> {
        let is_timed = |problem: &Problem| {
            self.config.measure.unwrap_or(problem.info.measure) == Measure::Time
        };
        (self.plan.problems().into_iter().any(is_timed))
            .then(|| self.config.clock.unwrap_or_default())
    }

    /// How many workers the run takes, where the user has `asked` for a number or not.
    pub(crate) fn workers(&self, asked: Option<usize>, control: &Control<'_>) -> usize {
        match self.clock() {
            None => asked.unwrap_or_else(crate::cores),
            Some(Clock::Wall) => asked.unwrap_or(1),
            Some(Clock::Cpu) => {
                let cores = process::physical_cores().len().clamp(1, crate::cores());
                if asked > Some(cores) {
                    control.notice(format!(
                        "timing with {}: each needs a physical core",
                        plain::counted(cores as u64, "job")
                    ));
                }
                asked.unwrap_or(cores).min(cores)
            }
        }
    }

    /// Builds what the problems' own solvers need.
    pub(crate) fn prepare_builtins(&self, control: &Control<'_>) -> Result<(), RunError> {
        for flags in self.solvers.iter().filter_map(Solver::builtin_flags) {
            for problem in self.plan.problems() {
                problem.reference()?.prepare(flags, control)?;
                if let Reference::InProcess(solver) = problem.reference()? {
                    solver.warm();
                }
            }
        }
        Ok(())
    }

    /// Fails if this machine lacks a tool for some solvers, which then have no rows.
    pub(crate) fn require_languages(&self) -> Result<(), RunError> {
        let mut lacking: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (solver, cause) in self
            .solvers
            .iter()
            .filter_map(|solver| Some((solver, solver.unavailable()?)))
        {
            lacking.entry(cause).or_default().push(solver.name());
        }
        let lines = lacking
            .iter()
            .map(|(cause, names)| format!("{cause}; not graded: {}", plain::some_of(names)));
        match Vec::from_iter(lines).join("\n") {
            message if message.is_empty() => Ok(()),
            message => Err(RunError::Unavailable(message)),
        }
    }

    pub(super) fn confines(&self, solution: &Solution) -> bool {
        self.config.sandbox
            || solution
                .trust()
                .is_some_and(|trust| self.executor.confines(trust))
    }

    fn problem_limits(&self, problem: &Problem) -> Limits {
        let time = self.time_limits.get(problem.name()).copied();
        Limits {
            time: time.unwrap_or(problem.limits.time),
            ..problem.limits
        }
    }

    pub(crate) fn limits(&self, series: &Series, slow_language: bool) -> Limits {
        let factor = if slow_language {
            series.problem.slow_language_factor
        } else {
            1
        };
        let own = self.problem_limits(&series.problem);
        let defaults = Limits {
            time: own.time * factor,
            memory: own.memory * u64::from(factor),
            ..own
        };
        self.config.limits().over(series.limits.over(defaults))
    }

    /// The `run.json` of this run, or of one shard of it.
    pub(crate) fn manifest(&self, shard: Option<Shard>) -> Manifest {
        let problems = self.plan.problems();
        let solutions = || self.solvers.iter().flat_map(Solver::solutions);
        let any_slow = !self.scope.is_whole() || solutions().any(Solution::is_slow);
        let series = self.plan.series().map(|(dataset, series)| SeriesInfo {
            problem: series.problem.name().to_owned(),
            dataset: dataset.to_owned(),
            group: series.group.clone(),
            params: series.params.clone(),
            cases: series.len(),
            fingerprint: files::show_hash(series.fingerprint()),
            limits: self.limits(series, false).into(),
            slow_language_limits: any_slow.then(|| self.limits(series, true).into()),
        });
        let limits = problems.iter().map(|problem| {
            (
                problem.name().to_owned(),
                self.config
                    .limits()
                    .over(self.problem_limits(problem))
                    .into(),
            )
        });
        let mut manifest = Manifest::new();
        for dataset in &self.plan.datasets {
            manifest.datasets.push(DatasetInfo {
                name: dataset.name.clone(),
                cases: dataset.len(),
            });
            let trees = dataset.groups.iter().cloned();
            manifest
                .groups
                .extend(trees.map(|(problem, root)| GroupTree {
                    dataset: dataset.name.clone(),
                    problem,
                    root,
                    narrowed: dataset.narrowed,
                }));
        }
        manifest.expected_rows =
            shard.unwrap_or(Shard::WHOLE).share(self.plan.len()) * self.solvers.len() as u64;
        manifest.shard = shard;
        manifest.sandbox = solutions().any(|solution| self.confines(solution));
        manifest.repeat = self.repeat;
        manifest.pass_at.clone_from(&self.config.pass_at);
        manifest.measure = self.config.measure;
        manifest.clock = self.config.clock.unwrap_or_default();
        manifest.problems = problems
            .iter()
            .map(|problem| problem.info.clone())
            .collect();
        manifest.solvers = self
            .solvers
            .iter()
            .map(|solver| solver.info.clone())
            .collect();
        manifest.limits = limits.collect();
        manifest.series = series.collect();
        manifest.warnings.clone_from(&self.warnings);
        manifest.note.clone_from(&self.config.note);
        manifest.git.clone_from(&self.revision);
        manifest.config = self.config.to_json();
        manifest
    }
}
