//! Seeded instance generators for gradebench's built-in problems.
//!
//! The same parameters and seed give the same bytes on every machine and in
//! every later release. The tests pin that with hashes.

#![forbid(unsafe_code)]

pub mod cube;
pub mod jigsaw;
mod params;
mod random;
pub mod stamps;

pub use params::{ParamError, Parameter, Params};

/// A problem's generator with its parameters checked.
pub trait Generator: Sized {
    /// The parameters that it takes.
    const PARAMETERS: &'static [Parameter];

    /// Checks `params`, taking the defaults for those left out.
    fn new(params: &Params) -> Result<Self, ParamError>;

    /// The instance for `seed`, in its clean form.
    fn generate(&self, seed: u64) -> String;

    /// The answer hidden in the instance for `seed`, if one was planted.
    fn planted_answer(&self, seed: u64) -> Option<String>;
}
