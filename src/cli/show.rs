//! `gradebench show`

use std::path::PathBuf;

use super::{Console, Error, Status, instance, show_case};
use crate::executor::Confinement;
use crate::files;
use crate::problem::{Input, ProblemError};

/// Draw an input and what an answer makes of it, or show one case of a run
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench gen cube scramble=3 | gradebench show cube
  gradebench show jigsaw board.in board.out
  gradebench show stamps case.in case.out --out case.svg
  gradebench show reports/latest 0061

A large board is cut to a window round the fault. The exit code is 1 if the answer is not accepted.")]
pub(super) struct Args {
    /// jigsaw, stamps or cube; or a run, as RUN, RUN:SOLVER or best
    #[arg(value_name = "PROBLEM|RUN")]
    problem: String,
    /// The input file, or - for standard input; for a run, a case's name
    #[arg(value_name = "INPUT|CASE", default_value = "-")]
    input: PathBuf,
    /// An answer's file, or - for standard input
    output: Option<PathBuf>,
    /// Write the picture to this file instead of the terminal
    #[arg(long, value_name = "FILE.svg")]
    out: Option<PathBuf>,
}

pub(super) fn main(
    args: Args,
    confinement: Confinement,
    console: &Console,
) -> Result<Status, Error> {
    if show_case::is_run(&args.problem) {
        if instance::is_stdin(&args.input) || args.output.is_some() || args.out.is_some() {
            return Err("for a run, give only a case's name: show RUN CASE".into());
        }
        return show_case::main(&args.problem, &args.input.to_string_lossy(), console);
    }
    // This also keeps a slip of the hand from replacing an input or an answer.
    if let Some(path) = args
        .out
        .as_ref()
        .filter(|path| !files::has_extension(path, "svg"))
    {
        return Err(format!(
            "--out writes SVG, so its name must end in .svg: {}",
            path.display()
        )
        .into());
    }
    if instance::is_stdin(&args.input) && args.output.as_deref().is_some_and(instance::is_stdin) {
        return Err("only one of the two files can be standard input".into());
    }
    let problem = instance::open_problem(&args.problem, confinement)?;
    let instance = instance::load(&problem, &args.input, Input::default())?;
    let output = args
        .output
        .as_deref()
        .map(|path| instance::open(path)?.read_all())
        .transpose()?;

    let picture = instance
        .picture(output.as_deref())
        .ok_or("only the built-in problems have pictures")?;
    match &args.out {
        Some(path) => files::write(path, picture.svg().as_bytes())?,
        None => console.write(picture.terminal(console::colors_enabled()).as_bytes())?,
    }

    // An impossible input is drawn too: that is how a mistyped sticker is found.
    let judged = instance
        .validate()
        .and_then(|()| output.map(|output| instance.check(&output)).transpose());
    let Some(judgement) = judged.transpose() else {
        return Ok(Status::Accepted);
    };
    let judgement = judgement.or_else(ProblemError::into_judgement)?;
    console.say(&judgement)?;
    Ok(Status::accepted_if(judgement.is_accepted()))
}
