//! A stored run, open for reading.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Manifest, ResultsError, RunFolder, SeriesKey, journal};

pub(crate) struct Run {
    pub(crate) path: PathBuf,
    pub(crate) manifest: Manifest,
    /// One, except in a merge, where shards share a manifest.
    pub(super) journals: Vec<Journal>,
    series: BTreeMap<SeriesKey, usize>,
    solvers: BTreeMap<String, usize>,
}

/// A journal, with what its own `run.json` says of it.
pub(super) struct Journal {
    pub(super) folder: PathBuf,
    pub(super) reader: journal::Reader,
    /// One for each attempt.
    pub(super) expected_records: u64,
    was_complete: bool,
    is_merge: bool,
}

impl Run {
    pub(crate) fn open(path: &Path) -> Result<Self, ResultsError> {
        let manifest = Manifest::read(path)?;
        Ok(Self::new(vec![Journal::open(path, &manifest)?], manifest))
    }

    /// `journals` is not empty.
    pub(super) fn new(journals: Vec<Journal>, manifest: Manifest) -> Self {
        let series = manifest.series.iter().map(|series| series.key());
        let solvers = manifest.solvers.iter().map(|solver| solver.name.clone());
        Self {
            path: journals[0].folder.clone(),
            journals,
            series: series.zip(0..).collect(),
            solvers: solvers.zip(0..).collect(),
            manifest,
        }
    }

    /// The places of a row's series and solver in the manifest.
    #[inline]
    pub(super) fn locate(&self, series: SeriesKey, solver: &str) -> Option<(usize, usize)> {
        Some((*self.series.get(&series)?, *self.solvers.get(solver)?))
    }
}

impl Journal {
    pub(super) fn open(folder: &Path, manifest: &Manifest) -> Result<Self, ResultsError> {
        Ok(Self {
            folder: folder.to_owned(),
            reader: journal::Reader::open(&RunFolder::journal_in(folder))?,
            expected_records: manifest
                .expected_rows
                .saturating_sub(manifest.left_out)
                .saturating_mul(manifest.repeat.into()),
            was_complete: manifest.complete,
            is_merge: manifest.is_merge(),
        })
    }

    /// What it has lost, if only `rows` are sound. A torn end is no loss: any kill leaves one.
    pub(super) fn loss(&self, rows: u64, has_gap: bool) -> Option<String> {
        if rows >= self.expected_records {
            return None;
        }
        let path = RunFolder::journal_in(&self.folder);
        let state = match path.exists() {
            false => "is absent".to_owned(),
            true if has_gap || self.was_complete => {
                format!(
                    "is damaged, and has {rows} of {} results",
                    self.expected_records
                )
            }
            true => return None,
        };
        let remedy = match self.is_merge {
            true => "merge its runs again",
            false => super::RESUME,
        };
        Some(format!("{} {state}; {remedy}", path.display()))
    }
}
