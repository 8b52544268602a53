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

use super::cpu_clock::CpuClock;
use super::proc::{self, Schedule, Stat};
use crate::process::posix::{self, Activity, Reaped, Usage, Waited};

const NEGLIGIBLE_WAIT: Duration = Duration::from_micros(250);

pub(in crate::process) struct Tree {
    root: Pid,
    /// Children that are left out, with their descendants.
    spared: HashSet<Pid>,
    /// Parents come before their children, so a child that is waited for in the middle of a sample
    /// is not counted twice.
    members: Vec<(Pid, Stat)>,
    /// The other processes, with the inode numbers of their folders, which tell a reused id.
    unrelated: HashMap<Pid, u64>,
    /// The job's threads, ended ones too, as they were last seen.
    threads: HashMap<Pid, Schedule>,
    /// Whether a process has ended in the middle of the job, perhaps without being reaped.
    has_departures: bool,
    /// With its reading at the start of the job.
    clock: Option<(CpuClock, Duration)>,
    /// The launcher's own wait for a processor, at the last sample.
    own_wait_nanos: u64,
}

impl Tree {
    /// Whether a descendant can live on when this process has no children.
    pub const LOSES_ORPHANS: bool = false;

    /// For the launcher that calls it.
    pub(super) fn of_launcher(starter: Pid, clock: Option<CpuClock>) -> Self {
        Self {
            clock: clock.map(|clock| (clock, Duration::ZERO)),
            ..Self::of_keeper([starter])
        }
    }

    /// For the keeper that calls it, without the `spared` launchers and their descendants.
    pub fn of_keeper(spared: impl IntoIterator<Item = Pid>) -> Self {
        Self {
            root: rustix::process::getpid(),
            spared: spared.into_iter().collect(),
            members: Vec::new(),
            unrelated: HashMap::new(),
            threads: HashMap::new(),
            has_departures: false,
            clock: None,
            own_wait_nanos: 0,
        }
    }

    /// Forgets the last job's processes.
    pub fn reset(&mut self) {
        self.members.clear();
        self.threads.clear();
        self.has_departures = false;
        if let Some((clock, start)) = &mut self.clock {
            *start = clock.read().unwrap_or(Duration::MAX);
        }
    }

    /// The job's CPU time if it may have had children that nobody reaped, and otherwise zero: the
    /// clock also runs while a hypervisor has taken the processor away.
    pub fn unreaped_cpu(&self) -> Duration {
        if !self.has_departures {
            return Duration::ZERO;
        }
        let counted = self
            .clock
            .as_ref()
            .and_then(|(clock, start)| clock.read()?.checked_sub(*start));
        let sampled = || self.threads.values().map(|thread| thread.ran_nanos).sum();
        counted.unwrap_or_else(|| Duration::from_nanos(sampled()))
    }

    /// Reaps one child that has ended, without blocking, in a job of this `age`.
    pub fn try_wait(&mut self, age: Duration) -> Waited {
        // SAFETY: both structures are plain numbers, which Linux's own `waitid` fills in or leaves zero.
        let (ended, usage) = unsafe {
            let (mut info, mut usage): (libc::siginfo_t, libc::rusage) = mem::zeroed();
            let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
            if libc::syscall(
                libc::SYS_waitid,
                libc::P_ALL,
                0,
                &raw mut info,
                options,
                &raw mut usage,
            ) < 0
            {
                return Waited::NoChildren;
            }
            (Pid::from_raw(info.si_pid()), usage)
        };
        let Some(pid) = ended else {
            return Waited::Running;
        };
        // Its folder in `/proc` goes once it is reaped. Reading there would be a thirtieth of a
        // trivial job's cost, and is needless if that computed all the while.
        if !self.members.is_empty() || age > posix::cpu_of(&usage) + NEGLIGIBLE_WAIT {
            (self.threads).extend(Schedule::read(pid).map(|schedule| (pid, schedule)));
        }
        posix::try_wait(ended)
    }

    /// How long the job's threads have waited for a processor, in all.
    pub fn waited(&self) -> Duration {
        Duration::from_nanos(
            self.threads
                .values()
                .map(|thread| thread.waited_nanos)
                .sum(),
        )
    }

    /// How long the job was kept from a processor since the last call, summed over its threads and
    /// the launcher's, which it waits for when a pipe is full. `MAX` if a thread is ready to run:
    /// its wait is not counted yet, nor are those of children that came and went between samples.
    fn starvation(&mut self) -> Duration {
        let own = proc::threads(self.root).filter_map(Schedule::read);
        let own = own.map(|thread| thread.waited_nanos).sum::<u64>();
        let mut nanos = own.saturating_sub(mem::replace(&mut self.own_wait_nanos, own));
        let mut is_ready = self.members.iter().any(|(_, stat)| stat.state == 'R');
        for &(pid, stat) in &self.members {
            let threads = match stat.threads {
                1 => vec![pid],
                _ => proc::threads(pid).collect(),
            };
            for thread in threads {
                let Some(now) = Schedule::read(thread) else {
                    continue;
                };
                let before = self.threads.insert(thread, now);
                nanos += now
                    .waited_nanos
                    .saturating_sub(before.unwrap_or_default().waited_nanos);
                is_ready = is_ready
                    || (thread != pid && Stat::of_thread(thread).is_some_and(|it| it.state == 'R'));
            }
        }
        match is_ready {
            true => Duration::MAX,
            false => Duration::from_nanos(nanos),
        }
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
                None => self.has_departures = true,
            }
            fresh.is_some()
        });
    }

    /// Measures the known descendants, which may have mapped up to `input_bytes` of input.
    pub fn usage(&mut self, input_bytes: u64) -> Usage {
        self.refresh();
        let starved = self.starvation();
        let mut mapped_input = 0;
        for (_, stat) in self.members.iter_mut().filter(|_| input_bytes > 0) {
            let mapped = proc::number(stat.living_thread, "status", "RssShmem");
            let mapped = (mapped.unwrap_or(0u64) * 1024).min(input_bytes);
            stat.resident_bytes = stat.resident_bytes.saturating_sub(mapped);
            mapped_input = mapped_input.max(mapped);
        }
        let stats = || self.members.iter().map(|(_, stat)| stat);
        let time =
            |ticks| Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
        Usage {
            processes: stats().filter(|stat| stat.state != 'Z').count(),
            runnable: stats().any(Stat::is_busy),
            starved,
            cpu: time(
                stats()
                    .map(|stat| stat.own_ticks + stat.children_ticks)
                    .sum::<u64>(),
            ),
            largest_resident: stats().map(|stat| stat.resident_bytes).max().unwrap_or(0),
            total_resident: stats().map(|stat| stat.resident_bytes).sum(),
            mapped_input,
        }
    }

    /// What the descendants are doing, just after [`Self::usage`].
    pub fn activity(&self) -> Activity {
        if self.members.iter().any(|(_, stat)| stat.is_busy()) {
            return Activity::Running;
        }
        let threads = Vec::from_iter(self.pids().flat_map(proc::threads).map(proc::activity));
        [Activity::Running, Activity::Listening]
            .into_iter()
            .find(|activity| threads.contains(activity))
            .unwrap_or(Activity::Asleep)
    }

    pub(super) fn pids(&self) -> impl Iterator<Item = Pid> {
        self.members.iter().map(|&(pid, _)| pid)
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
            let (its_total, its_shared) = stat.proportional_memory();
            total += its_total;
            shared += its_shared;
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
