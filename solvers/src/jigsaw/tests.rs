//! The searches against each other. Through `solve` and `count`, easy boards never reach most of them.

use gradebench_checkers::jigsaw::{Piece, Puzzle, write_answer, write_input};
use gradebench_checkers::{Instance, Verdict};
use gradebench_generators::Generator;
use gradebench_generators::jigsaw::JigsawGenerator;

use super::backtrack::Backtracker;
use super::branches::Branches;
use super::census::Census;
use super::meter::Meter;
use super::order::{Order, Pattern, Step, Zone, slot_count};
use super::packed::Index;
use super::plan::Tree;
use super::ring::Ring;
use super::sweep::sweep;
use super::tiles::{BOTTOM, FRAME, LEFT, Letter, RIGHT, TOP, Tiles};
use super::{beam, exhaust, merge, sieve, tiny};
use crate::Control;

/// Rows, columns and letters. The last two need the sweep's wider words, and the one before has no sweep.
const BOARDS: [[usize; 3]; 12] = [
    [1, 9, 2],
    [2, 2, 1],
    [2, 7, 2],
    [6, 2, 3],
    [3, 3, 2],
    [4, 4, 2],
    [3, 5, 3],
    [5, 4, 3],
    [5, 5, 5],
    [20, 20, 1],
    [11, 11, 26],
    [3, 40, 26],
];

pub(super) fn planted([rows, cols, letters]: [usize; 3], seed: u64) -> Puzzle {
    let params = [("rows", rows), ("cols", cols), ("letters", letters)];
    let params = params.map(|(name, value)| (name.to_owned(), value.to_string()));
    Puzzle::parse(&JigsawGenerator::new(&params.into()).unwrap().generate(seed)).unwrap()
}

/// Planted boards, and the same with an inner piece mirrored, which counting cannot see.
fn puzzles() -> impl Iterator<Item = Puzzle> {
    let boards = BOARDS
        .into_iter()
        .flat_map(|board| (0..4).map(move |seed| planted(board, seed)));
    boards.flat_map(|puzzle| {
        let mut pieces = puzzle.pieces().to_vec();
        let inner = pieces
            .iter_mut()
            .find(|piece| piece.edges.iter().all(|edge| edge.index() > 0));
        let mirrored = inner.map(|piece| piece.edges.reverse()).is_some();
        let damaged = Puzzle::parse(&write_input(puzzle.rows(), puzzle.cols(), &pieces)).unwrap();
        mirrored.then_some(damaged).into_iter().chain([puzzle])
    })
}

fn meter() -> Meter<'static> {
    Meter::new(&|| false)
}

fn backtracked(tiles: &Tiles) -> u64 {
    Backtracker::new(tiles, &Order::LINES.steps(tiles.size()), &[])
        .count(&mut meter())
        .unwrap()
}

/// Line by line along the shorter side, and across it.
fn both_ways(tiles: &Tiles) -> [Vec<Step>; 2] {
    Order::BOTH_LINES.map(|order| order.steps(tiles.size()))
}

fn assert_right(puzzle: &Puzzle, answer: &[Piece]) {
    assert_eq!(
        puzzle.check(&write_answer(answer)).verdict,
        Verdict::Accepted
    );
}

#[test]
fn every_complete_search_counts_alike() {
    let control = Control::default();
    let mut impossible = 0;
    for puzzle in puzzles() {
        let tiles = Tiles::new(&puzzle);
        let expected = backtracked(&tiles);
        impossible += usize::from(expected == 0);
        if let Some(merged) = merge::count(&tiles, &mut meter()).unwrap() {
            assert_eq!(merged, expected.into());
        }
        if let Some(answer) = tiny::solve(&puzzle) {
            assert_right(&puzzle, &answer);
        }
        // Taken for large, so that every tree is measured.
        let mut tree = Tree::any(&tiles, &mut meter()).unwrap();
        tree.size = tree
            .size
            .max(if tiles.size().is_square() { 1e6 } else { 0.0 });
        let tree = tree.or_smallest(&tiles, &mut meter()).unwrap();
        let answer = exhaust::solve(&tiles, &tree, &control).unwrap();
        assert_eq!(answer.is_some(), expected > 0);
        answer.inspect(|answer| assert_right(&puzzle, answer));
        assert_eq!(
            exhaust::count(&tiles, &tree, &control).unwrap(),
            expected.into()
        );
    }
    assert!(impossible >= 4, "{impossible}");
}

