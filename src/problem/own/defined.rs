//! A problem that `problem.toml` defines.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gradebench_generators::Params;
use gradebench_solvers::Control;

use super::case::{Case, Reference};
use super::checker::Checker;
use super::definition::{CheckerProtocol, CheckerTable, Command, Definition, FILE, GeneratorTable};
use super::generator::{Generator, SEED, Word};
use super::score::{Scoring, Stated};
use super::tokens::Comparison;
use super::tool::{JUDGING_LIMITS, Tool};
use super::validator::{Protocol, Validator};
use super::{Rules, build, fingerprint, sources};
use crate::files::{self, FileError};
use crate::model::{Limits, MIB, Objective, ProblemInfo};
use crate::problem::{Facts, Input, Instance, Problem, ProblemError, Resolved, SolveOptions};
use crate::process::{CommandError, Program};
use crate::toml_file::{TomlError, TomlFile, scalar};

/// Under `max`, what an answer that is accepted without a score is worth. `_pc(n)` is most often a
/// percentage, and must not beat it.
const FULL_SCORE: f64 = 100.0;

pub(super) struct Defined {
    facts: Facts,
    rules: Rules,
    generator: Option<Generator>,
    reference: Option<Tool>,
}

/// A definition, and where it was found.
struct Site<'a> {
    folder: &'a Path,
    file: &'a TomlFile,
    definition: &'a Definition,
}

impl Defined {
    pub(super) fn open(folder: &Path) -> Result<Self, ProblemError> {
        let path = folder.join(FILE);
        let file = &TomlFile {
            name: path.display().to_string(),
            text: files::read_text(&path)?,
        };
        let definition: &Definition = &file.parse()?;
        let name = definition.name.get_ref().trim();
        if name.is_empty() {
            return Err(file
                .error(definition.name.span().start, "the name is empty")
                .into());
        }
        let site = Site {
            folder,
            file,
            definition,
        };
        let scoring = site.scoring()?;
        let fingerprint = site.build()?;

        let limits = definition.solver_limits();
        // For the programs that make inputs and answers.
        let making = Limits {
            time: JUDGING_LIMITS.time.max(limits.time * 2),
            memory: JUDGING_LIMITS.memory.max(limits.memory),
            output: limits.output.max(256 * MIB),
        };
        let validator = definition.validator.iter().map(|table| {
            Ok(Validator {
                tool: site.tool(
                    "the validator",
                    &table.command,
                    table.limits(JUDGING_LIMITS),
                )?,
                protocol: table.protocol.unwrap_or(Protocol::Testlib),
                folder: None,
            })
        });
        let generator = definition.generator.as_ref();
        let reference = definition.reference.as_ref();
        let reference = reference
            .map(|table| site.tool("the reference solver", &table.command, table.limits(making)));
        Ok(Self {
            rules: Rules {
                validators: validator.collect::<Result<_, TomlError>>()?,
                checkers: vec![site.checker(&definition.checker)?],
                scoring,
                cleans_output: true,
            },
            generator: generator
                .map(|table| site.generator(table, making))
                .transpose()?,
            reference: reference.transpose()?,
            facts: Facts {
                info: ProblemInfo {
                    name: name.to_owned(),
                    objective: scoring.objective,
                    measures: Vec::new(),
                    fingerprint: Some(files::show_hash(fingerprint)),
                    ..ProblemInfo::default()
                },
                folder: Some(folder.to_owned()),
                limits,
                slow_language_factor: 1,
            },
        })
    }

    fn generator(&self) -> Result<&Generator, ProblemError> {
        let none = || ProblemError::Unsupported(format!("{} has no generator", self.facts.name()));
        self.generator.as_ref().ok_or_else(none)
    }
}

