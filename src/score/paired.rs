//! Two solvers on the same cases, added up pair by pair. Everything is said of B against A.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Serialize, Serializer};

use super::copies::{Copies, InputId};
use super::relative;
use super::rounding::{Difference, MeanDifference};
use super::statistics::{Differences, Estimate, LEVEL};
use crate::model::{Measure, Objective, ProblemInfo, Verdict};
use crate::results::Row;

/// What comparisons need of a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct CaseResult {
    pub(crate) input: Option<InputId>,
    pub(crate) verdict: Verdict,
    pub(crate) score: Option<f64>,
    pub(crate) cpu_micros: Option<u64>,
}

/// What A and B did with one input.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    pub(crate) results: [CaseResult; 2],
    objective: Objective,
    /// B's relative score less A's: from -1 to 1, and positive where B is better.
    pub(crate) gain: Difference,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    wins: u64,
    ties: u64,
    losses: u64,
    newly_failed: u64,
    newly_accepted: u64,
    judge_errors: u64,
    /// For each [`Quantity`], over the inputs that have no copies.
    differences: [Differences; QUANTITIES.len()],
    /// The same for each input that has. The mean over its copies counts as one difference.
    copies: BTreeMap<InputId, [MeanDifference; QUANTITIES.len()]>,
    /// Whether a quantity misses a pair that one side won, so that deciding by it would flatter
    /// the other.
    has_gaps: [bool; QUANTITIES.len()],
}

/// What a tally takes differences of.
#[derive(Clone, Copy)]
enum Quantity {
    Score,
    Relative,
    LogScore,
    LogCpu,
}

const QUANTITIES: [Quantity; 4] = [
    Quantity::Score,
    Quantity::Relative,
    Quantity::LogScore,
    Quantity::LogCpu,
];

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
    /// Fewer than `pairs` where some are copies of one input.
    pub(crate) inputs: u64,
    /// The inputs on which the deciding measure differs.
    #[serde(skip)]
    pub(crate) differing: u64,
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

impl From<&Row<'_>> for CaseResult {
    fn from(row: &Row<'_>) -> Self {
        Self::new(row, "")
    }
}

impl CaseResult {
    pub(crate) fn new(row: &Row<'_>, problem: &str) -> Self {
        Self {
            input: InputId::of(row, problem),
            verdict: row.verdict,
            score: row.score,
            cpu_micros: row.cpu_micros,
        }
    }

    pub(super) fn competing(&self, objective: Objective) -> Option<f64> {
        relative::competing(objective, self.verdict, self.score)
    }
}

impl Pair {
    /// None if it says nothing of either: the input is invalid, or the judge failed on both.
    /// A `JE` on one side is that side's failure, or breaking the checker would pay.
    pub(crate) fn of(objective: Objective, results: [CaseResult; 2]) -> Option<Self> {
        let verdicts = results.map(|outcome| outcome.verdict);
        if verdicts.contains(&Verdict::Invalid) || verdicts == [Verdict::JudgeError; 2] {
            return None;
        }
        let [a, b] = results;
        let against = |one: CaseResult, other: CaseResult| {
            relative::against(
                objective,
                one.verdict,
                one.score,
                other.competing(objective),
            )
        };
        Some(Self {
            results,
            objective,
            gain: Difference::between(against(a, b), against(b, a)),
        })
    }

    fn accepted(&self) -> [bool; 2] {
        self.results.map(|side| side.verdict == Verdict::Accepted)
    }

    /// B's value less A's, if both have one. A failure has no logarithm, and where lower is
    /// better it has no score.
    pub(crate) fn difference(&self, measure: Measure) -> Option<Difference> {
        let failure = (self.objective != Objective::Min).then_some(0.0);
        let scores = self.results.map(|side| side.competing(self.objective));
        let [a, b] = scores.map(|score| score.or(failure));
        match measure {
            Measure::Relative | Measure::Time => Some(self.gain),
            Measure::Score => Some(Difference::between(a?, b?)),
            Measure::Log => Difference::of_logs(a?, b?),
        }
    }

    fn difference_in(&self, quantity: Quantity) -> Option<Difference> {
        match quantity {
            Quantity::Score => self.difference(Measure::Score),
            Quantity::Relative => self.difference(Measure::Relative),
            Quantity::LogScore => self.difference(Measure::Log),
            // A crash is quick and a time limit cuts short: neither tells how fast a solver is.
            Quantity::LogCpu if self.accepted() != [true; 2] => None,
            Quantity::LogCpu => {
                let [a, b] = self.results.map(|side| side.cpu_micros);
                Difference::of_logs(a?.max(1) as f64, b?.max(1) as f64)
            }
        }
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
        for at in 0..QUANTITIES.len() {
            self.differences[at].absorb(&other.differences[at]);
            self.has_gaps[at] |= other.has_gaps[at];
            for (&input, means) in &other.copies {
                self.copies.entry(input).or_default()[at].absorb(&means[at]);
            }
        }
    }
}

impl Tally {
    pub(crate) fn add(&mut self, pair: &Pair, copies: &Copies) {
        let (verdicts, gain) = (pair.results.map(|side| side.verdict), pair.gain.value);
        self.wins += u64::from(gain > 0.0);
        self.ties += u64::from(gain == 0.0);
        self.losses += u64::from(gain < 0.0);
        self.newly_failed += u64::from(pair.accepted() == [true, false]);
        self.newly_accepted += u64::from(pair.accepted() == [false, true]);
        self.judge_errors += u64::from(verdicts.contains(&Verdict::JudgeError));
        let copied = pair.results[1].input.filter(|&id| copies.contains(id));
        for (at, quantity) in QUANTITIES.into_iter().enumerate() {
            match (pair.difference_in(quantity), copied) {
                (Some(difference), Some(id)) => {
                    self.copies.entry(id).or_default()[at].add(difference)
                }
                (Some(difference), None) => self.differences[at].add(difference),
                (None, _) => self.has_gaps[at] |= gain != 0.0,
            }
        }
    }

    /// One difference for each input.
    fn differences(&self, quantity: Quantity) -> Differences {
        let mut differences = self.differences[quantity as usize];
        let means = self.copies.values().map(|means| &means[quantity as usize]);
        (means.filter_map(MeanDifference::mean)).for_each(|mean| differences.add(mean));
        differences
    }

    /// For pairs of one problem: its own measure, or the relative score where that misses a pair.
    pub(crate) fn criterion(&self, problem: &ProblemInfo) -> Criterion {
        let measure = match problem.measure {
            Measure::Score if !self.has_gaps[Quantity::Score as usize] => Measure::Score,
            Measure::Log if !self.has_gaps[Quantity::LogScore as usize] => Measure::Log,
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
        let [score, relative, log_score, log_cpu] = QUANTITIES.map(|one| self.differences(one));
        let on_one_scale = |differences: &Differences| {
            criterion
                .objective
                .and_then(|_| differences.estimate(LEVEL))
        };
        let relative_score = relative.estimate(LEVEL);
        let differences = match criterion.measure {
            Measure::Score => &score,
            Measure::Relative | Measure::Time => &relative,
            Measure::Log => &log_score,
        };
        let deciding = differences.estimate(LEVEL);
        Summary {
            pairs: self.wins + self.ties + self.losses,
            inputs: relative_score.map_or(0, |estimate| estimate.pairs),
            differing: differences.differing(),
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
            score: on_one_scale(&score),
            relative_score,
            log_score: on_one_scale(&log_score),
            cpu: log_cpu.estimate(LEVEL).map(|logs| CpuRatio {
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
