//! Two solvers on the same cases, added up pair by pair. Everything is said of B against A.

use std::ops::AddAssign;

use serde::{Serialize, Serializer};

use super::relative;
use super::statistics::{Differences, Estimate, LEVEL};
use crate::model::{Measure, Objective, ProblemInfo, Verdict};
use crate::results::Row;

/// What comparisons need of a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Outcome {
    pub(crate) verdict: Verdict,
    pub(crate) score: Option<f64>,
    pub(crate) cpu_micros: Option<u64>,
}

/// What A and B did with one input.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    pub(crate) outcomes: [Outcome; 2],
    objective: Objective,
    /// B's relative score less A's: from -1 to 1, and positive where B is better.
    pub(crate) gain: f64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    wins: u64,
    ties: u64,
    losses: u64,
    newly_failed: u64,
    newly_accepted: u64,
    judge_errors: u64,
    score: Measured,
    log_score: Measured,
    relative: Differences,
    log_cpu: Differences,
}

/// The differences in a measure that not every outcome has.
#[derive(Debug, Clone, Default)]
struct Measured {
    differences: Differences,
    /// Whether it misses a pair that one side won, so that deciding by it would flatter the other.
    has_gaps: bool,
}

/// What decides who is better.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Criterion {
    #[serde(serialize_with = "as_key")]
    pub(crate) measure: Measure,
    pub(crate) higher_is_better: bool,
    /// None for pairs of several problems, whose scores share no scale.
    #[serde(skip)]
    pub(crate) objective: Option<Objective>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Summary {
    pub(crate) pairs: u64,
    pub(crate) wins: u64,
    pub(crate) ties: u64,
    pub(crate) losses: u64,
    pub(crate) newly_failed: u64,
    pub(crate) newly_accepted: u64,
    /// Pairs with a `JE` on one side. They make the result provisional.
    pub(crate) judge_errors: u64,
    #[serde(flatten)]
    pub(crate) criterion: Criterion,
    pub(crate) mean_difference: Option<f64>,
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) p_value: Option<f64>,
    pub(crate) significant: bool,
    pub(crate) score: Option<Estimate>,
    pub(crate) relative_score: Option<Estimate>,
    pub(crate) log_score: Option<Estimate>,
    pub(crate) cpu: Option<CpuRatio>,
}

/// The geometric mean of B's time over A's.
#[derive(Debug, Serialize)]
pub(crate) struct CpuRatio {
    pub(crate) pairs: u64,
    pub(crate) ratio: f64,
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) significant: bool,
}

impl From<&Row<'_>> for Outcome {
    fn from(row: &Row<'_>) -> Self {
        Self {
            verdict: row.verdict,
            score: row.score,
            cpu_micros: row.cpu_micros,
        }
    }
}

impl Outcome {
    pub(super) fn competing(&self, objective: Objective) -> Option<f64> {
        relative::competing(objective, self.verdict, self.score)
    }

    /// From 0 to 1, against the better of its own score and `rival`. A `JE` counts for nothing.
    pub(super) fn relative(&self, objective: Objective, rival: Option<f64>) -> f64 {
        let scores = self.competing(objective).into_iter().chain(rival);
        let best = relative::best(objective, scores);
        relative::score(objective, self.verdict, self.score, best).unwrap_or(0.0)
    }
}

impl Pair {
    /// None if it says nothing of either: the input is invalid, or the judge failed on both.
    /// A `JE` on one side is that side's failure, or breaking the checker would pay.
    pub(crate) fn of(objective: Objective, outcomes: [Outcome; 2]) -> Option<Self> {
        let verdicts = outcomes.map(|outcome| outcome.verdict);
        if verdicts.contains(&Verdict::Invalid) || verdicts == [Verdict::JudgeError; 2] {
            return None;
        }
        let [a, b] = outcomes;
        let against =
            |one: Outcome, other: Outcome| one.relative(objective, other.competing(objective));
        Some(Self {
            outcomes,
            objective,
            gain: against(b, a) - against(a, b),
        })
    }

    fn accepted(&self) -> [bool; 2] {
        self.outcomes.map(|side| side.verdict == Verdict::Accepted)
    }

    /// B's value less A's, if both have one. A failure has no logarithm, and where lower is
    /// better it has no score.
    pub(crate) fn difference(&self, measure: Measure) -> Option<f64> {
        let failure = (self.objective != Objective::Min).then_some(0.0);
        let scores = self.outcomes.map(|side| side.competing(self.objective));
        let [a, b] = scores.map(|score| score.or(failure));
        match measure {
            Measure::Relative | Measure::Time => Some(self.gain),
            Measure::Score => Some(b? - a?),
            Measure::Log => Some(b?.ln() - a?.ln()).filter(|log| log.is_finite()),
        }
    }
}

impl Measured {
    fn add(&mut self, pair: &Pair, measure: Measure) {
        match pair.difference(measure) {
            Some(difference) => self.differences.add(difference),
            None => self.has_gaps |= pair.gain != 0.0,
        }
    }

