//! A generator's own seeds, as a spec or `--seeds` lists them.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{MAX_CASES, SEED_BOUND};

/// Ranges in rising order, none empty, and no seed in two.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Seeds(Vec<RangeInclusive<u64>>);

#[derive(Debug, thiserror::Error)]
pub(crate) enum SeedsError {
    #[error("write seeds as 0-999, or as 5,17,20-29")]
    Syntax,
    #[error("a seed must be below {SEED_BOUND}, and a range must not run backwards")]
    Range,
    #[error("the seed {0} is given twice")]
    Repeated(u64),
    #[error("that makes more than the limit of {MAX_CASES} cases")]
    TooMany,
}

impl Seeds {
    pub(super) fn new(mut ranges: Vec<RangeInclusive<u64>>) -> Result<Self, SeedsError> {
        if ranges
            .iter()
            .any(|range| range.is_empty() || *range.end() >= SEED_BOUND)
        {
            return Err(SeedsError::Range);
        }
        ranges.sort_by_key(|range| *range.start());
        if let Some([_, second]) = ranges
            .array_windows()
            .find(|[first, second]| first.end() >= second.start())
        {
            return Err(SeedsError::Repeated(*second.start()));
        }
        Some(Self(ranges))
            .filter(|seeds| seeds.len() <= MAX_CASES)
            .ok_or(SeedsError::TooMany)
    }

    pub(super) fn ranges(&self) -> &[RangeInclusive<u64>] {
        &self.0
    }

    fn len(&self) -> u64 {
        self.0
            .iter()
            .map(|range| range.end() - range.start() + 1)
            .sum()
    }
}

impl FromStr for Seeds {
    type Err = SeedsError;

    fn from_str(text: &str) -> Result<Self, SeedsError> {
        let ranges = text.split(',').map(|part| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
        });
        Self::new(ranges.collect::<Option<_>>().ok_or(SeedsError::Syntax)?)
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranges = self
            .0
            .iter()
            .map(|range| format!("{}-{}", range.start(), range.end()));
        f.write_str(&Vec::from_iter(ranges).join(","))
    }
}

impl From<Seeds> for String {
    fn from(seeds: Seeds) -> Self {
        seeds.to_string()
    }
}

impl TryFrom<String> for Seeds {
    type Error = SeedsError;

    fn try_from(text: String) -> Result<Self, SeedsError> {
        text.parse()
    }
}
