//! Making a file that was saved on Windows the same as a clean one, without touching binary data.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// `bytes` with Unix line ends, no byte-order mark and not in UTF-16, if they are text. Text in a
/// code page keeps its bytes.
pub(crate) fn clean(bytes: &[u8]) -> Cow<'_, [u8]> {
    let text: Cow<'_, [u8]> = match Encoding::for_bom(bytes) {
        None => bytes.into(),
        Some((encoding, mark)) if encoding == UTF_8 => bytes[mark..].into(),
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
    };
    if !is_text(&text) {
        return bytes.into();
    }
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

/// As [`clean`], and the last line is ended too.
pub(crate) fn clean_input(mut bytes: Vec<u8>) -> Vec<u8> {
    let cleaned = clean(&bytes);
    if *cleaned != *bytes {
        bytes = cleaned.into_owned();
    }
    if bytes.last().is_some_and(|&last| last != b'\n') && is_text(&bytes) {
        while bytes.pop_if(|last| *last == b'\r').is_some() {}
        bytes.push(b'\n');
    }
    bytes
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
    fn text_is_cleaned_once_and_for_all() {
        let saved: [&[u8]; 5] = [
            b"1\n2\n",
            b"1\r\n2",
            b"1\r\r\n2\r",
            b"\xef\xbb\xbf1\n2\n",
            b"\xff\xfe1\0\r\0\n\x002\0",
        ];
        for bytes in saved {
            assert_eq!(clean_input(bytes.to_vec()), b"1\n2\n");
        }
        assert_eq!(clean_input(b"caf\xe9\r\n2".to_vec()), b"caf\xe9\n2\n");
    }

    #[test]
    fn binary_data_and_nothing_stay_as_they_are() {
        let kept: [&[u8]; 4] = [b"", b"\0\r\n\x01", b"\x89PNG\r\n\x1a", b"\xff\xfe\0\0\r\0"];
        for bytes in kept {
            assert_eq!(clean_input(bytes.to_vec()), bytes);
        }
    }
}
