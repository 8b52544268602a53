//! Checking that a generator always gives the same text for a seed.

use std::sync::Mutex;

use super::ProblemError;
use crate::model::Params;

/// The 1st, 2nd, 4th, 8th... call repeats the call at the check before it, which is long enough ago
/// to catch a generator that reads the clock.
#[derive(Default)]
pub(crate) struct Audit(Mutex<State>);

#[derive(Default)]
struct State {
    calls: u64,
    witness: Option<(Params, u64, blake3::Hash)>,
    /// The seed that gave two texts. Every call fails from then on.
    culprit: Option<u64>,
}

impl Audit {
    /// What `generate` gives, unless it does not repeat itself. `on_failure` is called on finding that.
    pub(crate) fn run(
        &self,
        (params, seed): (&Params, u64),
        generate: impl Fn(&Params, u64) -> Result<Vec<u8>, ProblemError>,
        on_failure: impl FnOnce(),
    ) -> Result<Vec<u8>, ProblemError> {
        let input = generate(params, seed)?;
        let mut state = crate::lock(&self.0);
        state.calls += 1;
        if state.culprit.is_none() && state.calls.is_power_of_two() {
            let latest = (params.clone(), seed, blake3::hash(&input));
            let (params, seed, hash) = state.witness.replace(latest.clone()).unwrap_or(latest);
            if blake3::hash(&generate(&params, seed)?) != hash {
                on_failure();
                state.culprit = Some(seed);
            }
        }
        match state.culprit {
            None => Ok(input),
            Some(seed) => Err(ProblemError::Judge(format!(
                "the generator gave different text for the same seed, {seed}; \
                 it must draw everything from the seed"
            ))),
        }
    }
}
