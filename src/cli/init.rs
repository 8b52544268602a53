//! `gradebench init`

use std::path::{Path, PathBuf};

use super::{Console, Error, Status, again};
use crate::{files, plain};

const SPEC: &str = "cases.toml";

/// A problem to start from.
struct Template {
    name: &'static str,
    /// The name and the file of a solver to try beside the reference.
    solver: Option<(&'static str, &'static str)>,
    files: &'static [(&'static str, &'static str)],
}

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("template/", $folder, "/", $name)))),*]
    };
}

const TOUR: Template = Template {
    name: "tour",
    solver: Some(("nearest", "solvers/nearest.py")),
    files: files!("tour": "problem.toml", "gen.py", "validate.py", "check.py", "baseline.py",
        "cases.toml", "solvers/nearest.py", "submissions/accepted/left_to_right.py",
        "submissions/wrong_answer/one_per_column.py"),
};

const GUESS: Template = Template {
    name: "guess",
    solver: None,
    files: files!("guess": "problem.toml", "gen.py", "validate.py", "interact.py", "cases.toml",
        "submissions/accepted/halve.py", "submissions/partially_accepted/count_up.py"),
};

/// Write a small working problem of your own, to start from
#[derive(clap::Args)]
#[command(after_help = "\
The problem is a shortest tour, with a generator, a validator, a checker, a spec and solvers in Python 3.

Examples:
  gradebench init tour
  gradebench init guess --interactive")]
pub(super) struct Args {
    /// The folder to write it to; no file is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write an interactive problem instead: guessing a number
    #[arg(long)]
    interactive: bool,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let template = if args.interactive { GUESS } else { TOUR };
    // In the next command, the folder must not pass for a flag.
    let folder = match args.folder.to_string_lossy().starts_with('-') {
        true => Path::new(".").join(args.folder),
        false => args.folder,
    };
    let names = Vec::from_iter(template.files.iter().map(|&(name, _)| name));
    let mut paths = names.iter().map(|name| folder.join(name));
    if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
        return Err(format!("{} exists; choose another folder", taken.display()).into());
    }
    for (name, text) in template.files {
        files::write(&folder.join(name), text.as_bytes())?;
    }
    let path = |name| folder.join(name).display().to_string();
    let spec = path(SPEC);
    let solver = template
        .solver
        .map(|(name, file)| format!("{name}={}", plain::shell_command(["python3", &path(file)])));
    let solver = solver.iter().flat_map(|solver| ["--solver", solver]);
    console.say(format!(
        "wrote the problem `{}` to {}: {}\nrun it:\n  {}",
        template.name,
        folder.display(),
        names.join(", "),
        again(
            ["run", &spec, "--solver", "builtin"]
                .into_iter()
                .chain(solver)
        ),
    ))?;
    Ok(Status::Accepted)
}
