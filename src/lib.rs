//! A batch grading and scoring harness.
//!
//! A case flows one way: dataset, solver, checker, result, reports. The harness
//! is driven through its command line, [`main`]. The rules, generators and
//! solvers of the built-in problems can be used on their own:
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
