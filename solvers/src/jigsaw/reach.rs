//! Which boards are too hard, from their pieces or from the generator's parameters.
//!
//! The estimate is Brendan Owen's: the boards at each depth of a search number
//! the ways to pick their pieces times the chance that their seams all match.

use std::array::from_fn;

use gradebench_checkers::jigsaw::{MAX_SIDE, Puzzle};

use super::census::{ByLetter, Census, log_orders};
use super::odds::scramble;
use super::order::{Order, Pattern, Size, Step, Zone};
use super::tiles::{ALPHABET, LEFT, TOP, Tiles};

/// No board with so few cells is slow.
const ALWAYS_SOLVED: usize = 49;
/// What no known solver does in reasonable time.
const REACH: Budget = Budget {
    log_placements: 32.0,
    beam_gain: 0.08,
    most_beam_gain: 22.0,
    size_toll: 0.0,
};
/// What ours does in about a second, fitted to the benchmark's shares of solved boards.
const SECOND: Budget = Budget {
    log_placements: 19.5,
    beam_gain: 0.15,
    most_beam_gain: 13.0,
    size_toll: 2.0,
};
/// How many draws of the letters are averaged.
const DRAWS: u32 = 8;

struct Budget {
    /// The logarithm of the placements for each solution.
    log_placements: f64,
    /// What a beam adds to that: a share of the solutions' own logarithm, up to a limit.
    beam_gain: f64,
    most_beam_gain: f64,
    /// What it loses for each unit of the logarithm of the cells over 100, as placements get slower.
    size_toll: f64,
}

/// How long a board is likely to take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hardness {
    /// [`solve`](super::solve) seldom needs the contest's second.
    Easy,
    /// It often needs more.
    Slow,
    /// No known solver finishes in reasonable time.
    OutOfReach,
}

impl Hardness {
    /// Of one board, by how often its letters and pieces repeat.
    pub fn of(puzzle: &Puzzle) -> Self {
        let (rows, cols) = (puzzle.rows(), puzzle.cols());
        if is_small(rows, cols) || puzzle.count_edges().is_err() {
            return Self::Easy;
        }
        let tiles = Tiles::new(puzzle);
        let [ring, spokes, inner] = Census::of(&tiles).seams;
        let within = chance_equal((0..ALPHABET).map(|letter| spokes[letter] + inner[letter]));
        let equal_pieces = |frame_edges| {
            let kinds = tiles.kinds.iter();
            let kinds = kinds.filter(|kind| kind.frame_edges() == frame_edges);
            chance_equal(kinds.map(|kind| kind.copies))
        };
        Model {
            size: tiles.size(),
            equal_seams: [chance_equal(ring), within, within],
            equal_pieces: from_fn(equal_pieces),
            log_rings: log_orders(&ring),
        }
        .hardness()
    }

    /// Of the typical board that is generated with these parameters.
    pub fn of_generated(rows: usize, cols: usize, letters: usize, frame_letters: usize) -> Self {
        let (rows, cols) = (rows.min(MAX_SIDE), cols.min(MAX_SIDE));
        if is_small(rows, cols) {
            return Self::Easy;
        }
        let ring_letters = if frame_letters > 0 {
            frame_letters
        } else {
            letters
        };
        let spoke_letters = if rows.min(cols) == 2 {
            ring_letters
        } else {
            letters
        };
        let alphabets =
            [ring_letters, spoke_letters, letters].map(|letters| letters.clamp(1, ALPHABET));
        let equal_seams = alphabets.map(|letters| 1.0 / letters as f64);
        let [ring, spoke, inner] = equal_seams;
        Model {
            size: Size { rows, cols },
            equal_seams,
            equal_pieces: [
                (4.0 * inner.powi(4)).min(1.0),
                ring * ring * spoke,
                ring * ring,
            ],
            log_rings: log_rings(2 * (rows + cols - 2) as u32, alphabets[Zone::Ring as usize]),
        }
        .hardness()
    }
}

