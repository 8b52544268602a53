//! The Rubik's cube, in as few quarter turns as the work allows.
//!
//! Two searches share the job. The *quick* one finds short solutions, by looking
//! only for those that spend a stretch inside Kociemba's subgroup
//! H = ⟨U, D, R², L², F², B²⟩. It misses the others, so it proves nothing, and
//! its large table needs no trust: each solution is replayed before it is kept.
//!
//! The *exact* one tries every word of a given length, less those that a table
//! of lower bounds rules out. Its tables are verified when they are opened. Every
//! turn flips the corners' parity, so a solution of length L is a shortest one
//! once the exact search has found none of length L − 2, L − 4 and so on.
//!
//! A [`Solver`] spends a repeatable amount of work, mostly on the quick search.
//! A [`Prover`] adds a larger table of bounds, and goes on until it has a proof.

mod exact;
mod group;
mod job;
mod meter;
mod prover;
mod quick;
mod solver;
mod store;

pub use prover::Prover;
pub use solver::{Solution, Solver};
pub use store::{Cache, State, TableError, TableFile};

/// Every table that this release can build.
fn specs() -> impl Iterator<Item = store::Spec> {
    let tiers = std::iter::once(&exact::SMALL).chain(&exact::LARGE);
    tiers.map(exact::Tier::spec).chain([quick::SPEC])
}
