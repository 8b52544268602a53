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
mod verdict;

use std::io::{self, Read};

pub use judgement::{Judgement, Measures};
pub use text::{FormatError, decode};
pub use verdict::Verdict;

/// One parsed input of a problem, which checks answers to itself.
pub trait Instance: Sized {
    /// Reads an input, whatever its white space.
    fn parse(input: &str) -> Result<Self, FormatError>;

    /// The input in its clean form: the contest's exact layout.
    fn to_text(&self) -> String;

    /// Whether the contest's own, narrower bounds hold. `validate --strict` asks for them.
    fn within_contest_bounds(&self) -> Result<(), OutOfBounds> {
        Ok(())
    }

    /// Judges a solver's output.
    fn check(&self, output: &str) -> Judgement;

    /// As [`Self::parse`] after [`decode`]. Where inputs can be large, the text is never held whole.
    fn read(input: &mut dyn Read) -> io::Result<Result<Self, FormatError>> {
        with_text(input, Self::parse)
    }

    /// As [`Self::check`] after [`decode`], likewise.
    fn check_stream(&self, output: &mut dyn Read) -> io::Result<Judgement> {
        with_text(output, |text| self.check(text))
    }
}

fn with_text<T>(reader: &mut dyn Read, job: impl FnOnce(&str) -> T) -> io::Result<T> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(job(&decode(&bytes)))
}

/// A well-formed input that the original contest would not have set.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct OutOfBounds(pub String);

/// A well-formed input that has no solution, and why.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Impossible(pub String);
