//! The two launchers of a dialogue, and how they tell who was first.
//!
//! A clock cannot tell: one program's end makes the other fail within microseconds. So the solver's
//! launcher holds on to its pipes, and the judge sees nothing of its end until that lets go.
//!
//! - The judge's launcher sends notes of what the judge does, and of its end.
//! - The solver's launcher sends notes of whether the solver works, which stops the judge's clock.
//! - The launcher of a solver that has failed lets go only once the judge has ended or waits.
//!
//! So the judge was first if it came to its end on what the solver had written, without seeing the
//! solver's end. Neither program ever gets `SIGPIPE`: what it writes after the other's end is read
//! and dropped.

use std::fs::File;
use std::io::{self, Read, Write};
use std::mem;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::{Duration, Instant};

use rustix::net::SendFlags;

use super::relay::Relay;
use super::watch::Partner;
use crate::model::Limits;
use crate::process::backend::{Tap, Tree};
use crate::process::fault::{Fault, wall_cutoff};
use crate::process::posix::{self, Activity};
use crate::process::wire::{self, Course, Report, Side};

/// How many notes in a row show that the judge waits. The first may be older than the solver's end,
/// and the next may be of a judge that has just exited.
const IDLE_NOTES: u32 = 3;
const RELAY_POLL: Duration = Duration::from_micros(200);
const CHUNK_BYTES: usize = 64 << 10;

/// What the judge's launcher says of the judge, in one byte, at each sample and at the end.
#[derive(Clone, Copy, PartialEq)]
enum Note {
    Running,
    Listening,
    Asleep,
    Accepted,
    Rejected,
}

impl Note {
    const ALL: [Self; 5] = [
        Self::Running,
        Self::Listening,
        Self::Asleep,
        Self::Accepted,
        Self::Rejected,
    ];
}

pub(super) struct JudgeSide {
    notes: File,
    /// A wrapper has neither: it makes the pipes itself.
    input: Option<OwnedFd>,
    /// Until the first sample, so that a judge can close it to end the solver's input.
    output: Option<OwnedFd>,
    patience: Duration,
    solver_is_busy: bool,
}

impl JudgeSide {
    pub fn new(mut descriptors: Vec<OwnedFd>, patience: Duration) -> io::Result<Self> {
        let pipes = (descriptors.len() > 1).then(|| wire::exactly(descriptors.split_off(1)));
        let [input, output] = pipes.transpose()?.map_or([None, None], |it| it.map(Some));
        let [notes] = wire::exactly(descriptors)?;
        rustix::io::ioctl_fionbio(&notes, true)?;
        Ok(Self {
            notes: notes.into(),
            input,
            output,
            patience,
            solver_is_busy: false,
        })
    }

    fn send(&mut self, note: Note) {
        // If nobody reads it, the solver's launcher is gone, and gradebench will hear of that.
        let _ = self.notes.write(&[note as u8]);
    }

    pub fn finish(mut self, report: &Report, accepting: &[i32]) {
        let accepted = matches!(report.fault, None | Some(Fault::Exit(_)))
            && (report.exit_code).is_some_and(|code| accepting.contains(&code));
        self.send(if accepted {
            Note::Accepted
        } else {
            Note::Rejected
        });
    }
}

impl Partner for JudgeSide {
    fn stdio(&self) -> Option<[BorrowedFd<'_>; 2]> {
        Some([self.input.as_ref()?.as_fd(), self.output.as_ref()?.as_fd()])
    }

    fn excuses(&mut self, tree: &Tree, _is_busy: bool) -> bool {
        self.output = None;
        self.send(match tree.activity() {
            Activity::Running => Note::Running,
            Activity::Listening => Note::Listening,
            Activity::Asleep => Note::Asleep,
        });
        let mut notes = [0; 256];
        match self.notes.read(&mut notes) {
            Ok(length) => self.solver_is_busy = notes[..length].last() == Some(&1),
            Err(error) => self.solver_is_busy &= error.kind() == io::ErrorKind::WouldBlock,
        }
        self.solver_is_busy
    }

    fn patience(&self) -> Duration {
        self.patience
    }
}

/// The judge, as the solver's launcher knows it.
struct Judge {
    notes: File,
    latest: Note,
    /// How many notes in a row have said that it does not run.
    idle_notes: u32,
}

impl Judge {
    fn has_ended(&self) -> bool {
        matches!(self.latest, Note::Accepted | Note::Rejected)
    }

