//! The jigsaw solver against the checker and against brute force.

use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use gradebench_checkers::jigsaw::{Edge, Piece, Puzzle, write_answer, write_input};
use gradebench_checkers::{Instance, Verdict};
use gradebench_generators::Generator;
use gradebench_generators::jigsaw::JigsawGenerator;
use gradebench_solvers::jigsaw::{Hardness, count, solve};
use gradebench_solvers::{Control, Progress, Unsolved};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Rows, columns, letters and frame letters.
type Board = [usize; 4];

fn planted(board: Board, seed: u64) -> Puzzle {
    let names = ["rows", "cols", "letters", "frame_letters"].map(String::from);
    let params = names
        .into_iter()
        .zip(board.map(|value| value.to_string()))
        .collect();
    Puzzle::parse(&JigsawGenerator::new(&params).unwrap().generate(seed)).unwrap()
}

fn altered(puzzle: &Puzzle, change: impl FnOnce(&mut [Piece])) -> Puzzle {
    let mut pieces = puzzle.pieces().to_vec();
    change(&mut pieces);
    Puzzle::parse(&write_input(puzzle.rows(), puzzle.cols(), &pieces)).unwrap()
}

/// Solves within so many questions to `stop`, which measure work and not time.
fn solve_within(puzzle: &Puzzle, questions: u32, threads: usize) -> Result<Vec<Piece>, Unsolved> {
    let asked = AtomicU32::new(0);
    let stop = || asked.fetch_add(1, Ordering::Relaxed) >= questions;
    let mut control = Control::default();
    (control.stop, control.threads) = (&stop, threads);
    let answer = solve(puzzle, &control)?;
    assert_eq!(
        puzzle.check(&write_answer(&answer)).verdict,
        Verdict::Accepted
    );
    Ok(answer)
}

fn assert_solves(board: Board, seeds: u64) {
    for seed in 0..seeds {
        let result = solve_within(&planted(board, seed), 1000, 1);
        assert!(result.is_ok(), "{board:?}, seed {seed}: {result:?}");
    }
    let [rows, cols, letters, frame_letters] = board;
    assert!(
        !out_of_reach(rows, cols, letters, frame_letters),
        "{board:?}"
    );
}

fn out_of_reach(rows: usize, cols: usize, letters: usize, frame_letters: usize) -> bool {
    Hardness::of_generated(rows, cols, letters, frame_letters) == Hardness::OutOfReach
}

fn counted(puzzle: &Puzzle) -> String {
    count(puzzle, &Control::default()).unwrap().to_string()
}

/// Tries every piece in every turn, and gathers the different pictures.
fn brute_force(puzzle: &Puzzle, board: &mut Vec<Piece>, pictures: &mut BTreeSet<Vec<[Edge; 4]>>) {
    let (cell, cols) = (board.len(), puzzle.cols());
    if cell == puzzle.pieces().len() {
        pictures.insert(board.iter().map(|piece| piece.edges).collect());
        return;
    }
    for piece in puzzle
        .pieces()
        .iter()
        .flat_map(|piece| (0..4).map(|turns| piece.turned(turns)))
    {
        let [top, right, bottom, left] = piece.edges;
        if board.iter().all(|placed| placed.serial != piece.serial)
            && top
                == cell
                    .checked_sub(cols)
                    .map_or(Edge::FRAME, |above| board[above].edges[2])
            && left == board.last().map_or(Edge::FRAME, |before| before.edges[1])
            && (right == Edge::FRAME) == (cell % cols + 1 == cols)
            && (bottom == Edge::FRAME) == (cell / cols + 1 == puzzle.rows())
        {
            board.push(piece);
            brute_force(puzzle, board, pictures);
            board.pop();
        }
    }
}

