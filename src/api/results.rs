//! What a run came to, for a user of the library.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;
use std::{fmt, slice};

use tempfile::TempDir;

use super::Error;
use crate::model::Verdict;
use crate::report::Report;
use crate::results::{Cases, Run, RunFolder};

/// A finished run. It prints as its leaderboard and warnings.
pub struct Results {
    leaderboard: Vec<Standing>,
    warnings: Vec<String>,
    /// The rows stay on disk until they are asked for.
    run: Run,
    /// Holds the run if the user named no folder.
    _temporary: Option<TempDir>,
}

/// One solver on all the cases of one problem, as in `leaderboard.csv`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// The problem's name.
    pub problem: String,
    /// From 1. Equals share a rank.
    pub rank: usize,
    /// The solver's name.
    pub solver: String,
    /// How many rows it has.
    pub cases: u64,
    /// How many of them are `AC`.
    pub accepted: u64,
    /// How many have each verdict that occurs.
    pub verdicts: BTreeMap<Verdict, u64>,
    /// Its points, where the dataset has any.
    pub points: Option<f64>,
    /// Its mean score. Where lower is better, None unless every case is accepted.
    pub mean_score: Option<f64>,
    /// Its score relative to the best on each case.
    pub relative_score: Option<f64>,
}

/// One solver on one case, as in `results.csv`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The problem's name.
    pub problem: String,
    /// The dataset's name.
    pub dataset: String,
    /// The case's name.
    pub case: String,
    /// The generator's seed, if the case has one.
    pub seed: Option<u64>,
    /// The solver's name.
    pub solver: String,
    /// What became of it.
    pub verdict: Verdict,
    /// Its score. A failure has 0, or None where lower is better.
    pub score: Option<f64>,
    /// The reason for the verdict.
    pub message: String,
    /// The solver's CPU time, if it ran.
    pub cpu: Option<Duration>,
    /// The solver's wall-clock time, if it ran.
    pub wall: Option<Duration>,
    /// A program's peak memory. A function's is not measured.
    pub memory_kib: Option<u64>,
    /// The problem's own columns.
    pub measures: BTreeMap<String, String>,
}

impl Results {
    pub(super) fn new(
        folder: &RunFolder,
        report: Report,
        mut warnings: Vec<String>,
        temporary: Option<TempDir>,
    ) -> Result<Self, Error> {
        let standings = report.standings;
        warnings.extend(standings.provisional.into_iter().chain(standings.notes));
        let leaderboard = standings.leaderboard.into_iter().map(|placing| Standing {
            problem: placing.problem,
            rank: placing.rank,
            solver: placing.solver,
            cases: placing.totals.cases,
            accepted: placing.totals.accepted(),
            verdicts: placing.totals.verdicts,
            points: placing.totals.points,
            mean_score: placing.totals.mean_score,
            relative_score: placing.totals.relative_score,
        });
        Ok(Self {
            leaderboard: leaderboard.collect(),
            warnings,
            run: Run::open(folder.path())?,
            _temporary: temporary,
        })
    }

    /// The solvers, by problem and then by rank.
    pub fn leaderboard(&self) -> &[Standing] {
        &self.leaderboard
    }

    /// What qualifies these results, a sentence each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every row, by case and then by solver.
    pub fn rows(&self) -> Result<Vec<Row>, Error> {
        let mut rows = Vec::new();
        self.for_each_row(|row| rows.push(row))?;
        Ok(rows)
    }

    /// As [`Self::rows`], holding one at a time.
    pub fn for_each_row(&self, mut visit: impl FnMut(Row)) -> Result<(), Error> {
        let Ok(()) = Cases::of(slice::from_ref(&self.run))?.try_for_each(|case| {
            for placed in case {
                let (row, series) = (&placed.row, &self.run.manifest.series[placed.series]);
                let measures = row.measures.iter();
                let measures = measures.map(|&(name, value)| (name.into(), value.into()));
                visit(Row {
                    problem: series.problem.clone(),
                    dataset: series.dataset.clone(),
                    case: row.case.to_owned(),
                    seed: row.seed,
                    solver: row.solver.to_owned(),
                    verdict: row.verdict,
                    score: row.score,
                    message: row.message.to_owned(),
                    cpu: row.cpu_micros.map(Duration::from_micros),
                    wall: row.wall_micros.map(Duration::from_micros),
                    memory_kib: row.memory_kib,
                    measures: measures.collect(),
                });
            }
            Ok::<_, Infallible>(())
        });
        Ok(())
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Results")
            .field("leaderboard", &self.leaderboard)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.leaderboard.iter()).try_for_each(|standing| writeln!(f, "{standing}"))?;
        (self.warnings.iter()).try_for_each(|warning| writeln!(f, "warning: {warning}"))
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdicts = self.verdicts.iter();
        let verdicts =
            Vec::from_iter(verdicts.map(|(verdict, count)| format!("{count} {verdict}")));
        let (problem, rank, solver) = (&self.problem, self.rank, &self.solver);
        write!(f, "{problem}: {rank}. {solver}: {}", verdicts.join(", "))?;
        match (self.points, self.mean_score) {
            (Some(points), _) => write!(f, "; {points} points"),
            (None, Some(mean)) => write!(f, "; mean score {mean}"),
            (None, None) => Ok(()),
        }
    }
}
