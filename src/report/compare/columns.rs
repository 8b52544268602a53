//! The columns that `--by` splits by and `--where` selects on.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::pairing::PairedRows;
use crate::model::{Clock, Measure};
use crate::score::bins::number;

const FEATURE: &str = "param_";
pub(super) const DATA: &str = "data_";

/// Which pairs to compare, by what, and how to split them.
#[derive(Default)]
pub(crate) struct View {
    /// With none, every parameter, feature and `[DATA]` column that varies.
    pub(crate) by: Vec<String>,
    pub(crate) conditions: Vec<Condition>,
    /// In place of the runs' own.
    pub(crate) measure: Option<Measure>,
    pub(crate) clock: Option<Clock>,
}

/// `NAME=VALUE` or `NAME=LOW..HIGH`, or several of those values with commas between.
#[derive(Debug, Clone)]
pub(crate) struct Condition {
    pub(super) text: String,
    name: String,
    allowed: Vec<Allowed>,
}

#[derive(Debug, Clone)]
enum Allowed {
    Word(String),
    Numbers(std::ops::RangeInclusive<f64>),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ConditionError {
    #[error("write it as NAME=VALUE or NAME=LOW..HIGH, as in N=15..20")]
    Form,
    #[error("`{0}` is not a range of numbers from low to high, as in 15..20, 15.. or ..20")]
    Range(String),
}

impl FromStr for Condition {
    type Err = ConditionError;

    fn from_str(text: &str) -> Result<Self, ConditionError> {
        let (name, values) = text.split_once('=').ok_or(ConditionError::Form)?;
        let allowed = values.split(',').map(str::trim).map(|value| {
            let Some((low, high)) = value.split_once("..") else {
                return match number(value) {
                    _ if value.is_empty() => Err(ConditionError::Form),
                    Some(number) => Ok(Allowed::Numbers(number..=number)),
                    None => Ok(Allowed::Word(value.to_owned())),
                };
            };
            let end = |end: &str, open| match end.trim() {
                "" => Some(open),
                end => number(end),
            };
            match end(low, f64::MIN).zip(end(high, f64::MAX)) {
                Some((low, high)) if low <= high => Ok(Allowed::Numbers(low..=high)),
                _ => Err(ConditionError::Range(value.to_owned())),
            }
        });
        Ok(Self {
            text: text.to_owned(),
            name: name.trim().to_owned(),
            allowed: allowed.collect::<Result<_, _>>()?,
        })
    }
}

impl View {
    pub(super) fn admits(&self, rows: &PairedRows<'_, '_>) -> bool {
        self.conditions.iter().all(|condition| {
            rows.value(&condition.name).is_some_and(|value| {
                condition.allowed.iter().any(|allowed| match allowed {
                    Allowed::Word(word) => word == value,
                    Allowed::Numbers(range) => number(value).is_some_and(|n| range.contains(&n)),
                })
            })
        })
    }

    /// Calls `visit` with the name and value of each column that the pair is split by.
    pub(super) fn splits<'a>(
        &'a self,
        rows: &PairedRows<'_, 'a>,
        mut visit: impl FnMut(&'a str, &'a str),
    ) {
        let mut seen = Vec::new();
        let usual = rows.parameters().chain(rows.data());
        let usual = usual.filter(|_| self.by.is_empty());
        let asked = self.by.iter();
        let asked = asked.filter_map(|name| Some((name.as_str(), rows.value(name)?)));
        for (name, value) in usual.chain(asked) {
            if !seen.contains(&name) {
                seen.push(name);
                visit(name, value);
            }
        }
    }

    /// The names that the user gave.
    pub(super) fn names(&self) -> BTreeSet<&str> {
        let conditions = self.conditions.iter().map(|condition| &condition.name);
        conditions.chain(&self.by).map(String::as_str).collect()
    }
}

impl<'a> PairedRows<'_, 'a> {
    /// B's columns before A's. A solver that crashed before it printed a value thus stays in view.
    fn measures(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let rows = self.rows.iter().rev();
        rows.flat_map(|placed| placed.row.measures.iter().copied())
    }

    /// The generator's parameters and the input's features, by their bare names.
    fn parameters(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let params = self.series.params.iter();
        let params = params.map(|(name, value)| (name.as_str(), value.as_str()));
        let features = self.measures();
        let features =
            features.filter_map(|(name, value)| Some((name.strip_prefix(FEATURE)?, value)));
        params
            .chain(features)
            .filter(|(_, value)| !value.is_empty())
    }

    fn data(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.measures().filter(|(name, _)| name.starts_with(DATA))
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let series = self.series;
        let places = [
            ("problem", &series.problem),
            ("dataset", &series.dataset),
            ("group", &series.group),
        ];
        let measures = self.measures();
        self.parameters()
            .chain(places.map(|(name, value)| (name, value.as_str())))
            .chain(measures.filter(|(name, _)| !name.starts_with(FEATURE)))
    }

    /// A column goes by its name in `results.csv`, with or without `param_` or `data_`.
    pub(super) fn value(&self, name: &str) -> Option<&'a str> {
        let bare = name.strip_prefix(FEATURE);
        let found = (self.columns().find(|column| column.0 == name))
            .or_else(|| self.parameters().find(|column| Some(column.0) == bare))
            .or_else(|| self.data().find(|column| column.0[DATA.len()..] == *name));
        found.map(|(_, value)| value)
    }
}
