//! The Rubik's cube, scored by quarter turns.

mod moves;
mod pieces;

pub use moves::{Face, Move, write_moves};
pub use pieces::Pieces;
