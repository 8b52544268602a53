//! The tables of a timed run: who is fastest, by how much, and how each solver's time grows.

use super::figure::figure;
use crate::model::Clock;
use crate::plain;
use crate::results::Manifest;
use crate::score::{MOST_COMPARED, Ratio, SolverRatio, Standings, Timing};

/// Beyond this, exponents are left to `scaling.csv`.
const MOST_EXPONENTS: usize = 30;

/// A caption, and a header and rows whose first column is a name.
pub(crate) type Table = (String, Vec<Vec<String>>);

pub(crate) fn clock_name(clock: Clock) -> &'static str {
    match clock {
        Clock::Cpu => "CPU time",
        Clock::Wall => "wall time",
    }
}

/// With enough digits to show a difference of 1%.
pub(crate) fn factor(ratio: f64) -> String {
    match ratio {
        0.1..10.0 => format!("{ratio:.3}"),
        _ => figure(ratio, 3),
    }
}

/// The ratio with its interval, and a star if it is significant.
fn ratio_cell(ratio: &Ratio) -> String {
    let ends = ratio.interval.map(|ends| ends.map(factor));
    let ends = ends.map(|[low, high]| format!(" ({low} to {high})"));
    let star = if ratio.significant { "*" } else { "" };
    format!("{}{star}{}", factor(ratio.ratio), ends.unwrap_or_default())
}

/// The solvers against the fastest and, if there are three or more, against each other.
pub(crate) fn tables(manifest: &Manifest, standings: &Standings, timing: &Timing) -> Vec<Table> {
    let (problem, order) = (&manifest.problems[timing.problem].name, &timing.order);
    if order.len() < 2 {
        return Vec::new();
    }
    let name = |solver: usize| plain::line(&manifest.solvers[solver].name).into_owned();
    let ratio = |solvers: [usize; 2]| {
        let found = timing.ratios.iter().find(|pair| pair.solvers == solvers);
        found.map_or_else(String::new, |SolverRatio { ratio, .. }| ratio_cell(ratio))
    };
    let header = [
        "solver",
        "accepted",
        "fastest on",
        "PAR-2 ms",
        &format!("over {}", name(order[0])),
    ];
    let mut rows = vec![header.map(String::from).to_vec()];
    rows.push(vec![
        "(virtual best)".to_owned(),
        format!("{}/{}", timing.virtual_best.accepted, timing.cases),
        String::new(),
        format!("{:.2}", timing.virtual_best.par2_ms),
        String::new(),
    ]);
    let board = Vec::from_iter(
        standings
            .leaderboard
            .iter()
            .filter(|row| row.problem == *problem),
    );
    rows.extend(order.iter().filter_map(|&solver| {
        let totals = &board.iter().find(|row| row.solver_number == solver)?.totals;
        Some(vec![
            name(solver),
            format!("{}/{}", totals.accepted(), totals.cases),
            timing.fastest[solver].to_string(),
            format!("{:.2}", totals.par2_ms?),
            ratio([order[0], solver]),
        ])
    }));
    let caption = format!(
        "{} by {}. A ratio is a geometric mean over the cases, with its 99% interval{}; * is significant.",
        plain::line(problem),
        clock_name(manifest.clock),
        if order.len() > 2 {
            ", widened for the number of pairs"
        } else {
            ""
        },
    );
    let mut tables = vec![(caption, rows)];

    let compared = &order[..order.len().min(MOST_COMPARED)];
    if let [columns @ .., _] = compared
        && compared.len() > 2
    {
        let header = ["solver".to_owned()]
            .into_iter()
            .chain(columns.iter().map(|&a| name(a)));
        let rows = compared[1..].iter().map(|&b| {
            let ratios = columns.iter().map(|&a| ratio([a, b]));
            [name(b)].into_iter().chain(ratios).collect()
        });
        let pairs = order.len() * (order.len() - 1) / 2;
        let caption =
            format!("Each row's time over each column's, corrected for the {pairs} pairs.");
        tables.push((
            caption,
            [header.collect()].into_iter().chain(rows).collect(),
        ));
    }
    tables
}

/// The exponents of one problem, if it has any.
pub(crate) fn exponents(
    manifest: &Manifest,
    standings: &Standings,
    problem: usize,
) -> Option<Table> {
    let of_problem = standings
        .scaling
        .iter()
        .filter(|scaling| scaling.problem == problem);
    let rows = Vec::from_iter(of_problem.filter_map(|scaling| {
        let exponent = scaling.exponent;
        (exponent.is_some() || scaling.points.len() > 2).then_some(())?;
        let ends = exponent
            .and_then(|it| it.interval)
            .map(|[low, high]| format!("{low:.2} to {high:.2}"));
        let with = scaling.with.iter().map(|name| format!(", with {name}"));
        Some(vec![
            plain::line(&manifest.solvers[scaling.solver].name).into_owned(),
            plain::line(&(scaling.parameter.clone() + &String::from_iter(with))).into_owned(),
            exponent.map_or("cannot tell".to_owned(), |it| format!("{:.2}", it.value)),
            ends.unwrap_or_default(),
        ])
    }));
    let header = ["solver", "parameter", "exponent", "95% interval"].map(String::from);
    (1..=MOST_EXPONENTS).contains(&rows.len()).then(|| {
        let caption = format!(
            "How {} grows, apart from start-up time.",
            clock_name(manifest.clock)
        );
        (caption, [header.to_vec()].into_iter().chain(rows).collect())
    })
}

/// All of the above, problem by problem. A run that was not made for its times has none.
pub(super) fn all(manifest: &Manifest, standings: &Standings) -> Vec<Table> {
    let tables = standings.timing.iter().flat_map(|timing| {
        let exponents = exponents(manifest, standings, timing.problem);
        tables(manifest, standings, timing)
            .into_iter()
            .chain(exponents)
    });
    tables.collect()
}
