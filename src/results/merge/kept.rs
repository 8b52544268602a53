//! Bringing each row's kept files along.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use crate::files::{self, WholeFile, escape_name};
use crate::model::Verdict;
pub(super) use crate::results::{INPUTS, OUTPUTS};

pub(super) const FAILURES: &str = "failures";
const PICTURE: &str = "picture";

/// What names a row's files in a run's folder.
#[derive(Clone, Copy)]
pub(super) struct RowName<'a> {
    pub(super) folder: &'a Path,
    pub(super) several_datasets: bool,
    pub(super) solver: &'a str,
    pub(super) dataset: &'a str,
    pub(super) case: &'a str,
}

impl RowName<'_> {
    /// The path of its files of one kind, less their extensions.
    fn stem(&self, kind: &str) -> PathBuf {
        let solver = (kind != INPUTS).then_some(self.solver);
        let dataset = (kind != OUTPUTS || self.several_datasets).then_some(self.dataset);
        let names = [solver, dataset, Some(self.case)];
        let mut path = self.folder.join(kind);
        path.extend(names.into_iter().flatten().map(escape_name));
        path
    }
}

/// The files of one kind that some runs have kept.
pub(super) struct Kept {
    kind: &'static str,
    /// Hashes, as there may be a file for every row. They only save looking on the disk.
    stems: HashSet<u64>,
    hasher: RandomState,
    extensions: BTreeSet<OsString>,
}

impl Kept {
    pub(super) fn list<'a>(
        kind: &'static str,
        folders: impl Iterator<Item = &'a Path>,
    ) -> io::Result<Self> {
        let (mut stems, mut extensions) = (HashSet::new(), BTreeSet::new());
        let hasher = RandomState::new();
        for folder in (folders.map(|folder| folder.join(kind))).filter(|folder| folder.is_dir()) {
            for entry in files::walk(&folder) {
                let entry = entry?;
                let path = entry.path();
                let Some(last) = path.extension().filter(|_| entry.file_type().is_file()) else {
                    continue;
                };
                let stem = path.with_extension("");
                stems.insert(hasher.hash_one(&stem));
                extensions.insert(last.to_owned());
                // A checker's picture is `CASE.picture.svg`, or the like.
                if files::has_extension(&stem, PICTURE) {
                    stems.insert(hasher.hash_one(stem.with_extension("")));
                    extensions.insert(Path::new(PICTURE).with_extension(last).into());
                }
            }
        }
        Ok(Self {
            kind,
            stems,
            hasher,
            extensions,
        })
    }

    pub(super) fn copy(
        &self,
        verdict: Verdict,
        from: RowName<'_>,
        to: RowName<'_>,
    ) -> io::Result<()> {
        // An accepted row's failure is left over from an earlier attempt.
        if self.stems.is_empty() || self.kind == FAILURES && verdict == Verdict::Accepted {
            return Ok(());
        }
        let stem = from.stem(self.kind);
        if !self.stems.contains(&self.hasher.hash_one(&stem)) {
            return Ok(());
        }
        for extension in &self.extensions {
            let file = stem.with_added_extension(extension);
            let target = to.stem(self.kind).with_added_extension(extension);
            // The solvers share a case's input.
            if file.is_file() && !(self.kind == INPUTS && target.exists()) {
                let mut copy = WholeFile::create(&target)?;
                io::copy(&mut fs_err::File::open(file)?, &mut copy)?;
                copy.commit()?;
            }
        }
        Ok(())
    }
}
