//! Searching a generator's parameters and seeds for inputs that a solver fails, or is slow on.

mod climb;
mod hunt;
mod script;
mod space;
mod stress;

pub(crate) use stress::{Stress, StressInput};

use crate::model::Control;
use crate::run::RunError;

/// Calls `step` on every worker until it says that the search is over, or fails.
fn repeat(
    control: &Control<'_>,
    step: impl Fn() -> Result<bool, RunError> + Sync,
) -> Result<(), RunError> {
    let outcomes = rayon::broadcast(|_| {
        while !control.is_stopped() && step()? {}
        Ok(())
    });
    outcomes.into_iter().collect()
}
