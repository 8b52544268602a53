//! Keeping users' and solvers' text as text: in a terminal, a spreadsheet or a shell.

use std::borrow::Cow;

/// `text` without the carriage returns before its line feeds.
pub(crate) fn unix_line_ends(text: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    if !text.contains(&b'\r') {
        return text;
    }
    let mut clean = Vec::with_capacity(text.len());
    for &byte in text.iter() {
        while byte == b'\n' && clean.pop_if(|last| *last == b'\r').is_some() {}
        clean.push(byte);
    }
    clean.into()
}

/// `text` with its control characters spelt out, but for line ends.
pub(crate) fn lines(text: &str) -> Cow<'_, str> {
    spell_out(text, |letter| letter.is_control() && letter != '\n')
}

/// `text` with every control character spelt out.
pub(crate) fn line(text: &str) -> Cow<'_, str> {
    spell_out(text, char::is_control)
}

fn spell_out(text: &str, unsafe_letter: impl Fn(char) -> bool + Copy) -> Cow<'_, str> {
    // Nearly all text is printable ASCII, and this test of it is vectorised.
    let is_plain = text
        .bytes()
        .fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte));
    if is_plain || !text.contains(unsafe_letter) {
        return text.into();
    }
    let spell = |letter: char| match unsafe_letter(letter) {
        true => letter.escape_default().collect(),
        false => letter.to_string(),
    };
    text.chars().map(spell).collect()
}

/// `text` as one line of at most `most` characters and an ellipsis.
pub(crate) fn brief(text: &str, most: usize) -> String {
    if text.is_empty() {
        return String::new();
    }
    let words = text
        .split_whitespace()
        .flat_map(|word| " ".chars().chain(word.chars()));
    let mut letters = words.skip(1);
    let kept: String = letters.by_ref().take(most).collect();
    line(&kept).into_owned() + if letters.next().is_some() { "..." } else { "" }
}

/// Both ends of a long text, up to `kept` characters of each: a Java exception tells its cause
/// first, and a Python one last.
pub(crate) fn excerpt(text: &str, kept: usize) -> Cow<'_, str> {
    if text.len() <= kept {
        return text.into();
    }
    let starts = || text.char_indices().map(|(at, _)| at);
    match starts()
        .nth(kept)
        .zip(starts().nth_back(kept.saturating_sub(1)))
    {
        Some((head, tail)) if head < tail => {
            format!("{} [...] {}", &text[..head], &text[tail..]).into()
        }
        _ => text.into(),
    }
}

/// An excerpt of a program's standard error, as indented lines that each start with a line end.
pub(crate) fn quoted(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let text = excerpt(&text, 240);
    let lines = text.lines().filter(|text| !text.trim().is_empty());
    lines.map(|text| format!("\n  | {}", line(text))).collect()
}

fn starts_a_formula(text: &str) -> bool {
    let first = text.bytes().find(|byte| !b"'\" ".contains(byte));
    first.is_some_and(|byte| b"=+-@".contains(&byte))
}

/// A CSV cell that no spreadsheet runs: an apostrophe goes before a would-be formula.
pub(crate) fn cell(text: &str) -> Cow<'_, str> {
    let is_number = || text.parse().is_ok_and(f64::is_finite);
    let text = match starts_a_formula(text) && !is_number() {
        true => format!("'{}", line(text)).into(),
        false => line(text),
    };
    if !text.contains(';') {
        return text;
    }
    // Where the comma is the decimal mark, a spreadsheet starts a new cell at each semicolon.
    let mut parts = text.split(';');
    let first = parts.next().unwrap_or_default().to_owned();
    let guarded = parts.fold(first, |cell, part| {
        cell + if starts_a_formula(part) { ";'" } else { ";" } + part
    });
    guarded.into()
}

/// The text that [`cell`] was given.
pub(crate) fn from_cell(cell: &str) -> String {
    let parts = cell.split(';').map(|part| {
        let text = part.strip_prefix('\'');
        text.filter(|text| starts_a_formula(text)).unwrap_or(part)
    });
    Vec::from_iter(parts).join(";")
}

/// A command that a POSIX shell splits into exactly `args`.
pub(crate) fn shell_command(args: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    let quote = |word: &str| quoter.quote(word).unwrap_or_default().into_owned();
    args.into_iter()
        .map(|word| quote(word.as_ref()))
        .collect::<Vec<_>>()
        .join(" ")
}

/// `pattern` as a glob for names, if it is one.
pub(crate) fn glob(pattern: &str) -> Option<globset::GlobMatcher> {
    let glob = globset::Glob::new(pattern)
        .ok()
        .filter(|_| pattern.contains(['*', '?', '[', '{']))?;
    Some(glob.compile_matcher())
}

/// A count with its noun: `1 case`, `2 cases`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    let plural = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}

/// The first few of `items`, and how many more there are.
pub(crate) fn some_of(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 8;
    let shown = items
        .iter()
        .take(SHOWN)
        .map(AsRef::as_ref)
        .collect::<Vec<_>>()
        .join(", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_text_and_come_back() {
        for text in ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "'=1", "-inf"] {
            assert_eq!(cell(text), format!("'{text}"));
            assert_eq!(from_cell(&cell(text)), text);
        }
        for text in ["-3.5", "a=b", "'quoted'", ""] {
            assert_eq!(cell(text), text);
            assert_eq!(from_cell(text), text);
        }
        assert_eq!(cell("x;=1+1; y"), "x;'=1+1; y");
        assert_eq!(from_cell("x;'=1+1; y"), "x;=1+1; y");
        assert_eq!(cell("\t=1"), "\\t=1");
    }

    #[test]
    fn an_excerpt_keeps_both_ends() {
        assert_eq!(excerpt("äbcdefö", 2), "äb [...] fö");
        assert_eq!(excerpt("abcd", 2), "abcd");
        assert_eq!(quoted(b"1\n\n2\n"), "\n  | 1\n  | 2");
    }

    #[test]
    fn escape_sequences_are_spelt_out() {
        assert_eq!(lines("a\x1b[2J\nb\u{9b}"), "a\\u{1b}[2J\nb\\u{9b}");
        assert_eq!(brief(" one\n\ttwo  three", 7), "one two...");
        assert_eq!(brief("one two", 7), "one two");
    }
}
