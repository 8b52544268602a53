//! Finds, measures and ends the descendants of this process, through `/proc`.
//!
//! This process is a subreaper, so a descendant stays one until it dies, and a stranger never
//! becomes one. Each process on the machine therefore has to be looked at only once.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::mem::{self, MaybeUninit};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::RawDir;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::sys::{self, Reaped, Waited};

/// How long we wait for a process that will not die: one of another user, or stuck in the kernel.
const KILL_PATIENCE: Duration = Duration::from_secs(10);

/// The fields of `/proc/PID/stat` that we use; see proc_pid_stat(5).
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stat {
    runnable: bool,
    parent: Option<Pid>,
    own_ticks: u64,
    /// Of the children that it has waited for.
    children_ticks: u64,
    start_time: u64,
    virtual_bytes: u64,
    resident_pages: u64,
}

impl Stat {
    fn read(pid: Pid) -> Option<Self> {
        let mut line = [0; 1024];
        let length = File::open(format!("/proc/{pid}/stat"))
            .ok()?
            .read(&mut line)
            .ok()?;
        Self::parse(&line[..length])
    }

    fn parse(line: &[u8]) -> Option<Self> {
        // The second field is the name, in brackets, and a program may put anything in it.
        let rest = str::from_utf8(line.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields: Vec<_> = rest.split_ascii_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            runnable: *fields.first()? == "R",
            parent: Pid::from_raw(field(4)?.try_into().ok()?),
            own_ticks: field(14)? + field(15)?,
            children_ticks: field(16)? + field(17)?,
            start_time: field(22)?,
            virtual_bytes: field(23)?,
            resident_pages: field(24)?,
        })
    }

    fn resident_bytes(&self) -> u64 {
        self.resident_pages * rustix::param::page_size() as u64
    }
}

/// What the descendants use at one moment.
pub(super) struct Usage {
    pub processes: usize,
    pub runnable: bool,
    /// Of the living, and of those that they have waited for.
    pub cpu: Duration,
    /// Of every process ever sampled. It includes children that nobody waits for, which the kernel
    /// forgets.
    pub cpu_ever_seen: Duration,
    pub largest_resident: u64,
    pub total_resident: u64,
}

pub(super) struct Tree {
    root: Pid,
    /// Children that are left out, with their descendants.
    spared: HashSet<Pid>,
    /// Parents come before their children, so a child that is waited for in the middle of a sample
    /// is not counted twice.
    members: Vec<(Pid, Stat)>,
    /// The other processes, with the inode numbers of their folders, which tell a reused id.
    strangers: HashMap<Pid, u64>,
    departed_ticks: u64,
}

impl Tree {
    pub fn new() -> Self {
        Self::without([])
    }

    pub fn without(spared: impl IntoIterator<Item = Pid>) -> Self {
        Self {
            root: rustix::process::getpid(),
            spared: spared.into_iter().collect(),
            members: Vec::new(),
            strangers: HashMap::new(),
            departed_ticks: 0,
        }
    }

    /// Forgets the last job's processes.
    pub fn reset(&mut self) {
        self.members.clear();
        self.departed_ticks = 0;
    }

    /// Looks for new descendants.
    pub fn discover(&mut self) {
        let mut members: HashSet<_> = self.members.iter().map(|&(pid, _)| pid).collect();
        let known = mem::take(&mut self.strangers);
        self.strangers.reserve(known.len());
        let mut unplaced = Vec::new();
        for_each_process(|pid, inode| {
            if known.get(&pid) == Some(&inode) || self.spared.contains(&pid) {
                self.strangers.insert(pid, inode);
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
                    Some(parent) if !self.strangers.contains_key(&parent) => return true,
                    _ => drop(self.strangers.insert(pid, inode)),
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

    /// Measures the known descendants.
    pub fn usage(&mut self) -> Usage {
        self.refresh();
        let stats = || self.members.iter().map(|(_, stat)| stat);
        let time =
            |ticks| Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
        let own_ticks: u64 = stats().map(|stat| stat.own_ticks).sum();
        Usage {
            processes: self.members.len(),
            runnable: stats().any(|stat| stat.runnable),
            cpu: time(own_ticks + stats().map(|stat| stat.children_ticks).sum::<u64>()),
            cpu_ever_seen: time(own_ticks + self.departed_ticks),
            largest_resident: stats().map(Stat::resident_bytes).max().unwrap_or(0),
            total_resident: stats().map(Stat::resident_bytes).sum(),
        }
    }

    /// The resident memory of the known descendants, with each page divided among its users.
    pub fn proportional_memory(&self) -> u64 {
        // Between `vfork` and `exec` a child is in its parent's memory, and shows the same figures.
        let borrows_memory = |child: &Stat| {
            let figures = |stat: &Stat| (stat.virtual_bytes, stat.resident_pages);
            self.members
                .iter()
                .any(|(pid, stat)| Some(*pid) == child.parent && figures(stat) == figures(child))
        };
        let share = |(pid, stat): &(Pid, Stat)| match fs::read_to_string(format!(
            "/proc/{pid}/smaps_rollup"
        )) {
            Ok(rollup) => proportional_bytes(&rollup).unwrap_or(0),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => stat.resident_bytes(),
            Err(_) => 0,
        };
        self.members
            .iter()
            .filter(|(_, stat)| !borrows_memory(stat))
            .map(share)
            .sum()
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
    pub fn kill(&mut self, mut count: impl FnMut(Reaped)) {
        let mut last_death = Instant::now();
        let mut pause = Duration::from_micros(100);
        while last_death.elapsed() < KILL_PATIENCE {
            match sys::try_wait() {
                Waited::NoChildren => return,
                Waited::Ended(reaped) => {
                    count(reaped);
                    last_death = Instant::now();
                }
                Waited::Running => {
                    self.signal_all();
                    thread::sleep(pause);
                    pause = (pause * 2).min(Duration::from_millis(5));
                }
            }
        }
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

fn proportional_bytes(rollup: &str) -> Option<u64> {
    let line = rollup.lines().find_map(|line| line.strip_prefix("Pss:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

/// The number of threads and processes on the machine.
pub(super) fn tasks_on_machine() -> io::Result<u64> {
    let load = fs::read_to_string("/proc/loadavg")?;
    let tasks = load
        .split(['/', ' '])
        .nth(4)
        .and_then(|tasks| tasks.parse().ok());
    tasks.ok_or_else(|| io::Error::other("/proc/loadavg has no count of tasks"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_forge_the_fields_behind_it() {
        let line = b"7 (x) S 1 \xff) R 42 7 7 0 -1 0 9 9 0 0 10 20 3 4 20 0 1 0 555 8192 2 0\n";
        let expected = Stat {
            runnable: true,
            parent: Pid::from_raw(42),
            own_ticks: 30,
            children_ticks: 7,
            start_time: 555,
            virtual_bytes: 8192,
            resident_pages: 2,
        };
        assert_eq!(Stat::parse(line), Some(expected));
    }
}
