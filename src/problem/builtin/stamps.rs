//! Colorful Stamps, with the limits of its contest.

use std::io::Write;
use std::time::Duration;

use gradebench_checkers::Impossible;
use gradebench_checkers::stamps::Boards;
use gradebench_generators::Params;
use gradebench_generators::stamps::StampsGenerator;
use gradebench_solvers::{Control, stamps};

use super::{Measures, Parts, Picture, ProblemError, SolveOptions, params};
use crate::model::{DEFAULT_OUTPUT, Limits, MIB};
use crate::problem::options::Method;

pub(super) struct Stamps;

impl Parts for Stamps {
    type Instance = Boards;
    type Generator = StampsGenerator;

    const NAME: &str = "stamps";
    const MEASURES: &[&str] = &["presses"];
    const LIMITS: Limits = Limits {
        time: Duration::from_secs(4),
        memory: 256 * MIB,
        output: DEFAULT_OUTPUT,
    };

    fn possible(boards: &Boards) -> Result<(), Impossible> {
        stamps::completable(boards)
    }

    fn solve(
        &self,
        boards: &Boards,
        options: &SolveOptions,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError> {
        let method = match options.method {
            None | Some(Method::Linear) => stamps::Method::Linear,
            Some(Method::TwoSat) => stamps::Method::TwoSat,
        };
        stamps::write_completion(boards, method, control, answer)??;
        Ok(Measures::new())
    }

    fn measures(boards: &Boards) -> Measures {
        vec![("presses", boards.given_presses().to_string())]
    }

    fn ladder() -> Vec<Params> {
        let every_prefix =
            (2..=4).flat_map(|n| (0..n * n).map(move |k| params([("n", n), ("k", k)])));
        let several_boards = params([("n_min", 2), ("n", 3), ("boards", 2)]);
        let larger = [5, 6, 7, 8, 10, 14, 20, 30, 50, 100, 200, 400].map(|n| params([("n", n)]));
        every_prefix.chain([several_boards]).chain(larger).collect()
    }

    fn picture(boards: &Boards, output: Option<&str>) -> Option<Picture> {
        Some(Picture::stamps(boards, output))
    }
}
