//! `gradebench run`

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::config::ConfigArgs;
use super::tuning::{self, Progress};
use super::{Console, Error, MOST_JOBS, Status, defaults, report, run_again};
use crate::results::{self, Manifest, RunFolder, Shard};
use crate::run::version::{self, Sources};
use crate::run::{Config, Grading, OnChange, RunError, Runner, regrade};
use crate::slurm;

/// Solve and check every case with every solver, and write the reports
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench run
  gradebench run --problem cube --solver builtin --solver 'quick=builtin --effort 1'
  gradebench run standard --problem cube --solver mine=./a.out --solver 'py=python3 cube.py'
  gradebench run standard --problem jigsaw --submissions class/ --sandbox
  gradebench run exam/ --answers handed-in/
  gradebench run in/ --problem tools --solver 'a=./a.out {C}' --vary C=0.5,1,2 --race
  gradebench run big.toml --out night --resume
  gradebench run big.toml --out night --slurm 64 -- --partition=short --time=30")]
pub(super) struct Args {
    /// How many cases to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_JOBS))]
    jobs: Option<u16>,
    #[command(flatten)]
    config: ConfigArgs,

    /// The run's folder [default: a new one under reports/]
    #[arg(long, short, value_name = "DIR", help_heading = "Reports")]
    out: Option<PathBuf>,
    /// Start the CSV files with the byte-order mark that Excel needs
    #[arg(long, help_heading = "Reports")]
    excel: bool,

    /// Do only what the run in --out, or else reports/latest, still lacks
    #[arg(long, help_heading = "Long runs")]
    resume: bool,
    /// As --resume, and redo the rows whose test, solver, checker or limits have changed
    #[arg(long, conflicts_with_all = ["slurm", "no_reports"], help_heading = "Long runs")]
    regrade: bool,
    /// Take only share I of N of the cases; report merges the shares
    #[arg(long, value_name = "I/N", conflicts_with_all = ["race", "against"], help_heading = "Long runs")]
    shard: Option<Shard>,
    /// Run N shards as a Slurm job array, and merge them
    #[arg(long, value_name = "N", help_heading = "Long runs",
        conflicts_with_all = ["shard", "race", "against", "jsonl", "no_reports"],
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
    let mut config = Config::from(args.config.clone());
    let has_defaults = !config.no_defaults && defaults::exist();
    config.no_defaults |= has_defaults;
    if config.jsonl {
        console.reserve_stdout();
    }
    let goes_on = args.resume || args.regrade;
    let latest = || {
        std::fs::read_link(results::latest())
            .ok()
            .map(|name| results::latest().with_file_name(name))
    };
    let out = args
        .out
        .clone()
        .or_else(|| latest().filter(|run| goes_on && Manifest::exists_in(run)));
    if let Some(out) = out.as_ref().filter(|_| !goes_on) {
        RunFolder::check_vacant(out).map_err(|error| match Manifest::exists_in(out) {
            true => format!("{error}, or add --resume to go on with the run in it").into(),
            false => Error::from(error),
        })?;
    }
    if args.slurm.is_some() {
        slurm::check(&args.sbatch_options)?;
    }
    let jobs = super::start_workers(args.jobs.filter(|_| args.slurm.is_none()), console)?;
    let (mut grading, sources) = prepare(&args, &config, out.as_deref(), jobs, console)?;
    let is_whole = args.shard.is_none() && !config.no_reports;
    grading.is_tuning = is_whole && (has_defaults || tuning::is_implied(&config));
    if config.lazy && !grading.has_points() {
        console.warn("--lazy leaves nothing out: no group has points, so every case counts");
    }

    console.defer_interrupts();
    let folder = match &out {
        Some(out) if goes_on => RunFolder::reopen(out)?,
        out => RunFolder::create(out.as_deref())?,
    };
    let before = args.regrade.then(|| {
        (
            grades_before(&folder, args.excel, console),
            regrade::count(&folder),
        )
    });
    let progress = Progress::new(&grading, folder.path(), console)?;
    let graded = match args.slurm {
        Some(shards) => {
            let graded = on_slurm(&args, &grading, &folder, shards, console)?;
            sources.keep(folder.path())?;
            graded
        }
        None => {
            let ledger = open(&args, &grading, &folder, console)?;
            sources.keep(folder.path())?;
            console.control(jobs, |control| ledger.complete(control, &progress))
        }
    };
    let has_changed = matches!(graded, Err(RunError::ChangedMeanwhile(_)));
    let go_on = format!("to go on: {}", resume_command(&args, &folder, has_changed));
    // Reports from an earlier sitting must not be left to contradict the rows.
    if config.no_reports && !crate::report::exist_in(folder.path()) {
        if graded.is_err() {
            console.note(go_on);
        }
        graded?;
        progress.finish()?;
        return tuning::status(folder.path(), console);
    }
    let reported = report::write(&folder, args.excel, console);
    if let Ok(report) = &reported {
        report::print(report, &folder, console)?;
        let repeat = report
            .first_failure
            .as_ref()
            .and_then(|failure| run_again(&config.narrowed(&failure.case, &failure.solver)));
        repeat.map_or(Ok(()), |command| {
            console.say(format!("  repeat it: {command}"))
        })?;
        if let Some((Some(grades), states)) = before {
            print_moves(&grades, states, &folder, console)?;
        }
    }
    let outcome = graded.map_err(Error::from).and(reported);
    if !outcome
        .as_ref()
        .is_ok_and(|report| report.manifest.complete)
    {
        console.note(go_on);
    }
    let report = outcome?;
    progress.finish()?;
    Ok(report::status(&report))
}

