//! Looking after the cube's cached tables.

use gradebench_solvers::cube::{Cache, Prover, Solver, TableError, TableFile};

use crate::model::{Control, Size};

pub(crate) fn cache() -> Cache {
    Cache::new(crate::cache::folder())
}

/// Builds the tables that are missing or damaged, and the prover's if it is `optimal`.
pub(crate) fn build(
    optimal: bool,
    size: Option<Size>,
    control: &Control<'_>,
) -> Result<(), TableError> {
    Solver::repair(&cache(), control)?;
    if optimal {
        Prover::open(
            &cache(),
            size.map_or(Prover::DEFAULT_TABLE_BYTES, |size| size.0),
            control,
        )?;
    }
    Ok(())
}

/// Reads every table and compares its checksum.
pub(crate) fn verify(control: &Control<'_>) -> Result<Vec<TableFile>, TableError> {
    cache().verify(control)
}
