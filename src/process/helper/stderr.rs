//! What is kept of standard error, which has no limit.

use std::collections::VecDeque;

const HEAD_BYTES: usize = 8 << 10;
const TAIL_BYTES: usize = 16 << 10;
const DATA_MARK: &[u8] = b"[DATA]";
/// Each has a name of its own, as a later value replaces an earlier one. Of more, the last are kept.
const MAX_DATA_LINES: usize = 256;
/// A longer line is dropped, since a part of it could be a wrong value.
const MAX_DATA_LINE_BYTES: usize = 256;

/// The start and the end of a stream of any length.
#[derive(Default)]
pub(super) struct Excerpt {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    /// Of the whole stream.
    pub length: u64,
}

impl Excerpt {
    pub fn push(&mut self, chunk: &[u8]) {
        self.length += chunk.len() as u64;
        let (head, rest) = chunk.split_at(chunk.len().min(HEAD_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail
            .extend(&rest[rest.len().saturating_sub(TAIL_BYTES)..]);
        self.tail
            .drain(..self.tail.len().saturating_sub(TAIL_BYTES));
    }

    pub fn finish(self) -> Vec<u8> {
        let mut kept = self.head;
        let left_out = self.length - (kept.len() + self.tail.len()) as u64;
        if left_out > 0 {
            kept.extend(format!("\n[{left_out} bytes left out]\n").bytes());
        }
        kept.extend(self.tail);
        kept
    }
}

/// An excerpt of standard error, and its `[DATA]` lines from anywhere.
#[derive(Default)]
pub(super) struct StderrLog {
    pub excerpt: Excerpt,
    /// The start of the line that has not ended yet.
    line: Vec<u8>,
    data_lines: VecDeque<String>,
}

impl StderrLog {
    pub fn push(&mut self, chunk: &[u8]) {
        self.excerpt.push(chunk);
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            let room = MAX_DATA_LINE_BYTES + 1 - self.line.len();
            self.line.extend(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        if self.line.starts_with(DATA_MARK) && self.line.len() <= MAX_DATA_LINE_BYTES {
            let line = String::from_utf8_lossy(self.line.trim_ascii_end());
            let name = line.split('=').next();
            self.data_lines
                .retain(|kept| kept.split('=').next() != name);
            if self.data_lines.len() == MAX_DATA_LINES {
                self.data_lines.pop_front();
            }
            self.data_lines.push_back(line.into_owned());
        }
        self.line.clear();
    }

    /// The excerpt and the `[DATA]` lines.
    pub fn finish(mut self) -> (Vec<u8>, Vec<String>) {
        self.end_line();
        (self.excerpt.finish(), self.data_lines.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_repeated_displaces_no_other() {
        let mut log = StderrLog::default();
        log.push(b"[DATA] n = 5\n");
        (0..1000).for_each(|step| log.push(format!("[DATA] step = {step}\n").as_bytes()));
        assert_eq!(log.finish().1, ["[DATA] n = 5", "[DATA] step = 999"]);
    }

    #[test]
    fn both_ends_and_the_data_lines_are_kept_however_the_stream_is_cut() {
        let noise = "noise [DATA] x = 0\n".repeat(3000);
        let long = "9".repeat(MAX_DATA_LINE_BYTES);
        let stream =
            format!("first\n{noise}[DATA] a = 1\r\n[DATA] b = {long}\n{noise}[DATA] c = 3");
        for size in [1, 7, 4096, stream.len()] {
            let mut log = StderrLog::default();
            stream
                .as_bytes()
                .chunks(size)
                .for_each(|chunk| log.push(chunk));
            let (kept, data_lines) = log.finish();
            assert_eq!(data_lines, ["[DATA] a = 1", "[DATA] c = 3"]);
            let (head, tail) = (&stream[..HEAD_BYTES], &stream[stream.len() - TAIL_BYTES..]);
            let left_out = stream.len() - HEAD_BYTES - TAIL_BYTES;
            assert_eq!(
                kept,
                format!("{head}\n[{left_out} bytes left out]\n{tail}").as_bytes()
            );
        }
    }
}
