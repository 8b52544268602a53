//! Quarter turns, and the canonical words that they spell.

use std::sync::LazyLock;

use gradebench_checkers::cube::{Face, Move, Pieces};

use super::Cubies;

/// The faces in the solver's order, two to an axis.
const FACES: [Face; 6] = [
    Face::Up,
    Face::Down,
    Face::Right,
    Face::Left,
    Face::Front,
    Face::Back,
];

/// The corner and edge places that each face's clockwise turn carries round, in order.
const CYCLES: [([usize; 4], [usize; 4]); 6] = [
    ([0, 1, 2, 3], [0, 1, 2, 3]),
    ([4, 7, 6, 5], [4, 7, 6, 5]),
    ([0, 3, 7, 4], [0, 11, 4, 8]),
    ([2, 1, 5, 6], [2, 9, 6, 10]),
    ([1, 0, 4, 5], [1, 8, 5, 9]),
    ([3, 2, 6, 7], [3, 10, 7, 11]),
];

/// What each turn does, padded so that four bits index it.
static CUBES: [Cubies; 16] = {
    let mut cubes = [Cubies::SOLVED; 16];
    let mut turn = 0;
    while turn < 12 {
        let (corners, edges) = CYCLES[turn / 2];
        let mut pieces = Pieces::SOLVED;
        let mut step = 0;
        while step < 4 {
            let next = (step + 1 + turn % 2 * 2) % 4;
            pieces.corners[corners[next]] = corners[step] as u8;
            pieces.edges[edges[next]] = edges[step] as u8;
            pieces.twists[corners[next]] = if turn < 4 { 0 } else { 2 - next as u8 % 2 };
            pieces.flips[edges[next]] = (turn >= 8) as u8;
            step += 1;
        }
        cubes[turn] = Cubies::new(&pieces);
        turn += 1;
    }
    cubes
};

/// What may follow a word, by its last two turns.
static FOLLOWERS: [Turns; 256] = {
    let mut followers = [Turns::ALL; 256];
    let mut ending = 0;
    while ending < 256 {
        if let last @ 0..12 = (ending % 16usize).wrapping_sub(1) {
            // Of `R R` and `Ri Ri` the first is canonical, and of `R L` and `L R` too.
            let earlier_on_axis = (1 << (last | 1) << 1) - (1 << (last / 4 * 4));
            let may_double = last % 2 == 0 && ending / 16 != ending % 16;
            followers[ending].0 &= !earlier_on_axis | (may_double as u16) << last;
        }
        ending += 1;
    }
    followers
};

/// A quarter turn: twice its face's place in `U D R L F B`, and one more if anticlockwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Turn(u8);

impl Turn {
    #[inline(always)]
    pub fn from_index(index: usize) -> Self {
        Self(index as u8)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    #[inline(always)]
    pub fn cube(self) -> Cubies {
        CUBES[self.index() % 16]
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self(self.0 ^ 1)
    }

    #[inline(always)]
    pub fn is_clockwise(self) -> bool {
        self.0.is_multiple_of(2)
    }

    #[inline(always)]
    pub fn axis(self) -> usize {
        self.index() / 4
    }

    #[inline(always)]
    pub fn face(self) -> usize {
        self.index() / 2
    }
}

impl From<Turn> for Move {
    fn from(turn: Turn) -> Self {
        Self {
            face: FACES[turn.face()],
            clockwise: turn.is_clockwise(),
        }
    }
}

/// A set of turns, which yields them in order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Turns(pub u16);

impl Turns {
    pub const ALL: Self = Self(0xfff);

    #[inline(always)]
    pub fn contains(self, turn: Turn) -> bool {
        self.0 >> turn.0 & 1 == 1
    }

    #[inline(always)]
    pub fn without_axis(self, axis: usize) -> Self {
        Self(self.0 & !(0xf << (4 * axis)))
    }
}

impl Iterator for Turns {
    type Item = Turn;

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        if self.0 == 0 {
            return None;
        }
        let turn = Turn(self.0.trailing_zeros() as u8);
        self.0 &= self.0 - 1;
        Some(turn)
    }
}

/// Up to 16 turns, four bits each and counted from 1, the last in the lowest bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Word(pub u64);

impl Word {
    pub const EMPTY: Self = Self(0);
    pub const CAPACITY: usize = 16;

