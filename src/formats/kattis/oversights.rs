//! Slips in a package that would change its verdicts in silence.

use std::path::Path;

use serde_norway::Value;

use super::FILE;
use super::data::Data;
use super::metadata::read_yaml;
use crate::problem::ProblemError;
use crate::{files, plain};

/// The keys of `problem.yaml` in either version of the format, read or not.
const KEYS: &str = "allow_file_writing author constants credits embargo_until grading keywords \
    languages libraries license limits name problem_format_version rights_owner scoring source \
    source_url type uuid validation validator_flags version";
const LIMIT_KEYS: &str = "code compilation_memory compilation_time memory output time_limit \
    time_multiplier time_multipliers time_resolution time_safety_margin validation_memory \
    validation_output validation_passes validation_time";

/// A warning for each kind of slip in the package in `folder`.
pub(super) fn find(folder: &Path, data: &Data) -> Result<Vec<String>, ProblemError> {
    let metadata: Value = read_yaml(&folder.join(FILE))?;
    let mut unknown = unknown_keys(&metadata, KEYS);
    unknown.extend(unknown_keys(&metadata["limits"], LIMIT_KEYS));
    let orphans = data.lone_answers.iter().map(|path| {
        let path = path.strip_prefix(folder).unwrap_or(path);
        path.display().to_string()
    });

    let name = files::name_of(folder);
    let listed = |what: &str, items: &[String]| {
        (!items.is_empty()).then(|| format!("{name}: {what}: {}", plain::some_of(items)))
    };
    let is_all_sample = data
        .cases
        .iter()
        .all(|case| case.group.starts_with("sample"));
    let warnings = [
        listed("unknown keys in problem.yaml are ignored", &unknown),
        listed(
            "not graded, as they have no .in file",
            &Vec::from_iter(orphans),
        ),
        is_all_sample.then(|| format!("{name}: there are no cases in data/secret")),
    ];
    Ok(warnings.into_iter().flatten().collect())
}

fn unknown_keys(table: &Value, known: &str) -> Vec<String> {
    let keys = table
        .as_mapping()
        .into_iter()
        .flat_map(|table| table.keys());
    keys.filter_map(Value::as_str)
        .filter(|&key| !known.split_whitespace().any(|known| known == key))
        .map(String::from)
        .collect()
}
