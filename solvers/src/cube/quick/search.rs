//! The quick search's rounds, and what it does with a find.

use super::batch::{Batch, Candidate, Filters, Node};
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
/// How many visits to the tree's nodes count as one lookup.
const VISITS_PER_LOOKUP: usize = 2;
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
    views: [View; 6],
    /// Which of them differ by more than a symmetry.
    distinct: Vec<u8>,
    /// How many rounds have begun.
    rounds: i32,
    /// The lookups in those rounds. Unlike the meter's count, it does not depend on the exact search.
    lookups: u64,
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
        let distinct = (0..6).filter(is_new).collect();
        Self {
            tables,
            processor,
            cube,
            views,
            distinct,
            rounds: 0,
            lookups: 0,
            inside: 0,
            trusted,
            best: None,
        }
    }

    /// Tries the likeliest nodes that are left, unless it finds a solution of `floor`
    /// turns, which is known to be the least possible.
    pub fn round(&mut self, floor: usize, meter: &mut Meter<'_>) -> Ending {
        self.search_inside(meter);
        let roots = self
            .distinct
            .iter()
            .map(|&view| Node::root(self.views[usize::from(view)].cube, view));
        let tree = Tree::new(self.tables.seams, roots, self.rounds);
        self.rounds += 1;
        self.processor.run(Round {
            search: self,
            tree,
            floor,
            meter,
        })
    }

    /// Whether every node has been tried.
    pub fn is_exhausted(&self) -> bool {
        self.rounds >= tree::ROUNDS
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
                    && let Some(filter) = self.filter(self.inside)
                {
                    self.stay_inside(view, Word::EMPTY, cube, filter, meter);
                }
            }
            self.inside += 1;
        }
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
                self.offer(view, word.turns().chain(finish.turns()));
            }
        }
    }

    fn follow_up(&mut self, candidate: &Candidate, filter: Filter<'_>) {
        let Node {
            undone_pre_moves,
            lead,
            view,
            ..
        } = candidate.node;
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
                let pre_moves: Word = undone_pre_moves.undone().collect();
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

struct Round<'a, 'tables, 'stop> {
    search: &'a mut Search<'tables>,
    tree: Tree,
    floor: usize,
    meter: &'a mut Meter<'stop>,
}

impl<'tables> Round<'_, 'tables, '_> {
    /// The reason not to go on, if there is one.
    fn ending(&self) -> Option<Ending> {
        let search = &self.search;
        match &search.best {
            Some(best) if best.len() <= self.floor => Some(Ending::Exhausted),
            Some(_) if self.meter.is_over() => Some(Ending::Spent),
            None if !search.trusted && search.lookups > PATIENCE => Some(Ending::Suspicious),
            _ => None,
        }
    }

    /// The filter for each depth, and the greatest depth that can improve on the best solution.
    fn filters(&self) -> (Filters<'tables>, usize) {
        let filter = |depth| self.search.filter(depth + heads::LENGTH + tails::LENGTH);
        let useful = (0..=tree::DEPTH).rfind(|&depth| filter(depth).is_some());
        let narrowest = Filter::new(self.search.tables.sections().filters, 0);
        (
            std::array::from_fn(|depth| filter(depth).unwrap_or(narrowest)),
            useful.unwrap_or(0),
        )
    }
}

impl Kernel for Round<'_, '_, '_> {
    type Output = Ending;

    #[inline(always)]
    fn run(mut self, vectors: impl Vectors) -> Ending {
        let mut batch = Batch::new(self.search.tables);
        let (mut filters, mut deepest) = self.filters();
        let mut candidates = Vec::new();
        while !self.tree.is_done() {
            if let Some(ending) = self.ending() {
                return ending;
            }
            let visits = self.tree.fill(vectors, &mut batch, deepest);
            let lookups = batch.drain(vectors, &filters, &mut candidates);
            let lookups = lookups + visits / VISITS_PER_LOOKUP + CANDIDATE_COST * candidates.len();
            self.meter.spend(lookups);
            self.search.lookups += lookups as u64;
            let before = self.search.best.as_ref().map(Vec::len);
            for candidate in candidates.drain(..) {
                self.search
                    .follow_up(&candidate, filters[usize::from(candidate.node.depth)]);
            }
            if self.search.best.as_ref().map(Vec::len) != before {
                (filters, deepest) = self.filters();
            }
        }
        Ending::Exhausted
    }
}
