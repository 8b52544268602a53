//! The flags of the built-in solvers, which `solve` and `--solver builtin` share.

use clap::{Args, FromArgMatches};

use super::ProblemError;
use crate::model::{Size, Time};

#[derive(Debug, Clone, Default, PartialEq, Args)]
pub(crate) struct SolveOptions {
    /// Stop after this long, such as 2s, with the best answer found by then
    #[arg(long, value_name = "TIME")]
    pub(crate) time_limit: Option<Time>,
    /// Cube: a fixed amount of search, about this many milliseconds of one core [default: 10]
    #[arg(long, value_name = "E")]
    pub(crate) effort: Option<u64>,
    /// Cube: find a shortest solution and prove it, with a large table built on first use
    #[arg(long, conflicts_with = "effort")]
    pub(crate) optimal: bool,
    /// Cube: the most that the table for --optimal may take; larger is faster [default: 2GB]
    #[arg(long, value_name = "SIZE", requires = "optimal")]
    pub(crate) table_size: Option<Size>,
    /// Stamps: how to complete the presses [default: linear]
    #[arg(long)]
    pub(crate) method: Option<Method>,
    /// Jigsaw: print the number of assemblies, equal pieces taken as one
    #[arg(long)]
    pub(crate) count: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Method {
    Linear,
    #[value(name = "2sat")]
    TwoSat,
}

impl SolveOptions {
    /// Reads the words that follow `builtin` in a solver's command.
    pub(crate) fn parse(words: &[String]) -> Result<Self, clap::Error> {
        let command = clap::Command::new("builtin")
            .no_binary_name(true)
            .disable_help_flag(true);
        Self::from_arg_matches(&Self::augment_args(command).try_get_matches_from(words)?)
    }

    /// The flags that were given and are for one problem only, each with that problem.
    fn particular(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let flags = [
            (self.effort.is_some(), ("--effort", "cube")),
            (self.optimal, ("--optimal", "cube")),
            (self.method.is_some(), ("--method", "stamps")),
            (self.count, ("--count", "jigsaw")),
        ];
        flags
            .into_iter()
            .filter_map(|(given, flag)| given.then_some(flag))
    }

    /// Refuses a flag that would do nothing for any of `problems`.
    pub(crate) fn check_against(&self, problems: &[&str]) -> Result<(), ProblemError> {
        match self
            .particular()
            .find(|(_, problem)| !problems.contains(problem))
        {
            Some((flag, problem)) => Err(ProblemError::Unsupported(format!(
                "{flag} is for {problem}, not for {}",
                problems.join(" or ")
            ))),
            None => Ok(()),
        }
    }
}
