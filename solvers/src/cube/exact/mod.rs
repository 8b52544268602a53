//! The exact search: every word of one length, less those that lower bounds rule out.
//!
//! A table of bounds knows how many turns it takes to reach a subgroup K: the
//! corners untwisted and roughly in place, and the four slice edges solved. The
//! solved cube is in K, so no solution is shorter than that. The same holds for
//! each axis, and for the cube's inverse, whose solutions are the cube's backwards.
//!
//! K holds the turns of its axis. So where the bound equals the turns that are
//! left, the solution cannot end on that axis, or K would be reached a turn
//! sooner. That narrows the choice at both ends of the word, and the search
//! extends whichever end has less choice. These ideas are from Tomas Rokicki's nxopt.
//!
//! A cube that is its own image, or its inverse's, is searched only up to that symmetry.

mod bounds;
mod build;
mod coordinates;
mod node;
mod search;
mod tier;

pub(super) use bounds::Bounds;
pub(super) use node::{Node, Stabiliser};
pub(super) use search::{Outcome, Search};
pub(super) use tier::{LARGE, SMALL, Tier};
