//! Adding up pairs, and what they come to.

use serde::Serialize;

use super::pairing::Pair;
use crate::model::Objective;
use crate::report::statistics::{Differences, Estimate, LEVEL};

/// What decides who is better.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) enum Measure {
    #[serde(rename = "score")]
    HighScore,
    #[serde(rename = "score")]
    LowScore,
    /// Lower is better, and some pair has a score on one side only.
    #[serde(rename = "relative_score")]
    Relative,
    /// The pairs are of several problems, whose scores share no scale.
    #[serde(rename = "relative_score")]
    Mixed,
}

#[derive(Default)]
pub(super) struct Tally {
    wins: u64,
    ties: u64,
    losses: u64,
    newly_failed: u64,
    newly_accepted: u64,
    score: Differences,
    relative: Differences,
    log_cpu: Differences,
}

/// Everything is said of B against A.
#[derive(Serialize)]
pub(super) struct Summary {
    pub(super) pairs: u64,
    pub(super) wins: u64,
    pub(super) ties: u64,
    pub(super) losses: u64,
    pub(super) newly_failed: u64,
    pub(super) newly_accepted: u64,
    pub(super) measure: Measure,
    pub(super) higher_is_better: bool,
    pub(super) mean_difference: Option<f64>,
    pub(super) interval: Option<[f64; 2]>,
    pub(super) p_value: Option<f64>,
    pub(super) significant: bool,
    pub(super) score: Option<Estimate>,
    pub(super) relative_score: Option<Estimate>,
    pub(super) cpu: Option<CpuRatio>,
}

/// The geometric mean of B's time over A's.
#[derive(Serialize)]
pub(super) struct CpuRatio {
    pub(super) pairs: u64,
    pub(super) ratio: f64,
    pub(super) interval: Option<[f64; 2]>,
    pub(super) significant: bool,
}

impl Tally {
    pub(super) fn add(&mut self, pair: &Pair<'_>) {
        self.wins += u64::from(pair.gain > 0.0);
        self.ties += u64::from(pair.gain == 0.0);
        self.losses += u64::from(pair.gain < 0.0);
        self.newly_failed += u64::from(pair.accepted() == [true, false]);
        self.newly_accepted += u64::from(pair.accepted() == [false, true]);
        self.relative.add(pair.gain);
        if let Some(difference) = pair.score_difference() {
            self.score.add(difference);
        }
        // A crash is quick and a time limit cuts short: neither tells how fast a solver is.
        if pair.accepted() == [true; 2]
            && let [Some(a), Some(b)] = pair.rows.each_ref().map(|placed| placed.row.cpu_micros)
        {
            self.log_cpu.add((b.max(1) as f64 / a.max(1) as f64).ln());
        }
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.wins += other.wins;
        self.ties += other.ties;
        self.losses += other.losses;
        self.newly_failed += other.newly_failed;
        self.newly_accepted += other.newly_accepted;
        self.score.absorb(&other.score);
        self.relative.absorb(&other.relative);
        self.log_cpu.absorb(&other.log_cpu);
    }

    /// For pairs of one problem.
    pub(super) fn measure(&self, objective: Objective) -> Measure {
        match objective {
            Objective::Min if self.newly_failed + self.newly_accepted > 0 => Measure::Relative,
            Objective::Min => Measure::LowScore,
            Objective::Max | Objective::PassFail => Measure::HighScore,
        }
    }

    pub(super) fn summary(&self, measure: Measure) -> Summary {
        let score = self.score.estimate().filter(|_| measure != Measure::Mixed);
        let relative_score = self.relative.estimate();
        let deciding = match measure {
            Measure::HighScore | Measure::LowScore => score,
            Measure::Relative | Measure::Mixed => relative_score,
        };
        Summary {
            pairs: self.wins + self.ties + self.losses,
            wins: self.wins,
            ties: self.ties,
            losses: self.losses,
            newly_failed: self.newly_failed,
            newly_accepted: self.newly_accepted,
            measure,
            higher_is_better: measure != Measure::LowScore,
            mean_difference: deciding.map(|estimate| estimate.mean_difference),
            interval: deciding.and_then(|estimate| estimate.interval),
            p_value: deciding.map(|estimate| estimate.p_value),
            significant: deciding.is_some_and(|estimate| estimate.p_value < LEVEL),
            score,
            relative_score,
            cpu: self.log_cpu.estimate().map(|logs| CpuRatio {
                pairs: logs.pairs,
                ratio: logs.mean_difference.exp(),
                interval: logs.interval.map(|ends| ends.map(f64::exp)),
                significant: logs.p_value < LEVEL,
            }),
        }
    }
}

impl Summary {
    pub(super) fn is_worse_at(&self, level: f64) -> bool {
        let is_worse = |mean: f64| (mean < 0.0) == self.higher_is_better;
        self.mean_difference.is_some_and(is_worse) && self.p_value.is_some_and(|p| p < level)
    }

    pub(super) fn fails_more(&self) -> bool {
        self.newly_failed > self.newly_accepted
    }
}
