//! The judge that `checker` and `interactor` describe.

use std::path::Path;

use regex::Regex;
use toml::Spanned;

use super::definition::{
    CheckerProtocol, CheckerTable, Command, InteractorProtocol, InteractorTable, SOLVER_LIMITS,
};
use super::{FILE, Reader};
use crate::executor::tool::JUDGING_LIMITS;
use crate::formats::mistake;
use crate::formats::protocol::kattis::{self, KattisChecker};
use crate::formats::protocol::score_line::{ScoreLineChecker, ScorePattern};
use crate::formats::protocol::testlib::{self, TestlibChecker};
use crate::formats::protocol::wrapper::{self, Wrapper};
use crate::formats::protocol::{CheckerProgram, Comparison};
use crate::model::{DEFAULT_OUTPUT, Limits};
use crate::problem::judge::{Batch, Interactive};
use crate::problem::{Checker, Judge, ProblemError};
use crate::template::Template;
use crate::toml_file::TomlError;

/// Where the tools of a heuristic contest have the program that talks to the solver.
const TESTERS: [&str; 3] = [
    "src/bin/tester.rs",
    "tools/src/bin/tester.rs",
    "target/release/tester",
];

impl Reader<'_> {
    pub(super) fn judge(&self) -> Result<Box<dyn Judge>, TomlError> {
        match (&self.definition.interactor, &self.definition.checker) {
            (Some(interactor), checker) => self.interactive(interactor, checker.as_ref()),
            (None, None) => Err(self
                .file
                .error(0, "missing field `checker`, or an `interactor`")),
            (
                None,
                Some(
                    table @ CheckerTable {
                        passes: Some(passes),
                        command: Some(command),
                        ..
                    },
                ),
            ) if *table.protocol.get_ref() == CheckerProtocol::Kattis => {
                let tool = self.tool("the checker", command, table.limits(JUDGING_LIMITS))?;
                Ok(kattis::multi_pass(
                    tool,
                    self.flags(table.flags.as_ref())?,
                    passes.get(),
                ))
            }
            (None, Some(table)) => Ok(Box::new(Batch(vec![self.checker(table)?]))),
        }
    }

    fn interactive(
        &self,
        table: &InteractorTable,
        checker: Option<&CheckerTable>,
    ) -> Result<Box<dyn Judge>, TomlError> {
        let mistake = |what: &str| Err(self.file.error(table.protocol.span().start, what));
        let limits = table.limits(Limits {
            time: JUDGING_LIMITS
                .time
                .max(self.definition.limits(SOLVER_LIMITS).time),
            output: DEFAULT_OUTPUT,
            ..JUDGING_LIMITS
        });
        let tool = self.tool("the interactor", &table.command, limits)?;
        let checker = checker.map(|table| self.checker(table)).transpose()?;
        let protocol = *table.protocol.get_ref();
        match protocol {
            InteractorProtocol::Testlib | InteractorProtocol::Kattis
                if table.score_pattern.is_some() =>
            {
                mistake("`score_pattern` is for the protocol wrapper")
            }
            InteractorProtocol::Kattis if checker.is_some() => mistake(
                "under kattis the interactor gives the verdict and writes no output, so there can be no `checker`",
            ),
            InteractorProtocol::Kattis => Ok(kattis::interactive(
                tool,
                self.flags(table.flags.as_ref())?,
                table.passes.map(u32::from),
            )),
            _ if table.flags.is_some() || table.passes.is_some() => {
                mistake("`flags` and `passes` are for the protocol kattis")
            }
            InteractorProtocol::Testlib => Ok(testlib::interactive(tool, checker)),
            InteractorProtocol::Wrapper => {
                let args = Vec::from_iter(
                    table
                        .command
                        .args(self.file)?
                        .iter()
                        .map(|arg| Template::parse(arg)),
                );
                let names = Vec::from_iter(args.iter().flat_map(Template::placeholders));
                if !names.contains(&wrapper::SOLVER)
                    || names
                        .iter()
                        .any(|name| !wrapper::PLACEHOLDERS.contains(name))
                {
                    return mistake(
                        "a wrapper's command needs {solver}, and may have {input} and {seed}",
                    );
                }
                let wrapper = Wrapper::new(
                    tool,
                    args,
                    self.score_pattern(table.score_pattern.as_ref())?,
                );
                Ok(Box::new(Interactive {
                    interactor: Box::new(wrapper),
                    checker: checker.map(|checker| Batch(vec![checker])),
                }))
            }
        }
    }

    pub(super) fn flags(&self, written: Option<&Command>) -> Result<Vec<String>, TomlError> {
        written.map_or(Ok(Vec::new()), |flags| flags.args(self.file))
    }

    /// Refuses the tools of an interactive contest unless their tester is used: the input's file
    /// holds the judge's secrets, and the solver would be given it.
    pub(super) fn require_tester(&self) -> Result<(), ProblemError> {
        let in_folder = TESTERS.iter().map(|path| self.folder.join(path));
        let named = self.args()?.into_iter().map(|arg| self.folder.join(arg));
        let beside = named.filter(|path| path.ends_with("vis"));
        let mut testers = in_folder.chain(beside.map(|path| path.with_file_name("tester")));
        // In some contests without interaction, `tester` is the checker's name.
        let checker = self
            .definition
            .checker
            .as_ref()
            .and_then(|table| table.command.as_ref());
        let is_checker = self
            .flags(checker)?
            .iter()
            .any(|arg| Path::new(arg).ends_with("tester"));
        match testers.find(|path| path.is_file()) {
            Some(tester) if self.definition.interactor.is_none() && !is_checker => Err(mistake(
                &self.folder.join(FILE),
                format!(
                    "{} shows that the problem is interactive, and its inputs hold the judge's secrets; \
                     in place of `checker`, write\n  \
                     interactor = {{ command = \"target/release/tester {{solver}}\", protocol = \"wrapper\" }}",
                    tester.display()
                ),
            )),
            _ => Ok(()),
        }
    }

    /// What the checker does, if it is built in.
    pub(super) fn comparison(&self) -> Result<Option<Comparison>, TomlError> {
        let table = self.definition.checker.as_ref();
        let Some((table, compare)) =
            table.and_then(|it| Some((it, it.protocol.get_ref().compare()?)))
        else {
            return Ok(None);
        };
        let comparison = Comparison {
            compare,
            ..Comparison::default()
        };
        let Some(flags) = &table.flags else {
            return Ok(Some(comparison));
        };
        let comparison = comparison.with_flags(&flags.args(self.file)?);
        comparison
            .map(Some)
            .map_err(|error| flags.error(self.file, error))
    }

    fn checker(&self, table: &CheckerTable) -> Result<Box<dyn Checker>, TomlError> {
        let (file, protocol) = (self.file, *table.protocol.get_ref());
        let at_protocol = |what: &str| file.error(table.protocol.span().start, what);
        let flags = self.flags(table.flags.as_ref())?;
        let at_flags = |what: &str| {
            table
                .flags
                .as_ref()
                .map_or_else(|| at_protocol(what), |flags| flags.error(file, what))
        };
        let program = || {
            let command = table
                .command
                .as_ref()
                .ok_or_else(|| at_protocol("this protocol needs a `command`"))?;
            let tool = self.tool("the checker", command, table.limits(JUDGING_LIMITS))?;
            Ok::<_, TomlError>(CheckerProgram {
                tool,
                picture: table.picture.clone(),
            })
        };
        if table.passes.is_some() {
            return Err(at_protocol(
                "`passes` is for the protocol kattis, with a `command` and no `interactor`",
            ));
        }
        if table.score_pattern.is_some() && protocol != CheckerProtocol::ScoreLine {
            return Err(at_protocol(
                "`score_pattern` is for the protocol score-line",
            ));
        }
        if let Some(comparison) = self.comparison()? {
            return match table.command.is_some() || table.picture.is_some() {
                true => Err(at_protocol(
                    "this protocol is built in, and takes `flags` but no `command` or `picture`",
                )),
                false => Ok(Box::new(comparison)),
            };
        }
        Ok(match protocol {
            CheckerProtocol::Kattis => Box::new(KattisChecker(program()?, flags)),
            _ if table.flags.is_some() => {
                return Err(at_flags(
                    "`flags` are for the built-in protocols and kattis; put these in `command`",
                ));
            }
            CheckerProtocol::Testlib => Box::new(TestlibChecker(program()?)),
            _ => Box::new(ScoreLineChecker(
                program()?,
                self.score_pattern(table.score_pattern.as_ref())?,
            )),
        })
    }

    /// The pattern in a table, or else the one at the top of the file.
    fn score_pattern(&self, own: Option<&Spanned<String>>) -> Result<ScorePattern, TomlError> {
        let Some(written) = own.or(self.definition.score_pattern.as_ref()) else {
            return Ok(ScorePattern::default());
        };
        let mistake = |what: String| self.file.error(written.span().start, what);
        match Regex::new(written.get_ref()).map_err(|error| mistake(error.to_string()))? {
            pattern if pattern.captures_len() == 2 => Ok(ScorePattern(Some(pattern))),
            _ => Err(mistake(
                "`score_pattern` needs exactly one group, as in 'Total: (\\d+)'".to_owned(),
            )),
        }
    }
}
