//! `gradebench stress`

use std::io;
use std::path::{Path, PathBuf};

use super::instance::{self, PROBLEM_HELP};
use super::limits::LimitArgs;
use super::{Console, Error, MOST_JOBS, Status, run_again};
use crate::files;
use crate::model::{LimitChoices, Time, Verdict};
use crate::plain::{self, counted};
use crate::run::stress::{Stress, StressInput};
use crate::run::{Config, Solver};

/// An input with more lines than this is saved, but not printed.
const MOST_LINES_SHOWN: usize = 20;

/// Look for a small input that a solver fails
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench stress jigsaw --solver ./a.out --out found
  gradebench stress stamps order=freeze --solver 'python3 greedy.py' --out found --for 1min")]
pub(super) struct Args {
    #[arg(help = PROBLEM_HELP)]
    problem: String,
    /// Generator parameters to hold fixed
    #[arg(value_name = "KEY=VALUE")]
    params: Vec<String>,
    /// The solver, as for run
    #[arg(long, short, value_name = "[NAME=]COMMAND")]
    solver: String,
    /// Where to save the input, as input.in; an earlier one is renamed
    #[arg(long, short, value_name = "DIR", default_value = "stress")]
    out: PathBuf,
    /// How long to look
    #[arg(long = "for", value_name = "TIME", default_value = "10s")]
    span: Time,
    /// Another seed tries other inputs
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// How many inputs to try at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_JOBS))]
    jobs: Option<u16>,
    #[command(flatten)]
    limits: LimitArgs,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let problem = instance::open_problem(&args.problem)?;
    let stress = Stress {
        problem: &problem,
        solver: &Solver::parse(&args.solver)?,
        fixed: &instance::params(&args.params)?,
        limits: LimitChoices::from(args.limits).over(problem.limits),
        seed: args.seed,
        time: args.span.0,
    };
    let findings = console.control(super::start_workers(args.jobs, console)?, |control| {
        stress.search(control, &|tried| {
            control.working(format!("tried {}", counted(tried, "input")));
        })
    })?;

    let (tried, reason) = (counted(findings.tried, "input"), &findings.skip_reason);
    if findings.tried == 0 {
        return Err(format!("no input could be judged: {reason}").into());
    }
    if findings.skipped > 0 {
        console.warn(format!(
            "{} could not be judged, the last for this: {reason}",
            counted(findings.skipped, "input")
        ));
    }
    let Some(failure) = findings.failure else {
        let (time, bytes) = (args.span, findings.largest);
        console.say(format!(
            "no failure in {time}: tried {tried}, of up to {bytes} bytes"
        ))?;
        return Ok(Status::Accepted);
    };

    let input = save(&failure, &args.out)?.display().to_string();
    match &failure.picture {
        Some(picture) => console.write(picture.terminal(console::colors_enabled()).as_bytes())?,
        None if failure.input.split(|&byte| byte == b'\n').count() <= MOST_LINES_SHOWN => {
            console.say(String::from_utf8_lossy(&failure.input).trim_end())?;
        }
        None => {}
    }
    let params = Vec::from_iter(
        failure
            .params
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("{name}={value}")),
    );
    let repeat = Config {
        datasets: vec![input.clone()],
        problem: Some(args.problem),
        solvers: vec![args.solver],
        ..Config::default()
    };
    let mut cause = plain::brief(&failure.judgement.to_string(), 500);
    if failure.judgement.verdict == Verdict::RuntimeError {
        cause += &plain::quoted(&failure.trace.stderr);
    }
    console.say(format!(
        "\n{cause}\nthe smallest failure among {tried} is {input} ({} --seed {})\n  repeat it: {}",
        params.join(" "),
        failure.seed,
        run_again(&repeat.with_limits(args.limits.into())).unwrap_or_default(),
    ))?;
    Ok(Status::Rejected)
}

/// Saves the failure and returns its input's path. Earlier inputs stay, as a dataset of past faults.
fn save(failure: &StressInput, folder: &Path) -> io::Result<PathBuf> {
    let input = folder.join("input.in");
    if input.exists() && files::read(&input)? != failure.input {
        let mut names = (1..).map(|number| folder.join(format!("input-{number}.in")));
        let free = names.find(|name| !name.exists()).unwrap_or_default();
        fs_err::rename(&input, &free)?;
    }
    files::write(&input, &failure.input)?;
    // Not `input.out`, which would pass for the reference answer.
    files::write(
        &folder.join("output.out"),
        failure.trace.output.as_deref().unwrap_or_default(),
    )?;
    files::write(&folder.join("output.err"), &failure.trace.stderr)?;
    if let Some(log) = &failure.trace.log {
        files::write(&folder.join("output.log"), log)?;
    }
    Ok(input)
}
