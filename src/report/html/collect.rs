//! What the page needs of the rows, gathered as they stream by.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

use super::compare::Comparisons;
use super::least::Least;
use super::sweep::{Means, Sweeps};
use super::text::name;
use crate::model::{Clock, Objective, ProblemInfo, Verdict};
use crate::results::{CaseRows, Cases, Manifest, PlacedRow, Row};
use crate::score::{Mean, Placing, Standings};

/// The rows of the table of results, shared equally among solvers and problems.
pub(super) const MOST_RESULTS: usize = 10_000;

const MOST_SLOWEST: usize = 200;
/// How many of a problem's cases are named in its scatter plots.
const MOST_NAMED: usize = 800;
/// Stands for a failure among the times.
pub(super) const FAILED: f32 = f32::INFINITY;

pub(in crate::report) struct Collector<'a> {
    pub(super) manifest: &'a Manifest,
    rows: u64,
    cases: u64,
    /// In the manifest's order.
    pub(super) problems: Vec<Problem<'a>>,
    pub(super) comparisons: Comparisons<'a>,
    /// For each series.
    problem_of: Vec<usize>,
    /// How many rows each entry keeps.
    room: usize,
}

pub(super) struct Problem<'a> {
    pub(super) info: &'a ProblemInfo,
    pub(super) sweeps: Sweeps<'a>,
    cases: usize,
    /// Of its first cases.
    pub(super) case_names: Vec<String>,
    /// By solver, for those that have rows.
    pub(super) entries: Vec<Option<Box<Entry>>>,
}

/// One solver on one problem.
pub(super) struct Entry {
    pub(super) verdicts: Vec<(Verdict, u64)>,
    /// Of the answers that were scored on their merits.
    pub(super) scores: Vec<f64>,
    /// For each of the problem's cases: milliseconds, [`FAILED`], or NaN where neither is known.
    pub(super) times: Vec<f32>,
    /// The rows for the table. Failures take turns by verdict, earliest first, so that a rare
    /// verdict stays, and so do those whose files the run kept. Accepted rows come after them.
    pub(super) worst: Least<(u64, Badness), Rc<Kept>>,
    /// The slowest accepted rows, which failures or low scores could crowd out of `worst`.
    pub(super) slowest: Least<(Reverse<u64>, u64), Rc<Kept>>,
}

/// A row, with what the page shows of it.
///
/// Its text is copied: reading thousands of scattered rows later would page in the whole journal.
pub(super) struct Kept {
    pub(super) badness: Badness,
    pub(super) series: usize,
    pub(super) solver: usize,
    pub(super) case_number: u64,
    pub(super) case: Box<str>,
    pub(super) verdict: Verdict,
    pub(super) score: Option<f64>,
    pub(super) relative: Option<f64>,
    pub(super) cpu_ms: Option<f64>,
    pub(super) wall_ms: Option<f64>,
    pub(super) memory_kib: Option<u64>,
    pub(super) seed: Option<u64>,
    pub(super) message: Box<str>,
    pub(super) measures: Box<[(Box<str>, Box<str>)]>,
}

/// The worst result is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Badness {
    accepted: bool,
    blameless: bool,
    relative: u64,
    score: u64,
    micros: Reverse<u64>,
    position: u64,
}

impl<'a> Collector<'a> {
    pub(in crate::report) fn new(manifest: &'a Manifest, cases: &Cases<'_>) -> Self {
        let rows = cases.rows();
        let numbers: HashMap<_, _> = manifest.problems.iter().map(|p| &p.name).zip(0..).collect();
        let mut members = vec![Vec::new(); manifest.problems.len()];
        let problem_of = Vec::from_iter(manifest.series.iter().map(|series| {
            let problem: usize = numbers[&series.problem];
            members[problem].push(series);
            problem
        }));
        let problems = manifest
            .problems
            .iter()
            .zip(members)
            .map(|(info, series)| Problem {
                info,
                sweeps: Sweeps::new(info, &series, manifest.solvers.len()),
                cases: 0,
                case_names: Vec::new(),
                entries: manifest.solvers.iter().map(|_| None).collect(),
            });
        let entries = manifest.problems.len() * manifest.solvers.len();
        Self {
            manifest,
            rows: 0,
            cases: 0,
            problems: problems.collect(),
            comparisons: Comparisons::new(manifest, cases),
            problem_of,
            room: match rows > MOST_RESULTS as u64 {
                true => (MOST_RESULTS / entries).max(1),
                false => MOST_RESULTS,
            },
        }
    }

    /// `relatives` has the relative score of each row of `case`.
    pub(in crate::report) fn add(&mut self, case: &CaseRows<'_>, relatives: &[Option<f64>]) {
        let problem = self.problem_of[case[0].series];
        let objective = self.problems[problem].info.objective;
        let one_scale = (self.problems.len() == 1).then_some(objective);
        let (clock, first_row, case_number) = (self.manifest.clock, self.rows, self.cases);
        let badness = |place: usize| {
            let (row, position) = (&case[place].row, first_row + place as u64);
            Badness::of(
                row,
                relatives[place],
                micros(row, clock),
                one_scale,
                position,
            )
        };
        let keep =
            |place: usize| Kept::of(&case[place], relatives[place], badness(place), case_number);
        self.comparisons.add(case, problem, keep);
        for (place, placed) in case.iter().enumerate() {
            self.add_row(placed, relatives[place], badness(place), || keep(place));
        }
        self.rows += case.len() as u64;
        self.cases += 1;
        let problem = &mut self.problems[problem];
        problem.cases += 1;
        if problem.cases <= MOST_NAMED {
            problem.case_names.push(name(case[0].row.case));
        }
    }

