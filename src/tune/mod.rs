//! Tuning a solver: races, each run as one version, and its standing among the earlier ones.

pub(crate) mod race;
pub(crate) mod standing;
pub(crate) mod version;
