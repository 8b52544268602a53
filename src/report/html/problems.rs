//! A problem's section: its leaderboard, verdicts by group, and plots.

use std::collections::BTreeSet;

use minijinja::{Value, context};

use super::chart::Ink;
use super::plots::{self, COLOURS, Player};
use super::{Collector, Thrift, group_name, meaning, name};
use crate::model::{Objective, Verdict};
use crate::results::Manifest;
use crate::score::{Placing, Standings, Totals};

const MOST_PROBLEMS: usize = 50;
const MOST_PLACINGS: usize = 1000;
const MOST_PLOTTED: usize = 32;
const MOST_GROUPS: usize = 200;
/// For all problems together.
const MOST_CELLS: usize = 6000;

pub(super) fn sections(collector: &Collector<'_>, standings: &Standings, thrift: Thrift) -> Value {
    let manifest = collector.manifest;
    let solvers = collector.solvers();
    let boards = standings
        .leaderboard
        .chunk_by(|one, other| one.problem == other.problem);
    let boards = Vec::from_iter(boards);
    let shown = boards.len().min(thrift.limit(MOST_PROBLEMS).max(1));
    let sections = boards[..shown].iter().filter_map(|board| {
        let title = &board[0].problem;
        let place = manifest
            .problems
            .iter()
            .position(|problem| problem.name == *title)?;
        let problem = &collector.problems[place];
        let plotted = board.iter().take(thrift.limit(MOST_PLOTTED)).zip(0..);
        let players = Vec::from_iter(plotted.filter_map(|(placing, rank)| {
            let solver = solvers[placing.solver.as_str()];
            Some(Player {
                name: &placing.solver,
                // A solver keeps its colour from problem to problem, if there are enough.
                ink: Ink(if solvers.len() <= COLOURS {
                    solver as u8
                } else {
                    rank
                }),
                lane: problem.lanes[solver].as_deref()?,
            })
        }));
        let placings = &board[..board.len().min(thrift.limit(MOST_PLACINGS))];
        let rows = placings
            .iter()
            .enumerate()
            .map(|(rank, placing)| row(placing, players.get(rank).map(|player| player.ink)));
        let seen = board
            .iter()
            .flat_map(|placing| placing.totals.verdicts.keys().copied());
        let key = BTreeSet::from_iter(seen).into_iter();
        let key = key.map(|verdict| vec![verdict.code(), meaning(verdict)]);
        let any = |has: fn(&Totals) -> bool| board.iter().any(|placing| has(&placing.totals));
        Some(context! {
            name => name(title),
            goal => match problem.objective {
                Objective::PassFail => "pass or fail",
                Objective::Max => "higher is better",
                Objective::Min => "lower is better",
            },
            scored => problem.objective != Objective::PassFail,
            timed => any(|totals| totals.cpu_ms_mean.is_some()),
            weighed => any(|totals| totals.memory_kib_max.is_some()),
            solvers => board.len(),
            board => Value::from_iter(rows),
            key => Value::from_iter(key),
            grid => grid(manifest, standings, placings, thrift.limit(MOST_CELLS) / shown),
            plotted => players.len(),
            plots => plots::all(problem, &players),
            sweeps_left_out => problem.sweeps_left_out,
        })
    });
    context! { shown => Value::from_iter(sections), left_out => boards.len() - shown }
}

fn row(placing: &Placing, ink: Option<Ink>) -> Value {
    let totals = &placing.totals;
    let verdicts = totals.verdicts.iter();
    context! {
        rank => placing.rank,
        solver => name(&placing.solver),
        ink => ink.map(|ink| ink.to_string()),
        accepted => totals.accepted(),
        cases => totals.cases,
        verdicts => Value::from_iter(verdicts.map(|(verdict, &count)| context! { code => verdict.code(), count })),
        failures => failures(totals),
        relative => totals.relative_score.map(|score| format!("{score:.4}")).unwrap_or_default(),
        score => totals.mean_score,
        times => vec![totals.cpu_ms_mean, totals.cpu_ms_p95, totals.cpu_ms_max],
        mib => totals.memory_kib_max.map(|kib| kib as f64 / 1024.0),
    }
}

fn failures(totals: &Totals) -> String {
    let failures = totals
        .verdicts
        .iter()
        .filter(|(verdict, _)| **verdict != Verdict::Accepted);
    Vec::from_iter(failures.map(|(verdict, count)| format!("{count}\u{a0}{verdict}"))).join(", ")
}

/// Verdicts by solver and group. With one group the leaderboard has said it all.
fn grid(
    manifest: &Manifest,
    standings: &Standings,
    placings: &[Placing],
    most_cells: usize,
) -> Option<Value> {
    let totals =
        |group| (placings.iter()).filter_map(move |row| standings.totals(group, row.solver_number));
    let mut groups = Vec::from_iter((0..standings.groups.len()).filter(|&group| {
        let info = &standings.groups[group];
        placings
            .first()
            .is_some_and(|row| row.problem == info.problem)
            && !info.is_container
            && totals(group).next().is_some()
    }));
    let all = groups.len();
    let room = (most_cells / placings.len().max(1)).min(MOST_GROUPS);
    if all < 2 {
        return None;
    } else if all > room {
        groups.sort_by_cached_key(|&group| totals(group).all(|row| row.accepted() == row.cases));
        groups.truncate(room);
    }

    let cell = |group: usize, solver: usize| {
        standings
            .totals(groups[group], placings[solver].solver_number)
            .map(|totals| {
                let judged = totals
                    .verdicts
                    .iter()
                    .filter(|(verdict, _)| verdict.judges_solver());
                let judged: u64 = judged.map(|(_, count)| count).sum();
                context! {
                    accepted => totals.accepted(),
                    cases => totals.cases,
                    failures => failures(&totals),
                    score => totals.mean_score,
                    failed => ((judged - totals.accepted()) * 100).div_ceil(judged.max(1)),
                }
            })
    };
    let group_names = groups
        .iter()
        .map(|&group| &standings.groups[group])
        .map(|group| group_name(manifest, &group.dataset, &group.name));
    let group_names = Vec::from_iter(group_names);
    let solver_names = Vec::from_iter(placings.iter().map(|placing| name(&placing.solver)));
    // A table is easier to scroll down than sideways.
    let groups_across = groups.len() <= placings.len().max(8);
    let (down, across) = match groups_across {
        true => (solver_names, group_names),
        false => (group_names, solver_names),
    };
    let lines = Value::from_iter(down.into_iter().enumerate().map(|(line, name)| {
        let cells = (0..across.len()).map(|column| match groups_across {
            true => cell(column, line),
            false => cell(line, column),
        });
        context! { name, cells => Value::from_iter(cells) }
    }));
    Some(context! { across, lines, left_out => all - groups.len() })
}
