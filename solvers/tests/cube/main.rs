//! The cube's solver and prover, against breadth-first search and the checker's stickers.

mod tables;

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

use gradebench_checkers::Instance;
use gradebench_checkers::cube::{Cube, Face, Move, Pieces, read_moves};
use gradebench_generators::cube::CubeGenerator;
use gradebench_generators::{Generator, Params};
use gradebench_solvers::cube::{Cache, Prover, Solution, Solver};
use gradebench_solvers::{Control, Progress, Unsolved};
use rand::{RngCore, SeedableRng};

static SOLVER: LazyLock<Solver> =
    LazyLock::new(|| Solver::open(&shared_cache(), &threads(2)).unwrap());

const SUPERFLIP: Pieces = Pieces {
    flips: [1; 12],
    ..Pieces::SOLVED
};

fn shared_cache() -> Cache {
    Cache::new(Path::new(env!("CARGO_TARGET_TMPDIR")).join("cube-tables"))
}

fn threads(count: usize) -> Control<'static> {
    Control {
        threads: count,
        ..Control::default()
    }
}

fn stopped() -> Control<'static> {
    Control {
        stop: &|| true,
        ..Control::default()
    }
}

/// Runs `job`, and collects the warnings and the notices that it gives.
fn listening<T>(job: impl FnOnce(&Control<'_>) -> T) -> (T, Vec<String>, Vec<String>) {
    let (warnings, notices) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let listen = |news: Progress<'_>| match news {
        Progress::Warning(text) => warnings.lock().unwrap().push(text.to_owned()),
        Progress::Notice(text) => notices.lock().unwrap().push(text.to_owned()),
        _ => {}
    };
    let mut control = threads(2);
    control.progress = &listen;
    (
        job(&control),
        warnings.into_inner().unwrap(),
        notices.into_inner().unwrap(),
    )
}

fn scrambled(turns: usize, seed: u64) -> Pieces {
    let params = Params::from([("scramble".to_owned(), turns.to_string())]);
    let text = CubeGenerator::new(&params).unwrap().generate(seed);
    Cube::parse(&text).unwrap().pieces().unwrap()
}

fn uniform(seed: u64) -> Pieces {
    scrambled(0, seed)
}

fn turned(pieces: &Pieces, moves: &[Move]) -> Pieces {
    let mut cube = Cube::from_pieces(pieces);
    moves.iter().for_each(|&turn| cube.turn(turn));
    cube.pieces().unwrap()
}

fn after(moves: &str) -> Pieces {
    let moves = read_moves(&format!("{} {moves}", moves.split(' ').count())).unwrap();
    turned(&Pieces::SOLVED, &moves)
}

fn checked(pieces: &Pieces, solution: Result<Solution, Unsolved>) -> Solution {
    let solution = solution.unwrap();
    assert_eq!(turned(pieces, &solution.moves), Pieces::SOLVED);
    solution
}

fn solve(pieces: &Pieces, effort: u64) -> Solution {
    checked(pieces, SOLVER.solve(pieces, effort, &Control::default()))
}

/// The cubes at each distance from `start`, up to `depth`.
fn layers(start: Pieces, depth: usize) -> Vec<Vec<Pieces>> {
    let moves = Face::ALL.map(|face| [true, false].map(|clockwise| Move { face, clockwise }));
    let mut seen = HashSet::from([start]);
    let mut layers = vec![vec![start]];
    for distance in 0..depth {
        let children = layers[distance].iter().flat_map(|cube| {
            moves
                .as_flattened()
                .iter()
                .map(|&turn| turned(cube, &[turn]))
        });
        layers.push(children.filter(|&cube| seen.insert(cube)).collect());
    }
    layers
}

#[test]
fn near_cubes_get_the_distance_that_breadth_first_search_finds() {
    let near = layers(Pieces::SOLVED, 4);
    let check = |cube: &Pieces, distance| {
        let solution = checked(cube, SOLVER.solve(cube, 0, &stopped()));
        assert_eq!((solution.moves.len(), solution.optimal), (distance, true));
    };
    for (distance, layer) in near.iter().enumerate() {
        layer.iter().for_each(|cube| check(cube, distance));
    }
    let rim: HashSet<_> = near[4].iter().collect();
    for seed in 0..24 {
        let cube = scrambled(5 + seed as usize % 4, seed);
        let to_rim = layers(cube, 4)
            .iter()
            .position(|layer| layer.iter().any(|cube| rim.contains(cube)));
        check(&cube, 4 + to_rim.unwrap());
    }
}

#[test]
fn no_proof_skips_a_scramble_that_is_known() {
    for seed in 0..600 {
        let turns = 9 + seed as usize % 5;
        let solution = solve(&scrambled(turns, seed), u64::MAX);
        assert!(
            solution.optimal && solution.moves.len() <= turns,
            "seed {seed}"
        );
    }
}

#[test]
fn more_effort_is_never_longer_and_on_average_shorter() {
    let mut totals = [0; 3];
    for seed in 0..50 {
        let solutions = [0, 1, 10].map(|effort| solve(&uniform(seed), effort));
        assert!(solutions.is_sorted_by(|less, more| less.moves.len() >= more.moves.len()));
        for (total, solution) in totals.iter_mut().zip(solutions) {
            *total += solution.moves.len();
        }
    }
    assert!(
        totals[2] < totals[0] && totals[2] <= 50 * 47 / 2,
        "{totals:?}"
    );
}

