//! The quick search's rounds, and what it does with a find.

use super::batch::{Batch, Candidate};
use super::finishes::{self, Filter, Key};
use super::tree::{self, Tree};
use super::{Tables, coset, heads, tails};
use crate::cube::group::{
    Cubies, Kernel, Processor, SYMMETRIES, Symmetry, Turn, Vectors, Word, tidy,
};
use crate::cube::meter::Meter;

/// What following up a candidate counts as, in lookups.
const CANDIDATE_COST: usize = 12;
/// What a word inside H counts as.
const INSIDE_COST: usize = 2;
/// The turns of a head and a tail.
const LOOKED_UP: usize = heads::LENGTH + tails::LENGTH;
/// A *middle* is a view after its head. On a solution it is nearer solved, so seldom worth this much less.
const MIDDLE_SHORTFALL: i32 = 6;
/// A middle of this worth is always followed, since even those on a solution seldom have more.
const AMPLE_MIDDLE: i32 = 56;
/// A cube's *promise* is the lookups in this many rounds: 35,000 or so, and more the more pairs are near.
const PROMISE_ROUNDS: i32 = 22;
/// A search that has made this many lookups will repay bringing the whole table into memory.
const LONG_SEARCH: u64 = 3_000_000;
/// With a sound table, the first solution comes long before this many lookups.
const PATIENCE: u64 = 2_000_000;
/// The longest word inside H. With its finish it makes 24 turns.
const INSIDE_LENGTH: usize = 13;

/// The cube or its inverse, with one of its axes upright.
struct View {
    cube: Cubies,
    symmetry: &'static Symmetry,
    inverted: bool,
}

/// Why a round of the search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RoundEnd {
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
    parity: usize,
    views: [View; 6],
    /// Which of them differ by more than a symmetry.
    distinct: Vec<u8>,
    tree: Tree,
    /// The lookups in its rounds. Unlike the meter's count, it does not depend on the exact search.
    lookups: u64,
    /// Those of them in the first [`PROMISE_ROUNDS`].
    promise: u64,
    batch: Box<Batch<'a>>,
    /// The next length of words inside H.
    inside: usize,
    /// Whether the table is known to be sound.
    trusted: bool,
    /// The shortest solution so far.
    pub best: Option<Vec<Turn>>,
}

impl<'a> Search<'a> {
    pub fn new(tables: &'a Tables, trusted: bool, processor: Processor, cube: Cubies) -> Self {
        let views: [View; 6] = std::array::from_fn(|view| {
            let (symmetry, inverted) = (&SYMMETRIES[view % 3][0], view >= 3);
            let cube = symmetry.apply(if inverted { cube.inverse() } else { cube });
            View {
                cube,
                symmetry,
                inverted,
            }
        });
        // A symmetric cube looks the same from several sides.
        let is_new = |&view: &u8| {
            let (earlier, cube) = (&views[..usize::from(view)], views[usize::from(view)].cube);
            let mut images = SYMMETRIES[0].iter().map(|upright| upright.apply(cube));
            !images.any(|image| earlier.iter().any(|view| view.cube == image))
        };
        let distinct: Vec<u8> = (0..6).filter(is_new).collect();
        let tree = Tree::new(
            tables.seams,
            cube,
            distinct.iter().map(|view| 1 << (view + view / 3)).sum(),
        );
        Self {
            tables,
            processor,
            parity: cube.parity(),
            views,
            distinct,
            tree,
            batch: Batch::new(tables),
            lookups: 0,
            promise: 0,
            inside: 0,
            trusted,
            best: None,
        }
    }

    /// Tries the likeliest nodes that are left, unless it finds a solution of `floor`
    /// turns, which is known to be the least possible.
    pub fn round(&mut self, floor: usize, meter: &mut Meter<'_>) -> RoundEnd {
        self.search_inside(meter);
        if self.lookups >= LONG_SEARCH {
            self.tables.warm();
        }
        self.tree.start_round();
        self.processor.run(Round {
            search: self,
            floor,
            meter,
        })
    }

    /// Whether every node has been tried.
    pub fn is_exhausted(&self) -> bool {
        self.tree.round() >= tree::ROUNDS
    }

    /// Gives the views that are in H already a share of the work, with longer words as the rounds grow.
    fn search_inside(&mut self, meter: &mut Meter<'_>) {
        // Each turn in H multiplies the words by about three.
        while self.inside <= INSIDE_LENGTH
            && 3u64.pow(self.inside as u32) <= 1000 + self.lookups / 4
        {
            for view in self.distinct.clone().into_iter().map(usize::from) {
                let View { cube, inverted, .. } = self.views[view];
                if !inverted
                    && coset::is_in_h(cube)
                    && let Some(filter) =
                        finishes_filter(self.tables, self.parity, self.wanted(), self.inside)
                {
                    self.stay_inside(view, Word::EMPTY, cube, filter, meter);
                }
            }
            self.inside += 1;
        }
    }

    /// The most turns that a better solution may have.
    fn wanted(&self) -> usize {
        self.best
            .as_ref()
            .map_or(usize::MAX, |best| best.len().saturating_sub(2))
    }

