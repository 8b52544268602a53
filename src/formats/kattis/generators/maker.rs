//! Making one case's files, by the generator and the solution that its rule names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::case::{CaseRule, EXTENSIONS, Solution};
use super::command::{Command, STEM};
use super::rules::Rules;
use super::{Context, link};
use crate::files;
use crate::formats::generated::{self, Contents, Producer, STDOUT};
use crate::model::Limits;
use crate::problem::{ProblemError, RecordInteraction};
use crate::submission::{self, Hints};

/// A case's files by extension.
pub(super) type CaseFiles = BTreeMap<String, PathBuf>;

pub(super) struct Maker<'a> {
    context: &'a Context<'a>,
    data: &'a Path,
    pub(super) generators: BTreeMap<String, Producer>,
    /// By their path. The one for cases that state none is under the empty path.
    solutions: BTreeMap<String, Arc<Producer>>,
}

impl Context<'_> {
    pub(super) fn maker<'a>(
        &'a self,
        rules: &Rules,
        data: &'a Path,
    ) -> Result<Maker<'a>, ProblemError> {
        let mut maker = Maker {
            context: self,
            data,
            generators: BTreeMap::new(),
            solutions: BTreeMap::new(),
        };
        let limits = Limits {
            time: self.metadata.generator_time(),
            ..generated::LIMITS
        };
        let solution = |source| {
            Arc::new(Producer::submission(
                "the solution",
                source,
                limits,
                self.executor,
            ))
        };
        let hints = Hints {
            constants: self.metadata.constants.clone(),
            ..Hints::default()
        };
        let folder = self.package.join("generators");
        for case in &rules.cases {
            let source = |path: &Path, hints: &Hints| {
                let own = self
                    .submissions
                    .iter()
                    .find(|it| it.submission.source == path);
                let found = own.map_or_else(
                    || submission::at_with(path, self.languages, hints),
                    |own| Ok(own.submission.clone()),
                );
                found.map_err(|error| self.failure(case, error.into()))
            };
            if let Some(Command { program, .. }) = &case.command
                && !maker.generators.contains_key(program)
            {
                let listed = rules
                    .generators
                    .get(program)
                    .and_then(|files| files.split_first());
                let (main, others) = listed.unwrap_or((program, &[]));
                let main = folder.join(main);
                let hints = Hints {
                    beside: others.iter().map(|file| folder.join(file)).collect(),
                    entry_point: (!others.is_empty()).then(|| files::name_of(&main)),
                    ..hints.clone()
                };
                let source = source(&main, &hints)?;
                let producer = match fs_err::canonicalize(main)?
                    .starts_with(self.package.join("submissions"))
                {
                    true => Producer::submission("the generator", source, limits, self.executor),
                    false => Producer::generator(source, limits),
                };
                maker.generators.insert(program.clone(), producer);
            }
            if let Solution::At(path) = &case.solution
                && !maker.solutions.contains_key(path)
            {
                // A confined build follows no link out of its folder, so one within the package is resolved here.
                let stated = self.package.join(path);
                let target = stated
                    .canonicalize()
                    .ok()
                    .filter(|it| it.starts_with(self.package));
                let is_listed = self
                    .submissions
                    .iter()
                    .any(|it| it.submission.source == stated);
                let source = source(&target.filter(|_| !is_listed).unwrap_or(stated), &hints)?;
                maker.solutions.insert(path.clone(), solution(source));
            }
        }
        let accepted = self
            .submissions
            .iter()
            .filter(|it| it.is_model || it.folder == "accepted");
        if let Some(default) = accepted.min_by_key(|it| !it.is_model) {
            maker
                .solutions
                .insert(String::new(), solution(default.submission.clone()));
        }
        Ok(maker)
    }
}

