//! How one problem's scores and times are spread.

use minijinja::{Value, context};

use super::chart::{self, Axis, HEIGHT, Ink, Mark};
use super::collect::Entry;
use super::sample::Spread;
use super::text::name;
use crate::model::Objective;
use crate::plain;
use crate::report::figure::figure;

/// How many colours the style sheet has. Further solvers are grey.
pub(super) const COLOURS: usize = 8;
/// The significant digits of a point's value.
pub(super) const DIGITS: i32 = 5;
/// The corners of a curve of cases solved.
const MOST_CORNERS: usize = 100;
const BARS: usize = 24;
const QUARTILES: [(&str, f64); 5] = [
    ("least", 0.0),
    ("25%", 0.25),
    ("median", 0.5),
    ("75%", 0.75),
    ("most", 1.0),
];

/// A solver that is plotted.
pub(super) struct Solver<'a> {
    pub(super) name: &'a str,
    /// In the manifest.
    pub(super) place: usize,
    pub(super) ink: Ink,
    pub(super) entry: &'a Entry,
}

pub(super) struct Plot {
    pub(super) title: String,
    pub(super) note: String,
    pub(super) chart: Value,
    /// The same as a table, with headings above and to the left.
    pub(super) values: Vec<Vec<String>>,
    /// Whether its colours are those of the legend.
    pub(super) by_solver: bool,
}

impl From<Plot> for Value {
    fn from(plot: Plot) -> Self {
        let Plot {
            title,
            note,
            chart,
            values,
            by_solver,
        } = plot;
        context! { title, note, chart, values, by_solver }
    }
}

type Spreads<'a> = [(&'a Solver<'a>, Spread)];

fn spreads<'a>(
    solvers: &'a [Solver<'a>],
    spread: impl Fn(&Entry) -> Option<Spread>,
) -> Option<Box<Spreads<'a>>> {
    let spreads = solvers
        .iter()
        .filter_map(|solver| Some((solver, spread(solver.entry)?)));
    Some(Box::from_iter(spreads)).filter(|spreads| !spreads.is_empty())
}

fn ends<'a>(spreads: &'a Spreads<'_>) -> impl Iterator<Item = f64> + 'a {
    let spreads = spreads.iter();
    spreads.flat_map(|(_, spread)| [spread.quantile(0.0), spread.quantile(1.0)])
}

fn plot(title: &str, note: &str, chart: Value, spreads: &Spreads<'_>) -> Value {
    let headings = ["", "cases"]
        .into_iter()
        .chain(QUARTILES.map(|(heading, _)| heading));
    let mut values = vec![Vec::from_iter(headings.map(str::to_owned))];
    values.extend(spreads.iter().map(|(solver, spread)| {
        let quartiles = QUARTILES.map(|(_, share)| figure(spread.quantile(share), DIGITS));
        Vec::from_iter(
            [name(solver.name), spread.count.to_string()]
                .into_iter()
                .chain(quartiles),
        )
    }));
    let is_sample = spreads
        .iter()
        .any(|(_, spread)| spread.count > spread.values.len() as u64);
    let plot = Plot {
        title: title.to_owned(),
        note: note.to_owned()
            + if is_sample {
                " From an even sample."
            } else {
                ""
            },
        chart,
        values,
        by_solver: true,
    };
    plot.into()
}

