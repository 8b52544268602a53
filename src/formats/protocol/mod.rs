//! The conventions by which checkers and validators are called and understood.

mod comparison;
pub(crate) mod kattis;
mod numbers;
pub(crate) mod score_line;
pub(crate) mod testlib;
mod validator;
pub(crate) mod wrapper;

use std::path::Path;

use serde::Deserialize;

pub(crate) use comparison::{Compare, Comparison, NearMiss, Tokens};
pub(crate) use validator::ProgramValidator;

use crate::executor::CallFolder;
use crate::executor::tool::{Reply, Tool};
use crate::problem::{ProblemError, Trace, text};

use crate::{files, plain};

/// The conventions of another judge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Protocol {
    Testlib,
    Kattis,
}

/// A checker's program.
#[derive(Clone)]
pub(crate) struct CheckerProgram {
    pub(crate) tool: Tool,
    /// The name of a file that it draws in its working folder.
    pub(crate) picture: Option<String>,
}

impl From<Tool> for CheckerProgram {
    fn from(tool: Tool) -> Self {
        Self {
            tool,
            picture: None,
        }
    }
}

impl CheckerProgram {
    /// Calls it in a folder of its own, with `files` and then `args` as its arguments.
    fn ask_about(
        &self,
        files: &[(&'static str, &[u8])],
        args: &[String],
        trace: &mut Trace,
    ) -> Result<Reply, ProblemError> {
        let folder = CallFolder::with(files)?;
        let reply = self
            .tool
            .with(&folder.paths)
            .with(args)
            .ask(&[], Some(folder.path()))?;
        self.take_picture(folder.path(), trace);
        Ok(reply)
    }

    fn take_picture(&self, folder: &Path, trace: &mut Trace) {
        let Some(path) = self
            .picture
            .as_ref()
            .map(|name| folder.join(name))
            .filter(|path| path.is_file())
        else {
            return;
        };
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        trace.picture = files::read(&path)
            .ok()
            .map(|content| (extension.into_owned(), content));
    }
}

/// A score as a checker prints it.
fn read_score(text: &str) -> Result<f64, ProblemError> {
    match text::number(text.trim().as_bytes()) {
        // `-0` is 0.
        Some(score) if score >= 0.0 => Ok(score.abs()),
        _ => Err(ProblemError::Judge(format!(
            "the checker gave the score `{}`, and a score must be a finite number, 0 or more",
            plain::brief(text, 60)
        ))),
    }
}
