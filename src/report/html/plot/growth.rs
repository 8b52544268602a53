//! How time grows with a parameter, on logarithmic axes, where an exponent is a slope.

use super::{Axis, Chart, DIGITS, Mark, PALETTE, Plot, Solver, notes};
use crate::model::Clock;
use crate::plain;
use crate::report::figure::figure;
use crate::report::html::text::{name, time_unit};
use crate::score::Scaling;

/// `scalings` are those of one problem. None if no solver was timed at two values of `parameter`.
pub(super) fn growth(
    parameter: &str,
    scalings: &[&Scaling],
    clock: Clock,
    solvers: &[Solver<'_>],
) -> Option<Plot> {
    let curves = solvers.iter().filter_map(|solver| {
        let mut own = scalings
            .iter()
            .filter(|scaling| scaling.solver == solver.place);
        Some((solver, *own.find(|scaling| scaling.parameter == parameter)?))
    });
    let curves = Vec::from_iter(curves.take(PALETTE.len()));
    let &(_, first) = curves
        .iter()
        .find(|(_, scaling)| scaling.points.len() > 1)?;
    let points = || curves.iter().flat_map(|(_, scaling)| &scaling.points);
    let failed_sizes = curves.iter().flat_map(|(_, scaling)| &scaling.failed_sizes);
    let sizes = points()
        .map(|point| point.size)
        .chain(failed_sizes.copied());
    let times = points().flat_map(|point| point.interval.unwrap_or([point.ms; 2]));
    // Two noisy cases can give an interval so wide that it would flatten every curve.
    let (least, most) = super::axis::extremes(points().map(|point| point.ms));
    let times = times.map(|ms| ms.clamp(least / 3.0, most * 3.0));
    let title = match first.fixed.as_str() {
        "" => parameter.to_owned(),
        fixed => format!("{parameter}, at {fixed}"),
    };
    let x = Axis::logarithmic(&plain::brief(&title, 36), sizes);
    let mut y = Axis::of_log_times(time_unit(clock), times);
    let failures = |scaling: &Scaling| {
        let partly = scaling.points.iter().filter(|point| point.failed > 0);
        let partly = partly.map(|point| point.size);
        Vec::from_iter(partly.chain(scaling.failed_sizes.iter().copied()))
    };
    let lanes = curves
        .iter()
        .filter(|(_, scaling)| !failures(scaling).is_empty())
        .count();
    if lanes > 0 {
        y = y.with_failure_band();
    }

    let headings = ["solver", &name(parameter), "ms", "95% interval", "failed"];
    let mut values = vec![headings.map(String::from).to_vec()];
    let (mut marks, mut key, mut lane) = (Vec::new(), Vec::new(), 0);
    for &(solver, scaling) in &curves {
        let subject = |size: f64| format!("{}, {} {size}", solver.name, name(parameter));
        for point in &scaling.points {
            let ms = figure(point.ms, DIGITS);
            let ends = point
                .interval
                .map(|ends| ends.map(|end| figure(end, DIGITS)).join(" to "));
            let title = format!("{}: {ms} ms", subject(point.size));
            let (at, hollow) = ((point.size, point.ms), point.failed > 0);
            marks.push((solver.ink, Mark::Dot { at, title, hollow }));
            marks.extend(point.interval.map(|ends| {
                (
                    solver.ink,
                    Mark::ErrorBar {
                        x: point.size,
                        ends,
                    },
                )
            }));
            let (size, failed) = (point.size.to_string(), point.failed.to_string());
            values.push(vec![
                solver.name.clone(),
                size,
                ms,
                ends.unwrap_or_default(),
                failed,
            ]);
        }
        let line = scaling.points.iter().map(|point| (point.size, point.ms));
        marks.push((solver.ink, Mark::Line(line.collect())));
        let failures = failures(scaling);
        marks.extend(failures.iter().map(|&size| {
            let (at, title) = (
                (size, y.failure_lane(lane, lanes)),
                subject(size) + ": failed",
            );
            (solver.ink, Mark::Failure { at, title })
        }));
        lane += usize::from(!failures.is_empty());
        let mut label = format!("{}: {}", solver.name, exponent(scaling));
        if scaling.fixed != first.fixed {
            label += &format!(", drawn at {}", name(&scaling.fixed));
        }
        key.push((solver.ink, label));
    }
    Some(Plot {
        title: format!("Time against {}, log-log", name(parameter)),
        note: notes([
            (
                !first.fixed.is_empty(),
                &format!("Drawn at {}.", name(&first.fixed)),
            ),
            (
                !first.with.is_empty(),
                &format!("It moves with {}.", name(&first.with.join(", "))),
            ),
            (
                true,
                "Geometric means with 95% intervals. Exponents leave out start-up time.",
            ),
            (
                points().any(|point| point.failed > 0),
                "A hollow point covers only some cases.",
            ),
        ]),
        chart: Chart::new(x, y, marks),
        key,
        values,
    })
}

fn exponent(scaling: &Scaling) -> String {
    let Some(exponent) = scaling.exponent else {
        return "no exponent can be told".to_owned();
    };
    let ends = exponent
        .interval
        .map(|[low, high]| format!(" ({low:.2} to {high:.2})"));
    format!("exponent {:.2}{}", exponent.value, ends.unwrap_or_default())
}
