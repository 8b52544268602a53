//! Reads the names that Java ties to a file: it must be named after its public class, and is
//! started by the name of the class with `main`. Files that are handed in are often renamed.

/// What a source file declares.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Declared {
    /// With a dot after it, unless it is empty.
    package: String,
    pub public_class: Option<String>,
    /// The classes that have a `main`, a nested one as `Outer$Inner`.
    mains: Vec<String>,
}

impl Declared {
    /// The class to start, with its package, in a file called `stem`; or why that is not clear.
    pub fn main_class(&self, stem: &str) -> Result<Option<String>, String> {
        let usual = self
            .public_class
            .as_deref()
            .into_iter()
            .chain([stem, "Main"]);
        let mut usual = usual.filter(|name| self.mains.iter().any(|main| main == name));
        let class = match (usual.next(), &self.mains[..]) {
            (Some(class), _) => class,
            (None, []) => return Ok(None),
            (None, [only]) => only,
            (None, [first, second, ..]) => {
                return Err(format!(
                    "both {first} and {second} have a `main`: make one of the classes public"
                ));
            }
        };
        Ok(Some(format!("{}{class}", self.package)))
    }
}

pub(super) fn declared(source: &str) -> Declared {
    let tokens = tokens(source);
    let mut declared = Declared::default();
    let mut public = false;
    // For each open bracket, the class that it opens, if any.
    let mut scopes: Vec<Option<&str>> = Vec::new();
    // The class whose header is being read, and how deep it lies.
    let mut opening = None;
    for start in 0..tokens.len() {
        match tokens[start..] {
            ["package", ref rest @ ..] if start == 0 => {
                let name = rest.iter().copied().take_while(|&token| token != ";");
                declared.package = name.chain(["."]).collect();
            }
            ["public", ..] if scopes.is_empty() => public = true,
            ["class" | "interface" | "enum" | "record", name, ..]
                if name.starts_with(is_in_name) && name != "instanceof" =>
            {
                opening = Some((name, scopes.len()));
                if std::mem::take(&mut public) {
                    declared.public_class = Some(name.into());
                }
            }
            ["void", "main", "(", ..] if !scopes.is_empty() => {
                // A class inside a method cannot be started.
                let path: Option<Vec<_>> = scopes.iter().copied().collect();
                let class = path.map(|path| path.join("$"));
                let is_new = |class: &String| declared.mains.last() != Some(class);
                declared.mains.extend(class.filter(is_new));
            }
            ["{", ..] => {
                let class = opening.take_if(|(_, depth)| *depth == scopes.len());
                scopes.push(class.map(|(name, _)| name));
            }
            ["(", ..] => scopes.push(None),
            ["}" | ")", ..] => drop(scopes.pop()),
            _ => {}
        }
    }
    declared
}

/// Outside comments and literals, whatever is not ASCII can only be part of a name.
fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$') || !character.is_ascii()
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
    use proptest::prelude::*;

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
            declared.main_class("x").unwrap().as_deref(),
            Some("edu.school.Solver$Inner")
        );
    }

    #[test]
    fn the_public_class_is_preferred() {
        let source = "class Test { static void main(String[] a) {} } public class A { static void main(String[] a) {} }";
        assert_eq!(declared(source).main_class("Test"), Ok(Some("A".into())));
        assert!(
            declared(&source.replace("public", ""))
                .main_class("x")
                .is_err()
        );
    }

    /// What may stand between any two tokens.
    const GAPS: &[&str] = &[
        " ",
        "\r\n",
        " /* public class X { \" */ ",
        " // void main( } '\n",
    ];
    /// Members that look like more than they are.
    const MEMBERS: &[&str] = &[
        r#"String~s~=~"}\"class X{\\"~;"#,
        r#"char~a~=~'"'~,~b~=~'\''~,~c~=~'{'~;"#,
        "String~t~=~\"\"\"\n\"void main(\" }\"\"\"~;",
        "boolean~k~=~X~.~class~instanceof~Object~;",
        "void~f~(~)~{~new~X~(~)~{~void~main~(~)~{~}~}~;~}",
        "public~record~R~(~@~A~(~{~1~}~)~int~x~)~{~}",
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_finds_the_names_that_a_source_was_made_from(
            names in prop::collection::btree_set("[A-ZÖ€][a-zß0-9_\u{301}]{0,4}", 1..4),
            (public, main) in (0..4_usize, 0..4_usize),
            (nested, packaged) in any::<(bool, bool)>(),
            members in prop::sample::subsequence(MEMBERS, 0..MEMBERS.len()),
            gaps in prop::collection::vec(prop::sample::select(GAPS), 1..9),
        ) {
            let names = Vec::from_iter(names);
            let mut source = String::from(if packaged { "~package~a~.~b~;~" } else { "" });
            for (at, name) in names.iter().enumerate() {
                let entry = match (at == main, nested) {
                    (false, _) => "",
                    (true, false) => "static~void~main~(~String~[~]~a~)~{~}",
                    (true, true) => "static~class~In~{~static~void~main~(~)~{~}~}",
                };
                let access = if at == public { "public" } else { "final" };
                source += &format!("{access}~class~{name}~{{~{}~{entry}~}}~", members.join("~"));
            }
            let parts = source.split('~').zip(gaps.iter().cycle());
            let declared = declared(&String::from_iter(parts.flat_map(|(part, gap)| [part, gap])));
            prop_assert_eq!(declared.public_class.as_ref(), names.get(public));
            let (before, after) = (if packaged { "a.b." } else { "" }, if nested { "$In" } else { "" });
            let expected = names.get(main).map(|name| format!("{before}{name}{after}"));
            prop_assert_eq!(declared.main_class("file"), Ok(expected));
        }

        #[test]
        fn any_text_can_be_scanned(source in "(class |void main|[(){}\"'\\\\/*é \n]){0,30}") {
            let found = declared(&source).mains.len();
            prop_assert!(found <= source.matches("void main").count());
        }
    }
}
