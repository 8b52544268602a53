//! Writing a problem and its cases as a Kattis package, which needs no gradebench.
//!
//! The package is made in a scratch folder and read back from there. Only one that works is
//! installed.

mod data;
mod install;
mod layout;
mod metadata;
mod names;
mod programs;
mod recipe;
mod statement;
mod submissions;
mod subtasks;

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::dataset::{DatasetError, Opener, Plan};
use crate::files;
use crate::formats::kattis;
use crate::formats::problem_toml::Recipe;
use crate::model::Control;
use crate::problem::{Problem, ProblemError};
use crate::process::Scratch;
use crate::submission::with_constants;
use install::Destination;
use layout::Folder;
use subtasks::Subtasks;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    /// The legacy Kattis problem package format, which problemtools and DOMjudge load
    #[value(name = "kattis")]
    Legacy,
    /// The current one, which BAPCtools requires
    #[value(name = "kattis-2025-09")]
    Current,
}

/// The flags of `export` that say what is written.
#[derive(clap::Args)]
pub(crate) struct Options {
    /// The package's format
    #[arg(long, default_value = "kattis")]
    format: Format,
    /// The folder or .zip file to write, or one that export wrote, to refresh it
    #[arg(long, short, value_name = "DIR|FILE.zip")]
    pub(crate) out: PathBuf,
    /// The jury's programs, in folders such as accepted and wrong_answer [default: the problem's own]
    #[arg(long, value_name = "DIR")]
    submissions: Option<PathBuf>,
    /// Leave out all points and scores, which BAPCtools does not support
    #[arg(long)]
    pass_fail: bool,
}

/// What every part of an export works from.
struct Export<'a> {
    format: Format,
    plan: &'a Plan,
    problem: &'a Problem,
    recipe: Recipe,
    subtasks: Subtasks,
    /// Where the package is put together.
    package: PathBuf,
    control: &'a Control<'a>,
}

/// Writes the plan's one dataset as a package, and gives the number of its submissions.
pub(crate) fn export(
    plan: &Plan,
    opener: &mut Opener,
    options: &Options,
    control: &Control<'_>,
) -> Result<usize, DatasetError> {
    let problems = plan.problems();
    let [problem] = problems[..] else {
        let names = Vec::from_iter(problems.iter().map(|problem| problem.name()));
        return Err(DatasetError::SeveralProblems(names.join(", ")));
    };
    let scratch = Scratch::new().map_err(ProblemError::from)?;
    let home = fs_err::canonicalize(scratch.path())?;
    let recipe = recipe::of(problem, &home.join("sources"), opener)?;
    let export = Export {
        format: options.format,
        plan,
        problem,
        subtasks: Subtasks::of(
            plan,
            problem,
            recipe::states_scores(problem, &recipe),
            options.pass_fail,
        )?,
        recipe,
        package: home.join("package"),
        control,
    };
    let (languages, executor) = (&opener.registry.languages, &opener.registry.executor);
    let data = Folder::data(&export)?;
    let destination = Destination::open(&options.out, export.domjudge_objection(), control)?;
    if export.format == Format::Current && export.subtasks.is_scored {
        control.notice("BAPCtools opens no problem with points; --pass-fail leaves them out");
    }
    let limits = export.limits(executor)?;

    export.write_programs()?;
    export.write_statement()?;
    export.write_metadata(limits)?;
    let jury = export.gather_submissions(
        options.submissions.as_deref(),
        &home.join("jury"),
        languages,
    )?;
    let written = export.write_data(&data)?;
    export.ensure_input_validator(&written)?;

    control.working("building the package's validators");
    let read_back = kattis::open(&export.package, languages, executor)?;
    let cases = export.check_data(&read_back, &written)?;
    let count = export.place_submissions(&jury, &read_back, &cases, &opener.registry)?;
    destination.install(&export.package, control)?;
    Ok(count)
}

impl Export<'_> {
    fn stop_if_asked(&self) -> Result<(), ProblemError> {
        match self.control.is_stopped() {
            true => Err(ProblemError::Stopped),
            false => Ok(()),
        }
    }

    /// Whether the source is a Kattis package, whose programs and statement carry over as they are.
    fn is_from_kattis(&self) -> bool {
        self.problem.package.is_some() && self.recipe.folder.join(kattis::FILE).is_file()
    }

    /// Copies one of the source's files, with the values of its package's constants put in.
    fn copy_resolved(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut bytes = files::read(from)?;
        if let Some(package) = &self.problem.package {
            bytes = with_constants(bytes, &package.hints.constants).map_err(io::Error::other)?;
        }
        write_file(to, &bytes, is_executable(from))
    }

    /// Copies the source's folder `from`, if it has one, to `to` in the package. Says if it had.
    fn carry_over(&self, from: &str, to: &str) -> io::Result<bool> {
        let from = self.recipe.folder.join(from);
        let all = files::list_deep(&from)?;
        for file in &all {
            self.copy_resolved(file, &self.package.join(to).join(within(file, &from)))?;
        }
        Ok(!all.is_empty())
    }
}

fn refusal(message: impl Into<String>) -> ProblemError {
    ProblemError::Unsupported(message.into())
}

fn is_executable(path: &Path) -> bool {
    (path.metadata()).is_ok_and(|file| file.permissions().mode() & 0o100 != 0)
}

fn write_file(path: &Path, bytes: &[u8], executable: bool) -> io::Result<()> {
    files::write(path, bytes)?;
    match executable {
        true => fs_err::set_permissions(path, Permissions::from_mode(0o755)),
        false => Ok(()),
    }
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    write_file(to, &files::read(from)?, is_executable(from))
}

/// Writes keys with their values, unless there are none. JSON is a part of YAML.
fn write_yaml(path: &Path, keys: &[(&str, serde_json::Value)]) -> io::Result<()> {
    let text = String::from_iter(keys.iter().map(|(key, value)| match value.as_object() {
        Some(table) => {
            let lines = table
                .iter()
                .map(|(key, value)| format!("  {key}: {value}\n"));
            format!("{key}:\n{}", String::from_iter(lines))
        }
        None => format!("{key}: {value}\n"),
    }));
    match text.is_empty() {
        true => Ok(()),
        false => files::write(path, text.as_bytes()),
    }
}

/// `path` from `folder`, which it lies in.
fn within(path: &Path, folder: &Path) -> PathBuf {
    path.strip_prefix(folder).unwrap_or(path).to_owned()
}
