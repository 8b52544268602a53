//! The tables that a run ends with.

use comfy_table::{CellAlignment, Table, presets};

use super::Report;
use super::totals::Totals;
use crate::model::Verdict;
use crate::plain;

/// Beyond this, the totals by group are left to `summary.csv`.
const MOST_GROUP_ROWS: usize = 30;
const MOST_NAME_CHARS: usize = 40;
const FIGURES: [&str; 8] = [
    "accepted",
    "mean score",
    "relative",
    "cpu ms",
    "p95",
    "max",
    "MiB",
    "failures",
];

pub(crate) fn tables(report: &Report) -> String {
    let standings = &report.standings;
    let mut text = String::new();
    let several_solvers = report.manifest.solvers.len() > 1;
    if (standings.leaderboard.len() + 1..=MOST_GROUP_ROWS).contains(&standings.groups.len()) {
        let several_datasets = report.manifest.datasets.len() > 1;
        let rows = standings.groups.iter().map(|row| {
            let group = match several_datasets {
                true => format!("{}/{}", row.dataset, row.group)
                    .trim_end_matches('/')
                    .to_owned(),
                false => row.group.clone(),
            };
            (
                [row.problem.clone(), group, row.solver.clone()],
                &row.totals,
            )
        });
        text += &table(["problem", "group", "solver"], rows, several_solvers);
    }
    let rows = standings.leaderboard.iter();
    let rows = rows.map(|row| {
        (
            [
                row.problem.clone(),
                row.rank.to_string(),
                row.solver.clone(),
            ],
            &row.totals,
        )
    });
    text + &table(["problem", "rank", "solver"], rows, several_solvers)
}

fn table<'a>(
    labels: [&str; 3],
    rows: impl Iterator<Item = ([String; 3], &'a Totals)>,
    with_relative: bool,
) -> String {
    let mut cells = vec![Vec::from_iter(
        labels.into_iter().chain(FIGURES).map(String::from),
    )];
    for (names, totals) in rows {
        let names = names.iter().map(|name| plain::brief(name, MOST_NAME_CHARS));
        cells.push(names.chain(figures(totals, with_relative)).collect());
    }
    let columns = labels.len() + FIGURES.len();
    let shown =
        Vec::from_iter((0..columns).filter(|&at| cells[1..].iter().any(|row| !row[at].is_empty())));
    if shown.is_empty() {
        return String::new();
    }

    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.add_rows(
        cells
            .iter()
            .map(|row| shown.iter().map(|&at| &row[at]).collect::<Vec<_>>()),
    );
    for (column, at) in table.column_iter_mut().zip(&shown) {
        column.set_padding((0, 2));
        if (labels.len()..columns - 1).contains(at) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n\n"
}

fn figures(totals: &Totals, with_relative: bool) -> [String; FIGURES.len()] {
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
        format!("{}/{}", totals.accepted(), totals.cases),
        show(totals.mean_score, 3),
        show(totals.relative_score.filter(|_| with_relative), 5),
        show(totals.cpu_ms_mean, 2),
        show(totals.cpu_ms_p95, 2),
        show(totals.cpu_ms_max, 2),
        show(totals.memory_kib_max.map(|kib| kib as f64 / 1024.0), 1),
        Vec::from_iter(failures.map(|(verdict, count)| format!("{count} {verdict}"))).join(", "),
    ]
}