    fn absorb(&mut self, other: &Self) {
        self.differences.absorb(&other.differences);
        self.has_gaps |= other.has_gaps;
    }
}

impl AddAssign<&Self> for Tally {
    fn add_assign(&mut self, other: &Self) {
        self.wins += other.wins;
        self.ties += other.ties;
        self.losses += other.losses;
        self.newly_failed += other.newly_failed;
        self.newly_accepted += other.newly_accepted;
        self.judge_errors += other.judge_errors;
        self.score.absorb(&other.score);
        self.log_score.absorb(&other.log_score);
        self.relative.absorb(&other.relative);
        self.log_cpu.absorb(&other.log_cpu);
    }
}

impl Tally {
    pub(crate) fn add(&mut self, pair: &Pair) {
        let verdicts = pair.outcomes.map(|side| side.verdict);
        self.wins += u64::from(pair.gain > 0.0);
        self.ties += u64::from(pair.gain == 0.0);
        self.losses += u64::from(pair.gain < 0.0);
        self.newly_failed += u64::from(pair.accepted() == [true, false]);
        self.newly_accepted += u64::from(pair.accepted() == [false, true]);
        self.judge_errors += u64::from(verdicts.contains(&Verdict::JudgeError));
        self.score.add(pair, Measure::Score);
        self.log_score.add(pair, Measure::Log);
        self.relative.add(pair.gain);
        // A crash is quick and a time limit cuts short: neither tells how fast a solver is.
        if pair.accepted() == [true; 2]
            && let [Some(a), Some(b)] = pair.outcomes.map(|side| side.cpu_micros)
        {
            self.log_cpu.add((b.max(1) as f64 / a.max(1) as f64).ln());
        }
    }

    /// For pairs of one problem: its own measure, or the relative score where that misses a pair.
    pub(crate) fn criterion(&self, problem: &ProblemInfo) -> Criterion {
        let measure = match problem.measure {
            Measure::Score if !self.score.has_gaps => Measure::Score,
            Measure::Log if !self.log_score.has_gaps => Measure::Log,
            _ => Measure::Relative,
        };
        Criterion {
            measure,
            higher_is_better: measure == Measure::Relative || problem.objective != Objective::Min,
            objective: Some(problem.objective),
        }
    }

    /// Give a part the criterion of its whole, so that parts can be read side by side.
    pub(crate) fn summary(&self, criterion: Criterion) -> Summary {
        let on_one_scale = |measured: &Measured| {
            let estimate = measured.differences.estimate();
            estimate.filter(|_| criterion.objective.is_some())
        };
        let (score, log_score) = (on_one_scale(&self.score), on_one_scale(&self.log_score));
        let relative_score = self.relative.estimate();
        let deciding = match criterion.measure {
            Measure::Score => score,
            Measure::Relative | Measure::Time => relative_score,
            Measure::Log => log_score,
        };
        Summary {
            pairs: self.wins + self.ties + self.losses,
            wins: self.wins,
            ties: self.ties,
            losses: self.losses,
            newly_failed: self.newly_failed,
            newly_accepted: self.newly_accepted,
            judge_errors: self.judge_errors,
            criterion,
            mean_difference: deciding.map(|estimate| estimate.mean_difference),
            interval: deciding.and_then(|estimate| estimate.interval),
            p_value: deciding.map(|estimate| estimate.p_value),
            significant: deciding.is_some_and(|estimate| estimate.p_value < LEVEL),
            score,
            relative_score,
            log_score,
            cpu: self.log_cpu.estimate().map(|logs| CpuRatio {
                pairs: logs.pairs,
                ratio: logs.mean_difference.exp(),
                interval: logs.interval.map(|ends| ends.map(f64::exp)),
                significant: logs.p_value < LEVEL,
            }),
        }
    }
}

impl Criterion {
    /// For pairs of several problems.
    pub(crate) const MIXED: Self = Self {
        measure: Measure::Relative,
        higher_is_better: true,
        objective: None,
    };
}

/// What people call a measure.
pub(crate) fn measure_name(measure: Measure) -> &'static str {
    match measure {
        Measure::Score => "score",
        Measure::Relative => "relative score",
        Measure::Log => "log score",
        Measure::Time => "time",
    }
}

/// As the key under which a [`Summary`] has that measure's figures.
fn as_key<S: Serializer>(measure: &Measure, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&measure_name(*measure).replace(' ', "_"))
}

impl Summary {
    pub(crate) fn is_worse_at(&self, level: f64) -> bool {
        let is_worse = |mean: f64| (mean < 0.0) == self.criterion.higher_is_better;
        self.mean_difference.is_some_and(is_worse) && self.p_value.is_some_and(|p| p < level)
    }

    pub(crate) fn fails_more(&self) -> bool {
        self.newly_failed > self.newly_accepted
    }
}
