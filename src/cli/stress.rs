//! `gradebench stress`

use std::io;
use std::path::{Path, PathBuf};

use super::instance::{self, problem_help};
use super::{Console, Error, MOST_JOBS, Status, run_again};
use crate::executor::{Confinement, Executor};
use crate::files;
use crate::model::{LimitChoices, Time, Verdict};
use crate::plain::{self, counted};
use crate::run::LimitFlags;
use crate::run::{Config, Solver};
use crate::verify::search::{Stress, StressInput};

/// An input with more lines than this is saved, but not printed.
const MOST_LINES_SHOWN: usize = 20;

/// Look for a small input that a solver fails, or for the one that takes it longest
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench stress jigsaw --solver ./a.out --out found
  gradebench stress stamps order=freeze --solver 'python3 greedy.py' --out found --for 1min
  gradebench stress jigsaw --solver ./a.out --slowest")]
pub(super) struct Args {
    #[arg(help = problem_help())]
    problem: String,
    /// Generator parameters to hold fixed
    #[arg(value_name = "KEY=VALUE")]
    params: Vec<String>,
    /// The solver, as for run
    #[arg(long, short, value_name = "[NAME=]COMMAND")]
    solver: String,
    /// Look for the input that takes longest, until one is over the time limit
    #[arg(long)]
    slowest: bool,
    /// Where to save the input, as input.in, and the output; files in the way are renamed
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
    limits: LimitFlags,
}

pub(super) fn main(
    args: Args,
    confinement: Confinement,
    console: &Console,
) -> Result<Status, Error> {
    let problem = instance::open_problem(&args.problem, confinement)?;
    let stress = Stress {
        problem: &problem,
        executor: &Executor::new(confinement),
        solver: &Solver::parse(&args.solver)?,
        fixed: &instance::params(&args.params)?,
        limits: LimitChoices::from(args.limits).over(problem.limits),
        seed: args.seed,
        time: args.span.0,
    };
    let findings = console.control(super::start_workers(args.jobs, console)?, |control| {
        let progress = |tried| control.working(format!("tried {}", counted(tried, "input")));
        match args.slowest {
            true => stress.slowest(control, &progress),
            false => stress.search(control, &progress),
        }
    })?;

    let (tried, reason) = (counted(findings.tried, "input"), &findings.skip_reason);
    if findings.tried == 0 {
        let reason = if reason.is_empty() {
            "none was valid"
        } else {
            reason
        };
        return Err(format!("no input could be judged: {reason}").into());
    }
    if findings.skipped > 0 {
        console.warn(format!(
            "{} could not be judged, the last for this: {reason}",
            counted(findings.skipped, "input")
        ));
    }
    let Some(found) = findings.found else {
        let (time, bytes) = (args.span, findings.largest);
        console.say(format!(
            "no failure in {time}: tried {tried}, of up to {bytes} bytes"
        ))?;
        return Ok(Status::Accepted);
    };

    let input = save(&found, &args.out, console)?.display().to_string();
    match &found.picture {
        _ if args.slowest => {}
        Some(picture) => console.write(picture.terminal(console::colors_enabled()).as_bytes())?,
        None if found.input.split(|&byte| byte == b'\n').count() <= MOST_LINES_SHOWN => {
            console.say(String::from_utf8_lossy(&found.input).trim_end())?;
        }
        None => {}
    }
    let params = Vec::from_iter(
        found
            .params
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("{name}={value}")),
    );
    let repeat = Config {
        datasets: vec![input.clone()],
        problem: Some(args.problem),
        solvers: vec![args.solver],
        limits: args.limits,
        ..Config::default()
    };
    let mut cause = plain::brief(&found.judgement.to_string(), 500);
    if found.judgement.verdict == Verdict::RuntimeError {
        cause += &plain::quoted(&found.trace.stderr);
    }
    let (headline, what) = match found.trace.cpu.filter(|_| args.slowest) {
        Some(cpu) => (format!("{} ms, {cause}", cpu.as_millis()), "slowest"),
        None => (format!("\n{cause}"), "smallest failure"),
    };
    console.say(format!(
        "{headline}\nthe {what} among {tried} is {input} ({} --seed {})\n  repeat it: {}",
        params.join(" "),
        found.seed,
        run_again(&repeat).unwrap_or_default(),
    ))?;
    Ok(Status::accepted_if(found.judgement.is_accepted()))
}

/// Saves what was found, and returns its input's path. Earlier inputs stay, as a dataset of past faults.
fn save(found: &StressInput, folder: &Path, console: &Console) -> io::Result<PathBuf> {
    let rename = |from: &Path, to: &Path| {
        fs_err::rename(from, to)?;
        console.note(format!(
            "renamed the earlier {} to {}",
            from.display(),
            files::name_of(to)
        ));
        io::Result::Ok(())
    };
    let is_free = |path: &PathBuf| path.symlink_metadata().is_err();
    let holds = |path: &Path, content: &[u8]| {
        path.is_file() && files::read(path).is_ok_and(|it| it == content)
    };
    let input = folder.join("input.in");
    if !holds(&input, &found.input) {
        // An earlier input's answer and attachments go with it, or they would pass for the new one's.
        let set = |stem: &str| {
            ["in", "ans", "out", "args", "files"].map(|it| folder.join(format!("{stem}.{it}")))
        };
        let mut sets = (1..).map(|number| set(&format!("input-{number}")));
        let free = sets.find(|set| set.iter().all(is_free)).unwrap_or_default();
        for (from, to) in set("input")
            .iter()
            .zip(free)
            .filter(|(from, _)| !is_free(from))
        {
            rename(from, &to)?;
        }
        files::write(&input, &found.input)?;
    }
    let trace = &found.trace;
    // Not `input.out`, which would pass for the reference answer.
    let outputs = [
        (
            "output.out",
            Some(trace.output.as_deref().unwrap_or_default()),
        ),
        ("output.err", Some(&trace.stderr[..])),
        ("output.log", trace.log.as_deref()),
    ];
    for (name, content) in outputs {
        let path = folder.join(name);
        let Some(content) = content.filter(|content| !holds(&path, content)) else {
            continue;
        };
        if !is_free(&path) {
            // Named as `cp --backup` would, which a dataset passes over.
            let mut backups = (1..).map(|number| folder.join(format!("{name}.~{number}~")));
            rename(&path, &backups.find(is_free).unwrap_or_default())?;
        }
        files::write(&path, content)?;
    }
    Ok(input)
}
