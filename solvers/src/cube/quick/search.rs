//! The order in which the quick search tries pre-moves and leads, and what it does with a find.

use super::batch::{Batch, Candidate, Origin};
use super::finishes::{self, Filter};
use super::{Tables, heads, tails};
use crate::cube::group::{
    Cubies, Kernel, Processor, SYMMETRIES, Symmetry, Turn, Vectors, Walk, Words, tidy,
};
use crate::cube::meter::Meter;

/// What following up a candidate counts as, in lookups.
const CANDIDATE_COST: usize = 12;
/// With a sound table, the first solution comes long before this many lookups.
const PATIENCE: u64 = 2_000_000;

/// The cube or its inverse, with one of its axes upright.
struct View {
    cube: Cubies,
    symmetry: &'static Symmetry,
    inverted: bool,
}

/// Why a level of the search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// It has nothing more to offer.
    Exhausted,
    /// There is a solution, and the meter is over.
    Spent,
    /// There is no solution yet, though there should be.
    Suspicious,
}

/// The quick search for one cube.
pub struct Search<'a> {
    tables: &'a Tables,
    processor: Processor,
    cube: Cubies,
    views: Vec<View>,
    /// Whether the table is known to be sound.
    trusted: bool,
    /// The shortest solution so far.
    pub best: Option<Vec<Turn>>,
}

impl<'a> Search<'a> {
    pub fn new(tables: &'a Tables, trusted: bool, processor: Processor, cube: Cubies) -> Self {
        let mut views: Vec<View> = Vec::new();
        for (inverted, side) in [(false, cube), (true, cube.inverse())] {
            for [symmetry, ..] in &*SYMMETRIES {
                let cube = symmetry.apply(side);
                // A symmetric cube looks the same from several sides.
                let images = SYMMETRIES[0].each_ref().map(|upright| upright.apply(cube));
                if !views.iter().any(|view| images.contains(&view.cube)) {
                    views.push(View {
                        cube,
                        symmetry,
                        inverted,
                    });
                }
            }
        }
        Self {
            tables,
            processor,
            cube,
            views,
            trusted,
            best: None,
        }
    }

    /// Tries all pre-moves and leads with `level` turns between them, unless it
    /// finds a solution of `floor` turns, which is known to be the least possible.
    pub fn level(&mut self, level: usize, floor: usize, meter: &mut Meter<'_>) -> Ending {
        let processor = self.processor;
        processor
            .run(Level {
                search: self,
                level,
                floor,
                meter,
            })
            .err()
            .unwrap_or(Ending::Exhausted)
    }

    /// The longest finish that would improve on the best solution at `level`.
    fn longest_finish(&self, level: usize) -> Option<usize> {
        let first_phase = level + heads::LENGTH + tails::LENGTH;
        let longest = first_phase + finishes::DEPTH;
        let longest = longest - (longest + self.cube.parity()) % 2;
        let wanted = self
            .best
            .as_ref()
            .map_or(longest, |best| best.len().saturating_sub(2));
        longest.min(wanted).checked_sub(first_phase)
    }

    /// Keeps any better solution that `candidate` leads to, once a replay has confirmed it.
    fn follow_up(&mut self, candidate: &Candidate, filter: Filter<'_>) {
        let Origin {
            pre_moves,
            lead,
            view,
            ..
        } = candidate.origin;
        let View {
            symmetry,
            inverted,
            cube,
        } = self.views[usize::from(view)];
        for (variant, key) in candidate.keys.into_iter().enumerate() {
            let (twin_pre_moves, twin_tail) = (variant / 2, variant % 2);
            if !filter.may_hold(key) {
                continue;
            }
            for finish in finishes::find(self.tables.sections().finishes, key) {
                let Some(exit) = self.tables.spelling.exit(candidate.tail) else {
                    return;
                };
                let first_phase = lead
                    .turns()
                    .chain(candidate.head.turns())
                    .chain([exit, exit.twin()][twin_tail].undone());
                let turns = tidy(
                    first_phase
                        .chain(finish.turns())
                        .chain([pre_moves, pre_moves.twin()][twin_pre_moves].turns()),
                );
                if self
                    .best
                    .as_ref()
                    .is_none_or(|best| turns.len() < best.len())
                    && cube.is_solved_by(&turns)
                {
                    let turns = turns.into_iter().map(|turn| symmetry.source(turn));
                    self.best = Some(if inverted {
                        tidy(turns.rev().map(Turn::inverse))
                    } else {
                        tidy(turns)
                    });
                }
            }
        }
    }
}

struct Level<'a, 'tables, 'stop> {
    search: &'a mut Search<'tables>,
    level: usize,
    floor: usize,
    meter: &'a mut Meter<'stop>,
}

impl<'tables> Level<'_, 'tables, '_> {
    /// The filter to go on with, or the reason not to.
    fn filter(&self) -> Result<Filter<'tables>, Ending> {
        let search = &self.search;
        match &search.best {
            Some(best) if best.len() <= self.floor => return Err(Ending::Exhausted),
            Some(_) if self.meter.is_over() => return Err(Ending::Spent),
            None if !search.trusted && self.meter.spent() > PATIENCE => {
                return Err(Ending::Suspicious);
            }
            _ => {}
        }
        let bound = search.longest_finish(self.level).ok_or(Ending::Exhausted)?;
        Ok(Filter::new(search.tables.sections().filters, bound))
    }

    #[inline(always)]
    fn drain(
        &mut self,
        vectors: impl Vectors,
        batch: &mut Batch<'_>,
        filter: Filter<'_>,
    ) -> Result<Filter<'tables>, Ending> {
        let mut candidates = Vec::new();
        let lookups = batch.drain(vectors, filter, &mut candidates);
        self.meter
            .spend(lookups + CANDIDATE_COST * candidates.len());
        for candidate in &candidates {
            self.search.follow_up(candidate, filter);
        }
        self.filter()
    }
}

impl Kernel for Level<'_, '_, '_> {
    type Output = Result<(), Ending>;

    #[inline(always)]
    fn run(mut self, vectors: impl Vectors) -> Self::Output {
        let mut filter = self.filter()?;
        let mut batch = Batch::new(self.search.tables);
        let views: Vec<Cubies> = self.search.views.iter().map(|view| view.cube).collect();
        // With no pre-moves there is no twin to try, so that split pays least and comes last.
        for pre_length in (1..=self.level).chain([0]) {
            let mut all_pre_moves = Walk::new(Words::Exits, pre_length);
            let mut leads = Walk::new(Words::Canonical, self.level - pre_length);
            all_pre_moves.start(Cubies::SOLVED);
            while let Some((pre_moves, before)) = all_pre_moves.next(vectors) {
                let pre_face = pre_moves.turns().next().map_or(0, Turn::face) as u8;
                for (view, &cube) in (0..).zip(&views) {
                    leads.start(vectors.compose(before, cube));
                    while let Some((lead, cube)) = leads.next(vectors) {
                        batch.push(
                            vectors,
                            cube,
                            Origin {
                                pre_moves,
                                lead,
                                view,
                                pre_face,
                            },
                        );
                        if batch.is_full() {
                            filter = self.drain(vectors, &mut batch, filter)?;
                        }
                    }
                }
            }
        }
        self.drain(vectors, &mut batch, filter).map(drop)
    }
}
