//! The tables that a run ends with.

use std::ops::Range;

use super::figure::figure;
use super::table::{aligned, drop_empty_columns};
use super::{Report, timing};
use crate::model::{Measure, Verdict};
use crate::plain;
use crate::score::{GroupInfo, Overall, Placing, Totals, stopwatch};

/// Beyond these, the totals by group are left to `summary.csv`.
const MOST_GROUP_ROWS: usize = 30;
const MOST_POINT_COLUMNS: usize = 16;
const MOST_NAME_CHARS: usize = 40;
const FIGURES: [&str; 11] = [
    "points",
    "accepted",
    "mean score",
    "relative",
    "PAR-2 ms",
    "cpu ms",
    "p95",
    "max",
    "wall ms",
    "MiB",
    "failures",
];

/// The tables of each problem and then, for a lab or a contest, the standings. Those stand alone
/// where the others would be long.
pub(crate) fn tables(report: &Report) -> String {
    let overall = Overall::of(&report.manifest, &report.standings);
    let Some(cells) = super::standings::cells(&report.manifest, &overall, MOST_POINT_COLUMNS)
    else {
        return problem_tables(report);
    };
    let standings = table(&cells, super::standings::LABELS..cells[0].len());
    match report.standings.leaderboard.len() > MOST_GROUP_ROWS {
        true => standings,
        false => problem_tables(report) + &standings,
    }
}

fn problem_tables(report: &Report) -> String {
    let (manifest, standings) = (&report.manifest, &report.standings);
    let several_solvers = manifest.solvers.len() > 1;
    let mut text = String::new();
    let summary = Vec::from_iter(standings.summary().take(MOST_GROUP_ROWS + 1));
    let lists_groups = (standings.leaderboard.len() + 1..=MOST_GROUP_ROWS).contains(&summary.len());
    if lists_groups {
        let rows = summary.iter().map(|(group, solver, totals)| {
            let solver = manifest.solvers[*solver].name.clone();
            (
                [group.problem.clone(), group_name(report, group), solver].map(|name| brief(&name)),
                totals,
            )
        });
        let (cells, numbers) = totals_cells(report, ["problem", "group", "solver"], rows);
        text += &table(&cells, numbers);
    }
    if several_solvers || !lists_groups {
        let boards = standings
            .leaderboard
            .chunk_by(|a, b| a.problem == b.problem);
        text.extend(boards.filter_map(|board| points_table(report, board)));
    }
    let (cells, numbers) = leaderboard(report, MOST_NAME_CHARS);
    text += &table(&cells, numbers);
    for (caption, cells) in timing::all(manifest, standings) {
        text += &format!("{caption}\n{}", table(&cells, 1..usize::MAX));
    }
    text
}

/// Its header and rows, and which columns hold numbers.
pub(super) fn leaderboard(report: &Report, most_chars: usize) -> (Vec<Vec<String>>, Range<usize>) {
    let rows = report.standings.leaderboard.iter().map(|row| {
        let rank = match row.dropped_after {
            Some(cases) => format!("{}, dropped after {cases}", row.rank),
            None => row.rank.to_string(),
        };
        (
            [&row.problem, &rank, &row.solver].map(|name| plain::brief(name, most_chars)),
            &row.totals,
        )
    });
    totals_cells(report, ["problem", "rank", "solver"], rows)
}

/// What qualifies the tables, a line for each.
pub(crate) fn caveats(report: &Report) -> String {
    let warnings = report.manifest.warnings.iter();
    let warnings = warnings.map(|warning| format!("warning: {warning}"));
    let standings = &report.standings;
    let notes = standings.provisional.iter().chain(&standings.notes);
    let lines = warnings.chain(notes.cloned());
    lines
        .map(|line| format!("{}\n", plain::lines(&line)))
        .collect()
}

fn group_name(report: &Report, group: &GroupInfo) -> String {
    match report.manifest.datasets.len() > 1 {
        true => format!("{}/{}", group.dataset, group.name)
            .trim_end_matches('/')
            .to_owned(),
        false => group.name.clone(),
    }
}

