//! A task in the Italian format, which CMS imports and task-maker builds.

mod cases;
mod protocol;
mod solutions;
mod subtasks;
mod task;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::generated::{self, Producer};
use super::{is_backup, unsupported};
use crate::executor::{Executor, Tool};
use crate::files;
use crate::model::{Digest, Objective, ProblemInfo, ScoreRule, Stated};
use crate::problem::judge::{Batch, Communication};
use crate::problem::{Case, Judge, Package, Problem, ProblemError, Reading, Reference, Settings};
use crate::submission::{self, Hints, Languages, Submission, SubmissionError};
use cases::Maker;
use protocol::{CmsChecker, CmsValidator, WhiteDiff};
use subtasks::Subtasks;
use task::Task;
pub(super) use task::{FILE, ORIGINAL_FILE};

/// A checker gives each case a share of its worth.
const SCORE_RULE: ScoreRule = ScoreRule {
    objective: Objective::Max,
    full: Some(1.0),
    stated: Stated::Bounded,
};

pub(super) fn open(
    folder: &Path,
    languages: &Languages,
    executor: &Executor,
) -> Result<Problem, ProblemError> {
    let task = Task::read(folder)?;
    let program = |stems: &[&str]| find_program(folder, stems, languages);
    if let Some(controller) = program(&["check/controller", "cor/controller"])? {
        return Err(unsupported(
            &controller.source,
            "task-maker's interactive tasks",
        ));
    }
    let manager = program(&["check/manager", "cor/manager"])?;
    let checker = program(&["check/checker", "cor/correttore"])?;
    let validator = program(&["gen/validator", "gen/valida"])?;
    let generator = program(&["gen/generator", "gen/generatore"])?;
    let subtasks = Subtasks::read(folder, &task)?;
    let mut unread = Vec::from_iter(task.unknown_keys());
    let hints = solutions::hints(folder, &task)?;
    let jury = solutions::read(folder, &subtasks, languages, &hints, &mut unread)?;

    let build = |role, source| Tool::build(role, source, generated::LIMITS);
    let judge: Box<dyn Judge> = match (&manager, &checker) {
        (Some(manager), _) => Box::new(Communication {
            manager: build("the manager", manager)?,
            input_file: task.input_file().unwrap_or("input.txt").to_owned(),
            processes: task.processes(),
            uses_streams: task.uses_streams(),
            read: protocol::read,
        }),
        (None, Some(checker)) => Batch::of(CmsChecker(build("the checker", checker)?)),
        (None, None) => Batch::of(WhiteDiff),
    };
    let programs =
        [&manager, &checker, &validator].map(|it| it.as_ref().map(Submission::source_digest));
    let digest = Digest::of(&(files::digest(&task.path), programs));
    let info = ProblemInfo {
        name: files::name_of(folder),
        objective: Objective::Max,
        full_score: SCORE_RULE.full,
        fingerprint: Some(digest.into()),
        judge: Some(digest),
        ..ProblemInfo::default()
    };
    let mut problem = Problem::new(info, task.limits(), judge);
    problem.reading = Reading::Verbatim;
    if let Some(validator) = &validator {
        problem
            .validators
            .push(Box::new(CmsValidator(build("the validator", validator)?)));
    }
    let named_files = manager.is_none().then(|| task.named_files()).transpose()?;
    problem.settings = Arc::new(Settings {
        score_rule: SCORE_RULE,
        named_files: named_files.unwrap_or_default(),
        ..Settings::default()
    });
    let official = solutions::official(&jury).filter(|_| manager.is_none());
    problem.reference = solutions::official(&jury).cloned().map(|source| {
        let executor = executor.clone();
        let digested = source.clone();
        Reference::program(
            move || digested.digest(),
            move || {
                let tool = executor.tool(solutions::OFFICIAL, &source, generated::LIMITS);
                tool.map_err(|error| error.to_string())
            },
        )
    });
    let solution = |source: &Submission| {
        Producer::submission(
            solutions::OFFICIAL,
            source.clone(),
            generated::LIMITS,
            executor,
        )
    };
    let maker = Maker {
        folder,
        generator: generator.map(|source| Producer::generator(source, generated::LIMITS)),
        solution: official.map(solution),
        needs_answers: manager.is_none(),
        settings: &problem.settings,
    };
    let data = maker.data(&subtasks.tests, &mut unread)?;
    let cases = subtasks
        .tests
        .iter()
        .zip(&data.files)
        .map(|(test, (input, answer))| Case {
            settings: Some(Arc::new(Settings {
                validator_args: subtasks.validator_args(test),
                ..Settings::clone(&problem.settings)
            })),
            ..Case::stored(subtasks.name_of(test), input.clone(), answer.clone())
        });
    let named = |text: &String| format!("{}: {text}", files::name_of(folder));
    let package = Package {
        cases: cases.collect(),
        groups: Some(subtasks.tree()),
        submissions: jury,
        hints,
        unread: unread.iter().map(named).collect(),
        generated: data.by_name(),
        script: data.script,
        ..Package::default()
    };
    problem.warnings = unread.iter().chain(&data.warning).map(named).collect();
    problem.package = Some(package);
    Ok(problem)
}

/// The program whose path is one of `stems`, with an extension or else without: CMS wants a binary,
/// which was built from the source beside it for another machine.
fn find_program(
    folder: &Path,
    stems: &[&str],
    languages: &Languages,
) -> Result<Option<Submission>, ProblemError> {
    for stem in stems.iter().map(|stem| folder.join(stem)) {
        let all = files_in(stem.parent().unwrap_or(folder))?;
        let mut paths = Vec::from_iter(all.iter().filter(|path| path.with_extension("") == stem));
        paths.sort_by_key(|path| path.extension().is_none());
        // Such as `limiti.py` and `constraints.yaml`, which hold the task's bounds.
        let is_shared = |path: &&PathBuf| {
            ["py", "yaml", "toml"]
                .iter()
                .any(|it| files::has_extension(path, it))
        };
        let mut unknown = None;
        for path in paths {
            let hints = Hints {
                beside: all.iter().filter(is_shared).cloned().collect(),
                entry_point: Some(files::name_of(path)),
                ..Hints::default()
            };
            match submission::at_with(path, languages, &hints) {
                Err(error @ SubmissionError::NoProgram(_)) => unknown = Some(error),
                found => return Ok(Some(found?)),
            }
        }
        unknown.map_or(Ok(()), Err)?;
    }
    Ok(None)
}

/// The files of a folder that need not exist, without backups.
fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut all = if folder.is_dir() {
        files::list(folder)?
    } else {
        Vec::new()
    };
    all.retain(|path| path.is_file() && !is_backup(path));
    Ok(all)
}
