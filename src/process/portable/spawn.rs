//! Starts a program by `fork` and `exec`.

use std::ffi::{CString, OsStr};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::tree::{Mark, Tree};
use crate::process::posix::{self, Aftermath, Plan, Started};
use crate::process::wire::Request;

/// Starts a launcher's programs.
pub(in crate::process) struct Spawner {
    mark: Mark,
    inherited: Vec<CString>,
}

impl Spawner {
    pub fn new(first: &Request, inherited: Vec<CString>, _root: &Path) -> io::Result<(Self, Tree)> {
        if first.readable.is_some() {
            super::check_sandbox().map_err(io::Error::other)?;
        }
        let mark = Mark::of_this_launcher();
        Ok((Self { mark, inherited }, Tree::of_launcher()))
    }

    pub fn private_temp(&self) -> Option<PathBuf> {
        None
    }

    pub fn clear(&mut self, _heir: Option<&Path>) -> io::Result<Aftermath> {
        Ok(Aftermath::default())
    }

    /// Starts the program as the leader of a new process group.
    pub fn spawn(
        &mut self,
        request: &Request,
        plan: &Plan,
        stdio: [BorrowedFd; 3],
        _meanwhile: impl FnOnce(),
    ) -> io::Result<Started> {
        let variables = self
            .inherited
            .iter()
            .chain(&plan.variables)
            .filter_map(|entry| {
                let mut parts = entry
                    .to_bytes()
                    .splitn(2, |&byte| byte == b'=')
                    .map(OsStr::from_bytes);
                parts.next().zip(parts.next())
            });
        let mut command = Command::new(&request.executable);
        if let [name, args @ ..] = &request.argv[..] {
            command.arg0(name).args(args);
        }
        command
            .env_clear()
            .envs(variables)
            .env(Mark::NAME, self.mark.to_string())
            .current_dir(&plan.folder)
            .process_group(0)
            .stdin(stdio[0].try_clone_to_owned()?)
            .stdout(stdio[1].try_clone_to_owned()?)
            .stderr(stdio[2].try_clone_to_owned()?);
        let stack_bytes = plan.stack_bytes;
        // SAFETY: it makes only system calls, and allocates nothing.
        unsafe { command.pre_exec(move || Ok(posix::prepare_child(stack_bytes)?)) };
        Ok(Started {
            at: Instant::now(),
            pid: Pid::from_child(&command.spawn()?),
            setup_cpu: Duration::ZERO,
            inherited_memory: posix::own_peak_memory(),
        })
    }
}
