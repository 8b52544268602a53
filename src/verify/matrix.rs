//! A run's rows, by case and submission.

use std::path::Path;
use std::time::Duration;

use crate::model::Verdict;
use crate::results::{Cases, Run};
use crate::run::{Grading, RunError};

/// The cases that have a row, in the plan's order.
#[derive(Default)]
pub(super) struct Matrix(pub(super) Vec<CaseResults>);

pub(super) struct CaseResults {
    pub(super) position: u64,
    pub(super) name: String,
    pub(super) group: String,
    /// For each solver.
    pub(super) cells: Vec<Option<Cell>>,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub(super) verdict: Verdict,
    pub(super) cpu: Duration,
    pub(super) message: String,
}

impl Matrix {
    pub(super) fn read(folder: &Path, grading: &Grading) -> Result<Self, RunError> {
        let runs = [Run::open(folder)?];
        let mut cases = Vec::new();
        Cases::of(&runs)?.try_for_each(|rows| {
            let (series, name) = (&runs[0].manifest.series[rows[0].series], rows[0].row.case);
            let mut cells = vec![None; grading.solvers.len()];
            for placed in rows {
                cells[placed.solver] = Some(Cell {
                    verdict: placed.row.verdict,
                    cpu: Duration::from_micros(placed.row.cpu_micros.unwrap_or(0)),
                    message: placed.row.message.to_owned(),
                });
            }
            let position = grading.plan.find(&series.dataset, name);
            cases.extend(position.map(|position| CaseResults {
                position,
                name: name.to_owned(),
                group: series.group.clone(),
                cells,
            }));
            Ok::<_, RunError>(())
        })?;
        cases.sort_by_key(|case| case.position);
        Ok(Self(cases))
    }

    pub(super) fn case(&self, position: u64) -> Option<&CaseResults> {
        let place = self.0.binary_search_by_key(&position, |case| case.position);
        place.ok().map(|place| &self.0[place])
    }

    /// One solver's results on the valid cases.
    pub(super) fn column(&self, solver: usize) -> impl Iterator<Item = (&CaseResults, &Cell)> {
        let cells = self.0.iter();
        let cells = cells.filter_map(move |case| Some((case, case.cells[solver].as_ref()?)));
        cells.filter(|(_, cell)| cell.verdict != Verdict::Invalid)
    }
}
