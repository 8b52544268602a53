//! The results as JSON, from which the page's script draws all that the reader can change.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use minijinja::{Value, context};
use serde::Serialize;

use super::about::shared_time_limit;
use super::collect::{Kept, MOST_RESULTS};
use super::compare::Pairs;
use super::details::{self, Details};
use super::text::{Texts, group_name, meaning, message, name};
use super::{Collector, Shift};
use crate::model::{Clock, Measure, Objective};
use crate::results::Manifest;
use crate::score::stopwatch;

const MOST_MEASURES: usize = 24;

/// What there is much of is written as tuples. `script/run.js` gives their parts names again.
#[derive(Serialize)]
struct Data {
    clock: Clock,
    solvers: Vec<String>,
    problems: Vec<Problem>,
    /// Problem, dataset and group.
    series: BTreeMap<usize, (usize, String, String)>,
    /// Series, name and seed, in dataset order. JavaScript would round a large number.
    cases: Vec<(usize, String, Option<String>)>,
    measures: Vec<String>,
    /// Worst first.
    rows: Vec<Row>,
    /// Problem, solver, verdict, and how many such results are not among the rows.
    left_out: Vec<(usize, usize, &'static str, u64)>,
    meanings: BTreeMap<&'static str, &'static str>,
    comparisons: Pairs,
    texts: Vec<String>,
}

#[derive(Serialize)]
struct Problem {
    name: String,
    lower_is_better: bool,
    by_time: bool,
}

/// Case, solver, verdict, score, relative score, CPU ms, wall ms, the time limit in ms, KiB,
/// message, measures and details.
#[derive(Serialize)]
struct Row(
    usize,
    usize,
    &'static str,
    Option<f64>,
    Option<f32>,
    Option<f64>,
    Option<f64>,
    Option<f64>,
    Option<u64>,
    usize,
    Vec<String>,
    Details,
);

/// The rows that fit on the page. The lists that they come from take turns, so that each solver's
/// worst row, its slowest, and its deepest loss to each rival come before any list's second.
pub(super) fn select<'a>(collector: &'a Collector<'_>, shift: Shift) -> Vec<&'a Kept> {
    let mut rows = Vec::new();
    for (_, _, entry) in collector.entries() {
        rows.extend(entry.worst.sorted().map(Rc::as_ref).enumerate());
        rows.extend(entry.slowest.sorted().map(Rc::as_ref).enumerate());
    }
    rows.extend(collector.comparisons.deepest_losses());
    rows.sort_by_key(|&(turn, _)| turn);
    let mut seen = HashSet::new();
    let rows = rows.into_iter().map(|(_, row)| row);
    let rows = rows.filter(|row| seen.insert((row.case_number, row.solver)));
    rows.take(shift.limit(MOST_RESULTS)).collect()
}

/// A row's parameters and measures, by the names of their columns in `results.csv`.
fn columns<'a>(manifest: &'a Manifest, row: &'a Kept) -> BTreeMap<Cow<'a, str>, &'a str> {
    let params = manifest.series[row.series].params.iter();
    let params = params.map(|(name, value)| (format!("param_{name}").into(), value.as_str()));
    let measures = row.measures.iter();
    params
        .chain(measures.map(|(name, value)| (Cow::from(&**name), &**value)))
        .collect()
}

pub(super) fn json(
    folder: &Path,
    collector: &Collector<'_>,
    kept: &[&Kept],
    leaders: &[usize],
    shift: Shift,
) -> Value {
    let manifest = collector.manifest;
    let mut texts = Texts::default();
    let details = details::describe(folder, manifest, kept, &mut texts, shift);

    let cases = BTreeMap::from_iter(kept.iter().map(|row| (row.case_number, row)));
    let places: HashMap<_, _> = cases.keys().zip(0..).collect();
    let series = BTreeSet::from_iter(kept.iter().map(|row| row.series));
    let series = series.into_iter().map(|place| {
        let series = &manifest.series[place];
        let group = group_name(manifest, &series.dataset, &series.group);
        (
            place,
            (collector.problem_of(place), name(&series.dataset), group),
        )
    });
    let columns = Vec::from_iter(kept.iter().map(|row| columns(manifest, row)));
    let mut measures = Vec::from_iter(BTreeSet::from_iter(columns.iter().flat_map(BTreeMap::keys)));
    measures.sort_by_key(|name| !name.starts_with("param_"));
    measures.truncate(shift.limit(MOST_MEASURES));

    let mut rows = Vec::from_iter(kept.iter().zip(&columns).zip(details));
    rows.sort_unstable_by_key(|((row, _), _)| row.badness);
    let rows = Vec::from_iter(rows.into_iter().map(|((row, columns), details)| {
        let values = measures.iter().map(|&wanted| columns.get(wanted).copied());
        let values = values.map(|value| name(value.unwrap_or_default()));
        Row(
            places[&row.case_number],
            row.solver,
            row.verdict.code(),
            row.score,
            row.relative.map(|relative| relative as f32),
            row.cpu_ms,
            row.wall_ms,
            shared_time_limit(&manifest.series[row.series])
                .map(|time| time.0.as_secs_f64() * 1000.0),
            row.memory_kib,
            texts.add(&message(&row.message)),
            values.collect(),
            details,
        )
    }));

    let problems = manifest.problems.iter().map(|problem| Problem {
        name: name(&problem.name),
        lower_is_better: problem.objective == Objective::Min,
        by_time: stopwatch::measure(manifest, problem) == Measure::Time,
    });
    let cases = cases.values().map(|row| {
        let seed = row.seed.map(|seed| seed.to_string());
        (row.series, name(&row.case), seed)
    });
    let verdicts = kept.iter().map(|row| row.verdict);
    let data = Data {
        clock: manifest.clock,
        solvers: Vec::from_iter(manifest.solvers.iter().map(|solver| name(&solver.name))),
        problems: problems.collect(),
        series: series.collect(),
        cases: cases.collect(),
        measures: Vec::from_iter(measures.iter().map(|measure| name(measure))),
        rows,
        left_out: left_out(collector, kept),
        meanings: BTreeSet::from_iter(verdicts)
            .into_iter()
            .map(|verdict| (verdict.code(), meaning(verdict)))
            .collect(),
        comparisons: collector.comparisons.describe(leaders, &mut texts, shift),
        texts: texts.in_order(),
    };
    let json = serde_json::to_string(&data).expect("text and numbers encode");
    context! {
        shown => kept.len(),
        // Nothing in a script element is markup unless it starts with this sign.
        json => Value::from_safe_string(json.replace('<', "\\u003c")),
    }
}

fn left_out(collector: &Collector<'_>, kept: &[&Kept]) -> Vec<(usize, usize, &'static str, u64)> {
    let mut counts = BTreeMap::new();
    for (problem, solver, entry) in collector.entries() {
        let verdicts = entry.verdicts.iter();
        counts.extend(verdicts.map(|&(verdict, count)| ((problem, solver, verdict), count)));
    }
    for row in kept {
        let key = (collector.problem_of(row.series), row.solver, row.verdict);
        counts.entry(key).and_modify(|count| *count -= 1);
    }
    let counts = counts.into_iter().filter(|&(_, count)| count > 0);
    counts
        .map(|((problem, solver, verdict), count)| (problem, solver, verdict.code(), count))
        .collect()
}
