//! Working out what a run's folder already holds.

use std::collections::HashMap;
use std::io::Write;

use super::{Grading, RunError};
use crate::files::{About, WholeFile};
use crate::model::Verdict;
use crate::results::{Difference, Manifest, Row, RunFolder, SeriesKey, Shard, journal};

/// A run's journal, and which rows it has.
pub(crate) struct Ledger {
    pub(super) shard: Shard,
    /// For each series of the plan.
    pub(super) keys: Vec<SeriesKey>,
    solvers: u64,
    /// A bit for each case of the shard and each solver.
    done: Vec<u64>,
    pub(crate) rows_done: u64,
    pub(crate) rows_expected: u64,
    pub(super) journal: journal::Writer,
}

impl Ledger {
    /// Starts the run in `folder`, or takes up the one that is there if nothing has changed.
    pub(crate) fn open(
        grading: &Grading,
        folder: &RunFolder,
        shard: Option<Shard>,
    ) -> Result<Self, RunError> {
        let mut manifest = grading.manifest(shard);
        let changed = |difference| RunError::Changed {
            folder: folder.path().to_owned(),
            difference,
        };
        if Manifest::exists_in(folder.path()) {
            let earlier = Manifest::read(folder.path())?;
            if let Some(difference) = shard_change(&earlier, shard).or(earlier.change(&manifest)) {
                return Err(changed(difference));
            }
            manifest.started = earlier.started;
        }

        let path = folder.journal();
        let reader = journal::Reader::open(&path).reading(&path)?;
        let survey = Survey::new(grading, &manifest);
        let mut done = vec![0u64; manifest.expected_rows.div_ceil(64) as usize];
        let (mut rows_done, mut sound_bytes, mut has_stale_rows) = (0, 0, !reader.is_current());
        for record in reader.records_from(0) {
            match survey.slot(&record.row).map_err(changed)? {
                Some(slot) => {
                    done[(slot / 64) as usize] |= 1 << (slot % 64);
                    rows_done += 1;
                }
                None => has_stale_rows = true,
            }
            sound_bytes = record.bytes.end;
        }

        if has_stale_rows {
            let mut file = WholeFile::create(&path)?;
            let mut bytes = journal::HEADER.to_vec();
            sound_bytes = 0;
            for record in reader.records_from(0) {
                if survey.slot(&record.row).map_err(changed)?.is_some() {
                    journal::encode(&record.row, &mut bytes);
                    file.write_all(&bytes).writing(&path)?;
                    sound_bytes += std::mem::take(&mut bytes).len();
                }
            }
            file.commit_durably()?;
        }
        drop((reader, survey));
        manifest.complete = rows_done == manifest.expected_rows;
        manifest.write(folder.path())?;
        Ok(Self {
            shard: shard.unwrap_or(Shard::WHOLE),
            keys: manifest.series.iter().map(|series| series.key()).collect(),
            solvers: grading.entrants.len() as u64,
            done,
            rows_done,
            rows_expected: manifest.expected_rows,
            journal: journal::Writer::open(&path, sound_bytes).writing(&path)?,
        })
    }

    /// The solvers that have no row yet for the shard's `nth` case.
    pub(super) fn pending(&self, nth: u64) -> impl Iterator<Item = usize> {
        let is_done = |slot: u64| self.done[(slot / 64) as usize] >> (slot % 64) & 1 == 1;
        let solvers = (0..self.solvers).filter(move |solver| !is_done(nth * self.solvers + solver));
        solvers.map(|solver| solver as usize)
    }
}

fn shard_change(earlier: &Manifest, shard: Option<Shard>) -> Option<Difference> {
    let show = |shard: Option<Shard>| {
        shard.map_or("the whole run".to_owned(), |part| format!("shard {part}"))
    };
    let words = format!("it was {} and is {}", show(earlier.shard), show(shard));
    (earlier.shard != shard).then_some(Difference(words))
}

/// Matches stored rows to today's cases and solvers.
struct Survey<'a> {
    grading: &'a Grading,
    shard: Shard,
    /// Each series' place in the plan, and its dataset.
    series: HashMap<SeriesKey, (usize, &'a str)>,
    solvers: HashMap<&'a str, usize>,
}

impl<'a> Survey<'a> {
    fn new(grading: &'a Grading, manifest: &'a Manifest) -> Self {
        let series = manifest.series.iter().enumerate();
        Self {
            grading,
            shard: manifest.shard.unwrap_or(Shard::WHOLE),
            series: series
                .map(|(place, info)| (info.key(), (place, info.dataset.as_str())))
                .collect(),
            solvers: grading
                .entrants
                .iter()
                .map(|entrant| entrant.name())
                .zip(0..)
                .collect(),
        }
    }

    /// The row's bit in the ledger, or None if the row is to be dropped.
    fn slot(&self, row: &Row<'_>) -> Result<Option<u64>, Difference> {
        let (plan, case) = (&self.grading.plan, row.case);
        let differs = |how: &str| Difference(format!("case `{case}` {how}"));
        let gone = || differs("is gone, or has other parameters");
        let &(series, dataset) = self.series.get(&row.series).ok_or_else(gone)?;
        let position = plan.find(dataset, case).ok_or_else(gone)?;
        let planned = plan.case(position);
        let &solver = self.solvers.get(row.solver).ok_or_else(gone)?;
        let entrant = &self.grading.entrants[solver];
        if planned.series_number != series {
            return Err(gone());
        }
        if planned.case.seed != row.seed {
            return Err(differs("has another seed"));
        }
        // An answer may have been handed in since.
        if row.verdict == Verdict::Missing {
            return Ok(None);
        }
        let case_digest = planned.series.files_digest(&planned.case);
        if Some(entrant.files_digest(position, case_digest)) != row.files_digest {
            return Err(match entrant.answer(position) {
                Some(file) => differs(&format!("or its answer {} has changed", file.display())),
                None => differs("has changed"),
            });
        }
        // As a dataset grows, a case may move to another shard.
        let solvers = self.solvers.len() as u64;
        Ok(self
            .shard
            .nth(position)
            .map(|nth| nth * solvers + solver as u64))
    }
}
