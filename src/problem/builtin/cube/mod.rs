//! The Rubik's cube, and the tables that its solvers share.

mod picture;
pub(crate) mod tables;

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use gradebench_checkers::cube::{Cube, write_moves};
use gradebench_generators::cube::CubeGenerator;
use gradebench_solvers::cube::{Cache, Prover, Solver, TableError};

use super::{judge_files, params};
use crate::model::Size;
use crate::picture::Picture;
use crate::{
    Control, Flag, Flags, Measures, Params, Problem, ProblemBuilder, ReferenceSolver, SolveError,
    Standalone,
};

const DEFAULT_EFFORT: u64 = 10;

const EFFORT: Flag = Flag::valued(
    "effort",
    "E",
    "Cube: a repeatable amount of search, each unit a millisecond or two on average [default: 10]",
);
const OPTIMAL: Flag = Flag::switch(
    "optimal",
    "Cube: find a shortest solution and prove it, with a large table built on first use",
);
const TABLE_SIZE: Flag = Flag::valued(
    "table-size",
    "SIZE",
    "Cube: the most that the table for --optimal may take; larger is faster [default: 2GB]",
);

const STANDALONE: Standalone = Standalone {
    files: &judge_files(include_str!("standalone/judge.cpp")),
    solution: include_str!("../../../../examples/jury/cube/accepted/two_phase.cpp"),
    statement: include_str!("standalone/statement.tex"),
    scoring: include_str!("standalone/scoring.tex"),
};

const PATTERNS: &[&str] = &[
    "solved",
    "checkerboard",
    "four_spots",
    "six_spots",
    "cube_in_cube",
    "superflip",
];

pub(super) fn problem() -> ProblemBuilder<Cube> {
    Problem::typed::<Cube>("cube")
        .version(1)
        .maximise()
        .time_limit(Duration::from_secs(5))
        .memory_limit(2048 << 20)
        .columns(&["moves", "optimal"])
        .solvable(|cube| cube.pieces().map(drop))
        .generator_type::<CubeGenerator>()
        .parameter_label("scramble", "0", "uniform")
        .ladder(ladder)
        .search_values("pattern", PATTERNS)
        .search_values("pieces", &["2", "3", "6"])
        .reference_solver(CubeSolver::new(tables::cache()))
        .picture(Picture::cube)
        .standalone(STANDALONE)
        .former_text(one_letter_a_line)
}

fn ladder() -> Vec<Params> {
    let scrambles = (1..=20).chain([0]);
    scrambles
        .map(|turns| params([("scramble", turns)]))
        .collect()
}

/// The layout of sixty lines in which runs of format 1 hashed a cube.
fn one_letter_a_line(text: &[u8]) -> Vec<u8> {
    let lines = Vec::from_iter(text.split(|&byte| byte == b'\n'));
    let faces = lines.as_chunks().0.iter();
    let lines = faces.flat_map(|&[name, letters]| [name].into_iter().chain(letters.chunks(1)));
    lines
        .flat_map(|line| line.iter().chain(b"\n"))
        .copied()
        .collect()
}

impl From<TableError> for SolveError {
    fn from(error: TableError) -> Self {
        Self::Failed(error.to_string())
    }
}

pub(super) struct CubeSolver {
    cache: Cache,
    solver: OnceLock<Solver>,
    /// By the size that was asked for.
    provers: Mutex<HashMap<u64, Arc<Prover>>>,
}

impl CubeSolver {
    pub(super) fn new(cache: Cache) -> Self {
        Self {
            cache,
            solver: OnceLock::new(),
            provers: Mutex::default(),
        }
    }

    fn solver(&self, control: &Control<'_>) -> Result<&Solver, TableError> {
        if let Some(solver) = self.solver.get() {
            return Ok(solver);
        }
        let solver = Solver::open(&self.cache, control)?;
        Ok(self.solver.get_or_init(|| solver))
    }

    fn prover(&self, flags: &Flags, control: &Control<'_>) -> Result<Arc<Prover>, SolveError> {
        let bytes = flags
            .get::<Size>(&TABLE_SIZE)?
            .map_or(Prover::DEFAULT_TABLE_BYTES, |size| size.0);
        let mut provers = crate::lock(&self.provers);
        if let Some(prover) = provers.get(&bytes) {
            return Ok(prover.clone());
        }
        let prover = Arc::new(Prover::open(&self.cache, bytes, control)?);
        provers.insert(bytes, prover.clone());
        Ok(prover)
    }
}

impl ReferenceSolver<Cube> for CubeSolver {
    const VERSION: Option<u32> = Some(2);
    const FLAGS: &[Flag] = &[EFFORT, OPTIMAL, TABLE_SIZE];
    const NEEDS_PREPARING: bool = true;

    fn check_flags(&self, flags: &Flags) -> Result<(), SolveError> {
        let (effort, size) = (flags.get::<u64>(&EFFORT)?, flags.get::<Size>(&TABLE_SIZE)?);
        let complaint = match flags.has(&OPTIMAL) {
            true if effort.is_some() => "--effort cannot be used with --optimal",
            false if size.is_some() => "--table-size needs --optimal",
            _ => return Ok(()),
        };
        Err(SolveError::Failed(complaint.to_owned()))
    }

    fn prepare(&self, flags: &Flags, control: &Control<'_>) -> Result<(), SolveError> {
        self.solver(control)?;
        if flags.has(&OPTIMAL) {
            self.prover(flags, control)?;
        }
        Ok(())
    }

    fn warm(&self) {
        if let Some(solver) = self.solver.get() {
            solver.warm();
        }
    }

    fn solve(
        &self,
        cube: &Cube,
        flags: &Flags,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, SolveError> {
        let (pieces, solver) = (cube.pieces()?, self.solver(control)?);
        let solution = if flags.has(&OPTIMAL) {
            self.prover(flags, control)?
                .solve(solver, &pieces, control)?
        } else {
            solver.solve(
                &pieces,
                flags.get(&EFFORT)?.unwrap_or(DEFAULT_EFFORT),
                control,
            )?
        };
        answer
            .write_all(write_moves(&solution.moves).as_bytes())
            .map_err(SolveError::Output)?;
        if flags.has(&OPTIMAL) && !solution.optimal {
            let warning =
                "time ran out: this is the shortest answer found, and is not proved optimal";
            control.warn(warning);
        }
        Ok(vec![("optimal".into(), solution.optimal.to_string())])
    }
}
