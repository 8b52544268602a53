//! Making one run out of several: shards of a run, or runs of other solvers.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::Path;

use super::cases::PlacedRow;
use super::{CaseRows, Cases, Difference, Manifest, ResultsError, Row, Run, RunFolder, journal};
use crate::files::{self, About, FileError, WholeFile, escape_name};
use crate::plain;

/// Runs that have been found to fit together.
pub(crate) struct Merge<'a> {
    runs: &'a [Run],
    cases: Cases<'a>,
    /// For each run and each of its solvers, the place in the merged list of solvers.
    solvers: Vec<Vec<usize>>,
    manifest: Manifest,
    pub(crate) warnings: Vec<String>,
}

/// The parts of what was one command: its shards, or a whole run and copies of it.
struct Whole {
    parts: Vec<usize>,
}

impl<'a> Merge<'a> {
    pub(crate) fn of(runs: &'a [Run]) -> Result<Self, ResultsError> {
        let wholes = wholes(runs)?;
        let mut merge = Self {
            runs,
            cases: Cases::of(runs)?,
            solvers: vec![Vec::new(); runs.len()],
            manifest: Manifest::new(),
            warnings: wholes.iter().filter_map(|whole| whole.gap(runs)).collect(),
        };
        merge.gather_datasets(&wholes)?;
        merge.gather_solvers(&wholes);
        if runs.len() > 1 {
            merge.cases.try_for_each(|case| merge.check(case))?;
        }
        Ok(merge)
    }

    fn gather_datasets(&mut self, wholes: &[Whole]) -> Result<(), ResultsError> {
        let merged = &mut self.manifest;
        let first = &self.runs[0];
        let mut places = HashMap::new();
        for run in wholes.iter().map(|whole| &self.runs[whole.parts[0]]) {
            let part = &run.manifest;
            merged.expected_rows += match part.shard {
                Some(_) => part.cases() * part.solvers.len() as u64,
                None => part.expected_rows,
            };
            for problem in &part.problems {
                match merged.problem(&problem.name) {
                    None => merged.problems.push(problem.clone()),
                    Some(known) if known.objective == problem.objective => {}
                    Some(_) => {
                        let difference = format!("`{}` has another objective", problem.name);
                        return Err(contradiction(first, run, difference));
                    }
                }
            }
            for dataset in &part.datasets {
                match merged
                    .datasets
                    .iter_mut()
                    .find(|known| known.name == dataset.name)
                {
                    Some(known) => known.cases = known.cases.max(dataset.cases),
                    None => merged.datasets.push(dataset.clone()),
                }
            }
            let mut other_limits = false;
            for series in &part.series {
                let place = *places.entry(series.key()).or_insert(merged.series.len());
                match merged.series.get_mut(place) {
                    Some(known) => {
                        known.cases = known.cases.max(series.cases);
                        other_limits |= known.limits != series.limits;
                    }
                    None => merged.series.push(series.clone()),
                }
            }
            for (problem, limits) in &part.limits {
                merged.limits.entry(problem.clone()).or_insert(*limits);
            }
            let unlike = [
                (other_limits, "limits"),
                (part.datasets != first.manifest.datasets, "cases"),
            ];
            for (_, what) in unlike.into_iter().filter(|&(differs, _)| differs) {
                let (one, other) = (first.path.display(), run.path.display());
                self.warnings.push(format!(
                    "{one} and {other} do not have the same {what}, so their totals are not like for like"
                ));
            }
        }
        merged.sandbox = self.runs.iter().all(|run| run.manifest.sandbox);
        Ok(())
    }

