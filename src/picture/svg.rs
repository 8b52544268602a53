//! A picture as SVG.
//!
//! It brings its own light background and has no style sheet or identifiers, so
//! it looks the same alone and inside any page, light or dark.

use std::fmt::{self, Write};

use super::{Block, Colour, Heading, Picture, Section, Tile};

const MARGIN: usize = 16;
/// The height of a line of text.
const LINE: usize = 20;
/// An upper bound on the width of a character.
const CHARACTER: usize = 8;
/// From the middle of a line of text to its baseline.
const BASELINE: usize = 4;
/// The space between two blocks.
const GAP: usize = 8;

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl Picture {
    pub(crate) fn svg(&self) -> String {
        let mut canvas = Canvas::default();
        let mut top = MARGIN;
        for section in &self.sections {
            top = canvas.section(section, top) + MARGIN;
        }
        for note in &self.notes {
            canvas.sentence(note, top, "normal");
            top += LINE;
        }
        let Canvas {
            wedges,
            shapes,
            marks,
            labels,
            right,
        } = canvas;
        let (width, height) = (right + MARGIN, top + MARGIN / 2);
        let title = escaped(&self.sections[0].title);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="monospace" font-size="13">
<title>{title}</title>
<rect width="{width}" height="{height}" rx="8" fill="#f6f6f4"/>
{wedges}<g stroke="#444">{shapes}</g>
<path d="{marks}" fill="none" stroke="#b00020" stroke-width="5" stroke-linecap="square"/>
<g fill="#111" text-anchor="middle">{labels}</g>
</svg>
"##
        )
    }
}

/// The picture's layers, from the back. Writing to a string cannot fail.
#[derive(Default)]
struct Canvas {
    /// The quarters of tiles with coloured edges, which have no outline.
    wedges: String,
    shapes: String,
    /// Path data for the heavy sides.
    marks: String,
    labels: String,
    /// How far right anything reaches.
    right: usize,
}

impl Canvas {
    /// Draws from `top` down, and gives the bottom.
    fn section(&mut self, section: &Section, mut top: usize) -> usize {
        self.sentence(&section.title, top, "bold");
        top += LINE;
        for row in &section.blocks {
            let Some(model) = row.iter().flatten().next() else {
                continue;
            };
            let size = tile_size(model);
            for (column, block) in row.iter().enumerate() {
                if let Some(block) = block {
                    self.block(
                        block,
                        MARGIN + column * (size * model.tiles[0].len() + GAP),
                        top,
                    );
                }
            }
            top += LINE + size * model.tiles.len();
        }
        top
    }

    fn block(&mut self, block: &Block, mut left: usize, top: usize) {
        let size = tile_size(block);
        let width = size * block.tiles[0].len();
        match &block.heading {
            Heading::Name(name) => self.label(name, left + width / 2, top + LINE / 2),
            Heading::Rulers(window) => {
                let margin = CHARACTER * window.rows.end.to_string().len();
                for (index, row) in window.rows.clone().enumerate() {
                    self.label(
                        row + 1,
                        left + margin / 2,
                        top + LINE + index * size + size / 2,
                    );
                }
                left += margin + GAP;
                for (index, column) in window.columns.clone().enumerate() {
                    self.label(column + 1, left + index * size + size / 2, top + LINE / 2);
                }
            }
        }
        for (row, tiles) in block.tiles.iter().enumerate() {
            for (column, tile) in tiles.iter().enumerate() {
                self.tile(tile, left + column * size, top + LINE + row * size, size);
            }
        }
        self.right = self.right.max(left + width);
    }

    fn tile(&mut self, tile: &Tile, left: usize, top: usize, size: usize) {
        let (right, bottom) = (left + size, top + size);
        let (x, y) = (left + size / 2, top + size / 2);
        let corners = [
            (left, top),
            (right, top),
            (right, bottom),
            (left, bottom),
            (left, top),
        ];
        let side = |side: usize| {
            let ((from_x, from_y), (to_x, to_y)) = (corners[side], corners[side + 1]);
            format!("M{from_x} {from_y} {to_x} {to_y}")
        };
        let text = format!("{}{}", tile.label, if tile.flagged { "*" } else { "" });
        if let Some(edges) = tile.edges {
            let reach = size / 2 - 9;
            let spots = [
                (x, y - reach),
                (x + reach, y),
                (x, y + reach),
                (x - reach, y),
            ];
            for (index, (symbol, colour)) in edges.into_iter().enumerate() {
                let _ = write!(
                    self.wedges,
                    r#"<path d="{} {x} {y}z" fill="{colour}"/>"#,
                    side(index)
                );
                self.label(symbol, spots[index].0, spots[index].1);
            }
            self.rectangle((left, top), (size, size), "none");
            let width = CHARACTER * text.len() + 4;
            self.rectangle((x - width / 2, y - 8), (width, 16), Colour([255; 3]));
        } else {
            self.rectangle(
                (left, top),
                (size, size),
                tile.fill.unwrap_or(Colour([255; 3])),
            );
        }
        self.label(text, x, y);
        self.marks
            .extend((0..4).filter(|&index| tile.marks[index]).map(side));
    }

    fn rectangle(
        &mut self,
        (x, y): (usize, usize),
        (width, height): (usize, usize),
        fill: impl fmt::Display,
    ) {
        let _ = write!(
            self.shapes,
            r#"<path d="M{x} {y}h{width}v{height}H{x}z" fill="{fill}"/>"#
        );
    }

    /// Text centred on a point.
    fn label(&mut self, text: impl fmt::Display, x: usize, y: usize) {
        let _ = write!(
            self.labels,
            r#"<text x="{x}" y="{}">{}</text>"#,
            y + BASELINE,
            escaped(&text.to_string())
        );
    }

    /// A line of text from the left margin.
    fn sentence(&mut self, text: &str, top: usize, weight: &str) {
        let y = top + LINE / 2 + BASELINE;
        let _ = write!(
            self.labels,
            r#"<text x="{MARGIN}" y="{y}" text-anchor="start" font-weight="{weight}">{}</text>"#,
            escaped(text)
        );
        self.right = self.right.max(MARGIN + CHARACTER * text.len());
    }
}

/// `text` as XML character data.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// The side of a tile that has room for the block's longest label and a flag.
fn tile_size(block: &Block) -> usize {
    let room = |tile: &Tile| {
        CHARACTER * (tile.label.len() + 1) + if tile.edges.is_some() { 40 } else { 8 }
    };
    block.tiles.iter().flatten().map(room).fold(32, usize::max)
}
