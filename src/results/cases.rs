//! Reading journals case by case, in dataset order.
//!
//! Rows are journalled as they finish, perhaps over several sittings and shards.
//! They are put in order through an index of 16 bytes a row; the rows stay on disk.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::{Manifest, ResultsError, Row, RunFolder, SeriesKey, journal, order};
use crate::files::About;
use crate::model::Verdict;

/// A stored run, open for reading.
pub(crate) struct Run {
    pub(crate) path: PathBuf,
    pub(crate) manifest: Manifest,
    journal: journal::Reader,
    series: HashMap<SeriesKey, usize>,
    solvers: HashMap<String, usize>,
}

impl Run {
    pub(crate) fn open(path: &Path) -> Result<Self, ResultsError> {
        let manifest = Manifest::read(path)?;
        let journal = RunFolder::journal_in(path);
        Ok(Self {
            path: path.to_owned(),
            journal: journal::Reader::open(&journal).reading(&journal)?,
            series: manifest
                .series
                .iter()
                .map(|series| series.key())
                .zip(0..)
                .collect(),
            solvers: manifest
                .solvers
                .iter()
                .map(|solver| solver.name.clone())
                .zip(0..)
                .collect(),
            manifest,
        })
    }

    fn locate(&self, row: &Row<'_>) -> Option<(usize, usize)> {
        Some((
            *self.series.get(&row.series)?,
            *self.solvers.get(row.solver)?,
        ))
    }
}

/// A row, with its places in the list of runs and in its run's manifest.
pub(crate) struct PlacedRow<'a> {
    pub(crate) run: usize,
    pub(crate) series: usize,
    pub(crate) solver: usize,
    pub(crate) row: Row<'a>,
    /// By which [`Cases::fetch`] finds it again.
    pub(crate) place: u64,
}

/// All the rows with one dataset and case name, by run and then by solver. Never empty.
pub(crate) type CaseRows<'a> = [PlacedRow<'a>];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    stem: u32,
    number: u32,
    /// The run in the top 16 bits, and the offset in its journal below them.
    place: u64,
}

const OFFSET_BITS: u32 = 48;

/// The cases of some runs.
pub(crate) struct Cases<'a> {
    runs: &'a [Run],
    index: Vec<Entry>,
    /// The names of the rows' measures, of which some are not known before the run.
    pub(crate) measures: BTreeSet<&'a str>,
}

impl<'a> Cases<'a> {
    pub(crate) fn of(runs: &'a [Run]) -> Result<Self, ResultsError> {
        let mut series_ranks = HashMap::new();
        // Each stem has an id, and the rank of the first series that it occurs in.
        let mut stems: HashMap<(&str, &str), (u32, usize)> = HashMap::new();
        let (mut index, mut measures) = (Vec::new(), BTreeSet::new());
        for (run, number) in runs.iter().zip(0u64..) {
            let ranks = Vec::from_iter(run.manifest.series.iter().map(|series| {
                let next = series_ranks.len();
                *series_ranks.entry(series.key()).or_insert(next)
            }));
            let mut previous = None;
            for record in run.journal.records_from(0) {
                let row = &record.row;
                measures.extend(row.measures.iter().map(|&(name, _)| name));
                let (stem, case_number) = order::split(row.case);
                let id = match previous {
                    Some((kind, id)) if kind == (row.series, stem, row.solver) => id,
                    _ => {
                        let (series, _) = run.locate(row).ok_or_else(|| ResultsError::Damaged {
                            path: run.path.clone(),
                            cause: format!("run.json does not describe the case `{}`", row.case),
                        })?;
                        let dataset = run.manifest.series[series].dataset.as_str();
                        let next = stems.len() as u32;
                        let (id, rank) = stems.entry((dataset, stem)).or_insert((next, usize::MAX));
                        *rank = ranks[series].min(*rank);
                        *id
                    }
                };
                previous = Some(((row.series, stem, row.solver), id));
                let place = number << OFFSET_BITS | record.bytes.start as u64;
                index.push(Entry {
                    stem: id,
                    number: case_number,
                    place,
                });
            }
            run.journal.release();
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
        for entry in &mut index {
            entry.stem = places[entry.stem as usize];
        }
        index.sort_unstable();
        Ok(Self {
            runs,
            index,
            measures,
        })
    }

    /// How many rows there are in all.
    pub(crate) fn rows(&self) -> u64 {
        self.index.len() as u64
    }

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
            rows.extend(entries.iter().filter_map(|entry| self.fetch(entry.place)));
            // `01` and `1` share an entry's key, and are told apart here.
            rows.sort_by_key(|placed| (placed.row.case, placed.run, placed.solver));
            for case in rows.chunk_by_mut(|a, b| a.row.case == b.row.case) {
                share_invalidity(case);
                visit(case)?;
            }
            if seen.is_multiple_of(CASES_RESIDENT) {
                self.runs.iter().for_each(|run| run.journal.release());
            }
        }
        Ok(())
    }

    pub(crate) fn fetch(&self, place: u64) -> Option<PlacedRow<'a>> {
        let number = (place >> OFFSET_BITS) as usize;
        let run = &self.runs[number];
        let row = run
            .journal
            .row_at((place & ((1 << OFFSET_BITS) - 1)) as usize)?;
        let (series, solver) = run.locate(&row)?;
        Some(PlacedRow {
            run: number,
            series,
            solver,
            row,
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
    let Row {
        input_hash,
        message,
        ..
    } = proof.row;
    for PlacedRow { row, .. } in case
        .iter_mut()
        .filter(|other| other.row.input_hash == input_hash)
    {
        (row.verdict, row.score, row.message) = (Verdict::Invalid, None, message);
    }
}
