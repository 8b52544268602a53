//! `inputs/` and `outputs/`: the files of a case, whatever its verdict.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Grading;
use crate::dataset::PlannedCase;
use crate::files;
use crate::model::{MIB, Verdict};
use crate::problem::Trace;
use crate::results::{INPUTS, OUTPUTS, input_path, output_path};

/// A tuning run keeps this much without being asked. A contest has hundreds of such runs.
const TUNING_BYTES: u64 = 16 * MIB;
/// What even a small file takes on a disk.
const BLOCK_BYTES: u64 = 4096;

pub(super) struct Outputs<'a> {
    grading: &'a Grading,
    folder: &'a Path,
    /// Files are kept until they take this much.
    most_bytes: u64,
    bytes: AtomicU64,
    /// Pictures have as much room again: a contest's may take a hundred times what its answers do.
    picture_bytes: AtomicU64,
    /// The extensions that an earlier sitting left, perhaps for a row that is now made again.
    earlier: BTreeSet<String>,
}

impl<'a> Outputs<'a> {
    pub(super) fn new(grading: &'a Grading, folder: &'a Path) -> io::Result<Self> {
        let (mut bytes, mut picture_bytes, mut earlier) = (0, 0, BTreeSet::new());
        for kind in [INPUTS, OUTPUTS] {
            for path in files::list_deep(&folder.join(kind))? {
                let size = fs_err::metadata(&path)?.len().max(BLOCK_BYTES);
                let extension = path.extension().unwrap_or_default().to_string_lossy();
                if files::has_extension(&path.with_extension(""), "picture") {
                    earlier.insert(format!("picture.{extension}"));
                    picture_bytes += size;
                } else {
                    bytes += size;
                }
                earlier.insert(extension.into_owned());
            }
        }
        Ok(Self {
            grading,
            folder,
            most_bytes: match (grading.config.keep_outputs, grading.is_tuning) {
                (true, _) => u64::MAX,
                (false, true) => TUNING_BYTES,
                (false, false) => 0,
            },
            bytes: bytes.into(),
            picture_bytes: picture_bytes.into(),
            earlier,
        })
    }

    pub(super) fn keep_input(&self, planned: &PlannedCase<'_>, input: &[u8]) -> io::Result<()> {
        let path = || input_path(planned.dataset, &planned.case.name);
        if self.has_room(&self.bytes) {
            return self.write(&path(), input, &self.bytes);
        }
        match self.earlier.is_empty() {
            true => Ok(()),
            false => self.remove(&path()),
        }
    }

    pub(super) fn keep(
        &self,
        planned: &PlannedCase<'_>,
        solver: &str,
        verdict: Verdict,
        trace: &Trace,
    ) -> io::Result<()> {
        let dataset = (self.grading.plan.datasets.len() > 1).then_some(planned.dataset);
        let path = |extension: &str| output_path(solver, dataset, &planned.case.name, extension);
        for extension in &self.earlier {
            self.remove(&path(extension))?;
        }
        let has_run = trace.output.is_some() || trace.wall.is_some();
        if !has_run || verdict == Verdict::CompileError || !self.has_room(&self.bytes) {
            return Ok(());
        }
        let streams = [
            ("out", trace.output.as_ref()),
            ("err", Some(&trace.stderr)),
            ("log", trace.log.as_ref()),
        ];
        for (extension, content) in streams {
            content.map_or(Ok(()), |content| {
                self.write(&path(extension), content, &self.bytes)
            })?;
        }
        trace
            .picture
            .as_ref()
            .filter(|_| self.has_room(&self.picture_bytes))
            .map_or(Ok(()), |(extension, content)| {
                self.write(
                    &path(&format!("picture.{extension}")),
                    content,
                    &self.picture_bytes,
                )
            })
    }

    fn has_room(&self, used: &AtomicU64) -> bool {
        used.load(Ordering::Relaxed) < self.most_bytes
    }

    fn write(&self, path: &Path, content: &[u8], used: &AtomicU64) -> io::Result<()> {
        let size = BLOCK_BYTES.max(content.len() as u64);
        used.fetch_add(size, Ordering::Relaxed);
        files::write(&self.folder.join(path), content)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        match fs_err::remove_file(self.folder.join(path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }
}