/// `solvers` come best first.
pub(super) fn scores(objective: Objective, solvers: &[Solver<'_>]) -> Option<Value> {
    const TITLE: &str = "Spread of scores";

    let spreads = spreads(solvers, |entry| entry.scores.spread())?;
    let label = match objective {
        Objective::Min => "score (lower is better)",
        _ => "score",
    };
    if let [only] = solvers {
        let chart = histogram(label, only.ink, &spreads[0].1)?;
        return Some(plot(TITLE, "Failures are left out.", chart, &spreads));
    }
    let mut marks = Vec::new();
    for ((solver, spread), level) in spreads.iter().rev().zip((0..).map(f64::from)) {
        let [least, lower, median, upper, most] =
            QUARTILES.map(|(_, share)| spread.quantile(share));
        let (name, middle) = (name(solver.name), level - 0.25);
        let shapes = [
            Mark::Dot {
                at: (median, middle),
                title: format!("{name}, median: {}", figure(median, DIGITS)),
                hollow: false,
            },
            Mark::Bar([(lower, middle + 0.16), (upper, middle - 0.16)]),
            Mark::Line(vec![(least, middle), (most, middle)]),
            Mark::Label(level + 0.05, plain::excerpt(&name, 22).into_owned()),
        ];
        marks.extend(shapes.map(|shape| (solver.ink, shape)));
    }
    let height = (spreads.len() as u32 * 28 + 44).max(HEIGHT);
    let (x, y) = (
        Axis::fitting(label, ends(&spreads)),
        Axis::named("", &vec![""; spreads.len()], 0),
    );
    let note = "Range, middle half and median. Failures are left out.";
    let plot = plot(TITLE, note, chart::draw(&x, &y, height, &marks)?, &spreads);
    Some(context! { tall => height > HEIGHT * 3 / 2, ..plot })
}

fn histogram(label: &str, ink: Ink, spread: &Spread) -> Option<Value> {
    let (least, most) = (spread.quantile(0.0), spread.quantile(1.0));
    let mut width = (most - least) / (BARS - 1) as f64;
    // Bars that held now one whole number and now two would show peaks that are not there.
    if width == 0.0 || spread.values.iter().all(|value| value.fract() == 0.0) {
        width = width.ceil().max(1.0);
    }
    let mut counts = [0.0; BARS];
    for value in &spread.values {
        let bar = ((value - least) / width).round() as usize;
        counts[bar.min(BARS - 1)] += spread.count as f64 / spread.values.len() as f64;
    }
    let bars = (0..).zip(counts).filter(|&(_, count)| count > 0.0);
    let marks = Vec::from_iter(bars.map(|(bar, count)| {
        let edge = |side: f64| least + (f64::from(bar) + side) * width;
        (ink, Mark::Bar([(edge(-0.45), count), (edge(0.45), 0.0)]))
    }));
    let x = Axis::linear(label, [least - width, most + width].into_iter());
    let y = Axis::linear("cases", counts.into_iter().chain([0.0])).whole();
    chart::draw(&x, &y, HEIGHT, &marks)
}

pub(super) fn solved(solvers: &[Solver<'_>]) -> Option<Value> {
    let spreads = spreads(solvers, |entry| entry.cpu_ms.spread())?;
    // A clock that reads zero would rule out a logarithmic axis.
    let time = |ms: f64| ms.max(0.001);
    let slowest = time(ends(&spreads).fold(0.0, f64::max));
    let mut marks = Vec::new();
    for (solver, spread) in &spreads {
        let corners = spread.values.len().min(MOST_CORNERS);
        let count = spread.count as f64;
        let mut points = vec![(time(spread.quantile(0.0)), 0.0)];
        for corner in 1..=corners {
            let rank = (corner * spread.values.len()).div_ceil(corners);
            let ms = time(spread.values[rank - 1]);
            if corners == spread.values.len() {
                points.push((ms, (rank - 1) as f64));
            }
            points.push((ms, count * rank as f64 / spread.values.len() as f64));
        }
        points.push((slowest, count));
        let most = spread.quantile(1.0);
        let dot = Mark::Dot {
            at: (time(most), count),
            title: format!(
                "{}: {count} within {} ms",
                name(solver.name),
                figure(most, DIGITS)
            ),
            hollow: false,
        };
        marks.extend([(solver.ink, dot), (solver.ink, Mark::Line(points))]);
    }
    let x = Axis::of_times("CPU ms for a case", ends(&spreads).map(time));
    let counts = spreads.iter().map(|(_, spread)| spread.count as f64);
    let y = Axis::linear("cases accepted", counts.chain([0.0])).whole();
    let chart = chart::draw(&x, &y, HEIGHT, &marks)?;
    let note = "Higher and further left is better.";
    Some(plot("Cases solved against time", note, chart, &spreads))
}
