//! A problem that `problem.toml` defines.

mod build;
mod data;
mod definition;
mod generator;
mod judge;
mod recipe;
mod sources;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use definition::{FILE, SOLVER_LIMITS};
pub(crate) use recipe::{Judging, Recipe, Script, Word};

use super::fingerprint;
use super::protocol::{Comparison, ProgramValidator, Protocol};
use crate::executor::Executor;
use crate::executor::tool::{JUDGING_LIMITS, Tool};
use crate::files;
use crate::model::{Digest, Limits, MIB, Objective, Params, ProblemInfo, ScoreRule, Stated};
use crate::problem::judge::{Batch, NamedFiles};
use crate::problem::{Problem, ProblemError, Reference, Settings};
use crate::process::Program;
use crate::submission::Languages;
use crate::template::Template;
use crate::toml_file::{TomlError, TomlFile, scalar};
use definition::{Command, Definition, GeneratorTable};
use generator::{CommandGenerator, SEED};

/// Under `max`, what an answer that is accepted without a score is worth. `_pc(n)` is most often a
/// percentage, and must not beat it.
const FULL_SCORE: f64 = 100.0;

/// A definition, and where it was found.
struct Reader<'a> {
    folder: &'a Path,
    file: &'a TomlFile,
    definition: &'a Definition,
}

/// Reads the problem in `folder`, and builds it if that is due.
pub(super) fn open(folder: &Path, _: &Languages, _: &Executor) -> Result<Problem, ProblemError> {
    let file = &TomlFile::read(&folder.join(FILE))?;
    let definition: &Definition = &file.parse()?;
    let name = definition.name.get_ref().trim();
    if name.is_empty() {
        return Err(file
            .error(definition.name.span().start, "the name is empty")
            .into());
    }
    let reader = Reader {
        folder,
        file,
        definition,
    };
    let score_rule = reader.score_rule()?;
    reader.require_tester()?;
    let sources = reader.build()?;
    let named = reader.named()?;
    // What a build makes differs from machine to machine, and follows from its sources.
    let handmade = named
        .iter()
        .filter(|path| definition.build.is_none() || sources::is_text(path));
    let mut digest = Digest::from(fingerprint(
        folder,
        BTreeSet::from_iter(handmade.chain(&sources)),
    )?);
    // Only what applies is mixed in, so that other problems keep the digest that stored rows hold.
    let data = reader.data(&sources)?;
    if !data.is_empty() {
        digest = Digest::of(&(digest, Digest::from(fingerprint(folder, &data)?)));
    }
    // Rows that were stored without this flag were judged in any letter case.
    if let Some(comparison) = reader
        .comparison()?
        .filter(|_| !file.text.contains("case_sensitive"))
    {
        digest = Digest::of(&(digest, comparison));
    }
    let info = ProblemInfo {
        name: name.to_owned(),
        objective: score_rule.objective,
        fingerprint: Some(files::show_hash(fingerprint(folder, &sources)?)),
        judge: Some(digest),
        full_score: definition.full_score().map(|full| *full.get_ref()),
        measure: definition.measure.unwrap_or_default(),
        features: reader.features()?,
        ..ProblemInfo::default()
    };
    let limits = definition.limits(SOLVER_LIMITS);
    let mut problem = Problem::new(info, limits, reader.judge()?);
    problem.settings = Arc::new(Settings {
        score_rule,
        named_files: NamedFiles {
            input: definition.input_file.clone(),
            output: definition.output_file.clone(),
        },
        ..Settings::default()
    });
    if !problem.settings.named_files.is_empty() && problem.judge.as_batch().is_none() {
        let what =
            "`input_file` and `output_file` are not for an interactive or multi-pass problem";
        return Err(file.error(0, what).into());
    }
    problem.files = sources.union(&named).cloned().collect();

    // For the programs that make inputs and answers.
    let making = Limits {
        time: JUDGING_LIMITS.time.max(limits.time * 2),
        memory: JUDGING_LIMITS.memory.max(limits.memory),
        output: limits.output.max(256 * MIB),
    };
    if let Some(table) = &definition.validator {
        problem.validators.push(Box::new(ProgramValidator {
            tool: reader
                .tool(
                    "the validator",
                    &table.command,
                    table.limits(JUDGING_LIMITS),
                )?
                .cached_by(digest),
            protocol: table.protocol.unwrap_or(Protocol::Testlib),
            names: Vec::new(),
        }));
    }
    if let Some(table) = &definition.generator {
        problem.generator = Some(Box::new(reader.generator(table, making, digest)?));
    }
    if let Some(table) = &definition.reference {
        let tool = reader
            .tool("the reference solver", &table.command, table.limits(making))?
            .cached_by(digest);
        problem.reference = Some(Reference::program(move || digest, || Ok(tool)));
    }
    Ok(problem)
}

/// The problem of tests that have answers and nothing else.
pub(crate) fn comparing(name: &str, comparison: Comparison) -> Problem {
    // Stored rows hold the digest of the flags.
    let digest =
        (comparison.to_flags()).map_or(Digest::of(&comparison), |flags| Digest::of(&flags));
    let info = ProblemInfo {
        name: name.to_owned(),
        judge: Some(digest),
        ..ProblemInfo::default()
    };
    Problem::new(info, SOLVER_LIMITS, Batch::of(comparison))
}

