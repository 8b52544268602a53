//! Uniform and scrambled cubes.

use gradebench_checkers::Instance;
use gradebench_checkers::cube::{Cube, Face, MAX_MOVES, Move, Pieces, write_moves};

use crate::params::Reader;
use crate::random::Random;
use crate::{Generator, ParamError, Parameter, Params};

/// Makes cubes in the contest's colours.
#[derive(Debug, Clone)]
pub struct CubeGenerator {
    /// How many turns scramble the cube; without a number it is drawn uniformly.
    scramble: Option<usize>,
}

impl Generator for CubeGenerator {
    const PARAMETERS: &'static [Parameter] = &[Parameter {
        name: "scramble",
        default: Some("0"),
        meaning: "this many quarter turns that do not cancel; 0 draws uniformly from all cubes",
    }];

    fn new(params: &Params) -> Result<Self, ParamError> {
        let turns = Reader::new(Self::PARAMETERS, params)?.number("scramble", 0..=MAX_MOVES)?;
        Ok(Self {
            scramble: (turns > 0).then_some(turns as usize),
        })
    }

    fn generate(&self, seed: u64) -> String {
        let mut random = Random::new(seed);
        let Some(turns) = self.scramble else {
            return uniform_cube(&mut random).to_text();
        };
        let mut cube = Cube::solved();
        for turn in scramble(turns, &mut random) {
            cube.turn(turn);
        }
        cube.to_text()
    }

    fn planted_answer(&self, seed: u64) -> Option<String> {
        let mut moves = scramble(self.scramble?, &mut Random::new(seed));
        moves.reverse();
        for turn in &mut moves {
            turn.clockwise = !turn.clockwise;
        }
        Some(write_moves(&moves))
    }
}

/// Puts the pieces together at random, until the cube can be solved.
///
/// Every assembly whose twists and flips add up is equally likely, and half of
/// them can be solved.
fn uniform_cube(random: &mut Random) -> Cube {
    loop {
        let mut pieces = Pieces::SOLVED;
        random.shuffle(&mut pieces.corners);
        random.shuffle(&mut pieces.edges);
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
    turns[1..].fill_with(|| random.below(ways.into()) as u8);
    turns[0] = (ways - turns[1..].iter().sum::<u8>() % ways) % ways;
}

fn scramble(turns: usize, random: &mut Random) -> Vec<Move> {
    let mut moves = Vec::with_capacity(turns);
    while moves.len() < turns {
        let choice = random.below(12) as usize;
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
