//! `gradebench report`, and the end of `run`.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use super::hand_back::HandBack;
use super::{Console, Error, Status};
use crate::formats::Registry;
use crate::model::{ProblemInfo, Verdict};
use crate::plain::{counted, quoted};
use crate::problem::Problem;
use crate::report::{self, Options, Report, terminal};
use crate::results::{Manifest, Merge, RunFolder, Runs, Shard, failure_path, judge_differs};
use crate::run::Config;
use crate::score::history;

/// Write a run's reports again, or merge shards or runs of other solvers
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench report reports/latest --excel
  gradebench report hw1 --feedback back/ --gradebook worksheet.csv
  gradebench report shard-1 shard-2 shard-3 --out whole
  gradebench report monday tuesday wednesday --out week")]
pub(super) struct Args {
    /// The runs' folders
    #[arg(value_name = "RUN", required = true, num_args = 1..=Shard::MOST as usize)]
    runs: Vec<PathBuf>,
    /// The merged run's folder [default: one run's own, or else a new one under reports/]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Start the CSV files with the byte-order mark that Excel needs
    #[arg(long)]
    excel: bool,
    #[command(flatten)]
    hand_back: HandBack,
}

pub(super) fn main(mut args: Args, console: &Console) -> Result<Status, Error> {
    for run in &mut args.runs {
        *run = history::resolve(run)?;
    }
    let folder = match (&args.runs[..], args.out.as_deref()) {
        ([run], None) => {
            Manifest::read(run)?;
            let folder = RunFolder::reopen(run)?;
            // A Slurm run that was killed has its rows in its shards alone.
            let shards = folder.shard_folders()?;
            if !shards.is_empty() && !Manifest::read(run)?.complete {
                merge(&shards, console, |merge| Ok(merge.write(&folder)?))?;
            }
            folder
        }
        (runs, out) => {
            out.map_or(Ok(()), RunFolder::check_vacant)?;
            merge(runs, console, |merge| {
                let folder = RunFolder::create(out)?;
                merge.write(&folder)?;
                Ok(folder)
            })?
        }
    };
    let report = write(&folder, args.excel, console)?;
    print(&report, &folder, console)?;
    args.hand_back.write(&folder, &report, console)?;
    Ok(status(&report))
}

/// Checks that the runs fit together, and hands them to `write`.
pub(super) fn merge<T>(
    runs: &[PathBuf],
    console: &Console,
    write: impl FnOnce(&Merge<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    busy("merging", console, || {
        let runs = Runs::open(runs)?;
        let merge = Merge::of(&runs)?;
        merge
            .warnings
            .iter()
            .for_each(|warning| console.warn(warning));
        write(&merge)
    })
}

pub(super) fn write(folder: &RunFolder, excel: bool, console: &Console) -> Result<Report, Error> {
    write_with(folder, Options { excel, page: true }, console)
}

pub(super) fn write_with(
    folder: &RunFolder,
    options: Options,
    console: &Console,
) -> Result<Report, Error> {
    let registry = RefCell::new(None);
    let grader = |info: &ProblemInfo, args: &[String], results: &[(Verdict, f64)]| {
        let problem = reopen(info, folder, &mut registry.borrow_mut())?;
        let grader = problem.grader.as_ref().ok_or("the problem has no grader")?;
        Ok(grader.grade(args, results)?)
    };
    Ok(busy("writing the reports", console, || {
        report::write(folder, options, &grader)
    })?)
}

/// Opens a run's problem again, for a grader's answer that the run has not kept.
fn reopen(
    info: &ProblemInfo,
    folder: &RunFolder,
    registry: &mut Option<Registry>,
) -> Result<Arc<Problem>, Box<dyn std::error::Error + Send + Sync>> {
    let registry = match registry {
        Some(registry) => registry,
        None => {
            let config = Config::of(&Manifest::read(folder.path())?).unwrap_or_default();
            registry.insert(config.registry()?)
        }
    };
    let path = info
        .path
        .as_ref()
        .ok_or("run.json does not say where the problem is")?;
    let problem = registry
        .open_path(path)
        .map_err(|error| format!("its grader is needed: {error}"))?;
    match judge_differs(info, &problem.info) {
        true => Err(format!(
            "its grader is needed, and {} has changed since the run",
            path.display()
        )
        .into()),
        false => Ok(problem),
    }
}

pub(super) fn busy<T>(task: &str, console: &Console, job: impl FnOnce() -> T) -> T {
    console.control(1, |control| {
        control.working(task);
        job()
    })
}

pub(super) fn print(report: &Report, folder: &RunFolder, console: &Console) -> Result<(), Error> {
    let manifest = &report.manifest;
    let accepted: u64 = report
        .standings
        .leaderboard
        .iter()
        .map(|row| row.totals.accepted())
        .sum();
    let mut text = terminal::tables(report) + &terminal::caveats(report);
    if !manifest.complete {
        let (rows, expected) = (report.rows, manifest.expected_rows);
        text += &format!("These reports are partial: they cover {rows} of {expected} results.\n");
    }
    let shard = manifest
        .shard
        .map(|shard| format!(" in shard {shard}"))
        .unwrap_or_default();
    if let Some(race) = report::race::text(manifest) {
        text += &format!("{race}\n");
    } else if manifest.complete && manifest.left_out > 0 {
        text += &format!(
            "Left out as not needed: {}.\n",
            counted(manifest.left_out, "result")
        );
    }
    let (results, place) = (counted(report.rows, "result"), folder.path().display());
    text += &format!("{accepted} of {results}{shard} accepted; the reports are in {place}");
    if let Some(failure) = &report.first_failure {
        let report::Failure {
            dataset,
            case,
            solver,
            verdict,
            message,
        } = failure;
        text += &format!("\nfirst failure: {verdict} for {solver} on {case}: {message}");
        let kept = folder
            .path()
            .join(failure_path(solver, dataset, case, "in"));
        if *verdict == Verdict::RuntimeError {
            let stderr = std::fs::read(kept.with_extension("err")).unwrap_or_default();
            text += &quoted(&stderr);
        }
        if kept.exists() {
            text += &format!("\n  its files: {}", kept.with_extension("*").display());
        }
    }
    console.say(text)
}

pub(super) fn status(report: &Report) -> Status {
    Status::accepted_if(report.manifest.complete && report.first_failure.is_none())
}
