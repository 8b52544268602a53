//! Short solutions for a repeatable amount of work.

use std::panic::resume_unwind;
use std::sync::OnceLock;
use std::thread;

use gradebench_checkers::cube::{Move, Pieces};

use super::exact::{self, Bounds, Outcome, Stabiliser};
use super::group::{Cubies, Processor, Turn};
use super::meter::{Budget, Meter};
use super::quick::{self, RoundEnd, Tables};
use super::store::{Cache, Check, Table, TableError};
use crate::{Control, Progress, Unsolved};

/// A cube this near to solved gets a shortest solution, whatever the effort.
const ALWAYS_EXACT: usize = 8;
/// Between rounds of the quick search, the exact search may spend the lookups so far over this.
const ROUTINE_SHARE: u64 = 16;
/// It may spend this many times as much, if that will prove the best solution shortest.
const PROOF_FACTOR: u64 = 16;

/// About how many lookups the exact search takes to exhaust `length`.
fn exact_cost(length: usize) -> u64 {
    9u64.pow(length.clamp(8, 26) as u32 - 8) / 2
}

/// A way to solve a cube.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// Quarter turns, in order.
    pub moves: Vec<Move>,
    /// Whether it is proved that none is shorter.
    pub optimal: bool,
    /// The work that it took, in table lookups. That of a proof depends on its threads.
    pub lookups: u64,
}

/// A solution, and a length below which there is none.
pub(super) struct Bracket {
    pub best: Vec<Turn>,
    pub floor: usize,
    pub lookups: u64,
}

impl Bracket {
    fn exact(best: Vec<Turn>, lookups: u64) -> Self {
        Self {
            floor: best.len(),
            best,
            lookups,
        }
    }

    pub fn is_closed(&self) -> bool {
        self.best.len() <= self.floor
    }

    pub fn into_solution(self, cube: Cubies) -> Solution {
        assert!(cube.is_solved_by(&self.best), "a solution fails its replay");
        Solution {
            optimal: self.is_closed(),
            lookups: self.lookups,
            moves: self.best.into_iter().map(Move::from).collect(),
        }
    }
}

/// Finds short solutions. One serves any number of threads.
pub struct Solver {
    tables: Tables,
    /// Set once `tables` has been suspected and verified: to a replacement, if it is damaged.
    spare: OnceLock<Result<Option<Tables>, TableError>>,
    pub(super) bounds: Bounds,
    pub(super) processor: Processor,
}

impl Solver {
    /// Maps the tables in `cache`, first building any that are missing, short or stale.
    ///
    /// If they cannot be saved there, `control` gets a warning and they stay in memory.
    pub fn open(cache: &Cache, control: &Control<'_>) -> Result<Self, TableError> {
        Self::with_checks(cache, Check::Header, Check::Checksum, control)
    }

    /// As [`Self::open`], but verifies every byte, rebuilds what is damaged, and fails if it cannot save.
    pub fn repair(cache: &Cache, control: &Control<'_>) -> Result<Self, TableError> {
        Self::with_checks(cache, Check::Repair, Check::Repair, control)
    }

    fn with_checks(
        cache: &Cache,
        search: Check,
        bounds: Check,
        control: &Control<'_>,
    ) -> Result<Self, TableError> {
        let open_bounds = || Bounds::open(cache, &exact::SMALL, bounds, control);
        thread::scope(|scope| {
            let mut opening = None;
            let table = cache.obtain(&quick::SPEC, search, control, |body| {
                Tables::fill(body, control)?;
                // Saving that table leaves the other cores idle.
                if control.threads > 1 {
                    opening = thread::Builder::new().spawn_scoped(scope, open_bounds).ok();
                }
                Ok(())
            })?;
            Ok(Self {
                tables: Tables::new(table),
                spare: OnceLock::new(),
                bounds: match opening {
                    Some(opening) => opening.join().unwrap_or_else(|it| resume_unwind(it))?,
                    None => open_bounds()?,
                },
                processor: Processor::Native,
            })
        })
    }

    /// Brings the tables into memory now, so that the first cubes do not pay for it.
    pub fn warm(&self) {
        self.tables.warm();
    }

    /// The shortest solution found with `effort`, in units of a millisecond or two of one core, on average.
    ///
    /// The same cube and effort give the same solution everywhere, unless `control`
    /// stops the search, and more effort never gives a longer one. There is a
    /// solution however little the effort and however soon the stop.
    pub fn solve(
        &self,
        pieces: &Pieces,
        effort: u64,
        control: &Control<'_>,
    ) -> Result<Solution, Unsolved> {
        let cube = Cubies::legal(pieces)?;
        Ok(self
            .bracket(cube, cube.parity(), Budget::Effort(effort), control)?
            .into_solution(cube))
    }

