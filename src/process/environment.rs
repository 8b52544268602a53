//! The environment that a program gets.
//!
//! Java and Go size their heaps by the machine, and would pile up garbage far past a limit that
//! their live data fits in. Each reads a variable that tells it better.

use std::env;
use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::Fault;
use super::wire::Report;

/// How the names start that a sandboxed program inherits. Any other may hold a secret.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "PATH=", "HOME=", "LANG=", "LC_", "TZ=", "LD_LIBRARY_PATH=", "OMP_", "RUSTUP_HOME=",
    "RUSTUP_TOOLCHAIN=", "CARGO_HOME=", "PYENV_ROOT=", "PYENV_VERSION=", "JAVA_HOME=", "GOROOT=",
];
const JAVA_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// A heap that may grow to the limit, with a small nursery and the serial collector, which needs
/// the least memory of its own; but both compilers, as on a server. These only steer defaults, so a
/// command's own choices hold. A release that has dropped one must not say so on standard output.
const JAVA_DEFAULTS: &str = "-XX:+IgnoreUnrecognizedVMOptions -XX:-PrintWarnings -XX:-UsePerfData \
    -XX:MaxRAMPercentage=100 -XX:MinRAMPercentage=100 -XX:NewRatio=7 \
    -XX:+NeverActAsServerClassMachine -XX:+TieredCompilation";
const SET_FOR_EACH_JOB: &[&str] = &["PWD", "TMPDIR", "GOMEMLIMIT", JAVA_OPTIONS];

pub(super) struct Environment {
    /// `NAME=VALUE`, and whether a sandboxed program gets it.
    inherited: Vec<(CString, bool)>,
    users_java_options: String,
}

impl Environment {
    pub fn inherit() -> Self {
        let inherited = env::vars_os()
            .filter(|(name, _)| !SET_FOR_EACH_JOB.iter().any(|ours| name == ours))
            .map(|(name, value)| {
                let entry = entry(name, value);
                let harmless = HARMLESS
                    .iter()
                    .any(|start| entry.as_bytes().starts_with(start.as_bytes()));
                (entry, harmless)
            });
        Self {
            inherited: inherited.collect(),
            users_java_options: env::var(JAVA_OPTIONS).unwrap_or_default(),
        }
    }

    pub fn inherited(&self, sandboxed: bool) -> impl Iterator<Item = &CStr> {
        let passed = self
            .inherited
            .iter()
            .filter(move |(_, harmless)| *harmless || !sandboxed);
        passed.map(|(entry, _)| entry.as_c_str())
    }

    /// The variables that depend on the job.
    pub fn for_job(
        &self,
        folder: &Path,
        scratch: &Path,
        memory: u64,
        sandboxed: bool,
    ) -> Vec<CString> {
        let java = format!(
            "{JAVA_DEFAULTS} -XX:MaxRAM={} {}",
            memory.clamp(16 << 20, 1 << 40),
            self.users_java_options,
        );
        let go = (memory / 8 * 7).min(i64::MAX as u64).to_string();
        let mut variables = vec![
            entry("PWD", folder),
            entry("TMPDIR", scratch),
            entry("GOMEMLIMIT", go),
            entry(JAVA_OPTIONS, java),
        ];
        // Some compilers refuse to work without a cache, and the usual place is out of reach.
        variables.extend(sandboxed.then(|| entry("XDG_CACHE_HOME", scratch)));
        variables
    }
}

fn entry(name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> CString {
    let entry = [name.as_ref().as_bytes(), b"=", value.as_ref().as_bytes()].concat();
    // Neither a variable nor a path can hold a null byte.
    CString::new(entry).unwrap_or_default()
}

/// Takes Java's notice of our options out of standard error, and counts a heap that they made run
/// out as the memory limit.
pub(super) fn account_for_java(report: &mut Report, limit: u64) {
    if report.stderr.starts_with(b"Picked up JAVA_TOOL_OPTIONS") {
        let notice = report.stderr.split_inclusive(|&byte| byte == b'\n').next();
        report.stderr.drain(..notice.map_or(0, <[u8]>::len));
    }
    if matches!(report.fault, Some(Fault::Exit(_)))
        && String::from_utf8_lossy(&report.stderr)
            .contains("java.lang.OutOfMemoryError: Java heap space")
    {
        report.fault = Some(Fault::Memory {
            used: report.memory,
            limit,
        });
    }
}
