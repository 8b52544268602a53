//! A problem's section: its leaderboard, its groups, its matrix and its plots.

use std::collections::BTreeSet;

use minijinja::{Value, context};

use super::collect::Kept;
use super::grid::grid;
use super::plot::{self, Ink};
use super::solvers::{link, points};
use super::text::{meaning, message, name};
use super::{Collector, Shift};
use crate::model::{Measure, Objective};
use crate::report::timing;
use crate::run::Config;
use crate::score::{Placing, Standings, Totals, stopwatch};

const MOST_PROBLEMS: usize = 50;
const MOST_PLACINGS: usize = 1000;
const MOST_PLOTTED: usize = 32;
/// For all problems together.
const MOST_CELLS: usize = 6000;
/// A matrix with more lines than this starts folded.
const MOST_OPEN_LINES: u64 = 24;

/// `rows` are those on the page.
pub(super) fn sections(
    collector: &Collector<'_>,
    standings: &Standings,
    rows: &[&Kept],
    shift: Shift,
) -> Value {
    let manifest = collector.manifest;
    let mut rows_shown = vec![0; manifest.problems.len()];
    rows.iter()
        .for_each(|row| rows_shown[collector.problem_of(row.series)] += 1);
    let boards = collector.boards(standings);
    let shown = boards.len().min(shift.limit(MOST_PROBLEMS).max(1));
    // Teachers ask for a total, which a scored problem without points has in grades.csv alone.
    let is_class = Config::of(manifest).is_none_or(|run| run.submissions.or(run.answers).is_some());
    let sections = boards[..shown].iter().map(|&(place, board)| {
        let problem = &collector.problems[place];
        let objective = problem.info.objective;
        let by_time = stopwatch::measure(manifest, problem.info) == Measure::Time;
        let has_points = board[0].has_points;
        let is_graded = is_class
            && !has_points
            && !by_time
            && objective != Objective::PassFail
            && boards.len() == 1;
        let plotted = &board[..board.len().min(shift.limit(MOST_PLOTTED))];
        let solvers = plot::solvers(collector, place, plotted);
        let placings = &board[..board.len().min(shift.limit(MOST_PLACINGS))];
        let lines = placings.iter().enumerate().map(|(rank, placing)| {
            let solver = link(collector, placing.solver_number, Some(place));
            let grade = &standings.grades[placing.solver_number];
            let points = match is_graded {
                true => points(grade.points, grade.max_points),
                false => points(placing.totals.points, placing.totals.max_points),
            };
            let ink = solvers.get(rank).map(|solver| solver.ink);
            (placing.clone(), solver, points, ink)
        });
        // A line takes kilobytes as a value, so each is made only while the template prints it.
        let lines = Value::make_object_iterable(Vec::from_iter(lines), |lines| {
            Box::new(lines.iter().map(|(placing, solver, points, ink)| {
                line(placing, solver.clone(), points.clone(), *ink)
            }))
        });

        let plots = plot::all(collector, standings, (place, placings), &solvers);
        let legend = solvers.iter().map(|solver| {
            let swatch = Value::from_safe_string(solver.ink.swatch());
            context! { name => &solver.name, ink => solver.ink.0, swatch }
        });

        let timings = standings
            .timing
            .iter()
            .filter(|timing| timing.problem == place);
        let tables = timings.flat_map(|timing| timing::tables(manifest, standings, timing));
        let tables = tables.map(|(caption, rows)| {
            let rows = rows.iter().take(1 + shift.limit(MOST_PLACINGS));
            let rows = rows.map(|row| Vec::from_iter(row.iter().map(|cell| name(cell))));
            context! { caption => message(&caption), rows => Value::from_iter(rows) }
        });

        let seen = board
            .iter()
            .flat_map(|placing| placing.totals.verdicts.keys().copied());
        let key = BTreeSet::from_iter(seen).into_iter();
        let any = |has: fn(&Totals) -> bool| board.iter().any(|placing| has(&placing.totals));
        context! {
            name => name(&problem.info.name),
            goal => match objective {
                _ if by_time => "by time, where a failure costs twice its limit (PAR-2)",
                Objective::PassFail => "pass or fail",
                Objective::Max => "higher is better",
                Objective::Min => "lower is better",
            },
            has_points,
            is_graded,
            by_time,
            tables => Value::from_iter(tables),
            scored => objective != Objective::PassFail,
            summed => objective == Objective::Max,
            timed => any(|totals| totals.cpu_ms_mean.is_some()),
            weighed => any(|totals| totals.memory_kib_max.is_some()),
            solvers => board.len(),
            board => lines,
            key => Value::from_iter(key.map(|verdict| vec![verdict.code(), meaning(verdict)])),
            grid => grid(manifest, standings, placings, shift.limit(MOST_CELLS) / shown),
            matrix => matrix(board, rows_shown[place]),
            legend => Value::from_iter(legend),
            plots => Value::from_iter(plots),
            sweeps_left_out => problem.sweeps.has_more,
        }
    });
    context! { shown => Value::from_iter(sections), left_out => boards.len() - shown }
}

fn line(placing: &Placing, solver: Value, points: Option<Value>, ink: Option<Ink>) -> Value {
    let totals = &placing.totals;
    let verdicts = totals.verdicts.iter();
    context! {
        rank => placing.rank,
        solver,
        ink => ink.map(|ink| ink.0),
        points,
        accepted => totals.accepted(),
        cases => totals.cases,
        verdicts => Value::from_iter(verdicts.map(|(verdict, &count)| context! { code => verdict.code(), count })),
        relative => totals.relative_score.map(|score| format!("{score:.4}")).unwrap_or_default(),
        total => totals.total_score,
        mean => totals.mean_score,
        times => vec![totals.cpu_ms_mean, totals.cpu_ms_p95, totals.cpu_ms_max, totals.wall_ms_mean],
        par2 => totals.par2_ms,
        mib => totals.memory_kib_max.map(|kib| kib as f64 / 1024.0),
    }
}

/// The script draws it from the page's rows, so it needs all that the problem has.
fn matrix(board: &[Placing], rows_shown: u64) -> Option<Value> {
    let cases = || board.iter().map(|placing| placing.totals.cases);
    (board.len() > 1 && cases().sum::<u64>() == rows_shown).then(|| {
        context! {
            solvers => Value::from_iter(board.iter().map(|placing| placing.solver_number)),
            is_small => cases().chain([board.len() as u64]).all(|lines| lines <= MOST_OPEN_LINES),
        }
    })
}