fn is_small(rows: usize, cols: usize) -> bool {
    rows.min(cols) < 2 || rows * cols <= ALWAYS_SOLVED
}

/// The chance that two of some things are equal, given how many there are of each kind.
fn chance_equal(counts: impl IntoIterator<Item = u16>) -> f64 {
    let pairs = |count: f64| count * (count - 1.0);
    let (mut total, mut equal) = (0.0, 0.0);
    for count in counts.into_iter().map(f64::from) {
        total += count;
        equal += pairs(count);
    }
    equal / pairs(total).max(1.0)
}

/// What the estimate knows of a board.
struct Model {
    size: Size,
    /// By [`Zone`], the chance that two seams have the same letter.
    equal_seams: [f64; 3],
    /// By their frame edges, the chance that two pieces are equal. A search tries only one of them.
    equal_pieces: [f64; 3],
    /// The logarithm of how many orders the ring's letters have.
    log_rings: f64,
}

impl Model {
    fn hardness(&self) -> Hardness {
        let by = |pattern| {
            let order = Order {
                pattern,
                ..Order::LINES
            };
            self.log_boards(&order.steps(self.size))
        };
        let ((lines, solutions), (hooks, _)) = (by(Pattern::Lines), by(Pattern::Hooks));
        let surplus = solutions.max(0.0);
        let cells = (self.size.rows * self.size.cols) as f64;
        let exceeds = |budget: Budget| {
            let gain = (surplus * budget.beam_gain).min(budget.most_beam_gain);
            let toll = budget.size_toll * (cells / 100.0).ln();
            lines.min(hooks) - surplus > budget.log_placements + gain - toll
        };
        if exceeds(REACH) {
            Hardness::OutOfReach
        } else if exceeds(SECOND) {
            Hardness::Slow
        } else {
            Hardness::Easy
        }
    }

    /// The logarithms of how many boards the widest depth has, and the last.
    fn log_boards(&self, steps: &[Step]) -> (f64, f64) {
        let sort = |step: &Step| step.seams.iter().filter(|seam| seam.is_none()).count();
        let mut pieces_left = [0.0f64; 3];
        for step in steps {
            pieces_left[sort(step)] += 1.0;
        }
        let [inner, sides, corners] = pieces_left;
        let (ring, inner_edges) = (sides + corners, (4.0 * inner).max(sides));
        // The share of so many things that are like a given one: itself, and the rest by luck.
        let alike = |things: f64, chance: f64| (1.0 + (things - 1.0) * chance) / things;
        let log_match = |zone: Zone| {
            let rivals = if zone == Zone::Ring {
                ring
            } else {
                inner_edges
            };
            alike(rivals, self.equal_seams[zone as usize]).ln()
        };
        // The ring's letters pair off exactly, which helps its last seams most.
        let closing_bonus = -self.log_rings - ring * log_match(Zone::Ring);

        let (mut unaided, mut ring_seams) = (0.0, 0.0);
        let (mut widest, mut boards) = (0.0f64, 0.0);
        for step in steps {
            let turns = if step.is_inner() { 4.0 } else { 1.0 };
            unaided += (turns / alike(pieces_left[sort(step)], self.equal_pieces[sort(step)])).ln();
            pieces_left[sort(step)] -= 1.0;
            for zone in [step.seams[TOP], step.seams[LEFT]].into_iter().flatten() {
                unaided += log_match(zone);
                ring_seams += f64::from(zone == Zone::Ring);
            }
            boards = unaided + closing_bonus * (ring_seams / ring).powi(4);
            widest = widest.max(boards);
        }
        (widest, boards)
    }
}

/// The logarithm of how many orders the letters of a typical ring have.
fn log_rings(seams: u32, letters: usize) -> f64 {
    let draw = |draw: u32| {
        let mut counts = ByLetter::default();
        for seam in 0..seams {
            counts[(scramble((draw * seams + seam).into()) % letters as u64) as usize] += 1;
        }
        log_orders(&counts)
    };
    (0..DRAWS).map(draw).sum::<f64>() / f64::from(DRAWS)
}
