//! The keeper: forks launchers, and cleans up after them and after gradebench.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::{env, io, process};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions};

use super::sys::{self, ChildEvents};
use super::tree::Tree;
use super::wire::{self, Link, Order, Reply};
use super::{launcher, scratch};

/// The keeper's `argv[0]`. It does not hold "gradebench", so that whoever kills gradebench by name
/// leaves the keeper to clean up.
pub(super) const NAME: &str = "gb-keeper";

/// Serves and exits if this process was started as the keeper. The first call in `main`.
pub(crate) fn serve_if_launcher() {
    if env::args_os().next().is_some_and(|name| name == NAME) {
        process::exit(i32::from(serve().is_err()));
    }
}

fn serve() -> io::Result<()> {
    // Out of the terminal's reach: Ctrl-C and Ctrl-Z are for gradebench alone.
    rustix::process::setsid()?;
    sys::forget_inheritance();
    rustix::thread::set_name(c"gb-keeper")?;
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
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
            let words = format!("no scratch folder can be made (TMPDIR moves them): {error}");
            return wire::send(&socket, &Reply::<()>::Err(words));
        }
    };
    let result = wire::send(&socket, &Reply::Ok(root.as_os_str()))
        .and_then(|()| take_orders(&socket, &events));
    if let Ok(Some(link)) = result {
        // Were the keeper killed, gradebench must find nobody listening.
        drop((socket, events));
        return launcher::serve(&link, &root);
    }
    Tree::new().kill(drop);
    scratch::remove(&root);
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
        let mut sources = [
            PollFd::new(socket, PollFlags::IN),
            PollFd::new(events, PollFlags::IN),
        ];
        rustix::io::retry_on_intr(|| poll(&mut sources, None))?;
        if sources[0].revents().is_empty() {
            events.clear();
            tend(&mut launchers);
            continue;
        }
        match Order::receive(socket)? {
            None => return Ok(None),
            Some(Order::KillAll) => {
                Tree::new().kill(drop);
                launchers.clear();
            }
            Some(Order::Launch(link)) => match sys::fork() {
                Ok(Some(launcher)) => drop(launchers.insert(launcher)),
                Ok(None) => return Ok(Some(link)),
                Err(error) => wire::send(&link.outgoing, &Reply::<()>::Err(error.to_string()))?,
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
            let _ = rustix::process::kill_process(child, Signal::CONT);
        } else {
            launchers.remove(&child);
            orphans = true;
        }
    }
    if orphans {
        // Their deaths bring us back here, until a round finds nobody.
        Tree::without(launchers.iter().copied()).signal_all();
    }
}
