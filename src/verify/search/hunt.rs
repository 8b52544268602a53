//! Hunting for cases that catch the wrong submissions which a dataset lets through.
//!
//! The submissions take turns, by the time spent on each. For a wrong one the hunt goes from small
//! inputs to large, and then shrinks what it finds. For a slow one it climbs.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::climb::Climb;
use super::script::Commands;
use super::space::{Point, Space};
use crate::dataset::{PinnedCase, Series};
use crate::model::{Control, Expectation, Params, Verdict};
use crate::plain;
use crate::problem::{Conditions, DynGenerator, Instance, ProblemError, Script};
use crate::run::{RunError, Solver};
use crate::verify::{Findings, Jury};

/// A slow submission is caught only by an input that takes it this many times the limit.
const TIME_MARGIN: f64 = 1.5;
/// Tries without a smaller catch, before one is taken to be the smallest.
const SHRINK_TRIES: u64 = 120;
/// Tries in which the hunt reaches the top of the ladder.
const WIDENING_TRIES: f64 = 60.0;

/// What a hunt found.
#[derive(Default)]
pub(crate) struct Hunted {
    /// The tables to add to the spec, or the lines to add to the package.
    pub(crate) additions: String,
    /// The submissions that nothing caught, and how many inputs each was tried on.
    pub(crate) missed: Vec<(String, u64)>,
}

struct Target<'a> {
    solver: &'a Solver,
    expected: &'a Expectation,
    spent: Duration,
    tried: u64,
    climb: Climb,
    found: Option<Found>,
}

struct Found {
    point: Point,
    verdict: Verdict,
    bytes: usize,
    /// Whether it makes another submission fail otherwise than is expected of that.
    upsets_others: bool,
    /// The target's count of tries at the time.
    at: u64,
}

struct Hunt<'a> {
    jury: &'a Jury,
    /// New cases join its group, and take its limits and validator's arguments.
    home: &'a Series,
    /// A package's, where the problem has no generator of its own.
    commands: Option<&'a Commands<'a>>,
    space: Space<'a>,
    targets: Mutex<(Vec<Target<'a>>, ChaCha8Rng)>,
    control: &'a Control<'a>,
}

impl Jury {
    fn script(&self) -> Option<&dyn Script> {
        let script = self.problem().package.as_ref()?.script.as_deref();
        script.filter(|script| !script.commands().is_empty())
    }

    /// Fails if nothing could make the inputs for a hunt.
    pub(crate) fn require_generator(&self) -> Result<(), ProblemError> {
        match self.script() {
            Some(_) => Ok(()),
            None => self.problem().generator().map(drop),
        }
    }

