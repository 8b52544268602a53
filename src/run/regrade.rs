//! What `--regrade` adds to resuming: the run as it was, and whose grade has moved.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use crate::files;
use crate::results::RunFolder;
use crate::table::Table;

/// Holds a run's folder for each earlier state, numbered from 1.
const EARLIER: &str = "earlier";

/// How many earlier states a run has.
pub(crate) fn count(folder: &RunFolder) -> u64 {
    (1..)
        .take_while(|&number| earlier(folder, number).exists())
        .count() as u64
}

pub(crate) fn earlier(folder: &RunFolder, number: u64) -> PathBuf {
    folder.path().join(EARLIER).join(number.to_string())
}

/// Copies the run's record, reports and kept files into a folder of their own.
pub(super) fn keep_earlier(folder: &RunFolder) -> io::Result<()> {
    fs_err::create_dir_all(folder.path().join(EARLIER))?;
    let draft = tempfile::tempdir_in(folder.path().join(EARLIER))?;
    let mut paths = files::list(folder.path())?;
    paths.retain(|path| path.is_file());
    for kept in ["failures", "sources", "inputs", "outputs"] {
        paths.extend(files::list_deep(&folder.path().join(kept))?);
    }
    for path in paths {
        let copy = draft
            .path()
            .join(path.strip_prefix(folder.path()).unwrap_or(&path));
        copy.parent().map_or(Ok(()), fs_err::create_dir_all)?;
        fs_err::copy(path, copy)?;
    }
    fs_err::set_permissions(draft.path(), fs_err::metadata(folder.path())?.permissions())?;
    fs_err::rename(draft.path(), earlier(folder, count(folder) + 1))?;
    // Nothing writes it again, and its grades must not be taken for the new ones.
    match fs_err::remove_file(folder.gradebook()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Each solver's points as `grades.csv` has them; None if a run has no such file.
pub(crate) fn grades(folder: &RunFolder) -> Option<BTreeMap<String, String>> {
    let text = files::read_text(&folder.path().join("grades.csv")).ok()?;
    let table = Table::parse(&text, |_| true)?;
    let (solver, points) = (table.header.find("solver")?, table.header.find("points")?);
    Some(
        table
            .records
            .iter()
            .map(|record| (record.cell(solver), record.cell(points)))
            .collect(),
    )
}
