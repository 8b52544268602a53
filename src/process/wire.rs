//! What gradebench, the keeper and the launchers say to each other.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use rustix::io::FdFlags;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::backend;
use super::fault::Fault;
use super::posix::Readable;
use crate::model::Limits;

/// The keeper's `argv[0]`. It does not hold "gradebench", so that whoever kills gradebench by name
/// leaves the keeper to clean up.
pub(super) const KEEPER_NAME: &str = "gb-keeper";
/// The first argument of the connector, which a wrapper starts in place of the solver. The second
/// is the folder of its socket.
pub(super) const CONNECTOR_FLAG: &str = "--gb-connector";
pub(super) const SOCKET_NAME: &str = "socket";

/// A job, as its launcher sees it.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub executable: OsString,
    pub argv: Vec<OsString>,
    pub folder: Option<OsString>,
    pub files: Vec<OsString>,
    pub limits: Limits,
    pub cpu: Option<usize>,
    pub is_sealed: bool,
    /// `None` outside a sandbox.
    pub readable: Option<Readable>,
    pub role: Role,
}

/// A program's part. In a dialogue, descriptors follow the request: first the socket on which
/// the two launchers exchange notes, then those that are named here.
#[derive(Serialize, Deserialize)]
pub(super) enum Role {
    Single,
    /// With standard error written into standard output.
    Merged,
    /// Gets its standard input and output, unless it is a wrapper.
    Judge {
        accepting: Vec<i32>,
        /// How long it may have to wait for the solver.
        patience: Duration,
    },
    /// Gets its standard input and output, or the socket to which a connector will bring them.
    Solver {
        relayed: bool,
    },
}

/// A launcher's account of a job.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Report {
    pub fault: Option<Fault>,
    pub exit_code: Option<i32>,
    pub stdout_len: u64,
    pub stderr: Vec<u8>,
    pub data_lines: Vec<String>,
    pub left_files: Vec<String>,
    pub cpu: Duration,
    pub wall: Duration,
    pub waited: Duration,
    pub memory: u64,
    /// The scratch folder, if it was left on a full disk for gradebench to remove.
    pub abandoned: Option<OsString>,
    /// Whether the launcher must take no other job.
    pub is_spent: bool,
    /// Only from the launcher of a solver that took part in a dialogue.
    pub course: Option<Course>,
}

/// How a dialogue went.
#[derive(Serialize, Deserialize)]
pub(super) struct Course {
    pub first: Side,
    pub deadlock: bool,
    /// Only where it was relayed. Otherwise the solver's output is known only from above.
    pub transcript: Option<Vec<u8>>,
    /// Empty without a transcript.
    pub solver_output: Vec<u8>,
}

/// One of the two programs of a dialogue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Side {
    Solver,
    Judge,
}

/// An answer, or the message of the helper's own failure.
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

/// As many as a [`Link`] has.
const DESCRIPTOR_SPACE: usize = rustix::cmsg_space!(ScmRights(5));

/// Sends one byte, with copies of the `descriptors`.
pub(super) fn send_descriptors(socket: &UnixStream, descriptors: &[BorrowedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); DESCRIPTOR_SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    sendmsg(
        socket,
        &[IoSlice::new(&[0])],
        &mut control,
        SendFlags::empty(),
    )?;
    Ok(())
}

/// What [`send_descriptors`] sent, or `None` once the other end is closed.
pub(super) fn receive_descriptors(socket: &UnixStream) -> io::Result<Option<Vec<OwnedFd>>> {
    let mut space = [MaybeUninit::uninit(); DESCRIPTOR_SPACE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut byte = [0];
    let buffers = &mut [IoSliceMut::new(&mut byte)];
    if recvmsg(socket, buffers, &mut control, RecvFlags::empty())?.bytes == 0 {
        return Ok(None);
    }
    let descriptors = match control.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => descriptors.collect(),
        _ => Vec::new(),
    };
    for descriptor in &descriptors {
        rustix::io::fcntl_setfd(descriptor, FdFlags::CLOEXEC)?;
    }
    Ok(Some(descriptors))
}

/// Descriptors that a process has no room for are dropped on the way.
pub(super) fn exactly<const N: usize>(descriptors: Vec<OwnedFd>) -> io::Result<[OwnedFd; N]> {
    let descriptors = descriptors.try_into();
    descriptors.map_err(|_| io::Error::other("too many open files"))
}

/// One end of the link between gradebench and a launcher.
///
/// Input and output lie in files without names. So the launcher stays small, which matters because
/// a program inherits its peak, and it never has to wait for a gradebench that has been suspended.
pub(super) struct Link {
    pub incoming: File,
    pub outgoing: File,
    /// For descriptors alone: pipes carry messages faster.
    pub socket: UnixStream,
    /// At the launcher's end, open for reading only.
    pub stdin: File,
    pub stdout: File,
}

impl Link {
    /// gradebench's end of a new link, and the launcher's.
    pub fn pair(root: &Path) -> io::Result<(Self, Self)> {
        let (near_incoming, far_outgoing) = io::pipe()?;
        let (far_incoming, near_outgoing) = io::pipe()?;
        let (near_socket, far_socket) = UnixStream::pair()?;
        let (far_stdin, near_stdin) = backend::nameless_file(root)?;
        let (_, near_stdout) = backend::nameless_file(root)?;
        let far_stdout = near_stdout.try_clone()?;
        let near = Self::new([
            near_incoming.into(),
            near_outgoing.into(),
            near_socket.into(),
            near_stdin.into(),
            near_stdout.into(),
        ]);
        let far = Self::new([
            far_incoming.into(),
            far_outgoing.into(),
            far_socket.into(),
            far_stdin.into(),
            far_stdout.into(),
        ]);
        Ok((near, far))
    }

    fn new([incoming, outgoing, socket, stdin, stdout]: [OwnedFd; 5]) -> Self {
        Self {
            incoming: incoming.into(),
            outgoing: outgoing.into(),
            socket: socket.into(),
            stdin: stdin.into(),
            stdout: stdout.into(),
        }
    }
}

/// What gradebench asks of the keeper.
pub(super) enum Order {
    /// Start a launcher that serves this link.
    Launch(Link),
    /// End every launcher and program.
    KillAll,
}

impl Order {
    pub fn send(&self, socket: &UnixStream) -> io::Result<()> {
        match self {
            Self::Launch(link) => {
                let descriptors = [
                    link.incoming.as_fd(),
                    link.outgoing.as_fd(),
                    link.socket.as_fd(),
                    link.stdin.as_fd(),
                    link.stdout.as_fd(),
                ];
                send_descriptors(socket, &descriptors)
            }
            Self::KillAll => send_descriptors(socket, &[]),
        }
    }

    /// The next order, or `None` once gradebench is gone.
    pub fn receive(socket: &UnixStream) -> io::Result<Option<Self>> {
        Ok(match receive_descriptors(socket)? {
            None => None,
            Some(descriptors) if descriptors.is_empty() => Some(Self::KillAll),
            Some(descriptors) => Some(Self::Launch(Link::new(exactly(descriptors)?))),
        })
    }
}
