//! The inputs and answers that a package leaves to its generators and its main solution.
//!
//! Each step's files are kept in the cache under a key of all that they follow from: the program's
//! sources, its arguments and its input. An edit therefore redoes only the steps that it touches,
//! and a package whose files are all there builds no generator. The first result of a step stays,
//! so that shards and resumed runs agree even if a generator does not repeat itself.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once, OnceLock};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::protocol::testlib;
use crate::cache::GENERATED;
use crate::executor::{Executor, Tool};
use crate::files;
use crate::model::{Control, Digest, Judgement, Limits, MIB, ProblemInfo, Verdict};
use crate::problem::judge::Batch;
use crate::problem::{
    Checker, Conditions, Input, Instance, Problem, ProblemError, Reading, Settings, Solver, Trace,
};
use crate::process::Scratch;
use crate::submission::Submission;

/// For a generator, and for a solution while it makes an answer.
pub(super) const LIMITS: Limits = Limits {
    time: Duration::from_mins(1),
    memory: 4096 * MIB,
    output: 1024 * MIB,
};

/// Runs read these files where they lie, so they are removed by age and never to make room.
const KEPT_UNUSED: Duration = Duration::from_hours(30 * 24);

/// The name under which a program's standard output stands among its files.
pub(super) const STDOUT: &str = "";

/// Contents by name.
pub(super) type Contents = BTreeMap<String, Vec<u8>>;

/// The files that `make` gives for `step`, or gave before, by name.
pub(super) fn once(
    step: &impl Serialize,
    make: impl FnOnce() -> Result<Contents, ProblemError>,
) -> Result<BTreeMap<String, PathBuf>, ProblemError> {
    let folder = std::path::absolute(GENERATED.folder())?;
    let step = String::from(Digest::of(step));
    let listing = folder.join(&step);
    let file = |content: Digest| folder.join(format!("{step}-{}", String::from(content)));
    let load = || {
        let listed: BTreeMap<String, Digest> =
            serde_json::from_slice(&files::read(&listing).ok()?).ok()?;
        // Only the listing is marked as used: a run stops if the time of a case's file changes.
        let _ = std::fs::File::open(&listing)
            .ok()?
            .set_modified(SystemTime::now());
        let whole = |(name, content)| {
            (files::digest(&file(content)) == content).then(|| (name, file(content)))
        };
        listed.into_iter().map(whole).collect::<Option<_>>()
    };
    if let Some(files) = load() {
        return Ok(files);
    }
    let made = make()?;
    prepare(&folder)?;
    let _lock = files::lock(&folder.join("lock"))?;
    if let Some(files) = load() {
        return Ok(files);
    }
    let mut listed = BTreeMap::new();
    for (name, bytes) in made {
        let content = Digest::from(blake3::hash(&bytes));
        files::write(&file(content), &bytes)?;
        listed.insert(name, content);
    }
    files::write(
        &listing,
        &serde_json::to_vec(&listed).map_err(io::Error::from)?,
    )?;
    Ok(listed
        .into_iter()
        .map(|(name, content)| (name, file(content)))
        .collect())
}

/// Makes the folder private, as it holds answers, and removes what has long been unused.
fn prepare(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    static TRIM: Once = Once::new();
    fs_err::create_dir_all(folder)?;
    TRIM.call_once(|| {
        let _ = fs_err::set_permissions(folder, std::fs::Permissions::from_mode(0o700));
        for path in files::list(folder).unwrap_or_default() {
            let name = files::name_of(&path);
            let listing = folder.join(name.split('-').next().unwrap_or_default());
            let used = listing
                .metadata()
                .or_else(|_| path.metadata())
                .and_then(|file| file.modified());
            if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > KEPT_UNUSED)) {
                let _ = fs_err::remove_file(path);
            }
        }
    });
    Ok(())
}

/// A generator or a solution, which is built only if the cache lacks some of its work.
pub(super) struct Producer {
    role: &'static str,
    source: Submission,
    /// For a package's submission, which is confined whatever it serves for.
    executor: Option<Executor>,
    limits: Limits,
    digest: OnceLock<Digest>,
    tool: OnceLock<Result<Tool, String>>,
}

impl Producer {
    pub(super) fn generator(source: Submission, limits: Limits) -> Self {
        Self {
            role: "the generator",
            source,
            executor: None,
            limits,
            digest: OnceLock::new(),
            tool: OnceLock::new(),
        }
    }

    pub(super) fn submission(
        role: &'static str,
        source: Submission,
        limits: Limits,
        executor: &Executor,
    ) -> Self {
        Self {
            role,
            executor: Some(executor.clone()),
            ..Self::generator(source, limits)
        }
    }

