//! One solver in a judge's hands, and what it leaves behind.

use std::panic::{AssertUnwindSafe, catch_unwind};

use std::time::Duration;

use signal_hook::consts::{SIGKILL, SIGTERM};

use super::timer::ThreadTimer;
use super::{Flags, Instance, ProblemError, Reference, reference};
use crate::executor::Executable;
use crate::model::{Control, Judgement, Limits, Measures, Progress, Time, Verdict};
use crate::process::{Fault, Job, Outcome};

/// A scheduler or a shutdown signals a job's processes one by one. A solver that is reached
/// first must not be blamed, so its verdict waits this long for our own signal.
const SHUTDOWN_SPREAD: Duration = Duration::from_millis(100);

/// A program may wait this long for its processor on an idle machine too.
const WAKE_UP: Duration = Duration::from_micros(500);
/// The longest name or value of a `[DATA]` line.
const MAX_DATA_BYTES: usize = 100;

/// A solver that runs on the calling thread, and writes its answer. It is asked to stop at its
/// time limit through the [`Control`].
pub(crate) type Function = dyn Fn(&Instance<'_>, &Control<'_>, &mut Vec<u8>) -> Result<Measures, ProblemError>
    + Send
    + Sync;

#[derive(Clone, Copy)]
pub(crate) enum Solver<'a> {
    Function(&'a Function),
    Program(&'a Executable),
    /// The problem's own.
    Reference(&'a Flags),
    /// An output that was handed in.
    Output(&'a [u8]),
}

/// All that is kept of an attempt besides its judgement.
#[derive(Clone, Default)]
pub(crate) struct Trace {
    /// None if the solver never ran, or handed nothing in.
    pub(crate) output: Option<Vec<u8>>,
    pub(crate) stderr: Vec<u8>,
    /// Of several passes, the most that one took.
    pub(crate) cpu: Option<Duration>,
    pub(crate) wall: Option<Duration>,
    pub(crate) memory_kib: Option<u64>,
    /// The part of `wall` in which other work kept it from a processor.
    pub(crate) waited: Duration,
    /// Whether it missed the time limit by so little that a quieter machine might have done.
    pub(crate) narrow_miss: bool,
    /// Files that the solver left in its working folder.
    pub(crate) left_files: Vec<String>,
    /// Whether it talked to an interactor, and what they said if that was written down.
    pub(crate) conversed: bool,
    pub(crate) log: Option<Vec<u8>>,
    /// The extension and content of the picture that a checker drew.
    pub(crate) picture: Option<(String, Vec<u8>)>,
    pub(super) measures: Measures,
}

#[derive(Clone, Copy)]
pub(crate) struct Conditions<'a> {
    pub(crate) limits: Limits,
    pub(crate) control: &'a Control<'a>,
    /// Whether a dialogue is written down, which slows it.
    pub(crate) transcript: bool,
    /// Which attempt at the case this is, from 1.
    pub(crate) number: u32,
    /// The one processor that the solver may use.
    pub(crate) cpu: Option<usize>,
    /// Exit codes besides 0 that are no failure.
    pub(crate) allowed_exits: &'a [u8],
}

impl Trace {
    /// Whether other work kept it waiting for long enough to spoil its time.
    pub(crate) fn is_disturbed(&self) -> bool {
        self.waited > WAKE_UP + self.wall.unwrap_or_default() / 20
    }
}

impl<'a> Conditions<'a> {
    pub(crate) fn new(limits: Limits, control: &'a Control<'a>) -> Self {
        Self {
            limits,
            control,
            transcript: false,
            number: 1,
            cpu: None,
            allowed_exits: &[],
        }
    }
}

pub(crate) struct Attempt<'a> {
    solver: Solver<'a>,
    pub(super) conditions: Conditions<'a>,
    pub(crate) trace: Trace,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(solver: Solver<'a>, conditions: Conditions<'a>) -> Self {
        Self {
            solver,
            conditions,
            trace: Trace::default(),
        }
    }

    /// Runs the solver on `input`. Its output is then in the trace, unless this gives its failure.
    pub(crate) fn run(
        &mut self,
        instance: &Instance<'_>,
        input: &[u8],
    ) -> Result<Option<Judgement>, ProblemError> {
        match (self.solver, &instance.problem.reference) {
            (Solver::Output(output), _) => {
                self.trace.output = Some(output.to_vec());
                Ok(None)
            }
            (Solver::Reference(flags), Some(Reference::InProcess(solver))) => self
                .solve(self.time_limit(flags)?, |control, output| {
                    solver.solve(instance, flags, control, output)
                }),
            (Solver::Function(function), _) => {
                let limits = self.conditions.limits;
                let failure = self.solve(limits.time, |control, output| {
                    function(instance, control, output)
                })?;
                // Nothing can end it at a limit, so it is held to them afterwards.
                let used = self.trace.cpu.unwrap_or_default();
                let written = self.trace.output.as_ref().map_or(0, Vec::len) as u64;
                Ok(failure.or_else(|| match () {
                    () if used > limits.time => Some(self.failure(&Fault::Time {
                        used,
                        limit: limits.time,
                    })),
                    () if written > limits.output => Some(self.failure(&Fault::Output {
                        written,
                        limit: limits.output,
                    })),
                    () => None,
                }))
            }
            _ => {
                // `--input-file` says how the solvers read, and not how the problem's own does.
                let settings = match self.solver {
                    Solver::Reference(_) => &instance.problem.settings,
                    _ => &instance.settings,
                };
                let outcome = self.with_job(instance, |job| {
                    settings.named_files.run(&Job {
                        stdin: input,
                        ..*job
                    })
                })?;
                Ok(self.record(outcome))
            }
        }
    }

    /// Hands `start` the job that runs the solver, for a judge that connects it to a program.
    pub(super) fn with_job<T>(
        &self,
        instance: &Instance<'_>,
        start: impl FnOnce(&Job<'_>) -> Result<T, ProblemError>,
    ) -> Result<T, ProblemError> {
        let mut limits = self.conditions.limits;
        let executable = match (self.solver, &instance.problem.reference) {
            (Solver::Program(executable), _) => executable,
            (Solver::Reference(flags), Some(Reference::Program { tool, .. })) => {
                limits.time = self.time_limit(flags)?;
                &reference::built(tool)?.executable
            }
            _ => {
                let message = format!(
                    "{} talks to a running program, and cannot judge an output",
                    instance.problem.name()
                );
                return Err(ProblemError::Unsupported(message));
            }
        };
        let settings = &instance.settings;
        let with_args =
            (!settings.solver_args.is_empty()).then(|| executable.with(&settings.solver_args));
        let files = &[executable.working_files(), settings.files.clone()].concat();
        start(&Job {
            files,
            cpu: self.conditions.cpu,
            ..with_args.as_ref().unwrap_or(executable).job(limits)
        })
    }

    /// Takes in one run of the solver, and gives its failure if it had one.
    pub(super) fn record(&mut self, outcome: Outcome) -> Option<Judgement> {
        let trace = &mut self.trace;
        trace.cpu = trace.cpu.max(Some(outcome.cpu));
        trace.wall = trace.wall.max(Some(outcome.wall));
        trace.memory_kib = trace.memory_kib.max(Some(outcome.memory_kib));
        // The threads of a solver on one processor also wait for each other, while it uses that one.
        trace.waited += match self.conditions.cpu {
            Some(_) => outcome.waited.min(outcome.wall.saturating_sub(outcome.cpu)),
            None => outcome.waited.min(outcome.wall),
        };
        trace.output = Some(outcome.stdout);
        trace.stderr.extend(outcome.stderr);
        trace.left_files = outcome.left_files;
        for (name, value) in outcome.data_lines.iter().filter_map(|line| data(line)) {
            let column = format!("data_{name}");
            trace.measures.retain(|(known, _)| *known != column);
            trace.measures.push((column.into(), value.to_owned()));
        }
        let mut allowed = self
            .conditions
            .allowed_exits
            .iter()
            .map(|&code| Fault::Exit(code.into()));
        let fault = outcome
            .fault
            .filter(|fault| !allowed.any(|exit| exit == *fault))?;
        if may_be_shutdown(&fault) {
            std::thread::sleep(SHUTDOWN_SPREAD);
        }
        Some(self.failure(&fault))
    }

    fn failure(&mut self, fault: &Fault) -> Judgement {
        self.trace.narrow_miss = fault.is_narrow();
        let verdict = match fault {
            Fault::Time { .. } | Fault::Wall { .. } => Verdict::TimeLimit,
            Fault::Memory { .. } => Verdict::MemoryLimit,
            Fault::Output { .. } => Verdict::OutputLimit,
            Fault::Withheld(_) => Verdict::JudgeError,
            _ => Verdict::RuntimeError,
        };
        match fault {
            // SAT solvers end with these.
            Fault::Exit(code @ (10 | 20)) => Judgement {
                feedback: Some(fault.to_string()),
                ..Judgement::new(
                    verdict,
                    format!("{fault}; if that is no failure, add --allow-exit {code}"),
                )
            },
            _ => over_limit(verdict, fault.to_string(), fault.flag()),
        }
    }

    fn time_limit(&self, flags: &Flags) -> Result<Duration, ProblemError> {
        Ok(flags
            .time_limit()?
            .map_or(self.conditions.limits.time, |own| {
                own.0.min(self.conditions.limits.time)
            }))
    }

    /// Runs `solver` on this thread, whose CPU clock is its deadline.
    fn solve(
        &mut self,
        limit: Duration,
        solver: impl FnOnce(&Control<'_>, &mut Vec<u8>) -> Result<Measures, ProblemError>,
    ) -> Result<Option<Judgement>, ProblemError> {
        let stopwatch = ThreadTimer::start();
        let control = Control {
            threads: 1,
            stop: &|| self.conditions.control.is_stopped() || stopwatch.has_used(limit),
            progress: &|news| {
                if let Progress::Warning(_) = news {
                    (self.conditions.control.progress)(news);
                }
            },
        };
        let mut output = Vec::new();
        let solved = catch_unwind(AssertUnwindSafe(|| solver(&control, &mut output)));
        let (cpu, wall) = stopwatch.read();
        (self.trace.cpu, self.trace.wall) = (Some(cpu), Some(wall));
        self.trace.waited = wall.saturating_sub(cpu);
        self.trace.output = Some(output);
        Ok(Some(match solved {
            Ok(Ok(measures)) => {
                self.trace.measures = measures;
                return Ok(None);
            }
            Ok(Err(ProblemError::Stopped)) => {
                let message = format!("no answer within the limit of {}", Time(limit));
                over_limit(Verdict::TimeLimit, message, Some("--time-limit"))
            }
            Ok(Err(ProblemError::Unsupported(cause))) => {
                Judgement::new(Verdict::RuntimeError, cause)
            }
            Ok(Err(error)) => return Err(error),
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str);
                let message = message
                    .or(panic.downcast_ref::<&str>().copied())
                    .unwrap_or_default();
                Judgement::new(
                    Verdict::RuntimeError,
                    format!("the solver panicked: {message}"),
                )
            }
        }))
    }
}

/// A failure, with the flag that raises its limit: that is advice for the jury alone.
fn over_limit(verdict: Verdict, message: String, flag: Option<&str>) -> Judgement {
    match flag {
        Some(flag) => Judgement {
            feedback: Some(message.clone()),
            ..Judgement::new(verdict, format!("{message}; raise it with {flag}"))
        },
        None => Judgement::new(verdict, message),
    }
}

/// The name and value in `[DATA] name = value`.
fn data(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix("[DATA]")?.split_once('=')?;
    let (name, value) = (name.trim(), value.trim());
    let is_name = !name.is_empty()
        && name
            .chars()
            .all(|letter| letter.is_alphanumeric() || "_-.".contains(letter));
    (is_name && name.len().max(value.len()) <= MAX_DATA_BYTES).then_some((name, value))
}

/// Whether whoever ended the program may be about to end us too.
fn may_be_shutdown(fault: &Fault) -> bool {
    match *fault {
        Fault::Signal(signal) => signal == SIGTERM || signal == SIGKILL,
        // As shells and Java report it.
        Fault::Exit(code) => code == 128 + SIGTERM || code == 128 + SIGKILL,
        Fault::LauncherKilled => true,
        _ => false,
    }
}
