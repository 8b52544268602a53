//! Starting a run, or taking up the one that a folder holds: which stored attempts still stand.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Write;
use std::path::Path;

use super::fingerprints::Fingerprinter;
use super::tracker::{OpenRows, StoredAttempts};
use super::{Grading, Policy, RunError, earlier, keep};
use crate::dataset::{Answers, PlannedCase};
use crate::files::{self, WholeFile};
use crate::model::{Fingerprints, Verdict};
use crate::plain;
use crate::process::Libraries;
use crate::results::{Difference, Manifest, Row, RunFolder, SeriesKey, Shard, journal};

/// The most attempts that one run may have. Each takes a bit of memory from the start.
const MAX_ATTEMPTS: u64 = 1 << 36;

/// What becomes of a stored row whose fingerprints have changed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnChange {
    Refuse,
    /// It is done again, and the run as it was is kept. So is every row of a solver that may have
    /// read files which no fingerprint covers.
    Regrade,
}

/// A run whose journal is open, and that knows which attempts it still lacks.
pub(crate) struct Runner<'a> {
    pub(super) grading: &'a Grading,
    pub(super) folder: &'a RunFolder,
    pub(super) manifest: Manifest,
    pub(super) fingerprinter: Fingerprinter<'a>,
    /// It has seen the stored rows.
    pub(super) policy: Box<dyn Policy + 'a>,
    pub(super) stored: StoredAttempts,
    pub(super) open_rows: OpenRows,
    pub(super) journal: journal::Writer,
    /// Whether the run was complete without some of its rows, as after `--lazy`.
    pub(super) had_left_out: bool,
    /// What a regrade found to have changed among the installed libraries.
    pub(crate) changed_library: Option<String>,
    /// How many rows have all their attempts.
    pub(crate) rows_done: u64,
    pub(crate) rows_expected: u64,
}

impl<'a> Runner<'a> {
    /// Starts the run in `folder`, or takes up the one that is there.
    pub(crate) fn open(
        grading: &'a Grading,
        folder: &'a RunFolder,
        shard: Option<Shard>,
        on_change: OnChange,
    ) -> Result<Self, RunError> {
        let policy = grading.policy(shard.unwrap_or(Shard::WHOLE));
        Self::with_policy(grading, folder, shard, on_change, policy)
    }

