//! Pictures of instances and answers, for a terminal or as SVG.
//!
//! Each problem lays out blocks of square tiles, and the two renderers know
//! nothing else. Colour only repeats what labels and marks say. A picture holds a
//! bounded number of tiles, and of users' text only numbers and single letters.

mod svg;
mod terminal;

use std::ops::Range;

/// An instance, and what an answer makes of it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Picture {
    pub(crate) sections: Vec<Section>,
    /// Sentences that go below: what the marks mean, and what was left out.
    pub(crate) notes: Vec<String>,
}

/// Blocks of one size under a title.
#[derive(Debug, Clone)]
pub(crate) struct Section {
    pub(crate) title: String,
    /// Rows of blocks, with gaps.
    pub(crate) blocks: Vec<Vec<Option<Block>>>,
}

impl Section {
    pub(crate) fn single(title: String, block: Block) -> Self {
        Self {
            title,
            blocks: vec![vec![Some(block)]],
        }
    }
}

/// A rectangle of tiles, never empty.
#[derive(Debug, Clone)]
pub(crate) struct Block {
    pub(crate) heading: Heading,
    pub(crate) tiles: Vec<Vec<Tile>>,
}

#[derive(Debug, Clone)]
pub(crate) enum Heading {
    /// A name above the block.
    Name(&'static str),
    /// Numbers along the rows and columns of a part of a board.
    Rulers(Window),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Tile {
    pub(crate) label: String,
    pub(crate) fill: Option<Colour>,
    /// A jigsaw piece's symbols. Sides go top, right, bottom, left.
    pub(crate) edges: Option<[(char, Colour); 4]>,
    /// The sides that are drawn heavy.
    pub(crate) marks: [bool; 4],
    /// Whether the tile itself is at fault.
    pub(crate) flagged: bool,
}

/// Red, green and blue, always light enough for black text.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Colour(pub(crate) [u8; 3]);

impl Colour {
    /// A hue that is far from those of neighbouring numbers.
    pub(crate) fn numbered(number: usize) -> Self {
        const GOLDEN_ANGLE: f64 = 2.399_963;
        let third = std::f64::consts::TAU / 3.0;
        let level = |phase: f64| 205.0 + 50.0 * (number as f64 * GOLDEN_ANGLE + phase).cos();
        Self([0.0, third, -third].map(|phase| level(phase) as u8))
    }
}

/// The rows and columns of a board that are drawn, from 0.
#[derive(Debug, Clone)]
pub(crate) struct Window {
    pub(crate) rows: Range<usize>,
    pub(crate) columns: Range<usize>,
}

impl Window {
    /// At most `span` rows and columns of a board of this `size`, around the cell `focus`.
    pub(crate) fn around(focus: (usize, usize), size: (usize, usize), span: usize) -> Self {
        let range = |focus: usize, length: usize| {
            let end = (focus.saturating_sub(span / 2) + span).min(length);
            end.saturating_sub(span)..end
        };
        Self {
            rows: range(focus.0, size.0),
            columns: range(focus.1, size.1),
        }
    }

    /// A section with the tile that `tile` gives for each row and column.
    pub(crate) fn section(&self, title: String, tile: impl Fn(usize, usize) -> Tile) -> Section {
        let row = |row| {
            self.columns
                .clone()
                .map(|column| tile(row, column))
                .collect()
        };
        let block = Block {
            heading: Heading::Rulers(self.clone()),
            tiles: self.rows.clone().map(row).collect(),
        };
        Section::single(title, block)
    }

    /// Says what is shown, unless that is the whole board.
    pub(crate) fn note(&self, size: (usize, usize)) -> Option<String> {
        let Self { rows, columns } = self;
        ((rows.len(), columns.len()) != size).then(|| {
            format!(
                "Only rows {} to {} and columns {} to {} are shown.",
                rows.start + 1,
                rows.end,
                columns.start + 1,
                columns.end
            )
        })
    }
}

/// Stands in for the second half of a picture.
pub(crate) const UNREADABLE: &str = "The output is not in the format, so it is not drawn.";
