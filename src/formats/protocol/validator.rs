//! Programs that say whether an input is valid.

use std::path::Path;

use signal_hook::consts::SIGABRT;

use super::{Protocol, kattis, testlib};
use crate::executor::tool::{Tool, with_message};
use crate::problem::judge::{Convention, Part};
use crate::problem::{Instance, ProblemError, Validator};
use crate::process::Fault;

/// A shell's exit codes for a program that it could not start or that was killed, but for an abort.
fn is_shell_failure(code: i32) -> bool {
    (126..=128 + 64).contains(&code) && code != 128 + SIGABRT
}

pub(crate) struct ProgramValidator {
    pub(crate) tool: Tool,
    pub(crate) protocol: Protocol,
    /// What a case's settings may call it.
    pub(crate) names: Vec<String>,
}

impl Validator for ProgramValidator {
    fn validate(&self, instance: &Instance<'_>) -> Result<(), ProblemError> {
        let run = || self.run(instance).map(|()| Vec::new());
        self.tool.once(&instance.cache_key(), run).map(drop)
    }

    fn part(&self) -> Option<Part<'_>> {
        let convention = match self.protocol {
            Protocol::Kattis => Convention::Kattis { flags: Vec::new() },
            _ => Convention::Testlib,
        };
        Some(Part::Program(&self.tool, convention))
    }
}

impl ProgramValidator {
    fn run(&self, instance: &Instance<'_>) -> Result<(), ProblemError> {
        let settings = &instance.settings;
        let named = self
            .names
            .iter()
            .find_map(|name| settings.named_validator_args.get(name));
        let tool = self.tool.with(named.unwrap_or(&settings.validator_args));
        let folder = tool.executable.home();
        let reply = if settings.files.is_empty() {
            tool.ask(instance.text(), folder)?
        } else {
            let own = Vec::from_iter(folder.map(Path::to_owned));
            let files = &[own, settings.files.clone()].concat();
            let outcome = tool.run_merged(instance.text(), None, files)?;
            tool.reply(&outcome, &outcome.stdout, None)?
        };
        let status = reply.exit_status();
        let refusal = |hint| {
            let refusal = format!("refused by {} ({status}{hint})", tool.role);
            Err(ProblemError::Malformed(with_message(
                refusal,
                &reply.message,
            )))
        };
        match (self.protocol, reply.code) {
            (Protocol::Testlib, Some(0)) | (Protocol::Kattis, Some(kattis::ACCEPT)) => Ok(()),
            (Protocol::Testlib, Some(testlib::FAIL)) => refusal(""),
            (Protocol::Testlib, _) => {
                let what = format!("{status}, and under testlib it must exit with 0 or 3");
                Err(tool.failure(what, &reply.message))
            }
            (Protocol::Kattis, Some(0)) => refusal(", where 42 means valid"),
            (Protocol::Kattis, Some(code)) if !is_shell_failure(code) => refusal(""),
            // Kattis validators commonly refuse an input by a failed assertion.
            (Protocol::Kattis, _) if reply.fault == Some(Fault::Signal(SIGABRT)) => refusal(""),
            (Protocol::Kattis, _) => Err(tool.failure(status, &reply.message)),
        }
    }
}
