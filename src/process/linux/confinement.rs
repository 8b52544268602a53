//! Puts a process into the sandbox.
//!
//! Compiling a seccomp filter and gathering Landlock's rules each cost about as much as starting a
//! program. So the filter is installed once, in the starter, from which programs inherit it, and the
//! rules are kept from one case to the next. Each case still enters a Landlock domain of its own.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::{fs, io, thread};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::filter::{self, Gaps};
use super::namespaces;
use crate::process::error::SandboxError;
use crate::process::fault::MAX_FILE_BYTES;
use crate::process::posix::{Plan, Readable};

/// The first version of Landlock that guards truncation, without which any file could be emptied.
const VERSION: ABI = ABI::V3;
/// A program starts without a terminal, so the last two lead only to one that it has made.
const DEVICES: &[&str] = &[
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/ptmx",
    "/dev/tty",
];
/// What may be read of a `/proc` that shows other processes too.
const MACHINE_FACTS: &[&str] = &[
    "/proc/cpuinfo",
    "/proc/filesystems",
    "/proc/loadavg",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/sys/fs",
    "/proc/sys/kernel",
    "/proc/sys/vm",
    "/proc/uptime",
    "/proc/version",
];
/// How many threads and processes a sandboxed program may add to the machine's.
const MAX_NEW_TASKS: u64 = 4096;
/// Each is an open file.
const MAX_KEPT_RULESETS: usize = 32;

/// Confines a spare thread, to learn whether the kernel can.
pub(in crate::process) fn check_sandbox() -> Result<(), SandboxError> {
    let ruleset = gather([])?;
    let trial = thread::Builder::new().spawn(move || {
        confine_thread(Gaps::default())?;
        ruleset.restrict_self().map_err(io::Error::other)?;
        Ok(())
    });
    (trial?.join()).map_err(|_| io::Error::other("the trial failed"))?
}

pub(super) fn scopes_signals() -> bool {
    required().scope(Scope::Signal).is_ok()
}

/// Limits the calling process, and all that it starts, for good.
pub(super) fn limit_process() -> io::Result<()> {
    // The fourth field is `running/existing`.
    let load = fs::read_to_string("/proc/loadavg")?;
    let tasks = load.split([' ', '/']).nth(4).and_then(|it| it.parse().ok());
    for (resource, wanted) in [
        (Resource::Fsize, MAX_FILE_BYTES),
        (Resource::Nproc, tasks.unwrap_or(0) + MAX_NEW_TASKS),
    ] {
        let current = Some(wanted.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
        let maximum = current;
        setrlimit(resource, Rlimit { current, maximum })?;
    }
    Ok(())
}

/// Confines the calling thread, and all that it starts, in the ways that are the same for every
/// program. Gives the descriptor for the supervisor.
pub(super) fn confine_thread(gaps: Gaps) -> Result<Option<OwnedFd>, SandboxError> {
    // Root's powers go too. A filter sets `no_new_privs`, so `execve` does not restore them.
    let none = CapabilitySet::empty();
    let capabilities = CapabilitySets {
        effective: none,
        permitted: none,
        inheritable: none,
    };
    rustix::thread::set_capabilities(None, capabilities).map_err(io::Error::from)?;
    filter::install(gaps).map_err(|error| SandboxError::Unsupported {
        needs: "seccomp filters",
        cause: error.to_string(),
    })
}

fn required() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

/// A file or folder, and what may be done beneath it.
type Grant = (PathBuf, BitFlags<AccessFs>);

fn granting(
    access: BitFlags<AccessFs>,
    paths: impl IntoIterator<Item: Into<PathBuf>>,
) -> impl Iterator<Item = Grant> {
    paths.into_iter().map(move |path| (path.into(), access))
}

/// The rules for those `grants` whose paths exist.
fn gather(grants: impl IntoIterator<Item = Grant>) -> Result<RulesetCreated, SandboxError> {
    let rules = grants.into_iter().filter_map(|(path, mut access)| {
        if !path.is_dir() {
            access &= AccessFs::from_file(VERSION);
        }
        Some(Ok(PathBeneath::new(PathFd::new(path).ok()?, access)))
    });
    (required().scope(Scope::Signal))
        .unwrap_or_else(|_| required())
        .handle_access(AccessFs::from_all(VERSION))
        .and_then(Ruleset::create)
        .and_then(|ruleset| ruleset.add_rules(rules))
        .map_err(|error| SandboxError::Unsupported {
            needs: "Linux 6.2 or later with Landlock turned on",
            cause: match error {
                RulesetError::HandleAccesses(_) => "it is off or too old".into(),
                error => error.to_string(),
            },
        })
}

/// The rules that a launcher has gathered lately.
pub(super) struct Rulesets {
    /// What each of its programs is granted.
    standing: Vec<Grant>,
    /// What all that are kept have in common besides.
    common: Vec<OsString>,
    writable: Vec<OsString>,
    /// By what else the program may read.
    kept: HashMap<Vec<OsString>, OwnedFd>,
}

impl Rulesets {
    pub fn new(private_temp: &Path, has_namespaces: bool) -> Self {
        let (readable, writable) = match has_namespaces {
            true => (namespaces::READABLE, namespaces::WRITABLE),
            false => (MACHINE_FACTS, &[][..]),
        };
        let writable = DEVICES.iter().chain(writable).map(Path::new);
        let standing = granting(AccessFs::from_all(VERSION), writable.chain([private_temp]))
            .chain(granting(AccessFs::from_read(VERSION), readable));
        Self {
            standing: standing.collect(),
            common: Vec::new(),
            writable: Vec::new(),
            kept: HashMap::new(),
        }
    }

    pub fn get(&mut self, readable: &Readable, plan: &Plan) -> Result<&OwnedFd, SandboxError> {
        let writable = [&plan.scratch, &plan.folder];
        // A build, which has a folder of its own to write to, changes the files that it may read.
        if self.common != readable.common
            || !self.writable.iter().eq(writable)
            || plan.folder != plan.scratch
            || self.kept.len() > MAX_KEPT_RULESETS
        {
            self.common = readable.common.clone();
            self.writable = writable.map(Clone::clone).into();
            self.kept.clear();
        }
        if !self.kept.contains_key(&readable.own) {
            let to_read = readable.common.iter().chain(&readable.own);
            let grants = (self.standing.iter().cloned())
                .chain(granting(AccessFs::from_read(VERSION), to_read))
                .chain(granting(AccessFs::ReadDir.into(), &readable.listable))
                .chain(granting(AccessFs::from_all(VERSION), writable));
            let ruleset = Option::from(gather(grants)?);
            let ruleset = ruleset.ok_or_else(|| io::Error::other("Landlock made no rules"))?;
            self.kept.insert(readable.own.clone(), ruleset);
        }
        Ok(&self.kept[&readable.own])
    }
}
