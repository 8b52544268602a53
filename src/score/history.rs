//! The runs under one folder as versions of a solver, each measured against the best ever.
//!
//! Nothing is stored for this: the runs' folders are the only record.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::slice;
use std::time::Duration;

use serde::Serialize;

use super::stopwatch::{self, Stopwatch};
use super::{leader, relative};
use crate::model::{Clock, Measure, Objective, ProblemInfo, Verdict};
use crate::results::{Cases, DEFAULT_ROOT, Manifest, ResultsError, Revision, Row, Run};

/// Stands for the best run wherever one is named, unless there is a folder of this name.
const BEST: &str = "best";

#[derive(Debug, thiserror::Error)]
pub(crate) enum HistoryError {
    #[error(transparent)]
    Results(#[from] ResultsError),
    #[error("`{BEST}` names no run: there are no results under {DEFAULT_ROOT}/")]
    Empty,
    #[error(
        "`{BEST}` names no run: no other under {DEFAULT_ROOT}/ shares an input and a judge with {}",
        .0.display()
    )]
    NoRival(PathBuf),
}

#[derive(Default)]
pub(crate) struct History {
    /// Oldest first.
    pub(crate) versions: Vec<Version>,
    /// The folders that could not be read.
    pub(crate) unreadable: Vec<ResultsError>,
    /// The clock, if versions are measured by their times and not by their scores.
    pub(crate) clock: Option<Clock>,
    /// Each problem once for every judge that it has had, as their scores share no scale.
    editions: Vec<ProblemInfo>,
    /// By edition and the first half of the input's hash: a place in `records`.
    inputs: HashMap<(u32, [u8; 16]), u32>,
    records: Vec<Record>,
}

/// The best score and times ever on one input.
struct Record {
    /// The name under which it was first met.
    case: Box<str>,
    edition: u32,
    objective: Objective,
    score: Option<f64>,
    /// Of accepted rows.
    times: Times,
}

/// One solver of one run. This is what `history --json` prints.
#[derive(Serialize)]
pub(crate) struct Version {
    pub(crate) run: PathBuf,
    pub(crate) solver: String,
    pub(crate) command: String,
    pub(crate) started: String,
    pub(crate) note: Option<String>,
    pub(crate) git: Option<Revision>,
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) complete: bool,
    pub(crate) dropped_after: Option<u64>,
    /// Whether the run before it on one of its problems had another judge.
    pub(crate) judge_changed: bool,
    pub(crate) cases: u64,
    pub(crate) accepted: u64,
    /// None over several problems, or where lower is better and a failure would flatter it.
    pub(crate) mean_score: Option<f64>,
    /// Where versions are measured by time.
    pub(crate) par2_ms: Option<f64>,
    /// By time, the fastest ever over its own.
    pub(crate) relative_score: Option<f64>,
    /// On how many of its cases nothing has done better.
    pub(crate) best_cases: u64,
    /// Whether `best` names it.
    pub(crate) best: bool,
    /// Whether it ran all of its dataset: not a shard, some chosen cases, or until it was stopped.
    #[serde(skip)]
    is_whole: bool,
    /// In the order of their inputs.
    #[serde(skip)]
    results: Vec<Entry>,
}

struct Entry {
    input: u32,
    verdict: Verdict,
    score: Option<f64>,
    par2: Times,
}

/// Microseconds by each [`Clock`]; infinite where there are none.
type Times = [f32; 2];

/// Whether `name` stands for the best run.
pub(crate) fn means_best(name: &Path) -> bool {
    name == Path::new(BEST) && !name.exists()
}

/// The folder of the run that `name` stands for.
pub(crate) fn resolve(name: &Path) -> Result<PathBuf, HistoryError> {
    match means_best(name) {
        true => Ok(locate(BEST)?.0),
        false => Ok(name.to_owned()),
    }
}

