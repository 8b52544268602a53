//! Proven shortest solutions.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use gradebench_checkers::cube::Pieces;

use super::exact::{self, Bounds, Node, Outcome, Stabiliser};
use super::group::Cubies;
use super::job::Job;
use super::meter::{Budget, Meter};
use super::store::{Cache, Check, TableError};
use super::{Solution, Solver};
use crate::{Control, Unsolved};

/// The roots are shared out in about this many parts.
const PARTS: usize = 256;

/// The lookups to spend on finding a solution of `length` turns before exhausting
/// that length: a fraction of what exhausting costs, which grows ninefold a turn.
/// The fraction is largest at 21, where nearly every cube left has a solution to find.
/// A symmetric cube gets no less, since the quick search gains little from symmetry.
fn lookups_before(length: usize) -> u64 {
    match length {
        ..=12 => 0,
        13..=18 => 100_000,
        19 => 3_000_000,
        20 => 20_000_000,
        _ => 600_000_000,
    }
}

/// Finds shortest solutions, and proves them so. One serves any number of threads.
pub struct Prover {
    bounds: Option<Bounds>,
}

impl Prover {
    /// The usual limit on the size of its table.
    pub const DEFAULT_TABLE_BYTES: u64 = 2_000_000_000;

    /// Opens the largest table of at most `max_table_bytes`, and verifies its checksum.
    /// One that is missing or damaged is built, after `control` has been told the cost.
    ///
    /// If none is that small, proofs use the [`Solver`]'s table alone, and are far slower.
    pub fn open(
        cache: &Cache,
        max_table_bytes: u64,
        control: &Control<'_>,
    ) -> Result<Self, TableError> {
        let tier = exact::LARGE
            .iter()
            .rfind(|tier| tier.spec().file_bytes() <= max_table_bytes);
        let bounds = tier.map(|tier| Bounds::open(cache, tier, Check::Checksum, control));
        Ok(Self {
            bounds: bounds.transpose()?,
        })
    }

    /// A shortest solution, the same for any number of threads. If `control`
    /// stops the search, the best so far, not marked as optimal.
    pub fn solve(
        &self,
        solver: &Solver,
        pieces: &Pieces,
        control: &Control<'_>,
    ) -> Result<Solution, Unsolved> {
        let cube = Cubies::legal(pieces)?;
        let mut bracket = solver.bracket(cube, cube.parity(), Budget::Lookups(0), control)?;
        let stabiliser = Stabiliser::of(cube);
        let spent = AtomicU64::new(bracket.lookups);
        while !bracket.is_closed() {
            let lookups = lookups_before(bracket.floor);
            if lookups > 0 {
                let found =
                    solver.bracket(cube, bracket.floor, Budget::Lookups(lookups), control)?;
                spent.fetch_add(found.lookups, Relaxed);
                if found.best.len() < bracket.best.len() {
                    bracket.best = found.best;
                }
                if bracket.is_closed() {
                    break;
                }
            }
            match self.exhaust(
                solver,
                stabiliser.roots(bracket.floor),
                bracket.floor,
                &spent,
                control,
            ) {
                Outcome::Found(best) => bracket.best = best,
                Outcome::Exhausted => bracket.floor += 2,
                Outcome::Unfinished => break,
            }
        }
        bracket.lookups = spent.into_inner();
        Ok(bracket.into_solution(cube))
    }

    /// Strongest first.
    fn tables<'a>(&'a self, solver: &'a Solver) -> Vec<&'a Bounds> {
        self.bounds.iter().chain([&solver.bounds]).collect()
    }

    /// Searches one length on all the caller's threads, and adds its lookups to `spent`.
    fn exhaust(
        &self,
        solver: &Solver,
        roots: &[Node],
        length: usize,
        spent: &AtomicU64,
        control: &Control<'_>,
    ) -> Outcome {
        let tables = self.tables(solver);
        let search = |roots, stop: &dyn Fn() -> bool| {
            let meter = &mut Meter::unlimited(stop);
            let outcome = exact::Search {
                tables: &tables,
                roots,
                length,
                meter,
            }
            .finish(solver.processor);
            spent.fetch_add(meter.spent(), Relaxed);
            outcome
        };
        if roots.len() == 1 {
            return search(roots, control.stop);
        }

        // The first part that has a solution wins, whichever thread finishes first.
        let (winner, solution) = (AtomicUsize::new(usize::MAX), Mutex::new(None));
        let unfinished = AtomicBool::new(false);
        let parts = roots.chunks(roots.len().div_ceil(PARTS));
        let task = format!("looking for a solution of {length} turns");
        let job = Job::new(control, &task, parts.len());
        let open_parts = parts
            .enumerate()
            .take_while(|&(index, _)| index < winner.load(Relaxed));
        let ran = job.for_each(open_parts, |(index, part)| {
            match search(part, &|| winner.load(Relaxed) < index || (control.stop)()) {
                Outcome::Found(turns) => {
                    let mut solution = solution.lock().unwrap_or_else(PoisonError::into_inner);
                    if index < winner.fetch_min(index, Relaxed) {
                        *solution = Some(turns);
                    }
                }
                Outcome::Exhausted => {}
                Outcome::Unfinished => unfinished.store(true, Relaxed),
            }
        });
        match solution
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
        {
            Some(turns) => Outcome::Found(turns),
            None if ran.is_err() || unfinished.into_inner() => Outcome::Unfinished,
            None => Outcome::Exhausted,
        }
    }
}
