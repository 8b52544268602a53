//! The flags of reference solvers written in Rust, which `solve` and `--solver builtin` share.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use super::{Problem, ProblemError, Reference, SolveError, catalogue};
use crate::model::Time;

/// A command-line flag of a [`ReferenceSolver`](crate::ReferenceSolver).
#[derive(Debug)]
pub struct Flag {
    pub(crate) name: &'static str,
    /// What help calls its value; None for a switch.
    pub(crate) value: Option<&'static str>,
    pub(crate) help: &'static str,
    /// Whether the solver still prints an answer.
    pub(crate) answers: bool,
}

impl Flag {
    /// The flag that every reference solver takes.
    const TIME_LIMIT: Self = Self::valued(
        "time-limit",
        "TIME",
        "Stop after this long, such as 2s, with the best answer found by then",
    );

    /// `--name`, with no value.
    pub const fn switch(name: &'static str, help: &'static str) -> Self {
        Self {
            name,
            value: None,
            help,
            answers: true,
        }
    }

    /// `--name VALUE`, where `value` is what the help calls it.
    pub const fn valued(name: &'static str, value: &'static str, help: &'static str) -> Self {
        Self {
            value: Some(value),
            ..Self::switch(name, help)
        }
    }

    /// Marks a flag under which the solver prints something other than an answer. Only `solve` takes it.
    pub const fn without_answer(self) -> Self {
        Self {
            answers: false,
            ..self
        }
    }

    /// Every flag once, with the first problem that has it unless it is for all.
    pub(crate) fn all() -> Vec<(&'static Self, Option<String>)> {
        let mut all = vec![(&Self::TIME_LIMIT, None)];
        for problem in catalogue::all() {
            let flags = problem.reference.iter().flat_map(Reference::flags);
            for flag in flags {
                if all.iter().all(|(known, _)| known.name != flag.name) {
                    all.push((flag, Some(problem.name().to_owned())));
                }
            }
        }
        all
    }
}

/// The flags that a reference solver was given.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Flags(
    /// Values by name. A switch's value is empty.
    pub(crate) BTreeMap<&'static str, String>,
);

impl Flags {
    /// Reads the arguments that follow `builtin` in a solver's command.
    pub(crate) fn parse(args: &[String]) -> Result<Self, ProblemError> {
        let (known, mut flags, mut args) = (Flag::all(), Self::default(), args.iter());
        while let Some(arg) = args.next() {
            let refuse = |what| ProblemError::Unsupported(format!("`{arg}` {what}"));
            let (name, joined) = arg
                .split_once('=')
                .map_or((&**arg, None), |(name, value)| (name, Some(value)));
            let found = known
                .iter()
                .find(|(flag, _)| name.strip_prefix("--") == Some(flag.name));
            let (flag, _) =
                found.ok_or_else(|| refuse("is none of the flags of `gradebench solve`"))?;
            let value = match (flag.value, joined) {
                _ if !flag.answers => return Err(refuse("gives no answer to judge")),
                (None, None) => "",
                (None, Some(_)) => return Err(refuse("takes no value")),
                (Some(_), Some(value)) => value,
                (Some(_), None) => args.next().ok_or_else(|| refuse("needs a value"))?,
            };
            if flags.0.insert(flag.name, value.to_owned()).is_some() {
                return Err(refuse("is given twice"));
            }
        }
        Ok(flags)
    }

    /// Whether `flag` was given.
    pub fn has(&self, flag: &Flag) -> bool {
        self.0.contains_key(flag.name)
    }

    /// The value of `flag`, if it was given.
    pub fn get<T: FromStr<Err: Display>>(&self, flag: &Flag) -> Result<Option<T>, SolveError> {
        let parse = |value: &String| {
            value.parse().map_err(|error| {
                SolveError::Failed(format!(
                    "invalid value `{value}` for --{}: {error}",
                    flag.name
                ))
            })
        };
        self.0.get(flag.name).map(parse).transpose()
    }

    pub(crate) fn time_limit(&self) -> Result<Option<Time>, ProblemError> {
        Ok(self.get(&Flag::TIME_LIMIT)?)
    }

    /// Refuses a bad value, and a flag that would do nothing for any of `problems`.
    pub(crate) fn check(&self, problems: &[&Problem]) -> Result<(), ProblemError> {
        let names = Vec::from_iter(problems.iter().map(|problem| problem.name()));
        let references = problems.iter().map(|problem| problem.reference());
        let references = references.collect::<Result<Vec<_>, _>>()?;
        for (flag, owner) in Flag::all().into_iter().filter(|(flag, _)| self.has(flag)) {
            let mut taken = references.iter().flat_map(|reference| reference.flags());
            if let Some(owner) = owner.filter(|_| !taken.any(|known| known.name == flag.name)) {
                let message = format!(
                    "--{} is for {owner}, not for {}",
                    flag.name,
                    names.join(" or ")
                );
                return Err(ProblemError::Unsupported(message));
            }
        }
        self.time_limit()?;
        references.iter().try_for_each(|reference| match reference {
            Reference::InProcess(solver) => solver.check_flags(self),
            Reference::Program { .. } => Ok(()),
        })
    }
}
