//! The time limit that a package states.

use std::path::Path;
use std::time::Duration;

use super::metadata::{Metadata, seconds};
use super::mistake;
use crate::files;
use crate::problem::{ProblemError, text};

/// The most time that a package's own submission gets while there is no limit.
pub(super) const PATIENCE: Duration = Duration::from_mins(1);

/// The limit in `problem.yaml`, or else in the files where problemtools and DOMjudge keep it.
pub(super) fn stated(folder: &Path, metadata: &Metadata) -> Result<Option<Duration>, ProblemError> {
    if let Some(limit) = metadata.time_limit() {
        return Ok(Some(limit));
    }
    for (name, key) in [
        (".timelimit", None),
        ("domjudge-problem.ini", Some("timelimit")),
    ] {
        let path = folder.join(name);
        if !path.is_file() {
            continue;
        }
        let text = files::read_text(&path)?;
        let value = key.map_or(Some(text.as_str()), |key| {
            let mut entries = text.lines().filter_map(|line| line.split_once('='));
            entries.find_map(|(name, value)| (name.trim() == key).then_some(value))
        });
        if let Some(value) = value.map(|value| value.trim().trim_matches(['\'', '"'])) {
            let wrong = || {
                mistake(
                    &path,
                    format!("expected a time limit in seconds, found `{value}`"),
                )
            };
            return text::number(value.as_bytes())
                .and_then(seconds)
                .ok_or_else(wrong)
                .map(Some);
        }
    }
    Ok(None)
}
