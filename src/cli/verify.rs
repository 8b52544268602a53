//! `gradebench verify`

use std::path::{Path, PathBuf};

use super::{Console, Error, MOST_JOBS, Status, report};
use crate::dataset::PinnedCase;
use crate::executor::Confinement;
use crate::files;
use crate::model::Time;
use crate::plain::counted;
use crate::report::html;
use crate::results::RunFolder;
use crate::run::LimitFlags;
use crate::run::{Config, Observer, OnChange, RunError, Runner};
use crate::verify::report as verify;
use crate::verify::search::Hunted;
use crate::verify::{Findings, Jury};

/// Check that a dataset is valid, and that each of a jury's submissions earns what it should
#[derive(clap::Args)]
#[command(after_help = "\
A submission's folder says what is expected of it: accepted, wrong_answer, time_limit_exceeded,
run_time_error or partially_accepted. A package may say more.

Examples:
  gradebench verify package/
  gradebench verify datasets/contest.toml --submissions examples/jury
  gradebench verify cases.toml --submissions jury/ --hunt 60s --add")]
pub(super) struct Args {
    /// A spec, a folder of tests or a package
    dataset: String,
    /// The problem of a plain folder, or the one to pick from a mixed dataset
    #[arg(long, short)]
    problem: Option<String>,
    /// The jury's submissions; for a mixed dataset, in DIR/PROBLEM [default: the problem's own]
    #[arg(long, value_name = "DIR")]
    submissions: Option<PathBuf>,
    /// Try only the submission of this name, or those that this glob matches; repeatable
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Add to the table of languages
    #[arg(long, value_name = "FILE")]
    languages: Option<PathBuf>,
    /// Search this long, for each problem, for cases that catch the wrong submissions which survive
    #[arg(long, value_name = "TIME")]
    hunt: Option<Time>,
    /// Append those cases to the spec, and verify it again
    #[arg(long, requires = "hunt")]
    add: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// The folder for the submissions' run and its page [default: a new one under reports/]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many cases to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_JOBS))]
    jobs: Option<u16>,
    #[command(flatten)]
    limits: LimitFlags,
    /// Confine the submissions, as is the default
    #[arg(long, conflicts_with = "no_sandbox", help_heading = "Limits")]
    sandbox: bool,
}

/// One problem's verification.
struct Job<'a> {
    args: &'a Args,
    config: &'a Config,
    out: Option<PathBuf>,
    /// Once there is a run.
    folder: Option<RunFolder>,
    jobs: usize,
    console: &'a Console,
}

pub(super) fn main(
    args: Args,
    confinement: Confinement,
    console: &Console,
) -> Result<Status, Error> {
    let spec = Path::new(&args.dataset);
    if args.add && !(spec.is_file() && files::has_extension(spec, "toml")) {
        return Err("--add needs a spec's file, to which it appends".into());
    }
    args.out
        .as_deref()
        .map(RunFolder::check_vacant)
        .transpose()?;
    let config = Config {
        datasets: vec![args.dataset.clone()],
        problem: args.problem.clone(),
        submissions: args.submissions.clone(),
        only: args.only.clone(),
        languages: args.languages.clone(),
        sandbox: args.sandbox,
        limits: args.limits,
        no_sandbox: confinement == Confinement::None,
        ..Config::default()
    };
    let jobs = super::start_workers(args.jobs, console)?;
    let configs = config.by_problem()?;
    let (mut all, mut hunted) = (Vec::new(), String::new());
    for config in &configs {
        let name = config.problem.as_deref().filter(|_| configs.len() > 1);
        let name = name.map(|name| files::name_of(name.as_ref()));
        let mut job = Job {
            args: &args,
            config,
            out: (args.out.clone()).map(|out| name.map_or(out.clone(), |name| out.join(name))),
            folder: None,
            jobs,
            console,
        };
        let (jury, mut findings) = job.verify()?;
        if let Some(time) = args.hunt {
            let found = console.control(jobs, |it| jury.hunt(&findings, time.0, spec, it))?;
            let tables = job.tables(found)?;
            hunted += &tables;
            if args.add && !tables.is_empty() {
                PinnedCase::append(spec, &tables)?;
                job.say(format!("added to {}; verifying it again\n", spec.display()))?;
                findings = job.verify()?.1;
            }
        }
        all.push(findings);
    }

    let (status, conclusion) = if !all.iter().all(Findings::is_sound) {
        (Status::Rejected, "is not sound")
    } else if all.iter().any(|one| !one.unchecked.is_empty()) {
        (Status::NotDone, "could not be checked whole")
    } else if all.iter().any(|one| one.submissions.is_empty()) {
        (
            Status::Accepted,
            "is sound; with --submissions, verify also tries its strength",
        )
    } else {
        (Status::Accepted, "is sound")
    };
    if args.json {
        let mut json = verify::json(&all);
        if args.hunt.is_some() {
            json["hunted"] = hunted.into();
        }
        console.say(serde_json::to_string_pretty(&json)?)?;
    } else {
        console.say(format!("{} {conclusion}", args.dataset))?;
    }
    Ok(status)
}

