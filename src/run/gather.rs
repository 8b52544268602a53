//! From a configuration to the cases and solvers that it names. All is checked before any work.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::scope::Scope;
use super::{Config, Grading, RunError, Solver, time_limit};
use crate::dataset::{Opener, Plan};
use crate::executor::Executor;
use crate::formats::Registry;
use crate::model::{Control, Measure};
use crate::plain;
use crate::problem::Problem;
use crate::results::{DEFAULT_ROOT, Manifest};

const DEFAULT_DATASET: &str = "standard";

impl Config {
    /// `out` is the run's folder, if that is known. It may hold an earlier part of the run.
    pub(crate) fn resolve(
        &self,
        out: Option<&Path>,
        control: &Control<'_>,
    ) -> Result<Grading, RunError> {
        self.check()?;
        let (plan, registry) = self.plan()?;
        let mut warnings = plan.warnings();
        warnings.iter().for_each(|warning| control.warn(warning));
        // They would drown the one row that `--case` asks about.
        let mut warn = |warning: String| {
            if self.cases.is_empty() {
                control.warn(&warning);
                warnings.push(warning);
            }
        };
        let (solvers, entrants) = self.solvers(&plan, &mut warn)?;
        let mut grading = self.grading(plan, solvers, registry.executor, out, control)?;
        grading.admit(entrants, control, &mut warn)?;
        grading.warnings = warnings;
        Ok(grading)
    }

    /// As [`Self::resolve`], with the cases and solvers at hand.
    pub(crate) fn grading(
        &self,
        mut plan: Plan,
        mut solvers: Vec<Solver>,
        executor: Executor,
        out: Option<&Path>,
        control: &Control<'_>,
    ) -> Result<Grading, RunError> {
        let solutions = solvers.iter().flat_map(Solver::solutions);
        let trusts = Vec::from_iter(solutions.filter_map(|solution| solution.trust()));
        if trusts.iter().any(|&trust| executor.confines(trust)) {
            executor.hide(self.secrets(&plan, out));
        }
        trusts
            .into_iter()
            .try_for_each(|trust| executor.require(trust))?;
        let earlier = out.and_then(|out| Manifest::read(out).ok());
        let mut config = earlier
            .as_ref()
            .map_or_else(|| self.clone(), |run| self.widened(run));
        config.measure = config.measure.or(config.clock.map(|_| Measure::Time));
        if !config.cases.is_empty() {
            plan = plan.only(&config.cases)?;
        }
        let scope = earlier
            .as_ref()
            .map(|run| Scope::of(self, run, &plan, &mut solvers))
            .transpose()?;
        let mut names = HashSet::new();
        if let Some(solver) = solvers.iter().find(|solver| !names.insert(solver.name())) {
            return Err(RunError::SameName(solver.name().to_owned()));
        }
        let problems = plan.problems();
        solvers
            .iter()
            .try_for_each(|solver| solver.check_against(&problems))?;
        problems
            .iter()
            .try_for_each(|problem| require_answers(&plan, problem))?;
        let mut time_limits = HashMap::new();
        for problem in problems
            .into_iter()
            .filter(|_| self.limits.time_limit.is_none())
        {
            let derived = time_limit::derive(problem, &executor, earlier.as_ref(), control)?;
            time_limits.extend(derived.map(|limit| (problem.name().to_owned(), limit)));
        }
        Ok(Grading {
            // A resumed run keeps the attempts that it has, so its rows stay alike.
            repeat: (self.repeat.unwrap_or(1)).max(earlier.map_or(1, |run| run.repeat)),
            scope: scope.unwrap_or_default(),
            config,
            plan,
            solvers,
            executor,
            time_limits,
            warnings: Vec::new(),
            too_slow: Vec::new(),

            revision: None,
            is_tuning: false,
        })
    }

    /// Every case of the datasets, and the languages that their programs were built by.
    pub(crate) fn plan(&self) -> Result<(Plan, Registry), RunError> {
        let mut opener = Opener::new(self.problem.as_deref(), self.registry()?)?;
        opener.compare = self.comparing.clone();
        opener.named_files.input.clone_from(&self.input_file);
        opener.named_files.output.clone_from(&self.output_file);
        let mut names = Vec::from_iter(self.datasets.iter().map(String::as_str));
        let datasets = match &self.seeds {
            Some(_) if names.is_empty() == self.problem.is_none() => {
                return Err(RunError::Usage(
                    "--seeds needs a problem in place of a dataset, as in: run cube --seeds 0-99",
                ));
            }
            Some(seeds) if names.is_empty() => vec![opener.seeded(None, seeds)?],
            Some(seeds) => names
                .into_iter()
                .map(|name| opener.seeded(Some(name), seeds))
                .collect::<Result<_, _>>()?,
            None => {
                names.extend(names.is_empty().then_some(DEFAULT_DATASET));
                let mut all = Vec::new();
                for name in names {
                    all.extend(opener.open_all(name)?);
                }
                all
            }
        };
        Ok((opener.plan(datasets)?, opener.registry))
    }

    /// What no solver may see.
    fn secrets(&self, plan: &Plan, out: Option<&Path>) -> Vec<PathBuf> {
        let datasets = plan
            .datasets
            .iter()
            .filter_map(|dataset| dataset.path.clone());
        let problems = plan
            .problems()
            .into_iter()
            .filter_map(|problem| problem.info.path.clone());
        let others = [
            out,
            Some(DEFAULT_ROOT.as_ref()),
            self.submissions.as_deref(),
            self.roster.as_deref(),
            self.answers.as_deref(),
        ];
        let mut secrets = Vec::from_iter(
            datasets
                .chain(problems)
                .chain(others.into_iter().flatten().map(Path::to_owned)),
        );
        // A case's files lie elsewhere if they were named one by one, or are links.
        let folders = HashSet::<_>::from_iter(
            secrets
                .iter()
                .filter(|path| path.is_dir())
                .flat_map(|path| path.canonicalize()),
        );
        let cases = plan.series().flat_map(|(_, series)| series.stored_cases());
        let files = cases
            .flat_map(|case| [&case.input, &case.answer])
            .flatten()
            .flat_map(|path| path.canonicalize());
        secrets
            .extend(files.filter(|path| !path.ancestors().any(|folder| folders.contains(folder))));
        secrets
    }
}

/// Refuses a problem whose checker would compare with an answer that is not there.
fn require_answers(plan: &Plan, problem: &Problem) -> Result<(), RunError> {
    if problem.reference.is_some() || !problem.judge.takes_answer() {
        return Ok(());
    }
    let own = plan
        .series()
        .filter(|(_, series)| series.problem.name() == problem.name());
    let cases = own
        .flat_map(|(_, series)| (0..series.len()).map(move |index| (series, series.case(index))));
    let unanswered = Vec::from_iter(cases.filter(|(_, case)| case.answer.is_none()).take(1000));
    let instance = unanswered
        .iter()
        .take(3)
        .find_map(|(series, case)| series.load(case).ok());
    if instance.map_or(Ok(false), |instance| problem.judge.misses_answer(&instance))? {
        let names = Vec::from_iter(unanswered.iter().map(|(_, case)| &case.name));
        return Err(RunError::NoAnswer {
            problem: problem.name().to_owned(),
            cases: plain::some_of(&names),
        });
    }
    Ok(())
}
