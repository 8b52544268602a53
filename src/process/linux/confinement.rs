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
use crate::process::error::SandboxError;
use crate::process::fault::MAX_FILE_BYTES;
use crate::process::posix::{Plan, Readable};

/// The first version of Landlock that guards truncation, without which any file could be emptied.
const VERSION: ABI = ABI::V3;
const SINKS: &[&str] = &["/dev/null", "/dev/zero"];
/// How many threads and processes a sandboxed program may add to the machine's.
const MAX_NEW_TASKS: u64 = 4096;
/// Each use leaves a rule for a dead process's folder in `/proc`, which later cases have to copy.
const MAX_USES: u32 = 32;
/// Each is an open file.
const MAX_KEPT_RULESETS: usize = 32;

/// Confines a spare thread, to learn whether the kernel can.
pub(in crate::process) fn check_sandbox() -> Result<(), SandboxError> {
    let confinement = Confinement::new(&[], &[], &[])?;
    let trial = thread::Builder::new().spawn(move || {
        confine_thread(Gaps::default())?;
        Ok(confinement.enter()?)
    });
    (trial?.join()).map_err(|_| io::Error::other("the trial failed"))?
}

pub(super) fn scopes_signals() -> bool {
    required().scope(Scope::Signal).is_ok()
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
struct Grant(PathFd, BitFlags<AccessFs>);

impl Grant {
    /// `None` if there is no such path.
    fn open(path: impl AsRef<Path>, mut access: BitFlags<AccessFs>) -> Option<Self> {
        if !path.as_ref().is_dir() {
            access &= AccessFs::from_file(VERSION);
        }
        Some(Self(PathFd::new(path).ok()?, access))
    }

    fn to_read(path: impl AsRef<Path>) -> Option<Self> {
        Self::open(path, AccessFs::from_read(VERSION))
    }

    fn to_write(path: impl AsRef<Path>) -> Option<Self> {
        Self::open(path, AccessFs::from_all(VERSION))
    }

    fn add_to(&self, ruleset: RulesetCreated) -> Result<RulesetCreated, RulesetError> {
        ruleset.add_rule(PathBeneath::new(&self.0, self.1))
    }
}

/// The rules for one program in one folder.
pub(super) struct Confinement {
    ruleset: RulesetCreated,
    max_tasks: u64,
    uses: u32,
}

impl Confinement {
    pub fn new(
        readable: &[&OsString],
        listable: &[OsString],
        writable: &[&Path],
    ) -> Result<Self, SandboxError> {
        let to_write = (SINKS.iter().map(Path::new)).chain(writable.iter().copied());
        let mut grants = (readable.iter().filter_map(Grant::to_read))
            .chain(
                listable
                    .iter()
                    .filter_map(|path| Grant::open(path, AccessFs::ReadDir.into())),
            )
            .chain(to_write.filter_map(Grant::to_write));
        let ruleset = (required().scope(Scope::Signal))
            .unwrap_or_else(|_| required())
            .handle_access(AccessFs::from_all(VERSION))
            .and_then(Ruleset::create)
            .and_then(|ruleset| grants.try_fold(ruleset, |ruleset, grant| grant.add_to(ruleset)))
            .map_err(|error| SandboxError::Unsupported {
                needs: "Linux 6.2 or later with Landlock turned on",
                cause: match error {
                    RulesetError::HandleAccesses(_) => "it is off or too old".into(),
                    error => error.to_string(),
                },
            })?;
        // The fourth field is `running/existing`.
        let load = fs::read_to_string("/proc/loadavg")?;
        let tasks = load.split([' ', '/']).nth(4).and_then(|it| it.parse().ok());
        Ok(Self {
            ruleset,
            max_tasks: tasks.unwrap_or(0) + MAX_NEW_TASKS,
            uses: 0,
        })
    }

    /// Limits the calling process for good.
    pub fn set_limits(&self) -> io::Result<()> {
        for (resource, wanted) in [
            (Resource::Fsize, MAX_FILE_BYTES),
            (Resource::Nproc, self.max_tasks),
        ] {
            let current = Some(wanted.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
            let maximum = current;
            setrlimit(resource, Rlimit { current, maximum })?;
        }
        Ok(())
    }

    /// Keeps the calling thread, and all that it starts, to its files for good.
    pub fn enter(&self) -> io::Result<()> {
        let mut ruleset = self.ruleset.try_clone()?;
        // Runtimes and sanitizers read about themselves. `self` is who opens it, hence only now.
        if let Ok(itself) = PathFd::new("/proc/self") {
            let grant = Grant(itself, AccessFs::from_read(VERSION));
            ruleset = grant.add_to(ruleset).map_err(io::Error::other)?;
        }
        ruleset.restrict_self().map_err(io::Error::other)?;
        Ok(())
    }
}

/// The rules that a launcher has gathered lately.
#[derive(Default)]
pub(super) struct Confinements {
    private_temp: PathBuf,
    /// What all that are kept have in common.
    common: Vec<OsString>,
    writable: Vec<PathBuf>,
    /// By what else the program may read.
    kept: HashMap<Vec<OsString>, Confinement>,
}

impl Confinements {
    pub fn new(private_temp: &Path) -> Self {
        Self {
            private_temp: private_temp.into(),
            ..Self::default()
        }
    }

    pub fn get(&mut self, readable: &Readable, plan: &Plan) -> Result<&Confinement, SandboxError> {
        let writable = [&plan.scratch, &plan.folder].map(Path::new);
        if self.common != readable.common
            || self.writable != writable
            || self.kept.len() > MAX_KEPT_RULESETS
        {
            self.common = readable.common.clone();
            self.writable = writable.map(PathBuf::from).into();
            self.kept.clear();
        }
        // A build, which has a folder of its own to write to, changes the files that it may read.
        let is_usable = |kept: &Confinement| kept.uses < MAX_USES && plan.folder == plan.scratch;
        let mut confinement = match self.kept.remove(&readable.own).filter(is_usable) {
            Some(kept) => kept,
            None => {
                let paths = Vec::from_iter(readable.common.iter().chain(&readable.own));
                Confinement::new(
                    &paths,
                    &readable.listable,
                    &[writable[0], writable[1], &self.private_temp],
                )?
            }
        };
        confinement.uses += 1;
        let entry = self.kept.entry(readable.own.clone());
        Ok(entry.insert_entry(confinement).into_mut())
    }
}
