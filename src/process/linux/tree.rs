//! Finds, measures and ends the descendants of this process, through `/proc`.
//!
//! This process is a subreaper, so a descendant stays one until it dies, and no other process
//! ever becomes one. Each process on the machine therefore has to be looked at only once.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::mem::{self, MaybeUninit};
use std::time::Duration;

use rustix::fs::RawDir;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::proc::{self, Stat};
use crate::process::posix::{self, Activity, Reaped, Usage, Waited};

pub(in crate::process) struct Tree {
    root: Pid,
    /// Children that are left out, with their descendants.
    spared: HashSet<Pid>,
    /// Parents come before their children, so a child that is waited for in the middle of a sample
    /// is not counted twice.
    members: Vec<(Pid, Stat)>,
    /// The other processes, with the inode numbers of their folders, which tell a reused id.
    unrelated: HashMap<Pid, u64>,
    departed_ticks: u64,
    /// Each thread's wait for a processor in nanoseconds, when it was last seen.
    run_delays: HashMap<Pid, u64>,
}

impl Tree {
    /// Whether a descendant can live on when this process has no children.
    pub const LOSES_ORPHANS: bool = false;

    /// For the launcher that calls it.
    pub fn of_launcher() -> Self {
        Self::of_keeper([])
    }

    /// For the keeper that calls it, without the `spared` launchers and their descendants.
    pub fn of_keeper(spared: impl IntoIterator<Item = Pid>) -> Self {
        Self {
            root: rustix::process::getpid(),
            spared: spared.into_iter().collect(),
            members: Vec::new(),
            unrelated: HashMap::new(),
            departed_ticks: 0,
            run_delays: HashMap::new(),
        }
    }

    /// Forgets the last job's processes.
    pub fn reset(&mut self) {
        self.members.clear();
        self.departed_ticks = 0;
        self.run_delays.clear();
    }

    /// Reaps one child that has ended, without blocking.
    pub fn try_wait(&mut self) -> Waited {
        // SAFETY: `siginfo_t` is plain numbers, and `waitid` fills in or leaves zero the field read.
        let ended = unsafe {
            let mut info: libc::siginfo_t = mem::zeroed();
            let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
            if libc::waitid(libc::P_ALL, 0, &mut info, options) < 0 {
                return Waited::NoChildren;
            }
            Pid::from_raw(info.si_pid())
        };
        let Some(pid) = ended else {
            return Waited::Running;
        };
        // Its folder in `/proc` goes once it is reaped.
        self.run_delays
            .extend(proc::run_delay(pid).map(|delay| (pid, delay)));
        posix::try_wait(ended)
    }

    /// How long the job's threads have waited for a processor, in all.
    pub fn waited(&self) -> Duration {
        Duration::from_nanos(self.run_delays.values().sum())
    }

    /// Looks for new descendants.
    pub fn discover(&mut self) {
        let mut members: HashSet<_> = self.members.iter().map(|&(pid, _)| pid).collect();
        let known = mem::take(&mut self.unrelated);
        self.unrelated.reserve(known.len());
        let mut unplaced = Vec::new();
        for_each_process(|pid, inode| {
            if known.get(&pid) == Some(&inode) || self.spared.contains(&pid) {
                self.unrelated.insert(pid, inode);
            } else if !members.contains(&pid) {
                unplaced.extend(Stat::read(pid).map(|stat| (pid, inode, stat)));
            }
        });
        // Ids wrap around, so a child may be listed before its parent. One whose parent has just
        // died stays unplaced until the next call.
        loop {
            let before = unplaced.len();
            unplaced.retain(|&(pid, inode, stat)| {
                match stat.parent {
                    Some(parent) if parent == self.root || members.contains(&parent) => {
                        members.insert(pid);
                        self.members.push((pid, stat));
                    }
                    Some(parent) if !self.unrelated.contains_key(&parent) => return true,
                    _ => drop(self.unrelated.insert(pid, inode)),
                }
                false
            });
            if unplaced.len() == before {
                return;
            }
        }
    }

    /// Reads the known descendants again, and drops those that are gone.
    fn refresh(&mut self) {
        self.members.retain_mut(|(pid, stat)| {
            let fresh = Stat::read(*pid).filter(|fresh| fresh.start_time == stat.start_time);
            match fresh {
                Some(fresh) => *stat = fresh,
                None => self.departed_ticks += stat.own_ticks,
            }
            fresh.is_some()
        });
    }

