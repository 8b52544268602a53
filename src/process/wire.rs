//! What gradebench, the keeper and the launchers say to each other.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Fault, Limits};

/// Where a program's standard error goes.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Stderr {
    Apart,
    Merged,
}

/// A job, as its launcher sees it.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub executable: OsString,
    pub argv: Vec<OsString>,
    pub folder: Option<OsString>,
    pub limits: Limits,
    pub stderr: Stderr,
    /// In a sandbox, all that the program may read.
    pub readable: Option<Vec<OsString>>,
}

/// A launcher's account of a job.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Report {
    pub fault: Option<Fault>,
    pub exit_code: Option<i32>,
    pub stdout_len: u64,
    pub stderr: Vec<u8>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
}

/// An answer, or the words of the helper's own failure.
pub(super) type Reply<T> = Result<T, String>;

/// Writes a message behind its length, in one system call.
pub(super) fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = Vec::with_capacity(256);
    frame.extend([0; 4]);
    let mut frame = postcard::to_extend(message, frame).map_err(io::Error::other)?;
    let length = u32::try_from(frame.len() - 4).map_err(io::Error::other)?;
    frame[..4].copy_from_slice(&length.to_le_bytes());
    to.write_all(&frame)
}

/// Reads a message that [`send`] wrote.
pub(super) fn receive<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let mut body = vec![0; u32::from_le_bytes(length) as usize];
    from.read_exact(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}

/// One end of the link between gradebench and a launcher.
///
/// Input and output lie in files in memory. So the launcher stays small, which matters because a
/// program inherits its peak, and it never has to wait for a gradebench that has been suspended.
pub(super) struct Link {
    pub incoming: File,
    pub outgoing: File,
    pub stdin: File,
    pub stdout: File,
}

impl Link {
    /// Both ends of a new link.
    pub fn pair() -> io::Result<(Self, Self)> {
        let (near_incoming, far_outgoing) =
            rustix::pipe::pipe_with(rustix::pipe::PipeFlags::CLOEXEC)?;
        let (far_incoming, near_outgoing) =
            rustix::pipe::pipe_with(rustix::pipe::PipeFlags::CLOEXEC)?;
        let stdin = memfd_create("stdin", MemfdFlags::CLOEXEC)?;
        let stdout = memfd_create("stdout", MemfdFlags::CLOEXEC)?;
        let far = Self::new([
            far_incoming,
            far_outgoing,
            stdin.try_clone()?,
            stdout.try_clone()?,
        ]);
        Ok((
            Self::new([near_incoming, near_outgoing, stdin, stdout]),
            far,
        ))
    }

    fn new(descriptors: [OwnedFd; 4]) -> Self {
        let [incoming, outgoing, stdin, stdout] = descriptors.map(File::from);
        Self {
            incoming,
            outgoing,
            stdin,
            stdout,
        }
    }
}

/// What gradebench asks of the keeper: one byte, with or without a link's descriptors.
pub(super) enum Order {
    /// Start a launcher that serves this link.
    Launch(Link),
    /// End every launcher and program.
    KillAll,
}

const DESCRIPTOR_SPACE: usize = rustix::cmsg_space!(ScmRights(4));

impl Order {
    pub fn send(&self, socket: &UnixStream) -> io::Result<()> {
        let descriptors;
        let mut space = [MaybeUninit::uninit(); DESCRIPTOR_SPACE];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if let Self::Launch(link) = self {
            descriptors =
                [&link.incoming, &link.outgoing, &link.stdin, &link.stdout].map(File::as_fd);
            control.push(SendAncillaryMessage::ScmRights(&descriptors));
        }
        sendmsg(
            socket,
            &[IoSlice::new(&[0])],
            &mut control,
            SendFlags::NOSIGNAL,
        )?;
        Ok(())
    }

    /// The next order, or `None` once gradebench is gone.
    pub fn receive(socket: &UnixStream) -> io::Result<Option<Self>> {
        let mut space = [MaybeUninit::uninit(); DESCRIPTOR_SPACE];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut byte = [0];
        let buffers = &mut [IoSliceMut::new(&mut byte)];
        if recvmsg(socket, buffers, &mut control, RecvFlags::CMSG_CLOEXEC)?.bytes == 0 {
            return Ok(None);
        }
        let Some(RecvAncillaryMessage::ScmRights(descriptors)) = control.drain().next() else {
            return Ok(Some(Self::KillAll));
        };
        let descriptors = Vec::from_iter(descriptors).try_into();
        let descriptors = descriptors.map_err(|_| io::Error::other("too many open files"))?;
        Ok(Some(Self::Launch(Link::new(descriptors))))
    }
}
