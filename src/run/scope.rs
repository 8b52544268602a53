//! `--only` and `--case` on a stored run: they choose what is graded again, and every other row stays.

use std::collections::{BTreeSet, HashMap};

use super::{Config, RunError, Solver};
use crate::dataset::Plan;
use crate::results::Manifest;

/// The rows that this sitting may make or replace. The default is all of them.
#[derive(Default)]
pub(crate) struct Scope {
    /// By position.
    cases: Option<BTreeSet<u64>>,
    /// By number.
    solvers: Option<BTreeSet<usize>>,
}

impl Config {
    /// This configuration, with the cases and solvers that an `earlier` sitting chose beside its own.
    pub(super) fn widened(&self, earlier: &Manifest) -> Self {
        let was = Self::of(earlier).unwrap_or_default();
        // An empty list chooses all.
        let union = |was: &[String], is: &[String]| match was.is_empty() || is.is_empty() {
            true => Vec::new(),
            false => Vec::from_iter(
                BTreeSet::from_iter(was.iter().chain(is))
                    .into_iter()
                    .cloned(),
            ),
        };
        Self {
            cases: union(&was.cases, &self.cases),
            only: union(&was.only, &self.only),
            ..self.clone()
        }
    }
}

impl Scope {
    /// What `config` chooses within `plan`. To the chosen `solvers` it adds the others of the
    /// `earlier` sitting, without solutions, each in its old place.
    pub(super) fn of(
        config: &Config,
        earlier: &Manifest,
        plan: &Plan,
        solvers: &mut Vec<Solver>,
    ) -> Result<Self, RunError> {
        let mut scope = Self::default();
        if !config.cases.is_empty() {
            scope.cases = Some(plan.matching(&config.cases)?);
        }
        if !config.only.is_empty() {
            let stored = earlier
                .solvers
                .iter()
                .map(|info| Solver::with_solutions(info.clone(), HashMap::new()));
            let places: HashMap<_, _> = earlier
                .solvers
                .iter()
                .map(|info| info.name.as_str())
                .zip(0..)
                .collect();
            let chosen = std::mem::replace(solvers, stored.collect());
            let numbers = scope.solvers.insert(BTreeSet::new());
            for solver in chosen {
                let place = places.get(solver.name()).copied();
                numbers.insert(place.unwrap_or(solvers.len()));
                match place {
                    Some(place) => solvers[place] = solver,
                    None => solvers.push(solver),
                }
            }
        }
        Ok(scope)
    }

    pub(super) fn is_whole(&self) -> bool {
        self.cases.is_none() && self.solvers.is_none()
    }

    pub(super) fn contains(&self, position: u64, solver: usize) -> bool {
        self.cases
            .as_ref()
            .is_none_or(|cases| cases.contains(&position))
            && (self.solvers.as_ref()).is_none_or(|solvers| solvers.contains(&solver))
    }
}
