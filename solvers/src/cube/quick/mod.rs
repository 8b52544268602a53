//! The quick search: two phases, with the end of the first and all of the second looked up.
//!
//! If P·X·A lies in H, and the word h solves it, then A·h·P solves X. So a
//! solution with a stretch of k turns that amounts to an element of H is found
//! from its other turns alone, wherever the stretch lies. The search tries
//! P and A on the cube and its inverse and for the H of each axis: first those that
//! are short, and that leave many corners beside their edges ([`tree`], [`pairs`]).
//!
//! Only the pre-moves P and the *lead* of A are enumerated. A ends with ten turns
//! that come from tables: a *head* of three ([`heads`]), which brings the cube
//! to where a *tail* of seven ([`tails`]) takes it into H. Whether h is short
//! enough is then a test of a few bits ([`finishes`]).
//!
//! The turn on either side of h can go either way without leaving H, so every
//! tail that is found gives four candidates for the price of one.

mod batch;
mod coset;
mod finishes;
mod heads;
mod pairs;
mod picks;
mod search;
mod tables;
mod tails;
mod tree;

pub(super) use search::{RoundEnd, Search};
pub(super) use tables::{SPEC, Tables};
