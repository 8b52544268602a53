//! A YAML document as a tree that remembers lines and styles. `generators.yaml` needs both: its
//! keys are names of the user's choosing, and some of its parts are written out again as files.

use std::collections::HashMap;
use std::rc::Rc;

use serde_saphyr::granit_parser::{Event, Marker, Parser, ScalarKind, StructureStyle};

/// A key of a map, and its value.
type Entry = (Rc<Node>, Rc<Node>);

const MAX_DEPTH: usize = 64;
/// With every alias spelt out.
const MAX_BYTES: usize = 64 << 20;
/// What a node counts for besides its text.
const NODE_BYTES: usize = 64;
const MAX_COMMENTED_LINE: usize = 1024;

/// A mistake, and its line.
pub(super) struct Mistake(pub(super) usize, pub(super) String);

pub(super) struct Node {
    pub(super) line: usize,
    kind: Kind,
    is_flow: bool,
    bytes: usize,
    depth: usize,
    comments: Comments,
}

/// What stands between a value and the next entry.
#[derive(Default)]
struct Comments {
    /// The comment on the value's last line, and its column.
    beside: Option<(usize, String)>,
    /// The blank lines and comments after that line.
    below: String,
}

fn is_comment(text: &str) -> bool {
    text.trim().is_empty() || text.trim().starts_with('#')
}

fn leading_comments<'a>(lines: impl Iterator<Item = &'a &'a str>) -> String {
    let comments = lines.take_while(|line| is_comment(line));
    comments.map(|line| format!("{line}\n")).collect()
}

impl Comments {
    /// Those of a literal `block` whose text starts on `line` of the document's `lines`.
    fn below_block(block: &str, line: usize, lines: &[&str]) -> Self {
        Self {
            beside: None,
            below: leading_comments(
                lines
                    .iter()
                    .skip(line.saturating_sub(1) + block.lines().count()),
            ),
        }
    }

    /// Those of a value that ends at `end` in the document's `lines`.
    fn at(end: Marker, lines: &[&str]) -> Self {
        let mut lines = lines.iter().skip(end.line().saturating_sub(1));
        let line = lines.next().copied().unwrap_or_default();
        // Only a line's last value can have a comment, and a long line may hold very many.
        if line.len() > MAX_COMMENTED_LINE {
            return Self::default();
        }
        let rest = String::from_iter(line.chars().skip(end.col()));
        if !is_comment(&rest) {
            return Self::default();
        }
        Self {
            beside: rest
                .find('#')
                .map(|at| (end.col() + at, rest[at..].to_owned())),
            below: leading_comments(lines),
        }
    }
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
    let lines = Vec::from_iter(text.lines());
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
                let comments = ended.is_flow.then(|| Comments::at(span.end, &lines));
                (
                    ended.close(
                        matches!(event, Event::MappingEnd { .. }),
                        comments.unwrap_or_default(),
                    )?,
                    anchor,
                )
            }
            Event::Scalar {
                value,
                style,
                anchor_id,
                ..
            } => {
                let comments = match style.kind() {
                    ScalarKind::Literal => Comments::below_block(&value, line, &lines),
                    _ => Comments::at(span.end, &lines),
                };
                let node = Node {
                    line,
                    bytes: NODE_BYTES + value.len() + comments.below.len(),
                    comments,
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
    fn close(self, is_map: bool, comments: Comments) -> Result<Rc<Node>, Mistake> {
        let bytes = NODE_BYTES
            + comments.below.len()
            + self.items.iter().map(|item| item.bytes).sum::<usize>();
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
            comments,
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

    /// As a file of its own, laid out as BAPCtools does it.
    pub(super) fn to_yaml(&self) -> String {
        let mut text = String::new();
        self.write(&mut text, 0, true);
        text
    }

    /// Continues `text`, which is empty or ends in a key's colon or an item's dash. The node's own
    /// entries are indented by `indent`. `is_last` tells whether no entry follows it.
    fn write(&self, text: &mut String, indent: usize, is_last: bool) {
        let pad = " ".repeat(indent);
        let start_entry = |text: &mut String| match text.chars().next_back() {
            Some('-') => text.push(' '),
            Some(':') => *text += &format!("\n{pad}"),
            _ => *text += &pad,
        };
        match &self.kind {
            Kind::Map(entries) if !self.is_flow => {
                for (number, (key, value)) in (1..).zip(entries) {
                    start_entry(text);
                    *text += &format!("{}:", key.flow());
                    value.write(text, indent + 2, is_last && number == entries.len());
                }
            }
            Kind::List(items) if !self.is_flow => {
                for (number, item) in (1..).zip(items) {
                    start_entry(text);
                    text.push('-');
                    item.write(text, indent + 2, is_last && number == items.len());
                }
            }
            Kind::Scalar(literal, ScalarKind::Literal)
                if literal.strip_suffix('\n') == Some(literal.trim()) =>
            {
                *text += " |\n";
                for line in literal.lines() {
                    *text += &format!("{}{line}\n", if line.is_empty() { "" } else { &pad });
                }
                *text += &self.comments.below;
            }
            _ if self.is_null() => text.push('\n'),
            _ => self.write_line(text, is_last),
        }
    }

    /// Ends the last line of `text` with this value and its comments, which keep their columns.
    fn write_line(&self, text: &mut String, is_last: bool) {
        let Comments { beside, below } = &self.comments;
        *text += if text.is_empty() { "" } else { " " };
        *text += &self.flow();
        if let Some((column, comment)) = beside {
            let width = text.chars().rev().take_while(|&it| it != '\n').count();
            *text += &" ".repeat(column.saturating_sub(width).max(1));
            *text += comment;
        }
        text.push('\n');
        // BAPCtools gives the lines below a bare `]` or `}` to the next entry.
        if !(self.is_flow && is_last && beside.is_none()) {
            *text += below;
        }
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
