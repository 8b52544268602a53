//! Planted jigsaws are solvable, fair and the same for ever.

use std::collections::BTreeSet;

use gradebench_checkers::jigsaw::{Edge, Piece, Puzzle};
use gradebench_checkers::{Instance, Verdict};
use gradebench_generators::jigsaw::JigsawGenerator;
use gradebench_generators::{Generator, ParamError};

fn generator(params: &str) -> Result<JigsawGenerator, ParamError> {
    let pairs = params
        .split_whitespace()
        .filter_map(|pair| pair.split_once('='));
    JigsawGenerator::new(
        &pairs
            .map(|(name, value)| (name.into(), value.into()))
            .collect(),
    )
}

fn planted(params: &str, seed: u64) -> (Puzzle, Vec<Piece>) {
    let generator = generator(params).unwrap();
    let (input, answer) = (
        generator.generate(seed),
        generator.planted_answer(seed).unwrap(),
    );
    let puzzle = Puzzle::parse(&input).unwrap();
    assert_eq!(puzzle.to_text(), input);
    assert_eq!(puzzle.count_edges(), Ok(()));
    assert_eq!(puzzle.check(&answer).verdict, Verdict::Accepted);
    let answer = puzzle.read_answer(&answer).unwrap();
    (puzzle, answer)
}

#[test]
fn every_shape_has_its_planted_answer() {
    for rows in [1, 2, 3, 4, 7, 64] {
        for cols in [1, 2, 3, 5, 64] {
            for letters in ["letters=1", "letters=26", "letters=3 frame_letters=23"] {
                let (puzzle, _) = planted(&format!("rows={rows} cols={cols} {letters}"), 5);
                assert_eq!((puzzle.rows(), puzzle.cols()), (rows, cols));
            }
        }
    }
}

#[test]
fn seams_between_frame_pieces_have_letters_of_their_own() {
    let (_, board) = planted("letters=3 frame_letters=2", 1);
    let on_frame = |piece: &Piece| piece.edges.iter().any(|edge| edge.symbol() == '0');
    let mut letters = [BTreeSet::new(), BTreeSet::new()];
    for (cell, piece) in board.iter().enumerate() {
        for (edge, neighbour) in [(piece.edges[1], cell + 1), (piece.edges[2], cell + 10)] {
            if edge.symbol() != '0' {
                letters[usize::from(on_frame(piece) && on_frame(&board[neighbour]))]
                    .insert(edge.symbol());
            }
        }
    }
    assert_eq!(letters.map(String::from_iter), ["abc", "de"]);
}

#[test]
fn a_period_makes_equal_pieces_and_each_defect_changes_two_at_most() {
    let kinds = |params: &str| {
        let (_, board) = planted(&format!("letters=26 {params}"), 1);
        let inner = board
            .iter()
            .filter(|piece| !piece.edges.contains(&Edge::FRAME));
        BTreeSet::from_iter(inner.map(|piece| piece.edges)).len()
    };
    assert_eq!(["", "period=1", "period=3"].map(kinds), [64, 1, 9]);
    assert!((10..=17).contains(&kinds("period=3 defects=4")));
}

#[test]
fn serials_are_drawn_up_to_their_maximum() {
    let serials = |params| {
        let (puzzle, _) = planted(params, 1);
        Vec::from_iter(puzzle.pieces().iter().map(|piece| piece.serial))
    };
    let mut dense = serials("max_serial=100");
    assert!(!dense.is_sorted());
    dense.sort_unstable();
    assert_eq!(dense, serials(""));
    assert!((900..=1000).contains(serials("max_serial=1000").iter().max().unwrap()));
}

#[test]
fn neither_serial_nor_turn_gives_the_answer_away() {
    let mut counts = [[0u32; 4]; 4];
    for seed in 0..3200 {
        let (puzzle, board) = planted("rows=2 cols=2", seed);
        let place = board[0].serial as usize - 1;
        let turns = (0..4).position(|turns| board[0].turned(turns) == puzzle.pieces()[place]);
        counts[place][turns.unwrap()] += 1;
    }
    // Four standard deviations either side of 200.
    assert!(
        counts
            .as_flattened()
            .iter()
            .all(|count| (145..=255).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn bad_parameters_are_refused() {
    for params in [
        "rows=0",
        "cols=65",
        "letters=0",
        "letters=27",
        "frame_letters=-1",
        "period=0",
        "period=2 defects=181",
        "max_serial=99",
    ] {
        assert!(
            matches!(generator(params), Err(ParamError::Value { .. })),
            "{params}"
        );
    }
    for params in ["letters=20 frame_letters=7", "defects=1"] {
        assert!(matches!(generator(params), Err(ParamError::Conflict(_))));
    }
    assert!(matches!(
        generator("size=3"),
        Err(ParamError::Unknown { .. })
    ));
}

#[test]
fn a_seed_gives_the_same_bytes_for_ever() {
    let cases = [
        ("", 0),
        ("rows=1 cols=7 letters=2", 1),
        (
            "rows=64 cols=9 letters=17 frame_letters=5",
            999_999_999_999_999,
        ),
        ("period=3 defects=5 max_serial=1000000", 2),
    ];
    let hashes = cases.map(|(params, seed)| {
        let input = generator(params).unwrap().generate(seed);
        blake3::hash(input.as_bytes()).to_hex()[..16].to_owned()
    });
    assert_eq!(
        hashes,
        [
            "c9b68486faca9529",
            "8e3c504b874199b2",
            "4357ba9997b77d20",
            "b92663ab33e24ff2"
        ]
    );
}
