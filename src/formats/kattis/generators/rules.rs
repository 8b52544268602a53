//! What `generators.yaml` asks for: the name of each case, and where its files come from.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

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
const CASE_KEYS: [&str; 4] = ["copy", "generate", "count", "match"];
const SETTINGS_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
const INHERITED_KEYS: [&str; 3] = ["solution", "random_salt", "retries"];
/// These change no input or answer. All but the first are from earlier versions of BAPCtools.
const IGNORED_KEYS: [&str; 5] = [
    "version",
    "type",
    "visualizer",
    "parallel",
    "gitignore_generated",
];
/// The folders of `data`, in the order in which their cases are numbered.
const ROOT_FOLDERS: [&str; 12] = [
    "sample",
    "secret",
    "invalid_output",
    "invalid_outputs",
    "invalid_answer",
    "invalid_answers",
    "invalid_input",
    "invalid_inputs",
    "valid_output",
    "valid_outputs",
    "testing_tool_test",
    "fuzz",
];
const MAX_COUNT: i64 = 100;
const MAX_CASES: usize = 100_000;

#[derive(Default)]
pub(super) struct Rules {
    pub(super) cases: Vec<CaseRule>,
    /// Further names for cases, by their place in `cases`.
    pub(super) includes: Vec<(String, usize)>,
    /// The groups' settings files, by their path from `data`.
    pub(super) settings: Vec<(String, String)>,
    /// The generators that are made of several files, the first of which is the entry point.
    pub(super) generators: BTreeMap<String, Vec<String>>,
    /// Whether any case has a `random_salt`.
    pub(super) is_salted: bool,
    /// Whether the cases of `secret` are a list.
    pub(super) is_numbered: bool,
    /// The unknown keys at the top, where they may be there only to hold anchors.
    pub(super) unknown_keys: Vec<String>,
}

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
struct Inherited {
    solution: Solution,
    salt: String,
    retries: u32,
}

/// What an `include` of some key brings in, as places in `cases` and in `includes`.
struct Included(Range<usize>, Range<usize>);

struct Reader<'a> {
    rules: Rules,
    constants: &'a Constants,
    /// Numbered cases are counted through the whole file, and padded to one width.
    numbered: usize,
    width: usize,
    /// The rules that each key stands for. None for a folder whose end has not come yet.
    keys: HashMap<String, Vec<Option<Included>>>,
    /// The case that has each name.
    names: HashMap<String, usize>,
}

impl Rules {
    pub(super) fn read(root: &Node, constants: &Constants) -> Result<Self, Mistake> {
        if is_case(root) && !root.is_null() || root.get("data").is_some_and(Node::is_list) {
            return Err(root.mistake("expected a map whose `data` is a map of folders"));
        }
        let mut reader = Reader {
            rules: Self::default(),
            constants,
            numbered: 0,
            width: count_numbered(root)?.to_string().len(),
            keys: HashMap::new(),
            names: HashMap::new(),
        };
        for (name, files) in root.get("generators").map_or(Ok(&[][..]), Node::entries)? {
            let files = texts(files)?;
            reader
                .rules
                .generators
                .insert(name.text()?.to_owned(), files);
        }
        reader.folder("", root, &Inherited::default())?;
        Ok(reader.rules)
    }
}

fn is_case(node: &Node) -> bool {
    let mut keys = CASE_KEYS.iter().chain(&EXTENSIONS);
    !node.is_map() || keys.any(|key| node.get(key).is_some())
}

fn texts(list: &Node) -> Result<Vec<String>, Mistake> {
    list.items()
        .into_iter()
        .map(|item| item.text().map(String::from))
        .collect()
}

fn count_numbered(folder: &Node) -> Result<usize, Mistake> {
    let mut total = 0;
    let Some(data) = folder.get("data") else {
        return Ok(0);
    };
    for map in data.items() {
        for (_, child) in map.entries()? {
            total += match is_case(child) {
                true if data.is_list() => counts(child)?.map_or(1, |counts| counts.len()),
                true => 0,
                false => count_numbered(child)?,
            };
        }
    }
    Ok(total)
}

