//! Making the tests and answers that a standard package leaves out. They are kept in the cache.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rayon::prelude::*;

use super::descriptor::Test;
use super::programs::Programs;
use super::{FILE, mistake};
use crate::executor::tool::Tool;
use crate::files;
use crate::formats::protocol::testlib;
use crate::model::{Control, Digest, Judgement, Limits, MIB, ProblemInfo, Verdict};
use crate::problem::{
    Checker, Conditions, Input, Instance, Problem, ProblemError, Solver, Trace, text,
};
use crate::process::Scratch;

/// For a generator, and for the main solution while it makes an answer.
const LIMITS: Limits = Limits {
    time: Duration::from_mins(1),
    memory: 4096 * MIB,
    output: 1024 * MIB,
};

/// Where a test's input and answer lie, in the package or in the cache.
pub(super) struct TestFiles {
    pub(super) input: PathBuf,
    pub(super) answer: PathBuf,
}

/// The files of every test, all of which then exist.
pub(super) fn complete(
    folder: &Path,
    programs: &Programs<'_>,
    interactor: Option<&Tool>,
) -> Result<Vec<TestFiles>, ProblemError> {
    let tests = &programs.descriptor.tests;
    let is_full = tests
        .iter()
        .all(|test| test.input.is_file() && test.answer.is_file());
    let cache = if is_full {
        PathBuf::new()
    } else {
        cache_folder(folder, programs)?
    };
    let place = |own: &Path, name: String| {
        if own.is_file() {
            own.to_owned()
        } else {
            cache.join(name)
        }
    };
    let all = Vec::from_iter(tests.iter().map(|test| TestFiles {
        input: place(&test.input, format!("{:02}", test.number)),
        answer: place(&test.answer, format!("{:02}.a", test.number)),
    }));
    if all
        .iter()
        .all(|test| test.input.is_file() && test.answer.is_file())
    {
        return Ok(all);
    }
    // A generator or solution may not repeat itself, and all shards need the same files.
    fs_err::create_dir_all(&cache)?;
    let _lock = files::lock(&cache.join("lock"))?;
    let maker = Maker {
        file: folder.join(FILE),
        programs,
        interactor,
    };
    maker.make_inputs(
        tests
            .iter()
            .zip(&all)
            .filter(|(_, files)| !files.input.is_file()),
    )?;
    maker.make_answers(
        tests
            .iter()
            .zip(&all)
            .filter(|(_, files)| !files.answer.is_file())
            .collect(),
    )?;
    Ok(all)
}

/// Named after all that the missing files are made from.
fn cache_folder(folder: &Path, programs: &Programs<'_>) -> Result<PathBuf, ProblemError> {
    let descriptor = programs.descriptor;
    let main = descriptor
        .solutions
        .iter()
        .filter(|solution| solution.tag == "main");
    let sources = descriptor
        .executables
        .iter()
        .chain(&descriptor.interactor)
        .chain(main.map(|main| &main.source));
    let mut paths = vec![folder.join(FILE)];
    paths.extend(sources.map(|source| source.path.clone()));
    paths.extend(
        descriptor
            .resources
            .iter()
            .chain(&descriptor.solution_resources)
            .cloned(),
    );
    paths.extend(descriptor.tests.iter().map(|test| test.input.clone()));
    paths.retain(|path| path.is_file());
    let state = Digest::from(super::fingerprint(folder, &paths)?);
    Ok(std::path::absolute(
        crate::cache::folder()
            .join("polygon")
            .join(String::from(state)),
    )?)
}

struct Maker<'a> {
    /// The descriptor's path.
    file: PathBuf,
    programs: &'a Programs<'a>,
    interactor: Option<&'a Tool>,
}