/// The folder and the solver that `RUN`, `RUN:SOLVER` or `best` stands for. Both may have colons
/// in their names, so the longest folder wins.
pub(crate) fn locate(name: &str) -> Result<(PathBuf, Option<String>), HistoryError> {
    let colons = name.rmatch_indices(':');
    let splits = colons.map(|(at, _)| (&name[..at], Some(&name[at + 1..])));
    let mut readings = std::iter::once((name, None)).chain(splits);
    let reading = readings.find(|(run, _)| Path::new(run).is_dir() || means_best(run.as_ref()));
    let (run, solver) = reading.unwrap_or((name, None));
    if !means_best(run.as_ref()) {
        return Ok((run.into(), solver.map(String::from)));
    }
    let history = History::under(Path::new(DEFAULT_ROOT), None)?;
    let best = history.best().ok_or(HistoryError::Empty)?;
    Ok((
        best.run.clone(),
        Some(solver.unwrap_or(&best.solver).into()),
    ))
}

/// The runs under `root` that are versions, oldest first, and the folders that cannot be read.
pub(crate) fn runs_under(root: &Path) -> Result<(Vec<Run>, Vec<ResultsError>), ResultsError> {
    let (mut runs, mut unreadable) = (Vec::new(), Vec::new());
    let folders = root.is_dir().then(|| crate::files::list(root));
    for folder in folders.transpose()?.unwrap_or_default() {
        if !folder.is_symlink() && Manifest::exists_in(&folder) {
            match Run::open(&folder) {
                Ok(run) if run.manifest.is_merge() => {}
                Ok(run) => runs.push(run),
                Err(error) => unreadable.push(error),
            }
        }
    }
    runs.sort_by(|one, other| one.manifest.started.cmp(&other.manifest.started));
    Ok((runs, unreadable))
}

/// Whether a score means the same under both.
pub(crate) fn same_judge(one: &ProblemInfo, other: &ProblemInfo) -> bool {
    one.name == other.name && !crate::results::judge_differs(one, other)
}

