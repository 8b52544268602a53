//! Drawing with plotters.
//!
//! The colours here are only tags. The style sheet finds elements by them and gives the real
//! ones, so that a chart follows the light or dark of the page.

use std::fmt;

use minijinja::{Value, context};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::plain;
use crate::report::figure::figure;

/// About a phone's width, so that the text is never scaled down far.
const WIDTH: u32 = 360;
pub(super) const HEIGHT: u32 = 220;
/// An axis has this many positions.
const STEPS: i32 = 100_000;
/// Plotters divides this by 1.24 to give pixels.
const FONT: (&str, f64) = ("sans-serif", 13.64);
const CHARACTER_WIDTH: u32 = 7;
const TEXT: RGBColor = RGBColor(2, 0, 0);
const GRID: RGBColor = RGBColor(2, 0, 1);

/// A solver's colour, by its number among those plotted.
#[derive(Clone, Copy)]
pub(super) struct Ink(pub(super) u8);

impl Ink {
    fn colour(self) -> RGBColor {
        RGBColor(1, 0, self.0)
    }
}

/// As plotters writes it.
impl fmt::Display for Ink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#0100{:02X}", self.0)
    }
}

pub(super) type Point = (f64, f64);

pub(super) enum Mark {
    Line(Vec<Point>),
    /// With its value in words. A hollow one rests on fewer cases than the others.
    Dot {
        at: Point,
        title: String,
        hollow: bool,
    },
    /// Between two corners.
    Bar([Point; 2]),
    /// At the left edge, at this height.
    Label(f64, String),
}

pub(super) struct Axis {
    title: String,
    /// Logarithms, on such an axis.
    ends: (f64, f64),
    logarithmic: bool,
    ticks: Vec<(f64, String)>,
    gridded: bool,
}

impl Axis {
    pub(super) fn linear(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = extremes(values);
        // Values that are all but equal still need an axis of some length.
        let margin = match most - least {
            span if span > most.abs() * 1e-9 && span > 1e-12 => span * 0.04,
            _ if most.abs() > 1e-9 => most.abs() * 0.1,
            _ => 1.0,
        };
        let ends = (least - margin, most + margin);
        let digits = (ends.0.abs().max(ends.1.abs()) / margin).log10() as i32 + 2;
        let most_ticks = (44 / (figure(most, digits).len() + 1)).clamp(4, 7);
        let ticks = RangedCoordf64::from(ends.0..ends.1).key_points(most_ticks);
        let ticks = ticks.into_iter().map(|tick| {
            let tick = if tick.abs() < margin * 1e-6 {
                0.0
            } else {
                tick
            };
            (tick, figure(tick, digits))
        });
        Self {
            title: title.to_owned(),
            ends,
            logarithmic: false,
            ticks: ticks.collect(),
            gridded: true,
        }
    }

    /// Logarithmic if the values are positive and far apart, and otherwise linear.
    pub(super) fn fitting(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = extremes(values);
        if least <= 0.0 || most < 30.0 * least {
            return Self::linear(title, [least, most].into_iter());
        }
        let (low, high) = (least.log10(), most.log10());
        let (span, margin) = (high - low, (high - low) * 0.04);
        let multiples: &[f64] = if span < 3.0 { &[1.0, 3.0] } else { &[1.0] };
        let powers = (low.floor() as i32..=high.ceil() as i32).step_by(span as usize / 7 + 1);
        let ticks = powers
            .flat_map(|power| multiples.iter().map(move |times| times * 10f64.powi(power)))
            .filter(|tick| (low - margin..high + margin).contains(&tick.log10()));
        Self {
            title: format!("{title} (log scale)"),
            ends: (low - margin, high + margin),
            logarithmic: true,
            ticks: ticks.map(|tick| (tick, figure(tick, 1))).collect(),
            gridded: true,
        }
    }

    /// Unless it is logarithmic it starts at zero, so that jitter looks as small as it is.
    pub(super) fn of_times(title: &str, values: impl Iterator<Item = f64>) -> Self {
        match Self::fitting(title, values) {
            axis if axis.logarithmic => axis,
            axis => Self::linear(title, [0.0, axis.ends.1].into_iter()),
        }
    }

    /// Name `n` stands at `n`.
    pub(super) fn named(title: &str, names: &[&str], most_chars: usize) -> Self {
        let names = names.iter().map(|name| plain::brief(name, most_chars));
        Self {
            title: title.to_owned(),
            ends: (-0.5, names.len() as f64 - 0.5),
            logarithmic: false,
            ticks: (0..).map(f64::from).zip(names).collect(),
            gridded: false,
        }
    }

    /// Adds `names` beyond the last number, and says where they stand.
    pub(super) fn append(&mut self, names: &[&str]) -> Vec<f64> {
        let (end, span) = (self.ends.1, self.ends.1 - self.ends.0);
        // The numbers keep at least half of the axis, and every other tick where they have less.
        let slot = span / names.len().max(3) as f64;
        let most_chars = 20 / names.len().max(2);
        if names.len() > 1 {
            self.ticks = self.ticks.drain(..).step_by(2).collect();
        }
        self.ends.1 += slot * names.len() as f64;
        let places = (0..names.len()).map(|place| end + (place as f64 + 0.7) * slot);
        let places =
            Vec::from_iter(places.map(|at| if self.logarithmic { 10f64.powf(at) } else { at }));
        let names = names.iter().map(|name| plain::brief(name, most_chars));
        self.ticks.extend(places.iter().copied().zip(names));
        places
    }

