//! Placeholders in commands: in `problem.toml`, in the table of languages, and for `--vary`.

use std::ffi::OsString;

/// One argument of a command, as text and placeholders.
///
/// `{name}` is a placeholder. `{{name}}` is the text `{name}`, and `${name}` stays as it is.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Template(Vec<Piece>);

#[derive(Debug, Clone, PartialEq)]
enum Piece {
    Text(String),
    Placeholder(String),
}

impl Template {
    pub(crate) fn parse(text: &str) -> Self {
        Self::parse_where(text, |_, before| !before.ends_with('$'))
    }

    /// As [`Self::parse`], but `is_placeholder`, given a name and the text before it, decides.
    pub(crate) fn parse_where(text: &str, is_placeholder: impl Fn(&str, &str) -> bool) -> Self {
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('{') {
            let escaped = after
                .strip_prefix('{')
                .and_then(|inner| name_before(inner, "}}"));
            let named = name_before(after, "}").filter(|(name, _)| is_placeholder(name, before));
            pieces.push(Piece::Text(before.to_owned()));
            let piece;
            (piece, rest) = match (escaped, named) {
                (Some((name, rest)), _) => (Piece::Text(format!("{{{name}}}")), rest),
                (_, Some((name, rest))) => (Piece::Placeholder(name.to_owned()), rest),
                _ => (Piece::Text("{".to_owned()), after),
            };
            pieces.push(piece);
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Self(pieces)
    }

    pub(crate) fn placeholders(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Placeholder(name) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }

    pub(crate) fn has_braces(&self) -> bool {
        self.0.len() > 1
    }

    /// The text with each placeholder's value. One that has none stays as it is written.
    pub(crate) fn fill<'a>(&self, value: impl Fn(&str) -> Option<&'a str>) -> String {
        let pieces = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Placeholder(name) => {
                value(name).map_or_else(|| format!("{{{name}}}"), String::from)
            }
        });
        pieces.collect()
    }

    /// The argument once for each combination of its placeholders' values.
    pub(crate) fn expand(&self, values: impl Fn(&str) -> Vec<OsString>) -> Vec<OsString> {
        self.0.iter().fold(vec![OsString::new()], |starts, piece| {
            let ends = match piece {
                Piece::Text(text) => vec![text.into()],
                Piece::Placeholder(name) => values(name),
            };
            let joined = starts.iter().flat_map(|start| {
                ends.iter()
                    .map(move |end| OsString::from_iter([start.as_os_str(), end]))
            });
            joined.collect()
        })
    }
}

/// The name that `text` starts with and what follows `close`, if that comes right after the name.
fn name_before<'a>(text: &'a str, close: &str) -> Option<(&'a str, &'a str)> {
    let rest =
        text.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_-".contains(letter));
    let name = &text[..text.len() - rest.len()];
    let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    Some((name, rest.strip_prefix(close).filter(|_| is_name)?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_name_in_single_braces_is_replaced() {
        let fill = |text| {
            Template::parse(text).fill(|name| Some(if name == "n" { "{seed}" } else { "7" }))
        };
        assert_eq!(fill("--n={n},{seed}"), "--n={seed},7");
        assert_eq!(
            fill("{{n}} ${n} {} {1,2} {{seed} }"),
            "{n} ${n} {} {1,2} {7 }"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_agrees_with_a_regular_expression(text in "([{}$a1 é]|\\{a\\}|\\{\\{a\\}\\}){0,12}") {
            let name = "[aé][a1é]*";
            let oracle = regex::Regex::new(&format!(r"\{{(\{{{name}\}})\}}|(\$)?\{{({name})\}}")).unwrap();
            let expected = oracle.replace_all(&text, |found: &regex::Captures<'_>| {
                match (found.get(1), found.get(2)) {
                    (Some(escaped), _) => escaped.as_str().to_owned(),
                    (_, Some(_)) => found[0].to_owned(),
                    _ => "#".to_owned(),
                }
            });
            let template = Template::parse(&text);
            prop_assert_eq!(template.fill(|_| Some("#")), &*expected);
            prop_assert_eq!(template.expand(|_| vec!["#".into()]), [OsString::from(&*expected)]);
        }
    }
}