/// Whether both paths lead to one folder.
pub(crate) fn same_run(one: &Path, other: &Path) -> bool {
    one.canonicalize()
        .is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

impl History {
    /// Of the runs under `root`, less the one in `except`. It goes by time if the last run does.
    pub(crate) fn under(root: &Path, except: Option<&Path>) -> Result<Self, ResultsError> {
        Self::measured(root, except, |last| last)
    }

    /// As [`Self::under`], where `choose` turns the last run's [`Self::clock`] into the one to use.
    pub(crate) fn measured(
        root: &Path,
        except: Option<&Path>,
        choose: impl FnOnce(Option<Clock>) -> Option<Clock>,
    ) -> Result<Self, ResultsError> {
        let (runs, unreadable) = runs_under(root)?;
        let mut history = Self {
            clock: choose(runs.last().and_then(|run| deciding_clock(&run.manifest))),
            unreadable,
            ..Self::default()
        };
        let mut last_editions = HashMap::new();
        for run in runs {
            if except.is_some_and(|except| same_run(except, &run.path)) {
                continue;
            }
            let mut judge_changed = false;
            for problem in &run.manifest.problems {
                let edition = history.edition(problem);
                let last = last_editions.insert(problem.name.clone(), edition);
                judge_changed |= last.is_some_and(|last| last != edition);
            }
            match history.read(&run) {
                Ok(versions) => history.versions.extend(versions.map(|version| Version {
                    judge_changed,
                    ..version
                })),
                Err(error) => history.unreadable.push(error),
            }
        }
        let mut versions = std::mem::take(&mut history.versions);
        versions.iter_mut().for_each(|v| history.measure(v));
        let current = |input: u32| {
            let edition = history.records[input as usize].edition;
            last_editions[&history.editions[edition as usize].name] == edition
        };
        if let Some(best) = history.best_of(&versions, current) {
            versions[best].best = true;
        }
        history.versions = versions;
        Ok(history)
    }

    /// The versions in `run`, which is not among those read so far. Its results join the records,
    /// and from now on all are measured as it is.
    pub(crate) fn admit(&mut self, run: &Run) -> Result<Vec<Version>, ResultsError> {
        self.clock = deciding_clock(&run.manifest);
        let mut versions = Vec::from_iter(self.read(run)?);
        versions.iter_mut().for_each(|v| self.measure(v));
        if let Some(best) = self.best_of(&versions, |_| true) {
            versions[best].best = true;
        }
        Ok(versions)
    }

    /// The best version on the inputs that `rival` has, if any has met one of them.
    pub(crate) fn best_against(&self, rival: &Version) -> Option<&Version> {
        let mut has = vec![false; self.records.len()];
        for entry in &rival.results {
            has[entry.input as usize] = true;
        }
        let best = self.best_of(&self.versions, |input| has[input as usize])?;
        Some(&self.versions[best])
    }

    /// The same for a run that has not begun, whose cases are so far known only by name.
    pub(crate) fn best_on(&self, has: impl Fn(&ProblemInfo, &str) -> bool) -> Option<&Version> {
        let records = self.records.iter();
        let has = Vec::from_iter(
            records.map(|record| has(&self.editions[record.edition as usize], &record.case)),
        );
        let best = self.best_of(&self.versions, |input| has[input as usize])?;
        Some(&self.versions[best])
    }

    /// The best version on all inputs, under each problem's latest judge.
    pub(crate) fn best(&self) -> Option<&Version> {
        self.versions.iter().find(|version| version.best)
    }

    /// The relative score that a new row would have, if its input has been met before.
    pub(crate) fn relative(&self, problem: &ProblemInfo, row: &Row<'_>) -> Option<f64> {
        let mut editions = self.editions.iter();
        let edition = editions.position(|known| same_judge(known, problem))?;
        let input = self.inputs.get(&(edition as u32, short_key(row)?))?;
        let objective = self.records[*input as usize].objective;
        Some(self.relative_of(&Entry::of(row, *input, objective, None)))
    }

    /// The best of `versions` on the inputs that `counts`. One that ran only a part of its dataset
    /// is taken only if there is no other.
    fn best_of(&self, versions: &[Version], counts: impl Fn(u32) -> bool) -> Option<usize> {
        let takes_part = |version: &Version| version.results.iter().any(|e| counts(e.input));
        let any_is_whole = versions.iter().any(|one| one.is_whole && takes_part(one));
        let eligible = versions
            .iter()
            .enumerate()
            .filter(|(_, one)| (one.is_whole || !any_is_whole) && takes_part(one));
        leader::best(eligible.map(|(place, version)| {
            let inputs = version.results.chunk_by(|a, b| a.input == b.input);
            let scores = inputs
                .filter(|copies| counts(copies[0].input))
                .map(|copies| {
                    let scores = copies.iter().map(|entry| self.relative_of(entry));
                    (copies[0].input, scores.sum::<f64>() / copies.len() as f64)
                });
            (place, scores.collect())
        }))
    }

    fn edition(&mut self, problem: &ProblemInfo) -> u32 {
        let mut editions = self.editions.iter();
        let known = editions.position(|known| same_judge(known, problem));
        known.unwrap_or_else(|| {
            self.editions.push(problem.clone());
            self.editions.len() - 1
        }) as u32
    }

    fn read(&mut self, run: &Run) -> Result<impl Iterator<Item = Version> + use<>, ResultsError> {
        let manifest = &run.manifest;
        let mut cases = Cases::of(slice::from_ref(run))?;
        if let Some(loss) = cases.losses.pop() {
            return Err(ResultsError::Lost(loss));
        }
        let is_narrowed =
            (manifest.config.as_ref()).is_some_and(|config| config.get("case").is_some());
        let problems = manifest.series.iter();
        let problems = problems.filter_map(|series| manifest.problem(&series.problem));
        let editions = Vec::from_iter(problems.map(|problem| self.edition(problem)));
        let limits = Vec::from_iter(
            manifest
                .series
                .iter()
                .map(|series| stopwatch::time_limit(manifest, series)),
        );
        let mut results = Vec::from_iter(manifest.solvers.iter().map(|_| Vec::new()));
        cases.try_for_each(|case| {
            for placed in case {
                let row = &placed.row;
                let Some(key) = short_key(row).filter(|_| row.verdict != Verdict::Invalid) else {
                    continue;
                };
                let edition = editions[placed.series];
                let objective = self.editions[edition as usize].objective;
                let input = *self.inputs.entry((edition, key)).or_insert_with(|| {
                    self.records.push(Record {
                        case: row.case.into(),
                        edition,
                        objective,
                        score: None,
                        times: [f32::INFINITY; 2],
                    });
                    self.records.len() as u32 - 1
                });
                let entry = Entry::of(row, input, objective, limits[placed.series]);
                let record = &mut self.records[input as usize];
                record.score =
                    relative::best(objective, record.score.into_iter().chain(entry.score));
                if row.verdict == Verdict::Accepted {
                    record.times = [0, 1].map(|clock| record.times[clock].min(entry.par2[clock]));
                }
                results[placed.solver].push(entry);
            }
            Ok::<_, ResultsError>(())
        })?;

        for results in &mut results {
            results.sort_by_key(|entry| entry.input);
        }
        let solvers = manifest.solvers.iter().zip(results);
        let versions = solvers.map(|(solver, results)| Version {
            run: run.path.clone(),
            solver: solver.name.clone(),
            command: solver.command.clone(),
            started: manifest.started.clone(),
            note: manifest.note.clone(),
            git: manifest.git.clone(),
            settings: solver.settings.clone(),
            complete: manifest.complete,
            dropped_after: solver.dropped_after,
            judge_changed: false,
            cases: results.len() as u64,
            accepted: (results.iter().filter(|e| e.verdict == Verdict::Accepted)).count() as u64,
            mean_score: match &manifest.problems[..] {
                [problem] => mean_score(problem.objective, &results),
                _ => None,
            },
            par2_ms: None,
            relative_score: None,
            best_cases: 0,
            best: false,
            is_whole: manifest.complete
                && manifest.shard.is_none()
                && !is_narrowed
                && solver.dropped_after.is_none(),
            results,
        });
        Ok(Vec::from_iter(versions).into_iter())
    }

    /// Fills in what depends on the records.
    fn measure(&self, version: &mut Version) {
        let scores = || version.results.iter().map(|entry| self.relative_of(entry));
        version.relative_score =
            (version.cases > 0).then(|| scores().sum::<f64>() / version.cases as f64);
        version.par2_ms = self.clock.and_then(|clock| {
            let times = version
                .results
                .iter()
                .map(|entry| entry.par2[clock as usize]);
            let mean = times.map(f64::from).sum::<f64>() / version.cases as f64;
            mean.is_finite().then(|| mean.round() / 1000.0)
        });
        version.best_cases = scores().filter(|&score| score == 1.0).count() as u64;
    }

    fn relative_of(&self, entry: &Entry) -> f64 {
        let record = &self.records[entry.input as usize];
        let Some(clock) = self.clock else {
            return relative::against(record.objective, entry.verdict, entry.score, record.score);
        };
        let [own, fastest] =
            [entry.par2, record.times].map(|times| f64::from(times[clock as usize]));
        match entry.verdict {
            _ if own.is_infinite() => 0.0,
            Verdict::Accepted => fastest.min(own) / own,
            _ if fastest.is_infinite() => 0.0,
            _ => (fastest / own).min(0.5),
        }
    }
}

impl Entry {
    fn of(row: &Row<'_>, input: u32, objective: Objective, time_limit: Option<Duration>) -> Self {
        let par2 = |clock| {
            Stopwatch { clock, time_limit }
                .par2(row)
                .unwrap_or(f64::INFINITY)
        };
        Self {
            input,
            verdict: row.verdict,
            score: relative::competing(objective, row.verdict, row.score),
            par2: [Clock::Cpu, Clock::Wall].map(|clock| par2(clock) as f32),
        }
    }
}

/// The run's clock, if it goes by time.
fn deciding_clock(manifest: &Manifest) -> Option<Clock> {
    let mut problems = manifest.problems.iter();
    let is_by_time = problems.all(|problem| stopwatch::measure(manifest, problem) == Measure::Time);
    is_by_time.then_some(manifest.clock)
}

fn mean_score(objective: Objective, results: &[Entry]) -> Option<f64> {
    let failure = (objective != Objective::Min).then_some(0.0);
    let sum: Option<f64> = results.iter().map(|entry| entry.score.or(failure)).sum();
    Some(sum? / results.len() as f64).filter(|_| !results.is_empty())
}

fn short_key(row: &Row<'_>) -> Option<[u8; 16]> {
    row.input_key()?.first_chunk().copied()
}
