//! Other people's formats, each read into a [`Problem`](crate::problem::Problem).

pub(crate) mod expectation;
pub(crate) mod kattis;
pub(crate) mod polygon;
pub(crate) mod problem_toml;
pub(crate) mod protocol;
mod registry;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use registry::Registry;

use crate::files;
use crate::problem::ProblemError;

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
