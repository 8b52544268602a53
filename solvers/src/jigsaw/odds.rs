//! How promising a partly filled board is.
//!
//! Cut the unplaced pieces into loose edges, and count the ways to join those
//! into the missing seams, letter to equal letter. Each such joining is as
//! likely as any other to happen to be a grid, so among boards filled to the
//! same cell the count is proportional to the expected number of completions:
//!
//! ```text
//!               product of (loose edges of one role and letter)!
//! -------------------------------------------------------------------------------
//! product of (untouched seams of one zone and letter)! * product of (equal pieces)!
//! ```
//!
//! The pieces alone fix how many seams of each letter each zone has. Placing a
//! piece lowers at most seven of these tallies by one, so the logarithm of the
//! count, the *score*, changes by seven table look-ups. A board that needs a
//! seam of which none is left is refused outright.
//!
//! A high score means leftover pieces that go together easily. A beam can make
//! more of them than chance would, so it pays to lean further the same way:
//! edges weigh more than the formula says, and seams less.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::census::{Census, Role};
use super::order::{Step, slot_count};
use super::tiles::{ALPHABET, BOTTOM, FRAME, Kind, LEFT, Letter, RIGHT, TOP, TileId, Tiles};

/// A natural logarithm in fixed point.
///
/// Every kind, and every letter at an open seam, adds a little noise of its
/// own. So boards have equal scores just when they leave the same job, all but
/// surely, and another seed leads to other boards.
pub(super) type Score = i64;

const ONE: Score = 1 << 40;
/// A score below this one marks a board that cannot be completed.
pub(super) const HOPELESS: Score = Score::MIN / 8;
const NOISE_BITS: u32 = 34;

/// How much the logarithms of copies, edges and seams weigh. Seeds take turns, as none suits every board.
const WEIGHTS: [[f64; 3]; 3] = [[1.0, 1.3, 0.6], [1.0, 1.6, 1.0], [1.0, 1.1, 0.9]];
/// The formula lets a side piece with equal ends be joined to itself, and so overrates keeping one.
const LOOP_BONUS: Score = ONE / 2;

/// The tallies of letters lie among so many entries at the start of a row, which a byte can index.
/// A slice that holds a row goes on for as many more after its end, so that no index needs a check.
pub(super) const MARGIN: usize = 256;
/// A row's first entry is 1 between placements. It stands in for every tally that a tile
/// does not have, so that all tiles are scored and placed alike.
const SPARE: u8 = 0;
/// How many tiles' bits one read is sure to give.
pub(super) const TILES_IN_A_READ: TileId = 56;
/// The most that a tile lowers one tally before it last reads it.
const MOST_REPEATS: u8 = 3;

/// An entry of a board's row of tallies: a byte where that is enough.
pub(super) trait Tally: Pod + Default + Into<usize> {
    /// Cuts off any higher bits.
    fn narrow(value: usize) -> Self;
}

impl Tally for u8 {
    fn narrow(value: usize) -> Self {
        value as Self
    }
}

impl Tally for u16 {
    fn narrow(value: usize) -> Self {
        value as Self
    }
}

/// The tallies that placing a tile lowers.
#[derive(Clone, Copy)]
struct Draw {
    bonus: Score,
    edges: [Letter; 4],
    loose: [u8; 4],
    /// [`MOST_REPEATS`], less how many of the tile's earlier sides drew on the same tally.
    offsets: [u8; 4],
    copies: u16,
    /// The tiles of its kind, with repeats if they are fewer than four.
    turns: [TileId; 4],
}

/// Scores boards along one fill order.
///
/// A board is a row of numbers: the tallies of letters, the letters in its slots, the tallies of
/// kinds that have several copies, and last a bit for each tile that has a copy left.
pub(super) struct Odds {
    /// The empty board, without its bits.
    start: Vec<u16>,
    letters: usize,
    /// Where each zone's tallies of untouched seams start.
    untouched: [u8; 3],
    /// Where the slots start.
    slots: usize,
    draws: Vec<Draw>,
    /// From [`MOST_REPEATS`] on, the logarithms of 0, 1, 2 and so on: as copies, edges and seams.
    logs: [Vec<Score>; 3],
    seed: u64,
}

