//! A generator that is a command with placeholders.

use std::collections::BTreeSet;

use gradebench_generators::ParamError;

use crate::executor::tool::Tool;
use crate::model::Params;
use crate::problem::{Audit, DynGenerator, ProblemError, Resolved, text};
use crate::template::Template;

pub(super) const SEED: &str = "seed";

pub(super) struct CommandGenerator {
    tool: Tool,
    /// For each of the command's.
    args: Vec<Template>,
    defaults: Params,
    audit: Audit,
}

impl CommandGenerator {
    /// Every placeholder must be the seed or have a default.
    pub(super) fn new(tool: Tool, args: Vec<Template>, defaults: Params) -> Self {
        Self {
            tool,
            args,
            defaults,
            audit: Audit::default(),
        }
    }

    /// Values go in after the command's paths were made absolute, so none is taken for a path.
    fn run(&self, params: &Params, seed: u64) -> Result<Vec<u8>, ProblemError> {
        let (mut tool, seed) = (self.tool.clone(), seed.to_string());
        let args = tool
            .executable
            .program
            .argv
            .iter_mut()
            .zip(&self.args)
            .skip(1);
        for (arg, template) in args.filter(|(_, template)| template.has_braces()) {
            *arg = template
                .fill(|name| Some(params.get(name).unwrap_or(&seed)))
                .into();
        }
        Ok(text::canonical(&tool.produce(&[])?).into_owned())
    }
}

impl DynGenerator for CommandGenerator {
    fn resolve(&self, given: &Params) -> Result<Resolved, ProblemError> {
        if let Some(name) = given.keys().find(|&name| !self.defaults.contains_key(name)) {
            let known = Vec::from_iter(self.defaults.keys().map(String::as_str)).join(", ");
            return Err(ParamError::Unknown {
                name: name.clone(),
                known: if known.is_empty() {
                    "none".to_owned()
                } else {
                    known
                },
            }
            .into());
        }
        let used: BTreeSet<_> = self.args.iter().flat_map(Template::placeholders).collect();
        let mut names = self.defaults.keys().map(String::as_str).chain([SEED]);
        let warning = names.find(|name| !used.contains(name)).map(|name| {
            format!("the generator's command has no {{{name}}}, so `{name}` changes nothing")
        });
        Ok(Resolved {
            params: self
                .defaults
                .clone()
                .into_iter()
                .chain(given.clone())
                .collect(),
            warning,
        })
    }

    fn generate(&self, params: &Params, seed: u64) -> Result<Vec<u8>, ProblemError> {
        let generate = |params: &Params, seed| self.run(params, seed);
        let run = || (self.audit).run((params, seed), generate, || self.tool.forget());
        self.tool.once(&(params, seed), run)
    }

    fn ladder(&self, fixed: &Params) -> Vec<Params> {
        crate::problem::growing_params(&self.defaults, fixed)
    }
}
