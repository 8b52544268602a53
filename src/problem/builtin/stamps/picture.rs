//! The stamp board, with the offending press outlined.

use std::ops::Range;

use gradebench_checkers::stamps::{Board, Boards, Fault, Press};

use crate::picture::{Colour, Picture, Section, Tile, Window};
use crate::plain::counted;

/// The most rows and columns drawn of a board.
const SPAN: usize = 12;
/// The characters across that a board may take, which leaves fewer columns for long labels.
const LINE: usize = 76;
/// The most boards drawn, if none is at fault and they are small.
const BOARDS: usize = 4;

impl Picture {
    pub(in crate::problem::builtin) fn stamps(boards: &Boards, output: Option<&str>) -> Self {
        let mut picture = Self::default();
        let answers = boards.answers(output.unwrap_or_default());
        let mut all = boards.iter().zip(answers).enumerate();
        let mut drawn = 0;
        if let Some(fault) = output.and_then(|output| boards.find_fault(output)) {
            if let Some((index, (board, answer))) = all.nth(fault.board) {
                picture.add_board(index, board, &answer, Some(&fault));
                drawn = 1;
            }
        } else {
            let mut cells = 0;
            for (index, (board, answer)) in all.take(BOARDS) {
                cells += usize::from(board.side).pow(2);
                if drawn > 0 && cells > SPAN * SPAN {
                    break;
                }
                picture.add_board(index, board, &answer, None);
                drawn += 1;
            }
        }
        picture.notes.insert(
            0,
            "A cell shows its last press: g2 is given press 2, and 2 is the answer's.".to_owned(),
        );
        let total = boards.iter().len();
        if drawn < total {
            picture.notes.push(format!(
                "Not shown: {}.",
                counted((total - drawn) as u64, "other board")
            ));
        }
        picture
    }

    fn add_board(
        &mut self,
        index: usize,
        board: Board<'_>,
        answer: &[Press],
        fault: Option<&Fault>,
    ) {
        let side = usize::from(board.side);
        let blamed = fault.and_then(|fault| fault.press);
        let repeated_cell = fault.and_then(|fault| fault.cell);
        let (row, column) = repeated_cell
            .or(blamed.map(|(_, press)| (press.top, press.left)))
            .unwrap_or((1, 1));
        let cell_width = (side * side).to_string().len() + "|g*".len();
        let span = SPAN.min(LINE / cell_width);
        let view = View {
            given: board.given,
            answer,
            window: Window::around(
                (usize::from(row - 1), usize::from(column - 1)),
                (side, side),
                span,
            ),
            outlined: blamed.map(|(_, press)| press),
        };

        let title = |moment: &str| format!("Board {}, {side} x {side}, {moment}", index + 1);
        let (given, all) = (board.given.len(), board.given.len() + answer.len());
        if let Some((place, _)) = blamed {
            let name = view.label(place);
            self.sections.push(view.section(
                title(&format!("just before press {name}")),
                place,
                None,
            ));
            self.notes
                .push(format!("The heavy outline is press {name}."));
        } else {
            let moment = format!("after {}", counted(given as u64, "given press"));
            self.sections
                .push(view.section(title(&moment), given, None));
        }
        if let (Some((place, _)), Some(_)) = (blamed, repeated_cell) {
            self.sections
                .push(view.section(title("at the end"), all, Some(place)));
            self.notes
                .push("* keeps its colour, which only one cell may.".to_owned());
        } else if blamed.is_none() && !answer.is_empty() {
            let moment = format!("after {} more", answer.len());
            self.sections.push(view.section(title(&moment), all, None));
        }
        self.notes.extend(view.window.note((side, side)));
    }
}

/// A window on one board's presses, which are numbered from 0 with the given ones first.
struct View<'a> {
    given: &'a [Press],
    answer: &'a [Press],
    window: Window,
    outlined: Option<Press>,
}

/// The rows and the columns that a press covers, from 0.
fn extent(press: Press) -> [Range<usize>; 2] {
    [(press.top, press.height), (press.left, press.width)]
        .map(|(start, length)| usize::from(start - 1)..usize::from(start - 1 + length))
}

impl View<'_> {
    fn label(&self, place: usize) -> String {
        match place.checked_sub(self.given.len()) {
            None => format!("g{}", place + 1),
            Some(place) => (place + 1).to_string(),
        }
    }

    /// The window after `count` presses, with the cells of the press `flagged` marked.
    fn section(&self, title: String, count: usize, flagged: Option<usize>) -> Section {
        let shown = self.paint(count);
        let Window { rows, columns } = &self.window;
        self.window.section(title, |row, column| {
            let place = shown[row - rows.start][column - columns.start];
            let inside = |[rows, columns]: &[Range<usize>; 2]| {
                rows.contains(&row) && columns.contains(&column)
            };
            let marks = self
                .outlined
                .map(extent)
                .filter(inside)
                .map(|[rows, columns]| {
                    [
                        row == rows.start,
                        column + 1 == columns.end,
                        row + 1 == rows.end,
                        column == columns.start,
                    ]
                });
            Tile {
                label: place.map_or(".".to_owned(), |place| self.label(place)),
                fill: place.map(Colour::numbered),
                marks: marks.unwrap_or_default(),
                flagged: place.is_some() && place == flagged,
                ..Tile::default()
            }
        })
    }

    /// The last of the first `count` presses over each cell of the window.
    ///
    /// It goes backwards with a bit for each bare cell, so that each is written once.
    fn paint(&self, count: usize) -> [[Option<usize>; SPAN]; SPAN] {
        let bits = |range: Range<usize>, window: &Range<usize>| {
            let below =
                |edge: usize| 1_u32 << (edge.clamp(window.start, window.end) - window.start);
            below(range.end) - below(range.start)
        };
        let mut shown = [[None; SPAN]; SPAN];
        let mut bare = [u32::MAX; SPAN];
        for place in (0..count).rev() {
            let press = self
                .given
                .get(place)
                .unwrap_or_else(|| &self.answer[place - self.given.len()]);
            let [rows, columns] = extent(*press);
            let columns = bits(columns, &self.window.columns);
            for row in set_bits(bits(rows, &self.window.rows)) {
                set_bits(bare[row] & columns).for_each(|column| shown[row][column] = Some(place));
                bare[row] &= !columns;
            }
        }
        shown
    }
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(lowest)
    })
}
