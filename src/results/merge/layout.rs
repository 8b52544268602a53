//! A merged run's `run.json`.

use std::collections::{HashMap, HashSet};

use super::join::alike;
use super::{Runs, contradiction};
use crate::results::judge_differs;
use crate::results::{CaseRows, Manifest, ResultsError, Run};

/// All that the runs describe, before any case is joined to another.
pub(super) fn union(all: &Runs) -> Result<Manifest, ResultsError> {
    let mut merged = Manifest::new();
    merged.merged = true;
    merged.machine = all.runs[0].manifest.machine.clone();
    merged.sandbox = all.runs.iter().all(|run| run.manifest.sandbox);
    let manifests = || all.runs.iter().map(|run| &run.manifest);
    merged.pass_at = manifests()
        .flat_map(|part| &part.pass_at)
        .copied()
        .collect();
    merged.pass_at.sort_unstable();
    merged.pass_at.dedup();
    merged.repeat = manifests().map(|part| part.repeat).min().unwrap_or(1);
    if manifests().any(|part| part.repeat != merged.repeat) {
        merged.warn([super::runs::UNLIKE_REPEATS.to_owned()]);
    }
    merged.measure = manifests().find_map(|part| part.measure);
    merged.clock = all.runs[0].manifest.clock;
    manifests().for_each(|part| merged.noise += part.noise);
    merged.solvers.clone_from(&all.solvers);
    merged.sources.clone_from(&all.sources);
    for source in &all.sources {
        let rows = source.solvers.iter().map(|solver| solver.expected_rows);
        merged.expected_rows = rows.fold(merged.expected_rows, u64::saturating_add);
        merged.left_out += source.left_out();
    }

    let (mut problems, mut trees) = (HashMap::new(), HashMap::new());
    let (mut datasets, mut series) = (HashSet::new(), HashSet::new());
    for run in &all.runs {
        let part = &run.manifest;
        merged.warn(part.warnings.clone());
        merged.grader_answers.extend(part.grader_answers.clone());
        for problem in &part.problems {
            let name = &problem.name;
            let &mut (place, first) = problems.entry(name).or_insert_with(|| {
                merged.problems.push(problem.clone());
                (merged.problems.len() - 1, &run.path)
            });
            let known = &mut merged.problems[place];
            if known.objective != problem.objective {
                let difference = format!("`{name}` has another objective");
                return Err(contradiction(first, &run.path, difference));
            } else if judge_differs(known, problem) {
                let (one, other) = (first.display(), run.path.display());
                merged.warn([format!(
                    "the checker or another file of problem `{name}` changed between {one} and {other}, so their scores are not like for like"
                )]);
            } else if known.judge.is_none() {
                known.clone_from(problem);
            }
        }
        for tree in &part.groups {
            let key = (&tree.dataset, &tree.problem);
            let &mut (place, first) = trees.entry(key).or_insert_with(|| {
                merged.groups.push(tree.clone());
                (merged.groups.len() - 1, &run.path)
            });
            let known = &mut merged.groups[place];
            if !alike(known, tree) && (known.root.rule.is_some() || tree.root.rule.is_some()) {
                let difference = format!("`{}` has other groups or points", tree.dataset);
                return Err(contradiction(first, &run.path, difference));
            }
            known.narrowed &= tree.narrowed;
        }
        let new = part
            .datasets
            .iter()
            .filter(|set| datasets.insert(&set.name));
        merged.datasets.extend(new.cloned());
        let new = part.series.iter().filter(|info| series.insert(info.key()));
        merged.series.extend(new.cloned());
        for (problem, limits) in &part.limits {
            merged.limits.entry(problem.clone()).or_insert(*limits);
        }
    }
    Ok(merged)
}

/// Counts the cases that each series has once they are joined.
pub(super) struct Census {
    /// For each run and each of its series: its place in the merge, and the cases that stay in it.
    series: Vec<Vec<(usize, u64)>>,
    /// For each series of the merge: the cases that have rows, and whether any have left it.
    seen: Vec<(u64, bool)>,
}

impl Census {
    pub(super) fn new(runs: &[Run], merged: &Manifest) -> Self {
        let keys = merged.series.iter().map(|series| series.key());
        let places: HashMap<_, usize> = keys.zip(0..).collect();
        let of_run = |run: &Run| {
            let series = run.manifest.series.iter();
            Vec::from_iter(series.map(|series| (places[&series.key()], series.cases)))
        };
        Self {
            series: runs.iter().map(of_run).collect(),
            seen: vec![(0, false); merged.series.len()],
        }
    }

    pub(super) fn add(&mut self, case: &CaseRows<'_>) {
        let (target, _) = self.series[case[0].run][case[0].series];
        self.seen[target].0 += 1;
        for rows in case.chunk_by(|a, b| a.run == b.run) {
            let (own, cases) = &mut self.series[rows[0].run][rows[0].series];
            if *own != target {
                *cases = cases.saturating_sub(1);
                self.seen[*own].1 = true;
            }
        }
    }

    /// Sets the numbers of cases, and drops what has wholly joined something else.
    pub(super) fn apply(self, merged: &mut Manifest) {
        // By dataset and problem: whether it has rows, and whether it has lost some.
        let mut states: HashMap<(String, String), (bool, bool)> = HashMap::new();
        for (series, &(seen, has_lost)) in merged.series.iter_mut().zip(&self.seen) {
            series.cases = seen;
            let key = (series.dataset.clone(), series.problem.clone());
            let state = states.entry(key).or_default();
            *state = (state.0 || seen > 0, state.1 || has_lost);
        }
        for &(place, cases) in self.series.iter().flatten() {
            merged.series[place].cases = merged.series[place].cases.max(cases);
        }
        let state = |dataset: &str, problem: &str| {
            let key = (dataset.to_owned(), problem.to_owned());
            states.get(&key).copied().unwrap_or_default()
        };
        let is_gone = (false, true);
        (merged.series).retain(|s| s.cases > 0 && state(&s.dataset, &s.problem) != is_gone);
        merged.groups.retain_mut(|tree| {
            let state = state(&tree.dataset, &tree.problem);
            tree.narrowed |= state.1;
            state != is_gone
        });

        let mut sizes: HashMap<&str, u64> = HashMap::new();
        for series in &merged.series {
            *sizes.entry(&series.dataset).or_default() += series.cases;
        }
        merged.datasets.retain_mut(|dataset| {
            dataset.cases = sizes.get(dataset.name.as_str()).copied().unwrap_or(0);
            dataset.cases > 0
        });
    }
}
