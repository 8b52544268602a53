//! Whether the frame pieces that are left can close the ring.
//!
//! A search grows the ring from both ends, so the pieces that are left must run from
//! one end to the other, with each corner in its place. Often they cannot, and a search
//! would learn that only in its last line. Many boards leave the same gap, so answers are cached.

use super::census::Role;
use super::order::Step;
use super::tiles::{ALPHABET, BOTTOM, FRAME, Kind, LEFT, Letter, RIGHT, TOP, TileId, Tiles};

/// A bit for each frame piece, listed kind by kind.
type Pieces = u64;

/// As many as leave room in a word for a gap's two letters and its answer: the frame of a 14 × 14 board.
const MOST_PIECES: usize = 52;
const LETTER_BITS: usize = ALPHABET.ilog2() as usize;
/// Marks a gap in the cache as one that closes.
const CLOSES: u64 = 1 << 63;
/// As many as take a megabyte.
pub(super) const MOST_CACHED_GAPS: usize = 1 << 17;
/// A gap is taken to close once so many others have been tried for it.
const PATIENCE: u64 = 2000;

/// The part of the ring that is missing.
#[derive(Clone, Copy, Default)]
pub(super) struct Gap(u64);

impl Gap {
    /// From the `pieces` that may be taken, with only the first that is left of equal ones,
    /// and the open letters of the end that grows clockwise and of the other.
    #[inline]
    pub(super) fn new(pieces: Pieces, ends: [Letter; 2]) -> Self {
        Self(pieces | (u64::from(ends[0]) | u64::from(ends[1]) << LETTER_BITS) << MOST_PIECES)
    }

    #[inline]
    fn letter(self, end: usize) -> usize {
        (self.0 >> (MOST_PIECES + end * LETTER_BITS)) as usize % ALPHABET
    }
}

/// A frame cell.
#[derive(Clone, Copy)]
struct Place {
    /// The end that it grows.
    end: usize,
    /// The corners or the sides.
    pieces: Pieces,
}

/// The frame of a puzzle, along one fill order.
pub(super) struct Ring {
    /// The last to be filled comes first.
    places: Vec<Place>,
    /// By end and piece, the bits of a gap that change when the piece is placed.
    flips: [[u64; 64]; 2],
    /// By end and letter, the pieces that join it.
    joining: [[Pieces; ALPHABET]; 2],
    /// No gap is zero, as its ends have letters.
    cache: Vec<u64>,
    /// By tile, the copies of its kind and its letters along the ring.
    tiles: Vec<(Pieces, [Letter; 2])>,
    tried: u64,
}

impl Ring {
    /// Nothing if the board is one cell wide, or its frame too long. It remembers about so many `gaps`.
    pub(super) fn new(tiles: &Tiles, steps: &[Step], gaps: usize) -> Option<Self> {
        let inner = steps.iter().filter(|step| step.is_inner()).count();
        if steps.len() - inner > MOST_PIECES || tiles.size().rows.min(tiles.size().cols) < 2 {
            return None;
        }
        let (mut flips, mut joining) = ([[0; _]; _], [[0; _]; _]);
        let (mut corners, mut sides) = (0, 0);
        let mut kinds = vec![(0, [FRAME; 2]); tiles.kinds.len()];
        for (kind, entry) in tiles.kinds.iter().zip(&mut kinds) {
            let Some(first) = usize::from(kind.first).checked_sub(inner) else {
                continue;
            };
            let copies: Pieces = ((1 << kind.copies) - 1) << first;
            let [ahead, behind] = ends(kind);
            *entry = (copies, [ahead, behind]);
            for (flips, ends) in flips
                .iter_mut()
                .zip([[ahead ^ behind, 0], [0, ahead ^ behind]])
            {
                for (piece, flips) in (first..).zip(&mut flips[first..][..kind.copies.into()]) {
                    // Its own bit goes, and its next copy's comes.
                    *flips = Gap::new(copies & 0b11 << piece, ends).0;
                }
            }
            joining[0][usize::from(behind)] |= copies;
            joining[1][usize::from(ahead)] |= copies;
            match kind.frame_edges() {
                2 => corners |= copies,
                _ => sides |= copies,
            }
        }
        let place = |step: &Step| {
            let [top, right, bottom, left] =
                [TOP, RIGHT, BOTTOM, LEFT].map(|side| step.seams[side].is_none());
            let is_corner = (top || bottom) && (left || right);
            Place {
                end: usize::from(!top && !right),
                pieces: if is_corner { corners } else { sides },
            }
        };
        let frame = steps.iter().filter(|step| !step.is_inner());
        Some(Self {
            places: frame.rev().map(place).collect(),
            flips,
            joining,
            cache: vec![0; gaps.next_power_of_two().min(MOST_CACHED_GAPS)],
            tiles: Vec::from_iter(tiles.all.iter().map(|tile| kinds[usize::from(tile.kind)])),
            tried: 0,
        })
    }

