//! `--race`: the policy that stops running a solver once it is significantly worse than another.
//!
//! Workers finish a whole round before any solver is dropped, and its cases are counted in their
//! planned order. So what is run and decided follows from the results alone.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::slice;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::dataset::Plan;
use crate::model::{Clock, Measure, Objective};
use crate::results::{Cases, DEFAULT_ROOT, Manifest, RaceResult, Row, Run};
use crate::run::{Config, Grading, Next, Policy, RunError};
use crate::score::history::{self, History, HistoryError, same_judge};
use crate::score::paired::CaseResult;
use crate::score::race::{MAX_SOLVERS, Race, next_look};
use crate::score::stopwatch::{Drift, Stopwatch, time_limit};

const ORDER_SEED: u64 = 0;

/// The stored results that `--against` names.
pub(crate) struct Baseline {
    /// As `RUN:SOLVER`, which means the same later on.
    name: String,
    /// By problem and input.
    results: HashMap<String, HashMap<[u8; 32], CaseResult>>,
}

pub(crate) struct Racing<'a> {
    baseline: Option<&'a Baseline>,
    grading: &'a Grading,
    race: Race,
    /// The cases' positions, shuffled: neighbours in a dataset tend to be alike.
    order: Vec<u64>,
    /// How many of them have been handed out, and after how many the round ends.
    started: u64,
    round_end: u64,
    /// By position, the results not yet counted: each solver's, and then the baseline's.
    results: HashMap<u64, Vec<Option<CaseResult>>>,
}

impl Baseline {
    /// `out` is the folder of the run to be made, which may hold an earlier part of it.
    fn open(name: &str, grading: &Grading, out: Option<&Path>) -> Result<Self, RunError> {
        let (plan, clock) = (&grading.plan, grading.clock());
        // Since the run began, `best` and `reports/latest` may have come to mean another.
        let earlier = out.and_then(|out| Config::of(&Manifest::read(out).ok()?)?.against);
        let has_moved = history::means_best(name.as_ref())
            || out.is_some_and(|out| history::same_run(name.as_ref(), out));
        let name = earlier.as_deref().filter(|_| has_moved).unwrap_or(name);

        let (path, solver) = match history::means_best(name.as_ref()) {
            true => best_on(plan, clock, out)?,
            false => history::locate(name)?,
        };
        let run = Run::open(&path)?;
        let versions = History::default().admit(&run)?;
        let solver = versions.iter().position(|version| match &solver {
            Some(name) => version.solver == *name,
            None => version.best,
        });
        let refusal = |cause| RunError::Baseline {
            name: name.to_owned(),
            cause,
        };
        let solver = solver.ok_or_else(|| refusal("it has no such results"))?;
        let problems = plan.problems().into_iter();
        let shared = problems.filter_map(|is| Some((run.manifest.problem(is.name())?, &is.info)));
        match Vec::from_iter(shared)[..] {
            [] => return Err(refusal("it is a run of another problem")),
            ref shared if shared.iter().all(|(was, is)| same_judge(was, is)) => {}
            _ => return Err(refusal("the judge has changed since; run it again")),
        }

        if clock.is_some_and(|clock| {
            Drift::between([&run.manifest, &Manifest::new()], clock) == Drift::Unbounded
        }) {
            return Err(refusal(
                "it was timed on another processor or a busy machine; race its program with --solver",
            ));
        }

        let mut results: HashMap<String, HashMap<_, _>> = HashMap::new();
        Cases::of(slice::from_ref(&run))?.try_for_each(|case| {
            for placed in case.iter().filter(|placed| placed.solver == solver) {
                let series = &run.manifest.series[placed.series];
                let stopwatch = Stopwatch {
                    clock: clock.unwrap_or_default(),
                    time_limit: time_limit(&run.manifest, series),
                };
                let result = CaseResult::new(&placed.row, &series.problem, stopwatch);
                let of_problem = results.entry(series.problem.clone()).or_default();
                of_problem.extend(placed.row.input_key().map(|input| (input, result)));
            }
            Ok::<_, HistoryError>(())
        })?;
        let path = match path.read_link() {
            Ok(target) => path.with_file_name(target),
            Err(_) => path,
        };
        let name = format!("{}:{}", path.display(), versions[solver].solver);
        Ok(Self { name, results })
    }
}

/// The best version on the cases of `plan`, or failing that on any.
fn best_on(
    plan: &Plan,
    clock: Option<Clock>,
    out: Option<&Path>,
) -> Result<(PathBuf, Option<String>), HistoryError> {
    let history = History::measured(Path::new(DEFAULT_ROOT), out, |_| clock)?;
    let problems = plan.problems();
    let best = history.best_on(|problem, case| {
        problems.iter().any(|is| same_judge(problem, &is.info))
            && plan.find_anywhere(case).next().is_some()
    });
    let best = best.or(history.best()).ok_or(HistoryError::Empty)?;
    Ok((best.run.clone(), Some(best.solver.clone())))
}

