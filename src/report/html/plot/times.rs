//! Solvers' times on one problem: the cactus plot, and one solver against another.
//!
//! A failure has no time. It is a cross in a band beyond the end of the axis.

use std::collections::HashSet;

use super::axis::extremes;
use super::{Axis, Chart, DIGITS, Ink, Mark, PALETTE, Plot, Solver, Spread, WIDTH, notes};
use crate::model::Clock;
use crate::plain::{self, counted};
use crate::report::figure::figure;
use crate::report::html::collect::{FAILED, Problem};
use crate::report::html::text::time_unit;

/// The points of a cactus curve, and the crosses after it.
const MOST_CORNERS: usize = 150;
const MOST_CROSSES: usize = 12;
/// The points of a scatter plot.
const MOST_POINTS: usize = 800;

/// Up to `most` of the numbers from 1 to `count`, evenly spread and ending with `count`.
fn spaced(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let steps = count.min(most);
    (1..=steps).map(move |step| (step * count).div_ceil(steps))
}

/// Each solver's accepted cases from the fastest to the slowest, and then its failures.
pub(super) fn cactus(clock: Clock, solvers: &[Solver<'_>]) -> Option<Plot> {
    let spreads = Spread::of_each(solvers, |entry| {
        let times = entry.times.iter().filter(|ms| ms.is_finite());
        times.copied().map(f64::from).collect()
    });
    spreads.first()?;
    let failures = |solver: &Solver<'_>| {
        solver
            .entry
            .times
            .iter()
            .filter(|&&ms| ms == FAILED)
            .count()
    };
    let failing = solvers.iter().map(|solver| (solver, failures(solver)));
    let failing = Vec::from_iter(failing.filter(|&(_, failed)| failed > 0));
    let mut y = Axis::of_times(time_unit(clock), Spread::ends(&spreads));
    if !failing.is_empty() {
        y = y.with_failure_band();
    }

    let (mut marks, mut most_cases) = (Vec::new(), 0);
    for Spread { solver, values } in &spreads {
        let point = |rank: usize| (rank as f64, values[rank - 1]);
        let dots = spaced(
            values.len(),
            if solvers.len() > PALETTE.len() { 1 } else { 10 },
        );
        marks.extend(dots.map(|rank| {
            let (at, ms) = (point(rank), figure(values[rank - 1], DIGITS));
            let title = format!(
                "{}: {} within {ms} ms",
                solver.name,
                counted(rank as u64, "case")
            );
            (
                solver.ink,
                Mark::Dot {
                    at,
                    title,
                    hollow: false,
                },
            )
        }));
        let corners = [1].into_iter().chain(spaced(values.len(), MOST_CORNERS));
        marks.push((solver.ink, Mark::Line(corners.map(point).collect())));
        most_cases = most_cases.max(values.len());
    }
    for (lane, &(solver, failed)) in failing.iter().enumerate() {
        let solved = solver
            .entry
            .times
            .iter()
            .filter(|ms| ms.is_finite())
            .count();
        marks.extend(spaced(failed, MOST_CROSSES).map(|failure| {
            let at = (
                (solved + failure) as f64,
                y.failure_lane(lane, failing.len()),
            );
            let title = format!("{}: {failed} of {} failed", solver.name, solved + failed);
            (solver.ink, Mark::Failure { at, title })
        }));
        most_cases = most_cases.max(solved + failed);
    }
    let x = Axis::linear("cases, fastest first", [0.0, most_cases as f64].into_iter());
    Some(Plot {
        key: Vec::new(),
        title: "Cactus plot of times".to_owned(),
        note: "Lower and further right is better.".to_owned(),
        chart: Chart::new(x.whole(), y, marks),
        values: Spread::table(&spreads),
    })
}

