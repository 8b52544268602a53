//! Solvers over all problems: their standings, and their names as links.

use minijinja::{Value, context};

use super::text::{name, query};
use super::{Collector, Shift};
use crate::model::Verdict;
use crate::plain;
use crate::report::standings::{self, LABELS};
use crate::score::{Overall, Ranking, Standings};

const MOST_CELLS: usize = 12_000;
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

/// Each contestant over all problems. None where the leaderboards say it all.
pub(super) fn overall(
    collector: &Collector<'_>,
    standings: &Standings,
    shift: Shift,
) -> Option<Value> {
    let manifest = collector.manifest;
    let overall = Overall::of(manifest, standings);
    let table = standings::cells(manifest, &overall, MOST_PROBLEMS)?;
    let headings = &table[0][LABELS..];
    let most_rows = shift.limit(MOST_CELLS) / headings.len();
    let rows = table[1..].iter().zip(overall.by_rank()).take(most_rows);
    let rows = rows.map(|(cells, contestant)| {
        let solver = match manifest
            .solvers
            .iter()
            .position(|it| it.contestant.is_none() && it.name == contestant.name)
        {
            Some(solver) => link(collector, solver, None),
            // Each of their tries is a solver, named after them.
            None => context! {
                name => name(contestant.name),
                query => query([("q", &*name(contestant.name))].into_iter()),
            },
        };
        context! { rank => contestant.rank, solver, cells => cells[LABELS..].to_vec() }
    });
    let by_points = overall.ranking == Some(Ranking::Points);
    Some(context! {
        headings => headings.to_vec(),
        by_points,
        rows => Value::from_iter(rows),
        by_share => by_points && standings.leaderboard.iter().any(|placing| !placing.has_points),
        is_cut => overall.contestants.len() > most_rows || manifest.problems.len() > MOST_PROBLEMS,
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
