//! The cube's rules, against known states, scores and counts.

use std::collections::HashSet;

use gradebench_checkers::cube::{Cube, Face, Move, Pieces, read_moves, write_moves};
use gradebench_checkers::{Instance, Verdict};

const SAMPLE: &str = "GWYWYYRWW GGRBORYYY YOWRGOOOB BGRGBBBOO GROWRBBRG RBOYWGWYW";
const SOLVED: &str = "YYYYYYYYY OOOOOOOOO GGGGGGGGG BBBBBBBBB RRRRRRRRR WWWWWWWWW";

fn input(faces: &str) -> String {
    let named = Face::ALL.iter().zip(faces.split(' '));
    named
        .map(|(face, colours)| format!("{} {colours}\n", face.name()))
        .collect()
}

fn cube(faces: &str) -> Cube {
    Cube::parse(&input(faces)).unwrap()
}

fn answer(moves: &str) -> String {
    format!("{} {moves}", moves.split_whitespace().count())
}

fn turned(mut cube: Cube, moves: &str) -> Cube {
    for turn in read_moves(&answer(moves)).unwrap() {
        cube.turn(turn);
    }
    cube
}

#[test]
fn known_states_and_scores() {
    for (start, moves, end, score) in [
        (SAMPLE, "", SAMPLE, 21.0),
        (
            SAMPLE,
            "B B",
            "WYWWYYRWW GGRBORYYY OOWBGOROB BGOGBRBOY GRBBRWORG RBOYWGYWG",
            20.0,
        ),
        (
            SOLVED,
            "R",
            "YYOYYOYYO OOWOOWOOW GGGGGGGGG BBBBBBBBB YRRYRRYRR WWRWWRWWR",
            50.0,
        ),
        (
            SOLVED,
            "R U Fi L D Bi",
            "YGGRYYGBB YWWYOOOOO RGORGOGRW RRRWBYYOY WWBGRBGYW BBBWWGOBR",
            21.0,
        ),
    ] {
        assert_eq!(turned(cube(start), moves), cube(end));
        let judgement = cube(start).check(&answer(moves));
        assert_eq!(
            (judgement.verdict, judgement.score),
            (Verdict::Partial, Some(score))
        );
        let count = moves.split_whitespace().count().to_string();
        assert_eq!(judgement.measures, [("moves".into(), count)]);
        assert_eq!(Cube::from_pieces(&cube(end).pieces().unwrap()), cube(end));
    }
}

#[test]
fn only_a_solved_cube_earns_the_bonus_for_brevity() {
    let one_away = turned(Cube::solved(), "R");
    for (cube, moves, score) in [
        (&Cube::solved(), "", 290.0),
        (&one_away, "Ri", 290.0),
        (&one_away, "R R R", 90.0 + 200.0 / 3.0),
    ] {
        let judgement = cube.check(&answer(moves));
        assert_eq!(
            (judgement.verdict, judgement.score),
            (Verdict::Accepted, Some(score))
        );
    }
    assert_eq!(
        one_away.check("0").message,
        "not solved after 0 moves; stickers of one colour, out of 9: UP 6, FRONT 6, BACK 6, DOWN 6"
    );
}

#[test]
fn cubes_by_distance_match_the_published_counts() {
    let mut seen = HashSet::from([Cube::solved()]);
    let mut frontier = vec![Cube::solved()];
    for count in [12, 114, 1068, 10_011, 93_840, 878_880] {
        for cube in std::mem::take(&mut frontier) {
            for (face, clockwise) in Face::ALL
                .into_iter()
                .flat_map(|face| [(face, true), (face, false)])
            {
                let mut next = cube.clone();
                next.turn(Move { face, clockwise });
                if seen.insert(next.clone()) {
                    frontier.push(next);
                }
            }
        }
        assert_eq!(frontier.len(), count);
    }
}

#[test]
fn pieces_follow_kociembas_conventions() {
    let front = Pieces {
        corners: [1, 5, 2, 3, 0, 4, 6, 7],
        twists: [1, 2, 0, 0, 2, 1, 0, 0],
        edges: [0, 9, 2, 3, 4, 8, 6, 7, 1, 5, 10, 11],
        flips: [0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0],
    };
    assert_eq!(turned(Cube::solved(), "F").pieces(), Ok(front));
    let superflip = Pieces {
        flips: [1; 12],
        ..Pieces::SOLVED
    };
    let in_24_turns = "Ri U U B Li F Ui B D F U Di L D D Fi R Bi D Fi Ui Bi U Di";
    assert_eq!(turned(Cube::solved(), in_24_turns).pieces(), Ok(superflip));
}

#[test]
fn typed_cubes_read_like_clean_ones() {
    let clean = cube(SAMPLE).to_text();
    assert_eq!(clean, input(SAMPLE).replace(' ', "\n"));
    let sixty_lines = clean.lines().map(|line| match line.len() {
        9 => line.chars().flat_map(|colour| [colour, '\n']).collect(),
        _ => format!("{line}\n"),
    });
    assert_eq!(
        Cube::parse(&sixty_lines.collect::<String>()),
        Ok(cube(SAMPLE))
    );
    let reversed: Vec<_> = input(SAMPLE).lines().rev().map(str::to_lowercase).collect();
    for text in [reversed.join("\r\n"), clean.replace('\n', " "), clean] {
        assert_eq!(Cube::parse(&text), Ok(cube(SAMPLE)));
    }
}