impl Reader<'_> {
    /// The words of all its commands.
    fn args(&self) -> Result<Vec<String>, TomlError> {
        let commands = self.definition.commands().chain(&self.definition.build);
        let args = commands.map(|command| command.args(self.file));
        Ok(args.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The files besides its `sources` and those that it names that its programs may read.
    fn data(&self, sources: &BTreeSet<PathBuf>) -> Result<BTreeSet<PathBuf>, TomlError> {
        let mut args = self.args()?;
        for flags in self.definition.flags() {
            args.extend(flags.args(self.file)?);
        }
        let known = sources.union(&self.named()?).cloned().collect();
        let has_programs = self.definition.commands().next().is_some();
        let is_searched = has_programs && self.definition.sources.is_none();
        let mut data = data::find(self.folder, &known, &args, is_searched);
        let picture = self
            .definition
            .checker
            .as_ref()
            .and_then(|table| table.picture.as_ref());
        data.retain(|path| picture.is_none_or(|name| !path.ends_with(name)));
        Ok(data)
    }

    /// The files that its commands name by a path from the folder.
    fn named(&self) -> Result<BTreeSet<PathBuf>, TomlError> {
        let paths = self.args()?.into_iter().map(|arg| self.folder.join(arg));
        // An interpreter named by its full path differs from machine to machine.
        Ok(paths
            .filter(|path| path.starts_with(self.folder) && path.is_file())
            .collect())
    }

    fn sources(&self, named: &BTreeSet<PathBuf>) -> io::Result<BTreeSet<PathBuf>> {
        let mut found = BTreeSet::from([self.folder.join(FILE)]);
        let Some(listed) = &self.definition.sources else {
            found.extend(sources::find(
                self.folder,
                named,
                self.definition.build.is_some(),
            )?);
            return Ok(found);
        };
        for place in listed {
            found.extend(files::list_deep(&self.folder.join(place.get_ref()))?);
        }
        Ok(found)
    }

    /// Builds the problem if that is due, and gives its sources.
    fn build(&self) -> Result<BTreeSet<PathBuf>, ProblemError> {
        let Self {
            folder,
            file,
            definition,
        } = *self;
        if let Some(command) = &definition.build {
            // Only the program is looked up: to `make check`, the file's full path is another target.
            let program = || {
                let mut args = command.args(file)?.into_iter();
                let mut program = self.program(command, args.next().into_iter().collect())?;
                program.argv.extend(args.map(Into::into));
                Ok(program)
            };
            build::ensure(folder, program, || {
                let named = self.named()?;
                let sources = self.sources(&named)?;
                let data = self.data(&sources)?;
                Ok(fingerprint(folder, sources.union(&named).chain(&data))?)
            })?;
        }
        let mut listed = definition.sources.iter().flatten();
        if let Some(place) = listed.find(|place| !folder.join(place.get_ref()).exists()) {
            let what = format!("there is no file or folder `{}`", place.get_ref());
            return Err(file.error(place.span().start, what).into());
        }
        Ok(self.sources(&self.named()?)?)
    }

    fn program(&self, command: &Command, args: Vec<String>) -> Result<Program, TomlError> {
        Program::from_args(args, self.folder).map_err(|error| command.error(self.file, error))
    }

    fn tool(&self, role: &str, command: &Command, limits: Limits) -> Result<Tool, TomlError> {
        let program = self.program(command, command.args(self.file)?)?;
        Ok(Tool::command(role, program, limits))
    }

    fn score_rule(&self) -> Result<ScoreRule, TomlError> {
        let objective = self.definition.objective.unwrap_or_default();
        let full = match self.definition.full_score() {
            None if objective == Objective::PassFail => return Ok(ScoreRule::default()),
            None => (objective == Objective::Max).then_some(FULL_SCORE),
            Some(full) if objective == Objective::PassFail => {
                return Err(self
                    .file
                    .error(full.span().start, "`full_score` needs an `objective`"));
            }
            Some(full) if !(0.0..f64::INFINITY).contains(full.get_ref()) => {
                let what = "`full_score` must be a finite number, 0 or more";
                return Err(self.file.error(full.span().start, what));
            }
            Some(full) => Some(*full.get_ref()),
        };
        Ok(ScoreRule {
            objective,
            full,
            stated: Stated::Counts,
        })
    }

    fn features(&self) -> Result<Vec<String>, TomlError> {
        let Some(written) = &self.definition.features else {
            return Ok(Vec::new());
        };
        let names = Vec::from_iter(
            written
                .get_ref()
                .split([' ', ','])
                .filter(|name| !name.is_empty())
                .map(String::from),
        );
        if names.len() > 100 || BTreeSet::from_iter(&names).len() < names.len() {
            return Err(self.file.error(
                written.span().start,
                "`features` takes up to 100 different names",
            ));
        }
        Ok(names)
    }

    fn generator(
        &self,
        table: &GeneratorTable,
        limits: Limits,
        digest: Digest,
    ) -> Result<CommandGenerator, TomlError> {
        let mut defaults = Params::new();
        for (name, value) in &table.params {
            let mistake = |what: &str| {
                self.file
                    .error(value.span().start, format!("`{name}` {what}"))
            };
            if name == SEED {
                return Err(mistake("is given by gradebench, and cannot be a parameter"));
            }
            let default = scalar(value.get_ref());
            let default = default
                .ok_or_else(|| mistake("must be a number or a string; lists belong in a spec"))?;
            defaults.insert(name.clone(), default);
        }
        let args = Vec::from_iter(
            table
                .command
                .args(self.file)?
                .iter()
                .map(|arg| Template::parse(arg)),
        );
        let is_unknown = |name: &&str| *name != SEED && !defaults.contains_key(*name);
        if let Some(name) = args
            .iter()
            .flat_map(Template::placeholders)
            .find(is_unknown)
        {
            let what = format!(
                "{{{name}}} is no parameter: give it a default in `params`, or write {{{{{name}}}}} for the text itself"
            );
            return Err(table.command.error(self.file, what));
        }
        let tool = self.tool("the generator", &table.command, table.limits(limits))?;
        Ok(CommandGenerator::new(
            tool.cached_by(digest),
            args,
            defaults,
        ))
    }
}
