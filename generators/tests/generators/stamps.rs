//! The stamps generator: valid, varied and pinned.

use std::collections::HashSet;

use gradebench_checkers::stamps::{Boards, Press};
use gradebench_checkers::{Instance, Verdict};
use gradebench_generators::stamps::StampsGenerator;
use gradebench_generators::{Generator, ParamError};

const ORDERS: [&str; 5] = ["random", "diagonal", "sticky", "freeze", "mixed"];

fn generator(params: &str) -> Result<StampsGenerator, ParamError> {
    let pairs = params.split(' ').filter_map(|pair| pair.split_once('='));
    StampsGenerator::new(
        &pairs
            .map(|(name, value)| (name.into(), value.into()))
            .collect(),
    )
}

fn boards(params: &str) -> Boards {
    Boards::parse(&generator(params).unwrap().generate(1)).unwrap()
}

#[test]
fn every_order_plants_an_answer_that_is_accepted() {
    for order in ORDERS {
        for size in [
            "n=1",
            "n=5 k=0",
            "n=5 k=25",
            "n=12 n_min=1 boards=200",
            "n=300",
            "n=40 drift=5",
        ] {
            let generator = generator(&format!("{size} order={order}")).unwrap();
            let text = generator.generate(7);
            let boards = Boards::parse(&text).unwrap();
            assert!(boards.to_text() == text);
            let judgement = boards.check(&generator.planted_answer(7).unwrap());
            assert_eq!(judgement.verdict, Verdict::Accepted, "{size} {order}");
        }
    }
}

#[test]
fn the_random_order_reaches_every_valid_sequence_of_a_small_board() {
    let boards = boards("n=3 k=9 order=random boards=400000");
    let sequences: HashSet<_> = boards.iter().map(|board| board.given).collect();
    assert_eq!(sequences.len(), 7328);
}

#[test]
fn the_diagonal_order_never_goes_back_to_a_larger_diagonal() {
    let boards = boards("n=20 k=400 order=diagonal");
    let given = boards.iter().next().unwrap().given;
    assert!(
        given
            .iter()
            .rev()
            .is_sorted_by_key(|press| press.height + press.width)
    );
}

#[test]
fn presses_leave_the_top_left_only_by_drift() {
    let astray = |drift| {
        let boards = boards(&format!("n=4 k=16 boards=500 drift={drift}"));
        let in_corner = |press: &Press| (press.top, press.left) == (1, 1);
        boards
            .iter()
            .filter(|board| !board.given.iter().all(in_corner))
            .count()
    };
    let [never, seldom, always] = [0, 2, 100].map(astray);
    assert!(never == 0 && (1..150).contains(&seldom) && always > 490);
}

#[test]
fn sides_and_counts_are_drawn_from_their_whole_ranges() {
    let drawn = boards("n=4 n_min=3 boards=500");
    let drawn: HashSet<_> = drawn
        .iter()
        .map(|board| (board.side, board.given.len()))
        .collect();
    let expected = (2..=6)
        .map(|given| (3, given))
        .chain((4..=12).map(|given| (4, given)));
    assert_eq!(drawn, expected.collect());
}

#[test]
fn bad_parameters_are_named() {
    for (params, part) in [
        ("n=4001", "`n` must be a whole number from 1 to 4000"),
        ("n=3 n_min=4", "`n_min` must be a whole number from 1 to 3"),
        ("n=9 n_min=3 k=10", "`k` must be a whole number from 0 to 9"),
        (
            "n=2000 boards=5",
            "`boards` must be a whole number from 1 to 4",
        ),
        ("order=spiral", "`order` must be random, diagonal"),
    ] {
        let message = generator(params).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn a_seed_gives_the_same_boards_for_ever() {
    let hash = |order| {
        let generator = generator(&format!("n_min=1 boards=20 order={order}")).unwrap();
        let text = generator.generate(1) + &generator.planted_answer(1).unwrap();
        blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
    };
    assert_eq!(
        ORDERS.map(hash),
        [
            "d5de3209e44a0fcf",
            "e0d3f1b1d98045fb",
            "95abcbd69999a515",
            "ee8ed37512f89cfa",
            "f23247e832d486a3"
        ]
    );
    assert_eq!(hash("mixed drift=10"), "36f08482831eefcd");
}
