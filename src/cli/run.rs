//! `gradebench run`

use std::path::PathBuf;

use super::work::{Work, flag_words};
use super::{Console, Error, MOST_JOBS, Status, again, report};
use crate::report::Report;
use crate::results::{self, Manifest, RunFolder, Shard};
use crate::run::{Grading, Ledger, RunError, slurm};

/// Solve and check every case with every solver, and write the reports
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench run
  gradebench run --problem cube --solver builtin --solver 'quick=builtin --effort 1'
  gradebench run standard --problem cube --solver mine=./a.out --solver 'py=python3 cube.py'
  gradebench run standard --problem jigsaw --submissions class/ --sandbox
  gradebench run exam/ --answers handed-in/
  gradebench run big.toml --out night --resume
  gradebench run big.toml --out night --slurm 64 -- --partition=short --time=30")]
pub(super) struct Args {
    /// How many cases to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_JOBS))]
    jobs: Option<u16>,
    #[command(flatten)]
    work: Work,

    /// The run's folder [default: a new one under reports/]
    #[arg(long, short, value_name = "DIR", help_heading = "Reports")]
    out: Option<PathBuf>,
    /// Start the CSV files with the byte-order mark that Excel needs
    #[arg(long, help_heading = "Reports")]
    excel: bool,

    /// Do only what the run in --out, or else reports/latest, still lacks
    #[arg(long, help_heading = "Long runs")]
    resume: bool,
    /// Take only share I of N of the cases; report merges the shares
    #[arg(long, value_name = "I/N", help_heading = "Long runs")]
    shard: Option<Shard>,
    /// Run N shards as a Slurm job array, and merge them
    #[arg(long, value_name = "N", conflicts_with = "shard", help_heading = "Long runs",
        value_parser = clap::value_parser!(u64).range(1..=Shard::MOST))]
    slurm: Option<u64>,
    /// Options for sbatch
    #[arg(
        last = true,
        value_name = "SBATCH_OPTION",
        requires = "slurm",
        help_heading = "Long runs"
    )]
    sbatch_options: Vec<String>,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let latest = || {
        std::fs::read_link(results::latest())
            .ok()
            .map(|name| results::latest().with_file_name(name))
    };
    let out = args
        .out
        .clone()
        .or_else(|| latest().filter(|run| args.resume && Manifest::exists_in(run)));
    if let Some(out) = out.as_ref().filter(|_| !args.resume) {
        RunFolder::check_vacant(out).map_err(|error| match Manifest::exists_in(out) {
            true => format!("{error}, or add --resume to go on with the run in it").into(),
            false => Error::from(error),
        })?;
    }
    if args.slurm.is_some() {
        slurm::check(&args.sbatch_options)?;
    }
    let grading = args.work.resolve(out.as_deref(), console)?;
    let jobs = super::start_workers(args.jobs.filter(|_| args.slurm.is_none()), console)?;

    console.defer_interrupts();
    let folder = match &out {
        Some(out) if args.resume => RunFolder::reopen(out)?,
        out => RunFolder::create(out.as_deref())?,
    };
    let graded = match args.slurm {
        Some(shards) => on_slurm(&args, &grading, &folder, shards, console)?,
        None => here(&grading, &folder, args.shard, jobs, console)?,
    };

    let reported = report::write(&folder, args.excel, console);
    if let Ok(report) = &reported {
        report::print(report, &folder, console)?;
        print_repeat(&args.work, report, console)?;
    }
    let outcome = graded.map_err(Error::from).and(reported);
    if !outcome
        .as_ref()
        .is_ok_and(|report| report.manifest.complete)
    {
        console.note(format!("to go on: {}", resume_command(&args, &folder)));
    }
    Ok(report::status(&outcome?))
}

/// The outer error leaves the folder as it was. After the inner one there may be rows to report.
type Graded = Result<Result<(), RunError>, Error>;

fn here(
    grading: &Grading,
    folder: &RunFolder,
    shard: Option<Shard>,
    jobs: usize,
    console: &Console,
) -> Graded {
    let ledger = Ledger::open(grading, folder, shard)?;
    let (done, expected) = (ledger.rows_done, ledger.rows_expected);
    if done > 0 {
        console.note(format!("resuming with {done} of {expected} results"));
    }
    Ok(console.control(jobs, |control| {
        if done == expected {
            return Ok(());
        }
        grading.prepare(control)?;
        let progress = |rows| console.count("grading", rows, expected);
        progress(done);
        grading.execute(folder, &ledger, control, &progress)
    }))
}

fn on_slurm(
    args: &Args,
    grading: &Grading,
    folder: &RunFolder,
    shards: u64,
    console: &Console,
) -> Graded {
    let array = slurm::Array {
        grading,
        folder,
        shards,
        run_words: args.work.words(),
        jobs: args.jobs.map(usize::from),
        sbatch_options: &args.sbatch_options,
    };
    let expected = grading.plan.len() * grading.entrants.len() as u64;
    let progress = |rows| console.count("grading on Slurm", rows, expected);
    let graded = console.control(crate::cores(), |control| array.run(control, &progress));
    let parts = folder.shard_folders()?;
    if parts.is_empty() || matches!(graded, Err(RunError::Changed { .. })) {
        return Ok(Ok(graded?));
    }
    report::merge(&parts, console, |merge| Ok(merge.write(folder)?))?;
    Ok(graded)
}

fn print_repeat(work: &Work, report: &Report, console: &Console) -> Result<(), Error> {
    let Some(failure) = &report.first_failure else {
        return Ok(());
    };
    let words = work.narrowed(&failure.case, &failure.solver).words();
    console.say(format!(
        "  repeat it: {}",
        again(["run"].into_iter().chain(words.iter().map(String::as_str)))
    ))
}

/// The command as it was typed, with what it needs to go on.
fn resume_command(args: &Args, folder: &RunFolder) -> String {
    let mut words = crate::command_line();
    let end = words
        .iter()
        .position(|word| word == "--")
        .unwrap_or(words.len());
    let out = args
        .out
        .is_none()
        .then(|| flag_words("--out", folder.path().display().to_string()));
    let resume = (!args.resume).then(|| "--resume".to_owned());
    words.splice(end..end, out.into_iter().flatten().chain(resume));
    crate::plain::shell_command(words)
}
