//! The connector: what a wrapper starts in place of the solver.
//!
//! It hands its standard input and output to the solver's launcher, and exits as the solver did.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

use crate::process::wire::{self, SOCKET_NAME};

/// Gives the exit code.
pub(super) fn serve(folder: &Path) -> i32 {
    connect(folder).unwrap_or_else(|error| {
        eprintln!("cannot connect to the solver, which can be started once for each case: {error}");
        1
    })
}

fn connect(folder: &Path) -> io::Result<i32> {
    // The whole path may be too long for the address of a socket.
    std::env::set_current_dir(folder)?;
    let mut socket = UnixStream::connect(SOCKET_NAME)?;
    wire::send_descriptors(&socket, &[io::stdin().as_fd(), io::stdout().as_fd()])?;
    // From here on the launcher decides when the wrapper sees them closed.
    let null = File::open("/dev/null")?;
    rustix::stdio::dup2_stdin(&null)?;
    rustix::stdio::dup2_stdout(&null)?;
    let mut exit_code = [0];
    socket.read_exact(&mut exit_code)?;
    Ok(exit_code[0].into())
}
