//! The rules of gradebench's built-in problems: formats, validation, checking and scoring.
//!
//! A checker judges text. It knows nothing of any solver or generator, so a
//! mistake in one of those cannot hide itself here.

#![forbid(unsafe_code)]

pub mod cube;
pub mod jigsaw;
mod judgement;
pub mod stamps;
mod text;

pub use judgement::{Judgement, Verdict};
pub use text::{FormatError, decode};

/// One input of a built-in problem.
pub trait Instance: Sized {
    /// Reads an input, whatever its white space.
    fn parse(input: &str) -> Result<Self, FormatError>;

    /// The input in its clean form: the contest's exact layout.
    fn to_text(&self) -> String;

    /// Whether the contest's own, narrower bounds hold.
    fn within_contest_bounds(&self) -> Result<(), OutOfBounds>;

    /// Judges a solver's output.
    fn check(&self, output: &str) -> Judgement;
}

/// A well-formed input that the original contest would not have set.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct OutOfBounds(pub String);

/// A well-formed input that has no solution, and why.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Impossible(pub String);