#[test]
fn the_sweep_makes_the_backtrackers_placements_along_rows_and_columns() {
    for puzzle in [[5, 5, 4], [4, 6, 4], [6, 4, 5], [11, 11, 26]].map(|board| planted(board, 1)) {
        let tiles = Tiles::new(&puzzle);
        for steps in both_ways(&tiles) {
            let mut placements = meter();
            let solutions = Backtracker::new(&tiles, &steps, &[])
                .count(&mut placements)
                .unwrap();
            let mut sweep = sweep(&tiles, &steps).unwrap();
            assert_eq!(
                sweep.solutions(&[&[]], u64::MAX, &mut meter()).unwrap(),
                solutions
            );
            assert_eq!(sweep.placements(), placements.work());
            let ratio =
                sweep.tree_size(&[], 2048, &mut meter()).unwrap() / placements.work() as f64;
            assert!((0.7..1.4).contains(&ratio), "{ratio}");
        }
    }
}

#[test]
fn watching_the_ring_saves_placements_and_loses_no_solution() {
    let wider = [[6, 6, 5], [5, 7, 5], [7, 5, 5], [3, 12, 5]].map(|board| planted(board, 2));
    let mut placements = [0; 2];
    for puzzle in puzzles().chain(wider) {
        let tiles = Tiles::new(&puzzle);
        let expected = backtracked(&tiles);
        // Long lines make a vast tree.
        let ways = if puzzle.cols() > 2 * puzzle.rows() {
            1
        } else {
            2
        };
        for steps in both_ways(&tiles).into_iter().take(ways) {
            for (watches, total) in [false, true].into_iter().zip(&mut placements) {
                let Some(mut sweep) = sweep(&tiles, &steps) else {
                    continue;
                };
                if watches {
                    sweep.watch_ring();
                }
                let solutions = sweep.solutions(&[&[]], u64::MAX, &mut meter());
                assert_eq!(solutions.unwrap(), expected);
                *total += sweep.placements();
            }
        }
    }
    assert!(placements[1] < placements[0] * 9 / 10, "{placements:?}");
}

/// Whether the frame's `steps` can be filled with the `copies` left, minding only the seams between them.
fn ring_closes(tiles: &Tiles, steps: &[&Step], copies: &mut [u16], letters: &[Letter]) -> bool {
    let Some((step, rest)) = steps.split_first() else {
        return true;
    };
    tiles.all.iter().any(|tile| {
        let fits = |side: usize| match step.seams[side] {
            None => tile.edges[side] == FRAME,
            Some(Zone::Ring) if side == TOP || side == LEFT => {
                tile.edges[side] == letters[step.slot(side)]
            }
            Some(_) => tile.edges[side] != FRAME,
        };
        let kind = usize::from(tile.kind);
        if copies[kind] == 0 || !(0..4).all(fits) {
            return false;
        }
        let mut letters = letters.to_vec();
        for side in [RIGHT, BOTTOM] {
            letters[step.slot(side)] = tile.edges[side];
        }
        copies[kind] -= 1;
        let closes = ring_closes(tiles, rest, copies, &letters);
        copies[kind] += 1;
        closes
    })
}

