//! What `run.json` keeps of a race.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::Measure;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RaceResult {
    pub(crate) cases: u64,
    /// What `--against` named, as `RUN:SOLVER`.
    pub(crate) baseline: Option<String>,
    /// None if the baseline beat every solver.
    pub(crate) leader: Option<String>,
    /// The leader's, over each other survivor and the baseline.
    pub(crate) leads: BTreeMap<String, Lead>,
}

/// How far one solver is ahead of another, in the mean.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lead {
    pub(crate) measure: Measure,
    pub(crate) mean: f64,
    /// The least lead that would have been significant.
    pub(crate) margin: f64,
}
