//! The cube's group: its elements, the turns that make them, and its symmetries.

mod cubies;
mod symmetry;
mod turns;
mod vector;

pub(super) use cubies::Cubies;
pub(super) use symmetry::{Classes, Member, SYMMETRIES, Symmetry, TWIST_IMAGES};
pub(super) use turns::{Ending, Turn, Turns, Word, Words, tidy};
pub(super) use vector::{Kernel, Portable, Processor, Vectors};
