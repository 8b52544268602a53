//! `gradebench validate`

use std::path::{Path, PathBuf};

use super::{Console, Error, Status, instance, protocol};
use crate::dataset::{Opener, Plan};
use crate::executor::Confinement;
use crate::formats::Registry;
use crate::problem::{Input, Problem, ProblemError};
use crate::{archive, files};

/// Say whether inputs are well formed and possible
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench validate cube typed-by-hand.txt
  gradebench validate jigsaw --strict exam/
  gradebench validate cases.toml
  gradebench validate jigsaw --strict --protocol kattis < INPUT")]
pub(super) struct Args {
    /// A problem (jigsaw, stamps, cube, or a folder), or a dataset that names its own
    #[arg(value_name = "PROBLEM|DATASET")]
    subject: String,
    /// Input files, folders or specs, or - for standard input [default: -]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Also require the contest's bounds and exact layout
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    judge: protocol::Options,
}

pub(super) fn main(
    mut args: Args,
    confinement: Confinement,
    console: &Console,
) -> Result<Status, Error> {
    let subject = Path::new(&args.subject);
    let is_problem = Registry::new(None, confinement)?
        .builtin(&args.subject)
        .is_some()
        || Registry::is_problem(subject)
        || archive::is_archive(subject);
    let mut tally = Tally {
        console,
        all_valid: true,
        all_judged: true,
    };
    if !is_problem && args.inputs.is_empty() && args.judge.protocol.is_none() {
        tally.dataset(
            &mut Opener::new(None, Registry::new(None, confinement)?)?,
            &args.subject,
            args.strict,
        )?;
        return Ok(tally.status());
    }
    if args.inputs.is_empty() {
        args.inputs.push("-".into());
    }
    if args.judge.protocol.is_some() {
        let validated = instance::open_problem(&args.subject, confinement).and_then(|problem| {
            args.inputs
                .iter()
                .try_for_each(|path| validate_file(&problem, path, args.strict))
        });
        return Ok(protocol::validation(&args.judge, validated, console));
    }
    let mut opener = Opener::new(Some(&args.subject), Registry::new(None, confinement)?)?;
    let problem = opener.registry.open(&args.subject, Path::new(""))?;
    problem
        .warnings
        .iter()
        .for_each(|warning| console.warn(warning));
    for path in &args.inputs {
        match path.is_dir() || files::has_extension(path, "toml") {
            true => tally.dataset(&mut opener, &path.to_string_lossy(), args.strict)?,
            false => tally.add(
                instance::label(path),
                validate_file(&problem, path, args.strict),
            )?,
        }
    }
    Ok(tally.status())
}

fn validate_file(problem: &Problem, path: &Path, strict: bool) -> Result<(), ProblemError> {
    let instance = instance::load(
        problem,
        path,
        Input {
            strict,
            ..Input::default()
        },
    )?;
    instance
        .validate()
        .map_err(|error| instance::name_file(error, path))?;
    require_checked(problem)
}

fn require_checked(problem: &Problem) -> Result<(), ProblemError> {
    problem.unchecked().map_or(Ok(()), |cause| {
        Err(ProblemError::Unsupported(format!("not checked: {cause}")))
    })
}

struct Tally<'a> {
    console: &'a Console,
    all_valid: bool,
    all_judged: bool,
}

impl Tally<'_> {
    fn dataset(&mut self, opener: &mut Opener, name: &str, strict: bool) -> Result<(), Error> {
        let plan = Plan::new(vec![opener.open(name)?])?;
        plan.warnings()
            .iter()
            .for_each(|warning| self.console.warn(warning));
        for planned in (0..plan.len()).map(|position| plan.case(position)) {
            let (series, case) = (planned.series, &planned.case);
            let label = case.input.as_deref().unwrap_or(case.name.as_ref());
            let input = Input {
                strict,
                settings: Some(series.settings(case).clone()),
                ..Input::default()
            };
            let validated = series
                .bytes(case)
                .and_then(|bytes| series.problem.load(bytes, input)?.validate());
            let validated = validated.map_err(|error| instance::name_file(error, label));
            self.add(
                label,
                validated.and_then(|()| require_checked(&series.problem)),
            )?;
        }
        Ok(())
    }

    fn add(&mut self, name: &Path, validated: Result<(), ProblemError>) -> Result<(), Error> {
        let name = name.display();
        self.all_valid &= validated.is_ok();
        match validated {
            Ok(()) => self.console.say(format!("{name}: valid")),
            Err(error @ ProblemError::Malformed(_)) => self.console.say(error),
            Err(error @ ProblemError::Impossible(_)) => {
                self.console.say(format!("{name}: {error}"))
            }
            Err(error) => {
                self.console.error(format!("{name}: {error}"));
                self.all_judged = false;
                Ok(())
            }
        }
    }

    fn status(&self) -> Status {
        if self.all_judged {
            Status::accepted_if(self.all_valid)
        } else {
            Status::NotDone
        }
    }
}