    /// As [`Self::open`], where `policy` chooses the attempts.
    pub(crate) fn with_policy(
        grading: &'a Grading,
        folder: &'a RunFolder,
        shard: Option<Shard>,
        on_change: OnChange,
        mut policy: Box<dyn Policy + 'a>,
    ) -> Result<Self, RunError> {
        let mut manifest = grading.manifest(shard);
        let (rows_expected, repeat) = (manifest.expected_rows, grading.repeat);
        if rows_expected.saturating_mul(repeat.into()) > MAX_ATTEMPTS {
            return Err(RunError::Usage(
                "cases × solvers × repeats is over the limit of 2^36 attempts",
            ));
        }
        let refusal = |difference| RunError::Changed {
            folder: folder.path().to_owned(),
            difference,
        };
        let earlier = Manifest::exists_in(folder.path())
            .then(|| Manifest::read(folder.path()))
            .transpose()?;
        if let Some(earlier) = &earlier {
            if !grading.scope.is_whole() {
                manifest.sandbox =
                    earlier.sandbox && (manifest.sandbox || !grading.config.no_sandbox);
            }
            let change = || {
                earlier
                    .change(&manifest)
                    .filter(|_| on_change == OnChange::Refuse)
            };
            (shard_change(earlier, shard).or_else(change)).map_or(Ok(()), |it| Err(refusal(it)))?;
        }

        let (path, fingerprinter) = (folder.journal(), Fingerprinter::new(grading));
        let reader = journal::Reader::open(&path)?;
        let is_older = earlier.as_ref().is_some_and(|run| !run.is_current());
        let mut matcher = RowMatcher::new(grading, &manifest, &fingerprinter, on_change, is_older);
        let mut stored = StoredAttempts::new(
            shard.unwrap_or(Shard::WHOLE),
            rows_expected,
            grading.solvers.len(),
            repeat,
        );
        let libraries = earlier.as_ref().and_then(|run| run.libraries);
        let is_regrade = on_change == OnChange::Regrade;
        matcher.changed_library = libraries.filter(|_| is_regrade).and_then(|it| it.change());
        let open_rows = OpenRows::default();
        let (mut end, mut is_sound) = (0, reader.is_current() && !is_older);
        let (mut rows_done, mut outdated, mut has_changed) = (0, 0, false);
        // By where they start in the journal.
        let mut dropped = HashSet::new();
        for record in reader.records_from(0) {
            is_sound &= record.bytes.start == end.max(journal::HEADER.len());
            end = record.bytes.end;
            match matcher.place(&record.row) {
                Ok(Some(kept))
                    if stored.insert(kept.position, kept.solver, record.row.attempt_number()) =>
                {
                    outdated += u64::from(kept.is_outdated && record.row.attempt.is_none());
                    open_rows.add((kept.position, kept.solver), &record.row, repeat, |row| {
                        if let Some(row) = row {
                            rows_done += 1;
                            policy.see(kept.position, kept.solver, row);
                        }
                    });
                    continue;
                }
                Ok(_) => {}
                Err(Mismatch::Changed(_)) if on_change == OnChange::Regrade => has_changed = true,
                Err(Mismatch::Gone(_))
                    if on_change == OnChange::Regrade && grading.scope.is_whole() =>
                {
                    has_changed = true
                }
                Err(Mismatch::Gone(difference)) if on_change == OnChange::Regrade => {
                    return Err(RunError::WouldDrop(difference));
                }
                Err(Mismatch::Changed(difference) | Mismatch::Gone(difference)) => {
                    return Err(refusal(difference));
                }
            }
            dropped.insert(record.bytes.start);
        }

        if let Some(earlier) = &earlier
            && on_change == OnChange::Regrade
            && (has_changed || earlier.groups != manifest.groups || rows_done < rows_expected)
        {
            earlier::keep(folder)?;
        }
        if !is_sound || !dropped.is_empty() {
            end = rewrite(
                folder.path(),
                &reader,
                &dropped,
                &mut matcher,
                earlier.as_ref(),
            )?;
        }
        let is_renewed = matcher.changed_library.is_some() && grading.scope.is_whole();
        let libraries =
            libraries.filter(|_| !is_renewed && stored.counts.iter().any(|&count| count > 0));
        let changed_library = matcher.changed_library.take();
        drop((reader, matcher));
        manifest.libraries = Some(libraries.unwrap_or_else(Libraries::now));

        if let Some(earlier) = &earlier {
            manifest.continue_from(earlier, &stored.counts);
        }
        if outdated > 0 {
            manifest.warn([format!(
                "{} outside --only and --case rest on files that have changed since; --regrade alone grades them again",
                plain::counted(outdated, "result")
            )]);
        }
        manifest.complete = rows_done == rows_expected;
        manifest.write(folder.path())?;
        Ok(Self {
            grading,
            folder,
            manifest,
            fingerprinter,
            policy,
            stored,
            open_rows,
            journal: journal::Writer::open(&path, end)?,
            had_left_out: earlier.is_some_and(|run| run.complete && run.left_out > 0),
            changed_library,
            rows_done,
            rows_expected,
        })
    }
}

