//! `problem.yaml`, and the limits in it.

use serde_json::{Value, json};

use super::{Export, Format, refusal, write_yaml};
use crate::executor::Executor;
use crate::formats::kattis;
use crate::model::{LimitChoices, Limits, MIB, Size};
use crate::problem::ProblemError;
use crate::run::time_limit;
use crate::{files, plain};

/// Kattis runs Python under PyPy, which does not start in much less.
const PYPY_MEMORY: u64 = 128 * MIB;

impl Export<'_> {
    /// A package has one set of limits for all cases and languages: those of the slow ones.
    pub(super) fn limits(&self, executor: &Executor) -> Result<Limits, ProblemError> {
        let (mut own, factor) = (self.problem.limits, self.problem.slow_language_factor);
        let derived = time_limit::derive(self.problem, executor, None, self.control);
        own.time = derived
            .map_err(|error| refusal(error.to_string()))?
            .unwrap_or(own.time);
        if factor > 1 {
            own.time *= factor;
            own.memory = PYPY_MEMORY.max(own.memory * u64::from(factor));
        }
        let mut all = self
            .plan
            .series()
            .map(|(_, series)| series.limits.over(own));
        let limits = all.next().unwrap_or(own);
        if let Some(other) = all.find(|other| *other != limits) {
            let [first, second] = [limits, other].map(|limits| {
                let values = LimitChoices::from(limits).by_flag().map(|(_, value)| value);
                Vec::from_iter(values.into_iter().flatten()).join(", ")
            });
            return Err(refusal(format!(
                "limits that differ between groups cannot be exported: one has {first} and another {second}"
            )));
        }
        if limits.memory < PYPY_MEMORY {
            self.control.warn(format!(
                "Kattis runs Python under PyPy, which may not start in {}",
                Size(limits.memory)
            ));
        }
        Ok(limits)
    }

    pub(super) fn write_metadata(&self, limits: Limits) -> Result<(), ProblemError> {
        let (subtasks, recipe) = (&self.subtasks, &self.recipe);
        let is_interactive = recipe.interactor.is_some();
        let seconds = limits.time.as_secs_f64();
        let [memory, output] = [limits.memory, limits.output].map(|bytes| bytes.div_ceil(MIB));
        let mut limits = json!({ "memory": memory, "output": output });
        let hints = self.problem.package.as_ref().map(|package| &package.hints);
        if let Some(bytes) = hints.and_then(|hints| hints.code_limit) {
            limits["code"] = (bytes / 1024).into();
        }
        let mut keys = self.identity()?;
        if self.format == Format::Current {
            keys.insert(0, ("problem_format_version", "2025-09".into()));
            let kinds = [
                ("scoring", subtasks.is_scored),
                ("interactive", is_interactive),
                ("multi-pass", recipe.passes.is_some()),
            ];
            let kinds = Vec::from_iter(kinds.iter().filter(|kind| kind.1).map(|kind| kind.0));
            keys.push((
                "type",
                match kinds[..] {
                    [] => "pass-fail".into(),
                    [only] => only.into(),
                    _ => kinds.into(),
                },
            ));
            keys.extend(
                hints
                    .and_then(|it| it.allowed_languages.clone())
                    .map(|it| ("languages", it.into())),
            );
            limits["time_limit"] = seconds.into();
            // The limit must be a multiple of it.
            if seconds.fract() != 0.0 {
                limits["time_resolution"] = seconds.into();
            }
            if let Some(passes) = recipe.passes {
                limits["validation_passes"] = passes.into();
            }
        } else {
            if recipe.passes.is_some() {
                return Err(refusal(
                    "a multi-pass problem needs --format kattis-2025-09",
                ));
            }
            if subtasks.is_scored {
                let objective = if subtasks.is_minimised { "min" } else { "max" };
                keys.push(("type", "scoring".into()));
                keys.push((
                    "grading",
                    json!({ "objective": objective, "show_test_data_groups": true }),
                ));
            }
            let validation = [
                if recipe.default_validator().is_some() {
                    "default"
                } else {
                    "custom"
                },
                if is_interactive { " interactive" } else { "" },
                if subtasks.has_stated_scores() {
                    " score"
                } else {
                    ""
                },
            ];
            keys.push(("validation", validation.concat().into()));
            if let Some(flags) = self.shared_checker_args().filter(|flags| !flags.is_empty()) {
                keys.push(("validator_flags", self.args_value(&flags)?));
            }
            // The format has no key for it, and DOMjudge looks here.
            files::write(
                &self.package.join(".timelimit"),
                format!("{seconds}\n").as_bytes(),
            )?;
        }
        keys.push(("limits", limits));
        Ok(write_yaml(&self.package.join(kattis::FILE), &keys)?)
    }

    /// The problem's name and UUID, and what a Kattis package says of who made it.
    fn identity(&self) -> Result<Vec<(&'static str, Value)>, ProblemError> {
        let source = match self.is_from_kattis() {
            true => files::read_text(&self.recipe.folder.join(kattis::FILE))?,
            false => String::new(),
        };
        let source: Value = serde_saphyr::from_str(&source).unwrap_or_default();
        if source["type"].to_string().contains("submit-answer") {
            return Err(refusal("a submit-answer problem cannot be exported"));
        }
        let is_legacy = self.format == Format::Legacy;
        let name = match &source["name"] {
            Value::Null => (self.title())
                .unwrap_or_else(|| plain::line(self.problem.name()).into())
                .into(),
            Value::Object(all) if is_legacy => {
                all.get("en").or(all.values().next()).cloned().into()
            }
            name => name.clone(),
        };
        let uuid = source["uuid"]
            .as_str()
            .map_or_else(|| self.uuid(), String::from);
        let mut keys = vec![("name", name), ("uuid", uuid.into())];
        // Each version has forms of these that the other lacks, but both take a string.
        let credits = [
            &source["author"],
            &source["credits"],
            &source["credits"]["authors"],
        ];
        let owners = [
            (
                if is_legacy { "author" } else { "credits" },
                credits.into_iter().find(|it| it.is_string()),
            ),
            ("source", source.get("source")),
            ("rights_owner", source.get("rights_owner")),
        ];
        keys.extend(
            owners
                .into_iter()
                .filter_map(|(key, value)| Some((key, value?.as_str()?.into()))),
        );
        // A licence needs an owner.
        let license = source.get("license").filter(|_| keys.len() > 2);
        keys.extend(license.map(|license| ("license", license.clone())));
        Ok(keys)
    }

    /// A UUID of version 8 that stays the same when the problem is exported again.
    fn uuid(&self) -> String {
        let place = self
            .plan
            .datasets
            .iter()
            .find_map(|it| it.path.as_ref()?.canonicalize().ok());
        let hex = blake3::hash(format!("{}\0{place:?}", self.problem.name()).as_bytes()).to_hex();
        format!(
            "{}-{}-8{}-a{}-{}",
            &hex[..8],
            &hex[8..12],
            &hex[12..15],
            &hex[15..18],
            &hex[18..30]
        )
    }
}
