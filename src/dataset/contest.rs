//! A contest: a folder of packages.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::layout::Layout;
use super::{DatasetError, listing};
use crate::formats::{Registry, polygon};
use crate::{archive, files};

/// A problem in `problems.yaml` or `contest.yaml`. CMS lists bare names.
#[derive(Deserialize)]
#[serde(untagged)]
enum Entry {
    Name(String),
    Number(u64),
    Table {
        #[serde(alias = "short-name", alias = "short_name")]
        id: Option<Box<Entry>>,
    },
}

/// ICPC's tools have a list at the top or under `problems`, and CMS has one under `tasks`.
#[derive(Deserialize)]
#[serde(untagged)]
enum Listing {
    List(Vec<Entry>),
    Table {
        #[serde(default, alias = "problemset", alias = "tasks", alias = "problemi")]
        problems: Vec<Entry>,
    },
}

impl Entry {
    fn name(self) -> Option<String> {
        match self {
            Self::Name(name) => Some(name),
            Self::Number(number) => Some(number.to_string()),
            Self::Table { id } => id?.name(),
        }
    }
}

/// The packages of a contest: those that it lists in that order, and then the others by name.
/// `None` if `folder` is no contest. One that is listed and absent is among them, and fails to open.
pub(crate) fn packages(folder: &Path) -> Result<Option<Vec<PathBuf>>, DatasetError> {
    if !folder.is_dir() || Registry::is_problem(folder) || folder.join(listing::FILE).exists() {
        return Ok(None);
    }
    // Polygon keeps them one level down.
    let inner = Some(folder.join("problems")).filter(|it| it.is_dir() && !Registry::is_problem(it));
    let home = inner.as_deref().unwrap_or(folder);
    let all = files::list(home)?;
    let has_folders = all.iter().any(|path| Registry::is_problem(path));
    let mut found = Vec::from_iter(all.iter().filter(|path| match has_folders {
        // One that has lost its `problem.yaml` must not vanish from the contest.
        true => Registry::is_problem(path) || path.join("data/secret").is_dir(),
        false => archive::is_archive(path),
    }));
    if found.is_empty() || Layout::read(folder, true).is_ok_and(|own| own.has_answers()) {
        return Ok(None);
    }
    found.sort_by(|a, b| crate::results::compare_names(&files::name_of(a), &files::name_of(b)));
    let mut packages = Vec::new();
    for name in listed(folder)? {
        let is_named = |path: &PathBuf| match has_folders {
            true => path.ends_with(&name),
            false => archive::stem(path).is_some_and(|stem| *stem == *name),
        };
        let path = all.iter().find(|path| is_named(path));
        let path = path.cloned().unwrap_or_else(|| home.join(name));
        if !packages.contains(&path) {
            packages.push(path);
        }
    }
    found.retain(|path| !packages.contains(path));
    packages.extend(found.into_iter().cloned());
    Ok(Some(packages))
}

/// The problems' names in the first of the contest's files that has any.
fn listed(folder: &Path) -> Result<Vec<String>, DatasetError> {
    for name in ["problems.yaml", "contest.xml", "contest.yaml"] {
        let path = folder.join(name);
        if !path.is_file() {
            continue;
        }
        let text = files::read_text(&path)?;
        let names = match files::has_extension(&path, "xml") {
            true => from_xml(&text),
            false => from_yaml(&text),
        };
        match names.map_err(|message| DatasetError::Contest { path, message })? {
            names if names.is_empty() => {}
            names => return Ok(names),
        }
    }
    Ok(Vec::new())
}

fn from_yaml(text: &str) -> Result<Vec<String>, String> {
    let listing = serde_saphyr::from_str(text).map_err(|error| error.to_string())?;
    let Some(Listing::List(problems) | Listing::Table { problems }) = listing else {
        return Ok(Vec::new());
    };
    let names = problems.into_iter().map(Entry::name);
    names
        .collect::<Option<_>>()
        .ok_or_else(|| "a problem has no `id`".to_owned())
}

/// Each `<problem>` has a `url` that ends in its folder's name.
fn from_xml(text: &str) -> Result<Vec<String>, String> {
    if polygon::is_too_deep(text) {
        return Err("its elements nest too deeply".to_owned());
    }
    let document = roxmltree::Document::parse(text).map_err(|error| error.to_string())?;
    let problems = document
        .descendants()
        .filter(|node| node.has_tag_name("problem"));
    let names = problems.map(|node| Some(files::name_of(node.attribute("url")?.as_ref())));
    names
        .collect::<Option<_>>()
        .ok_or_else(|| "a problem has no `url`".to_owned())
}
