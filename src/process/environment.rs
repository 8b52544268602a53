//! The environment that a program gets, and what its runtime is told of the memory limit.
//!
//! Java, Go and Node size their heaps by the machine, and would pile up garbage far past a limit that
//! their live data fits in. Each reads a variable that tells it better.

use std::env;
use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::backend::LOCALE;
use super::posix;
use crate::model::MIB;

/// Variables that list where libraries are. A sandboxed program inherits them and may read there.
#[rustfmt::skip]
pub(super) const LIBRARY_PATHS: &[&str] = &[
    "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
    "PYTHONPATH", "NODE_PATH", "CLASSPATH", "JAVA_HOME", "GOROOT", "RUSTUP_HOME", "PERL5LIB",
    "RUBYLIB", "GEM_HOME", "GEM_PATH", "R_LIBS", "R_LIBS_USER", "JULIA_DEPOT_PATH", "MONO_PATH",
];
/// How the other names start that a sandboxed program inherits. The rest may hold secrets.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "PATH=", "HOME=", "TZ=", "OMP_", "OPENBLAS_NUM_THREADS=", "MKL_NUM_THREADS=",
    "RUSTUP_TOOLCHAIN=", "CARGO_HOME=", "PYENV_ROOT=", "PYENV_VERSION=", "VIRTUAL_ENV=",
    "CONDA_PREFIX=", "PYTHONHOME=", "PYTHONUSERBASE=", "PYTHONNOUSERSITE=", "PYTHONHASHSEED=",
];
/// The stack may take all of the memory limit, as at contests, within these bounds. It is also the
/// address space that each thread reserves.
const STACK_BYTES: (u64, u64) = (8 << 20, 1 << 30);
/// What Node needs beside its two generations of objects.
const NODE_OVERHEAD: u64 = 48 * MIB;
const NODE_OPTIONS: &str = "NODE_OPTIONS";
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
    "NODE_OPTIONS=",
];

/// The variables that are the same for every job, each as `NAME=VALUE`.
pub(super) fn inherited(sandboxed: bool) -> Vec<CString> {
    let is_among = |starts: &[&str], entry: &CString| {
        (starts.iter()).any(|start| entry.as_bytes().starts_with(start.as_bytes()))
    };
    let passed = env::vars_os().filter_map(|(name, value)| {
        let entry = entry(&name, value);
        let is_harmless = is_among(HARMLESS, &entry) || LIBRARY_PATHS.iter().any(|it| *it == name);
        (!is_among(REPLACED, &entry) && (is_harmless || !sandboxed)).then_some(entry)
    });
    let locale = ["LANG", "LC_ALL"].map(|name| entry(name, LOCALE));
    passed.chain(locale).collect()
}

/// The variables that depend on the job. The user's own options come last, and so hold.
pub(super) fn for_job(folder: &Path, scratch: &Path, memory: u64, sandboxed: bool) -> Vec<CString> {
    let users = |name| env::var(name).unwrap_or_default();
    let java = format!(
        "{JAVA_DEFAULTS} -XX:ErgoHeapSizeLimit={} -Djava.io.tmpdir={} {}",
        java_heap(memory),
        java_quoted(scratch),
        users(JAVA_OPTIONS),
    );
    let node_heap = memory.saturating_sub(NODE_OVERHEAD + 3 * node_semi_space(memory));
    let node_heap = node_heap.max(memory / 2).clamp(16 * MIB, 1 << 40) / MIB;
    let node = format!("--max-old-space-size={node_heap} {}", users(NODE_OPTIONS));
    let go = (memory / 8 * 7).min(i64::MAX as u64).to_string();
    let mut variables = vec![
        entry("PWD", folder),
        entry("TMPDIR", scratch),
        entry("GOMEMLIMIT", go),
        entry(JAVA_OPTIONS, java),
        entry(NODE_OPTIONS, node),
    ];
    // Some compilers refuse to work without a cache, and the usual place is out of reach.
    variables.extend(sandboxed.then(|| entry("XDG_CACHE_HOME", scratch)));
    variables
}

/// A command, with the options for Node that not every release takes from a variable.
pub(super) fn arguments(argv: &[OsString], memory: u64) -> Vec<OsString> {
    let mut argv = argv.to_vec();
    let name = argv.first().and_then(|name| Path::new(name).file_name());
    if name.is_some_and(|name| name == "node" || name == "nodejs") {
        // Node checks its stack itself, and must do so before the real one ends.
        let stack_kib = posix::allowed_stack(stack_bytes(memory)) / 8 * 7 / 1024;
        let options = [
            format!("--stack-size={stack_kib}"),
            format!("--max-semi-space-size={}", node_semi_space(memory) / MIB),
        ];
        argv.splice(1..1, options.map(OsString::from));
    }
    argv
}

pub(super) fn stack_bytes(memory: u64) -> u64 {
    memory.clamp(STACK_BYTES.0, STACK_BYTES.1)
}

/// A third of Node's young generation.
fn node_semi_space(memory: u64) -> u64 {
    (memory / 64).clamp(MIB, 16 * MIB)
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
