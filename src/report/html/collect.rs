//! What the page needs of the rows, gathered as they stream by.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::sample::{Least, Sample};
use super::sweep::Sweep;
use crate::model::{Objective, Verdict};
use crate::results::{Manifest, PlacedRow};
use crate::score::Mean;

/// The rows of the table of results, shared equally among solvers and problems.
pub(super) const MOST_RESULTS: usize = 10_000;
/// The failures that are shown with their files.
pub(super) const MOST_FAILURES: usize = 40;
/// The parameters of one problem that are plotted.
const MOST_SWEEPS: usize = 12;

pub(in crate::report) struct Collector<'a> {
    pub(super) manifest: &'a Manifest,
    pub(super) rows: u64,
    /// In the manifest's order.
    pub(super) problems: Vec<Problem<'a>>,
    /// For each series, its problem and its place among that problem's series.
    places: Vec<(usize, usize)>,
    room: usize,
}

pub(super) struct Problem<'a> {
    pub(super) objective: Objective,
    pub(super) sweeps: Vec<Sweep<'a>>,
    /// How many more parameters vary.
    pub(super) sweeps_left_out: usize,
    /// By solver, for those that have rows.
    pub(super) lanes: Vec<Option<Box<Lane>>>,
}

/// One solver on one problem.
pub(super) struct Lane {
    /// Of the answers that were scored on their merits.
    pub(super) scores: Sample,
    /// Of the accepted answers.
    pub(super) cpu_ms: Sample,
    /// For each sweep and each of its steps.
    pub(super) steps: Vec<Vec<Step>>,
    pub(super) worst: Least<Badness, Kept>,
    /// The earliest, which are those whose files a run keeps.
    pub(super) failures: Vec<Kept>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub(super) score: Mean,
    pub(super) relative: Mean,
    pub(super) cpu_ms: Mean,
}

/// A row, with what the page shows of it.
///
/// Its text is copied: reading thousands of scattered rows later would page in the whole journal.
pub(super) struct Kept {
    pub(super) series: usize,
    pub(super) solver: usize,
    pub(super) case: Box<str>,
    pub(super) verdict: Verdict,
    pub(super) score: Option<f64>,
    pub(super) relative: Option<f64>,
    pub(super) cpu_ms: Option<f64>,
    pub(super) memory_kib: Option<u64>,
    pub(super) seed: Option<u64>,
    pub(super) message: Box<str>,
}

/// The worst result is the least. Scores are never negative, so their bits order as they do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Badness {
    accepted: bool,
    blameless: bool,
    relative: u64,
    score: u64,
    cpu_micros: Reverse<Option<u64>>,
    position: u64,
}

impl<'a> Collector<'a> {
    /// `rows` is how many will be added.
    pub(in crate::report) fn new(manifest: &'a Manifest, rows: u64) -> Self {
        let numbers: HashMap<_, _> = manifest.problems.iter().map(|p| &p.name).zip(0..).collect();
        let mut members = vec![Vec::new(); manifest.problems.len()];
        let places = Vec::from_iter(manifest.series.iter().map(|series| {
            let problem: usize = numbers[&series.problem];
            members[problem].push(&series.params);
            (problem, members[problem].len() - 1)
        }));
        let problems = manifest
            .problems
            .iter()
            .zip(members)
            .map(|(problem, params)| {
                let mut sweeps = Sweep::all(&params);
                Problem {
                    objective: problem.objective,
                    sweeps: sweeps.by_ref().take(MOST_SWEEPS).collect(),
                    sweeps_left_out: sweeps.count(),
                    lanes: manifest.solvers.iter().map(|_| None).collect(),
                }
            });
        let lanes = manifest.problems.len() * manifest.solvers.len();
        Self {
            manifest,
            rows: 0,
            problems: problems.collect(),
            places,
            room: match rows > MOST_RESULTS as u64 {
                true => (MOST_RESULTS / lanes).max(1),
                false => MOST_RESULTS,
            },
        }
    }

    pub(in crate::report) fn add(&mut self, placed: &PlacedRow<'_>, relative: Option<f64>) {
        let (problem, member) = self.places[placed.series];
        let one_scale = self.problems.len() == 1;
        let Problem {
            objective,
            sweeps,
            lanes,
            ..
        } = &mut self.problems[problem];
        let lane = lanes[placed.solver].get_or_insert_with(|| Lane::new(sweeps, self.room));
        let row = &placed.row;
        let accepted = row.verdict == Verdict::Accepted;
        let lower_is_better = *objective == Objective::Min;
        let cpu_ms = row.cpu_micros.map(|micros| micros as f64 / 1000.0);
        let kept = || Kept {
            series: placed.series,
            solver: placed.solver,
            case: row.case.into(),
            verdict: row.verdict,
            score: row.score,
            relative,
            cpu_ms,
            memory_kib: row.memory_kib,
            seed: row.seed,
            message: row.message.into(),
        };

        let score_bits = row
            .score
            .filter(|_| one_scale)
            .unwrap_or(0.0)
            .abs()
            .to_bits();
        let badness = Badness {
            accepted,
            blameless: !row.verdict.judges_solver(),
            relative: relative.unwrap_or(0.0).abs().to_bits(),
            score: if lower_is_better {
                !score_bits
            } else {
                score_bits
            },
            cpu_micros: Reverse(row.cpu_micros),
            position: self.rows,
        };
        self.rows += 1;
        lane.worst.offer(badness, kept);
        if !accepted && lane.wants(row.verdict) {
            lane.failures.push(kept());
        }
        if !row.verdict.judges_solver() {
            return;
        }

        let on_merit = accepted || (row.verdict == Verdict::Partial && !lower_is_better);
        let score = match objective {
            Objective::PassFail => Some(if accepted { 100.0 } else { 0.0 }),
            _ => row.score.filter(|_| on_merit || !lower_is_better),
        };
        if let Some(score) = score.filter(|_| on_merit && *objective != Objective::PassFail) {
            lane.scores.add(score);
        }
        if let Some(cpu_ms) = cpu_ms.filter(|_| accepted) {
            lane.cpu_ms.add(cpu_ms);
        }
        for (sweep, steps) in sweeps.iter().zip(&mut lane.steps) {
            if let Some(step) = sweep.step_of[member] {
                let step = &mut steps[usize::from(step)];
                step.score.add(score);
                step.relative.add(relative);
                step.cpu_ms.add(cpu_ms);
            }
        }
    }

    /// The places of the solvers, by name.
    pub(super) fn solvers(&self) -> BTreeMap<&'a str, usize> {
        let solvers = self.manifest.solvers.iter();
        solvers
            .map(|solver| solver.name.as_str())
            .zip(0..)
            .collect()
    }

    pub(super) fn lanes(&self) -> impl Iterator<Item = &Lane> {
        let lanes = self.problems.iter().flat_map(|problem| &problem.lanes);
        lanes.filter_map(Option::as_deref)
    }
}

impl Lane {
    fn new(sweeps: &[Sweep<'_>], room: usize) -> Box<Self> {
        let steps = sweeps
            .iter()
            .map(|sweep| vec![Step::default(); sweep.steps.len()]);
        Box::new(Self {
            scores: Sample::default(),
            cpu_ms: Sample::default(),
            steps: steps.collect(),
            worst: Least::new(room),
            failures: Vec::new(),
        })
    }

    fn wants(&self, verdict: Verdict) -> bool {
        // These say the same on every case.
        let is_repeat = matches!(verdict, Verdict::CompileError | Verdict::Missing)
            && self.failures.iter().any(|kept| kept.verdict == verdict);
        self.failures.len() < MOST_FAILURES && !is_repeat
    }
}
