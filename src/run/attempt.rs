//! One solver on one case: get its answer, and judge it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use gradebench_solvers::{Control, Progress};
use rustix::time::{ClockId, clock_gettime};
use signal_hook::consts::{SIGKILL, SIGTERM};

use super::entrant::Kind;
use super::{Entrant, RunError};
use crate::files;
use crate::model::{Limits, Size, Time, Verdict};
use crate::problem::{Assessment, Instance, Problem, ProblemError, SolveOptions};
use crate::process::{self, Fault, Job, Program, Sandbox};

/// A scheduler or a shutdown signals a job's processes one by one. A solver that is reached
/// first must not be blamed, so its verdict waits this long for our own signal.
const SHUTDOWN_SPREAD: Duration = Duration::from_millis(100);

pub(crate) struct Attempt {
    pub(crate) assessment: Assessment,
    /// None if the solver never ran, or handed nothing in.
    pub(crate) output: Option<Vec<u8>>,
    pub(crate) stderr: Vec<u8>,
    pub(super) cpu: Option<Duration>,
    pub(super) wall: Option<Duration>,
    pub(super) memory_kib: Option<u64>,
    /// Whether it missed the time limit by so little that a quieter machine might have done.
    pub(super) narrow_miss: bool,
}

impl From<Assessment> for Attempt {
    fn from(assessment: Assessment) -> Self {
        let (output, stderr, cpu, wall, memory_kib) = Default::default();
        Self {
            assessment,
            output,
            stderr,
            cpu,
            wall,
            memory_kib,
            narrow_miss: false,
        }
    }
}

/// The conditions of one attempt.
pub(super) struct Trial<'a> {
    pub(super) problem: &'a dyn Problem,
    pub(super) instance: &'a dyn Instance,
    pub(super) limits: Limits,
    pub(super) sandbox: Option<&'a Sandbox>,
    pub(super) control: &'a Control<'a>,
}

