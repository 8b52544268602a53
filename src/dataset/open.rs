//! From a dataset's name or path to its cases.

use std::collections::{HashMap, HashSet};
use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layout::{self, Answers, Layout};
use super::series::Cases;
use super::{
    Case, CompareOptions, Dataset, DatasetError, Plan, Seeds, Series, attachments, contest,
    listing, refresh, spec,
};
use crate::formats::{Registry, problem_toml};
use crate::model::Params;
use crate::problem::Problem;
use crate::problem::judge::NamedFiles;
use crate::toml_file::TomlFile;
use crate::{archive, files, plain};

const BUILT_IN: [(&str, &str); 3] = [
    ("smoke", include_str!("../../datasets/smoke.toml")),
    ("standard", include_str!("../../datasets/standard.toml")),
    ("hard", include_str!("../../datasets/hard.toml")),
];

/// Opens the datasets of one command.
pub(crate) struct Opener {
    pub(crate) registry: Registry,
    /// What plain files are for; it also picks from a mixed dataset.
    problem: Option<Arc<Problem>>,
    pub(crate) compare: CompareOptions,
    /// In place of the problems' own.
    pub(crate) named_files: NamedFiles,
    /// Why each package of a contest that was left out could not be opened.
    pub(crate) broken: Vec<String>,
    /// The problems made for tests that have none, by their folder.
    plain: HashMap<PathBuf, Arc<Problem>>,
    answers: Answers,
}

impl Opener {
    pub(crate) fn new(problem: Option<&str>, mut registry: Registry) -> Result<Self, DatasetError> {
        let problem = problem
            .map(|name| registry.open(name, Path::new("")))
            .transpose()?;
        Ok(Self {
            registry,
            problem,
            compare: CompareOptions::default(),
            named_files: NamedFiles::default(),
            broken: Vec::new(),
            plain: HashMap::new(),
            answers: Answers::default(),
        })
    }

    /// The plan of all `datasets`, which this has opened. Refuses a flag that would change nothing.
    pub(crate) fn plan(&self, mut datasets: Vec<Dataset>) -> Result<Plan, DatasetError> {
        if let Some(flag) = self.compare.any_flag().filter(|_| self.plain.is_empty()) {
            return Err(DatasetError::OwnChecker(flag));
        }
        if !self.named_files.is_empty() {
            let mut all = datasets.iter_mut().flat_map(|dataset| &mut dataset.series);
            all.try_for_each(|series| series.set_named_files(&self.named_files))?;
        }
        let mut plan = Plan::new(datasets)?;
        plan.broken.clone_from(&self.broken);
        Ok(plan)
    }

    /// As [`Self::open`], and a contest gives a dataset for each of its packages that opens.
    pub(crate) fn open_all(&mut self, argument: &str) -> Result<Vec<Dataset>, DatasetError> {
        let is_built_in = BUILT_IN.iter().any(|&(name, _)| name == argument);
        let packages = match is_built_in || self.problem.is_some() {
            true => None,
            false => contest::packages(&self.registry.folder(argument.as_ref())?)?,
        };
        let Some(packages) = packages else {
            return Ok(vec![self.open(argument)?]);
        };
        let mut datasets = Vec::new();
        for path in packages {
            match self.open_package(&path) {
                Ok(dataset) => datasets.push(dataset),
                Err(error) => self
                    .broken
                    .push(format!("{} is not graded: {error}", files::name_of(&path))),
            }
        }
        match datasets.is_empty() {
            true => Err(DatasetError::BrokenContest(self.broken.join("\n"))),
            false => Ok(datasets),
        }
    }

    /// One of a contest's packages. It is never taken for a folder of tests.
    pub(crate) fn open_package(&mut self, path: &Path) -> Result<Dataset, DatasetError> {
        refresh::require_finished(path)?;
        self.registry.open_path(path)?;
        self.open(&path.to_string_lossy())
    }

    /// A case of `problem`, or else of the one given before, for each of its generator's `seeds`.
    pub(crate) fn seeded(
        &mut self,
        problem: Option<&str>,
        seeds: &Seeds,
    ) -> Result<Dataset, DatasetError> {
        let problem = match (problem, &self.problem) {
            (None, Some(problem)) => problem.clone(),
            (name, _) => self
                .registry
                .open(name.unwrap_or_default(), Path::new(""))?,
        };
        let series = Series::seeded(problem.clone(), "", &Params::new(), seeds)?;
        Ok(Dataset::of(problem.name(), series))
    }