    fn add_row(
        &mut self,
        placed: &PlacedRow<'_>,
        relative: Option<f64>,
        badness: Badness,
        keep: impl FnOnce() -> Kept,
    ) {
        let problem = &mut self.problems[self.problem_of[placed.series]];
        let entry = problem.entries[placed.solver].get_or_insert_with(|| Entry::new(self.room));
        let (row, objective) = (&placed.row, problem.info.objective);
        let accepted = row.verdict == Verdict::Accepted;

        let turn = entry.count(row.verdict);
        let kept = LazyCell::new(|| Rc::new(keep()));
        let keep = || Rc::clone(&kept);
        entry
            .worst
            .offer((if accepted { u64::MAX } else { turn }, badness), keep);
        if accepted {
            entry
                .slowest
                .offer((badness.micros, badness.position), keep);
        }
        if !row.verdict.judges_solver() {
            return;
        }

        let lower_is_better = objective == Objective::Min;
        let on_merit = accepted || (row.verdict == Verdict::Partial && !lower_is_better);
        let score = row.score.filter(|_| on_merit || !lower_is_better);
        if let Some(score) = score.filter(|_| on_merit && objective != Objective::PassFail) {
            entry.scores.push(score);
        }
        let time = milliseconds(micros(row, self.manifest.clock)).filter(|_| accepted);
        entry.times.resize(problem.cases, f32::NAN);
        entry.times.push(match time {
            // A clock that reads zero would rule out a logarithmic axis.
            Some(ms) => ms.max(0.001) as f32,
            None if accepted => f32::NAN,
            None => FAILED,
        });
        let means = Means {
            cases: 1,
            accepted: accepted as u64,
            failed: !accepted as u64,
            score: Mean::of(score),
            relative: Mean::of(relative),
            ms: Mean::of(time),
        };
        problem
            .sweeps
            .add(&self.manifest.series[placed.series], placed, means);
    }

    /// Call this once, after the last row.
    pub(super) fn finish(&mut self) {
        for problem in &mut self.problems {
            problem.sweeps.finish();
        }
    }

    /// Each problem that has rows, by its place in the manifest, with its leaderboard.
    pub(super) fn boards<'s>(&self, standings: &'s Standings) -> Vec<(usize, &'s [Placing])> {
        let boards = standings
            .leaderboard
            .chunk_by(|one, other| one.problem == other.problem);
        let boards = boards.filter_map(|board| {
            let mut problems = self.manifest.problems.iter();
            Some((
                problems.position(|problem| problem.name == board[0].problem)?,
                board,
            ))
        });
        boards.collect()
    }

    pub(super) fn problem_of(&self, series: usize) -> usize {
        self.problem_of[series]
    }

    /// Each with its problem and solver.
    pub(super) fn entries(&self) -> impl Iterator<Item = (usize, usize, &Entry)> {
        self.problems
            .iter()
            .enumerate()
            .flat_map(|(place, problem)| {
                let entries = problem.entries.iter().enumerate();
                entries.filter_map(move |(solver, entry)| Some((place, solver, entry.as_deref()?)))
            })
    }
}

fn micros(row: &Row<'_>, clock: Clock) -> Option<u64> {
    match clock {
        Clock::Cpu => row.cpu_micros,
        Clock::Wall => row.wall_micros,
    }
}

fn milliseconds(micros: Option<u64>) -> Option<f64> {
    micros.map(|micros| micros as f64 / 1000.0)
}

impl Kept {
    fn of(
        placed: &PlacedRow<'_>,
        relative: Option<f64>,
        badness: Badness,
        case_number: u64,
    ) -> Self {
        let row = &placed.row;
        let measures = row.measures.iter();
        Self {
            badness,
            series: placed.series,
            solver: placed.solver,
            case_number,
            case: row.case.into(),
            verdict: row.verdict,
            score: row.score,
            relative,
            cpu_ms: milliseconds(row.cpu_micros),
            wall_ms: milliseconds(row.wall_micros),
            memory_kib: row.memory_kib,
            seed: row.seed,
            message: row.message.into(),
            measures: measures
                .map(|&(name, value)| (name.into(), value.into()))
                .collect(),
        }
    }
}

impl Entry {
    fn new(room: usize) -> Box<Self> {
        Box::new(Self {
            verdicts: Vec::new(),
            scores: Vec::new(),
            times: Vec::new(),
            worst: Least::new(room),
            slowest: Least::new(room.div_ceil(10).min(MOST_SLOWEST)),
        })
    }

    /// Counts one more, and says how many there are now.
    fn count(&mut self, verdict: Verdict) -> u64 {
        for (known, count) in &mut self.verdicts {
            if *known == verdict {
                *count += 1;
                return *count;
            }
        }
        self.verdicts.push((verdict, 1));
        1
    }
}

impl Badness {
    /// Scores are compared only if all have one `objective`.
    fn of(
        row: &Row<'_>,
        relative: Option<f64>,
        micros: Option<u64>,
        objective: Option<Objective>,
        position: u64,
    ) -> Self {
        /// Bits that order as the number does.
        fn ordered(number: f64) -> u64 {
            let bits = number.to_bits();
            if number.is_sign_negative() {
                !bits
            } else {
                bits | 1 << 63
            }
        }

        let accepted = row.verdict == Verdict::Accepted;
        let score = ordered(row.score.unwrap_or(0.0));
        Self {
            accepted,
            blameless: !row.verdict.judges_solver(),
            relative: ordered(relative.unwrap_or(0.0)),
            score: match objective {
                Some(Objective::Min) => !score,
                Some(_) => score,
                None => 0,
            },
            micros: Reverse(micros.filter(|_| accepted).unwrap_or(0)),
            position,
        }
    }
}
