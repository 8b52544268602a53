//! A picture in ASCII, with colour behind it if wanted.

use console::{Alignment, Style, measure_text_width, pad_str};

use super::{Block, Colour, Heading, Picture, Section, Tile};

const TOP: usize = 0;
const RIGHT: usize = 1;
const BOTTOM: usize = 2;
const LEFT: usize = 3;

impl Picture {
    pub(crate) fn terminal(&self, colour: bool) -> String {
        let pen = Pen { colour };
        let mut paragraphs: Vec<_> = self
            .sections
            .iter()
            .map(|section| pen.section(section))
            .collect();
        if !self.notes.is_empty() {
            paragraphs.push(self.notes.iter().flat_map(|note| [note, "\n"]).collect());
        }
        paragraphs.join("\n")
    }
}

struct Pen {
    colour: bool,
}

impl Pen {
    fn section(&self, section: &Section) -> String {
        let mut text = format!("{}\n", section.title);
        for row in &section.blocks {
            let blocks: Vec<_> = row
                .iter()
                .map(|block| block.as_ref().map(|block| self.block(block)))
                .collect();
            let Some(model) = blocks.iter().flatten().next() else {
                continue;
            };
            for (index, line) in model.iter().enumerate() {
                let gap = " ".repeat(measure_text_width(line));
                let parts: Vec<_> = blocks
                    .iter()
                    .map(|block| block.as_ref().map_or(&*gap, |lines| &lines[index]))
                    .collect();
                text += parts.join(" ").trim_end();
                text.push('\n');
            }
        }
        text
    }

    fn block(&self, block: &Block) -> Vec<String> {
        let room = |tile: &Tile| tile.label.len() + if tile.edges.is_some() { 4 } else { 1 };
        let width = block.tiles.iter().flatten().map(room).fold(3, usize::max);
        match &block.heading {
            Heading::Name(name) => {
                let inside = width * block.tiles[0].len();
                let mut lines = vec![format!("+{:-^inside$}+", format!(" {name} "))];
                for row in &block.tiles {
                    let tiles: String =
                        row.iter().flat_map(|tile| self.tile(tile, width)).collect();
                    lines.push(format!("|{tiles}|"));
                }
                lines.push(format!("+{}+", "-".repeat(inside)));
                lines
            }
            Heading::Rulers(window) => {
                let width = width.max(window.columns.end.to_string().len());
                let margin = window.rows.end.to_string().len();
                let line = |number: &str, rest: String| format!("{number:>margin$} {rest}");
                let numbers = window
                    .columns
                    .clone()
                    .map(|column| format!(" {:^width$}", column + 1));
                let mut lines = vec![line("", numbers.collect())];
                let mut above: &[Tile] = &[];
                for (row, number) in block.tiles.iter().zip(window.rows.start + 1..) {
                    lines.push(line("", self.rule(above, row, width)));
                    let inside = self.row(row, width);
                    let middle = inside.len() / 2;
                    for (index, rest) in inside.into_iter().enumerate() {
                        let number = (index == middle).then(|| number.to_string());
                        lines.push(line(&number.unwrap_or_default(), rest));
                    }
                    above = row;
                }
                lines.push(line("", self.rule(above, &[], width)));
                lines
            }
        }
    }

    /// The line between two rows, of which one may be empty.
    fn rule(&self, above: &[Tile], below: &[Tile], width: usize) -> String {
        let between = |column| {
            let heavy = is_marked(above.get(column), BOTTOM) || is_marked(below.get(column), TOP);
            if heavy {
                self.heavy(width)
            } else {
                "-".repeat(width)
            }
        };
        let parts: Vec<_> = (0..above.len().max(below.len())).map(between).collect();
        format!("+{}+", parts.join("+"))
    }

    fn row(&self, row: &[Tile], width: usize) -> Vec<String> {
        let wall = |column: usize| {
            let heavy = is_marked(row[..column].last(), RIGHT) || is_marked(row.get(column), LEFT);
            if heavy { self.heavy(1) } else { "|".to_owned() }
        };
        let tiles: Vec<_> = row.iter().map(|tile| self.tile(tile, width)).collect();
        let line = |index: usize| {
            let parts = tiles
                .iter()
                .enumerate()
                .map(|(column, lines)| wall(column) + &lines[index]);
            parts.chain([wall(row.len())]).collect()
        };
        (0..tiles[0].len()).map(line).collect()
    }

    /// One line, or three for a tile with edges.
    fn tile(&self, tile: &Tile, width: usize) -> Vec<String> {
        // A flag takes the space after the label, so that labels stay in line.
        let label = format!("{}{}", tile.label, if tile.flagged { '*' } else { ' ' });
        let centred = |width: usize| {
            let indent = " ".repeat((width - label.len()).div_ceil(2));
            format!("{:width$}", indent + &label)
        };
        let Some(edges) = tile.edges else {
            return vec![self.filled(&centred(width), tile.fill)];
        };
        let [top, right, bottom, left] =
            edges.map(|(symbol, colour)| self.filled(&symbol.to_string(), Some(colour)));
        let alone = |symbol: &str| pad_str(symbol, width, Alignment::Center, None).into_owned();
        vec![
            alone(&top),
            format!("{left}{}{right}", centred(width - 2)),
            alone(&bottom),
        ]
    }

    fn heavy(&self, width: usize) -> String {
        self.styled(&"#".repeat(width), Style::new().red().bold())
    }

    fn filled(&self, text: &str, fill: Option<Colour>) -> String {
        // The nearest of the 6 x 6 x 6 colours that every terminal has, at 0, 95, 135, ... 255.
        let level = |channel: u8| channel.saturating_sub(35) / 40;
        let style = fill.map_or(Style::new(), |Colour([red, green, blue])| {
            Style::new()
                .color256(16)
                .on_color256(16 + 36 * level(red) + 6 * level(green) + level(blue))
        });
        self.styled(text, style)
    }

    fn styled(&self, text: &str, style: Style) -> String {
        style.force_styling(self.colour).apply_to(text).to_string()
    }
}

fn is_marked(tile: Option<&Tile>, side: usize) -> bool {
    tile.is_some_and(|tile| tile.marks[side])
}
