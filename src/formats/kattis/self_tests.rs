//! The cases by which a package tests its own validators, and its answer validators.

use std::path::Path;
use std::sync::Arc;

use super::data::{Data, Folder, TestCase};
use super::metadata::Metadata;
use super::programs;
use super::settings::ValidatorArgs;
use crate::executor::tool::{Tool, with_message};
use crate::files;
use crate::formats::protocol::kattis::ACCEPT;
use crate::model::{Requirement, ScoreRule, Verdict};
use crate::problem::{Claim, Instance, ProblemError, SelfTest, Validator};
use crate::process::Scratch;
use crate::submission::Submission;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Graded,
    InvalidInput,
    InvalidAnswer,
    InvalidOutput,
    ValidOutput,
    /// Early BAPCtools' `bad`: the answer is invalid if there is one, and else the input.
    Bad,
}

/// The plural names are those of the format's drafts.
const FOLDERS: [(&str, Kind); 9] = [
    ("invalid_input", Kind::InvalidInput),
    ("invalid_inputs", Kind::InvalidInput),
    ("invalid_answer", Kind::InvalidAnswer),
    ("invalid_answers", Kind::InvalidAnswer),
    ("invalid_output", Kind::InvalidOutput),
    ("invalid_outputs", Kind::InvalidOutput),
    ("valid_output", Kind::ValidOutput),
    ("valid_outputs", Kind::ValidOutput),
    ("bad", Kind::Bad),
];

/// BAPCtools adds these when the output validator judges an answer file.
const STRICT_FLAGS: [&str; 2] = ["case_sensitive", "space_change_sensitive"];

pub(super) fn is_folder(name: &str) -> bool {
    FOLDERS.iter().any(|&(known, _)| known == name)
}

pub(super) struct SelfTests {
    pub(super) metadata: Metadata,
    pub(super) data: Data,
    pub(super) output_validators: Vec<std::path::PathBuf>,
    pub(super) answer_validators: Vec<Submission>,
}

impl SelfTests {
    /// What this machine cannot check is added to `unread`.
    pub(super) fn read(&self, unread: &mut Vec<String>) -> Result<Vec<SelfTest>, ProblemError> {
        let mut tools = Vec::new();
        for source in &self.answer_validators {
            let built = Tool::build(
                "the answer validator",
                source,
                self.metadata.validation_limits(),
            );
            match built.map_err(ProblemError::from) {
                Err(error @ ProblemError::Unavailable { .. }) => unread.push(error.to_string()),
                built => tools.push((&*source.source, built?)),
            }
        }
        let mut folders = Vec::new();
        for (name, kind) in FOLDERS {
            folders.push((self.data.other_folder(name, &self.metadata, unread)?, kind));
        }
        let others = folders.iter().map(|(folder, kind)| (folder, *kind));
        let mut tests = Vec::new();
        for (top, kind) in [(&self.data.root, Kind::Graded)].into_iter().chain(others) {
            for folder in top.walk() {
                for case in &folder.cases {
                    tests.extend(self.of_case((folder, case), kind, &tools)?);
                }
            }
        }
        Ok(tests)
    }

    fn of_case(
        &self,
        (folder, case): (&Folder, &TestCase),
        kind: Kind,
        tools: &[(&Path, Tool)],
    ) -> Result<Vec<SelfTest>, ProblemError> {
        let validators = || {
            let each = tools.iter().map(|(source, tool)| {
                let args = match &case.settings.answer_validator_args {
                    Some(ValidatorArgs::ForAll(args)) => Some(args),
                    Some(ValidatorArgs::ByName(all)) => programs::names(source)
                        .iter()
                        .find_map(|name| all.get(name)),
                    None => None,
                };
                Box::new(AnswerValidator {
                    tool: tool.clone(),
                    args: args.cloned().unwrap_or_default().0,
                }) as Box<dyn Validator>
            });
            Vec::from_iter(each)
        };
        let lacks =
            |extension| super::mistake(&case.input, format!("the case has no .{extension} file"));
        let output = |verdicts: &[Verdict]| {
            let file = case.output.clone().ok_or_else(|| lacks("out"))?;
            Ok::<_, ProblemError>(Claim::Output {
                file,
                verdicts: verdicts.to_vec(),
                checker: None,
            })
        };
        let mut settings = super::settings(
            folder,
            &case.settings,
            ScoreRule::default(),
            &self.output_validators,
        )?;
        settings.files.extend(case.files.clone());
        let claims = match (kind, &case.answer) {
            (Kind::InvalidInput, _) | (Kind::Bad, None) => vec![Claim::InvalidInput],
            (Kind::Graded, answer) => {
                let valid = (answer.is_some() && !tools.is_empty())
                    .then(|| Claim::ValidAnswer(validators()));
                let shown = output(&[Verdict::Accepted])
                    .ok()
                    .filter(|_| self.metadata.is_batch() && !self.metadata.is_legacy());
                valid.into_iter().chain(shown).collect()
            }
            (_, None) => return Err(lacks("ans")),
            (Kind::InvalidAnswer | Kind::Bad, _) => {
                settings
                    .checker_args
                    .splice(..0, STRICT_FLAGS.map(String::from));
                vec![Claim::ValidInput, Claim::InvalidAnswer(validators())]
            }
            (Kind::InvalidOutput, _) => vec![
                Claim::ValidInput,
                Claim::ValidAnswer(validators()),
                output(&Requirement::WRONG)?,
            ],
            (Kind::ValidOutput, _) => vec![
                Claim::ValidInput,
                Claim::ValidAnswer(validators()),
                output(&[Verdict::Accepted])?,
            ],
        };
        let settings = Arc::new(settings);
        let test = |claim| SelfTest {
            name: case.name.clone(),
            input: case.input.clone(),
            answer: case.answer.clone(),
            settings: settings.clone(),
            claim,
        };
        Ok(claims.into_iter().map(test).collect())
    }
}

/// BAPCtools' `validator INPUT ARGS < ANSWER`, which exits with 42 for a valid answer.
struct AnswerValidator {
    tool: Tool,
    args: Vec<String>,
}

impl Validator for AnswerValidator {
    fn validate(&self, instance: &Instance<'_>) -> Result<(), ProblemError> {
        let answer = instance.answer()?;
        let call = (
            instance.cache_key(),
            &self.args,
            *blake3::hash(&answer).as_bytes(),
        );
        let run = || {
            let folder = Scratch::new()?;
            let input = folder.path().join("input");
            files::write(&input, instance.text())?;
            let reply = self
                .tool
                .with([input])
                .with(&self.args)
                .ask(&answer, Some(folder.path()))?;
            let refusal = format!("refused by {} ({})", self.tool.role, reply.exit_status());
            match reply.code {
                Some(ACCEPT) => Ok(Vec::new()),
                _ => Err(ProblemError::Malformed(with_message(
                    refusal,
                    &reply.message,
                ))),
            }
        };
        self.tool.once(&call, run).map(drop)
    }
}
