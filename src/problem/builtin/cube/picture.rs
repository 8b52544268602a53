//! The cube's net, before and after the moves.

use gradebench_checkers::cube::{Cube, Face, read_moves};

use crate::picture::{Block, Colour, Heading, Picture, Section, Tile, UNREADABLE};
use crate::plain::counted;

const NET: [&[Option<Face>]; 3] = [
    &[None, Some(Face::Up)],
    &[
        Some(Face::Left),
        Some(Face::Front),
        Some(Face::Right),
        Some(Face::Back),
    ],
    &[None, Some(Face::Down)],
];

impl Picture {
    pub(in crate::problem::builtin) fn cube(cube: &Cube, output: Option<&str>) -> Self {
        let mut picture = Self::default();
        picture
            .sections
            .push(net("The cube as given".to_owned(), cube, false));
        match output.map(read_moves) {
            None => {}
            Some(Err(_)) => picture.notes.push(UNREADABLE.to_owned()),
            Some(Ok(moves)) => {
                let mut cube = cube.clone();
                moves.iter().for_each(|&turn| cube.turn(turn));
                let title = format!("After {}", counted(moves.len() as u64, "move"));
                picture.sections.push(net(title, &cube, true));
                if Face::ALL
                    .iter()
                    .map(|&face| cube.face(face))
                    .any(|colours| colours != [colours[4]; 9])
                {
                    picture
                        .notes
                        .push("* differs from its face's centre.".to_owned());
                }
            }
        }
        picture
    }
}

fn net(title: String, cube: &Cube, flag_strays: bool) -> Section {
    let block = |face: Face| {
        let letters = cube.face(face);
        let tile = |&letter: &char| Tile {
            label: letter.to_string(),
            fill: Some(colour(letter)),
            flagged: flag_strays && letter != letters[4],
            ..Tile::default()
        };
        Block {
            heading: Heading::Name(face.name()),
            tiles: letters
                .chunks(3)
                .map(|row| row.iter().map(tile).collect())
                .collect(),
        }
    };
    let blocks = NET.map(|row| row.iter().map(|face| face.map(block)).collect());
    Section {
        title,
        blocks: blocks.into(),
    }
}

fn colour(letter: char) -> Colour {
    match letter {
        'Y' => Colour([255, 235, 70]),
        'O' => Colour([255, 170, 60]),
        'G' => Colour([95, 215, 110]),
        'B' => Colour([110, 170, 255]),
        'R' => Colour([255, 105, 105]),
        'W' => Colour([255, 255, 255]),
        other => Colour::numbered(other as usize),
    }
}
