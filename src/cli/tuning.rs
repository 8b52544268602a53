//! What `run` does for the tuning loop: building, labelling, and the standing among earlier runs.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use super::{Console, Error, Status};
use crate::dataset::PlannedCase;
use crate::model::Verdict;
use crate::plain::{self, counted};
use crate::report::compare::{Comparison, Sides, View};
use crate::report::{jsonl, race};
use crate::results::{Cases, DEFAULT_ROOT, Manifest, Row, Run};
use crate::run::{Config, Grading, Observer};
use crate::score::Mean;
use crate::score::history::History;

/// Whether the flags alone show that the run is one version among others.
pub(super) fn is_implied(config: &Config) -> bool {
    config.note.is_some() || config.race || !config.vary.is_empty()
}

pub(super) fn build(command: &str) -> Result<(), Error> {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).stdin(Stdio::null());
    let status = shell.stdout(io::stderr()).status();
    match status.map_err(|error| format!("cannot start the build: {error}"))? {
        status if status.success() => Ok(()),
        status => Err(format!("the build failed ({status}), so nothing was run").into()),
    }
}

/// Shows a run as it goes.
pub(super) struct Progress<'a> {
    console: &'a Console,
    folder: &'a Path,
    /// The earlier runs, if this one is measured against them.
    history: Option<History>,
    /// Each solver's score against the best ever.
    standings: Mutex<HashMap<String, Mean>>,
    /// Under `--jsonl`, what describes the rows.
    manifest: Option<Manifest>,
    /// Held while a line is written, so that two never mix.
    write_error: Mutex<Option<Error>>,
}

impl<'a> Progress<'a> {
    pub(super) fn new(
        grading: &Grading,
        folder: &'a Path,
        console: &'a Console,
    ) -> Result<Self, Error> {
        let history = || History::under(Path::new(DEFAULT_ROOT), Some(folder));
        Ok(Self {
            console,
            folder,
            history: grading.is_tuning.then(history).transpose()?,
            standings: Mutex::default(),
            manifest: grading.config.jsonl.then(|| grading.manifest(None)),
            write_error: Mutex::default(),
        })
    }

    /// Says how the run stands among the earlier ones.
    pub(super) fn finish(self) -> Result<(), Error> {
        if let Some(history) = self.history {
            match standing(history, self.folder, self.console) {
                Ok(text) => text.map_or(Ok(()), |text| self.console.say(text))?,
                // Trouble with another run's folder is no failure of this run.
                Err(error) => self.console.warn(format!("no standing: {error}")),
            }
        }
        crate::lock(&self.write_error).take().map_or(Ok(()), Err)
    }
}

impl Observer for Progress<'_> {
    fn progress(&self, rows: u64, expected: u64) {
        let standings = crate::lock(&self.standings);
        let task = match standings.values().filter_map(Mean::exact).reduce(f64::max) {
            Some(score) => format!("grading, at {score:.4} of the best ever"),
            None => "grading".to_owned(),
        };
        self.console.count(&task, rows, expected);
    }

    fn row(&self, planned: &PlannedCase<'_>, row: &Row<'_>) {
        if let Some(history) = self
            .history
            .as_ref()
            .filter(|_| row.verdict != Verdict::Invalid)
        {
            let score = history.relative(&planned.series.problem.info, row);
            let mut standings = crate::lock(&self.standings);
            standings.entry(row.solver.into()).or_default().add(score);
        }
        if let Some(Manifest {
            series, solvers, ..
        }) = &self.manifest
            && let Some(solver) = solvers.iter().find(|solver| solver.name == row.solver)
        {
            let line = jsonl::line(row, &series[planned.series_number], solver);
            let mut write_error = crate::lock(&self.write_error);
            if write_error.is_none() {
                *write_error = self.console.write(line.as_bytes()).err();
            }
        }
    }
}

/// How a run ends that has written no reports.
pub(super) fn status(folder: &Path, console: &Console) -> Result<Status, Error> {
    let run = Run::open(folder)?;
    race::text(&run.manifest).map_or(Ok(()), |text| console.say(text))?;
    console.note(format!("the results are in {}", folder.display()));
    let accepted = Cases::of(std::slice::from_ref(&run))?.try_for_each(|case| {
        let mut verdicts = case.iter().map(|placed| placed.row.verdict);
        verdicts
            .all(|verdict| verdict == Verdict::Accepted)
            .then_some(())
            .ok_or(())
    });
    Ok(Status::accepted_if(
        run.manifest.complete && accepted.is_ok(),
    ))
}

fn standing(
    mut history: History,
    folder: &Path,
    console: &Console,
) -> Result<Option<String>, Error> {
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
        console.warn(format!("with the best earlier run as A: {warning}"));
    }
    let all = &comparison.overall;
    let note = best.note.as_ref().map(|note| format!(" ({note})"));
    let earlier = format!(
        "{} in {}{}",
        best.solver,
        best.run.display(),
        note.unwrap_or_default()
    );
    Ok(Some(format!(
        "{standing}\nAs B, against the best earlier version A = {}:\n  {} won, {} tied, {} lost. {}",
        plain::line(&earlier),
        all.wins,
        all.ties,
        all.losses,
        comparison.conclusion,
    )))
}
