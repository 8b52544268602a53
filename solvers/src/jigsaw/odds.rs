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

use super::census::{Census, Role};
use super::order::{Step, slot_count};
use super::tiles::{ALPHABET, BOTTOM, FRAME, Kind, Letter, RIGHT, TileId, Tiles};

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
const WEIGHTS: [[f64; 3]; 3] = [[1.0, 1.3, 0.6], [1.0, 1.3, 0.6], [1.0, 1.1, 0.9]];
/// The formula lets a side piece with equal ends be joined to itself, and so overrates keeping one.
const LOOP_BONUS: Score = ONE / 2;

/// An entry of a board's row of tallies: a byte where that is enough.
pub(super) trait Tally:
    Copy + Default + From<u8> + Into<usize> + std::ops::SubAssign
{
    fn narrow(value: u16) -> Self;
}

impl Tally for u8 {
    fn narrow(value: u16) -> Self {
        value as Self
    }
}

impl Tally for u16 {
    fn narrow(value: u16) -> Self {
        value
    }
}

/// The tallies that placing a tile lowers.
#[derive(Clone, Copy)]
struct Draw {
    bonus: Score,
    edges: [Letter; 4],
    kind: u16,
    loose: [u16; 4],
    /// How many of the tile's earlier sides drew on the same tally.
    repeats: [u8; 4],
}

/// Scores boards along one fill order.
///
/// A board is a row of numbers: the letters in its slots, and then its tallies.
pub(super) struct Odds {
    /// The empty board.
    pub(super) start: Vec<u16>,
    letters: usize,
    /// Where each zone's tallies of untouched seams start.
    untouched: [usize; 3],
    draws: Vec<Draw>,
    /// The logarithms of 0, 1, 2 and so on: as a number of copies, of edges and of seams.
    logs: Vec<[Score; 3]>,
    seed: u64,
}

impl Odds {
    pub(super) fn new(tiles: &Tiles, census: &Census, steps: &[Step], seed: u64) -> Self {
        let letters = tiles.last_letter();
        let mut start = vec![0; slot_count(steps)];
        // Letters count from 1, so their tallies are indexed from one place earlier.
        let mut append = |tallies: [u16; ALPHABET]| {
            start.extend(&tallies[1..=letters]);
            start.len() - letters - 1
        };
        let loose = census.edges.map(&mut append);
        let untouched = census.seams.map(&mut append);
        let copies = start.len() as u16;
        start.extend(tiles.kinds.iter().map(|kind| kind.copies));

        let draws = tiles.all.iter().map(|tile| {
            let tallies = [0, 1, 2, 3].map(|side| match tile.edges[side] {
                FRAME => 0,
                letter => loose[Role::of(tile.edges, side) as usize] as u16 + u16::from(letter),
            });
            let repeats = |side: usize| {
                tallies[..side]
                    .iter()
                    .filter(|&&at| at == tallies[side])
                    .count()
            };
            Draw {
                bonus: bonus(&tiles.kinds[usize::from(tile.kind)], seed),
                edges: tile.edges,
                kind: copies + tile.kind,
                loose: tallies,
                repeats: [0, 1, 2, 3].map(|side| repeats(side) as u8),
            }
        });
        let largest = start.iter().copied().fold(0, u16::max);
        let weights = WEIGHTS[seed as usize % WEIGHTS.len()];
        let weighted = |tally: u16| weights.map(|weight| log(tally.into(), weight));
        Self {
            letters,
            untouched,
            draws: draws.collect(),
            logs: (0..=largest).map(weighted).collect(),
            start,
            seed,
        }
    }

    pub(super) fn fits_bytes(&self) -> bool {
        self.logs.len() <= 1 << u8::BITS
    }

    pub(super) fn at<'a>(&'a self, step: &'a Step) -> Placer<'a> {
        let mut seam_noise = [[0; ALPHABET]; 4];
        for side in (0..4).filter(|&side| step.seams[side].is_some()) {
            let sign = if side == RIGHT || side == BOTTOM {
                1
            } else {
                -1
            };
            for (letter, entry) in seam_noise[side][..=self.letters].iter_mut().enumerate() {
                *entry = sign * noise(!self.seed, (step.slot(side) * ALPHABET + letter) as u64);
            }
        }
        Placer {
            draws: &self.draws,
            logs: &self.logs,
            step: *step,
            untouched: step
                .seams
                .map(|seam| seam.map(|zone| self.untouched[zone as usize])),
            seam_noise,
        }
    }
}

/// Scores and makes the placements of one step.
pub(super) struct Placer<'a> {
    draws: &'a [Draw],
    logs: &'a [[Score; 3]],
    step: Step,
    /// For each side with a seam, where the tallies of its zone start.
    untouched: [Option<usize>; 4],
    seam_noise: [[Score; ALPHABET]; 4],
}

impl Placer<'_> {
    #[inline]
    pub(super) fn has_copy<T: Tally>(&self, row: &[T], tile: TileId) -> bool {
        row[usize::from(self.draws[usize::from(tile)].kind)].into() > 0
    }

    /// How the score changes with a tile that fits and has a copy left.
    #[inline(always)]
    pub(super) fn gain<T: Tally>(&self, row: &[T], tile: TileId) -> Score {
        let draw = &self.draws[usize::from(tile)];
        let logs = |at: usize, taken: u8| &self.logs[row[at].into().saturating_sub(taken.into())];
        let [copies, _, _] = logs(draw.kind.into(), 0);
        let mut gain = draw.bonus + copies;
        for side in 0..4 {
            if self.untouched[side].is_some() {
                let [_, edges, _] = logs(draw.loose[side].into(), draw.repeats[side]);
                gain += self.seam_noise[side][usize::from(draw.edges[side]) % ALPHABET] - edges;
            }
        }
        let (right, bottom) = (self.touched(draw, RIGHT), self.touched(draw, BOTTOM));
        let seams = |at: Option<usize>, taken: bool| at.map_or(0, |at| logs(at, taken.into())[2]);
        gain + seams(right, false) + seams(bottom, right == bottom)
    }

    /// Places a tile whose gain was not hopeless.
    #[inline]
    pub(super) fn place<T: Tally>(&self, row: &mut [T], tile: TileId) {
        let draw = &self.draws[usize::from(tile)];
        row[usize::from(draw.kind)] -= 1.into();
        for side in 0..4 {
            if self.untouched[side].is_some() {
                row[usize::from(draw.loose[side])] -= 1.into();
            }
        }
        for side in [RIGHT, BOTTOM] {
            if let Some(at) = self.touched(draw, side) {
                row[at] -= 1.into();
                row[self.step.slot(side)] = draw.edges[side].into();
            }
        }
    }

    /// The tally of untouched seams that a tile's right or bottom lowers.
    #[inline]
    fn touched(&self, draw: &Draw, side: usize) -> Option<usize> {
        Some(self.untouched[side]? + usize::from(draw.edges[side]))
    }
}

/// A piece that equals its own turn has fewer ways to fit, so it too is good to be rid of.
fn bonus(kind: &Kind, seed: u64) -> Score {
    let [top, right, bottom, left] = kind.edges;
    let is_loop = kind.frame_edges() == 1 && (top == bottom || left == right);
    log(4 / kind.distinct_turns(), 1.0)
        + Score::from(is_loop) * LOOP_BONUS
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
