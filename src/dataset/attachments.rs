//! `CASE.args` and `CASE.files/` beside a test: the solver's arguments, and files for its folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Case, DatasetError, layout};
use crate::files;
use crate::problem::{Settings, text};

pub(super) const ARGS: &str = "args";
pub(super) const FILES: &str = "files";

/// Whether `path` is a case's arguments or folder of files.
pub(super) fn is_attachment(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension == ARGS && path.is_file() || extension == FILES && path.is_dir()
}

/// Where `case` would have its attachment. One that has no input has them beside its answer.
pub(super) fn path(case: &Case, extension: &str) -> Option<PathBuf> {
    let Some(input) = &case.input else {
        return Some(case.answer.as_ref()?.with_extension(extension));
    };
    Some(input.with_file_name(format!("{}.{extension}", layout::case_name(input))))
}

/// Gives `case` settings of its own if it has attachments: `shared`, with those added.
pub(super) fn attach(case: &mut Case, shared: &Settings) -> Result<(), DatasetError> {
    let [args, folder] =
        [ARGS, FILES].map(|extension| path(case, extension).filter(|path| is_attachment(path)));
    if case.settings.is_some() || args.is_none() && folder.is_none() {
        return Ok(());
    }
    let mut settings = shared.clone();
    settings
        .files
        .extend(folder.map(std::path::absolute).transpose()?);
    if let Some(path) = args {
        let saved = files::read(&path)?;
        let words = str::from_utf8(&text::clean(&saved))
            .ok()
            .filter(|line| !line.contains('\0'))
            .and_then(shlex::split);
        settings.solver_args = words.ok_or(DatasetError::Arguments(path))?;
    }
    case.settings = Some(Arc::new(settings));
    Ok(())
}
