//! Solvers over all problems: their grades, and their names as links.

use minijinja::{Value, context};

use super::text::{name, query};
use super::{Collector, Shift};
use crate::model::Verdict;
use crate::plain;
use crate::score::Standings;

const MOST_CELLS: usize = 6000;
const MOST_PROBLEMS: usize = 50;

/// The solvers' places in the manifest, best first.
pub(super) fn leaders(standings: &Standings) -> Vec<usize> {
    if let [board] = Vec::from_iter(
        standings
            .leaderboard
            .chunk_by(|a, b| a.problem == b.problem),
    )[..]
    {
        return board.iter().map(|placing| placing.solver_number).collect();
    }
    let points = |solver: usize| standings.grades[solver].points.unwrap_or(f64::NEG_INFINITY);
    let mut solvers = Vec::from_iter(0..standings.grades.len());
    solvers.sort_by(|&one, &other| points(other).total_cmp(&points(one)));
    solvers
}

/// With one problem, its leaderboard says it all.
pub(super) fn grades(
    collector: &Collector<'_>,
    standings: &Standings,
    leaders: &[usize],
    shift: Shift,
) -> Option<Value> {
    let problems = &collector.manifest.problems;
    if problems.len() < 2 || standings.grades.iter().all(|grade| grade.points.is_none()) {
        return None;
    }
    let shown = &problems[..problems.len().min(MOST_PROBLEMS)];
    let firsts = Vec::from_iter(shown.iter().map(|problem| {
        let mut placings = standings.leaderboard.iter();
        placings.find(|placing| placing.problem == problem.name)
    }));
    let most_rows = shift.limit(MOST_CELLS) / shown.len();
    let rows = leaders.iter().take(most_rows).map(|&solver| {
        let grade = &standings.grades[solver];
        let parts = grade.problems.iter().zip(&firsts);
        let parts = parts.map(|(&earned, first)| {
            points(earned, first.and_then(|first| first.totals.max_points))
        });
        context! {
            solver => link(collector, solver, None),
            total => points(grade.points, grade.max_points),
            parts => Value::from_iter(parts),
        }
    });
    Some(context! {
        problems => Value::from_iter(shown.iter().map(|problem| name(&problem.name))),
        rows => Value::from_iter(rows),
        by_relative => firsts.iter().flatten().any(|first| !first.has_points),
        is_cut => leaders.len() > most_rows || shown.len() < problems.len(),
    })
}

pub(super) fn points(points: Option<f64>, max: Option<f64>) -> Option<Value> {
    Some(context! { points => points?, max })
}

/// A solver's name and marks, and the filter for its results on one problem or on all.
pub(super) fn link(collector: &Collector<'_>, solver: usize, problem: Option<usize>) -> Value {
    let info = &collector.manifest.solvers[solver];
    let problems = problem.map_or(&collector.problems[..], |place| {
        &collector.problems[place..=place]
    });
    let entries = problems
        .iter()
        .filter_map(|problem| problem.entries[solver].as_ref());
    let mut verdicts = entries.flat_map(|entry| &entry.verdicts);
    let failed = verdicts.any(|&(verdict, _)| verdict != Verdict::Accepted);
    let solver = name(&info.name);
    let problem = (problems.len() < collector.problems.len()).then(|| name(&problems[0].info.name));
    let filters = [
        ("solver", Some(solver.as_str())),
        ("problem", problem.as_deref()),
        ("verdict", failed.then_some("failed")),
    ];
    let notes = [
        info.late.then(|| "late".to_owned()),
        info.dropped_after
            .map(|cases| format!("dropped after {}", plain::counted(cases, "case"))),
    ];
    context! {
        query => query(filters.into_iter().filter_map(|(key, value)| Some((key, value?)))),
        name => solver,
        notes => Value::from_iter(notes.into_iter().flatten()),
    }
}
