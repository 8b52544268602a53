//! Follows a running program, and ends it at its limits.
//!
//! The final figures are the kernel's own, from waiting for each process. Samples serve to end a
//! program in time, and to add up the memory of several processes; one that is quick is never
//! sampled at all.

use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, Instant};
use std::{io, mem};

use rustix::process::Signal;

use super::streams::Streams;
use crate::model::Limits;
use crate::process::backend::{ChildEvents, InputUse, Tree};
use crate::process::fault::{Fault, MAX_PROCESSES, cpu_cutoff, wall_cutoff};
use crate::process::folder;
use crate::process::posix::{self, Reaped, Started, Waited};
use crate::process::wire::Report;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(20);
/// After a survey we wait this many times as long as it took, up to [`MAX_SURVEY_INTERVAL`].
const SURVEY_REST: u32 = 50;
const MAX_SURVEY_INTERVAL: Duration = Duration::from_millis(100);
/// A longer gap between samples means that we were frozen, and the program with us.
const MAX_GAP: Duration = Duration::from_millis(250);
/// Slurm suspends a job with `SIGTSTP`, which stops the program but not us, and only after a grace
/// of two seconds with `SIGSTOP`. The bound is for a program that sends us the first itself.
const MAX_GRACE: Duration = Duration::from_secs(10);
/// However starved a program is, its clock runs at this fraction of real time, so that one which
/// gives up every turn still ends.
const MAX_SLOWDOWN: u32 = 64;
/// A program that has not computed for this long is waiting for something.
const IDLE_AFTER: Duration = Duration::from_millis(500);
/// The kernel counts resident pages in batches, so two readings differ by up to about this.
const COUNTING_SLACK: u64 = 1 << 20;

/// The other side of a program's dialogue, as its launcher sees that.
pub(super) trait Partner {
    /// The program's standard input and output, if they are not the launcher's own.
    fn stdio(&self) -> Option<[BorrowedFd<'_>; 2]> {
        None
    }

    /// What to wake up for.
    fn sources(&self) -> [Option<BorrowedFd<'_>>; 2] {
        [None, None]
    }

    /// Attends to the sources that are `ready`, and tells whether the program is still needed.
    fn attend(&mut self, _ready: [bool; 2]) -> io::Result<bool> {
        Ok(true)
    }

    /// Tells at each sample whether the time since the last was spent waiting for the partner.
    fn excuses(&mut self, _tree: &Tree, _is_busy: bool) -> bool {
        false
    }

    /// What is added to the program's wall-clock limit.
    fn patience(&self) -> Duration {
        Duration::ZERO
    }

    /// The bytes of output that went to the partner, or more.
    fn output_bytes(&self, _tree: &Tree, _stderr_bytes: u64) -> u64 {
        0
    }
}

/// The partner of a program that runs by itself.
pub(super) struct Nobody;

impl Partner for Nobody {}

pub(super) struct Watch<'a> {
    limits: Limits,
    input: InputUse<'a>,
    scratch: &'a Path,
    /// Folders whose contents are limited.
    limited_folders: &'a [PathBuf],
    program: Started,
    last_sample: Instant,
    next_survey: Instant,
    /// Wall-clock time, less the time spent suspended or waiting for a processor or a partner.
    clock: Duration,
    /// The time since `SIGTSTP`, before we were frozen.
    grace: Duration,
    /// The value of `clock` when the program last computed.
    last_busy: Duration,
    /// The CPU time of the processes that we have waited for.
    reaped_cpu: Duration,
    sampled_cpu: Duration,
    /// The kernel's peak for the largest of those processes, which includes a mapped input.
    reaped_memory: u64,
    peak_memory: u64,
    mapped_input: u64,
    status: Option<ExitStatus>,
}

