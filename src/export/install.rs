//! Putting a finished package in its place, without overwriting anybody's work.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{copy_file, is_executable, refusal, within};
use crate::files;
use crate::model::{Control, Digest};
use crate::problem::ProblemError;
use crate::{archive, plain};

/// The digest of each file that was exported to a folder. The format allows no hidden file.
const RECORD: &str = "gradebench-files.json";

type Digests = BTreeMap<String, Digest>;

pub(super) enum Destination<'a> {
    /// With its record.
    Folder(&'a Path, Digests),
    Zip(&'a Path),
}

impl<'a> Destination<'a> {
    /// Refuses a place that holds anything but an earlier export.
    pub(super) fn open(out: &'a Path, control: &Control<'_>) -> Result<Self, ProblemError> {
        let taken = || {
            let out = out.display();
            refusal(format!(
                "export did not write {out}, or it has been changed since; move it away, or choose another --out"
            ))
        };
        let exists = out.symlink_metadata().is_ok();
        if files::has_extension(out, "zip") {
            return match !exists || is_our_zip(out) {
                true => Ok(Self::Zip(out)),
                false => Err(taken()),
            };
        }
        if archive::stem(out).is_some() {
            return Err(refusal("--out takes a folder or a .zip file"));
        }
        let record = match files::read(&out.join(RECORD)) {
            Ok(record) => serde_json::from_slice(&record).map_err(|_| taken())?,
            Err(_) if !exists || files::list(out).is_ok_and(|all| all.is_empty()) => Digests::new(),
            Err(_) => return Err(taken()),
        };
        let name = files::name_of(&out.canonicalize().unwrap_or_else(|_| out.to_owned()));
        if !name
            .bytes()
            .all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9'))
        {
            control.warn(format!(
                "verifyproblem wants only a-z and 0-9 in a package's name, and this one is `{name}`"
            ));
        }
        Ok(Self::Folder(out, record))
    }

    pub(super) fn install(
        &self,
        package: &Path,
        control: &Control<'_>,
    ) -> Result<(), ProblemError> {
        match self {
            Self::Folder(out, earlier) => refresh(out, earlier, package, control),
            Self::Zip(out) => Ok(files::write(out, &zip(package)?)?),
        }
    }
}

/// A file that was edited stays, so long as the export has nothing new to say in it.
fn refresh(
    out: &Path,
    earlier: &Digests,
    package: &Path,
    control: &Control<'_>,
) -> Result<(), ProblemError> {
    let (wanted, found) = (digests(package)?, digests(out)?);
    let is_edited = |name: &String| found.get(name) != earlier.get(name);
    let (mut due, mut kept) = (Vec::new(), Vec::new());
    for (name, digest) in &wanted {
        match found.get(name) {
            Some(same) if same == digest => {}
            None if out.join(name).symlink_metadata().is_err() => due.push(name),
            Some(_) if !is_edited(name) => due.push(name),
            Some(_) if earlier.get(name) == Some(digest) => kept.push(name),
            _ => {
                return Err(refusal(format!(
                    "{} is due to change, and has been edited or was not written by export; move it away, or choose another --out",
                    out.join(name).display()
                )));
            }
        }
    }

    let save = |record| files::write(&out.join(RECORD), &serde_json::to_vec_pretty(record)?);
    // Should this be cut short, the next export knows the folder.
    save(earlier)?;
    let is_stale = |name: &&String| earlier.contains_key(*name) && !wanted.contains_key(*name);
    for name in found.keys().filter(is_stale) {
        if is_edited(name) {
            kept.push(name);
            continue;
        }
        let path = out.join(name);
        fs_err::remove_file(&path)?;
        // To a judge, an empty folder is a group or a program.
        let mut folders = path.ancestors().skip(1);
        let _ = folders.try_for_each(std::fs::remove_dir);
    }
    for name in due {
        let (from, to) = (package.join(name), out.join(name));
        let Ok(target) = from.read_link() else {
            copy_file(&from, &to)?;
            continue;
        };
        fs_err::create_dir_all(to.parent().unwrap_or(out))?;
        if found.contains_key(name) {
            fs_err::remove_file(&to)?;
        }
        fs_err::os::unix::fs::symlink(target, to)?;
    }
    if !kept.is_empty() {
        let names = plain::some_of(&kept);
        control.warn(format!("kept as they were edited: {names}"));
    }
    Ok(save(&wanted)?)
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

fn digests(folder: &Path) -> io::Result<Digests> {
    if !folder.exists() {
        return Ok(Digests::new());
    }
    let digest = |path: &Path| match path.read_link() {
        Ok(target) => Digest::of(&target.to_string_lossy()),
        Err(_) => files::digest(path),
    };
    let entries = entries(folder)?.into_iter();
    Ok(entries.map(|(name, path)| (name, digest(&path))).collect())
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
