//! Putting a finished package in its place, without overwriting anybody's work.

use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{is_executable, refusal, within};
use crate::dataset::{DatasetError, Refresh};
use crate::files;
use crate::model::{Control, Digest};
use crate::{archive, plain};

/// The digest of each file that was exported to a folder. The format allows no hidden file.
const RECORD: &str = "gradebench-files.json";

pub(super) enum Destination<'a> {
    Folder(Refresh),
    Zip(&'a Path),
}

impl<'a> Destination<'a> {
    /// Refuses a place that holds anything but an earlier export. DOMjudge takes only a zip file, so
    /// none is written if there is a `domjudge_objection`.
    pub(super) fn open(
        out: &'a Path,
        domjudge_objection: Option<&str>,
        control: &Control<'_>,
    ) -> Result<Self, DatasetError> {
        let taken = || {
            let out = out.display();
            refusal(format!(
                "export did not write {out}, or it has been changed since; move it away, or choose another --out"
            ))
        };
        let exists = out.symlink_metadata().is_ok();
        if files::has_extension(out, "zip") {
            if let Some(objection) = domjudge_objection {
                return Err(refusal(format!(
                    "a zip file is for DOMjudge, which would misjudge this package: {objection}; for another judge, give a folder as --out"
                )).into());
            }
            return match !exists || is_our_zip(out) {
                true => Ok(Self::Zip(out)),
                false => Err(taken().into()),
            };
        }
        if archive::stem(out).is_some() {
            return Err(refusal("--out takes a folder or a .zip file").into());
        }
        let mut folder = Refresh::open(out, RECORD, || None)?;
        folder.keeps_edits = true;
        if let Some(objection) = domjudge_objection {
            control.notice(format!("this package is not for DOMjudge: {objection}"));
        }
        let name = files::name_of(&out.canonicalize().unwrap_or_else(|_| out.to_owned()));
        if !name
            .bytes()
            .all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9'))
        {
            control.warn(format!(
                "the format wants only a-z and 0-9 in a package's name, and this one is `{name}`"
            ));
        }
        Ok(Self::Folder(folder))
    }

    pub(super) fn install(self, package: &Path, control: &Control<'_>) -> Result<(), DatasetError> {
        match self {
            Self::Folder(folder) => refresh(folder, package, control),
            Self::Zip(out) => Ok(files::write(out, &zip(package)?)?),
        }
    }
}

fn refresh(folder: Refresh, package: &Path, control: &Control<'_>) -> Result<(), DatasetError> {
    for (name, path) in entries(package)? {
        match path.read_link() {
            Ok(target) => folder.link(&name, &target)?,
            Err(_) => folder.copy(&name, &path)?,
        }
    }
    let edited = folder.commit()?.edited;
    if !edited.is_empty() {
        control.warn(format!(
            "kept as they were edited: {}",
            plain::some_of(&edited)
        ));
    }
    Ok(())
}

/// The files and links at any depth, with their names from `folder`.
fn entries(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut entries = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            let name = within(entry.path(), folder).to_string_lossy().into_owned();
            entries.push((name, entry.into_path()));
        }
    }
    Ok(entries)
}

/// As DOMjudge takes it: with `problem.yaml` at the top, and copies for links.
fn zip(package: &Path) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut checksums = Vec::new();
    for (name, path) in entries(package)? {
        let mode = if is_executable(&path) { 0o755 } else { 0o644 };
        let bytes = files::read(&path)?;
        archive.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        archive.write_all(&bytes)?;
        checksums.push(crc32fast::hash(&bytes));
    }
    archive.set_comment(seal(&checksums))?;
    Ok(archive.finish()?.into_inner())
}

/// The comment of an archive that export wrote, and whose files nobody has changed.
fn seal(checksums: &[u32]) -> String {
    format!("gradebench {}", String::from(Digest::of(&checksums)))
}

fn is_our_zip(path: &Path) -> bool {
    let read = || {
        let mut archive = ZipArchive::new(std::fs::File::open(path).ok()?).ok()?;
        let checksums = (0..archive.len()).map(|at| Some(archive.by_index_raw(at).ok()?.crc32()));
        let checksums = checksums.collect::<Option<Vec<_>>>()?;
        Some(archive.comment() == seal(&checksums).as_bytes())
    };
    path.is_file() && read() == Some(true)
}