    /// Opens a built-in name, a spec, a folder, an archive or one input file.
    pub(crate) fn open(&mut self, argument: &str) -> Result<Dataset, DatasetError> {
        let mut dataset = match BUILT_IN.into_iter().find(|&(name, _)| name == argument) {
            Some((name, text)) => {
                let file = TomlFile {
                    name: name.to_owned(),
                    text: text.to_owned(),
                };
                Dataset {
                    name: name.to_owned(),
                    ..self.spec(&file, Path::new(""))?
                }
            }
            None => Dataset {
                path: Some(argument.into()),
                ..self.path(argument.as_ref())?
            },
        };
        let wanted = self.problem.as_ref().map(|problem| problem.name());
        let is_wanted = |name: &str| wanted.is_none_or(|wanted| wanted == name);
        dataset
            .series
            .retain(|series| series.len() > 0 && is_wanted(series.problem.name()));
        dataset.groups.retain(|(problem, _)| is_wanted(problem));
        if dataset.series.is_empty() {
            return Err(DatasetError::NoCases {
                dataset: argument.to_owned(),
                problem: wanted.map(String::from),
            });
        }
        for series in &mut dataset.series {
            if let Cases::Listed(cases) = &mut series.cases {
                cases
                    .iter_mut()
                    .try_for_each(|case| attachments::attach(case, &series.settings))?;
            }
        }
        Ok(dataset)
    }

    fn spec(&mut self, file: &TomlFile, base: &Path) -> Result<Dataset, DatasetError> {
        spec::read(file, base, &mut self.registry, &mut self.answers)
    }

    fn path(&mut self, path: &Path) -> Result<Dataset, DatasetError> {
        let argument = path.to_string_lossy().into_owned();
        if path.is_dir() || archive::is_archive(path) {
            let folder = self.registry.folder(path)?;
            let name = files::name_of(&fs_err::canonicalize(&folder)?);
            return Ok(Dataset {
                name,
                ..self.folder(path, &folder)?
            });
        }
        if !path.exists() {
            return Err(match self.registry.builtin(&argument) {
                Some(_) => DatasetError::NotADataset(argument),
                None => DatasetError::Unknown(argument),
            });
        }
        let (name, base) = (layout::case_name(path), path.parent().unwrap_or(path));
        if files::has_extension(path, "toml") || !layout::is_input(path) {
            let read = TomlFile::read(path)
                .map_err(Into::into)
                .and_then(|file| self.spec(&file, base));
            let read = read.map_err(|error| match files::has_extension(path, "toml") {
                true => error,
                false => DatasetError::NotASpec {
                    path: path.to_owned(),
                    source: error.into(),
                },
            });
            let name = path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            return Ok(Dataset { name, ..read? });
        }
        if !path.is_file() {
            return Err(DatasetError::NotAFile(path.to_owned()));
        }
        let case = Case::stored(name.clone(), path.to_owned(), self.answers.of(path));
        let problem = self.problem_of(path, base, case.answer.is_some())?;
        Ok(Dataset::of(&name, Series::listed(problem, "", vec![case])))
    }

    /// `given` is `folder`, or the archive that it was unpacked from.
    fn folder(&mut self, given: &Path, folder: &Path) -> Result<Dataset, DatasetError> {
        refresh::require_finished(folder)?;
        if Registry::is_problem(folder) {
            let problem = self.registry.open_path(given)?;
            return own_cases(folder, problem);
        }
        if folder.join(listing::FILE).exists() {
            return self.listed(folder);
        }
        let needs_answers =
            |problem: &Arc<Problem>| problem.judge.takes_answer() && problem.reference.is_none();
        let needs_answers = self.problem.as_ref().is_none_or(needs_answers);
        let mut layouts = vec![(String::new(), Layout::read(folder, needs_answers)?)];
        let listed = files::list_with_types(folder)?.into_iter();
        let inner =
            listed.filter(|(path, kind)| kind.is_dir() && !attachments::is_attachment(path));
        let mut inner_folders = Vec::from_iter(inner.map(|(path, _)| path));
        // A folder with no tests of its own may have a folder for each group.
        if layouts[0].1.cases.is_empty() {
            for inner in &inner_folders {
                let (group, mut layout) =
                    (files::name_of(inner), Layout::read(inner, needs_answers)?);
                for case in &mut layout.cases {
                    case.name = format!("{group}/{}", case.name);
                }
                layouts.push((group, layout));
            }
        } else {
            let own = &mut layouts[0].1;
            let inputs = || own.cases.iter().flat_map(|case| &case.input);
            inner_folders.retain(|inner| {
                let has_tests = || Layout::read(inner, true).is_ok_and(|it| it.has_answers());
                has_tests() && !inputs().any(|input| input.starts_with(inner))
            });
            own.strays.append(&mut inner_folders);
        }
        let mut cases = layouts.iter().flat_map(|(_, layout)| &layout.cases);
        if cases.clone().next().is_none() {
            return Err(DatasetError::EmptyFolder(given.to_owned()));
        }
        let problem = self.problem_of(given, folder, cases.any(|case| case.answer.is_some()))?;
        let what = format!(
            "in {}, these fit no layout of tests and are left out",
            given.display()
        );
        let strays = Vec::from_iter(layouts.iter().flat_map(|(_, layout)| layout.strays.clone()));
        layouts.retain(|(_, layout)| !layout.cases.is_empty());
        let series = (layouts.into_iter())
            .map(|(group, layout)| Series::listed(problem.clone(), &group, layout.cases));
        Ok(Dataset {
            warnings: Vec::from_iter(naming(&what, &strays)),
            series: series.collect(),
            ..Dataset::default()
        })
    }

