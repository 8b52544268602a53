//! BAPCtools' `generators/generators.yaml`: making the `data` folder that `bt generate` would.
//!
//! That folder is a temporary one of links into the cache, so nothing is written into the package.

mod command;
mod rules;
mod tree;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use regex::bytes::RegexBuilder;

use super::metadata::Metadata;
use super::mistake;
use super::submissions::Listed;
use crate::executor::Executor;
use crate::formats::generated::{self, Contents, Producer, STDOUT};
use crate::model::Limits;
use crate::problem::{ProblemError, Script};
use crate::process::Scratch;
use crate::submission::{self, Hints, Languages};
use crate::{files, plain};
use command::{Command, SEED, STEM};
use rules::{CaseRule, EXTENSIONS, Rules, Solution};
use tree::Mistake;

pub(super) const FILE: &str = "generators/generators.yaml";

/// A package's `data` folder, and what came to light while it was made.
#[derive(Default)]
pub(super) struct Generated {
    pub(super) folder: PathBuf,
    /// Its files by their path in it, unless it is the package's own folder.
    pub(super) files: Vec<(String, PathBuf)>,
    pub(super) script: Option<Box<dyn Script>>,
    pub(super) unread: Vec<String>,
    pub(super) warnings: Vec<String>,
}

pub(super) struct Context<'a> {
    pub(super) package: &'a Path,
    pub(super) metadata: &'a Metadata,
    pub(super) languages: &'a Languages,
    pub(super) executor: &'a Executor,
    pub(super) submissions: &'a [Listed],
}

/// A case's files by extension.
type CaseFiles = BTreeMap<String, PathBuf>;

struct Maker<'a> {
    context: &'a Context<'a>,
    data: &'a Path,
    generators: BTreeMap<String, Producer>,
    /// By their path. The one for cases that state none is under the empty path.
    solutions: BTreeMap<String, Producer>,
}

