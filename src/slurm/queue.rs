//! Slurm's commands: `sbatch`, `squeue` and `scancel`.
//!
//! A run's tasks are known in the queue by the path of their script, so a later
//! process finds them again without any stored job id.

use std::collections::BTreeSet;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use crate::files;
use crate::model::{Control, Progress};
use crate::plain;
use crate::results::Shard;
use crate::run::RunError;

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

/// The ways in which a user asks for memory, and we then do not.
const MEMORY_OPTIONS: [&str; 3] = ["--mem", "--mem-per-cpu", "--mem-per-gpu"];
const MEMORY_VARIABLES: [&str; 3] = [
    "SBATCH_MEM_PER_NODE",
    "SBATCH_MEM_PER_CPU",
    "SBATCH_MEM_PER_GPU",
];

/// Reasons for being pending that waiting does not mend.
const LASTING_REASONS: [&str; 10] = [
    "BadConstraints",
    "DependencyNeverSatisfied",
    "InvalidAccount",
    "InvalidQOS",
    "JobHeldAdmin",
    "JobHeldUser",
    "PartitionConfig",
    "PartitionInactive",
    "PartitionNodeLimit",
    "PartitionTimeLimit",
];

/// In any other state a task may yet go on: SUSPENDED, or REVOKED, when a sibling cluster has it.
const FINAL_STATES: [&str; 9] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
];

#[derive(Debug, thiserror::Error)]
pub(crate) enum SlurmError {
    #[error(transparent)]
    Run(RunError),
    #[error("cannot start {command}: {source}; --slurm needs Slurm's commands on the PATH")]
    Start {
        command: &'static str,
        source: std::io::Error,
    },
    #[error("{command} failed: {message}")]
    Failed {
        command: &'static str,
        message: String,
    },
    #[error("the sbatch option {0} cannot be used with --slurm")]
    Reserved(String),
    #[error("the tasks are not cancelled: {cause}; end them with: scancel {jobs}")]
    NotCancelled { jobs: String, cause: String },
    #[error("gave up on shard {shard} after {submissions} submissions; {} ends with: {message}", log.display())]
    GaveUp {
        shard: Shard,
        submissions: u32,
        log: PathBuf,
        message: String,
    },
}

/// One of our tasks that has not ended.
pub(super) struct Queued {
    job: String,
    pub(super) shard: u64,
    state: String,
    reason: String,
}

impl Queued {
    pub(super) fn is_revoked(&self) -> bool {
        self.state == "REVOKED"
    }

    /// Says why it is pending, unless that is among the reasons `told`.
    pub(super) fn explain(&self, told: &mut BTreeSet<String>, control: &Control<'_>) {
        let Self { job, reason, .. } = self;
        if self.state != "PENDING" || reason == "None" || !told.insert(reason.clone()) {
            return;
        }
        let message = format!("Slurm job {job} is pending, for the reason {reason}");
        match LASTING_REASONS.contains(&reason.as_str()) {
            true => (control.progress)(Progress::Warning(&format!(
                "{message}; it will not start until that is changed, and Ctrl-C cancels it"
            ))),
            false => (control.progress)(Progress::Notice(&message)),
        }
    }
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
        let is_reserved = |option: &&String| RESERVED_OPTIONS.contains(&option_name(option));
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

    pub(super) fn write_script(&self, text: &str) -> std::io::Result<()> {
        files::write(self.script().as_ref(), text.as_bytes())
    }

    /// Submits a task for each of `shards`, and gives the job's id. `memory` is our option for
    /// that, which the user's own replaces.
    pub(super) fn submit(
        &self,
        shards: &[u64],
        memory: &str,
        control: &Control<'_>,
    ) -> Result<String, SlurmError> {
        let is_chosen = (self.options.iter())
            .any(|option| MEMORY_OPTIONS.contains(&option_name(option)))
            || (MEMORY_VARIABLES.iter()).any(|name| std::env::var_os(name).is_some());
        if is_chosen {
            return self.sbatch(shards, None);
        }
        // A cluster that does not share out memory may give each node 1 MB, and refuse any request.
        self.sbatch(shards, Some(memory)).or_else(|refusal| {
            let job = self.sbatch(shards, None)?;
            (control.progress)(Progress::Warning(&format!(
                "the limits need {memory}, but the tasks have Slurm's default memory, since {refusal}"
            )));
            Ok(job)
        })
    }