    /// Looks for up to `time` for cases that catch the survivors among `findings`. Tables name
    /// the problem as the file `spec` would.
    pub(crate) fn hunt(
        &self,
        findings: &Findings,
        time: Duration,
        spec: &Path,
        control: &Control<'_>,
    ) -> Result<Hunted, RunError> {
        let survivors = self.submissions();
        let survivors = survivors.filter(|&(number, ..)| findings.submissions[number].survives);
        let targets = Vec::from_iter(survivors.map(|(_, solver, expected)| Target {
            solver,
            expected,
            spent: Duration::ZERO,
            tried: 0,
            climb: Climb::default(),
            found: None,
        }));
        let all = Vec::from_iter(self.grading.plan.series().map(|(_, series)| series));
        let is_public = |series: &Series| {
            let mut of_group = all.iter().filter(|other| other.group == series.group);
            of_group.any(|other| other.keys.public == Some(true))
        };
        let hidden = all.iter().rev().find(|series| !is_public(series));
        let home = hidden.unwrap_or(&all[0]);
        let known = all.iter().map(|series| series.params.clone());
        let known = known.filter(|params| !params.is_empty()).collect();
        let commands = self.script().map(Commands::of);
        let (generator, known, settings): (&dyn DynGenerator, _, _) = match &commands {
            Some(commands) => {
                let last = home.case(home.len() - 1);
                (
                    commands,
                    commands.known.clone(),
                    home.settings(&last).clone(),
                )
            }
            None => (self.problem().generator()?, known, home.settings.clone()),
        };
        let hunt = Hunt {
            jury: self,
            home,
            commands: commands.as_ref(),
            space: Space::new(self.problem(), generator, settings, &Params::new(), known)?,
            targets: Mutex::new((targets, ChaCha8Rng::seed_from_u64(self.grading.plan.len()))),
            control,
        };
        let start = Instant::now();
        super::repeat(control, || Ok(start.elapsed() < time && hunt.step()?))?;

        // A case counts for points only in a group that has them.
        let group = hidden.filter(|_| self.grading.has_points());
        let group = group.map_or("hunted", |series| &series.group);
        let (targets, _) = &mut *crate::lock(&hunt.targets);
        let (mut hunted, mut cases) = (Hunted::default(), Vec::<(String, Vec<String>)>::new());
        for target in targets.drain(..) {
            let name = plain::line(target.solver.name()).into_owned();
            let Some(Found { point, verdict, .. }) = target.found else {
                hunted.missed.push((name, target.tried));
                continue;
            };
            let case = match hunt.line(&point) {
                Some(line) => line + "\n",
                None => PinnedCase::beside(home, group, point.params, point.seed).table(spec),
            };
            let caught = format!("{name} ({verdict})");
            match cases.iter_mut().find(|(known, _)| *known == case) {
                Some((_, names)) => names.push(caught),
                None => cases.push((case, vec![caught])),
            }
        }
        hunted.additions = match self.script() {
            // Not every format has comments, so these stand apart from the lines.
            Some(script) if !cases.is_empty() => {
                let names = Vec::from_iter(cases.iter().flat_map(|(_, names)| names.clone()));
                let lines = String::from_iter(cases.into_iter().map(|(line, _)| line));
                format!(
                    "To catch {}, add to {}:\n{lines}",
                    names.join(" and "),
                    script.place()
                )
            }
            _ => {
                let tables = cases
                    .iter()
                    .map(|(table, names)| format!("# Catches {}.\n{table}", names.join(" and ")));
                Vec::from_iter(tables).join("\n")
            }
        };
        Ok(hunted)
    }
}

impl Found {
    /// The less, the better.
    fn cost(&self) -> (bool, usize) {
        (self.upsets_others, self.bytes)
    }
}

impl Target<'_> {
    fn is_open(&self) -> bool {
        self.found.as_ref().is_none_or(|found| {
            // A smaller input would take a slow submission less long.
            let may_improve = found.verdict != Verdict::TimeLimit || found.upsets_others;
            may_improve && self.tried - found.at < SHRINK_TRIES
        })
    }

    fn next(&mut self, space: &Space<'_>, random: &mut impl Rng) -> Point {
        self.tried += 1;
        let reach = (self.tried as f64 / WIDENING_TRIES).min(1.0);
        let rung = (random.random::<f64>() * reach * space.ladder.len() as f64) as usize;
        let known = space.known.choose(random);
        let start = match (&self.found, known) {
            (Some(found), _) if random.random_bool(0.7) => &found.point.params,
            // One that is partly right may be so by its time.
            _ if self.expected.is_too_slow()
                || self.expected.is_partial() && self.tried.is_multiple_of(4) =>
            {
                return self.climb.next(space, random);
            }
            (None, Some(known)) if random.random_bool(0.15) => known,
            _ => &space.ladder[rung.min(space.ladder.len() - 1)],
        };
        space.near(start, random)
    }
}

