//! The sweep's boards, four words each, and its inner loop.
//!
//! Sides are named as if lines were rows. When they are columns, every tile is seen transposed.

#[cfg(target_arch = "x86_64")]
mod avx2;

use std::ops::{BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

use bytemuck::{Pod, Zeroable};

use super::backtrack::Backtracker;
use super::order::{Step, slot_count};
use super::ring::Gap;
use super::tiles::{ALPHABET, Kind, LEFT, Letter, SHELVES, TOP, Tile, TileId, Tiles};

/// How many boards move on together.
pub(super) const BATCH: usize = 128;
/// A queue holds two batches. The rest is room for a whole vector, and spreads its arrays over cache sets.
const CAPACITY: usize = 2 * BATCH + 8;
const LETTER_BITS: u32 = ALPHABET.ilog2();
/// How many pairs of a top and a left there are.
const KEYS: usize = ALPHABET * ALPHABET;
/// No letter. It stands in for a board's left while a piece that fits twice has its second turn.
const SECOND_TURN: Letter = ALPHABET as Letter - 1;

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

    /// [`Placing::place`], by the processor's vectors if it has any for this width.
    fn place<const SORT_CHANGES: bool>(
        placing: &Placing<Self>,
        parents: &mut Queue<Self>,
        children: &mut Queue<Self>,
    ) {
        placing.place::<SORT_CHANGES>(parents, children);
    }
}

impl Word for u64 {
    fn lowest(self) -> u32 {
        self.trailing_zeros()
    }

    #[cfg(target_arch = "x86_64")]
    fn place<const SORT_CHANGES: bool>(
        placing: &Placing<Self>,
        parents: &mut Queue<Self>,
        children: &mut Queue<Self>,
    ) {
        if avx2::is_present() && placing.far_end >= KEYS as u64 {
            // SAFETY: the processor has these instructions.
            unsafe { avx2::place::<SORT_CHANGES>(placing, parents, children) }
        } else {
            placing.place::<SORT_CHANGES>(parents, children);
        }
    }
}

impl Word for u128 {
    fn lowest(self) -> u32 {
        self.trailing_zeros()
    }
}

#[derive(Clone, Copy, PartialEq)]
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

impl<W: Word> Board<W> {
    /// At the start of a line, the inner pieces and the frame pieces, by their [`Index::bit`].
    #[inline]
    pub(super) fn pieces(self) -> [W; 2] {
        [self.other_sort, self.this_sort]
    }

    /// At the start of a line, gives the letters above its cells, one for each call.
    #[inline]
    pub(super) fn tops(self) -> impl FnMut() -> usize {
        let mut frontier = self.frontier;
        move || {
            frontier = frontier >> LETTER_BITS;
            frontier.into() as usize % ALPHABET
        }
    }
}

/// The boards that wait at one step, each with an option. Each field of theirs has an array.
#[derive(Clone)]
pub(super) struct Queue<W> {
    fields: [[W; CAPACITY]; 4],
    pub(super) len: usize,
}

impl<W: Word> Queue<W> {
    pub(super) fn new() -> Self {
        Self {
            fields: [[W::default(); CAPACITY]; 4],
            len: 0,
        }
    }

    pub(super) fn push(&mut self, board: Board<W>) {
        self.set(self.len, board);
        self.len += 1;
    }

    pub(super) fn take(&mut self) -> impl Iterator<Item = Board<W>> {
        (0..std::mem::take(&mut self.len)).map(|place| self.get(place))
    }

    /// Keeps of the boards from `first` on those that pass `test`, without a branch on each.
    #[inline]
    pub(super) fn retain_from(&mut self, first: usize, mut test: impl FnMut(Board<W>) -> bool) {
        let mut kept = first;
        for place in first..self.len.min(CAPACITY) {
            let board = self.get(place);
            self.set(kept, board);
            kept += usize::from(test(board));
        }
        self.len = kept;
    }

    #[inline]
    pub(super) fn get(&self, place: usize) -> Board<W> {
        let [options, frontier, this_sort, other_sort] = &self.fields;
        Board {
            options: options[place],
            frontier: frontier[place],
            this_sort: this_sort[place],
            other_sort: other_sort[place],
        }
    }

    #[inline]
    fn set(&mut self, place: usize, board: Board<W>) {
        let place = place % (2 * BATCH);
        self.fields[0][place] = board.options;
        self.fields[1][place] = board.frontier;
        self.fields[2][place] = board.this_sort;
        self.fields[3][place] = board.other_sort;
    }
}

/// How a piece lies, given its top and left.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Face {
    right: Letter,
    bottom: Letter,
    /// The bits to flip from the piece's own upwards: its own, and its next copy's if it has one.
    flips: u8,
    /// A piece with three equal edges fits twice. Both its faces have here the bits in which
    /// their left differs from [`SECOND_TURN`], and the first has [`Self::STAYS`] too.
    twice: u8,
}

impl Face {
    /// The piece stays an option.
    const STAYS: u8 = 1 << 7;
}

/// What fits each shelf, top and left.
pub(super) struct Index<'a, W> {
    tiles: &'a Tiles<'a>,
    steps: &'a [Step],
    by_columns: bool,
    /// How many cells a line has.
    pub(super) line: u32,
    inner_pieces: u16,
    /// Multiplies a bottom letter into the far end of the frontier.
    far_end: W,
    pieces: Vec<[W; KEYS]>,
    /// A face for each bit of each word of `pieces`.
    faces: Vec<Face>,
}

