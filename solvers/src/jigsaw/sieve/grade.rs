//! How promising a packed board is at the start of a line.
//!
//! This is the leading term of [`odds`](crate::jigsaw::odds): the product of (untouched seams of
//! one letter)!, in the ring and within it. It is large when rare letters have gone first.
//! A packed board has no tallies, so they are added up from its pieces, a byte of them at a time.

use std::array::from_fn;

use crate::jigsaw::census::Role;
use crate::jigsaw::packed::{Board, Index, Word};
use crate::jigsaw::tiles::{ALPHABET, FRAME, Kind, Tiles};

/// A natural logarithm of 1, while a grade is added up.
const ONE: f64 = 128.0;
/// So many low bits of the sum are no part of the grade.
const FINE_BITS: u32 = 4;
/// A natural logarithm of 1 in the lane of penalties.
const ONE_PENALTY: f64 = 4.0;
/// The penalty for keeping a side piece with equal ends, which the formula lets join itself.
const LOOP: f64 = 0.5;
/// No board that is sieved has so many seams of a letter. If it had, it would only be graded badly.
const MOST_SEAMS: usize = 32;

/// For each letter a count of edges, two to a seam, and in the last lane the penalties.
/// Should there be more letters than lanes, some share one.
type Tally<const LANES: usize> = [u8; LANES];

/// Grades the boards of one fill order.
pub(super) struct Grader<const LANES: usize> {
    /// For each byte of the inner pieces, by its value, their edges.
    inner: Vec<[[Tally<LANES>; 1]; 256]>,
    /// Likewise for the frame pieces: their inward edges, and those along the ring.
    frame: Vec<[[Tally<LANES>; 2]; 256]>,
    /// Within the ring and along it, by letter, a tally of one edge.
    units: [[Tally<LANES>; ALPHABET]; 2],
    /// Within the ring and along it, how many pairs of lanes hold letters.
    pairs: [usize; 2],
    line: usize,
    /// By two counts of edges, the logarithm of the product of their seams' factorials.
    logs: Box<[[i16; 256]; 2 * MOST_SEAMS]>,
}

impl<const LANES: usize> Grader<LANES> {
    pub(super) fn new<W: Word>(tiles: &Tiles, index: &Index<W>) -> Self {
        let (mut units, mut letters) = ([[[0; LANES]; ALPHABET]; 2], [0; 2]);
        let (mut inner, mut frame) = (Vec::new(), Vec::new());
        for kind in &tiles.kinds {
            let mut piece = [[0; LANES]; 2];
            for side in (0..4).filter(|&side| kind.edges[side] != FRAME) {
                let role = Role::of(kind.edges, side);
                let zone = usize::from(matches!(role, Role::Clockwise | Role::Anticlockwise));
                let unit = &mut units[zone][usize::from(kind.edges[side])];
                if *unit == [0; LANES] {
                    unit[letters[zone] % (LANES - 2)] = 1;
                    letters[zone] += 1;
                }
                piece[zone] = sum([piece[zone]], &[*unit])[0];
            }
            // A copy's bit stands for all the copies from it on.
            let copies = (1..=kind.copies).scan([[0; LANES]; 2], |total, copies| {
                piece[0][LANES - 1] = penalty(kind, copies);
                *total = sum(*total, &piece);
                Some(*total)
            });
            let copies = Vec::from_iter(copies).into_iter().rev();
            match kind.frame_edges() {
                0 => inner.extend(copies.map(|[edges, _]| [edges])),
                _ => frame.extend(copies),
            }
        }
        let mut log_factorials = [0.0; MOST_SEAMS];
        for seams in 2..MOST_SEAMS {
            log_factorials[seams] = log_factorials[seams - 1] + (seams as f64).ln();
        }
        let log = log_factorials.map(|log| (ONE * log).round() as i16);
        let mut logs: Box<[[i16; 256]; 2 * MOST_SEAMS]> = bytemuck::zeroed_box();
        for (edges, row) in logs.iter_mut().enumerate() {
            for (other_edges, entry) in row[..2 * MOST_SEAMS].iter_mut().enumerate() {
                *entry = log[edges / 2] + log[other_edges / 2];
            }
        }
        Self {
            inner: by_bytes(&inner),
            frame: by_bytes(&frame),
            units,
            pairs: letters.map(|letters| letters.min(LANES - 2).div_ceil(2)),
            line: index.line as usize,
            logs,
        }
    }

    /// Higher for a board that is likelier to be completed.
    #[inline]
    pub(super) fn grade<W: Word>(&self, board: Board<W>) -> i32 {
        let [inner, frame] = board.pieces();
        let [inward, mut ring] = look_up(&self.frame, frame, [[0; LANES]; 2]);
        let [mut within] = look_up(&self.inner, inner, [inward]);
        // An open seam has taken one of the edges that are left.
        let mut tops = board.tops();
        ring = less(ring, &self.units[1][tops()]);
        for _ in 2..self.line {
            within = less(within, &self.units[0][tops()]);
        }
        ring = less(ring, &self.units[1][tops()]);

        let log = |tally: Tally<LANES>, pairs: usize| -> i32 {
            let logs = self.logs.as_flattened();
            let pairs = tally.as_chunks().0.iter().take(pairs);
            pairs
                .map(|&pair| i32::from(logs[usize::from(u16::from_le_bytes(pair)) % logs.len()]))
                .sum()
        };
        let penalties = i32::from(within[LANES - 1]) * (ONE / ONE_PENALTY) as i32;
        (log(within, self.pairs[0]) + log(ring, self.pairs[1]) - penalties) >> FINE_BITS
    }
}

