//! The keeper: forks launchers, and cleans up after them and after gradebench.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;
use std::{io, thread};

use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions};

use super::launcher;
use crate::process::backend::{self, ChildEvents, Tree};
use crate::process::wire::{self, Link, Order, Reply};
use crate::process::{folder, posix};

/// A launcher that is stopped is woken only after this long. If the whole run is being suspended,
/// the keeper has been stopped as well by then.
const WAKE_AFTER: Duration = Duration::from_millis(200);

pub(super) fn serve() -> io::Result<()> {
    // Out of the terminal's reach: Ctrl-C and Ctrl-Z are for gradebench alone.
    rustix::process::setsid()?;
    posix::reset_signals();
    backend::close_inherited_files();
    backend::become_helper(c"gb-keeper")?;
    rustix::process::setrlimit(
        Resource::Core,
        Rlimit {
            current: Some(0),
            maximum: Some(0),
        },
    )?;
    let events = ChildEvents::new()?;
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(io::stdout())?;
    let root = match make_root() {
        Ok(root) => root,
        Err(error) => {
            let message = format!("no scratch folder can be made (TMPDIR moves them): {error}");
            return wire::send(&socket, &Reply::<()>::Err(message));
        }
    };
    let result = wire::send(&socket, &Reply::Ok(root.as_os_str()))
        .and_then(|()| take_orders(&socket, &events));
    if let Ok(Some(link)) = result {
        // Were the keeper killed, gradebench must find nobody listening.
        drop((socket, events));
        return launcher::serve(&link, &root);
    }
    Tree::of_keeper([]).kill(drop);
    folder::remove(&root);
    result.map(drop)
}

fn make_root() -> io::Result<PathBuf> {
    let root = tempfile::Builder::new()
        .prefix("gradebench-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir()?;
    fs::canonicalize(root.keep())
}

/// Returns `None` when gradebench is gone; and in each new launcher, the link to serve.
fn take_orders(socket: &UnixStream, events: &ChildEvents) -> io::Result<Option<Link>> {
    let mut launchers = HashSet::new();
    loop {
        let sources = [Some(socket.as_fd()), Some(events.as_fd())];
        if let [false, _] = posix::wait_readable(sources, None)? {
            events.clear();
            tend(&mut launchers);
            continue;
        }
        match Order::receive(socket)? {
            None => return Ok(None),
            Some(Order::KillAll) => {
                Tree::of_keeper([]).kill(drop);
                launchers.clear();
            }
            Some(Order::Launch(link)) => match posix::fork() {
                Ok(Some(launcher)) => drop(launchers.insert(launcher)),
                Ok(None) => return Ok(Some(link)),
                Err(error) => {
                    let message = format!("the machine lets no more processes start: {error}");
                    wire::send(&link.outgoing, &Reply::<()>::Err(message))?;
                }
            },
        }
    }
}

/// Undoes what programs have done to their launchers: wakes those that were stopped, and ends the
/// orphans of those that were killed.
fn tend(launchers: &mut HashSet<Pid>) {
    let mut orphans = false;
    while let Ok(Some((child, status))) =
        rustix::process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED)
    {
        if status.stopped() && launchers.contains(&child) {
            thread::sleep(WAKE_AFTER);
            let _ = rustix::process::kill_process(child, Signal::CONT);
        } else {
            launchers.remove(&child);
            orphans = true;
        }
    }
    if orphans {
        // Their deaths bring us back here, until a round finds nobody.
        Tree::of_keeper(launchers.iter().copied()).signal_all();
    }
}
