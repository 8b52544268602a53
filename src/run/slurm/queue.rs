//! Slurm's commands: `sbatch`, `squeue` and `scancel`.
//!
//! A run's tasks are known in the queue by the path of their script, so a later
//! process finds them again without any stored job id.

use std::collections::BTreeSet;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::model::Control;

use crate::files::{self, FileError};
use crate::plain;
use crate::results::Shard;

/// How long the controller may be out of reach before the watch is given up.
const PATIENCE: Duration = Duration::from_secs(300);

/// Options that would take the array, or the knowledge of it, away from us.
const RESERVED_OPTIONS: [&str; 9] = [
    "--array",
    "-a",
    "--wait",
    "-W",
    "--wrap",
    "--test-only",
    "--clusters",
    "--cluster",
    "-M",
];

/// The same, as `sbatch` reads them from the environment.
const RESERVED_VARIABLES: [&str; 2] = ["SBATCH_WAIT", "SBATCH_CLUSTERS"];

/// In any other state, such as SUSPENDED, a task may yet go on.
const FINAL_STATES: [&str; 10] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "REVOKED",
    "TIMEOUT",
];

#[derive(Debug, thiserror::Error)]
pub(crate) enum SlurmError {
    #[error("cannot start {command}: {source}; --slurm needs Slurm's commands on the PATH")]
    Start {
        command: &'static str,
        source: std::io::Error,
    },
    #[error("{command} failed: {words}")]
    Failed {
        command: &'static str,
        words: String,
    },
    #[error("the sbatch option {0} cannot be used with --slurm")]
    Reserved(String),
    #[error("gave up on shard {shard} after {submissions} submissions; {} ends with: {words}", log.display())]
    GaveUp {
        shard: Shard,
        submissions: u32,
        log: PathBuf,
        words: String,
    },
}

pub(super) struct Queue<'a> {
    /// Holds the script and the tasks' logs.
    folder: PathBuf,
    options: &'a [String],
}

impl<'a> Queue<'a> {
    pub(super) fn new(folder: PathBuf, options: &'a [String]) -> Self {
        Self { folder, options }
    }

    /// Fails if Slurm is not there, or the user's options are not for us to pass on.
    pub(super) fn check(options: &[String]) -> Result<(), SlurmError> {
        let is_reserved = |option: &&String| {
            let name = if option.starts_with("--") {
                option.split('=').next()
            } else {
                option.get(..2)
            };
            name.is_some_and(|name| RESERVED_OPTIONS.contains(&name))
        };
        let variable = RESERVED_VARIABLES
            .into_iter()
            .find(|name| std::env::var_os(name).is_some());
        match options
            .iter()
            .find(is_reserved)
            .map(String::as_str)
            .or(variable)
        {
            Some(option) => Err(SlurmError::Reserved(option.to_owned())),
            None => call("sbatch", &["--version"]).map(drop),
        }
    }

    fn script(&self) -> String {
        self.folder.join("task.sh").to_string_lossy().into_owned()
    }

    pub(super) fn write_script(&self, text: &str) -> Result<(), FileError> {
        files::write(self.script().as_ref(), text.as_bytes())
    }

    /// Submits a task for each of `shards`, and gives the job's id.
    pub(super) fn submit(&self, shards: &[u64]) -> Result<String, SlurmError> {
        let spans = shards.chunk_by(|first, next| first + 1 == *next);
        let spans =
            Vec::from_iter(spans.map(|span| format!("{}-{}", span[0], span[span.len() - 1])));
        let logs = format!(
            "--output={}/%a.log",
            self.folder.to_string_lossy().replace('%', "%%")
        );
        let (array, script) = (format!("--array={}", spans.join(",")), self.script());
        // Of two options for one thing the later wins, so the user's come after our defaults.
        let defaults = ["--job-name=gradebench", &logs, "--open-mode=append"];
        let options = self.options.iter().map(String::as_str);
        let words = Vec::from_iter(defaults.into_iter().chain(options).chain([
            "--parsable",
            &array,
            &script,
        ]));
        let answer = call("sbatch", &words)?;
        Ok(answer
            .trim()
            .split(';')
            .next()
            .unwrap_or_default()
            .to_owned())
    }

    /// The job id and shard of each of our tasks that has not ended.
    fn tasks(&self) -> Result<Vec<(String, u64)>, SlurmError> {
        let listing = call(
            "squeue",
            &[
                "--me",
                "--all",
                "--array",
                "--states=all",
                "--noheader",
                "--format=%T %F %K %o",
            ],
        )?;
        let script = self.script();
        let task = |line: &str| {
            let [state, job, shard, command] = Vec::from_iter(line.splitn(4, ' '))[..] else {
                return None;
            };
            (command.trim_end() == script && !FINAL_STATES.contains(&state))
                .then_some((job.to_owned(), shard.parse().ok()?))
        };
        Ok(listing.lines().filter_map(task).collect())
    }

    pub(super) fn live(&self) -> Result<BTreeSet<u64>, SlurmError> {
        Ok(self.tasks()?.into_iter().map(|(_, shard)| shard).collect())
    }

    /// As [`Self::live`], riding out a restart of the controller.
    pub(super) fn live_patiently(
        &self,
        control: &Control<'_>,
    ) -> Result<BTreeSet<u64>, SlurmError> {
        let start = Instant::now();
        loop {
            match self.live() {
                Err(_) if start.elapsed() < PATIENCE && !(control.stop)() => {
                    thread::sleep(Duration::from_secs(2))
                }
                answer => return answer,
            }
        }
    }

    /// Cancels our tasks, and waits for up to `grace` for them to end.
    pub(super) fn cancel(&self, grace: Duration) -> Result<(), SlurmError> {
        let tasks = self.tasks()?;
        let jobs = BTreeSet::from_iter(tasks.iter().map(|(job, _)| job.as_str()));
        if !jobs.is_empty() {
            call("scancel", &Vec::from_iter(jobs))?;
        }
        let start = Instant::now();
        while start.elapsed() < grace && !self.tasks()?.is_empty() {
            thread::sleep(Duration::from_millis(500));
        }
        Ok(())
    }

    pub(super) fn gave_up(&self, shard: Shard, submissions: u32) -> SlurmError {
        let log = self.folder.join(format!("{}.log", shard.number));
        let text = files::read_text(&log).unwrap_or_else(|error| error.to_string());
        let words = plain::brief(text.trim_end().lines().next_back().unwrap_or_default(), 300);
        SlurmError::GaveUp {
            shard,
            submissions,
            log,
            words,
        }
    }
}

fn call(command: &'static str, arguments: &[&str]) -> Result<String, SlurmError> {
    let mut process = Command::new(command);
    // A user's own filters, such as SQUEUE_STATES, would hide tasks that are alive.
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SQUEUE_"))
    {
        process.env_remove(name);
    }
    // In a group of its own, Ctrl-C cannot end it between submitting a job and saying so.
    let output = process
        .args(arguments)
        .stdin(Stdio::null())
        .process_group(0)
        .output();
    let output = output.map_err(|source| SlurmError::Start { command, source })?;
    if !output.status.success() {
        let words = plain::brief(&String::from_utf8_lossy(&output.stderr), 500);
        return Err(SlurmError::Failed { command, words });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
