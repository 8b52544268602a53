//! Handing a run's shards to Slurm, as a job array over a shared folder.
//!
//! Slurm schedules and this module only watches. A shard is finished when its
//! `run.json` says so, whatever Slurm says of its task; one that is neither
//! finished nor in the queue is submitted again, and resumes.

mod queue;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use queue::SlurmError;
use queue::{Queue, Queued};

use crate::model::{Control, MIB, Progress};
use crate::plain;
use crate::results::{Difference, Manifest, ResultsError, RunFolder, Shard, journal};
use crate::run::{Config, Grading, OnChange, RunError, Runner};

/// How often one shard is submitted before it is given up.
const MOST_SUBMISSIONS: u32 = 4;
/// Slurm's manual asks that `squeue` not be called in a tight loop, so a long run asks ever less often.
const QUEUE_PAUSE: std::ops::Range<Duration> = Duration::from_secs(1)..Duration::from_secs(30);
const TICK: Duration = Duration::from_millis(200);
/// How long cancelled tasks get to write their last rows.
const CANCEL_GRACE: Duration = Duration::from_secs(20);

/// What a task needs beside its solvers: for gradebench, the cube's tables and a compiler.
const TASK_MEMORY: u64 = 512 * MIB;

impl<E: Into<RunError>> From<E> for SlurmError {
    fn from(error: E) -> Self {
        Self::Run(error.into())
    }
}

/// Fails if Slurm is not there, or the user's options cannot be passed on.
pub(crate) fn check(sbatch_options: &[String]) -> Result<(), SlurmError> {
    Queue::check(sbatch_options)
}

pub(crate) struct Array<'a> {
    pub(crate) grading: &'a Grading,
    pub(crate) folder: &'a RunFolder,
    pub(crate) shards: u64,
    /// Workers for each task; without it, as many as Slurm gives the task CPUs.
    pub(crate) jobs: Option<usize>,
    pub(crate) sbatch_options: &'a [String],
}

struct Task {
    shard: Shard,
    folder: PathBuf,
    submissions: u32,
    /// Whether it has been taken up, or found in the queue.
    has_run: bool,
    finished: bool,
    /// How far its journal has been read, in bytes and in rows.
    seen: (usize, u64),
}

