//! A problem's commands as folders with a `build` and a `run` script.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::data::Written;
use super::names::allowed;
use super::recipe::states_scores;
use super::{Export, Format, copy_file, is_executable, write_file, write_yaml};
use crate::formats::kattis::FILE;
use crate::formats::problem_toml::{Judging, Script, Word};
use crate::formats::protocol::kattis::{ACCEPT, REJECT};
use crate::model::Objective;
use crate::problem::Reading;
use crate::problem::judge::Convention;
use crate::{files, plain};

const INPUT_VALIDATORS: &str = "input_validators";
/// See [`Export::hides_solver_args`].
pub(super) const END_OF_ARGS: &str = "--solver-args";
const ADAPTER: &str = "adapter.py";
const SETTINGS: &str = "adapter.json";
const ARCHIVE: &str = "problem.tar";
/// Where the archive is unpacked.
const UNPACKED: &str = "problem";
const OUR_NAMES: [&str; 4] = ["build", "run", ADAPTER, SETTINGS];

impl Export<'_> {
    /// Writes the validators, and the files that submissions are built with.
    pub(super) fn write_programs(&self) -> io::Result<()> {
        for (number, Judging { script, convention }) in self.recipe.validators.iter().enumerate() {
            let name = format!(
                "validator{}",
                if number > 0 {
                    number.to_string()
                } else {
                    String::new()
                }
            );
            let folder = Folder::new(self.package.join(INPUT_VALIDATORS).join(name), &[script]);
            let command = folder.shell_command(script);
            let run = match convention {
                Convention::Cms => format!(
                    "input=$(mktemp) || exit\ntrap 'rm -f \"$input\"' EXIT\ncat >\"$input\"\n\
                     export TM_SUBTASK=$((${{1:-1}} - 1)) TM_SUBTASK_NAME=\"$2\" TM_TESTCASE=\"$3\"\n\
                     cd \"$here\" && here=. && {command} \"$input\" \"${{1:-0}}\" || exit {REJECT}\nexit {ACCEPT}"
                ),
                Convention::Kattis { .. } => format!("exec {command} \"$@\""),
                _ => format!("{command} \"$@\" || exit {REJECT}\nexit {ACCEPT}"),
            };
            let drop_solver_args = format!(
                "ended=\nfor arg do\n    shift\n    [ \"$arg\" != {END_OF_ARGS} ] || ended=yes\n    \
                 [ -n \"$ended\" ] || set -- \"$@\" \"$arg\"\ndone\n"
            );
            folder.write(&if self.hides_solver_args() {
                drop_solver_args + &run
            } else {
                run
            })?;
        }
        if self.is_from_kattis() {
            self.carry_over(INPUT_VALIDATORS, INPUT_VALIDATORS)?;
            self.carry_over("input_format_validators", INPUT_VALIDATORS)?;
            self.carry_over("attachments", "attachments")?;
            self.carry_over("include", "include")?;
        }
        for file in self
            .problem
            .package
            .iter()
            .flat_map(|package| &package.hints.linked)
        {
            let extension = file.extension().unwrap_or_default().to_string_lossy();
            let languages: &[&str] = match &*extension {
                "h" => &["c", "cpp"],
                "c" => &["c"],
                "java" => &["java"],
                "pas" => &["pascal"],
                "py" => &["python3"],
                "rs" => &["rust"],
                _ => &["cpp"],
            };
            for language in languages {
                let folder = self.package.join("include").join(language);
                copy_file(file, &folder.join(files::name_of(file)))?;
            }
        }
        match self.recipe.default_validator() {
            Some(_) => Ok(()),
            None => self.write_output_validator(),
        }
    }

    /// The format requires an input validator. A problem without one is sure only of its own inputs.
    pub(super) fn ensure_input_validator(&self, cases: &[Written]) -> io::Result<()> {
        let folder = self.package.join(INPUT_VALIDATORS);
        if folder.exists() {
            return Ok(());
        }
        self.control.warn(
            "the problem has no input validator, so the package's accepts only the present inputs",
        );
        let line = |case: &Written| {
            let digest = hmac_sha512::Hash::hash(files::read(&case.input())?);
            let hex = String::from_iter(digest[..16].iter().map(|byte| format!("{byte:02x}")));
            Ok(format!("    \"{hex}\",\n"))
        };
        let lines = cases
            .iter()
            .map(line)
            .collect::<io::Result<BTreeSet<_>>>()?;
        let script =
            include_str!("known_inputs.py").replace("    # digests\n", &String::from_iter(lines));
        files::write(&folder.join("known_inputs.py"), script.as_bytes())
    }

    /// The current format gives input validators a case's arguments after their own. One that was
    /// not written for it must not get them, so its own end in [`END_OF_ARGS`].
    pub(super) fn hides_solver_args(&self) -> bool {
        let cases = self
            .plan
            .series()
            .flat_map(|(_, series)| series.stored_cases());
        let mut settings = cases.flat_map(|case| &case.settings);
        !self.recipe.validators.is_empty() && settings.any(|own| !own.solver_args.is_empty())
    }

    fn write_output_validator(&self) -> io::Result<()> {
        let recipe = &self.recipe;
        let path = self.package.join(match self.format {
            Format::Legacy => "output_validators/checker",
            Format::Current => "output_validator",
        });
        let judges = [&recipe.interactor, &recipe.checker];
        let scripts = Vec::from_iter(judges.into_iter().flatten().map(|judge| &judge.script));
        let is_scored = self.problem.info.objective != Objective::PassFail;
        let has_scores = is_scored && states_scores(self.problem, recipe);
        if self.is_from_kattis() && !has_scores {
            let mut files = scripts[0].files.iter();
            return files
                .try_for_each(|file| copy_file(&scripts[0].folder.join(file), &path.join(file)));
        }
        let folder = Folder::new(path, &scripts);
        let [interactor, checker] =
            judges.map(|judge| judge.as_ref().map(|it| folder.describe(it)));
        let white_diff = recipe
            .white_diff
            .then(|| json!({ "protocol": "white-diff" }));
        let built_in = recipe
            .comparison
            .map(|rule| json!({ "protocol": "comparison", "comparison": rule }));
        let settings = json!({
            "interactor": interactor,
            "checker": checker.or(built_in).or(white_diff),
            "objective": self.problem.info.objective,
            "scores": self.subtasks.has_stated_scores(),
            "cleans": matches!(self.problem.reading, Reading::Cleaned),
        });
        let (settings, adapter) = (format!("{settings:#}\n"), include_bytes!("adapter.py"));
        files::write(&folder.path.join(SETTINGS), settings.as_bytes())?;
        files::write(&folder.path.join(ADAPTER), adapter)?;
        if self.format == Format::Current {
            // Without these, BAPCtools demands that answers in another case or spacing pass.
            let args = json!(["case_sensitive", "space_change_sensitive"]);
            let file = self.package.join("data/valid_output/test_group.yaml");
            write_yaml(&file, &[("output_validator_args", args)])?;
        }
        // `-I` keeps the problem's own modules from hiding the standard ones.
        folder.write(&format!("exec python3 -I -S \"$here/{ADAPTER}\" \"$@\""))
    }
}

