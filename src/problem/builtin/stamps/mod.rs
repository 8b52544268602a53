//! Colorful Stamps, with the limits of its contest.

mod picture;

use std::io::Write;
use std::time::Duration;

use gradebench_checkers::Impossible;
use gradebench_checkers::stamps::Boards;
use gradebench_generators::stamps::StampsGenerator;
use gradebench_solvers::{Control, stamps};

use super::{Builtin, judge_files, params};
use crate::model::{DEFAULT_OUTPUT, Limits, MIB, Measures, Params};
use crate::picture::Picture;
use crate::problem::{Flag, Flags, ProblemError, Standalone};

const METHOD: Flag = Flag::valued(
    "method",
    "METHOD",
    "Stamps: how to complete the presses, linear or 2sat [default: linear]",
);

fn method(flags: &Flags) -> Result<stamps::Method, ProblemError> {
    match flags.get::<String>(&METHOD)?.as_deref() {
        None | Some("linear") => Ok(stamps::Method::Linear),
        Some("2sat") => Ok(stamps::Method::TwoSat),
        Some(other) => Err(ProblemError::Unsupported(format!(
            "--method is linear or 2sat, not `{other}`"
        ))),
    }
}

pub(super) struct Stamps;

impl Builtin for Stamps {
    type Instance = Boards;
    type Generator = StampsGenerator;

    const NAME: &str = "stamps";
    const MEASURES: &[&str] = &["presses"];
    const LIMITS: Limits = Limits {
        time: Duration::from_secs(4),
        memory: 256 * MIB,
        output: DEFAULT_OUTPUT,
    };
    const EXAMPLES: &[(&str, &str)] = &[
        ("order", "random diagonal sticky freeze"),
        ("drift", "2 10 50"),
        ("boards", "2 5 20"),
        ("n_min", "2"),
        ("k", "0"),
    ];
    const STANDALONE: Standalone = Standalone {
        files: &judge_files(include_str!("standalone/judge.cpp")),
        solution: include_str!("../../../../examples/jury/stamps/accepted/linear.cpp"),
        statement: include_str!("standalone/statement.tex"),
        scoring: "",
    };
    const FLAGS: &[Flag] = &[METHOD];

    fn size(boards: &Boards) -> Option<(&'static str, usize)> {
        Some(("N", boards.iter().map(|board| board.side.into()).max()?))
    }

    fn check_flags(flags: &Flags) -> Result<(), ProblemError> {
        method(flags).map(drop)
    }

    fn possible(boards: &Boards) -> Result<(), Impossible> {
        stamps::completable(boards)
    }

    fn solve(
        &self,
        boards: &Boards,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError> {
        stamps::write_completion(boards, method(flags)?, control, answer)
            .map_err(ProblemError::Output)??;
        Ok(Measures::new())
    }

    fn measures(boards: &Boards) -> Measures {
        vec![("presses".into(), boards.given_presses().to_string())]
    }

    fn ladder() -> Vec<Params> {
        let every_prefix =
            (2..=4).flat_map(|n| (0..n * n).map(move |k| params([("n", n), ("k", k)])));
        let several_boards = params([("n_min", 2), ("n", 3), ("boards", 2)]);
        let larger = [5, 6, 7, 8, 10, 14, 20, 30, 50, 100, 200, 400].map(|n| params([("n", n)]));
        every_prefix.chain([several_boards]).chain(larger).collect()
    }

    fn picture(boards: &Boards, output: Option<&str>) -> Picture {
        Picture::stamps(boards, output)
    }
}
