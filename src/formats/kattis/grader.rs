//! A legacy package's own grader: `grader FLAGS < RESULTS`.

use crate::executor::tool::Tool;
use crate::model::Verdict;
use crate::problem::{Grader, ProblemError, text};

pub(super) struct CustomGrader(pub(super) Tool);

impl Grader for CustomGrader {
    fn grade(
        &self,
        args: &[String],
        results: &[(Verdict, f64)],
    ) -> Result<(Verdict, f64), ProblemError> {
        let lines = results
            .iter()
            .map(|&(verdict, score)| format!("{} {score:?}\n", code(verdict)));
        let output = self
            .0
            .with(args)
            .produce(String::from_iter(lines).as_bytes())?;
        let output = String::from_utf8_lossy(&output);
        read(&output).ok_or_else(|| {
            self.0.failure(
                "it must print a verdict and a score, such as `AC 30`",
                &output,
            )
        })
    }
}

/// The format promises a grader no others than these four.
fn code(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "AC",
        Verdict::TimeLimit => "TLE",
        Verdict::RuntimeError | Verdict::MemoryLimit => "RTE",
        _ => "WA",
    }
}

fn read(output: &str) -> Option<(Verdict, f64)> {
    let [code, score] = Vec::from_iter(output.split_whitespace())[..] else {
        return None;
    };
    let verdict = match code {
        "AC" => Verdict::Accepted,
        "WA" => Verdict::WrongAnswer,
        "TLE" => Verdict::TimeLimit,
        "RTE" => Verdict::RuntimeError,
        "MLE" => Verdict::MemoryLimit,
        "OLE" => Verdict::OutputLimit,
        "JE" => Verdict::JudgeError,
        _ => return None,
    };
    Some((verdict, text::number(score.as_bytes())?))
}
