use gradebench_checkers::Instance;
use gradebench_checkers::cube::Cube;
use gradebench_checkers::jigsaw::Puzzle;
use gradebench_checkers::stamps::Boards;
use gradebench_generators::Generator;
use gradebench_generators::jigsaw::JigsawGenerator;
use gradebench_generators::stamps::StampsGenerator;

use crate::picture::Picture;

const CUBE: &str = include_str!("../../../datasets/samples/cube/sample.in");
const SVG_LIMIT: usize = 60_000;

/// An instance and the lines of its planted answer.
fn planted<G: Generator, I: Instance>(params: &[(&str, &str)]) -> (I, Vec<String>) {
    let generator = G::new(
        &params
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect(),
    )
    .unwrap();
    let answer = generator.planted_answer(1).unwrap();
    (
        I::parse(&generator.generate(1)).unwrap(),
        answer.lines().map(str::to_owned).collect(),
    )
}

/// The picture without colour, which must be the coloured one without its escapes.
fn plain(picture: &Picture) -> String {
    let (plain, coloured) = (picture.terminal(false), picture.terminal(true));
    assert!(plain.is_ascii() && !plain.contains('\x1b') && coloured.contains('\x1b'));
    assert_eq!(console::strip_ansi_codes(&coloured), plain);
    assert!(plain.lines().all(|line| line.len() <= 110), "{plain}");
    assert!(picture.svg().len() < SVG_LIMIT, "{}", picture.svg().len());
    plain
}

#[test]
fn a_jigsaw_shows_its_bad_seams_and_pieces() {
    let puzzle = Puzzle::parse("1 3  1 0 a 0 0  2 0 b 0 a  3 0 0 0 b").unwrap();
    let picture = Picture::jigsaw(&puzzle, Some("1 0 a 0 0  2 0 a 0 b  1 0 0 0 a"));
    let expected = "\
The answer, 1 x 3
     1     2     3
  +-----+-----+-----+
  |  0  #  0  |  0  |
1 |0 1 a#b 2 a|a 1*0|
  |  0  #  0  |  0  |
  +-----+-----+-----+

A heavy side is a bad seam or a misplaced frame.
* is used again, unknown, or not a turn of that piece.
";
    assert_eq!(plain(&picture), expected);
}

#[test]
fn a_stamp_board_shows_the_press_and_the_cells_it_keeps() {
    let boards = Boards::parse("2  1 0  2 2  2 2 1 1  1 2 2 1").unwrap();
    let picture = Picture::stamps(&boards, Some("1 1 1 1  2 1 1 1  1 1 1 2"));
    let expected = "\
Board 2, 2 x 2, just before press 1
    1   2
  +###+---+
1 #g1 #g1 |
  +---+---+
2 #g2 #g2 |
  +###+---+

Board 2, 2 x 2, at the end
    1   2
  +###+---+
1 # 1*# 2 |
  +---+---+
2 # 1*#g2 |
  +###+---+

A cell shows its last press: g2 is given press 2, and 2 is the answer's.
The heavy outline is press 1.
* keeps its colour, which only one cell may.
Not shown: 1 other board.
";
    assert_eq!(plain(&picture), expected);
}

#[test]
fn a_cube_shows_its_net_before_and_after() {
    let text = plain(&Picture::cube(&Cube::solved(), Some("1 R")));
    let (before, after) = text.split_once("After 1 move\n").unwrap();
    assert!(
        before.contains("| G  G  G | | O  O  O | | B  B  B | | R  R  R |"),
        "{text}"
    );
    assert!(
        after.contains("| G  G  G | | O  O  W*| | B  B  B | | Y* R  R |"),
        "{text}"
    );
}

#[test]
fn a_huge_jigsaw_is_cut_to_the_fault() {
    let (puzzle, mut lines) = planted::<JigsawGenerator, Puzzle>(&[("rows", "64"), ("cols", "64")]);
    assert!(!plain(&Picture::jigsaw(&puzzle, Some(&lines.join("\n")))).contains(['#', '*']));
    lines[64 * 40..].reverse();
    let text = plain(&Picture::jigsaw(&puzzle, Some(&lines.join("\n"))));
    assert!(
        text.contains('#') && text.contains("rows 35 to 44 and columns 1 to 10"),
        "{text}"
    );
}

#[test]
fn a_huge_stamp_board_is_cut_to_the_fault() {
    for side in ["12", "31", "1000"] {
        let (boards, mut lines) = planted::<StampsGenerator, Boards>(&[("n", side)]);
        *lines.last_mut().unwrap() = "1 1 1 1".to_owned();
        let text = plain(&Picture::stamps(&boards, Some(&lines.join("\n"))));
        let board = text
            .split_once("at the end")
            .unwrap()
            .1
            .split("\n\n")
            .next()
            .unwrap();
        assert!(
            board.matches('*').count() >= 2 && board.contains('#'),
            "{text}"
        );
    }
}

#[test]
fn junk_is_never_drawn() {
    let (puzzle, _) = planted::<JigsawGenerator, Puzzle>(&[]);
    let (boards, _) = planted::<StampsGenerator, Boards>(&[("n", "3"), ("boards", "9")]);
    let cube = Cube::parse(CUBE).unwrap();
    for junk in [
        "",
        "<script>",
        "1 \x1b[2J",
        "9 9 -5 2",
        "0 0 0 0",
        "9223372036854775807 1 2 2",
    ]
    .map(Some)
    {
        for picture in [
            Picture::jigsaw(&puzzle, junk),
            Picture::stamps(&boards, junk),
            Picture::cube(&cube, junk),
        ] {
            assert!(!plain(&picture).contains("script") && !picture.svg().contains("script"));
        }
    }
}
