//! `gradebench check`

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::instance::{self, PROBLEM_HELP};
use super::{Console, Error, Status, protocol};
use crate::model::{Objective, Verdict};
use crate::problem::{
    Assessment, Instance, Origin, Problem, ProblemError, Protocol, answer_beside,
};
use crate::{files, plain};

/// Judge one answer: print its verdict, score and reason
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gradebench check jigsaw board.in board.out
  ./a.out < cube.in | gradebench check cube cube.in - --json
  gradebench check cube --protocol testlib INPUT OUTPUT [ANSWER [REPORT [-appes]]]
  gradebench check cube --protocol kattis INPUT ANSWER FEEDBACK_DIR/ < OUTPUT")]
pub(super) struct Args {
    #[arg(help = PROBLEM_HELP)]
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

pub(super) fn main(args: Args, console: &Console) -> Result<Status, Error> {
    let paths = Vec::from_iter(args.input.into_iter().chain(args.output).chain(args.rest));
    let (input, output) = match (args.judge.protocol, &paths[..]) {
        (Some(Protocol::Testlib), _) => {
            return Ok(protocol::check_testlib(
                &args.problem,
                &paths,
                args.appes.is_some(),
                console,
            ));
        }
        (Some(Protocol::Kattis), _) => return protocol::check_kattis(&args.problem, &paths),
        (None, [input, output]) => (input, output),
        (None, _) => return Err("expected INPUT and OUTPUT".into()),
    };
    let problem = instance::open_problem(&args.problem)?;
    let judged = judge_files(problem.as_ref(), input, output, None);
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

/// Without an `answer`, the reference answer is looked for beside the input.
pub(super) fn judge_files(
    problem: &dyn Problem,
    input: &Path,
    output: &Path,
    answer: Option<&Path>,
) -> Result<Assessment, ProblemError> {
    if instance::is_stdin(input) && instance::is_stdin(output) {
        return Err(ProblemError::Unsupported(
            "only one of the two files can be standard input".to_owned(),
        ));
    }
    let origin = match answer {
        Some(answer) => Origin::WithAnswer(answer),
        None if instance::is_stdin(input) || would_judge_itself(input, output) => Origin::Stream,
        None => Origin::File(input),
    };
    let loaded = problem.read(instance::open(input)?, origin);
    loaded
        .and_then(|instance| {
            unless_invalid(
                problem,
                instance.as_ref(),
                instance.check_file(instance::open(output)?),
            )
        })
        .map_err(|error| instance::name_file(error, input))
}

/// In `check PROBLEM 1.in 1.out`, the output must not pass for the reference answer.
fn would_judge_itself(input: &Path, output: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let output = if instance::is_stdin(output) {
        Path::new("/dev/stdin")
    } else {
        output
    };
    answer_beside(input).is_some_and(|answer| {
        files::has_extension(&answer, "out") && identity(&answer) == identity(output)
    })
}

/// What the checker said, unless the input itself is at fault.
pub(super) fn unless_invalid(
    problem: &dyn Problem,
    instance: &dyn Instance,
    checked: Result<Assessment, ProblemError>,
) -> Result<Assessment, ProblemError> {
    let facts = problem.facts();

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
