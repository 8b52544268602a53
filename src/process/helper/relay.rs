//! Passes a dialogue on, so that it can be written down and counted.
//!
//! This doubles the cost of an exchange, so two programs are joined directly where they can be.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};

use super::stderr::Excerpt;
use crate::lock;
use crate::process::posix;
use crate::process::wire::Side;

const CHUNK_BYTES: usize = 16 << 10;

/// A dialogue as in Kattis's `.interaction` files: `<` before the judge's lines, `>` before the
/// solver's.
#[derive(Default)]
pub(super) struct Transcript {
    excerpt: Excerpt,
    /// Who is in the middle of a line.
    speaking: Option<Side>,
    solver_bytes: u64,
    /// All of the solver's output that has reached the judge.
    pub solver_output: Vec<u8>,
}

impl Transcript {
    pub fn record(&mut self, side: Side, chunk: &[u8]) {
        if side == Side::Solver {
            self.solver_bytes += chunk.len() as u64;
        }
        let mut text = Vec::with_capacity(chunk.len() * 2);
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            if self.speaking != Some(side) {
                text.extend(self.speaking.map(|_| b'\n'));
                text.push(if side == Side::Solver { b'>' } else { b'<' });
            }
            text.extend(piece);
            self.speaking = Some(side).filter(|_| !piece.ends_with(b"\n"));
        }
        self.excerpt.push(&text);
    }

    pub fn finish(self) -> Vec<u8> {
        self.excerpt.finish()
    }
}

/// A thread for each direction.
pub(super) struct Relay {
    transcript: Arc<Mutex<Transcript>>,
    /// The solver's standard input and output, and a pipe that the threads watch, while it runs.
    /// A pipe's own end could be put off for ever by a process that has escaped.
    open: Option<(PipeReader, PipeWriter, PipeWriter)>,
    threads: [JoinHandle<()>; 2],
}

impl Relay {
    /// Of the solver's output, no more than `limit` reaches the judge.
    pub fn start(from_judge: File, to_judge: File, limit: u64) -> io::Result<Self> {
        let (stdin, to_solver) = io::pipe()?;
        let (from_solver, stdout) = io::pipe()?;
        let (over, running) = io::pipe()?;
        let transcript = Arc::<Mutex<Transcript>>::default();
        let inbound = Direction {
            side: Side::Judge,
            transcript: transcript.clone(),
            over: over.try_clone()?,
            limit: u64::MAX,
        };
        let outbound = Direction {
            side: Side::Solver,
            transcript: transcript.clone(),
            over,
            limit,
        };
        let threads = [
            thread::Builder::new().spawn(move || inbound.pass(from_judge, to_solver))?,
            thread::Builder::new().spawn(move || outbound.pass(from_solver, to_judge))?,
        ];
        Ok(Self {
            transcript,
            open: Some((stdin, stdout, running)),
            threads,
        })
    }

    pub fn stdio(&self) -> Option<[BorrowedFd<'_>; 2]> {
        let (stdin, stdout, _) = self.open.as_ref()?;
        Some([stdin.as_fd(), stdout.as_fd()])
    }

    pub fn transcript(&self) -> MutexGuard<'_, Transcript> {
        lock(&self.transcript)
    }

    pub fn solver_bytes(&self) -> u64 {
        self.transcript().solver_bytes
    }

    /// For when the solver has ended. What it has written still goes to the judge.
    pub fn close(&mut self) {
        self.open = None;
    }

    /// Whether nothing more is read from this side.
    pub fn is_done_with(&self, side: Side) -> bool {
        self.threads[usize::from(side == Side::Solver)].is_finished()
    }
}

struct Direction {
    /// Who writes.
    side: Side,
    transcript: Arc<Mutex<Transcript>>,
    /// Closed when the solver has ended.
    over: PipeReader,
    limit: u64,
}

impl Direction {
    fn pass(self, mut from: impl Read + AsFd, mut to: impl Write) {
        let mut buffer = vec![0; CHUNK_BYTES];
        let mut room = self.limit;
        loop {
            match posix::wait_readable([Some(from.as_fd()), Some(self.over.as_fd())], None) {
                Ok([true, is_over]) if !is_over || self.side == Side::Solver => {}
                _ => return,
            }
            let Ok(length @ 1..) = from.read(&mut buffer) else {
                return;
            };
            let passed = &buffer[..room.min(length as u64) as usize];
            room -= passed.len() as u64;
            let mut transcript = lock(&self.transcript);
            transcript.record(self.side, &buffer[..length]);
            if self.side == Side::Solver {
                transcript.solver_output.extend(passed);
            }
            drop(transcript);
            // What is said to a program that has ended is dropped.
            let _ = to.write_all(passed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_marked_once_and_an_interruption_ends_a_line() {
        let mut transcript = Transcript::default();
        transcript.record(Side::Judge, b"3\n1 ");
        transcript.record(Side::Judge, b"2\nask: ");
        transcript.record(Side::Solver, b"? 1\n\n");
        assert_eq!(transcript.solver_bytes, 5);
        assert_eq!(transcript.finish(), b"<3\n<1 2\n<ask: \n>? 1\n>\n");
    }
}