    /// Changes with its sources.
    pub(super) fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| self.source.digest())
    }

    fn tool(&self) -> Result<&Tool, ProblemError> {
        let build = || match &self.executor {
            Some(executor) => executor.tool(self.role, &self.source, self.limits),
            None => Tool::build(self.role, &self.source, self.limits),
        };
        let built = self
            .tool
            .get_or_init(|| build().map_err(|error| error.to_string()));
        built
            .as_ref()
            .map_err(|cause| ProblemError::Unsupported(cause.clone()))
    }

    /// Runs it in a folder of its own. Gives its [`STDOUT`], and those of `wanted` that it wrote.
    pub(super) fn run(&self, args: &[String], wanted: &[String]) -> Result<Contents, ProblemError> {
        let (mut tool, folder, links) = (self.tool()?.with(args), Scratch::new()?, Scratch::new()?);
        // A generator may seed itself from its folder's name, which under BAPCtools is its own.
        if let Some(home) = tool
            .executable
            .home()
            .filter(|_| self.executor.is_none())
            .map(Path::to_owned)
        {
            let link = links.path().join(files::name_of(&self.source.source));
            fs_err::os::unix::fs::symlink(&home, &link)?;
            for arg in &mut tool.executable.program.argv {
                if let Ok(inner) = Path::new(arg).strip_prefix(&home) {
                    *arg = link.join(inner).into();
                }
            }
        }
        let outcome = tool.run(&[], Some(folder.path()), &tool.executable.working_files())?;
        let mut contents = Contents::from([(STDOUT.to_owned(), tool.product(outcome)?)]);
        for name in wanted
            .iter()
            .filter(|name| folder.path().join(name).is_file())
        {
            contents.insert(name.clone(), files::read(&folder.path().join(name))?);
        }
        Ok(contents)
    }

    /// Its standard output, which is not cached.
    pub(super) fn print(&self, args: &[String]) -> Result<Vec<u8>, ProblemError> {
        Ok(self.run(args, &[])?.remove(STDOUT).unwrap_or_default())
    }

    /// The file with its output for `input`. With a testlib `interactor` and that one's digest, it
    /// is what the interactor writes for the checker.
    pub(super) fn answer(
        &self,
        input: Vec<u8>,
        settings: &Arc<Settings>,
        interactor: Option<&(Tool, Digest)>,
    ) -> Result<PathBuf, ProblemError> {
        let step = (
            ("answer", self.digest(), interactor.map(|it| it.1)),
            (*blake3::hash(&input).as_bytes(), settings.attempt_digest()),
        );
        let mut made = once(&step, || {
            let (tool, output) = (self.tool()?, Arc::default());
            let recorder = Box::new(Recorder(Arc::clone(&output)));
            let judge = match interactor {
                Some((interactor, _)) => testlib::interactive(interactor.clone(), Some(recorder)),
                None => Box::new(Batch(vec![recorder])),
            };
            let mut problem = Problem::new(ProblemInfo::default(), self.limits, judge);
            (problem.reading, problem.settings) = (Reading::Verbatim, settings.clone());
            let (judgement, _) = problem.load(input, Input::default())?.attempt(
                Solver::Program(&tool.executable),
                Conditions::new(self.limits, &Control::default()),
            )?;
            match crate::lock(&output).take() {
                Some(answer) => Ok(Contents::from([(STDOUT.to_owned(), answer)])),
                None => Err(tool.failure(judgement.feedback.unwrap_or(judgement.message), "")),
            }
        })?;
        Ok(made.remove(STDOUT).unwrap_or_default())
    }

    /// The file with its dialogue, or its passes, on a case that it must pass.
    pub(super) fn interaction(&self, instance: &Instance<'_>) -> Result<PathBuf, ProblemError> {
        let step = (
            ("interaction", self.digest(), instance.problem.info.judge),
            (
                *blake3::hash(instance.text()).as_bytes(),
                instance.settings.attempt_digest(),
            ),
        );
        let mut made = once(&step, || {
            let (tool, control) = (self.tool()?, Control::default());
            let conditions = Conditions {
                transcript: true,
                ..Conditions::new(self.limits, &control)
            };
            let (judgement, trace) =
                instance.attempt(Solver::Program(&tool.executable), conditions)?;
            match judgement.is_accepted() {
                true => Ok(Contents::from([(
                    STDOUT.to_owned(),
                    trace.log.unwrap_or_default(),
                )])),
                false => Err(tool.failure(judgement.to_string(), "")),
            }
        })?;
        Ok(made.remove(STDOUT).unwrap_or_default())
    }
}

/// A checker that keeps the output, and accepts it.
struct Recorder(Arc<Mutex<Option<Vec<u8>>>>);

impl Checker for Recorder {
    fn check(
        &self,
        _: &Instance<'_>,
        output: &[u8],
        _: &[u8],
        _: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        *crate::lock(&self.0) = Some(output.to_vec());
        Ok(Judgement::new(Verdict::Accepted, ""))
    }

    fn takes_answer(&self) -> bool {
        false
    }
}

/// For a generator that seeds itself from its arguments, as testlib's do: `command` with `seed` as
/// one more. Every fourth seed adds none, since some generators refuse an extra argument.
pub(super) fn with_seed_argument(command: &str, seed: u64) -> String {
    match seed.is_multiple_of(4) {
        true => command.to_owned(),
        false => format!("{command} {seed}"),
    }
}

/// The commands of some generated inputs, from the smallest input to the largest.
pub(super) fn by_size<'a>(inputs: impl Iterator<Item = (&'a String, &'a PathBuf)>) -> Vec<String> {
    let mut inputs = Vec::from_iter(inputs);
    inputs.sort_by_cached_key(|(_, input)| input.metadata().map_or(0, |file| file.len()));
    inputs
        .into_iter()
        .map(|(command, _)| command.clone())
        .collect()
}