    fn source(&self) -> Option<BorrowedFd<'_>> {
        (!self.has_ended()).then(|| self.notes.as_fd())
    }

    fn tell_whether_busy(&self, is_busy: bool) {
        // A judge that has ended reads no more.
        let _ = rustix::net::send(&self.notes, &[is_busy.into()], SendFlags::DONTWAIT);
    }

    /// For when [`Self::source`] is readable.
    fn read_notes(&mut self) {
        let mut bytes = [0; 256];
        let length = self.notes.read(&mut bytes).unwrap_or(0);
        if length == 0 {
            // Its launcher was killed.
            self.latest = Note::Rejected;
        }
        for &note in (bytes[..length].iter()).filter_map(|&byte| Note::ALL.get(usize::from(byte))) {
            self.latest = note;
            self.idle_notes = if note == Note::Running {
                0
            } else {
                self.idle_notes + 1
            };
        }
    }

    /// The next connection, or `None` if the judge ends without one.
    fn accept(&mut self, listener: &UnixListener) -> io::Result<Option<UnixStream>> {
        while !self.has_ended() {
            match posix::wait_readable([Some(listener.as_fd()), self.source()], None)? {
                [true, _] => return Ok(Some(listener.accept()?.0)),
                _ => self.read_notes(),
            }
        }
        Ok(None)
    }
}

enum Route {
    Direct(Tap),
    Relayed(Relay),
}

pub(super) struct SolverSide {
    judge: Judge,
    limits: Limits,
    /// From the judge, until the solver has ended and the judge has closed it.
    input: Option<File>,
    /// To the judge, until it is to see the solver's end.
    output: Option<File>,
    route: Route,
    /// What a wrapper takes for the solver.
    connector: Option<UnixStream>,
    /// What the solver did at the last sample.
    activity: Activity,
}

impl SolverSide {
    /// `None` if a wrapper ends without starting the solver.
    pub fn new(
        descriptors: Vec<OwnedFd>,
        limits: Limits,
        relayed: bool,
    ) -> io::Result<Option<Self>> {
        let mut descriptors = descriptors.into_iter();
        let [notes] = wire::exactly(descriptors.next().into_iter().collect())?;
        let mut judge = Judge {
            notes: notes.into(),
            latest: Note::Running,
            idle_notes: 0,
        };
        let (pipes, connector) = match <[OwnedFd; 1]>::try_from(Vec::from_iter(descriptors)) {
            Err(pipes) => (pipes, None),
            Ok([listener]) => {
                let Some(connector) = judge.accept(&listener.into())? else {
                    return Ok(None);
                };
                let Some(pipes) = wire::receive_descriptors(&connector)? else {
                    return Ok(None);
                };
                (pipes, Some(connector))
            }
        };
        let [input, output] = wire::exactly(pipes)?.map(File::from);
        let route = match (!relayed).then(|| Tap::open(&output)).flatten() {
            Some(tap) => Route::Direct(tap),
            None => Route::Relayed(Relay::start(
                input.try_clone()?,
                output.try_clone()?,
                limits.output,
            )?),
        };
        Ok(Some(Self {
            judge,
            limits,
            input: Some(input),
            output: Some(output),
            route,
            connector,
            activity: Activity::Running,
        }))
    }

    /// Sees the dialogue to the judge's end, once the solver's has come.
    pub fn finish(mut self, mut report: Report) -> io::Result<Report> {
        self.judge.tell_whether_busy(false);
        let deadlock = matches!(report.fault, Some(Fault::Wall { busy: false, .. }))
            && self.activity == Activity::Listening
            && self.judge.latest == Note::Listening;
        // A file is the wrapper's own, to read on from where the solver left it.
        self.input.take_if(|input| is_file(input));
        let (written, limit) = (self.flush_relay()?, self.limits.output);
        if written > limit && !matches!(report.fault, Some(Fault::Disk | Fault::Memory { .. })) {
            report.fault = Some(Fault::Output { written, limit });
        }
        if report.fault.is_some() {
            self.let_judge_catch_up()?;
        }
        let first = if self.judge.has_ended() || self.has_wrapper_hung_up() {
            Side::Judge
        } else {
            Side::Solver
        };

        self.output = None;
        if let Some(mut connector) = self.connector.take() {
            let exit_code = match report.fault {
                None => 0,
                Some(Fault::Exit(code)) => code as u8,
                Some(_) => 1,
            };
            // The wrapper may have killed it.
            let _ = connector.write(&[exit_code]);
        }
        while !self.judge.has_ended() {
            self.hear_judge(None)?;
        }
        let (mut transcript, mut solver_output) = (None, Vec::new());
        if matches!(self.route, Route::Relayed(_)) {
            while self.hear_judge(Some(Duration::ZERO))? {}
        }
        if let Route::Relayed(relay) = &self.route {
            solver_output = mem::take(&mut relay.transcript().solver_output);
            transcript = Some(mem::take(&mut *relay.transcript()).finish());
        }
        report.course = Some(Course {
            first,
            deadlock,
            transcript,
            solver_output,
        });
        Ok(report)
    }

