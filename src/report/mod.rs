//! Reports, made from a run's journal: CSV files, the page, the terminal's tables and comparisons.

pub(crate) mod compare;
mod csv;
pub(crate) mod figure;
mod grader;
pub(crate) mod history;
pub(crate) mod html;
pub(crate) mod jsonl;
pub(crate) mod markdown;
mod near_misses;
pub(crate) mod race;
mod sheet;
mod standings;
mod table;
pub(crate) mod terminal;
mod timing;

use std::convert::Infallible;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::{panic, slice, thread};

pub(crate) use grader::write_run;

use crate::model::Verdict;
use crate::results::{CaseRows, Cases, Manifest, RESUME, ResultsError, Run, RunFolder};
use crate::score::{Grader, Overall, ScoreError, Standings, Tally};

/// What a run came to.
pub(crate) struct Report {
    pub(crate) manifest: Manifest,
    pub(crate) rows: u64,
    pub(crate) standings: Standings,
    pub(crate) first_failure: Option<Failure>,
}

pub(crate) struct Failure {
    pub(crate) dataset: String,
    pub(crate) case: String,
    pub(crate) solver: String,
    pub(crate) verdict: Verdict,
    pub(crate) message: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Options {
    /// Whether the CSV files start with a byte-order mark.
    pub(crate) excel: bool,
    /// Whether to write `report.html`.
    pub(crate) page: bool,
}

/// Writes the reports of the run in `folder`, and notes in `run.json` what they found.
pub(crate) fn write(
    folder: &RunFolder,
    options: Options,
    grader: Grader<'_>,
) -> Result<Report, ScoreError> {
    let run = Run::open(folder.path())?;
    let manifest = &run.manifest;
    let mut cases = Cases::of(slice::from_ref(&run))?;

    let mut tally = Tally::new(manifest);
    let mut page = (options.page).then(|| html::Collector::new(manifest, &cases));
    let mut first_failure = None;
    let mut near_misses = near_misses::NearMisses::default();
    let add = |case: &CaseRows<'_>| {
        let relatives = tally.add(case);
        if let Some(page) = &mut page {
            page.add(case, relatives);
        }
        for placed in case {
            near_misses.add(manifest, placed);
            let row = &placed.row;
            if row.verdict != Verdict::Accepted {
                first_failure.get_or_insert_with(|| Failure {
                    dataset: manifest.series[placed.series].dataset.clone(),
                    case: row.case.to_owned(),
                    solver: row.solver.to_owned(),
                    verdict: row.verdict,
                    message: row.message.to_owned(),
                });
            }
        }
        Ok::<_, Infallible>(())
    };
    // The sheets take as long as all the rest, so another thread reads the rows for them.
    let (results, attempts) = thread::scope(|scope| {
        let draft = || csv::draft_results(folder.path(), manifest, &cases, options.excel);
        let sheets = thread::Builder::new().spawn_scoped(scope, draft)?;
        let Ok(()) = cases.try_for_each(add);
        sheets.join().unwrap_or_else(|it| panic::resume_unwind(it))
    })?;
    let (loss, lacks_attempts) = (cases.losses.pop(), cases.lacks_attempts);
    drop(cases);
    let mut standings = tally.finish(grader)?;
    standings.complete &= !lacks_attempts;
    if !standings.complete {
        keep_fuller_reports(folder, standings.rows, loss.as_deref())?;
    }
    standings.notes.extend(loss.map(|loss| loss + "."));
    standings.notes.extend(results.finish()?);
    attempts.map(csv::Results::finish).transpose()?;
    csv::write_timing(folder.path(), manifest, &standings, options.excel)?;
    standings.notes.extend(near_misses.notes(manifest));
    csv::write_totals(folder.path(), manifest, &standings, options.excel)?;
    let overall = Overall::of(manifest, &standings);
    csv::write_grades(folder.path(), manifest, &overall, options.excel)?;
    standings.notes.extend(standings::note(manifest, &overall));
    let page_path = folder.path().join("report.html");
    match page {
        Some(page) => html::write(folder.path(), page, &standings)?,
        // An earlier one would contradict the tables.
        None if page_path.exists() => fs_err::remove_file(page_path)?,
        None => {}
    }

    let mut manifest = run.manifest;
    if (
        manifest.complete,
        &manifest.provisional,
        &manifest.grader_answers,
    ) != (
        standings.complete,
        &standings.provisional,
        &standings.grader_answers,
    ) {
        manifest.complete = standings.complete;
        manifest.provisional.clone_from(&standings.provisional);
        manifest
            .grader_answers
            .clone_from(&standings.grader_answers);
        manifest.write(folder.path())?;
    }
    html::history::refresh(folder.path())?;
    Ok(Report {
        manifest,
        rows: standings.rows,
        standings,
        first_failure,
    })
}

/// Removes what `verify` found of a run whose rows are about to change.
pub(crate) fn forget_findings(folder: &Path) -> std::io::Result<()> {
    let path = folder.join(html::findings::FILE);
    if path.exists() {
        fs_err::remove_file(path)
    } else {
        Ok(())
    }
}

/// Whether the run in `folder` has had its reports written.
pub(crate) fn exist_in(folder: &Path) -> bool {
    folder.join(csv::RESULTS).exists()
}

/// Refuses to go on if `results.csv` has more than `rows`. `loss` says why the journal has fewer.
fn keep_fuller_reports(
    folder: &RunFolder,
    rows: u64,
    loss: Option<&str>,
) -> Result<(), ResultsError> {
    let path = folder.path().join(csv::RESULTS);
    if !path.is_file() {
        return Ok(());
    }
    // No cell holds a line end.
    let mut lines = BufReader::new(fs_err::File::open(&path)?)
        .split(b'\n')
        .skip(1);
    let had = lines.try_fold(0, |count, line| line.map(|_| count + 1))?;
    if had <= rows {
        return Ok(());
    }
    let cause = match loss {
        Some(loss) => loss.to_owned(),
        None => format!("{} has only {rows}; {RESUME}", folder.journal().display()),
    };
    Err(ResultsError::Emptier { path, had, cause })
}
