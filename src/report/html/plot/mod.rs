//! A problem's plots, for the page and as files of their own.

mod axis;
mod chart;
mod file;
mod growth;
mod scores;
mod times;
mod trends;
mod versions;

use std::collections::BTreeSet;

use minijinja::{Value, context};

pub(super) use axis::Axis;
pub(super) use chart::{Chart, HEIGHT, Ink, Mark, PALETTE, WIDTH};

pub(super) use versions::versions;

use super::Collector;
use super::collect::Entry;
use super::text::name;
use crate::model::Measure;
use crate::report::figure::figure;
use crate::score::{Placing, Standings, stopwatch};

/// The significant digits of a point's value.
const DIGITS: i32 = 5;
const MOST_GROWTHS: usize = 8;
const QUARTILES: [(&str, f64); 5] = [
    ("least", 0.0),
    ("25%", 0.25),
    ("median", 0.5),
    ("75%", 0.75),
    ("most", 1.0),
];

/// A solver that is plotted.
pub(super) struct Solver<'a> {
    pub(super) name: String,
    /// In the manifest.
    pub(super) place: usize,
    pub(super) ink: Ink,
    entry: &'a Entry,
}

pub(super) struct Plot {
    title: String,
    note: String,
    chart: Chart,
    /// A legend of its own, where it has more to say of each solver than the name.
    key: Vec<(Ink, String)>,
    /// The same as a table, with headings above and to the left.
    values: Vec<Vec<String>>,
}

/// The solvers of `placings`, which are the best on one problem.
pub(super) fn solvers<'a>(
    collector: &'a Collector<'_>,
    problem: usize,
    placings: &[Placing],
) -> Vec<Solver<'a>> {
    // A solver keeps its colour from problem to problem, if there are enough.
    let has_own_ink = collector.manifest.solvers.len() <= PALETTE.len();
    let solvers = placings.iter().zip(0..).filter_map(|(placing, rank)| {
        let place = placing.solver_number;
        Some(Solver {
            name: name(&placing.solver),
            place,
            ink: Ink(if has_own_ink { place as u8 } else { rank }),
            entry: collector.problems[problem].entries[place].as_deref()?,
        })
    });
    solvers.collect()
}

/// Every plot of one problem, which comes with its leaderboard.
pub(super) fn all(
    collector: &Collector<'_>,
    standings: &Standings,
    (place, board): (usize, &[Placing]),
    solvers: &[Solver<'_>],
) -> Vec<Plot> {
    let (manifest, problem) = (collector.manifest, &collector.problems[place]);
    let (objective, clock) = (problem.info.objective, manifest.clock);
    let is_timed = stopwatch::is_timed(manifest);
    let by_time = stopwatch::measure(manifest, problem.info) == Measure::Time;

    let scalings = standings
        .scaling
        .iter()
        .filter(|scaling| scaling.problem == place);
    let scalings = Vec::from_iter(scalings);
    let fitted = scalings
        .iter()
        .filter(|scaling| is_timed || scaling.exponent.is_some());
    let parameters = BTreeSet::from_iter(fitted.map(|scaling| scaling.parameter.as_str()));
    let (grown, growths): (Vec<_>, Vec<_>) = (parameters.into_iter().take(MOST_GROWTHS))
        .filter_map(|parameter| {
            Some((
                name(parameter),
                growth::growth(parameter, &scalings, clock, solvers)?,
            ))
        })
        .unzip();

    let mut plots = trends::by_setting(manifest, (objective, by_time), board, solvers);
    plots.extend(scores::spread(objective, solvers));
    plots.extend(growths);
    plots.extend(times::cactus(clock, solvers));
    let scatters = if is_timed { PALETTE.len() - 1 } else { 1 };
    plots.extend(times::scatters(problem, clock, solvers).take(scatters));
    for sweep in &problem.sweeps.finished {
        let clock = Some(clock).filter(|_| !grown.contains(&sweep.title));
        plots.extend(trends::along(sweep, objective, clock, solvers));
    }
    plots
}

impl From<Plot> for Value {
    fn from(plot: Plot) -> Self {
        let Plot {
            title,
            note,
            chart,
            key,
            values,
        } = plot;
        let key = key.into_iter().map(|(ink, label)| {
            context! { swatch => Value::from_safe_string(ink.swatch()), label }
        });
        context! {
            title,
            note,
            values,
            key => Value::from_iter(key),
            svg => Value::from_safe_string(chart.draw(WIDTH, chart.height)),
            width => WIDTH,
            height => chart.height,
            tall => chart.height > HEIGHT * 2,
        }
    }
}

/// The notes that hold, as one.
fn notes<const N: usize>(notes: [(bool, &str); N]) -> String {
    let notes = notes
        .into_iter()
        .filter_map(|(holds, note)| holds.then_some(note));
    Vec::from_iter(notes).join(" ")
}

/// All of one solver's scores or times, in order. It is not empty.
struct Spread<'a> {
    solver: &'a Solver<'a>,
    values: Vec<f64>,
}

impl<'a> Spread<'a> {
    fn of_each(solvers: &'a [Solver<'a>], values: impl Fn(&Entry) -> Vec<f64>) -> Vec<Self> {
        let spreads = solvers.iter().filter_map(|solver| {
            let mut values = values(solver.entry);
            values.sort_unstable_by(f64::total_cmp);
            (!values.is_empty()).then_some(Self { solver, values })
        });
        spreads.collect()
    }

    /// The least value that `share` of them stay within.
    fn quantile(&self, share: f64) -> f64 {
        let rank = (share * self.values.len() as f64).ceil() as usize;
        self.values[rank.saturating_sub(1)]
    }

    fn ends(spreads: &[Self]) -> impl Iterator<Item = f64> {
        spreads
            .iter()
            .flat_map(|spread| [spread.quantile(0.0), spread.quantile(1.0)])
    }

    fn table(spreads: &[Self]) -> Vec<Vec<String>> {
        let headings = ["solver", "cases"]
            .into_iter()
            .chain(QUARTILES.map(|(heading, _)| heading));
        let mut table = vec![Vec::from_iter(headings.map(str::to_owned))];
        table.extend(spreads.iter().map(|spread| {
            let quartiles = QUARTILES.map(|(_, share)| figure(spread.quantile(share), DIGITS));
            let start = [spread.solver.name.clone(), spread.values.len().to_string()];
            Vec::from_iter(start.into_iter().chain(quartiles))
        }));
        table
    }
}
