//! `problem.yaml`, and the features that a package is refused for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{FILE, mistake, unsupported};
use crate::files;
use crate::model::{Limits, MIB, Objective};
use crate::problem::ProblemError;

const LEGACY: [&str; 2] = ["legacy", "legacy-icpc"];
/// 2025-09, and the names that it had as a draft.
const CURRENT: [&str; 4] = ["2025-09", "2025-09-draft", "2023-07", "2023-07-draft"];

/// The keys that bear on grading.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Metadata {
    problem_format_version: Option<String>,
    #[serde(rename = "type")]
    kind: Words,
    validation: Words,
    pub(super) validator_flags: Words,
    #[serde(alias = "scoring")]
    grading: Option<Grading>,
    limits: Option<StatedLimits>,
    constants: Option<BTreeMap<String, IgnoredAny>>,
}

#[derive(Deserialize)]
struct Grading {
    objective: Option<Objective>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct StatedLimits {
    time_limit: Option<f64>,
    time_multiplier: Option<f64>,
    time_multipliers: Option<Multipliers>,
    time_resolution: Option<f64>,
    memory: Option<u32>,
    output: Option<u32>,
    validation_time: Option<f64>,
    validation_memory: Option<u32>,
    validation_output: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
}

/// Words in one string, or in a list.
#[derive(Debug, Clone, Default)]
pub(super) struct Words(pub(super) Vec<String>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let words = Self::of(&serde_norway::Value::deserialize(source)?);
        words.ok_or_else(|| serde::de::Error::custom("expected a string or a list of strings"))
    }
}

impl Words {
    pub(super) fn of(value: &serde_norway::Value) -> Option<Self> {
        use serde_norway::Value;
        let word = |value: &Value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            Value::Bool(truth) => Some(truth.to_string()),
            _ => None,
        };
        Some(Self(match value {
            Value::Null => Vec::new(),
            Value::Sequence(items) => items.iter().map(word).collect::<Option<_>>()?,
            other => word(other)?.split_whitespace().map(String::from).collect(),
        }))
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.0.iter().any(|found| found == word)
    }
}

/// A file with nothing but comments has every default.
pub(super) fn read_yaml<T: DeserializeOwned + Default>(path: &Path) -> Result<T, ProblemError> {
    let parsed = serde_norway::from_str::<Option<T>>(&files::read_text(path)?);
    Ok(parsed
        .map_err(|error| mistake(path, error))?
        .unwrap_or_default())
}

impl Metadata {
    pub(super) fn read(folder: &Path) -> Result<Self, ProblemError> {
        let path = folder.join(FILE);
        let metadata: Self = read_yaml(&path)?;
        if let Some(version) = metadata.problem_format_version.as_deref()
            && !LEGACY.contains(&version)
            && !CURRENT.contains(&version)
        {
            return Err(unsupported(
                &path,
                format!("version `{version}` of the format"),
            ));
        }
        let known = ["pass-fail", "scoring", "default", "custom", "score"];
        let mut kinds = metadata.kind.0.iter().chain(&metadata.validation.0);
        if let Some(kind) = kinds.find(|kind| !known.contains(&kind.as_str())) {
            return Err(unsupported(&path, format!("{kind} problems")));
        }
        for (name, feature) in [
            ("include", "included files"),
            ("static_validator", "static validators"),
        ] {
            if !files::list_deep(&folder.join(name))?.is_empty() {
                return Err(unsupported(&folder.join(name), feature));
            }
        }
        let stated = metadata.stated();
        let sizes = [
            stated.memory,
            stated.output,
            stated.validation_memory,
            stated.validation_output,
        ];
        let numbers = [
            stated.time_limit,
            stated.validation_time,
            stated.time_resolution,
            Some(metadata.time_multiplier()),
        ];
        let mut limits = numbers
            .into_iter()
            .chain(sizes.map(|size| size.map(f64::from)))
            .flatten();
        if let Some(limit) = limits.find(|&limit| seconds(limit).is_none()) {
            return Err(mistake(&path, format!("limits: {limit} is out of range")));
        }
        Ok(metadata)
    }

    pub(super) fn is_legacy(&self) -> bool {
        let version = self.problem_format_version.as_deref();
        version.is_none_or(|version| LEGACY.contains(&version))
    }

    pub(super) fn has_custom_validation(&self) -> bool {
        self.validation.has("custom")
    }

    /// Whether the output validator's score counts.
    pub(super) fn validator_scores(&self) -> bool {
        !self.is_legacy() || self.validation.has("score")
    }

    pub(super) fn objective(&self) -> Objective {
        let stated = self.grading.as_ref().and_then(|grading| grading.objective);
        match self.kind.has("scoring") {
            true => stated.unwrap_or(Objective::Max),
            false => Objective::PassFail,
        }
    }

    /// Refuses the package if any of `paths` waits for a constant to be filled in.
    pub(super) fn refuse_constants(&self, paths: &[PathBuf]) -> Result<(), ProblemError> {
        let Some(constants) = &self.constants else {
            return Ok(());
        };
        for path in paths {
            let text = files::read_text(path)?;
            let is_used = |name: &&String| {
                ["}}", "."]
                    .iter()
                    .any(|end| text.contains(&format!("{{{{{name}{end}")))
            };
            if let Some(name) = constants.keys().find(is_used) {
                return Err(unsupported(
                    path,
                    format!("constants, such as {{{{{name}}}}}"),
                ));
            }
        }
        Ok(())
    }

    fn stated(&self) -> StatedLimits {
        self.limits.unwrap_or_default()
    }

    pub(super) fn time_limit(&self) -> Option<Duration> {
        self.stated().time_limit.and_then(seconds)
    }

    /// How many times the slowest accepted submission's time the limit is, at least.
    pub(super) fn time_multiplier(&self) -> f64 {
        let stated = self.stated();
        let current = stated
            .time_multipliers
            .and_then(|both| both.ac_to_time_limit);
        let default = if self.is_legacy() { 5.0 } else { 2.0 };
        current.or(stated.time_multiplier).unwrap_or(default)
    }

    pub(super) fn time_resolution(&self) -> f64 {
        self.stated().time_resolution.unwrap_or(1.0)
    }

    pub(super) fn solver_limits(&self, time: Duration) -> Limits {
        limits(time, self.stated().memory, self.stated().output)
    }

    pub(super) fn validation_limits(&self) -> Limits {
        let stated = self.stated();
        let time = stated.validation_time.and_then(seconds);
        limits(
            time.unwrap_or(Duration::from_mins(1)),
            stated.validation_memory,
            stated.validation_output,
        )
    }
}

/// The defaults are those that the format calls typical.
fn limits(time: Duration, memory_mib: Option<u32>, output_mib: Option<u32>) -> Limits {
    Limits {
        time,
        memory: u64::from(memory_mib.unwrap_or(2048)) * MIB,
        output: u64::from(output_mib.unwrap_or(8)) * MIB,
    }
}

/// A time from a millisecond to about ten days.
pub(super) fn seconds(value: f64) -> Option<Duration> {
    (0.001..=1e6)
        .contains(&value)
        .then(|| Duration::from_millis((value * 1000.0).round() as u64))
}
