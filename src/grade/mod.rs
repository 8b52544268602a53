//! The job of `run`, from its flags to its reports: building a new version, starting or resuming,
//! grading here or on Slurm, and saying what has changed.

mod merge;
mod moves;
mod progress;

use std::path::PathBuf;

pub(crate) use merge::merged;
pub(crate) use moves::Moves;
pub(crate) use progress::Listener;

use crate::executor::MAX_JOBS;
use crate::model::{Control, Verdict};
use crate::report::{self, Report};
use crate::results::{self, Cases, Manifest, ResultsError, Run, RunFolder, Shard};
use crate::run::{Config, Grading, OnChange, RunError, Runner};
use crate::score::ScoreError;
use crate::slurm::{self, SlurmError};
use crate::tune::race::{self, Baseline, Racing};
use crate::tune::version::{self, Sources};
use progress::Progress;

// The flags of `run`: what is graded, and where and how this sitting does it.
#[derive(Default, clap::Args)]
pub(crate) struct Request {
    /// How many cases to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    pub(crate) jobs: Option<u16>,
    #[command(flatten)]
    pub(crate) config: Config,

    /// The run's folder [default: a new one under reports/]
    #[arg(long, short, value_name = "DIR", help_heading = "Reports")]
    pub(crate) out: Option<PathBuf>,
    /// Start the CSV files with the byte-order mark that Excel needs
    #[arg(long, help_heading = "Reports")]
    pub(crate) excel: bool,

    /// Do only what the run in --out, or else reports/latest, still lacks
    #[arg(long, help_heading = "Long runs")]
    pub(crate) resume: bool,
    /// As --resume, and redo the rows whose test, solver, checker or limits have changed
    #[arg(long, conflicts_with_all = ["slurm", "no_reports"], help_heading = "Long runs")]
    pub(crate) regrade: bool,
    /// Take only share I of N of the cases; report merges the shares
    #[arg(long, value_name = "I/N", conflicts_with_all = ["race", "against"], help_heading = "Long runs")]
    pub(crate) shard: Option<Shard>,
    /// Run N shards as a Slurm job array, and merge them
    #[arg(long, value_name = "N", help_heading = "Long runs",
        conflicts_with_all = ["shard", "race", "against", "jsonl", "no_reports"],
        value_parser = clap::value_parser!(u64).range(1..=Shard::MOST))]
    pub(crate) slurm: Option<u64>,
    /// Options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTION", help_heading = "Long runs")]
    pub(crate) sbatch_options: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum GradeError {
    #[error("{0}, or add --resume to go on with the run in it")]
    HoldsARun(ResultsError),
    #[error(transparent)]
    Run(RunError),
    #[error(transparent)]
    Slurm(SlurmError),
    #[error(transparent)]
    Report(ScoreError),
}

impl<E: Into<RunError>> From<E> for GradeError {
    fn from(error: E) -> Self {
        Self::Run(error.into())
    }
}

impl From<SlurmError> for GradeError {
    fn from(error: SlurmError) -> Self {
        match error {
            SlurmError::Run(error) => Self::Run(error),
            other => Self::Slurm(other),
        }
    }
}

/// A run that has been checked and resolved. Nothing has been written for it yet.
pub(crate) struct Prepared<'a> {
    request: &'a Request,
    grading: Grading,
    /// None for a new one under `reports/`.
    out: Option<PathBuf>,
    sources: Sources,
    baseline: Option<Baseline>,
}

/// What a sitting came to.
pub(crate) struct Graded {
    pub(crate) folder: RunFolder,
    /// Why it ended before its work was done. The rows so far are stored all the same.
    pub(crate) error: Option<GradeError>,
    /// None under `--no-reports`, or if they could not be written.
    pub(crate) report: Option<Report>,
    pub(crate) moves: Option<Moves>,
    /// How a tuning run stands among the earlier ones.
    pub(crate) standing: Option<String>,
    /// Why each package of a contest that was left out could not be opened.
    pub(crate) broken: Vec<String>,
}

