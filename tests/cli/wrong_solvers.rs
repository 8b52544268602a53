//! The jury's solutions in `examples/`, on small inputs: each wrong one is right on some and wrong
//! on others, and the rest are always right.

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use gradebench_checkers::{Instance, Verdict, cube::Cube, jigsaw::Puzzle, stamps::Boards};
use gradebench_generators::Generator;
use gradebench_generators::{
    cube::CubeGenerator, jigsaw::JigsawGenerator, stamps::StampsGenerator,
};

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
}

fn build(source: &Path, scratch: &Path) -> Command {
    if source.extension().unwrap() == "py" {
        let mut python = Command::new("python3");
        python.arg(source);
        return python;
    }
    let program = scratch.join("solver");
    let mut compiler = Command::new("g++");
    compiler.arg("-O1").arg(source).arg("-o").arg(&program);
    compiler.assert().success();
    Command::new(program)
}

/// The inputs take each of `params` in turn.
fn earns_its_folder<G: Generator, I: Instance>(problem: &str, params: &[&str]) {
    let generators = Vec::from_iter(params.iter().map(|params| {
        let pairs = params.split(' ').filter_map(|pair| pair.split_once('='));
        G::new(
            &pairs
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
        .unwrap()
    }));
    let scratch = tempfile::tempdir().unwrap();
    let jury = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/jury");
    let mut wrong_solvers = 0;
    for folder in entries(&jury.join(problem)) {
        let failures: &[Verdict] = match folder.file_name().unwrap().to_str().unwrap() {
            "wrong_answer" => &[Verdict::WrongAnswer, Verdict::PresentationError],
            "partially_accepted" => &[Verdict::Partial],
            _ => &[],
        };
        for source in entries(&folder) {
            let mut solver = build(&source, scratch.path());
            let inputs = (0..200).zip(generators.iter().cycle());
            let mut passes = inputs.map(|(seed, generator)| {
                let input = generator.generate(seed);
                let run = solver.write_stdin(input.clone()).assert().success();
                let output = str::from_utf8(&run.get_output().stdout).unwrap();
                let verdict = I::parse(&input).unwrap().check(output).verdict;
                let passed = verdict == Verdict::Accepted;
                assert!(
                    passed || failures.contains(&verdict),
                    "{source:?} on seed {seed}: {verdict:?}"
                );
                passed
            });
            if failures.is_empty() {
                assert!(passes.take(2 * params.len()).all(|passed| passed));
            } else {
                let first = passes.next().unwrap();
                assert!(
                    passes.any(|passed| passed != first),
                    "{source:?} passes always: {first}"
                );
                wrong_solvers += 1;
            }
        }
    }
    assert!(wrong_solvers >= 4);
}

#[test]
fn jigsaw() {
    let params = [
        "rows=2 cols=2 letters=4",
        "rows=1 cols=3",
        "rows=3 cols=5 letters=2 max_serial=99",
    ];
    earns_its_folder::<JigsawGenerator, Puzzle>("jigsaw", &params);
}

#[test]
fn stamps() {
    earns_its_folder::<StampsGenerator, Boards>("stamps", &["n=3", "n=8 boards=10"]);
}

#[test]
fn cube() {
    // These are within every search's reach, so a failure is the planted mistake's.
    earns_its_folder::<CubeGenerator, Cube>("cube", &["scramble=1", "scramble=3"]);
}
