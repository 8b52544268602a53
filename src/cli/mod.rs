//! The command line: arguments and printing, one file a command.

mod cache;
mod check;
mod compare;

mod console;
mod defaults;
mod export;
mod generate;
mod hand_back;
mod history;
mod init;
mod instance;

mod protocol;
mod report;
mod run;
mod show;
mod show_case;
mod solve;
mod stress;
mod tables;

mod validate;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::executor::{self, Confinement, MAX_JOBS as MOST_JOBS};
use console::Console;

/// Why a job could not be done. The library's errors are typed; here they are only printed.
type Error = Box<dyn std::error::Error + Send + Sync>;

/// How a command ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Accepted,
    /// The job was done, and something was not accepted, not valid or not solvable.
    Rejected,
    NotDone,
    Interrupted,
    /// The exit code that another judge expects.
    Foreign(u8),
}

impl Status {
    fn accepted_if(condition: bool) -> Self {
        if condition {
            Self::Accepted
        } else {
            Self::Rejected
        }
    }

    fn code(self) -> u8 {
        match self {
            Self::Accepted => 0,
            Self::Rejected => 1,
            Self::NotDone => 2,
            Self::Interrupted => 130,
            Self::Foreign(code) => code,
        }
    }
}

/// Generate datasets, run solvers in parallel, check every answer and report the scores.
#[derive(Parser)]
#[command(
    name = "gradebench",
    version,
    after_help = "\
Examples:
  gradebench run                                  solve and check the standard dataset
  gradebench run --problem cube --solver ./a.out  grade your own program
  gradebench gen jigsaw | gradebench solve jigsaw

Exit codes: 0, all accepted; 1, something was not; 2, the job could not be done; 130, interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Run submissions unconfined: they can then read and change all your files
    #[arg(long, global = true, help_heading = "Limits")]
    no_sandbox: bool,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    Gen(generate::Args),
    Solve(solve::Args),
    Check(check::Args),
    Validate(validate::Args),
    Verify(verify::Args),
    Export(export::Args),
    Report(report::Args),
    Compare(compare::Args),
    History(history::Args),
    Show(show::Args),
    Stress(stress::Args),
    Tables(tables::Args),
    Cache(cache::Args),
    Init(init::Args),
    /// Print a shell's completion script
    #[command(after_help = "\
Example:
  gradebench completions bash > ~/.local/share/bash-completion/completions/gradebench")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the `gradebench` command with this process's arguments.
///
/// It must be all that a program's `main` does: solvers are started through
/// further copies of the running executable.
pub fn main() -> ExitCode {
    crate::process::serve_if_launcher();
    let console = Console::default();
    let Cli {
        command,
        no_sandbox,
    } = match parse().map_err(|error| error.downcast::<clap::Error>()) {
        Ok(cli) => cli,
        Err(Ok(error)) if error.use_stderr() && protocol::is_testlib(&crate::command_line()) => {
            return protocol::testlib_failure(error, &console).code().into();
        }
        Err(Ok(error)) => error.exit(),
        Err(Err(error)) => {
            console.error(error);
            return Status::NotDone.code().into();
        }
    };
    let confinement = Confinement::from_flags(false, no_sandbox);
    let outcome = console
        .catch_interrupts()
        .map_err(Error::from)
        .and_then(|()| match command {
            Command::Run(args) => run::main(*args, &console),
            Command::Gen(args) => generate::main(args, confinement, &console),
            Command::Solve(args) => solve::main(args, confinement, &console),
            Command::Check(args) => check::main(args, confinement, &console),
            Command::Validate(args) => validate::main(args, confinement, &console),
            Command::Verify(args) => verify::main(args, confinement, &console),
            Command::Export(args) => export::main(args, confinement, &console),
            Command::Report(args) => report::main(args, &console),
            Command::Compare(args) => compare::main(args, &console),
            Command::History(args) => history::main(args, &console),
            Command::Show(args) => show::main(args, confinement, &console),
            Command::Stress(args) => stress::main(args, confinement, &console),
            Command::Cache(args) => cache::main(args, &console),
            Command::Tables(args) => tables::main(args, &console),
            Command::Init(args) => init::main(args, &console),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "gradebench", &mut script);
                console.write(&script).map(|()| Status::Accepted)
            }
        });
    console.clear();
    let status = match outcome {
        _ if console.is_interrupted() => Status::Interrupted,
        Ok(status) => status,
        Err(error) => {
            console.error(error);
            Status::NotDone
        }
    };
    status.code().into()
}

/// This process's arguments; for `run`, over the defaults in `gradebench.toml`.
fn parse() -> Result<Cli, Error> {
    let mut matches = Cli::command().try_get_matches()?;
    let given = matches.subcommand_matches("run");
    if let Some(given) = given.filter(|run| !run.get_flag("no_defaults") && defaults::exist()) {
        let mut cli = Cli::command();
        if let Some(run) = cli.find_subcommand_mut("run") {
            *run = defaults::apply(run.clone(), given)?;
        }
        matches = cli.try_get_matches()?;
    }
    Ok(Cli::from_arg_matches(&matches)?)
}

/// The command line that runs this program again with `args`.
fn again<'a>(args: impl IntoIterator<Item = &'a str>) -> String {
    let program = crate::command_line().into_iter().take(1);
    crate::plain::shell_command(program.chain(args.into_iter().map(String::from)))
}

/// The command line that runs `config`.
fn run_again(config: &crate::run::Config) -> Option<String> {
    let config = crate::run::Config {
        no_defaults: config.no_defaults || defaults::exist(),
        ..config.clone()
    };
    config.command(crate::command_line().first()?)
}

/// Sets how many workers there are, and returns it.
fn start_workers(jobs: Option<u16>, console: &Console) -> Result<usize, Error> {
    let cores = crate::cores();
    let jobs = jobs.map_or(cores, usize::from);
    if jobs > cores {
        let cores = crate::plain::counted(cores as u64, "core");
        console.warn(format!(
            "{jobs} jobs on {cores}: solvers will slow each other, so times will be less fair"
        ));
    }
    executor::workers(jobs).build_global()?;
    Ok(jobs)
}

#[test]
fn the_arguments_are_consistent() {
    Cli::command().debug_assert();
}
