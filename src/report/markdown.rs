//! The leaderboard, and a timed run's tables, in GitHub's Markdown.

use std::ops::Range;

use super::table::drop_empty_columns;
use super::{Report, terminal, timing};
use crate::plain;

/// What qualifies the tables follows them, so that it is pasted too.
pub(crate) fn text(report: &Report) -> String {
    let (cells, numbers) = terminal::leaderboard(report, usize::MAX);
    let mut blocks = vec![table(cells, numbers)];
    for (caption, cells) in timing::all(&report.manifest, &report.standings) {
        blocks.extend([escaped(&caption), table(cells, 1..usize::MAX)]);
    }
    blocks.extend(terminal::caveats(report).lines().map(escaped));
    if !report.manifest.complete {
        let (rows, expected) = (report.rows, report.manifest.expected_rows);
        blocks.push(format!(
            "The run is partial: it has {rows} of {expected} results."
        ));
    }
    blocks.join("\n\n")
}

fn table(mut rows: Vec<Vec<String>>, numbers: Range<usize>) -> String {
    let numbers = drop_empty_columns(&mut rows, numbers);
    let line = |row: &Vec<String>| {
        String::from_iter(row.iter().map(|cell| format!("| {} ", escaped(cell)))) + "|"
    };
    let mut lines = Vec::from_iter(rows.iter().map(line));
    let rule = |column| {
        if numbers.contains(&column) {
            "|---:"
        } else {
            "|---"
        }
    };
    lines.insert(1, String::from_iter((0..rows[0].len()).map(rule)) + "|");
    lines.join("\n")
}

/// A backslash goes before each character that could end a cell or start markup, HTML or maths.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in plain::line(text).chars() {
        escaped.extend("\\`*_[]<>|&~$#".contains(letter).then_some('\\'));
        escaped.push(letter);
    }
    escaped
}
