//! The library's way to grade: a [`Runner`] over [`Dataset`]s gives [`Results`]. Problems are
//! written with the builder in `problem/rust/`.

mod dataset;
mod error;
mod helpers;
mod results;
mod runner;

pub use dataset::Dataset;
pub use error::Error;
pub use results::{Results, Row, Standing};
pub use runner::Runner;
