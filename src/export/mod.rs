//! Writing a problem and its cases as a package in the legacy format, which needs no gradebench.
//!
//! The package is made in a scratch folder and read back from there. Only one that works is
//! installed.

mod contents;
mod data;
mod install;
mod names;
mod programs;
mod scoring;
mod statement;
mod submissions;

use std::fmt::Write;
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::formats::problem_toml::Recipe;
use crate::formats::{Registry, kattis};
use crate::model::{Control, Group, LimitChoices, Limits, MIB, Objective, Size};
use crate::problem::{Problem, ProblemError};
use crate::process::Scratch;
use crate::{files, plain};
pub(crate) use contents::export;
use data::Data;
use install::Destination;
use scoring::Scoring;

/// Kattis runs Python under PyPy, which does not start in much less.
const PYPY_MEMORY: u64 = 128 * MIB;

/// What goes into a package.
pub(crate) struct Contents<'a> {
    pub(crate) problem: &'a Problem,
    pub(crate) groups: Option<&'a Group>,
    /// What the dataset sets, in place of the problem's own.
    pub(crate) limits: Vec<LimitChoices>,
    pub(crate) cases: Vec<Case>,
    /// Makes the case at a place in `cases`.
    pub(crate) make: &'a (dyn Fn(usize) -> Result<CaseFiles, ProblemError> + Sync),
    /// None for the problem's own, if it has any.
    pub(crate) submissions: Option<&'a Path>,
    pub(crate) comparison: crate::formats::protocol::Comparison,
}

pub(crate) struct Case {
    pub(crate) group: String,
    pub(crate) name: String,
    pub(crate) validator_args: Vec<String>,
}

pub(crate) struct CaseFiles {
    pub(crate) input: Vec<u8>,
    pub(crate) answer: Vec<u8>,
}

/// Writes the folder or zip file `out`, and gives the number of its submissions.
pub(crate) fn kattis(
    contents: &Contents<'_>,
    out: &Path,
    registry: &mut Registry,
    control: &Control<'_>,
) -> Result<usize, crate::dataset::DatasetError> {
    let problem = contents.problem;
    let scratch = Scratch::new().map_err(ProblemError::from)?;
    let home = fs_err::canonicalize(scratch.path())?;
    let recipe = recipe(contents, &home.join("standalone"), registry)?;
    let limits = limits(contents, control)?;
    let destination = Destination::open(out, control)?;
    let scoring = Scoring::of(contents, &recipe);
    let data = Data::arrange(contents);
    let package = home.join("package");

    let validation = programs::write(&package, problem, &recipe, scoring)?;
    write_metadata(&package, problem, &recipe, scoring, limits, &validation)?;
    statement::write(&package, problem, &recipe, scoring, &data, control)?;
    let Registry {
        languages,
        executor,
        ..
    } = &*registry;
    let jury = submissions::gather(contents, &recipe, &home.join("jury"), languages, control)?;
    data.write(&package.join("data"), contents, scoring, control)?;
    if recipe.validator.is_none() {
        control.warn("the problem has no input validator, and verifyproblem requires one");
    }

    control.working("building the package's validators");
    let read_back = kattis::open(&package, languages, executor)?;
    data::check(&read_back, control).map_err(|error| match error {
        ProblemError::Malformed(cause) | ProblemError::Judge(cause) => refusal(format!(
            "the package does not work as the problem does: {cause}\n\
             if a program lacks one of its files, list them all under `sources` in problem.toml"
        )),
        other => other,
    })?;
    submissions::place(&jury, &package, &read_back, scoring, registry, control)?;
    destination.install(&package, control)?;
    Ok(jury.len())
}

/// `spare` is a place for a built-in problem's folder.
fn recipe(
    contents: &Contents<'_>,
    spare: &Path,
    registry: &mut Registry,
) -> Result<Recipe, ProblemError> {
    let problem = contents.problem;
    Ok(match (&problem.standalone, &problem.info.path) {
        _ if problem.package.is_some() => {
            let name = problem.name();
            return Err(refusal(format!(
                "{name} is a package already; export takes built-in problems and those with a problem.toml"
            )));
        }
        (Some(standalone), _) => {
            for (name, text) in standalone.files {
                files::write(&spare.join(name), text.as_bytes())?;
            }
            Recipe::read(spare)?
        }
        (None, Some(path)) => Recipe::read(&registry.folder(path)?)?,
        // Tests that have answers and no problem.
        (None, None) => Recipe {
            folder: spare.to_owned(),
            comparison: Some(contents.comparison),
            ..Recipe::default()
        },
    })
}

/// A package has one set of limits for all cases and languages: those of the slow ones.
fn limits(contents: &Contents<'_>, control: &Control<'_>) -> Result<Limits, ProblemError> {
    let (mut own, factor) = (
        contents.problem.limits,
        contents.problem.slow_language_factor,
    );
    if factor > 1 {
        own.time *= factor;
        own.memory = PYPY_MEMORY.max(own.memory * u64::from(factor));
    }
    let mut all = contents.limits.iter().map(|chosen| chosen.over(own));
    let limits = all.next().unwrap_or(own);
    if let Some(other) = all.find(|other| *other != limits) {
        let [first, second] = [limits, other].map(|limits| {
            let values = LimitChoices::from(limits).by_flag().map(|(_, value)| value);
            Vec::from_iter(values.into_iter().flatten()).join(", ")
        });
        return Err(refusal(format!(
            "limits that differ between groups cannot be exported: one has {first} and another {second}"
        )));
    }
    if limits.memory < PYPY_MEMORY {
        control.warn(format!(
            "Kattis runs Python under PyPy, which may not start in {}",
            Size(limits.memory)
        ));
    }
    Ok(limits)
}

fn write_metadata(
    package: &Path,
    problem: &Problem,
    recipe: &Recipe,
    scoring: Scoring,
    limits: Limits,
    validation: &str,
) -> io::Result<()> {
    let mut text = format!("name: {}\n", quoted(problem.name()));
    if scoring != Scoring::PassFail {
        let objective = match scoring {
            Scoring::Scores(Objective::Min) => "min",
            _ => "max",
        };
        let _ = write!(
            text,
            "type: scoring\ngrading:\n  objective: {objective}\n  show_test_data_groups: true\n"
        );
    }
    let _ = writeln!(text, "validation: {validation}");
    if let Some(flags) = recipe.default_validator().filter(|flags| !flags.is_empty()) {
        let _ = writeln!(text, "validator_flags: {}", quoted(&flags.join(" ")));
    }
    let [memory, output] = [limits.memory, limits.output].map(|bytes| bytes.div_ceil(MIB));
    let _ = write!(text, "limits:\n  memory: {memory}\n  output: {output}\n");
    files::write(&package.join(kattis::FILE), text.as_bytes())?;
    // The legacy format has no key for it, and DOMjudge looks here.
    let seconds = format!("{}\n", limits.time.as_secs_f64());
    files::write(&package.join(".timelimit"), seconds.as_bytes())
}

/// A string in YAML, of which JSON is a part.
fn quoted(text: &str) -> String {
    serde_json::Value::from(plain::line(text)).to_string()
}

fn refusal(message: impl Into<String>) -> ProblemError {
    ProblemError::Unsupported(message.into())
}

fn stop_if_asked(control: &Control<'_>) -> Result<(), ProblemError> {
    match control.is_stopped() {
        true => Err(ProblemError::Stopped),
        false => Ok(()),
    }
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

/// `path` from `folder`, which it lies in.
fn within(path: &Path, folder: &Path) -> PathBuf {
    path.strip_prefix(folder).unwrap_or(path).to_owned()
}
