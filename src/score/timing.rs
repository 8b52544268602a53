//! The solvers of one problem side by side by their times.

use super::copies::InputId;
use super::paired::log_ratio;
use super::rounding::MeanDifference;
use super::standings::Placing;
use super::statistics::Differences;
use super::stopwatch::{Drift, Ratio, Stopwatch, TIME_LEVEL};
use super::totals::Mean;
use crate::model::Verdict;
use crate::results::{CaseRows, Manifest};

/// Each two of this many of the best are compared, and any other solver with the best alone.
pub(crate) const MOST_COMPARED: usize = 8;

pub(crate) struct Timing {
    pub(crate) problem: usize,
    /// The cases on which any solver was judged.
    pub(crate) cases: u64,
    /// The solvers' numbers, by their mean PAR-2 time, with those that a race dropped last.
    pub(crate) order: Vec<usize>,
    /// For each solver, the cases that it passed and nobody passed faster.
    pub(crate) fastest: Vec<u64>,
    pub(crate) virtual_best: VirtualBest,
    /// The intervals hold for all pairs at once.
    pub(crate) ratios: Vec<SolverRatio>,
}

/// A solver that is as good on each case as the best on that case.
#[derive(Default)]
pub(crate) struct VirtualBest {
    pub(crate) accepted: u64,
    pub(crate) par2_ms: f64,
}

/// B's PAR-2 time over A's. A stands before B in [`Timing::order`].
pub(crate) struct SolverRatio {
    pub(crate) solvers: [usize; 2],
    pub(crate) ratio: Ratio,
    pub(crate) took_turns: bool,
}

/// The times of one problem's cases, as they go by.
#[derive(Default)]
pub(super) struct CaseTimes(Vec<Case>);

struct Case {
    input: InputId,
    penalty: f64,
    /// For each solver; None where it has no row.
    times: Box<[Option<Time>]>,
}

#[derive(Clone, Copy)]
struct Time {
    par2_micros: f64,
    accepted: bool,
}

impl CaseTimes {
    pub(super) fn add(&mut self, manifest: &Manifest, stopwatch: Stopwatch, case: &CaseRows<'_>) {
        let problem = &manifest.series[case[0].series].problem;
        let judged = case
            .iter()
            .find(|placed| placed.row.verdict.judges_solver());
        let input = judged.and_then(|placed| InputId::of(&placed.row, problem));
        let Some((input, penalty)) = input.zip(stopwatch.penalty()) else {
            return;
        };
        let mut times = Box::from_iter(manifest.solvers.iter().map(|_| None));
        for placed in case {
            times[placed.solver] = stopwatch.par2(&placed.row).map(|par2_micros| Time {
                par2_micros,
                accepted: placed.row.verdict == Verdict::Accepted,
            });
        }
        self.0.push(Case {
            input,
            penalty,
            times,
        });
    }

    /// `board` has the problem's placings. None if no solver on it was timed.
    pub(super) fn finish(
        mut self,
        manifest: &Manifest,
        problem: usize,
        board: &[&Placing],
    ) -> Option<Timing> {
        let mut timed = Vec::from_iter(board.iter().filter_map(|row| {
            Some((
                row.dropped_after.is_some(),
                row.totals.par2_ms?,
                row.solver_number,
            ))
        }));
        timed.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let order = Vec::from_iter(timed.into_iter().map(|(.., solver)| solver));
        if order.is_empty() || self.0.is_empty() {
            return None;
        }

        let mut fastest = vec![0; manifest.solvers.len()];
        let mut virtual_best = VirtualBest::default();
        for case in &self.0 {
            let passes = case.times.iter().map(|time| {
                time.filter(|time| time.accepted)
                    .map(|time| time.par2_micros)
            });
            let least = passes.clone().flatten().reduce(f64::min);
            for (count, time) in fastest.iter_mut().zip(passes) {
                *count += u64::from(time.is_some() && time == least);
            }
            virtual_best.accepted += u64::from(least.is_some());
            virtual_best.par2_ms += least.unwrap_or(case.penalty) / 1000.0;
        }
        virtual_best.par2_ms /= self.0.len() as f64;

        // Bonferroni's correction, for every pair that the shown ones were chosen from.
        let level = TIME_LEVEL / (order.len() * (order.len() - 1) / 2).max(1) as f64;
        self.0.sort_by_key(|case| case.input);
        let places = (1..order.len()).flat_map(|b| {
            let rivals = if b < MOST_COMPARED { b } else { 1 };
            (0..rivals).map(move |a| [a, b])
        });
        let ratios = places.filter_map(|places| {
            let solvers = places.map(|place| order[place]);
            let drift = Drift::within(manifest, solvers, manifest.clock);
            Some(SolverRatio {
                solvers,
                ratio: self.ratio(solvers, level, drift)?,
                took_turns: drift == Drift::None,
            })
        });
        Some(Timing {
            problem,
            cases: self.0.len() as u64,
            ratios: ratios.collect(),
            order,
            fastest,
            virtual_best,
        })
    }

    /// Over the cases that both have, which must be in the order of their inputs.
    fn ratio(&self, solvers: [usize; 2], level: f64, drift: Drift) -> Option<Ratio> {
        let (mut logs, mut brevity) = (Differences::default(), Mean::default());
        for copies in self.0.chunk_by(|a, b| a.input == b.input) {
            let mut mean = MeanDifference::default();
            for case in copies {
                if let [Some(a), Some(b)] = solvers.map(|solver| case.times[solver]) {
                    mean.add(log_ratio(
                        [a.par2_micros, b.par2_micros],
                        [a.accepted, b.accepted],
                    ));
                    brevity.add(Some(1.0 / a.par2_micros.min(b.par2_micros)));
                }
            }
            mean.mean().into_iter().for_each(|mean| logs.add(mean));
        }
        Ratio::of(&logs, level, drift.allowance(brevity.exact()?))
    }
}
