//! What a run is to do. `run.json`, Slurm's tasks and the commands that repeat a row come from this.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Axis, Solver};
use crate::dataset::Seeds;
use crate::executor::Confinement;
use crate::formats::Registry;
use crate::model::{LimitChoices, Size, Time};
use crate::plain;
use crate::problem::ProblemError;
use crate::results::Manifest;

/// Each field is stored under the name of its flag, from which [`Self::args`] makes that flag again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    /// The arguments that are no flags.
    #[serde(rename = "dataset")]
    pub(crate) datasets: Vec<String>,
    pub(crate) problem: Option<String>,
    pub(crate) seeds: Option<Seeds>,
    #[serde(rename = "case")]
    pub(crate) cases: Vec<String>,
    pub(crate) tolerance: Option<f64>,
    #[serde(rename = "solver")]
    pub(crate) solvers: Vec<String>,
    pub(crate) submissions: Option<PathBuf>,
    pub(crate) roster: Option<PathBuf>,
    pub(crate) languages: Option<PathBuf>,
    pub(crate) answers: Option<PathBuf>,
    pub(crate) only: Vec<String>,
    pub(crate) time_limit: Option<Time>,
    pub(crate) memory_limit: Option<Size>,
    pub(crate) output_limit: Option<Size>,
    pub(crate) sandbox: bool,
    pub(crate) no_sandbox: bool,
    pub(crate) keep_outputs: bool,
    pub(crate) lazy: bool,
    pub(crate) note: Option<String>,
    pub(crate) build: Option<String>,
    #[serde(rename = "source")]
    pub(crate) sources: Vec<PathBuf>,
    pub(crate) vary: Vec<Axis>,
    pub(crate) race: bool,
    pub(crate) against: Option<String>,
    pub(crate) jsonl: bool,
    pub(crate) no_reports: bool,
    /// Also set once `gradebench.toml` has been read: it may change, and has no more to add.
    pub(crate) no_defaults: bool,
}

impl Config {
    /// That of a stored run. A merge and a run of format 1 have none.
    pub(crate) fn of(manifest: &Manifest) -> Option<Self> {
        Self::deserialize(manifest.config.as_ref()?).ok()
    }

    pub(crate) fn registry(&self) -> Result<Registry, ProblemError> {
        let confinement = Confinement::from_flags(self.sandbox, self.no_sandbox);
        Registry::new(self.languages.as_deref(), confinement)
    }

    pub(crate) fn limits(&self) -> LimitChoices {
        LimitChoices {
            time: self.time_limit,
            memory: self.memory_limit,
            output: self.output_limit,
        }
    }

    pub(crate) fn with_limits(self, limits: LimitChoices) -> Self {
        Self {
            time_limit: limits.time,
            memory_limit: limits.memory,
            output_limit: limits.output,
            ..self
        }
    }

    /// What is set, by name; None if a path is not UTF-8.
    pub(super) fn to_json(&self) -> Option<Value> {
        let mut json = serde_json::to_value(self).ok()?;
        let is_unset = |value: &Value| {
            value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty)
        };
        json.as_object_mut()?.retain(|_, value| !is_unset(value));
        Some(json)
    }

    /// The arguments of `run` that give this configuration.
    pub(crate) fn args(&self) -> Option<Vec<String>> {
        let mut args = self.datasets.clone();
        for dataset in args.iter_mut().filter(|dataset| dataset.starts_with('-')) {
            dataset.insert_str(0, "./");
        }
        for (name, value) in self
            .to_json()?
            .as_object()?
            .iter()
            .filter(|(name, _)| *name != "dataset")
        {
            let flag = format!("--{}", name.replace('_', "-"));
            for value in value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
            {
                match value
                    .as_str()
                    .map_or_else(|| value.to_string(), String::from)
                {
                    _ if value.is_boolean() => args.push(flag.clone()),
                    // A value that starts with a dash must be joined to its flag.
                    text if text.starts_with('-') => args.push(format!("{flag}={text}")),
                    text => args.extend([flag.clone(), text]),
                }
            }
        }
        Some(args)
    }

    /// The shell's command that has `program` run this configuration.
    pub(crate) fn command(&self, program: &str) -> Option<String> {
        let start = [program, "run"].map(String::from).into_iter();
        Some(plain::shell_command(start.chain(self.args()?)))
    }

    /// The same work, cut down to one case and one solver.
    pub(crate) fn narrowed(&self, case: &str, solver: &str) -> Self {
        let mut one = Self {
            cases: vec![typable(case)],
            only: Vec::new(),
            note: None,
            race: false,
            against: None,
            jsonl: false,
            no_reports: false,
            ..self.clone()
        };
        if let Some(named) = self
            .solvers
            .iter()
            .find(|argument| Solver::split(argument).0 == solver)
        {
            (one.solvers, one.submissions, one.answers) = (vec![named.clone()], None, None);
            (one.roster, one.vary) = (None, Vec::new());
        } else if !self.solvers.is_empty() || self.submissions.is_some() || self.answers.is_some() {
            one.only.push(typable(solver));
        }
        one
    }
}

/// `name`, or a glob for it if it has characters that a terminal would not show.
fn typable(name: &str) -> String {
    match name.contains(char::is_control) {
        true => globset::escape(name)
            .replace('\\', "\\\\")
            .replace(char::is_control, "*"),
        false => name.to_owned(),
    }
}
