//! Other people's formats, each read into a [`Problem`](crate::problem::Problem).

mod cms;
pub(crate) mod expectation;
mod generated;
pub(crate) mod kattis;
pub(crate) mod polygon;
pub(crate) mod problem_toml;
pub(crate) mod protocol;
mod registry;
mod yaml;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use registry::Registry;

use crate::files;
use crate::problem::ProblemError;

/// The file that shows each format which we know and do not read, and that format's name. Taken for
/// a plain folder, such a problem would be graded without its checker, limits and points.
const UNREAD_FORMATS: [(&str, &str); 6] = [
    ("info.toml", "Library Checker's problems"),
    ("init.yml", "DMOJ's problems"),
    ("problem.conf", "UOJ's problems"),
    ("problem.rbx.yml", "rbx's packages"),
    ("subtasks.json", "TPS's tasks"),
    ("task.toml", "task-maker's tasks in TOML"),
];

fn unread_format(folder: &Path) -> Option<ProblemError> {
    let mut files = UNREAD_FORMATS
        .iter()
        .map(|(file, name)| (folder.join(file), name));
    files
        .find(|(file, _)| file.is_file())
        .map(|(file, name)| unsupported(&file, name))
}

/// What an editor or a merge left behind, or what the jury has switched off.
fn is_backup(path: &Path) -> bool {
    let extensions = [
        "bak", "backup", "old", "orig", "rej", "save", "swp", "tmp", "disabled", "template",
    ];
    extensions
        .iter()
        .any(|extension| files::has_extension(path, extension))
        || files::name_of(path).starts_with(['#', '-'])
}

/// A hash of files' contents and their places in `folder`, wherever that lies.
fn fingerprint<'a>(
    folder: &Path,
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> io::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    for path in paths {
        let place = path
            .strip_prefix(folder)
            .map_or(path.file_name(), |place| Some(place.as_os_str()));
        hasher
            .update(place.unwrap_or_default().as_encoded_bytes())
            .update(&[0])
            .update(files::hash(path)?.as_bytes());
    }
    Ok(hasher.finalize())
}

fn mistake(path: &Path, message: impl Display) -> ProblemError {
    ProblemError::Definition {
        path: path.to_owned(),
        message: message.to_string(),
    }
}

fn unsupported(path: &Path, feature: impl Display) -> ProblemError {
    ProblemError::UnsupportedFeature {
        path: path.to_owned(),
        feature: feature.to_string(),
    }
}
