//! Puts a process into the sandbox.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;
use std::{io, thread};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets};
use seccompiler::BpfProgram;

use super::{SandboxError, filter};

/// The first version of Landlock that guards truncation, without which any file could be emptied.
const VERSION: ABI = ABI::V3;
const SINKS: &[&str] = &["/dev/null", "/dev/zero"];

/// The rules for one job.
pub(in crate::process) struct Confinement {
    ruleset: RulesetCreated,
    filters: &'static [BpfProgram],
}

impl Confinement {
    pub fn new(readable: &[OsString], writable: &[&Path]) -> Result<Self, SandboxError> {
        static FILTERS: OnceLock<Vec<BpfProgram>> = OnceLock::new();
        let required = || Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let (ruleset, signals_scoped) = match required().scope(Scope::Signal) {
            Ok(ruleset) => (ruleset, true),
            Err(_) => (required(), false),
        };
        let all = AccessFs::from_all(VERSION);
        let ruleset = ruleset
            .handle_access(all)?
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(VERSION)))?
            .add_rules(path_beneath_rules(SINKS, all))?
            .add_rules(path_beneath_rules(writable, all))?;
        let filters = match FILTERS.get() {
            Some(filters) => filters,
            None => {
                let filters = filter::compile(signals_scoped)?;
                FILTERS.get_or_init(|| filters)
            }
        };
        Ok(Self { ruleset, filters })
    }

    /// Confines a spare thread, to learn whether the kernel can.
    pub(super) fn try_out() -> Result<(), SandboxError> {
        let confinement = Self::new(&[], &[])?;
        let entered = thread::spawn(move || confinement.enter()).join();
        Ok(entered.map_err(|_| io::Error::other("the trial failed"))??)
    }

    /// Confines the calling thread and all that it starts, for good.
    pub fn enter(&self) -> io::Result<()> {
        // Runtimes and sanitizers read about themselves. `self` is who opens it, hence only now.
        let itself = path_beneath_rules(["/proc/self"], AccessFs::from_read(VERSION));
        let ruleset = self.ruleset.try_clone()?.add_rules(itself);
        ruleset
            .and_then(RulesetCreated::restrict_self)
            .map_err(io::Error::other)?;
        // Root's powers go too. Landlock has set `no_new_privs`, so `execve` does not restore them.
        let none = CapabilitySet::empty();
        rustix::thread::set_capabilities(
            None,
            CapabilitySets {
                effective: none,
                permitted: none,
                inheritable: none,
            },
        )?;
        self.filters
            .iter()
            .try_for_each(|filter| seccompiler::apply_filter(filter))
            .map_err(io::Error::other)
    }
}