impl Context<'_> {
    pub(super) fn data(&self) -> Result<Generated, ProblemError> {
        let (file, stored) = (self.package.join(FILE), self.package.join("data"));
        let mut generated = Generated {
            folder: stored.clone(),
            ..Generated::default()
        };
        if !file.is_file() {
            return Ok(generated);
        }
        let text = files::read_text(&file)?.replace("\r\n", "\n");
        let read = |root: Option<std::rc::Rc<tree::Node>>| {
            root.map_or_else(
                || Ok(Rules::default()),
                |root| Rules::read(&root, &self.metadata.constants),
            )
        };
        let rules = match tree::parse(&text).and_then(read) {
            Ok(rules) => rules,
            // Earlier BAPCtools, which wrote the legacy format, had dialects of its own.
            Err(Mistake(line, message))
                if self.metadata.is_legacy() && has_inputs(&stored.join("secret"))? =>
            {
                let cause = format!("line {line}: {message}");
                generated.unread.push(format!(
                    "{FILE} cannot be read ({cause}), so data/ is taken as it is"
                ));
                return Ok(generated);
            }
            Err(Mistake(line, message)) => {
                return Err(mistake(&file, format!("line {line}: {message}")));
            }
        };
        if !rules.unknown_keys.is_empty() {
            let keys = plain::some_of(&rules.unknown_keys);
            generated
                .unread
                .push(format!("unknown keys in {FILE} are ignored: {keys}"));
        }
        // It lasts as long as the command.
        let scratch = Box::leak(Box::new(Scratch::new()?));
        generated.folder = fs_err::canonicalize(scratch.path())?.join("data");
        let data = generated.folder.clone();
        let maker = self.maker(&rules, &data)?;
        let made = rules
            .cases
            .par_iter()
            .with_max_len(1)
            .map(|case| maker.case(case).map_err(|error| self.failure(case, error)));
        let made = made.collect::<Result<Vec<_>, _>>()?;
        for (case, files) in rules.cases.iter().zip(&made) {
            generated.match_patterns(case, files)?;
        }
        for (name, case) in &rules.includes {
            for (extension, file) in &made[*case] {
                link(file, &data.join(format!("{name}.{extension}")))?;
            }
        }
        for (name, text) in &rules.settings {
            files::write(&data.join(name), text.as_bytes())?;
        }
        generated.add_stored(&stored, self.metadata)?;
        generated.files = named_files(&data)?;
        let secret = rules
            .cases
            .iter()
            .zip(&made)
            .filter(|(case, _)| case.name.starts_with("secret/"));
        let inputs = secret
            .filter_map(|(case, files)| Some((&case.command.as_ref()?.text, files.get("in")?)));
        let commands = generated::by_size(inputs).into_iter();
        generated.script = Some(Box::new(Generators {
            commands: commands
                .map(|text| SEED.replace(text.trim(), "{seed}").into_owned())
                .collect(),
            generators: maker.generators,
            is_salted: rules.is_salted,
            is_numbered: rules.is_numbered,
        }));
        Ok(generated)
    }

    fn failure(&self, case: &CaseRule, error: ProblemError) -> ProblemError {
        mistake(
            &self.package.join(FILE),
            format!("line {}: {}: {error}", case.line, case.name),
        )
    }

    fn maker<'a>(&'a self, rules: &Rules, data: &'a Path) -> Result<Maker<'a>, ProblemError> {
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
        let solution = |source| Producer::submission("the solution", source, limits, self.executor);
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
                maker.solutions.insert(
                    path.clone(),
                    solution(source(&self.package.join(path), &hints)?),
                );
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
    fn case(&self, case: &CaseRule) -> Result<CaseFiles, ProblemError> {
        let place = |extension: &str| self.data.join(format!("{}.{extension}", case.name));
        let mut made = CaseFiles::new();
        if let Some(command) = &case.command {
            let generator = &self.generators[&command.program];
            let step = (
                "generators.yaml",
                generator.digest(),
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
        let solution = match &case.solution {
            _ if !metadata.answers_are_outputs() => None,
            Solution::At(path) => self.solutions.get(path),
            Solution::Unstated => self.solutions.get(""),
            Solution::None => None,
        };
        let absent =
            || ProblemError::Judge("it has no answer, and no solution makes one".to_owned());
        solution
            .ok_or_else(absent)?
            .answer(files::read(input)?, &Arc::default(), None)
    }
}

/// A generator's files by extension. What it prints is the input, unless it writes that file.
fn generate(generator: &Producer, command: &Command, retry: u32) -> Result<Contents, ProblemError> {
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

impl Generated {
    fn match_patterns(&mut self, case: &CaseRule, made: &CaseFiles) -> Result<(), ProblemError> {
        for (extension, pattern) in &case.patterns {
            let text = made
                .get(*extension)
                .map(|file| files::read(file))
                .transpose()?;
            let regex = RegexBuilder::new(pattern)
                .multi_line(true)
                .dot_matches_new_line(true)
                .build();
            let name = format!("{}.{extension}", case.name);
            match regex.map(|regex| text.is_some_and(|text| regex.is_match(&text))) {
                Ok(true) => {}
                Ok(false) => self
                    .warnings
                    .push(format!("{name} does not match `{pattern}`")),
                Err(_) => self.unread.push(format!(
                    "gradebench cannot match {name} against `{pattern}`"
                )),
            }
        }
        Ok(())
    }

    /// Deals with the cases and settings in the package's own `data` that no rule makes. BAPCtools
    /// deletes them; its earlier versions, which wrote the legacy format, kept them.
    fn add_stored(&mut self, stored: &Path, metadata: &Metadata) -> Result<(), ProblemError> {
        let stored_files = named_files(stored)?;
        let mut known = None;
        let (mut unlisted, mut outdated) = (Vec::new(), Vec::new());
        for (name, file) in &stored_files {
            let (is_input, made) = (name.ends_with(".in"), self.folder.join(name));
            let is_settings = ["testdata.yaml", "test_group.yaml"]
                .iter()
                .any(|it| file.ends_with(it));
            if is_input && made.exists() {
                outdated.extend((files::digest(file) != files::digest(&made)).then_some(name));
            } else if is_input {
                // An earlier `bt generate` may have left the same case under another number.
                let known = match &mut known {
                    Some(known) => known,
                    None => known.insert(input_digests(&self.folder)?),
                };
                unlisted.extend((!known.contains(&files::digest(file).0)).then_some(name));
            } else if is_settings && !made.exists() {
                unlisted.push(name);
            }
        }
        if !outdated.is_empty() {
            let names = plain::some_of(&outdated);
            self.warnings.push(format!(
                "{FILE} now makes other inputs than data/ holds, and those are used: {names}"
            ));
        }
        if metadata.is_legacy() {
            let stems = HashSet::<_>::from_iter(
                unlisted
                    .iter()
                    .map(|name| Path::new(name).with_extension("")),
            );
            for (name, file) in stored_files
                .iter()
                .filter(|(name, _)| stems.contains(&Path::new(name).with_extension("")))
            {
                link(file, &self.folder.join(name))?;
            }
        } else if !unlisted.is_empty() {
            let names = plain::some_of(&unlisted);
            self.unread.push(format!(
                "left out, as they are in data/ and not in {FILE}: {names}"
            ));
        }
        Ok(())
    }
}

/// The files at any depth of a folder, which need not exist, by their path in it.
fn named_files(folder: &Path) -> Result<Vec<(String, PathBuf)>, ProblemError> {
    let named = |file: PathBuf| {
        (
            file.strip_prefix(folder)
                .unwrap_or(&file)
                .display()
                .to_string(),
            file,
        )
    };
    Ok(files::list_deep(folder)?.into_iter().map(named).collect())
}

fn input_digests(folder: &Path) -> Result<HashSet<u64>, ProblemError> {
    let inputs = files::list_deep(folder)?
        .into_iter()
        .filter(|file| files::has_extension(file, "in"));
    Ok(inputs.map(|file| files::digest(&file).0).collect())
}

fn has_inputs(folder: &Path) -> Result<bool, ProblemError> {
    Ok(files::list_deep(folder)?
        .iter()
        .any(|file| files::has_extension(file, "in")))
}

fn link(target: &Path, place: &Path) -> std::io::Result<()> {
    fs_err::create_dir_all(place.parent().unwrap_or(place))?;
    fs_err::os::unix::fs::symlink(target, place)
}

struct Generators {
    /// With `{seed}` where they take one.
    commands: Vec<String>,
    generators: BTreeMap<String, Producer>,
    is_salted: bool,
    is_numbered: bool,
}

fn with_seed(command: &str, seed: u64) -> String {
    command.replace("{seed}", &format!("{{seed:{seed}}}"))
}

impl Script for Generators {
    fn commands(&self) -> &[String] {
        &self.commands
    }

    fn run(&self, command: &str, seed: u64) -> Result<Vec<u8>, ProblemError> {
        let command =
            Command::new(&with_seed(command, seed), "", None).map_err(ProblemError::Judge)?;
        let unknown = || ProblemError::Judge(format!("there is no generator {}", command.program));
        let generator = self.generators.get(&command.program).ok_or_else(unknown)?;
        Ok(generate(generator, &command, 0)?
            .remove("in")
            .unwrap_or_default())
    }

    fn line(&self, command: &str, seed: u64) -> String {
        let command = serde_json::Value::from(with_seed(command, seed));
        let dash = if self.is_numbered { "- " } else { "" };
        match self.is_salted {
            true => format!("{dash}hunted-{seed}: {{generate: {command}, random_salt: \"\"}}"),
            false => format!("{dash}hunted-{seed}: {command}"),
        }
    }

    fn place(&self) -> &'static str {
        "the cases of `secret` in generators/generators.yaml"
    }
}
