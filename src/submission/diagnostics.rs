//! Finds the first error in a compiler's output.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::plain;

/// How much of the output is kept.
const MAX_BYTES: usize = 4000;
/// How much of that may come before the first error, to say where it is.
const CONTEXT_BYTES: usize = 600;

/// The word that says what a line of output is. Quoted source is indented, and has none.
static SEVERITY: LazyLock<Regex> = LazyLock::new(|| {
    let label = r"(?:[A-Za-z]*Error|error|Fatal)(?:\[\w+\]| CS\d+)?:";
    let linker = "undefined reference|multiple definition";
    let mild = r"(?:[A-Za-z]*Warning|warning|[nN]ote)(?: CS\d+)?:";
    Regex::new(&format!(
        r"(?m)^(?:\S.*?[ :])??(?:(?<error>{label}|{linker})|{mild}).*"
    ))
    .unwrap()
});
/// Python says where before it says what.
static PLACE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"File "(.+)", line (\d+)"#).unwrap());

/// Why a submission does not build.
#[derive(Clone, Debug)]
pub(crate) struct CompileError {
    /// The first error, on one line.
    pub summary: String,
    /// The compiler's output: if that is long, from just before its first error.
    pub output: String,
}

/// Leaves out the lines of `source` that a compiler or a traceback quotes in `output`, with or
/// without a margin such as ` 12 | `.
pub(super) fn without_lines_of(source: &str, output: &str) -> String {
    let squeezed = |line: &str| String::from_iter(line.split_whitespace());
    let secret = HashSet::<_>::from_iter(source.lines().map(squeezed));
    let is_secret = |code: &str| !code.trim().is_empty() && secret.contains(&squeezed(code));
    let shown = output.split('\n').map(|line| {
        let unmarked = line.trim_start_matches(|it: char| it.is_ascii_digit() || " >".contains(it));
        let quoted = unmarked.strip_prefix('|').unwrap_or_default();
        match is_secret(line) || is_secret(quoted) {
            true => "    [a line of the teacher's file]",
            false => line,
        }
    });
    Vec::from_iter(shown).join("\n")
}

impl CompileError {
    pub(crate) fn new(output: &str) -> Self {
        let output = output.trim_end();
        let error = (SEVERITY.captures_iter(output)).find(|line| line.name("error").is_some());
        let (at, line) = match error.map(|line| line.get_match()) {
            Some(line) => (line.start(), line.as_str()),
            // Go puts the package's name first.
            None => (
                0,
                output
                    .lines()
                    .find(|line| !line.starts_with('#'))
                    .unwrap_or(output),
            ),
        };
        let place = PLACE.captures_iter(&output[..at]).last();
        let place = place.map_or(String::new(), |at| format!("{}:{}: ", &at[1], &at[2]));
        let mut start = 0;
        if output.len() > MAX_BYTES && at > CONTEXT_BYTES {
            let earliest = output.ceil_char_boundary(at - CONTEXT_BYTES);
            start = (output[earliest..at].find('\n')).map_or(at, |end| earliest + end + 1);
        }
        let end = output.floor_char_boundary(start + MAX_BYTES);
        let before = if start > 0 { "[...]\n" } else { "" };
        let after = if end < output.len() { "\n[...]" } else { "" };
        Self {
            summary: plain::brief(&(place + line), 300),
            output: [before, &output[start..end], after].concat(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_error_survives_any_number_of_warnings() {
        let warning = "a b.c:1:2: warning: unused 'error: é'\n    1 | puts(\"x: error: y\");\n";
        let errors = "a b.c:9:1: error: first\na b.c:10:1: error: second\n".repeat(200);
        let error = CompileError::new(&(warning.repeat(500) + &errors));
        assert_eq!(error.summary, "a b.c:9:1: error: first");
        assert!(error.output.contains(&error.summary) && error.output.len() < 4100);
    }

    #[test]
    fn each_compilers_error_is_found() {
        let outputs = [
            (
                "warning: unused\n --> a.rs\n",
                "error[E0425]: cannot find `x`",
            ),
            (
                "ld: a.o: in function `main':\n",
                "a.c:(.text+0x5): undefined reference to `f'",
            ),
            ("Note: A.java is old\n", "A.java:3: error: ';' expected"),
            (
                "a.cs(1,1): warning CS0168: unused\n",
                "a.cs(2,1): error CS1525: symbol",
            ),
            ("# command-line-arguments\n", "./a.go:3:1: undefined: x"),
            (
                "In file included from a.c:1:\n",
                "a.h:1:10: fatal error: b.h: No such file",
            ),
        ];
        for (before, error) in outputs {
            assert_eq!(
                CompileError::new(&format!("{before}{error}\nend")).summary,
                error
            );
        }
        let python = "  File \"a.py\", line 3\n    print(\n         ^\nSyntaxError: unclosed";
        assert_eq!(
            CompileError::new(python).summary,
            "a.py:3: SyntaxError: unclosed"
        );
    }
}
