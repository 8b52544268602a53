//! Two solvers on the same cases, added up pair by pair. Everything is said of B against A.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Serialize, Serializer};

use super::copies::{Copies, InputId};
use super::relative;
use super::rounding::{Difference, MeanDifference};
use super::statistics::{Differences, Estimate, LEVEL};
use super::stopwatch::{Drift, Ratio, Stopwatch, TIME_LEVEL};
use super::totals::Mean;
use crate::model::{Clock, Measure, Objective, ProblemInfo, Verdict};
use crate::results::Row;

/// What comparisons need of a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct CaseResult {
    pub(crate) input: Option<InputId>,
    pub(crate) verdict: Verdict,
    pub(crate) score: Option<f64>,
    pub(crate) cpu_micros: Option<u64>,
    pub(crate) par2_micros: Option<f64>,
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
    pairs: u64,
    /// B's wins and losses, by score and by time.
    by_score: [u64; 2],
    by_time: [u64; 2],
    /// For [`Drift::allowance`].
    brevity: Mean,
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
    LogPar2,
}

const QUANTITIES: [Quantity; 5] = [
    Quantity::Score,
    Quantity::Relative,
    Quantity::LogScore,
    Quantity::LogCpu,
    Quantity::LogPar2,
];

/// How two solvers are to be compared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Method {
    /// In place of each problem's own.
    pub(crate) measure: Option<Measure>,
    pub(crate) clock: Clock,
    pub(crate) drift: Drift,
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
    #[serde(skip)]
    pub(crate) method: Method,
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
    /// Of CPU times, on the cases that both passed.
    pub(crate) cpu: Option<Ratio>,
    /// Of PAR-2 times, where time decides.
    pub(crate) time: Option<Ratio>,
}