/// The values of `{count}`, if the case has that key.
fn counts(case: &Node) -> Result<Option<Vec<i64>>, Mistake> {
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

/// `name` in the folder `parent`.
fn path(parent: &str, name: &str, key: &Node) -> Result<String, Mistake> {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    let is_name = name.starts_with(|first| !".-".contains(first)) && name.chars().all(is_allowed);
    if !is_name || name == "test_group" || name.ends_with(".in") {
        return Err(key.mistake(format!("`{name}` is no name for a case or a folder")));
    }
    Ok(format!("{parent}/{name}")
        .trim_start_matches('/')
        .to_owned())
}

fn numbered(number: usize, width: usize, key: &str) -> String {
    let dash = if key.is_empty() { "" } else { "-" };
    format!("{number:0width$}{dash}{key}")
}

/// The keys of `map` that are not `known`, and that a case or folder cannot inherit.
fn unknown_keys<'a>(map: &'a Node, known: &[&str]) -> Result<Vec<&'a Node>, Mistake> {
    let known = [known, &INHERITED_KEYS, &IGNORED_KEYS].concat();
    let keys = map.entries()?.iter().map(|(key, _)| &**key);
    Ok(keys
        .filter(|key| !key.key().is_ok_and(|key| known.contains(&key)))
        .collect())
}

fn refusal(key: &Node) -> Mistake {
    key.mistake(format!(
        "gradebench does not know the key `{}` here",
        key.key().unwrap_or_default()
    ))
}

