//! The versions of a solver, as a table and as a page.

use std::path::{Path, PathBuf};

use minijinja::{Environment, Value, context};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use super::figure::figure;
use super::table::{aligned, drop_empty_columns};
use crate::plain;
use crate::score::history::Version;

const PAGE: &str = "history.html";
/// The page shows this many, the newest.
const MAX_VERSIONS: usize = 2000;
const MAX_TEXT_CHARS: usize = 60;
/// The columns of text, which come before those of numbers.
const LABELS: usize = 5;
const HEADINGS: [&str; 12] = [
    "run",
    "solver",
    "command",
    "note",
    "commit",
    "cases",
    "failed",
    "mean score",
    "PAR-2 ms",
    "relative",
    "best on",
    "",
];

fn cells(version: &Version) -> Vec<String> {
    let brief = |text: &str| plain::brief(text, MAX_TEXT_CHARS);
    let commit = version.git.as_ref().map(|git| {
        let start = String::from_iter(git.commit.chars().take(7));
        brief(&start) + if git.dirty { "+" } else { "" }
    });
    let failed = version.cases - version.accepted;
    let remarks = [
        (version.best, "best"),
        (version.judge_changed, "new judge"),
        (version.dropped_after.is_some(), "dropped"),
        (!version.complete, "partial"),
    ];
    let remarks = remarks.into_iter().filter(|remark| remark.0);
    let cells = [
        Some(plain::line(&version.run.to_string_lossy()).into_owned()),
        Some(brief(&version.solver)),
        (version.command != version.solver).then(|| brief(&version.command)),
        version.note.as_deref().map(brief),
        commit,
        Some(version.cases.to_string()),
        (failed > 0).then(|| failed.to_string()),
        version.mean_score.map(|mean| figure(mean, 6)),
        version.par2_ms.map(|ms| format!("{ms:.2}")),
        version.relative_score.map(|score| format!("{score:.4}")),
        Some(version.best_cases.to_string()),
        Some(Vec::from_iter(remarks.map(|remark| remark.1)).join(", ")),
    ];
    cells.map(Option::unwrap_or_default).into()
}

/// The headings and a row for each version, without the columns that none has.
fn rows(versions: &[Version]) -> (Vec<Vec<String>>, usize) {
    let mut rows = vec![HEADINGS.map(String::from).to_vec()];
    rows.extend(versions.iter().map(cells));
    let labels = drop_empty_columns(&mut rows, LABELS..HEADINGS.len()).start;
    (rows, labels)
}

pub(crate) fn text(versions: &[Version]) -> String {
    let (rows, labels) = rows(versions);
    aligned(&rows, labels..HEADINGS.len())
}

/// Writes the page among the runs' folders in `root`, and gives its path.
pub(crate) fn write_page(root: &Path, versions: &[Version]) -> std::io::Result<PathBuf> {
    let shown = &versions[versions.len().saturating_sub(MAX_VERSIONS)..];
    let (rows, labels) = rows(shown);
    let scores = shown.iter().filter_map(|version| version.relative_score);
    let floor = scores.fold(0.99, f64::min);
    // Four steps of a round size reach from 1 down to the lowest score.
    let steps = [0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25].into_iter();
    let span = steps
        .map(|step| 4.0 * step)
        .find(|span| 1.0 - span <= floor);
    let span = span.unwrap_or(1.0);
    let most_cases = shown.iter().map(|version| version.cases).max();

    let points = shown.iter().zip(&rows[1..]).zip(0..);
    let points = points.map(|((version, cells), place)| {
        let folder = version.run.file_name().unwrap_or_default();
        let folder = percent_encode(folder.as_encoded_bytes(), NON_ALPHANUMERIC);
        let has_page = version.run.join("report.html").exists();
        context! {
            cells,
            link => has_page.then(|| format!("{folder}/report.html")),
            x => format!("{:.2}%", 100.0 * (f64::from(place) + 0.5) / shown.len() as f64),
            y => version.relative_score.map(|score| format!("{:.2}%", 100.0 * (1.0 - score) / span)),
            best => version.best,
            few => Some(version.cases) < most_cases,
        }
    });
    let ticks = (0..=4).map(|step| figure(1.0 - span * f64::from(step) / 4.0, 4));
    let page = context! {
        headings => &rows[0],
        labels,
        versions => Value::from_iter(points),
        ticks => Value::from_iter(ticks),
        left_out => versions.len() - shown.len(),
    };
    // The name's extension turns escaping on.
    let page = Environment::new().render_named_str(PAGE, include_str!("history.html"), page);
    let path = root.join(PAGE);
    fs_err::write(&path, page.map_err(std::io::Error::other)?)?;
    Ok(path)
}
