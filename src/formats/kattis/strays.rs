//! The parts of a package that could bear on a result, and that nothing reads.

use std::path::{Path, PathBuf};

use super::data::Data;
use super::metadata::Metadata;
use super::self_tests;
use crate::problem::ProblemError;
use crate::{files, plain};

/// The folders that bear on a result.
const READ: [&str; 12] = [
    "data",
    "submissions",
    "generators",
    "graders",
    "include",
    "input_validators",
    "input_format_validators",
    "answer_validators",
    "answer_format_validators",
    "output_validators",
    "output_validator",
    "static_validator",
];
/// BAPCtools' folders in `data` whose cases are never graded.
const UNGRADED: [&str; 2] = ["fuzz", "testing_tool_test"];

/// `what`, and some of `paths` as the package in `folder` names them; None if there are none.
pub(super) fn naming(what: &str, paths: &[PathBuf], folder: &Path) -> Option<String> {
    let names = paths.iter().map(|path| {
        path.strip_prefix(folder)
            .unwrap_or(path)
            .display()
            .to_string()
    });
    (!paths.is_empty()).then(|| format!("{what}: {}", plain::some_of(&Vec::from_iter(names))))
}

pub(super) fn find(
    folder: &Path,
    metadata: &Metadata,
    data: &Data,
) -> Result<Vec<String>, ProblemError> {
    let mut misnamed = files::list(folder)?;
    misnamed.retain(|path| {
        let name = files::name_of(path);
        let is_near = |known: &&str| {
            strsim::osa_distance(known, &name.to_lowercase()) <= known.len().min(10) / 4
        };
        let looks_read =
            READ.iter().any(is_near) || name.contains("validator") || name.contains("checker");
        looks_read
            && !READ.contains(&&*name)
            && !super::is_backup(path)
            && path.is_dir()
            && files::list(path).is_ok_and(|held| !held.is_empty())
    });
    let files = [
        "generators.yaml",
        "generators/generators.yml",
        "generators/generator.yaml",
    ];
    misnamed.extend(
        files
            .iter()
            .map(|name| folder.join(name))
            .filter(|file| file.is_file()),
    );

    let mut outside = if data.root.path.is_dir() {
        files::list(&data.root.path)?
    } else {
        Vec::new()
    };
    outside.retain(|path| {
        let name = files::name_of(path);
        let is_known = ["sample", "secret"].contains(&&*name)
            || UNGRADED.contains(&&*name)
            || self_tests::is_folder(&name);
        let held = files::list_deep(path).unwrap_or_default();
        !is_known
            && Some(path) != data.root.settings_file.as_ref()
            && held.iter().any(|file| super::data::is_data(file))
    });
    let keys = Vec::from_iter(metadata.unknown_keys().into_iter().map(PathBuf::from));
    let mut groups = data.secret().walk().into_iter();
    let empty = groups.find(|group| {
        group.is_empty() && (group.settings_file.is_some() || group.name == "secret")
    });
    let found = [
        naming("unknown keys in problem.yaml are ignored", &keys, folder),
        naming(
            "not read, as the format has no such name",
            &misnamed,
            folder,
        ),
        naming(
            "not graded, as they are in neither data/sample nor data/secret",
            &outside,
            data.home(),
        ),
        empty.map(|group| format!("there are no cases in data/{}", group.name)),
    ];
    Ok(found
        .into_iter()
        .flatten()
        .chain(data.unread.iter().cloned())
        .collect())
}
