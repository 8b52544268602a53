//! The margins on both sides of the time limit.

use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

use super::Jury;
use super::matrix::Matrix;
use crate::model::{Control, Limits, Verdict};
use crate::problem::Conditions;
use crate::run::{RunError, Solver};

/// A submission that times out is run again, up to this many times the limit.
const STRETCH: u32 = 4;
/// A limit is safe if it is this many times the slowest accepted time,
const ACCEPTED_MARGIN: f64 = 2.0;
/// and the fastest too-slow time is this many times it.
const TOO_SLOW_MARGIN: f64 = 1.5;
/// Below this, starting a program would decide its verdict.
const LEAST_MS: f64 = 100.0;

/// Where a language gets a multiple of the limit, its times are divided by that.
#[derive(Default, Clone, Serialize)]
pub(crate) struct TimeLimit {
    /// The longest, where groups have their own.
    pub(crate) limit_ms: f64,
    pub(crate) slowest_accepted_ms: Option<f64>,
    pub(crate) slowest_accepted: Option<String>,
    /// Of each too-slow submission, its slowest case counts.
    pub(crate) fastest_too_slow_ms: Option<f64>,
    pub(crate) fastest_too_slow: Option<String>,
    /// Whether even that one was stopped, so that its time is a lower bound.
    pub(crate) too_slow_was_stopped: bool,
    /// None without an accepted submission, or if no limit parts the two kinds.
    pub(crate) proposed_ms: Option<f64>,
    /// Each of the two times, over the limit of its own case.
    #[serde(skip)]
    shares: [Option<f64>; 2],
}

/// One submission's slowest case.
struct Slowest<'a> {
    solver: &'a str,
    ms: f64,
    share: f64,
    was_stopped: bool,
}

impl TimeLimit {
    pub(super) fn measure(
        jury: &Jury,
        matrix: &Matrix,
        control: &Control<'_>,
    ) -> Result<Self, RunError> {
        control.working("timing the slow submissions");
        let timed = jury.submissions();
        let timed = timed.filter(|(.., expected)| expected.is_accepted() || expected.is_too_slow());
        let timed = Vec::from_iter(timed).into_par_iter().with_max_len(1);
        let times = timed.map(|(number, solver, expected)| {
            let slowest = slowest(jury, matrix, (number, solver), control)?;
            Ok(slowest.map(|slowest| (expected.is_accepted(), slowest)))
        });
        let times = times.collect::<Result<Vec<_>, RunError>>()?;
        let of_kind = |wanted: bool| {
            let times = times.iter().flatten();
            times.filter_map(move |(is_accepted, time)| (*is_accepted == wanted).then_some(time))
        };
        let accepted = of_kind(true).max_by(|a, b| a.ms.total_cmp(&b.ms));
        let too_slow = of_kind(false).min_by(|a, b| a.ms.total_cmp(&b.ms));
        let limits = jury.grading.plan.series();
        let limits = limits.map(|(_, series)| jury.grading.limits(series, false).time);
        let [accepted_ms, too_slow_ms] = [accepted, too_slow].map(|time| Some(time?.ms));
        Ok(Self {
            limit_ms: millis(limits.max().unwrap_or_default()),
            slowest_accepted_ms: accepted_ms,
            slowest_accepted: accepted.map(|time| time.solver.to_owned()),
            fastest_too_slow_ms: too_slow_ms,
            fastest_too_slow: too_slow.map(|time| time.solver.to_owned()),
            too_slow_was_stopped: too_slow.is_some_and(|time| time.was_stopped),
            proposed_ms: (accepted.filter(|time| !time.was_stopped))
                .and_then(|time| propose(time.ms, too_slow_ms)),
            shares: [accepted, too_slow].map(|time| Some(time?.share)),
        })
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let [accepted, too_slow] = self.shares;
        let thin = [
            accepted.filter(|share| (1.0 / ACCEPTED_MARGIN..=1.0).contains(share)),
            too_slow.filter(|share| (1.0 / TOO_SLOW_MARGIN..TOO_SLOW_MARGIN).contains(share)),
        ];
        let names = [&self.slowest_accepted, &self.fastest_too_slow];
        names.into_iter().zip(thin).filter_map(|(name, share)| {
            let (name, percent) = (name.as_ref()?, share? * 100.0);
            Some(format!(
                "thin margin: {name} takes {percent:.0}% of the time limit, so another machine may \
                 judge it otherwise"
            ))
        })
    }
}

fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// Runs the cases that it timed out on again with more time, until it times out even so.
fn slowest<'a>(
    jury: &Jury,
    matrix: &Matrix,
    (number, solver): (usize, &'a Solver),
    control: &Control<'_>,
) -> Result<Option<Slowest<'a>>, RunError> {
    let grading = &jury.grading;
    let mut slowest: Option<Slowest<'_>> = None;
    let judged = matrix.column(number);
    for (case, cell) in judged.filter(|(_, cell)| cell.verdict != Verdict::CompileError) {
        let planned = grading.plan.case(case.position);
        let limits = grading.limits(planned.series, solver.is_slow(&planned.series.problem));
        let (mut time, mut was_stopped) = (cell.cpu, false);
        if cell.verdict == Verdict::TimeLimit {
            let stretched = Limits {
                time: limits.time * STRETCH,
                ..limits
            };
            let instance = planned.series.load(&planned.case)?;
            let conditions = Conditions::new(stretched, control);
            let (judgement, trace) = solver.attempt(&instance, conditions)?;
            was_stopped = judgement.verdict == Verdict::TimeLimit;
            time = match trace.cpu.unwrap_or_default() {
                _ if was_stopped => stretched.time,
                // It timed out by waiting.
                cpu if cell.cpu < limits.time => cpu.max(trace.wall.unwrap_or_default()),
                cpu => cpu,
            };
        }
        let share = time.div_duration_f64(limits.time);
        let ms = millis(grading.limits(planned.series, false).time.mul_f64(share));
        if was_stopped || slowest.as_ref().is_none_or(|known| ms > known.ms) {
            slowest = Some(Slowest {
                solver: solver.name(),
                ms,
                share,
                was_stopped,
            });
        }
        if was_stopped {
            break;
        }
    }
    Ok(slowest)
}

/// A round limit with room on both sides, or else the one that shares out what room there is.
fn propose(accepted: f64, too_slow: Option<f64>) -> Option<f64> {
    let too_slow = too_slow.unwrap_or(f64::INFINITY);
    let round = [1000.0, 500.0, 100.0]
        .map(|step| (accepted * ACCEPTED_MARGIN / step).ceil().max(1.0) * step);
    let mut safe = round.into_iter();
    let between = (accepted * too_slow).sqrt().round().max(LEAST_MS);
    safe.find(|limit| limit * TOO_SLOW_MARGIN <= too_slow)
        .or((accepted < between && between < too_slow).then_some(between))
}

#[test]
fn a_proposed_limit_lies_between_the_two_kinds() {
    assert_eq!(propose(3.0, None), Some(1000.0));
    assert_eq!(propose(700.0, Some(8000.0)), Some(2000.0));
    assert_eq!(propose(120.0, Some(900.0)), Some(500.0));
    assert_eq!(propose(400.0, Some(900.0)), Some(600.0));
    assert_eq!(propose(400.0, Some(300.0)), None);
    assert_eq!(propose(3.0, Some(80.0)), None);
}
