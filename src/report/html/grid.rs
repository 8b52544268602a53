//! One problem's points and verdicts, by solver and group.

use std::collections::HashMap;

use minijinja::{Value, context};

use super::about::shared_time_limit;
use super::solvers::points;
use super::text::{group_name, name, query};
use crate::model::{Time, Verdict};
use crate::results::Manifest;
use crate::score::{Placing, Standings, Totals};

const MOST_GROUPS: usize = 200;

/// With one group the leaderboard has said it all.
pub(super) fn grid(
    manifest: &Manifest,
    standings: &Standings,
    placings: &[Placing],
    most_cells: usize,
) -> Option<Value> {
    let problem = &placings.first()?.problem;
    let totals = |group| {
        placings
            .iter()
            .filter_map(move |row| standings.totals(group, row.solver_number))
    };
    let mut groups = Vec::from_iter((0..standings.groups.len()).filter(|&group| {
        let info = &standings.groups[group];
        info.problem == *problem && !info.is_container && totals(group).next().is_some()
    }));
    let all = groups.len();
    let room = (most_cells / placings.len()).min(MOST_GROUPS);
    if all < 2 {
        return None;
    } else if all > room {
        groups.sort_by_cached_key(|&group| totals(group).all(|row| row.accepted() == row.cases));
        groups.truncate(room);
    }

    let infos = groups.iter().map(|&group| &standings.groups[group]);
    let group_names =
        Vec::from_iter(infos.map(|group| group_name(manifest, &group.dataset, &group.name)));
    let solver_names = Vec::from_iter(placings.iter().map(|placing| name(&placing.solver)));
    let series = manifest
        .series
        .iter()
        .filter(|series| series.problem == *problem);
    let limits: HashMap<_, _> = series
        .filter_map(|series| Some(((&series.dataset, &series.group), shared_time_limit(series)?)))
        .collect();
    let first_limit = limits.values().next();
    let limits_differ = limits.values().any(|limit| Some(limit) != first_limit);
    let problem = (manifest.problems.len() > 1).then(|| name(problem));
    let cell = |group: usize, solver: usize| {
        let totals = standings.totals(groups[group], placings[solver].solver_number)?;
        let filters = [
            ("solver", solver_names[solver].as_str()),
            ("group", &group_names[group]),
        ];
        let problem = problem.as_deref().map(|problem| ("problem", problem));
        let info = &standings.groups[groups[group]];
        let limit = limits
            .get(&(&info.dataset, &info.name))
            .filter(|_| limits_differ);
        Some(cell(
            &totals,
            limit,
            query(filters.into_iter().chain(problem)),
        ))
    };
    // A table is easier to scroll down than sideways.
    let groups_across = groups.len() <= placings.len().max(8);
    let (down, across) = match groups_across {
        true => (&solver_names, &group_names),
        false => (&group_names, &solver_names),
    };
    let lines = Value::from_iter(down.iter().enumerate().map(|(line, name)| {
        let cells = (0..across.len()).map(|column| match groups_across {
            true => cell(column, line),
            false => cell(line, column),
        });
        context! { name => name.as_str(), cells => Value::from_iter(cells) }
    }));
    Some(context! { across => across.clone(), lines, left_out => all - groups.len() })
}

/// `limit` is given where it differs from group to group.
fn cell(totals: &Totals, limit: Option<&Time>, query: String) -> Value {
    let failures = totals
        .verdicts
        .iter()
        .filter(|(verdict, _)| **verdict != Verdict::Accepted);
    let at_fault = failures
        .clone()
        .filter(|(verdict, _)| verdict.judges_solver());
    let failed: u64 = at_fault.map(|(_, count)| count).sum();
    let failed_percent = match totals.points.zip(totals.max_points) {
        // A group can lose its points through another that it requires.
        Some((points, max)) if max > 0.0 => (100.0 * (1.0 - points / max)).ceil() as u64,
        _ => (failed * 100).div_ceil((failed + totals.accepted()).max(1)),
    };
    let failures = failures.map(|(verdict, count)| format!("{count}\u{a0}{verdict}"));
    context! {
        query,
        points => points(totals.points, totals.max_points),
        accepted => totals.accepted(),
        cases => totals.cases,
        failures => Vec::from_iter(failures).join(", "),
        score => totals.mean_score,
        failed => failed_percent,
        share => limit.map(|limit| match totals.cpu_ms_max {
            Some(ms) => format!("up to {:.0}% of {limit}", (ms / limit.0.as_secs_f64() / 10.0).ceil()),
            None => format!("limit {limit}"),
        }),
    }
}
