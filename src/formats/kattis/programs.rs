//! A package's validators and grader: where they lie, and building them.

use std::path::{Path, PathBuf};

use super::grader::CustomGrader;
use super::metadata::Metadata;
use super::{FILE, is_backup, mistake, unsupported};
use crate::executor::tool::Tool;
use crate::files;
use crate::formats::protocol::kattis::{self, KattisChecker};
use crate::formats::protocol::{ProgramValidator, Protocol, Tokens};
use crate::model::Digest;
use crate::problem::judge::Batch;
use crate::problem::{Checker, Grader, Judge, ProblemError, Validator};
use crate::submission::{self, Hints, Languages, Submission, SubmissionError};

type Validators = Vec<Box<dyn Validator>>;

pub(super) struct Programs<'a> {
    folder: &'a Path,
    metadata: &'a Metadata,
    languages: &'a Languages,
    /// With the headers and notes among them.
    input_validators: Vec<PathBuf>,
    output_validators: Vec<PathBuf>,
    /// Whether it has output validators that its `validation` does not ask for.
    pub(super) has_unused_validators: bool,
}

impl<'a> Programs<'a> {
    pub(super) fn find(
        folder: &'a Path,
        metadata: &'a Metadata,
        languages: &'a Languages,
    ) -> Result<Self, ProblemError> {
        let static_validator = folder.join("static_validator");
        if !files::list_deep(&static_validator)?.is_empty() {
            return Err(unsupported(&static_validator, "static validators"));
        }
        let mut input_validators = entries(&folder.join("input_validators"))?;
        input_validators.extend(entries(&folder.join("input_format_validators"))?);
        let mut output_validators = entries(&folder.join("output_validators"))?;
        output_validators.retain(|source| !is_header_or_note(source) && !is_backup(source));
        let is_custom = metadata.is("custom") || !metadata.is_batch();
        // Judges of the legacy format go by `validation` alone.
        let is_default = metadata.is_legacy() && !is_custom;
        let has_unused_validators = is_default && !output_validators.is_empty();
        output_validators.retain(|_| !is_default);
        let single = folder.join("output_validator");
        let mut held = entries(&single)?;
        held.retain(|path| !is_backup(path));
        match &held[..] {
            [] => {}
            // As drafts of 2025-09 had it.
            [inner] if inner.is_dir() => output_validators.push(inner.clone()),
            _ => output_validators.push(single),
        }
        let message = match (is_custom, output_validators.is_empty()) {
            (true, true) => {
                "it asks for custom validation, and the package has no output validator"
            }
            (false, false) if is_default => {
                "output_validator/ is a folder of a later version, so it needs \
                 `problem_format_version: 2025-09`"
            }
            _ => {
                return Ok(Self {
                    folder,
                    metadata,
                    languages,
                    input_validators,
                    output_validators,
                    has_unused_validators,
                });
            }
        };
        Err(mistake(&folder.join(FILE), message))
    }

    /// The validators' files. Stored runs hold a hash of them, in this order.
    pub(super) fn files(&self) -> Result<Vec<PathBuf>, ProblemError> {
        let mut found = Vec::new();
        for source in self.input_validators.iter().chain(&self.output_validators) {
            found.extend(files::list_deep(source)?);
        }
        found.retain(|path| !files::has_extension(path, "pyc"));
        Ok(found)
    }

    pub(super) fn output_validators(&self) -> Vec<PathBuf> {
        runnable(&self.output_validators)
            .into_iter()
            .cloned()
            .collect()
    }

    /// Those that are no program in a language that we know are added to `unread`.
    pub(super) fn answer_validators(
        &self,
        unread: &mut Vec<String>,
    ) -> Result<Vec<Submission>, ProblemError> {
        let mut paths = entries(&self.folder.join("answer_validators"))?;
        paths.extend(entries(&self.folder.join("answer_format_validators"))?);
        let mut sources = Vec::new();
        for path in runnable(&paths) {
            match self.source(path) {
                Err(SubmissionError::NoProgram(_)) => {
                    unread.push(format!(
                        "the answer validator {} cannot be run here",
                        files::name_of(path)
                    ));
                }
                source => sources.push(source?),
            }
        }
        Ok(sources)
    }

    fn source(&self, path: &Path) -> Result<Submission, SubmissionError> {
        let hints = Hints {
            constants: self.metadata.constants.clone(),
            ..Hints::default()
        };
        submission::at_with(path, self.languages, &hints)
    }

