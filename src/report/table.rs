//! Rows of text in aligned columns. The first row is the header.

use std::ops::Range;

use console::{Alignment, measure_text_width, pad_str};

/// Removes the columns that have only a heading, and gives the new places of those in `numbers`.
pub(crate) fn drop_empty_columns(rows: &mut [Vec<String>], numbers: Range<usize>) -> Range<usize> {
    let Range { mut start, mut end } = numbers;
    for column in (0..rows[0].len()).rev() {
        if rows[1..].iter().all(|row| row[column].is_empty()) {
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
            start -= usize::from(column < start);
            end -= usize::from(column < end);
        }
    }
    start..end
}

/// The columns in `numbers` are aligned to the right. The last line has no line end.
pub(crate) fn aligned(rows: &[Vec<String>], numbers: Range<usize>) -> String {
    let width = |column: usize| {
        rows.iter()
            .map(|row| measure_text_width(&row[column]))
            .max()
    };
    let widths = Vec::from_iter((0..rows.first().map_or(0, Vec::len)).filter_map(width));
    let lines = rows.iter().map(|row| {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let side = match numbers.contains(&column) {
                true => Alignment::Right,
                false => Alignment::Left,
            };
            pad_str(cell, widths[column], side, None)
        });
        Vec::from_iter(cells).join("  ").trim_end().to_owned()
    });
    Vec::from_iter(lines).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_letters_line_up_and_empty_columns_go() {
        let rows = [
            ["who", "note", "n", "end"],
            ["李明", "", "100", "x"],
            ["b", "", "7", ""],
        ];
        let mut rows = rows.map(|row| row.map(String::from).to_vec());
        let numbers = drop_empty_columns(&mut rows, 2..3);
        assert_eq!(
            aligned(&rows, numbers),
            "who     n  end\n李明  100  x\nb       7"
        );
    }
}