impl Request {
    /// Builds and resolves a new version of the solvers. A run that is resumed stays the one it was.
    /// `has_defaults` is whether `gradebench.toml` was read, which makes it a tuning run.
    pub(crate) fn prepare(
        &self,
        has_defaults: bool,
        control: &Control<'_>,
    ) -> Result<Prepared<'_>, GradeError> {
        let (config, out) = (&self.config, self.folder()?);
        match self.slurm {
            Some(_) => slurm::check(&self.sbatch_options)?,
            None if self.sbatch_options.is_empty() => {}
            None => {
                return Err(
                    RunError::Usage("what follows `--` is for sbatch, and needs --slurm").into(),
                );
            }
        }
        let earlier = out.as_deref().and_then(|out| Manifest::read(out).ok());
        let (revision, sources) = match earlier.as_ref().filter(|_| !self.regrade) {
            Some(run) => (run.git.clone(), Sources::default()),
            None => {
                config.build.as_deref().map_or(Ok(()), version::build)?;
                let revision = (!config.solvers.is_empty()).then(version::revision);
                (revision.flatten(), Sources::read(config)?)
            }
        };
        let mut grading = config.resolve(out.as_deref(), control)?;
        let baseline = race::prepare(&mut grading, out.as_deref())?;
        grading.revision = revision;
        grading.config.note = config.note.clone().or(earlier.and_then(|run| run.note));
        let is_version = config.note.is_some() || config.race || !config.vary.is_empty();
        grading.is_tuning =
            self.shard.is_none() && !config.no_reports && (has_defaults || is_version);
        if config.lazy && !grading.has_points() {
            control.warn("--lazy leaves nothing out: no group has points, so every case counts");
        }
        Ok(Prepared {
            request: self,
            grading,
            out,
            sources,
            baseline,
        })
    }

    /// The run's folder, unless it is to be a new one under `reports/`.
    fn folder(&self) -> Result<Option<PathBuf>, GradeError> {
        if self.resume || self.regrade {
            let latest = std::fs::read_link(results::latest())
                .map(|name| results::latest().with_file_name(name));
            return Ok(self
                .out
                .clone()
                .or(latest.ok().filter(|run| Manifest::exists_in(run))));
        }
        match self
            .out
            .as_deref()
            .map(|out| (out, RunFolder::check_vacant(out)))
        {
            Some((out, Err(error))) if Manifest::exists_in(out) => {
                Err(GradeError::HoldsARun(error))
            }
            Some((_, Err(error))) => Err(error.into()),
            _ => Ok(self.out.clone()),
        }
    }
}

