//! Tables as spreadsheets save them: with commas, semicolons or tabs, and perhaps under a title.

use std::cmp::Reverse;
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
    /// The table below the first row that `is_header`, if one is.
    pub(crate) fn parse(text: &str, is_header: impl Fn(&Record) -> bool) -> Option<Self> {
        Self::parse_by(text, |row, _| usize::from(is_header(row)))
    }

    /// The table below the first of the rows that are most like a header. `likeness` is given a row
    /// and a few below it, and is 0 for what is no header. Of separators that do equally well, the
    /// one that cuts the header into the most cells is taken.
    pub(crate) fn parse_by(
        text: &str,
        likeness: impl Fn(&Record, &[Record]) -> usize,
    ) -> Option<Self> {
        let candidates = SEPARATORS.into_iter().rev().filter_map(|separator| {
            let top = Vec::from_iter(records(text, separator).take(MAX_TITLE_ROWS + 2));
            let ranks = (0..top.len()).map(|at| (likeness(&top[at], &top[at + 1..]), Reverse(at)));
            let (rank, Reverse(at)) = ranks.max().filter(|&(rank, _)| rank > 0)?;
            Some(((rank, top[at].cells.len()), separator, at))
        });
        let (_, separator, titles) = candidates.max_by_key(|&(rank, ..)| rank)?;
        let mut records = records(text, separator).skip(titles);
        Some(Self {
            separator,
            header: records.next()?,
            records: records.collect(),
        })
    }

    /// Where a cell lies in the `text` that was parsed, with its quotation marks. For a cell that
    /// the record lacks, where the record ends.
    pub(crate) fn span(&self, text: &str, record: &Record, column: usize) -> Range<usize> {
        let (bytes, Range { start, end }) = (text.as_bytes(), record.bytes.clone());
        let separators = Vec::from_iter((start..end).filter(|&at| bytes[at] == self.separator));
        // The reader gives no cell's position, so it is asked how many cells a row's start has.
        let cells_through = |at: usize| {
            let row = reader(&text[start..=at], self.separator).into_records();
            row.flatten().map(|row| row.len()).sum::<usize>()
        };
        let separator_before = |column: usize| {
            let earlier = separators.partition_point(|&at| cells_through(at) <= column);
            separators.get(earlier).copied()
        };
        let first = match column {
            0 => start,
            _ => separator_before(column).map_or(end, |at| at + 1),
        };
        first..separator_before(column + 1).unwrap_or(end)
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

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let mut reader = reader(text, separator);
    let (mut line, mut counted) = (1, 0);
    let records = std::iter::from_fn(move || {
        let mut cells = csv::StringRecord::new();
        let start = reader.position().byte() as usize;
        // Text in memory, with rows of any length, always reads.
        reader.read_record(&mut cells).ok().filter(|&more| more)?;
        let end = reader.position().byte() as usize;
        let written = text[start..end].trim_start_matches(['\r', '\n']);
        let first = end - written.len();
        // The reader's own count misses the lines that end in CR alone, as on an old Mac.
        let passed = &text[std::mem::replace(&mut counted, first)..first];
        line += (passed.matches(['\r', '\n']).count() - passed.matches("\r\n").count()) as u64;
        Some(Record {
            line,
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
            ("name\tn\r\r\"a;b\"\t1\r", 3),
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
