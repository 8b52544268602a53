//! Lets any executable that links this library serve as its helper processes.
//!
//! Programs are started through further copies of the running executable. A constructor turns such
//! a copy into a helper before its `main`, or its test harness, can run.

use crate::process;

/// Whether the standard library knows the arguments before `main`, as the constructor needs.
pub(super) const CAN_START_PROGRAMS: bool = cfg!(any(
    all(target_os = "linux", target_env = "gnu"),
    target_os = "macos"
));

#[used]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
static CONSTRUCTOR: extern "C" fn() = serve_if_helper;

extern "C" fn serve_if_helper() {
    // Helpers rely on `SIGPIPE` being ignored, which Rust's runtime has not yet arranged.
    // SAFETY: ignoring a signal installs no handler.
    let before = unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    process::serve_if_launcher();
    // SAFETY: this restores the disposition that was just replaced.
    unsafe { libc::signal(libc::SIGPIPE, before) };
}
