//! A comparison split by problem, group and column.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::columns::{DATA, View};
use super::pairing::PairedRows;
use crate::results::{Manifest, compare_names};
use crate::score::bins::{Bins, number};
use crate::score::copies::Copies;
use crate::score::paired::{Criterion, Method, Summary, Tally};

/// How many bins a column is cut into, and how many if it is asked for by name.
const BINS: usize = 6;
const BINS_BY_NAME: usize = 12;

/// Some of one problem's pairs.
#[derive(Serialize)]
pub(super) struct Part {
    pub(super) problem: String,
    #[serde(flatten)]
    pub(super) scope: Scope,
    #[serde(flatten)]
    pub(super) summary: Summary,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub(super) enum Scope {
    Problem {},
    Group { dataset: String, group: String },
    Parameter { parameter: String, value: String },
}

#[derive(Default, Serialize)]
pub(super) struct Parts {
    pub(super) problems: Vec<Part>,
    pub(super) groups: Vec<Part>,
    /// Each value of each of the generator's parameters that varies.
    parameters: Vec<Part>,
    /// Those, the features and the `[DATA]` columns, in bins; or the columns asked for.
    pub(super) splits: Vec<Part>,
}

/// Adds up pairs as they go by.
pub(super) struct Tallies<'a> {
    view: &'a View,
    copies: &'a Copies,
    /// By B's series.
    series: BTreeMap<usize, Tally>,
    /// By problem, then the solver's own columns last, and then by name.
    columns: BTreeMap<(&'a str, bool, &'a str), Bins<Tally>>,
}

impl<'a> Tallies<'a> {
    pub(super) fn new(view: &'a View, copies: &'a Copies) -> Self {
        Self {
            view,
            copies,
            series: BTreeMap::new(),
            columns: BTreeMap::new(),
        }
    }

    pub(super) fn add(&mut self, rows: &PairedRows<'_, 'a>) {
        let tally = self.series.entry(rows.rows[1].series).or_default();
        tally.add(&rows.pair, self.copies);
        self.view.splits(rows, |name, value| {
            let column = (rows.series.problem.as_str(), name.starts_with(DATA), name);
            let bins = self.columns.entry(column).or_default();
            bins.entry(value).add(&rows.pair, self.copies);
        });
    }

    /// The whole, and its parts in dataset order. `manifest` is that of B's run.
    pub(super) fn finish(self, manifest: &Manifest, method: Method) -> (Summary, Parts) {
        let mut whole = Tally::default();
        let mut places = HashMap::new();
        let mut tallies: Vec<(&str, Scope, Tally)> = Vec::new();
        for (&series, tally) in &self.series {
            let series = &manifest.series[series];
            whole += tally;
            let group = Scope::Group {
                dataset: series.dataset.clone(),
                group: series.group.clone(),
            };
            let params = series.params.iter().filter(|(_, value)| !value.is_empty());
            let params = params.map(|(name, value)| Scope::of(name, value.clone()));
            for scope in [Scope::Problem {}, group].into_iter().chain(params) {
                let key = (&series.problem, scope.clone());
                let place = *places.entry(key).or_insert_with(|| {
                    tallies.push((&series.problem, scope, Tally::default()));
                    tallies.len() - 1
                });
                tallies[place].2 += tally;
            }
        }

        let problems = tallies.iter().filter(|part| part.1 == Scope::Problem {});
        let criteria: HashMap<_, _> = problems
            .filter_map(|(name, _, tally)| {
                Some((*name, tally.criterion(manifest.problem(name)?, method)))
            })
            .collect();
        let part = |problem: &str, scope, tally: &Tally| Part {
            problem: problem.to_owned(),
            scope,
            summary: tally.summary(criteria[problem]),
        };
        let mut parts = Parts::default();
        for (problem, scope, tally) in tallies {
            let list = match scope {
                Scope::Problem {} => &mut parts.problems,
                Scope::Group { .. } => &mut parts.groups,
                Scope::Parameter { .. } => &mut parts.parameters,
            };
            list.push(part(problem, scope, &tally));
        }
        parts.parameters = those_that_vary(parts.parameters);
        let by_name = !self.view.by.is_empty();
        for ((problem, _, name), bins) in self.columns {
            let bins = bins.finish(if by_name { BINS_BY_NAME } else { BINS });
            if by_name || bins.len() > 1 {
                let bins = bins.into_iter();
                let bins = bins.map(|bin| part(problem, Scope::of(name, bin.label), &bin.total));
                parts.splits.extend(bins);
            }
        }
        let criterion = match (&parts.problems[..], manifest.problems.first()) {
            ([only], _) => only.summary.criterion,
            ([], Some(first)) => whole.criterion(first, method),
            _ => Criterion::mixed(criteria.values().copied(), method),
        };
        (whole.summary(criterion), parts)
    }
}

impl Scope {
    fn of(parameter: &str, value: String) -> Self {
        let parameter = parameter.to_owned();
        Self::Parameter { parameter, value }
    }
}

impl Part {
    /// The problem and parameter that it belongs to, and its value.
    pub(super) fn setting(&self) -> ((&str, &str), &str) {
        match &self.scope {
            Scope::Parameter { parameter, value } => ((&self.problem, parameter), value),
            _ => Default::default(),
        }
    }
}

/// The parts for parameters that take several values, each in the order of its values.
fn those_that_vary(mut parts: Vec<Part>) -> Vec<Part> {
    parts.sort_by(|one, other| {
        let ((name, value), (other_name, other_value)) = (one.setting(), other.setting());
        let number = |value| number(value).unwrap_or(f64::INFINITY);
        name.cmp(&other_name)
            .then_with(|| number(value).total_cmp(&number(other_value)))
            .then_with(|| compare_names(value, other_value))
    });
    let alike = parts.chunk_by(|one, other| one.setting().0 == other.setting().0);
    let varies = Vec::from_iter(alike.flat_map(|values| vec![values.len() > 1; values.len()]));
    let parts = parts.into_iter().zip(varies);
    parts
        .filter_map(|(part, varies)| varies.then_some(part))
        .collect()
}