#[test]
fn verdicts_and_counts_agree_with_brute_force_on_damaged_boards() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let [mut solvable, mut refused_by_search] = [0; 2];
    for seed in 0..6000 {
        let (rows, cols) = [
            (1, 1),
            (1, 2),
            (1, 6),
            (5, 1),
            (2, 2),
            (2, 4),
            (3, 2),
            (3, 3),
            (3, 4),
        ][seed % 9];
        let board = [rows, cols, random.random_range(2..=4), 0];
        let puzzle = altered(&planted(board, seed as u64), |pieces| {
            let [one, other] = [(); 2].map(|()| {
                (
                    random.random_range(0..pieces.len()),
                    random.random_range(0..4),
                )
            });
            let edge = pieces[one.0].edges[one.1];
            pieces[one.0].edges[one.1] =
                std::mem::replace(&mut pieces[other.0].edges[other.1], edge);
        });
        let mut pictures = BTreeSet::new();
        brute_force(&puzzle, &mut Vec::new(), &mut pictures);
        assert_eq!(
            counted(&puzzle),
            pictures.len().to_string(),
            "{}",
            puzzle.to_text()
        );
        match solve_within(&puzzle, 10, 1) {
            Ok(_) => solvable += 1,
            Err(Unsolved::Impossible(_)) if pictures.is_empty() => {
                refused_by_search += usize::from(puzzle.count_edges().is_ok())
            }
            Err(error) => panic!("{error}\n{}", puzzle.to_text()),
        }
    }
    assert!(
        solvable > 1000 && refused_by_search > 100,
        "{solvable} {refused_by_search}"
    );
}

#[test]
fn the_contests_sample_has_two_assemblies() {
    let sample = "2 3 1 c d 0 0 2 0 d b 0 3 c 0 d a 4 b a b 0 5 d 0 0 e 6 0 0 b e";
    assert_eq!(counted(&Puzzle::parse(sample).unwrap()), "2");
}

#[test]
fn counts_go_past_what_could_be_listed() {
    // From `a` to `a`, with 20 loops at each letter and 11 trips to `b` and back:
    // the loops go into 12 and 11 stays, in C(31, 11) * C(30, 10) ways.
    let edges = [
        ("0 0 0 a", 2),
        ("0 a 0 a", 20),
        ("0 b 0 b", 20),
        ("0 a 0 b", 22),
    ];
    let pieces = edges
        .into_iter()
        .flat_map(|(edges, copies)| vec![edges; copies]);
    let lines: String = pieces
        .zip(1..)
        .map(|(edges, serial)| format!("{serial} {edges}\n"))
        .collect();
    let puzzle = Puzzle::parse(&format!("1 64\n{lines}")).unwrap();
    assert_eq!(counted(&puzzle), (84_672_315u64 * 30_045_015).to_string());
    assert_eq!(counted(&planted([64, 64, 1, 0], 0)), "1");
}

#[test]
fn every_small_shape_is_solved() {
    for rows in 1..=6 {
        for cols in 1..=6 {
            for letters in [1, 2, 3, 4, 5, 6, 8, 26] {
                assert_solves([rows, cols, letters, 0], 2);
                assert_solves([rows, cols, letters.min(20), 2], 1);
            }
        }
    }
}

#[test]
fn the_contests_largest_boards_are_solved_outside_the_band() {
    for letters in (1..=6).chain(13..=26) {
        assert_solves([10, 10, letters, 0], 2);
    }
}

#[test]
fn large_and_long_boards_are_solved() {
    for [rows, cols, letters] in [
        [30, 30, 2],
        [64, 64, 1],
        [64, 64, 3],
        [12, 12, 26],
        [1, 64, 7],
        [64, 2, 8],
        [3, 64, 5],
    ] {
        assert_solves([rows, cols, letters, 0], 2);
    }
}

#[test]
fn one_thread_always_gives_the_same_answer() {
    for board in [[10, 10, 6, 0], [6, 6, 5, 0]] {
        let puzzle = planted(board, 7);
        assert_eq!(
            solve_within(&puzzle, 1000, 1).unwrap(),
            solve_within(&puzzle, 1000, 1).unwrap()
        );
    }
}

