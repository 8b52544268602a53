//! Writing the cases and their settings into `data`, and checking them there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::layout::{Folder, SAMPLE};
use super::names::Names;
use super::programs::END_OF_ARGS;
use super::{Export, Format, copy_file, refusal, write_yaml};
use crate::dataset::{PlannedCase, checked_answer, planted_answer};
use crate::files;
use crate::model::{Control, Verdict};
use crate::problem::{Case, Input, Problem, ProblemError, Settings};

/// Where a case's files are, and what is known of them.
pub(super) struct Written {
    /// Without the extension.
    path: PathBuf,
    /// Whether its answer is a right output, and not empty or only a hint for the checker.
    is_answered: bool,
}

impl Written {
    pub(super) fn input(&self) -> PathBuf {
        self.path.with_added_extension("in")
    }
}

/// A folder of `data`, its path, and the path of each of its cases without the extension.
type Placed<'a> = (&'a Folder, PathBuf, Vec<(u64, PathBuf)>);

impl Export<'_> {
    pub(super) fn settings(&self, case: u64) -> Arc<Settings> {
        let planned = self.plan.case(case);
        planned.series.settings(&planned.case).clone()
    }

    /// What a case is called within its folder.
    pub(super) fn file_name(&self, case: u64) -> String {
        let name = self.plan.case(case).case.name;
        match self.problem.package {
            Some(_) => files::name_of(name.as_ref()),
            None => name,
        }
    }

    /// The output validator's arguments for a case, but for those that say how it scores.
    pub(super) fn checker_args(&self, case: u64) -> Vec<String> {
        [
            &self.recipe.validator_flags()[..],
            &self.settings(case).checker_args,
        ]
        .concat()
    }

    /// The arguments that all cases have, if the legacy format's `problem.yaml` can state them.
    pub(super) fn shared_checker_args(&self) -> Option<Vec<String>> {
        let first = self.checker_args(0);
        let is_shared = self.format == Format::Legacy
            && !self.subtasks.has_stated_scores()
            && (1..self.plan.len()).all(|case| self.checker_args(case) == first);
        is_shared.then_some(first)
    }

    /// A list of arguments as the format has it.
    pub(super) fn args_value(&self, args: &[String]) -> Result<Value, ProblemError> {
        match args
            .iter()
            .find(|arg| arg.split_whitespace().ne([arg.as_str()]))
        {
            _ if self.format == Format::Current => Ok(json!(args)),
            None => Ok(args.join(" ").into()),
            Some(arg) => Err(refusal(format!(
                "the validator's argument `{arg}` cannot be exported: judges split at white space"
            ))),
        }
    }

    fn place<'a>(&self, folder: &'a Folder, path: PathBuf, all: &mut Vec<Placed<'a>>) {
        let mut names = Names::default();
        let cases = folder.cases.iter();
        let cases = cases.map(|&case| (case, path.join(names.claim(&self.file_name(case)))));
        all.push((folder, path.clone(), cases.collect()));
        for inner in &folder.folders {
            self.place(inner, path.join(&inner.name), all);
        }
    }

    /// Gives what was written for each of the plan's cases.
    pub(super) fn write_data(&self, data: &Folder) -> Result<Vec<Written>, ProblemError> {
        self.control.working("writing the cases");
        let (mut folders, mut homes) = (Vec::new(), HashMap::new());
        self.place(data, self.package.join("data"), &mut folders);
        for (folder, _, cases) in &folders {
            for (case, path) in cases.iter().filter(|(case, _)| folder.own.contains(case)) {
                homes.entry(*case).or_insert(path);
            }
        }
        let written = (0..self.plan.len()).into_par_iter().map(|case| {
            self.stop_if_asked()?;
            let planned = self.plan.case(case);
            let path = homes[&case].clone();
            let is_answered = self.write_case(&planned, &path).map_err(|error| {
                ProblemError::Judge(format!("case `{}`: {error}", planned.case.name))
            })?;
            Ok(Written { path, is_answered })
        });
        let written = written.collect::<Result<Vec<_>, ProblemError>>()?;
        let is_batch = self.problem.judge.as_batch().is_some();
        if is_batch && self.problem.package.is_none() && written.iter().any(|it| !it.is_answered) {
            self.control
                .warn("some .ans files are empty, as the problem has no reference solver");
        }

        let has_shared_args = self.shared_checker_args().is_some();
        for (folder, place, cases) in &folders {
            fs_err::create_dir_all(place)?;
            for (case, path) in cases.iter().filter(|(case, path)| homes[case] != path) {
                for extension in ["in", "ans"] {
                    let target =
                        files::relative(&homes[case].with_added_extension(extension), place);
                    fs_err::os::unix::fs::symlink(target, path.with_added_extension(extension))?;
                }
            }
            self.write_settings(folder, place, cases, has_shared_args)?;
        }
        Ok(written)
    }

    /// Says whether its answer is a right output.
    fn write_case(&self, planned: &PlannedCase<'_>, path: &Path) -> Result<bool, ProblemError> {
        let (PlannedCase { series, case, .. }, judge) = (planned, &self.problem.judge);
        let instance = series.load(case)?;
        instance.validate()?;
        let (answer, is_answered) = if self.problem.package.is_some() {
            let answer = instance.answer()?.to_vec();
            let is_right = judge.as_batch().is_some() && instance.check(&answer)?.is_accepted();
            (answer, is_right)
        } else if instance.has_answer() || planted_answer(series, case).is_some() {
            let one_thread = Control {
                threads: 1,
                ..*self.control
            };
            (checked_answer(series, case, &instance, &one_thread)?, true)
        } else if judge.misses_answer(&instance)? {
            let message = "the checker compares with an answer, and there is no .ans file or reference solver";
            return Err(ProblemError::Judge(message.to_owned()));
        } else {
            (Vec::new(), false)
        };
        files::write(&path.with_added_extension("in"), instance.text())?;
        files::write(&path.with_added_extension("ans"), &answer)?;
        Ok(is_answered)
    }

    /// Writes a folder's settings, and in the current format those of the cases that differ from it.
    fn write_settings(
        &self,
        folder: &Folder,
        place: &Path,
        cases: &[(u64, PathBuf)],
        has_shared_args: bool,
    ) -> Result<(), ProblemError> {
        let (file, input_key, output_key) = match self.format {
            Format::Legacy => (
                "testdata.yaml",
                "input_validator_flags",
                "output_validator_flags",
            ),
            Format::Current => (
                "test_group.yaml",
                "input_validator_args",
                "output_validator_args",
            ),
        };
        let mut keys = folder.settings.clone();
        let checker_args = |case| [folder.adapter_args.clone(), self.checker_args(case)].concat();
        let usual = cases.first().filter(|_| !has_shared_args);
        let usual = usual
            .map(|&(case, _)| checker_args(case))
            .unwrap_or_default();
        if !usual.is_empty() {
            keys.push((output_key, self.args_value(&usual)?));
        }
        keys.extend(
            self.validator_args(folder, cases)?
                .map(|args| (input_key, args)),
        );
        for (case, path) in cases {
            let (settings, mut own) = (self.settings(*case), Vec::new());
            if !settings.named_files.is_empty() {
                return Err(refusal(
                    "solvers that read or write named files cannot be exported",
                ));
            } else if self.format == Format::Legacy {
                if settings.solver_args.is_empty() && settings.files.is_empty() {
                    continue;
                }
                return Err(refusal(
                    "a case's arguments and files need --format kattis-2025-09",
                ));
            }
            own.extend(
                (!settings.solver_args.is_empty()).then(|| ("args", json!(settings.solver_args))),
            );
            own.extend(
                Some(checker_args(*case))
                    .filter(|it| *it != usual)
                    .map(|it| (output_key, json!(it))),
            );
            write_yaml(&path.with_added_extension("yaml"), &own)?;
            for (name, source) in settings.working_files()? {
                copy_file(&source, &path.with_added_extension("files").join(name))?;
            }
        }
        // In the current format either every folder of `secret` has the file, or none has.
        let is_group = self.format == Format::Current
            && place.parent().is_some_and(|it| it.ends_with("secret"));
        if is_group && keys.is_empty() {
            keys.push((output_key, json!([])));
        }
        Ok(write_yaml(&place.join(file), &keys)?)
    }

    /// A folder has one set of arguments for the input validators: the first of its cases' that all
    /// of them pass.
    fn validator_args(
        &self,
        folder: &Folder,
        cases: &[(u64, PathBuf)],
    ) -> Result<Option<Value>, ProblemError> {
        let validating = |case: u64| {
            let own = self.settings(case);
            // The format itself adds the solver's arguments.
            let trim = |args: &Vec<String>| {
                args.strip_suffix(&own.solver_args[..])
                    .filter(|_| self.is_from_kattis())
                    .unwrap_or(args)
                    .to_vec()
            };
            let named = own.named_validator_args.iter();
            (
                trim(&own.validator_args),
                named
                    .map(|(name, args)| (name.clone(), trim(args)))
                    .collect(),
            )
        };
        let own_first = folder
            .own
            .iter()
            .chain(&folder.cases)
            .map(|&case| validating(case));
        let candidates = own_first
            .filter(|it| *it != Default::default())
            .chain([Default::default()]);
        let mut tried = Vec::new();
        'candidates: for candidate in candidates {
            if tried.contains(&candidate) {
                continue;
            }
            tried.push(candidate.clone());
            let (args, named) = candidate.clone();
            let settings = Arc::new(Settings {
                validator_args: args,
                named_validator_args: named,
                ..Settings::default()
            });
            for (_, path) in cases
                .iter()
                .filter(|&&(case, _)| validating(case) != candidate)
            {
                let input = Input {
                    settings: Some(settings.clone()),
                    ..Input::default()
                };
                let bytes = files::read(&path.with_added_extension("in"))?;
                if self.problem.load(bytes, input)?.validate().is_err() {
                    continue 'candidates;
                }
            }
            let (args, named) = (&settings.validator_args, &settings.named_validator_args);
            return match (named.first_key_value(), self.format) {
                (None, _) if !cases.is_empty() && self.hides_solver_args() => Ok(Some(json!(
                    [args.clone(), vec![END_OF_ARGS.to_owned()]].concat()
                ))),
                (None, _) => (!args.is_empty())
                    .then(|| self.args_value(args))
                    .transpose(),
                (Some(_), Format::Current) => Ok(Some(json!(named))),
                (Some((name, args)), Format::Legacy) if named.len() == 1 => Ok(Some(
                    json!({ "name": name, "flags": self.args_value(args)? }),
                )),
                _ => Err(refusal(
                    "arguments for several named validators need --format kattis-2025-09",
                )),
            };
        }
        let name = if folder.name == SAMPLE {
            "the samples"
        } else {
            &folder.name
        };
        Err(refusal(format!(
            "no one `validator_args` suits all the cases of {name}"
        )))
    }

    /// Has the `package`'s own programs judge each input and answer, as the problem's have. Gives the
    /// package's case for each of the plan's.
    pub(super) fn check_data<'a>(
        &self,
        package: &'a Problem,
        written: &[Written],
    ) -> Result<Vec<&'a Case>, ProblemError> {
        self.control.working("checking the package's cases");
        let cases = package.package.iter().flat_map(|package| &package.cases);
        let by_input =
            HashMap::<_, _>::from_iter(cases.filter_map(|case| Some((case.input.as_ref()?, case))));
        let checked = written.par_iter().map(|written| {
            self.stop_if_asked()?;
            let failure = |what: String| {
                refusal(format!(
                    "the package does not work as the problem does: {}: {what}\n\
                     if a program lacks one of its files, list them all under `sources` in problem.toml",
                    files::name_of(&written.path)
                ))
            };
            let case = by_input.get(&written.input());
            let case = *case.ok_or_else(|| failure("judges pass over its name".to_owned()))?;
            let instance = case.load(package)?;
            instance.validate().map_err(|error| failure(error.to_string()))?;
            if package.judge.as_batch().is_none() {
                return Ok(case);
            }
            let judgement = instance.check(&instance.answer()?)?;
            match judgement.verdict {
                Verdict::Accepted => Ok(case),
                Verdict::WrongAnswer if !written.is_answered => Ok(case),
                _ => Err(failure(format!("its answer is {judgement}"))),
            }
        });
        checked.collect()
    }
}
