//! The generators as a hunt uses them, and the lines that it proposes for `generators.yaml`.

use std::collections::BTreeMap;

use super::command::Command;
use super::maker::generate;
use crate::formats::generated::Producer;
use crate::problem::{ProblemError, Script};

pub(super) struct Generators {
    /// With `{seed}` where they take one.
    pub(super) commands: Vec<String>,
    pub(super) generators: BTreeMap<String, Producer>,
    pub(super) is_salted: bool,
    pub(super) is_numbered: bool,
}

fn with_seed(command: &str, seed: u64) -> String {
    command.replace("{seed}", &format!("{{seed:{seed}}}"))
}

impl Script for Generators {
    fn commands(&self) -> &[String] {
        &self.commands
    }

    fn run(&self, command: &str, seed: u64) -> Result<Vec<u8>, ProblemError> {
        let command =
            Command::new(&with_seed(command, seed), "", None).map_err(ProblemError::Judge)?;
        let unknown = || ProblemError::Judge(format!("there is no generator {}", command.program));
        let generator = self.generators.get(&command.program).ok_or_else(unknown)?;
        Ok(generate(generator, &command, 0)?
            .remove("in")
            .unwrap_or_default())
    }

    fn line(&self, command: &str, seed: u64) -> String {
        let command = serde_json::Value::from(with_seed(command, seed));
        let dash = if self.is_numbered { "- " } else { "" };
        match self.is_salted {
            true => format!("{dash}hunted-{seed}: {{generate: {command}, random_salt: \"\"}}"),
            false => format!("{dash}hunted-{seed}: {command}"),
        }
    }

    fn place(&self) -> &'static str {
        "the cases of `secret` in generators/generators.yaml"
    }
}
