//! Both stamps methods and the checker, against brute force, plain painting and each other.

mod oracle;

use std::collections::HashSet;

use gradebench_checkers::stamps::{Boards, Press};
use gradebench_checkers::{Instance, Verdict};
use gradebench_generators::Generator;
use gradebench_generators::stamps::StampsGenerator;
use gradebench_solvers::stamps::{Method, completable, solve, write_completion};
use gradebench_solvers::{Control, Unsolved};
use oracle::{all_presses, all_sequences, boards, count_completions, is_valid, paint, text};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const METHODS: [Method; 2] = [Method::Linear, Method::TwoSat];

fn presses(text: &str) -> Vec<Press> {
    let numbers: Vec<u16> = text
        .split_whitespace()
        .filter_map(|token| token.parse().ok())
        .collect();
    let press = |&[height, width, top, left]: &[u16; 4]| Press {
        height,
        width,
        top,
        left,
    };
    numbers.as_chunks().0.iter().map(press).collect()
}

fn generate(params: &str, seed: u64) -> Boards {
    let pairs = params.split(' ').filter_map(|pair| pair.split_once('='));
    let params = pairs
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    Boards::parse(&StampsGenerator::new(&params).unwrap().generate(seed)).unwrap()
}

/// Whether there is a completion. Both methods must agree, and their answers must be right by painting.
fn decide(side: u16, given: &[Press]) -> bool {
    let boards = boards(side, given);
    let decision = completable(&boards);
    for method in METHODS {
        let answer = solve(&boards, method, &Control::default());
        assert_eq!(
            answer.clone().map(drop),
            decision.clone().map_err(Unsolved::from),
            "{method:?} on {given:?}"
        );
        if let Ok(answer) = answer {
            assert!(
                is_valid(side, &[given, &presses(&answer)].concat()),
                "{method:?} on {given:?}"
            );
            assert_eq!(boards.check(&answer).verdict, Verdict::Accepted);
        }
    }
    decision.is_ok()
}

/// A valid sequence with one press moved or resized, or two exchanged; it may still be valid.
fn damaged_sequence(random: &mut ChaCha8Rng, side: u16) -> (Vec<Press>, usize) {
    let whole = generate(&format!("n={side} k={}", side * side), random.random());
    let mut sequence = whole.iter().next().unwrap().given.to_vec();
    let place = random.random_range(0..sequence.len() - 1);
    let press = &mut sequence[place];
    let mut nudge = |value: &mut u16, other: u16| {
        *value = (*value + random.random_range(0..3) - 1).clamp(1, side + 1 - other);
    };
    match place % 8 {
        0 => nudge(&mut press.height, press.top),
        1 => nudge(&mut press.width, press.left),
        2 | 3 => nudge(&mut press.top, press.height),
        4 | 5 => nudge(&mut press.left, press.width),
        6 => sequence.swap(place, place + 1),
        _ => {
            let later = random.random_range(place..sequence.len());
            sequence.swap(place, later);
        }
    }
    (sequence, place)
}

#[test]
fn brute_force_finds_the_known_counts() {
    assert_eq!(
        [1, 2, 3, 4].map(|side| count_completions(side, &[])),
        [1, 16, 7328, 229_961_856]
    );
    let sample = Boards::parse(include_str!("../../../datasets/samples/stamps/sample.in")).unwrap();
    let counts: Vec<_> = sample
        .iter()
        .map(|board| count_completions(board.side, board.given))
        .collect();
    assert_eq!(counts, [4, 16, 628, 29_248]);
    assert!(sample.iter().all(|board| decide(board.side, board.given)));
}