impl Inherited {
    fn under(&self, node: &Node) -> Result<Self, Mistake> {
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

impl Reader<'_> {
    fn folder(&mut self, name: &str, node: &Node, above: &Inherited) -> Result<(), Mistake> {
        let inherited = above.under(node)?;
        for key in unknown_keys(node, &[&SETTINGS_FILES[..], &["data", "include"]].concat())? {
            match key.key()? {
                "generators" if name.is_empty() => {}
                key if name.is_empty() => self.rules.unknown_keys.push(key.to_owned()),
                _ => return Err(refusal(key)),
            }
        }
        for file in SETTINGS_FILES {
            if let Some(settings) = node.get(file)
                && !settings.entries()?.is_empty()
            {
                let path = format!("{name}/{file}").trim_start_matches('/').to_owned();
                self.rules.settings.push((path, settings.to_yaml()));
            }
        }
        // Only what comes before the folder can be included in it.
        let mut included = Vec::new();
        for key in node.get("include").map(Node::items).unwrap_or_default() {
            included.extend(self.included(key)?.into_iter().map(|case| (key, case)));
        }
        if let Some(data) = node.get("data") {
            self.rules.is_numbered |= name == "secret" && data.is_list();
            self.children(name, data, &inherited)?;
        }
        for (key, case) in included {
            let own_name = self.rules.cases[case]
                .name
                .rsplit('/')
                .next()
                .unwrap_or_default();
            let new_name = path(name, own_name, key)?;
            if self.claim(&new_name, case, key)? {
                self.rules.includes.push((new_name, case));
            }
        }
        Ok(())
    }

    fn included(&self, key: &Node) -> Result<Vec<usize>, Mistake> {
        let name = key.text()?;
        match self.keys.get(name).map(Vec::as_slice) {
            Some([Some(Included(cases, includes))]) => {
                let includes = self.rules.includes[includes.clone()].iter();
                Ok(cases
                    .clone()
                    .chain(includes.map(|&(_, case)| case))
                    .collect())
            }
            Some([None]) => Err(key.mistake(format!("`{name}` is included in itself"))),
            Some(_) => Err(key.mistake(format!("`{name}` is the key of several cases or folders"))),
            None => Err(key.mistake(format!("no earlier case or folder has the key `{name}`"))),
        }
    }

    /// Gives `name` to a case, and says whether it was not that one's already.
    fn claim(&mut self, name: &str, case: usize, key: &Node) -> Result<bool, Mistake> {
        match self.names.insert(name.to_owned(), case) {
            _ if self.names.len() > MAX_CASES => {
                Err(key.mistake(format!("there are more than {MAX_CASES} cases")))
            }
            Some(other) if other != case => Err(key.mistake(format!("two cases are named {name}"))),
            other => Ok(other.is_none()),
        }
    }

    fn children(
        &mut self,
        parent: &str,
        data: &Node,
        inherited: &Inherited,
    ) -> Result<(), Mistake> {
        let mut children = Vec::new();
        for map in data.items() {
            if data.is_list() && map.entries()?.len() != 1 {
                return Err(map.mistake(
                    "a numbered case or folder has one key; indent its own keys further",
                ));
            }
            for (key, child) in map.entries()? {
                let place = ROOT_FOLDERS
                    .iter()
                    .position(|name| key.key().is_ok_and(|key| key == *name));
                if parent.is_empty() && place.is_none() {
                    return Err(refusal(key));
                }
                children.push((place.filter(|_| parent.is_empty()), key.key()?, key, child));
            }
        }
        if !data.is_list() {
            children.sort_by_key(|&(place, text, ..)| (place, text));
        }
        let folders = children
            .iter()
            .filter(|(.., child)| !is_case(child))
            .count();
        let mut folder_number = 0;
        for (_, text, key, child) in children {
            if is_case(child) && !(parent.is_empty() && child.is_null()) {
                self.cases(parent, (key, child), data.is_list(), inherited)?;
                continue;
            }
            folder_number += 1;
            let name = match data.is_list() {
                true => numbered(folder_number, folders.to_string().len(), text),
                false => text.to_owned(),
            };
            let rules = self.keys.entry(text.to_owned()).or_default();
            let place = rules.len();
            rules.push(None);
            let (cases, includes) = (self.rules.cases.len(), self.rules.includes.len());
            self.folder(&path(parent, &name, key)?, child, inherited)?;
            let held = Included(
                cases..self.rules.cases.len(),
                includes..self.rules.includes.len(),
            );
            self.keys.entry(text.to_owned()).or_default()[place] = Some(held);
        }
        Ok(())
    }

    /// One case, or as many as its `count`.
    fn cases(
        &mut self,
        parent: &str,
        (key, node): (&Node, &Node),
        is_numbered: bool,
        above: &Inherited,
    ) -> Result<(), Mistake> {
        if node.is_map()
            && let Some(unknown) =
                unknown_keys(node, &[&CASE_KEYS[..], &EXTENSIONS].concat())?.first()
        {
            return Err(refusal(unknown));
        }
        let inherited = above.under(node)?;
        self.rules.is_salted |= !inherited.salt.is_empty();
        let counts = counts(node)?;
        let values = counts.clone().unwrap_or(vec![1]);
        let span = values
            .iter()
            .max()
            .zip(values.iter().min())
            .map(|(most, least)| most.abs_diff(*least));
        let digits = values.iter().map(|value| value.to_string().len()).max();
        let padding = digits
            .filter(|_| span == Some(values.len() as u64 - 1))
            .unwrap_or(0);
        for value in values {
            let mut name = key.key()?.to_owned();
            if is_numbered {
                self.numbered += 1;
                name = numbered(self.numbered, self.width, &name);
            }
            if counts.is_some() {
                name += &format!("-{value:0padding$}");
            }
            let (name, place) = (path(parent, &name, key)?, self.rules.cases.len());
            self.claim(&name, place, key)?;
            let case = self.case(
                name,
                (key, node),
                counts.as_ref().map(|_| value),
                &inherited,
            )?;
            self.rules.cases.push(case);
            let rules = self.keys.entry(key.key()?.to_owned()).or_default();
            rules.push(Some(Included(place..place + 1, 0..0)));
        }
        Ok(())
    }

    fn case(
        &self,
        name: String,
        (key, node): (&Node, &Node),
        count: Option<i64>,
        inherited: &Inherited,
    ) -> Result<CaseRule, Mistake> {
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
            let command = with_constants(command.into(), self.constants)?;
            Command::new(&String::from_utf8_lossy(&command), &inherited.salt, count)
        });
        let mut case = CaseRule {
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