    #[inline(always)]
    pub fn then(self, turn: Turn) -> Self {
        Self(self.0 << 4 | u64::from(turn.0 + 1))
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        Self::CAPACITY - self.0.leading_zeros() as usize / 4
    }

    /// The turns in order. Bits that spell none, as in a damaged table, are skipped.
    pub fn turns(self) -> impl DoubleEndedIterator<Item = Turn> {
        let digits = (0..self.len())
            .rev()
            .map(move |place| (self.0 >> (4 * place)) as u8 % 16);
        digits
            .filter(|digit| (1..=12).contains(digit))
            .map(|digit| Turn(digit - 1))
    }

    /// The turns that undo this word.
    pub fn undone(self) -> impl Iterator<Item = Turn> {
        self.turns().rev().map(Turn::inverse)
    }

    pub fn cube(self) -> Cubies {
        self.turns()
            .fold(Cubies::SOLVED, |cube, turn| cube.then(turn.cube()))
    }

    /// The turns that keep this word canonical.
    #[inline(always)]
    pub fn followers(self) -> Turns {
        FOLLOWERS[usize::from(self.0 as u8)]
    }

    /// The turns that keep this word an *exit*: a canonical word that begins with nothing of H.
    ///
    /// `R` and `Ri` differ by a half turn, which is in H, so an exit starts clockwise
    /// and stands for its [twin](Self::twin) too.
    #[inline(always)]
    pub fn exit_followers(self) -> Turns {
        match self.0 {
            0 => Turns(0b0101_0101_0000),
            0x1..=0xff => {
                let last = self.last();
                let spent = if self.0 < 0x10 {
                    0b11 << (2 * last.face())
                } else if (self.0 / 16 - 1) / 4 == last.axis() as u64 {
                    0b1111 << (4 * last.axis())
                } else {
                    0
                };
                Turns(self.followers().0 & !spent)
            }
            _ => self.followers(),
        }
    }

    /// The last turn. That of the empty word is on no face of the cube.
    #[inline(always)]
    pub fn last(self) -> Turn {
        Turn((self.0 as u8).wrapping_sub(1) % 16)
    }

    #[inline(always)]
    pub fn ending(self) -> Ending {
        Ending(self.0 as u32)
    }

    /// This word with its first turn the other way.
    pub fn twin(self) -> Self {
        let mut turns = self.turns();
        let first = turns.next().map(Turn::inverse);
        first.into_iter().chain(turns).collect()
    }

    /// This word and then `rest`, if that is canonical.
    #[inline(always)]
    pub fn join(mut self, rest: Self) -> Option<Self> {
        let mut is_canonical = true;
        for place in (0..rest.len()).rev() {
            let turn = Self(rest.0 >> (4 * place)).last();
            is_canonical &= self.followers().contains(turn);
            self = self.then(turn);
        }
        is_canonical.then_some(self)
    }
}

impl FromIterator<Turn> for Word {
    fn from_iter<I: IntoIterator<Item = Turn>>(turns: I) -> Self {
        turns.into_iter().fold(Self::EMPTY, Self::then)
    }
}

/// The last turns of a canonical word. It works in 32 bits throughout, so that a vector can hold eight.
#[derive(Clone, Copy)]
pub struct Ending(pub u32);

impl Ending {
    /// The index of the turn that has `later` turns after it. Too short a word gives 15, which is on no axis.
    #[inline(always)]
    fn turn(self, later: u32) -> u32 {
        (self.0 >> (4 * later)).wrapping_sub(1) % 16
    }

    /// The face of the last turn.
    #[inline(always)]
    pub fn face(self) -> u32 {
        self.turn(0) / 2
    }

    #[inline(always)]
    pub fn is_clockwise(self) -> bool {
        self.turn(0).is_multiple_of(2)
    }

    /// A bit for each axis such that the word ends with nothing of that axis's H.
    /// With the axis upright, what undoes the word is then empty, an exit or an exit's twin.
    #[inline(always)]
    pub fn exit_axes(self) -> u32 {
        let (last, second, third) = (self.turn(0), self.turn(1), self.turn(2));
        let has_half_turn = (second == last) | (second / 4 == last / 4) & (third == second);
        if has_half_turn & (last < 12) {
            0
        } else {
            0b111 & !(1 << (last / 4))
        }
    }
}

