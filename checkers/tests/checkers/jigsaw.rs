//! The jigsaw's formats, rules and counts.

use gradebench_checkers::jigsaw::{Puzzle, write_answer};
use gradebench_checkers::{Instance, Verdict};

/// The sample of USACO December 2008 Silver, "Jigsaw Puzzles".
const INPUT: &str = "2 3\n1 c d 0 0\n2 0 d b 0\n3 c 0 d a\n4 b a b 0\n5 d 0 0 e\n6 0 0 b e\n";
const ANSWER: &str = "1 0 c d 0\n3 0 d a c\n5 0 0 e d\n2 d b 0 0\n4 a b 0 b\n6 e 0 0 b\n";

fn sample() -> Puzzle {
    Puzzle::parse(INPUT).unwrap()
}

/// A puzzle from its size and its pieces' edges, such as `"00ab 00ba"`.
fn puzzle(rows: usize, cols: usize, pieces: &str) -> Puzzle {
    let line = |(edges, serial): (&str, u32)| format!("{serial}{}\n", edges.replace("", " "));
    let lines: String = pieces.split(' ').zip(1..).map(line).collect();
    Puzzle::parse(&format!("{rows} {cols}\n{lines}")).unwrap()
}

#[test]
fn of_all_layouts_of_the_sample_only_it_and_its_half_turn_are_accepted() {
    let puzzle = sample();
    // Each piece in the one turn, if any, that puts the frame right; other turns are tested below.
    let frames = ["0..0", "0...", "00..", "..00", "..0.", ".00."];
    let choices = frames.map(|frame| {
        let turns = puzzle
            .pieces()
            .iter()
            .flat_map(|piece| (0..4).map(|turns| piece.turned(turns)));
        let fitting = turns.filter(|piece| {
            (piece.edges.iter().zip(frame.chars()))
                .all(|(edge, wanted)| (edge.symbol() == '0') == (wanted == '0'))
        });
        fitting.collect::<Vec<_>>()
    });
    let mut accepted = Vec::new();
    for mut code in 0..choices.iter().map(Vec::len).product() {
        let layout = choices.each_ref().map(|choice| {
            let piece = choice[code % choice.len()];
            code /= choice.len();
            piece
        });
        let judgement = puzzle.check(&write_answer(&layout));
        assert_eq!(judgement.score, judgement.is_accepted().then_some(1.0));
        if judgement.verdict == Verdict::Accepted {
            accepted.push(layout.map(|piece| piece.serial));
        }
    }
    accepted.sort();
    assert_eq!(accepted, [[1, 3, 5, 2, 4, 6], [6, 4, 2, 5, 3, 1]]);
}

#[test]
fn a_wrong_answer_names_the_cell_and_the_rule() {
    let cases = [
        (
            "3 0 d a c",
            "9 0 d a c",
            "row 1, column 2: piece 9 is not in the input",
        ),
        (
            "5 0 0 e d",
            "1 0 0 c d",
            "row 1, column 3: piece 1 is already used at row 1, column 1",
        ),
        (
            "1 0 c d 0",
            "1 0 d c 0",
            "row 1, column 1: piece 1 shows `0 d c 0`, which is a mirror image, not a turn, of its edges `c d 0 0`",
        ),
        (
            "4 a b 0 b",
            "4 a b 0 z",
            "row 2, column 2: piece 4 shows `a b 0 z`, which is not a turn of its edges `b a b 0`",
        ),
        (
            "1 0 c d 0",
            "1 c d 0 0",
            "row 1, column 1: piece 1 has `c` at its top, where the frame `0` belongs",
        ),
        (
            "3 0 d a c",
            "5 0 0 e d",
            "row 1, column 2: piece 5 has the frame `0` at its right, inside the board",
        ),
        (
            "3 0 d a c",
            "4 0 b a b",
            "row 1, column 2: piece 4 has `b` at its left, against `c` at the right of piece 1",
        ),
        (
            "2 d b 0 0",
            "6 b e 0 0",
            "row 2, column 1: piece 6 has `b` at its top, against `d` at the bottom of piece 1",
        ),
    ];
    for (right, wrong, message) in cases {
        let judgement = sample().check(&ANSWER.replace(right, wrong));
        assert_eq!(
            (judgement.verdict, judgement.message.as_str()),
            (Verdict::WrongAnswer, message)
        );
    }
}

#[test]
fn a_quarter_turn_of_an_oblong_answer_is_wrong() {
    let answer = sample().read_answer(ANSWER).unwrap();
    let turned = [3, 0, 4, 1, 5, 2].map(|cell| answer[cell].turned(1));
    assert_eq!(
        sample().check(&write_answer(&turned)).verdict,
        Verdict::WrongAnswer
    );
    let upright = Puzzle::parse(&INPUT.replacen("2 3", "3 2", 1)).unwrap();
    assert_eq!(
        upright.check(&write_answer(&turned)).verdict,
        Verdict::Accepted
    );
}

