//! Gives the launcher of sandboxed programs a small machine of its own; see namespaces(7).
//!
//! Its `/proc` shows no other process, and its terminals and System V objects are nobody else's, so
//! a program can be allowed all of them. Where the system grants no namespaces, `supervisor` stands
//! in for what it can.

use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::{fs, ptr};

use rustix::mount::{
    MountFlags, MountPropagationFlags, mount, mount_bind, mount_bind_recursive, mount_change,
};
use rustix::process::{Gid, Signal, Uid, getegid, geteuid, set_parent_process_death_signal};
use walkdir::{DirEntry, WalkDir};

/// A folder that every Linux has and no program needs, which holds the next two.
const MOUNTS: &str = "/sys/dev";
/// The real file system, for what a private `/tmp` covers.
pub(super) const REAL_ROOT: &str = "/sys/dev/root";
/// POSIX message queues. Landlock allows them only by a folder.
const QUEUES: &str = "/sys/dev/queues";

/// What a program may read, and what it may change, because these are the launcher's own.
pub(super) const READABLE: &[&str] = &["/proc"];
pub(super) const WRITABLE: &[&str] = &["/dev/pts", QUEUES];

/// Goes on as the first process of new namespaces, and tells whether it could. If so, the calling
/// process only waits for that one. It must have one thread.
pub(super) fn enter() -> io::Result<bool> {
    let (user, group) = (geteuid(), getegid());
    for owner in [0, libc::CLONE_NEWUSER] {
        let flags = owner | libc::CLONE_NEWPID | libc::CLONE_NEWNS | libc::CLONE_NEWIPC;
        let (mut result, mut reporter) = io::pipe()?;
        // SAFETY: this is `fork` in a process with one thread.
        let child = unsafe { libc::syscall(libc::SYS_clone, flags | libc::SIGCHLD, 0, 0, 0, 0) };
        if child == 0 {
            // Ubuntu refuses only once the namespaces are entered.
            let entered = set_parent_process_death_signal(Some(Signal::KILL))
                .map_err(io::Error::from)
                .and_then(|()| if owner == 0 { Ok(()) } else { map(user, group) })
                .and_then(|()| furnish(user))
                .and_then(|()| reporter.write_all(&[0]));
            match entered {
                Ok(()) => return Ok(true),
                // SAFETY: it only ends the process, before anything of its parent's is dropped.
                Err(_) => unsafe { libc::_exit(1) },
            }
        }
        if child > 0 {
            drop(reporter);
            let has_entered = result.read(&mut [0])? > 0;
            // SAFETY: the status is not asked for, and exiting drops nothing that the child owns.
            unsafe {
                libc::waitpid(child as i32, ptr::null_mut(), 0);
                if has_entered {
                    libc::_exit(0);
                }
            }
        }
    }
    Ok(false)
}

/// Has a new user namespace know our user and group by their own numbers.
fn map(user: Uid, group: Gid) -> io::Result<()> {
    let (user, group) = (user.as_raw(), group.as_raw());
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

fn furnish(user: Uid) -> io::Result<()> {
    let flags = MountFlags::NOSUID | MountFlags::NOEXEC;
    mount_change(
        "/",
        MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC,
    )?;
    mount("proc", "/proc", "proc", flags | MountFlags::NODEV, None)?;
    // All of the machine's terminals come from one small pool.
    let terminals = c"ptmxmode=0666,max=64";
    mount("devpts", "/dev/pts", "devpts", flags, terminals)?;
    if user.is_root() {
        cover_secrets()?;
    }
    mount("none", MOUNTS, "tmpfs", flags, None)?;
    fs::create_dir(QUEUES)?;
    fs::create_dir(REAL_ROOT)?;
    // A kernel may be built without them.
    let _ = mount("mqueue", QUEUES, "mqueue", flags, None);
    Ok(mount_bind_recursive("/", REAL_ROOT)?)
}

/// Covers what only root may read in `/etc`, such as passwords and keys: its programs own them.
fn cover_secrets() -> io::Result<()> {
    let is_secret = |entry: &DirEntry| {
        fs::symlink_metadata(entry.path()).is_ok_and(|it| it.mode() & 0o004 == 0)
    };
    let entries = WalkDir::new("/etc").min_depth(1).max_depth(2);
    // What lies in a covered folder is gone by the time that it comes up.
    for entry in entries.into_iter().flatten().filter(is_secret) {
        match entry.file_type().is_dir() {
            true => mount("none", entry.path(), "tmpfs", MountFlags::RDONLY, None)?,
            false => mount_bind("/dev/null", entry.path())?,
        }
    }
    Ok(())
}
