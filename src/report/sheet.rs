//! A CSV file, written a cell at a time.
//!
//! A long run has tens of millions of cells, nearly all of them plain names and whole numbers. Those
//! are copied straight into the file's buffer, without `fmt` or a search for formulas.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use crate::files::WholeFile;
use crate::plain;

const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Sheet {
    file: WholeFile,
    /// Every cell is followed by a comma, until the end of its row takes the last one's place.
    buffer: Vec<u8>,
}

impl Sheet {
    /// `excel` is whether it starts with a byte-order mark.
    pub(super) fn create(path: &Path, excel: bool) -> io::Result<Self> {
        Ok(Self {
            file: WholeFile::create(path)?,
            buffer: if excel { "\u{feff}" } else { "" }.into(),
        })
    }

    pub(super) fn with_header(path: &Path, excel: bool, columns: &str) -> io::Result<Self> {
        let mut sheet = Self::create(path, excel)?;
        sheet.texts(columns.split(','));
        sheet.end_row().map(|()| sheet)
    }

    /// Any text, which a spreadsheet will show as text.
    #[inline]
    pub(super) fn text(&mut self, text: &str) {
        let is_plain = |byte| matches!(byte, b'-'..=b':' | b'A'..=b'~');
        match text
            .bytes()
            .fold(!matches!(text.as_bytes(), [b'-', ..]), |all, byte| {
                all & is_plain(byte)
            }) {
            true => self.buffer.extend_from_slice(text.as_bytes()),
            false => self.escape(text),
        }
        self.buffer.push(b',');
    }

    fn escape(&mut self, text: &str) {
        // No line end is left in it.
        let mut cell = plain::cell(text);
        if cell.contains([',', '"']) {
            cell = format!("\"{}\"", cell.replace('"', "\"\"")).into();
        }
        self.buffer.extend_from_slice(cell.as_bytes());
    }

    pub(super) fn texts(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) {
        texts.into_iter().for_each(|text| self.text(text.as_ref()));
    }

    /// A value of ours, which needs no escaping. What was not measured is empty.
    pub(super) fn value(&mut self, value: Option<impl Display>) {
        if let Some(value) = value {
            let _ = write!(self.buffer, "{value}");
        }
        self.buffer.push(b',');
    }

    pub(super) fn figures(&mut self, figures: impl IntoIterator<Item = Option<f64>>) {
        // From 2^53 on, `Display` ends a whole number in zeros.
        let is_whole = |it: &f64| it.to_bits() == (*it as u64 as f64).to_bits() && *it < 1e15;
        for figure in figures {
            match figure.filter(is_whole) {
                Some(whole) => self.count(Some(whole as u64)),
                None => self.value(figure),
            }
        }
    }

    #[inline]
    pub(super) fn count(&mut self, count: Option<u64>) {
        if let Some(count) = count {
            self.digits(count, 1);
        }
        self.buffer.push(b',');
    }

    /// Microseconds as milliseconds, with three decimals.
    #[inline]
    pub(super) fn millis(&mut self, micros: Option<u64>) {
        if let Some(micros) = micros {
            self.digits(micros / 1000, 1);
            self.buffer.push(b'.');
            self.digits(micros % 1000, 3);
        }
        self.buffer.push(b',');
    }

    #[inline]
    fn digits(&mut self, mut number: u64, least_digits: usize) {
        let count = least_digits.max(number.checked_ilog10().unwrap_or(0) as usize + 1);
        // Adding a fixed length and cutting it back needs no call to `memset`.
        let start = self.buffer.len();
        self.buffer.extend_from_slice(&[0; 20]);
        self.buffer.truncate(start + count);
        for digit in self.buffer[start..].iter_mut().rev() {
            *digit = b'0' + (number % 10) as u8;
            number /= 10;
        }
    }

    /// As [`show_hash`](crate::files::show_hash).
    pub(super) fn hash(&mut self, hash: Option<&[u8; 32]>) {
        if let Some(hash) = hash {
            let hex = |digit: u8| digit + if digit < 10 { b'0' } else { b'a' - 10 };
            let mut pairs = [[0; 2]; 32];
            for at in 0..32 {
                pairs[at] = [hex(hash[at] >> 4), hex(hash[at] & 15)];
            }
            self.buffer.extend_from_slice(b"blake3:");
            self.buffer.extend_from_slice(pairs.as_flattened());
        }
        self.buffer.push(b',');
    }

    pub(super) fn end_row(&mut self) -> io::Result<()> {
        self.buffer.pop();
        self.buffer.push(b'\n');
        if self.buffer.len() >= BUFFER_BYTES {
            self.file.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.file.write_all(&self.buffer)?;
        self.file.commit()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_row_is_what_fmt_and_the_csv_crate_would_write(
            texts in prop::collection::vec("[ -~\r\né]{0,3}", 40),
            number: u64,
            shift in 0..64,
            hash: [u8; 32],
        ) {
            let number = number >> shift;
            let figures = [number as f64, -(number as f64), number as f64 / 8.0];
            let folder = tempfile::tempdir()?;
            let path = folder.path().join("sheet.csv");
            let mut sheet = Sheet::create(&path, false)?;
            sheet.texts(&texts);
            sheet.figures(figures.map(Some));
            sheet.count(Some(number));
            sheet.millis(Some(number));
            sheet.hash(Some(&hash));
            sheet.figures([None]);
            sheet.end_row()?;
            sheet.finish()?;

            let mut cells = Vec::from_iter(texts.iter().map(|it| plain::cell(it).into_owned()));
            cells.extend(figures.map(|figure| figure.to_string()));
            cells.extend([number.to_string(), format!("{}.{:03}", number / 1000, number % 1000)]);
            cells.extend([crate::files::show_hash(hash.into()), String::new()]);
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(cells)?;
            prop_assert_eq!(std::fs::read(path)?, writer.into_inner()?);
        }
    }
}
