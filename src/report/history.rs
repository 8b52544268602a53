//! The versions of a solver, as a table.

use super::figure::figure;
use super::table::{aligned, drop_empty_columns};
use crate::plain;
use crate::score::history::Version;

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
pub(super) fn rows(versions: &[Version]) -> (Vec<Vec<String>>, usize) {
    let mut rows = vec![HEADINGS.map(String::from).to_vec()];
    rows.extend(versions.iter().map(cells));
    let labels = drop_empty_columns(&mut rows, LABELS..HEADINGS.len()).start;
    (rows, labels)
}

pub(crate) fn text(versions: &[Version]) -> String {
    let (rows, labels) = rows(versions);
    aligned(&rows, labels..HEADINGS.len())
}
