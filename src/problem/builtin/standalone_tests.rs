//! The standalone judges, held to the checkers and validators that they stand in for.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::Arc;

use gradebench_checkers::Instance as _;
use gradebench_checkers::cube::{Cube, Face, Move, write_moves};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::model::Verdict;
use crate::problem::{Input, Problem, Settings};

const ROUNDS: u64 = 400;

struct Judge(tempfile::TempDir);

impl Judge {
    fn build(problem: &Problem) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in problem.standalone.unwrap().files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let mut compiler = Command::new("c++");
        compiler.args(
            "-std=c++17 -Wall -Wextra -Werror -D_GLIBCXX_ASSERTIONS -o judge judge.cpp".split(' '),
        );
        assert!(compiler.current_dir(&folder).status().unwrap().success());
        Self(folder)
    }

    fn call(&self, args: &[&str], input: &str, output: &str) -> Output {
        let path = |name: &str| Path::join(self.0.path(), name);
        std::fs::write(path("input"), input).unwrap();
        std::fs::write(path("output"), output).unwrap();
        let mut judge = Command::new(path("judge"));
        judge.stdin(std::fs::File::open(path("input")).unwrap());
        judge.args(args).current_dir(&self.0).output().unwrap()
    }

    /// The score of an answer that is not rejected, and whether it is only partial.
    fn check(&self, input: &str, output: &str) -> Option<(f64, bool)> {
        let called = self.call(&["--check", "input", "output"], input, output);
        let said = String::from_utf8_lossy(&called.stderr).into_owned();
        match (
            called.status.code().unwrap(),
            said.split_whitespace().next(),
        ) {
            (0, Some("ok")) => Some((1.0, false)),
            (1 | 2, Some("wrong")) => None,
            (7, Some("points")) => Some((said["points".len()..].trim().parse().unwrap(), false)),
            (score, Some("partially")) => Some((score.into(), true)),
            _ => panic!("{said}"),
        }
    }
}

/// `text` with one slip, which may do no harm.
fn damaged(text: &str, random: &mut ChaCha8Rng) -> String {
    const JUNK: [&str; 9] = [
        "0",
        "1",
        "2",
        "-1",
        "+1",
        "01",
        "R2",
        "a",
        "18446744073709551616",
    ];
    let mut lines = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(' '))));
    if lines.is_empty() {
        return "1".into();
    }
    let [line, other] = [(); 2].map(|()| random.random_range(0..lines.len()));
    let word = random.random_range(0..lines[line].len());
    match random.random_range(0..9) {
        0 => lines.swap(line, other),
        1 => drop(lines.remove(line)),
        2 => lines[line] = lines[other].clone(),
        3 => lines[line][word] = JUNK.choose(random).unwrap(),
        4 => lines[line][word] = lines[other].choose(random).unwrap(),
        5 => lines[line][1..].reverse(),
        6 => lines.push(lines[other].clone()),
        7 => return text.replace(' ', ["\t", "\r\n", "\u{a0}", "\0"].choose(random).unwrap()),
        _ => {
            let mut letters = text.as_bytes().to_vec();
            let [from, to] = [(); 2].map(|()| random.random_range(0..letters.len()));
            letters.swap(from, to);
            return String::from_utf8(letters).unwrap();
        }
    }
    String::from_iter(lines.iter().map(|line| line.join(" ") + "\n"))
}

/// A small input, and a right answer.
fn solved(problem: &Problem, seed: u64, random: &mut ChaCha8Rng) -> (String, String) {
    let generator = problem.generator().unwrap();
    let ladder = generator.ladder(&Default::default());
    let params = ladder[..ladder.len().min(36)].choose(random).unwrap();
    if let Some(answer) = generator.planted_answer(params, seed) {
        let input = generator.generate(params, seed).unwrap();
        return [input, answer]
            .map(|text| String::from_utf8(text).unwrap())
            .into();
    }
    let (mut cube, mut moves) = (Cube::solved(), Vec::new());
    for _ in 0..random.random_range(0..30) {
        let (face, clockwise) = (*Face::ALL.choose(random).unwrap(), random.random());
        cube.turn(Move { face, clockwise });
        let clockwise = !clockwise;
        moves.insert(0, Move { face, clockwise });
    }
    (cube.to_text(), write_moves(&moves))
}

fn is_valid(problem: &Problem, text: &str, args: &[&str]) -> bool {
    let settings = Settings {
        validator_args: args.iter().map(|&arg| arg.into()).collect(),
        ..Settings::default()
    };
    let input = Input {
        settings: Some(Arc::new(settings)),
        ..Input::default()
    };
    // A package's inputs are in the exact layout, and its validator takes no other.
    let instance = problem.load(text.into(), input);
    instance.is_ok_and(|instance| instance.text() == text.as_bytes() && instance.validate().is_ok())
}

#[test]
fn they_agree_on_right_and_damaged_answers_and_inputs() {
    for problem in super::all() {
        let (judge, name) = (Judge::build(&problem), problem.name());
        let (mut verdicts, mut validities) = (BTreeSet::new(), BTreeSet::new());
        for seed in 0..ROUNDS {
            let random = &mut ChaCha8Rng::seed_from_u64(seed);
            let (input, answer) = solved(&problem, seed, random);
            let instance = problem
                .load(input.clone().into(), Input::default())
                .unwrap();
            for output in [damaged(&answer, random), answer] {
                let ours = instance.check(output.as_bytes()).unwrap();
                let is_partial = ours.verdict == Verdict::Partial;
                let score = ours.score.filter(|_| ours.is_accepted() || is_partial);
                let expected = score.map(|score| (score, is_partial));
                assert_eq!(judge.check(&input, &output), expected, "{input}\n{output}");
                verdicts.insert(ours.verdict);
            }

            let bounds: [&[&str]; 4] = [&[], &["--strict"], &["--max", "3"], &["--max=2"]];
            let args = *bounds.choose(random).unwrap();
            for input in [damaged(&input, random), input] {
                let called = judge.call(&[&["--validate"], args].concat(), &input, "");
                let (code, is_valid) = (called.status.code(), is_valid(&problem, &input, args));
                validities.insert(is_valid);
                // The jigsaw's counts fewer things, so it may pass a puzzle with no solution.
                let may_pass = name == "jigsaw" && code == Some(0) && {
                    let parsed = problem.load(input.clone().into(), Input::default());
                    parsed.is_ok_and(|instance| instance.validate().is_err())
                };
                let expected = Some(if is_valid { 0 } else { 3 });
                assert!(code == expected || may_pass, "{code:?} {args:?}\n{input}");
            }
        }
        assert_eq!((verdicts.len(), validities.len()), (3, 2), "{name}");
    }
}

#[test]
fn the_cube_validator_finds_each_fault_that_no_moves_undo() {
    use gradebench_checkers::cube::Pieces;

    let judge = Judge::build(&Problem::builtin("cube").unwrap());
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let mut possible = 0;
    for _ in 0..ROUNDS {
        let mut pieces = Pieces::SOLVED;
        pieces.corners.shuffle(random);
        pieces.edges.shuffle(random);
        pieces.twists.fill_with(|| random.random_range(0..3));
        pieces.flips.fill_with(|| random.random_range(0..2));
        let cube = Cube::from_pieces(&pieces);
        let called = judge.call(&["--validate"], &cube.to_text(), "");
        assert_eq!(called.status.success(), cube.pieces().is_ok(), "{pieces:?}");
        possible += u64::from(called.status.success());
    }
    assert!((1..ROUNDS).contains(&possible));
}
