//! What a run records of the machine.

use super::backend;

pub(crate) struct Machine {
    pub host: String,
    /// The kernel's name, its release and the architecture.
    pub system: String,
    /// Empty where the system does not say.
    pub cpu: String,
}

/// The machine that this process runs on.
pub(crate) fn machine() -> Machine {
    let names = rustix::system::uname();
    let system = [names.sysname(), names.release(), names.machine()];
    Machine {
        host: names.nodename().to_string_lossy().into_owned(),
        system: system.map(|part| part.to_string_lossy()).join(" "),
        cpu: backend::cpu_model().unwrap_or_default(),
    }
}
