//! A press as a line of text. Reading and writing these is most of the problem's work.

use std::io::{self, Write};

use super::Press;

/// How many bytes [`scan`] looks at.
pub(super) const WINDOW: usize = 32;

const fn repeated(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// Reads four numbers of one to four digits with single spaces between them and a line's end after.
///
/// Gives the press and its length in bytes. It finds all four ends at once and
/// converts two numbers to a word, with no branch on a number's length.
#[inline(always)]
pub(super) fn scan(window: &[u8; WINDOW]) -> Option<(Press, usize)> {
    // Bit 4 is set in every digit and in no white space. Impostors are caught below.
    let mut gaps = 0xf << 24;
    for (index, word) in window.as_chunks().0[..3].iter().enumerate() {
        let flags = !u64::from_le_bytes(*word) >> 4 & repeated(1);
        gaps |= (flags.wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * index);
    }

    let (mut start, mut extra_digits, mut separators) = (0, 0, 0);
    let mut numbers = [0; 4];
    for number in &mut numbers {
        let end = gaps.trailing_zeros() as usize % WINDOW;
        gaps &= gaps - 1;
        let length = (end - start) as u32;
        let digits = u32::from_le_bytes(*window[start..].first_chunk()?) ^ repeated(b'0') as u32;
        *number = u64::from(digits.wrapping_shl(length.wrapping_neg().wrapping_mul(8)));
        extra_digits |= length.wrapping_sub(1);
        separators = separators << 8 | u32::from(window[end]);
        start = end + 1;
    }

    let pairs = [numbers[0] | numbers[1] << 32, numbers[2] | numbers[3] << 32];
    let [size_marks, place_marks] = pairs.map(|pair| pair.wrapping_add(repeated(0x7f - 9)) | pair);
    let all_digits = (size_marks | place_marks) & repeated(0x80) == 0;
    let plain = matches!(&separators.to_be_bytes(), b"   \n" | b"   \r" | b"    ");
    if !(all_digits && extra_digits < 4 && plain) {
        return None;
    }
    let [size, place] = pairs.map(|digits| {
        let hundreds = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        hundreds.wrapping_mul(100 << 16 | 1) >> 16
    });
    let press = Press {
        height: size as u16,
        width: (size >> 32) as u16,
        top: place as u16,
        left: (place >> 32) as u16,
    };
    Some((press, start - 1))
}

/// For each number: its digits, a space, and in the last byte the length of the two.
static SPELLINGS: [[u8; 8]; 4096] = {
    let mut spellings = [[b' '; 8]; 4096];
    let mut number = 0;
    while number < spellings.len() {
        let digits = if number == 0 { 1 } else { number.ilog10() + 1 };
        let mut index = 0;
        while index < digits {
            let digit = number / 10_usize.pow(digits - 1 - index) % 10;
            spellings[number][index as usize] = b'0' + digit as u8;
            index += 1;
        }
        spellings[number][7] = digits as u8 + 1;
        number += 1;
    }
    spellings
};

/// The text of an input or an answer, built a line at a time.
#[derive(Debug, Clone, Default)]
pub struct Lines(Vec<u8>);

impl Lines {
    /// Starts an input that will have this many boards. An answer starts from [`Self::default`].
    pub fn for_input(boards: usize) -> Self {
        Self(format!("{boards}\n").into_bytes())
    }

    /// Adds the line that opens a board of an input.
    pub fn header(&mut self, side: u16, given: usize) {
        let _ = writeln!(self.0, "{side} {given}");
    }

    /// Adds a press.
    #[inline]
    pub fn press(&mut self, press: Press) {
        let [height, width, top, left] =
            [press.height, press.width, press.top, press.left].map(usize::from);
        if height | width | top | left >= SPELLINGS.len() {
            return self.oversized_press(press);
        }
        // Whole words are stored, each over the unused end of the one before.
        let start = self.0.len();
        self.0.extend_from_slice(&[0; WINDOW]);
        let line = &mut self.0[start..start + WINDOW];
        let mut length = 0;
        for number in [height, width, top, left] {
            let spelling = &SPELLINGS[number];
            line[length..length + 8].copy_from_slice(spelling);
            length += usize::from(spelling[7] % 8);
        }
        line[length.wrapping_sub(1) % WINDOW] = b'\n';
        self.0.truncate(start + length);
    }

    #[cold]
    fn oversized_press(
        &mut self,
        Press {
            height,
            width,
            top,
            left,
        }: Press,
    ) {
        let _ = writeln!(self.0, "{height} {width} {top} {left}");
    }

    /// Adds the lines of `other`.
    #[inline]
    pub fn append(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    /// Moves the lines so far to `out`.
    pub fn drain_into(&mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.0)?;
        self.0.clear();
        Ok(())
    }

    /// The lines so far.
    pub fn into_string(self) -> String {
        String::from_utf8(self.0).expect("digits and white space are ASCII")
    }
}