#[test]
fn every_small_prefix_and_extension_agrees_with_brute_force() {
    let known: [&[usize]; 3] = [
        &[1, 1],
        &[1, 1, 4, 8, 16],
        &[1, 1, 4, 16, 64, 240, 704, 2056, 3664, 7328],
    ];
    for (side, counts) in (1..).zip(known) {
        let (sequences, all) = (all_sequences(side), all_presses(side));
        let prefixes = |length| -> HashSet<_> {
            sequences
                .iter()
                .map(|sequence| &sequence[..length])
                .collect()
        };
        assert!(decide(side, &[]));
        for (length, &count) in counts.iter().enumerate().skip(1) {
            let good = prefixes(length);
            assert_eq!(good.len(), count);
            for prefix in prefixes(length - 1) {
                for &press in &all {
                    let longer = [prefix, &[press]].concat();
                    assert_eq!(
                        decide(side, &longer),
                        good.contains(&longer[..]),
                        "{longer:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn known_prefixes_have_their_answers_or_their_reasons() {
    for (side, given, count) in [
        (3, "3 3 1 1 / 3 2 1 2 / 2 3 1 1 / 2 2 1 1", 76),
        (
            4,
            "4 4 1 1 / 4 3 1 2 / 3 4 2 1 / 2 4 2 1 / 3 3 2 1 / 2 3 3 1",
            45_632,
        ),
        (3, "3 3 1 1 / 2 3 1 1 / 1 3 1 1 / 3 2 1 1 / 2 2 2 1", 40),
    ] {
        assert_eq!(count_completions(side, &presses(given)), count);
        assert!(decide(side, &presses(given)));
    }
    for (side, given, reason) in [
        (
            2,
            "2 2 1 1 / 1 1 1 1",
            "press 2 (1 x 1 at row 1, column 1): the larger 1 x 2 stamp is still unused",
        ),
        (
            2,
            "2 2 1 1 / 2 2 1 1",
            "press 2 (2 x 2 at row 1, column 1): that stamp has been used already",
        ),
        (
            3,
            "3 3 1 1 / 2 3 1 1 / 1 3 3 1",
            "press 3 (1 x 3 at row 3, column 1): the earlier presses leave room for that stamp only at rows 1 to 2, column 1;",
        ),
        (
            3,
            "3 3 1 1 / 2 3 1 1 / 3 2 1 1 / 2 2 1 1 / 1 3 1 1 / 3 1 1 1 / 2 1 2 1",
            "press 7 (2 x 1 at row 2, column 1)",
        ),
    ] {
        let given = presses(given);
        assert_eq!(count_completions(side, &given), 0);
        assert!(!decide(side, &given));
        let message = completable(&boards(side, &given)).unwrap_err().0;
        assert!(
            message.starts_with(&format!(
                "board 1: no completion exists after given {reason}"
            )),
            "{message}"
        );
    }
}

#[test]
fn the_methods_agree_on_damaged_prefixes_and_blame_the_first_bad_press() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut decisions = [0; 2];
    for _ in 0..3000 {
        let side = random.random_range(4..=12);
        let (mut given, place) = damaged_sequence(&mut random, side);
        given.truncate(place + random.random_range(1..=2 * usize::from(side)));
        decisions[usize::from(decide(side, &given))] += 1;
        if let Err(impossible) = completable(&boards(side, &given)) {
            let blamed: usize = impossible.0.split(' ').nth(8).unwrap().parse().unwrap();
            assert!(decide(side, &given[..blamed - 1]) && !decide(side, &given[..blamed]));
        }
    }
    assert!(decisions.iter().all(|&count| count > 500), "{decisions:?}");
}

#[test]
fn the_checker_agrees_with_painting_and_names_a_true_fault() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut verdicts = [0; 2];
    for _ in 0..6000 {
        // On both sides of the largest board that the checker paints in a word.
        let side = random.random_range(2..=10);
        let (sequence, _) = damaged_sequence(&mut random, side);
        let (given, answer) = sequence.split_at(random.random_range(0..=sequence.len()));
        let fault = boards(side, given).find_fault(&text(answer));
        assert_eq!(fault.is_none(), is_valid(side, &sequence), "{sequence:?}");
        verdicts[usize::from(fault.is_none())] += 1;

        let Some(fault) = fault else { continue };
        let (place, press) = fault.press.unwrap();
        assert_eq!(sequence[place], press);
        if let Some((row, column)) = fault.cell {
            let painted = paint(side, &sequence);
            let kept = painted
                .iter()
                .filter(|&&colour| colour == Some(place))
                .count();
            assert_eq!(
                painted[usize::from((row - 1) * side + column - 1)],
                Some(place)
            );
            assert!(
                kept > 1
                    && fault
                        .judgement
                        .message
                        .contains(&format!("leave {kept} cells"))
            );
        } else {
            let same_stamp =
                |other: &Press| (other.height, other.width) == (press.height, press.width);
            assert!(sequence[..place].iter().any(same_stamp));
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

#[test]
fn among_many_small_boards_the_damaged_one_is_blamed() {
    for params in [
        "n=2 boards=700",
        "n=3 n_min=1 boards=200",
        "n=2 k=3 boards=50",
    ] {
        let boards = generate(params, 4);
        let answer = solve(&boards, Method::Linear, &Control::default()).unwrap();
        let answers = Vec::from_iter(boards.answers(&answer));
        for (index, board) in boards.iter().enumerate().step_by(7) {
            let Some(&last) = answers[index].last() else {
                continue;
            };
            let off_board = Press { top: 4, ..last };
            let repeated = Press {
                height: board.side,
                width: board.side,
                top: 1,
                left: 1,
            };
            for press in [off_board, repeated].into_iter().filter(|&it| it != last) {
                let mut damaged = answers.clone();
                *damaged[index].last_mut().unwrap() = press;
                let fault = boards.find_fault(&text(&damaged.concat())).unwrap();
                assert_eq!(fault.board, index, "{params}");
            }
        }
    }
}

#[test]
fn large_and_many_boards_are_solved() {
    for params in [
        "n=400 order=freeze",
        "n=150 k=22499",
        "n=256 k=0",
        "n=40 n_min=1 boards=100",
        "n=2 boards=40000",
    ] {
        let boards = generate(params, 3);
        for method in METHODS {
            let answer = solve(&boards, method, &Control::default()).unwrap();
            assert_eq!(boards.check(&answer).verdict, Verdict::Accepted, "{params}");
        }
    }
}

#[test]
fn nothing_is_written_if_a_later_board_is_impossible() {
    let boards = Boards::parse("2  200 0  2 1 1 1 1 1").unwrap();
    let mut written = Vec::new();
    let outcome = write_completion(&boards, Method::Linear, &Control::default(), &mut written);
    assert!(
        outcome
            .unwrap()
            .unwrap_err()
            .to_string()
            .starts_with("no solution: board 2")
    );
    assert!(written.is_empty());
}

#[test]
fn the_caller_can_stop_it_and_two_sat_knows_its_limit() {
    let control = Control {
        stop: &|| true,
        ..Control::default()
    };
    for method in METHODS {
        assert_eq!(
            solve(&generate("n=200", 0), method, &control),
            Err(Unsolved::Stopped)
        );
    }
    let outcome = solve(&boards(2001, &[]), Method::TwoSat, &Control::default());
    assert!(matches!(outcome, Err(Unsolved::TooLarge(_))));
}
