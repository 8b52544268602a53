//! A batch grading and scoring harness.
//!
//! Write a [`Problem`], choose its cases with a [`Dataset`], and have a [`Runner`] try functions
//! and programs on them in parallel:
//!
//! ```
//! use gradebench::{Dataset, Judgement, Problem, Runner};
//!
//! let reverse = Problem::builder("reverse")
//!     .generator(|seed, _| format!("{}\n", 100 + seed))
//!     .checker(|input, output| match output.trim().chars().eq(input.trim().chars().rev()) {
//!         true => Judgement::accepted(1.0),
//!         false => Judgement::wrong("not the input backwards"),
//!     })
//!     .build()?;
//!
//! let results = Runner::new(Dataset::seeds(&reverse, 0..100))
//!     .function("right", |input| input.chars().rev().collect())
//!     .command("palindromes only", "cat")
//!     .run()?;
//!
//! let [first, second] = results.leaderboard() else { unreachable!() };
//! assert_eq!((first.accepted, second.accepted), (100, 10));
//! # Ok::<(), gradebench::Error>(())
//! ```
//!
//! [`main_with`] gives your own binary the whole command line, with your problems beside the
//! built-in ones. The rules, generators and solvers of those can also be used on their own:
//!
//! ```
//! use gradebench::checkers::jigsaw::{Puzzle, write_answer};
//! use gradebench::checkers::{Instance, Verdict};
//! use gradebench::generators::jigsaw::JigsawGenerator;
//! use gradebench::generators::{Generator, Params};
//! use gradebench::solvers::{Control, jigsaw};
//!
//! let input = JigsawGenerator::new(&Params::new())?.generate(7);
//! let puzzle = Puzzle::parse(&input)?;
//! let answer = write_answer(&jigsaw::solve(&puzzle, &Control::default())?);
//! assert_eq!(puzzle.check(&answer).verdict, Verdict::Accepted);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod archive;
mod cache;
mod cli;
mod course;
mod dataset;
mod executor;
mod export;
mod files;
mod formats;
mod grade;
mod model;
pub mod picture;
mod plain;
mod problem;
mod process;
mod report;
mod results;
mod run;
mod score;
mod slurm;
mod submission;
mod table;
mod template;
mod toml_file;
mod tune;
mod verify;

pub use api::{Dataset, Error, Results, Row, Runner, Standing};
pub use cli::main;
pub use gradebench_checkers as checkers;
pub use gradebench_generators as generators;
pub use gradebench_solvers as solvers;

pub use checkers::{Judgement, Measures, Verdict};
pub use generators::Params;
pub use problem::{
    DefinitionError, Flag, Flags, ParamValues, Problem, ProblemBuilder, ReferenceSolver,
    SolveError, Standalone,
};
pub use solvers::Control;

/// Runs the `gradebench` command with this process's arguments, and with `problems` known by name
/// beside the built-in ones. Return its result from your `main`.
pub fn main_with(
    problems: impl IntoIterator<Item = std::sync::Arc<Problem>>,
) -> std::process::ExitCode {
    match problem::catalogue::add(problems.into_iter().collect()) {
        Ok(()) => main(),
        Err(error) => {
            eprintln!("error: {error}");
            std::process::ExitCode::from(2)
        }
    }
}

/// How many cores this process may use.
fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The data behind a lock stays sound even if a thread has panicked, and that panic is passed on.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn command_line() -> Vec<String> {
    std::env::args_os()
        .map(|word| word.to_string_lossy().into_owned())
        .collect()
}

/// Settings for a property test that tries the same inputs every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 128,
        ..Default::default()
    }
}
