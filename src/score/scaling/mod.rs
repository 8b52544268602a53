//! How each solver's time grows with each numeric parameter, the others held fixed.

mod fit;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub(crate) use fit::Exponent;
use fit::{Curve, LogTimes};

use super::bins::number;
use super::stopwatch::Stopwatch;
use crate::model::Verdict;
use crate::results::{CaseRows, Manifest, PlacedRow};

/// Features can differ on every case. The first this many combinations are sample enough.
const MOST_COMBINATIONS: usize = 4096;

/// One solver's growth with one parameter of one problem.
pub(crate) struct Scaling {
    pub(crate) problem: usize,
    pub(crate) solver: usize,
    pub(crate) parameter: String,
    /// The parameters that move with it, so that the exponent is for all of them growing together.
    pub(crate) with: Vec<String>,
    /// Fitted to every setting of the other parameters. None where the sizes cannot tell.
    pub(crate) exponent: Option<Exponent>,
    /// The setting of the others that `points` are for, as `m=5, kind=grid`: the one with most sizes.
    pub(crate) fixed: String,
    /// By size.
    pub(crate) points: Vec<SizePoint>,
    /// The sizes that have no point, because the solver failed or too often timed out on them.
    pub(crate) failed_sizes: Vec<f64>,
}

pub(crate) struct SizePoint {
    pub(crate) size: f64,
    /// The geometric mean over the accepted cases, and its 95% interval.
    pub(crate) ms: f64,
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) failed: u64,
}

/// One solver on the cases that have the same value for every parameter.
#[derive(Clone, Copy, Default)]
struct Cell {
    times: LogTimes,
    timed_out: u64,
    failed: u64,
}

/// The times of one problem by the values of its parameters and features.
pub(super) struct Grid<'a> {
    names: Vec<&'a str>,
    features: &'a [String],
    /// By a value for each of `names`, a place in `cells`.
    places: BTreeMap<Vec<String>, usize>,
    /// The last case's series and place. Without features, its successor mostly has both too.
    last: Option<(usize, usize)>,
    /// For each solver.
    cells: Vec<Vec<Cell>>,
}

/// The places of the cells that differ in one parameter alone, each with its value, ascending.
type Line = Vec<(f64, usize)>;

impl Cell {
    /// None if over a tenth of the cases timed out: those that did not are the quick ones.
    fn times(&self) -> Option<LogTimes> {
        let count = self.times.count();
        (count > 0 && self.timed_out * 10 <= count + self.timed_out).then_some(self.times)
    }
}

impl<'a> Grid<'a> {
    /// One for each problem.
    pub(super) fn all(manifest: &'a Manifest) -> Vec<Self> {
        let mut names: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        for series in &manifest.series {
            let params = series.params.keys().map(String::as_str);
            names.entry(&series.problem).or_default().extend(params);
        }
        Vec::from_iter(manifest.problems.iter().map(|problem| {
            let mut names = names.remove(&*problem.name).unwrap_or_default();
            names.extend(problem.features.iter().map(String::as_str));
            Self {
                names: Vec::from_iter(names),
                features: &problem.features,
                places: BTreeMap::new(),
                last: None,
                cells: Vec::new(),
            }
        }))
    }

    pub(super) fn add(&mut self, manifest: &Manifest, stopwatch: Stopwatch, case: &CaseRows<'_>) {
        let Some(place) = self.place(manifest, &case[0]) else {
            return;
        };
        for PlacedRow { solver, row, .. } in case {
            let cell = &mut self.cells[place][*solver];
            if row.verdict == Verdict::Accepted {
                let micros = stopwatch.par2(row).into_iter();
                micros.for_each(|micros| cell.times.add(micros / 1000.0));
            } else if row.verdict.judges_solver() {
                cell.failed += 1;
                cell.timed_out += u64::from(row.verdict == Verdict::TimeLimit);
            }
        }
    }

