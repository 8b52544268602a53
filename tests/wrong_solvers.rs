//! Each wrong solver in `examples/` is right on some small inputs and wrong on others.

use std::path::Path;

use assert_cmd::Command;
use gradebench_checkers::{Instance, Verdict, cube::Cube, jigsaw::Puzzle, stamps::Boards};
use gradebench_generators::Generator;
use gradebench_generators::{
    cube::CubeGenerator, jigsaw::JigsawGenerator, stamps::StampsGenerator,
};

fn is_sometimes_wrong<G: Generator, I: Instance>(
    problem: &str,
    params: &[(&str, &str)],
    wrong: Verdict,
) {
    let params = params
        .iter()
        .map(|&(name, value)| (name.into(), value.into()));
    let generator = G::new(&params.collect()).unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("examples/solvers")
        .join(problem);
    let sources: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(sources.len(), 2);
    for source in sources {
        let mut solver = Command::new("python3");
        solver.arg(&source);
        if source.extension().unwrap() == "cpp" {
            let program = scratch.path().join("solver");
            Command::new("g++")
                .arg(&source)
                .arg("-o")
                .arg(&program)
                .assert()
                .success();
            solver = Command::new(program);
        }
        let mut missing = vec![Verdict::Accepted, wrong];
        let found_both = (0..100).any(|seed| {
            let input = generator.generate(seed);
            let run = solver.write_stdin(input.clone()).assert().success();
            let judgement = I::parse(&input)
                .unwrap()
                .check(str::from_utf8(&run.get_output().stdout).unwrap());
            assert_ne!(judgement.verdict, Verdict::PresentationError, "{source:?}");
            missing.retain(|&verdict| verdict != judgement.verdict);
            missing.is_empty()
        });
        assert!(found_both, "{source:?} never got {missing:?}");
    }
}

#[test]
fn jigsaw() {
    let params = [("rows", "2"), ("cols", "2"), ("letters", "4")];
    is_sometimes_wrong::<JigsawGenerator, Puzzle>("jigsaw", &params, Verdict::WrongAnswer);
}

#[test]
fn stamps() {
    is_sometimes_wrong::<StampsGenerator, Boards>("stamps", &[("n", "3")], Verdict::WrongAnswer);
}

#[test]
fn cube() {
    // Two turns are within both searches' reach, so a failure is the planted mistake's.
    is_sometimes_wrong::<CubeGenerator, Cube>("cube", &[("scramble", "2")], Verdict::Partial);
}