/// A kind of word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Words {
    Canonical,
    /// See [`Word::exit_followers`].
    Exits,
}

impl Words {
    /// Every such word of `length` turns, with what it does.
    pub fn list(self, length: usize) -> Vec<(Word, Cubies)> {
        let lengthened = |&(word, cube): &(Word, Cubies)| {
            let followers = self.followers(word);
            followers.map(move |turn| (word.then(turn), cube.then(turn.cube())))
        };
        (0..length).fold(vec![(Word::EMPTY, Cubies::SOLVED)], |words, _| {
            words.iter().flat_map(lengthened).collect()
        })
    }

    /// The canonical words of three turns, from which the tables spell longer ones.
    pub fn triples() -> &'static [(Word, Cubies)] {
        static TRIPLES: LazyLock<Vec<(Word, Cubies)>> = LazyLock::new(|| Words::Canonical.list(3));
        &TRIPLES
    }

    #[inline(always)]
    fn followers(self, word: Word) -> Turns {
        match self {
            Self::Canonical => word.followers(),
            Self::Exits => word.exit_followers(),
        }
    }
}

/// The same permutation as `turns`, with each run on one axis as short as it can be.
pub fn tidy(turns: impl IntoIterator<Item = Turn>) -> Vec<Turn> {
    // A run is its axis, and how far each of that axis's faces turns clockwise.
    let mut runs: Vec<(usize, [u8; 2])> = Vec::new();
    for turn in turns {
        let open = runs.pop_if(|(axis, _)| *axis == turn.axis());
        let mut amounts = open.map_or([0; 2], |(_, amounts)| amounts);
        let amount = &mut amounts[turn.face() % 2];
        *amount = (*amount + 1 + turn.0 % 2 * 2) % 4;
        if amounts != [0; 2] {
            runs.push((turn.axis(), amounts));
        }
    }
    let mut tidied = Vec::new();
    for (axis, amounts) in runs {
        for (face, amount) in (2 * axis as u8..).zip(amounts) {
            match amount {
                3 => tidied.push(Turn(2 * face + 1)),
                _ => tidied.extend((0..amount).map(|_| Turn(2 * face))),
            }
        }
    }
    tidied
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use gradebench_checkers::cube::Cube;

    use super::*;

    #[test]
    fn pieces_turn_as_the_checkers_stickers_do() {
        for (word, cubies) in Words::Canonical.list(2) {
            let mut cube = Cube::solved();
            word.turns().for_each(|turn| cube.turn(turn.into()));
            assert_eq!(Cubies::new(&cube.pieces().unwrap()), cubies, "{word:x?}");
            assert_eq!(word.undone().collect::<Word>().cube(), cubies.inverse());
        }
    }

    #[test]
    fn canonical_words_reach_the_published_numbers_of_cubes() {
        let mut seen = HashSet::new();
        let counts: [usize; 6] = std::array::from_fn(|length| {
            let words = Words::Canonical.list(length);
            assert!(words.iter().all(|&(_, cube)| seen.insert(cube)));
            words.len()
        });
        assert_eq!(counts, [1, 12, 114, 1068, 10_011, 93_840]);
    }

    #[test]
    fn the_words_that_undo_an_exit_are_the_exits_and_their_twins() {
        for length in 1..=4 {
            let words = Words::Canonical.list(length).into_iter();
            let undoers = words.filter(|(word, _)| word.ending().exit_axes() & 1 == 1);
            let undone: HashSet<_> = undoers.map(|(_, cube)| cube.inverse()).collect();
            let exits = Words::Exits.list(length).into_iter();
            assert_eq!(
                undone,
                exits
                    .flat_map(|(word, cube)| [cube, word.twin().cube()])
                    .collect()
            );
        }
        assert_eq!(Word::EMPTY.ending().exit_axes(), 0b111);
    }

    #[test]
    fn tidying_gives_the_canonical_word() {
        let canonical: Vec<_> = (0..=4)
            .flat_map(|length| Words::Canonical.list(length))
            .collect();
        for digits in (0..12u32.pow(4)).step_by(7) {
            let word: Word = (0..4)
                .map(|place| Turn((digits / 12u32.pow(place) % 12) as u8))
                .collect();
            let tidied: Word = tidy(word.turns()).into_iter().collect();
            assert!(canonical.contains(&(tidied, word.cube())), "{word:x?}");
        }
    }
}
