//! `--vary`: one solver for each point of a grid.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::plain;
use crate::score::race::MAX_SOLVERS;
use crate::template::Template;

/// A placeholder and the values that it takes, written `C=0.5,1,2` or `R=1..5`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Axis {
    name: String,
    values: Vec<String>,
}

/// A solver as it is to be run.
#[derive(Debug, PartialEq)]
pub(crate) struct Variant {
    pub(crate) name: String,
    pub(crate) command: String,
    pub(crate) settings: BTreeMap<String, String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum VaryError {
    #[error(
        "write it as NAME=VALUE,VALUE, as in C=0.5,1,2, or as a rising range of whole numbers, as in R=1..5"
    )]
    Form,
    #[error("--vary gives `{0}` twice")]
    Twice(String),
    #[error("--vary {0} changes nothing: no solver's command has {{{0}}}")]
    Unused(String),
    #[error("--vary would make more than {MAX_SOLVERS} solvers; take fewer values")]
    TooMany,
}

impl FromStr for Axis {
    type Err = VaryError;

    fn from_str(text: &str) -> Result<Self, VaryError> {
        let (name, values) = text.split_once('=').ok_or(VaryError::Form)?;
        let name = name.trim().to_owned();
        let values = values.split(',').map(|value| expand(value.trim()));
        let values = values.collect::<Result<Vec<_>, _>>()?.concat();
        let is_name = Template::parse(&format!("{{{name}}}"))
            .placeholders()
            .eq([&name]);
        if !is_name || values.iter().any(String::is_empty) {
            return Err(VaryError::Form);
        }
        match repeated(&values) {
            Some(value) => Err(VaryError::Twice(format!("{name}={value}"))),
            None => Ok(Self { name, values }),
        }
    }
}

/// The whole numbers of a range such as `1..5`, with both ends; or else `value` itself.
fn expand(value: &str) -> Result<Vec<String>, VaryError> {
    let ends = value
        .split_once("..")
        .and_then(|(first, last)| Some((first.parse::<i64>().ok()?, last.parse::<i64>().ok()?)));
    match ends {
        None => Ok(vec![value.to_owned()]),
        Some((first, last)) if first > last => Err(VaryError::Form),
        Some((first, last)) if last.abs_diff(first) >= MAX_SOLVERS as u64 => {
            Err(VaryError::TooMany)
        }
        Some((first, last)) => Ok((first..=last).map(|number| number.to_string()).collect()),
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.values.join(","))
    }
}

impl TryFrom<String> for Axis {
    type Error = VaryError;

    fn try_from(text: String) -> Result<Self, VaryError> {
        text.parse()
    }
}

impl From<Axis> for String {
    fn from(axis: Axis) -> Self {
        axis.to_string()
    }
}

fn repeated<'a>(items: impl IntoIterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = BTreeSet::new();
    items.into_iter().find(|&item| !seen.insert(item))
}

/// Each solver, given as a name and a command, once for each combination of the values that its
/// command has a place for. A value stays within its argument, whatever it holds.
pub(crate) fn grid<'a>(
    solvers: impl IntoIterator<Item = (&'a str, &'a str)>,
    axes: &[Axis],
) -> Result<Vec<Variant>, VaryError> {
    if let Some(name) = repeated(axes.iter().map(|axis| &axis.name)) {
        return Err(VaryError::Twice(name.clone()));
    }
    let mut variants = Vec::new();
    for (name, command) in solvers {
        // A command that cannot be split is refused when it is opened.
        let args = shlex::split(command).unwrap_or_default();
        let args = Vec::from_iter(args.iter().map(|arg| Template::parse(arg)));
        let places = BTreeSet::from_iter(args.iter().flat_map(Template::placeholders));
        let mut points: Vec<Vec<(&str, &str)>> = vec![Vec::new()];
        for axis in axes.iter().filter(|axis| places.contains(&*axis.name)) {
            if variants.len() + points.len() * axis.values.len() > MAX_SOLVERS {
                return Err(VaryError::TooMany);
            }
            let longer = points.iter().flat_map(|point| {
                let values = axis.values.iter();
                values.map(|value| [&point[..], &[(&axis.name, value)]].concat())
            });
            points = longer.collect();
        }
        variants.extend(points.iter().map(|point| {
            let settings = point.iter().map(|&(key, value)| (key.into(), value.into()));
            let settings: BTreeMap<String, String> = settings.collect();
            let filled = args.iter();
            let filled = filled.map(|arg| arg.fill(|key| Some(settings.get(key)?)));
            let label = Vec::from_iter(point.iter().map(|(key, value)| format!("{key}={value}")));
            let (name, command) = match point[..] {
                [] => (name.to_owned(), command.to_owned()),
                _ => (
                    format!("{name}[{}]", label.join(",")),
                    plain::shell_command(filled),
                ),
            };
            Variant {
                name,
                command,
                settings,
            }
        }));
    }
    let is_unused = |axis: &&Axis| !variants.iter().any(|v| v.settings.contains_key(&axis.name));
    match axes.iter().find(is_unused) {
        Some(axis) => Err(VaryError::Unused(axis.name.clone())),
        None => Ok(variants),
    }
}
