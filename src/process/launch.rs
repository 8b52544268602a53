//! Hands jobs to launchers, and keeps the machine's faults out of their outcomes.
//!
//! A full disk, a failed fork or a killed launcher may be the doing of this program, of another
//! that ran beside it, or of the machine. So a job that met one is run again with nothing beside
//! it. If it meets it again, it is to blame only where the machine is sound without it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufReader};
use std::os::fd::BorrowedFd;
use std::os::unix::fs::FileExt;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, RwLock};
use std::thread;

use super::client;
use super::error::ProcessError;
use super::fault::{Fault, Withheld};
use super::job::{Job, Outcome};
use super::wire::{self, Course, Link, Reply, Report, Request, Role};
use super::{backend, diagnosis, environment, folder};
use crate::lock;
use crate::model::MIB;

/// Input and output larger than this give their memory back after the job.
const KEPT_BYTES: usize = 1 << 20;
/// With less room on the scratch disk, a solver is not to blame for filling it.
const SOLVER_ROOM: u64 = 4 * MIB;
/// Nor is a job with a folder of its own, such as a build.
const BUILD_ROOM: u64 = 128 * MIB;
/// With room for fewer threads or processes, a program is not to blame for running out of them.
const TASK_ROOM: usize = 64;
/// How a shell exits when it may not execute a file.
const CANNOT_EXECUTE: i32 = 126;

/// A launcher keeps to the kind of its first job: sandboxed or not, and on which CPU.
type Kind = (bool, Option<usize>);

static IDLE: Mutex<BTreeMap<Kind, Vec<Link>>> = Mutex::new(BTreeMap::new());
/// How often the scratch disk has been found full.
static FILLS: AtomicU64 = AtomicU64::new(0);

/// A job that a launcher has ended.
pub(super) struct Finished {
    pub outcome: Outcome,
    pub course: Option<Course>,
    trouble: Option<Trouble>,
}

#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    LauncherKilled,
    NoSpace,
    NoFork,
}

/// Makes an `attempt` at running `jobs` together, and another if the machine was in the way.
pub(super) fn supervise<const N: usize>(
    jobs: [&Job; N],
    attempt: impl Fn() -> Result<[Finished; N], ProcessError>,
) -> Result<[Finished; N], ProcessError> {
    let attempt = || {
        let finished = attempt();
        client::check_interrupt().and(finished)
    };
    let first = client::together(|| {
        let fills = FILLS.load(Ordering::SeqCst);
        let finished = attempt().ok()?;
        let is_sound = finished.iter().all(|job| job.trouble.is_none());
        (is_sound && FILLS.load(Ordering::SeqCst) == fills).then_some(finished)
    });
    let finished = match first {
        Some(finished) => finished,
        None => client::alone(|| {
            let mut finished = attempt()?;
            // Whoever killed launchers from outside may have struck twice.
            if (finished.iter()).any(|job| job.trouble == Some(Trouble::LauncherKilled)) {
                finished = attempt()?;
            }
            for (job, finished) in jobs.iter().zip(&finished) {
                (finished.trouble).map_or(Ok(()), |trouble| check_machine(job, trouble))?;
            }
            Ok::<_, ProcessError>(finished)
        })?,
    };
    for (job, finished) in jobs.iter().zip(&finished) {
        check_execution(job, &finished.outcome)?;
    }
    Ok(finished)
}

/// Fails unless `job`, which met `trouble` with nothing beside it, has brought that on itself.
fn check_machine(job: &Job, trouble: Trouble) -> Result<(), ProcessError> {
    match trouble {
        Trouble::LauncherKilled if job.sandbox.is_some() => Err(ProcessError::LauncherKilled),
        Trouble::LauncherKilled => Ok(()),
        Trouble::NoSpace => {
            let needed = job.folder.map_or(SOLVER_ROOM, |_| BUILD_ROOM);
            let root = client::scratch_root()?;
            for folder in [root.parent().unwrap_or(root)]
                .into_iter()
                .chain(job.folder)
            {
                if let Some(free) = folder::free_bytes(folder).filter(|&free| free < needed) {
                    let folder = folder.to_owned();
                    return Err(ProcessError::DiskFull { folder, free });
                }
            }
            Ok(())
        }
        Trouble::NoFork => {
            let gate = RwLock::new(());
            thread::scope(|scope| {
                let _closed = gate.write();
                (0..TASK_ROOM).try_for_each(|_| {
                    let waiting = thread::Builder::new().spawn_scoped(scope, || drop(gate.read()));
                    waiting.map(drop).map_err(ProcessError::NoProcesses)
                })
            })
        }
    }
}

/// Fails if the job could not execute a file because of the disk that it lies on.
fn check_execution(job: &Job, outcome: &Outcome) -> Result<(), ProcessError> {
    if let Some(Fault::NotStarted(_) | Fault::Exit(CANNOT_EXECUTE)) = outcome.fault {
        let mut places = job
            .program
            .files
            .iter()
            .cloned()
            .chain(job.program.executable());
        if let Some(place) = places.find(|place| backend::forbids_execution(place)) {
            return Err(ProcessError::NoExec(place));
        }
    }
    Ok(())
}

/// A job that a launcher is running.
pub(super) struct Running<'a> {
    job: &'a Job<'a>,
    link: Link,
    request: Request,
    /// Whether the launcher was there to take it.
    is_taken: bool,
}

