//! One case's rule in `generators.yaml`, with what it inherits from its folders.

use std::collections::HashSet;

use super::command::Command;
use super::tree::{Mistake, Node};
use crate::formats::yaml::Constants;
use crate::submission::with_constants;

/// The files of a case, by what follows its name. `hint` and `desc` are the legacy format's.
pub(super) const EXTENSIONS: [&str; 11] = [
    "in",
    "ans",
    "out",
    "in.statement",
    "ans.statement",
    "in.download",
    "ans.download",
    "interaction",
    "yaml",
    "hint",
    "desc",
];
/// With [`EXTENSIONS`], the keys that show a map to be a case rather than a folder.
pub(super) const CASE_KEYS: [&str; 4] = ["copy", "generate", "count", "match"];
const INHERITED_KEYS: [&str; 3] = ["solution", "random_salt", "retries"];
/// These change no input or answer. All but the first are from earlier versions of BAPCtools.
const IGNORED_KEYS: [&str; 5] = [
    "version",
    "type",
    "visualizer",
    "parallel",
    "gitignore_generated",
];
const MAX_COUNT: i64 = 100;

pub(super) struct CaseRule {
    /// Its path from `data`, without an extension.
    pub(super) name: String,
    pub(super) line: usize,
    pub(super) command: Option<Command>,
    pub(super) retries: u32,
    /// A path from `generators`, without an extension.
    pub(super) copy: Option<String>,
    /// By extension, the contents that the rule spells out.
    pub(super) texts: Vec<(&'static str, String)>,
    /// By extension, the other file of the case that each is a link to.
    pub(super) links: Vec<(&'static str, String)>,
    /// By extension, the regular expressions that the file should match.
    pub(super) patterns: Vec<(&'static str, String)>,
    pub(super) solution: Solution,
}

#[derive(Clone, Default)]
pub(super) enum Solution {
    #[default]
    Unstated,
    None,
    /// A path from the package's folder.
    At(String),
}

/// What a folder passes on to all that is in it.
#[derive(Clone, Default)]
pub(super) struct Inherited {
    solution: Solution,
    pub(super) salt: String,
    retries: u32,
}

pub(super) fn is_case(node: &Node) -> bool {
    let mut keys = CASE_KEYS.iter().chain(&EXTENSIONS);
    !node.is_map() || keys.any(|key| node.get(key).is_some())
}

pub(super) fn texts(list: &Node) -> Result<Vec<String>, Mistake> {
    list.items()
        .into_iter()
        .map(|item| item.text().map(String::from))
        .collect()
}

/// The values of `{count}`, if the case has that key.
pub(super) fn counts(case: &Node) -> Result<Option<Vec<i64>>, Mistake> {
    let Some(count) = case.get("count").filter(|count| !count.is_null()) else {
        return Ok(None);
    };
    let parse = || {
        let values: Vec<i64> = if count.is_list() {
            texts(count)
                .ok()?
                .iter()
                .map(|text| text.parse().ok())
                .collect::<Option<_>>()?
        } else {
            let text = count.text().ok()?;
            let (first, last) = text.split_once("..=").unwrap_or(("1", text));
            (first.parse().ok()?..=last.parse().ok()?)
                .take(MAX_COUNT as usize + 1)
                .collect()
        };
        let distinct = HashSet::<_>::from_iter(&values).len();
        (distinct == values.len() && (1..=MAX_COUNT).contains(&(distinct as i64))).then_some(values)
    };
    let expected =
        format!("`count` must give 1 to {MAX_COUNT} different numbers, as 3, [2, 5] or -1..=4 do");
    parse().map(Some).ok_or_else(|| count.mistake(expected))
}

/// The keys of `map` that are not `known`, and that a case or folder cannot inherit.
pub(super) fn unknown_keys<'a>(map: &'a Node, known: &[&str]) -> Result<Vec<&'a Node>, Mistake> {
    let known = [known, &INHERITED_KEYS, &IGNORED_KEYS].concat();
    let keys = map.entries()?.iter().map(|(key, _)| &**key);
    Ok(keys
        .filter(|key| !key.key().is_ok_and(|key| known.contains(&key)))
        .collect())
}

pub(super) fn refusal(key: &Node) -> Mistake {
    key.mistake(format!(
        "gradebench does not know the key `{}` here",
        key.key().unwrap_or_default()
    ))
}

impl Inherited {
    pub(super) fn under(&self, node: &Node) -> Result<Self, Mistake> {
        let mut own = self.clone();
        if let Some(solution) = node.get("solution") {
            let path = solution.key()?.trim();
            own.solution = match path.strip_prefix('/') {
                _ if path.is_empty() => Solution::None,
                Some(path) if !path.contains(' ') => Solution::At(path.to_owned()),
                _ => {
                    return Err(solution.mistake(
                        "expected a path such as /submissions/accepted/a.py, without arguments",
                    ));
                }
            };
        }
        if let Some(salt) = node.get("random_salt").filter(|salt| !salt.is_null()) {
            salt.text()?.clone_into(&mut own.salt);
        }
        if let Some(retries) = node.get("retries") {
            let count = retries
                .text()?
                .parse()
                .ok()
                .filter(|count| (1..=10_000).contains(count));
            own.retries =
                count.ok_or_else(|| retries.mistake("`retries` must be from 1 to 10000"))?;
        }
        Ok(own)
    }
}

impl CaseRule {
    pub(super) fn read(
        name: String,
        (key, node): (&Node, &Node),
        count: Option<i64>,
        inherited: &Inherited,
        constants: &Constants,
    ) -> Result<Self, Mistake> {
        let stated = |key| node.get(key).filter(|value| !value.is_null());
        let text = |key| stated(key).map(Node::text).transpose();
        let (command, copy) = match node.is_map() || node.is_null() {
            true => (text("generate")?, text("copy")?),
            false => match node.text()?.strip_suffix(".in") {
                Some(path) => (None, Some(path)),
                None => (Some(node.text()?), None),
            },
        };
        let command = command.map(|command| {
            let command = with_constants(command.into(), constants)?;
            Command::new(&String::from_utf8_lossy(&command), &inherited.salt, count)
        });
        let mut case = Self {
            name,
            line: key.line,
            command: command
                .transpose()
                .map_err(|message| key.mistake(message))?,
            retries: inherited.retries.max(1),
            copy: copy.map(String::from),
            texts: Vec::new(),
            links: Vec::new(),
            patterns: Vec::new(),
            solution: inherited.solution.clone(),
        };
        for (extension, value) in EXTENSIONS
            .into_iter()
            .filter_map(|it| Some((it, stated(it)?)))
        {
            if extension == "yaml" && value.is_map() {
                case.texts.push((extension, value.to_yaml()));
            } else if let Some(link) = value.get("link").filter(|_| extension.contains('.')) {
                case.links.push((extension, link.text()?.to_owned()));
            } else {
                let text = value.text()?;
                let end = if text.is_empty() || text.ends_with('\n') {
                    ""
                } else {
                    "\n"
                };
                case.texts.push((extension, format!("{text}{end}")));
            }
        }
        if let Some(patterns) = stated("match") {
            if patterns.is_map()
                && let Some(unknown) = unknown_keys(patterns, &["in", "ans"])?.first()
            {
                return Err(refusal(unknown));
            }
            let of_input = if patterns.is_map() {
                patterns.get("in")
            } else {
                Some(patterns)
            };
            for (extension, list) in [("in", of_input), ("ans", patterns.get("ans"))] {
                let list = list.map(texts).transpose()?.unwrap_or_default();
                case.patterns
                    .extend(list.into_iter().map(|pattern| (extension, pattern)));
            }
        }
        Ok(case)
    }
}