impl CaseResult {
    pub(crate) fn new(row: &Row<'_>, problem: &str, stopwatch: Stopwatch) -> Self {
        Self {
            input: InputId::of(row, problem),
            verdict: row.verdict,
            score: row.score,
            cpu_micros: row.cpu_micros,
            par2_micros: stopwatch.par2(row),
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
        let verdicts = results.map(|side| side.verdict);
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
    /// better it has no score. Times differ by their logarithms.
    pub(crate) fn difference(&self, measure: Measure) -> Option<Difference> {
        let failure = (self.objective != Objective::Min).then_some(0.0);
        let scores = self.results.map(|side| side.competing(self.objective));
        let [a, b] = scores.map(|score| score.or(failure));
        match measure {
            Measure::Relative => Some(self.gain),
            Measure::Time => {
                let [a, b] = self.results.map(|side| side.par2_micros);
                Some(log_ratio([a?, b?], self.accepted()))
            }
            Measure::Score => Some(Difference::between(a?, b?)),
            Measure::Log => Difference::of_logs(a?, b?),
        }
    }

    pub(crate) fn is_lost_by(&self, measure: Measure) -> bool {
        match measure {
            Measure::Time => self.difference(measure).is_some_and(|log| log.value > 0.0),
            _ => self.gain.value < 0.0,
        }
    }

    /// 1 / the shorter time in microseconds.
    pub(super) fn brevity(&self) -> Option<f64> {
        let [a, b] = self.results.map(|side| side.par2_micros);
        Some(1.0 / a?.min(b?))
    }

    fn difference_in(&self, quantity: Quantity) -> Option<Difference> {
        match quantity {
            Quantity::Score => self.difference(Measure::Score),
            Quantity::Relative => self.difference(Measure::Relative),
            Quantity::LogScore => self.difference(Measure::Log),
            Quantity::LogPar2 => self.difference(Measure::Time),
            // A crash is quick and a time limit cuts short: neither tells how fast a solver is.
            Quantity::LogCpu if self.accepted() != [true; 2] => None,
            Quantity::LogCpu => {
                let [a, b] = self.results.map(|side| side.cpu_micros);
                Difference::of_logs(a?.max(1) as f64, b?.max(1) as f64)
            }
        }
    }
}

/// Of B's PAR-2 time over A's. Two failures tie, and a failure never beats a pass, even where the
/// two had different limits or a pass may take more wall time than its limit.
pub(super) fn log_ratio([a, b]: [f64; 2], accepted: [bool; 2]) -> Difference {
    let log = match accepted {
        [true, true] => Difference::of_logs(a, b),
        [true, false] => Difference::of_logs(a, b.max(2.0 * a)),
        [false, true] => Difference::of_logs(a.max(2.0 * b), b),
        [false, false] => None,
    };
    log.unwrap_or_default()
}

pub(super) fn higher_is_better(measure: Measure, objective: Objective) -> bool {
    match measure {
        Measure::Relative => true,
        Measure::Time => false,
        Measure::Score | Measure::Log => objective != Objective::Min,
    }
}

impl AddAssign<&Self> for Tally {
    fn add_assign(&mut self, other: &Self) {
        self.pairs += other.pairs;
        for at in 0..2 {
            self.by_score[at] += other.by_score[at];
            self.by_time[at] += other.by_time[at];
        }
        self.brevity += other.brevity;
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
        let differences = QUANTITIES.map(|quantity| pair.difference_in(quantity));
        let delay = differences[Quantity::LogPar2 as usize].unwrap_or_default();
        for (counts, gain) in [
            (&mut self.by_score, gain),
            (&mut self.by_time, -delay.value),
        ] {
            counts[0] += u64::from(gain > 0.0);
            counts[1] += u64::from(gain < 0.0);
        }
        self.pairs += 1;
        self.brevity.add(pair.brevity());
        self.newly_failed += u64::from(pair.accepted() == [true, false]);
        self.newly_accepted += u64::from(pair.accepted() == [false, true]);
        self.judge_errors += u64::from(verdicts.contains(&Verdict::JudgeError));
        let copied = pair.results[1].input.filter(|&id| copies.contains(id));
        for (at, difference) in differences.into_iter().enumerate() {
            match (difference, copied) {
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
    pub(crate) fn criterion(&self, problem: &ProblemInfo, method: Method) -> Criterion {
        let measure = match method.measure.unwrap_or(problem.measure) {
            Measure::Time => Measure::Time,
            Measure::Score if !self.has_gaps[Quantity::Score as usize] => Measure::Score,
            Measure::Log if !self.has_gaps[Quantity::LogScore as usize] => Measure::Log,
            _ => Measure::Relative,
        };
        Criterion {
            measure,
            higher_is_better: higher_is_better(measure, problem.objective),
            objective: Some(problem.objective),
            method,
        }
    }

    /// Give a part the criterion of its whole, so that parts can be read side by side.
    pub(crate) fn summary(&self, criterion: Criterion) -> Summary {
        let [score, relative, log_score, log_cpu, log_par2] =
            QUANTITIES.map(|one| self.differences(one));
        let on_one_scale = |differences: &Differences| {
            criterion
                .objective
                .and_then(|_| differences.estimate(LEVEL))
        };
        let relative_score = relative.estimate(LEVEL);
        let differences = match criterion.measure {
            Measure::Score => &score,
            Measure::Relative => &relative,
            Measure::Log => &log_score,
            Measure::Time => &log_par2,
        };
        let allowance = criterion
            .method
            .drift
            .allowance(self.brevity.exact().unwrap_or(0.0));
        let ratio = |logs: &Differences| Ratio::of(logs, TIME_LEVEL, allowance);
        let is_by_time = criterion.measure == Measure::Time;
        let time = is_by_time.then(|| ratio(&log_par2)).flatten();
        let (deciding, [wins, losses]) = match is_by_time {
            true => (time.map(Ratio::as_logs), self.by_time),
            false => (differences.estimate(LEVEL), self.by_score),
        };
        Summary {
            pairs: self.pairs,
            inputs: relative_score.map_or(0, |estimate| estimate.pairs),
            differing: differences.differing(),
            wins,
            ties: self.pairs - wins - losses,
            losses,
            newly_failed: self.newly_failed,
            newly_accepted: self.newly_accepted,
            judge_errors: self.judge_errors,
            criterion,
            mean_difference: deciding.map(|estimate| estimate.mean_difference),
            interval: deciding.and_then(|estimate| estimate.interval),
            p_value: deciding.map(|estimate| estimate.p_value),
            significant: match time {
                Some(time) => time.significant,
                None => deciding.is_some_and(|estimate| estimate.p_value < LEVEL),
            },
            score: on_one_scale(&score),
            relative_score,
            log_score: on_one_scale(&log_score),
            cpu: ratio(&log_cpu),
            time,
        }
    }
}

impl Criterion {
    /// For pairs of several problems, each with its own criterion.
    pub(crate) fn mixed(mut parts: impl Iterator<Item = Self>, method: Method) -> Self {
        let is_by_time = parts.all(|part| part.measure == Measure::Time);
        Self {
            measure: if is_by_time {
                Measure::Time
            } else {
                Measure::Relative
            },
            higher_is_better: !is_by_time,
            objective: None,
            method,
        }
    }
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
    /// Whether B is significantly worse, if this is one of so many `tests` that share the level.
    pub(crate) fn is_worse_among(&self, tests: usize) -> bool {
        let level = if self.time.is_some() {
            TIME_LEVEL
        } else {
            LEVEL
        };
        let is_worse = |mean: f64| (mean < 0.0) == self.criterion.higher_is_better;
        self.significant
            && self.mean_difference.is_some_and(is_worse)
            && self.p_value.is_some_and(|p| p < level / tests as f64)
    }

    pub(crate) fn fails_more(&self) -> bool {
        self.newly_failed > self.newly_accepted
    }
}
