//! Finds, measures and ends the processes of a job.
//!
//! POSIX gives an orphan to the system's first process, so parents alone do not lead to it. Each
//! program therefore gets a process group and a variable in its environment, and a descendant that
//! has kept either is found.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid, getppid, kill_process, kill_process_group};
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use crate::process::posix::{self, Activity, Reaped, Usage};

/// Whose job a process belongs to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    keeper: i32,
    launcher: i32,
}

impl Mark {
    pub const NAME: &str = "GRADEBENCH_LAUNCHER";

    pub fn of_this_launcher() -> Self {
        Self {
            keeper: Pid::as_raw(getppid()),
            launcher: getpid().as_raw_pid(),
        }
    }

    fn of(process: &Process) -> Option<Self> {
        let mut entries = process.environ().iter().filter_map(|entry| entry.to_str());
        let value = entries.find_map(|entry| entry.strip_prefix(Self::NAME)?.strip_prefix('='))?;
        let (keeper, launcher) = value.split_once('.')?;
        Some(Self {
            keeper: keeper.parse().ok()?,
            launcher: launcher.parse().ok()?,
        })
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.keeper, self.launcher)
    }
}

/// What a process is known by, and what it had used when it was last seen.
struct Member {
    start_time: u64,
    cpu: Duration,
}

pub(in crate::process) struct Tree {
    /// `None` if the system will not list its processes. Only children are found then.
    system: Option<System>,
    /// A launcher's own; `None` in the keeper.
    mark: Option<Mark>,
    /// Launchers that are left out, with their jobs.
    spared: HashSet<i32>,
    members: HashMap<sysinfo::Pid, Member>,
    departed_cpu: Duration,
}

impl Tree {
    /// Whether a descendant can live on when this process has no children.
    pub const LOSES_ORPHANS: bool = true;

    /// For the launcher that calls it.
    pub fn of_launcher() -> Self {
        Self {
            mark: Some(Mark::of_this_launcher()),
            ..Self::of_keeper([])
        }
    }

    /// For the keeper that calls it, without the `spared` launchers and their descendants.
    pub fn of_keeper(spared: impl IntoIterator<Item = Pid>) -> Self {
        Self {
            system: System::new().ok(),
            mark: None,
            spared: spared.into_iter().map(Pid::as_raw_pid).collect(),
            members: HashMap::new(),
            departed_cpu: Duration::ZERO,
        }
    }

    /// Forgets the last job's processes.
    pub fn reset(&mut self) {
        self.members.clear();
        self.departed_cpu = Duration::ZERO;
    }

    /// Reaps one child that has ended, without blocking.
    pub fn try_wait(&mut self, _age: Duration) -> posix::Waited {
        posix::try_wait(None)
    }

    /// The system does not tell how long a thread has waited for a processor.
    pub fn waited(&self) -> Duration {
        Duration::ZERO
    }

    /// The CPU time of every process that was sampled, whether or not anybody reaped it.
    pub fn unreaped_cpu(&self) -> Duration {
        self.departed_cpu + self.members.values().map(|member| member.cpu).sum()
    }

    /// Looks for new descendants.
    pub fn discover(&mut self) {
        let wanted = ProcessRefreshKind::nothing().with_environ(UpdateKind::OnlyIfNotSet);
        self.refresh(ProcessesToUpdate::All, wanted);
        let Some(system) = &self.system else { return };
        // Each round finds at least one more generation.
        loop {
            let is_new = |process: &&Process| !self.members.contains_key(&process.pid());
            let found = system.processes().values().filter(is_new);
            let found = Vec::from_iter(found.filter(|process| self.belongs(process)));
            if found.is_empty() {
                return;
            }
            for process in found {
                let member = Member {
                    start_time: process.start_time(),
                    cpu: Duration::ZERO,
                };
                self.members.insert(process.pid(), member);
            }
        }
    }

    fn belongs(&self, process: &Process) -> bool {
        let own_id = getpid().as_raw_pid();
        let is_descendant = process.parent().is_some_and(|parent| {
            parent.as_u32() as i32 == own_id || self.members.contains_key(&parent)
        });
        // An earlier job's orphan has the same mark, and may be listed long after its death.
        let mark = Mark::of(process).filter(|_| is_alive(process));
        let is_marked = mark.is_some_and(|mark| match self.mark {
            Some(own) => (own.keeper, own.launcher) == (mark.keeper, mark.launcher),
            None => mark.keeper == own_id && !self.spared.contains(&mark.launcher),
        });
        // macOS hides the environment of its own programs, such as `sh`.
        let is_in_group = || self.members.contains_key(&group_leader(process));
        (is_descendant || is_marked || is_in_group())
            && !self.spared.contains(&(process.pid().as_u32() as i32))
    }