/// What the placements of one step need.
pub(super) struct Placing<'a, W> {
    /// [`Word::BITS`] for each key.
    faces: &'a [Face],
    fitting_next: &'a [W; KEYS],
    far_end: W,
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
            line,
            inner_pieces: inner as u16,
            far_end: W::from(1) << (line * LETTER_BITS),
            pieces: vec![[W::default(); KEYS]; SHELVES],
            faces: bytemuck::zeroed_vec(SHELVES * KEYS * W::BITS),
        };
        for tile in &tiles.all {
            let [top, right, bottom, left] = index.seen(tile);
            let key = usize::from(top) * ALPHABET + usize::from(left);
            let kind = &tiles.kinds[usize::from(tile.kind)];
            for copy in 0..kind.copies {
                let piece = index.bit(kind.first + copy);
                let pieces = &mut index.pieces[tile.shelf()][key];
                *pieces = *pieces | W::from(1) << piece;
                let at = |key| (tile.shelf() * KEYS + key) * W::BITS + piece as usize;
                let mut face = Face {
                    right,
                    bottom,
                    flips: if copy + 1 < kind.copies { 0b11 } else { 0b01 },
                    twice: 0,
                };
                let first = &mut index.faces[at(key)];
                if first.flips == 0 {
                    *first = face;
                } else {
                    face.twice = left ^ SECOND_TURN;
                    first.twice = face.twice | Face::STAYS;
                    index.faces[at(key | usize::from(SECOND_TURN))] = face;
                }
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
            options: W::default(),
            frontier,
            this_sort: W::default(),
            other_sort: W::default(),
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

    /// A backtracker that goes on from a board at the start of a line.
    pub(super) fn resume(&self, board: Board<W>, depth: usize) -> Backtracker<'a> {
        let copies_left = |kind: &Kind| {
            let pieces = board.pieces()[usize::from(kind.first >= self.inner_pieces)];
            let is_first = |copy: &u16| (pieces >> self.bit(kind.first + copy) & W::from(1)).any();
            (0..kind.copies)
                .find(is_first)
                .map_or(0, |copy| kind.copies - copy)
        };
        let mut letters = vec![0; slot_count(self.steps)];
        let mut tops = board.tops();
        for step in &self.steps[depth..][..self.line as usize] {
            letters[step.slot(if self.by_columns { LEFT } else { TOP })] = tops() as Letter;
        }
        let copies = self.tiles.kinds.iter().map(copies_left).collect();
        Backtracker::resume(self.tiles, &self.steps[depth..], copies, letters, &[])
    }

    /// Places the first option of the last batch of `parents`, and says how many those were.
    /// Parents with more stay, and children with any join `children`, which must be under a batch.
    pub(super) fn advance(
        &self,
        depth: usize,
        parents: &mut Queue<W>,
        children: &mut Queue<W>,
    ) -> u64 {
        let (step, next) = (&self.steps[depth], &self.steps[depth + 1]);
        let placing = self.placing(depth);
        let placements = parents.len.min(BATCH);
        if step.is_inner() == next.is_inner() {
            W::place::<false>(&placing, parents, children);
        } else {
            W::place::<true>(&placing, parents, children);
        }
        placements as u64
    }

    /// The gap in the ring of a board that waits at the second cell of a line, an inner one.
    #[inline]
    pub(super) fn gap(&self, board: Board<W>) -> Gap {
        let bottoms = key(board.frontier >> ((self.line - 1) * LETTER_BITS));
        let [this_start, last_end] =
            [bottoms / ALPHABET, bottoms % ALPHABET].map(|at| at as Letter);
        let ends = if self.by_columns {
            [this_start, last_end]
        } else {
            [last_end, this_start]
        };
        Gap::new(board.other_sort.into() as u64, ends)
    }

    fn placing(&self, depth: usize) -> Placing<'_, W> {
        Placing {
            faces: &self.faces[self.steps[depth].shelf() * KEYS * W::BITS..],
            fitting_next: &self.pieces[self.steps[depth + 1].shelf()],
            far_end: self.far_end,
        }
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
    pub(super) fn bit(&self, place: u16) -> u32 {
        place.checked_sub(self.inner_pieces).unwrap_or(place).into()
    }
}

impl<W: Word> Placing<'_, W> {
    #[inline(never)]
    fn place<const SORT_CHANGES: bool>(&self, parents: &mut Queue<W>, children: &mut Queue<W>) {
        let faces = &self.faces[..KEYS * W::BITS];
        let batch = parents.len.saturating_sub(BATCH)..parents.len.min(CAPACITY);
        let (mut kept, mut made) = (batch.start, children.len);
        for place in batch {
            let board = parents.get(place);
            let piece = board.options.lowest() % W::BITS as u32;
            let face = &faces[key(board.frontier) * W::BITS + piece as usize];

            let mut parent = board;
            parent.options = board.options & (board.options - W::from(1));
            if face.twice != 0 {
                std::hint::cold_path();
                parent.frontier = board.frontier ^ W::from(face.twice & SECOND_TURN);
                parent.options = parent.options | W::from(face.twice / Face::STAYS) << piece;
            }
            parents.set(kept, parent);
            kept += usize::from(parent.options.any());

            let mut child = board;
            child.this_sort = board.this_sort ^ W::from(face.flips) << piece;
            if SORT_CHANGES {
                std::mem::swap(&mut child.this_sort, &mut child.other_sort);
            }
            child.frontier = moved_on(board.frontier, face.right, face.bottom, self.far_end);
            child.options = child.this_sort & self.fitting_next[key(child.frontier)];
            children.set(made, child);
            made += usize::from(child.options.any());
        }
        (parents.len, children.len) = (kept, made);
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
