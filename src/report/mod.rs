//! Reports, made from a run's journal: CSV files, the page, the terminal's tables and comparisons.

pub(crate) mod compare;
mod csv;
mod figure;
mod html;
mod relative;
pub(crate) mod terminal;
mod totals;

use std::slice;

pub(crate) use totals::Standings;

use crate::model::Verdict;
use crate::results::{Cases, Manifest, ResultsError, Run, RunFolder};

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

/// Writes every report of the run in `folder`, and notes in `run.json` whether it is complete.
pub(crate) fn write(folder: &RunFolder, excel: bool) -> Result<Report, ResultsError> {
    let run = Run::open(folder.path())?;
    let manifest = &run.manifest;
    let cases = Cases::of(slice::from_ref(&run))?;
    let rows = cases.rows();

    let mut results = csv::Results::create(folder.path(), manifest, excel)?;
    let mut tally = totals::Tally::new(manifest);
    let mut page = html::Collector::new(manifest, rows);
    let mut first_failure = None;
    cases.try_for_each(|case| {
        let series = &manifest.series[case[0].series];
        for (placed, relative) in case
            .iter()
            .zip(relative::scores(manifest.objective(series), case))
        {
            results.add(placed)?;
            tally.add(placed, relative);
            page.add(placed, relative);
            let row = &placed.row;
            if row.verdict != Verdict::Accepted {
                first_failure.get_or_insert_with(|| Failure {
                    dataset: series.dataset.clone(),
                    case: row.case.to_owned(),
                    solver: row.solver.to_owned(),
                    verdict: row.verdict,
                    message: row.message.to_owned(),
                });
            }
        }
        Ok::<_, ResultsError>(())
    })?;
    drop(cases);
    results.finish()?;
    let standings = tally.finish();
    csv::write_totals(folder.path(), &standings, excel)?;
    html::write(folder.path(), &page, &standings)?;

    let complete = rows >= manifest.expected_rows;
    let mut manifest = run.manifest;
    if manifest.complete != complete {
        manifest.complete = complete;
        manifest.write(folder.path())?;
    }
    Ok(Report {
        manifest,
        rows,
        standings,
        first_failure,
    })
}
