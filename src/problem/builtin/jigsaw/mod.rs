//! The jigsaw, with the limits of its contest.

mod picture;

use std::io::Write;
use std::time::Duration;

use gradebench_checkers::Instance;
use gradebench_checkers::jigsaw::{Puzzle, write_answer};
use gradebench_generators::Generator;
use gradebench_generators::jigsaw::JigsawGenerator;
use gradebench_solvers::jigsaw::{self, Hardness};

use super::{judge_files, params};
use crate::picture::Picture;
use crate::{
    Control, Flag, Flags, Measures, Params, Problem, ProblemBuilder, ReferenceSolver, SolveError,
    Standalone,
};

const COUNT: Flag = Flag::switch(
    "count",
    "Jigsaw: print the number of assemblies, equal pieces taken as one",
)
.without_answer();

const STANDALONE: Standalone = Standalone {
    files: &judge_files(include_str!("standalone/judge.cpp")),
    solution: include_str!("../../../../examples/jury/jigsaw/accepted/indexed.cpp"),
    statement: include_str!("standalone/statement.tex"),
    scoring: "",
};

pub(super) fn problem() -> ProblemBuilder<Puzzle> {
    Problem::typed::<Puzzle>("jigsaw")
        .version(1)
        .time_limit(Duration::from_secs(1))
        .memory_limit(32 << 20)
        .slow_language_factor(2)
        .solvable(Puzzle::count_edges)
        .size("the longer side", |puzzle| puzzle.rows().max(puzzle.cols()))
        .input_warning(|puzzle| {
            Some(format!(
                "jigsaws that lie {}",
                describe(Hardness::of(puzzle))?
            ))
        })
        .generator_type::<JigsawGenerator>()
        .parameter_warning(warning)
        .ladder(ladder)
        .search_values("letters", &["2", "4", "6"])
        .search_values("period", &["1", "2", "3"])
        .search_values("defects", &["2", "6", "12"])
        .search_values("max_serial", &["1000"])
        .reference_solver(JigsawSolver)
        .picture(Picture::jigsaw)
        .standalone(STANDALONE)
}

struct JigsawSolver;

impl ReferenceSolver<Puzzle> for JigsawSolver {
    const VERSION: Option<u32> = Some(2);
    const FLAGS: &[Flag] = &[COUNT];

    fn solve(
        &self,
        puzzle: &Puzzle,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, SolveError> {
        if flags.has(&COUNT) {
            writeln!(answer, "{}", jigsaw::count(puzzle, control)?).map_err(SolveError::Output)?;
        } else {
            answer
                .write_all(write_answer(&jigsaw::solve(puzzle, control)?).as_bytes())
                .map_err(SolveError::Output)?;
        }
        Ok(Measures::new())
    }
}

fn warning(params: &Params) -> Option<String> {
    let generator = &JigsawGenerator::new(params).ok()?;
    let (rows, cols, letters) = (generator.rows(), generator.cols(), generator.letters());
    let hardness = match generator.period() {
        None => Hardness::of_generated(rows, cols, letters, generator.frame_letters()),
        Some(_) => sampled_hardness(generator)?,
    };
    Some(format!(
        "{rows} x {cols} jigsaws with {letters} letters lie {}; fewer or more letters make \
             them easier",
        describe(hardness)?
    ))
}

fn ladder() -> Vec<Params> {
    let mut shapes =
        Vec::from_iter((1..=10).flat_map(|rows| (1..=10).map(move |cols| (rows, cols))));
    shapes.sort_by_key(|&(rows, cols)| rows * cols);
    let rungs = shapes.into_iter().flat_map(|(rows, cols)| {
        // Few letters make dead ends, but on a large board they would fail any plain solver.
        let letters: &[u32] = if rows * cols <= 16 {
            &[26, 3, 2, 1]
        } else {
            &[26]
        };
        letters
            .iter()
            .map(move |&n| params([("rows", rows), ("cols", cols), ("letters", n)]))
    });
    rungs.collect()
}

/// Periodic boards differ widely, so this is the hardness that a quarter of a sample reach.
fn sampled_hardness(generator: &JigsawGenerator) -> Option<Hardness> {
    let boards = (0..8).flat_map(|seed| Puzzle::parse(&generator.generate(seed)));
    let mut sample = Vec::from_iter(boards.map(|puzzle| Hardness::of(&puzzle)));
    sample.sort();
    sample.get(6).copied()
}

/// Where a board lies, if it is hard enough to warn of.
fn describe(hardness: Hardness) -> Option<&'static str> {
    match hardness {
        Hardness::Easy => None,
        Hardness::Slow => Some(
            "at the edge of the hard band, where the built-in solver often needs more than a second",
        ),
        Hardness::OutOfReach => {
            Some("in the hard band, where no known solver finishes in reasonable time")
        }
    }
}
