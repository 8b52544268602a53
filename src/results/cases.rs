//! Reading journals case by case, in dataset order.
//!
//! Rows are journalled as they finish, perhaps over several sittings and shards.
//! They are put in order through an index of 16 bytes a row; the rows stay on disk.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::stored::Journal;
use super::{ResultsError, Row, Run, journal, order};
use crate::model::Verdict;

/// A row, with its places in the list of runs and in its run's manifest.
#[derive(Clone)]
pub(crate) struct PlacedRow<'a> {
    pub(crate) run: usize,
    pub(crate) series: usize,
    pub(crate) solver: usize,
    pub(crate) row: Row<'a>,
    /// What `row` sums up, in order. Empty unless there are several; see [`Self::each_attempt`].
    pub(crate) attempts: Vec<Row<'a>>,
    /// By which [`Cases::fetch`] finds it again.
    pub(crate) place: u64,
}

impl<'a> PlacedRow<'a> {
    #[inline]
    pub(crate) fn each_attempt(&self) -> &[Row<'a>] {
        match self.attempts.is_empty() {
            true => std::slice::from_ref(&self.row),
            false => &self.attempts,
        }
    }

    pub(super) fn journal(&self) -> usize {
        (self.place >> OFFSET_BITS) as usize
    }
}

/// All the rows with one dataset and case name, by run and then by solver. Never empty.
pub(crate) type CaseRows<'a> = [PlacedRow<'a>];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    stem: u32,
    number: u32,
    /// The journal in the top 16 bits, and the offset in it below them.
    place: u64,
}

const OFFSET_BITS: u32 = 48;
const OFFSET_MASK: u64 = (1 << OFFSET_BITS) - 1;
const DATA: &str = "data_";

/// The cases of some runs.
pub(crate) struct Cases<'a> {
    runs: &'a [Run],
    /// Each with the number of its run.
    journals: Vec<(usize, &'a Journal)>,
    index: Vec<Entry>,
    /// By dataset and stem, its [`Entry::stem`]. Filled only where there are repeats.
    stems: HashMap<(&'a str, &'a str), u32>,
    /// The names of the measures that solvers have printed, which no manifest lists.
    pub(crate) data: BTreeSet<&'a str>,
    /// For each journal that is absent or damaged: its name, and the remedy.
    pub(crate) losses: Vec<String>,
    /// Whether a journal with repeats lacks some, as it may even where every row is there.
    pub(crate) lacks_attempts: bool,
}

/// By dataset and stem: an id, and the rank of the first series that the stem occurs in.
type Stems<'a> = HashMap<(&'a str, &'a str), (u32, usize)>;

impl<'a> Cases<'a> {
    pub(crate) fn of(runs: &'a [Run]) -> Result<Self, ResultsError> {
        let mut cases = Self {
            runs,
            journals: Vec::new(),
            index: Vec::new(),
            stems: HashMap::new(),
            data: BTreeSet::new(),
            losses: Vec::new(),
            lacks_attempts: false,
        };
        let (mut series_ranks, mut stems) = (HashMap::new(), Stems::new());
        for (number, run) in runs.iter().enumerate() {
            let ranks = Vec::from_iter(run.manifest.series.iter().map(|series| {
                let next = series_ranks.len();
                *series_ranks.entry(series.key()).or_insert(next)
            }));
            for journal in &run.journals {
                cases.add(number, journal, &ranks, &mut stems)?;
            }
        }

        let mut stems = Vec::from_iter(stems);
        stems.sort_by(
            |((_, first), (_, first_rank)), ((_, second), (_, second_rank))| {
                first_rank
                    .cmp(second_rank)
                    .then_with(|| order::compare_stems(first, second))
            },
        );
        let mut places = vec![0; stems.len()];
        for (&(_, (id, _)), place) in stems.iter().zip(0..) {
            places[id as usize] = place;
        }
        if cases.has_repeats() {
            cases.stems = stems.iter().map(|&(name, _)| name).zip(0..).collect();
        }
        for entry in &mut cases.index {
            entry.stem = places[entry.stem as usize];
        }
        cases.index.sort_unstable();
        Ok(cases)
    }

    fn add(
        &mut self,
        run_number: usize,
        journal: &'a Journal,
        ranks: &[usize],
        stems: &mut Stems<'a>,
    ) -> Result<(), ResultsError> {
        let run = &self.runs[run_number];
        let (number, rows_before) = (self.journals.len() as u64, self.index.len());
        self.journals.push((run_number, journal));
        let data = memchr::memmem::Finder::new(DATA);
        let (mut previous, mut end, mut has_gap) = (None, journal::HEADER.len(), false);
        for record in journal.reader.heads() {
            let row = &record.row;
            has_gap |= std::mem::replace(&mut end, record.bytes.end) != record.bytes.start;
            if data.find(record.body).is_some() {
                let measures = journal
                    .reader
                    .decode(record.body)
                    .into_iter()
                    .flat_map(|row| row.measures);
                (self.data).extend(
                    measures
                        .map(|(name, _)| name)
                        .filter(|name| name.starts_with(DATA)),
                );
            }
            let (stem, case_number) = order::split(row.case);
            let id = match previous {
                Some((kind, id)) if kind == (row.series, stem, row.solver) => id,
                _ => {
                    let (series, _) = run.locate(row.series, row.solver).ok_or_else(|| {
                        ResultsError::Damaged {
                            path: journal.folder.clone(),
                            cause: format!("run.json does not describe the case `{}`", row.case),
                        }
                    })?;
                    let dataset = run.manifest.series[series].dataset.as_str();
                    let next = stems.len() as u32;
                    let (id, rank) = stems.entry((dataset, stem)).or_insert((next, usize::MAX));
                    *rank = ranks[series].min(*rank);
                    *id
                }
            };
            previous = Some(((row.series, stem, row.solver), id));
            self.index.push(Entry {
                stem: id,
                number: case_number,
                place: number << OFFSET_BITS | record.bytes.start as u64,
            });
        }
        journal.reader.release();
        let rows = (self.index.len() - rows_before) as u64;
        self.losses.extend(journal.loss(rows, has_gap));
        self.lacks_attempts |= run.manifest.repeat > 1 && rows < journal.expected_records;
        Ok(())
    }