    /// Measures the known descendants, which may have mapped up to `input_bytes` of input.
    pub fn usage(&mut self, input_bytes: u64) -> Usage {
        self.refresh();
        let threads = self.members.iter().flat_map(|&(pid, _)| proc::threads(pid));
        self.run_delays
            .extend(threads.filter_map(|thread| Some((thread, proc::run_delay(thread)?))));
        let mut mapped_input = 0;
        for (_, stat) in self.members.iter_mut().filter(|_| input_bytes > 0) {
            let mapped = proc::shared_memory(stat.living_thread).min(input_bytes);
            stat.resident_bytes = stat.resident_bytes.saturating_sub(mapped);
            mapped_input = mapped_input.max(mapped);
        }
        let stats = || self.members.iter().map(|(_, stat)| stat);
        let time =
            |ticks| Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
        let own_ticks: u64 = stats().map(|stat| stat.own_ticks).sum();
        Usage {
            processes: self.members.len(),
            runnable: stats().any(|stat| stat.runnable),
            cpu: time(own_ticks + stats().map(|stat| stat.children_ticks).sum::<u64>()),
            cpu_ever_seen: time(own_ticks + self.departed_ticks),
            largest_resident: stats().map(|stat| stat.resident_bytes).max().unwrap_or(0),
            total_resident: stats().map(|stat| stat.resident_bytes).sum(),
            mapped_input,
        }
    }

    /// What the descendants are doing, just after [`Self::usage`].
    pub fn activity(&self) -> Activity {
        if self.members.iter().any(|(_, stat)| stat.runnable) {
            return Activity::Running;
        }
        let threads = self
            .members
            .iter()
            .flat_map(|&(pid, _)| proc::activities(pid));
        let threads: Vec<_> = threads.collect();
        [Activity::Running, Activity::Listening]
            .into_iter()
            .find(|activity| threads.contains(activity))
            .unwrap_or(Activity::Asleep)
    }

    /// The bytes that the known descendants have written, wherever to.
    pub(super) fn bytes_written(&self) -> u64 {
        let counts = self.members.iter().filter_map(|&(pid, _)| proc::io(pid));
        counts.map(|io| io.wchar).sum()
    }

    /// The resident memory of the known descendants, with each page divided among its users.
    pub fn proportional_memory(&self, input_bytes: u64) -> u64 {
        // Between `vfork` and `exec` a child is in its parent's memory, and shows the same figures.
        let borrows_memory = |child: &Stat| {
            let figures = |stat: &Stat| (stat.virtual_bytes, stat.resident_bytes);
            self.members
                .iter()
                .any(|(pid, stat)| Some(*pid) == child.parent && figures(stat) == figures(child))
        };
        let (mut total, mut shared) = (0, 0);
        for (_, stat) in self
            .members
            .iter()
            .filter(|(_, stat)| !borrows_memory(stat))
        {
            let share = stat.proportional_memory();
            total += share.total;
            shared += share.shared;
        }
        total.saturating_sub(shared.min(input_bytes))
    }

    /// Sends `SIGKILL` to every descendant that can be found now.
    pub fn signal_all(&mut self) {
        self.refresh();
        self.discover();
        for &(pid, _) in &self.members {
            // A group dies at one stroke, so none of it can fork in the meantime.
            let _ = kill_process_group(pid, Signal::KILL);
            let _ = kill_process(pid, Signal::KILL);
        }
    }

    /// Ends every descendant, and waits for them.
    pub fn kill(&mut self, count: impl FnMut(Reaped)) {
        let strike = |has_children| {
            // Orphans are adopted, so without children there are no descendants.
            if has_children {
                self.signal_all();
            }
            false
        };
        posix::reap_all(strike, count);
    }
}

/// Calls `visit` with the id of each process and the inode number of its folder.
fn for_each_process(mut visit: impl FnMut(Pid, u64)) {
    let Ok(folder) = File::open("/proc") else {
        return;
    };
    let mut buffer = [MaybeUninit::uninit(); 8192];
    let mut entries = RawDir::new(folder, &mut buffer);
    while let Some(Ok(entry)) = entries.next() {
        let number = entry
            .file_name()
            .to_str()
            .ok()
            .and_then(|name| name.parse().ok());
        if let Some(pid) = number.and_then(Pid::from_raw) {
            visit(pid, entry.ino());
        }
    }
}