#[test]
fn a_mirrored_piece_is_proved_impossible_on_any_number_of_threads() {
    let puzzle = altered(&planted([10, 10, 13, 0], 1), |pieces| {
        let is_chiral_inner = |piece: &&mut Piece| {
            BTreeSet::from(piece.edges).len() == 4 && !piece.edges.contains(&Edge::FRAME)
        };
        pieces
            .iter_mut()
            .find(is_chiral_inner)
            .unwrap()
            .edges
            .reverse();
    });
    assert_eq!(puzzle.count_edges(), Ok(()));
    for threads in [1, 3] {
        assert!(matches!(
            solve_within(&puzzle, u32::MAX, threads),
            Err(Unsolved::Impossible(_))
        ));
    }
}

#[test]
fn threads_count_as_one_does() {
    let puzzle = planted([6, 6, 5, 0], 3);
    let control = Control {
        threads: 3,
        ..Control::default()
    };
    assert_eq!(
        count(&puzzle, &control).unwrap().to_string(),
        counted(&puzzle)
    );
}

#[test]
fn a_hopeless_search_reports_spreads_and_stops() {
    for board in [[10, 10, 8, 0], [10, 10, 10, 0], [20, 20, 26, 0]] {
        let puzzle = planted(board, 0);
        let (threads, reports) = (Mutex::new(HashSet::new()), AtomicU32::new(0));
        let stop = || {
            let mut threads = threads.lock().unwrap();
            threads.insert(std::thread::current().id());
            threads.len() == 2 && reports.load(Ordering::Relaxed) > 0
        };
        let progress = |_: Progress<'_>| _ = reports.fetch_add(1, Ordering::Relaxed);
        let mut control = Control::default();
        (control.threads, control.stop, control.progress) = (2, &stop, &progress);
        assert_eq!(solve(&puzzle, &control), Err(Unsolved::Stopped));
        assert_eq!(count(&puzzle, &control), Err(Unsolved::Stopped));
    }
}

#[test]
fn the_band_is_named() {
    let band =
        |side| Vec::from_iter((1..=26).filter(|&letters| out_of_reach(side, side, letters, 0)));
    assert_eq!(band(7), []);
    assert_eq!(band(10), [8, 9, 10]);
    assert!(out_of_reach(16, 16, 17, 5), "Eternity II");
    assert!(!out_of_reach(1, 64, 9, 0));
}

#[test]
fn the_edges_of_the_band_are_slow() {
    let slow = |side| {
        let is_slow =
            |&letters: &_| Hardness::of_generated(side, side, letters, 0) > Hardness::Easy;
        Vec::from_iter((1..=26).filter(is_slow))
    };
    assert_eq!(slow(7), []);
    assert_eq!(slow(8), [7]);
    assert_eq!(slow(9), [7, 8, 9]);
    assert_eq!(slow(10), [7, 8, 9, 10, 11]);
    assert_eq!(slow(12), Vec::from_iter(8..=16));
    assert_eq!(slow(16), Vec::from_iter(8..=25));
    assert_eq!(slow(30), Vec::from_iter(7..=26));
}

#[test]
fn a_board_is_as_hard_as_its_parameters_and_its_search_agrees() {
    // Few frame letters make many pieces equal, whose exchanges are no further solutions.
    for (board, hardness) in [
        ([10, 10, 5, 0], Hardness::Easy),
        ([10, 10, 16, 0], Hardness::Easy),
        ([10, 10, 6, 1], Hardness::Easy),
        ([10, 10, 10, 1], Hardness::Slow),
        ([9, 9, 9, 2], Hardness::Slow),
        ([10, 10, 9, 0], Hardness::OutOfReach),
    ] {
        let [rows, cols, letters, frame_letters] = board;
        let expected = Hardness::of_generated(rows, cols, letters, frame_letters);
        let puzzle = planted(board, 1);
        assert_eq!(
            [expected, Hardness::of(&puzzle)],
            [hardness; 2],
            "{board:?}"
        );
        let is_solved = solve_within(&puzzle, 100, 1).is_ok();
        assert_eq!(is_solved, hardness == Hardness::Easy, "{board:?}");
    }
}
