//! Writing a dataset as a folder, or bringing one up to date.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Mutex;

use rayon::prelude::*;

use super::{Case, DatasetError, Plan, PlannedCase, Series, listing};
use crate::files;
use crate::formats::Registry;
use crate::model::{Control, Digest};
use crate::problem::{Flags, Instance, ProblemError};

/// The digest of each file that `gen` wrote, by name. Only such a file, unedited, is ever replaced.
const RECORD: &str = ".gradebench-files";

#[derive(Default)]
pub(crate) struct Written {
    /// How many files were written and removed.
    pub(crate) written: u64,
    pub(crate) removed: u64,
    /// Whether the folder held an earlier form of the dataset.
    pub(crate) refreshed: bool,
    /// The names of cases that have the same input.
    pub(crate) duplicates: Vec<Vec<String>>,
    /// Files that the dataset no longer has, and that stay because they were edited.
    pub(crate) edited: Vec<String>,
}

struct Folder<'a> {
    path: &'a Path,
    earlier: BTreeMap<String, Digest>,
    /// The files that are now as they should be, and how many of those had to be written.
    current: Mutex<(BTreeMap<String, Digest>, u64)>,
}

/// Writes the plan's one dataset: `manifest.csv`, `CASE.in` and, if wanted, a checked `CASE.ans`.
pub(crate) fn write_folder(
    plan: &Plan,
    path: &Path,
    with_answers: bool,
    control: &Control<'_>,
    case_done: &(dyn Fn() + Sync),
) -> Result<Written, DatasetError> {
    let folder = Folder::open(path)?;
    for (_, series) in plan.series().filter(|_| with_answers) {
        let case = series.case(0);
        if case.answer.is_none() && planted_answer(series, &case).is_none() {
            series
                .problem
                .reference()?
                .prepare(&Flags::default(), control)?;
        }
    }
    fs_err::create_dir_all(path)?;
    let control = &Control {
        threads: 1,
        ..*control
    };
    let inputs = (|| {
        // The listing comes first, so that a folder left unfinished is refused when it is read.
        for dataset in &plan.datasets {
            folder.put(listing::FILE, &listing::text(path, dataset)?)?;
        }
        folder.save_record(true)?;
        let inputs = (0..plan.len()).into_par_iter().map(|position| {
            let input = folder.put_case(&plan.case(position), with_answers, control)?;
            case_done();
            Ok((input, position))
        });
        inputs.collect::<Result<Vec<_>, DatasetError>>()
    })();
    let mut inputs = inputs.inspect_err(|_| drop(folder.save_record(true)))?;
    let mut written = folder.remove_stale()?;
    folder.save_record(false)?;
    inputs.sort_unstable_by_key(|&(input, position)| (input.0, position));
    let alike = inputs
        .chunk_by(|first, second| first.0 == second.0)
        .filter(|alike| alike.len() > 1);
    written.duplicates = alike
        .map(|alike| {
            alike
                .iter()
                .map(|&(_, position)| plan.case(position).case.name)
                .collect()
        })
        .collect();
    written.duplicates.sort();
    Ok(written)
}

impl<'a> Folder<'a> {
    fn open(path: &'a Path) -> Result<Self, DatasetError> {
        let earlier = if path.join(RECORD).exists() {
            serde_json::from_str(&files::read_text(&path.join(RECORD))?)
                .map_err(|_| DatasetError::Occupied(path.to_owned()))?
        } else if path.exists() && !files::list(path)?.is_empty() {
            recognise(path).ok_or_else(|| DatasetError::Occupied(path.to_owned()))?
        } else {
            BTreeMap::new()
        };
        Ok(Self {
            path,
            earlier,
            current: Mutex::default(),
        })
    }

    /// Gives the input's digest.
    fn put_case(
        &self,
        planned: &PlannedCase<'_>,
        with_answer: bool,
        control: &Control<'_>,
    ) -> Result<Digest, DatasetError> {
        let PlannedCase { series, case, .. } = planned;
        let made = (|| {
            if control.is_stopped() {
                return Err(ProblemError::Stopped);
            }
            let instance = series.load(case)?;
            instance.validate()?;
            let answer = (with_answer || case.answer.is_some())
                .then(|| checked_answer(series, case, &instance, control));
            Ok((answer.transpose()?, instance))
        })();
        let (answer, instance) = made.map_err(|source| DatasetError::Case {
            case: case.name.clone(),
            source,
        })?;
        let [input_name, answer_name] =
            ["in", "ans"].map(|extension| format!("{}.{extension}", case.name));
        let input = Digest::from(blake3::hash(instance.text()));
        let is_same = self.earlier.get(&input_name) == Some(&input);
        match (answer, self.earlier.get(&answer_name)) {
            (Some(answer), _) => self.put(&answer_name, &answer)?,
            (None, Some(&answer)) if is_same => {
                _ = crate::lock(&self.current).0.insert(answer_name, answer)
            }
            // Somebody's own answer to the earlier input would pass for an answer to the new one.
            (None, None)
                if !is_same
                    && self.earlier.contains_key(&input_name)
                    && self.path.join(&answer_name).exists() =>
            {
                return Err(DatasetError::NotOurs(self.path.join(answer_name)));
            }
            (None, _) => {}
        }
        self.put(&input_name, instance.text())?;
        Ok(input)
    }

