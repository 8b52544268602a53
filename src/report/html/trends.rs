//! Plots of results against a parameter, a feature or a setting.

use std::collections::{BTreeMap, BTreeSet};

use minijinja::Value;

use super::chart::{self, Axis, HEIGHT, Ink, Mark};
use super::plots::{COLOURS, DIGITS, Plot, Solver};
use super::sweep::{Mean, Means, Sweep};
use super::text::name;
use crate::model::Objective;
use crate::plain;
use crate::report::figure::figure;
use crate::results::{SolverInfo, compare_names};
use crate::score::Totals;
use crate::score::bins::number;

const MOST_SETTINGS: usize = 6;

/// What is plotted upwards.
#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Score,
    Relative,
    Accepted,
    Time,
}

impl Quantity {
    fn title(self) -> &'static str {
        match self {
            Self::Score => "Score",
            Self::Relative => "Relative score",
            Self::Accepted => "Accepted",
            Self::Time => "Time",
        }
    }

    fn axis(self, objective: Objective, values: impl Iterator<Item = f64>) -> Axis {
        match self {
            Self::Score if objective == Objective::Min => {
                Axis::fitting("mean score, lower is better", values)
            }
            Self::Score => Axis::fitting("mean score", values),
            Self::Relative => Axis::linear("mean relative score", values),
            Self::Accepted => Axis::linear("% accepted", [0.0, 100.0].into_iter()),
            Self::Time => Axis::of_times("mean CPU ms", values),
        }
    }

    fn of(self, means: &Means) -> Mean {
        match self {
            Self::Score => means.score,
            Self::Relative => means.relative,
            Self::Accepted => Mean {
                sum: 100.0 * means.accepted as f64,
                count: means.cases,
            },
            Self::Time => means.cpu_ms,
        }
    }
}

