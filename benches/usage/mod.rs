//! What a command and all its descendants use.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Usage {
    /// In seconds.
    pub wall: f64,
    pub cpu: f64,
    /// Of the largest process.
    pub peak_mib: f64,
}

/// Runs a command that must succeed.
pub fn measure(command: Command) -> Usage {
    measure_exiting(command, 0)
}

/// Runs a command that must exit with `code`.
#[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
pub fn measure_exiting(mut command: Command, code: i32) -> Usage {
    // Cargo's library path would slow every start alike, and so flatter the ratios.
    command.env_remove("LD_LIBRARY_PATH");
    let start = Instant::now();
    let child = command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
    let used = unsafe {
        let mut used: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut used);
        used
    };
    assert_eq!(status, code << 8, "{command:?} failed");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Usage {
        wall: start.elapsed().as_secs_f64(),
        cpu: seconds(used.ru_utime) + seconds(used.ru_stime),
        peak_mib: used.ru_maxrss as f64 / 1024.0,
    }
}

pub fn median<T>(samples: &[T], figure: impl Fn(&T) -> f64) -> f64 {
    let mut values = Vec::from_iter(samples.iter().map(figure));
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
