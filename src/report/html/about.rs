//! What the run was, and what qualifies its results.

use std::collections::BTreeMap;

use minijinja::{Value, context};

use super::Shift;
use super::text::{group_name, message, name};
use crate::model::{LimitChoices, Time};
use crate::plain;
use crate::results::{Machine, Manifest, SeriesInfo, compare_names};
use crate::score::{Standings, stopwatch};

const MOST_LISTED: usize = 400;
const MOST_NOTICES: usize = 60;

pub(super) fn run(manifest: &Manifest, standings: &Standings, shift: Shift) -> Value {
    let most = shift.limit(MOST_LISTED);
    let datasets = manifest.datasets.iter().map(|dataset| name(&dataset.name));
    let solvers = manifest.solvers.iter().take(most);
    let solvers = solvers.map(|solver| vec![name(&solver.name), message(&solver.command)]);
    let limits = limits(manifest);
    let machines = machines(manifest);
    let warnings = standings.provisional.iter().chain(&manifest.warnings);
    let notes = standings.notes.iter().take(MOST_NOTICES);
    let minute = manifest.started.get(..16).unwrap_or_default();
    let noise = &manifest.noise;
    let race = crate::report::race::text(manifest);
    context! {
        title => plain::some_of(&Vec::from_iter(datasets)),
        started => minute.replace('T', " ") + " UTC",
        command => plain::brief(&plain::shell_command(&manifest.command), 2000),
        machines => Value::from_iter(machines.iter().take(most.max(1)).cloned()),
        machines_left_out => machines.len() > most.max(1),
        release => name(&manifest.release),
        note => manifest.note.as_deref().map(message),
        commit => manifest.git.as_ref().map(|git| name(&git.commit)),
        dirty => manifest.git.as_ref().is_some_and(|git| git.dirty),
        race => Value::from_iter(race.iter().flat_map(|text| text.lines().map(message))),
        repeat => manifest.repeat,
        noise => stopwatch::is_timed(manifest).then(|| context! {
            is_noisy => noise.is_noisy(),
            attempts => noise.attempts,
            disturbed => noise.disturbed,
            redone => noise.redone,
        }),
        sandbox => manifest.sandbox,
        shard => manifest.shard.map(|shard| shard.to_string()),
        complete => standings.complete,
        warnings_left_out => warnings.clone().skip(MOST_NOTICES).count(),
        warnings => Value::from_iter(warnings.take(MOST_NOTICES).map(|warning| message(warning))),
        notes => Value::from_iter(notes.map(|note| message(note))),
        cases => manifest.cases(),
        expected => manifest.expected_rows,
        solver_count => manifest.solvers.len(),
        solvers => Value::from_iter(solvers),
        limits_left_out => limits.len() > most,
        limits => Value::from_iter(limits.into_iter().take(most)),
    }
}

/// None where some languages had more time, since a run does not record whose they were.
pub(super) fn shared_time_limit(series: &SeriesInfo) -> Option<Time> {
    let slow = series.slow_language_limits.unwrap_or(series.limits);
    series
        .limits
        .time
        .filter(|_| slow.time == series.limits.time)
}

/// The limits that the cases had: each problem's, or each group's where they differ.
fn limits(manifest: &Manifest) -> Vec<Vec<String>> {
    let flags = |limits: LimitChoices| {
        let set = limits.by_flag().into_iter();
        Vec::from_iter(set.filter_map(|(flag, limit)| Some(format!("{flag} {}", limit?)))).join(" ")
    };
    let mut lines = Vec::new();
    let mut by_problem = Vec::from_iter(&manifest.series);
    by_problem.sort_by(|one, other| compare_names(&one.problem, &other.problem));
    for series in by_problem.chunk_by(|one, other| one.problem == other.problem) {
        let is_uniform = series.iter().all(|other| other.limits == series[0].limits);
        for group in series.chunk_by(|one, other| {
            is_uniform || (&one.dataset, &one.group) == (&other.dataset, &other.group)
        }) {
            let first = &group[0];
            let mut scope = name(&first.problem);
            if !is_uniform {
                scope += &format!(", {}", group_name(manifest, &first.dataset, &first.group));
            }
            let slow = first
                .slow_language_limits
                .filter(|slow| *slow != first.limits);
            let slow = slow.map(|slow| vec![format!("{scope}, in slow languages"), flags(slow)]);
            lines.extend([vec![scope, flags(first.limits)]].into_iter().chain(slow));
        }
    }
    lines
}

/// Each machine, with the parts of a merge that ran on it.
fn machines(manifest: &Manifest) -> Vec<String> {
    let describe = |machine: &Machine| {
        let cores = plain::counted(machine.cores as u64, "core");
        let facts = [&machine.host, &machine.cpu, &cores, &machine.system];
        let facts = facts.into_iter().filter(|fact| !fact.is_empty());
        Vec::from_iter(facts.map(|fact| name(fact))).join(" · ")
    };
    let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for part in manifest.sources.iter().flat_map(|source| &source.parts) {
        parts
            .entry(describe(&part.machine))
            .or_default()
            .push(name(&part.folder));
    }
    if parts.is_empty() {
        return vec![describe(&manifest.machine)];
    }
    let parts = parts.into_iter();
    parts
        .map(|(machine, folders)| format!("{}: {machine}", plain::some_of(&folders)))
        .collect()
}
