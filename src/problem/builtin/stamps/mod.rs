//! Colorful Stamps, with the limits of its contest.

mod picture;

use std::io::Write;
use std::time::Duration;

use gradebench_checkers::stamps::Boards;
use gradebench_generators::stamps::StampsGenerator;
use gradebench_solvers::stamps;

use super::{judge_files, params};
use crate::picture::Picture;
use crate::{
    Control, Flag, Flags, Measures, Params, Problem, ProblemBuilder, ReferenceSolver, SolveError,
    Standalone,
};

const METHOD: Flag = Flag::valued(
    "method",
    "METHOD",
    "Stamps: how to complete the presses, linear or 2sat [default: linear]",
);

const STANDALONE: Standalone = Standalone {
    files: &judge_files(include_str!("standalone/judge.cpp")),
    solution: include_str!("../../../../examples/jury/stamps/accepted/linear.cpp"),
    statement: include_str!("standalone/statement.tex"),
    scoring: "",
};

pub(super) fn problem() -> ProblemBuilder<Boards> {
    Problem::typed::<Boards>("stamps")
        .version(1)
        .time_limit(Duration::from_secs(4))
        .memory_limit(256 << 20)
        .solvable(stamps::completable)
        .size("N", |boards| {
            boards
                .iter()
                .map(|board| board.side.into())
                .max()
                .unwrap_or(0)
        })
        .input_column("presses", Boards::given_presses)
        .generator_type::<StampsGenerator>()
        .ladder(ladder)
        .search_values("order", &["random", "diagonal", "sticky", "freeze"])
        .search_values("drift", &["2", "10", "50"])
        .search_values("boards", &["2", "5", "20"])
        .search_values("n_min", &["2"])
        .search_values("k", &["0"])
        .reference_solver(StampsSolver)
        .picture(Picture::stamps)
        .standalone(STANDALONE)
}

struct StampsSolver;

impl ReferenceSolver<Boards> for StampsSolver {
    const VERSION: Option<u32> = Some(1);
    const FLAGS: &[Flag] = &[METHOD];

    fn check_flags(&self, flags: &Flags) -> Result<(), SolveError> {
        method(flags).map(drop)
    }

    fn solve(
        &self,
        boards: &Boards,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, SolveError> {
        stamps::write_completion(boards, method(flags)?, control, answer)
            .map_err(SolveError::Output)??;
        Ok(Measures::new())
    }
}

fn method(flags: &Flags) -> Result<stamps::Method, SolveError> {
    match flags.get::<String>(&METHOD)?.as_deref() {
        None | Some("linear") => Ok(stamps::Method::Linear),
        Some("2sat") => Ok(stamps::Method::TwoSat),
        Some(other) => Err(SolveError::Failed(format!(
            "--method is linear or 2sat, not `{other}`"
        ))),
    }
}

fn ladder() -> Vec<Params> {
    let every_prefix = (2..=4).flat_map(|n| (0..n * n).map(move |k| params([("n", n), ("k", k)])));
    let several_boards = params([("n_min", 2), ("n", 3), ("boards", 2)]);
    let larger = [5, 6, 7, 8, 10, 14, 20, 30, 50, 100, 200, 400].map(|n| params([("n", n)]));
    every_prefix.chain([several_boards]).chain(larger).collect()
}
