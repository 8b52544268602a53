//! Uniform, scrambled and patterned cubes.

use gradebench_checkers::Instance;
use gradebench_checkers::cube::{Cube, Face, MAX_MOVES, Move, Pieces, read_moves, write_moves};
use rand::Rng;
use rand::seq::{SliceRandom, index};

use crate::params::Reader;
use crate::random::{Random, below, seeded, shuffle};
use crate::{Generator, ParamError, Parameter, Params};

const CORNERS: usize = 8;
const PIECES: usize = 20;

/// Well-known patterns, with the moves that make them as an answer would give them.
const PATTERNS: [(&str, &str); 6] = [
    ("solved", "0"),
    ("checkerboard", "12  U U D D F F B B L L R R"),
    ("four_spots", "12  F F B B U Di R R L L U Di"),
    ("six_spots", "8  U Di R Li F Bi U Di"),
    (
        "cube_in_cube",
        "18  F L F Ui R U F F L L Ui Li B Di Bi L L U",
    ),
    (
        "superflip",
        "24  Ri U U B Li F Ui B D F U Di L D D Fi R Bi D Fi Ui Bi U Di",
    ),
];

/// Makes cubes in the contest's colours.
#[derive(Debug, Clone)]
pub struct CubeGenerator {
    start: Start,
    /// How many turns scramble the start.
    scramble: usize,
}

/// The cube before it is scrambled.
#[derive(Debug, Clone)]
enum Start {
    Uniform,
    /// At most this many pieces are moved or turned.
    FewPieces(usize),
    /// What these moves make of the solved cube.
    Pattern(Vec<Move>),
}

impl Generator for CubeGenerator {
    const PARAMETERS: &'static [Parameter] = &[
        Parameter {
            name: "scramble",
            default: Some("0"),
            always_recorded: true,
            meaning: "this many quarter turns that do not cancel; 0 draws uniformly from all cubes",
        },
        Parameter {
            name: "pattern",
            default: None,
            always_recorded: false,
            meaning: "if set, start from solved, checkerboard, four_spots, six_spots, cube_in_cube or superflip",
        },
        Parameter {
            name: "pieces",
            default: None,
            always_recorded: false,
            meaning: "if set, start from a cube with at most this many pieces moved or turned, 2 to 20",
        },
    ];

    fn new(params: &Params) -> Result<Self, ParamError> {
        let reader = Reader::new(Self::PARAMETERS, params)?;
        let scramble = reader.number("scramble", 0..=MAX_MOVES)? as usize;
        let pieces = reader.optional_number("pieces", 2..=PIECES as u32)?;
        let start = match (reader.choice("pattern", &PATTERNS)?, pieces) {
            (Some(_), Some(_)) => {
                let message = "give either `pattern` or `pieces`, not both";
                return Err(ParamError::Conflict(message.to_owned()));
            }
            (Some(moves), None) => Start::Pattern(read_moves(moves).expect("patterns are moves")),
            (None, Some(count)) => Start::FewPieces(count as usize),
            (None, None) if scramble == 0 => Start::Uniform,
            (None, None) => Start::Pattern(Vec::new()),
        };
        Ok(Self { start, scramble })
    }

    fn generate(&self, seed: u64) -> String {
        let random = &mut seeded(seed);
        let (mut cube, pattern) = match &self.start {
            Start::Uniform => (uniform_cube(random), &[][..]),
            Start::FewPieces(count) => (few_pieces_moved(*count, random), &[][..]),
            Start::Pattern(moves) => (Cube::solved(), &moves[..]),
        };
        for &turn in pattern.iter().chain(&scramble(self.scramble, random)) {
            cube.turn(turn);
        }
        cube.to_text()
    }

    fn planted_answer(&self, seed: u64) -> Option<String> {
        let Start::Pattern(pattern) = &self.start else {
            return None;
        };
        let mut moves = [&pattern[..], &scramble(self.scramble, &mut seeded(seed))].concat();
        moves.reverse();
        for turn in &mut moves {
            turn.clockwise = !turn.clockwise;
        }
        (moves.len() <= MAX_MOVES as usize).then(|| write_moves(&moves))
    }
}

/// Takes `count` pieces out and puts them back at random, until the cube can be solved but is not.
fn few_pieces_moved(count: usize, random: &mut Random) -> Cube {
    loop {
        let mut pieces = Pieces::SOLVED;
        let mut places = index::sample(random, PIECES, count).into_vec();
        places.sort_unstable();
        let (corners, edges) = places.split_at(places.partition_point(|&place| place < CORNERS));
        let edges: Vec<usize> = edges.iter().map(|place| place - CORNERS).collect();
        for (places, kind, turns, ways) in [
            (corners, &mut pieces.corners[..], &mut pieces.twists[..], 3),
            (&edges, &mut pieces.edges, &mut pieces.flips, 2),
        ] {
            let mut taken = places.to_vec();
            taken.shuffle(random);
            for (&place, piece) in places.iter().zip(taken) {
                (kind[place], turns[place]) = (piece as u8, random.random_range(0..ways));
            }
        }
        let cube = Cube::from_pieces(&pieces);
        if pieces != Pieces::SOLVED && cube.pieces().is_ok() {
            return cube;
        }
    }
}

/// Puts the pieces together at random, until the cube can be solved.
///
/// Every assembly whose twists and flips add up is equally likely, and half of
/// them can be solved.
fn uniform_cube(random: &mut Random) -> Cube {
    loop {
        let mut pieces = Pieces::SOLVED;
        shuffle(&mut pieces.corners, random);
        shuffle(&mut pieces.edges, random);
        orient(&mut pieces.twists, 3, random);
        orient(&mut pieces.flips, 2, random);
        let cube = Cube::from_pieces(&pieces);
        if cube.pieces().is_ok() {
            return cube;
        }
    }
}

/// Turns each piece one of `ways` ways, the first so that the sum is a whole turn.
fn orient(turns: &mut [u8], ways: u8, random: &mut Random) {
    turns[1..].fill_with(|| below(ways.into(), random) as u8);
    turns[0] = (ways - turns[1..].iter().sum::<u8>() % ways) % ways;
}

fn scramble(turns: usize, random: &mut Random) -> Vec<Move> {
    let mut moves = Vec::with_capacity(turns);
    while moves.len() < turns {
        let choice = below(12, random) as usize;
        let next = Move {
            face: Face::ALL[choice / 2],
            clockwise: choice.is_multiple_of(2),
        };
        if !cancels(&moves, next) {
            moves.push(next);
        }
    }
    moves
}

/// Whether `next` undoes a turn or is the third alike, looking past the opposite face.
fn cancels(moves: &[Move], next: Move) -> bool {
    let axis = |turn: &Move| match turn.face {
        Face::Up | Face::Down => 0,
        Face::Front | Face::Back => 1,
        Face::Left | Face::Right => 2,
    };
    let on_axis = moves
        .iter()
        .rev()
        .take_while(|turn| axis(turn) == axis(&next));
    let mut on_face = on_axis.filter(|turn| turn.face == next.face);
    on_face
        .next()
        .is_some_and(|&last| last != next || on_face.next().is_some())
}
