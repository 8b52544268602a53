//! The pieces, with equal ones merged and every turn filed under two of its edges.

use std::ops::Range;

use gradebench_checkers::jigsaw::{Edge, Piece, Puzzle};

use super::order::{Size, Step};

/// An edge as the searches hold it: its [`Edge::index`].
pub(super) type Letter = u8;
pub(super) const FRAME: Letter = 0;
/// The length of a table that any letter can index.
pub(super) const ALPHABET: usize = 32;

pub(super) const SHELVES: usize = 4;

pub(super) const TOP: usize = 0;
pub(super) const RIGHT: usize = 1;
pub(super) const BOTTOM: usize = 2;
pub(super) const LEFT: usize = 3;

/// A tile's place in [`Tiles::all`].
pub(super) type TileId = u16;

/// Pieces that are turns of one another.
pub(super) struct Kind {
    pub(super) edges: [Letter; 4],
    pub(super) copies: u16,
    /// Where its copies start when the pieces are listed kind by kind.
    pub(super) first: u16,
}

impl Kind {
    pub(super) fn frame_edges(&self) -> usize {
        self.edges.iter().filter(|&&edge| edge == FRAME).count()
    }

    /// Whether it is a side piece with equal ends.
    pub(super) fn is_loop(&self) -> bool {
        let [top, right, bottom, left] = self.edges;
        self.frame_edges() == 1 && (top == bottom || left == right)
    }

    /// How many of its four turns differ.
    pub(super) fn distinct_turns(&self) -> usize {
        let is_period = |&turns: &usize| turned(self.edges, turns) == self.edges;
        [1, 2].into_iter().find(is_period).unwrap_or(4)
    }
}

/// A kind in one of its turns.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub(super) edges: [Letter; 4],
    pub(super) kind: u16,
}

/// For each top and left, where its tiles start and end.
pub(super) struct Shelf([[TileId; 2]; ALPHABET * ALPHABET]);

impl Shelf {
    #[inline]
    pub(super) fn fitting(&self, top: Letter, left: Letter) -> Range<TileId> {
        let [start, end] = self.0[pair_index(top, left)];
        start..end
    }
}

/// A puzzle, ready to be searched.
pub(super) struct Tiles<'a> {
    pub(super) puzzle: &'a Puzzle,
    /// Inner kinds come before those of the frame.
    pub(super) kinds: Vec<Kind>,
    /// Sorted by shelf, top and left.
    pub(super) all: Vec<Tile>,
    shelves: Vec<Shelf>,
    /// The input's pieces, kind by kind.
    places: Vec<u16>,
}

impl<'a> Tiles<'a> {
    pub(super) fn new(puzzle: &'a Puzzle) -> Self {
        let mut sorted: Vec<(bool, u32, u16)> = (puzzle.pieces().iter().zip(0..))
            .map(|(piece, place)| {
                let edges = letters(piece);
                let turns = (0..4).map(|turns| u32::from_le_bytes(turned(edges, turns)));
                (
                    edges.contains(&FRAME),
                    turns.fold(u32::MAX, u32::min),
                    place,
                )
            })
            .collect();
        sorted.sort_unstable();

        let mut kinds = Vec::with_capacity(sorted.len());
        let mut all = Vec::with_capacity(4 * sorted.len());
        let mut first = 0;
        for equals in sorted.chunk_by(|one, other| one.1 == other.1) {
            let kind = Kind {
                edges: equals[0].1.to_le_bytes(),
                copies: equals.len() as u16,
                first,
            };
            all.extend((0..kind.distinct_turns()).map(|turns| Tile {
                edges: turned(kind.edges, turns),
                kind: kinds.len() as u16,
            }));
            first += kind.copies;
            kinds.push(kind);
        }

        // One small number for a key sorts several times as fast as a pair does.
        all.sort_by_cached_key(|tile| {
            let (shelf, pair) = tile.filed_under();
            (shelf * ALPHABET * ALPHABET + pair) as u16
        });
        let mut shelves: Vec<_> = (0..SHELVES).map(|_| Shelf([[0; 2]; _])).collect();
        for (tile, id) in all.iter().zip(0..) {
            let (shelf, pair) = tile.filed_under();
            let [start, end] = &mut shelves[shelf].0[pair];
            if *end == 0 {
                *start = id;
            }
            *end = id + 1;
        }
        Self {
            puzzle,
            kinds,
            all,
            shelves,
            places: sorted.iter().map(|&(_, _, place)| place).collect(),
        }
    }

    /// The index of the latest letter in use.
    pub(super) fn last_letter(&self) -> usize {
        self.kinds
            .iter()
            .flat_map(|kind| kind.edges)
            .fold(FRAME, Letter::max)
            .into()
    }

    pub(super) fn size(&self) -> Size {
        Size {
            rows: self.puzzle.rows(),
            cols: self.puzzle.cols(),
        }
    }

    /// The tiles that have the frame to the right and below just where `step` has it.
    #[inline]
    pub(super) fn shelf(&self, step: &Step) -> &Shelf {
        &self.shelves[step.shelf()]
    }

    #[inline]
    pub(super) fn get(&self, id: TileId) -> Tile {
        self.all[usize::from(id)]
    }

    /// The same piece after a half turn.
    pub(super) fn half_turned(&self, id: TileId) -> TileId {
        let edges = turned(self.get(id).edges, 2);
        let place = self.all.iter().position(|tile| tile.edges == edges);
        place.expect("every turn is listed") as TileId
    }

    /// The answer in which each of `steps` takes the tile that `path` gives it.
    pub(super) fn assemble(&self, steps: &[Step], path: &[TileId]) -> Vec<Piece> {
        let pieces = self.puzzle.pieces();
        let mut answer = pieces.to_vec();
        let mut next_copy: Vec<u16> = self.kinds.iter().map(|kind| kind.first).collect();
        for (step, &id) in steps.iter().zip(path) {
            let tile = self.get(id);
            let copy = &mut next_copy[usize::from(tile.kind)];
            let piece = pieces[usize::from(self.places[usize::from(*copy)])];
            *copy += 1;
            let edges = tile.edges.map(|letter| {
                Edge::from_index(letter.into()).expect("every letter came from an edge")
            });
            answer[step.cell] = Piece { edges, ..piece };
        }
        answer
    }
}

impl Tile {
    pub(super) fn shelf(&self) -> usize {
        shelf_index(self.edges[RIGHT] == FRAME, self.edges[BOTTOM] == FRAME)
    }

    fn filed_under(&self) -> (usize, usize) {
        (self.shelf(), pair_index(self.edges[TOP], self.edges[LEFT]))
    }
}

/// Tiles are shelved by whether they have the frame to the right, and below.
#[inline]
pub(super) fn shelf_index(frame_right: bool, frame_below: bool) -> usize {
    2 * usize::from(frame_right) + usize::from(frame_below)
}

#[inline]
fn pair_index(top: Letter, left: Letter) -> usize {
    (usize::from(top) * ALPHABET + usize::from(left)) % (ALPHABET * ALPHABET)
}

fn letters(piece: &Piece) -> [Letter; 4] {
    piece.edges.map(|edge| edge.index() as Letter)
}

/// `edges` after so many clockwise quarter turns.
fn turned(edges: [Letter; 4], turns: usize) -> [Letter; 4] {
    u32::from_le_bytes(edges)
        .rotate_left(8 * turns as u32)
        .to_le_bytes()
}