impl Odds {
    pub(super) fn new(tiles: &Tiles, census: &Census, steps: &[Step], seed: u64) -> Self {
        let letters = tiles.last_letter();
        let mut start = vec![1];
        // Letters count from 1, so their tallies are indexed from one place earlier.
        let mut append = |tallies: [u16; ALPHABET]| {
            start.extend(&tallies[1..=letters]);
            (start.len() - letters - 1) as u8
        };
        let loose = census.edges.map(&mut append);
        let untouched = census.seams.map(&mut append);
        let slots = start.len();
        start.resize(slots + slot_count(steps), FRAME.into());
        let mut kinds = Vec::from_iter(tiles.kinds.iter().map(|kind| {
            let copies = if kind.copies > 1 {
                start.push(kind.copies);
                start.len() as u16 - 1
            } else {
                SPARE.into()
            };
            (copies, None)
        }));
        for (tile, id) in tiles.all.iter().zip(0..) {
            let turns = kinds[usize::from(tile.kind)].1.get_or_insert([id; 4]);
            *turns = [id, turns[0], turns[1], turns[2]];
        }

        let draws = tiles.all.iter().map(|tile| {
            let tallies = [0, 1, 2, 3].map(|side| match tile.edges[side] {
                FRAME => SPARE,
                letter => loose[Role::of(tile.edges, side) as usize] + letter,
            });
            let offset = |side: usize| {
                let is_repeat = |&&at: &&u8| at == tallies[side] && at != SPARE;
                MOST_REPEATS - tallies[..side].iter().filter(is_repeat).count() as u8
            };
            let (copies, turns) = kinds[usize::from(tile.kind)];
            Draw {
                bonus: bonus(&tiles.kinds[usize::from(tile.kind)], seed),
                edges: tile.edges,
                loose: tallies,
                offsets: [0, 1, 2, 3].map(offset),
                copies,
                turns: turns.unwrap_or_default(),
            }
        });
        let largest = start.iter().copied().fold(0, u16::max);
        let logs = |weight: f64| {
            let mut logs = vec![log(0, weight); MOST_REPEATS.into()];
            logs.extend((0..=largest).map(|tally| log(tally.into(), weight)));
            logs.resize(logs.len().max(2 * MARGIN), 0);
            logs
        };
        let weights = WEIGHTS[seed as usize % WEIGHTS.len()];
        Self {
            letters,
            untouched,
            slots,
            draws: draws.collect(),
            logs: weights.map(logs),
            start,
            seed,
        }
    }

    pub(super) fn fits_bytes(&self) -> bool {
        self.start.iter().all(|&tally| tally <= u8::MAX.into())
    }

    /// The empty board's row.
    pub(super) fn start<T: Tally>(&self) -> Vec<T> {
        let mut row = Vec::from_iter(self.start.iter().map(|&tally| T::narrow(tally.into())));
        let bits = self.draws.len().div_ceil(8 * size_of::<T>());
        row.resize(row.len() + bits, T::narrow(usize::MAX));
        row
    }

    pub(super) fn at<'a>(&'a self, step: &Step) -> Placer<'a> {
        let mut seam_noise = [[0; ALPHABET]; 4];
        for side in (0..4).filter(|&side| step.seams[side].is_some()) {
            let sign = if side == TOP || side == LEFT { -1 } else { 1 };
            for (letter, entry) in seam_noise[side][..=self.letters].iter_mut().enumerate() {
                *entry = sign * noise(!self.seed, (step.slot(side) * ALPHABET + letter) as u64);
            }
        }
        let untouched =
            |side: usize| step.seams[side].map_or(SPARE, |zone| self.untouched[zone as usize]);
        Placer {
            draws: &self.draws,
            logs: self.logs.each_ref().map(Vec::as_slice),
            bits: self.start.len(),
            slots: [0, 1, 2, 3].map(|side| self.slots + step.slot(side)),
            untouched: [RIGHT, BOTTOM].map(untouched),
            seam_noise,
        }
    }
}

/// Scores and makes the placements of one step.
pub(super) struct Placer<'a> {
    draws: &'a [Draw],
    logs: [&'a [Score]; 3],
    /// Where the bits start in a row.
    bits: usize,
    /// Where each side's letter is.
    slots: [usize; 4],
    /// For the right and the bottom, where the tallies of its zone start.
    untouched: [u8; 2],
    seam_noise: [[Score; ALPHABET]; 4],
}

