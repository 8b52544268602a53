//! Programs that say whether an input is valid.

use std::path::PathBuf;

use serde::Deserialize;

use super::tool::{Tool, with_words};
use crate::problem::ProblemError;

/// The conventions of another judge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Protocol {
    Testlib,
    Kattis,
}

#[derive(Clone)]
pub(super) struct Validator {
    pub(super) tool: Tool,
    pub(super) protocol: Protocol,
    /// Where it runs; None for an empty scratch folder.
    pub(super) folder: Option<PathBuf>,
}

impl Validator {
    pub(super) fn validate(&self, input: &[u8]) -> Result<(), ProblemError> {
        let reply = self.tool.ask(input, self.folder.as_deref())?;
        match (self.protocol, reply.code) {
            (Protocol::Testlib, Some(0)) | (Protocol::Kattis, Some(42)) => Ok(()),
            // Kattis validators commonly refuse an input by a failed assertion.
            (Protocol::Testlib, Some(3)) | (Protocol::Kattis, _) => {
                let hint = if reply.code == Some(0) {
                    ", where 42 means valid"
                } else {
                    ""
                };
                let refusal = format!("refused by {} ({}{hint})", self.tool.role, reply.ending());
                Err(ProblemError::Malformed(with_words(refusal, &reply.words)))
            }
            (Protocol::Testlib, _) => {
                let what = format!(
                    "{}, and under testlib it must exit with 0 or 3",
                    reply.ending()
                );
                Err(self.tool.failure(what, &reply.words))
            }
        }
    }
}
