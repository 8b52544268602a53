//! `report.html`: one file that works offline.
//!
//! Its size does not follow the run's. Every list on it has a limit, and says what it left out.

mod chart;
mod collect;
mod failures;
mod plots;
mod problems;
mod results;
mod sample;
mod sweep;

use std::io;
use std::path::Path;

use indicatif::HumanCount;
use minijinja::{Environment, Value, context};

pub(super) use collect::Collector;

use super::figure::figure;
use crate::files::{self, About, FileError};
use crate::model::Verdict;
use crate::plain;
use crate::results::Manifest;
use crate::score::Standings;

const MOST_BYTES: usize = 4_500_000;
const MOST_NAME_CHARS: usize = 100;
const MOST_MESSAGE_CHARS: usize = 400;

/// How often the page's limits have been halved to make it fit.
#[derive(Clone, Copy)]
struct Thrift(u32);

impl Thrift {
    fn limit(self, most: usize) -> usize {
        most >> self.0
    }
}

pub(super) fn write(
    folder: &Path,
    collector: &Collector<'_>,
    standings: &Standings,
) -> Result<(), FileError> {
    let path = folder.join("report.html");
    let mut thrift = Thrift(0);
    loop {
        let page = render(folder, collector, standings, thrift);
        let page = page.map_err(io::Error::other).writing(&path)?;
        if page.len() <= MOST_BYTES {
            return files::write(&path, page.as_bytes());
        }
        thrift.0 += 1;
    }
}

fn render(
    folder: &Path,
    collector: &Collector<'_>,
    standings: &Standings,
    thrift: Thrift,
) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.add_filter("count", |count: u64| HumanCount(count).to_string());
    environment.add_filter("counted", |count: u64, noun: &str| {
        format!(
            "{} {noun}{}",
            HumanCount(count),
            if count == 1 { "" } else { "s" }
        )
    });
    environment.add_filter("figure", |value: Option<f64>, digits: i32| {
        value.map(|value| figure(value, digits)).unwrap_or_default()
    });

    let totals = standings.leaderboard.iter().map(|placing| &placing.totals);
    let accepted: u64 = totals.map(|totals| totals.accepted()).sum();
    let page = context! {
        style => Value::from_safe_string(include_str!("page.css").to_owned()),
        script => Value::from_safe_string(include_str!("page.js").to_owned()),
        run => about(collector.manifest, thrift),
        rows => collector.rows,
        accepted,
        problems => problems::sections(collector, standings, thrift),
        failures => failures::cards(folder, collector, thrift),
        results => results::table(collector, thrift),
    };
    // The ending of the name turns escaping on.
    environment.render_named_str("page.html", include_str!("page.html"), page)
}

fn about(manifest: &Manifest, thrift: Thrift) -> Value {
    const MOST_LISTED: usize = 400;

    let datasets = manifest.datasets.iter().map(|dataset| name(&dataset.name));
    let solvers = manifest.solvers.iter().take(thrift.limit(MOST_LISTED));
    let solvers = solvers.map(|solver| vec![name(&solver.name), message(&solver.command)]);
    let limits = manifest.limits.iter().take(thrift.limit(MOST_LISTED));
    let limits = limits.map(|(problem, limits)| {
        let set = limits.by_flag().into_iter();
        let set = set.filter_map(|(flag, limit)| Some(format!("{flag} {}", limit?)));
        vec![name(problem), Vec::from_iter(set).join(" ")]
    });
    let machine = &manifest.machine;
    let cores = plain::counted(machine.cores as u64, "core");
    let machine = [&machine.host, &machine.cpu, &cores, &machine.system].map(|fact| name(fact));
    let minute = manifest.started.get(..16).unwrap_or_default();
    context! {
        title => plain::some_of(&Vec::from_iter(datasets)),
        started => minute.replace('T', " ") + " UTC",
        command => plain::brief(&plain::shell_command(&manifest.command), 2000),
        machine => machine.to_vec(),
        release => name(&manifest.release),
        sandbox => manifest.sandbox,
        shard => manifest.shard.map(|shard| shard.to_string()),
        cases => manifest.cases(),
        expected => manifest.expected_rows,
        problem_count => manifest.problems.len(),
        solver_count => manifest.solvers.len(),
        solvers => Value::from_iter(solvers),
        limits => Value::from_iter(limits),
    }
}

fn name(text: &str) -> String {
    match text.len() <= MOST_NAME_CHARS {
        true => plain::line(text).into_owned(),
        false => plain::brief(text, MOST_NAME_CHARS),
    }
}

fn message(text: &str) -> String {
    plain::brief(text, MOST_MESSAGE_CHARS)
}

/// A group as the page names it.
fn group_name(manifest: &Manifest, dataset: &str, group: &str) -> String {
    match group {
        "" => name(dataset),
        _ if manifest.datasets.len() > 1 => name(&format!("{dataset}/{group}")),
        _ => name(group),
    }
}

fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "accepted",
        Verdict::Partial => "short of the goal",
        Verdict::Missing => "not handed in",
        Verdict::WrongAnswer => "wrong answer",
        Verdict::PresentationError => "not in the output format",
        Verdict::TimeLimit => "over the time limit",
        Verdict::MemoryLimit => "over the memory limit",
        Verdict::OutputLimit => "over the output limit",
        Verdict::RuntimeError => "crashed",
        Verdict::CompileError => "did not compile",
        Verdict::Invalid => "bad input, not counted",
        Verdict::JudgeError => "checker or generator failed, not counted",
    }
}
