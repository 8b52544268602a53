//! `problem.toml`, as it is written.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::validator::Protocol;
use crate::model::{DEFAULT_OUTPUT, LimitChoices, Limits, MIB, Objective, Size, Time};
use crate::toml_file::{TomlError, TomlFile};

pub(super) const FILE: &str = "problem.toml";

const SOLVER_LIMITS: Limits = Limits {
    time: Duration::from_secs(2),
    memory: 1024 * MIB,
    output: DEFAULT_OUTPUT,
};

/// Declares a table that takes the three limits beside its own keys. With serde's `flatten`,
/// unknown keys would pass and mistakes would lose their lines.
macro_rules! table_with_limits {
    ($name:ident { $($(#[$attribute:meta])* $key:ident: $kind:ty),* $(,)? }) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a table, such as { command = \"./program\" }")]
        pub(super) struct $name {
            $($(#[$attribute])* pub(super) $key: $kind,)*
            time_limit: Option<Time>,
            memory_limit: Option<Size>,
            output_limit: Option<Size>,
        }

        impl $name {
            pub(super) fn limits(&self, defaults: Limits) -> Limits {
                let (time, memory, output) = (self.time_limit, self.memory_limit, self.output_limit);
                LimitChoices { time, memory, output }.over(defaults)
            }
        }
    };
}

table_with_limits!(Definition {
    name: Spanned<String>,
    objective: Option<Objective>,
    build: Option<Command>,
    sources: Option<Vec<Spanned<String>>>,
    generator: Option<GeneratorTable>,
    validator: Option<ValidatorTable>,
    checker: CheckerTable,
    reference: Option<ReferenceTable>,
});

table_with_limits!(GeneratorTable {
    command: Command,
    #[serde(default)]
    params: BTreeMap<String, Spanned<Value>>,
});

table_with_limits!(ValidatorTable {
    command: Command,
    protocol: Option<Protocol>,
});

table_with_limits!(CheckerTable {
    command: Option<Command>,
    protocol: Spanned<CheckerProtocol>,
    flags: Option<Command>,
    full_score: Option<Spanned<f64>>,
});

table_with_limits!(ReferenceTable { command: Command });

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum CheckerProtocol {
    Testlib,
    Kattis,
    ScoreLine,
    Tokens,
}

/// Words in one string, as a shell would take them.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Command(Spanned<String>);

impl Definition {
    pub(super) fn solver_limits(&self) -> Limits {
        self.limits(SOLVER_LIMITS)
    }

    /// The commands that run for cases.
    pub(super) fn commands(&self) -> impl Iterator<Item = &Command> {
        let commands = [
            self.generator.as_ref().map(|table| &table.command),
            self.validator.as_ref().map(|table| &table.command),
            self.checker.command.as_ref(),
            self.reference.as_ref().map(|table| &table.command),
        ];
        commands.into_iter().flatten()
    }
}

impl Command {
    pub(super) fn error(&self, file: &TomlFile, message: impl std::fmt::Display) -> TomlError {
        file.error(self.0.span().start, message)
    }

    pub(super) fn words(&self, file: &TomlFile) -> Result<Vec<String>, TomlError> {
        let unclosed = "a quotation mark is not closed, or the text ends in a backslash";
        let words = shlex::split(self.0.get_ref()).ok_or_else(|| self.error(file, unclosed))?;
        let is_operator = |word: &&str| ["&&", "||", "|", "<", ">", ">>"].contains(word);
        let mut unquoted = self.0.get_ref().split_whitespace().filter(is_operator);
        match unquoted.find(|operator| words.iter().any(|word| word == operator)) {
            Some(operator) => Err(self.error(
                file,
                format!("commands run without a shell, so `{operator}` needs sh -c '...'"),
            )),
            None => Ok(words),
        }
    }
}
