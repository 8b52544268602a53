//! `problem.yaml`, and the other files that may state a time limit.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::settings::{Range, Score};
use super::yaml::{self, Args, Constants, Value};
use super::{FILE, mistake, unsupported};
use crate::files;
use crate::model::{Limits, MIB, Objective};
use crate::problem::{ProblemError, text};

const LEGACY: [&str; 2] = ["legacy", "legacy-icpc"];
/// 2025-09, and the names that it had as a draft.
const CURRENT: [&str; 4] = ["2025-09", "2025-09-draft", "2023-07", "2023-07-draft"];

/// What `type` and `validation` may hold.
const TYPES: [&str; 8] = [
    "pass-fail",
    "scoring",
    "interactive",
    "multi-pass",
    "submit-answer",
    "default",
    "custom",
    "score",
];
/// The keys of either version that change no verdict, at the top and under `limits`.
const OTHER_KEYS: &str = "allow_file_writing author comment credits embargo_until keywords libraries \
    license name rights_owner source source_url uuid verified version";
const OTHER_LIMITS: &str = "compilation_memory compilation_time time_safety_margin visualizer_time";
const MAX_CONSTANT_BYTES: usize = 4096;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Metadata {
    problem_format_version: Option<String>,
    #[serde(rename = "type")]
    kind: Args,
    validation: Args,
    pub(super) validator_flags: Args,
    pub(super) languages: Args,
    ans_is_output: Args,
    #[serde(alias = "scoring", deserialize_with = "yaml::table")]
    pub(super) grading: Grading,
    #[serde(deserialize_with = "yaml::table")]
    limits: StatedLimits,
    #[serde(deserialize_with = "constants")]
    pub(super) constants: Constants,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

/// All but `objective` is older than the legacy format, and overrides every group's own setting.
#[derive(Default, Deserialize)]
pub(super) struct Grading {
    objective: Option<Objective>,
    pub(super) accept_score: Option<Score>,
    pub(super) reject_score: Option<f64>,
    pub(super) range: Option<Range>,
    pub(super) on_reject: Option<String>,
}

#[derive(Default, Deserialize)]
struct StatedLimits {
    time_limit: Option<f64>,
    time_multiplier: Option<f64>,
    time_multipliers: Option<Multipliers>,
    time_resolution: Option<f64>,
    memory: Option<u32>,
    output: Option<u32>,
    code: Option<u32>,
    validation_time: Option<f64>,
    validation_memory: Option<u32>,
    validation_output: Option<u32>,
    validation_passes: Option<u32>,
    generator_time: Option<f64>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
}

fn constants<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Constants, D::Error> {
    let mut constants = Constants::new();
    for (name, value) in yaml::table::<_, BTreeMap<String, Value<String>>>(source)? {
        match value {
            Value::Scalar(value) => constants.extend([(name, value)]),
            Value::Map(variants) => {
                constants.extend(
                    variants
                        .into_iter()
                        .map(|(variant, value)| match &*variant {
                            "value" => (name.clone(), value),
                            _ => (format!("{name}.{variant}"), value),
                        }),
                );
            }
            Value::List(_) => {
                return Err(serde::de::Error::custom(format!(
                    "{name} must be a number or a string"
                )));
            }
        }
    }
    match constants
        .iter()
        .find(|(_, value)| value.len() > MAX_CONSTANT_BYTES)
    {
        Some((name, _)) => Err(serde::de::Error::custom(format!(
            "the constant {name} is longer than the limit of {MAX_CONSTANT_BYTES} bytes"
        ))),
        None => Ok(constants),
    }
}

impl Metadata {
    pub(super) fn read(folder: &Path) -> Result<Self, ProblemError> {
        let path = folder.join(FILE);
        let metadata: Self = yaml::read(&path, &Constants::new())?;
        if let Some(version) = metadata.problem_format_version.as_deref()
            && !LEGACY.contains(&version)
            && !CURRENT.contains(&version)
        {
            return Err(unsupported(
                &path,
                format!("version `{version}` of the format"),
            ));
        }
        let mut kinds = metadata.kind.0.iter().chain(&metadata.validation.0);
        if let Some(kind) = kinds.find(|kind| !TYPES.contains(&kind.as_str())) {
            return Err(unsupported(&path, format!("{kind} problems")));
        }
        if metadata.is("submit-answer") && !metadata.is_batch() {
            return Err(mistake(
                &path,
                "a submit-answer problem cannot be interactive or multi-pass",
            ));
        }
        let limits = &metadata.limits;
        let counts = [
            limits.memory,
            limits.output,
            limits.code,
            limits.validation_memory,
            limits.validation_output,
            limits.validation_passes,
        ];
        let times = [
            limits.time_limit,
            limits.validation_time,
            limits.generator_time,
            limits.time_resolution,
            Some(metadata.time_multiplier()),
        ];
        let mut numbers = times
            .into_iter()
            .chain(counts.map(|count| count.map(f64::from)))
            .flatten();
        match numbers.find(|&number| seconds(number).is_none()) {
            Some(number) => Err(mistake(&path, format!("limits: {number} is out of range"))),
            None => Ok(metadata),
        }
    }

    pub(super) fn unknown_keys(&self) -> Vec<&String> {
        let tables = [
            (&self.others, OTHER_KEYS),
            (&self.limits.others, OTHER_LIMITS),
        ];
        let unknown = tables.into_iter().flat_map(|(table, known)| {
            table
                .keys()
                .filter(|&key| !known.split_whitespace().any(|known| known == key))
        });
        unknown.collect()
    }

    pub(super) fn is_legacy(&self) -> bool {
        let version = self.problem_format_version.as_deref();
        version.is_none_or(|version| LEGACY.contains(&version))
    }

    /// Whether `type` or `validation` says so. The versions differ on which says what.
    pub(super) fn is(&self, kind: &str) -> bool {
        self.kind.has(kind) || self.validation.has(kind)
    }

    pub(super) fn is_batch(&self) -> bool {
        !self.is("interactive") && !self.is("multi-pass")
    }

    /// Whether an answer file is a right output, as BAPCtools assumes unless it is told otherwise.
    pub(super) fn answers_are_outputs(&self) -> bool {
        self.is_batch() && self.ans_is_output.as_bool() != Some(false)
    }

    pub(super) fn generator_time(&self) -> Duration {
        let stated = self.limits.generator_time.and_then(seconds);
        stated.unwrap_or(Duration::from_mins(1))
    }

    /// How often a submission to a multi-pass problem may be run on one case.
    pub(super) fn passes(&self) -> u32 {
        self.limits.validation_passes.unwrap_or(2)
    }

    pub(super) fn objective(&self) -> Objective {
        match self.is("scoring") {
            true => self.grading.objective.unwrap_or(Objective::Max),
            false => Objective::PassFail,
        }
    }

    /// The limit in `problem.yaml`, or else in the files where problemtools and DOMjudge keep it.
    pub(super) fn time_limit(&self, folder: &Path) -> Result<Option<Duration>, ProblemError> {
        if let Some(limit) = self.limits.time_limit {
            return Ok(seconds(limit));
        }
        for (name, key) in [
            (".timelimit", None),
            ("domjudge-problem.ini", Some("timelimit")),
        ] {
            let path = folder.join(name);
            if !path.is_file() {
                continue;
            }
            let text = files::read_text(&path)?;
            let value = key.map_or(Some(text.as_str()), |key| {
                let mut entries = text.lines().filter_map(|line| line.split_once('='));
                entries.find_map(|(name, value)| (name.trim() == key).then_some(value))
            });
            if let Some(value) = value.map(|value| value.trim().trim_matches(['\'', '"'])) {
                let wrong = || {
                    mistake(
                        &path,
                        format!("expected a time limit in seconds, found `{value}`"),
                    )
                };
                return text::number(value.as_bytes())
                    .and_then(seconds)
                    .ok_or_else(wrong)
                    .map(Some);
            }
        }
        Ok(None)
    }

    /// How many times the slowest accepted submission's time the limit is, at least.
    pub(super) fn time_multiplier(&self) -> f64 {
        let current = self
            .limits
            .time_multipliers
            .and_then(|both| both.ac_to_time_limit);
        let default = if self.is_legacy() { 5.0 } else { 2.0 };
        current.or(self.limits.time_multiplier).unwrap_or(default)
    }

    pub(super) fn time_resolution(&self) -> f64 {
        self.limits.time_resolution.unwrap_or(1.0)
    }

    /// In bytes.
    pub(super) fn code_limit(&self) -> Option<u64> {
        self.limits.code.map(|kib| u64::from(kib) * 1024)
    }

    pub(super) fn solver_limits(&self, time: Duration) -> Limits {
        limits(time, self.limits.memory, self.limits.output)
    }

    pub(super) fn validation_limits(&self) -> Limits {
        let time = self.limits.validation_time.and_then(seconds);
        limits(
            time.unwrap_or(Duration::from_mins(1)),
            self.limits.validation_memory,
            self.limits.validation_output,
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
fn seconds(value: f64) -> Option<Duration> {
    (0.001..=1e6)
        .contains(&value)
        .then(|| Duration::from_millis((value * 1000.0).round() as u64))
}
