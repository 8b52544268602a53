//! The results as JSON, from which the page's script draws all that the reader can change.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use minijinja::{Value, context};
use serde::Serialize;

use super::collect::{Kept, MOST_RESULTS};
use super::compare::Pairs;
use super::failures::{self, Failure};
use super::text::{Texts, group_name, meaning, message, name};
use super::{Collector, Shift};
use crate::model::Objective;

const MOST_MEASURES: usize = 24;

/// What there is much of is written as tuples. `script/run.js` gives their parts names again.
#[derive(Serialize)]
struct Data {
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
}

/// Case, solver, verdict, score, relative score, CPU ms, KiB, message, measures and failure.
#[derive(Serialize)]
struct Row(
    usize,
    usize,
    &'static str,
    Option<f64>,
    Option<f32>,
    Option<f64>,
    Option<u64>,
    usize,
    Vec<String>,
    Option<Failure>,
);

/// The rows that fit on the page, with each solver's first before anyone's second.
pub(super) fn select<'a>(collector: &'a Collector<'_>, shift: Shift) -> Vec<&'a Kept> {
    let entries = collector.entries();
    let mut rows =
        Vec::from_iter(entries.flat_map(|(_, _, entry)| entry.worst.sorted().enumerate()));
    rows.sort_by_key(|&(turn, _)| turn);
    let rows = rows.into_iter().take(shift.limit(MOST_RESULTS));
    rows.map(|(_, (_, row))| row).collect()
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
    let failures = failures::describe(folder, manifest, kept, &mut texts, shift);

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
    let measures = kept.iter().flat_map(|row| &row.measures);
    let measures = BTreeSet::from_iter(measures.map(|(name, _)| name));
    let measures = Vec::from_iter(measures.into_iter().take(shift.limit(MOST_MEASURES)));

    let mut rows = Vec::from_iter(kept.iter().zip(failures));
    rows.sort_unstable_by_key(|(row, _)| row.badness);
    let rows = Vec::from_iter(rows.into_iter().map(|(row, failure)| {
        let values = measures.iter().map(|&wanted| {
            let measure = row.measures.iter().find(|(name, _)| name == wanted);
            measure.map(|(_, value)| name(value)).unwrap_or_default()
        });
        Row(
            places[&row.case_number],
            row.solver,
            row.verdict.code(),
            row.score,
            row.relative.map(|relative| relative as f32),
            row.cpu_ms,
            row.memory_kib,
            texts.add(&message(&row.message)),
            values.collect(),
            failure,
        )
    }));

    let problems = manifest.problems.iter().map(|problem| Problem {
        name: name(&problem.name),
        lower_is_better: problem.objective == Objective::Min,
    });
    let cases = cases.values().map(|row| {
        let seed = row.seed.map(|seed| seed.to_string());
        (row.series, name(&row.case), seed)
    });
    let verdicts = kept.iter().map(|row| row.verdict);
    let data = Data {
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
