//! The judge that connects one or more processes of a solver to a manager by named pipes, as CMS's
//! communication tasks do.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use signal_hook::consts::SIGPIPE;

use super::Judge;
use crate::executor::{self, Tool};
use crate::model::{Judgement, Verdict};
use crate::problem::{Attempt, Instance, ProblemError};
use crate::process::{Fault, Job, Outcome, Scratch};

/// How often a side that waits to open a pipe is told that the other side has ended.
const WAKING_INTERVAL: Duration = Duration::from_millis(2);

/// A process's pipes, in the order of the manager's arguments.
const PIPES: [&str; 2] = ["to_manager", "from_manager"];

pub(crate) struct Communication {
    /// It gets the input both on standard input and in `input_file`.
    pub(crate) manager: Tool,
    pub(crate) input_file: String,
    pub(crate) processes: usize,
    /// Whether the pipes are the solver's standard streams, and not its first two arguments.
    pub(crate) uses_streams: bool,
    /// Understands what the manager printed.
    pub(crate) read: fn(&Tool, Outcome) -> Result<Judgement, ProblemError>,
}

/// One process of the solver.
struct Seat {
    folder: Scratch,
    /// The manager's own links to the pipes in `folder`. The solver could turn a name there into
    /// a link to any file, which the manager would then open.
    pipes: [PathBuf; 2],
}

impl Seat {
    fn new(number: usize, managers: &Path) -> Result<Self, ProblemError> {
        let (folder, pipes) = (
            Scratch::new()?,
            PIPES.map(|name| managers.join(format!("{name}{number}"))),
        );
        for (name, pipe) in PIPES.iter().zip(&pipes) {
            make_pipe(pipe)?;
            fs_err::hard_link(pipe, folder.path().join(name))?;
        }
        Ok(Self { folder, pipes })
    }

    /// Opening a pipe waits for its other end, which never comes if that side has ended.
    fn wake(&self) {
        for pipe in &self.pipes {
            drop(rustix::fs::open(
                pipe,
                OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC,
                Mode::empty(),
            ));
        }
    }
}

/// rustix has no `mkfifo` on macOS.
fn make_pipe(path: &Path) -> std::io::Result<()> {
    let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: the pointer is to a string that ends in NUL and outlives the call.
    match unsafe { libc::mkfifo(path.as_ptr(), 0o600) } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error()),
    }
}

fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Communication {
    fn run_solver(
        &self,
        job: &Job<'_>,
        seat: &Seat,
        number: usize,
    ) -> Result<Outcome, ProblemError> {
        let mut program = job.program.clone();
        let [to_manager, from_manager] = PIPES;
        if self.uses_streams {
            let script = format!(r#"exec "$@" <{from_manager} >{to_manager}"#);
            program
                .argv
                .splice(..0, ["/bin/sh", "-c", &script, "sh"].map(OsString::from));
        } else {
            program
                .argv
                .extend([from_manager, to_manager].map(OsString::from));
        }
        program
            .argv
            .extend((self.processes > 1).then(|| number.to_string().into()));
        Ok(executor::run(&Job {
            program: &program,
            folder: Some(seat.folder.path()),
            ..*job
        })?)
    }

    /// What the manager did, and each of the solver's processes.
    fn run(&self, input: &[u8], job: &Job<'_>) -> Result<(Outcome, Vec<Outcome>), ProblemError> {
        let folder = Scratch::new()?;
        fs_err::write(folder.path().join(&self.input_file), input)?;
        let seats = (0..self.processes).map(|number| Seat::new(number, folder.path()));
        let seats = seats.collect::<Result<Vec<_>, _>>()?;
        let mut manager = self.manager.with(seats.iter().flat_map(|seat| &seat.pipes));
        // It must outlast a solver that waits until its own limit.
        manager.limits.time += job.limits.time * self.processes as u32;
        thread::scope(|scope| {
            let manager = scope.spawn(|| manager.run(input, Some(folder.path()), &[]));
            let start = |(number, seat)| scope.spawn(move || self.run_solver(job, seat, number));
            let solvers = Vec::from_iter(seats.iter().enumerate().map(start));
            while !(manager.is_finished() && solvers.iter().all(ScopedJoinHandle::is_finished)) {
                thread::sleep(WAKING_INTERVAL);
                for (seat, solver) in seats.iter().zip(&solvers) {
                    if manager.is_finished() != solver.is_finished() {
                        seat.wake();
                    }
                }
            }
            Ok((
                joined(manager)?,
                solvers.into_iter().map(joined).collect::<Result<_, _>>()?,
            ))
        })
    }
}

impl Judge for Communication {
    fn judge(
        &self,
        instance: &Instance<'_>,
        attempt: &mut Attempt<'_>,
    ) -> Result<Judgement, ProblemError> {
        let (manager, solvers) =
            attempt.with_job(instance, |job| self.run(instance.text(), job))?;
        // A manager dies of SIGPIPE only where the solver has stopped listening.
        let judgement = match manager.fault {
            Some(Fault::Signal(SIGPIPE)) => Ok(Judgement::new(
                Verdict::WrongAnswer,
                "the solver ended before the manager was done",
            )),
            _ => (self.read)(&self.manager, manager),
        };
        let is_rejected = judgement
            .as_ref()
            .is_ok_and(|it| it.verdict == Verdict::WrongAnswer);
        let mut failure = None;
        for mut outcome in solvers {
            // So does a solver that writes on after the manager has given up on it.
            outcome
                .fault
                .take_if(|fault| is_rejected && *fault == Fault::Signal(SIGPIPE));
            failure = failure.or(attempt.record(outcome));
        }
        failure.map_or(judgement, Ok)
    }

    fn takes_answer(&self) -> bool {
        false
    }
}
