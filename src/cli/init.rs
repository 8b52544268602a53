//! `gradebench init`

use std::path::{Path, PathBuf};

use super::{Console, Error, Status, again};
use crate::{files, plain};

const SPEC: &str = "cases.toml";
const SOLVER: &str = "solvers/nearest.py";

const TEMPLATE: [(&str, &str); 6] = [
    ("problem.toml", include_str!("template/problem.toml")),
    ("gen.py", include_str!("template/gen.py")),
    ("check.py", include_str!("template/check.py")),
    ("baseline.py", include_str!("template/baseline.py")),
    (SPEC, include_str!("template/cases.toml")),
    (SOLVER, include_str!("template/solvers/nearest.py")),
];

/// Write a small working problem of your own, to start from
#[derive(clap::Args)]
#[command(after_help = "\
The problem is a shortest tour, with a generator, a checker, a spec and a solver in Python 3.

Example:
  gradebench init tour")]
pub(super) struct Args {
    /// The folder to write it to; no file is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    // In the next command, the folder must not pass for a flag.
    let folder = match args.folder.to_string_lossy().starts_with('-') {
        true => Path::new(".").join(args.folder),
        false => args.folder,
    };
    let mut paths = TEMPLATE.iter().map(|(name, _)| folder.join(name));
    if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
        return Err(format!("{} exists; choose another folder", taken.display()).into());
    }
    for (name, text) in TEMPLATE {
        files::write(&folder.join(name), text.as_bytes())?;
    }
    let [spec, solver] = [SPEC, SOLVER].map(|name| folder.join(name).display().to_string());
    let solver = format!("nearest={}", plain::shell_command(["python3", &solver]));
    console.say(format!(
        "wrote the problem `tour` to {}: {}\nrun it:\n  {}",
        folder.display(),
        TEMPLATE.map(|(name, _)| name).join(", "),
        again(["run", &spec, "--solver", "builtin", "--solver", &solver]),
    ))?;
    Ok(Status::Accepted)
}
