//! Pictures of instances and answers, for a terminal or as SVG.
//!
//! A problem lays out blocks of square tiles, and the two renderers know nothing else. Colour should
//! only repeat what labels and marks say, and a [`Window`] keeps a large board's picture small.

mod svg;
mod terminal;

use std::ops::Range;

/// An instance, and what an answer makes of it.
#[derive(Debug, Clone, Default)]
pub struct Picture {
    /// The parts, from the top.
    pub sections: Vec<Section>,
    /// Sentences that go below: what the marks mean, and what was left out.
    pub notes: Vec<String>,
}

impl Picture {
    /// Whether it has the shape that the renderers rely on.
    pub(crate) fn is_drawable(&self) -> bool {
        let is_even = |section: &Section| {
            let blocks = section.blocks.iter().flatten().flatten();
            let mut shapes = blocks.map(Block::shape);
            let first = shapes.next().flatten();
            first.is_some() && shapes.all(|shape| shape == first)
        };
        !self.sections.is_empty() && self.sections.iter().all(is_even)
    }
}

/// Blocks of one size under a title.
#[derive(Debug, Clone)]
pub struct Section {
    /// The line above the blocks.
    pub title: String,
    /// Rows of blocks, with gaps.
    pub blocks: Vec<Vec<Option<Block>>>,
}

impl Section {
    /// A section of one block.
    pub fn single(title: String, block: Block) -> Self {
        Self {
            title,
            blocks: vec![vec![Some(block)]],
        }
    }
}

/// A rectangle of tiles, never empty.
#[derive(Debug, Clone)]
pub struct Block {
    /// What stands above the tiles.
    pub heading: Heading,
    /// Rows of equal length.
    pub tiles: Vec<Vec<Tile>>,
}

impl Block {
    /// Its rows and columns, if it is a rectangle.
    fn shape(&self) -> Option<(usize, usize)> {
        let columns = self.tiles.first()?.len();
        let is_rectangle = columns > 0 && self.tiles.iter().all(|row| row.len() == columns);
        is_rectangle.then_some((self.tiles.len(), columns))
    }
}

/// How a block is labelled.
#[derive(Debug, Clone)]
pub enum Heading {
    /// A name above the block.
    Name(&'static str),
    /// Numbers along the rows and columns of a part of a board.
    Rulers(Window),
}

/// One square.
#[derive(Debug, Clone, Default)]
pub struct Tile {
    /// A few ASCII characters.
    pub label: String,
    /// The background.
    pub fill: Option<Colour>,
    /// A symbol and a colour on each side. Sides go top, right, bottom, left.
    pub edges: Option<[(char, Colour); 4]>,
    /// The sides that are drawn heavy.
    pub marks: [bool; 4],
    /// Whether the tile itself is at fault.
    pub flagged: bool,
}

/// Red, green and blue, always light enough for black text.
#[derive(Debug, Clone, Copy)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// A hue that is far from those of neighbouring numbers.
    pub fn numbered(number: usize) -> Self {
        const GOLDEN_ANGLE: f64 = 2.399_963;
        let third = std::f64::consts::TAU / 3.0;
        let level = |phase: f64| 205.0 + 50.0 * (number as f64 * GOLDEN_ANGLE + phase).cos();
        Self([0.0, third, -third].map(|phase| level(phase) as u8))
    }
}

/// The rows and columns of a board that are drawn, from 0.
#[derive(Debug, Clone)]
pub struct Window {
    /// The rows that are drawn.
    pub rows: Range<usize>,
    /// The columns that are drawn.
    pub columns: Range<usize>,
}

impl Window {
    /// At most `span` rows and columns of a board of this `size`, around the cell `focus`.
    pub fn around(focus: (usize, usize), size: (usize, usize), span: usize) -> Self {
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
    pub fn section(&self, title: String, tile: impl Fn(usize, usize) -> Tile) -> Section {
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
    pub fn note(&self, size: (usize, usize)) -> Option<String> {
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

/// The note for an output that cannot be parsed.
pub const UNREADABLE: &str = "The output is not in the format, so it is not drawn.";
