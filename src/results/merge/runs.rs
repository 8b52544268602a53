//! Opening the runs to merge, and telling which of them are parts or copies of one.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::contradiction;
use crate::files;
use crate::results::source::{Part, Source, SourceSolver};
use crate::results::stored::Journal;
use crate::results::{Difference, Manifest, ResultsError, Run, SolverInfo};

pub(super) const UNLIKE_REPEATS: &str =
    "the merged runs differ in --repeat, so some rows sum up more attempts than others";

/// Runs to be merged. Shards of one run are one [`Run`], so that its manifest is held once.
pub(crate) struct Runs {
    pub(super) runs: Vec<Run>,
    /// Each once, however many of the runs contain it.
    pub(super) sources: Vec<Source>,
    /// Likewise, under their merged names.
    pub(super) solvers: Vec<SolverInfo>,
    /// For each run and each of its solvers, the place in `solvers`.
    pub(super) places: Vec<Vec<usize>>,
    /// Whether a solver may have two rows for one case.
    pub(super) may_repeat: bool,
}

/// Where one of the merged solvers comes from.
struct Provenance {
    /// The first run that has it.
    run: usize,
    /// Its sources, and itself in each. There are several where it was run problem by problem.
    origins: Vec<(usize, SourceSolver)>,
    problems: HashSet<String>,
}

impl Runs {
    pub(crate) fn open(paths: &[PathBuf]) -> Result<Self, ResultsError> {
        let mut opened: Vec<(Manifest, Vec<Journal>, Vec<Part>)> = Vec::new();
        for path in paths {
            let mut manifest = Manifest::read(path)?;
            let (journal, part) = (Journal::open(path, &manifest)?, Part::of(path, &manifest));
            let sibling = opened.iter_mut().find(|(known, ..)| {
                let shards = known.shard.zip(manifest.shard);
                shards.is_some_and(|(one, other)| one.of == other.of)
                    && difference(known, &manifest).is_none()
            });
            let Some((known, journals, parts)) = sibling else {
                opened.push((manifest, vec![journal], vec![part]));
                continue;
            };
            if manifest.format_version > known.format_version {
                std::mem::swap(known, &mut manifest);
            }
            known.noise += manifest.noise;
            if known.repeat != manifest.repeat {
                known.warn([UNLIKE_REPEATS.to_owned()]);
            }
            known.repeat = known.repeat.min(manifest.repeat);
            known.warn(manifest.warnings);
            known.grader_answers.append(&mut manifest.grader_answers);
            journals.push(journal);
            parts.push(part);
        }

        let mut may_repeat = opened.len() > 1;
        let runs = opened.into_iter().map(|(mut manifest, journals, parts)| {
            let numbers: HashSet<_> = parts.iter().map(|part| part.id().1).collect();
            may_repeat |= numbers.len() < parts.len();
            if manifest.sources.is_empty() {
                manifest.sources.push(Source::of(&manifest, parts));
            }
            Run::new(journals, manifest)
        });
        let mut all = Self {
            runs: runs.collect(),
            sources: Vec::new(),
            solvers: Vec::new(),
            places: Vec::new(),
            may_repeat,
        };
        all.gather()?;
        Ok(all)
    }

    fn gather(&mut self) -> Result<(), ResultsError> {
        let runs = &self.runs;
        let mut source_of_part = HashMap::new();
        // For each source, the run that brought it.
        let mut bringers = Vec::new();
        let mut provenances: Vec<Provenance> = Vec::new();
        // By the name that it was run under.
        let mut namesakes: HashMap<&str, Vec<usize>> = HashMap::new();
        for (number, run) in runs.iter().enumerate() {
            let mut origins: HashMap<&String, Vec<(usize, &SourceSolver)>> = HashMap::new();
            for source in &run.manifest.sources {
                let mut ids = source.parts.iter().map(Part::id);
                let same = ids.find_map(|id| source_of_part.get(&id).copied());
                let same = same.or_else(|| {
                    let mut others = bringers.iter().zip(&self.sources);
                    others.position(|(&other, all)| completes(&runs[other], all, run))
                });
                let place = same.unwrap_or_else(|| {
                    bringers.push(number);
                    self.sources.push(Source {
                        command: source.command.clone(),
                        parts: Vec::new(),
                        solvers: Vec::new(),
                    });
                    self.sources.len() - 1
                });
                let parts = &mut self.sources[place].parts;
                for part in &source.parts {
                    match source_of_part.insert(part.id(), place) {
                        None => parts.push(part.clone()),
                        Some(_) => (parts.iter_mut().filter(|seen| seen.started == part.started))
                            .for_each(|seen| seen.left_out = seen.left_out.max(part.left_out)),
                    }
                }
                for own in &source.solvers {
                    origins
                        .entry(&own.merged_name)
                        .or_default()
                        .push((place, own));
                }
            }

            let problems = || run.manifest.problems.iter().map(|problem| &problem.name);
            let mut places = Vec::new();
            for solver in &run.manifest.solvers {
                let origins = origins.get(&solver.name).ok_or_else(|| {
                    let cause = format!("run.json has no source for solver `{}`", solver.name);
                    let path = run.path.clone();
                    ResultsError::Damaged { path, cause }
                })?;
                let namesakes = namesakes.entry(&origins[0].1.name).or_default();
                let is_repeat = |&other: &usize| {
                    let known = &provenances[other].origins;
                    // One that was run problem by problem has another program in each source.
                    let is_joined = known.len().max(origins.len()) > 1;
                    known
                        .iter()
                        .any(|one| origins.iter().any(|own| own.0 == one.0))
                        && (is_joined || self.solvers[other].change(solver).is_none())
                };
                let has_other_problems = |&other: &usize| {
                    let ids = self.solvers[other].id.as_ref().zip(solver.id.as_ref());
                    ids.is_none_or(|(one, other)| one == other)
                        && !problems().any(|name| provenances[other].problems.contains(name))
                };
                let known = || namesakes.iter().copied();
                let same = known()
                    .find(is_repeat)
                    .or_else(|| known().find(has_other_problems));
                let place = same.unwrap_or_else(|| {
                    namesakes.push(self.solvers.len());
                    self.solvers.push(solver.clone());
                    provenances.push(Provenance {
                        run: number,
                        origins: Vec::new(),
                        problems: HashSet::new(),
                    });
                    self.solvers.len() - 1
                });
                absorb(&mut self.solvers[place], solver);
                provenances[place].add(origins, problems());
                places.push(place);
            }
            self.places.push(places);
        }

        // Two full sets of shards are two runs. Sets with gaps were meant to be one.
        for (source, &run) in self.sources.iter().zip(&bringers) {
            if source.gap().is_some() {
                (runs.iter()).try_for_each(|other| check_siblings(&runs[run], other))?;
            }
        }
        self.name_solvers(provenances);
        Ok(())
    }

