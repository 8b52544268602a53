//! `gradebench report`, and the end of `run`.

use std::path::PathBuf;

use super::hand_back::HandBack;
use super::{Console, Error, Status};
use crate::grade;
use crate::model::Verdict;
use crate::plain::{counted, quoted};
use crate::report::{self, Report, terminal};
use crate::results::{RunFolder, Shard, failure_path};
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
    /// Print the leaderboard, and a timed run's ratios and exponents, as Markdown to paste
    #[arg(long)]
    markdown: bool,
    /// Write the page's plots into this folder, as SVG files
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    #[command(flatten)]
    hand_back: HandBack,
}

pub(super) fn main(mut args: Args, console: &Console) -> Result<Status, Error> {
    for run in &mut args.runs {
        *run = history::resolve(run)?;
    }
    if let ([run], None) = (&args.runs[..], &args.out)
        && args.hand_back.only_reads()
        && !(args.excel || args.markdown || args.figures.is_some())
        && crate::course::is_read_only(run)
    {
        return args.hand_back.write_from(run, console);
    }
    let folder = console.control(1, |control| {
        grade::merged(&args.runs, args.out.as_deref(), control)
    })?;
    let mut report = write(&folder, args.excel, console)?;
    match args.markdown {
        true => console.write((report::markdown::text(&report) + "\n").as_bytes())?,
        false => print(&mut report, &folder, console)?,
    }
    if let Some(out) = &args.figures {
        let count = report::html::figures::write(folder.path(), &report.standings, out)?;
        // The Markdown on standard output must stay fit to paste.
        if !args.markdown {
            console.say(format!("{} in {}", counted(count, "figure"), out.display()))?;
        }
    }
    (args.hand_back).write(folder.path(), &report.manifest, &report.standings, console)?;
    Ok(status(&report))
}

pub(super) fn write(folder: &RunFolder, excel: bool, console: &Console) -> Result<Report, Error> {
    Ok(console.control(1, |control| report::write_run(folder, excel, control))?)
}

pub(super) fn busy<T>(task: &str, console: &Console, job: impl FnOnce() -> T) -> T {
    console.control(1, |control| {
        control.working(task);
        job()
    })
}

pub(super) fn print(
    report: &mut Report,
    folder: &RunFolder,
    console: &Console,
) -> Result<(), Error> {
    (report.manifest.warnings).retain(|warning| !console.has_warned(warning));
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
