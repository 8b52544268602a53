//! Totals by group and by problem.

use std::collections::{BTreeMap, HashMap};

use crate::model::Verdict;
use crate::results::{Manifest, PlacedRow};

/// Relative scores are shown, and ranked, to this many decimals.
const RELATIVE_DECIMALS: i32 = 9;
const DECIMALS: i32 = 6;

/// One solver's figures over some cases. Those that nothing was measured for are None.
#[derive(Debug, Clone, Default)]
pub(crate) struct Totals {
    pub(crate) cases: u64,
    pub(crate) verdicts: BTreeMap<Verdict, u64>,
    pub(crate) total_score: Option<f64>,
    pub(crate) mean_score: Option<f64>,
    pub(crate) relative_score: Option<f64>,
    pub(crate) cpu_ms_mean: Option<f64>,
    pub(crate) cpu_ms_p50: Option<f64>,
    pub(crate) cpu_ms_p95: Option<f64>,
    pub(crate) cpu_ms_max: Option<f64>,
    pub(crate) memory_kib_max: Option<u64>,
}

impl Totals {
    pub(crate) fn accepted(&self) -> u64 {
        self.verdicts.get(&Verdict::Accepted).copied().unwrap_or(0)
    }
}

pub(crate) struct GroupTotals {
    pub(crate) problem: String,
    pub(crate) dataset: String,
    pub(crate) group: String,
    pub(crate) solver: String,
    pub(crate) totals: Totals,
}

pub(crate) struct Placing {
    pub(crate) problem: String,
    pub(crate) rank: usize,
    pub(crate) solver: String,
    pub(crate) totals: Totals,
}

pub(crate) struct Standings {
    /// In dataset order, and then by solver.
    pub(crate) groups: Vec<GroupTotals>,
    /// By problem, and then by rank.
    pub(crate) leaderboard: Vec<Placing>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    sum: f64,
    count: u64,
}

impl Mean {
    pub(super) fn add(&mut self, value: Option<f64>) {
        self.sum += value.unwrap_or(0.0);
        self.count += u64::from(value.is_some());
    }

    fn absorb(&mut self, other: &Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    pub(super) fn exact(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }

    fn value(&self, decimals: i32) -> Option<f64> {
        self.exact().map(|mean| rounded(mean, decimals))
    }
}

fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    // A large value has no decimals to lose, and a tiny one nothing else.
    if (1e-3..1e9).contains(&value) {
        (value * scale).round() / scale
    } else {
        value
    }
}

#[derive(Default)]
struct Sums {
    verdicts: BTreeMap<Verdict, u64>,
    score: Mean,
    relative: Mean,
    cpu_micros: Vec<u64>,
    memory_kib_max: Option<u64>,
}

impl Sums {
    fn absorb(&mut self, mut other: Self) {
        for (verdict, count) in other.verdicts {
            *self.verdicts.entry(verdict).or_default() += count;
        }
        self.score.absorb(&other.score);
        self.relative.absorb(&other.relative);
        self.cpu_micros.append(&mut other.cpu_micros);
        self.memory_kib_max = self.memory_kib_max.max(other.memory_kib_max);
    }

    fn totals(&mut self) -> Totals {
        let times = &mut self.cpu_micros;
        let count = times.len();
        let mean = (count > 0).then(|| (times.iter().sum::<u64>() as f64 / count as f64).round());
        // By nearest rank: the least time that this share of the cases stay within.
        let mut percentile = |percent: usize| {
            let rank = (count * percent).div_ceil(100).checked_sub(1)?;
            Some(*times.select_nth_unstable(rank).1 as f64 / 1000.0)
        };
        Totals {
            cases: self.verdicts.values().sum(),
            verdicts: self.verdicts.clone(),
            total_score: (self.score.count > 0).then(|| rounded(self.score.sum, DECIMALS)),
            mean_score: self.score.value(DECIMALS),
            relative_score: self.relative.value(RELATIVE_DECIMALS),
            cpu_ms_mean: mean.map(|micros| micros / 1000.0),
            cpu_ms_p50: percentile(50),
            cpu_ms_p95: percentile(95),
            cpu_ms_max: percentile(100),
            memory_kib_max: self.memory_kib_max,
        }
    }
}

/// Adds up rows as they go by.
pub(super) struct Tally<'a> {
    manifest: &'a Manifest,
    /// For each series, the first series of its group.
    group_of: Vec<usize>,
    /// By group and solver.
    sums: BTreeMap<(usize, usize), Sums>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(manifest: &'a Manifest) -> Self {
        let mut firsts = HashMap::new();
        let group_of = manifest.series.iter().enumerate().map(|(place, series)| {
            *firsts
                .entry((&series.problem, &series.dataset, &series.group))
                .or_insert(place)
        });
        Self {
            manifest,
            group_of: group_of.collect(),
            sums: BTreeMap::new(),
        }
    }

    pub(super) fn add(&mut self, placed: &PlacedRow<'_>, relative: Option<f64>) {
        let sums = self
            .sums
            .entry((self.group_of[placed.series], placed.solver))
            .or_default();
        let row = &placed.row;
        *sums.verdicts.entry(row.verdict).or_default() += 1;
        if row.verdict.judges_solver() {
            sums.score.add(row.score);
            sums.relative.add(relative);
            sums.cpu_micros.extend(row.cpu_micros);
            sums.memory_kib_max = sums.memory_kib_max.max(row.memory_kib);
        }
    }

    pub(super) fn finish(self) -> Standings {
        let Manifest {
            series,
            solvers,
            problems,
            ..
        } = self.manifest;
        let mut groups = Vec::new();
        let mut by_problem: HashMap<&str, BTreeMap<usize, Sums>> = HashMap::new();
        for ((group, solver), mut sums) in self.sums {
            let first = &series[group];
            groups.push(GroupTotals {
                problem: first.problem.clone(),
                dataset: first.dataset.clone(),
                group: first.group.clone(),
                solver: solvers[solver].name.clone(),
                totals: sums.totals(),
            });
            by_problem
                .entry(&first.problem)
                .or_default()
                .entry(solver)
                .or_default()
                .absorb(sums);
        }

        let mut leaderboard = Vec::new();
        for problem in problems {
            let sums = by_problem.remove(problem.name.as_str()).unwrap_or_default();
            let mut field = Vec::from_iter(
                sums.into_iter()
                    .map(|(solver, mut sums)| (solver, sums.totals())),
            );
            let merit = |totals: &Totals| totals.relative_score.unwrap_or(-1.0);
            field.sort_by(|(_, first), (_, second)| merit(second).total_cmp(&merit(first)));
            leaderboard.extend(field.iter().map(|(solver, totals)| Placing {
                problem: problem.name.clone(),
                rank: 1 + field.partition_point(|(_, other)| merit(other) > merit(totals)),
                solver: solvers[*solver].name.clone(),
                totals: totals.clone(),
            }));
        }
        Standings {
            groups,
            leaderboard,
        }
    }
}
