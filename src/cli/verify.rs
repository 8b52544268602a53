//! `gradebench verify`

use std::path::PathBuf;
use std::sync::Mutex;

use super::{Console, Error, MOST_JOBS, Status};
use crate::dataset::CompareOptions;
use crate::executor::Confinement;
use crate::model::{Control, Time};
use crate::run::{Config, LimitFlags, Observer};
use crate::verify::{Audience, Request, Soundness, report};

/// Check that a dataset is valid, and that each of a jury's submissions earns what it should
#[derive(clap::Args)]
#[command(after_help = "\
A submission's folder says what is expected of it: accepted, wrong_answer, time_limit_exceeded,
run_time_error, rejected or partially_accepted. A package may say more.

Examples:
  gradebench verify package/
  gradebench verify contest/
  gradebench verify datasets/contest.toml --submissions examples/jury
  gradebench verify cases.toml --submissions jury/ --hunt 60s --add")]
pub(super) struct Args {
    /// A spec, a folder of tests, a package, or a folder of packages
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
    compare: CompareOptions,
    #[command(flatten)]
    limits: LimitFlags,
    /// Confine the submissions, as is the default
    #[arg(long, conflicts_with = "no_sandbox", help_heading = "Limits")]
    sandbox: bool,
}

struct Terminal<'a> {
    console: &'a Console,
    jobs: usize,
    /// Whether JSON takes the place of the text for people.
    json: bool,
    /// What progress is called. It names the problem, as a log may mix it with the findings.
    task: Mutex<String>,
}

pub(super) fn main(
    args: Args,
    confinement: Confinement,
    console: &Console,
) -> Result<Status, Error> {
    let config = Config {
        datasets: vec![args.dataset.clone()],
        problem: args.problem.clone(),
        submissions: args.submissions.clone(),
        only: args.only.clone(),
        languages: args.languages.clone(),
        sandbox: args.sandbox,
        comparing: args.compare,
        limits: args.limits,
        no_sandbox: confinement == Confinement::None,
        ..Config::default()
    };
    let request = Request {
        config,
        out: args.out,
        hunt: args.hunt.map(|time| time.0),
        add: args.add,
    };
    let terminal = Terminal {
        console,
        jobs: super::start_workers(args.jobs, console)?,
        json: args.json,
        task: Mutex::default(),
    };
    let mut hunted = String::new();
    let all = request
        .jobs()?
        .into_iter()
        .map(|job| job.run(&terminal, &mut hunted));
    let all = all.collect::<Result<Vec<_>, _>>()?;
    if args.json {
        let mut json = report::json(&all);
        if args.hunt.is_some() {
            json["hunted"] = hunted.into();
        }
        console.say(serde_json::to_string_pretty(&json)?)?;
    } else {
        console.say(report::conclusion(&args.dataset, &all))?;
    }
    Ok(match Soundness::of(&all) {
        Soundness::Sound => Status::Accepted,
        Soundness::Unchecked => Status::NotDone,
        Soundness::Unsound => Status::Rejected,
    })
}

impl Observer for Terminal<'_> {
    fn progress(&self, rows: u64, expected: u64) {
        self.console.count(&crate::lock(&self.task), rows, expected);
    }
}

impl Audience for Terminal<'_> {
    fn grading_starts(&self, problem: &str) {
        *crate::lock(&self.task) = format!("grading {problem}");
        self.console.defer_interrupts();
    }

    fn step<T>(&self, work: impl FnOnce(&Control<'_>) -> T) -> T {
        self.console.control(self.jobs, work)
    }

    fn say(&self, text: String) -> std::io::Result<()> {
        match self.json {
            true => Ok(()),
            false => self
                .console
                .say(text)
                .map_err(|error| std::io::Error::other(error.to_string())),
        }
    }
}
