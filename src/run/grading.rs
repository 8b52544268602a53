//! Everything that decides a run's rows.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use super::policy::InOrder;
use super::race::{Baseline, Racing};
use super::{Config, Policy, RunError, Solver};
use crate::dataset::{Plan, PlannedCase, Series};
use crate::executor::Executor;
use crate::model::{Control, Digest, Fingerprints, Judgement, Limits};
use crate::problem::{Conditions, Instance, Problem, Reference, Trace};
use crate::results::{DatasetInfo, GroupTree, Manifest, Revision, SeriesInfo, Shard};
use crate::{files, plain};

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
    pub(super) baseline: Option<Baseline>,
    pub(crate) revision: Option<Revision>,
    /// Whether the run is one version among others, whose accepted cases are worth a look too.
    pub(crate) is_tuning: bool,
}

impl Grading {
    /// What chooses the attempts of the whole run, or of one shard.
    pub(crate) fn policy(&self, shard: Shard) -> Result<Box<dyn Policy + '_>, RunError> {
        if let Some(racing) = Racing::of(self) {
            return Ok(Box::new(racing));
        }
        if self.config.lazy || !self.too_slow.is_empty() {
            return Ok(Box::new(super::lazy::Lazy::new(self, shard)));
        }
        Ok(Box::new(InOrder::new(self, shard)))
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

    /// Does all that must not count against the time of the solvers that `are_wanted`.
    pub(crate) fn prepare(
        &self,
        are_wanted: &[bool],
        control: &Control<'_>,
    ) -> Result<(), RunError> {
        self.prepare_builtins(control)?;
        let wanted = self
            .solvers
            .par_iter()
            .zip(are_wanted)
            .with_max_len(1)
            .filter(|(_, is_wanted)| **is_wanted);
        wanted.try_for_each(|(solver, _)| solver.build(&self.executor, control))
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

    /// Tries a solver on an input outside the run's rows.
    pub(crate) fn attempt(
        &self,
        solver: &Solver,
        instance: &Instance<'_>,
        conditions: Conditions<'_>,
    ) -> Result<(Judgement, Trace), RunError> {
        let (judgement, trace) = solver.attempt(instance, None, conditions)?;
        Ok((instance.settings.score_rule.apply(judgement), trace))
    }

    fn confines(&self, solver: &Solver) -> bool {
        self.config.sandbox
            || solver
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
        let any_slow = self.solvers.iter().any(|solver| solver.slow_language);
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
        manifest.sandbox = self.solvers.iter().any(|solver| self.confines(solver));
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

/// Works out what rows rest on, hashing only once what many share.
pub(crate) struct Fingerprinter<'a> {
    grading: &'a Grading,
    /// By the address of a case's settings.
    settings: HashMap<usize, Digest>,
    /// For each series, in a fast and in a slow language, without and with the sandbox.
    limits: Vec<[[Digest; 2]; 2]>,
}

impl<'a> Fingerprinter<'a> {
    pub(crate) fn new(grading: &'a Grading) -> Self {
        let (mut settings, mut limits) = (HashMap::new(), Vec::new());
        for (_, series) in grading.plan.series() {
            let own = series
                .stored_cases()
                .iter()
                .filter_map(|case| case.settings.as_ref());
            for one in own.chain([&series.settings]) {
                settings
                    .entry(Arc::as_ptr(one).addr())
                    .or_insert_with(|| Digest::of(&(series.problem.info.judge, one.digest())));
            }
            limits.push([false, true].map(|slow| {
                [false, true].map(|confined| Digest::of(&(grading.limits(series, slow), confined)))
            }));
        }
        Self {
            grading,
            settings,
            limits,
        }
    }

    /// The parts that all solvers share.
    pub(crate) fn of_case(
        &self,
        PlannedCase { series, case, .. }: &PlannedCase<'_>,
    ) -> Fingerprints {
        let problem = &series.problem;
        let answer = || match &case.answer {
            Some(answer) => Some(files::digest(answer)),
            None => problem.reference.as_ref().map(Reference::digest),
        };
        Fingerprints {
            input: case.input.as_deref().map(files::digest).unwrap_or_default(),
            answer: problem
                .judge
                .takes_answer()
                .then(answer)
                .flatten()
                .unwrap_or_default(),
            judge: self.settings[&Arc::as_ptr(series.settings(case)).addr()],
            ..Fingerprints::default()
        }
    }

    pub(crate) fn of_row(
        &self,
        planned: &PlannedCase<'_>,
        of_case: Fingerprints,
        solver: usize,
    ) -> Fingerprints {
        let solver = &self.grading.solvers[solver];
        Fingerprints {
            solver: solver.digest(planned),
            limits: self.limits[planned.series_number][usize::from(solver.slow_language)]
                [usize::from(self.grading.confines(solver))],
            ..of_case
        }
    }
}
