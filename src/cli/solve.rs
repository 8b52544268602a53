//! `gradebench solve`

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use super::instance::{self, problem_help};
use super::{Console, Error, Status};
use crate::executor::Confinement;
use crate::model::Control;
use crate::problem::{Flag, Flags, Input, ProblemError, Reference};

/// Print the built-in solver's answer to one input
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench solve cube scrambled.in --effort 1000
  gradebench solve cube scrambled.in --optimal
  gradebench solve stamps --method 2sat < boards.in
  gradebench solve jigsaw board.in --count --time-limit 1min")]
pub(super) struct Args {
    #[arg(help = problem_help())]
    problem: String,
    /// The input file, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    #[command(flatten)]
    flags: Flags,
    /// How many cores one hard input may take [default: all]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=super::MOST_JOBS))]
    jobs: Option<u16>,
}

/// Each built-in problem declares its own flags.
impl clap::Args for Flags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(Flag::all().into_iter().map(|(flag, _)| {
            let arg = clap::Arg::new(flag.name).long(flag.name).help(flag.help);
            match flag.value {
                Some(name) => arg.value_name(name),
                None => (arg.action(clap::ArgAction::Set).num_args(0)).default_missing_value(""),
            }
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Flags {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        let given = Flag::all().into_iter().filter_map(|(flag, _)| {
            Some((flag.name, matches.get_one::<String>(flag.name)?.clone()))
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

pub(super) fn main(
    args: Args,
    confinement: Confinement,
    console: &Console,
) -> Result<Status, Error> {
    let (problem, flags) = (
        instance::open_problem(&args.problem, confinement)?,
        &args.flags,
    );
    flags.check(&[&problem])?;
    let (reference, limit) = (problem.reference()?, flags.time_limit()?);
    let instance = instance::load(&problem, &args.input, Input::default())?;
    let solved = console.control(
        args.jobs.map_or_else(crate::cores, usize::from),
        |control| {
            // An impossible input is refused before anything is built for it.
            if !matches!(reference, Reference::InProcess(solver) if !solver.has_tables()) {
                instance.validate()?;
                reference.prepare(flags, control)?;
            }
            let start = Instant::now();
            let control = Control {
                stop: &|| limit.is_some_and(|limit| start.elapsed() >= limit.0),
                ..*control
            };
            let mut stdout = console.stdout();
            reference.solve(&instance, flags, &control, &mut stdout)?;
            stdout.flush().map_err(ProblemError::Output)
        },
    );
    match solved.map_err(|error| instance::name_file(error, &args.input)) {
        Ok(()) => Ok(Status::Accepted),
        Err(error @ (ProblemError::Impossible(_) | ProblemError::Stopped)) => {
            console.note(format!(
                "{}: {error}",
                instance::label(&args.input).display()
            ));
            Ok(Status::Rejected)
        }
        Err(error) => Err(error.into()),
    }
}
