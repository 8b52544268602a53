//! From a configuration to its solvers: commands, submissions and handed-in answers.

use std::collections::HashSet;

use super::entrants::Entrant;
use super::{Config, RunError, Solver, answers};
use crate::dataset::Plan;
use crate::plain;
use crate::submission::{Found, Languages};

impl Config {
    /// Those that `--only` chooses. The entrants among them get their programs later, since
    /// choosing those may take the run's limits and sandbox.
    pub(super) fn solvers(
        &self,
        plan: &Plan,
        warn: &mut dyn FnMut(String),
    ) -> Result<(Vec<Solver>, Vec<Entrant>), RunError> {
        let mut solvers = Solver::varied(&self.solvers, &self.vary)?;
        let mut entrants = self.entrants(plan, warn)?;
        solvers.extend(
            entrants
                .iter()
                .map(|entrant| Solver::awaited(entrant.info.clone())),
        );
        if let Some(folder) = &self.answers {
            let (handed_in, strays) = answers::handed_in(folder, plan)?;
            if !strays.is_empty() {
                let names = Vec::from_iter(strays.iter().map(|file| file.to_string_lossy()));
                warn(format!(
                    "not graded, as they match no case (expected SOLVER/CASE.out): {}",
                    plain::some_of(&names)
                ));
            }
            solvers.extend(handed_in);
        }
        if solvers.is_empty() {
            solvers.push(Solver::builtin());
        }
        let solvers = self.chosen(solvers)?;
        let names = HashSet::<_>::from_iter(solvers.iter().map(Solver::name));
        entrants.retain(|entrant| names.contains(&*entrant.info.name));
        Ok((solvers, entrants))
    }

    /// Those that `--only` names or, where none has the name, matches as a glob.
    pub(crate) fn chosen(&self, mut solvers: Vec<Solver>) -> Result<Vec<Solver>, RunError> {
        // A contestant's name stands for all their tries.
        let contestants = solvers
            .iter()
            .filter_map(|solver| solver.info.contestant.clone());
        let names = solvers.iter().map(|solver| solver.name().to_owned());
        let names = Vec::from_iter(names.chain(contestants));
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
        solvers.retain(|Solver { info, .. }| {
            let mut own = info.contestant.iter().chain([&info.name]);
            self.only.is_empty() || own.any(|name| chosen.contains(&**name))
        });
        Ok(solvers)
    }
}

/// A warning of the files that are no submission.
pub(crate) fn skipped(found: &Found) -> Option<String> {
    let names = Vec::from_iter(found.skipped.iter().map(|file| file.to_string_lossy()));
    let names = (!names.is_empty()).then(|| plain::some_of(&names))?;
    Some(format!(
        "not graded, as they are in no known language or for no known problem: {names}"
    ))
}

/// Has submissions built as the package of the plan's one problem says, if it is one.
pub(crate) fn adopt(plan: &Plan, found: &mut Found, languages: &Languages) -> Result<(), RunError> {
    let package = plan
        .problems()
        .first()
        .and_then(|problem| problem.package.as_ref());
    Ok(package.map_or(Ok(()), |package| package.adopt(found, languages))?)
}
