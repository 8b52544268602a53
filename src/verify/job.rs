//! The steps of `verify`: a job for each problem, which is opened, checked, and perhaps hunted.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Findings, Jury, report};
use crate::dataset::{DatasetError, PinnedCase, contest};
use crate::files;
use crate::formats::Registry;
use crate::model::Control;
use crate::plain::counted;
use crate::problem::{Problem, ProblemError};
use crate::report::{html, write_run};
use crate::results::{ResultsError, RunFolder};
use crate::run::{Config, Observer, OnChange, RunError, Runner};
use crate::score::ScoreError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum VerifyError {
    #[error("{0}")]
    Usage(&'static str),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    #[error(transparent)]
    Results(#[from] ResultsError),
    #[error(transparent)]
    Score(#[from] ScoreError),
    #[error(transparent)]
    File(#[from] std::io::Error),
}

pub(crate) struct Request {
    /// With one dataset.
    pub(crate) config: Config,
    /// With several problems, each gets a folder in it.
    pub(crate) out: Option<PathBuf>,
    /// How long to hunt, for each problem.
    pub(crate) hunt: Option<Duration>,
    /// Whether what a hunt finds is added to the spec.
    pub(crate) add: bool,
}

/// One problem's verification.
pub(crate) struct Job<'a> {
    request: &'a Request,
    config: Config,
    out: Option<PathBuf>,
    /// Its folder's name, if it is one of a contest's packages.
    package: Option<String>,
    /// `None` until the run's folder has been created.
    folder: Option<RunFolder>,
}

/// What a job shows as it goes.
pub(crate) trait Audience: Observer {
    /// Rows are about to be written, so an interrupt should now end the work in order.
    fn grading_starts(&self, problem: &str);

    /// Does a step that reports its progress to a [`Control`].
    fn step<T>(&self, work: impl FnOnce(&Control<'_>) -> T) -> T;

    fn say(&self, text: String) -> std::io::Result<()>;
}

impl Request {
    fn dataset(&self) -> &Path {
        self.config.datasets[0].as_ref()
    }

    pub(crate) fn jobs(&self) -> Result<Vec<Job<'_>>, VerifyError> {
        if self.add && !(self.dataset().is_file() && files::has_extension(self.dataset(), "toml")) {
            return Err(VerifyError::Usage(
                "--add needs a spec's file, to which it appends",
            ));
        }
        self.out
            .as_deref()
            .map(RunFolder::check_vacant)
            .transpose()?;
        let job = |config, name: Option<&str>, package| Job {
            request: self,
            config,
            out: (self.out.as_ref()).map(|out| name.map_or(out.clone(), |name| out.join(name))),
            package,
            folder: None,
        };
        if Registry::is_problem(self.dataset()) {
            return Ok(vec![job(self.config.clone(), None, None)]);
        }
        if let Some(packages) = contest::packages(self.dataset())? {
            let configs = self.by_package(packages)?.into_iter();
            return Ok(configs
                .map(|(name, config)| job(config, Some(&name), Some(name.clone())))
                .collect());
        }
        let configs = self.by_problem()?;
        let is_mixed = configs.len() > 1;
        let jobs = configs.into_iter().map(|config| {
            let name = config
                .problem
                .as_ref()
                .filter(|_| is_mixed)
                .map(|name| files::name_of(name.as_ref()));
            job(config, name.as_deref(), None)
        });
        Ok(jobs.collect())
    }

    /// The name and the configuration of each of a contest's packages. None is opened yet.
    fn by_package(&self, mut packages: Vec<PathBuf>) -> Result<Vec<(String, Config)>, VerifyError> {
        let name = |path: &Path| {
            crate::archive::stem(path)
                .filter(|_| path.is_file())
                .map_or_else(|| files::name_of(path), |stem| stem.to_string())
        };
        if let Some(wanted) = &self.config.problem {
            packages.retain(|path| name(path) == name(wanted.as_ref()));
        }
        let configs = Vec::from_iter(packages.iter().map(|path| {
            let submissions = self
                .config
                .submissions
                .as_ref()
                .map(|folder| folder.join(name(path)));
            let config = Config {
                datasets: vec![path.display().to_string()],
                problem: None,
                submissions: submissions.filter(|folder| folder.is_dir()),
                ..self.config.clone()
            };
            (name(path), config)
        }));
        if configs.is_empty() {
            return Err(VerifyError::Usage(
                "--problem names none of the contest's packages",
            ));
        }
        self.require_submissions(configs.iter().map(|(_, config)| config))?;
        Ok(configs)
    }

    /// A configuration for each problem that is to be verified. Where the dataset has several, the
    /// submissions of each are in a folder of its name.
    fn by_problem(&self) -> Result<Vec<Config>, VerifyError> {
        let (plan, _) = self.config.plan()?;
        let mut problems = plan.problems();
        let is_mixed = problems.len() > 1;
        let folder = self.config.submissions.as_deref();
        let is_named = |problem: &&Problem| folder.is_some_and(|it| it.ends_with(problem.name()));
        if problems.iter().any(is_named) {
            problems.retain(is_named);
        }
        let is_alone = problems.len() == 1;
        let configure = |problem: &Problem| Config {
            problem: match &problem.info.path {
                _ if !is_mixed => self.config.problem.clone(),
                Some(path) => Some(path.display().to_string()),
                None => Some(problem.name().to_owned()),
            },
            submissions: match folder.map(|folder| (folder, folder.join(problem.name()))) {
                Some((_, own)) if own.is_dir() => Some(own),
                Some((folder, _)) => is_alone.then(|| folder.to_owned()),
                None => None,
            },
            ..self.config.clone()
        };
        let configs = Vec::from_iter(problems.into_iter().map(configure));
        self.require_submissions(configs.iter())?;
        Ok(configs)
    }

    fn require_submissions<'a>(
        &self,
        mut configs: impl Iterator<Item = &'a Config>,
    ) -> Result<(), VerifyError> {
        match self.config.submissions.is_some() && configs.all(|one| one.submissions.is_none()) {
            true => Err(VerifyError::Usage(
                "the dataset has several problems: choose one with --problem, or keep the \
                 submissions of each in a folder of its name",
            )),
            false => Ok(()),
        }
    }
}

impl Job<'_> {
    /// Gives the findings, and adds what a hunt finds to `hunted`. In a contest, whatever stops
    /// one package is a finding, so that the others still have theirs.
    pub(crate) fn run(
        mut self,
        audience: &impl Audience,
        hunted: &mut String,
    ) -> Result<Findings, VerifyError> {
        let (error, problem) = match (self.verify_and_hunt(audience, hunted), self.package) {
            (Err(error), Some(name))
                if !matches!(error, VerifyError::Run(RunError::Interrupted)) =>
            {
                (error, name)
            }
            (result, _) => return result,
        };
        let mut findings = Findings {
            problem,
            ..Findings::default()
        };
        let list = if error.is_the_packages() {
            &mut findings.faults
        } else {
            &mut findings.unchecked
        };
        list.push(error.to_string());
        audience.say(report::text(&findings))?;
        Ok(findings)
    }

    fn verify_and_hunt(
        &mut self,
        audience: &impl Audience,
        hunted: &mut String,
    ) -> Result<Findings, VerifyError> {
        let (jury, findings) = self.verify(audience)?;
        let Some(time) = self.request.hunt else {
            return Ok(findings);
        };
        if let Err(error) = jury.require_generator() {
            audience.say(format!("nothing can be hunted: {error}\n"))?;
            return Ok(findings);
        }
        let spec = self.request.dataset();
        let found = audience.step(|control| jury.hunt(&findings, time, spec, control))?;
        for (name, tried) in &found.missed {
            audience.say(format!(
                "nothing was found for {name} among {}\n",
                counted(*tried, "input")
            ))?;
        }
        if found.additions.is_empty() {
            if found.missed.is_empty() {
                audience
                    .say("no wrong submission survives, so there is nothing to hunt\n".into())?;
            }
            return Ok(findings);
        }
        audience.say(found.additions.clone())?;
        *hunted += &found.additions;
        if !self.request.add {
            return Ok(findings);
        }
        PinnedCase::append(spec, &found.additions)?;
        audience.say(format!("added to {}; verifying it again\n", spec.display()))?;
        Ok(self.verify(audience)?.1)
    }

    /// A second time, only the new rows are made.
    fn verify(&mut self, audience: &impl Audience) -> Result<(Jury, Findings), VerifyError> {
        let out = self.out.as_deref();
        let jury = audience.step(|control| Jury::gather(&self.config, out, control))?;
        if self.request.hunt.is_some() && self.package.is_none() {
            jury.require_generator().map_err(RunError::from)?;
            if jury.grading.solvers.is_empty() {
                return Err(VerifyError::Usage(
                    "--hunt needs --submissions, to know what to catch",
                ));
            }
        }
        audience.grading_starts(jury.problem().name());
        if jury.grading.solvers.is_empty() {
            let findings = audience.step(|control| jury.findings(None, control))?;
            audience.say(report::text(&findings))?;
            return Ok((jury, findings));
        }
        let folder = self
            .folder
            .take()
            .map_or_else(|| RunFolder::create(out), Ok)?;
        let folder = &*self.folder.insert(folder);
        let runner = Runner::open(&jury.grading, folder, None, OnChange::Regrade)?;
        match audience.step(|control| runner.complete(control, audience)) {
            // The findings name the missing compilers.
            Ok(()) | Err(RunError::Unavailable(_)) => {}
            Err(error) => return Err(error.into()),
        }
        let standings = audience
            .step(|control| write_run(folder, false, control))?
            .standings;
        let findings =
            audience.step(|control| jury.findings(Some((folder.path(), &standings)), control))?;
        // The page leads with the findings, which needed the run's standings first.
        let json = report::json(std::slice::from_ref(&findings));
        files::write(
            &folder.path().join(html::findings::FILE),
            format!("{json:#}").as_bytes(),
        )?;
        audience.step(|control| write_run(folder, false, control))?;
        let page = folder.path().join("report.html");
        audience.say(format!(
            "{}page: {}\n",
            report::text(&findings),
            page.display()
        ))?;
        Ok((jury, findings))
    }
}

impl VerifyError {
    /// Whether the package is at fault, rather than this machine or what gradebench can read.
    fn is_the_packages(&self) -> bool {
        let Self::Run(RunError::Problem(error) | RunError::Dataset(DatasetError::Problem(error))) =
            self
        else {
            return matches!(self, Self::Run(RunError::Dataset(_)));
        };
        matches!(
            error,
            ProblemError::Definition { .. } | ProblemError::Build { .. } | ProblemError::Judge(_)
        )
    }
}
