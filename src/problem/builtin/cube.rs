//! The Rubik's cube, and the tables that its solvers share.

use std::collections::HashMap;
use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use gradebench_checkers::Impossible;
use gradebench_checkers::cube::{Cube, write_moves};
use gradebench_generators::Params;
use gradebench_generators::cube::CubeGenerator;
use gradebench_solvers::Control;
use gradebench_solvers::cube::{Cache, Prover, Solver, TableError};

use super::{Measures, Parts, Picture, ProblemError, SolveOptions, params};
use crate::model::{DEFAULT_OUTPUT, Limits, MIB, Objective};

const DEFAULT_EFFORT: u64 = 10;

/// The folder of cached tables.
pub(crate) fn cache() -> PathBuf {
    let set = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    set("GRADEBENCH_CACHE").unwrap_or_else(|| {
        let home = || env::home_dir().unwrap_or_default().join(".cache");
        set("XDG_CACHE_HOME")
            .unwrap_or_else(home)
            .join("gradebench")
    })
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
        let solver = Solver::open(&Cache::new(cache()), control)?;
        Ok(self.solver.get_or_init(|| solver))
    }

    fn prover(
        &self,
        options: &SolveOptions,
        control: &Control<'_>,
    ) -> Result<Arc<Prover>, TableError> {
        let bytes = options
            .table_size
            .map_or(Prover::DEFAULT_TABLE_BYTES, |size| size.0);
        let mut provers = self.provers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(prover) = provers.get(&bytes) {
            return Ok(prover.clone());
        }
        let prover = Arc::new(Prover::open(&Cache::new(cache()), bytes, control)?);
        provers.insert(bytes, prover.clone());
        Ok(prover)
    }
}

impl Parts for Rubik {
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

    fn possible(cube: &Cube) -> Result<(), Impossible> {
        cube.pieces().map(drop)
    }

    fn prepare(&self, options: &SolveOptions, control: &Control<'_>) -> Result<(), ProblemError> {
        self.solver(control)?;
        if options.optimal {
            self.prover(options, control)?;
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
        options: &SolveOptions,
        control: &Control<'_>,
        answer: &mut dyn Write,
    ) -> Result<Measures, ProblemError> {
        let (pieces, solver) = (cube.pieces()?, self.solver(control)?);
        let solution = if options.optimal {
            self.prover(options, control)?
                .solve(solver, &pieces, control)?
        } else {
            solver.solve(&pieces, options.effort.unwrap_or(DEFAULT_EFFORT), control)?
        };
        answer.write_all(write_moves(&solution.moves).as_bytes())?;
        Ok(vec![("optimal", solution.optimal.to_string())])
    }

    fn ladder() -> Vec<Params> {
        (1..=20)
            .chain([0])
            .map(|turns| params([("scramble", turns)]))
            .collect()
    }

    fn picture(cube: &Cube, output: Option<&str>) -> Option<Picture> {
        Some(Picture::cube(cube, output))
    }
}