/// Writes a solver into `parent`, and gives its path. One Python file stays that, since not every
/// judge takes scripts for a submission.
pub(super) fn write_solver(parent: &Path, script: &Script) -> io::Result<PathBuf> {
    let folder = Folder::new(parent.join("reference"), &[script]);
    if let [Word::Text(interpreter), Word::Path(name)] = &script.words[..]
        && ["python3", "pypy3"].contains(&interpreter.as_str())
        && files::has_extension(name.as_ref(), "py")
        && folder.files.len() == 1
    {
        let path = parent.join(files::name_of(name.as_ref()));
        return copy_file(&script.folder.join(name), &path).map(|()| path);
    }
    folder.write(&format!("exec {}", folder.shell_command(script)))?;
    Ok(folder.path)
}

struct Folder<'a> {
    path: PathBuf,
    /// Where the scripts' files are. Those of one folder share it.
    source: &'a Path,
    builds: Vec<&'a [String]>,
    files: BTreeSet<&'a Path>,
    /// Whether the problem's files go in an archive. DOMjudge flattens a validator's folder, and
    /// the format does not allow every name.
    is_packed: bool,
}

impl<'a> Folder<'a> {
    fn new(path: PathBuf, scripts: &[&'a Script]) -> Self {
        let source = scripts
            .first()
            .map_or(Path::new(""), |script| &script.folder);
        let mut builds =
            Vec::from_iter(scripts.iter().filter_map(|script| script.build.as_deref()));
        builds.dedup();
        // An earlier export may lie in the problem's folder.
        let is_exported = |file: &Path| {
            let mut folders = file.ancestors().filter(|it| *it != Path::new(""));
            folders.any(|folder| source.join(folder).join(FILE).is_file())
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
            source,
            builds,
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
        let source = |file: &Path| self.source.join(file);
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
        for mut command in self.builds.iter().map(|command| command.to_vec()) {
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
