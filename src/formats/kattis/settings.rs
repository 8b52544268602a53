//! The settings of a group of cases or of one case, in either version of the format.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::{Error as _, IgnoredAny};
use serde_norway::Value;

use super::metadata::{Words, read_yaml};
use super::{mistake, unsupported};
use crate::problem::ProblemError;

/// Keys that change nothing in how a case is judged here.
const HARMLESS: [&str; 8] = [
    "description",
    "full_feedback",
    "hint",
    "input_visualizer_args",
    "output_visualizer_args",
    "range",
    "static_validator_args",
    "visualizer_args",
];

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Settings {
    #[serde(alias = "input_validator_flags")]
    pub(super) input_validator_args: Option<Arguments>,
    #[serde(alias = "output_validator_flags")]
    pub(super) output_validator_args: Option<Words>,
    pub(super) accept_score: Option<f64>,
    pub(super) grader_flags: Option<Words>,
    pub(super) on_reject: Option<String>,

    // These three hold for one group, and are not inherited.
    pub(super) max_score: Option<MaxScore>,
    pub(super) score_aggregation: Option<Aggregation>,
    pub(super) require_pass: Words,

    args: Words,
    grading: Option<String>,
    reject_score: Option<f64>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

/// For the input validators.
#[derive(Debug, Clone)]
pub(super) enum Arguments {
    ForAll(Words),
    ByName(BTreeMap<String, Words>),
}

/// None for `unbounded`.
#[derive(Debug, Clone, Copy)]
pub(super) struct MaxScore(pub(super) Option<f64>);

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Aggregation {
    PassFail,
    Sum,
    Min,
}

impl Settings {
    pub(super) fn read(path: &Path) -> Result<Self, ProblemError> {
        let settings: Self = read_yaml(path)?;
        let mut unknown = settings
            .others
            .keys()
            .filter(|key| !HARMLESS.contains(&key.as_str()));
        let is_custom = settings
            .grading
            .as_deref()
            .is_some_and(|grading| grading != "default");
        let refusals = [
            unknown.next().map(|key| format!("the key `{key}`")),
            is_custom.then(|| "custom graders".to_owned()),
            (!settings.args.0.is_empty()).then(|| "arguments for submissions (`args`)".to_owned()),
            (settings.reject_score.is_some_and(|score| score != 0.0))
                .then(|| "a `reject_score` other than 0".to_owned()),
        ];
        if let Some(feature) = refusals.into_iter().flatten().next() {
            return Err(unsupported(path, feature));
        }
        if settings.accept_score.is_some_and(|score| !is_score(score)) {
            return Err(mistake(
                path,
                "accept_score must be a finite number, 0 or more",
            ));
        }
        Ok(settings)
    }

    /// These settings, with the gaps filled from those of the group above.
    pub(super) fn under(self, above: &Self) -> Self {
        let above = above.clone();
        Self {
            input_validator_args: self.input_validator_args.or(above.input_validator_args),
            output_validator_args: self.output_validator_args.or(above.output_validator_args),
            accept_score: self.accept_score.or(above.accept_score),
            grader_flags: self.grader_flags.or(above.grader_flags),
            on_reject: self.on_reject.or(above.on_reject),
            ..self
        }
    }
}

fn is_score(score: f64) -> bool {
    (0.0..f64::INFINITY).contains(&score)
}

impl<'de> Deserialize<'de> for Arguments {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(source)?;
        if let Some(words) = Words::of(&value) {
            return Ok(Self::ForAll(words));
        }
        let mut all = BTreeMap::<String, Words>::deserialize(value).map_err(D::Error::custom)?;
        // The legacy form names one validator.
        if let (2, Some(name), Some(flags)) = (all.len(), all.get("name"), all.get("flags")) {
            all = BTreeMap::from([(name.0.join(" "), flags.clone())]);
        }
        Ok(Self::ByName(all))
    }
}

impl<'de> Deserialize<'de> for MaxScore {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(source)?;
        match value.as_f64() {
            Some(score) if is_score(score) => Ok(Self(Some(score))),
            _ if value == "unbounded" => Ok(Self(None)),
            _ => Err(D::Error::custom(
                "max_score must be a number, 0 or more, or `unbounded`",
            )),
        }
    }
}