    /// Whether some row sums up several attempts.
    pub(crate) fn has_repeats(&self) -> bool {
        let expected = self.runs.iter().map(|run| run.manifest.expected_rows);
        self.runs.iter().any(|run| run.manifest.repeat > 1) || self.rows() > expected.sum()
    }

    /// How many records there are in all: one for each attempt.
    pub(crate) fn rows(&self) -> u64 {
        self.index.len() as u64
    }

    /// The run's folder that a row is stored in.
    pub(super) fn folder(&self, placed: &PlacedRow<'_>) -> &'a Path {
        &self.journals[placed.journal()].1.folder
    }

    /// A row's record, if that is of today's format and still says all that the row does.
    pub(super) fn record(&self, placed: &PlacedRow<'_>) -> Option<&'a [u8]> {
        let reader = &self.journals[placed.journal()].1.reader;
        let record = reader.record_at((placed.place & OFFSET_MASK) as usize);
        record.filter(|_| placed.row.verdict != Verdict::Invalid && placed.attempts.is_empty())
    }

    /// Where a journal has an attempt twice, the later stands.
    pub(crate) fn try_for_each<E>(
        &self,
        mut visit: impl FnMut(&CaseRows<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        /// Many journals read side by side must share the room that one would have.
        const CASES_RESIDENT: usize = 1 << 16;

        let mut rows = Vec::new();
        let alike = self
            .index
            .chunk_by(|a, b| (a.stem, a.number) == (b.stem, b.number));
        for (entries, seen) in alike.zip(1usize..) {
            rows.clear();
            self.read(entries, &mut rows);
            for case in rows.chunk_by_mut(|a, b| a.row.case == b.row.case) {
                share_invalidity(case);
                visit(case)?;
            }
            if seen.is_multiple_of(CASES_RESIDENT) {
                (self.journals.iter()).for_each(|(_, journal)| journal.reader.release());
            }
        }
        Ok(())
    }

    /// Reads the rows of `entries`, and sums up their attempts.
    fn read(&self, entries: &[Entry], rows: &mut Vec<PlacedRow<'a>>) {
        for entry in entries {
            if let Some(placed) = self.fetch_attempt(entry.place) {
                rows.push(placed);
            }
        }
        if rows.len() < 2 {
            return;
        }
        // `01` and `1` share an entry's key, and are told apart here.
        let key =
            |placed: &PlacedRow<'a>| (placed.row.case, placed.run, placed.solver, placed.journal());
        rows.sort_by_key(|placed| (key(placed), placed.row.attempt, Reverse(placed.place)));
        rows.dedup_by(|later, first| {
            let is_same_row = later.solver == first.solver && key(later) == key(first);
            let last = first.attempts.last().unwrap_or(&first.row);
            if is_same_row && later.row.attempt != last.attempt {
                if first.attempts.is_empty() {
                    first.attempts.push(first.row.clone());
                }
                first.attempts.push(later.row.clone());
            }
            is_same_row
        });
        for placed in rows {
            if let Some(row) = Row::summing_up(&placed.attempts) {
                placed.row = row;
            }
        }
    }

    /// The row that has this [`PlacedRow::place`].
    pub(crate) fn fetch(&self, place: u64) -> Option<PlacedRow<'a>> {
        let first = self.fetch_attempt(place)?;
        if !self.has_repeats() {
            return Some(first);
        }
        let (stem, number) = order::split(first.row.case);
        let dataset = self.runs[first.run].manifest.series[first.series]
            .dataset
            .as_str();
        let key = (*self.stems.get(&(dataset, stem))?, number);
        let start = self
            .index
            .partition_point(|entry| (entry.stem, entry.number) < key);
        let count = self.index[start..].partition_point(|entry| (entry.stem, entry.number) == key);
        let mut rows = Vec::new();
        self.read(&self.index[start..start + count], &mut rows);
        rows.into_iter().find(|placed| placed.place == place)
    }

    #[inline(always)]
    fn fetch_attempt(&self, place: u64) -> Option<PlacedRow<'a>> {
        let (run, journal) = self.journals[(place >> OFFSET_BITS) as usize];
        let row = (journal.reader).row_at((place & OFFSET_MASK) as usize)?;
        let (series, solver) = self.runs[run].locate(row.series, row.solver)?;
        Some(PlacedRow {
            run,
            series,
            solver,
            row,
            attempts: Vec::new(),
            place,
        })
    }
}

/// Once a solver has proved that an input has no solution, failing on it is nobody's fault.
fn share_invalidity(case: &mut CaseRows<'_>) {
    let Some(proof) = case
        .iter()
        .find(|placed| placed.row.verdict == Verdict::Invalid)
    else {
        return;
    };
    let (input, message) = (proof.row.input_key(), proof.row.message);
    for PlacedRow { row, .. } in case
        .iter_mut()
        .filter(|other| other.row.input_key() == input)
    {
        (row.verdict, row.score, row.message) = (Verdict::Invalid, None, message);
    }
}
