//! Working out what a run's folder already holds.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::Path;

use super::grading::Fingerprinter;
use super::{Grading, Policy, RunError, keep, regrade};
use crate::dataset::{Answers, PlannedCase};
use crate::files::{self, WholeFile};
use crate::model::{Fingerprints, Verdict};
use crate::results::{Difference, Manifest, Row, RunFolder, SeriesKey, Shard, journal};

/// What becomes of a stored row whose grounds have changed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnChange {
    Refuse,
    /// It is done again, and the run as it was is kept.
    Regrade,
}

/// A run's journal, and which rows it has.
pub(crate) struct Runner<'a> {
    pub(crate) grading: &'a Grading,
    pub(crate) folder: &'a RunFolder,
    pub(crate) manifest: Manifest,
    pub(crate) fingerprinter: Fingerprinter<'a>,
    /// It has seen the stored rows.
    pub(crate) policy: Box<dyn Policy + 'a>,
    pub(crate) done: Done,
    pub(crate) journal: journal::Writer,
    pub(crate) rows_done: u64,
    pub(crate) rows_expected: u64,
}

/// A bit for each case of the shard and each solver.
pub(crate) struct Done {
    shard: Shard,
    bits: Vec<u64>,
    /// How many rows each solver has.
    pub(crate) counts: Vec<u64>,
}

impl Done {
    fn slot(&self, position: u64, solver: usize) -> Option<(usize, u64)> {
        let slot = self.shard.nth(position)? * self.counts.len() as u64 + solver as u64;
        Some(((slot / 64) as usize, 1 << (slot % 64)))
    }

    pub(crate) fn lacks(&self, position: u64, solver: usize) -> bool {
        self.slot(position, solver)
            .is_some_and(|(word, bit)| self.bits[word] & bit == 0)
    }

    /// False for a repeat, and for a case that has moved to another shard as its dataset grew.
    fn insert(&mut self, position: u64, solver: usize) -> bool {
        let Some((word, bit)) = self
            .slot(position, solver)
            .filter(|_| self.lacks(position, solver))
        else {
            return false;
        };
        self.bits[word] |= bit;
        self.counts[solver] += 1;
        true
    }
}

impl<'a> Runner<'a> {
    /// Starts the run in `folder`, or takes up the one that is there.
    pub(crate) fn open(
        grading: &'a Grading,
        folder: &'a RunFolder,
        shard: Option<Shard>,
        on_change: OnChange,
    ) -> Result<Self, RunError> {
        let mut manifest = grading.manifest(shard);
        let refusal = |difference| RunError::Changed {
            folder: folder.path().to_owned(),
            difference,
        };
        let earlier = Manifest::exists_in(folder.path())
            .then(|| Manifest::read(folder.path()))
            .transpose()?;
        let change = earlier
            .as_ref()
            .and_then(|earlier| earlier.change(&manifest));
        if let Some(earlier) = &earlier {
            let forbidden = change.clone().filter(|_| on_change == OnChange::Refuse);
            shard_change(earlier, shard)
                .or(forbidden)
                .map_or(Ok(()), |difference| Err(refusal(difference)))?;
            manifest.started.clone_from(&earlier.started);
        }

        let (path, fingerprinter) = (folder.journal(), Fingerprinter::new(grading));
        let reader = journal::Reader::open(&path)?;
        let mut policy = grading.policy(shard.unwrap_or(Shard::WHOLE))?;
        let mut done = Done {
            shard: shard.unwrap_or(Shard::WHOLE),
            bits: vec![0; manifest.expected_rows.div_ceil(64) as usize],
            counts: vec![0; grading.solvers.len()],
        };
        let mut matcher = RowMatcher::new(grading, &manifest, &fingerprinter, change);
        let (mut end, mut is_sound, mut has_changed) = (0, reader.is_current(), false);
        // By where they start in the journal.
        let mut stale = HashSet::new();
        for record in reader.records_from(0) {
            is_sound &= record.bytes.start == end.max(journal::HEADER.len());
            end = record.bytes.end;
            match matcher.place(&record.row) {
                Ok(Some((position, solver, _))) if done.insert(position, solver) => {
                    policy.see(position, solver, &record.row);
                    continue;
                }
                Ok(_) => {}
                Err(difference) if on_change == OnChange::Refuse => {
                    return Err(refusal(difference));
                }
                Err(_) => has_changed = true,
            }
            stale.insert(record.bytes.start);
        }
        let rows_done = done.counts.iter().sum();
        let is_regrouped = earlier
            .as_ref()
            .is_some_and(|earlier| earlier.groups != manifest.groups);
        if earlier.is_some()
            && on_change == OnChange::Regrade
            && (has_changed || is_regrouped || rows_done < manifest.expected_rows)
        {
            regrade::keep_earlier(folder)?;
        }
        if !is_sound || !stale.is_empty() {
            end = rewrite(
                folder.path(),
                &reader,
                &stale,
                &mut matcher,
                earlier.as_ref(),
            )?;
        }
        drop((reader, matcher));

        manifest.complete = rows_done == manifest.expected_rows;
        manifest.write(folder.path())?;
        let journal = journal::Writer::open(&path, end)?;
        Ok(Self {
            grading,
            folder,
            rows_done,
            rows_expected: manifest.expected_rows,
            manifest,
            fingerprinter,
            policy,
            done,
            journal,
        })
    }
}