    /// Waits until all of the solver's output is passed on, and gives its length if it was counted.
    fn flush_relay(&mut self) -> io::Result<u64> {
        while let Route::Relayed(relay) = &mut self.route {
            relay.close();
            if !relay.is_done_with(Side::Judge) {
                std::thread::sleep(RELAY_POLL);
            } else if relay.is_done_with(Side::Solver) {
                return Ok(relay.solver_bytes());
            } else {
                self.hear_judge(Some(RELAY_POLL))?;
            }
        }
        Ok(0)
    }

    /// Waits until the judge has made what it can of the solver's output.
    fn let_judge_catch_up(&mut self) -> io::Result<()> {
        // One that polls without rest would never be seen to wait.
        let (start, patience) = (Instant::now(), wall_cutoff(self.limits.time));
        // Notes that have piled up may be from before the judge got that output.
        while posix::wait_readable([self.judge.source()], Some(Duration::ZERO))? == [true] {
            self.judge.read_notes();
        }
        self.judge.idle_notes = 0;
        while !self.judge.has_ended() && self.judge.idle_notes < IDLE_NOTES {
            let Some(left) = patience.checked_sub(start.elapsed()) else {
                break;
            };
            self.hear_judge(Some(left))?;
        }
        Ok(())
    }

    /// Whether a wrapper has left the dialogue and only waits for the connector to exit.
    fn has_wrapper_hung_up(&self) -> bool {
        let is_pipe = |file: &File| file.metadata().is_ok_and(|file| file.file_type().is_fifo());
        self.connector.is_some()
            && self.input.is_none()
            && self.output.as_ref().is_some_and(is_pipe)
            && self.judge.latest == Note::Asleep
    }

    /// Takes in notes, and what the judge still says to the solver. Tells whether there was any.
    fn hear_judge(&mut self, patience: Option<Duration>) -> io::Result<bool> {
        let sources = [self.judge.source(), self.input.as_ref().map(AsFd::as_fd)];
        let [has_notes, has_input] = posix::wait_readable(sources, patience)?;
        if has_notes {
            self.judge.read_notes();
        }
        if has_input && let Some(input) = &mut self.input {
            let mut buffer = vec![0; CHUNK_BYTES];
            match (input.read(&mut buffer), &self.route) {
                (Ok(0) | Err(_), _) => self.input = None,
                (Ok(length), Route::Relayed(relay)) => {
                    relay.transcript().record(Side::Judge, &buffer[..length]);
                }
                (Ok(_), Route::Direct(_)) => {}
            }
        }
        Ok(has_notes || has_input)
    }
}

/// Whether it is anything but a pipe or a socket.
fn is_file(file: &File) -> bool {
    let kind = file.metadata().map(|file| file.file_type());
    !kind.is_ok_and(|kind| kind.is_fifo() || kind.is_socket())
}

impl Partner for SolverSide {
    fn stdio(&self) -> Option<[BorrowedFd<'_>; 2]> {
        match &self.route {
            Route::Direct(_) => Some([self.input.as_ref()?.as_fd(), self.output.as_ref()?.as_fd()]),
            Route::Relayed(relay) => relay.stdio(),
        }
    }

    fn sources(&self) -> [Option<BorrowedFd<'_>>; 2] {
        match &self.route {
            Route::Direct(tap) if self.judge.has_ended() => [None, Some(tap.as_fd())],
            _ => [self.judge.source(), None],
        }
    }

    fn attend(&mut self, [has_notes, has_output]: [bool; 2]) -> io::Result<bool> {
        if has_notes {
            self.judge.read_notes();
        }
        if has_output && let Route::Direct(tap) = &self.route {
            let _ = rustix::io::read(tap, &mut vec![0; CHUNK_BYTES][..]);
        }
        Ok(self.judge.latest != Note::Rejected)
    }

    fn excuses(&mut self, tree: &Tree, is_busy: bool) -> bool {
        self.judge.tell_whether_busy(is_busy);
        self.activity = if is_busy {
            Activity::Running
        } else {
            tree.activity()
        };
        // A wrapper is also asleep while it waits for the solver to exit.
        self.judge.latest == Note::Running
            || (self.judge.latest == Note::Asleep && self.activity == Activity::Listening)
    }

    fn output_bytes(&self, tree: &Tree, stderr_bytes: u64) -> u64 {
        match &self.route {
            Route::Direct(tap) => tap.bytes_written(tree).saturating_sub(stderr_bytes),
            Route::Relayed(relay) => relay.solver_bytes(),
        }
    }
}
