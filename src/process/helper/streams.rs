//! Collects what a program writes.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::mem::MaybeUninit;
use std::os::unix::fs::FileExt;

use super::stderr::StderrLog;

/// What a pipe holds, unless the program enlarges it.
const CHUNK_BYTES: usize = 64 << 10;

/// A pipe whose two ends we keep: a job ends when its program does, never with the end of a stream,
/// which a detached child could put off for ever.
pub(super) struct Pipe {
    pub reader: PipeReader,
    pub writer: PipeWriter,
}

impl Pipe {
    fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reader, writer })
    }

    /// Passes on what the pipe holds at this moment, without waiting for more.
    fn drain(&self, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let mut waiting = rustix::io::ioctl_fionread(&self.reader)? as usize;
        if waiting > 0 {
            // A program can open its own pipe for reading, and take the bytes first.
            rustix::io::ioctl_fionbio(&self.reader, true)?;
        }
        let mut buffer = [MaybeUninit::uninit(); CHUNK_BYTES];
        while waiting > 0 {
            let Ok((chunk, _)) = rustix::io::read(&self.reader, &mut buffer) else {
                break;
            };
            waiting = waiting.saturating_sub(chunk.len());
            take(chunk)?;
        }
        Ok(())
    }
}

/// A job's standard output and standard error.
pub(super) struct Streams<'a> {
    pub stdout: Pipe,
    pub stderr: Pipe,
    /// Takes standard output, up to `limit`.
    store: &'a File,
    limit: u64,
    /// All the bytes of standard output so far, stored or not.
    pub written: u64,
    pub log: StderrLog,
}

impl<'a> Streams<'a> {
    pub fn open(store: &'a File, limit: u64) -> io::Result<Self> {
        Ok(Self {
            stdout: Pipe::new()?,
            stderr: Pipe::new()?,
            store,
            limit,
            written: 0,
            log: StderrLog::default(),
        })
    }

    /// Takes in whatever has been written to standard output and standard error, or to one of them.
    pub fn collect(&mut self, [stdout, stderr]: [bool; 2]) -> io::Result<()> {
        if stdout {
            self.stdout.drain(|chunk| {
                let room = (self.limit.saturating_sub(self.written)).min(chunk.len() as u64);
                (self.store).write_all_at(&chunk[..room as usize], self.written)?;
                self.written += chunk.len() as u64;
                Ok(())
            })?;
        }
        if stderr {
            self.stderr.drain(|chunk| {
                self.log.push(chunk);
                Ok(())
            })?;
        }
        Ok(())
    }
}