    /// For an axis of things that are counted.
    pub(super) fn whole(mut self) -> Self {
        self.ticks.retain(|(_, label)| !label.contains('.'));
        self
    }

    /// `value`, moved along by `share` of the axis.
    pub(super) fn moved(&self, value: f64, share: f64) -> f64 {
        let distance = share * (self.ends.1 - self.ends.0);
        match self.logarithmic {
            true => value * 10f64.powf(distance),
            false => value + distance,
        }
    }

    fn position(&self, value: f64) -> i32 {
        let value = if self.logarithmic {
            value.log10()
        } else {
            value
        };
        let share = (value - self.ends.0) / (self.ends.1 - self.ends.0);
        (share.clamp(0.0, 1.0) * f64::from(STEPS)) as i32
    }

    fn label(&self, position: i32) -> String {
        let mut ticks = self.ticks.iter();
        let tick = ticks.find(|(value, _)| self.position(*value) == position);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

/// Kept well within the range of a float, where plotters can find ticks.
fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let values = values
        .filter(|value| !value.is_nan())
        .map(|value| value.clamp(-1e300, 1e300));
    let ends = values.map(|value| (value, value));
    let widest = ends.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)));
    widest.unwrap_or((0.0, 1.0))
}

/// The chart as SVG with all text escaped, and the dots and labels that the template lays over it,
/// since plotters can give them no tooltip. Earlier marks lie on top.
pub(super) fn draw(x: &Axis, y: &Axis, height: u32, marks: &[(Ink, Mark)]) -> Option<Value> {
    let (mut svg, mut dots, mut labels) = (String::new(), Vec::new(), Vec::new());
    {
        let root = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        let [across, up] = [x, y].map(|axis| {
            let ticks = axis.ticks.iter().map(|(value, _)| axis.position(*value));
            (0..STEPS).with_key_points(ticks.collect())
        });
        let longest = y.ticks.iter().map(|(_, label)| label.chars().count()).max();
        let title_width = if y.title.is_empty() { 0 } else { 18 };
        let labels_width = longest.unwrap_or(0) as u32 * CHARACTER_WIDTH + 10 + title_width;
        let mut chart = ChartBuilder::on(&root)
            .margin_top(8)
            .margin_right(24)
            .x_label_area_size(36)
            .y_label_area_size(labels_width.max(28))
            .build_cartesian_2d(across, up)
            .ok()?;
        let (x_label, y_label) = (|at: &i32| x.label(*at), |at: &i32| y.label(*at));
        let mut mesh = chart.configure_mesh();
        if !x.gridded {
            mesh.disable_x_mesh();
        }
        if !y.gridded {
            mesh.disable_y_mesh();
        }
        mesh.axis_style(TRANSPARENT)
            .bold_line_style(GRID)
            .set_all_tick_mark_size(3)
            .label_style(FONT.into_font().color(&TEXT))
            .x_label_formatter(&x_label)
            .y_label_formatter(&y_label)
            .x_desc(&x.title)
            .y_desc(&y.title)
            .draw()
            .ok()?;

        let area = chart.plotting_area();
        let place = |&(across, up): &Point| (x.position(across), y.position(up));
        for (ink, mark) in marks.iter().rev() {
            let colour = ink.colour();
            let drawn = match mark {
                Mark::Line(points) => {
                    let mut path = Vec::from_iter(points.iter().map(place));
                    path.dedup_by_key(|point| area.map_coordinate(point));
                    area.draw(&PathElement::new(path, colour.stroke_width(2)))
                }
                Mark::Dot { at, title, hollow } => {
                    let (x, y) = area.map_coordinate(&place(at));
                    let (title, hollow) = (title.as_str(), *hollow);
                    dots.push(context! { x, y, title, hollow, ink => ink.to_string() });
                    Ok(())
                }
                Mark::Label(level, text) => {
                    let (x, y) = area.map_coordinate(&(0, y.position(*level)));
                    labels.push(context! { x, y, text => text.as_str() });
                    Ok(())
                }
                Mark::Bar(corners) => area.draw(&Rectangle::new(
                    corners.each_ref().map(place),
                    colour.filled(),
                )),
            };
            drawn.ok()?;
        }
        root.present().ok()?;
    }
    Some(context! { svg => Value::from_safe_string(svg), width => WIDTH, height, dots, labels })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_values_get_a_few_distinct_ticks() {
        let ranges = [
            (0.0, 0.0),
            (5.0, 5.0),
            (0.0, 1e-300),
            (1e-300, 1e300),
            (0.0, f64::INFINITY),
            (1e15, 1e15 + 1.0),
            (1_000_000.25, 1_000_000.5),
            (-3.0, 0.7),
            (0.011, 0.9),
        ];
        for (least, most) in ranges {
            let axis = Axis::fitting("", [least, most].into_iter());
            let mut labels = Vec::from_iter(axis.ticks.iter().map(|(_, label)| label));
            labels.dedup();
            assert_eq!(labels.len(), axis.ticks.len(), "{labels:?}");
            assert!(
                (1..=8).contains(&labels.len()),
                "{least} to {most}: {labels:?}"
            );
        }
    }
}
