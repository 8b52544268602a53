//! Making one run of several, or of the shards that Slurm ran.

use std::path::{Path, PathBuf};

use crate::model::Control;
use crate::results::{Manifest, Merge, ResultsError, RunFolder, Runs};

/// The folder whose reports `report RUN...` writes: the one run's own, or else their merge in `out`.
pub(crate) fn merged(
    runs: &[PathBuf],
    out: Option<&Path>,
    control: &Control<'_>,
) -> Result<RunFolder, ResultsError> {
    if let ([run], None) = (runs, out) {
        Manifest::read(run)?;
        let folder = RunFolder::reopen(run)?;
        // A Slurm run that was killed has its rows in its shards alone.
        let shards = folder.shard_folders()?;
        if !shards.is_empty() && !Manifest::read(run)?.complete {
            merge(&shards, control, |merge| merge.write(&folder))?;
        }
        return Ok(folder);
    }
    out.map_or(Ok(()), RunFolder::check_vacant)?;
    merge(runs, control, |merge| {
        let folder = RunFolder::create(out)?;
        merge.write(&folder).map(|()| folder)
    })
}

/// Checks that the runs fit together, and hands them to `write`.
pub(super) fn merge<T>(
    runs: &[PathBuf],
    control: &Control<'_>,
    write: impl FnOnce(&Merge<'_>) -> Result<T, ResultsError>,
) -> Result<T, ResultsError> {
    control.working("merging");
    let runs = Runs::open(runs)?;
    let merge = Merge::of(&runs)?;
    merge
        .warnings
        .iter()
        .for_each(|warning| control.warn(warning));
    write(&merge)
}