/// Refuses a race that could decide nothing, unless it was narrowed to look at a part, and opens
/// what `--against` names. `out` is the run's folder, if that is known.
pub(crate) fn prepare(
    grading: &mut Grading,
    out: Option<&Path>,
) -> Result<Option<Baseline>, RunError> {
    let config = &grading.config;
    let is_narrowed = !config.cases.is_empty() || !config.only.is_empty();
    match grading.solvers.len() {
        _ if !config.race => return Ok(None),
        1 if config.against.is_none() && !is_narrowed => {
            return Err(RunError::Usage(
                "--race needs a rival: give several solvers, --vary or --against",
            ));
        }
        0..=MAX_SOLVERS => {}
        _ => return Err(RunError::Usage("--race takes at most 1000 solvers")),
    }
    let baseline = config
        .against
        .as_ref()
        .map(|name| Baseline::open(name, grading, out))
        .transpose()?;
    grading.config.against = baseline.as_ref().map(|baseline| baseline.name.clone());
    Ok(baseline)
}

impl<'a> Racing<'a> {
    /// None if the run is no race.
    pub(crate) fn of(grading: &'a Grading, baseline: Option<&'a Baseline>) -> Option<Self> {
        let (solvers, has_baseline) = (grading.solvers.len(), baseline.is_some());
        if !grading.config.race || (solvers < 2 && !has_baseline) {
            return None;
        }
        let (objective, measure) = match grading.plan.problems()[..] {
            [only] => (
                only.info.objective,
                grading.config.measure.unwrap_or(only.info.measure),
            ),
            _ if grading.clock().is_some() => (Objective::Max, Measure::Time),
            _ => (Objective::Max, Measure::Relative),
        };
        let mut order = Vec::from_iter(0..grading.plan.len());
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(ORDER_SEED));
        Some(Self {
            grading,
            baseline,
            race: Race::new(solvers, has_baseline, objective, measure),
            started: 0,
            round_end: next_look(0).min(order.len() as u64),
            order,
            results: HashMap::new(),
        })
    }

    /// Counts the round's results as far as they are in, and tells whether that is all.
    fn count_round(&mut self) -> bool {
        while self.race.cases() < self.round_end {
            let position = self.order[self.race.cases() as usize];
            let survivors = self.race.survivors();
            let results = self.results.get(&position);
            let Some(results) = results.filter(|all| survivors.iter().all(|&s| all[s].is_some()))
            else {
                return false;
            };
            let planned = self.grading.plan.case(position);
            let objective = planned.series.problem.info.objective;
            self.race.add(objective, |solver| results[solver]);
            self.results.remove(&position);
        }
        true
    }

    fn name(&self, solver: usize) -> String {
        let own = self.grading.solvers.get(solver).map(|solver| solver.name());
        let baseline = self.baseline.map(|run| run.name.as_str());
        own.or(baseline).unwrap_or_default().to_owned()
    }
}

impl Policy for Racing<'_> {
    fn next(&mut self) -> Next {
        if self.started == self.round_end {
            if self.race.cases() < self.round_end {
                if !self.count_round() {
                    return Next::Wait;
                }
                self.race.look();
            }
            if self.race.is_decided() || self.started == self.order.len() as u64 {
                return Next::Done;
            }
            self.round_end = next_look(self.started).min(self.order.len() as u64);
        }
        self.started += 1;
        let position = self.order[self.started as usize - 1];
        Next::Case(position, self.race.survivors().to_vec())
    }

    fn see(&mut self, position: u64, solver: usize, row: &Row<'_>) {
        let Grading { plan, solvers, .. } = self.grading;
        let series = plan.case(position).series;
        let results = self.results.entry(position).or_insert_with(|| {
            let stored = self.baseline.and_then(|baseline| {
                let results = baseline.results.get(series.problem.name())?;
                results.get(&row.input_key()?).copied()
            });
            solvers.iter().map(|_| None).chain([stored]).collect()
        });
        let stopwatch = Stopwatch {
            clock: self.grading.config.clock.unwrap_or_default(),
            time_limit: Some(self.grading.limits(series, false).time),
        };
        results[solver] = Some(CaseResult::new(row, series.problem.name(), stopwatch));
    }

    fn conclude(&self, manifest: &mut Manifest) {
        for (number, solver) in manifest.solvers.iter_mut().enumerate() {
            solver.dropped_after = self.race.dropped_after(number);
        }
        let (leader, baseline) = (self.race.leader(), self.baseline);
        let rivals = self.race.survivors().iter().copied();
        let rivals = rivals.chain(baseline.map(|_| manifest.solvers.len()));
        let leads =
            rivals.filter_map(|rival| Some((self.name(rival), self.race.lead(leader?, rival)?)));
        manifest.race = Some(RaceResult {
            cases: self.race.cases(),
            baseline: baseline.map(|baseline| baseline.name.clone()),
            leader: leader.map(|leader| self.name(leader)),
            leads: leads.collect(),
        });
    }
}