impl<'a> Watch<'a> {
    pub fn new(
        program: Started,
        limits: Limits,
        input: InputUse<'a>,
        scratch: &'a Path,
        limited_folders: &'a [PathBuf],
    ) -> Self {
        let now = program.at;
        Self {
            limits,
            input,
            scratch,
            limited_folders,
            program,
            last_sample: now,
            next_survey: now,
            clock: Duration::ZERO,
            grace: Duration::ZERO,
            last_busy: Duration::ZERO,
            reaped_cpu: Duration::ZERO,
            sampled_cpu: Duration::ZERO,
            reaped_memory: 0,
            peak_memory: 0,
            mapped_input: 0,
            status: None,
        }
    }

    /// Returns once the program and all its descendants are gone.
    pub fn follow(
        mut self,
        streams: &mut Streams,
        tree: &mut Tree,
        events: &ChildEvents,
        partner: &mut dyn Partner,
    ) -> io::Result<Report> {
        let mut ended = Instant::now();
        let mut stopped_for = None;
        let mut children_left = true;
        let mut sent = 0;
        while self.status.is_none() && stopped_for.is_none() {
            let [child_event, stdout, stderr, theirs @ ..] =
                wait(streams, events, partner, self.last_sample.elapsed())?;
            ended = Instant::now();
            if child_event {
                events.clear();
                children_left = self.reap(tree);
            }
            // What it wrote last may have come after the pipes were looked at.
            streams.collect([stdout, stderr].map(|is_ready| is_ready || child_event))?;
            if !partner.attend(theirs)? {
                break;
            }
            if self.status.is_none() && self.last_sample.elapsed() >= SAMPLE_INTERVAL {
                stopped_for = self.sample(tree, partner);
                sent = partner.output_bytes(tree, streams.log.excerpt.length);
            }
            if streams.written + sent > self.limits.output {
                break;
            }
        }
        let wall = ended - self.program.at;
        let status = self.status;
        if children_left || Tree::LOSES_ORPHANS {
            let _ = rustix::process::kill_process_group(self.program.pid, Signal::KILL);
            tree.kill(|reaped| self.count(&reaped));
            streams.collect([true; 2])?;
        }
        let waited = tree.waited();
        self.sampled_cpu = self.sampled_cpu.max(tree.unreaped_cpu());
        tree.reset();
        self.settle_memory();
        sent = sent.max(partner.output_bytes(tree, streams.log.excerpt.length));
        let disk_is_full =
            stopped_for == Some(Fault::Disk) || folder::is_on_full_disk(self.scratch);
        let (stderr, data_lines) = mem::take(&mut streams.log).finish();
        Ok(Report {
            fault: (disk_is_full.then_some(Fault::Disk))
                .or_else(|| self.excess(streams.written + sent))
                .or(stopped_for)
                .or_else(|| status.and_then(failure)),
            exit_code: status.and_then(|status| status.code()),
            stdout_len: streams.written.min(self.limits.output),
            stderr,
            data_lines,
            cpu: self.cpu(),
            wall,
            waited,
            memory: self.peak_memory,
            ..Report::default()
        })
    }