    /// Searches a cube that is known to need at least `floor` turns.
    pub(super) fn bracket(
        &self,
        cube: Cubies,
        mut floor: usize,
        budget: Budget,
        control: &Control<'_>,
    ) -> Result<Bracket, Unsolved> {
        let stabiliser = Stabiliser::of(cube);
        let meter = &mut Meter::unlimited(&|| false);
        while floor <= ALWAYS_EXACT {
            match self.exhaust(&stabiliser, floor, meter) {
                Outcome::Found(best) => return Ok(Bracket::exact(best, meter.spent())),
                _ => floor += 2,
            }
        }
        loop {
            let tables = match self.spare.get() {
                Some(Ok(Some(spare))) => spare,
                Some(Err(error)) => return Err(Unsolved::TooLarge(error.to_string())),
                _ => &self.tables,
            };
            let search =
                quick::Search::new(tables, self.spare.get().is_some(), self.processor, cube);
            if let Some(bracket) = self.alternate(
                &stabiliser,
                search,
                floor,
                &mut Meter::new(budget, control.stop),
            ) {
                return Ok(bracket);
            }
            self.spare.get_or_init(|| self.replacement(control));
        }
    }

    /// Runs the two searches by turns, in an order that does not depend on the
    /// effort. Gives up only if the quick search's table seems damaged.
    fn alternate(
        &self,
        stabiliser: &Stabiliser,
        mut search: quick::Search<'_>,
        mut floor: usize,
        meter: &mut Meter<'_>,
    ) -> Option<Bracket> {
        let cost = |length| exact_cost(length) / stabiliser.order();
        loop {
            let best = search.best.as_ref().map_or(usize::MAX, Vec::len);
            let spent = meter.spent();
            let is_due = search.is_exhausted() || cost(best - 2) / PROOF_FACTOR <= spent;
            while floor < best
                && !meter.is_over()
                && (is_due || cost(floor) <= spent / ROUTINE_SHARE)
            {
                match self.exhaust(stabiliser, floor, meter) {
                    Outcome::Found(best) => return Some(Bracket::exact(best, meter.spent())),
                    Outcome::Exhausted => floor += 2,
                    Outcome::Unfinished => break,
                }
            }
            if search.round(floor, meter) == RoundEnd::Suspicious {
                return None;
            }
            if search
                .best
                .as_ref()
                .is_some_and(|best| best.len() <= floor || meter.is_over())
            {
                break;
            }
        }
        search.best.map(|best| Bracket {
            best,
            floor,
            lookups: meter.spent(),
        })
    }

    fn exhaust(&self, stabiliser: &Stabiliser, length: usize, meter: &mut Meter<'_>) -> Outcome {
        exact::Search {
            tables: &[&self.bounds],
            roots: stabiliser.roots(length),
            length,
            meter,
        }
        .finish(self.processor)
    }

    /// Verifies the quick search's table, and builds another in memory if it is damaged.
    fn replacement(&self, control: &Control<'_>) -> Result<Option<Tables>, TableError> {
        // An answer is owed even after a stop.
        let control = &Control {
            stop: &|| false,
            ..*control
        };
        if self.tables.table.is_intact(control)? {
            return Ok(None);
        }
        (control.progress)(Progress::Warning(
            "the cube's cached table for short solutions is damaged, so one is built in memory; \
             `gradebench tables build` repairs it",
        ));
        Table::build(&quick::SPEC, |body| Tables::fill(body, control))
            .map(|table| Some(Tables::new(table)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cube::group::Words;

    #[test]
    fn the_portable_path_gives_the_same_answers() {
        // The tables that the other tests share, in the build's own `tmp` folder.
        let executable = std::env::current_exe().unwrap();
        let folder = executable
            .ancestors()
            .nth(3)
            .unwrap()
            .join("tmp/cube-tables");
        let control = &Control::default();
        let [native, portable] = [Processor::Native, Processor::Portable].map(|processor| Solver {
            processor,
            ..Solver::open(&Cache::new(folder.clone()), control).unwrap()
        });
        // Scrambles that grow from 3 turns to 48.
        let mut cube = Cubies::SOLVED;
        for &(_, turned) in Words::triples().iter().step_by(67) {
            cube = cube.then(turned);
            let answer = |solver: &Solver| {
                let bracket = solver.bracket(cube, cube.parity(), Budget::Effort(2), control);
                bracket.unwrap().into_solution(cube)
            };
            assert_eq!(answer(&native), answer(&portable));
        }
    }
}