    /// Solvers of one name become `RUN:SOLVER`.
    fn name_solvers(&mut self, provenances: Vec<Provenance>) {
        let mut uses: HashMap<String, usize> = HashMap::new();
        for solver in &self.solvers {
            *uses.entry(solver.name.clone()).or_default() += 1;
        }
        let bringers: HashSet<_> = provenances.iter().map(|one| one.run).collect();
        let paths = || self.runs.iter().map(|run| &run.path);
        let mut run_names = Vec::from_iter(
            paths().map(|path| files::name_of(&path.canonicalize().unwrap_or(path.clone()))),
        );
        let distinct: HashSet<_> = bringers.iter().map(|&run| &run_names[run]).collect();
        if distinct.len() < bringers.len() {
            let whole = paths().map(|path| path.components().as_path().display().to_string());
            run_names = whole.collect();
        }
        let mut taken = HashSet::new();
        for (solver, Provenance { run, origins, .. }) in self.solvers.iter_mut().zip(provenances) {
            let mut clashes = uses[&solver.name] > 1;
            while std::mem::take(&mut clashes) || !taken.insert(solver.name.clone()) {
                solver.name = format!("{}:{}", run_names[run], solver.name);
            }
            for (source, mut origin) in origins {
                origin.merged_name.clone_from(&solver.name);
                self.sources[source].solvers.push(origin);
            }
        }
    }
}

impl Provenance {
    fn add<'a>(
        &mut self,
        origins: &[(usize, &SourceSolver)],
        problems: impl Iterator<Item = &'a String>,
    ) {
        self.problems.extend(problems.cloned());
        for &(source, origin) in origins {
            match self.origins.iter_mut().find(|known| known.0 == source) {
                Some((_, known)) => {
                    known.expected_rows = known.expected_rows.max(origin.expected_rows)
                }
                None => self.origins.push((source, origin.clone())),
            }
        }
    }
}

/// Adds what another run says of the same contestant.
fn absorb(solver: &mut SolverInfo, other: &SolverInfo) {
    solver.id = solver.id.take().or(other.id.clone());
    solver.late |= other.late;
    for note in &other.notes {
        if !solver.notes.contains(note) {
            solver.notes.push(note.clone());
        }
    }
}

/// Whether `new` has shards of the run that `known` has some of, and one side lacks some.
/// `so_far` is the source of `known`, with all that has joined it.
fn completes(known: &Run, so_far: &Source, new: &Run) -> bool {
    let ([_], [source]) = (&known.manifest.sources[..], &new.manifest.sources[..]) else {
        return false;
    };
    source.shards().is_some()
        && source.shards() == so_far.shards()
        && (source.gap().is_some() || so_far.gap().is_some())
        && difference(&known.manifest, &new.manifest).is_none()
}

/// Refuses shards that share a solver and differ otherwise.
fn check_siblings(one: &Run, other: &Run) -> Result<(), ResultsError> {
    let (first, second) = (&one.manifest, &other.manifest);
    let Some((shard, other_shard)) = first.shard.zip(second.shard) else {
        return Ok(());
    };
    let names: HashSet<_> = second.solvers.iter().map(|solver| &solver.name).collect();
    if !(first.solvers.iter()).any(|solver| names.contains(&solver.name)) {
        return Ok(());
    }
    let split = (shard.of != other_shard.of)
        .then(|| format!("shards {shard} and {other_shard} split the cases differently"));
    match split.or_else(|| Some(difference(first, second)?.0)) {
        Some(difference) => Err(contradiction(&one.path, &other.path, difference)),
        None => Ok(()),
    }
}

/// Why two shards are not of one run.
fn difference(one: &Manifest, other: &Manifest) -> Option<Difference> {
    // Format 1 has no groups.
    let groups_differ = one.format_version == other.format_version && one.groups != other.groups;
    let data = [
        (
            one.series != other.series,
            "their datasets have different cases",
        ),
        (
            groups_differ,
            "their datasets have different groups or points",
        ),
    ];
    let data = data.into_iter().find(|&(differs, _)| differs);
    (one.change(other).or_else(|| other.change(one)))
        .or_else(|| data.map(|(_, message)| Difference(message.to_owned())))
}
