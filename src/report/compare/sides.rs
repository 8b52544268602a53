//! From what the user named to two solvers.

use std::path::{Path, PathBuf};
use std::slice;

use super::{CompareError, Side, View};
use crate::results::{Cases, DEFAULT_ROOT, Manifest, ResultsError, Run, SolverInfo};
use crate::score::Tally;
use crate::score::history::{self, History, HistoryError, locate, means_best, same_judge};
use crate::score::paired::Method;
use crate::score::stopwatch::Drift;
use crate::{files, plain};

/// A run's folder, and perhaps one of its solvers.
type Named = (PathBuf, Option<String>);

/// A and B.
pub(crate) struct Sides {
    /// A's run and then B's, or the one that they share.
    pub(super) runs: Vec<Run>,
    solvers: [usize; 2],
    /// Why some runs took no part in choosing `best`.
    left_out: Vec<ResultsError>,
}

impl Sides {
    /// Each name is `RUN`, `RUN:SOLVER` or `best`. With none, see [`latest`].
    pub(crate) fn named(names: &[String]) -> Result<Self, CompareError> {
        let mut left_out = Vec::new();
        let mut best_and = |rival| best_and(rival, &mut left_out);
        let named = match names {
            [] => Vec::from(latest()?),
            [best] if means_best(best.as_ref()) => {
                let (runs, _) = history::runs_under(Path::new(DEFAULT_ROOT))?;
                let last = runs.last().ok_or(CompareError::TooFewRuns)?;
                best_and((last.path.clone(), None))?.into()
            }
            [best, b] if means_best(best.as_ref()) => best_and(locate(b)?)?.into(),
            [a, best] if means_best(best.as_ref()) => {
                best_and(locate(a)?)?.into_iter().rev().collect()
            }
            names => (names.iter().map(|name| locate(name))).collect::<Result<_, _>>()?,
        };
        Ok(Self {
            left_out,
            ..Self::of(&named)?
        })
    }

    pub(crate) fn of(named: &[Named]) -> Result<Self, CompareError> {
        let mut runs: Vec<Run> = Vec::new();
        let mut chosen = Vec::new();
        for (path, solver) in named {
            if runs
                .first()
                .is_none_or(|run| !history::same_run(&run.path, path))
            {
                runs.push(Run::open(path)?);
            }
            let run = &runs[runs.len() - 1];
            chosen.push(match solver {
                Some(name) => Some(require(run, name)?),
                None => (run.manifest.solvers.len() == 1).then_some(0),
            });
        }

        let (first, second) = (&runs[0], &runs[runs.len() - 1]);
        let which = |run: &Run| CompareError::WhichSolver {
            run: run.path.clone(),
            choices: choices(run),
        };
        let namesake = |solver: usize, from: &Run, within: &Run| {
            find(within, &from.manifest.solvers[solver].name)
        };
        let one_run_of_two = runs.len() == 1 && first.manifest.solvers.len() == 2;
        let solvers = match chosen[..] {
            [Some(a), Some(b)] => [a, b],
            [None] | [None, None] if one_run_of_two => [0, 1],
            [Some(a)] | [Some(a), None] if one_run_of_two => [a, 1 - a],
            [None, Some(b)] if one_run_of_two => [1 - b, b],
            [_] if first.manifest.solvers.len() == 1 => {
                return Err(CompareError::Alone(first.path.clone()));
            }
            _ if runs.len() == 1 => return Err(which(first)),
            [Some(a), None] => [a, namesake(a, first, second).ok_or_else(|| which(second))?],
            [None, Some(b)] => [namesake(b, second, first).ok_or_else(|| which(first))?, b],
            _ => {
                let shared = (0..first.manifest.solvers.len())
                    .filter_map(|a| Some([a, namesake(a, first, second)?]));
                match Vec::from_iter(shared)[..] {
                    [only] => only,
                    _ => return Err(which(first)),
                }
            }
        };
        Ok(Self {
            runs,
            solvers,
            left_out: Vec::new(),
        })
    }

    /// For each side, the places of its run and of its solver in that run.
    pub(super) fn places(&self) -> [(usize, usize); 2] {
        [(0, self.solvers[0]), (self.runs.len() - 1, self.solvers[1])]
    }

    pub(super) fn manifests(&self) -> [&Manifest; 2] {
        self.places().map(|(run, _)| &self.runs[run].manifest)
    }

    pub(super) fn solvers(&self) -> [&SolverInfo; 2] {
        self.places()
            .map(|(run, solver)| &self.runs[run].manifest.solvers[solver])
    }

    /// As `view` says, or else B's run, or else A's.
    pub(super) fn method(&self, view: &View) -> Method {
        let [first, second] = self.manifests();
        let chooser = if second.measure.is_none() && first.measure.is_some() {
            first
        } else {
            second
        };
        let measure = view.measure.or(chooser.measure);
        let clock = view.clock.unwrap_or(chooser.clock);
        let drift = match self.runs.len() {
            1 => Drift::within(first, self.solvers, clock),
            _ => Drift::between([first, second], clock),
        };
        Method {
            measure,
            clock,
            drift,
        }
    }

    pub(super) fn described(&self) -> [Side; 2] {
        self.places().map(|(run, solver)| Side {
            run: self.runs[run].path.display().to_string(),
            solver: self.runs[run].manifest.solvers[solver].name.clone(),
            note: self.runs[run].manifest.note.clone(),
        })
    }

