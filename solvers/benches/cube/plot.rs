//! The plot of length against CPU time, in colours that read on light and dark pages.

use std::path::Path;

use plotters::prelude::*;

use crate::Fallible;

const INK: RGBColor = RGBColor(125, 133, 144);
const COLOURS: [RGBColor; 3] = [
    RGBColor(47, 129, 247),
    RGBColor(219, 109, 40),
    RGBColor(163, 113, 247),
];

/// One solver's CPU milliseconds and mean lengths.
pub struct Curve {
    pub name: &'static str,
    pub points: Vec<(f64, f64)>,
}

impl Curve {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            points: Vec::new(),
        }
    }
}

pub fn draw(path: &Path, curves: &[Curve]) -> Fallible {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let fastest = points().map(|point| point.0).fold(1.0, f64::min);
    let slowest = points().map(|point| point.0).fold(10.0, f64::max);
    let longest = points().map(|point| point.1).fold(24.0, f64::max);
    let font = ("sans-serif", 17).into_font().color(&INK);

    let page = SVGBackend::new(path, (720, 420)).into_drawing_area();
    let mut chart = ChartBuilder::on(&page)
        .margin(14)
        .x_label_area_size(48)
        .y_label_area_size(54)
        .build_cartesian_2d(
            (fastest / 1.4..slowest * 1.4).log_scale(),
            20.0..longest.ceil() + 0.5,
        )?;
    chart
        .configure_mesh()
        .x_desc("CPU milliseconds a cube")
        .y_desc("mean quarter turns (fewer is better)")
        .x_label_formatter(&|milliseconds| format!("{milliseconds}"))
        .y_label_formatter(&|turns| format!("{turns}"))
        .label_style(font.clone())
        .axis_style(INK)
        .bold_line_style(INK.mix(0.25))
        .max_light_lines(0)
        .draw()?;
    for (curve, colour) in curves
        .iter()
        .zip(COLOURS)
        .filter(|(curve, _)| !curve.points.is_empty())
    {
        let line = LineSeries::new(
            curve.points.iter().copied(),
            colour.filled().stroke_width(2),
        );
        chart
            .draw_series(line.point_size(4))?
            .label(curve.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(3)));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .label_font(font)
        .draw()?;
    Ok(page.present()?)
}
