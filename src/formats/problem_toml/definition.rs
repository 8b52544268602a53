//! `problem.toml`, as it is written.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::Deserialize;
use toml::{Spanned, Value};

use crate::formats::protocol::{Compare, Protocol};
use crate::model::{LimitChoices, Limits, Measure, Objective, Size, Time};
use crate::problem::judge::FileName;
use crate::toml_file::{TomlError, TomlFile};

pub(crate) const FILE: &str = "problem.toml";

pub(crate) const SOLVER_LIMITS: Limits = Limits::DEFAULT;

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
    input_file: Option<FileName>,
    output_file: Option<FileName>,
    build: Option<Command>,
    sources: Option<Vec<Spanned<String>>>,
    generator: Option<GeneratorTable>,
    validator: Option<ValidatorTable>,
    checker: Option<CheckerTable>,
    interactor: Option<InteractorTable>,
    features: Option<Spanned<String>>,
    measure: Option<Measure>,
    score_pattern: Option<Spanned<String>>,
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
    score_pattern: Option<Spanned<String>>,
    picture: Option<String>,
    passes: Option<NonZeroU32>,
});

table_with_limits!(InteractorTable {
    command: Command,
    protocol: Spanned<InteractorProtocol>,
    flags: Option<Command>,
    full_score: Option<Spanned<f64>>,
    score_pattern: Option<Spanned<String>>,
    passes: Option<NonZeroU32>,
});

table_with_limits!(ReferenceTable { command: Command });

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum CheckerProtocol {
    Testlib,
    Kattis,
    ScoreLine,
    Tokens,
    Lines,
    Exact,
    Numbers,
}

impl CheckerProtocol {
    /// What it compares, if it is built in.
    pub(super) fn compare(self) -> Option<Compare> {
        match self {
            Self::Testlib | Self::Kattis | Self::ScoreLine => None,
            Self::Tokens => Some(Compare::Tokens),
            Self::Lines => Some(Compare::Lines),
            Self::Exact => Some(Compare::Exact),
            Self::Numbers => Some(Compare::Numbers),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum InteractorProtocol {
    Testlib,
    Kattis,
    Wrapper,
}

/// Arguments in one string, as a shell would take them.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Command(Spanned<String>);

impl Definition {
    pub(super) fn full_score(&self) -> Option<&Spanned<f64>> {
        let of_checker = self
            .checker
            .as_ref()
            .and_then(|table| table.full_score.as_ref());
        of_checker.or_else(|| self.interactor.as_ref()?.full_score.as_ref())
    }

    /// The commands that run for cases.
    pub(super) fn commands(&self) -> impl Iterator<Item = &Command> {
        let commands = [
            self.generator.as_ref().map(|table| &table.command),
            self.validator.as_ref().map(|table| &table.command),
            self.checker
                .as_ref()
                .and_then(|table| table.command.as_ref()),
            self.interactor.as_ref().map(|table| &table.command),
            self.reference.as_ref().map(|table| &table.command),
        ];
        commands.into_iter().flatten()
    }

    /// The arguments that `flags` keys add to commands.
    pub(super) fn flags(&self) -> impl Iterator<Item = &Command> {
        let of_checker = self.checker.iter().flat_map(|table| &table.flags);
        of_checker.chain(self.interactor.iter().flat_map(|table| &table.flags))
    }
}

impl Command {
    pub(super) fn error(&self, file: &TomlFile, message: impl std::fmt::Display) -> TomlError {
        file.error(self.0.span().start, message)
    }

    pub(super) fn args(&self, file: &TomlFile) -> Result<Vec<String>, TomlError> {
        let unclosed = "a quotation mark is not closed, or the text ends in a backslash";
        let args = shlex::split(self.0.get_ref()).ok_or_else(|| self.error(file, unclosed))?;
        let is_operator = |arg: &&str| ["&&", "||", "|", "<", ">", ">>"].contains(arg);
        let mut unquoted = self.0.get_ref().split_whitespace().filter(is_operator);
        match unquoted.find(|operator| args.iter().any(|arg| arg == operator)) {
            Some(operator) => Err(self.error(
                file,
                format!("commands run without a shell, so `{operator}` needs sh -c '...'"),
            )),
            None => Ok(args),
        }
    }
}