impl Array<'_> {
    fn shard_folder(&self, number: u64) -> PathBuf {
        self.folder.shards().join(number.to_string())
    }

    /// Runs every shard to its end, telling `progress` how many rows there are.
    pub(crate) fn run(
        &self,
        control: &Control<'_>,
        progress: &dyn Fn(u64),
    ) -> Result<(), SlurmError> {
        let root = fs_err::canonicalize(self.folder.path())?;
        let queue = Queue::new(root.join("slurm"), self.sbatch_options);
        self.check_unchanged()?;
        let mut live = queue.live()?;
        self.grading.prepare_builtins(control)?;
        self.grading.manifest(None).write(self.folder.path())?;
        queue.write_script(&self.script()?)?;

        let mut tasks = Vec::from_iter((1..=self.shards).map(|number| Task {
            shard: Shard {
                number,
                of: self.shards,
            },
            folder: self.shard_folder(number),
            submissions: 0,
            has_run: false,
            finished: false,
            seen: (0, 0),
        }));
        let start = Instant::now();
        let mut reasons = BTreeSet::new();
        loop {
            live.iter()
                .for_each(|task| task.explain(&mut reasons, control));
            // This queue may never learn that a sibling cluster has finished a task.
            live.retain(|task| {
                let manifest = || Manifest::read(&self.shard_folder(task.shard));
                !task.is_revoked() || !manifest().is_ok_and(|shard| shard.complete)
            });
            let watched = self
                .tend(&mut tasks, &live, &queue, control)
                .and_then(|submitted| {
                    if live.is_empty() && !submitted {
                        return Ok(None);
                    }
                    let asked = Instant::now();
                    let pause = (start.elapsed() / 30).clamp(QUEUE_PAUSE.start, QUEUE_PAUSE.end);
                    progress(tasks.iter_mut().map(Task::count_rows).sum());
                    while asked.elapsed() < pause {
                        if (control.stop)() {
                            return Err(RunError::Interrupted.into());
                        }
                        thread::sleep(TICK);
                    }
                    Ok(Some(queue.live_patiently(control)?))
                });
            match watched {
                Ok(Some(now)) => live = now,
                Ok(None) => break,
                Err(error) if (control.stop)() => {
                    // An interrupted command prints no error.
                    if let Err(failure) = queue.cancel(CANCEL_GRACE) {
                        control.warn(failure.to_string());
                    }
                    return Err(error);
                }
                Err(error) => return Err(error),
            }
        }
        match tasks.iter().find(|task| !task.finished) {
            Some(task) => Err(queue.gave_up(task.shard, MOST_SUBMISSIONS)),
            None => Ok(()),
        }
    }

    /// Refuses to take up a run that was made otherwise.
    fn check_unchanged(&self) -> Result<(), SlurmError> {
        let folder = self.folder.path();
        if !Manifest::exists_in(folder) {
            return Ok(());
        }
        let earlier = Manifest::read(folder)?;
        let shards = Manifest::read(&self.shard_folder(1))
            .ok()
            .and_then(|first| first.shard);
        let split = match shards {
            Some(shard) if shard.of != self.shards => {
                Some(format!("it was started with --slurm {}", shard.of))
            }
            None if self.folder.journal().exists() => {
                Some("it was started without --slurm".to_owned())
            }
            _ => None,
        };
        match split
            .map(Difference)
            .or_else(|| earlier.change(&self.grading.manifest(None)))
        {
            Some(difference) => Err(RunError::Changed {
                folder: folder.to_owned(),
                difference,
            }
            .into()),
            None => Ok(()),
        }
    }

    /// Submits the shards that are neither finished nor `live`. Says whether any is still to come.
    fn tend(
        &self,
        tasks: &mut [Task],
        live: &[Queued],
        queue: &Queue<'_>,
        control: &Control<'_>,
    ) -> Result<bool, SlurmError> {
        let live = BTreeSet::from_iter(live.iter().map(|task| task.shard));
        let mut wanted = Vec::new();
        let mut is_waiting = false;
        for task in tasks.iter_mut().filter(|task| !task.finished) {
            if live.contains(&task.shard.number) {
                task.has_run = true;
                continue;
            }
            let folder = match RunFolder::reopen(&task.folder) {
                // Its process can outlive its place in the queue by a moment.
                Err(ResultsError::Busy(_)) => {
                    is_waiting = true;
                    continue;
                }
                folder => folder?,
            };
            // Taking a shard up drops its JE and MISSING rows to try them again, which is done once.
            if !std::mem::replace(&mut task.has_run, true) {
                Runner::open(self.grading, &folder, Some(task.shard), OnChange::Refuse)?;
            }
            task.finished = Manifest::read(&task.folder).is_ok_and(|shard| shard.complete);
            task.seen = (0, 0);
            if !task.finished && task.submissions < MOST_SUBMISSIONS {
                if task.submissions > 0 {
                    let message = format!(
                        "the task of shard {} ended early; submitting it again",
                        task.shard
                    );
                    (control.progress)(Progress::Warning(&message));
                }
                task.submissions += 1;
                wanted.push(task.shard.number);
            }
        }
        if !wanted.is_empty() {
            let (job, tasks) = (
                queue.submit(&wanted, &self.memory_option(), control)?,
                plain::counted(wanted.len() as u64, "task"),
            );
            (control.progress)(Progress::Notice(&format!(
                "submitted Slurm job {job}, with {tasks}"
            )));
        }
        Ok(is_waiting || !wanted.is_empty())
    }

    /// Asks for the memory that each worker's solver may use, and for its output.
    fn memory_option(&self) -> String {
        let manifest = self.grading.manifest(None);
        let limits = (manifest.series.iter())
            .flat_map(|series| [Some(series.limits), series.slow_language_limits]);
        let sizes = limits
            .flatten()
            .map(|limits| [limits.memory, limits.output]);
        let worker = sizes
            .map(|sizes| sizes.iter().flatten().map(|size| size.0).sum::<u64>())
            .max();
        let mib = |workers| worker.unwrap_or(0).div_ceil(MIB) * workers + TASK_MEMORY / MIB;
        match self.jobs {
            Some(jobs) => format!("--mem={}M", mib(jobs as u64)),
            None => format!("--mem-per-cpu={}M", mib(1)),
        }
    }

    fn script(&self) -> Result<String, SlurmError> {
        let quote = |path: &Path| plain::shell_command([path.to_string_lossy()]);
        let here = std::env::current_dir()?;
        let program = std::env::current_exe()?;
        let jobs = self
            .jobs
            .map_or("\"${SLURM_CPUS_ON_NODE:-1}\"".to_owned(), |jobs| {
                jobs.to_string()
            });
        let config = Config {
            build: None,
            no_defaults: true,
            ..self.grading.config.clone()
        };
        let args = (config.args()).ok_or(RunError::Usage("--slurm needs paths that are UTF-8"))?;
        Ok(format!(
            "#!/bin/sh\n\
             cd {here} || exit 2\n\
             export GRADEBENCH_CACHE={cache}\n\
             {program} run --resume --jobs {jobs} --shard \"$SLURM_ARRAY_TASK_ID/{shards}\" \\\n    \
             --out {out}/\"$SLURM_ARRAY_TASK_ID\" {args} &\n\
             # Slurm may signal only this shell, and kills the rest once it has gone.\n\
             trap 'kill $!; wait $!; exit' TERM INT\n\
             wait $!\n\
             # A wrong answer, status 1, is a result and not a failed task.\n\
             status=$?\n\
             [ $status -le 1 ] || exit $status\n",
            here = quote(&here),
            cache = quote(&crate::cache::folder()),
            program = quote(&program),
            shards = self.shards,
            out = quote(&self.folder.shards()),
            args = plain::shell_command(args),
        ))
    }
}

impl Task {
    fn count_rows(&mut self) -> u64 {
        if let Ok(journal) = journal::Reader::open(&RunFolder::journal_in(&self.folder)) {
            for record in journal.records_from(self.seen.0) {
                self.seen = (record.bytes.end, self.seen.1 + 1);
            }
        }
        self.seen.1
    }
}
