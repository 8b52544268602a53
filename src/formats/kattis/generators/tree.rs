//! A YAML document as a tree that remembers lines and styles. `generators.yaml` needs both: its
//! keys are names of the user's choosing, and some of its parts are written out again as files.

use std::collections::HashMap;
use std::rc::Rc;

use serde_saphyr::granit_parser::{Event, Parser, ScalarKind, StructureStyle};

/// A key of a map, and its value.
type Entry = (Rc<Node>, Rc<Node>);

const MAX_DEPTH: usize = 64;
/// With every alias spelt out.
const MAX_BYTES: usize = 64 << 20;
/// What a node counts for besides its text.
const NODE_BYTES: usize = 64;

/// A mistake, and its line.
pub(super) struct Mistake(pub(super) usize, pub(super) String);

pub(super) struct Node {
    pub(super) line: usize,
    kind: Kind,
    is_flow: bool,
    bytes: usize,
    depth: usize,
}

enum Kind {
    Scalar(String, ScalarKind),
    List(Vec<Rc<Node>>),
    Map(Vec<(Rc<Node>, Rc<Node>)>),
}

/// A list or map whose end has not come yet.
struct Open {
    line: usize,
    is_flow: bool,
    anchor: usize,
    items: Vec<Rc<Node>>,
}

/// None for a text without a document.
pub(super) fn parse(text: &str) -> Result<Option<Rc<Node>>, Mistake> {
    let (mut open, mut anchors) = (Vec::<Open>::new(), HashMap::new());
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|error| Mistake(error.marker().line(), error.info().to_string()))?;
        let line = span.start.line();
        let (node, anchor) = match event {
            Event::SequenceStart {
                style, anchor_id, ..
            }
            | Event::MappingStart {
                style, anchor_id, ..
            } => {
                open.push(Open {
                    line,
                    is_flow: style == StructureStyle::Flow,
                    anchor: anchor_id,
                    items: Vec::new(),
                });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(ended) = open.pop() else { continue };
                let anchor = ended.anchor;
                (
                    ended.close(matches!(event, Event::MappingEnd { .. }))?,
                    anchor,
                )
            }
            Event::Scalar {
                value,
                style,
                anchor_id,
                ..
            } => {
                let node = Node {
                    line,
                    bytes: NODE_BYTES + value.len(),
                    kind: Kind::Scalar(value.into_owned(), style.kind()),
                    is_flow: false,
                    depth: 0,
                };
                (Rc::new(node), anchor_id)
            }
            Event::Alias { anchor_id, .. } => match anchors.get(&anchor_id) {
                Some(node) => (Rc::clone(node), 0),
                None => return Err(Mistake(line, "an alias stands for what holds it".into())),
            },
            _ => continue,
        };
        anchors.insert(anchor, node.clone());
        match open.last_mut() {
            Some(parent) => parent.items.push(node),
            None => return Ok(Some(node)),
        }
    }
    Ok(None)
}

impl Open {
    fn close(self, is_map: bool) -> Result<Rc<Node>, Mistake> {
        let bytes = NODE_BYTES + self.items.iter().map(|item| item.bytes).sum::<usize>();
        let depth = 1 + self.items.iter().map(|item| item.depth).max().unwrap_or(0);
        if bytes > MAX_BYTES || depth > MAX_DEPTH {
            let limits = format!("over {} MiB or {MAX_DEPTH} levels deep", MAX_BYTES >> 20);
            return Err(Mistake(
                self.line,
                format!("with its aliases spelt out, it is {limits}"),
            ));
        }
        let kind = match is_map {
            true => Kind::Map(entries(&self.items)?),
            false => Kind::List(self.items),
        };
        Ok(Rc::new(Node {
            line: self.line,
            kind,
            is_flow: self.is_flow,
            bytes,
            depth,
        }))
    }
}

