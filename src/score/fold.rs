//! Adding up a group's members by its rule, when some of them may not be known yet.

use super::relative;
use super::rounding::Sum;
use super::totals::severity;
use crate::model::{Aggregate, ProblemInfo, Rule, Verdict, VerdictRule};

/// What a group came to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct GroupResult {
    /// None while absent rows decide whether it is accepted. If it is not, they could still make
    /// the verdict worse.
    pub(super) verdict: Option<Verdict>,
    /// With absent rows counted as nothing.
    pub(super) score: f64,
    /// Whether no absent row could change the score.
    pub(super) settled: bool,
    /// Whether a `JE` went into it, as a rejected case.
    pub(super) judge_error: bool,
}

impl GroupResult {
    pub(super) fn is_rejected(&self) -> bool {
        self.verdict
            .is_some_and(|verdict| verdict != Verdict::Accepted)
    }
}

#[derive(Clone, Copy)]
struct Scores {
    count: u64,
    sum: Sum,
    min: f64,
    max: f64,
}

impl Default for Scores {
    fn default() -> Self {
        Self {
            count: 0,
            sum: Sum::default(),
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
        }
    }
}

impl Scores {
    fn add(&mut self, score: f64, times: u64) {
        if times > 0 {
            self.count += times;
            self.sum.add(score * times as f64);
            self.min = self.min.min(score);
            self.max = self.max.max(score);
        }
    }

    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.sum.absorb(other.sum);
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
    }
}

/// The verdicts that are known.
#[derive(Clone, Copy, Default)]
struct Verdicts {
    any_accepted: bool,
    first_error: Option<Verdict>,
    worst_error: Option<Verdict>,
    judge_error: bool,
}

impl Verdicts {
    fn of(verdict: Verdict) -> Self {
        let error = (verdict != Verdict::Accepted).then_some(verdict);
        Self {
            any_accepted: error.is_none(),
            first_error: error,
            worst_error: error,
            judge_error: verdict == Verdict::JudgeError,
        }
    }

    fn absorb(&mut self, other: Self) {
        self.any_accepted |= other.any_accepted;
        self.first_error = self.first_error.or(other.first_error);
        let errors = self.worst_error.into_iter().chain(other.worst_error);
        self.worst_error = errors.max_by_key(|&verdict| severity(verdict));
        self.judge_error |= other.judge_error;
    }
}

/// One solver's results on any number of cases, in constant room.
#[derive(Clone, Copy, Default)]
pub(super) struct Batch {
    rows: u64,
    verdicts: Verdicts,
    /// Of the answers that have a score of their own.
    scores: Scores,
    /// The same, from 0 to 1.
    shares: Scores,
    rejected: u64,
    /// Not even worth a rule's `reject_score`, or handing in nothing would earn it.
    unanswered: u64,
}

impl Batch {
    pub(super) fn add(&mut self, problem: &ProblemInfo, verdict: Verdict, score: Option<f64>) {
        self.rows += 1;
        match verdict {
            Verdict::Invalid => return,
            Verdict::Accepted | Verdict::Partial => {
                let pass = f64::from(verdict == Verdict::Accepted);
                self.scores.add(score.unwrap_or(pass), 1);
                self.shares.add(relative::share(problem, verdict, score), 1);
            }
            Verdict::Missing | Verdict::CompileError | Verdict::JudgeError => self.unanswered += 1,
            _ => self.rejected += 1,
        }
        self.verdicts.absorb(Verdicts::of(verdict));
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.rows += other.rows;
        self.verdicts.absorb(other.verdicts);
        self.scores.absorb(other.scores);
        self.shares.absorb(other.shares);
        self.rejected += other.rejected;
        self.unanswered += other.unanswered;
    }

    /// As members under `rule`, if there are meant to be `cases`.
    pub(super) fn fold(&self, rule: &Rule, cases: u64) -> Fold {
        let nothing = rule.reject_score.min(0.0);
        let absent = cases.saturating_sub(self.rows);
        let mut scores = if rule.scaled {
            self.shares
        } else {
            self.scores
        };
        scores.add(rule.reject_score, self.rejected);
        scores.add(nothing, self.unanswered);
        let has_zero = scores.min <= 0.0;
        scores.add(nothing, absent);
        Fold {
            verdicts: self.verdicts,
            scores,
            has_zero,
            undecided: absent > 0,
            unsettled: absent > 0,
        }
    }
}

