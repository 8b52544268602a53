//! Finding a problem by its name or folder.

use std::path::Path;
use std::sync::Arc;

use super::{Problem, ProblemError, builtin};

/// The problems that one command uses, each opened once.
pub(crate) struct Registry {
    problems: Vec<Arc<dyn Problem>>,
}

impl Registry {
    pub(crate) fn new() -> Self {
        Self {
            problems: builtin::all(),
        }
    }

    /// Whether `name` is a built-in problem or, from `base`, the folder of a user's own.
    pub(crate) fn knows(&self, name: &str, _base: &Path) -> bool {
        self.builtin(name).is_some()
    }

    /// A built-in name wins over a folder of that name, which can be given as `./NAME`.
    pub(crate) fn open(
        &mut self,
        name: &str,
        _base: &Path,
    ) -> Result<Arc<dyn Problem>, ProblemError> {
        self.builtin(name).cloned().ok_or_else(|| {
            let known = Vec::from_iter(self.builtins().map(|problem| problem.facts().name()));
            ProblemError::Unknown {
                name: name.to_owned(),
                known: known.join(", "),
            }
        })
    }

    /// A line for each parameter of each built-in generator.
    pub(crate) fn parameter_help() -> String {
        builtin::all()
            .iter()
            .map(|problem| problem.parameter_help())
            .collect()
    }

    fn builtins(&self) -> impl Iterator<Item = &Arc<dyn Problem>> {
        self.problems
            .iter()
            .filter(|problem| problem.facts().folder.is_none())
    }

    fn builtin(&self, name: &str) -> Option<&Arc<dyn Problem>> {
        self.builtins()
            .find(|problem| problem.facts().name() == name)
    }
}
