//! Reads the names that Java ties to a file: it must be named after its public class, and is
//! started by the name of the class with `main`. Files that are handed in are often renamed.

/// What a source file declares at its top level.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Declared {
    pub public_class: Option<String>,
    /// With its package.
    pub main_class: Option<String>,
}

pub(super) fn declared(source: &str) -> Declared {
    let tokens = tokens(source);
    let mut declared = Declared::default();
    let mut package = String::new();
    let mut public = false;
    // For each open brace, the class that it opens, if any.
    let mut scopes: Vec<Option<&str>> = Vec::new();
    let mut opening = None;
    for start in 0..tokens.len() {
        match tokens[start..] {
            ["package", ref rest @ ..] => {
                package = rest
                    .iter()
                    .copied()
                    .take_while(|&token| token != ";")
                    .chain(["."])
                    .collect();
            }
            ["public", ..] if scopes.is_empty() => public = true,
            ["class" | "interface" | "enum" | "record", name, ..]
                if name.starts_with(is_in_name) =>
            {
                opening = Some(name);
                if std::mem::take(&mut public) {
                    declared.public_class = Some(name.into());
                }
            }
            ["void", "main", "(", ..] if !scopes.is_empty() => {
                let path: Vec<_> = scopes.iter().flatten().copied().collect();
                if declared.main_class.is_none() || declared.public_class == Some(path.join("$")) {
                    declared.main_class = Some(format!("{package}{}", path.join("$")));
                }
            }
            ["{", ..] => scopes.push(opening.take()),
            ["}", ..] => drop(scopes.pop()),
            _ => {}
        }
    }
    declared
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// Names and single signs, without comments and literals.
fn tokens(mut source: &str) -> Vec<&str> {
    const SKIPPED: [(&str, &str); 5] = [
        ("//", "\n"),
        ("/*", "*/"),
        ("\"\"\"", "\"\"\""),
        ("\"", "\""),
        ("'", "'"),
    ];
    let mut tokens = Vec::new();
    while let Some(first) = source.chars().next() {
        if let Some((open, close)) = SKIPPED.iter().find(|(open, _)| source.starts_with(open)) {
            let mut rest = source[open.len()..].chars();
            while !rest.as_str().is_empty() && !rest.as_str().starts_with(close) {
                if rest.next() == Some('\\') && first != '/' {
                    rest.next();
                }
            }
            source = rest.as_str().strip_prefix(close).unwrap_or_default();
            continue;
        }
        let name_length = source
            .find(|character| !is_in_name(character))
            .unwrap_or(source.len());
        let (token, rest) = source.split_at(name_length.max(first.len_utf8()));
        if !first.is_whitespace() {
            tokens.push(token);
        }
        source = rest;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_past_comments_literals_and_other_classes() {
        let source = r#"
            package edu.school; // public class Comment {
            /* class Other { void main( */
            class Reader { char brace = '{'; String text = "\"}"; Object kind = Reader.class; }
            public final class Solver {
                public static class Inner { public static void main(String[] args) {} }
            }"#;
        let declared = declared(source);
        assert_eq!(declared.public_class.as_deref(), Some("Solver"));
        assert_eq!(
            declared.main_class.as_deref(),
            Some("edu.school.Solver$Inner")
        );
    }

    #[test]
    fn the_public_class_is_preferred() {
        let source = "class Test { static void main(String[] a) {} } public class A { static void main(String[] a) {} }";
        assert_eq!(declared(source).main_class.as_deref(), Some("A"));
    }
}