    /// The problems that A and B had different judges for.
    pub(super) fn rejudged(&self) -> Vec<String> {
        let [first, second] = self.manifests();
        let changed = second.problems.iter().filter(|is| {
            let was = first.problem(&is.name);
            was.is_some_and(|was| !same_judge(was, is))
        });
        changed.map(|is| format!("`{}`", is.name)).collect()
    }

    /// What else than the solvers and the judge may explain a difference.
    pub(super) fn warnings(&self) -> Vec<String> {
        let partial = self.runs.iter().filter(|run| !run.manifest.complete);
        let mut warnings =
            Vec::from_iter(partial.map(|run| format!("{} is a partial run", run.path.display())));
        warnings.extend(
            self.left_out
                .iter()
                .map(|error| format!("a run is left out: {error}")),
        );
        for (run, solver) in self.places() {
            let solver = &self.runs[run].manifest.solvers[solver];
            warnings.extend(solver.dropped_after.map(|_| {
                let name = &solver.name;
                format!("a race dropped `{name}` for these results, so they may understate it")
            }));
        }
        let [first, second] = self.manifests();
        if first.machine.cpu != second.machine.cpu {
            warnings.push("the runs were made on different processors".to_owned());
        }
        // That the solvers differ is the point.
        let mut conditions = first.clone();
        conditions.solvers.clear();
        conditions.problems.clear();
        let change = conditions.change(second);
        warnings.extend(change.map(|change| format!("from A to B, {change}")));
        warnings
    }
}

/// The best version of any other run on `rival`'s inputs, and `rival`: its best solver, unless
/// it names one.
fn best_and(
    (path, solver): Named,
    left_out: &mut Vec<ResultsError>,
) -> Result<[Named; 2], CompareError> {
    let run = Run::open(&path)?;
    let mut history = History::under(Path::new(DEFAULT_ROOT), Some(&path))?;
    left_out.append(&mut history.unreadable);
    let versions = history.admit(&run)?;
    let rival = match solver {
        Some(name) => versions.get(require(&run, &name)?),
        None => versions.iter().find(|version| version.best),
    };
    let pair = rival.and_then(|rival| Some([history.best_against(rival)?, rival]));
    let pair = pair.ok_or(HistoryError::NoRival(path))?;
    Ok(pair.map(|version| (version.run.clone(), Some(version.solver.clone()))))
}

fn require(run: &Run, name: &str) -> Result<usize, CompareError> {
    find(run, name).ok_or_else(|| CompareError::NoSuchSolver {
        run: run.path.clone(),
        name: name.to_owned(),
        choices: choices(run),
    })
}

fn find(run: &Run, name: &str) -> Option<usize> {
    let mut solvers = run.manifest.solvers.iter();
    solvers.position(|solver| solver.name == name)
}

fn choices(run: &Run) -> String {
    let solvers = run.manifest.solvers.iter();
    plain::some_of(&Vec::from_iter(
        solvers.map(|solver| format!("`{}`", solver.name)),
    ))
}

/// The second best and the best setting of the last run if it has several, and else the last two runs.
fn latest() -> Result<[Named; 2], CompareError> {
    let root = Path::new(DEFAULT_ROOT);
    if !root.is_dir() {
        return Err(CompareError::TooFewRuns);
    }
    let mut runs = Vec::new();
    for folder in files::list(root).map_err(ResultsError::from)? {
        if !folder.is_symlink() && Manifest::exists_in(&folder) {
            let manifest = Manifest::read(&folder)?;
            let settings = manifest
                .solvers
                .iter()
                .filter(|one| !one.settings.is_empty());
            runs.push((manifest.started.clone(), folder, settings.count()));
        }
    }
    runs.sort();
    if let Some((_, folder, 2..)) = runs.last()
        && let [best, second, ..] = &ranked_settings(&Run::open(folder)?)?[..]
    {
        return Ok([second, best].map(|solver| (folder.clone(), Some(solver.clone()))));
    }
    let last = runs.last_chunk().ok_or(CompareError::TooFewRuns)?;
    Ok(last.clone().map(|(_, folder, _)| (folder, None)))
}

/// The solvers that `--vary` made, best first: as in the leaderboard, or by their sum of ranks
/// over several problems.
fn ranked_settings(run: &Run) -> Result<Vec<String>, CompareError> {
    let mut tally = Tally::new(&run.manifest);
    Cases::of(slice::from_ref(run))?.try_for_each(|case| {
        tally.add(case);
        Ok::<_, ResultsError>(())
    })?;
    let standings = tally.finish(&|_, _, _| Err("run `report` first".into()))?;
    let solvers = &run.manifest.solvers;
    let mut ranks = vec![0; solvers.len()];
    for placing in &standings.leaderboard {
        ranks[placing.solver_number] += placing.rank;
    }
    let placed = ranks.into_iter().zip(solvers);
    let mut placed =
        Vec::from_iter(placed.filter(|(rank, one)| *rank > 0 && !one.settings.is_empty()));
    placed.sort_by_key(|&(rank, _)| rank);
    Ok(placed
        .iter()
        .map(|(_, solver)| solver.name.clone())
        .collect())
}
