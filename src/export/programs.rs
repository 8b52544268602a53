//! A problem's commands as folders with a `build` and a `run` script.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::names::allowed;
use super::scoring::Scoring;
use super::{copy_file, is_executable, write_file};
use crate::formats::kattis::FILE;
use crate::formats::problem_toml::{Judging, Recipe, Script, Word};
use crate::formats::protocol::Protocol;
use crate::formats::protocol::kattis::{ACCEPT, REJECT};
use crate::problem::Problem;
use crate::{files, plain};

const ADAPTER: &str = "adapter.py";
const SETTINGS: &str = "adapter.json";
const ARCHIVE: &str = "problem.tar";
/// Where the archive is unpacked.
const UNPACKED: &str = "problem";
const OUR_NAMES: [&str; 4] = ["build", "run", ADAPTER, SETTINGS];

/// Writes the validators, and gives the value of `validation`.
pub(super) fn write(
    package: &Path,
    problem: &Problem,
    recipe: &Recipe,
    scoring: Scoring,
) -> io::Result<String> {
    if let Some((script, protocol)) = &recipe.validator {
        let folder = Folder::new(package.join("input_validators/validator"), recipe, [script]);
        let command = folder.shell_command(script);
        folder.write(&match protocol {
            Protocol::Kattis => format!("exec {command} \"$@\""),
            Protocol::Testlib => format!("{command} \"$@\" || exit {REJECT}\nexit {ACCEPT}"),
        })?;
    }
    if recipe.default_validator().is_some() {
        return Ok("default".into());
    }

    let judges = [&recipe.interactor, &recipe.checker];
    let scripts = judges.into_iter().flatten().map(|judge| &judge.script);
    let folder = Folder::new(package.join("output_validators/checker"), recipe, scripts);
    let [interactor, checker] = judges.map(|judge| judge.as_ref().map(|it| folder.describe(it)));
    let built_in = |rule| json!({ "protocol": "comparison", "comparison": rule });
    let checker = checker.or(recipe.comparison.map(built_in));
    let (case_earns, scores) = match scoring {
        Scoring::PassFail | Scoring::Points => ("pass", ""),
        Scoring::Shares => ("share", " score"),
        Scoring::Scores(_) => ("score", " score"),
    };
    let settings = json!({
        "interactor": interactor,
        "checker": checker,
        "objective": problem.info.objective,
        "full_score": problem.settings.score_rule.full,
        "scoring": case_earns,
    });
    let (settings, adapter) = (format!("{settings:#}\n"), include_bytes!("adapter.py"));
    files::write(&folder.path.join(SETTINGS), settings.as_bytes())?;
    files::write(&folder.path.join(ADAPTER), adapter)?;
    // `-I` keeps the problem's own modules from hiding the standard ones.
    folder.write(&format!("exec python3 -I -S \"$here/{ADAPTER}\" \"$@\""))?;
    let interactive = interactor.map_or("", |_| " interactive");
    Ok(format!("custom{interactive}{scores}"))
}

/// Writes a solver into `parent`, and gives its path. One Python file stays that, since not every
/// judge takes scripts for a submission.
pub(super) fn write_solver(parent: &Path, recipe: &Recipe, script: &Script) -> io::Result<PathBuf> {
    let folder = Folder::new(parent.join("reference"), recipe, [script]);
    if let [Word::Text(interpreter), Word::Path(name)] = &script.words[..]
        && ["python3", "pypy3"].contains(&interpreter.as_str())
        && files::has_extension(name.as_ref(), "py")
        && folder.files.len() == 1
    {
        let path = parent.join(files::name_of(name.as_ref()));
        return copy_file(&recipe.folder.join(name), &path).map(|()| path);
    }
    folder.write(&format!("exec {}", folder.shell_command(script)))?;
    Ok(folder.path)
}