    /// The gap of so many `empty` cells that is left when `tile` is placed in `gap`.
    /// Before the first corner, any gap stands for the whole ring.
    #[inline]
    pub(super) fn after(&self, gap: Gap, tile: TileId, empty: usize) -> Gap {
        let (copies, ends) = self.tiles[usize::from(tile)];
        if empty + 1 == self.places.len() {
            let first = |copies: Pieces| copies & copies.wrapping_neg();
            let all = self.tiles.iter().fold(0, |all, tile| all | first(tile.0));
            return Gap::new(all ^ (copies & (0b11 * first(copies))), ends);
        }
        let piece = (gap.0 & copies).trailing_zeros() as usize % 64;
        Gap(gap.0 ^ self.flips[self.places[empty].end][piece])
    }

    /// How many gaps have been tried that the cache did not hold.
    pub(super) fn tried(&self) -> u64 {
        self.tried
    }

    /// Whether a gap of so many `empty` cells closes. A no is certain, and a yes may be a guess.
    #[inline]
    pub(super) fn may_close(&mut self, gap: Gap, empty: usize) -> bool {
        self.recall(gap, empty, self.tried + PATIENCE)
    }

    #[inline]
    fn recall(&mut self, gap: Gap, empty: usize, deadline: u64) -> bool {
        match *self.entry(gap) {
            entry if entry & !CLOSES == gap.0 => entry & CLOSES != 0,
            _ => self.try_each(gap, empty, deadline),
        }
    }

    #[inline]
    fn entry(&mut self, gap: Gap) -> &mut u64 {
        let hash =
            gap.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - MOST_CACHED_GAPS.ilog2());
        let mask = self.cache.len() - 1;
        &mut self.cache[hash as usize & mask]
    }

    fn try_each(&mut self, gap: Gap, empty: usize, deadline: u64) -> bool {
        let Some(empty) = empty.checked_sub(1) else {
            return gap.letter(0) == gap.letter(1);
        };
        self.tried += 1;
        let Place { end, pieces } = self.places[empty];
        let mut options = gap.0 & pieces & self.joining[end][gap.letter(end)];
        let mut closes = self.tried > deadline;
        while options != 0 && !closes {
            let rest = Gap(gap.0 ^ self.flips[end][options.trailing_zeros() as usize]);
            closes = self.recall(rest, empty, deadline);
            options &= options - 1;
        }
        *self.entry(gap) = gap.0 | if closes { CLOSES } else { 0 };
        closes
    }
}

/// A frame piece's letters along the ring: the clockwise one, and the other.
fn ends(kind: &Kind) -> [Letter; 2] {
    [Role::Clockwise, Role::Anticlockwise].map(|role| {
        let mut sides = (0..4).filter(|&side| kind.edges[side] != FRAME);
        let side = sides.find(|&side| Role::of(kind.edges, side) == role);
        side.map_or(FRAME, |side| kind.edges[side])
    })
}
