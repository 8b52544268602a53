//! Plots of results against a parameter, a feature or a setting.

use std::collections::{BTreeMap, BTreeSet};

use super::{Axis, Chart, DIGITS, Ink, Mark, Plot, Solver, notes};
use crate::model::{Clock, Objective};
use crate::plain;
use crate::report::figure::figure;
use crate::report::html::sweep::{Means, Sweep};
use crate::report::html::text::{name, time_unit};
use crate::results::{Manifest, SolverInfo, compare_names};
use crate::score::Mean;
use crate::score::bins::number;
use crate::score::{Placing, Totals};

const MOST_SETTINGS: usize = 6;

/// What is plotted upwards.
#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Score,
    Relative,
    Accepted,
    Time(Clock),
    /// Time, with twice the limit for a failure.
    Par2,
}

impl Quantity {
    fn title(self) -> &'static str {
        match self {
            Self::Score => "Score",
            Self::Relative => "Relative score",
            Self::Accepted => "Accepted",
            Self::Time(_) => "Time",
            Self::Par2 => "PAR-2 time",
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
            Self::Par2 => Axis::of_times("mean PAR-2 ms", values),
            Self::Time(clock) => Axis::of_times(&format!("mean {}", time_unit(clock)), values),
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
            Self::Time(_) | Self::Par2 => means.ms,
        }
    }
}

/// Time is plotted if there is a `clock`.
pub(super) fn along(
    sweep: &Sweep,
    objective: Objective,
    clock: Option<Clock>,
    solvers: &[Solver<'_>],
) -> Vec<Plot> {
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
        (Quantity::Time(clock.unwrap_or_default()), clock.is_some()),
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
) -> Option<Plot> {
    let (x, places) = lay_out(sweep);
    let slot = (solvers.len() as f64 * 0.12).min(0.5) / places.len().max(4) as f64;
    let labels = sweep.bins.iter().map(|bin| name(&bin.label));
    let mut values = vec![Vec::from_iter(
        ["solver".to_owned()].into_iter().chain(labels),
    )];
    let (mut marks, mut heights, mut any_hollow) = (Vec::new(), Vec::new(), false);
    let mut failures = Vec::new();
    for (solver, place) in solvers.iter().zip((0..).map(f64::from)) {
        let (mut line, mut cells) = (Vec::new(), vec![solver.name.clone()]);
        for (bin, &across) in sweep.bins.iter().zip(&places) {
            let means = bin.total.of(solver.place);
            let mean = quantity.of(&means);
            let mut across = across;
            if bin.mean.is_none() {
                // Names have nothing between them. Side by side, equal solvers do not hide each other.
                across = x.moved(across, ((place + 0.5) / solvers.len() as f64 - 0.5) * slot);
            }
            let subject = format!("{}, {} {}", solver.name, sweep.title, name(&bin.label));
            let has_failures = matches!(quantity, Quantity::Time(_)) && means.failed > 0;
            if has_failures {
                let title = format!("{subject}: {} of {} failed", means.failed, means.cases);
                failures.push((solver.ink, across, title));
            }
            let Some(height) = mean.exact() else {
                cells.push(if has_failures { "failed" } else { "" }.to_owned());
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
            let (at, title) = ((across, height), format!("{subject}: {value}"));
            if bin.mean.is_some() && !hollow {
                line.push(at);
            }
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
    let mut y = quantity.axis(objective, heights.into_iter());
    if !failures.is_empty() {
        y = y.with_failure_band();
    }
    let lanes = failures.chunk_by(|one, other| one.0 == other.0);
    for (lane, failures) in lanes.clone().enumerate() {
        let height = y.failure_lane(lane, lanes.clone().count());
        marks.extend(failures.iter().cloned().map(|(ink, across, title)| {
            let at = (across, height);
            (ink, Mark::Failure { at, title })
        }));
    }
    Some(Plot {
        key: Vec::new(),
        title: format!("{} against {}", quantity.title(), sweep.title),
        note: notes([
            (is_binned, "Neighbouring values share a bin."),
            (!failures.is_empty(), "Failures enter no mean."),
            (any_hollow, "A hollow point covers only some cases."),
        ]),
        chart: Chart::new(x, y, marks),
        values,
    })
}

/// A point for each solver that `--vary` made, against each setting.
pub(super) fn by_setting(
    manifest: &Manifest,
    (objective, by_time): (Objective, bool),
    placings: &[Placing],
    plotted: &[Solver<'_>],
) -> Vec<Plot> {
    let solvers = placings.iter().map(|placing| {
        let place = placing.solver_number;
        let in_legend = plotted.iter().find(|solver| solver.place == place);
        let ink = in_legend.map_or(Ink::NONE, |solver| solver.ink);
        (&manifest.solvers[place], &placing.totals, ink)
    });
    let varied = Vec::from_iter(solvers.filter(|(solver, ..)| !solver.settings.is_empty()));
    let settings = BTreeSet::from_iter(
        varied
            .iter()
            .flat_map(|(solver, ..)| solver.settings.keys()),
    );
    let quantities: &[_] = match objective {
        _ if by_time => &[Quantity::Par2],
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
    solvers: &[(&SolverInfo, &Totals, Ink)],
) -> Option<Plot> {
    let mut points = Vec::from_iter(solvers.iter().filter_map(|&(solver, totals, ink)| {
        let height = match quantity {
            Quantity::Relative => totals.relative_score,
            Quantity::Accepted => {
                Some(100.0 * totals.accepted() as f64 / totals.cases.max(1) as f64)
            }
            Quantity::Par2 => totals.par2_ms,
            _ => totals.mean_score,
        };
        Some((solver.settings.get(setting)?.as_str(), height?, solver, ink))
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
    let mut values = vec![vec![
        "solver".to_owned(),
        title,
        quantity.title().to_owned(),
    ]];
    for &(value, height, solver, ink) in &points {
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
        let program = solver.name.split('[').next();
        let line: &mut Vec<_> = lines.entry((program, others)).or_default();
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
        marks.push((ink, Mark::Dot { at, title, hollow }));
        values.push(vec![name(&solver.name), name(value), shown]);
    }
    let any_dropped = points.iter().any(|point| point.2.dropped_after.is_some());
    let note = notes([
        (
            lines.len() > 1 && numbers.is_some(),
            "Along a line, the other settings are fixed.",
        ),
        (any_dropped, "A hollow point left the race early."),
    ]);
    marks.extend(
        lines
            .into_values()
            .map(|line| (Ink::NONE, Mark::Line(line))),
    );
    let y = quantity.axis(objective, points.iter().map(|point| point.1));
    Some(Plot {
        key: Vec::new(),
        title: format!("{} against the setting {}", quantity.title(), name(setting)),
        note,
        chart: Chart::new(x, y, marks),
        values,
    })
}
