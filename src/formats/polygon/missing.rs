//! Making the tests and answers that a standard package leaves out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;

use super::descriptor::{Test, Testset};
use super::mistake;
use super::programs::Programs;
use crate::executor::tool::Tool;
use crate::files;
use crate::formats::generated::{self, LIMITS, Producer, STDOUT};
use crate::model::Digest;
use crate::problem::{ProblemError, Script, Settings, text};

/// Where a test's input and answer lie, in the package or in the cache.
pub(super) struct TestFiles {
    pub(super) input: PathBuf,
    pub(super) answer: PathBuf,
}

pub(super) struct Maker {
    /// The descriptor's path.
    file: PathBuf,
    /// Each executable's source, and its program or why it is none.
    generators: Vec<(PathBuf, Result<Producer, String>)>,
    main: Option<Producer>,
    interactor: Option<(Tool, Digest)>,
    /// How the main solution is run.
    settings: Arc<Settings>,
    well_formed: bool,
}

impl Maker {
    pub(super) fn new(
        file: PathBuf,
        programs: &Programs<'_>,
        interactor: Option<(Tool, Digest)>,
        settings: Arc<Settings>,
    ) -> Result<Self, ProblemError> {
        let descriptor = programs.descriptor;
        let generators = descriptor.executables.iter().map(|source| {
            let generator = programs
                .source(source)
                .map(|source| Producer::generator(source, LIMITS));
            (
                source.path.clone(),
                generator.map_err(|error| error.to_string()),
            )
        });
        let main = descriptor
            .solutions
            .iter()
            .find(|solution| solution.tag == "main");
        let main = main.map(|main| programs.solution(main)).transpose()?;
        Ok(Self {
            file,
            generators: generators.collect(),
            main: main.map(|main| {
                Producer::submission("the main solution", main, LIMITS, programs.executor)
            }),
            interactor,
            settings,
            well_formed: descriptor.well_formed,
        })
    }

    /// The files of every test, all of which then exist.
    pub(super) fn complete(&self, testset: &Testset) -> Result<Vec<TestFiles>, ProblemError> {
        let failure = |test: &Test, cause: String| {
            let set = if testset.name == "tests" {
                String::new()
            } else {
                format!(" of {}", testset.name)
            };
            mistake(&self.file, format!("test {}{set}: {cause}", test.number))
        };
        // One call of a generator may make several tests.
        let mut calls = BTreeMap::<&str, Vec<&Test>>::new();
        for test in testset.tests.iter().filter(|test| !test.input.is_file()) {
            let absent = || {
                failure(
                    test,
                    format!(
                        "{} is missing, and no command makes it",
                        test.input.display()
                    ),
                )
            };
            calls
                .entry(test.command.as_deref().ok_or_else(absent)?)
                .or_default()
                .push(test);
        }
        let made = calls.into_par_iter().map(|(command, tests)| {
            let made = self
                .inputs(command, &tests)
                .map_err(|error| failure(tests[0], error.to_string()))?;
            Ok((command, made))
        });
        let made = made.collect::<Result<BTreeMap<_, _>, ProblemError>>()?;
        let files = testset.tests.par_iter().map(|test| {
            let name = test.file_name();
            let input = match test.command.as_deref().filter(|_| !test.input.is_file()) {
                Some(command) => made.get(command).and_then(|made| made.get(&name)),
                None => Some(&test.input),
            };
            let input = input
                .ok_or_else(|| failure(test, format!("the generator wrote no file `{name}`")))?;
            let answer = match &self.main {
                _ if test.answer.is_file() => test.answer.clone(),
                Some(main) => main
                    .answer(
                        text::clean_input(files::read(input)?),
                        &self.settings,
                        self.interactor.as_ref(),
                    )
                    .map_err(|error| failure(test, error.to_string()))?,
                None => {
                    return Err(failure(
                        test,
                        "it has no answer, and the package has no main solution".into(),
                    ));
                }
            };
            Ok(TestFiles {
                input: input.clone(),
                answer,
            })
        });
        files.collect()
    }

    fn inputs(
        &self,
        command: &str,
        tests: &[&Test],
    ) -> Result<BTreeMap<String, PathBuf>, ProblemError> {
        let (generator, args) = self.call(command)?;
        let names = Vec::from_iter(tests.iter().map(|test| test.file_name()));
        generated::once(
            &(
                "polygon",
                generator.digest(),
                &args,
                &names,
                self.well_formed,
            ),
            || {
                let made = generator
                    .run(&args, &names)?
                    .into_iter()
                    .filter(|(name, _)| names.contains(name));
                Ok(made
                    .map(|(name, input)| (name, self.tidied(input)))
                    .collect())
            },
        )
    }

    /// The generator that `command` names, and its arguments.
    fn call(&self, command: &str) -> Result<(&Producer, Vec<String>), ProblemError> {
        // No shell reads it: double quotes group words, and all else is text.
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"("[^"]*"|\S)+"#).expect("the pattern is sound"));
        let mut words = WORD
            .find_iter(command)
            .map(|word| word.as_str().replace('"', ""));
        let name = words.next().unwrap_or_default();
        let is_named =
            |path: &Path| [path.file_stem(), path.file_name()].contains(&Some(name.as_ref()));
        match self.generators.iter().find(|(path, _)| is_named(path)) {
            Some((_, Ok(generator))) => Ok((generator, words.collect())),
            Some((_, Err(cause))) => Err(ProblemError::Judge(cause.clone())),
            None => Err(ProblemError::Judge(format!(
                "the package has no generator `{name}`"
            ))),
        }
    }

    /// A well-formed test has single spaces between its tokens only, and no empty line at either end.
    fn tidied(&self, input: Vec<u8>) -> Vec<u8> {
        if !self.well_formed {
            return input;
        }
        let mut tidied = Vec::with_capacity(input.len() + 1);
        for line in input.trim_ascii().split(|&byte| byte == b'\n') {
            let tokens = line
                .split(|byte| b" \r".contains(byte))
                .filter(|token| !token.is_empty());
            for (index, token) in tokens.enumerate() {
                tidied.extend((index > 0).then_some(b' '));
                tidied.extend_from_slice(token);
            }
            tidied.push(b'\n');
        }
        tidied
    }
}

impl Test {
    /// Which of its generator's files it is.
    fn file_name(&self) -> String {
        self.from_file
            .as_ref()
            .map_or(STDOUT.to_owned(), |file| file.display().to_string())
    }
}

/// The commands of a testset that each print one test.
pub(super) struct TestScript(pub(super) Arc<Maker>, pub(super) Vec<String>);

impl Script for TestScript {
    fn commands(&self) -> &[String] {
        &self.1
    }

    fn run(&self, command: &str, seed: u64) -> Result<Vec<u8>, ProblemError> {
        let (generator, args) = self.0.call(&generated::with_seed_argument(command, seed))?;
        Ok(self.0.tidied(generator.print(&args)?))
    }

    fn line(&self, command: &str, seed: u64) -> String {
        format!("{} > $", generated::with_seed_argument(command, seed))
    }

    fn place(&self) -> &'static str {
        "the script of the tests in Polygon"
    }
}
