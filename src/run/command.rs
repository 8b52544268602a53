//! A solver that is the user's own command, and the files that it is known to rest on.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::RunError;
use super::solution::{Kind, Solution};
use super::watch::Watch;
use crate::model::Digest;
use crate::problem::Flags;
use crate::process::{CommandError, Program};
use crate::results::BUILTIN;
use crate::{files, plain};
/// What `command` runs, and the hashes of its files. `name` is the solver's, for messages.
pub(super) fn parse(
    name: &str,
    command: &str,
) -> Result<(Solution, BTreeMap<String, String>), RunError> {
    let refuse = |cause: String| RunError::Solver {
        solver: name.to_owned(),
        cause,
    };
    if let Some([first, flags @ ..]) = shlex::split(command).as_deref()
        && first == BUILTIN
    {
        let flags = Flags::parse(flags).map_err(|error| refuse(error.to_string()))?;
        let builtin = Solution::new(Kind::Builtin(flags), Digest::of(&command));
        return Ok((builtin, BTreeMap::new()));
    }
    let program = Program::parse(command, &std::env::current_dir()?).map_err(|error| match &error {
            CommandError::NotFound(first) if name != command && command.contains(' ') || first.contains('=') => {
                let assignments = if first.contains('=') { String::new() } else { format!("{name}=") };
                let example = plain::shell_command([format!("env {assignments}{command}")]);
                refuse(format!("{error}; the text before `=` names the solver, so to set a variable write --solver {example}"))
            }
            _ => refuse(error.to_string()),
        })?;
    // A folder on a command line is as likely a place to write as a part of the solver.
    let mut paths = Vec::from_iter(program.files.iter().filter(|path| path.is_file()).cloned());
    add_imported(&mut paths);
    let before = Watch::of(paths.first());
    let (hashes, snapshot) = (hashes(&paths), program.snapshot());
    before.check()?;
    let is_log = |path: &&PathBuf| {
        files::has_extension(path, "log") || path.metadata().is_ok_and(|file| file.len() == 0)
    };
    let watch = Watch::of(
        paths
            .iter()
            .skip(usize::from(snapshot.is_some()))
            .filter(|path| !is_log(path)),
    );

    let solution = Solution::new(
        Kind::Command(program, snapshot),
        Digest::of(&(command, &hashes)),
    );
    Ok((solution.watching(watch), hashes))
}

/// Adds the files beside a script that have its extension and that it mentions: it may import them.
fn add_imported(paths: &mut Vec<PathBuf>) {
    let mut next = 0;
    while let Some(script) = paths.get(next).cloned() {
        next += 1;
        let Some(extension) = ["py", "rb", "js", "mjs", "sh", "pl", "lua", "jl"]
            .into_iter()
            .find(|known| files::has_extension(&script, known))
        else {
            continue;
        };
        let text = files::read_text(&script).unwrap_or_default();
        let keywords = ["import", "require", "include", "source", "use ", ". "];
        let imports = text
            .lines()
            .filter(|line| keywords.iter().any(|keyword| line.contains(keyword)));
        let names = imports
            .flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        let mut seen = HashSet::new();
        for path in names
            .filter(|name| !name.is_empty() && seen.insert(*name))
            .map(|name| script.with_file_name(format!("{name}.{extension}")))
        {
            if path.is_file() && !paths.contains(&path) {
                paths.push(path);
            }
        }
    }
}

/// Hashes by file name, which stay the same when the whole project moves.
///
/// A file that cannot be read has none. That is for its own solver to fail on, not the run.
pub(super) fn hashes(paths: &[PathBuf]) -> BTreeMap<String, String> {
    let mut hashes = BTreeMap::new();
    for path in paths {
        let mut name = files::name_of(path);
        while hashes.contains_key(&name) {
            name += "'";
        }
        hashes.extend(files::hash(path).map(|hash| (name, files::show_hash(hash))));
    }
    hashes
}
