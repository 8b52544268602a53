//! Each built-in problem's behaviour, pinned to its version.
//!
//! Stored rows stand for as long as the versions do. If a hash here changes, raise the version in the
//! problem's folder and pin the new hash beside the new version; never change a hash alone.

use std::sync::Arc;

use gradebench_solvers::cube::Cache;

use super::cube;
use crate::model::{Control, Digest};
use crate::problem::rust::code_digest;
use crate::problem::{Flags, Problem};

struct Pinned {
    problem: Arc<Problem>,
    /// Places on its generator's ladder.
    rungs: &'static [usize],
    flags: &'static [&'static str],
    /// Its version, and a hash of its judgements.
    checker: (u32, &'static str),
    /// Its version, and a hash of its answers.
    solver: (u32, &'static str),
}

impl Pinned {
    fn holds(&self) {
        let problem = &self.problem;
        let (generator, reference) = (problem.generator().unwrap(), problem.reference().unwrap());
        let ladder = generator.ladder(&Default::default());
        let (mut answers, mut judgements) = (Vec::new(), Vec::new());
        for (&rung, seed) in self.rungs.iter().zip(1..) {
            let params = &ladder[rung.min(ladder.len() - 1)];
            let instance = problem.generate(params, seed).unwrap();
            for flags in self.flags {
                let flags = Flags::parse(&shlex::split(flags).unwrap()).unwrap();
                let mut answer = Vec::new();
                (reference.solve(&instance, &flags, &Control::default(), &mut answer)).unwrap();
                assert!(instance.check(&answer).unwrap().is_accepted());
                answers.push(answer);
            }
            // These outputs owe nothing to the solver, so that each hash pins one version.
            let planted = |seed| generator.planted_answer(params, seed).unwrap_or_default();
            let (right, other) = (planted(seed), planted(seed + 100));
            let outputs = [&right, &other, &right[..right.len() / 2], b"0\n", b"1 R\n"];
            for output in outputs {
                let judgement = instance.check(output).unwrap();
                judgements.push((judgement.to_string(), judgement.measures));
            }
        }
        let hashes = [Digest::of(&judgements), Digest::of(&answers)].map(String::from);
        assert_eq!(hashes, [self.checker.1, self.solver.1]);
        assert_eq!(
            [problem.info.judge.unwrap_or_default(), reference.digest()],
            [self.checker.0, self.solver.0].map(|version| code_digest(Some(version)))
        );
    }
}

#[test]
fn the_jigsaw_behaves_as_its_versions_did() {
    Pinned {
        problem: Problem::builtin("jigsaw").unwrap(),
        rungs: &[5, 60, 141, 142, 143, 180, usize::MAX],
        flags: &[""],
        checker: (1, "e72e5adc93fb4be3"),
        solver: (2, "5a325419a01cc0d6"),
    }
    .holds();
}

#[test]
fn the_stamps_behave_as_their_versions_did() {
    Pinned {
        problem: Problem::builtin("stamps").unwrap(),
        rungs: &[1, 8, 20, 29, 32, 36],
        flags: &["", "--method 2sat"],
        checker: (1, "790833518668bee5"),
        solver: (1, "794925b75e85e864"),
    }
    .holds();
}

#[test]
fn the_cube_behaves_as_its_versions_did() {
    // The tables that the other tests share, in the build's own `tmp` folder.
    let executable = std::env::current_exe().unwrap();
    let tables = executable
        .ancestors()
        .nth(3)
        .unwrap()
        .join("tmp/cube-tables");
    let solver = cube::CubeSolver::new(Cache::new(tables));
    Pinned {
        problem: cube::problem().reference_solver(solver).build().unwrap(),
        rungs: &[0, 6, 13, 19, usize::MAX, usize::MAX],
        flags: &["", "--effort 1"],
        checker: (1, "7ae39e040ca9e4af"),
        solver: (2, "51e679be2970c401"),
    }
    .holds();
}

#[test]
fn first_versions_have_the_digests_that_stored_runs_hold() {
    assert_eq!(code_digest(Some(1)), Digest::default());
    let digests = [Some(0), Some(1), Some(2), None].map(code_digest);
    assert_eq!(std::collections::HashSet::from(digests).len(), 4);
}
