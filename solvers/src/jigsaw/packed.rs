//! The sweep's boards, four words each, and its inner loop.
//!
//! Sides are named as if lines were rows. When they are columns, every tile is seen transposed.

use std::ops::{BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

use super::order::Step;
use super::tiles::{ALPHABET, Letter, SHELVES, TOP, Tile, TileId, Tiles};

/// How many boards move on together.
pub(super) const BATCH: usize = 128;
const LETTER_BITS: u32 = ALPHABET.ilog2();
/// How many pairs of a top and a left there are.
const KEYS: usize = ALPHABET * ALPHABET;

/// An unsigned integer that holds a set of pieces, or a line of letters.
pub(super) trait Word:
    'static
    + Copy
    + Default
    + Eq
    + From<u8>
    + Into<u128>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Mul<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + Sub<Output = Self>
{
    const BITS: usize = 8 * size_of::<Self>();

    fn lowest(self) -> u32;

    fn any(self) -> bool {
        self != Self::default()
    }
}

impl Word for u64 {
    fn lowest(self) -> u32 {
        self.trailing_zeros()
    }
}

impl Word for u128 {
    fn lowest(self) -> u32 {
        self.trailing_zeros()
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Board<W> {
    /// The pieces that fit the next cell and have not been tried there.
    options: W,
    /// From the low end: the next cell's left, its top, and the tops of a line of cells after it.
    frontier: W,
    /// The pieces that may be taken, with only the first that is left of equal
    /// ones: those of the next cell's sort, inner or frame, and the others.
    this_sort: W,
    other_sort: W,
}

/// How a piece lies, given its top and left.
#[derive(Clone, Copy, Default)]
struct Face {
    right: Letter,
    bottom: Letter,
    /// The bits to flip from the piece's own upwards: its own, and its next copy's if it has one.
    flips: u8,
    /// A piece with three equal edges also fits with its right and bottom exchanged.
    fits_twice: bool,
}

/// What fits each shelf, top and left.
pub(super) struct Index<'a, W> {
    tiles: &'a Tiles<'a>,
    steps: &'a [Step],
    by_columns: bool,
    inner_pieces: u16,
    /// Multiplies a bottom letter into the far end of the frontier.
    far_end: W,
    pieces: Vec<[W; KEYS]>,
    /// A face for each bit of each word of `pieces`.
    faces: Vec<Face>,
}

/// What became of a batch.
pub(super) struct Advanced {
    pub(super) parents_left: usize,
    pub(super) children: usize,
    pub(super) placements: u64,
}

impl<'a, W: Word> Index<'a, W> {
    /// Nothing if the pieces of a sort, or the letters of a line, overflow a word.
    pub(super) fn new(tiles: &'a Tiles<'a>, steps: &'a [Step]) -> Option<Self> {
        let inner = steps.iter().filter(|step| step.is_inner()).count();
        let by_columns = steps.get(1)?.seams[TOP].is_some();
        let line = if by_columns {
            tiles.size().rows
        } else {
            tiles.size().cols
        } as u32;
        if inner
            .max(steps.len() - inner)
            .max(((line + 1) * LETTER_BITS) as usize)
            > W::BITS
        {
            return None;
        }
        let mut index = Self {
            tiles,
            steps,
            by_columns,
            inner_pieces: inner as u16,
            far_end: W::from(1) << (line * LETTER_BITS),
            pieces: vec![[W::default(); KEYS]; SHELVES],
            faces: vec![Face::default(); SHELVES * KEYS * W::BITS],
        };
        for tile in &tiles.all {
            let [top, right, bottom, left] = index.seen(tile);
            let key = usize::from(top) * ALPHABET + usize::from(left);
            let kind = &tiles.kinds[usize::from(tile.kind)];
            for copy in 0..kind.copies {
                let piece = index.bit(kind.first + copy);
                let pieces = &mut index.pieces[tile.shelf()][key];
                *pieces = *pieces | W::from(1) << piece;
                let face = &mut index.faces[(tile.shelf() * KEYS + key) * W::BITS + piece as usize];
                *face = Face {
                    right,
                    bottom,
                    flips: if copy + 1 < kind.copies { 0b11 } else { 0b01 },
                    fits_twice: face.flips != 0,
                };
            }
        }
        Some(index)
    }

    /// The board that `prefix` leaves, if any piece fits its next cell.
    pub(super) fn board(&self, prefix: &[TileId]) -> Option<Board<W>> {
        let mut taken = vec![0; self.tiles.kinds.len()];
        let mut frontier = W::default();
        for tile in prefix.iter().map(|&tile| self.tiles.get(tile)) {
            taken[usize::from(tile.kind)] += 1;
            let [_, right, bottom, _] = self.seen(&tile);
            frontier = moved_on(frontier, right, bottom, self.far_end);
        }
        let step = &self.steps[prefix.len()];
        let mut board = Board {
            frontier,
            ..Board::default()
        };
        for (kind, taken) in self.tiles.kinds.iter().zip(taken) {
            if taken < kind.copies {
                let is_inner = kind.first < self.inner_pieces;
                let sort = if is_inner == step.is_inner() {
                    &mut board.this_sort
                } else {
                    &mut board.other_sort
                };
                *sort = *sort | W::from(1) << self.bit(kind.first + taken);
            }
        }
        board.options = board.this_sort & self.pieces[step.shelf()][key(frontier)];
        board.options.any().then_some(board)
    }

    /// Places the first option of each of `parents`, at most a batch of them.
    /// Those with more move to the front, and children with any go to the front of `children`.
    pub(super) fn advance(
        &self,
        depth: usize,
        parents: &mut [Board<W>],
        children: &mut [Board<W>; 2 * BATCH],
    ) -> Advanced {
        let (step, next) = (&self.steps[depth], &self.steps[depth + 1]);
        let faces = &self.faces[step.shelf() * KEYS * W::BITS..][..KEYS * W::BITS];
        let place = if step.is_inner() == next.is_inner() {
            place::<W, false>
        } else {
            place::<W, true>
        };
        place(
            faces,
            &self.pieces[next.shelf()],
            self.far_end,
            parents,
            children,
        )
    }

    fn seen(&self, tile: &Tile) -> [Letter; 4] {
        let [top, right, bottom, left] = tile.edges;
        if self.by_columns {
            [left, bottom, right, top]
        } else {
            tile.edges
        }
    }

    /// The bit of a piece, by its place when they are listed kind by kind.
    fn bit(&self, place: u16) -> u32 {
        place.checked_sub(self.inner_pieces).unwrap_or(place).into()
    }
}

fn place<W: Word, const SORT_CHANGES: bool>(
    faces: &[Face],
    fitting_next: &[W; KEYS],
    far_end: W,
    parents: &mut [Board<W>],
    children: &mut [Board<W>; 2 * BATCH],
) -> Advanced {
    let faces = &faces[..KEYS * W::BITS];
    let (mut parents_left, mut made, mut extra) = (0, 0, 0);
    for index in 0..parents.len() {
        let Board {
            options,
            frontier,
            mut this_sort,
            mut other_sort,
        } = parents[index];
        let piece = options.lowest() % W::BITS as u32;
        let options = options & (options - W::from(1));
        parents[parents_left] = Board {
            options,
            frontier,
            this_sort,
            other_sort,
        };
        parents_left += usize::from(options.any());

        let face = &faces[key(frontier) * W::BITS + piece as usize];
        this_sort = this_sort ^ W::from(face.flips) << piece;
        if SORT_CHANGES {
            std::mem::swap(&mut this_sort, &mut other_sort);
        }
        let child = |right, bottom| {
            let frontier = moved_on(frontier, right, bottom, far_end);
            Board {
                options: this_sort & fitting_next[key(frontier)],
                frontier,
                this_sort,
                other_sort,
            }
        };
        let first = child(face.right, face.bottom);
        children[made % (2 * BATCH)] = first;
        made += usize::from(first.options.any());
        if face.fits_twice {
            let second = child(face.bottom, face.right);
            children[made % (2 * BATCH)] = second;
            made += usize::from(second.options.any());
            extra += 1;
        }
    }
    Advanced {
        parents_left,
        children: made,
        placements: parents.len() as u64 + extra,
    }
}

#[inline]
fn key<W: Word>(frontier: W) -> usize {
    frontier.into() as usize % KEYS
}

#[inline]
fn moved_on<W: Word>(frontier: W, right: Letter, bottom: Letter, far_end: W) -> W {
    (frontier >> (2 * LETTER_BITS) << LETTER_BITS) | W::from(right) | (W::from(bottom) * far_end)
}
