//! Starts a program by `fork` and `exec`.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::Pid;

use super::tree::Mark;
use crate::process::posix::{self, Plan};

/// Starts a launcher's programs.
pub(in crate::process) struct Spawner {
    mark: Mark,
}

impl Spawner {
    pub fn new() -> Self {
        Self {
            mark: Mark::of_this_launcher(),
        }
    }

    /// Starts the program as the leader of a new process group.
    pub fn spawn(&mut self, plan: &Plan) -> io::Result<Pid> {
        if plan.sandbox.is_some() {
            super::check_sandbox().map_err(io::Error::other)?;
        }
        let variables = plan.environment.iter().filter_map(|entry| {
            let mut parts = entry
                .to_bytes()
                .splitn(2, |&byte| byte == b'=')
                .map(OsStr::from_bytes);
            parts.next().zip(parts.next())
        });
        let mut command = Command::new(plan.executable);
        if let [name, args @ ..] = plan.argv {
            command.arg0(name).args(args);
        }
        command
            .env_clear()
            .envs(variables)
            .env(Mark::NAME, self.mark.to_string())
            .current_dir(plan.folder)
            .process_group(0)
            .stdin(plan.stdio[0].try_clone_to_owned()?)
            .stdout(plan.stdio[1].try_clone_to_owned()?)
            .stderr(plan.stdio[2].try_clone_to_owned()?);
        let stack_bytes = plan.stack_bytes;
        // SAFETY: it makes only system calls, and allocates nothing.
        unsafe { command.pre_exec(move || posix::prepare_child(stack_bytes)) };
        Ok(Pid::from_child(&command.spawn()?))
    }
}