    fn sbatch(&self, shards: &[u64], memory: Option<&str>) -> Result<String, SlurmError> {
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
        let args = Vec::from_iter(defaults.into_iter().chain(memory).chain(options).chain([
            "--parsable",
            &array,
            &script,
        ]));
        let answer = call("sbatch", &args)?;
        Ok(answer
            .trim()
            .split(';')
            .next()
            .unwrap_or_default()
            .to_owned())
    }

    pub(super) fn live(&self) -> Result<Vec<Queued>, SlurmError> {
        let listing = call(
            "squeue",
            &[
                "--me",
                "--all",
                "--array",
                "--states=all",
                "--noheader",
                "--format=%T|%F|%K|%r|%o",
            ],
        )?;
        let script = self.script();
        let task = |line: &str| {
            let [state, job, shard, reason, command] = Vec::from_iter(line.splitn(5, '|'))[..]
            else {
                return None;
            };
            (command.trim_end() == script && !FINAL_STATES.contains(&state)).then_some(Queued {
                job: job.to_owned(),
                shard: shard.parse().ok()?,
                state: state.to_owned(),
                reason: reason.to_owned(),
            })
        };
        Ok(listing.lines().filter_map(task).collect())
    }

    /// As [`Self::live`], riding out a restart of the controller.
    pub(super) fn live_patiently(&self, control: &Control<'_>) -> Result<Vec<Queued>, SlurmError> {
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
        let tasks = self.live()?;
        let jobs = BTreeSet::from_iter(tasks.iter().map(|task| task.job.as_str()));
        let jobs = Vec::from_iter(jobs);
        if jobs.is_empty() {
            return Ok(());
        }
        let refuse = |cause| SlurmError::NotCancelled {
            jobs: jobs.join(" "),
            cause,
        };
        call("scancel", &jobs).map_err(|error| refuse(error.to_string()))?;
        // `scancel` also succeeds when it has ended nothing.
        let start = Instant::now();
        loop {
            let left = self.live()?;
            let is_late = start.elapsed() > grace;
            match left
                .iter()
                .find(|task| task.state != "COMPLETING" && !task.is_revoked())
            {
                Some(task) if is_late => {
                    return Err(refuse(format!("one is still {}", task.state)));
                }
                _ if is_late || left.is_empty() => return Ok(()),
                _ => thread::sleep(Duration::from_millis(500)),
            }
        }
    }

    pub(super) fn gave_up(&self, shard: Shard, submissions: u32) -> SlurmError {
        let log = self.folder.join(format!("{}.log", shard.number));
        let text = files::read_text(&log).unwrap_or_else(|error| error.to_string());
        let message = plain::brief(text.trim_end().lines().next_back().unwrap_or_default(), 300);
        SlurmError::GaveUp {
            shard,
            submissions,
            log,
            message,
        }
    }
}

/// `--array` of `--array=1-3`, and `-a` of `-a1-3`.
fn option_name(option: &str) -> &str {
    match option.starts_with("--") {
        true => option.split('=').next(),
        false => option.get(..2),
    }
    .unwrap_or(option)
}

fn call(command: &'static str, args: &[&str]) -> Result<String, SlurmError> {
    let mut process = crate::executor::utility(command);
    // A user's own filters, such as SQUEUE_STATES or SCANCEL_PARTITION, would pass tasks by.
    for (name, _) in std::env::vars_os() {
        let is_filter = |prefix| name.to_string_lossy().starts_with(prefix);
        if is_filter("SQUEUE_") || is_filter("SCANCEL_") {
            process.env_remove(name);
        }
    }
    // In a group of its own, Ctrl-C cannot end it between submitting a job and saying so.
    let output = process
        .args(args)
        .stdin(Stdio::null())
        .process_group(0)
        .output();
    let output = output.map_err(|source| SlurmError::Start { command, source })?;
    if !output.status.success() {
        let message = plain::brief(&String::from_utf8_lossy(&output.stderr), 500);
        return Err(SlurmError::Failed { command, message });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