#[test]
fn an_answer_out_of_format_is_a_presentation_error() {
    for output in [
        "",
        &ANSWER[..ANSWER.len() - 2],
        &format!("{ANSWER}7"),
        &ANSWER.replace('a', "aa"),
    ] {
        assert_eq!(
            sample().check(output).verdict,
            Verdict::PresentationError,
            "{output}"
        );
    }
}

#[test]
fn white_space_changes_nothing() {
    let untidy = |text: &str| {
        text.replace(' ', "\t ")
            .replace('\n', " \r\n\r\n")
            .trim_end()
            .to_owned()
    };
    assert_eq!(Puzzle::parse(&untidy(INPUT)).unwrap().to_text(), INPUT);
    assert_eq!(sample().check(&untidy(ANSWER)).verdict, Verdict::Accepted);
}

#[test]
fn the_fast_path_reads_damaged_lines_as_the_tokenizer_does() {
    // A space at the end of each line keeps it from the fast path.
    let long = INPUT.replace("\n6 ", "\n9999999999999999999 ");
    for text in [INPUT, &long] {
        for place in 0..text.len() {
            for symbol in ["0", "9", "z", "{", "`", "O", "+", " ", "\n", "é", "", "77"] {
                let damaged = [&text[..place], symbol, &text[place + 1..]].concat();
                let spaced = damaged.replace('\n', " \n");
                assert_eq!(Puzzle::parse(&damaged), Puzzle::parse(&spaced), "{damaged}");
            }
        }
    }
}

#[test]
fn serials_are_any_distinct_whole_numbers() {
    let puzzle = Puzzle::parse("1 2\n18446744073709551615 0 0 0 a\n0 a 0 0 0\n").unwrap();
    assert_eq!(
        puzzle
            .check("0 0 a 0 0\n18446744073709551615 0 0 0 a")
            .verdict,
        Verdict::Accepted
    );
}

#[test]
fn a_bad_input_is_named_with_its_line() {
    let cases = [
        ("2 3", "2 99999999999", 1, "columns from 1 to 64"),
        ("2 3", "0 3", 1, "rows from 1 to 64"),
        ("2 0 d b 0", "2 O d b 0", 3, "not the capital letter `O`"),
        ("3 c 0", "3 C 0", 4, "lower case"),
        ("5 d 0", "2 d 0", 6, "not repeated"),
        ("6 0 0 b e\n", "", 6, "found the end of the text"),
        (
            "6 0 0 b e\n",
            "6 0 0 b e\n7",
            8,
            "expected the end of the text",
        ),
    ];
    for (good, bad, line, words) in cases {
        let error = Puzzle::parse(&INPUT.replacen(good, bad, 1)).unwrap_err();
        assert_eq!(error.line, line, "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn the_contest_stops_at_ten() {
    let strip = |cells: usize| puzzle(1, cells, &vec!["0a0a"; cells].join(" "));
    assert!(strip(10).within_contest_bounds().is_ok());
    assert!(
        strip(11)
            .within_contest_bounds()
            .unwrap_err()
            .0
            .contains("1 x 11")
    );
}

#[test]
fn counting_passes_boards_that_can_be_solved() {
    for puzzle in [
        sample(),
        puzzle(1, 1, "0000"),
        puzzle(3, 1, "000o 0o0b b000"),
    ] {
        assert_eq!(puzzle.count_edges(), Ok(()));
    }
}

#[test]
fn counting_names_its_reason() {
    let cases = [
        (
            puzzle(1, 1, "000a"),
            "frame edges: a 1 x 1 board needs 4, and the input has 3",
        ),
        (
            puzzle(1, 3, "000a 00aa 000a"),
            "two opposite frame edges: a 1 x 3 board needs 1, and the input has 0",
        ),
        (
            puzzle(2, 2, "00aa 00aa 00aa 0a0a"),
            "two opposite frame edges: a 2 x 2 board needs 0, and the input has 1",
        ),
        (
            puzzle(2, 2, "00aa 00aa 00aa 00ab"),
            "the letter `a` occurs an odd number of times (7)",
        ),
        (
            puzzle(2, 2, "00ab 00ab 00aa 00aa"),
            "letter `a`, 4 face clockwise and 2 anticlockwise",
        ),
        (
            puzzle(3, 3, "00aa 00aa 00aa 00aa 0aba 0aba 0aca 0aca cccc"),
            "letter `b`, 2 face inwards from side pieces and only 0",
        ),
    ];
    for (puzzle, reason) in cases {
        let message = puzzle.count_edges().unwrap_err().0;
        assert!(message.contains(reason), "{message}");
    }
}
