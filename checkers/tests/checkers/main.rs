//! The checkers' tests, in one program so that they are linked once.

mod cube;
mod jigsaw;
mod stamp_chunks;
mod stamps;
