//! The generators' tests, in one program so that they are linked once.

mod cube;
mod jigsaw;
mod stamps;
