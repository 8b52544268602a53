//! Proofs by counting that a puzzle has no solution.

use super::{Edge, Piece, Puzzle};

/// A count for the frame and for each letter.
type Tally = [u32; Edge::LETTERS + 1];

/// Where a piece has its frame edges, which says what cells it can fill.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Inner,
    Side,
    Corner,
    Strip,
    End,
    Whole,
}

impl Shape {
    const NAMED: [(Self, &str); 6] = [
        (Self::Whole, "pieces with four frame edges"),
        (Self::End, "pieces with three frame edges"),
        (Self::Strip, "pieces with two opposite frame edges"),
        (Self::Corner, "corner pieces (two adjacent frame edges)"),
        (Self::Side, "side pieces (one frame edge)"),
        (Self::Inner, "inner pieces (no frame edge)"),
    ];

    fn of(piece: &Piece) -> Self {
        let frame = piece.edges.map(|edge| edge == Edge::FRAME);
        match frame.iter().filter(|&&is_frame| is_frame).count() {
            0 => Self::Inner,
            1 => Self::Side,
            2 if frame[0] == frame[2] => Self::Strip,
            2 => Self::Corner,
            3 => Self::End,
            _ => Self::Whole,
        }
    }

    fn cells(self, rows: usize, cols: usize) -> usize {
        match (self, rows.min(cols), rows.max(cols)) {
            (Self::Whole, 1, 1) => 1,
            (Self::End, 1, 2..) => 2,
            (Self::Strip, 1, long @ 2..) => long - 2,
            (Self::Corner, 2.., _) => 4,
            (Self::Side, 2.., _) => 2 * (rows + cols - 4),
            (Self::Inner, 2.., _) => (rows - 2) * (cols - 2),
            _ => 0,
        }
    }
}

pub(super) fn count_edges(puzzle: &Puzzle) -> Result<(), String> {
    let Puzzle { rows, cols, .. } = *puzzle;
    let mut edges = Tally::default();
    let mut shapes = [0; Shape::NAMED.len()];
    for piece in &puzzle.pieces {
        shapes[Shape::of(piece) as usize] += 1;
        for edge in piece.edges {
            edges[edge.index()] += 1;
        }
    }
    let require = |what: &str, needed: usize, found: usize| {
        if needed == found {
            return Ok(());
        }
        Err(format!(
            "{what}: a {rows} x {cols} board needs {needed}, and the input has {found}"
        ))
    };
    require(
        "frame edges",
        2 * (rows + cols),
        edges[Edge::FRAME.index()] as usize,
    )?;
    for (shape, name) in Shape::NAMED {
        require(name, shape.cells(rows, cols), shapes[shape as usize])?;
    }
    if let Some(letter) = letters().find(|letter| edges[letter.index()] % 2 == 1) {
        return Err(format!(
            "the letter `{letter}` occurs an odd number of times ({}), and each seam takes two",
            edges[letter.index()]
        ));
    }
    if rows.min(cols) > 1 {
        count_ring(puzzle)?;
    }
    Ok(())
}

/// Going clockwise round the board, each frame piece hands a letter to the
/// next. What is left of a side piece faces an inner piece, if there are any.
fn count_ring(puzzle: &Puzzle) -> Result<(), String> {
    let [mut forward, mut backward, mut inward, mut inner] = [Tally::default(); 4];
    for piece in &puzzle.pieces {
        let is_frame = |side: usize| piece.edges[side % 4] == Edge::FRAME;
        let is_inner = Shape::of(piece) == Shape::Inner;
        for side in (0..4).filter(|&side| !is_frame(side)) {
            let tally = match (is_frame(side + 3), is_frame(side + 1)) {
                (true, _) => &mut forward,
                (_, true) => &mut backward,
                _ if is_inner => &mut inner,
                _ => &mut inward,
            };
            tally[piece.edges[side].index()] += 1;
        }
    }
    let has_inner = puzzle.rows.min(puzzle.cols) > 2;
    if forward == backward
        && (!has_inner
            || inward
                .iter()
                .zip(&inner)
                .all(|(needed, found)| needed <= found))
    {
        return Ok(());
    }
    for letter in letters() {
        let [forward, backward, inward, inner] =
            [&forward, &backward, &inward, &inner].map(|tally| tally[letter.index()]);
        if forward != backward {
            return Err(format!(
                "the frame cannot close: of its edges with the letter `{letter}`, {forward} face clockwise and {backward} anticlockwise"
            ));
        }
        if has_inner && inward > inner {
            return Err(format!(
                "the frame cannot be filled: of the edges with the letter `{letter}`, {inward} face inwards from side pieces and only {inner} lie on inner pieces"
            ));
        }
    }
    Ok(())
}

fn letters() -> impl Iterator<Item = Edge> {
    (1..=Edge::LETTERS).filter_map(Edge::from_index)
}
