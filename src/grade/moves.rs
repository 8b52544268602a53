//! Whose grade a regrade has moved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::model::Control;
use crate::report;
use crate::results::RunFolder;
use crate::run::earlier;

/// Each solver's points, as `grades.csv` has them.
type Grades = BTreeMap<String, Option<String>>;

/// A run's state before it is regraded.
pub(super) struct Before {
    grades: Grades,
    /// How many earlier states it has.
    states: u64,
}

pub(crate) struct Moves {
    /// A solver, and its points before and after.
    pub(crate) grades: Vec<(String, [Option<String>; 2])>,
    /// Where the run as it was is kept, if anything has changed.
    pub(crate) earlier: Option<PathBuf>,
}

impl Before {
    pub(super) fn of(folder: &RunFolder, excel: bool, control: &Control<'_>) -> Option<Self> {
        // A run of format 1 has its grades only once its reports are written again.
        let written = || {
            report::write_run(folder, excel, control)
                .ok()
                .and_then(|_| grades(folder))
        };
        Some(Self {
            grades: grades(folder).or_else(written)?,
            states: earlier::count(folder),
        })
    }

    pub(super) fn moves(&self, folder: &RunFolder) -> Moves {
        let both = [&self.grades, &grades(folder).unwrap_or_default()];
        let names = BTreeSet::from_iter(both.iter().flat_map(|grades| grades.keys()));
        let points = names.into_iter().map(|name| {
            (
                name.clone(),
                both.map(|grades| grades.get(name).cloned().flatten()),
            )
        });
        Moves {
            grades: points.filter(|(_, [was, is])| was != is).collect(),
            earlier: Some(earlier::path(folder, self.states + 1)).filter(|path| path.exists()),
        }
    }
}

fn grades(folder: &RunFolder) -> Option<Grades> {
    #[derive(serde::Deserialize)]
    struct Grade {
        solver: String,
        points: Option<String>,
    }
    let mut file = csv::Reader::from_path(folder.path().join("grades.csv")).ok()?;
    let grades = file
        .deserialize()
        .map(|row| row.ok().map(|Grade { solver, points }| (solver, points)));
    grades.collect()
}