    fn place(&mut self, manifest: &Manifest, placed: &PlacedRow<'_>) -> Option<usize> {
        match self.last {
            _ if self.names.is_empty() => return None,
            Some((series, place)) if series == placed.series && self.features.is_empty() => {
                return Some(place);
            }
            _ => {}
        }
        let value = |name: &&str| {
            let given = manifest.series[placed.series].params.get(*name);
            let mut measures = placed.row.measures.iter();
            let feature = measures.find(|(column, _)| column.strip_prefix("param_") == Some(name));
            let given = given.map(String::as_str).filter(|value| !value.is_empty());
            given
                .or(feature.map(|&(_, value)| value))
                .unwrap_or_default()
                .to_owned()
        };
        let values = Vec::from_iter(self.names.iter().map(value));
        let is_full = !self.features.is_empty() && self.cells.len() >= MOST_COMBINATIONS;
        if is_full && !self.places.contains_key(&values) {
            return None;
        }
        let place = *self.places.entry(values).or_insert_with(|| {
            self.cells
                .push(vec![Cell::default(); manifest.solvers.len()]);
            self.cells.len() - 1
        });
        self.last = Some((placed.series, place));
        Some(place)
    }

    /// Whether two parameters vary, and each one's value tells the other's.
    fn move_together(&self, one: usize, other: usize) -> bool {
        let pairs = self
            .places
            .keys()
            .map(|values| (&values[one], &values[other]));
        let pairs = BTreeSet::from_iter(pairs.filter(|(value, _)| !value.is_empty()));
        let (ones, others): (BTreeSet<_>, BTreeSet<_>) = pairs.iter().copied().unzip();
        pairs.len() > 1 && ones.len() == pairs.len() && others.len() == pairs.len()
    }

    /// A line for each setting of the parameters that `is_fixed`, by that setting in words.
    fn lines(&self, parameter: usize, is_fixed: impl Fn(usize) -> bool) -> BTreeMap<String, Line> {
        let mut lines: BTreeMap<String, Line> = BTreeMap::new();
        for (values, &place) in &self.places {
            if let Some(size) = number(&values[parameter]) {
                let others = (0..values.len()).filter(|&at| is_fixed(at) && !values[at].is_empty());
                let setting = others.map(|at| format!("{}={}", self.names[at], values[at]));
                let line = lines.entry(Vec::from_iter(setting).join(", ")).or_default();
                // A size without a logarithm leaves the parameter its row, but no point.
                line.extend((size > 0.0).then_some((size, place)));
            }
        }
        lines
            .values_mut()
            .for_each(|line| line.sort_by(|a, b| a.0.total_cmp(&b.0)));
        lines
    }

    /// By solver and then by parameter, for the solvers that have rows.
    pub(super) fn finish(
        &self,
        problem: usize,
        solvers: impl Iterator<Item = usize>,
    ) -> Vec<Scaling> {
        let all = || 0..self.names.len();
        let parameters = Vec::from_iter(all().filter_map(|at| {
            let with =
                Vec::from_iter(all().filter(|&other| other != at && self.move_together(at, other)));
            let lines = self.lines(at, |other| other != at && !with.contains(&other));
            let (fixed, longest) = lines.iter().max_by_key(|(_, line)| line.len())?;
            Some((at, with, (fixed.clone(), longest.clone()), lines))
        }));

        let mut scalings = Vec::new();
        for solver in solvers {
            let cell = |place: usize| &self.cells[place][solver];
            let curve = |line: &Line| -> Curve {
                let points = line.iter();
                points
                    .filter_map(|&(size, place)| Some((size, cell(place).times()?)))
                    .collect()
            };
            let curves = parameters
                .iter()
                .map(|(.., lines)| lines.values().map(curve).collect());
            let exponents = fit::exponents(&Vec::from_iter(curves));
            for ((at, with, (fixed, line), _), exponent) in parameters.iter().zip(exponents) {
                let points = line.iter().filter_map(|&(size, place)| {
                    let times = cell(place).times()?;
                    Some(SizePoint {
                        size,
                        ms: times.mean_ms(),
                        interval: times.interval(),
                        failed: cell(place).failed,
                    })
                });
                let failed = line
                    .iter()
                    .filter(|&&(_, place)| cell(place).failed > 0 && cell(place).times().is_none());
                scalings.push(Scaling {
                    problem,
                    solver,
                    parameter: self.names[*at].to_owned(),
                    with: with
                        .iter()
                        .map(|&other| self.names[other].to_owned())
                        .collect(),
                    exponent,
                    fixed: fixed.clone(),
                    points: points.collect(),
                    failed_sizes: failed.map(|&(size, _)| size).collect(),
                });
            }
        }
        scalings
    }
}
