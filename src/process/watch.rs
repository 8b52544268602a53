//! Follows a running program, and ends it at its limits.
//!
//! The final figures are the kernel's own, from waiting for each process. Samples serve to end a
//! program in time, and to add up the memory of several processes; one that is quick is never
//! sampled at all.

use std::io;
use std::mem;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal};

use super::fault::{MAX_PROCESSES, cpu_cutoff, wall_cutoff};
use super::streams::Streams;
use super::sys::{self, ChildEvents, Reaped, Waited};
use super::tree::Tree;
use super::wire::Report;
use super::{Fault, Limits, scratch};

/// Output is left in its pipes for this long, so that a quick program wakes us only once.
const QUIET_START: Duration = Duration::from_millis(5);
const SAMPLE_INTERVAL: Duration = Duration::from_millis(20);
/// After a survey we wait this many times as long as it took, up to [`MAX_SURVEY_INTERVAL`].
const SURVEY_REST: u32 = 50;
const MAX_SURVEY_INTERVAL: Duration = Duration::from_millis(100);
/// A longer gap between samples means that we were frozen, and the program with us.
const MAX_GAP: Duration = Duration::from_millis(250);
/// A program that has not computed for this long is waiting for something.
const IDLE_AFTER: Duration = Duration::from_millis(500);
/// The kernel counts resident pages in batches, so two readings differ by up to about this.
const COUNTING_SLACK: u64 = 1 << 20;

pub(super) struct Watch<'a> {
    limits: Limits,
    /// Folders whose contents are limited.
    folders: &'a [&'a Path],
    started: Instant,
    last_sample: Instant,
    next_survey: Instant,
    /// Wall-clock time, less the time for which we were frozen.
    waited: Duration,
    /// The value of `waited` when the program last computed.
    last_busy: Duration,
    /// The CPU time of the processes that we have waited for.
    reaped_cpu: Duration,
    sampled_cpu: Duration,
    peak_memory: u64,
    status: Option<ExitStatus>,
}

