//! `gradebench check`

use std::path::{Path, PathBuf};

use super::instance::{self, PROBLEM_HELP};
use super::{Console, Error, Status};
use crate::plain;
use crate::problem::{Assessment, Instance, Problem, ProblemError};
use crate::results::{Objective, Verdict};

/// Judge one answer: print its verdict, score and reason
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench check jigsaw board.in board.out
  ./a.out < cube.in | gradebench check cube cube.in - --json")]
pub(super) struct Args {
    #[arg(help = PROBLEM_HELP)]
    problem: String,
    /// The input file, or - for standard input
    input: PathBuf,
    /// The answer's file, or - for standard input
    output: PathBuf,
    /// Print {"verdict", "score", "message"}
    #[arg(long)]
    json: bool,
}

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let problem = instance::open_problem(&args.problem)?;
    let judged = judge_files(problem.as_ref(), &args.input, &args.output);
    let status = match &judged {
        Ok(assessment) if assessment.verdict == Verdict::JudgeError => Status::NotDone,
        Ok(assessment) => Status::accepted_if(assessment.verdict == Verdict::Accepted),
        Err(ProblemError::Impossible(_)) => Status::Rejected,
        Err(_) => Status::NotDone,
    };
    let assessment = judged.or_else(ProblemError::into_assessment)?;
    if args.json {
        let Assessment {
            verdict,
            score,
            message,
            ..
        } = &assessment;
        console.say(serde_json::json!({ "verdict": verdict.code(), "score": score, "message": plain::lines(message) }))?;
    } else {
        console.say(describe(&assessment))?;
    }
    if status == Status::NotDone {
        console.error(&assessment.message);
    }
    Ok(status)
}

pub(super) fn judge_files(
    problem: &dyn Problem,
    input: &Path,
    output: &Path,
) -> Result<Assessment, ProblemError> {
    if instance::is_stdin(input) && instance::is_stdin(output) {
        return Err(ProblemError::Unsupported(
            "only one of the two files can be standard input".to_owned(),
        ));
    }
    let instance = instance::load(problem, input, false)?;
    judge(problem, instance.as_ref(), &instance::read(output)?)
        .map_err(|error| instance::name_file(error, input))
}

pub(super) fn judge(
    problem: &dyn Problem,
    instance: &dyn Instance,
    output: &[u8],
) -> Result<Assessment, ProblemError> {
    let facts = problem.facts();
    let checked = instance.check(output);
    // To a built-in pass-or-fail problem, a right answer shows that the input is possible.
    let is_proof = facts.folder.is_none()
        && facts.info.objective == Objective::PassFail
        && checked
            .as_ref()
            .is_ok_and(|assessment| assessment.verdict == Verdict::Accepted);
    if !is_proof {
        instance.validate()?;
    }
    checked
}

/// The verdict, score and reason in one line.
pub(super) fn describe(
    Assessment {
        verdict,
        score,
        message,
        ..
    }: &Assessment,
) -> String {
    let score = score
        .map(|score| format!(", score {score}"))
        .unwrap_or_default();
    let reason = if message.is_empty() {
        String::new()
    } else {
        format!(": {message}")
    };
    format!("{verdict}{score}{reason}")
}