impl Maker<'_> {
    fn failure(&self, test: &Test, cause: impl std::fmt::Display) -> ProblemError {
        mistake(&self.file, format!("test {}: {cause}", test.number))
    }

    fn make_inputs<'t>(
        &self,
        tests: impl Iterator<Item = (&'t Test, &'t TestFiles)>,
    ) -> Result<(), ProblemError> {
        // One call of a generator may make several tests.
        let mut calls = BTreeMap::<Vec<String>, Vec<_>>::new();
        let mut generators = BTreeMap::new();
        for (test, files) in tests {
            let args = test
                .command
                .as_deref()
                .and_then(shlex::split)
                .filter(|args| !args.is_empty());
            let args = args.ok_or_else(|| {
                self.failure(
                    test,
                    format!(
                        "{} is missing, and no command makes it",
                        test.input.display()
                    ),
                )
            })?;
            if !generators.contains_key(&args[0]) {
                let is_named = |path: &Path| {
                    [path.file_stem(), path.file_name()].contains(&Some(args[0].as_ref()))
                };
                let source = self
                    .programs
                    .descriptor
                    .executables
                    .iter()
                    .find(|source| is_named(&source.path));
                let source = source.ok_or_else(|| {
                    self.failure(test, format!("the package has no generator `{}`", args[0]))
                })?;
                generators.insert(
                    args[0].clone(),
                    self.programs.build("the generator", source, LIMITS)?,
                );
            }
            calls.entry(args).or_default().push((test, files));
        }
        calls.par_iter().try_for_each(|(args, tests)| {
            let (generator, folder) = (generators[&args[0]].with(&args[1..]), Scratch::new()?);
            let files = generator.executable.working_files();
            let printed = generator
                .product(generator.run(&[], Some(folder.path()), &files)?)
                .map_err(|error| self.failure(tests[0].0, error))?;
            for (test, files) in tests {
                let input = match &test.from_file {
                    Some(name) => files::read(&folder.path().join(name)).map_err(|_| {
                        self.failure(
                            test,
                            format!("the generator wrote no file `{}`", name.display()),
                        )
                    })?,
                    None => printed.clone(),
                };
                let well_formed = self.programs.descriptor.well_formed;
                files::write(
                    &files.input,
                    &if well_formed { tidy(&input) } else { input },
                )?;
            }
            Ok(())
        })
    }

    fn make_answers(&self, tests: Vec<(&Test, &TestFiles)>) -> Result<(), ProblemError> {
        let Some((first, _)) = tests.first() else {
            return Ok(());
        };
        let main = self
            .programs
            .descriptor
            .solutions
            .iter()
            .find(|solution| solution.tag == "main");
        let main = main.ok_or_else(|| {
            self.failure(
                first,
                "it has no answer, and the package has no main solution",
            )
        })?;
        let main = self.programs.executor.tool(
            "the main solution",
            &self.programs.solution(main)?,
            LIMITS,
        )?;
        tests.par_iter().try_for_each(|(test, files)| {
            let input = text::clean_input(files::read(&files.input)?);
            let answer = match self.interactor {
                Some(interactor) => interact(interactor, &main, input),
                None => main.produce(&input).map_err(Into::into),
            };
            Ok(files::write(
                &files.answer,
                &answer.map_err(|error| self.failure(test, error))?,
            )?)
        })
    }
}

/// What the interactor writes for the checker after a dialogue with the main solution.
fn interact(interactor: &Tool, main: &Tool, input: Vec<u8>) -> Result<Vec<u8>, ProblemError> {
    let output = Arc::default();
    let judge = testlib::interactive(
        interactor.clone(),
        Some(Box::new(Recorder(Arc::clone(&output)))),
    );
    let problem = Problem::new(ProblemInfo::default(), LIMITS, judge);
    let solver = Solver::Program(&main.executable);
    let (judgement, _) = problem
        .load(input, Input::default())?
        .attempt(solver, Conditions::new(LIMITS, &Control::default()))?;
    match judgement.is_accepted() {
        true => Ok(std::mem::take(&mut crate::lock(&output))),
        false => Err(main.failure(judgement, "")),
    }
}

/// A checker that keeps the output, and accepts it.
struct Recorder(Arc<Mutex<Vec<u8>>>);

impl Checker for Recorder {
    fn check(
        &self,
        _: &Instance<'_>,
        output: &[u8],
        _: &[u8],
        _: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        *crate::lock(&self.0) = output.to_vec();
        Ok(Judgement::new(Verdict::Accepted, ""))
    }

    fn takes_answer(&self) -> bool {
        false
    }
}

/// A well-formed test has single spaces between its tokens only, and no empty line at either end.
fn tidy(input: &[u8]) -> Vec<u8> {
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