impl<'a> Watch<'a> {
    pub fn start(limits: Limits, folders: &'a [&'a Path]) -> Self {
        let now = Instant::now();
        Self {
            limits,
            folders,
            started: now,
            last_sample: now,
            next_survey: now,
            waited: Duration::ZERO,
            last_busy: Duration::ZERO,
            reaped_cpu: Duration::ZERO,
            sampled_cpu: Duration::ZERO,
            peak_memory: 0,
            status: None,
        }
    }

    /// Returns once `program` and all its descendants are gone.
    pub fn follow(
        mut self,
        program: Pid,
        streams: &mut Streams,
        tree: &mut Tree,
        events: &ChildEvents,
    ) -> io::Result<Report> {
        let mut quiet = true;
        let mut stopped_for = None;
        let mut children_left = true;
        while self.status.is_none() && stopped_for.is_none() {
            let mut sources = [
                PollFd::new(events, PollFlags::IN),
                PollFd::new(&streams.stdout.reader, PollFlags::IN),
                PollFd::new(&streams.stderr.reader, PollFlags::IN),
            ];
            let (count, patience) = if mem::take(&mut quiet) {
                (1, QUIET_START)
            } else {
                (
                    3,
                    SAMPLE_INTERVAL.saturating_sub(self.last_sample.elapsed()),
                )
            };
            let patience = Timespec::try_from(patience).map_err(io::Error::other)?;
            rustix::io::retry_on_intr(|| poll(&mut sources[..count], Some(&patience)))?;
            if !sources[0].revents().is_empty() {
                events.clear();
                children_left = self.reap(program);
            }
            streams.collect()?;
            if streams.written > self.limits.output {
                break;
            }
            if self.status.is_none() && self.last_sample.elapsed() >= SAMPLE_INTERVAL {
                stopped_for = self.sample(tree);
            }
        }
        let wall = self.started.elapsed();
        let status = self.status;
        if children_left {
            let _ = rustix::process::kill_process_group(program, Signal::KILL);
            tree.kill(|reaped| self.count(&reaped));
            streams.collect()?;
        }
        tree.reset();
        Ok(Report {
            fault: self
                .excess(streams.written)
                .or(stopped_for)
                .or_else(|| status.and_then(failure)),
            exit_code: status.and_then(|status| status.code()),
            stdout_len: streams.written.min(self.limits.output),
            stderr: mem::take(&mut streams.tail),
            cpu: self.cpu(),
            wall,
            memory: self.peak_memory,
        })
    }

    /// Waits for the children that have ended, and tells whether any are left.
    fn reap(&mut self, program: Pid) -> bool {
        loop {
            match sys::try_wait() {
                Waited::Ended(reaped) => {
                    self.count(&reaped);
                    if reaped.pid == program {
                        self.status.get_or_insert(reaped.status);
                    }
                }
                Waited::Running => return true,
                Waited::NoChildren => return false,
            }
        }
    }

    fn count(&mut self, reaped: &Reaped) {
        self.reaped_cpu += reaped.cpu;
        let mut memory = reaped.peak_memory;
        // The kernel's figure is never below our own peak, for which no program must fail.
        if memory > self.limits.memory && memory <= sys::own_peak_memory() + COUNTING_SLACK {
            memory = self.limits.memory;
        }
        self.peak_memory = self.peak_memory.max(memory);
    }

    fn cpu(&self) -> Duration {
        self.reaped_cpu.max(self.sampled_cpu)
    }

    /// Measures the living processes, and gives the reason to end them, if there is one.
    fn sample(&mut self, tree: &mut Tree) -> Option<Fault> {
        let now = Instant::now();
        self.waited += (now - mem::replace(&mut self.last_sample, now)).min(MAX_GAP);
        // A survey is the costly part: new processes, shared pages and files.
        let survey = now >= self.next_survey;
        if survey {
            tree.discover();
        }
        let usage = tree.usage();
        let cpu = (self.reaped_cpu + usage.cpu).max(usage.cpu_ever_seen);
        if usage.runnable || cpu > self.sampled_cpu {
            self.last_busy = self.waited;
        }
        self.sampled_cpu = self.sampled_cpu.max(cpu);
        self.peak_memory = self.peak_memory.max(usage.largest_resident);
        if usage.processes > MAX_PROCESSES {
            return Some(Fault::Processes);
        }
        if survey {
            self.add_up_memory(tree, usage.total_resident);
            if self
                .folders
                .iter()
                .any(|folder| scratch::is_overfull(folder))
            {
                return Some(Fault::Files);
            }
            self.next_survey = now + (now.elapsed() * SURVEY_REST).min(MAX_SURVEY_INTERVAL);
        }
        let limit = self.limits.time;
        if self.peak_memory > self.limits.memory || self.sampled_cpu >= cpu_cutoff(limit) {
            return self.excess(0);
        }
        (self.waited >= wall_cutoff(limit)).then(|| Fault::Wall {
            limit,
            busy: self.waited - self.last_busy < IDLE_AFTER,
        })
    }

    /// Raises the peak to what all the processes hold together, counting a shared page once.
    fn add_up_memory(&mut self, tree: &Tree, upper_bound: u64) {
        let worth_knowing = (self.peak_memory + self.peak_memory / 32).min(self.limits.memory);
        if upper_bound <= worth_knowing {
            return;
        }
        let together = tree.proportional_memory();
        if together > self.peak_memory {
            // Shares shift while they are read if a process exits, so a new peak must hold twice.
            self.peak_memory = self
                .peak_memory
                .max(together.min(tree.proportional_memory()));
        }
    }

    /// The limit that the figures break, if any.
    fn excess(&self, written: u64) -> Option<Fault> {
        let Limits {
            time,
            memory,
            output,
        } = self.limits;
        if self.peak_memory > memory {
            Some(Fault::Memory {
                used: self.peak_memory,
                limit: memory,
            })
        } else if written > output {
            Some(Fault::Output {
                written,
                limit: output,
            })
        } else if self.cpu() > time {
            Some(Fault::Time {
                used: self.cpu(),
                limit: time,
            })
        } else {
            None
        }
    }
}

fn failure(status: ExitStatus) -> Option<Fault> {
    let exit = status.code().filter(|&code| code != 0).map(Fault::Exit);
    exit.or(status.signal().map(Fault::Signal))
}
