//! `earlier/N/`: a run as it was before each regrade.

use std::io;
use std::path::PathBuf;

use crate::files;
use crate::results::RunFolder;

/// Holds a run's folder for each earlier state, numbered from 1.
const EARLIER: &str = "earlier";

/// How many earlier states a run has.
pub(crate) fn count(folder: &RunFolder) -> u64 {
    (1..)
        .take_while(|&number| path(folder, number).exists())
        .count() as u64
}

pub(crate) fn path(folder: &RunFolder, number: u64) -> PathBuf {
    folder.path().join(EARLIER).join(number.to_string())
}

/// Copies the run's record, reports and kept files into a folder of their own.
pub(super) fn keep(folder: &RunFolder) -> io::Result<()> {
    fs_err::create_dir_all(folder.path().join(EARLIER))?;
    let draft = tempfile::tempdir_in(folder.path().join(EARLIER))?;
    let mut paths = files::list(folder.path())?;
    paths.retain(|path| path.is_file());
    for kept in ["failures", "sources", "inputs", "outputs"] {
        paths.extend(files::list_deep(&folder.path().join(kept))?);
    }
    for file in paths {
        let copy = draft
            .path()
            .join(file.strip_prefix(folder.path()).unwrap_or(&file));
        copy.parent().map_or(Ok(()), fs_err::create_dir_all)?;
        fs_err::copy(file, copy)?;
    }
    fs_err::set_permissions(draft.path(), fs_err::metadata(folder.path())?.permissions())?;
    fs_err::rename(draft.path(), path(folder, count(folder) + 1))?;
    // Nothing writes it again, and its grades must not be taken for the new ones.
    match fs_err::remove_file(folder.gradebook()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
