//! The versions of a solver, from the oldest to the newest.

use super::{Axis, Chart, Ink, Mark, Plot, notes};
use crate::score::history::Version;

/// Each version comes with its number and its name.
pub(in crate::report::html) fn versions(versions: &[(usize, String, &Version)]) -> Option<Plot> {
    const USUAL: Ink = Ink(0);
    const BEST: Ink = Ink(2);

    let most_cases = versions.iter().map(|(.., version)| version.cases).max()?;
    let mut points = Vec::from_iter(versions.iter().filter_map(|(number, name, version)| {
        Some(((*number as f64, version.relative_score?), name, version))
    }));
    points.sort_by_key(|(.., version)| !version.best);
    points.first()?;
    let marks = points.iter().map(|&(at, name, version)| {
        let title = format!("{}, {name}: {:.4}", at.0, at.1);
        let hollow = version.cases < most_cases;
        (
            if version.best { BEST } else { USUAL },
            Mark::Dot { at, title, hollow },
        )
    });
    let numbers = points.iter().flat_map(|(at, ..)| [at.0 - 0.5, at.0 + 0.5]);
    let scores = points.iter().map(|(at, ..)| at.1).chain([0.99, 1.0]);
    let x = Axis::linear("version", numbers).whole();
    let y = Axis::linear("mean relative score", scores);
    Some(Plot {
        key: Vec::new(),
        title: "Each version against the best ever on each input".to_owned(),
        note: notes([
            (points[0].2.best, "The triangle is the best version."),
            (
                points.iter().any(|point| point.2.cases < most_cases),
                "A hollow point has fewer cases than others.",
            ),
        ]),
        chart: Chart::new(x, y, marks.collect()),
        values: Vec::new(),
    })
}
