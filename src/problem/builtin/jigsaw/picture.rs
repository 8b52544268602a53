//! The jigsaw, with its bad seams marked.

use std::collections::HashMap;

use gradebench_checkers::jigsaw::{Edge, Piece, Puzzle};

use crate::picture::{Colour, Picture, Tile, UNREADABLE, Window};

/// The most rows and columns drawn: all of a contest's board.
const SPAN: usize = 10;
/// The most characters of a serial number that fit on a piece.
const SERIAL_DIGITS: usize = 5;

impl Picture {
    pub(in crate::problem::builtin) fn jigsaw(puzzle: &Puzzle, output: Option<&str>) -> Self {
        let size @ (rows, columns) = (puzzle.rows(), puzzle.cols());
        let mut notes = Vec::new();
        let (title, tiles) = match output.map(|output| puzzle.read_answer(output)) {
            Some(Ok(answer)) => ("The answer", judged_tiles(puzzle, &answer)),
            unanswered => {
                notes.extend(unanswered.map(|_| UNREADABLE.to_owned()));
                (
                    "The pieces as listed",
                    puzzle.pieces().iter().map(tile).collect(),
                )
            }
        };
        let is_marked = |tile: &Tile| tile.marks.contains(&true);
        if tiles.iter().any(is_marked) {
            notes.push("A heavy side is a bad seam or a misplaced frame.".to_owned());
        }
        if tiles.iter().any(|tile| tile.flagged) {
            notes.push("* is used again, unknown, or not a turn of that piece.".to_owned());
        }
        let focus = tiles
            .iter()
            .position(|tile| tile.flagged || is_marked(tile))
            .unwrap_or(0);
        let window = Window::around((focus / columns, focus % columns), size, SPAN);
        notes.extend(window.note(size));
        let title = format!("{title}, {rows} x {columns}");
        let section = window.section(title, |row, column| tiles[row * columns + column].clone());
        Self {
            sections: vec![section],
            notes,
        }
    }
}

fn tile(piece: &Piece) -> Tile {
    let colour = |edge: Edge| match edge {
        Edge::FRAME => Colour([200; 3]),
        letter => Colour::numbered(letter.index()),
    };
    let mut label = piece.serial.to_string();
    if label.len() > SERIAL_DIGITS {
        label.replace_range(..=label.len() - SERIAL_DIGITS, "~");
    }
    Tile {
        label,
        edges: Some(piece.edges.map(|edge| (edge.symbol(), colour(edge)))),
        ..Tile::default()
    }
}

/// The answer's tiles with every fault marked, where the checker stops at the first.
fn judged_tiles(puzzle: &Puzzle, answer: &[Piece]) -> Vec<Tile> {
    let columns = puzzle.cols();
    let mut unused: HashMap<_, _> = puzzle
        .pieces()
        .iter()
        .map(|piece| (piece.serial, piece))
        .collect();
    let judge = |(place, piece): (usize, &Piece)| {
        let neighbours = [
            place.checked_sub(columns),
            (place % columns + 1 < columns).then(|| place + 1),
            (place + columns < answer.len()).then(|| place + columns),
            (place % columns > 0).then(|| place - 1),
        ];
        let is_bad = |side: usize| match (piece.edges[side], neighbours[side]) {
            (edge, None) => edge != Edge::FRAME,
            (edge, Some(other)) => {
                edge == Edge::FRAME || edge != answer[other].edges[(side + 2) % 4]
            }
        };
        let given = unused.remove(&piece.serial);
        Tile {
            marks: std::array::from_fn(is_bad),
            flagged: !given.is_some_and(|given| (0..4).any(|turns| given.turned(turns) == *piece)),
            ..tile(piece)
        }
    };
    answer.iter().enumerate().map(judge).collect()
}