    /// The problem of the plain files at `path`, which lie in `folder`.
    fn problem_of(
        &mut self,
        path: &Path,
        folder: &Path,
        has_answers: bool,
    ) -> Result<Arc<Problem>, DatasetError> {
        if let Some(problem) = &self.problem {
            return Ok(problem.clone());
        }
        if !has_answers {
            return Err(DatasetError::NeedsProblem(path.to_owned()));
        }
        let place = fs_err::canonicalize(Path::new(".").join(folder))?;
        if let Some(problem) = self.plain.get(&place) {
            return Ok(problem.clone());
        }
        let mut name = files::name_of(&place);
        if self.plain.values().any(|problem| problem.name() == name) {
            name = folder.display().to_string();
        }
        Ok(self
            .plain
            .entry(place)
            .or_insert(Arc::new(problem_toml::comparing(
                &name,
                self.compare.comparison(),
            )))
            .clone())
    }

    /// A folder with `manifest.csv`, and the `*.in` that were added to it.
    fn listed(&mut self, folder: &Path) -> Result<Dataset, DatasetError> {
        let mut dataset = listing::read(folder, &mut self.registry)?;
        let cases = dataset.series.iter().flat_map(Series::stored_cases);
        let listed: HashSet<_> = cases.filter_map(|case| case.input.as_ref()).collect();
        let mut added = dot_in_cases(folder)?;
        added.retain(|case| {
            case.input
                .as_ref()
                .is_some_and(|input| !listed.contains(input))
        });
        let mut problems = dataset.series.iter().map(|series| &series.problem);
        let only_problem = problems
            .next()
            .filter(|first| problems.all(|other| Arc::ptr_eq(first, other)));
        match only_problem.cloned() {
            // In a dataset with points, they would earn none.
            Some(problem) if dataset.groups.is_empty() => {
                dataset.series.push(Series::listed(problem, "", added))
            }
            _ => {
                let listing = folder.join(listing::FILE);
                let what = format!(
                    "left out, as {} does not say which problem and group they are for",
                    listing.display()
                );
                let paths = Vec::from_iter(added.into_iter().filter_map(|case| case.input));
                dataset.warnings.extend(naming(&what, &paths));
            }
        }
        Ok(dataset)
    }
}

/// The cases that a problem's own folder holds: a package's, or its `*.in`.
fn own_cases(folder: &Path, problem: Arc<Problem>) -> Result<Dataset, DatasetError> {
    let Some(package) = &problem.package else {
        let cases = dot_in_cases(folder)?;
        if cases.is_empty() {
            return Err(DatasetError::NotADataset(folder.display().to_string()));
        }
        return Ok(Dataset::of("", Series::listed(problem, "", cases)));
    };
    let series = package
        .cases
        .chunk_by(|first, second| first.group() == second.group())
        .map(|cases| Series::listed(problem.clone(), cases[0].group(), cases.to_vec()));
    Ok(Dataset {
        series: series.collect(),
        groups: Vec::from_iter(
            package
                .groups
                .clone()
                .map(|root| (problem.name().to_owned(), root)),
        ),
        ..Dataset::default()
    })
}

fn dot_in_cases(folder: &Path) -> Result<Vec<Case>, DatasetError> {
    let mut paths = files::list_with_types(folder)?;
    paths.retain(|(path, kind)| files::has_extension(path, "in") && !kind.is_dir());
    let mut answers = Answers::default();
    let case = |(path, kind): (PathBuf, FileType)| match kind.is_file() {
        true => Ok(Case::stored(
            layout::case_name(&path),
            path.clone(),
            answers.of(&path),
        )),
        false => Err(DatasetError::NotAFile(path)),
    };
    paths.into_iter().map(case).collect()
}

fn naming(what: &str, paths: &[PathBuf]) -> Option<String> {
    let names = Vec::from_iter(paths.iter().map(|path| files::name_of(path)));
    (!names.is_empty()).then(|| format!("{what}: {}", plain::some_of(&names)))
}