#[test]
fn a_gap_closes_just_when_trying_every_frame_piece_closes_it() {
    let mut answers = [0; 2];
    for puzzle in [[5, 5, 3], [5, 5, 4], [4, 6, 4], [6, 4, 5]].map(|board| planted(board, 3)) {
        let tiles = Tiles::new(&puzzle);
        for steps in both_ways(&tiles) {
            let index = Index::<u64>::new(&tiles, &steps).unwrap();
            let mut ring = Ring::new(&tiles, &steps, 1024).unwrap();
            let asks = |&depth: &usize| steps[depth].is_inner() && !steps[depth - 1].is_inner();
            for depth in (1..steps.len()).filter(asks) {
                let frame = Vec::from_iter(steps[depth..].iter().filter(|step| !step.is_inner()));
                let mut prefixes = Backtracker::new(&tiles, &steps[..depth], &[]);
                for _ in 0..100 {
                    let Some(prefix) = prefixes.next(&mut meter()).unwrap() else {
                        break;
                    };
                    let mut copies = Vec::from_iter(tiles.kinds.iter().map(|kind| kind.copies));
                    let mut letters = vec![FRAME; slot_count(&steps)];
                    for (step, &tile) in steps.iter().zip(prefix) {
                        copies[usize::from(tiles.get(tile).kind)] -= 1;
                        for side in [RIGHT, BOTTOM] {
                            letters[step.slot(side)] = tiles.get(tile).edges[side];
                        }
                    }
                    if let Some(board) = index.board(prefix) {
                        let closes = ring_closes(&tiles, &frame, &mut copies, &letters);
                        assert_eq!(ring.may_close(index.gap(board), frame.len()), closes);
                        answers[usize::from(closes)] += 1;
                    }
                }
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 100), "{answers:?}");
}

#[test]
fn a_beam_wide_enough_for_every_board_misses_no_solution() {
    for puzzle in puzzles().filter(|puzzle| puzzle.rows() > 1 && puzzle.pieces().len() <= 25) {
        let tiles = Tiles::new(&puzzle);
        let is_solvable = backtracked(&tiles) > 0;
        for (pattern, seed) in [Pattern::Turn, Pattern::Hooks].into_iter().zip(1..) {
            let steps = Order {
                pattern,
                ..Order::LINES
            }
            .steps(tiles.size());
            let path = beam::search(
                &tiles,
                &Census::of(&tiles),
                &steps,
                1e12,
                seed,
                &mut meter(),
            )
            .unwrap();
            assert_eq!(path.is_some(), is_solvable);
            path.inspect(|path| assert_right(&puzzle, &tiles.assemble(&steps, path)));
        }
    }
}

#[test]
fn the_census_foretells_the_number_of_solutions() {
    for board in [[4, 4, 2], [5, 5, 3], [4, 5, 3], [2, 9, 2]] {
        let error = |seed| {
            let puzzle = planted(board, seed);
            let tiles = Tiles::new(&puzzle);
            Census::of(&tiles).log_solutions(&tiles) - (backtracked(&tiles) as f64).ln()
        };
        let mean_error = (0..4).map(error).sum::<f64>() / 4.0;
        assert!(mean_error.abs() < 1.5, "{board:?}: {mean_error}");
    }
}

/// Without that, "no solution" would be no proof.
#[test]
fn branches_are_every_way_to_fill_their_cells_once() {
    for puzzle in [[7, 7, 6], [6, 8, 6], [4, 4, 2]].map(|board| planted(board, 0)) {
        let tiles = Tiles::new(&puzzle);
        let steps = Order::LINES.steps(tiles.size());
        let branches = Branches::new(&tiles, &steps, &[], 500, &mut meter()).unwrap();
        let mut listed = Vec::from_iter((0..branches.len()).map(|rank| branches.get(rank)));
        listed.sort();
        let mut all = Backtracker::new(&tiles, &steps[..branches.depth], &[]);
        for branch in listed {
            assert_eq!(all.next(&mut meter()).unwrap(), Some(branch));
        }
        assert_eq!(all.next(&mut meter()).unwrap(), None);
    }
}

#[test]
fn the_sieve_finds_answers_by_rows_and_columns_and_in_both_widths() {
    for board in [
        [6, 6, 3],
        [7, 7, 7],
        [6, 9, 8],
        [9, 6, 8],
        [3, 14, 6],
        [12, 12, 22],
    ] {
        for puzzle in (0..2).map(|seed| planted(board, seed)) {
            let answer = sieve::solve(&Tiles::new(&puzzle), 1e9, &Control::default()).unwrap();
            assert_right(&puzzle, &answer.unwrap_or_else(|| panic!("{board:?}")));
        }
    }
}

#[test]
fn the_sieve_ends_on_a_board_with_no_solution() {
    let mut impossible = 0;
    for puzzle in puzzles().filter(|puzzle| puzzle.rows() > 1 && puzzle.rows() < 10) {
        let tiles = Tiles::new(&puzzle);
        if backtracked(&tiles) == 0 {
            assert_eq!(
                sieve::solve(&tiles, 1e30, &Control::default()).unwrap(),
                None
            );
            impossible += 1;
        }
    }
    assert!(impossible > 0);
}