/// The best solver against each other one, then the second best, and so on.
pub(super) fn scatters(
    problem: &Problem<'_>,
    clock: Clock,
    solvers: &[Solver<'_>],
) -> impl Iterator<Item = Plot> {
    let pairs = solvers
        .iter()
        .enumerate()
        .flat_map(|(rank, better)| solvers[rank + 1..].iter().map(move |worse| [better, worse]));
    pairs.filter_map(move |pair| scatter(problem, clock, pair))
}

fn scatter(
    problem: &Problem<'_>,
    clock: Clock,
    solvers @ [a, b]: [&Solver<'_>; 2],
) -> Option<Plot> {
    let pairs = || {
        let times = a.entry.times.iter().zip(&b.entry.times);
        let times = times.map(|(&a, &b)| [a, b]).enumerate();
        times.filter(|(_, times)| !times.iter().any(|ms| ms.is_nan()))
    };
    let count = |holds: fn([f32; 2]) -> bool| pairs().filter(|&(_, times)| holds(times)).count();
    let faster = [
        count(|[a, b]| a < b && b < FAILED),
        count(|[a, b]| b < a && a < FAILED),
    ];
    let failed = [count(|[a, _]| a == FAILED), count(|[_, b]| b == FAILED)];
    if count(|times| !times.contains(&FAILED)) == 0 {
        return None;
    }

    let times = pairs()
        .flat_map(|(_, times)| times)
        .filter(|ms| ms.is_finite());
    let (least, most) = extremes(times.map(f64::from));
    let [x, y] = solvers.map(|solver| {
        let title = format!("{}, {}", plain::excerpt(&solver.name, 12), time_unit(clock));
        let axis = Axis::of_log_times(&title, [least, most].into_iter());
        if failed == [0, 0] {
            axis
        } else {
            axis.with_failure_band()
        }
    });
    let points = thinned(pairs().collect());
    let is_thinned = points.len() < pairs().count();
    let mut marks = Vec::from_iter(points.into_iter().map(|(case, times)| {
        let [across, up] = times.map(|ms| match ms {
            FAILED => (x.failure_lane(0, 1), "failed".to_owned()),
            ms => (ms.into(), figure(ms.into(), DIGITS) + " ms"),
        });
        let case = problem.case_names.get(case).map(|name| format!("{name}: "));
        let case = case.unwrap_or_default();
        let title = format!("{case}{} {}, {} {}", a.name, across.1, b.name, up.1);
        let at = (across.0, up.0);
        match times.contains(&FAILED) {
            true => (b.ink, Mark::Failure { at, title }),
            false => (
                b.ink,
                Mark::Dot {
                    at,
                    title,
                    hollow: false,
                },
            ),
        }
    }));
    let diagonal = x.range().map(|ms| (ms, ms));
    marks.push((Ink::NONE, Mark::Line(diagonal.into())));

    let mut values = vec![
        ["solver", "faster where both pass", "failed"]
            .map(String::from)
            .into(),
    ];
    values.extend((0..2).map(|side| {
        vec![
            solvers[side].name.clone(),
            faster[side].to_string(),
            failed[side].to_string(),
        ]
    }));
    Some(Plot {
        key: Vec::new(),
        title: format!("Times of {} against {}", b.name, a.name),
        note: notes([
            (true, &format!("Above the line, {} is faster.", a.name)),
            (is_thinned, "Cases that lie close together share a point."),
        ]),
        chart: Chart {
            x,
            y,
            height: WIDTH - 30,
            marks,
        },
        values,
    })
}

/// One point for each cell of a grid, which is made coarser until few enough are left.
/// Unlike a sample, this keeps every outlier.
fn thinned(mut points: Vec<(usize, [f32; 2])>) -> Vec<(usize, [f32; 2])> {
    // The leading bits of a positive float are close to its logarithm.
    let mut dropped_bits = 15;
    while points.len() > MOST_POINTS {
        let mut cells = HashSet::new();
        points.retain(|(_, times)| cells.insert(times.map(|ms| ms.to_bits() >> dropped_bits)));
        dropped_bits += 1;
    }
    points
}

#[test]
fn thinning_keeps_an_outlier_and_a_failure() {
    let crowd = (1..100_000).map(|at| [1.0 + at as f32 / 1e3, 1.0 + (at % 317) as f32]);
    let odd = [[0.01, 900.0], [5.0, FAILED]];
    let kept = thinned(crowd.chain(odd).enumerate().collect());
    assert!((100..=MOST_POINTS).contains(&kept.len()));
    assert!(
        odd.iter()
            .all(|point| kept.iter().any(|(_, times)| times == point))
    );
}
