//! `report.html`: one file that works offline.
//!
//! Totals and plots are written as HTML. What the reader can filter or open is written as JSON,
//! and drawn by the page's script. The page's size does not follow the run's: every list on it has
//! a limit, and says what it left out.

mod about;
mod collect;
mod compare;
mod data;
mod details;
pub(crate) mod figures;
pub(crate) mod findings;
mod grid;
pub(crate) mod history;
mod least;
mod plot;
mod problems;
mod solvers;
mod sweep;
mod text;

use std::io;
use std::path::Path;

use indicatif::HumanCount;
use minijinja::{Environment, Value, context};

pub(super) use collect::Collector;

use super::figure::figure;
use crate::files;
use crate::score::Standings;

const MOST_BYTES: usize = 4_500_000;

/// Their extension turns escaping on.
const TEMPLATES: [(&str, &str); 5] = [
    ("history.html", include_str!("templates/history.html")),
    ("findings.html", include_str!("templates/findings.html")),
    ("page.html", include_str!("templates/page.html")),
    ("problem.html", include_str!("templates/problem.html")),
    ("parts.html", include_str!("templates/parts.html")),
];
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("script/run.js"),
    include_str!("script/view.js"),
    include_str!("script/elements.js"),
    include_str!("script/results.js"),
    include_str!("script/dialog.js"),
    include_str!("script/compare.js"),
    include_str!("script/matrix.js"),
    include_str!("script/plots.js"),
    include_str!("script/main.js"),
);

/// How often the page's limits have been halved to make it fit.
#[derive(Clone, Copy)]
struct Shift(u32);

impl Shift {
    fn limit(self, most: usize) -> usize {
        most >> self.0
    }
}

pub(super) fn write(
    folder: &Path,
    mut collector: Collector<'_>,
    standings: &Standings,
) -> io::Result<()> {
    /// By now every list is empty, or as short as it gets.
    const LAST_SHIFT: u32 = 20;
    const FILES: [&str; 9] = [
        "results.csv",
        "attempts.csv",
        "summary.csv",
        "leaderboard.csv",
        "grades.csv",
        "pass_at_k.csv",
        "scaling.csv",
        findings::FILE,
        "run.json",
    ];

    collector.finish();
    let findings = findings::read(folder)?;
    let totals = standings.leaderboard.iter().map(|placing| &placing.totals);
    let accepted: u64 = totals.map(|totals| totals.accepted()).sum();
    let leaders = solvers::leaders(standings);
    let mut shift = Shift(0);
    loop {
        let rows = data::select(&collector, shift);
        let page = context! {
            script => Value::from_safe_string(SCRIPT.to_owned()),
            run => about::run(collector.manifest, standings, shift),
            files => Value::from_iter(FILES.into_iter().filter(|file| folder.join(file).exists())),
            rows => standings.rows,
            accepted,
            findings => findings.as_ref().map(|findings| findings::section(findings, collector.manifest, shift)),
            overall => solvers::overall(&collector, standings, shift),
            problems => problems::sections(&collector, standings, &rows, shift),
            data => data::json(folder, &collector, &rows, &leaders, shift),
        };
        let page = fill("page.html", page)?;
        if page.len() <= MOST_BYTES || shift.0 == LAST_SHIFT {
            return files::write(&folder.join("report.html"), page.as_bytes());
        }
        shift.0 += 1;
    }
}

/// One of the [`TEMPLATES`], filled with `values`.
fn fill(template: &str, values: Value) -> io::Result<String> {
    let mut environment = Environment::new();
    // Only those that the page uses are compiled.
    environment.set_loader(|name| {
        let found = TEMPLATES.iter().find(|(known, _)| *known == name);
        Ok(found.map(|&(_, source)| source.to_owned()))
    });
    environment.add_filter("count", |count: u64| HumanCount(count).to_string());
    environment.add_filter("counted", |count: u64, noun: &str| {
        let plural = if count == 1 { "" } else { "s" };
        format!("{} {noun}{plural}", HumanCount(count))
    });
    environment.add_filter("figure", |value: Option<f64>, digits: i32| {
        value.map(|value| figure(value, digits)).unwrap_or_default()
    });
    let inks = plot::PALETTE.iter().zip(0..).map(|([light, dark], ink)| {
        format!("[data-ink=\"{ink}\"] {{ color: light-dark({light}, {dark}); }}\n")
    });
    let style = include_str!("page.css").to_owned() + &String::from_iter(inks);
    environment.add_global("style", Value::from_safe_string(style));
    let page = environment
        .get_template(template)
        .and_then(|template| template.render(values));
    page.map_err(io::Error::other)
}