impl Prepared<'_> {
    /// Grades, and writes the reports. An error leaves a stored run as it was.
    pub(crate) fn run(
        mut self,
        control: &Control<'_>,
        listener: &dyn Listener,
    ) -> Result<Graded, GradeError> {
        let Self {
            request, grading, ..
        } = &self;
        let request = *request;
        let folder = match &self.out {
            Some(out) if request.resume || request.regrade => RunFolder::reopen(out)?,
            out => RunFolder::create(out.as_deref())?,
        };
        let before = request
            .regrade
            .then(|| moves::Before::of(&folder, request.excel, control));
        let progress = Progress::new(grading, folder.path(), listener)?;
        let error = match request.slurm {
            Some(shards) => self.on_slurm(&folder, shards, control, listener)?,
            None => self.here(&folder, control, &progress)?,
        };
        let mut graded = Graded {
            folder,
            error,
            report: None,
            moves: None,
            standing: None,
            broken: grading.plan.broken.clone(),
        };
        // The reports can use the memory of a large table's programs.
        self.grading.solvers.clear();
        // Reports from an earlier sitting must not be left to contradict the rows.
        if !request.config.no_reports || report::exist_in(graded.folder.path()) {
            match report::write_run(&graded.folder, request.excel, control) {
                Ok(report) => graded.report = Some(report),
                Err(error) => graded.error = graded.error.or(Some(GradeError::Report(error))),
            }
            graded.moves = before
                .flatten()
                .filter(|_| graded.report.is_some())
                .map(|it| it.moves(&graded.folder));
        }
        if graded.error.is_none() {
            match progress.finish(graded.folder.path(), control) {
                Ok(standing) => graded.standing = standing,
                Err(error) => graded.error = Some(error.into()),
            }
        }
        Ok(graded)
    }

    /// The inner error is one after which there may be rows to report.
    fn here(
        &self,
        folder: &RunFolder,
        control: &Control<'_>,
        progress: &Progress<'_>,
    ) -> Result<Option<GradeError>, GradeError> {
        let Self {
            request, grading, ..
        } = self;
        let on_change = if request.regrade {
            OnChange::Regrade
        } else {
            OnChange::Refuse
        };
        let runner = match Racing::of(grading, self.baseline.as_ref()) {
            Some(race) => Runner::with_policy(grading, folder, None, on_change, Box::new(race))?,
            None => Runner::open(grading, folder, request.shard, on_change)?,
        };
        let (done, expected) = (runner.rows_done, runner.rows_expected);
        if let Some(changed) = &runner.changed_library {
            control.notice(format!(
                "{changed} has changed, and any program may have loaded it"
            ));
        }
        if request.regrade {
            control.notice(format!("regrading: {done} of {expected} results stand"));
        } else if done > 0 {
            control.notice(format!("resuming with {done} of {expected} results"));
        }
        if done < expected {
            report::forget_findings(folder.path())?;
        }
        self.sources.keep(folder.path())?;
        let threads = grading.workers(request.jobs.map(usize::from), control);
        Ok(runner
            .complete(
                &Control {
                    threads,
                    ..*control
                },
                progress,
            )
            .err()
            .map(Into::into))
    }

    /// As [`Self::here`].
    fn on_slurm(
        &self,
        folder: &RunFolder,
        shards: u64,
        control: &Control<'_>,
        listener: &dyn Listener,
    ) -> Result<Option<GradeError>, GradeError> {
        let Self {
            request, grading, ..
        } = self;
        let array = slurm::Array {
            grading,
            folder,
            shards,
            jobs: request.jobs.map(usize::from),
            sbatch_options: &request.sbatch_options,
        };
        let expected =
            grading.plan.len() * grading.solvers.len() as u64 * u64::from(grading.repeat);
        let graded = array.run(control, &|done| {
            listener.count("grading on Slurm", done, expected)
        });
        let parts = folder.shard_folders()?;
        if parts.is_empty() || matches!(graded, Err(SlurmError::Run(RunError::Changed { .. }))) {
            return Ok(graded.map(|()| None)?);
        }
        merge::merge(&parts, control, |merge| merge.write(folder))?;
        self.sources.keep(folder.path())?;
        Ok(graded.err().map(Into::into))
    }
}

impl Graded {
    /// Whether it stopped because a file changed, so that only `--regrade` can go on.
    pub(crate) fn needs_regrade(&self) -> bool {
        matches!(
            self.error,
            Some(GradeError::Run(RunError::ChangedMeanwhile(_)))
        )
    }

    /// For a run without reports: its `run.json`, and whether every row is there and accepted.
    pub(crate) fn read(&self) -> Result<(Manifest, bool), ResultsError> {
        let run = Run::open(self.folder.path())?;
        let failure = Cases::of(std::slice::from_ref(&run))?.try_for_each(|case| {
            let is_accepted = case
                .iter()
                .all(|placed| placed.row.verdict == Verdict::Accepted);
            is_accepted.then_some(()).ok_or(())
        });
        let is_accepted = run.manifest.complete && failure.is_ok();
        Ok((run.manifest, is_accepted))
    }
}
