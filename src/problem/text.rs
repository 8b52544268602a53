//! Making a file that was saved on Windows the same as a clean one, without touching binary data.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::plain;

/// An input as solvers get it: without a byte-order mark, not in UTF-16, and with Unix line ends
/// if every line had CRLF. A carriage return on only some lines is a part of the test.
pub(crate) fn clean_input(bytes: Vec<u8>) -> Vec<u8> {
    let cleaned = clean_if(&bytes, |text| {
        memchr::memchr_iter(b'\n', text).all(|at| text[..at].ends_with(b"\r"))
    });
    match cleaned {
        Cow::Borrowed(same) if same.len() == bytes.len() => bytes,
        changed => changed.into_owned(),
    }
}

/// An output as checkers get it: as [`clean_input`], and no line ends in CRLF.
pub(crate) fn clean(bytes: &[u8]) -> Cow<'_, [u8]> {
    clean_if(bytes, |_| true)
}

/// As [`clean`], and the last line is ended too. A seed stands for this form of what its generator
/// prints, and stored runs know an input by the hash of this form.
pub(crate) fn canonical(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut text = clean(bytes);
    if text.last().is_some_and(|&last| last != b'\n') && is_text(&text) {
        text.to_mut().push(b'\n');
        text = plain::unix_line_ends(text);
    }
    text
}

/// Binary data stays as it is, and text in a code page keeps its bytes.
fn clean_if(bytes: &[u8], is_from_windows: fn(&[u8]) -> bool) -> Cow<'_, [u8]> {
    let text: Cow<'_, [u8]> = match Encoding::for_bom(bytes) {
        None if !bytes.contains(&b'\r') => return bytes.into(),
        None => bytes.into(),
        Some((encoding, mark)) if encoding == UTF_8 => bytes[mark..].into(),
        Some((encoding, _)) => match encoding.decode(bytes) {
            (text, _, false) => text.into_owned().into_bytes().into(),
            _ => return bytes.into(),
        },
    };
    match is_text(&text) {
        true if is_from_windows(&text) => plain::unix_line_ends(text),
        true => text,
        false => bytes.into(),
    }
}

/// Binary data has null bytes, or control bytes without being UTF-8.
fn is_text(bytes: &[u8]) -> bool {
    let is_control = |byte: &u8| matches!(byte, ..b'\t' | 0x0e..b' ');
    !bytes.contains(&0) && (str::from_utf8(bytes).is_ok() || !bytes.iter().any(is_control))
}

/// A finite decimal number. Rust's grammar is the package format's, but for `inf` and `nan`.
pub(crate) fn number(token: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(token).ok()?.parse().ok()?;
    value.is_finite().then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_ways_to_save_a_text_have_one_canonical_form() {
        let saved: [&[u8]; 5] = [
            b"1\n2\n",
            b"1\r\n2",
            b"1\r\r\n2\r",
            b"\xef\xbb\xbf1\n2\n",
            b"\xff\xfe1\0\r\0\n\x002\0",
        ];
        for bytes in saved {
            assert_eq!(*canonical(bytes), *b"1\n2\n");
        }
        assert_eq!(*canonical(b"caf\xe9\r\n2"), *b"caf\xe9\n2\n");
    }

    #[test]
    fn an_input_loses_only_what_windows_added() {
        let inputs: [(&[u8], &[u8]); 5] = [
            (b"abc", b"abc"),
            (b"1\r\n2", b"1\n2"),
            (b"1\r\n2\n", b"1\r\n2\n"),
            (b"\xef\xbb\xbf1\r", b"1\r"),
            (b"\xff\xfe1\0\r\0\n\0", b"1\n"),
        ];
        for (saved, given) in inputs {
            assert_eq!(clean_input(saved.to_vec()), given);
        }
    }

    #[test]
    fn binary_data_and_nothing_stay_as_they_are() {
        let kept: [&[u8]; 5] = [
            b"\xff\xfe\x01",
            b"",
            b"\0\r\n\x01",
            b"\x89PNG\r\n\x1a",
            b"\xff\xfe\0\0\r\0",
        ];
        for bytes in kept {
            assert_eq!(clean_input(bytes.to_vec()), bytes);
        }
    }
}