    fn gather_solvers(&mut self, wholes: &[Whole]) {
        let solvers_of = |whole: &Whole| &self.runs[whole.parts[0]].manifest.solvers;
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for solver in wholes.iter().flat_map(solvers_of) {
            *uses.entry(&solver.name).or_default() += 1;
        }
        let short_names = Vec::from_iter(wholes.iter().map(|whole| {
            let path = &self.runs[whole.parts[0]].path;
            files::name_of(&path.canonicalize().unwrap_or_else(|_| path.clone()))
        }));
        let short_names_differ = HashSet::<_>::from_iter(&short_names).len() == wholes.len();
        let mut taken = HashSet::new();
        for (whole, short_name) in wholes.iter().zip(&short_names) {
            let path = self.runs[whole.parts[0]]
                .path
                .components()
                .as_path()
                .to_string_lossy();
            let run_name = if short_names_differ {
                short_name
            } else {
                &*path
            };
            let first_place = self.manifest.solvers.len();
            for solver in solvers_of(whole) {
                let mut merged = solver.clone();
                if uses[solver.name.as_str()] > 1 {
                    merged.name = format!("{run_name}:{}", merged.name);
                }
                while !taken.insert(merged.name.clone()) {
                    merged.name = format!("{run_name}:{}", merged.name);
                }
                self.manifest.solvers.push(merged);
            }
            let places: HashMap<_, _> = solvers_of(whole)
                .iter()
                .map(|solver| &solver.name)
                .zip(first_place..)
                .collect();
            for &part in &whole.parts {
                let solvers = &self.runs[part].manifest.solvers;
                self.solvers[part] = solvers.iter().map(|solver| places[&solver.name]).collect();
            }
        }
    }

    fn solver(&self, placed: &PlacedRow<'_>) -> usize {
        self.solvers[placed.run][placed.solver]
    }

    /// A case's rows in the merged order of solvers, with repeats side by side.
    fn sorted<'r>(&self, case: &'r CaseRows<'a>) -> Vec<&'r PlacedRow<'a>> {
        let mut rows = Vec::from_iter(case);
        rows.sort_by_key(|placed| self.solver(placed));
        rows
    }

    fn check(&self, case: &CaseRows<'a>) -> Result<(), ResultsError> {
        if case.len() == 1 {
            return Ok(());
        }
        let refuse = |first: &PlacedRow<'_>, second: &PlacedRow<'_>, what: String| {
            let difference = format!("case `{}` has {what}", first.row.case);
            Err(contradiction(
                &self.runs[first.run],
                &self.runs[second.run],
                difference,
            ))
        };
        let mut read = case.iter().filter(|placed| placed.row.input_hash.is_some());
        if let Some(first) = read.next()
            && let Some(second) = read.find(|other| other.row.input_hash != first.row.input_hash)
        {
            return refuse(first, second, "different inputs".to_owned());
        }
        let outcome = |placed: &PlacedRow<'_>| (placed.row.verdict, placed.row.score);
        for &[first, second] in self.sorted(case).array_windows() {
            if self.solver(first) == self.solver(second) && outcome(first) != outcome(second) {
                let what = format!("different results for solver `{}`", first.row.solver);
                return refuse(first, second, what);
            }
        }
        Ok(())
    }

    /// Writes the merged journal and `run.json`, and brings the kept files along.
    pub(crate) fn write(&self, folder: &RunFolder) -> Result<(), FileError> {
        let path = folder.journal();
        let mut file = WholeFile::create(&path)?;
        file.write_all(journal::HEADER).writing(&path)?;
        let mut records = Vec::new();
        self.cases.try_for_each(|case| {
            let mut rows = self.sorted(case);
            rows.dedup_by_key(|placed| self.solver(placed));
            records.clear();
            for placed in rows {
                let solver = &self.manifest.solvers[self.solver(placed)].name;
                let row = Row {
                    solver,
                    series: case[0].row.series,
                    ..placed.row.clone()
                };
                journal::encode(&row, &mut records);
            }
            file.write_all(&records).writing(&path)
        })?;
        self.manifest.write(folder.path())?;
        file.commit_durably()?;

        for (run, places) in self.runs.iter().zip(&self.solvers) {
            for (solver, &place) in run.manifest.solvers.iter().zip(places) {
                for kind in ["failures", "outputs"] {
                    let from = run.path.join(kind).join(escape_name(&solver.name));
                    let name = escape_name(&self.manifest.solvers[place].name);
                    copy_new_files(&from, &folder.path().join(kind).join(name))?;
                }
            }
        }
        Ok(())
    }
}