    /// Adds the digest of what it is built from to `digests`.
    fn build(
        &self,
        role: &str,
        path: &Path,
        digests: &mut Vec<Digest>,
    ) -> Result<Tool, ProblemError> {
        let source = self.source(path)?;
        digests.push(source.source_digest());
        Ok(Tool::build(
            role,
            &source,
            self.metadata.validation_limits(),
        )?)
    }

    pub(super) fn judge(&self, digests: &mut Vec<Digest>) -> Result<Box<dyn Judge>, ProblemError> {
        let (metadata, flags) = (self.metadata, self.metadata.validator_flags.0.clone());
        let sources = self.output_validators().into_iter();
        let tools = sources.map(|source| self.build("the output validator", &source, digests));
        let tools = tools.collect::<Result<Vec<_>, _>>()?;
        match &tools[..] {
            [] => Ok(Batch::of(Tokens(flags))),
            _ if metadata.is_batch() => {
                let checker = |tool: Tool| {
                    Box::new(KattisChecker(tool.into(), flags.clone())) as Box<dyn Checker>
                };
                Ok(Box::new(Batch(tools.into_iter().map(checker).collect())))
            }
            [tool] if metadata.is("interactive") => {
                let passes = metadata.is("multi-pass").then(|| metadata.passes());
                Ok(kattis::interactive(tool.clone(), flags, passes))
            }
            [tool] => Ok(kattis::multi_pass(tool.clone(), flags, metadata.passes())),
            _ => Err(mistake(
                self.folder,
                "an interactive or multi-pass problem must have one output validator",
            )),
        }
    }

    /// Those that can be run here, and the names of the others.
    pub(super) fn input_validators(&self) -> Result<(Validators, Vec<String>), ProblemError> {
        let (mut validators, mut skipped) = (Validators::new(), Vec::new());
        for path in runnable(&self.input_validators) {
            let source = match self.source(path) {
                Err(SubmissionError::NoProgram(_)) => None,
                source => Some(source?),
            };
            let limits = self.metadata.validation_limits();
            let tool =
                source.map(|source| Ok(Tool::build("the input validator", &source, limits)?));
            match tool {
                None | Some(Err(ProblemError::Unavailable { .. })) => {
                    skipped.push(files::name_of(path));
                }
                Some(tool) => validators.push(Box::new(ProgramValidator {
                    tool: tool?,
                    protocol: Protocol::Kattis,
                    names: names(path).into(),
                })),
            }
        }
        Ok((validators, skipped))
    }

    pub(super) fn grader(
        &self,
        digests: &mut Vec<Digest>,
    ) -> Result<Box<dyn Grader>, ProblemError> {
        let folder = self.folder.join("graders");
        match runnable(&entries(&folder)?)[..] {
            [source] => Ok(Box::new(CustomGrader(self.build(
                "the grader",
                source,
                digests,
            )?))),
            _ => Err(mistake(
                &folder,
                "`grading: custom` needs exactly one program here",
            )),
        }
    }
}

/// What a group's settings may call the program at `path`.
pub(super) fn names(path: &Path) -> [String; 2] {
    [
        files::name_of(path),
        files::name_of(&path.with_extension("")),
    ]
}

/// What a folder of programs holds. It need not exist.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, ProblemError> {
    Ok(if folder.is_dir() {
        files::list(folder)?
    } else {
        Vec::new()
    })
}

pub(super) fn is_header_or_note(path: &Path) -> bool {
    files::name_of(path).eq_ignore_ascii_case("readme")
        || ["h", "hpp", "md", "txt"]
            .iter()
            .any(|extension| files::has_extension(path, extension))
}

/// Leaves out headers, notes, backups, and a binary that was left beside its source.
fn runnable(entries: &[PathBuf]) -> Vec<&PathBuf> {
    let is_binary = |path: &Path| {
        let is_its_source = |source: &PathBuf| {
            source.with_extension("") == path
                && ["c", "cc", "cpp"]
                    .iter()
                    .any(|it| files::has_extension(source, it))
        };
        path.is_file() && entries.iter().any(is_its_source)
    };
    entries
        .iter()
        .filter(|path| !is_header_or_note(path) && !is_backup(path) && !is_binary(path))
        .collect()
}
