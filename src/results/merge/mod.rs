//! Making one run out of several: shards of a run, runs of other solvers, or earlier merges.

mod join;
mod kept;
mod layout;
mod runs;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use join::Joins;
use kept::{FAILURES, INPUTS, Kept, OUTPUTS, RowName};
use layout::Census;
pub(crate) use runs::Runs;

use super::source::Source;
use super::{CaseRows, Cases, Difference, Manifest, PlacedRow, ResultsError, Row, RunFolder};
use super::{SeriesInfo, journal};
use crate::files::WholeFile;
use crate::model::Verdict;

/// Runs that have been found to fit together.
pub(crate) struct Merge<'a> {
    runs: &'a Runs,
    cases: Cases<'a>,
    joins: Joins,
    manifest: Manifest,
    /// Missing shards and damaged journals. What lasts is among the merged run's own warnings.
    pub(crate) warnings: Vec<String>,
}

/// By run and by what differs, the first warning of its kind.
type Unlike = BTreeMap<(usize, &'static str), String>;

impl<'a> Merge<'a> {
    pub(crate) fn of(runs: &'a Runs) -> Result<Self, ResultsError> {
        let manifest = layout::union(runs)?;
        let mut cases = Cases::of(&runs.runs)?;
        let gaps = runs.sources.iter().filter_map(Source::gap);
        let mut merge = Self {
            runs,
            joins: Joins::find(&runs.runs, &cases),
            warnings: gaps.chain(cases.losses.drain(..)).collect(),
            cases,
            manifest,
        };
        if runs.may_repeat {
            let mut census = Census::new(&runs.runs, &merge.manifest);
            let mut unlike = Unlike::new();
            merge.joins.try_for_each(&merge.cases, |case| {
                census.add(case);
                merge.check(case, &mut unlike)
            })?;
            census.apply(&mut merge.manifest);
            merge.manifest.warn(unlike.into_values());
        }
        Ok(merge)
    }

    fn solver(&self, placed: &PlacedRow<'_>) -> usize {
        self.runs.places[placed.run][placed.solver]
    }

    fn series(&self, placed: &PlacedRow<'_>) -> &'a SeriesInfo {
        &self.runs.runs[placed.run].manifest.series[placed.series]
    }

    /// A case's rows in the merged order of solvers. Of two for one solver, one that stands comes
    /// first, and then the one with more attempts.
    fn sorted<'r>(&self, case: &'r CaseRows<'a>) -> Vec<&'r PlacedRow<'a>> {
        let mut rows = Vec::from_iter(case);
        rows.sort_by_key(|placed| {
            (
                self.solver(placed),
                may_be_redone(placed),
                Reverse(placed.attempts.len()),
            )
        });
        rows
    }

    fn check(&self, case: &CaseRows<'a>, unlike: &mut Unlike) -> Result<(), ResultsError> {
        let name = case[0].row.case;
        let folders = |rows: [&PlacedRow<'_>; 2]| rows.map(|placed| self.cases.folder(placed));
        let refuse = |first, second, what: &str| {
            let [one, other] = folders([first, second]);
            Err(contradiction(
                one,
                other,
                format!("case `{name}` has {what}"),
            ))
        };
        let has_input = |placed: &&PlacedRow<'_>| placed.row.input_key().is_some();
        let first = case.iter().find(has_input).unwrap_or(&case[0]);
        for second in case.iter().filter(|row| row.journal() != first.journal()) {
            let (one, other) = (self.series(first), self.series(second));
            if has_input(&second) && first.row.input_key() != second.row.input_key() {
                return refuse(first, second, "different inputs");
            } else if one.problem != other.problem {
                return refuse(first, second, "different problems");
            }
            let judge = |placed: &PlacedRow<'_>| {
                let problem = self.runs.runs[placed.run].manifest.problem(&one.problem);
                problem.and_then(|problem| problem.judge)
            };
            let fingerprints = first.row.fingerprints.zip(second.row.fingerprints);
            // A change to the whole problem has been named already.
            let own_judge = fingerprints.is_some_and(|(a, b)| a.judge != b.judge)
                && judge(first) == judge(second);
            let differences = [
                (one.limits != other.limits, "limits"),
                (
                    fingerprints.is_some_and(|(a, b)| a.answer != b.answer),
                    "answer",
                ),
                (own_judge, "settings of the checker"),
            ];
            for (_, what) in differences.into_iter().filter(|&(differs, _)| differs) {
                unlike.entry((second.run, what)).or_insert_with(|| {
                    let [one, other] = folders([first, second]).map(Path::display);
                    format!(
                        "{one} and {other} do not have the same {what} for case `{name}`, so their totals are not like for like"
                    )
                });
            }
        }
        let disagree = |first: &PlacedRow<'_>, second: &PlacedRow<'_>| {
            let mut attempts = first.each_attempt().iter().zip(second.each_attempt());
            attempts.any(|(a, b)| {
                a.attempt == b.attempt && (a.verdict, a.score) != (b.verdict, b.score)
            })
        };
        for &[first, second] in self.sorted(case).array_windows() {
            if self.solver(first) == self.solver(second)
                && !may_be_redone(second)
                && disagree(first, second)
            {
                let what = format!("different results for solver `{}`", first.row.solver);
                return refuse(first, second, &what);
            }
        }
        Ok(())
    }

    /// Writes the merged journal and `run.json`, and brings the kept files along. If `folder`
    /// holds a run, these are its shards, and it stays that run.
    pub(crate) fn write(&self, folder: &RunFolder) -> Result<(), ResultsError> {
        let mut manifest = self.manifest.clone();
        if Manifest::exists_in(folder.path()) {
            manifest.stand_in_for(Manifest::read(folder.path())?);
            self.make_way(folder)?;
        }
        let folders = || {
            let journals = self.runs.runs.iter().flat_map(|run| &run.journals);
            journals.map(|journal| journal.folder.as_path())
        };
        let kept = [
            Kept::list(FAILURES, folders())?,
            Kept::list(INPUTS, folders())?,
            Kept::list(OUTPUTS, folders())?,
        ];

        let mut file = WholeFile::create(&folder.journal())?;
        file.write_all(journal::HEADER)?;
        let mut record = Vec::new();
        self.joins.try_for_each(&self.cases, |case| {
            let mut rows = self.sorted(case);
            rows.dedup_by_key(|placed| self.solver(placed));
            for placed in rows {
                let solver = &*manifest.solvers[self.solver(placed)].name;
                let (series, name) = (case[0].row.series, case[0].row.case);
                let row = &placed.row;
                let is_same = (series, name, solver) == (row.series, row.case, row.solver);
                match self.cases.record(placed).filter(|_| is_same) {
                    Some(record) => file.write_all(record)?,
                    None => {
                        for attempt in placed.each_attempt() {
                            let renamed = Row {
                                solver,
                                series,
                                case: name,
                                ..attempt.clone()
                            };
                            record.clear();
                            journal::encode(&renamed, &mut record);
                            file.write_all(&record)?;
                        }
                    }
                }
                let from = RowName {
                    folder: self.cases.folder(placed),
                    several_datasets: self.runs.runs[placed.run].manifest.datasets.len() > 1,
                    solver: placed.row.solver,
                    dataset: &self.series(placed).dataset,
                    case: placed.row.case,
                };
                let to = RowName {
                    folder: folder.path(),
                    several_datasets: manifest.datasets.len() > 1,
                    solver,
                    dataset: &self.series(&case[0]).dataset,
                    case: name,
                };
                (kept.iter()).try_for_each(|kept| kept.copy(row.verdict, from, to))?;
            }
            Ok(())
        })?;
        manifest.write(folder.path())?;
        file.commit_durably()?;
        Ok(())
    }

    /// Clears away what an earlier merge of the same shards brought, unless that had more.
    fn make_way(&self, folder: &RunFolder) -> Result<(), ResultsError> {
        let earlier = journal::Reader::open(&folder.journal())?;
        let (had, has) = (earlier.heads().count() as u64, self.cases.rows());
        if had > has
            && !self
                .manifest
                .is_complete_with(has / u64::from(self.manifest.repeat.max(1)))
        {
            let cause = format!("its shards have only {has}; {}", super::RESUME);
            return Err(ResultsError::Emptier {
                path: folder.journal(),
                had,
                cause,
            });
        }
        for kept in [FAILURES, INPUTS, OUTPUTS].map(|kind| folder.path().join(kind)) {
            if kept.is_dir() {
                fs_err::remove_dir_all(kept)?;
            }
        }
        Ok(())
    }
}

impl Manifest {
    /// Whether two solvers were run side by side: by the same use of `run`, in the same sitting.
    pub(crate) fn took_turns(&self, solvers: [usize; 2]) -> bool {
        let [a, b] = solvers.map(|solver| &self.solvers[solver]);
        let has =
            |source: &Source, name: &str| source.solvers.iter().any(|own| own.merged_name == name);
        a.added == b.added
            && self
                .sources
                .iter()
                .all(|source| has(source, &a.name) == has(source, &b.name))
    }
}

/// Whether resuming the run could have put another row in its place.
fn may_be_redone(placed: &PlacedRow<'_>) -> bool {
    matches!(placed.row.verdict, Verdict::JudgeError | Verdict::Missing)
}

fn contradiction(first: &Path, second: &Path, difference: String) -> ResultsError {
    ResultsError::Contradiction {
        first: first.to_owned(),
        second: second.to_owned(),
        difference: Difference(difference),
    }
}
