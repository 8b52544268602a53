//! The folder `data`: which cases each group's folder holds, and their files.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::names::{Names, allowed};
use super::scoring::{self, Scoring};
use super::{Contents, quoted, refusal, stop_if_asked};
use crate::files;
use crate::formats::kattis::data::LEGACY_SETTINGS;
use crate::model::{Control, Group, Verdict};
use crate::problem::{Case, Input, Problem, ProblemError, Settings};

const SAMPLE: &str = "sample";
const SECRET: &str = "secret";

pub(super) struct Data {
    /// The samples come first, if there are any.
    pub(super) folders: Vec<Folder>,
    /// By case: its files' name, and the folder that holds them. Other folders have links.
    homes: Vec<(String, usize)>,
}

pub(super) struct Folder {
    /// From `data`.
    path: PathBuf,
    pub(super) group: Group,
    /// Places in [`Contents::cases`]: its own, and then those that it requires.
    cases: Vec<usize>,
}

impl Data {
    pub(super) fn arrange(contents: &Contents<'_>) -> Self {
        let described = contents.groups.map(Group::walk).unwrap_or_default();
        let described = described.into_iter().skip(1);
        let described = HashMap::<_, _>::from_iter(described.map(|it| (it.name.as_str(), it)));
        let (mut groups, mut own) = (Vec::new(), HashMap::<&str, Vec<usize>>::new());
        for (place, case) in contents.cases.iter().enumerate() {
            let cases = own.entry(&case.group).or_default();
            if cases.is_empty() {
                let plain = || Group {
                    name: case.group.clone(),
                    ..Group::default()
                };
                let group = described.get(case.group.as_str());
                groups.push(group.map_or_else(plain, |&group| group.clone()));
            }
            cases.push(place);
        }
        let own_cases = |name: &str| own.get(name).into_iter().flatten().copied();

        let public = groups.iter().filter(|group| group.public);
        let samples = Vec::from_iter(public.flat_map(|group| own_cases(&group.name)));
        let mut folders = Vec::from_iter((!samples.is_empty()).then(|| Folder {
            path: SAMPLE.into(),
            group: Group::default(),
            cases: samples,
        }));
        // Samples earn no points, and a package must have secret cases.
        let is_secret = |group: &Group| !group.public || group.points.is_some();
        if groups.iter().any(is_secret) {
            groups.retain(is_secret);
        }
        let digits = groups.len().to_string().len();
        for (group, number) in groups.into_iter().zip(1..) {
            let (mut required, mut waiting) = (BTreeSet::new(), Vec::from_iter(&group.requires));
            while let Some(name) = waiting.pop() {
                if required.insert(name) {
                    waiting.extend(
                        described
                            .get(name.as_str())
                            .iter()
                            .flat_map(|it| &it.requires),
                    );
                }
            }
            let required = required.into_iter().filter(|_| group.points.is_some());
            let cases = own_cases(&group.name).chain(required.flat_map(|name| own_cases(name)));
            // Judges take the folders in the order of their names.
            let name = format!("{number:0digits$}-{}", group.name);
            folders.push(Folder {
                path: Path::new(SECRET).join(allowed(name.trim_end_matches('-'))),
                cases: cases.collect(),
                group,
            });
        }

        let mut names = Names::default();
        let homes = contents.cases.iter().map(|case| {
            let is_public = described.get(&*case.group).is_some_and(|it| it.public);
            let is_own = |folder: &Folder| !folder.is_sample() && folder.group.name == case.group;
            let home = folders.iter().position(is_own).filter(|_| !is_public);
            (names.claim(&case.name), home.unwrap_or_default())
        });
        Self {
            homes: homes.collect(),
            folders,
        }
    }

