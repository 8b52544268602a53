//! The jigsaw, with the limits of its contest.

mod picture;

use std::io::Write;
use std::time::Duration;

use gradebench_checkers::jigsaw::{Puzzle, write_answer};
use gradebench_checkers::{Impossible, Instance};
use gradebench_generators::Generator;
use gradebench_generators::jigsaw::JigsawGenerator;
use gradebench_solvers::Control;
use gradebench_solvers::jigsaw::{self, Hardness};

use super::{Builtin, judge_files, params};
use crate::model::{DEFAULT_OUTPUT, Limits, MIB, Measures, Params};
use crate::picture::Picture;
use crate::problem::{Caution, Flag, Flags, ProblemError, Standalone};

const COUNT: Flag = Flag {
    answers: false,
    ..Flag::switch(
        "count",
        "Jigsaw: print the number of assemblies, equal pieces taken as one",
    )
};

pub(super) struct Jigsaw;

impl Builtin for Jigsaw {
    type Instance = Puzzle;
    type Generator = JigsawGenerator;

    const NAME: &str = "jigsaw";
    const LIMITS: Limits = Limits {
        time: Duration::from_secs(1),
        memory: 32 * MIB,
        output: DEFAULT_OUTPUT,
    };
    const SLOW_LANGUAGE_FACTOR: u32 = 2;
    const EXAMPLES: &[(&str, &str)] = &[
        ("letters", "2 4 6"),
        ("period", "1 2 3"),
        ("defects", "2 6 12"),
        ("max_serial", "1000"),
    ];
    const STANDALONE: Standalone = Standalone {
        files: &judge_files(include_str!("standalone/judge.cpp")),
        solution: include_str!("../../../../examples/jury/jigsaw/accepted/indexed.cpp"),
        statement: include_str!("standalone/statement.tex"),
        scoring: "",
    };
    const FLAGS: &[Flag] = &[COUNT];
    const CAUTION: Option<Caution> = Some(|instance| {
        let place = place(Hardness::of(instance.parsed()))?;
        Some(format!("jigsaws that lie {place}"))
    });

    fn size(puzzle: &Puzzle) -> Option<(&'static str, usize)> {
        Some(("the longer side", puzzle.rows().max(puzzle.cols())))
    }

    fn possible(puzzle: &Puzzle) -> Result<(), Impossible> {
        puzzle.count_edges()
    }

    fn solve(
        &self,
        puzzle: &Puzzle,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError> {
        if flags.has(&COUNT) {
            writeln!(answer, "{}", jigsaw::count(puzzle, control)?)
                .map_err(ProblemError::Output)?;
        } else {
            answer
                .write_all(write_answer(&jigsaw::solve(puzzle, control)?).as_bytes())
                .map_err(ProblemError::Output)?;
        }
        Ok(Measures::new())
    }

    fn warning(generator: &JigsawGenerator) -> Option<String> {
        let (rows, cols, letters) = (generator.rows(), generator.cols(), generator.letters());
        let hardness = match generator.period() {
            None => Hardness::of_generated(rows, cols, letters, generator.frame_letters()),
            Some(_) => sampled_hardness(generator)?,
        };
        Some(format!(
            "{rows} x {cols} jigsaws with {letters} letters lie {}; fewer or more letters make \
             them easier",
            place(hardness)?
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

    fn picture(puzzle: &Puzzle, output: Option<&str>) -> Picture {
        Picture::jigsaw(puzzle, output)
    }
}

/// Periodic boards differ widely, so this is the hardness that a quarter of a sample reach.
fn sampled_hardness(generator: &JigsawGenerator) -> Option<Hardness> {
    let boards = (0..8).flat_map(|seed| Puzzle::parse(&generator.generate(seed)));
    let mut sample = Vec::from_iter(boards.map(|puzzle| Hardness::of(&puzzle)));
    sample.sort();
    sample.get(6).copied()
}

fn place(hardness: Hardness) -> Option<&'static str> {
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
