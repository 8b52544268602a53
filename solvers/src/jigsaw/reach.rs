//! Which generated boards are too hard, from their parameters alone.
//!
//! The estimate is Brendan Owen's: the boards at each depth of a search number
//! the ways to pick their pieces times the chance that their seams all match.

use gradebench_checkers::jigsaw::MAX_SIDE;

use super::census::{ByLetter, log_orders};
use super::odds::scramble;
use super::order::{Order, Pattern, Size, Step, Zone};
use super::tiles::{ALPHABET, LEFT, TOP};

/// No board with so few cells is out of reach.
const ALWAYS_SOLVED: usize = 56;
/// What no known solver does in reasonable time.
const REACH: Budget = Budget {
    log_placements: 32.0,
    beam_gain: 0.08,
    most_beam_gain: 22.0,
    size_toll: 0.0,
};
/// What ours does in about a second, fitted to the benchmark's shares of solved boards.
const SECOND: Budget = Budget {
    log_placements: 21.0,
    beam_gain: 0.15,
    most_beam_gain: 12.0,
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

/// Whether boards generated with these parameters lie in the band that no known solver reaches.
///
/// It errs towards silence: boards at the edge of the band, which may take minutes, are not named.
pub fn out_of_reach(rows: usize, cols: usize, letters: usize, frame_letters: usize) -> bool {
    exceeds(&REACH, rows, cols, letters, frame_letters)
}

/// Whether boards generated with these parameters often take [`solve`](super::solve) more than
/// the contest's second. That covers the band that is [`out_of_reach`], and its edges.
pub fn is_slow(rows: usize, cols: usize, letters: usize, frame_letters: usize) -> bool {
    exceeds(&SECOND, rows, cols, letters, frame_letters)
}

fn exceeds(
    budget: &Budget,
    rows: usize,
    cols: usize,
    letters: usize,
    frame_letters: usize,
) -> bool {
    let size = Size {
        rows: rows.min(MAX_SIDE),
        cols: cols.min(MAX_SIDE),
    };
    if rows.min(cols) < 2 || size.rows * size.cols <= ALWAYS_SOLVED {
        return false;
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
    let by = |pattern| {
        log_boards(
            &Order {
                pattern,
                ..Order::LINES
            }
            .steps(size),
            alphabets,
        )
    };
    let ((lines, solutions), (hooks, _)) = (by(Pattern::Lines), by(Pattern::Hooks));
    let surplus = solutions.max(0.0);
    let gain = (surplus * budget.beam_gain).min(budget.most_beam_gain);
    let toll = budget.size_toll * ((size.rows * size.cols) as f64 / 100.0).ln();
    lines.min(hooks) - surplus > budget.log_placements + gain - toll
}

/// The logarithms of how many boards the widest depth has, and the last.
fn log_boards(steps: &[Step], alphabets: [usize; 3]) -> (f64, f64) {
    let sort = |step: &Step| step.seams.iter().filter(|seam| seam.is_none()).count();
    let mut pieces_left = [0.0f64; 3];
    for step in steps {
        pieces_left[sort(step)] += 1.0;
    }
    let [inner, sides, corners] = pieces_left;
    let (ring, inner_edges) = (sides + corners, (4.0 * inner).max(sides));
    // Of an edge's rivals, one is its planted partner and the rest match by luck.
    let log_match = |zone: Zone| {
        let rivals = if zone == Zone::Ring {
            ring
        } else {
            inner_edges
        };
        ((1.0 + (rivals - 1.0) / alphabets[zone as usize] as f64) / rivals).ln()
    };
    // The ring's letters pair off exactly, which helps its last seams most.
    let closing_bonus =
        -log_rings(ring as u32, alphabets[Zone::Ring as usize]) - ring * log_match(Zone::Ring);

    let (mut unaided, mut ring_seams) = (0.0, 0.0);
    let (mut widest, mut boards) = (0.0f64, 0.0);
    for step in steps {
        let turns = if step.is_inner() { 4.0 } else { 1.0 };
        unaided += (turns * pieces_left[sort(step)]).ln();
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
