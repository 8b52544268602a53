//! What reports need to know of a problem.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Digest;

/// Which scores are better.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Objective {
    #[default]
    PassFail,
    Max,
    Min,
}

/// What comparisons and races decide by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Measure {
    #[default]
    Score,
    /// The score over the best on the same case.
    Relative,
    /// The score's logarithm.
    Log,
    /// The time taken, and twice the time limit for a failure (PAR-2).
    Time,
}

/// Which of a solver's two times is meant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Clock {
    #[default]
    Cpu,
    Wall,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ProblemInfo {
    pub(crate) name: String,
    pub(crate) objective: Objective,
    /// The columns that its rows add to `results.csv`.
    pub(crate) measures: Vec<String>,
    /// For a problem in a folder, a hash of the files that define it. Runs of format 1 are
    /// checked against this, so what it covers cannot change.
    pub(crate) fingerprint: Option<String>,
    /// [`Fingerprints::judge`](super::Fingerprints::judge), less what one case adds. Format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) judge: Option<Digest>,
    /// The version of its solver in Rust. Version 1 has none, as in runs from before there were versions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reference: Option<Digest>,
    /// The folder or archive that it was read from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<PathBuf>,
    /// The score of a perfect answer, where the problem sets one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) full_score: Option<f64>,
    #[serde(default)]
    pub(crate) measure: Measure,
    /// Names for the input's first numbers. A row has each among its measures, as `param_NAME`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) features: Vec<String>,
    /// By parameter and value, what a value means that is no quantity.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) param_labels: BTreeMap<String, BTreeMap<String, String>>,
}
