//! The time limit of a package that states none: it follows from the jury's own submissions.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::Write;
use std::time::Duration;

use rayon::prelude::*;

use super::{Config, RunError, Solver};
use crate::executor::Executor;
use crate::model::{Control, Digest, Time, Verdict};
use crate::problem::{Conditions, Package, Problem, Timing};
use crate::results::Manifest;
use crate::{cache, files};

/// A time that may decide the limit is the median of this many.
const TIMINGS: usize = 3;
const MOST_RETIMED: usize = 5;

/// Times are noisy, and a resumed run or another shard needs the very same limit. So it is taken
/// from an `earlier` part of the run, or else measured once for each state of the package.
pub(crate) fn derive(
    problem: &Problem,
    executor: &Executor,
    earlier: Option<&Manifest>,
    control: &Control<'_>,
) -> Result<Option<Duration>, RunError> {
    let Some((package, timing)) = problem
        .package
        .as_ref()
        .and_then(|package| Some((package, package.timing.as_ref()?)))
    else {
        return Ok(None);
    };
    let limit = match earlier.and_then(|earlier| derived_in(earlier, problem)) {
        Some(limit) => limit,
        None => cached(problem, package, timing, executor, control)?,
    };
    let name = problem.name();
    control.notice(format!(
        "{name} states no time limit, and its submissions imply {limit}; --time-limit sets another"
    ));
    Ok(Some(limit.0))
}

fn derived_in(run: &Manifest, problem: &Problem) -> Option<Time> {
    let was_given = match Config::of(run) {
        Some(config) => config.limits.time_limit.is_some(),
        None => run
            .command
            .iter()
            .any(|arg| arg.starts_with("--time-limit")),
    };
    let is_same = run.problem(problem.name())?.fingerprint == problem.info.fingerprint;
    run.limits
        .get(problem.name())?
        .time
        .filter(|_| is_same && !was_given)
}

fn cached(
    problem: &Problem,
    package: &Package,
    timing: &Timing,
    executor: &Executor,
    control: &Control<'_>,
) -> Result<Time, RunError> {
    let inputs = Vec::from_iter(
        package
            .cases
            .iter()
            .flat_map(|case| case.input.as_deref())
            .map(files::digest),
    );
    let sources = Vec::from_iter(
        timing
            .submissions
            .iter()
            .map(|timed| (timed.submission.digest(), BTreeSet::from_iter(&timed.cases))),
    );
    let folder = cache::folder().join("time-limits");
    let path = folder.join(String::from(Digest::of(&(
        problem.info.judge,
        inputs,
        sources,
    ))));
    let record = fs_err::create_dir_all(&folder).and_then(|()| files::lock(&path));
    if let Some(limit) = files::read_text(&path)
        .ok()
        .and_then(|text| text.parse().ok())
    {
        return Ok(limit);
    }
    let limit = measure(problem, package, timing, executor, control)?;
    if let Err(error) =
        record.and_then(|mut record| record.set_len(0).and_then(|()| writeln!(record, "{limit}")))
    {
        control.warn(format!("the time limit is not kept: {error}"));
    }
    Ok(limit)
}

fn measure(
    problem: &Problem,
    package: &Package,
    timing: &Timing,
    executor: &Executor,
    control: &Control<'_>,
) -> Result<Time, RunError> {
    let refusal = |cause: String| RunError::NoTimeLimit {
        problem: problem.name().to_owned(),
        cause,
    };
    let solvers = Vec::from_iter(
        timing
            .submissions
            .iter()
            .map(|timed| Solver::submitted(timed.submission.clone())),
    );
    let quiet = &Control {
        progress: &|_| {},
        ..*control
    };
    control.working(format!("timing the submissions of {}", problem.name()));
    solvers
        .par_iter()
        .with_max_len(1)
        .try_for_each(|solver| solver.build(executor, quiet))?;
    let time = |case: usize, solver: &Solver| {
        let case = &package.cases[case];
        let instance = case.load(problem)?;
        let (judgement, trace) =
            solver.attempt(&instance, Conditions::new(problem.limits, control))?;
        match judgement.verdict {
            Verdict::TimeLimit => Err(refusal(format!(
                "{} is too slow on {}",
                solver.name(),
                case.name
            ))),
            _ => Ok(trace.cpu),
        }
    };
    let pairs = package.cases.iter().enumerate().flat_map(|(number, case)| {
        let timed = solvers.iter().zip(&timing.submissions);
        let timed = timed.filter(|(solver, timed)| {
            solver.unavailable().is_none() && timed.cases.contains(&case.name)
        });
        timed.map(move |(solver, _)| (number, solver))
    });
    let first_times = Vec::from_iter(pairs)
        .into_par_iter()
        .with_max_len(1)
        .map(|(case, solver)| Ok((time(case, solver)?, case, solver)));
    let mut first_times = first_times.collect::<Result<Vec<_>, RunError>>()?;
    first_times.sort_by_key(|&(time, ..)| Reverse(time));

    // The longest of many single times is mostly noise. So the slowest are timed again, one at a
    // time, until no other's first time is above the longest median.
    let mut slowest = None;
    for (first, case, solver) in first_times.into_iter().take(MOST_RETIMED) {
        if first <= slowest {
            break;
        }
        let again = (1..TIMINGS).map(|_| time(case, solver));
        let mut times = again.chain([Ok(first)]).collect::<Result<Vec<_>, _>>()?;
        times.sort();
        slowest = slowest.max(times[TIMINGS / 2]);
    }
    let slowest = slowest
        .ok_or_else(|| refusal("it has no accepted submission that builds here".to_owned()))?;
    let limit = (slowest.as_secs_f64() * timing.multiplier / timing.resolution)
        .ceil()
        .max(1.0)
        * timing.resolution;
    format!("{}ms", (limit * 1000.0).round())
        .parse()
        .map_err(|_| refusal("its multiplier is too large".to_owned()))
}