impl<'a> Running<'a> {
    pub fn start(
        job: &'a Job,
        role: Role,
        descriptors: &[BorrowedFd],
    ) -> Result<Self, ProcessError> {
        let request = request(job, role)?;
        let idle = lock(&IDLE).get_mut(&kind(job)).and_then(Vec::pop);
        let link = idle.map_or_else(client::start_launcher, Ok);
        // Checked once the launcher is ordered: any later interrupt ends that one too.
        client::check_interrupt()?;
        let link = link?;
        link.stdin.write_all_at(job.stdin, 0)?;
        link.stdin.set_len(job.stdin.len() as u64)?;
        let is_taken = (descriptors.is_empty()
            || wire::send_descriptors(&link.socket, descriptors).is_ok())
            && wire::send(&link.outgoing, &request).is_ok();
        Ok(Self {
            job,
            link,
            request,
            is_taken,
        })
    }

    /// Waits for the job's end. The launcher joins the idle ones if it can take another.
    pub fn finish(self) -> Result<Finished, ProcessError> {
        let link = self.link;
        let receive = || wire::receive::<Reply<Report>>(BufReader::new(&link.incoming)).ok();
        let Some(reply) = self.is_taken.then(receive).flatten() else {
            // The others may have been killed with it.
            lock(&IDLE).clear();
            return Ok(Finished {
                outcome: Outcome {
                    fault: Some(Fault::LauncherKilled),
                    ..Outcome::default()
                },
                course: None,
                trouble: Some(Trouble::LauncherKilled),
            });
        };
        let report = reply.map_err(io::Error::other)?;
        if let Some(abandoned) = &report.abandoned {
            FILLS.fetch_add(1, Ordering::SeqCst);
            folder::remove(abandoned.as_ref());
        }
        let mut stdout = vec![0; report.stdout_len as usize];
        link.stdout.read_exact_at(&mut stdout, 0)?;
        if self.job.stdin.len().max(stdout.len()) > KEPT_BYTES {
            link.stdin.set_len(0)?;
            link.stdout.set_len(0)?;
        }
        if !report.is_spent {
            lock(&IDLE).entry(kind(self.job)).or_default().push(link);
        }
        Ok(interpret(&self.request, report, stdout))
    }
}

fn kind(job: &Job) -> Kind {
    (job.sandbox.is_some(), job.cpu)
}

fn request(job: &Job, role: Role) -> io::Result<Request> {
    let executable = job.program.executable().ok_or_else(|| {
        let name = job.program.argv.first().cloned().unwrap_or_default();
        io::Error::other(format!("the program `{}` was not found", name.display()))
    })?;
    let absolute = |path: &Path| path::absolute(path).map(OsString::from);
    let files = job.files.iter().map(PathBuf::as_path);
    Ok(Request {
        readable: (job.sandbox)
            .map(|sandbox| sandbox.readable(&executable, &job.program.files, job.folder.is_none())),
        executable: executable.into(),
        argv: environment::arguments(&job.program.argv, job.limits.memory),
        folder: job.folder.map(absolute).transpose()?,
        files: files.map(absolute).collect::<io::Result<_>>()?,
        limits: job.limits,
        cpu: job.cpu,
        is_sealed: job.is_sealed,
        role,
    })
}

/// Adds what the program's last messages say to what was measured.
fn interpret(request: &Request, mut report: Report, mut stdout: Vec<u8>) -> Finished {
    let is_merged = matches!(request.role, Role::Merged);
    let symptoms = diagnosis::examine(if is_merged {
        &mut stdout
    } else {
        &mut report.stderr
    });
    let has_crashed = matches!(report.fault, Some(Fault::Exit(_) | Fault::Signal(_)));
    let trouble = if symptoms.no_space || report.fault == Some(Fault::Disk) {
        Some(Trouble::NoSpace)
    } else {
        (symptoms.no_fork && has_crashed).then_some(Trouble::NoFork)
    };
    let ran_out_of_memory = (symptoms.out_of_memory && has_crashed)
        || (symptoms.java_out_of_memory && (has_crashed || report.fault.is_none()))
        || (report.fault == Some(Fault::Signal(libc::SIGSEGV))
            && backend::outgrows_the_machine(request.executable.as_ref()));
    // The filter ends a process with this signal, which a shell reports as an exit code.
    let is_filtered = [Fault::Signal(libc::SIGSYS), Fault::Exit(128 + libc::SIGSYS)].map(Some);
    if request.readable.is_some() && is_filtered.contains(&report.fault) {
        report.fault = Some(Fault::Withheld(Withheld::Filtered));
    }
    // A compiler's output quotes the source, which may say anything.
    if ran_out_of_memory && !is_merged {
        report.fault = Some(Fault::Memory {
            used: report.memory,
            limit: request.limits.memory,
        });
    }
    Finished {
        outcome: Outcome {
            fault: report.fault,
            exit_code: report.exit_code,
            stdout,
            stderr: report.stderr,
            data_lines: report.data_lines,
            left_files: report.left_files,
            cpu: report.cpu,
            wall: report.wall,
            waited: report.waited,
            memory_kib: report.memory / 1024,
        },
        course: report.course,
        trouble,
    }
}
