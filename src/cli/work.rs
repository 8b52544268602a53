//! The arguments of `run` that say what is to be graded, and how they become a [`Grading`].

use std::path::{Path, PathBuf};

use super::{Console, Error};
use crate::dataset::{Dataset, Plan};
use crate::model::LimitChoices;
use crate::plain;
use crate::problem::Registry;
use crate::process::Sandbox;
use crate::results::DEFAULT_ROOT;
use crate::run::{Entrant, Grading, handed_in};
use crate::submission::{self, Languages};

#[derive(Clone, clap::Args)]
pub(super) struct Work {
    /// smoke, standard, hard, a spec, a folder of inputs, one input, or a Kattis package
    #[arg(value_name = "DATASET", default_value = "standard")]
    datasets: Vec<String>,
    /// The problem of a plain folder, or the one to pick from a mixed dataset
    #[arg(long, short)]
    problem: Option<String>,
    /// Grade only the case of this name; repeatable
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,

    /// A program that reads standard input, or `builtin` with the flags of solve; repeatable [default: builtin]
    #[arg(
        long = "solver",
        short,
        value_name = "[NAME=]COMMAND",
        help_heading = "Solvers"
    )]
    solvers: Vec<String>,
    /// Build and grade every source file or executable in this folder
    #[arg(long, value_name = "DIR", help_heading = "Solvers")]
    submissions: Option<PathBuf>,
    /// Add to the table of languages that submissions are built by
    #[arg(
        long,
        value_name = "FILE",
        requires = "submissions",
        help_heading = "Solvers"
    )]
    languages: Option<PathBuf>,
    /// Grade output files that were handed in, DIR/SOLVER/CASE.out
    #[arg(long, value_name = "DIR", help_heading = "Solvers")]
    answers: Option<PathBuf>,
    /// Grade only the solver of this name; repeatable
    #[arg(long, value_name = "NAME", help_heading = "Solvers")]
    only: Vec<String>,

    #[command(flatten, next_help_heading = "Limits")]
    limits: LimitChoices,
    /// Keep solvers from the network and from all files but their own and the system's
    #[arg(long)]
    sandbox: bool,
    /// Keep every answer, under outputs/
    #[arg(long, help_heading = "Reports")]
    keep_outputs: bool,
}

impl Work {
    /// Reads and checks everything, before any work is done. `out` is hidden from solvers.
    pub(super) fn resolve(&self, out: Option<&Path>, console: &Console) -> Result<Grading, Error> {
        let mut registry = Registry::new();
        let problem = self
            .problem
            .as_ref()
            .map(|name| registry.open(name, Path::new("")))
            .transpose()?;
        let datasets = self
            .datasets
            .iter()
            .map(|name| Dataset::open(name, problem.as_ref(), &mut registry));
        let mut plan = Plan::new(datasets.collect::<Result<_, _>>()?)?;
        if !self.cases.is_empty() {
            plan = plan.only(&self.cases)?;
        }
        plan.warnings()
            .iter()
            .for_each(|warning| console.warn(warning));

        let entrants = self.entrants(&plan, console)?;
        for problem in plan.problems() {
            problem
                .warnings()
                .iter()
                .for_each(|warning| console.warn(warning));
            if self.limits.time.is_none() {
                console.control(1, |control| problem.settle_time_limit(control))?;
            }
        }
        let sandbox = self
            .sandbox
            .then(|| Sandbox::new(&self.secrets(&plan, out)))
            .transpose()?;
        let grading = Grading {
            plan,
            entrants,
            limits: self.limits,
            sandbox,
            keep_outputs: self.keep_outputs,
        };
        grading.check()?;
        Ok(grading)
    }

