//! `gradebench export`

use std::path::PathBuf;

use super::{Console, Error, MOST_JOBS, Status, again};
use crate::dataset::{CompareOptions, Opener};
use crate::executor::Confinement;
use crate::export::Options;
use crate::formats::Registry;
use crate::plain::counted;

/// Write a problem and its cases as a package for another judge
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench export tour/cases.toml --format kattis --out package
  gradebench export polygon.zip --format kattis-2025-09 --out package
  gradebench export smoke --problem stamps --format kattis --out stamps.zip")]
pub(super) struct Args {
    /// smoke, standard, hard, a spec, a folder of tests, or a package of any format
    dataset: String,
    #[command(flatten)]
    options: Options,
    /// Take only this problem's cases, or say what plain files are for
    #[arg(long, short)]
    problem: Option<String>,
    /// How many cases to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_JOBS))]
    jobs: Option<u16>,
    /// A table that adds to the languages of submissions
    #[arg(long, value_name = "FILE")]
    languages: Option<PathBuf>,
    #[command(flatten)]
    compare: CompareOptions,
}

pub(super) fn main(
    args: Args,
    confinement: Confinement,
    console: &Console,
) -> Result<Status, Error> {
    // Opening a package may already need the workers.
    let jobs = super::start_workers(args.jobs, console)?;
    let mut opener = Opener::new(
        args.problem.as_deref(),
        Registry::new(args.languages.as_deref(), confinement)?,
    )?;
    opener.compare = args.compare;
    let dataset = opener.open(&args.dataset)?;
    let plan = opener.plan(vec![dataset])?;
    for warning in plan.warnings() {
        console.warn(warning);
    }
    console.defer_interrupts();
    let submissions = console.control(jobs, |control| {
        crate::export::export(&plan, &mut opener, &args.options, control)
    })?;
    let out = args.options.out.to_string_lossy();
    console.note(format!(
        "wrote {} and {} to {out}; grade them with: {}",
        counted(plan.len(), "case"),
        counted(submissions as u64, "submission"),
        again(["verify", &out])
    ));
    Ok(Status::Accepted)
}