/// What it costs to keep one more of a kind, when that makes so many `copies`.
fn penalty(kind: &Kind, copies: u16) -> u8 {
    let fewer_ways = f64::from(copies) * 4.0 / kind.distinct_turns() as f64;
    (ONE_PENALTY * (fewer_ways.ln() + LOOP * f64::from(kind.is_loop()))).round() as u8
}

/// For each eight `pieces`, the sum of every subset.
fn by_bytes<const LANES: usize, const N: usize>(
    pieces: &[[Tally<LANES>; N]],
) -> Vec<[[Tally<LANES>; N]; 256]> {
    let table = |eight: &[[Tally<LANES>; N]]| {
        let mut table = [[[0; LANES]; N]; 256];
        for byte in 1..1usize << eight.len() {
            table[byte] = sum(
                table[byte & (byte - 1)],
                &eight[byte.trailing_zeros() as usize],
            );
        }
        table
    };
    pieces.chunks(8).map(table).collect()
}

#[inline(always)]
fn look_up<W: Word, const LANES: usize, const N: usize>(
    tables: &[[[Tally<LANES>; N]; 256]],
    pieces: W,
    start: [Tally<LANES>; N],
) -> [Tally<LANES>; N] {
    let bytes = pieces.into().to_le_bytes().into_iter().take(W::BITS / 8);
    (bytes.zip(tables)).fold(start, |total, (byte, table)| {
        sum(total, &table[usize::from(byte)])
    })
}

#[inline(always)]
fn sum<const LANES: usize, const N: usize>(
    one: [Tally<LANES>; N],
    other: &[Tally<LANES>; N],
) -> [Tally<LANES>; N] {
    from_fn(|zone| from_fn(|lane| one[zone][lane].wrapping_add(other[zone][lane])))
}

#[inline(always)]
fn less<const LANES: usize>(one: Tally<LANES>, other: &Tally<LANES>) -> Tally<LANES> {
    from_fn(|lane| one[lane].saturating_sub(other[lane]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jigsaw::backtrack::Backtracker;
    use crate::jigsaw::census::Census;
    use crate::jigsaw::meter::Meter;
    use crate::jigsaw::order::{Order, Zone};
    use crate::jigsaw::tests::planted;
    use crate::jigsaw::tiles::{BOTTOM, RIGHT};

    #[test]
    fn a_grade_is_the_formula_on_tallies_kept_seam_by_seam() {
        let puzzle = planted([7, 7, 4], 0);
        let tiles = Tiles::new(&puzzle);
        let mut grades = std::collections::HashSet::new();
        for steps in Order::BOTH_LINES.map(|order| order.steps(tiles.size())) {
            let index = Index::<u64>::new(&tiles, &steps).unwrap();
            let grader = Grader::<16>::new(&tiles, &index);
            let mut prefixes = Backtracker::new(&tiles, &steps[..21], &[]);
            for _ in 0..300 {
                let prefix = prefixes.next(&mut Meter::new(&|| false)).unwrap().unwrap();
                let [ring, spokes, inner] = Census::of(&tiles).seams;
                let mut seams = [from_fn(|letter| spokes[letter] + inner[letter]), ring];
                let mut copies = Vec::from_iter(tiles.kinds.iter().map(|kind| kind.copies));
                for (step, tile) in steps.iter().zip(prefix.iter().map(|&id| tiles.get(id))) {
                    copies[usize::from(tile.kind)] -= 1;
                    for side in [RIGHT, BOTTOM] {
                        let Some(zone) = step.seams[side] else {
                            continue;
                        };
                        let left = &mut seams[usize::from(zone == Zone::Ring)]
                            [usize::from(tile.edges[side])];
                        *left = left.saturating_sub(1);
                    }
                }
                let factors = seams.as_flattened().iter().flat_map(|&count| 1..=count);
                let mut log: f64 = factors.map(|factor| f64::from(factor).ln()).sum();
                for (kind, copies) in tiles.kinds.iter().zip(copies) {
                    log -= (1..=copies)
                        .map(|copies| f64::from(penalty(kind, copies)))
                        .sum::<f64>()
                        / ONE_PENALTY;
                }
                if let Some(board) = index.board(prefix) {
                    let grade = grader.grade(board);
                    assert!(
                        (f64::from(grade << FINE_BITS) / ONE - log).abs() < 0.2,
                        "{grade} {log}"
                    );
                    grades.insert(grade);
                }
            }
        }
        assert!(grades.len() > 10, "{grades:?}");
    }
}
