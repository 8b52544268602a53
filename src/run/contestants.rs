//! From a configuration to its solvers: commands, submissions and handed-in answers.

use std::collections::HashSet;

use super::{Config, RunError, Solver, answers};
use crate::dataset::Plan;
use crate::plain;
use crate::submission::{self, Found, Hints, Languages};

impl Config {
    /// Those that `--only` chooses.
    pub(super) fn solvers(
        &self,
        plan: &Plan,
        languages: &Languages,
        warn: &mut dyn FnMut(String),
    ) -> Result<Vec<Solver>, RunError> {
        let mut point_out = |warning| {
            if self.cases.is_empty() {
                warn(warning);
            }
        };
        let mut solvers = Solver::varied(&self.solvers, &self.vary)?;
        if let Some(folder) = &self.submissions {
            let mut found = submission::class(folder, languages, self.roster.as_deref())?;
            adopt(plan, &mut found, languages)?;
            let skipped = skipped(&found);
            (found.warnings.into_iter().chain(skipped)).for_each(&mut point_out);
            if found.submissions.is_empty() {
                return Err(RunError::NoSubmissions(folder.clone()));
            }
            solvers.extend(found.submissions.into_iter().map(Solver::submitted));
        }
        if let Some(folder) = &self.answers {
            let (handed_in, strays) = answers::handed_in(folder, plan)?;
            if !strays.is_empty() {
                let names = Vec::from_iter(strays.iter().map(|file| file.to_string_lossy()));
                point_out(format!(
                    "not graded, as they match no case (expected SOLVER/CASE.out): {}",
                    plain::some_of(&names)
                ));
            }
            solvers.extend(handed_in);
        }
        if solvers.is_empty() {
            solvers.push(Solver::builtin());
        }
        self.chosen(solvers)
    }

    /// Those that `--only` names or, where none has the name, matches as a glob.
    pub(crate) fn chosen(&self, mut solvers: Vec<Solver>) -> Result<Vec<Solver>, RunError> {
        let names = Vec::from_iter(solvers.iter().map(|solver| solver.name().to_owned()));
        let mut chosen = HashSet::new();
        for wanted in &self.only {
            let glob = plain::glob(wanted).filter(|_| !names.contains(wanted));
            let found = Vec::from_iter(names.iter().filter(|&name| {
                glob.as_ref()
                    .map_or(name == wanted, |glob| glob.is_match(name))
            }));
            if found.is_empty() {
                return Err(RunError::NoSuchSolver {
                    name: wanted.clone(),
                    known: plain::some_of(&names),
                });
            }
            chosen.extend(found.into_iter().map(String::as_str));
        }
        solvers.retain(|solver| self.only.is_empty() || chosen.contains(solver.name()));
        Ok(solvers)
    }
}

/// A warning of the files that are no submission.
pub(crate) fn skipped(found: &Found) -> Option<String> {
    let names = Vec::from_iter(found.skipped.iter().map(|file| file.to_string_lossy()));
    let names = (!names.is_empty()).then(|| plain::some_of(&names))?;
    Some(format!(
        "not graded, as they are in no known language: {names}"
    ))
}

/// Has submissions built as the plan's packages say. Each is built once, for all problems.
pub(crate) fn adopt(plan: &Plan, found: &mut Found, languages: &Languages) -> Result<(), RunError> {
    let problems = plan.problems();
    let packages = Vec::from_iter(
        problems
            .iter()
            .filter_map(|problem| problem.package.as_ref()),
    );
    if problems.len() > 1
        && packages
            .iter()
            .any(|package| package.hints != Hints::default())
    {
        return Err(RunError::Usage(
            "a package with its own rules for building submissions, such as include/, must be run alone",
        ));
    }
    match packages.first() {
        Some(package) if packages.len() == problems.len() => Ok(package.adopt(found, languages)?),
        _ => Ok(()),
    }
}