impl Whole {
    /// Names the shards that were not given.
    fn gap(&self, runs: &[Run]) -> Option<String> {
        let first = &runs[self.parts[0]];
        let of = first.manifest.shard?.of;
        let given: BTreeSet<_> = self
            .parts
            .iter()
            .filter_map(|&part| Some(runs[part].manifest.shard?.number))
            .collect();
        let missing = (1..=of).filter(|number| !given.contains(number));
        let missing = Vec::from_iter(missing.map(|number| format!("{number}/{of}")));
        let (missing, beside) = (plain::some_of(&missing), first.path.display());
        (!missing.is_empty()).then(|| format!("missing shard {missing}, beside {beside}"))
    }
}

/// Sorts `runs` by the command that they are parts of.
fn wholes(runs: &[Run]) -> Result<Vec<Whole>, ResultsError> {
    let mut wholes: Vec<Whole> = Vec::new();
    for (number, run) in runs.iter().enumerate() {
        let belongs = |whole: &&mut Whole| {
            let (known, new) = (&runs[whole.parts[0]].manifest, &run.manifest);
            match (known.shard, new.shard) {
                (Some(_), Some(_)) => shard_difference(known, new).is_none(),
                (None, None) => {
                    (&known.started, &known.command, &known.solvers)
                        == (&new.started, &new.command, &new.solvers)
                }
                _ => false,
            }
        };
        match wholes.iter_mut().find(belongs) {
            Some(whole) => whole.parts.push(number),
            None => wholes.push(Whole {
                parts: vec![number],
            }),
        }
    }
    // Two full sets of shards are two runs. Sets with gaps were meant to be one.
    for short in wholes.iter().filter(|whole| whole.gap(runs).is_some()) {
        let one = &runs[short.parts[0]];
        let shares_a_solver = |other: &Run| {
            let names = Vec::from_iter(other.manifest.solvers.iter().map(|solver| &solver.name));
            one.manifest
                .solvers
                .iter()
                .any(|solver| names.contains(&&solver.name))
        };
        for other in wholes.iter().map(|whole| &runs[whole.parts[0]]) {
            if other.manifest.shard.is_some()
                && shares_a_solver(other)
                && let Some(difference) = shard_difference(&one.manifest, &other.manifest)
            {
                return Err(contradiction(one, other, difference.0));
            }
        }
    }
    Ok(wholes)
}

/// Why two shards are not of one run.
fn shard_difference(one: &Manifest, other: &Manifest) -> Option<Difference> {
    let (shard, other_shard) = (one.shard?, other.shard?);
    let counts = || {
        let words = format!("shards {shard} and {other_shard} split the cases differently");
        (shard.of != other_shard.of).then_some(Difference(words))
    };
    let cases = || {
        let words = "their datasets have different cases".to_owned();
        (one.series != other.series).then_some(Difference(words))
    };
    counts()
        .or_else(|| one.change(other))
        .or_else(|| other.change(one))
        .or_else(cases)
}

fn contradiction(first: &Run, second: &Run, difference: String) -> ResultsError {
    let (first, second) = (first.path.clone(), second.path.clone());
    ResultsError::Contradiction {
        first,
        second,
        difference: Difference(difference),
    }
}

fn copy_new_files(from: &Path, to: &Path) -> Result<(), FileError> {
    for file in files::list_deep(from)? {
        let copy = to.join(file.strip_prefix(from).unwrap_or(&file));
        if !copy.exists() {
            let mut whole = WholeFile::create(&copy)?;
            std::io::copy(&mut fs::File::open(&file).reading(&file)?, &mut whole).writing(&copy)?;
            whole.commit()?;
        }
    }
    Ok(())
}
