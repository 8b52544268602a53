//! A plot as an SVG file of its own, with its legend. It has no caption: the paper gives that.

use minijinja::HtmlEscape;

use super::chart::text;
use super::{Ink, PALETTE, Plot, Solver, WIDTH};
use crate::plain;

/// A third wider than on the page, which suits a column of print.
const FILE_WIDTH: u32 = WIDTH * 4 / 3;
const LINE_HEIGHT: u32 = 16;
const LEFT: u32 = 40;

impl Plot {
    pub(in crate::report::html) fn title(&self) -> &str {
        &self.title
    }

    pub(in crate::report::html) fn to_file(&self, solvers: &[Solver<'_>]) -> String {
        let mut legend = self.key.clone();
        if legend.is_empty() && self.needs_legend() {
            let is_drawn = |ink: Ink| self.chart.marks.iter().any(|mark| mark.0 == ink);
            let drawn = solvers.iter().filter(|solver| is_drawn(solver.ink));
            legend.extend(
                drawn
                    .take(PALETTE.len())
                    .map(|solver| (solver.ink, solver.name.clone())),
            );
        }
        let mut height = self.chart.height * 4 / 3;
        let mut body = self.chart.draw(FILE_WIDTH, height);
        for (ink, label) in legend {
            let label = plain::excerpt(&label, 32);
            let label = text((34.0, 9.0), r##"font-size="11" fill="#1b2028""##, &label);
            let top = height + 2;
            body += &format!(
                r#"<g transform="translate({LEFT} {top})">{}{label}</g>"#,
                ink.swatch()
            );
            height += LINE_HEIGHT;
        }
        let (title, note, height) = (HtmlEscape(&self.title), HtmlEscape(&self.note), height + 4);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{FILE_WIDTH}" height="{height}" viewBox="0 0 {FILE_WIDTH} {height}" role="img" font-family="Helvetica, Arial, sans-serif">
<title>{title}</title>
<desc>{note}</desc>
<rect width="{FILE_WIDTH}" height="{height}" fill="#fff"/>
{body}
</svg>
"##
        )
    }

    /// A box plot labels its solvers, and a scatter plot's axes name both.
    fn needs_legend(&self) -> bool {
        self.chart.height == super::HEIGHT && !self.chart.y.title.is_empty()
    }
}
