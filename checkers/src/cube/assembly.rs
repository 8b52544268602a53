//! From stickers to pieces and back, and why a cube cannot be solved.

use super::Face::{self, Back, Down, Front, Left, Right, Up};
use super::geometry::stickers_between;
use super::{CONTEST_COLOURS, Cube, Pieces};
use crate::Impossible;

/// The sticker of a piece that does not exist.
const NO_COLOUR: u8 = b'?';

/// The corners or the edges. A piece has the number of the place where it belongs.
struct Kind<const COUNT: usize, const SIDES: usize> {
    name: &'static str,
    places: [[Face; SIDES]; COUNT],
}

const CORNERS: Kind<8, 3> = Kind {
    name: "corner",
    places: [
        [Up, Right, Front],
        [Up, Front, Left],
        [Up, Left, Back],
        [Up, Back, Right],
        [Down, Front, Right],
        [Down, Left, Front],
        [Down, Back, Left],
        [Down, Right, Back],
    ],
};

const EDGES: Kind<12, 2> = Kind {
    name: "edge",
    places: [
        [Up, Right],
        [Up, Front],
        [Up, Left],
        [Up, Back],
        [Down, Right],
        [Down, Front],
        [Down, Left],
        [Down, Back],
        [Front, Right],
        [Front, Left],
        [Back, Left],
        [Back, Right],
    ],
};

impl<const COUNT: usize, const SIDES: usize> Kind<COUNT, SIDES> {
    /// What `piece` shows on the faces of a place when it is turned by `turn`.
    fn colours(&self, centres: [u8; 6], piece: u8, turn: u8) -> Option<[u8; SIDES]> {
        let faces = self.places.get(usize::from(piece))?;
        let mut colours = faces.map(|face| centres[face as usize]);
        (usize::from(turn) < SIDES).then(|| {
            colours.rotate_right(turn.into());
            colours
        })
    }

    fn paint(&self, cube: &mut Cube, pieces: [u8; COUNT], turns: [u8; COUNT]) {
        for (place, faces) in self.places.into_iter().enumerate() {
            let colours = self
                .colours(CONTEST_COLOURS, pieces[place], turns[place])
                .unwrap_or([NO_COLOUR; SIDES]);
            for (sticker, colour) in stickers_between(faces).into_iter().zip(colours) {
                cube.stickers.as_flattened_mut()[sticker] = colour;
            }
        }
    }

    /// The piece in each place, and how it is turned.
    fn identify(&self, cube: &Cube) -> Result<([u8; COUNT], [u8; COUNT]), Impossible> {
        let (mut pieces, mut turns) = ([0; COUNT], [0; COUNT]);
        let (kind, centres) = (self.name, cube.centres());
        let place_name = |place: usize| self.places[place].map(Face::name).join("-");
        for (place, faces) in self.places.into_iter().enumerate() {
            let shown =
                stickers_between(faces).map(|sticker| cube.stickers.as_flattened()[sticker]);
            let letters = shown.escape_ascii();
            (pieces[place], turns[place]) = (0..COUNT as u8)
                .flat_map(|piece| (0..SIDES as u8).map(move |turn| (piece, turn)))
                .find(|&(piece, turn)| self.colours(centres, piece, turn) == Some(shown))
                .ok_or_else(|| {
                    Impossible(format!(
                        "the {kind} at {} shows {letters}: no such {kind} exists with these centres",
                        place_name(place)
                    ))
                })?;
            if let Some(twin) = pieces[..place]
                .iter()
                .position(|&piece| piece == pieces[place])
            {
                return Err(Impossible(format!(
                    "the {kind} {letters} occurs twice, at {} and at {}",
                    place_name(twin),
                    place_name(place)
                )));
            }
        }
        Ok((pieces, turns))
    }
}

impl Cube {
    /// The cube with these pieces, in the contest's colours.
    ///
    /// A piece, twist or flip that is out of range gets `?` for its stickers.
    pub fn from_pieces(pieces: &Pieces) -> Self {
        let mut cube = Self::solved();
        CORNERS.paint(&mut cube, pieces.corners, pieces.twists);
        EDGES.paint(&mut cube, pieces.edges, pieces.flips);
        cube
    }

    /// The cube's pieces, or why no moves can solve it. The centres say which colour is which face.
    pub fn pieces(&self) -> Result<Pieces, Impossible> {
        self.check_centres()?;
        self.check_colour_counts()?;
        let (corners, twists) = CORNERS.identify(self)?;
        let (edges, flips) = EDGES.identify(self)?;

        // No turn changes these three, so they cannot tell which piece is at fault.
        let mut faults = Vec::new();
        match twists.iter().sum::<u8>() % 3 {
            0 => {}
            1 => faults.push("a corner is twisted clockwise"),
            _ => faults.push("a corner is twisted anticlockwise"),
        }
        if flips.iter().sum::<u8>() % 2 != 0 {
            faults.push("an edge is flipped");
        }
        if is_odd(&corners) != is_odd(&edges) {
            faults.push("two pieces are swapped");
        }
        if !faults.is_empty() {
            let faults = faults.join(" and ");
            return Err(Impossible(format!("{faults}, which no moves can undo")));
        }
        Ok(Pieces {
            corners,
            twists,
            edges,
            flips,
        })
    }

    fn check_centres(&self) -> Result<(), Impossible> {
        let centres = self.centres();
        for (face, centre) in centres.iter().enumerate() {
            if let Some(twin) = centres[..face].iter().position(|other| other == centre) {
                return Err(Impossible(format!(
                    "the centres of {} and {} are both {}",
                    Face::ALL[twin].name(),
                    Face::ALL[face].name(),
                    char::from(*centre)
                )));
            }
        }
        Ok(())
    }

    fn check_colour_counts(&self) -> Result<(), Impossible> {
        let mut counts = [0; 256];
        for &colour in self.stickers.as_flattened() {
            counts[usize::from(colour)] += 1;
        }
        let wrong: Vec<String> = (0..=u8::MAX)
            .zip(counts)
            .filter(|&(_, count)| count != 0 && count != 9)
            .map(|(colour, count)| format!("{} has {count}", char::from(colour)))
            .collect();
        if wrong.is_empty() {
            return Ok(());
        }
        let wrong = wrong.join(", ");
        Err(Impossible(format!(
            "each colour needs 9 stickers, but {wrong}"
        )))
    }
}

fn is_odd(permutation: &[u8]) -> bool {
    let inversions = |(index, piece)| {
        permutation[..index]
            .iter()
            .filter(|&other| other > piece)
            .count()
    };
    permutation
        .iter()
        .enumerate()
        .map(inversions)
        .sum::<usize>()
        % 2
        == 1
}
