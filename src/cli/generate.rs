//! `gradebench gen`

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Console, Error, Status, again, instance};
use crate::dataset::{
    self, Dataset, DatasetError, MAX_CASES, Opener, Plan, SEED_BOUND, Series, Written,
};
use crate::executor::Confinement;
use crate::formats::Registry;
use crate::plain::{self, counted};
use crate::problem::catalogue;

const DEFAULT_SEED: u64 = 1;

/// Print one generated input, or write a dataset as a folder
#[derive(clap::Args)]
#[command(after_help = help())]
pub(super) struct Args {
    /// A problem's name or folder, or a dataset (smoke, standard, hard, or a spec)
    #[arg(value_name = "PROBLEM|DATASET")]
    subject: String,
    /// The generator's parameters
    #[arg(value_name = "KEY=VALUE")]
    params: Vec<String>,
    /// The input's seed or, with --out, the dataset's [default: 1]
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(..SEED_BOUND))]
    seed: Option<u64>,
    /// How many cases to write [default: 1]
    #[arg(long, value_name = "N", requires = "out", value_parser = clap::value_parser!(u64).range(1..=MAX_CASES))]
    count: Option<u64>,
    /// Write a dataset folder here, or refresh one that gen wrote
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Add a checked answer, CASE.ans, to each case
    #[arg(long, requires = "out")]
    with_answers: bool,
    /// Take only this problem's cases of a dataset
    #[arg(long, short)]
    problem: Option<String>,
}

fn help() -> String {
    format!(
        "Parameters:\n{}\n\
         Examples:\n  \
         gradebench gen jigsaw rows=6 cols=8 letters=5 --seed 42\n  \
         gradebench gen stamps n=50 --count 100 --out exam --with-answers\n  \
         gradebench gen standard --out cases\n  \
         gradebench gen package/ --out data",
        catalogue::parameter_help()
    )
}

pub(super) fn main(
    args: Args,
    confinement: Confinement,
    console: &Console,
) -> Result<Status, Error> {
    let mut opener = Opener::new(args.problem.as_deref(), Registry::new(None, confinement)?)?;
    let (registry, here) = (&mut opener.registry, Path::new(""));
    let params = instance::params(&args.params)?;
    let seed = args.seed.unwrap_or(DEFAULT_SEED);
    // Opening a package may generate its data.
    let jobs = super::start_workers(None, console)?;
    let dataset = if registry.builtin(&args.subject).is_some()
        || Registry::is_problem(args.subject.as_ref())
    {
        let problem = registry.open(&args.subject, here)?;
        if let Some(package) = problem
            .package
            .as_ref()
            .filter(|it| !it.generated.is_empty())
        {
            if !params.is_empty() || args.seed.is_some() || args.count.is_some() {
                return Err("a package has its own commands and seeds; change them in it".into());
            }
            problem
                .warnings
                .iter()
                .for_each(|warning| console.warn(warning));
            let cases = package.cases.len() as u64;
            match &args.out {
                Some(out) => report(
                    &dataset::write_package(&problem, package, out)?,
                    cases,
                    &out.to_string_lossy(),
                    &args.subject,
                    console,
                ),
                None => console.note(format!(
                    "{} in the cache; --out DIR writes them to a folder",
                    counted(cases, "case")
                )),
            }
            return Ok(Status::Accepted);
        }
        if args.out.is_none() {
            let resolved = problem.generator()?.resolve(&params)?;
            resolved
                .warning
                .into_iter()
                .for_each(|warning| console.warn(warning));
            console.write(&problem.generator()?.generate(&resolved.params, seed)?)?;
            return Ok(Status::Accepted);
        }
        let name = problem.name().to_owned();
        Dataset::of(
            &name,
            Series::generated(problem, seed, &name, &params, args.count.unwrap_or(1))?,
        )
    } else {
        let dataset = match opener.open(&args.subject) {
            Err(error @ DatasetError::Unknown(_)) => {
                let as_problem = opener.registry.open(&args.subject, here).err();
                return Err(format!(
                    "{}\n{error}",
                    as_problem
                        .map(|error| error.to_string())
                        .unwrap_or_default()
                )
                .into());
            }
            opened => opened?,
        };
        if !params.is_empty() || args.seed.is_some() || args.count.is_some() {
            return Err(
                "a dataset has its own parameters, seed and count; change them in its spec".into(),
            );
        }
        dataset
    };

    let folder = args
        .out
        .ok_or("a dataset is written to a folder: add --out DIR")?;
    let plan = Plan::new(vec![dataset])?;
    plan.warnings()
        .iter()
        .for_each(|warning| console.warn(warning));
    console.defer_interrupts();
    let (written, cases) = (AtomicU64::new(0), plan.len());
    let case_done = || {
        console.count(
            "writing",
            written.fetch_add(1, Ordering::Relaxed) + 1,
            cases,
        )
    };
    let written = console.control(jobs, |control| {
        dataset::write_folder(&plan, &folder, args.with_answers, control, &case_done)
    })?;
    let folder = folder.to_string_lossy();
    report(&written, cases, &folder, &folder, console);
    Ok(Status::Accepted)
}

/// `dataset` is what `run` takes to grade them.
fn report(written: &Written, cases: u64, folder: &str, dataset: &str, console: &Console) {
    if !written.duplicates.is_empty() {
        let sets = Vec::from_iter(
            written
                .duplicates
                .iter()
                .map(|names| plain::some_of(names).replace(", ", " = ")),
        );
        console.warn(format!("duplicate inputs: {}", plain::some_of(&sets)));
    }
    if !written.changes.edited.is_empty() {
        let names = plain::some_of(&written.changes.edited);
        console.warn(format!("kept as they were edited: {names}"));
    }
    let (cases, next) = (counted(cases, "case"), again(["run", dataset]));
    let done = match written.changes.refreshed {
        true => format!(
            "refreshed {cases} in {folder}: {} written, {} removed",
            counted(written.changes.written, "file"),
            written.changes.removed
        ),
        false => format!("wrote {cases} to {folder}"),
    };
    console.note(format!("{done}; grade them with: {next}"));
}
