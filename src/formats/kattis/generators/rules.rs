//! What `generators.yaml` asks for: its folders, the name of each case, and what is included where.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::case::{
    CASE_KEYS, CaseRule, EXTENSIONS, Inherited, counts, is_case, refusal, texts, unknown_keys,
};
use super::tree::{Mistake, Node};
use crate::formats::yaml::Constants;

const SETTINGS_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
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
            let case = CaseRule::read(
                name,
                (key, node),
                counts.as_ref().map(|_| value),
                &inherited,
                self.constants,
            )?;
            self.rules.cases.push(case);
            let rules = self.keys.entry(key.key()?.to_owned()).or_default();
            rules.push(Some(Included(place..place + 1, 0..0)));
        }
        Ok(())
    }
}