fn brief(name: &str) -> String {
    plain::brief(name, MOST_NAME_CHARS)
}

/// One problem's points, by solver and group.
fn points_table(report: &Report, board: &[Placing]) -> Option<String> {
    let (standings, problem) = (&report.standings, &board[0].problem);
    let groups =
        Vec::from_iter((standings.groups.iter().enumerate()).filter(|(_, group)| {
            group.problem == *problem && group.has_points && !group.is_container
        }));
    if !(2..=MOST_POINT_COLUMNS).contains(&groups.len()) {
        return None;
    }
    let names = groups
        .iter()
        .map(|(_, group)| brief(&group_name(report, group)));
    let mut cells = vec![Vec::from_iter([brief(problem)].into_iter().chain(names))];
    for row in board {
        let earned = groups.iter().map(|&(group, _)| {
            let totals = standings
                .totals(group, row.solver_number)
                .unwrap_or_default();
            match totals
                .verdict
                .filter(|&verdict| verdict != Verdict::Accepted)
            {
                Some(verdict) => format!("{verdict} {}", points(&totals)),
                None => points(&totals),
            }
        });
        cells.push([brief(&row.solver)].into_iter().chain(earned).collect());
    }
    Some(table(&cells, 1..groups.len() + 1))
}

fn totals_cells<'a>(
    report: &Report,
    labels: [&str; 3],
    rows: impl Iterator<Item = ([String; 3], &'a Totals)>,
) -> (Vec<Vec<String>>, Range<usize>) {
    let manifest = &report.manifest;
    let by_time = (manifest.problems.iter())
        .any(|problem| stopwatch::measure(manifest, problem) == Measure::Time);
    let with_relative = manifest.solvers.len() > 1 && !by_time;
    let header = labels
        .into_iter()
        .chain(FIGURES)
        .map(String::from)
        .collect();
    let rows = rows.map(|(names, totals)| {
        names
            .into_iter()
            .chain(figures(totals, with_relative, by_time))
            .collect()
    });
    let numbers = labels.len()..labels.len() + FIGURES.len() - 1;
    ([header].into_iter().chain(rows).collect(), numbers)
}

/// A header and its rows, less the empty columns. Those of `numbers` are aligned to the right.
pub(crate) fn table(cells: &[Vec<String>], numbers: Range<usize>) -> String {
    let mut cells = cells.to_vec();
    let numbers = drop_empty_columns(&mut cells, numbers);
    match cells[0].len() {
        0 | 1 => String::new(),
        _ => aligned(&cells, numbers) + "\n\n",
    }
}

fn points(totals: &Totals) -> String {
    match [totals.points, totals.max_points].map(|points| points.map(|points| figure(points, 6))) {
        [Some(points), Some(most)] => format!("{points}/{most}"),
        [points, _] => points.unwrap_or_default(),
    }
}

fn figures(totals: &Totals, with_relative: bool, with_par2: bool) -> [String; FIGURES.len()] {
    let show = |figure: Option<f64>, decimals: usize| {
        figure
            .map(|figure| format!("{figure:.decimals$}"))
            .unwrap_or_default()
    };
    let failures = totals
        .verdicts
        .iter()
        .filter(|&(&verdict, _)| verdict != Verdict::Accepted);
    [
        points(totals),
        format!("{}/{}", totals.accepted(), totals.cases),
        show(totals.mean_score, 3),
        show(totals.relative_score.filter(|_| with_relative), 5),
        show(totals.par2_ms.filter(|_| with_par2), 2),
        show(totals.cpu_ms_mean, 2),
        show(totals.cpu_ms_p95, 2),
        show(totals.cpu_ms_max, 2),
        show(totals.wall_ms_mean, 2),
        show(totals.memory_kib_max.map(|kib| kib as f64 / 1024.0), 1),
        Vec::from_iter(failures.map(|(verdict, count)| format!("{count} {verdict}"))).join(", "),
    ]
}