impl Placer<'_> {
    /// The letters at the top and the left of this step's cell.
    #[inline(always)]
    pub(super) fn open<T: Tally>(&self, row: &[T]) -> [Letter; 2] {
        [TOP, LEFT].map(|side| row[self.slots[side]].into() as Letter)
    }

    /// Those of the `next` step's cell, were `tile` placed.
    #[inline(always)]
    pub(super) fn open_after<T: Tally>(&self, row: &[T], tile: TileId, next: &Self) -> [Letter; 2] {
        let edges = self.draws[usize::from(tile)].edges;
        let letter = |side: usize, facing: usize| match next.slots[side] {
            slot if slot == self.slots[facing] => edges[facing],
            slot => row[slot].into() as Letter,
        };
        [letter(TOP, BOTTOM), letter(LEFT, RIGHT)]
    }

    /// A bit for each that has a copy left, of the first [`TILES_IN_A_READ`] of `tiles`.
    #[inline(always)]
    pub(super) fn left<T: Tally>(&self, row: &[T], tiles: Range<TileId>) -> u64 {
        let at = self.bits * size_of::<T>() + usize::from(tiles.start / 8);
        let bytes = &cast_slice::<T, u8>(row)[at..at + 8];
        let bits = u64::from_le_bytes(bytemuck::pod_read_unaligned(bytes)) >> (tiles.start % 8);
        bits & !(u64::MAX << (tiles.end - tiles.start).min(TILES_IN_A_READ))
    }

    /// How the score changes with a tile that fits and has a copy left.
    #[inline(always)]
    pub(super) fn gain<T: Tally>(&self, row: &[T], tile: TileId) -> Score {
        let draw = &self.draws[usize::from(tile)];
        let (copies, tallies) = (row[usize::from(draw.copies)], &row[..MARGIN]);
        // A length that the compiler knows saves the checks of bytes.
        let [copy_logs, edge_logs, seam_logs] = match size_of::<T>() {
            1 => self.logs.map(|logs| &logs[..2 * MARGIN]),
            _ => self.logs,
        };
        let tally = |at: u8, offset: u8| tallies[usize::from(at)].into() + usize::from(offset);
        let mut gain = draw.bonus + copy_logs[copies.into() + usize::from(MOST_REPEATS)];
        for side in 0..4 {
            gain += self.seam_noise[side][usize::from(draw.edges[side]) % ALPHABET];
            gain -= edge_logs[tally(draw.loose[side], draw.offsets[side])];
        }
        let [right, bottom] = self.touched(draw);
        let is_repeat = (right == bottom) & (right != SPARE);
        gain + seam_logs[tally(right, MOST_REPEATS)]
            + seam_logs[tally(bottom, MOST_REPEATS - u8::from(is_repeat))]
    }

    /// Places a tile whose gain was not hopeless.
    #[inline(always)]
    pub(super) fn place<T: Tally>(&self, row: &mut [T], tile: TileId) {
        let draw = &self.draws[usize::from(tile)];
        let lower = |tally: &mut T| *tally = T::narrow((*tally).into().wrapping_sub(1));
        let copies = &mut row[usize::from(draw.copies)];
        let is_last = u8::from((*copies).into() == 1);
        lower(copies);
        let tallies = &mut row[..MARGIN];
        for at in draw.loose.into_iter().chain(self.touched(draw)) {
            lower(&mut tallies[usize::from(at)]);
        }
        tallies[usize::from(SPARE)] = T::narrow(1);
        for side in [RIGHT, BOTTOM] {
            row[self.slots[side]] = T::narrow(draw.edges[side].into());
        }
        let bits = cast_slice_mut::<T, u8>(&mut row[self.bits..]);
        for turn in draw.turns {
            bits[usize::from(turn / 8)] &= !(is_last << (turn % 8));
        }
    }

    /// The tallies of untouched seams that a tile's right and bottom lower.
    #[inline(always)]
    fn touched(&self, draw: &Draw) -> [u8; 2] {
        let [right, bottom] = self.untouched;
        [right + draw.edges[RIGHT], bottom + draw.edges[BOTTOM]]
    }
}

/// A piece that equals its own turn has fewer ways to fit, so it too is good to be rid of.
fn bonus(kind: &Kind, seed: u64) -> Score {
    log(4 / kind.distinct_turns(), 1.0)
        + Score::from(kind.is_loop()) * LOOP_BONUS
        + noise(seed, kind.first.into())
}

fn log(tally: usize, weight: f64) -> Score {
    // Rounded well above the last bits, in which maths libraries differ.
    const GRAIN: Score = 1 << 12;
    match tally {
        0 => 2 * HOPELESS,
        _ => (weight * (tally as f64).ln() * GRAIN as f64).round() as Score * (ONE / GRAIN),
    }
}

fn noise(seed: u64, index: u64) -> Score {
    (scramble(scramble(seed) ^ index) >> (u64::BITS - NOISE_BITS)) as Score
}

/// The output function of the SplitMix64 generator.
pub(super) fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
