//! Finding a problem by its name or folder.

use std::path::Path;
use std::sync::Arc;

use super::{Problem, ProblemError, builtin, own};
use crate::files::About;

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
    pub(crate) fn knows(&self, name: &str, base: &Path) -> bool {
        self.builtin(name).is_some() || own::is_problem(&base.join(name))
    }

    /// A built-in name wins over a folder of that name, which can be given as `./NAME`.
    pub(crate) fn open(
        &mut self,
        name: &str,
        base: &Path,
    ) -> Result<Arc<dyn Problem>, ProblemError> {
        if let Some(problem) = self.builtin(name) {
            return Ok(problem.clone());
        }
        let folder = base.join(name);
        if name.is_empty() || !folder.is_dir() {
            let known = Vec::from_iter(self.builtins().map(|problem| problem.facts().name()));
            return Err(ProblemError::Unknown {
                name: name.to_owned(),
                known: known.join(", "),
            });
        }
        let folder = folder.canonicalize().reading(&folder)?;
        let mut opened = self.problems.iter();
        if let Some(problem) = opened.find(|known| known.facts().folder.as_ref() == Some(&folder)) {
            return Ok(problem.clone());
        }
        let problem = own::open(&folder)?;
        self.problems.push(problem.clone());
        Ok(problem)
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