impl Hunt<'_> {
    /// The line by which a package would get this input.
    fn line(&self, point: &Point) -> Option<String> {
        let commands = self.commands?;
        Some(
            commands
                .script
                .line(&commands.command(&point.params), point.seed),
        )
    }

    /// Tries one input on one submission, unless none is left to hunt.
    fn step(&self) -> Result<bool, RunError> {
        let mut state = crate::lock(&self.targets);
        let (targets, random) = &mut *state;
        let left = targets.iter().filter(|it| it.found.is_none()).count();
        (self.control).working(format!(
            "hunting: {} left",
            plain::counted(left as u64, "submission")
        ));
        let open = targets
            .iter_mut()
            .enumerate()
            .filter(|(_, it)| it.is_open());
        let Some((place, target)) = open.min_by_key(|(_, target)| target.spent) else {
            return Ok(false);
        };
        let point = target.next(&self.space, random);
        let (solver, expected) = (target.solver, target.expected);
        let best = target.found.as_ref().map(Found::cost);
        let tried = target.tried;
        drop(state);

        let start = Instant::now();
        let instance = self.space.load(&point)?;
        let could_win = |it: &Instance<'_>| best.is_none_or(|best| (false, it.text().len()) < best);
        let (mut passed_in, mut found) = (None, None);
        if let Some(instance) = instance.filter(could_win) {
            let (verdict, time) = self.attempt(solver, &instance, TIME_MARGIN)?;
            passed_in = (verdict == Verdict::Accepted).then_some((instance.text().len(), time));
            if expected.is_shown_by(verdict) && self.accepted_pass(&instance, &point)? {
                found = Some(Found {
                    point: point.clone(),
                    verdict,
                    bytes: instance.text().len(),
                    upsets_others: self.upsets_others(solver, &instance)?,
                    at: tried,
                });
            }
        }

        let target = &mut crate::lock(&self.targets).0[place];
        target.spent += start.elapsed();
        if let Some((bytes, time)) = passed_in {
            target.climb.see(point, bytes, time);
        }
        let known = target.found.take().into_iter();
        target.found = known.chain(found).min_by_key(Found::cost);
        Ok(true)
    }

    fn upsets_others(&self, caught: &Solver, instance: &Instance<'_>) -> Result<bool, RunError> {
        for (_, solver, expected) in self.jury.submissions() {
            let is_other = solver.name() != caught.name() && expected.must_fail();
            // To time out is the dearest failure to wait for, and theirs to have.
            if is_other && !expected.permits(Verdict::TimeLimit) {
                let (verdict, _) = self.attempt(solver, instance, 1.0 / TIME_MARGIN)?;
                if !expected.permits(verdict) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// With `stretch` times the time limit.
    fn attempt(
        &self,
        solver: &Solver,
        instance: &Instance<'_>,
        stretch: f64,
    ) -> Result<(Verdict, Duration), RunError> {
        let grading = &self.jury.grading;
        let mut limits = grading.limits(self.home, solver.is_slow(instance.problem));
        limits.time = limits.time.mul_f64(stretch);
        let conditions = Conditions::new(limits, self.control);
        let (judgement, trace) = solver.attempt(instance, conditions)?;
        Ok((judgement.verdict, trace.cpu.unwrap_or_default()))
    }

    /// Whether the accepted submissions all pass it with time to spare. Without any, the
    /// reference solver stands in.
    fn accepted_pass(&self, instance: &Instance<'_>, point: &Point) -> Result<bool, RunError> {
        let accepted = self.jury.submissions().filter(|(.., it)| it.is_accepted());
        let mut accepted = Vec::from_iter(accepted.map(|(_, solver, _)| solver));
        let reference = Solver::builtin();
        if accepted.is_empty() && instance.problem.reference.is_some() {
            accepted.push(&reference);
        }
        for solver in accepted {
            match self.attempt(solver, instance, 1.0 / TIME_MARGIN)?.0 {
                Verdict::Accepted => continue,
                Verdict::TimeLimit | Verdict::JudgeError => {}
                verdict => {
                    let case = PinnedCase::beside(self.home, "", point.params.clone(), point.seed);
                    let (name, args) = (
                        solver.name(),
                        self.line(point).unwrap_or_else(|| case.gen_args()),
                    );
                    (self.control).warn(format!("{name} gets {verdict} on a valid input: {args}"));
                }
            }
            return Ok(false);
        }
        Ok(true)
    }
}
