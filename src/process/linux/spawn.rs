//! Starts a launcher's programs, within the sandbox or without.

use std::ffi::{CString, OsStr};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rustix::io::Errno;
use rustix::thread::{CpuSet, sched_setaffinity};
use rustix::time::ClockId;

use super::confinement::{self, Rulesets};
use super::cpu_clock::CpuClock;
use super::filter::Gaps;
use super::namespaces;
use super::starter::{self, Setup, Starter};
use super::supervisor::{Case, Supervisor};
use super::temp::PrivateTemp;
use super::tree::Tree;
use crate::lock;
use crate::process::posix::{Aftermath, Plan, Started};
use crate::process::wire::Request;

pub(in crate::process) struct Spawner {
    starter: Starter,
    inherited: Vec<CString>,
    sandbox: Option<Sandbox>,
}

struct Sandbox {
    temp: PrivateTemp,
    rulesets: Rulesets,
    /// Shared with the supervisor.
    case: Arc<Mutex<Case>>,
}

impl Spawner {
    /// For jobs with the sandbox and the CPU of `first`. The launcher must have one thread, and
    /// may go on as another process.
    pub fn new(first: &Request, inherited: Vec<CString>, root: &Path) -> io::Result<(Self, Tree)> {
        let temp = first.readable.as_ref().map(|_| PrivateTemp::new(root));
        let temp = temp.transpose()?;
        let has_namespaces = temp.is_some() && namespaces::enter()?;
        let clock = CpuClock::open();
        let (starter, listener) = Starter::fork(|| {
            if let Some(cpu) = first.cpu {
                let mut only = CpuSet::new();
                only.set(cpu);
                sched_setaffinity(None, &only)?;
            }
            let Some(temp) = &temp else {
                return Ok(None);
            };
            if has_namespaces {
                temp.mount()?;
            }
            confinement::limit_process()?;
            let listener = confinement::confine_thread(Gaps {
                namespaces: !has_namespaces,
                signal_scope: !confinement::scopes_signals(),
                cpu_clock: clock.is_none(),
            });
            Ok((listener.map_err(io::Error::other)?).map(IntoRawFd::into_raw_fd))
        })?;
        let sandbox = temp.map(|temp| Sandbox {
            rulesets: Rulesets::new(temp.path(), has_namespaces),
            case: Arc::default(),
            temp,
        });
        if let (Some(Sandbox { temp, case, .. }), Some(listener)) = (&sandbox, listener) {
            let supervisor = Supervisor {
                starter: starter.pid,
                has_namespaces,
                temp: temp.path().into(),
                shared: temp.shared.clone(),
                case: case.clone(),
            };
            // SAFETY: the starter, whose descriptors are ours, has given this one up.
            supervisor.start(unsafe { OwnedFd::from_raw_fd(listener) })?;
        }
        let tree = Tree::of_launcher(starter.pid, clock);
        let spawner = Self {
            starter,
            inherited,
            sandbox,
        };
        Ok((spawner, tree))
    }

    /// The folder that a sandboxed program knows as `/tmp`.
    pub fn private_temp(&self) -> Option<PathBuf> {
        Some(self.sandbox.as_ref()?.temp.path().into())
    }

    /// Empties that folder after a job, into `heir` if there is one.
    pub fn clear(&mut self, heir: Option<&Path>) -> io::Result<Aftermath> {
        let Some(sandbox) = &mut self.sandbox else {
            return Ok(Aftermath::default());
        };
        sandbox.temp.clear(heir)?;
        Ok(lock(&sandbox.case).aftermath)
    }

    /// Starts the program as the leader of a new process group. `meanwhile` may wait for its first
    /// sign of life, which spares this process being woken when it has started.
    pub fn spawn(
        &mut self,
        request: &Request,
        plan: &Plan,
        stdio: [BorrowedFd; 3],
        meanwhile: impl FnOnce(),
    ) -> io::Result<Started> {
        let mut ruleset = None;
        if let (Some(sandbox), Some(readable)) = (&mut self.sandbox, &request.readable) {
            *lock(&sandbox.case) = Case::new(plan.scratch.clone().into());
            let named = [&plan.scratch, &plan.folder, &request.executable];
            let needs = (readable.common.iter().chain(&readable.own)).chain(&request.argv);
            sandbox.temp.prepare(needs.chain(named).map(OsStr::new))?;
            let rules = sandbox.rulesets.get(readable, plan);
            ruleset = Some(rules.map_err(io::Error::other)?.as_raw_fd());
        }
        let setup = Setup {
            stdio: stdio.map(|stream| stream.as_raw_fd()),
            ruleset,
            is_sealed: request.is_sealed,
            stack_bytes: plan.stack_bytes,
        };
        self.starter.order(
            setup,
            [plan.folder.as_bytes(), request.executable.as_bytes()],
            request.argv.iter().map(|argument| argument.as_bytes()),
            (self.inherited.iter().chain(&plan.variables)).map(CString::as_bytes),
        )?;
        meanwhile();
        let birth = self.starter.birth()?;
        let (Some(pid), None) = (birth.pid, birth.error) else {
            birth.pid.map(|pid| starter::reap_clone(pid, 0));
            return Err(birth.error.unwrap_or(Errno::INVAL).into());
        };
        let age = starter::read_clock(ClockId::Monotonic).saturating_sub(birth.time);
        Ok(Started {
            pid,
            at: Instant::now() - age,
            setup_cpu: birth.cpu,
            inherited_memory: birth.memory,
        })
    }
}