    /// Lengthens `word` to the current length by H's own moves, and looks for a finish.
    fn stay_inside(
        &mut self,
        view: usize,
        word: Word,
        cube: Cubies,
        filter: Filter<'_>,
        meter: &mut Meter<'_>,
    ) {
        if word.len() > self.inside || (self.best.is_some() && meter.is_over()) {
            return;
        }
        meter.spend(INSIDE_COST);
        if word.len() < self.inside {
            for turn in word
                .followers()
                .filter(|&turn| turn.axis() == 0 || turn.is_clockwise())
            {
                let repeats = std::iter::repeat_n(turn, if turn.axis() == 0 { 1 } else { 2 });
                let (word, cube) = repeats.fold((word, cube), |(word, cube), turn| {
                    (word.then(turn), cube.then(turn.cube()))
                });
                self.stay_inside(view, word, cube, filter, meter);
            }
        } else if filter.may_hold(Key::of(cube)) {
            for finish in finishes::find(self.tables.sections().finishes, Key::of(cube)) {
                let (turns, symmetry) = (
                    word.turns().chain(finish.turns()),
                    self.views[view].symmetry,
                );
                self.offer(0, turns.map(|turn| symmetry.source(turn)));
            }
        }
    }

    fn follow_up(&mut self, candidate: &Candidate, filter: Filter<'_>) {
        let Candidate {
            words,
            end,
            symmetry,
            ..
        } = *candidate;
        let pre_moves: Word = words[1 - end].undone().collect();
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
                let middle = heads::Index::turns(candidate.head)
                    .chain(tail)
                    .chain(finish.turns());
                let middle = middle.map(|turn| symmetry.source(turn));
                let pre_moves = [pre_moves, pre_moves.twin()][variant / 2].turns();
                self.offer(end, words[end].turns().chain(middle).chain(pre_moves));
            }
        }
    }

    /// Keeps `turns` if they are the shortest so far, and a replay shows
    /// that they solve the cube (for `end` 0) or its inverse (for 1).
    fn offer(&mut self, end: usize, turns: impl Iterator<Item = Turn>) {
        let mut turns = tidy(turns);
        if end == 1 {
            turns = tidy(turns.into_iter().rev().map(Turn::inverse));
        }
        let is_shorter = self
            .best
            .as_ref()
            .is_none_or(|best| turns.len() < best.len());
        if is_shorter && self.views[0].cube.is_solved_by(&turns) {
            self.best = Some(turns);
        }
    }
}

struct Round<'a, 'tables, 'stop> {
    search: &'a mut Search<'tables>,
    floor: usize,
    meter: &'a mut Meter<'stop>,
}

impl Round<'_, '_, '_> {
    /// The reason not to go on, if there is one.
    fn end(&mut self) -> Option<RoundEnd> {
        let search = &self.search;
        let Some(best) = &search.best else {
            return (!search.trusted && search.lookups > PATIENCE).then_some(RoundEnd::Suspicious);
        };
        self.meter.reassess(best.len(), search.promise);
        if best.len() <= self.floor {
            return Some(RoundEnd::Exhausted);
        }
        self.meter.is_over().then_some(RoundEnd::Spent)
    }
}

impl Kernel for Round<'_, '_, '_> {
    type Output = RoundEnd;

    #[inline(always)]
    fn run(mut self, vectors: impl Vectors) -> RoundEnd {
        let mut candidates = Vec::new();
        loop {
            if let Some(end) = self.end() {
                return end;
            }
            let search = &mut *self.search;
            let (wanted, is_first) = (search.wanted(), search.best.is_none());
            let deepest = wanted.saturating_sub(LOOKED_UP).min(tree::DEPTH);
            let Some(chunk) = search.tree.next(vectors, deepest) else {
                return RoundEnd::Exhausted;
            };
            let Some(filter) = finishes_filter(
                search.tables,
                search.parity,
                wanted,
                chunk.depth + LOOKED_UP,
            ) else {
                continue;
            };
            let least_worth = if is_first {
                0
            } else {
                AMPLE_MIDDLE.min(chunk.need - MIDDLE_SHORTFALL)
            };
            let lookups = search
                .batch
                .sift(vectors, &chunk, least_worth, filter, &mut candidates);
            let lookups = lookups + CANDIDATE_COST * candidates.len();
            for candidate in candidates.drain(..) {
                search.follow_up(&candidate, filter);
            }
            self.meter.spend(lookups);
            search.lookups += lookups as u64;
            if search.tree.round() <= PROMISE_ROUNDS {
                search.promise = search.lookups;
            }
        }
    }
}

/// The filter of the finishes that follow `first_phase` turns in a solution of this `parity` and at most `wanted` turns.
fn finishes_filter(
    tables: &Tables,
    parity: usize,
    wanted: usize,
    first_phase: usize,
) -> Option<Filter<'_>> {
    let longest = first_phase + finishes::DEPTH;
    let longest = longest - (longest + parity) % 2;
    let bound = longest.min(wanted).checked_sub(first_phase)?;
    Some(Filter::new(tables.sections().filters, bound))
}