/// Builds and resolves a new version of the solvers. A run that is resumed stays the one it was.
fn prepare(
    args: &Args,
    config: &Config,
    out: Option<&Path>,
    jobs: usize,
    console: &Console,
) -> Result<(Grading, Sources), Error> {
    let earlier = out.and_then(|out| Manifest::read(out).ok());
    let resumed = earlier.as_ref().filter(|_| !args.regrade);
    let (revision, sources) = match resumed {
        Some(run) => (run.git.clone(), Sources::default()),
        None => {
            config.build.as_deref().map_or(Ok(()), tuning::build)?;
            let revision = (!config.solvers.is_empty()).then(version::revision);
            (revision.flatten(), Sources::read(config)?)
        }
    };
    let mut grading = console.control(jobs, |control| config.resolve(out, control))?;
    grading.revision = revision;
    grading.config.note = config.note.clone().or(earlier.and_then(|run| run.note));
    Ok((grading, sources))
}

/// The outer error leaves the folder as it was. After the inner one there may be rows to report.
type Graded = Result<Result<(), RunError>, Error>;

fn open<'a>(
    args: &Args,
    grading: &'a Grading,
    folder: &'a RunFolder,
    console: &Console,
) -> Result<Runner<'a>, Error> {
    let on_change = if args.regrade {
        OnChange::Regrade
    } else {
        OnChange::Refuse
    };
    let ledger = Runner::open(grading, folder, args.shard, on_change)?;
    let (done, expected) = (ledger.rows_done, ledger.rows_expected);
    if args.regrade {
        console.note(format!("regrading: {done} of {expected} results stand"));
    } else if done > 0 {
        console.note(format!("resuming with {done} of {expected} results"));
    }
    Ok(ledger)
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
        jobs: args.jobs.map(usize::from),
        sbatch_options: &args.sbatch_options,
    };
    let expected = grading.plan.len() * grading.solvers.len() as u64;
    let progress = |rows| console.count("grading on Slurm", rows, expected);
    let graded = console.control(crate::cores(), |control| array.run(control, &progress));
    let parts = folder.shard_folders()?;
    if parts.is_empty() || matches!(graded, Err(RunError::Changed { .. })) {
        return Ok(Ok(graded?));
    }
    report::merge(&parts, console, |merge| Ok(merge.write(folder)?))?;
    Ok(graded)
}

/// A run of format 1 has its grades only once its reports are written again.
fn grades_before(
    folder: &RunFolder,
    excel: bool,
    console: &Console,
) -> Option<BTreeMap<String, String>> {
    regrade::grades(folder).or_else(|| {
        report::write(folder, excel, console)
            .ok()
            .and_then(|_| regrade::grades(folder))
    })
}

/// `states` is how many earlier states the run had before.
fn print_moves(
    before: &BTreeMap<String, String>,
    states: u64,
    folder: &RunFolder,
    console: &Console,
) -> Result<(), Error> {
    let after = regrade::grades(folder).unwrap_or_default();
    let mut text = String::new();
    for name in BTreeSet::from_iter(before.keys().chain(after.keys())) {
        let [was, is] = [before, &after].map(|grades| {
            grades
                .get(name)
                .filter(|points| !points.is_empty())
                .map_or("none", String::as_str)
        });
        if was != is {
            text += &format!("\n  {name}: {was} -> {is}");
        }
    }
    console.say(if text.is_empty() {
        "no grade moved".to_owned()
    } else {
        format!("grades that moved:{text}")
    })?;
    if regrade::count(folder) > states {
        console.say(format!(
            "the earlier results are in {}",
            regrade::earlier(folder, states + 1).display()
        ))?;
    }
    Ok(())
}

/// The command as it was typed, with what it needs to go on.
fn resume_command(args: &Args, folder: &RunFolder, has_changed: bool) -> String {
    let mut command = crate::command_line();
    let end = command
        .iter()
        .position(|arg| arg == "--")
        .unwrap_or(command.len());
    let out = args
        .out
        .is_none()
        .then(|| ["--out".to_owned(), folder.path().display().to_string()]);
    let resume = match has_changed && args.slurm.is_none() {
        true => (!args.regrade).then(|| "--regrade".to_owned()),
        false => (!args.resume && !args.regrade).then(|| "--resume".to_owned()),
    };
    command.splice(end..end, out.into_iter().flatten().chain(resume));
    crate::plain::shell_command(command)
}