    fn put(&self, name: &str, content: &[u8]) -> Result<(), DatasetError> {
        let (path, wanted) = (self.path.join(name), Digest::from(blake3::hash(content)));
        let found = path
            .symlink_metadata()
            .is_ok()
            .then(|| files::digest(&path));
        if found != Some(wanted) {
            if found.is_some() && found.as_ref() != self.earlier.get(name) {
                return Err(DatasetError::NotOurs(path));
            }
            files::write(&path, content)?;
        }
        let (current, written) = &mut *crate::lock(&self.current);
        current.insert(name.to_owned(), wanted);
        *written += u64::from(found != Some(wanted));
        Ok(())
    }

    fn remove_stale(&self) -> io::Result<Written> {
        let (current, count) = &*crate::lock(&self.current);
        let mut written = Written {
            written: *count,
            refreshed: !self.earlier.is_empty(),
            ..Written::default()
        };
        for (name, &digest) in self
            .earlier
            .iter()
            .filter(|(name, _)| !current.contains_key(*name) && !name.contains(".."))
        {
            let path = self.path.join(name);
            if path.starts_with(self.path) && files::digest(&path) == digest {
                fs_err::remove_file(path)?;
                written.removed += 1;
            } else if path.exists() {
                written.edited.push(name.clone());
            }
        }
        Ok(written)
    }

    /// While the folder `is_unfinished`, the earlier files are ours too.
    fn save_record(&self, is_unfinished: bool) -> io::Result<()> {
        let (current, _) = &*crate::lock(&self.current);
        let record =
            BTreeMap::from_iter(self.earlier.iter().filter(|_| is_unfinished).chain(current));
        let (path, text) = (self.path.join(RECORD), serde_json::to_vec(&record)?);
        if files::read(&path).is_ok_and(|known| known == text) {
            return Ok(());
        }
        files::write(&path, &text)
    }
}

/// The record for a folder that has a listing and none: the files that its seeds make again.
fn recognise(folder: &Path) -> Option<BTreeMap<String, Digest>> {
    let dataset = listing::read(folder, &mut Registry::new(None, Default::default()).ok()?).ok()?;
    let mut ours = Vec::new();
    for series in &dataset.series {
        for case in series.stored_cases() {
            let generated = Case {
                input: None,
                ..case.clone()
            };
            let made = case.seed.and_then(|_| series.bytes(&generated).ok());
            if made.is_some()
                && made
                    == series
                        .load(case)
                        .ok()
                        .map(|instance| instance.text().to_vec())
            {
                ours.push(format!("{}.in", case.name));
                let planted = planted_answer(series, &generated);
                let is_planted = planted.is_some()
                    && planted
                        == case
                            .answer
                            .as_deref()
                            .and_then(|path| files::read(path).ok());
                ours.extend(is_planted.then(|| format!("{}.ans", case.name)));
            }
        }
    }
    ours.first()?;
    ours.push(listing::FILE.to_owned());
    Some(
        ours.into_iter()
            .map(|name| (name.clone(), files::digest(&folder.join(name))))
            .collect(),
    )
}

/// The answer that the generator hid in a case.
pub(crate) fn planted_answer(series: &Series, case: &Case) -> Option<Vec<u8>> {
    // A file may have been edited since its seed made it.
    let seed = case.seed.filter(|_| case.input.is_none())?;
    series
        .problem
        .generator
        .as_ref()?
        .planted_answer(&series.params, seed)
}

/// The case's own answer, or else the planted one, or else the reference solver's.
pub(crate) fn checked_answer(
    series: &Series,
    case: &Case,
    instance: &Instance<'_>,
    control: &Control<'_>,
) -> Result<Vec<u8>, ProblemError> {
    let answer = match planted_answer(series, case) {
        Some(planted) => planted,
        None => instance.answer_under(control)?.to_vec(),
    };
    if series.problem.judge.as_batch().is_some() {
        let checked = instance.check(&answer)?;
        if !checked.is_accepted() {
            return Err(ProblemError::Judge(format!(
                "the reference answer is {}: {}",
                checked.verdict, checked.message
            )));
        }
    }
    Ok(answer)
}
