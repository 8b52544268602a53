//! A task's inputs and answers: made as task-maker would, or else read from `input` and `output`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::subtasks::{Source, Test};
use crate::formats::generated::{self, Producer, STDOUT};
use crate::formats::mistake;
use crate::problem::{ProblemError, Script, Settings};
use crate::{files, plain};

/// A case's input, and its answer unless a manager judges it.
type CaseFiles = (PathBuf, Option<PathBuf>);

pub(super) struct Maker<'a> {
    pub(super) folder: &'a Path,
    pub(super) generator: Option<Producer>,
    pub(super) solution: Option<Producer>,
    pub(super) needs_answers: bool,
    /// How the solution is run.
    pub(super) settings: &'a Arc<Settings>,
}

pub(super) struct Data {
    pub(super) files: Vec<CaseFiles>,
    pub(super) script: Option<Box<dyn Script>>,
    pub(super) warning: Option<String>,
}

fn stored_name(kind: &str, number: usize) -> String {
    format!("{kind}/{kind}{number}.txt")
}

impl Data {
    pub(super) fn by_name(&self) -> Vec<(String, PathBuf)> {
        let named = self
            .files
            .iter()
            .enumerate()
            .flat_map(|(number, (input, answer))| {
                let answer = answer
                    .clone()
                    .map(|answer| (stored_name("output", number), answer));
                [(stored_name("input", number), input.clone())]
                    .into_iter()
                    .chain(answer)
            });
        named.collect()
    }
}

impl Maker<'_> {
    pub(super) fn data(
        self,
        tests: &[Test],
        unread: &mut Vec<String>,
    ) -> Result<Data, ProblemError> {
        let all = |generator| {
            let each = tests.par_iter().with_max_len(1).map(|test| {
                let made = self.files(test, generator);
                made.map_err(|error| mistake(self.folder, format!("case {}: {error}", test.number)))
            });
            each.collect::<Result<Vec<_>, _>>()
        };
        let stored = |test: &Test| self.stored("input", test.number);
        let files = match all(self.generator.as_ref()) {
            // CMS needs only the files, and an old generator may not run on today's machines.
            Err(error)
                if self.generator.is_some() && tests.iter().all(|test| stored(test).is_some()) =>
            {
                unread.push(format!(
                    "input/ is taken as it is, since it cannot be made again: {error}"
                ));
                all(None)?
            }
            made => made?,
        };
        if self.stored("input", tests.len()).is_some() {
            unread.push(format!(
                "{} belongs to no case",
                stored_name("input", tests.len())
            ));
        }
        let made = || {
            tests
                .iter()
                .zip(&files)
                .map(|(test, (input, _))| (test, input))
        };
        let differs = |(test, input): &(&Test, &PathBuf)| {
            stored(test).is_some_and(|stored| {
                stored != **input && files::digest(&stored) != files::digest(input)
            })
        };
        let outdated = Vec::from_iter(
            made()
                .filter(differs)
                .map(|(test, _)| stored_name("input", test.number)),
        );
        let warning = (!outdated.is_empty()).then(|| {
            format!(
                "gen/GEN now makes other inputs than input/ holds, and those are used: {}",
                plain::some_of(&outdated)
            )
        });
        let commands = generated::by_size(made().filter_map(|(test, input)| match &test.source {
            Source::Command(command) => Some((command, input)),
            _ => None,
        }));
        let script = self
            .generator
            .map(|generator| Box::new(Listing(generator, commands)) as Box<dyn Script>);
        Ok(Data {
            files,
            script,
            warning,
        })
    }

    fn stored(&self, kind: &str, number: usize) -> Option<PathBuf> {
        Some(self.folder.join(stored_name(kind, number))).filter(|file| file.is_file())
    }

    fn files(&self, test: &Test, generator: Option<&Producer>) -> Result<CaseFiles, ProblemError> {
        let absent = |kind| {
            ProblemError::Judge(format!(
                "{} is missing, and nothing makes it",
                stored_name(kind, test.number)
            ))
        };
        let stored = self.stored("input", test.number);
        let input = match (&test.source, generator, &stored) {
            (Source::Command(command), Some(generator), _) => {
                let args = words(command);
                let mut made = generated::once(&("cms", generator.digest(), &args), || {
                    generator.run(&args, &[])
                })?;
                made.remove(STDOUT).unwrap_or_default()
            }
            (Source::Copy(path), Some(_), _) | (Source::Copy(path), _, None) => {
                self.folder.join(path)
            }
            _ => stored.clone().ok_or_else(|| absent("input"))?,
        };
        fs_err::metadata(&input)?;
        // A stored answer belongs to the stored input.
        let own = self.stored("output", test.number);
        let own = own.filter(|_| {
            stored.is_none_or(|stored| {
                stored == input || files::digest(&stored) == files::digest(&input)
            })
        });
        let answer = match (&self.solution, own) {
            _ if !self.needs_answers => return Ok((input, None)),
            (Some(solution), own) if own.is_none() || generator.is_some() => {
                solution.answer(files::read(&input)?, self.settings, None)?
            }
            (_, own) => own.ok_or_else(|| absent("output"))?,
        };
        Ok((input, Some(answer)))
    }
}

fn words(command: &str) -> Vec<String> {
    command.split_whitespace().map(String::from).collect()
}

/// The generator, and its arguments in `gen/GEN`. A seed is one of those, if it takes any.
struct Listing(Producer, Vec<String>);

impl Script for Listing {
    fn commands(&self) -> &[String] {
        &self.1
    }

    fn run(&self, command: &str, _: u64) -> Result<Vec<u8>, ProblemError> {
        self.0.print(&words(command))
    }

    fn line(&self, command: &str, _: u64) -> String {
        command.to_owned()
    }

    fn place(&self) -> &'static str {
        "the last subtask in gen/GEN"
    }
}
