//! How one problem's scores are spread.

use super::{Axis, Chart, DIGITS, HEIGHT, Mark, Plot, QUARTILES, Solver, Spread};
use crate::model::Objective;
use crate::plain;
use crate::report::figure::figure;

const BARS: usize = 24;

/// `solvers` come best first.
pub(super) fn spread(objective: Objective, solvers: &[Solver<'_>]) -> Option<Plot> {
    let spreads = Spread::of_each(solvers, |entry| entry.scores.clone());
    let label = match objective {
        Objective::Min => "score (lower is better)",
        _ => "score",
    };
    let (chart, note) = match (solvers, &spreads[..]) {
        (_, []) => return None,
        ([_], [only]) => (histogram(label, only), ""),
        _ => (boxes(label, &spreads), "Range, middle half and median. "),
    };
    Some(Plot {
        key: Vec::new(),
        title: "Spread of scores".to_owned(),
        note: format!("{note}Failures are left out."),
        chart,
        values: Spread::table(&spreads),
    })
}

fn boxes(label: &str, spreads: &[Spread<'_>]) -> Chart {
    let mut marks = Vec::new();
    for (spread, level) in spreads.iter().rev().zip((0..).map(f64::from)) {
        let [least, lower, median, upper, most] =
            QUARTILES.map(|(_, share)| spread.quantile(share));
        let (name, middle) = (&spread.solver.name, level - 0.25);
        let shapes = [
            Mark::Dot {
                at: (median, middle),
                title: format!("{name}, median: {}", figure(median, DIGITS)),
                hollow: false,
            },
            Mark::Bar([(lower, middle + 0.16), (upper, middle - 0.16)]),
            Mark::Line(vec![(least, middle), (most, middle)]),
            Mark::Label(level + 0.05, plain::excerpt(name, 22).into_owned()),
        ];
        marks.extend(shapes.map(|shape| (spread.solver.ink, shape)));
    }
    Chart {
        x: Axis::fitting(label, Spread::ends(spreads)),
        y: Axis::named("", &vec![""; spreads.len()], 0),
        height: (spreads.len() as u32 * 28 + 44).max(HEIGHT),
        marks,
    }
}

fn histogram(label: &str, spread: &Spread<'_>) -> Chart {
    let (least, most) = (spread.quantile(0.0), spread.quantile(1.0));
    let mut width = (most - least) / (BARS - 1) as f64;
    // Bars that held now one whole number and now two would show peaks that are not there.
    if width == 0.0 || spread.values.iter().all(|value| value.fract() == 0.0) {
        width = width.ceil().max(1.0);
    }
    let mut counts = [0.0; BARS];
    for value in &spread.values {
        let bar = ((value - least) / width).round() as usize;
        counts[bar.min(BARS - 1)] += 1.0;
    }
    let bars = (0..).zip(counts).filter(|&(_, count)| count > 0.0);
    let marks = bars.map(|(bar, count)| {
        let edge = |side: f64| least + (f64::from(bar) + side) * width;
        (
            spread.solver.ink,
            Mark::Bar([(edge(-0.45), count), (edge(0.45), 0.0)]),
        )
    });
    let x = Axis::linear(label, [least - width, most + width].into_iter());
    let y = Axis::linear("cases", counts.into_iter().chain([0.0])).whole();
    Chart::new(x, y, marks.collect())
}