/// Some of a group's members.
#[derive(Clone, Copy, Default)]
pub(super) struct Fold {
    verdicts: Verdicts,
    scores: Scores,
    /// Whether one is known to score nothing.
    has_zero: bool,
    /// Whether it is unknown if one is accepted.
    undecided: bool,
    /// Whether one's score is unknown.
    unsettled: bool,
}

impl Fold {
    /// A group as a member of another.
    pub(super) fn of(outcome: GroupResult) -> Self {
        let mut fold = Self {
            verdicts: outcome.verdict.map(Verdicts::of).unwrap_or_default(),
            scores: Scores::default(),
            has_zero: outcome.settled && outcome.score <= 0.0,
            undecided: outcome.verdict.is_none(),
            unsettled: !outcome.settled,
        };
        fold.verdicts.judge_error |= outcome.judge_error;
        fold.scores.add(outcome.score, 1);
        fold
    }

    pub(super) fn is_empty(&self) -> bool {
        self.scores.count == 0
    }

    pub(super) fn has_rejection(&self) -> bool {
        self.verdicts.first_error.is_some()
    }

    pub(super) fn is_known(&self) -> bool {
        !self.undecided && !self.unsettled
    }

    /// One member as a grader is told of it. Graders are never given a `JE`.
    pub(super) fn as_result(&self) -> Option<(Verdict, f64)> {
        let verdict = match self.verdicts.first_error {
            Some(Verdict::JudgeError) => Verdict::WrongAnswer,
            error => error.unwrap_or(Verdict::Accepted),
        };
        (self.scores.count == 1).then_some((verdict, self.scores.sum.value()))
    }

    pub(super) fn append(&mut self, next: Self, rule: &Rule) {
        if rule.stop_at_failure && self.undecided {
            // The jury may never come to `next`. If that failed, something has.
            self.unsettled = true;
            self.verdicts.absorb(Verdicts {
                any_accepted: false,
                ..next.verdicts
            });
            return;
        }
        self.verdicts.absorb(next.verdicts);
        self.scores.absorb(next.scores);
        self.has_zero |= next.has_zero;
        self.undecided |= next.undecided;
        self.unsettled |= next.unsettled;
    }

    fn verdict(&self, rule: &Rule) -> Option<Verdict> {
        let error = match rule.verdict {
            _ if rule.accept_if_any && self.verdicts.any_accepted => {
                return Some(Verdict::Accepted);
            }
            VerdictRule::AlwaysAccept => return Some(Verdict::Accepted),
            VerdictRule::FirstError => self.verdicts.first_error,
            VerdictRule::WorstError => self.verdicts.worst_error,
        };
        match self.undecided {
            true => error.filter(|_| !rule.accept_if_any),
            false => error.or(Some(Verdict::Accepted)),
        }
    }

    /// `graded` is the answer of the rule's grader, if that could be asked. `floor_is_zero` says
    /// that no absent row could take a score below 0.
    pub(super) fn outcome(
        &self,
        rule: &Rule,
        points: Option<f64>,
        graded: Option<(Verdict, f64)>,
        floor_is_zero: bool,
    ) -> GroupResult {
        let scale = points.filter(|_| rule.scaled).unwrap_or(1.0);
        let Scores {
            count,
            sum,
            min,
            max,
        } = self.scores;
        let mut verdict = self.verdict(rule);
        let (mut score, mut settled) = match rule.aggregate {
            Aggregate::Sum => (scale * sum.value(), !self.unsettled),
            Aggregate::Mean => (scale * sum.value() / count as f64, !self.unsettled),
            Aggregate::Max => (scale * max, !self.unsettled),
            Aggregate::Min => (
                scale * min,
                !self.unsettled || self.has_zero && floor_is_zero,
            ),
            Aggregate::AllOrNothing if self.has_rejection() => (0.0, true),
            Aggregate::AllOrNothing if self.undecided => (0.0, false),
            Aggregate::AllOrNothing => (points.unwrap_or(0.0), true),
            Aggregate::Grader(_) => {
                verdict = graded.map(|(verdict, _)| verdict);
                graded.map_or((0.0, false), |(_, score)| (score, true))
            }
        };
        if rule.needs_acceptance && verdict != Some(Verdict::Accepted) {
            (score, settled) = (0.0, verdict.is_some());
        }
        GroupResult {
            verdict,
            score,
            settled,
            judge_error: self.verdicts.judge_error,
        }
    }
}