/// The answers are those of x86-64, so passing elsewhere shows that the machine does not matter.
#[test]
fn every_machine_gives_the_same_answers() {
    let prover = Prover::open(&shared_cache(), 0, &threads(1)).unwrap();
    let near = scrambled(15, 3);
    let answers = [
        solve(&uniform(0), 0),
        solve(&uniform(1), 3),
        solve(&uniform(2), 30),
        solve(&scrambled(13, 4), 10),
        solve(&SUPERFLIP, 10),
        checked(&near, prover.solve(&SOLVER, &near, &threads(2))),
    ];
    let spelt = answers.map(|answer| {
        let moves: Vec<_> = answer.moves.iter().map(Move::to_string).collect();
        moves.join(" ")
    });
    assert_eq!(
        spelt,
        [
            "Fi D L Fi Bi D D L L Fi B L Di Fi U Ri Fi L D Bi L Fi Bi R",
            "Fi R Fi D R B Ri Ui Di Fi U Di B B U U F F Ui L Fi Ri U",
            "Di B Ri B U R Ui Ri F R Ui Ri Fi R R B B Di F F Ui F",
            "U Di R D Ri D D R L U U D D",
            "Di B R U R Fi Ui Di R Bi Ui Fi Ri L F B B Ui Di F F B B L L Ui",
            "L Fi L L F F B Ri L L F Bi L Bi Ui"
        ]
    );
}

#[test]
fn an_immediate_stop_still_gets_an_answer() {
    let prover = Prover::open(&shared_cache(), 0, &threads(1)).unwrap();
    for cube in [uniform(0), SUPERFLIP] {
        assert!(!checked(&cube, SOLVER.solve(&cube, u64::MAX, &stopped())).optimal);
        assert!(!checked(&cube, prover.solve(&SOLVER, &cube, &stopped())).optimal);
    }
}

#[test]
fn symmetric_cubes_and_those_in_h_are_solved() {
    let superflip = solve(&SUPERFLIP, 100);
    assert!(!superflip.optimal && [24, 26].contains(&superflip.moves.len()));
    let checkerboard = solve(&after("U U D D F F B B L L R R"), 10);
    assert!(checkerboard.optimal && checkerboard.moves.len() == 12);
    assert!(
        solve(&after("U R R Di F F U L L D B B Ui R R"), 10)
            .moves
            .len()
            <= 15
    );
}

/// A turn ends a cube's symmetry and moves it by one, so the plain search checks the reduced one.
#[test]
fn proofs_up_to_symmetry_agree_with_those_of_the_neighbours() {
    let prover = Prover::open(&shared_cache(), 200_000_000, &threads(2)).unwrap();
    let distance = |cube: &Pieces| {
        checked(cube, prover.solve(&SOLVER, cube, &threads(1)))
            .moves
            .len()
    };
    for moves in [
        // Two that are their own inverses, and a pattern that rotations keep.
        "R U Fi D L B U U Bi Li Di F Ui Ri",
        "R U R U R U F F Ui Ri Ui Ri Ui Ri",
        "L U Bi Ui R Li B Ri F Bi D R Di Fi",
    ] {
        let cube = after(moves);
        let turns = Face::ALL.map(|face| [true, false].map(|clockwise| Move { face, clockwise }));
        let neighbours = turns
            .as_flattened()
            .iter()
            .map(|&turn| distance(&turned(&cube, &[turn])));
        assert_eq!(distance(&cube), neighbours.min().unwrap() + 1, "{moves}");
    }
}

#[test]
fn most_scrambles_of_18_turns_are_matched() {
    let longer = (0..30).filter(|&seed| solve(&scrambled(18, seed), 10).moves.len() > 18);
    assert!(longer.count() <= 9);
}

#[test]
fn illegal_pieces_are_refused() {
    let faults: [fn(&mut Pieces); 6] = [
        |cube| cube.twists[0] = 1,
        |cube| cube.twists = [255; 8],
        |cube| cube.flips[3] = 1,
        |cube| cube.edges.swap(0, 1),
        |cube| cube.corners[0] = 1,
        |cube| cube.edges[0] = 200,
    ];
    for fault in faults {
        let mut cube = Pieces::SOLVED;
        fault(&mut cube);
        assert!(matches!(
            SOLVER.solve(&cube, 1, &threads(1)),
            Err(Unsolved::Impossible(_))
        ));
    }
}

#[test]
fn provers_agree_whatever_their_table_and_threads() {
    let [without, with] =
        [0, 200_000_000].map(|bytes| Prover::open(&shared_cache(), bytes, &threads(2)).unwrap());
    let prove = |prover: &Prover, cube: &Pieces, count| {
        let solution = checked(cube, prover.solve(&SOLVER, cube, &threads(count)));
        assert!(solution.optimal);
        solution.moves
    };
    for seed in 0..20 {
        let cube = scrambled(12 + seed as usize % 5, seed);
        assert_eq!(
            prove(&with, &cube, 1).len(),
            prove(&without, &cube, 1).len()
        );
    }
    for moves in [
        "R R U U F F L L D D F F R R B B U U",
        "U F Ri D D L B Ui R F F Di L Bi U R Fi D",
        "U D F B R L U D F B Ri Li U D F B R L",
    ] {
        let cube = after(moves);
        let shortest = prove(&with, &cube, 1);
        assert!(shortest.len() <= moves.split(' ').count());
        assert_eq!(prove(&with, &cube, 3), shortest);
    }
}