impl Maker<'_> {
    /// Puts a case's files in the folder, and gives their paths there.
    pub(super) fn case(&self, case: &CaseRule) -> Result<CaseFiles, ProblemError> {
        let place = |extension: &str| self.data.join(format!("{}.{extension}", case.name));
        let mut made = CaseFiles::new();
        if let Some(command) = &case.command {
            let generator = &self.generators[&command.program];
            let step = (
                "generators.yaml",
                // Two generators with the same sources may seed themselves from their names.
                (&command.program, generator.digest()),
                command.args(0),
                case.retries,
            );
            made = generated::once(&step, || {
                let mut tries = (0..case.retries).map(|retry| generate(generator, command, retry));
                let first = tries.next().unwrap_or_else(|| Ok(Contents::new()));
                first.or_else(|error| tries.find_map(Result::ok).ok_or(error))
            })?;
        }
        let copied = case
            .copy
            .as_ref()
            .map(|path| self.context.package.join("generators").join(path));
        // BAPCtools' earlier versions left a case that has no rule as it stood in `data`.
        let is_bare = case.command.is_none() && case.texts.is_empty();
        let copied =
            copied.or_else(|| is_bare.then(|| self.context.package.join("data").join(&case.name)));
        if let Some(stem) = copied {
            let files = EXTENSIONS.map(|it| (it.to_owned(), stem.with_added_extension(it)));
            if !files.iter().any(|(_, file)| file.is_file()) {
                return Err(ProblemError::Judge(format!(
                    "there is no {}.in",
                    stem.display()
                )));
            }
            made.extend(files.into_iter().filter(|(_, file)| file.is_file()));
        }
        for (extension, text) in &case.texts {
            files::write(&place(extension), text.as_bytes())?;
            made.insert((*extension).to_owned(), place(extension));
        }
        let is_graded = ["sample", "secret", "fuzz"]
            .iter()
            .any(|root| Path::new(&case.name).starts_with(root));
        match made.get("in") {
            Some(input) if is_graded && !made.contains_key("ans") => {
                let answer = self.answer(case, input, place("ans"))?;
                made.insert("ans".to_owned(), answer);
            }
            Some(_) => {}
            // A sample may be there only to be shown.
            None if case.name.starts_with("sample/") => {}
            None => return Err(ProblemError::Judge("nothing makes its input".to_owned())),
        }
        for (extension, target) in &case.links {
            let absent = || ProblemError::Judge(format!("it has no .{target} to link to"));
            made.insert(
                (*extension).to_owned(),
                made.get(target).ok_or_else(absent)?.clone(),
            );
        }
        for (extension, file) in &mut made {
            if *file != place(extension) {
                link(file, &place(extension))?;
                *file = place(extension);
            }
        }
        Ok(made)
    }

    fn solution(&self, case: &CaseRule) -> Option<&Arc<Producer>> {
        match &case.solution {
            Solution::At(path) => self.solutions.get(path),
            Solution::Unstated => self.solutions.get(""),
            Solution::None => None,
        }
    }

    /// For a sample of an interactive or multi-pass problem that has no other file to show in the
    /// statement: how its solution's dialogue is recorded.
    pub(super) fn recorder(&self, case: &CaseRule, made: &CaseFiles) -> Option<RecordInteraction> {
        let shown = ["interaction", "out", "in.statement", "ans.statement"];
        let is_wanted = !self.context.metadata.is_batch()
            && case.name.starts_with("sample/")
            && !shown.iter().any(|&extension| made.contains_key(extension));
        let solution = Arc::clone(self.solution(case).filter(|_| is_wanted)?);
        Some(Box::new(move |instance| solution.interaction(instance)))
    }

    /// An empty answer is written at `place`.
    fn answer(
        &self,
        case: &CaseRule,
        input: &Path,
        place: PathBuf,
    ) -> Result<PathBuf, ProblemError> {
        let metadata = self.context.metadata;
        if !metadata.is_batch() {
            return Ok(files::write(&place, b"").map(|()| place)?);
        }
        let solution = self
            .solution(case)
            .filter(|_| metadata.answers_are_outputs());
        let absent =
            || ProblemError::Judge("it has no answer, and no solution makes one".to_owned());
        solution
            .ok_or_else(absent)?
            .answer(files::read(input)?, &Arc::default(), None)
    }
}

/// A generator's files by extension. What it prints is the input, unless it writes that file.
pub(super) fn generate(
    generator: &Producer,
    command: &Command,
    retry: u32,
) -> Result<Contents, ProblemError> {
    let names = EXTENSIONS.map(|extension| format!("{STEM}.{extension}"));
    let mut written = generator.run(&command.args(retry), &names)?;
    let printed = written.remove(STDOUT).filter(|printed| !printed.is_empty());
    let written = written
        .into_iter()
        .map(|(name, bytes)| (name[STEM.len() + 1..].to_owned(), bytes));
    let files = Contents::from_iter(
        printed
            .map(|printed| ("in".to_owned(), printed))
            .into_iter()
            .chain(written),
    );
    match files.contains_key("in") {
        true => Ok(files),
        false => Err(ProblemError::Judge(format!(
            "the generator {} printed nothing, and wrote no {{name}}.in",
            command.program
        ))),
    }
}