impl Observer for Console {
    fn progress(&self, rows: u64, expected: u64) {
        self.count("grading", rows, expected);
    }
}

impl Job<'_> {
    /// Prints text for people, unless JSON is wanted.
    fn say(&self, text: String) -> Result<(), Error> {
        match self.args.json {
            true => Ok(()),
            false => self.console.say(text),
        }
    }

    /// A second time, only the new rows are made.
    fn verify(&mut self) -> Result<(Jury, Findings), Error> {
        let (console, jobs) = (self.console, self.jobs);
        let out = self.out.as_deref();
        let jury = console.control(jobs, |control| Jury::gather(self.config, out, control))?;
        if self.args.hunt.is_some() {
            jury.require_generator()?;
        }
        console.defer_interrupts();
        let mut graded = None;
        if !jury.grading.solvers.is_empty() {
            let folder = self
                .folder
                .take()
                .map_or_else(|| RunFolder::create(out), Ok)?;
            let folder = &*self.folder.insert(folder);
            let ledger = Runner::open(&jury.grading, folder, None, OnChange::Regrade)?;
            match console.control(jobs, |control| ledger.complete(control, console)) {
                // The findings name them.
                Ok(()) | Err(RunError::Unavailable(_)) => {}
                Err(error) => return Err(error.into()),
            }
            graded = Some((folder, report::write(folder, false, console)?));
        } else if self.args.hunt.is_some() {
            return Err("--hunt needs --submissions, to know what to catch".into());
        }
        let run = graded
            .as_ref()
            .map(|(folder, it)| (folder.path(), &it.standings));
        let findings = console.control(jobs, |control| jury.findings(run, control))?;
        if let Some((folder, _)) = graded {
            // The page leads with the findings, which needed the run's standings first.
            let json = verify::json(std::slice::from_ref(&findings));
            let path = folder.path().join(html::findings::FILE);
            files::write(&path, &serde_json::to_vec_pretty(&json)?)?;
            report::write(folder, false, console)?;
        }
        let page = run.map(|(path, _)| format!("page: {}\n", path.join("report.html").display()));
        self.say(verify::text(&findings) + &page.unwrap_or_default())?;
        Ok((jury, findings))
    }

    /// Prints what a hunt found, and gives the tables for it.
    fn tables(&self, Hunted { additions, missed }: Hunted) -> Result<String, Error> {
        for (name, tried) in &missed {
            self.say(format!(
                "nothing was found for {name} among {}\n",
                counted(*tried, "input")
            ))?;
        }
        if !additions.is_empty() {
            self.say(additions.clone())?;
        } else if missed.is_empty() {
            self.say("no wrong submission survives, so there is nothing to hunt\n".into())?;
        }
        Ok(additions)
    }
}
