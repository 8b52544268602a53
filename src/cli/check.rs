//! `gradebench check`

use std::path::PathBuf;

use super::instance::{self, problem_help};
use super::{Console, Error, Status, protocol};
use crate::executor::Confinement;
use crate::formats::protocol::Protocol;
use crate::model::{Judgement, Verdict};
use crate::plain;
use crate::problem::ProblemError;

/// Judge one answer: print its verdict, score and reason
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench check jigsaw board.in board.out
  ./a.out < cube.in | gradebench check cube cube.in - --json
  gradebench check cube --protocol testlib INPUT OUTPUT [ANSWER [REPORT [-appes]]]
  gradebench check cube --protocol kattis INPUT ANSWER FEEDBACK_DIR/ < OUTPUT")]
pub(super) struct Args {
    #[arg(help = problem_help())]
    problem: String,
    /// The input file, or - for standard input
    #[arg(required_unless_present = "protocol")]
    input: Option<PathBuf>,
    /// The answer's file, or - for standard input
    #[arg(required_unless_present = "protocol")]
    output: Option<PathBuf>,
    /// With --protocol, that judge's further arguments
    #[arg(requires = "protocol", allow_negative_numbers = true)]
    rest: Vec<PathBuf>,
    /// Print {"verdict", "score", "message"}
    #[arg(long, conflicts_with = "protocol")]
    json: bool,
    #[command(flatten)]
    judge: protocol::Options,
    /// testlib's `-appes`, which reads as `-a` with a value
    #[arg(short = 'a', short_alias = 'A', hide = true, requires = "protocol", value_parser = ["ppes", "PPES"])]
    appes: Option<String>,
}

pub(super) fn main(
    args: Args,
    confinement: Confinement,
    console: &Console,
) -> Result<Status, Error> {
    let paths = Vec::from_iter(args.input.into_iter().chain(args.output).chain(args.rest));
    let (input, output) = match (args.judge.protocol, &paths[..]) {
        (Some(Protocol::Testlib), _) => {
            return Ok(protocol::check_testlib(
                (&args.problem, confinement),
                &paths,
                args.appes.is_some(),
                console,
            ));
        }
        (Some(Protocol::Kattis), _) => {
            return protocol::check_kattis((&args.problem, confinement), &paths);
        }
        (None, [input, output]) => (input, output),
        (None, _) => return Err("expected INPUT and OUTPUT".into()),
    };
    let problem = instance::open_problem(&args.problem, confinement)?;
    let judged = instance::judge_files(&problem, input, output, None);
    let status = match &judged {
        Ok(judgement) if judgement.verdict == Verdict::JudgeError => Status::NotDone,
        Ok(judgement) => Status::accepted_if(judgement.verdict == Verdict::Accepted),
        Err(ProblemError::Impossible(_)) => Status::Rejected,
        Err(_) => Status::NotDone,
    };
    let judgement = judged.or_else(ProblemError::into_judgement)?;
    if args.json {
        let Judgement {
            verdict,
            score,
            message,
            ..
        } = &judgement;
        console.say(serde_json::json!({ "verdict": verdict.code(), "score": score, "message": plain::lines(message) }))?;
    } else {
        console.say(&judgement)?;
    }
    if status == Status::NotDone {
        console.error(&judgement.message);
    }
    Ok(status)
}