    pub(super) fn write(
        &self,
        data: &Path,
        contents: &Contents<'_>,
        scoring: Scoring,
        control: &Control<'_>,
    ) -> Result<(), ProblemError> {
        control.working("writing the cases");
        let file = |case: usize, extension: &str| {
            let (name, home) = &self.homes[case];
            let folder = data.join(&self.folders[*home].path);
            folder.join(format!("{name}.{extension}"))
        };
        (0..self.homes.len()).into_par_iter().try_for_each(|case| {
            stop_if_asked(control)?;
            let made = (contents.make)(case)?;
            files::write(&file(case, "in"), &made.input)?;
            Ok::<_, ProblemError>(files::write(&file(case, "ans"), &made.answer)?)
        })?;

        let settings = |folder: &Path, text: String| match text.is_empty() {
            true => Ok(()),
            false => files::write(&folder.join(LEGACY_SETTINGS), text.as_bytes()),
        };
        let points = self.folders.iter().map(|it| scoring::points(&it.group));
        let (total, full) = (points.sum(), contents.problem.settings.score_rule.full);
        settings(data, scoring.root(total, full))?;
        settings(&data.join(SECRET), scoring.secret(total))?;
        for (place, folder) in self.folders.iter().enumerate() {
            let path = data.join(&folder.path);
            fs_err::create_dir_all(&path)?;
            for &case in folder.cases.iter().filter(|&&it| self.homes[it].1 != place) {
                for target in ["in", "ans"].map(|extension| file(case, extension)) {
                    let link = path.join(files::name_of(&target));
                    let target = files::relative(&target, &path);
                    fs_err::os::unix::fs::symlink(target, link)?;
                }
            }
            let mut text = scoring.group(&folder.group);
            let args = folder.validator_args(contents, &|case| file(case, "in"))?;
            if !args.is_empty() {
                let _ = writeln!(text, "input_validator_flags: {}", quoted(&args.join(" ")));
            }
            settings(&path, text)?;
        }
        Ok(())
    }
}

impl Folder {
    pub(super) fn is_sample(&self) -> bool {
        self.path == Path::new(SAMPLE)
    }

    /// A folder has one list for all its cases: the first of theirs that all of them pass.
    fn validator_args<'a>(
        &self,
        contents: &'a Contents<'_>,
        input_of: &dyn Fn(usize) -> PathBuf,
    ) -> Result<&'a [String], ProblemError> {
        let args_of = |case: usize| &contents.cases[case].validator_args[..];
        let mut tried = BTreeSet::new();
        let candidates = self.cases.iter().map(|&case| args_of(case));
        let candidates = candidates.filter(|args| !args.is_empty()).chain([&[][..]]);
        'candidates: for args in candidates.filter(|&args| tried.insert(args)) {
            if let Some(arg) = args
                .iter()
                .find(|arg| arg.split_whitespace().ne([arg.as_str()]))
            {
                return Err(refusal(format!(
                    "the validator's argument `{arg}` cannot be exported: judges split at white space"
                )));
            }
            let settings = Some(Arc::new(Settings {
                validator_args: args.to_vec(),
                ..Settings::default()
            }));
            for &case in self.cases.iter().filter(|&&case| args_of(case) != args) {
                let input = Input {
                    settings: settings.clone(),
                    ..Input::default()
                };
                let instance = (contents.problem).load(files::read(&input_of(case))?, input)?;
                if instance.validate().is_err() {
                    continue 'candidates;
                }
            }
            return Ok(args);
        }
        Err(refusal(format!(
            "no one `validator_args` suits all the cases of {}",
            self.path.display()
        )))
    }
}

/// The cases of a package that has been read back.
pub(super) fn cases(package: &Problem) -> impl Iterator<Item = &Case> {
    package.package.iter().flat_map(|package| &package.cases)
}

/// Has the package's own programs judge each input and answer, as the problem's have.
pub(super) fn check(package: &Problem, control: &Control<'_>) -> Result<(), ProblemError> {
    control.working("checking the package's cases");
    let originals = Vec::from_iter(
        cases(package).filter(|case| !case.input.as_deref().is_some_and(Path::is_symlink)),
    );
    originals.into_par_iter().try_for_each(|case| {
        stop_if_asked(control)?;
        let instance = case.load(package)?;
        let failure = |what: String| ProblemError::Judge(format!("{}: {what}", case.name));
        (instance.validate()).map_err(|error| failure(error.to_string()))?;
        if package.judge.as_batch().is_none() {
            return Ok(());
        }
        let answer = instance.answer()?;
        let judgement = instance.check(&answer)?;
        match judgement.verdict {
            Verdict::Accepted => Ok(()),
            Verdict::WrongAnswer if answer.is_empty() => Ok(()),
            _ => Err(failure(format!("its answer is {judgement}"))),
        }
    })
}
