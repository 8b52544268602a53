//! The stamps' formats and messages. The solvers' tests hold the checker to plain painting.

use std::io::{self, Read};

use gradebench_checkers::stamps::{Boards, Lines, Press};
use gradebench_checkers::{Instance, Verdict, decode};

const SAMPLE: &str = include_str!("../../../datasets/samples/stamps/sample.in");
const ANSWER: &str = include_str!("../../../datasets/samples/stamps/sample.ans");

/// Parses the bytes as a whole and as a stream, which must agree.
fn parse(bytes: impl AsRef<[u8]>) -> Result<Boards, String> {
    let whole = Boards::parse(&decode(bytes.as_ref()));
    assert_eq!(Boards::read(&mut bytes.as_ref()).unwrap(), whole);
    whole.map_err(|error| error.to_string())
}

/// An input of several chunks, with numbers of every length in every position.
fn long_input() -> String {
    let numbers = [1, 9, 10, 87, 100, 654, 1000, 1999];
    let line = |index: usize| {
        [0, 3, 6, 9]
            .map(|shift| numbers[index >> shift & 7].to_string())
            .join(" ")
            + "\n"
    };
    "1\n4000 20000\n".to_owned() + &(0..20_000).map(line).collect::<String>()
}

#[test]
fn the_contests_answer_is_accepted() {
    let sample = parse(SAMPLE).unwrap();
    assert_eq!(
        (sample.to_text().as_str(), sample.given_presses()),
        (SAMPLE, 20)
    );
    assert_eq!(sample.within_contest_bounds(), Ok(()));
    let judgement = sample.check(ANSWER);
    assert_eq!(
        (judgement.verdict, judgement.score),
        (Verdict::Accepted, Some(1.0))
    );
    assert_eq!(
        sample.check_stream(&mut ANSWER.as_bytes()).unwrap(),
        judgement
    );
    let lengths: Vec<_> = sample.answers(ANSWER).map(|answer| answer.len()).collect();
    assert_eq!(lengths, [2, 4, 6, 10]);
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let clean = long_input();
    let utf16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16());
    let mut variants = vec![
        utf16.flat_map(u16::to_le_bytes).collect(),
        format!("\u{feff}{}", clean.trim_end()).into_bytes(),
    ];
    let long_gap = format!("{}4000", " \n".repeat(100_000));
    for (from, to) in [
        ("\n", "\n"),
        ("\n", "\r\n"),
        ("\n", " \n"),
        ("\n", " "),
        ("\n", "\n\n"),
        (" ", "\t"),
        (" ", "\u{a0}"),
        (" 1", " 0001"),
        ("4000", &long_gap),
    ] {
        variants.push(clean.replace(from, to).into_bytes());
    }
    for bytes in variants {
        assert!(parse(bytes).unwrap().to_text() == clean);
    }
}

#[test]
fn the_fast_path_reads_damaged_lines_as_the_tokenizer_does() {
    let line = "12 345 6 1789\n";
    let padding = "1 1 1 1\n".repeat(5);
    for place in 0..line.len() {
        for character in (0..=0x17f).filter_map(char::from_u32) {
            let text = format!(
                "1\n4000 6\n{}{character}{}{padding}",
                &line[..place],
                &line[place + 1..]
            );
            // Tabs keep every line off the fast path.
            assert_eq!(
                Boards::parse(&text),
                Boards::parse(&text.replace(' ', "\t")),
                "{text:?}"
            );
        }
    }
}

#[test]
fn malformed_inputs_name_the_line_and_the_cause() {
    for (text, message) in [
        (
            "",
            "line 1: expected the number of boards from 1 to 16000000, found the end of the text",
        ),
        (
            "16000000\n4000 16000000\n",
            "line 2: expected a stamp's height, found the end of the text",
        ),
        (
            "1\n4001 0",
            "line 2: expected a board's side from 1 to 4000, found `4001`",
        ),
        (
            "1\n2 5",
            "line 2: expected the number of given presses from 0 to 4, found `5`",
        ),
        (
            "2\n4000 0\n1 0",
            "line 3: expected at most 16000000 cells over all boards, found 16000001 so far",
        ),
        (
            "1\n2 1\n2 2 1 2",
            "line 3: expected a press that lies on the 2 x 2 board, found `2 2 1 2`",
        ),
        (
            "1\n2 1\n0 1 1 1",
            "line 3: expected a press that lies on the 2 x 2 board, found `0 1 1 1`",
        ),
        (
            "1\n2 0\n\n7",
            "line 4: expected the end of the text, found `7`",
        ),
    ] {
        assert_eq!(parse(text).unwrap_err(), message);
    }
    let late = parse(long_input() + "x").unwrap_err();
    assert_eq!(late, "line 20003: expected the end of the text, found `x`");
}

#[test]
fn a_failing_stream_is_an_io_error_and_not_a_short_text() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::TimedOut.into())
        }
    }
    let error = Boards::read(&mut SAMPLE.as_bytes().chain(Broken)).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::TimedOut);
}

#[test]
fn the_contests_bounds_are_narrower() {
    for (text, part) in [
        ("1 1 0", "board 1: its side is 1"),
        ("1 401 0", "its side is 401"),
        ("2 400 0 2 0", "board 2: it brings the cells to 160004"),
        (
            "1 2 4 2 2 1 1 2 1 1 1 1 2 1 1 1 1 1 1",
            "every press is given",
        ),
    ] {
        let message = parse(text).unwrap().within_contest_bounds().unwrap_err().0;
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn a_rejection_says_which_rule_broke_and_where() {
    let boards = parse("1  2 2  2 2 1 1  1 2 2 1").unwrap();
    let (wrong, unreadable) = (Verdict::WrongAnswer, Verdict::PresentationError);
    for (output, verdict, message) in [
        (
            "2 1 1 1  1 1 1 2",
            wrong,
            "board 1: cells (1, 1) and (2, 1) end in the same colour: later presses leave 2 cells of press 1 of the answer (2 x 1 at row 1, column 1) showing, not one",
        ),
        (
            "2 1 1 1  1 2 1 1",
            wrong,
            "board 1: press 2 of the answer (1 x 2 at row 1, column 1) uses the same stamp as given press 2",
        ),
        (
            "2 1 0 0  1 1 1 1",
            wrong,
            "board 1: press 1 of the answer (2 x 1 at row 0, column 0) does not lie on the 2 x 2 board",
        ),
        (
            "65538 1 1 -1",
            wrong,
            "board 1: press 1 of the answer (65538 x 1 at row 1, column -1) does not lie on the 2 x 2 board",
        ),
        (
            "2 1 1 1\n",
            unreadable,
            "line 1: expected a stamp's height (press 2 of 2 for board 1), found the end of the text",
        ),
        (
            "2 1 1 1\n1 1 2 1\n1",
            unreadable,
            "line 3: expected the end of the text, found `1`",
        ),
    ] {
        let judgement = boards.check(output);
        assert_eq!(
            (
                judgement.verdict,
                judgement.score,
                judgement.message.as_str()
            ),
            (verdict, None, message)
        );
    }
}

#[test]
fn every_number_is_written_as_std_writes_it() {
    for number in (0..5000).chain([u16::MAX]) {
        let mut lines = Lines::default();
        lines.press(Press {
            height: number,
            width: 7,
            top: number / 3,
            left: number,
        });
        assert_eq!(
            lines.into_string(),
            format!("{number} 7 {} {number}\n", number / 3)
        );
    }
}
