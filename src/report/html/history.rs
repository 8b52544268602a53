//! `history.html`: the versions of a solver, plotted and listed.

use std::io;
use std::path::{Path, PathBuf};

use minijinja::{Value, context};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use super::plot;
use super::text::message;
use crate::files;
use crate::report::history::rows;
use crate::results::{DEFAULT_ROOT, ResultsError};
use crate::score::history::{History, same_run};

const PAGE: &str = "history.html";
/// The page shows this many, the newest.
const MOST_VERSIONS: usize = 2000;
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("script/elements.js"),
    "enableLayout();\n"
);

/// Writes the page among the runs' folders in `root`, and gives its path.
pub(crate) fn write(root: &Path, history: &History) -> io::Result<PathBuf> {
    let left_out = history.versions.len().saturating_sub(MOST_VERSIONS);
    let shown = &history.versions[left_out..];
    let (rows, labels) = rows(shown);
    let numbered = || shown.iter().zip(&rows[1..]).zip(left_out + 1..);
    let name = |cells: &[String]| {
        let texts = rows[0].iter().zip(cells).filter(|(heading, text)| {
            ["run", "solver", "note"].contains(&heading.as_str()) && !text.is_empty()
        });
        Vec::from_iter(texts.map(|(_, text)| text.as_str())).join(" · ")
    };
    let versions = numbered().map(|((version, cells), number)| {
        let folder = version.run.file_name().unwrap_or_default();
        let folder = percent_encode(folder.as_encoded_bytes(), NON_ALPHANUMERIC);
        let has_page = version.run.join("report.html").exists();
        let link = has_page.then(|| format!("{folder}/report.html"));
        context! { number, cells, link, best => version.best }
    });
    let best = numbered().find(|((version, _), _)| version.best);
    let points = numbered().map(|((version, cells), number)| (number, name(cells), version));
    let warnings = history.unreadable.iter();
    let warnings = warnings.map(|error| message(&format!("A run is left out: {error}")));
    let page = context! {
        script => Value::from_safe_string(SCRIPT.to_owned()),
        count => history.versions.len(),
        left_out,
        by_time => history.clock.is_some(),
        best => best.map(|((_, cells), number)| context! { number, name => name(cells) }),
        warnings => Value::from_iter(warnings),
        plots => Value::from_iter(plot::versions(&Vec::from_iter(points))),
        headings => &rows[0],
        labels,
        versions => Value::from_iter(versions),
    };
    let path = root.join(PAGE);
    files::write(&path, super::fill(PAGE, page)?.as_bytes())?;
    Ok(path)
}

/// Brings the page up to date, if `run` is one of its versions. Where nobody has asked for the
/// page, no run is read.
pub(crate) fn refresh(run: &Path) -> Result<(), ResultsError> {
    let root = Path::new(DEFAULT_ROOT);
    if root.join(PAGE).exists() && same_run(&run.join(".."), root) {
        write(root, &History::under(root, None)?)?;
    }
    Ok(())
}
