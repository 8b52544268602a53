//! Tables as spreadsheets save them: with commas, semicolons or tabs, and perhaps under a title.

use std::ops::Range;

use crate::plain;

const SEPARATORS: [u8; 3] = *b",;\t";
/// How far down the header is looked for.
const MAX_TITLE_ROWS: usize = 20;

pub(crate) struct Table {
    pub(crate) separator: u8,
    pub(crate) header: Record,
    /// Those below the header that are not blank.
    pub(crate) records: Vec<Record>,
}

pub(crate) struct Record {
    /// From 1.
    pub(crate) line: u64,
    /// Where it lies in the text, without line ends.
    pub(crate) bytes: Range<usize>,
    /// As they are written.
    pub(crate) cells: csv::StringRecord,
}

impl Table {
    /// The table below the first row that `is_header`, if one is. The separator is the one that
    /// cuts that row into the most cells.
    pub(crate) fn parse(text: &str, is_header: impl Fn(&Record) -> bool) -> Option<Self> {
        let candidates = SEPARATORS.into_iter().rev().filter_map(|separator| {
            let mut records = records(text, separator);
            let header = records.by_ref().take(MAX_TITLE_ROWS + 1).find(&is_header)?;
            Some((separator, header, records))
        });
        let (separator, header, records) =
            candidates.max_by_key(|(_, header, _)| header.cells.len())?;
        Some(Self {
            separator,
            header,
            records: records.collect(),
        })
    }
}

impl Table {
    /// Where a cell lies in the `text` that was parsed, with its quotation marks. For a cell that
    /// the record lacks, where the record ends.
    pub(crate) fn span(&self, text: &str, record: &Record, column: usize) -> Range<usize> {
        let bytes = text.as_bytes();
        let (mut start, mut cells, mut quoted) = (record.bytes.start, 0, false);
        for at in record.bytes.clone() {
            // A quotation mark counts at a cell's start, at its end, and doubled in between.
            if bytes[at] == b'"' && (quoted || at == start || bytes[at - 1] == b'"') {
                quoted = !quoted && bytes[start] == b'"';
            } else if bytes[at] == self.separator && !quoted {
                if cells == column {
                    return start..at;
                }
                (start, cells) = (at + 1, cells + 1);
            }
        }
        let end = record.bytes.end;
        if cells == column {
            start..end
        } else {
            end..end
        }
    }
}

impl Record {
    /// The text in a column, without the spaces round it or the apostrophe that guards a formula.
    pub(crate) fn cell(&self, column: usize) -> String {
        plain::from_cell(self.cells.get(column).unwrap_or_default().trim())
    }

    /// The first column that holds `name`, in any letter case.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.cells
            .iter()
            .position(|cell| cell.trim().eq_ignore_ascii_case(name))
    }
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(separator)
        .has_headers(false)
        .flexible(true);
    let mut reader = builder.from_reader(text.as_bytes());
    let records = std::iter::from_fn(move || {
        let mut cells = csv::StringRecord::new();
        let before = reader.position().clone();
        // Text in memory, with rows of any length, always reads.
        reader.read_record(&mut cells).ok().filter(|&more| more)?;
        let (start, end) = (before.byte() as usize, reader.position().byte() as usize);
        let written = text[start..end].trim_start_matches(['\r', '\n']);
        let first = end - written.len();
        Some(Record {
            line: before.line() + text[start..first].matches('\n').count() as u64,
            bytes: first..first + written.trim_end_matches(['\r', '\n']).len(),
            cells,
        })
    });
    records.filter(|record| record.cells.iter().any(|cell| !cell.trim().is_empty()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_span_holds_just_its_cell(row in "x[a\",é]{0,12}") {
            let text = format!("name,n\n{row}");
            let table = Table::parse(&text, |row| row.find("name").is_some()).unwrap();
            let record = &table.records[0];
            for (column, cell) in record.cells.iter().enumerate() {
                let alone = format!("x,{}", &text[table.span(&text, record, column)]);
                let alone = records(&alone, b',').next().unwrap();
                prop_assert_eq!(Vec::from_iter(&alone.cells), ["x", cell]);
            }
        }
    }

    #[test]
    fn a_saved_table_reads_as_a_clean_one() {
        let saved = [
            ("name,n\n\"a;b\",1\n", 2),
            ("Name;n\r\n\"a;b\";1\r\n;\r\n", 2),
            ("sep=;\nWeek 1, group 2\n\n NAME \tn\n\na;b\t1", 6),
        ];
        for (text, line) in saved {
            let table = Table::parse(text, |row| row.find("name").is_some()).unwrap();
            let [record] = &table.records[..] else {
                panic!("{text}")
            };
            assert_eq!([record.cell(0), record.cell(1)], ["a;b", "1"]);
            assert_eq!(record.line, line);
            assert!(text[record.bytes.clone()].ends_with('1'));
        }
    }
}