    /// Waits for the children that have ended, and tells whether any are left.
    fn reap(&mut self, tree: &mut Tree) -> bool {
        loop {
            match tree.try_wait(self.program.at.elapsed()) {
                Waited::Ended(reaped) => {
                    self.count(&reaped);
                    if reaped.pid == self.program.pid {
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
        self.reaped_memory = self.reaped_memory.max(reaped.peak_memory);
    }

    /// Raises the peak to the kernel's figure, less what is ours in that.
    fn settle_memory(&mut self) {
        let (mut memory, inherited) = (self.reaped_memory, self.program.inherited_memory);
        let mapped = self
            .input
            .mapped_bytes()
            .unwrap_or(0)
            .max(self.mapped_input);
        if mapped > 0 {
            memory = (memory.saturating_sub(mapped)).max(inherited.min(memory));
        }
        // The kernel's figure is never below what the program inherited, for which no program must fail.
        if memory > self.limits.memory && memory <= inherited + COUNTING_SLACK {
            memory = self.limits.memory;
        }
        self.peak_memory = self.peak_memory.max(memory);
    }

    fn cpu(&self) -> Duration {
        (self.reaped_cpu.saturating_sub(self.program.setup_cpu)).max(self.sampled_cpu)
    }

    /// Measures the living processes, and gives the reason to end them, if there is one.
    fn sample(&mut self, tree: &mut Tree, partner: &mut dyn Partner) -> Option<Fault> {
        let now = Instant::now();
        // A survey is the costly part: new processes, shared pages and files.
        let survey = now >= self.next_survey;
        // On the way to the wall-clock limit, no child's wait for a processor may be missed.
        if survey || self.clock > self.limits.time {
            tree.discover();
        }
        let usage = tree.usage(self.input.bytes);
        let cpu = (self.reaped_cpu + usage.cpu).max(tree.unreaped_cpu());
        let is_busy = usage.runnable || cpu > self.sampled_cpu;
        let computed = cpu.saturating_sub(self.sampled_cpu);
        self.advance_clock(now, usage.starved, computed, partner.excuses(tree, is_busy));
        if is_busy {
            self.last_busy = self.clock;
        }
        self.sampled_cpu = self.sampled_cpu.max(cpu);
        self.peak_memory = self.peak_memory.max(usage.largest_resident);
        self.mapped_input = self.mapped_input.max(usage.mapped_input);
        if usage.processes > MAX_PROCESSES {
            return Some(Fault::Processes);
        }
        if folder::is_on_full_disk(self.scratch) {
            return Some(Fault::Disk);
        }
        if survey {
            self.add_up_memory(tree, usage.total_resident);
            if self
                .limited_folders
                .iter()
                .any(|path| folder::is_overfull(path))
            {
                return Some(Fault::Files);
            }
            self.next_survey = now + (now.elapsed() * SURVEY_REST).min(MAX_SURVEY_INTERVAL);
        }
        let limit = self.limits.time;
        if self.peak_memory > self.limits.memory || self.sampled_cpu >= cpu_cutoff(limit) {
            return self.excess(0);
        }
        (self.clock >= wall_cutoff(limit).saturating_add(partner.patience())).then(|| Fault::Wall {
            limit,
            busy: self.clock - self.last_busy < IDLE_AFTER,
        })
    }

    fn advance_clock(
        &mut self,
        now: Instant,
        starved: Duration,
        computed: Duration,
        is_excused: bool,
    ) {
        let gap = now - mem::replace(&mut self.last_sample, now);
        if self.grace < MAX_GRACE && posix::is_asked_to_stop() {
            self.grace += gap;
        } else if gap > MAX_GAP && !self.grace.is_zero() {
            self.grace = Duration::ZERO;
        } else if !is_excused {
            let counted = gap.saturating_sub(starved).max(computed.min(gap));
            self.clock += counted.max(gap / MAX_SLOWDOWN).min(MAX_GAP);
        }
    }

    /// Raises the peak to what all the processes hold together, counting a shared page once.
    fn add_up_memory(&mut self, tree: &Tree, upper_bound: u64) {
        let worth_knowing = (self.peak_memory + self.peak_memory / 32).min(self.limits.memory);
        if upper_bound <= worth_knowing {
            return;
        }
        let measure = || tree.proportional_memory(self.input.bytes);
        let together = measure();
        if together > self.peak_memory {
            // Shares shift while they are read if a process exits, so a new peak must hold twice.
            self.peak_memory = self.peak_memory.max(together.min(measure()));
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

/// Waits until a child, a stream or the partner stirs, or a sample is due after the last of this `age`.
pub(super) fn wait(
    streams: &Streams,
    events: &ChildEvents,
    partner: &dyn Partner,
    age: Duration,
) -> io::Result<[bool; 5]> {
    let [stdout, stderr] = [&streams.stdout, &streams.stderr].map(|pipe| Some(pipe.reader.as_fd()));
    let [first, second] = partner.sources();
    let sources = [Some(events.as_fd()), stdout, stderr, first, second];
    posix::wait_readable(sources, Some(SAMPLE_INTERVAL.saturating_sub(age)))
}

fn failure(status: ExitStatus) -> Option<Fault> {
    let exit = status.code().filter(|&code| code != 0).map(Fault::Exit);
    exit.or(status.signal().map(Fault::Signal))
}
