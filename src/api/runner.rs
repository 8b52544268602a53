//! Running solvers on datasets from Rust.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use super::helpers::CAN_START_PROGRAMS;
use super::{Dataset, Error, Results};
use crate::dataset::Plan;
use crate::executor::{Confinement, MAX_JOBS};
use crate::formats::Registry;
use crate::model::{Control, Progress, Time};
use crate::problem::{self, catalogue, code_digest};
use crate::report;
use crate::results::RunFolder;
use crate::run::{self, Config, Observer, OnChange, Solver};

/// Tries solvers on every case, in parallel, and checks each answer.
///
/// With no solver, it tries the problem's reference solver.
#[must_use]
pub struct Runner {
    datasets: Vec<Dataset>,
    solvers: Vec<Entry>,
    config: Config,
    jobs: Option<usize>,
    out: Option<PathBuf>,
    /// None unless the run in `out` is taken up.
    on_change: Option<OnChange>,
}

enum Entry {
    InProcess(Box<Solver>),
    Command { name: String, command: String },
}

impl Runner {
    /// A run of one dataset.
    pub fn new(dataset: Dataset) -> Self {
        Self {
            datasets: vec![dataset],
            solvers: Vec::new(),
            config: Config::default(),
            jobs: None,
            out: None,
            on_change: None,
        }
    }

    /// Adds another dataset.
    pub fn dataset(mut self, dataset: Dataset) -> Self {
        self.datasets.push(dataset);
        self
    }

    /// Adds a solver that runs in this process, from an input's text to its answer.
    ///
    /// A panic is `RE`. It gets `TLE` if its thread passes the time limit, but only once it
    /// returns, and its memory is not limited: use [`Self::command`] for code that may run away.
    pub fn function(
        self,
        name: &str,
        solve: impl Fn(&str) -> String + Send + Sync + 'static,
    ) -> Self {
        let solver = Solver::function(name, code_digest(None), problem::function(solve));
        self.in_process(solver)
    }

    /// As [`Self::function`], but a stored run can be resumed by another build of this program for
    /// as long as `version` is the same.
    pub fn versioned_function(
        self,
        name: &str,
        version: u32,
        solve: impl Fn(&str) -> String + Send + Sync + 'static,
    ) -> Self {
        let solver = Solver::function(name, code_digest(Some(version)), problem::function(solve));
        self.in_process(solver)
    }

    /// Adds the problem's reference solver, under the name `builtin`.
    pub fn reference(self) -> Self {
        self.in_process(Solver::builtin())
    }

    fn in_process(mut self, solver: Solver) -> Self {
        self.solvers.push(Entry::InProcess(solver.into()));
        self
    }

    /// Adds a program that reads standard input and writes standard output, as `--solver` does.
    pub fn command(mut self, name: &str, command: &str) -> Self {
        let (name, command) = (name.to_owned(), command.to_owned());
        self.solvers.push(Entry::Command { name, command });
        self
    }

    /// A time limit in place of the problem's.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.config.limits.time_limit = Some(Time(limit));
        self
    }

    /// How many cases to work on at once. The default is one for each core.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.jobs = Some(jobs.clamp(1, MAX_JOBS as usize));
        self
    }

    /// Keeps the run and its reports in a folder that is absent or empty.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        self.stored(folder.into(), None)
    }

    /// As [`Self::out`], but if the folder holds a run, does only what that lacks. It fails with
    /// [`Error::Changed`] if a stored row no longer stands.
    pub fn resume(self, folder: impl Into<PathBuf>) -> Self {
        self.stored(folder.into(), Some(OnChange::Refuse))
    }

    /// As [`Self::resume`], but does again every row that may no longer stand.
    pub fn regrade(self, folder: impl Into<PathBuf>) -> Self {
        self.stored(folder.into(), Some(OnChange::Regrade))
    }

    fn stored(mut self, folder: PathBuf, on_change: Option<OnChange>) -> Self {
        (self.out, self.on_change) = (Some(folder), on_change);
        self
    }

    /// Does the run. It prints nothing: see [`Results::warnings`].
    pub fn run(self) -> Result<Results, Error> {
        let starts_programs = self.datasets.iter().any(Dataset::may_start_programs)
            || (self.solvers.iter()).any(|entry| matches!(entry, Entry::Command { .. }));
        if starts_programs && !CAN_START_PROGRAMS {
            let message = "a Runner starts programs only on Linux with glibc and on macOS; \
                           elsewhere, use `gradebench::main_with`";
            return Err(Error::Run(message.to_owned()));
        }
        let warnings = Mutex::new(Vec::new());
        let control = Control {
            threads: crate::cores(),
            stop: &|| false,
            progress: &|news| {
                if let Progress::Warning(warning) = news {
                    crate::lock(&warnings).push(warning.to_owned());
                }
            },
        };
        let (plan, registry) = plan(&self.datasets)?;
        let plan_warnings = plan.warnings();
        plan_warnings.iter().for_each(|it| control.warn(it));
        let (solvers, out) = (solvers(self.solvers)?, self.out.as_deref());
        let mut grading = (self.config).grading(plan, solvers, registry.executor, out, &control)?;
        grading.warnings.extend(plan_warnings);

        let mut temporary = None;
        let path = match out {
            Some(out) => out,
            None => temporary.insert(tempfile::tempdir()?).path(),
        };
        let folder = match self.on_change {
            Some(_) => RunFolder::reopen(path)?,
            None => RunFolder::create(Some(path))?,
        };
        let on_change = self.on_change.unwrap_or(OnChange::Refuse);
        let threads = grading.workers(self.jobs, &control);
        run::Runner::open(&grading, &folder, None, on_change)?
            .complete(&Control { threads, ..control }, &Unobserved)?;
        let report = report::write_run(&folder, false, &control)?;
        let warnings = std::mem::take(&mut *crate::lock(&warnings));
        Results::new(&folder, report, warnings, temporary)
    }
}

fn plan(datasets: &[Dataset]) -> Result<(Plan, Registry), Error> {
    let problems = Vec::from_iter(datasets.iter().filter_map(|it| it.problem.clone()));
    catalogue::check_distinct(&problems)?;
    let mut registry = Registry::new(None, Confinement::default())?;
    problems.into_iter().for_each(|it| registry.add(it));
    let mut resolved = Vec::new();
    for dataset in datasets {
        let cases;
        (cases, registry) = dataset.resolve(registry)?;
        resolved.push(cases);
    }
    Ok((Plan::new(resolved)?, registry))
}

fn solvers(entries: Vec<Entry>) -> Result<Vec<Solver>, Error> {
    if entries.is_empty() {
        return Ok(vec![Solver::builtin()]);
    }
    let solvers = entries.into_iter().map(|entry| {
        let solver = match entry {
            Entry::InProcess(solver) => *solver,
            Entry::Command { name, command } => Solver::command(&name, &command)?,
        };
        match solver.name().trim() {
            "" => Err(Error::Solver("a solver needs a name".to_owned())),
            _ => Ok(solver),
        }
    });
    solvers.collect()
}

struct Unobserved;

impl Observer for Unobserved {
    fn progress(&self, _attempts: u64, _expected: u64) {}
}
