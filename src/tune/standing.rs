//! How a run stands among the earlier versions: as it goes, and at its end.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use crate::model::{Control, ProblemInfo, Verdict};
use crate::plain::{self, counted};
use crate::report::compare::{Comparison, Sides, View};
use crate::results::{DEFAULT_ROOT, Row, Run};
use crate::score::Mean;
use crate::score::history::{History, HistoryError};

pub(crate) struct Standing {
    /// The other runs under `reports/`.
    history: History,
    /// Each solver's score against the best ever.
    scores: Mutex<HashMap<String, Mean>>,
}

impl Standing {
    /// For the run in `folder`.
    pub(crate) fn new(folder: &Path) -> Result<Self, HistoryError> {
        Ok(Self {
            history: History::under(Path::new(DEFAULT_ROOT), Some(folder))?,
            scores: Mutex::default(),
        })
    }

    pub(crate) fn see(&self, problem: &ProblemInfo, row: &Row<'_>) {
        if row.verdict != Verdict::Invalid {
            let score = self.history.relative(problem, row);
            crate::lock(&self.scores)
                .entry(row.solver.into())
                .or_default()
                .add(score);
        }
    }

    /// The best solver's share of the best ever, so far.
    pub(crate) fn best(&self) -> Option<f64> {
        crate::lock(&self.scores)
            .values()
            .filter_map(Mean::exact)
            .reduce(f64::max)
    }

    /// In words, once the run in `folder` has ended.
    pub(crate) fn conclusion(self, folder: &Path, control: &Control<'_>) -> Option<String> {
        // Trouble with another run's folder is no failure of this run.
        describe(self.history, folder, control).unwrap_or_else(|error| {
            control.warn(format!("no standing: {error}"));
            None
        })
    }
}

fn describe(
    mut history: History,
    folder: &Path,
    control: &Control<'_>,
) -> Result<Option<String>, Box<dyn std::error::Error>> {
    for error in &history.unreadable {
        control.warn(format!("a run is left out of the standing: {error}"));
    }
    let run = Run::open(folder)?;
    let versions = history.admit(&run)?;
    let Some(this) = versions.iter().find(|version| version.best) else {
        return Ok(None);
    };
    let Some((best, score)) = history.best_against(this).zip(this.relative_score) else {
        let first = "This is the first version on these inputs under this judge.";
        return Ok(Some(format!("\n{first}")));
    };
    let standing = format!(
        "\n{} has {score:.4} of the best ever, and is best on {} of {}.",
        plain::line(&this.solver),
        this.best_cases,
        counted(this.cases, "case"),
    );
    // The race has given its own verdict, which allows for its repeated looks.
    if run
        .manifest
        .race
        .is_some_and(|race| race.baseline.is_some())
    {
        return Ok(Some(standing));
    }
    let sides = [best, this].map(|version| (version.run.clone(), Some(version.solver.clone())));
    let comparison = Comparison::of(&Sides::of(&sides)?, &View::default())?;
    for warning in &comparison.warnings {
        control.warn(format!("with the best earlier run as A: {warning}"));
    }
    let all = &comparison.overall;
    let advice = comparison.advice.as_ref().filter(|_| all.time.is_some());
    let note = best.note.as_ref().map(|note| format!(" ({note})"));
    let earlier = format!(
        "{} in {}{}",
        best.solver,
        best.run.display(),
        note.unwrap_or_default()
    );
    Ok(Some(format!(
        "{standing}\nAs B, against the best earlier version A = {}:\n  {} won, {} tied, {} lost. {}{}",
        plain::line(&earlier),
        all.wins,
        all.ties,
        all.losses,
        comparison.conclusion,
        advice
            .map(|advice| format!("\n{advice}"))
            .unwrap_or_default(),
    )))
}