    /// Reads processes again, and drops the members that are gone.
    fn refresh(&mut self, which: ProcessesToUpdate, wanted: ProcessRefreshKind) {
        let Some(system) = &mut self.system else {
            return;
        };
        system.refresh_processes_specifics(which, true, wanted.without_tasks());
        self.members.retain(|&pid, member| {
            let process = system.process(pid);
            let process = process.filter(|process| process.start_time() == member.start_time);
            match process.map(Process::accumulated_cpu_time) {
                Some(millis) => member.cpu = member.cpu.max(Duration::from_millis(millis)),
                None => self.departed_cpu += member.cpu,
            }
            process.is_some()
        });
    }

    fn processes(&self) -> impl Iterator<Item = &Process> {
        (self.members.keys()).filter_map(|&pid| self.system.as_ref()?.process(pid))
    }

    /// Measures the known descendants.
    pub fn usage(&mut self, _input_bytes: u64) -> Usage {
        let members = Vec::from_iter(self.members.keys().copied());
        let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory();
        self.refresh(
            ProcessesToUpdate::Some(&members),
            wanted.with_exe(UpdateKind::Always),
        );
        let cpu = self.members.values().map(|member| member.cpu).sum();
        Usage {
            processes: self.members.len(),
            runnable: self.activity() == Activity::Running,
            cpu,
            starved: match self.processes().any(|it| it.status() == ProcessStatus::Run) {
                true => Duration::MAX,
                false => Duration::ZERO,
            },
            largest_resident: self.processes().map(Process::memory).max().unwrap_or(0),
            total_resident: self.processes().map(Process::memory).sum(),
            mapped_input: 0,
        }
    }

    /// What the descendants are doing, just after [`Self::usage`]. What one waits for is not known.
    pub fn activity(&self) -> Activity {
        // The status is that of the first thread alone.
        let is_running = |process: &Process| {
            use ProcessStatus::{Run, UninterruptibleDiskSleep};
            matches!(process.status(), Run | UninterruptibleDiskSleep) || process.cpu_usage() > 50.0
        };
        if self.processes().any(is_running) {
            Activity::Running
        } else {
            Activity::Listening
        }
    }

    /// The resident memory of the known descendants. Which pages are shared is not known, so a
    /// forked child is taken to share as much as its parent holds.
    pub fn proportional_memory(&self, _input_bytes: u64) -> u64 {
        let share = |child: &Process| {
            let is_forked_from = |parent: &&Process| {
                Some(parent.pid()) == child.parent() && parent.exe() == child.exe()
            };
            let inherited = self
                .processes()
                .find(is_forked_from)
                .map_or(0, Process::memory);
            child.memory().saturating_sub(inherited)
        };
        self.processes().map(share).sum()
    }

    /// Sends `SIGKILL` to every descendant that can be found now.
    pub fn signal_all(&mut self) {
        self.discover();
        for pid in (self.members.keys()).filter_map(|pid| Pid::from_raw(pid.as_u32() as i32)) {
            // A group dies at one stroke, so none of it can fork in the meantime.
            let _ = kill_process_group(pid, Signal::KILL);
            let _ = kill_process(pid, Signal::KILL);
        }
    }

    /// Ends every descendant, and waits for them.
    pub fn kill(&mut self, count: impl FnMut(Reaped)) {
        let strike = |_| {
            self.signal_all();
            self.processes().any(is_alive)
        };
        posix::reap_all(strike, count);
    }
}

/// A dead orphan stays listed until the system's first process waits for it.
fn is_alive(process: &Process) -> bool {
    process.status() != ProcessStatus::Zombie
}

/// No process's id, if that cannot be told. rustix would not take the 0 of the kernel's own threads.
fn group_leader(process: &Process) -> sysinfo::Pid {
    // SAFETY: `getpgid` takes any number, and gives -1 for one that is no process.
    let leader = unsafe { libc::getpgid(process.pid().as_u32() as i32) };
    sysinfo::Pid::from_u32(leader as u32)
}
