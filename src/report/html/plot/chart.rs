//! Axes and marks, drawn as SVG.
//!
//! Every colour is also an attribute, so that a chart looks right in a file of its own. On a page,
//! the style sheet overrides them by class, to follow the light or dark theme.

use std::fmt::Write;

use minijinja::HtmlEscape;

use super::Axis;

/// About a phone's width, so that the text is never scaled down far.
pub(in crate::report::html) const WIDTH: u32 = 360;
pub(in crate::report::html) const HEIGHT: u32 = 230;
/// An upper bound on the width of a digit.
const CHARACTER_WIDTH: f64 = 7.0;

/// The solvers' colours, on light and on dark. Further solvers are grey.
pub(in crate::report::html) const PALETTE: [[&str; 2]; 8] = [
    ["#2b6fdb", "#66a1ff"],
    ["#e5771a", "#ffa04d"],
    ["#149a78", "#3fcba5"],
    ["#d6457f", "#f57bab"],
    ["#8459d6", "#ad8dff"],
    ["#a88a00", "#d9c04a"],
    ["#1aa5c9", "#5ad4f0"],
    ["#96573a", "#c99273"],
];
const GREY: &str = "#9aa3b0";
/// Solvers also differ by line and by marker, for readers and printers without colour.
const DASHES: [&str; 4] = ["none", "7 2", "2 2", "8 2 2 2"];
/// A circle, a square, a triangle, a diamond and an inverted triangle, each from its centre.
const MARKERS: [&str; 5] = [
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "m-2.7-2.7h5.4v5.4h-5.4z",
    "m0-3.8 3.5 6h-7z",
    "m0-3.8 3.8 3.8-3.8 3.8-3.8-3.8z",
    "m0 3.8 3.5-6h-7z",
];
const CROSS: &str = "m-3-3 6 6m0-6-6 6";

/// A solver's colour, line and marker, by its number among those plotted.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::report::html) struct Ink(pub(in crate::report::html) u8);

impl Ink {
    /// For what belongs to no solver in the legend.
    pub(in crate::report::html) const NONE: Self = Self(u8::MAX);

    /// `elements` in this colour.
    fn group(self, elements: &str) -> String {
        let colour = PALETTE
            .get(usize::from(self.0))
            .map_or(GREY, |pair| pair[0]);
        format!(
            r#"<g data-ink="{}" color="{colour}" stroke="currentColor" fill="currentColor">{elements}</g>"#,
            self.0
        )
    }

    fn line(self, path: &str) -> String {
        let dashes = DASHES[usize::from(self.0) % DASHES.len()];
        let dashes = if self == Self::NONE { "none" } else { dashes };
        format!(
            r#"<path class="line" d="M{path}" fill="none" stroke-width="1.6" stroke-linejoin="round" stroke-dasharray="{dashes}"/>"#
        )
    }

    fn marker(self) -> &'static str {
        MARKERS[usize::from(self.0) % MARKERS.len()]
    }

    /// Its line and marker for a legend, 26 wide and 10 high.
    pub(in crate::report::html) fn swatch(self) -> String {
        let marker = format!(r#"<path d="M13 5{}" stroke="none"/>"#, self.marker());
        self.group(&(self.line("0 5 26 5") + &marker))
    }
}

pub(super) type Point = (f64, f64);

/// A `title` gives the mark's value in words.
pub(in crate::report::html) enum Mark {
    Line(Vec<Point>),
    /// A hollow one rests on fewer cases than the others.
    Dot {
        at: Point,
        title: String,
        hollow: bool,
    },
    Failure {
        at: Point,
        title: String,
    },
    ErrorBar {
        x: f64,
        ends: [f64; 2],
    },
    /// Between two corners.
    Bar([Point; 2]),
    /// At the left edge, at this height.
    Label(f64, String),
}

pub(in crate::report::html) struct Chart {
    pub(in crate::report::html) x: Axis,
    pub(in crate::report::html) y: Axis,
    /// At a width of [`WIDTH`].
    pub(in crate::report::html) height: u32,
    /// Earlier marks lie on top.
    pub(in crate::report::html) marks: Vec<(Ink, Mark)>,
}

/// The rectangle within the axes, in pixels.
#[derive(Clone, Copy)]
struct Frame {
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Frame {
    fn x(self, share: f64) -> f64 {
        self.left + share * (self.right - self.left)
    }

    fn y(self, share: f64) -> f64 {
        self.bottom - share * (self.bottom - self.top)
    }
}

pub(super) fn text((x, y): Point, attributes: &str, words: &str) -> String {
    let words = HtmlEscape(words);
    format!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{words}</text>"#)
}

impl Chart {
    pub(in crate::report::html) fn new(x: Axis, y: Axis, marks: Vec<(Ink, Mark)>) -> Self {
        let height = HEIGHT;
        Self {
            x,
            y,
            height,
            marks,
        }
    }

