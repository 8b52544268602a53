//! The Rubik's cube, and the tables that its solvers share.

mod picture;
pub(crate) mod tables;

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use gradebench_checkers::Impossible;
use gradebench_checkers::cube::{Cube, write_moves};
use gradebench_generators::cube::CubeGenerator;
use gradebench_solvers::cube::{Prover, Solver, TableError};
use gradebench_solvers::{Control, Progress};

use super::{Builtin, judge_files, params};
use crate::model::{DEFAULT_OUTPUT, Limits, MIB, Measures, Objective, Params, Size};
use crate::picture::Picture;
use crate::problem::{Flag, Flags, ProblemError, Standalone};

const DEFAULT_EFFORT: u64 = 10;

const EFFORT: Flag = Flag::valued(
    "effort",
    "E",
    "Cube: a fixed amount of search, each unit a few milliseconds of one core [default: 10]",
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

impl From<TableError> for ProblemError {
    fn from(error: TableError) -> Self {
        Self::Tables(error.into())
    }
}

#[derive(Default)]
pub(super) struct Rubik {
    solver: OnceLock<Solver>,
    /// By the size that was asked for.
    provers: Mutex<HashMap<u64, Arc<Prover>>>,
}

impl Rubik {
    fn solver(&self, control: &Control<'_>) -> Result<&Solver, TableError> {
        if let Some(solver) = self.solver.get() {
            return Ok(solver);
        }
        let solver = Solver::open(&tables::cache(), control)?;
        Ok(self.solver.get_or_init(|| solver))
    }

    fn prover(&self, flags: &Flags, control: &Control<'_>) -> Result<Arc<Prover>, ProblemError> {
        let bytes = flags
            .get::<Size>(&TABLE_SIZE)?
            .map_or(Prover::DEFAULT_TABLE_BYTES, |size| size.0);
        let mut provers = crate::lock(&self.provers);
        if let Some(prover) = provers.get(&bytes) {
            return Ok(prover.clone());
        }
        let prover = Arc::new(Prover::open(&tables::cache(), bytes, control)?);
        provers.insert(bytes, prover.clone());
        Ok(prover)
    }
}

impl Builtin for Rubik {
    type Instance = Cube;
    type Generator = CubeGenerator;

    const NAME: &str = "cube";
    const OBJECTIVE: Objective = Objective::Max;
    const MEASURES: &[&str] = &["moves", "optimal"];
    const LIMITS: Limits = Limits {
        time: Duration::from_secs(5),
        memory: 2048 * MIB,
        output: DEFAULT_OUTPUT,
    };
    const HAS_TABLES: bool = true;
    const EXAMPLES: &[(&str, &str)] = &[
        (
            "pattern",
            "solved checkerboard four_spots six_spots cube_in_cube superflip",
        ),
        ("pieces", "2 3 6"),
    ];
    const STANDALONE: Standalone = Standalone {
        files: &judge_files(include_str!("standalone/judge.cpp")),
        solution: include_str!("../../../../examples/jury/cube/accepted/two_phase.cpp"),
        statement: include_str!("standalone/statement.tex"),
        scoring: include_str!("standalone/scoring.tex"),
    };
    const FLAGS: &[Flag] = &[EFFORT, OPTIMAL, TABLE_SIZE];
    const LABELS: &[(&str, &str, &str)] = &[("scramble", "0", "uniform")];

    /// Sixty lines: each letter had its own.
    fn former_text(text: &[u8]) -> Option<Vec<u8>> {
        let lines = Vec::from_iter(text.split(|&byte| byte == b'\n'));
        let faces = lines.as_chunks().0.iter();
        let lines = faces.flat_map(|&[name, letters]| [name].into_iter().chain(letters.chunks(1)));
        Some(
            lines
                .flat_map(|line| line.iter().chain(b"\n"))
                .copied()
                .collect(),
        )
    }

    fn check_flags(flags: &Flags) -> Result<(), ProblemError> {
        let (effort, size) = (flags.get::<u64>(&EFFORT)?, flags.get::<Size>(&TABLE_SIZE)?);
        let complaint = match flags.has(&OPTIMAL) {
            true if effort.is_some() => "--effort cannot be used with --optimal",
            false if size.is_some() => "--table-size needs --optimal",
            _ => return Ok(()),
        };
        Err(ProblemError::Unsupported(complaint.to_owned()))
    }

    fn possible(cube: &Cube) -> Result<(), Impossible> {
        cube.pieces().map(drop)
    }

    fn prepare(&self, flags: &Flags, control: &Control<'_>) -> Result<(), ProblemError> {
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
    ) -> Result<Measures, ProblemError> {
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
            .map_err(ProblemError::Output)?;
        if flags.has(&OPTIMAL) && !solution.optimal {
            let warning =
                "time ran out: this is the shortest answer found, and is not proved optimal";
            (control.progress)(Progress::Warning(warning));
        }
        Ok(vec![("optimal".into(), solution.optimal.to_string())])
    }

    fn ladder() -> Vec<Params> {
        (1..=20)
            .chain([0])
            .map(|turns| params([("scramble", turns)]))
            .collect()
    }

    fn picture(cube: &Cube, output: Option<&str>) -> Picture {
        Picture::cube(cube, output)
    }
}