    fn entrants(&self, plan: &Plan, console: &Console) -> Result<Vec<Entrant>, Error> {
        let point_out = |what: &str, files: &[PathBuf]| {
            if !files.is_empty() && self.cases.is_empty() {
                let names = Vec::from_iter(files.iter().map(|file| file.to_string_lossy()));
                console.warn(format!("{what}: {}", plain::some_of(&names)));
            }
        };
        let mut entrants: Vec<_> = self
            .solvers
            .iter()
            .map(|solver| Entrant::parse(solver))
            .collect::<Result<_, _>>()?;
        if let Some(folder) = &self.submissions {
            let found = submission::find(folder, &Languages::load(self.languages.as_deref())?)?;
            point_out(
                "not graded, as they are in no known language",
                &found.skipped,
            );
            point_out(
                "without a main.* file, each source in these folders is graded alone",
                &found.split_folders(folder),
            );
            if found.submissions.is_empty() {
                return Err(format!("{} holds no submissions", folder.display()).into());
            }
            entrants.extend(found.submissions.into_iter().map(Entrant::submitted));
        }
        if let Some(folder) = &self.answers {
            let (solvers, strays) = handed_in(folder, plan)?;
            point_out(
                "not graded, as they match no case (expected SOLVER/CASE.out)",
                &strays,
            );
            entrants.extend(solvers);
        }
        if entrants.is_empty() {
            entrants.push(Entrant::builtin());
        }
        if let Some(name) = self
            .only
            .iter()
            .find(|&name| entrants.iter().all(|known| known.name() != name))
        {
            let names = Vec::from_iter(entrants.iter().map(Entrant::name));
            return Err(format!(
                "there is no solver `{name}`, only {}",
                plain::some_of(&names)
            )
            .into());
        }
        entrants.retain(|entrant| {
            self.only.is_empty() || self.only.iter().any(|name| name == entrant.name())
        });
        Ok(entrants)
    }

    /// What no solver may see.
    fn secrets(&self, plan: &Plan, out: Option<&Path>) -> Vec<PathBuf> {
        let datasets = plan
            .datasets
            .iter()
            .filter_map(|dataset| dataset.path.clone());
        let problems = plan
            .problems()
            .into_iter()
            .filter_map(|problem| problem.facts().folder.clone());
        let others = [
            out,
            Some(DEFAULT_ROOT.as_ref()),
            self.submissions.as_deref(),
            self.answers.as_deref(),
        ];
        datasets
            .chain(problems)
            .chain(others.into_iter().flatten().map(Path::to_owned))
            .collect()
    }

    /// These arguments again, as words.
    pub(super) fn words(&self) -> Vec<String> {
        let path = |path: &Option<PathBuf>| {
            Vec::from_iter(path.iter().map(|path| path.display().to_string()))
        };
        let valued = [
            ("--problem", Vec::from_iter(self.problem.clone())),
            ("--solver", self.solvers.clone()),
            ("--submissions", path(&self.submissions)),
            ("--languages", path(&self.languages)),
            ("--answers", path(&self.answers)),
            ("--only", self.only.clone()),
            ("--case", self.cases.clone()),
        ];
        let valued = valued
            .into_iter()
            .flat_map(|(flag, values)| values.into_iter().map(move |value| (flag, value)));
        let switches = [
            ("--sandbox", self.sandbox),
            ("--keep-outputs", self.keep_outputs),
        ];
        let switches = switches
            .into_iter()
            .filter(|&(_, is_on)| is_on)
            .map(|(flag, _)| flag.to_owned());
        let flags = valued.flat_map(|(flag, value)| flag_words(flag, value));
        self.datasets
            .iter()
            .cloned()
            .chain(flags)
            .chain(limit_words(self.limits))
            .chain(switches)
            .collect()
    }

    /// The same work, cut down to one case and one solver.
    pub(super) fn narrowed(&self, case: &str, solver: &str) -> Self {
        let mut one = self.clone();
        (one.cases, one.only) = (vec![case.to_owned()], Vec::new());
        one.solvers
            .retain(|argument| Entrant::split(argument).0 == solver);
        if !one.solvers.is_empty() {
            (one.submissions, one.languages, one.answers) = (None, None, None);
        } else if one.submissions.is_some() || one.answers.is_some() {
            one.only.push(solver.to_owned());
        }
        one
    }
}

/// A value that starts with a dash must be joined to its flag.
pub(super) fn flag_words(flag: &str, value: String) -> Vec<String> {
    if value.starts_with('-') {
        vec![format!("{flag}={value}")]
    } else {
        vec![flag.to_owned(), value]
    }
}

pub(super) fn limit_words(limits: LimitChoices) -> impl Iterator<Item = String> {
    limits
        .by_flag()
        .into_iter()
        .filter_map(|(flag, value)| Some(flag_words(flag, value?)))
        .flatten()
}
