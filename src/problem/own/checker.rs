//! The protocols by which a checker is called and understood.

use std::fs;
use std::path::{Path, PathBuf};

use super::score::{self, Points, Ruling};
use super::tokens::Comparison;
use super::tool::{Reply, Tool, excerpt};
use crate::files::{self, About};
use crate::model::Verdict;
use crate::problem::ProblemError;
use crate::process::Scratch;

#[derive(Clone)]
pub(super) enum Checker {
    Tokens(Comparison),
    Testlib(Tool),
    /// With the arguments that follow the feedback folder.
    Kattis(Tool, Vec<String>),
    ScoreLine(Tool),
}

#[derive(Clone, Copy)]
pub(super) struct Texts<'a> {
    pub(super) input: &'a [u8],
    pub(super) output: &'a [u8],
    pub(super) answer: &'a [u8],
}

/// How testlib's messages start, with the exit code and meaning of each; None is its own failure.
const TESTLIB: [(&str, i32, Option<Verdict>); 7] = [
    ("ok", 0, Some(Verdict::Accepted)),
    ("wrong answer", 1, Some(Verdict::WrongAnswer)),
    ("wrong output format", 2, Some(Verdict::PresentationError)),
    ("FAIL", 3, None),
    ("wrong output format", 4, Some(Verdict::PresentationError)),
    ("points", 7, Some(Verdict::Accepted)),
    ("unexpected eof", 8, Some(Verdict::PresentationError)),
];

/// What testlib adds to the exit code of `_pc(n)`: nothing, or 50 if it is built for TESTSYS.
const PARTIAL_BASES: [i32; 2] = [0, 50];

impl Checker {
    pub(super) fn needs_answer(&self) -> bool {
        !matches!(self, Self::ScoreLine(_))
    }

    pub(super) fn judge(&self, texts: Texts<'_>) -> Result<Ruling, ProblemError> {
        match self {
            Self::Tokens(comparison) => {
                Ok(match comparison.difference(texts.answer, texts.output) {
                    None => Ruling::unscored(Verdict::Accepted, ""),
                    Some(difference) => Ruling::unscored(Verdict::WrongAnswer, &difference),
                })
            }
            Self::Testlib(tool) => {
                let files = [
                    ("input", texts.input),
                    ("output", texts.output),
                    ("answer", texts.answer),
                ];
                testlib(tool, &ask_about(tool, &files)?)
            }
            Self::ScoreLine(tool) => {
                let files = [("input", texts.input), ("output", texts.output)];
                score_line(tool, &ask_about(tool, &files)?)
            }
            Self::Kattis(tool, arguments) => kattis(tool, arguments, texts),
        }
    }
}

impl Ruling {
    fn unscored(verdict: Verdict, message: &str) -> Self {
        Self {
            verdict,
            points: Points::Unstated,
            message: excerpt(message.trim()),
        }
    }

    fn scored(verdict: Verdict, score: f64, message: &str) -> Self {
        Self {
            points: Points::Exactly(score),
            ..Self::unscored(verdict, message)
        }
    }
}

/// Calls a checker in a folder of its own, with `files` as its arguments.
fn ask_about(tool: &Tool, files: &[(&str, &[u8])]) -> Result<Reply, ProblemError> {
    let folder = Scratch::new()?;
    let paths = lay_out(folder.path(), files)?;
    tool.with(paths).ask(&[], Some(folder.path()))
}

fn lay_out(folder: &Path, files: &[(&str, &[u8])]) -> Result<Vec<PathBuf>, ProblemError> {
    let write = |&(name, bytes): &(&str, &[u8])| {
        let path = folder.join(name);
        fs::write(&path, bytes).writing(&path)?;
        Ok(path)
    };
    files.iter().map(write).collect()
}

/// The exit code alone will not do: `_pc(1)` is 1, and so is an uncaught exception.
fn testlib(tool: &Tool, reply: &Reply) -> Result<Ruling, ProblemError> {
    let Some(code) = reply.code else {
        return Err(tool.failure(reply.ending(), &reply.words));
    };
    // A checker's own notes may come before its message.
    let line_ends = reply.words.match_indices('\n').map(|(at, _)| at + 1);
    let mut is_contradicted = false;
    for message in [0]
        .into_iter()
        .chain(line_ends)
        .map(|at| &reply.words[at..])
    {
        if let Some((score, rest)) = partially_correct(message, code) {
            return Ok(Ruling::scored(Verdict::Partial, score, rest));
        }
        for (start, its_code, verdict) in TESTLIB {
            let Some(rest) = after_words(message, start) else {
                continue;
            };
            match verdict {
                _ if code != its_code => is_contradicted = true,
                None => return Err(tool.failure("it gave up", message)),
                Some(verdict) if start == "points" => {
                    let points = rest.split_whitespace().next().unwrap_or_default();
                    return Ok(Ruling::scored(verdict, score::read(points)?, message));
                }
                Some(verdict) => return Ok(Ruling::unscored(verdict, rest)),
            }
        }
    }
    match (code, reply.words.as_str()) {
        (0, words) if !is_contradicted => Ok(Ruling::unscored(Verdict::Accepted, words)),
        (1, "") => Ok(Ruling::unscored(Verdict::WrongAnswer, "")),
        (2, "") => Ok(Ruling::unscored(Verdict::PresentationError, "")),
        (_, words) => {
            let expected = TESTLIB.iter().find(|(_, its_code, _)| *its_code == code);
            let expected =
                expected.map(|(start, ..)| format!(" and no message starting `{start}`"));
            let what = reply.ending() + &expected.unwrap_or_default();
            Err(tool.failure(what, words))
        }
    }
}