/// Pairs keys with values. The key `<<` merges in the entries of other maps.
fn entries(items: &[Rc<Node>]) -> Result<Vec<Entry>, Mistake> {
    let (mut own, mut merged, mut keys) =
        (Vec::new(), Vec::new(), std::collections::HashSet::new());
    for [key, value] in items.as_chunks().0 {
        if key.key()? == "<<" {
            for map in value.items() {
                merged.extend_from_slice(map.entries()?);
            }
        } else if keys.insert(key.key()?.to_owned()) {
            own.push((key.clone(), value.clone()));
        } else {
            return Err(key.mistake(format!("the key `{}` is repeated", key.key()?)));
        }
    }
    merged.retain(|(key, _)| key.key().is_ok_and(|key| keys.insert(key.to_owned())));
    Ok([own, merged].concat())
}

impl Node {
    pub(super) fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake(self.line, message.into())
    }

    pub(super) fn is_null(&self) -> bool {
        let nulls = ["", "~", "null", "Null", "NULL"];
        matches!(&self.kind, Kind::Scalar(text, ScalarKind::Plain) if nulls.contains(&&**text))
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.kind, Kind::List(_))
    }

    pub(super) fn is_map(&self) -> bool {
        matches!(self.kind, Kind::Map(_))
    }

    pub(super) fn text(&self) -> Result<&str, Mistake> {
        match &self.kind {
            Kind::Scalar(text, _) if !self.is_null() => Ok(text),
            _ => Err(self.mistake("expected a text")),
        }
    }

    /// As a map's key, where null is the empty text.
    pub(super) fn key(&self) -> Result<&str, Mistake> {
        if self.is_null() { Ok("") } else { self.text() }
    }

    /// A list's items. Null has none, and anything else is its own only one.
    pub(super) fn items(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::List(items) => items.iter().map(|item| &**item).collect(),
            _ if self.is_null() => Vec::new(),
            _ => vec![self],
        }
    }

    pub(super) fn entries(&self) -> Result<&[Entry], Mistake> {
        match &self.kind {
            Kind::Map(entries) => Ok(entries),
            _ if self.is_null() => Ok(&[]),
            _ => Err(self.mistake("expected a map")),
        }
    }

    pub(super) fn get(&self, wanted: &str) -> Option<&Self> {
        let mut entries = self.entries().ok()?.iter();
        let (_, value) = entries.find(|(key, _)| key.key().is_ok_and(|key| key == wanted))?;
        Some(value)
    }

    /// As a file of its own, laid out as BAPCtools does it, but without comments.
    pub(super) fn to_yaml(&self) -> String {
        self.block(0).trim_start().to_owned()
    }

    /// What follows a key's colon, where that key's own entries are indented by `indent`.
    fn block(&self, indent: usize) -> String {
        let pad = " ".repeat(indent);
        let lines: Vec<String> = match &self.kind {
            Kind::Map(entries) if !self.is_flow => (entries.iter())
                .map(|(key, value)| format!("{pad}{}:{}", key.flow(), value.block(indent + 2)))
                .collect(),
            Kind::List(items) if !self.is_flow => (items.iter())
                .map(|item| {
                    format!(
                        "{pad}- {}",
                        item.block(indent + 2).trim_start_matches([' ', '\n'])
                    )
                })
                .collect(),
            Kind::Scalar(text, ScalarKind::Literal)
                if text.strip_suffix('\n') == Some(text.trim()) =>
            {
                let lines = text.lines().map(|line| {
                    if line.is_empty() {
                        "\n".to_owned()
                    } else {
                        format!("{pad}{line}\n")
                    }
                });
                return format!(" |\n{}", String::from_iter(lines));
            }
            _ if self.is_null() => return "\n".to_owned(),
            _ => return format!(" {}\n", self.flow()),
        };
        format!("\n{}", lines.concat())
    }

    fn flow(&self) -> String {
        match &self.kind {
            Kind::Scalar(text, style) => match style {
                ScalarKind::Plain if !text.contains('\n') => text.clone(),
                ScalarKind::SingleQuoted if !text.contains('\n') => {
                    format!("'{}'", text.replace('\'', "''"))
                }
                _ => serde_json::Value::from(&**text).to_string(),
            },
            Kind::List(items) => format!(
                "[{}]",
                Vec::from_iter(items.iter().map(|it| it.flow())).join(", ")
            ),
            Kind::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|(key, value)| format!("{}: {}", key.flow(), value.flow()));
                format!("{{{}}}", Vec::from_iter(entries).join(", "))
            }
        }
    }
}