impl Site<'_> {
    /// Builds the problem if that is due, and gives the fingerprint of its sources.
    fn build(&self) -> Result<blake3::Hash, ProblemError> {
        let Self {
            folder,
            file,
            definition,
        } = *self;
        let commands = definition.commands().chain(&definition.build);
        let words = commands.map(|command| command.words(file));
        let words = words.collect::<Result<Vec<_>, _>>()?.concat();
        let named = || -> BTreeSet<PathBuf> {
            let paths = words.iter().map(|word| folder.join(word));
            // An interpreter named by its full path differs from machine to machine.
            paths
                .filter(|path| path.starts_with(folder) && path.is_file())
                .collect()
        };
        let sources = || -> Result<BTreeSet<PathBuf>, FileError> {
            let mut found = BTreeSet::from([folder.join(FILE)]);
            let Some(listed) = &definition.sources else {
                found.extend(sources::find(folder, &named(), definition.build.is_some())?);
                return Ok(found);
            };
            for place in listed {
                found.extend(files::list_deep(&folder.join(place.get_ref()))?);
            }
            Ok(found)
        };
        if let Some(command) = &definition.build {
            // Only the program is looked up: to `make check`, the file's full path is another target.
            let program = || {
                let mut words = command.words(file)?.into_iter();
                let mut program = self.program(command, words.next().into_iter().collect())?;
                program.argv.extend(words.map(Into::into));
                Ok(program)
            };
            build::ensure(folder, program, || {
                fingerprint(folder, sources()?.union(&named()))
            })?;
        }
        let mut listed = definition.sources.iter().flatten();
        if let Some(place) = listed.find(|place| !folder.join(place.get_ref()).exists()) {
            let what = format!("there is no file or folder `{}`", place.get_ref());
            return Err(file.error(place.span().start, what).into());
        }
        Ok(fingerprint(folder, &sources()?)?)
    }

    fn program(&self, command: &Command, words: Vec<String>) -> Result<Program, TomlError> {
        Program::from_words(words, self.folder)
            .map_err(|error: CommandError| command.error(self.file, error))
    }

    fn tool(&self, role: &str, command: &Command, limits: Limits) -> Result<Tool, TomlError> {
        Ok(Tool {
            role: role.to_owned(),
            program: self.program(command, command.words(self.file)?)?,
            limits,
        })
    }

    fn scoring(&self) -> Result<Scoring, TomlError> {
        let objective = self.definition.objective.unwrap_or(Objective::PassFail);
        let checker = &self.definition.checker;
        let full = match &checker.full_score {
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
        Ok(match objective {
            Objective::PassFail => Scoring::PASS_FAIL,
            Objective::Max | Objective::Min => Scoring {
                objective,
                full,
                stated: Stated::Counts,
            },
        })
    }

    fn checker(&self, table: &CheckerTable) -> Result<Checker, TomlError> {
        let (file, protocol) = (self.file, *table.protocol.get_ref());
        let flags = table.flags.as_ref().map(|flags| flags.words(file));
        let flags = flags.transpose()?.unwrap_or_default();
        let about_flags = |what: String| match &table.flags {
            Some(flags) => flags.error(file, what),
            None => file.error(table.protocol.span().start, what),
        };
        let tool = || {
            let missing = || {
                file.error(
                    table.protocol.span().start,
                    "this protocol needs a `command`",
                )
            };
            let command = table.command.as_ref().ok_or_else(missing)?;
            self.tool("the checker", command, table.limits(JUDGING_LIMITS))
        };
        match (protocol, &table.command) {
            (CheckerProtocol::Tokens, Some(command)) => Err(command.error(
                file,
                "`tokens` is built in, and takes `flags` but no `command`",
            )),
            (CheckerProtocol::Tokens, None) => Comparison::from_flags(&flags)
                .map(Checker::Tokens)
                .map_err(|error| about_flags(error.to_string())),
            (CheckerProtocol::Kattis, _) => Ok(Checker::Kattis(tool()?, flags)),
            _ if table.flags.is_some() => Err(about_flags(
                "`flags` are for the protocols tokens and kattis; put these in `command`"
                    .to_owned(),
            )),
            (CheckerProtocol::Testlib, _) => Ok(Checker::Testlib(tool()?)),
            (CheckerProtocol::ScoreLine, _) => Ok(Checker::ScoreLine(tool()?)),
        }
    }

    fn generator(&self, table: &GeneratorTable, limits: Limits) -> Result<Generator, TomlError> {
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
        let words = table.command.words(self.file)?;
        let words = Vec::from_iter(words.iter().map(|word| Word::parse(word)));
        let is_unknown = |name: &&str| *name != SEED && !defaults.contains_key(*name);
        if let Some(name) = words.iter().flat_map(Word::placeholders).find(is_unknown) {
            let what = format!(
                "{{{name}}} is no parameter: give it a default in `params`, or write {{{{{name}}}}} for the text itself"
            );
            return Err(table.command.error(self.file, what));
        }
        let tool = self.tool("the generator", &table.command, table.limits(limits))?;
        Ok(Generator::new(tool, words, defaults))
    }
}

impl Reference for Defined {
    fn solver(&self) -> Option<&Tool> {
        self.reference.as_ref()
    }
}

impl Problem for Defined {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn resolve(&self, given: &Params) -> Result<Resolved, ProblemError> {
        Ok(self.generator()?.resolve(given)?)
    }

    fn generate(&self, params: &Params, seed: u64) -> Result<Vec<u8>, ProblemError> {
        self.generator()?.generate(params, seed)
    }

    fn ladder(&self, fixed: &Params) -> Vec<Params> {
        let generator = self.generator.as_ref();
        generator.map_or_else(Vec::new, |generator| generator.ladder(fixed))
    }

    fn load(&self, input: Input<'_>) -> Result<Box<dyn Instance + '_>, ProblemError> {
        Ok(Box::new(Case::new(Cow::Borrowed(&self.rules), self, input)))
    }

    fn prepare(&self, _: &SolveOptions, _: &Control<'_>) -> Result<(), ProblemError> {
        self.require().map(drop)
    }

    fn reference(&self) -> Option<&Program> {
        self.solver().map(|solver| &solver.program)
    }
}
