//! The plots of one problem.

use minijinja::{Value, context};

use super::chart::{self, Axis, HEIGHT, Ink, Mark, Point};
use super::collect::{Lane, Problem, Step};
use super::sample::Spread;
use super::sweep::Sweep;
use crate::model::Objective;
use crate::plain;

/// How many colours the style sheet has. Further solvers are grey.
pub(super) const COLOURS: usize = 8;
/// The corners of a curve of cases solved.
const MOST_CORNERS: usize = 100;
const MOST_DOTS: usize = 130;
const BARS: usize = 24;

/// A solver that is plotted.
pub(super) struct Player<'a> {
    pub(super) name: &'a str,
    pub(super) ink: Ink,
    pub(super) lane: &'a Lane,
}

/// `players` come best first.
pub(super) fn all(problem: &Problem<'_>, players: &[Player<'_>]) -> Vec<Value> {
    let mut plots = vec![scores(problem.objective, players), solved(players)];
    for (number, sweep) in problem.sweeps.iter().enumerate() {
        let means = |mean: fn(&Step) -> Option<f64>| {
            Vec::from_iter(players.iter().map(|player| {
                let steps = sweep.steps.iter().zip(&player.lane.steps[number]);
                let points = steps.filter_map(|(&at, step)| Some((at, mean(step)?)));
                (player.ink, Vec::from_iter(points))
            }))
        };
        let heights = |lines: &[(Ink, Vec<Point>)]| {
            Vec::from_iter(
                lines
                    .iter()
                    .flat_map(|(_, points)| points)
                    .map(|point| point.1),
            )
        };
        let (scores, times) = (
            means(|step| step.score.exact()),
            means(|step| step.cpu_ms.exact()),
        );
        let levels = heights(&scores);
        if problem.objective != Objective::PassFail {
            let axis = Axis::fitting("mean score", levels.into_iter());
            plots.push(against(sweep, "Score", &axis, scores));
            // Cases differ more than close rivals do, whose scores then lie on one line.
            if players.len() > 1 {
                let shares = means(|step| step.relative.exact());
                let axis = Axis::linear("mean relative score", heights(&shares).into_iter());
                plots.push(against(sweep, "Relative score", &axis, shares));
            }
        } else if levels.iter().any(|&level| level < 100.0) {
            let axis = Axis::linear("% accepted", [0.0, 100.0].into_iter());
            plots.push(against(sweep, "Accepted", &axis, scores));
        }
        let axis = Axis::of_times("mean CPU ms", heights(&times).into_iter());
        plots.push(against(sweep, "Time", &axis, times));
    }
    plots.into_iter().flatten().collect()
}

fn plot(title: &str, note: &str, svg: String) -> Value {
    context! { title, note, svg => Value::from_safe_string(svg) }
}

fn spreads<'a>(
    players: &'a [Player<'a>],
    spread: impl Fn(&Lane) -> Option<Spread>,
) -> Option<Vec<(&'a Player<'a>, Spread)>> {
    let spreads = players
        .iter()
        .filter_map(|player| Some((player, spread(player.lane)?)));
    Some(Vec::from_iter(spreads)).filter(|spreads| !spreads.is_empty())
}