fn after_words<'a>(message: &'a str, start: &str) -> Option<&'a str> {
    let (found, rest) = message.split_at_checked(start.len())?;
    (found.eq_ignore_ascii_case(start) && !rest.starts_with(char::is_alphanumeric))
        .then(|| rest.trim_start_matches(':'))
}

fn partially_correct(message: &str, code: i32) -> Option<(f64, &str)> {
    let (points, rest) = message
        .strip_prefix("partially correct (")?
        .split_once(')')?;
    let points = i32::from(points.parse::<u16>().ok()?);
    let fits = PARTIAL_BASES
        .map(|base| (base + points) % 256)
        .contains(&code);
    fits.then_some((points.into(), rest))
}

fn score_line(tool: &Tool, reply: &Reply) -> Result<Ruling, ProblemError> {
    if reply.code != Some(0) {
        return Err(tool.failure(reply.ending(), &reply.words));
    }
    let mut lines = Vec::from_iter(reply.words.lines());
    // The last one counts, as a complaint before it may quote the solver.
    let found = lines.iter().enumerate().rev().find_map(|(at, &line)| {
        let value = line.trim().strip_prefix("Score")?.trim_start();
        Some((at, value.strip_prefix('=')?))
    });
    let Some((at, value)) = found else {
        return Err(tool.failure("it printed no line `Score = N`", &reply.words));
    };
    let score = score::read(value)?;
    if score > 0.0 || lines.len() > 1 {
        lines.remove(at);
    }
    let message = lines.join("\n");
    Ok(match score > 0.0 {
        true => Ruling::scored(Verdict::Accepted, score, &message),
        false => Ruling::unscored(Verdict::WrongAnswer, &message),
    })
}

fn kattis(tool: &Tool, arguments: &[String], texts: Texts<'_>) -> Result<Ruling, ProblemError> {
    let folder = Scratch::new()?;
    let files = [("input", texts.input), ("answer", texts.answer)];
    let mut paths = lay_out(folder.path(), &files)?;
    let feedback = folder.path().join("feedback/");
    fs::create_dir(&feedback).about("create", &feedback)?;
    paths.push(feedback.clone());
    let call = tool.with(paths).with(arguments);
    let reply = call.ask(texts.output, Some(folder.path()))?;

    let read = |name: &str| {
        let path = feedback.join(name);
        match path.metadata() {
            Ok(file) if file.len() > tool.limits.output => {
                Err(tool.failure(format!("its {name} is over the output limit"), ""))
            }
            Ok(file) if file.is_file() => Ok(Some(files::read_text(&path)?)),
            _ => Ok(None),
        }
    };
    let said = [
        read("judgemessage.txt")?,
        read("teammessage.txt")?,
        read("judgeerror.txt")?,
    ];
    let mut said = said
        .iter()
        .flatten()
        .chain([&reply.words])
        .map(|words| words.trim());
    let message = said.find(|words| !words.is_empty()).unwrap_or_default();
    match reply.code {
        Some(42) => {}
        Some(43) => return Ok(Ruling::unscored(Verdict::WrongAnswer, message)),
        _ => {
            let what = format!("{}, and it must exit with 42 or 43", reply.ending());
            let words = match message == reply.words {
                true => message.to_owned(),
                false => format!("{message}\n{}", reply.words),
            };
            return Err(tool.failure(what, &words));
        }
    }
    let points = match (read("score.txt")?, read("score_multiplier.txt")?) {
        (None, None) => Points::Unstated,
        (Some(score), None) => Points::Exactly(score::read(&score)?),
        (None, Some(share)) => Points::Share(score::read(&share)?),
        _ => return Err(tool.failure("it wrote both score.txt and score_multiplier.txt", "")),
    };
    Ok(Ruling {
        points,
        ..Ruling::unscored(Verdict::Accepted, message)
    })
}