/// Writes the journal again in today's format, without damage and `stale` rows. Gives its length.
fn rewrite(
    folder: &Path,
    reader: &journal::Reader,
    stale: &HashSet<usize>,
    matcher: &mut RowMatcher<'_>,
    earlier: Option<&Manifest>,
) -> Result<usize, RunError> {
    let series = earlier.into_iter().flat_map(|earlier| &earlier.series);
    let datasets: HashMap<_, _> = series
        .map(|series| (series.key(), &series.dataset))
        .collect();
    let mut file = WholeFile::create(&RunFolder::journal_in(folder))?;
    file.write_all(journal::HEADER)?;
    let (mut length, mut bytes) = (journal::HEADER.len(), Vec::new());
    for journal::Record {
        mut row,
        bytes: place,
        ..
    } in reader.records_from(0)
    {
        if stale.contains(&place.start) {
            let dataset = datasets
                .get(&row.series)
                .filter(|_| row.verdict != Verdict::Accepted);
            dataset.map_or(Ok(()), |dataset| {
                keep::forget(folder, row.solver, dataset, row.case)
            })?;
            continue;
        }
        if row.fingerprints.is_none() {
            row.fingerprints = matcher
                .place(&row)
                .ok()
                .flatten()
                .map(|(.., fingerprints)| fingerprints);
            row.files_digest = None;
        }
        bytes.clear();
        journal::encode(&row, &mut bytes);
        file.write_all(&bytes)?;
        length += bytes.len();
    }
    file.commit_durably()?;
    Ok(length)
}

fn shard_change(earlier: &Manifest, shard: Option<Shard>) -> Option<Difference> {
    let show = |shard: Option<Shard>| {
        shard.map_or("the whole run".to_owned(), |part| format!("shard {part}"))
    };
    let message = format!("it was {} and is {}", show(earlier.shard), show(shard));
    (earlier.shard != shard).then_some(Difference(message))
}

/// Matches stored rows to today's cases and solvers.
struct RowMatcher<'a> {
    grading: &'a Grading,
    fingerprinter: &'a Fingerprinter<'a>,
    /// Each series' place in the plan, and its dataset.
    series: HashMap<SeriesKey, (usize, &'a str)>,
    solvers: HashMap<&'a str, usize>,
    /// How `run.json` has changed. Rows of format 1 know too little to tell which of them that hits.
    change: Option<Difference>,
    /// By position, for the cases that are files: each is hashed once.
    cases: HashMap<u64, Fingerprints>,
}

impl<'a> RowMatcher<'a> {
    fn new(
        grading: &'a Grading,
        manifest: &'a Manifest,
        fingerprinter: &'a Fingerprinter<'a>,
        change: Option<Difference>,
    ) -> Self {
        let series = manifest.series.iter().enumerate();
        Self {
            grading,
            fingerprinter,
            series: series
                .map(|(place, info)| (info.key(), (place, info.dataset.as_str())))
                .collect(),
            solvers: grading
                .solvers
                .iter()
                .map(|solver| solver.name())
                .zip(0..)
                .collect(),
            change,
            cases: HashMap::new(),
        }
    }

    /// The row's case, solver and grounds; or None if it is worth another try.
    fn place(&mut self, row: &Row<'_>) -> Result<Option<(u64, usize, Fingerprints)>, Difference> {
        let (plan, case) = (&self.grading.plan, row.case);
        let differs = |how: &str| Difference(format!("case `{case}` {how}"));
        let gone = || differs("is gone, or has other parameters");
        let &(series, dataset) = self.series.get(&row.series).ok_or_else(gone)?;
        let planned = plan.case(plan.find(dataset, case).ok_or_else(gone)?);
        let &solver = self.solvers.get(row.solver).ok_or_else(gone)?;
        if planned.series_number != series {
            return Err(gone());
        }
        if planned.case.seed != row.seed {
            return Err(differs("has another seed"));
        }
        // An answer may have been handed in since, or the judge's trouble may have passed.
        if matches!(row.verdict, Verdict::Missing | Verdict::JudgeError) {
            return Ok(None);
        }
        let of_case = match planned.case.input {
            Some(_) => *self
                .cases
                .entry(planned.position)
                .or_insert_with(|| self.fingerprinter.of_case(&planned)),
            None => self.fingerprinter.of_case(&planned),
        };
        let fingerprints = self.fingerprinter.of_row(&planned, of_case, solver);
        let output = self.grading.solvers[solver].output_file(&planned);
        let changed = match (row.fingerprints, &self.change) {
            (Some(was), _) => was.difference(&fingerprints),
            (None, Some(change)) => return Err(change.clone()),
            (None, None) => (row.files_digest != Some(files_digest(&planned, output)))
                .then_some("input or answer"),
        };
        match (changed, output) {
            (None, _) => Ok(Some((planned.position, solver, fingerprints))),
            (Some(_), Some(file)) => Err(differs(&format!(
                "or its answer {} has changed",
                file.display()
            ))),
            (Some(part), None) => Err(differs(&format!("has changed: its {part}"))),
        }
    }
}

/// What a row of format 1 holds in place of its grounds.
fn files_digest(planned: &PlannedCase<'_>, output: Option<&Path>) -> u64 {
    let input = planned.case.input.as_deref();
    let answer = input
        .filter(|_| planned.series.problem.info.path.is_some())
        .and_then(Answers::beside);
    let digests =
        [input, answer.as_deref(), output].map(|path| path.map_or(0, |path| files::digest(path).0));
    digests[0] ^ digests[1].rotate_left(1) ^ digests[2].rotate_left(2)
}
