//! gradebench's side: starts the keeper, and hands jobs to idle launchers.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rustix::process::{Resource, getrlimit, setrlimit};

use super::wire::{self, Link, Order, Reply, Report, Request, Stderr};
use super::{Fault, Job, Outcome, ProcessError, keeper, scratch, sys};

/// Input and output larger than this give their memory back after the job.
const KEPT_BYTES: usize = 1 << 20;

static KEEPER: OnceLock<Reply<Keeper>> = OnceLock::new();
static IDLE: Mutex<Vec<Launcher>> = Mutex::new(Vec::new());
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every running and future job with [`ProcessError::Interrupted`].
pub(crate) fn interrupt() {
    INTERRUPTED.store(true, Ordering::SeqCst);
    if let Some(Ok(keeper)) = KEEPER.get() {
        // A keeper that cannot be reached has ended everything already.
        let _ = Order::KillAll.send(&keeper.socket);
    }
}

fn check_interrupt() -> Result<(), ProcessError> {
    if INTERRUPTED.load(Ordering::SeqCst) {
        return Err(ProcessError::Interrupted);
    }
    Ok(())
}

/// The folder that holds every scratch file, and goes when gradebench does.
pub(super) fn scratch_root() -> io::Result<&'static Path> {
    Ok(&Keeper::get()?.root)
}

pub(super) fn run(job: &Job, stderr: Stderr) -> Result<Outcome, ProcessError> {
    let idle = lock(&IDLE).pop();
    let launcher = idle.map_or_else(Launcher::start, Ok);
    // Checked once the launcher is ordered: any later interrupt ends that one too.
    check_interrupt()?;
    let outcome = launcher?.run(job, stderr);
    check_interrupt()?;
    Ok(outcome?)
}

struct Keeper {
    process: Mutex<Child>,
    socket: UnixStream,
    root: PathBuf,
}

impl Keeper {
    fn get() -> io::Result<&'static Self> {
        let keeper = KEEPER.get_or_init(|| Self::start().map_err(|error| error.to_string()));
        keeper
            .as_ref()
            .map_err(|words| io::Error::other(words.as_str()))
    }

    fn start() -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        // This path still names our binary after a rebuild has replaced the file.
        let process = Command::new("/proc/self/exe")
            .arg0(keeper::NAME)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let root = wire::receive::<Reply<OsString>>(&socket)?.map_err(io::Error::other)?;
        sys::at_exit(Self::dismiss);
        // Each launcher takes four of our descriptors. Programs keep the limit that the keeper got.
        let mut open_files = getrlimit(Resource::Nofile);
        open_files.current = open_files.maximum;
        let _ = setrlimit(Resource::Nofile, open_files);
        Ok(Self {
            process: Mutex::new(process),
            socket,
            root: root.into(),
        })
    }

    /// Waits for the clean-up, so that it is over when our caller sees us exit, and so that the
    /// programs' CPU time is counted as ours.
    extern "C" fn dismiss() {
        if let Some(Ok(keeper)) = KEEPER.get() {
            INTERRUPTED.store(true, Ordering::SeqCst);
            let _ = keeper.socket.shutdown(Shutdown::Both);
            if !lock(&keeper.process)
                .wait()
                .is_ok_and(|status| status.success())
            {
                scratch::remove(&keeper.root);
            }
        }
    }
}

struct Launcher {
    link: Link,
}

impl Launcher {
    fn start() -> io::Result<Self> {
        let keeper = Keeper::get()?;
        let (link, theirs) = Link::pair()?;
        Order::Launch(theirs).send(&keeper.socket)?;
        wire::receive::<Reply<()>>(&link.incoming)?.map_err(io::Error::other)?;
        Ok(Self { link })
    }

    /// Runs the job, and joins the idle launchers if it can take another.
    fn run(self, job: &Job, stderr: Stderr) -> io::Result<Outcome> {
        let failed = |fault| {
            Ok(Outcome {
                fault: Some(fault),
                ..Outcome::default()
            })
        };
        let Some(executable) = job.program.executable() else {
            lock(&IDLE).push(self);
            return failed(Fault::NotStarted("no such program".into()));
        };
        let request = Request {
            readable: job
                .sandbox
                .map(|sandbox| sandbox.readable(&executable, &job.program.files)),
            executable: executable.into(),
            argv: job.program.argv.clone(),
            folder: job.folder.map(path::absolute).transpose()?.map(Into::into),
            limits: job.limits,
            stderr,
        };
        let Link {
            incoming,
            outgoing,
            stdin,
            stdout,
        } = &self.link;
        stdin.write_all_at(job.stdin, 0)?;
        stdin.set_len(job.stdin.len() as u64)?;
        let reply = wire::send(outgoing, &request)
            .and_then(|()| wire::receive::<Reply<Report>>(BufReader::new(incoming)));
        let Ok(reply) = reply else {
            return failed(Fault::LauncherKilled);
        };
        let report = reply.map_err(io::Error::other)?;
        let mut output = vec![0; report.stdout_len as usize];
        stdout.read_exact_at(&mut output, 0)?;
        if job.stdin.len().max(output.len()) > KEPT_BYTES {
            stdin.set_len(0)?;
            stdout.set_len(0)?;
        }
        lock(&IDLE).push(self);
        Ok(Outcome {
            fault: report.fault,
            exit_code: report.exit_code,
            stdout: output,
            stderr: report.stderr,
            cpu: report.cpu,
            wall: report.wall,
            memory_kib: report.memory / 1024,
        })
    }
}
