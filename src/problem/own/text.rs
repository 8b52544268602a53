//! Making a file that was saved on Windows the same as a clean one, without touching binary data.

use std::borrow::Cow;

use gradebench_checkers::decode;

/// `bytes` as UTF-8 with Unix line ends and no byte-order mark, if they are text.
pub(super) fn clean(bytes: &[u8]) -> Cow<'_, [u8]> {
    let Some(text) = as_text(bytes) else {
        return bytes.into();
    };
    if text.contains("\r\n") {
        let lines = Vec::from_iter(text.split('\n').map(|line| line.trim_end_matches('\r')));
        return lines.join("\n").into_bytes().into();
    }
    match text {
        Cow::Borrowed(text) => text.as_bytes().into(),
        Cow::Owned(text) => text.into_bytes().into(),
    }
}

/// As [`clean`], and the last line is ended too.
pub(super) fn clean_input(mut bytes: Vec<u8>) -> Vec<u8> {
    let cleaned = clean(&bytes);
    if *cleaned != *bytes {
        bytes = cleaned.into_owned();
    }
    if bytes.last().is_some_and(|&last| last != b'\n') && as_text(&bytes).is_some() {
        while bytes.pop_if(|last| *last == b'\r').is_some() {}
        bytes.push(b'\n');
    }
    bytes
}

pub(super) fn as_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    Some(decode(bytes)).filter(|text| !text.contains('\0') && !text.contains('\u{fffd}'))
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
    }

    #[test]
    fn binary_data_and_nothing_stay_as_they_are() {
        let kept: [&[u8]; 4] = [b"", b"\0\r\n\x01", b"\x89PNG\r\n\x1a", b"\xff\xfe\0\0\r\0"];
        for bytes in kept {
            assert_eq!(clean_input(bytes.to_vec()), bytes);
        }
    }
}
