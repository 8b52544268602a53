//! `check` and `validate` as another judge's checker and validator.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Console, Error, Status, check, instance};
use crate::files::About;
use crate::model::{Objective, Verdict};
use crate::plain;
use crate::problem::{Assessment, ProblemError, Protocol};

const TESTLIB_FAIL: u8 = 3;
const KATTIS_ACCEPT: u8 = 42;
const KATTIS_REJECT: u8 = 43;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Take this judge's arguments, and answer with its exit codes
    #[arg(long)]
    pub(super) protocol: Option<Protocol>,
    // Polygon passes these two to every checker and validator.
    #[arg(long, hide = true, requires = "protocol")]
    testset: Option<String>,
    #[arg(long, hide = true, requires = "protocol")]
    group: Option<String>,
}

/// What other judges can be told of an answer.
enum Finding {
    /// With a score, if the problem has scores.
    Legal(Option<f64>),
    Wrong,
    Malformed,
}

fn find(
    problem: &str,
    input: &Path,
    output: &Path,
    answer: Option<&Path>,
) -> Result<(Finding, String), Error> {
    let problem = instance::open_problem(problem)?;
    let is_scored = problem.facts().info.objective != Objective::PassFail;
    let Assessment {
        verdict,
        score,
        message,
        ..
    } = check::judge_files(problem.as_ref(), input, output, answer)?;
    let finding = match verdict {
        Verdict::Accepted | Verdict::Partial if is_scored => Finding::Legal(score),
        Verdict::Accepted => Finding::Legal(None),
        Verdict::PresentationError => Finding::Malformed,
        _ if verdict.judges_solver() => Finding::Wrong,
        _ => return Err(message.into()),
    };
    Ok((finding, plain::line(&message).into_owned()))
}

/// Every failure of ours is `FAIL`: our usual exit code for one, 2, would blame the solver.
pub(super) fn check_testlib(
    problem: &str,
    paths: &[PathBuf],
    as_xml: bool,
    console: &Console,
) -> Status {
    let found = match paths {
        [input, output, rest @ ..] if rest.len() <= 2 => {
            find(problem, input, output, rest.first().map(PathBuf::as_path))
        }
        _ => Err("expected INPUT OUTPUT [ANSWER [REPORT [-appes]]]".into()),
    };
    let mut points = String::new();
    let (code, start, outcome, message) = match found {
        Ok((Finding::Legal(None), message)) => (0, "ok", "accepted", message),
        Ok((Finding::Legal(Some(score)), message)) => {
            points = format!(" points = \"{score}\"");
            (7, "points", "points", format!("{score} {message}"))
        }
        Ok((Finding::Wrong, message)) => (1, "wrong answer", "wrong-answer", message),
        Ok((Finding::Malformed, message)) => {
            (2, "wrong output format", "presentation-error", message)
        }
        Err(error) => (
            TESTLIB_FAIL,
            "FAIL",
            "fail",
            plain::line(&error.to_string()).into_owned(),
        ),
    };
    let message = message.trim_end();
    if let [_, _, _, path] = paths {
        let escaped = message
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
        let xml = format!(
            "<?xml version=\"1.0\" encoding=\"utf-8\"?><result outcome = \"{outcome}\"{points}>{escaped}</result>\n"
        );
        if let Err(error) = fs::write(path, if as_xml { &xml } else { message }).writing(path) {
            console.note(format!("FAIL {error}"));
            return Status::Foreign(TESTLIB_FAIL);
        }
    }
    console.note(format!("{start} {message}"));
    Status::Foreign(code)
}

/// To Kattis, any exit code but its own two is a judge error.
pub(super) fn check_kattis(problem: &str, paths: &[PathBuf]) -> Result<Status, Error> {
    let [input, answer, feedback, ..] = paths else {
        return Err("expected INPUT ANSWER FEEDBACK_DIR/, and the output on standard input".into());
    };
    let write = |name: &str, text: String| {
        let path = feedback.join(name);
        fs::write(&path, text + "\n").writing(&path)
    };
    let found = find(problem, input, Path::new("-"), Some(answer));
    let (finding, message) =
        found.inspect_err(|error| drop(write("judgemessage.txt", error.to_string())))?;
    if !message.is_empty() {
        write("judgemessage.txt", message)?;
    }
    Ok(Status::Foreign(match finding {
        Finding::Legal(score) => {
            score
                .map(|score| write("score.txt", score.to_string()))
                .transpose()?;
            KATTIS_ACCEPT
        }
        Finding::Wrong | Finding::Malformed => KATTIS_REJECT,
    }))
}

pub(super) fn validation(
    protocol: Protocol,
    validated: Result<(), ProblemError>,
    console: &Console,
) -> Status {
    match (protocol, validated) {
        (Protocol::Testlib, Ok(())) => Status::Accepted,
        (Protocol::Testlib, Err(error)) => {
            console.note(format!("FAIL {error}"));
            Status::Foreign(TESTLIB_FAIL)
        }
        (Protocol::Kattis, Ok(())) => Status::Foreign(KATTIS_ACCEPT),
        (
            Protocol::Kattis,
            Err(error @ (ProblemError::Malformed(_) | ProblemError::Impossible(_))),
        ) => {
            console.note(error);
            Status::Foreign(KATTIS_REJECT)
        }
        (Protocol::Kattis, Err(error)) => {
            console.error(error);
            Status::NotDone
        }
    }
}
