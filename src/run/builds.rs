//! Building programs when they are needed: a large table's would not all fit the disk at once.

use std::collections::HashMap;
use std::sync::Mutex;

use rayon::prelude::*;

use super::{Grading, RunError};
use crate::model::Control;
use crate::problem::Problem;

/// The problems whose programs are built, and how many workers are on each.
#[derive(Default)]
pub(super) struct Builds<'a>(Mutex<HashMap<&'a str, (&'a Problem, usize)>>);

impl Grading {
    /// Whether each problem's programs are built when its turn comes. A timed run and a race jump
    /// between problems, and a build would disturb their times.
    fn builds_by_problem(&self) -> bool {
        self.clock().is_none() && !self.config.race
    }

    /// Does all that must not count against the time of the solvers that `are_wanted`.
    pub(crate) fn prepare(
        &self,
        are_wanted: &[bool],
        control: &Control<'_>,
    ) -> Result<(), RunError> {
        self.prepare_builtins(control)?;
        let wanted = Vec::from_iter((0..self.solvers.len()).filter(|&solver| are_wanted[solver]));
        let problems = self.plan.problems();
        let early = match self.builds_by_problem() && problems.len() > 1 {
            true => &[],
            false => &problems[..],
        };
        (early.iter())
            .try_for_each(|problem| self.build(problem, &wanted, problems.len() > 1, control))?;
        let general = wanted.par_iter().map(|&solver| &self.solvers[solver]);
        (general.with_max_len(1)).try_for_each(|solver| solver.build(&self.executor, control))
    }

    fn build(
        &self,
        problem: &Problem,
        solvers: &[usize],
        names_problem: bool,
        control: &Control<'_>,
    ) -> Result<(), RunError> {
        let solvers = solvers.iter().map(|&solver| &self.solvers[solver]);
        let own = solvers.filter_map(|solver| Some((solver, solver.own_solution(problem)?)));
        let unbuilt = Vec::from_iter(own.filter(|(_, solution)| !solution.is_prepared()));
        unbuilt
            .into_par_iter()
            .with_max_len(1)
            .try_for_each(|(solver, solution)| {
                let name = match names_problem {
                    true => format!("{} of {}", problem.name(), solver.name()),
                    false => solver.name().to_owned(),
                };
                // Tries that do not build are too many to be news.
                let quiet = Control {
                    progress: &|_| {},
                    ..*control
                };
                let is_try = solver.info.contestant.is_some();
                solution.build(&name, &self.executor, if is_try { &quiet } else { control })
            })
    }
}

impl<'a> Builds<'a> {
    /// Does `work` on a case of `problem`, once `solvers` are built for that. The programs of the
    /// problems that no worker is on any more are removed.
    pub(super) fn with<T>(
        &self,
        (grading, problem): (&Grading, &'a Problem),
        solvers: Vec<usize>,
        control: &Control<'_>,
        work: impl FnOnce(Vec<usize>) -> Result<T, RunError>,
    ) -> Result<T, RunError> {
        if grading.config.submissions.is_none() || !grading.builds_by_problem() {
            return work(solvers);
        }
        let mut open = crate::lock(&self.0);
        open.entry(problem.name()).or_insert((problem, 0)).1 += 1;
        for (_, (done, _)) in open.extract_if(|_, (_, workers)| *workers == 0) {
            let solutions = grading
                .solvers
                .iter()
                .filter_map(|it| it.own_solution(done));
            solutions.for_each(|solution| solution.remove_build());
        }
        drop(open);
        grading.build(problem, &solvers, true, control)?;
        let result = work(solvers);
        crate::lock(&self.0)
            .entry(problem.name())
            .and_modify(|(_, workers)| *workers -= 1);
        result
    }
}
