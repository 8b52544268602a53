//! A cube as its twenty moving pieces.

/// Which piece sits in each place, and how it is turned, by Kociemba's conventions.
///
/// Corners are numbered URF, UFL, ULB, UBR, DFR, DLF, DBL, DRB, and edges UR,
/// UF, UL, UB, DR, DF, DL, DB, FR, FL, BL, BR. A piece's twist or flip says on
/// which face of its place's name the first face of its own name lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pieces {
    /// The corner in each corner place.
    pub corners: [u8; 8],
    /// Its twist: 0, 1 or 2.
    pub twists: [u8; 8],
    /// The edge in each edge place.
    pub edges: [u8; 12],
    /// Its flip: 0 or 1.
    pub flips: [u8; 12],
}

impl Pieces {
    /// The solved cube.
    pub const SOLVED: Self = Self {
        corners: [0, 1, 2, 3, 4, 5, 6, 7],
        twists: [0; 8],
        edges: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
        flips: [0; 12],
    };
}
