//! gradebench's hold on the keeper, and on the machine that all jobs share.

use std::ffi::OsString;
use std::io;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use rustix::process::{Resource, getrlimit, setrlimit};

use super::error::ProcessError;
use super::wire::{self, Link, Order, Reply};
use super::{backend, folder, posix};
use crate::lock;

static KEEPER: OnceLock<Reply<Keeper>> = OnceLock::new();
/// Held for reading by every running job.
static MACHINE: RwLock<()> = RwLock::new(());
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Ends every running and future job with [`ProcessError::Interrupted`].
pub(crate) fn interrupt() {
    INTERRUPTED.store(true, Ordering::SeqCst);
    if let Some(Ok(keeper)) = KEEPER.get() {
        // A keeper that cannot be reached has ended everything already.
        let _ = Order::KillAll.send(&keeper.socket);
    }
}

pub(super) fn check_interrupt() -> Result<(), ProcessError> {
    if INTERRUPTED.load(Ordering::SeqCst) {
        return Err(ProcessError::Interrupted);
    }
    Ok(())
}

/// The folder that holds every scratch file, and goes when gradebench does.
pub(super) fn scratch_root() -> io::Result<&'static Path> {
    Ok(&Keeper::get()?.root)
}

/// Does `work` beside other jobs.
pub(super) fn together<T>(work: impl FnOnce() -> T) -> T {
    let _shared = MACHINE.read().unwrap_or_else(PoisonError::into_inner);
    work()
}

/// Does `work` while no other job runs.
pub(super) fn alone<T>(work: impl FnOnce() -> T) -> T {
    let _exclusive = MACHINE.write().unwrap_or_else(PoisonError::into_inner);
    work()
}

/// Writes to a scratch folder. If the disk is full, which a running solver may have caused, it
/// tries again once no job runs. `write` must not run a job itself.
pub(crate) fn with_room<T>(mut write: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    match write() {
        Err(error) if error.kind() == io::ErrorKind::StorageFull => alone(write),
        written => written,
    }
}

/// The link to a new launcher.
pub(super) fn start_launcher() -> io::Result<Link> {
    let keeper = Keeper::get()?;
    let (link, theirs) = Link::pair(&keeper.root)?;
    // macOS may shut a socket down if its only descriptor is on its way to another process.
    let _held = theirs.socket.try_clone()?;
    let sent = Order::Launch(theirs).send(&keeper.socket);
    let reply = sent.and_then(|()| wire::receive::<Reply<()>>(&link.incoming));
    let reply = reply.map_err(|error| format!("{} is gone ({error})", wire::KEEPER_NAME));
    reply.flatten().map_err(io::Error::other)?;
    Ok(link)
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
            .map_err(|message| io::Error::other(message.as_str()))
    }

    fn start() -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let process = Command::new(backend::own_executable()?)
            .arg0(wire::KEEPER_NAME)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let root = wire::receive::<Reply<OsString>>(&socket)?.map_err(io::Error::other)?;
        posix::at_exit(Self::dismiss);
        // Each launcher takes five of our descriptors. Programs keep the limit that the keeper got.
        let mut open_files = getrlimit(Resource::Nofile);
        open_files.current = backend::most_open_files(open_files.maximum);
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
                folder::remove(&keeper.root);
            }
        }
    }
}
