//! The order in which the quick search tries pre-moves and leads, and what it does with a find.

use super::batch::{Batch, Candidate, Origin};
use super::finishes::{self, Filter, Key};
use super::{Tables, coset, heads, tails};
use crate::cube::group::{
    Cubies, Kernel, Processor, SYMMETRIES, Symmetry, Turn, Vectors, Walk, Word, Words, tidy,
};
use crate::cube::meter::Meter;

/// What following up a candidate counts as, in lookups.
const CANDIDATE_COST: usize = 12;
/// With a sound table, the first solution comes long before this many lookups.
const PATIENCE: u64 = 2_000_000;
/// By this level, a word inside H and its finish can be 24 turns long.
const INSIDE_LEVELS: usize = 6;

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
        for view in 0..self.views.len() {
            let View { cube, inverted, .. } = self.views[view];
            if !inverted && level <= INSIDE_LEVELS && coset::is_in_h(cube) {
                // Two more of H's turns multiply the words about as much as one more level does.
                for length in [2 * level, 2 * level + 1] {
                    self.stay_inside(view, Word::EMPTY, cube, length, meter);
                }
            }
        }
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

    /// The filter of the finishes that would improve on the best solution, after `first_phase` turns.
    fn filter(&self, first_phase: usize) -> Option<Filter<'a>> {
        let longest = first_phase + finishes::DEPTH;
        let longest = longest - (longest + self.cube.parity()) % 2;
        let wanted = self
            .best
            .as_ref()
            .map_or(longest, |best| best.len().saturating_sub(2));
        let bound = longest.min(wanted).checked_sub(first_phase)?;
        Some(Filter::new(self.tables.sections().filters, bound))
    }

    /// For a view that is in H already: lengthens `word` to `length` by H's own moves, and looks for a finish.
    fn stay_inside(
        &mut self,
        view: usize,
        word: Word,
        cube: Cubies,
        length: usize,
        meter: &mut Meter<'_>,
    ) {
        let Some(filter) = self.filter(length) else {
            return;
        };
        if word.len() > length || (self.best.is_some() && meter.is_over()) {
            return;
        }
        meter.spend(1);
        if word.len() < length {
            for turn in word
                .followers()
                .filter(|&turn| turn.axis() == 0 || turn.is_clockwise())
            {
                let repeats = std::iter::repeat_n(turn, if turn.axis() == 0 { 1 } else { 2 });
                let (word, cube) = repeats.fold((word, cube), |(word, cube), turn| {
                    (word.then(turn), cube.then(turn.cube()))
                });
                self.stay_inside(view, word, cube, length, meter);
            }
        } else if filter.may_hold(Key::of(cube)) {
            for finish in finishes::find(self.tables.sections().finishes, Key::of(cube)) {
                self.offer(view, word.turns().chain(finish.turns()));
            }
        }
    }

    fn follow_up(&mut self, candidate: &Candidate, filter: Filter<'_>) {
        let Origin {
            pre_moves,
            lead,
            view,
            ..
        } = candidate.origin;
        let passed = candidate
            .keys
            .into_iter()
            .enumerate()
            .filter(|&(_, key)| filter.may_hold(key));
        for (variant, key) in passed {
            for finish in finishes::find(self.tables.sections().finishes, key) {
                let Some(exit) = self.tables.spelling.exit(candidate.tail) else {
                    return;
                };
                let tail = [exit, exit.twin()][variant % 2].undone();
                let first_phase = lead.turns().chain(candidate.head.turns()).chain(tail);
                let pre_moves = [pre_moves, pre_moves.twin()][variant / 2].turns();
                self.offer(
                    usize::from(view),
                    first_phase.chain(finish.turns()).chain(pre_moves),
                );
            }
        }
    }

    /// Keeps `turns` if they are the shortest so far, and a replay shows that they solve the view.
    fn offer(&mut self, view: usize, turns: impl Iterator<Item = Turn>) {
        let View {
            cube,
            symmetry,
            inverted,
        } = self.views[view];
        let turns = tidy(turns);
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
        search
            .filter(self.level + heads::LENGTH + tails::LENGTH)
            .ok_or(Ending::Exhausted)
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