    /// The contents of an `svg` element of this size. All text is escaped.
    pub(in crate::report::html) fn draw(&self, width: u32, height: u32) -> String {
        let labels = self.y.ticks.iter().map(|(_, label)| label.chars().count());
        let longest = labels.chain(self.y.failure_band.map(|_| 5)).max();
        let title_width = if self.y.title.is_empty() { 0.0 } else { 18.0 };
        let frame = Frame {
            left: longest.unwrap_or(0).max(2) as f64 * CHARACTER_WIDTH + 8.0 + title_width,
            right: f64::from(width) - 20.0,
            top: 8.0,
            bottom: f64::from(height) - 38.0,
        };
        let mut svg = self.axes(frame);
        for marks in self.marks.chunk_by(|one, other| one.0 == other.0).rev() {
            let drawn = marks
                .iter()
                .rev()
                .map(|(ink, mark)| self.mark(frame, *ink, mark));
            svg += &marks[0].0.group(&String::from_iter(drawn));
        }
        svg
    }

    fn axes(&self, frame: Frame) -> String {
        const CENTRED: &str = r#"text-anchor="middle""#;

        let Frame {
            left,
            right,
            top,
            bottom,
        } = frame;
        let (mut grid, mut bands, mut texts) = (String::new(), String::new(), String::new());
        let below = |x: f64, label: &str| text((x, bottom + 15.0), CENTRED, label);
        let beside =
            |y: f64, label: &str| text((left - 5.0, y + 4.0), r#"text-anchor="end""#, label);
        let band_x = self.x.failure_band.map(|start| frame.x(start));
        for (tick, label) in &self.x.ticks {
            let x = frame.x(self.x.share(*tick));
            if self.x.gridded {
                let _ = write!(grid, "M{x:.1} {top}V{bottom}");
            }
            // A label next to the band would run into the band's own.
            if band_x.is_none_or(|band| band - x > label.len() as f64 * CHARACTER_WIDTH / 2.0) {
                texts += &below(x, label);
            }
        }
        for (tick, label) in &self.y.ticks {
            let y = frame.y(self.y.share(*tick));
            if self.y.gridded {
                let _ = write!(grid, "M{left} {y:.1}H{right}");
            }
            texts += &beside(y, label);
        }
        if let Some(x) = band_x {
            let _ = write!(bands, "M{x:.1} {top}H{right}V{bottom}H{x:.1}z");
            texts += &below((x + right) / 2.0, "failed");
        }
        if let Some(y) = self.y.failure_band.map(|start| frame.y(start)) {
            let _ = write!(bands, "M{left} {top}H{right}V{y:.1}H{left}z");
            texts += &beside((top + y) / 2.0, "failed");
        }
        texts += &text((frame.x(0.5), bottom + 32.0), CENTRED, &self.x.title);
        let upright = format!(r#"{CENTRED} transform="rotate(-90)""#);
        texts += &text((-frame.y(0.5), 12.0), &upright, &self.y.title);
        format!(
            r##"<path class="rules" d="{grid}" stroke="#e3e6eb"/><path class="band" d="{bands}" fill="#f8e8e8"/><path class="axes" d="M{left} {top}V{bottom}H{right}" fill="none" stroke="#59626f"/><g font-size="11" fill="#1b2028">{texts}</g>"##
        )
    }

    fn mark(&self, frame: Frame, ink: Ink, mark: &Mark) -> String {
        let pixel = |&(x, y): &Point| (frame.x(self.x.share(x)), frame.y(self.y.share(y)));
        let place = |point: &Point| {
            let (x, y) = pixel(point);
            format!("{x:.1} {y:.1}")
        };
        let dot = |at: &Point, shape: &str, attributes: &str, title: &str| {
            let (at, title) = (place(at), HtmlEscape(title));
            format!(r#"<path d="M{at}{shape}" {attributes}><title>{title}</title></path>"#)
        };
        match mark {
            Mark::Line(points) if points.len() < 2 => String::new(),
            Mark::Line(points) => {
                let mut path = Vec::from_iter(points.iter().map(place));
                path.dedup();
                ink.line(&path.join(" "))
            }
            Mark::Dot { at, title, hollow } => {
                let attributes = match hollow {
                    true => r##"class="dot hollow" fill="#fff" stroke-width="1.3""##,
                    false => r#"class="dot" stroke="none""#,
                };
                dot(at, ink.marker(), attributes, title)
            }
            Mark::Failure { at, title } => dot(
                at,
                CROSS,
                r#"class="dot failure" stroke-width="1.5""#,
                title,
            ),
            Mark::ErrorBar { x, ends } => {
                let [least, most] = self.y.range();
                // An end that lies beyond the axis gets no cap, which would understate it.
                let [low, high] = ends.map(|end| {
                    let cap = if (least..=most).contains(&end) {
                        "m-3 0h6m-3 0"
                    } else {
                        ""
                    };
                    place(&(*x, end.max(least).min(most))) + cap
                });
                format!(r#"<path class="error" d="M{low}L{high}" fill="none"/>"#)
            }
            Mark::Bar([corner, opposite]) => {
                let (corner, (x, y)) = (pixel(corner), pixel(opposite));
                let path = format!(
                    "M{:.1} {:.1}H{x:.1}V{y:.1}H{:.1}z",
                    corner.0, corner.1, corner.0
                );
                format!(r#"<path d="{path}" stroke="none" fill-opacity=".55"/>"#)
            }
            Mark::Label(level, words) => {
                let at = (frame.left + 4.0, frame.y(self.y.share(*level)));
                text(
                    at,
                    r##"class="label" font-size="11" fill="#1b2028" stroke="none""##,
                    words,
                )
            }
        }
    }
}