pub(super) fn along(sweep: &Sweep, objective: Objective, solvers: &[Solver<'_>]) -> Vec<Value> {
    let scored = objective != Objective::PassFail;
    let mut means = sweep
        .bins
        .iter()
        .flat_map(|bin| solvers.iter().map(|solver| bin.total.of(solver.place)));
    let some_fail = means.any(|means| means.accepted < means.cases);
    let quantities = [
        (Quantity::Score, scored),
        // Cases differ more than close rivals do, whose scores then lie on one line.
        (Quantity::Relative, scored && solvers.len() > 1),
        (Quantity::Accepted, some_fail),
        (Quantity::Time, true),
    ];
    let shown = quantities.into_iter().filter(|&(_, is_shown)| is_shown);
    shown
        .filter_map(|(quantity, _)| against(sweep, quantity, objective, solvers))
        .collect()
}

/// The axis, and where on it each bin stands.
fn lay_out(sweep: &Sweep) -> (Axis, Vec<f64>) {
    let title = plain::brief(&sweep.title, 30);
    let mut places = Vec::from_iter(sweep.bins.iter().filter_map(|bin| bin.mean));
    let names = Vec::from_iter(
        sweep.bins[places.len()..]
            .iter()
            .map(|bin| bin.label.as_str()),
    );
    if places.is_empty() {
        let places = (0..names.len()).map(|place| place as f64).collect();
        return (
            Axis::named(&title, &names, (48 / names.len()).max(4) - 1),
            places,
        );
    }
    let mut axis = Axis::fitting(&title, places.iter().copied());
    if places.iter().all(|place| place.fract() == 0.0) {
        axis = axis.whole();
    }
    places.extend(axis.append(&names));
    (axis, places)
}

fn against(
    sweep: &Sweep,
    quantity: Quantity,
    objective: Objective,
    solvers: &[Solver<'_>],
) -> Option<Value> {
    let (x, places) = lay_out(sweep);
    let slot = (solvers.len() as f64 * 0.12).min(0.5) / places.len().max(4) as f64;
    let labels = sweep.bins.iter().map(|bin| name(&bin.label));
    let mut values = vec![Vec::from_iter([String::new()].into_iter().chain(labels))];
    let (mut marks, mut heights, mut any_hollow) = (Vec::new(), Vec::new(), false);
    for (solver, place) in solvers.iter().zip((0..).map(f64::from)) {
        let (mut line, mut cells) = (Vec::new(), vec![name(solver.name)]);
        for (bin, &across) in sweep.bins.iter().zip(&places) {
            let means = bin.total.of(solver.place);
            let mean = quantity.of(&means);
            let Some(height) = mean.value() else {
                cells.push(String::new());
                continue;
            };
            let cases = if sweep.is_reported {
                means.cases
            } else {
                bin.total.most_cases()
            };
            let hollow = mean.count < cases;
            let mut value = figure(height, DIGITS);
            if hollow {
                value += &format!(" ({} of {cases})", mean.count);
            }
            let mut at = (across, height);
            if bin.mean.is_none() {
                // Names have nothing between them. Side by side, equal solvers do not hide each other.
                at.0 = x.moved(at.0, ((place + 0.5) / solvers.len() as f64 - 0.5) * slot);
            } else if !hollow {
                line.push(at);
            }
            let title = format!(
                "{}, {} {}: {value}",
                cells[0],
                sweep.title,
                name(&bin.label)
            );
            marks.push((solver.ink, Mark::Dot { at, title, hollow }));
            heights.push(height);
            cells.push(value);
            any_hollow |= hollow;
        }
        marks.push((solver.ink, Mark::Line(line)));
        values.push(cells);
    }
    if heights.is_empty() {
        return None;
    }
    let is_binned = sweep
        .bins
        .iter()
        .any(|bin| bin.mean.is_some() && number(&bin.label).is_none());
    let notes = [
        (is_binned, "Neighbouring values share a bin."),
        (any_hollow, "A hollow point covers only some cases."),
    ];
    let notes = notes
        .into_iter()
        .filter_map(|(holds, note)| holds.then_some(note));
    let y = quantity.axis(objective, heights.into_iter());
    let plot = Plot {
        title: format!("{} against {}", quantity.title(), sweep.title),
        note: Vec::from_iter(notes).join(" "),
        chart: chart::draw(&x, &y, HEIGHT, &marks)?,
        values,
        by_solver: true,
    };
    Some(plot.into())
}

/// A point for each solver that `--vary` made, against each setting.
pub(super) fn by_setting<'a>(
    objective: Objective,
    solvers: impl Iterator<Item = (&'a SolverInfo, &'a Totals)>,
) -> Vec<Value> {
    let varied = Vec::from_iter(solvers.filter(|(solver, _)| !solver.settings.is_empty()));
    let settings =
        BTreeSet::from_iter(varied.iter().flat_map(|(solver, _)| solver.settings.keys()));
    let quantities: &[_] = match objective {
        Objective::PassFail => &[Quantity::Accepted],
        _ => &[Quantity::Score, Quantity::Relative],
    };
    let settings = settings.into_iter().take(MOST_SETTINGS);
    let plots =
        settings.flat_map(|setting| quantities.iter().map(move |&quantity| (setting, quantity)));
    plots
        .filter_map(|(setting, quantity)| against_setting(setting, quantity, objective, &varied))
        .collect()
}

fn against_setting(
    setting: &str,
    quantity: Quantity,
    objective: Objective,
    solvers: &[(&SolverInfo, &Totals)],
) -> Option<Value> {
    let mut points = Vec::from_iter(solvers.iter().filter_map(|&(solver, totals)| {
        let height = match quantity {
            Quantity::Relative => totals.relative_score,
            Quantity::Accepted => {
                Some(100.0 * totals.accepted() as f64 / totals.cases.max(1) as f64)
            }
            _ => totals.mean_score,
        };
        Some((solver.settings.get(setting)?.as_str(), height?, solver))
    }));
    let order = |value| number(value).unwrap_or(f64::INFINITY);
    points.sort_by(|one, other| {
        order(one.0)
            .total_cmp(&order(other.0))
            .then_with(|| compare_names(one.0, other.0))
    });
    let mut given = Vec::from_iter(points.iter().map(|point| point.0));
    given.dedup();
    if given.len() < 2 {
        return None;
    }
    let title = plain::brief(setting, 30);
    let numbers: Option<Vec<_>> = given.iter().map(|value| number(value)).collect();
    let x = match &numbers {
        Some(numbers) => Axis::fitting(&title, numbers.iter().copied()),
        None => Axis::named(&title, &given, (48 / given.len()).max(4) - 1),
    };

    // A line joins the solvers that differ in this setting alone.
    let mut lines = BTreeMap::new();
    let mut marks = Vec::new();
    let mut values = vec![vec![String::new(), title, quantity.title().to_owned()]];
    for &(value, height, solver) in &points {
        let place = given.iter().position(|&known| known == value)?;
        let at = (
            numbers
                .as_ref()
                .map_or(place as f64, |numbers| numbers[place]),
            height,
        );
        let others = Vec::from_iter(
            solver
                .settings
                .iter()
                .filter(|(other, _)| *other != setting),
        );
        let next = Ink(lines.len().min(COLOURS) as u8);
        let (ink, line) = lines
            .entry((solver.name.split('[').next(), others))
            .or_insert((next, Vec::new()));
        let mut shown = figure(height, DIGITS);
        match solver.dropped_after {
            Some(cases) => shown += &format!(" (dropped after {cases})"),
            None if numbers.is_some() => line.push(at),
            None => {}
        }
        let (title, hollow) = (
            format!("{}: {shown}", name(&solver.name)),
            solver.dropped_after.is_some(),
        );
        marks.push((*ink, Mark::Dot { at, title, hollow }));
        values.push(vec![name(&solver.name), name(value), shown]);
    }
    let notes = [
        (
            lines.len() > 1,
            "Each colour keeps the other settings fixed.",
        ),
        (
            points.iter().any(|point| point.2.dropped_after.is_some()),
            "A hollow point left the race early.",
        ),
    ];
    let notes = notes
        .into_iter()
        .filter_map(|(holds, note)| holds.then_some(note));
    marks.extend(
        lines
            .into_values()
            .map(|(ink, line)| (ink, Mark::Line(line))),
    );
    let y = quantity.axis(objective, points.iter().map(|point| point.1));
    let plot = Plot {
        title: format!("{} against the setting {}", quantity.title(), name(setting)),
        note: Vec::from_iter(notes).join(" "),
        chart: chart::draw(&x, &y, HEIGHT, &marks)?,
        values,
        by_solver: false,
    };
    Some(plot.into())
}
