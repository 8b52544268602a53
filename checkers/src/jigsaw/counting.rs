//! Proofs by counting that a puzzle has no solution.

use super::{Edge, Puzzle};

/// A count for the frame and for each letter.
type Tally = [u16; 32];

/// What an edge faces when its piece lies on a board at least two cells wide.
#[derive(Clone, Copy)]
enum Role {
    Clockwise,
    Anticlockwise,
    /// The edge of a side piece opposite its frame.
    Inward,
    /// Any edge of an inner piece.
    Inner,
}

/// By a piece's frame sides, its shape and the roles of its edges. Looking them up saves
/// branches that no processor could predict.
static LAYOUTS: [(Shape, [Role; 4]); 16] = {
    let mut layouts = [(Shape::Inner, [Role::Inner; 4]); 16];
    let mut frame = 1;
    while frame < layouts.len() {
        layouts[frame].0 = Shape::of(frame);
        let mut side = 0;
        while side < 4 {
            let (before, after) = (frame >> ((side + 3) % 4) & 1, frame >> ((side + 1) % 4) & 1);
            layouts[frame].1[side] = match (before, after) {
                (1, _) => Role::Clockwise,
                (_, 1) => Role::Anticlockwise,
                _ => Role::Inward,
            };
            side += 1;
        }
        frame += 1;
    }
    layouts
};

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

    const fn of(frame_sides: usize) -> Self {
        match frame_sides.count_ones() {
            0 => Self::Inner,
            1 => Self::Side,
            2 if matches!(frame_sides, 0b0101 | 0b1010) => Self::Strip,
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
    let mut by_role = [Tally::default(); 4];
    let mut shapes = [0; Shape::NAMED.len()];
    for piece in &puzzle.pieces {
        let (shape, roles) = LAYOUTS[piece.frame_sides()];
        shapes[shape as usize] += 1;
        for (edge, role) in piece.edges.into_iter().zip(roles) {
            by_role[role as usize][edge.index()] += 1;
        }
    }
    let edges: Tally = std::array::from_fn(|at| by_role.iter().map(|tally| tally[at]).sum());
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
    if edges.iter().fold(0, |bits, count| bits | count) % 2 == 1
        && let Some(letter) = letters().find(|letter| edges[letter.index()] % 2 == 1)
    {
        return Err(format!(
            "the letter `{letter}` occurs an odd number of times ({}), and each seam takes two",
            edges[letter.index()]
        ));
    }
    if rows.min(cols) > 1 {
        count_ring(by_role, rows.min(cols) > 2)?;
    }
    Ok(())
}

/// Going clockwise round the board, each frame piece hands a letter to the
/// next. What is left of a side piece faces an inner piece, if there are any.
fn count_ring(mut by_role: [Tally; 4], has_inner: bool) -> Result<(), String> {
    for tally in &mut by_role {
        tally[Edge::FRAME.index()] = 0;
    }
    let [forward, backward, inward, inner] = by_role;
    let shortages = (inward.iter().zip(inner)).map(|(needed, found)| needed.saturating_sub(found));
    if forward == backward && !(has_inner && shortages.sum::<u16>() > 0) {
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