struct Folder<'a> {
    path: PathBuf,
    recipe: &'a Recipe,
    files: BTreeSet<&'a Path>,
    /// Whether the problem's files go in an archive. DOMjudge flattens a validator's folder, and
    /// the format does not allow every name.
    is_packed: bool,
}

impl<'a> Folder<'a> {
    fn new(
        path: PathBuf,
        recipe: &'a Recipe,
        scripts: impl IntoIterator<Item = &'a Script>,
    ) -> Self {
        let scripts = Vec::from_iter(scripts);
        // An earlier export may lie in the problem's folder.
        let is_exported = |file: &Path| {
            let mut folders = file.ancestors().filter(|it| *it != Path::new(""));
            folders.any(|folder| recipe.folder.join(folder).join(FILE).is_file())
        };
        let files = scripts.iter().flat_map(|script| &script.files);
        let files = BTreeSet::from_iter(files.map(PathBuf::as_path).filter(|it| !is_exported(it)));
        let is_ours = |path: &Path| OUR_NAMES.iter().any(|name| path.starts_with(name));
        let is_awkward =
            |file: &&Path| is_ours(file) || **file != *allowed(&file.to_string_lossy());
        let mut words = scripts.iter().flat_map(|script| &script.words);
        let is_packed = files.iter().any(is_awkward)
            || words.any(|word| matches!(word, Word::Path(path) if is_ours(path.as_ref())));
        Self {
            path,
            recipe,
            files,
            is_packed,
        }
    }

    /// Where a path of the problem is, from this folder.
    fn place(&self, path: &str) -> String {
        match self.is_packed {
            true => format!("{UNPACKED}/{path}"),
            false => path.to_owned(),
        }
    }

    fn shell_command(&self, script: &Script) -> String {
        let words = script.words.iter().map(|word| match word {
            Word::Text(text) => plain::shell_command([text]),
            Word::Path(path) => format!("\"$here\"/{}", plain::shell_command([self.place(path)])),
        });
        Vec::from_iter(words).join(" ")
    }

    /// A program as the adapter reads it.
    fn describe(&self, judge: &Judging) -> serde_json::Value {
        let words = judge.script.words.iter().map(|word| match word {
            Word::Text(text) => json!({ "text": text }),
            Word::Path(path) => json!({ "path": self.place(path) }),
        });
        let mut program = json!(judge.convention);
        program["command"] = words.collect();
        program
    }

    /// `run` finds this folder in `$here`.
    fn write(&self, run: &str) -> io::Result<()> {
        let source = |file: &Path| self.recipe.folder.join(file);
        let mut build = vec!["#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"".to_owned()];
        if self.is_packed {
            let mut archive = tar::Builder::new(Vec::new());
            archive.mode(tar::HeaderMode::Deterministic);
            for file in &self.files {
                archive.append_path_with_name(source(file), Path::new(UNPACKED).join(file))?;
            }
            files::write(&self.path.join(ARCHIVE), &archive.into_inner()?)?;
            build.push(format!(
                "mkdir -p {UNPACKED}\ntar -xof {ARCHIVE}\ncd {UNPACKED}"
            ));
        } else {
            for file in &self.files {
                copy_file(&source(file), &self.path.join(file))?;
                // Archives lose the permission.
                let is_executable = is_executable(&source(file));
                build.extend(is_executable.then(|| format!("chmod +x {}", file.display())));
            }
        }
        if let Some(mut command) = self.recipe.build.clone() {
            if let Some(program) = command.first_mut()
                && !program.contains('/')
                && self.files.contains(Path::new(program))
            {
                program.insert_str(0, "./");
            }
            build.push(plain::shell_command(command));
        }
        let run = format!("#!/bin/sh\nhere=$(dirname \"$0\")\n{run}\n");
        let build = build.join("\n") + "\n";
        write_file(&self.path.join("build"), build.as_bytes(), true)?;
        write_file(&self.path.join("run"), run.as_bytes(), true)
    }
}
