//! `testdata.yaml`, `test_group.yaml` and a case's own `.yaml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::unsupported;
use super::yaml::{self, Args, Constants, Value};
use crate::problem::ProblemError;

/// Keys that change nothing in how a case is judged.
const HARMLESS: &str = "description hint \
    input_visualizer_args output_visualizer_args static_validator_args visualizer_args";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct GroupSettings {
    #[serde(alias = "input_validator_flags")]
    pub(super) input_validator_args: Option<ValidatorArgs>,
    #[serde(alias = "output_validator_flags")]
    pub(super) output_validator_args: Option<ValidatorArgs>,
    #[serde(alias = "answer_validator_flags")]
    pub(super) answer_validator_args: Option<ValidatorArgs>,
    pub(super) args: Option<Args>,
    pub(super) full_feedback: Option<Args>,

    // The legacy format's rules for scoring.
    pub(super) accept_score: Option<Score>,
    pub(super) reject_score: Option<f64>,
    pub(super) range: Option<Range>,
    pub(super) on_reject: Option<String>,
    pub(super) grading: Option<GraderKind>,
    pub(super) grader_flags: Option<Args>,

    // 2025-09's, which hold for one group and are not inherited.
    pub(super) max_score: Option<MaxScore>,
    pub(super) score_aggregation: Option<Aggregation>,
    pub(super) require_pass: Args,
    scoring: Option<DraftScoring>,

    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

/// 2025-09's rules under the names that they had in its draft.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DraftScoring {
    score: Option<MaxScore>,
    aggregation: Option<Aggregation>,
    #[serde(alias = "require-pass")]
    require_pass: Args,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(from = "Value<Args>")]
pub(super) enum ValidatorArgs {
    ForAll(Args),
    ByName(BTreeMap<String, Args>),
}

/// Finite, and 0 or more.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Score(pub(super) f64);

/// None for `unbounded`.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct MaxScore(pub(super) Option<f64>);

/// Of a legacy `range`, the end that bounds a group's points.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(from = "Args")]
pub(super) struct Range {
    pub(super) top: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Aggregation {
    PassFail,
    Sum,
    Min,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum GraderKind {
    Default,
    Custom,
}

impl GroupSettings {
    pub(super) fn read(path: &Path, constants: &Constants) -> Result<Self, ProblemError> {
        let mut settings: Self = yaml::read(path, constants)?;
        let is_harmless = |key: &str| HARMLESS.split_whitespace().any(|known| known == key);
        if let Some(key) = settings.others.keys().find(|key| !is_harmless(key)) {
            return Err(unsupported(path, format!("the key `{key}`")));
        }
        if let Some(draft) = settings.scoring.take() {
            settings.max_score = settings.max_score.or(draft.score);
            settings.score_aggregation = settings.score_aggregation.or(draft.aggregation);
            settings.require_pass.0.extend(draft.require_pass.0);
        }
        Ok(settings)
    }

    /// These settings, with the gaps filled from those of the group above.
    pub(super) fn under(self, above: &Self) -> Self {
        let above = above.clone();
        Self {
            input_validator_args: self.input_validator_args.or(above.input_validator_args),
            output_validator_args: self.output_validator_args.or(above.output_validator_args),
            answer_validator_args: self.answer_validator_args.or(above.answer_validator_args),
            args: self.args.or(above.args),
            full_feedback: self.full_feedback.or(above.full_feedback),
            accept_score: self.accept_score.or(above.accept_score),
            reject_score: self.reject_score.or(above.reject_score),
            range: self.range.or(above.range),
            on_reject: self.on_reject.or(above.on_reject),
            grading: self.grading.or(above.grading),
            grader_flags: self.grader_flags.or(above.grader_flags),
            ..self
        }
    }

    /// Whether it has any of 2025-09's rules for scoring.
    pub(super) fn has_current_rules(&self) -> bool {
        self.max_score.is_some()
            || self.score_aggregation.is_some()
            || !self.require_pass.0.is_empty()
    }
}

impl From<Value<Args>> for ValidatorArgs {
    fn from(value: Value<Args>) -> Self {
        let Value::Map(all) = value else {
            return Self::ForAll(Args::try_from(value).unwrap_or_default());
        };
        // The legacy form names one validator.
        match (all.len(), all.get("name"), all.get("flags")) {
            (2, Some(name), Some(flags)) => {
                Self::ByName([(name.0.join(" "), flags.clone())].into())
            }
            _ => Self::ByName(all),
        }
    }
}

impl TryFrom<f64> for Score {
    type Error = &'static str;

    fn try_from(score: f64) -> Result<Self, Self::Error> {
        let is_score = (0.0..f64::INFINITY).contains(&score);
        is_score
            .then_some(Self(score))
            .ok_or("a score must be a finite number, 0 or more")
    }
}

impl TryFrom<String> for MaxScore {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.parse::<f64>().map(Score::try_from) {
            Ok(Ok(score)) => Ok(Self(Some(score.0))),
            _ if text == "unbounded" => Ok(Self(None)),
            _ => Err("max_score must be a number, 0 or more, or `unbounded`"),
        }
    }
}

impl From<Args> for Range {
    /// No verdict rests on it, so one that cannot be read only bounds nothing.
    fn from(ends: Args) -> Self {
        let top = ends.0.get(1).and_then(|top| top.parse().ok());
        Self {
            top: top.unwrap_or(f64::INFINITY),
        }
    }
}
