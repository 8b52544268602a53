//! The environment that a program gets.
//!
//! Java and Go size their heaps by the machine, and would pile up garbage far past a limit that
//! their live data fits in. Each reads a variable that tells it better.

use std::env;
use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::model::MIB;
use crate::process::backend::LOCALE;

/// How the names start that a sandboxed program inherits. Any other may hold a secret.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "PATH=", "HOME=", "TZ=", "LD_LIBRARY_PATH=", "OMP_", "RUSTUP_HOME=",
    "RUSTUP_TOOLCHAIN=", "CARGO_HOME=", "PYENV_ROOT=", "PYENV_VERSION=", "JAVA_HOME=", "GOROOT=",
];
const JAVA_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// A heap that may grow to its bound, with a small nursery and the serial collector, which needs
/// the least memory of its own; but both compilers, as on a server. These only steer defaults, so a
/// command's own choices hold. A release that has dropped one must not say so on standard output.
/// JDK 8 starts only if a percentage has a decimal point.
const JAVA_DEFAULTS: &str = "-XX:+IgnoreUnrecognizedVMOptions -XX:-PrintWarnings -XX:-UsePerfData \
    -XX:MaxRAMPercentage=100.0 -XX:MinRAMPercentage=100.0 -XX:InitialRAMPercentage=0.0 \
    -XX:NewRatio=15 -XX:+NeverActAsServerClassMachine -XX:+TieredCompilation";
/// What a JVM needs beside its heap, apart from the collector's tables.
const JAVA_OVERHEAD: u64 = 40 * MIB;
/// How the names start that no program inherits: the locale's, and those set for each job.
#[rustfmt::skip]
const REPLACED: &[&str] = &[
    "LANG=", "LANGUAGE=", "LC_", "PWD=", "TMPDIR=", "GOMEMLIMIT=", "JAVA_TOOL_OPTIONS=",
];

pub(super) struct Environment {
    /// `NAME=VALUE`, and whether a sandboxed program gets it.
    inherited: Vec<(CString, bool)>,
    users_java_options: String,
}

impl Environment {
    pub fn inherit() -> Self {
        let is_among = |starts: &[&str], entry: &CString| {
            (starts.iter()).any(|start| entry.as_bytes().starts_with(start.as_bytes()))
        };
        let inherited = env::vars_os()
            .map(|(name, value)| entry(name, value))
            .filter(|entry| !is_among(REPLACED, entry))
            .map(|entry| {
                let harmless = is_among(HARMLESS, &entry);
                (entry, harmless)
            })
            .chain(["LANG", "LC_ALL"].map(|name| (entry(name, LOCALE), true)));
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
            "{JAVA_DEFAULTS} -XX:ErgoHeapSizeLimit={} -Djava.io.tmpdir={} {}",
            java_heap(memory),
            java_quoted(scratch),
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

/// The largest heap with which the whole JVM stays within `memory`.
fn java_heap(memory: u64) -> u64 {
    let heap = memory.saturating_sub(JAVA_OVERHEAD + memory / 32);
    heap.max(memory / 2).clamp(16 * MIB, 1 << 40)
}

/// The JVM splits its options at spaces outside quotation marks, and has no escapes.
fn java_quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r#"'"'"'"#))
}
