//! The problems that the command line knows by name: the built-in ones, and those that a program
//! written against the library adds.

use std::sync::{Arc, LazyLock, OnceLock};

use super::{DefinitionError, Flag, Problem, Reference, builtin};

static BUILTIN: LazyLock<Vec<Arc<Problem>>> = LazyLock::new(builtin::all);
static ADDED: OnceLock<Vec<Arc<Problem>>> = OnceLock::new();

/// The flags that `solve` has for every problem.
const RESERVED_FLAGS: [&str; 4] = ["help", "jobs", "no-sandbox", "time-limit"];

pub(crate) fn all() -> impl Iterator<Item = &'static Arc<Problem>> {
    BUILTIN.iter().chain(ADDED.get().into_iter().flatten())
}

/// Adds `problems` for the rest of the process. Only the first call has any effect.
pub(crate) fn add(problems: Vec<Arc<Problem>>) -> Result<(), DefinitionError> {
    check_distinct(&problems)?;
    let flags = |problem: &Problem| problem.reference.as_ref().map_or(&[][..], Reference::flags);
    let known = Vec::from_iter(
        BUILTIN
            .iter()
            .chain(&problems)
            .flat_map(|problem| flags(problem)),
    );
    // Problems may share a flag, if it takes a value for all of them or for none.
    let clashes = |flag: &&Flag| {
        let differs =
            |it: &&Flag| it.name == flag.name && it.value.is_some() != flag.value.is_some();
        RESERVED_FLAGS.contains(&flag.name) || known.iter().any(differs)
    };
    for problem in &problems {
        if let Some(flag) = flags(problem).iter().find(clashes) {
            return Err(DefinitionError {
                problem: problem.name().to_owned(),
                fault: format!("has the flag --{}, which is taken", flag.name),
            });
        }
    }
    ADDED.get_or_init(|| problems);
    Ok(())
}

/// Refuses a problem with another's name, since results tell problems apart by name.
pub(crate) fn check_distinct(problems: &[Arc<Problem>]) -> Result<(), DefinitionError> {
    let is_namesake = |problem: &&Arc<Problem>| {
        let mut others = BUILTIN.iter().chain(problems);
        others.any(|other| other.name() == problem.name() && !Arc::ptr_eq(other, problem))
    };
    problems.iter().find(is_namesake).map_or(Ok(()), |problem| {
        Err(DefinitionError {
            problem: problem.name().to_owned(),
            fault: "has the name of another".to_owned(),
        })
    })
}

/// The names, separated by commas.
pub(crate) fn names() -> String {
    Vec::from_iter(all().map(|problem| problem.name())).join(", ")
}

/// A line for each parameter of each generator.
pub(crate) fn parameter_help() -> String {
    let mut help = String::new();
    for problem in all() {
        for parameter in problem.generator.iter().flat_map(|it| it.parameters()) {
            let (problem, name, meaning) = (problem.name(), parameter.name, parameter.meaning);
            let default = parameter.default.map(|it| format!(" [default: {it}]"));
            let default = default.unwrap_or_default();
            help += &format!("  {problem:7} {name:14} {meaning}{default}\n");
        }
    }
    help
}

impl Problem {
    /// The built-in problem of this name.
    pub fn builtin(name: &str) -> Option<Arc<Self>> {
        BUILTIN.iter().find(|it| it.name() == name).cloned()
    }
}