fn ends<'a>(spreads: &'a [(&Player<'_>, Spread)]) -> impl Iterator<Item = f64> + 'a {
    let spreads = spreads.iter();
    spreads.flat_map(|(_, spread)| [spread.quantile(0.0), spread.quantile(1.0)])
}

fn scores(objective: Objective, players: &[Player<'_>]) -> Option<Value> {
    const TITLE: &str = "Spread of scores";

    let spreads = spreads(players, |lane| lane.scores.spread())?;
    let label = match objective {
        Objective::Min => "score (lower is better)",
        _ => "score",
    };
    if let [only] = players {
        let svg = histogram(label, only.ink, &spreads[0].1)?;
        return Some(plot(TITLE, "Failures are left out.", svg));
    }
    let mut marks = Vec::new();
    for ((player, spread), level) in spreads.iter().rev().zip((0..).map(f64::from)) {
        let [least, lower, median, upper, most] =
            [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| spread.quantile(share));
        let (foot, head) = (level - 0.3, level + 0.3);
        let shapes = [
            Mark::Dot((median, level)),
            Mark::Bar([(lower, head), (upper, foot)]),
            Mark::Line(vec![(least, level), (most, level)]),
        ];
        marks.extend(shapes.map(|shape| (player.ink, shape)));
    }
    let names = Vec::from_iter(spreads.iter().rev().map(|(player, _)| player.name));
    let height = (names.len() as u32 * 15 + 44).max(HEIGHT);
    let (x, y) = (
        Axis::fitting(label, ends(&spreads)),
        Axis::named("", &names, 13),
    );
    let note = "Range, middle half and median. Failures are left out.";
    let plot = plot(TITLE, note, chart::draw(&x, &y, height, &marks)?);
    Some(context! { tall => height > HEIGHT * 3 / 2, ..plot })
}

fn histogram(label: &str, ink: Ink, spread: &Spread) -> Option<String> {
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

fn solved(players: &[Player<'_>]) -> Option<Value> {
    let spreads = spreads(players, |lane| lane.cpu_ms.spread())?;
    // A clock that reads zero would rule out a logarithmic axis.
    let time = |ms: f64| ms.max(0.001);
    let slowest = time(ends(&spreads).fold(0.0, f64::max));
    let mut marks = Vec::new();
    for (player, spread) in &spreads {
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
        marks.push((player.ink, Mark::Line(points)));
    }
    let x = Axis::of_times("CPU ms for a case", ends(&spreads).map(time));
    let counts = spreads.iter().map(|(_, spread)| spread.count as f64);
    let y = Axis::linear("cases accepted", counts.chain([0.0])).whole();
    let svg = chart::draw(&x, &y, HEIGHT, &marks)?;
    Some(plot(
        "Cases solved against time",
        "Higher and further left is better.",
        svg,
    ))
}

fn against(
    sweep: &Sweep<'_>,
    what: &str,
    y: &Axis,
    lines: Vec<(Ink, Vec<Point>)>,
) -> Option<Value> {
    let points: usize = lines.iter().map(|(_, points)| points.len()).sum();
    if points == 0 {
        return None;
    }
    let name = plain::brief(sweep.name, 30);
    let in_words = !sweep.words.is_empty();
    let (players, mut marks) = (lines.len() as f64, Vec::new());
    for ((ink, mut line), place) in lines.into_iter().zip((0..).map(f64::from)) {
        if in_words {
            // Side by side, so that equal solvers do not hide each other.
            let shift = ((place + 0.5) / players - 0.5) * (players * 0.12).min(0.7);
            line.iter_mut().for_each(|point| point.0 += shift);
        }
        if in_words || points <= MOST_DOTS || line.len() == 1 {
            marks.extend(line.iter().map(|&point| (ink, Mark::Dot(point))));
        }
        // Words have no order, and nothing lies between them.
        if !in_words {
            marks.push((ink, Mark::Line(line)));
        }
    }
    let x = match in_words {
        true => Axis::named(&name, &sweep.words, (48 / sweep.words.len()).max(4) - 1),
        false if sweep.steps.iter().all(|step| step.fract() == 0.0) => {
            Axis::fitting(&name, sweep.steps.iter().copied()).whole()
        }
        false => Axis::fitting(&name, sweep.steps.iter().copied()),
    };
    let (steps, values) = (sweep.steps.len(), sweep.values);
    let note = match in_words {
        _ if steps == values => String::new(),
        true => format!("The first {steps} of {values} values."),
        false => format!("{values} values, pooled into {steps} steps."),
    };
    let svg = chart::draw(&x, y, HEIGHT, &marks)?;
    Some(plot(&format!("{what} against {name}"), &note, svg))
}