/// Writes the journal again in today's format, without damage and `dropped` rows. Gives its length.
fn rewrite(
    folder: &Path,
    reader: &journal::Reader,
    dropped: &HashSet<usize>,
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
        if dropped.contains(&place.start) {
            let dataset = datasets
                .get(&row.series)
                .filter(|_| row.verdict != Verdict::Accepted);
            dataset.map_or(Ok(()), |dataset| {
                keep::forget(folder, row.solver, dataset, row.case)
            })?;
            continue;
        }
        if (matcher.is_older || row.fingerprints.is_none())
            && let Ok(Some(kept)) = matcher.place(&row)
            && !kept.is_outdated
        {
            (row.fingerprints, row.files_digest) = (Some(kept.fingerprints), None);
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
    on_change: OnChange,
    /// Whether an earlier release wrote the rows, whose fingerprints covered less than today's.
    is_older: bool,
    /// Any program may have loaded it, the checker too.
    changed_library: Option<String>,
    /// Each series' place in the plan, and its dataset.
    series: BTreeMap<SeriesKey, (usize, &'a str)>,
    solvers: BTreeMap<&'a str, usize>,
    /// By position, for the cases that are files: each is hashed once.
    cases: HashMap<u64, Fingerprints>,
}

/// A stored attempt that stays.
struct Kept {
    position: u64,
    solver: usize,
    /// What it rests on today.
    fingerprints: Fingerprints,
    /// Whether that has changed, and it stays only because it is outside the run's scope.
    is_outdated: bool,
}

enum Mismatch {
    /// Its case or its solver is no part of the run any more.
    Gone(Difference),
    Changed(Difference),
}

impl<'a> RowMatcher<'a> {
    fn new(
        grading: &'a Grading,
        manifest: &Manifest,
        fingerprinter: &'a Fingerprinter<'a>,
        on_change: OnChange,
        is_older: bool,
    ) -> Self {
        let keys = manifest.series.iter().map(|info| info.key());
        let places = grading
            .plan
            .series()
            .map(|(dataset, _)| dataset)
            .enumerate();
        Self {
            grading,
            fingerprinter,
            on_change,
            is_older,
            changed_library: None,
            series: keys.zip(places).collect(),
            solvers: grading
                .solvers
                .iter()
                .map(|solver| solver.name())
                .zip(0..)
                .collect(),
            cases: HashMap::new(),
        }
    }

    /// None if the attempt is worth another try.
    fn place(&mut self, row: &Row<'_>) -> Result<Option<Kept>, Mismatch> {
        let (grading, case) = (self.grading, row.case);
        let differs = |how: &str| Difference(format!("case `{case}` {how}"));
        let gone = || Mismatch::Gone(differs("is gone, or has other parameters"));
        let &(series, dataset) = self.series.get(&row.series).ok_or_else(gone)?;
        let planned = grading
            .plan
            .case(grading.plan.find(dataset, case).ok_or_else(gone)?);
        let &solver = self.solvers.get(row.solver).ok_or_else(gone)?;
        let position = planned.position;
        if planned.series_number != series {
            return Err(gone());
        }
        if planned.case.seed != row.seed {
            return Err(Mismatch::Gone(differs("has another seed")));
        }
        let in_scope = grading.scope.contains(position, solver);
        // An answer may have been handed in since, or the judge's trouble may have passed.
        if in_scope && matches!(row.verdict, Verdict::Missing | Verdict::JudgeError) {
            return Ok(None);
        }
        let of_case = || self.fingerprinter.of_case(&planned, None);
        let of_case = match planned.case.input {
            Some(_) => *self.cases.entry(position).or_insert_with(of_case),
            None => of_case(),
        };
        let solution = grading.solvers[solver].solution(&planned.series.problem);
        let fingerprints = match (solution, row.fingerprints) {
            (Some(solution), _) => self.fingerprinter.of_row(&planned, of_case, solution),
            _ if in_scope => return Err(gone()),
            (None, was) => was.map_or(of_case, |was| Fingerprints {
                solver: was.solver,
                limits: was.limits,
                ..of_case
            }),
        };
        let output = solution.and_then(|solution| solution.output_file(&planned));
        let is_regrade = self.on_change == OnChange::Regrade;
        let changed = match row.fingerprints {
            Some(was) if is_regrade || !self.is_older => was.difference(&fingerprints),
            None if is_regrade => Some("fingerprints"),
            // To resume, `run.json` has vouched for an older row's solver, judge and limits.
            Some(was) => {
                let answer = planned.case.answer.is_some() && was.answer != fingerprints.answer;
                let handed_in = output.is_some() && was.solver != fingerprints.solver;
                (was.input != fingerprints.input || answer || handed_in)
                    .then_some("input or answer")
            }
            None => (row.files_digest != Some(files_digest(&planned, output)))
                .then_some("input or answer"),
        };
        let is_unknown =
            is_regrade && solution.is_some_and(|it| it.may_read_anything(&grading.executor));
        let has_programs = planned.series.problem.info.path.is_some()
            || solution.is_none_or(|it| it.trust().is_some());
        let changed = changed.or(self
            .changed_library
            .as_ref()
            .filter(|_| has_programs)
            .map(|_| "libraries"));
        let how = match (changed.or(is_unknown.then_some("solver")), output) {
            (Some(_), Some(file)) if in_scope || !is_regrade => {
                format!("or its answer {} has changed", file.display())
            }
            (Some(part), None) if in_scope || !is_regrade => format!("has changed: its {part}"),
            _ => {
                return Ok(Some(Kept {
                    position,
                    solver,
                    fingerprints,
                    is_outdated: changed.is_some(),
                }));
            }
        };
        Err(Mismatch::Changed(differs(&how)))
    }
}

/// What a row of format 1 holds in place of its fingerprints.
fn files_digest(planned: &PlannedCase<'_>, output: Option<&Path>) -> u64 {
    let input = planned.case.input.as_deref();
    let answer = input
        .filter(|_| planned.series.problem.info.path.is_some())
        .and_then(Answers::beside);
    let digests =
        [input, answer.as_deref(), output].map(|path| path.map_or(0, |path| files::digest(path).0));
    digests[0] ^ digests[1].rotate_left(1) ^ digests[2].rotate_left(2)
}