#[test]
fn any_colour_scheme_is_solvable_but_not_the_contests() {
    let recoloured = cube(&SAMPLE.replace('Y', "p").replace('G', "Y").replace('B', "G"));
    assert_eq!(recoloured.face(Face::Up)[4], 'P');
    assert_eq!(recoloured.pieces(), cube(SAMPLE).pieces());
    assert_eq!(cube(SAMPLE).within_contest_bounds(), Ok(()));
    assert_eq!(
        recoloured.within_contest_bounds().unwrap_err().0,
        "the centre of UP is P, and in the contest it is Y"
    );
}

#[test]
fn malformed_cubes_name_the_line_and_the_cause() {
    for (from, to, message) in [
        (
            "GWYWYYRWW",
            "GWYWY",
            "line 2: expected 4 more colour letters for UP, found `FRONT`",
        ),
        (
            "GWYWYYRWW",
            "GWYWYYRW 1",
            "line 1: expected 1 more colour letter for UP, found `1`",
        ),
        (
            "GWYWYYRWW",
            "GWYWYYRWWW",
            "line 1: expected 9 more colour letters for UP, found `GWYWYYRWWW`",
        ),
        (
            "BACK",
            "UP",
            "line 5: expected the name of a face not yet given (BACK, DOWN), found `UP`",
        ),
        (
            "RBOYWGWYW",
            "RBOYWGWYW W",
            "line 6: expected the end of the text, found `W`",
        ),
    ] {
        let error = Cube::parse(&input(SAMPLE).replace(from, to)).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn malformed_answers_say_what_to_write() {
    for (output, part) in [
        ("1 R'", "(write `Ri`), found `R'`"),
        ("1 R2", "write `R R`"),
        ("1 r", "write `R`"),
        ("1 é", "one of U Ui"),
        ("2 R", "move 2 of 2, found the end"),
        ("1 R R", "the count is 1"),
        ("R U", "the number of moves"),
        ("", "the number of moves"),
        ("1000001", "from 0 to 1000000"),
    ] {
        let judgement = Cube::solved().check(output);
        assert_eq!(
            (judgement.verdict, judgement.score),
            (Verdict::PresentationError, None)
        );
        assert!(judgement.message.contains(part), "{}", judgement.message);
    }
}

#[test]
fn a_million_moves_are_allowed() {
    let moves = vec![
        Move {
            face: Face::Up,
            clockwise: false
        };
        1_000_000
    ];
    assert_eq!(
        Cube::solved().check(&write_moves(&moves)).score,
        Some(90.0002)
    );
}

#[test]
fn impossible_stickers_name_their_cause() {
    for (up, front, cause) in [
        (
            "YYYYYYYYO",
            "OOOOOOOOO",
            "each colour needs 9 stickers, but O has 10, Y has 8",
        ),
        (
            "YYYYOYYYY",
            "YOOOOOOOO",
            "the centres of UP and FRONT are both O",
        ),
        (
            "YYYYYYYYO",
            "OOYOOOOOO",
            "the corner at UP-RIGHT-FRONT shows OBY: no such corner exists with these centres",
        ),
        (
            "YYYYYYYOY",
            "OOOOOOOYO",
            "the edge at UP-FRONT shows OO: no such edge exists with these centres",
        ),
    ] {
        let cube = cube(&format!("{up} {front} {}", &SOLVED[20..]));
        assert_eq!(cube.pieces().unwrap_err().0, cause);
    }
}

#[test]
fn impossible_pieces_name_their_cause() {
    let cause = |damage: fn(&mut Pieces)| {
        let mut pieces = Pieces::SOLVED;
        damage(&mut pieces);
        Cube::from_pieces(&pieces).pieces().unwrap_err().0
    };
    assert!(cause(|pieces| pieces.twists[3] = 1).contains("twisted clockwise"));
    assert!(cause(|pieces| pieces.twists[3] = 2).contains("twisted anticlockwise"));
    assert!(cause(|pieces| pieces.flips[3] = 1).contains("an edge is flipped"));
    assert!(cause(|pieces| pieces.edges.swap(0, 5)).contains("two pieces are swapped"));
    assert!(cause(|pieces| pieces.corners.swap(0, 5)).contains("two pieces are swapped"));
    assert!(cause(|pieces| pieces.corners[0] = 200).contains("? has 3"));
    assert!(cause(|pieces| pieces.flips[0] = 2).contains("? has 2"));
    assert_eq!(
        cause(|pieces| (pieces.edges[1], pieces.edges[4]) = (0, 5)),
        "the edge YB occurs twice, at UP-RIGHT and at UP-FRONT"
    );
}