impl Trial<'_> {
    /// `position` picks the file among handed-in answers.
    pub(super) fn attempt(&self, entrant: &Entrant, position: u64) -> Result<Attempt, RunError> {
        let attempt = match &entrant.kind {
            Kind::Builtin(options) => match self.problem.reference() {
                // It is the problem's own program, as trusted as its checker.
                Some(program) => self.run(program, None),
                None => self.solve(options),
            },
            Kind::Command(program) => self.run(program, self.sandbox),
            Kind::Submission(_, built) => match built.get().expect("it was built beforehand") {
                Ok(built) => self.run(&built.program, self.sandbox),
                Err(words) => {
                    let assessment = self.failure(Verdict::CompileError, words.clone());
                    Ok(Attempt {
                        stderr: words.clone().into_bytes(),
                        ..assessment.into()
                    })
                }
            },
            Kind::Answers(_) => self.read(entrant.answer(position)),
        };
        // What an interrupt cut short is not the solver's result.
        if (self.control.stop)() {
            Err(RunError::Interrupted)
        } else {
            attempt
        }
    }

    fn failure(&self, verdict: Verdict, message: String) -> Assessment {
        Assessment::failure(verdict, self.problem.facts().info.objective, message)
    }

    fn check(&self, output: &[u8]) -> Result<Assessment, ProblemError> {
        self.instance
            .check(output)
            .or_else(ProblemError::into_assessment)
    }

    fn run(&self, program: &Program, sandbox: Option<&Sandbox>) -> Result<Attempt, RunError> {
        let stdin = self.instance.text();
        let outcome = process::run(&Job {
            program,
            stdin,
            limits: self.limits,
            sandbox,
            folder: None,
            files: &[],
        })?;
        if outcome.fault.as_ref().is_some_and(may_be_shutdown) {
            std::thread::sleep(SHUTDOWN_SPREAD);
        }
        let assessment = match &outcome.fault {
            None => self.check(&outcome.stdout)?,
            Some(fault) => {
                let verdict = match fault {
                    Fault::Time { .. } | Fault::Wall { .. } => Verdict::TimeLimit,
                    Fault::Memory { .. } => Verdict::MemoryLimit,
                    Fault::Output { .. } => Verdict::OutputLimit,
                    _ => Verdict::RuntimeError,
                };
                let advice = fault.flag().map(|flag| format!("; {flag} raises it"));
                self.failure(verdict, format!("{fault}{}", advice.unwrap_or_default()))
            }
        };
        Ok(Attempt {
            assessment,
            narrow_miss: outcome.fault.is_some_and(|fault| fault.is_narrow()),
            output: Some(outcome.stdout),
            stderr: outcome.stderr,
            cpu: Some(outcome.cpu),
            wall: Some(outcome.wall),
            memory_kib: Some(outcome.memory_kib),
        })
    }

    /// Runs the built-in solver on this thread, whose CPU clock is its deadline.
    fn solve(&self, options: &SolveOptions) -> Result<Attempt, RunError> {
        let limit = options
            .time_limit
            .map_or(self.limits.time, |own| own.0.min(self.limits.time));
        let (wall_start, cpu_start) = (Instant::now(), thread_cpu());
        // The wall clock is cheaper to read, and never behind.
        let is_late = || wall_start.elapsed() >= limit && thread_cpu() - cpu_start >= limit;
        let stop = || (self.control.stop)() || is_late();
        let quiet = |news: Progress<'_>| {
            if let Progress::Warning(_) = news {
                (self.control.progress)(news);
            }
        };
        let mut control = Control::default();
        (control.stop, control.progress) = (&stop, &quiet);

        let mut output = Vec::new();
        let solved = catch_unwind(AssertUnwindSafe(|| {
            self.instance.solve(options, &control, &mut output)
        }));
        let (cpu, wall) = (thread_cpu() - cpu_start, wall_start.elapsed());
        let assessment = match solved {
            Ok(Ok(measures)) => {
                let mut assessment = self.check(&output)?;
                assessment.measures.extend(measures);
                assessment
            }
            Ok(Err(ProblemError::Stopped)) => {
                let words = format!(
                    "no answer within the limit of {}; --time-limit raises it",
                    Time(limit)
                );
                self.failure(Verdict::TimeLimit, words)
            }
            Ok(Err(ProblemError::Unsupported(cause))) => self.failure(Verdict::RuntimeError, cause),
            Ok(Err(error)) => error.into_assessment()?,
            Err(panic) => {
                let words = panic.downcast_ref::<String>().map(String::as_str);
                let words = words
                    .or(panic.downcast_ref::<&str>().copied())
                    .unwrap_or_default();
                self.failure(
                    Verdict::RuntimeError,
                    format!("the solver panicked: {words}"),
                )
            }
        };
        Ok(Attempt {
            output: Some(output),
            cpu: Some(cpu),
            wall: Some(wall),
            ..assessment.into()
        })
    }

    fn read(&self, file: Option<&Path>) -> Result<Attempt, RunError> {
        let Some(file) = file else {
            return Ok(self
                .failure(Verdict::Missing, "no output file was handed in".to_owned())
                .into());
        };
        let (size, limit) = (
            file.metadata().map_or(0, |found| found.len()),
            self.limits.output,
        );
        if size > limit {
            let limit = Size(limit);
            let words = format!(
                "the file has {size} bytes, over the limit of {limit}; --output-limit raises it"
            );
            return Ok(self.failure(Verdict::OutputLimit, words).into());
        }

        Ok(match files::read(file) {
            Ok(output) => {
                let assessment = self.check(&output)?;
                Attempt {
                    output: Some(output),
                    ..assessment.into()
                }
            }
            Err(error) => self.failure(Verdict::Missing, error.to_string()).into(),
        })
    }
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

fn thread_cpu() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime)
        .try_into()
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::problem::{Measures, Registry};

    struct Trap;

    impl Instance for Trap {
        fn text(&self) -> &[u8] {
            b""
        }

        fn validate(&self) -> Result<(), ProblemError> {
            Ok(())
        }

        fn check(&self, _: &[u8]) -> Result<Assessment, ProblemError> {
            Err(ProblemError::Judge("there was nothing to check".to_owned()))
        }

        fn solve(
            &self,
            _: &SolveOptions,
            _: &Control<'_>,
            _: &mut dyn Write,
        ) -> Result<Measures, ProblemError> {
            panic!("index {} is out of range", 7)
        }
    }

    #[test]
    fn a_builtin_solver_that_panics_gets_a_runtime_error() {
        let problem = Registry::new().open("jigsaw", Path::new("")).unwrap();
        let trial = Trial {
            problem: problem.as_ref(),
            instance: &Trap,
            limits: problem.facts().limits,
            sandbox: None,
            control: &Control::default(),
        };
        let assessment = trial.attempt(&Entrant::builtin(), 0).unwrap().assessment;
        assert_eq!(
            (assessment.verdict, assessment.score),
            (Verdict::RuntimeError, Some(0.0))
        );
        assert_eq!(
            assessment.message,
            "the solver panicked: index 7 is out of range"
        );
    }
}
