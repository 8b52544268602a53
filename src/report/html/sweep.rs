//! Means by the value of each parameter, of each feature and of each `[DATA]` column.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use super::text::name;
use crate::model::ProblemInfo;
use crate::results::{PlacedRow, SeriesInfo};
use crate::score::Mean;
use crate::score::bins::{Bin, Bins};

/// For one problem.
const MOST_SWEEPS: usize = 16;
const MOST_BINS: usize = 12;

/// What one solver's rows on some cases come to.
#[derive(Clone, Copy, Default)]
pub(super) struct Means {
    pub(super) cases: u64,
    pub(super) accepted: u64,
    /// The cases whose time does not count.
    pub(super) failed: u64,
    pub(super) score: Mean,
    pub(super) relative: Mean,
    pub(super) ms: Mean,
}

#[derive(Default)]
pub(super) struct BySolver(BTreeMap<usize, Means>);

/// A column that varies.
pub(super) struct Sweep {
    pub(super) title: String,
    /// Whether solvers reported the values, so that each has other cases in a bin.
    pub(super) is_reported: bool,
    /// Numbers in order, and then names.
    pub(super) bins: Vec<Bin<BySolver>>,
}

/// Gathers the sweeps of one problem.
pub(super) struct Sweeps<'a> {
    problem: &'a ProblemInfo,
    /// The parameters that vary.
    parameters: BTreeMap<&'a str, Bins<BySolver>>,
    /// By the name of a row's measure.
    measures: BTreeMap<String, Bins<BySolver>>,
    pub(super) has_more: bool,
    /// Parameters, then features, and then what solvers reported. Empty until [`Self::finish`].
    pub(super) finished: Vec<Sweep>,
    /// The rows of one series come together, so they are binned together.
    series: Option<&'a SeriesInfo>,
    unbinned: Vec<Means>,
}

impl AddAssign for Means {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.cases += other.cases;
        self.accepted += other.accepted;
        self.failed += other.failed;
        self.score += other.score;
        self.relative += other.relative;
        self.ms += other.ms;
    }
}

impl AddAssign<&Self> for BySolver {
    fn add_assign(&mut self, other: &Self) {
        for (&solver, &means) in &other.0 {
            *self.0.entry(solver).or_default() += means;
        }
    }
}

impl BySolver {
    pub(super) fn of(&self, solver: usize) -> Means {
        self.0.get(&solver).copied().unwrap_or_default()
    }

    pub(super) fn most_cases(&self) -> u64 {
        self.0.values().map(|means| means.cases).max().unwrap_or(0)
    }
}

impl<'a> Sweeps<'a> {
    /// `series` are the problem's.
    pub(super) fn new(problem: &'a ProblemInfo, series: &[&'a SeriesInfo], solvers: usize) -> Self {
        let mut firsts = BTreeMap::new();
        let mut parameters = BTreeMap::new();
        for (name, value) in series.iter().flat_map(|series| &series.params) {
            if !value.is_empty() && *firsts.entry(name).or_insert(value) != value {
                parameters.entry(name.as_str()).or_default();
            }
        }
        Self {
            problem,
            has_more: parameters.len() > MOST_SWEEPS,
            parameters: parameters.into_iter().take(MOST_SWEEPS).collect(),
            measures: BTreeMap::new(),
            finished: Vec::new(),
            series: None,
            unbinned: vec![Means::default(); solvers],
        }
    }

    pub(super) fn add(&mut self, series: &'a SeriesInfo, placed: &PlacedRow<'_>, means: Means) {
        if !matches!(self.series, Some(latest) if std::ptr::eq(latest, series)) {
            self.bin_series();
            self.series = Some(series);
        }
        self.unbinned[placed.solver] += means;
        for &(column, value) in &placed.row.measures {
            let feature = column.strip_prefix("param_");
            let is_new = feature.is_some_and(|name| !self.parameters.contains_key(name));
            if (is_new || column.starts_with("data_"))
                && let Some(bins) = self.measure(column)
            {
                *bins.entry(value).0.entry(placed.solver).or_default() += means;
            }
        }
    }

    fn measure(&mut self, column: &str) -> Option<&mut Bins<BySolver>> {
        if !self.measures.contains_key(column) {
            match self.parameters.len() + self.measures.len() < MOST_SWEEPS {
                true => drop(self.measures.insert(column.to_owned(), Bins::default())),
                false => self.has_more = true,
            }
        }
        self.measures.get_mut(column)
    }

    fn bin_series(&mut self) {
        let Some(series) = self.series else { return };
        let means = self.unbinned.iter_mut().map(std::mem::take).enumerate();
        let means = BySolver(means.filter(|(_, means)| means.cases > 0).collect());
        for (&name, bins) in &mut self.parameters {
            if let Some(value) = series.params.get(name).filter(|value| !value.is_empty()) {
                let labels = self.problem.param_labels.get(name);
                let label = labels.and_then(|labels| labels.get(value));
                *bins.entry(label.unwrap_or(value)) += &means;
            }
        }
    }

    pub(super) fn finish(&mut self) {
        self.bin_series();
        let parameters = std::mem::take(&mut self.parameters).into_iter();
        let parameters = parameters.map(|(title, bins)| (name(title), false, bins));
        let measures = std::mem::take(&mut self.measures).into_iter();
        let measures = measures.map(|(column, bins)| match column.strip_prefix("param_") {
            Some(feature) => (name(feature), false, bins),
            None => (name(&column), true, bins),
        });
        let sweeps = parameters
            .chain(measures)
            .map(|(title, is_reported, bins)| Sweep {
                title,
                is_reported,
                bins: bins.finish(MOST_BINS),
            });
        self.finished = sweeps.filter(|sweep| sweep.bins.len() > 1).collect();
        self.finished.sort_by_key(|sweep| sweep.is_reported);
    }
}
