//! Building a table of bounds: breadth-first search, sixteen entries at a time.
//!
//! A *plane* has a bit for each entry, set if it is within some distance. A row
//! of the next plane is the union of twelve rows of this one, one for each turn.
//! The sixteen flips of a placement stay together under turns and symmetries,
//! so they move as one 16-bit block.

use super::Tier;
use super::coordinates::{Corners, SliceEdges};
use crate::Control;
use crate::cube::group::{Cubies, Portable, SYMMETRIES, Turns};
use crate::cube::job::Job;
use crate::cube::store::{TableError, zeroed};

type Row = [u16; SliceEdges::PLACEMENTS];

/// Where a neighbour's block goes, in the row being made.
#[derive(Clone, Copy, Default)]
struct Destination {
    placement: u16,
    /// The flips that the turn and the symmetry add.
    flips: u16,
}

/// How blocks move, under each turn and symmetry.
struct Steps {
    /// By symmetry and turn, then by the neighbour's placement.
    destinations: Vec<Vec<Destination>>,
    /// By symmetry and added flips: what each value of a block's low and high byte becomes.
    shuffles: Vec<[[[u16; 256]; 2]; 16]>,
}

impl Steps {
    fn new() -> Self {
        let inverses = SliceEdges::unflipped_inverses();
        let (mut destinations, mut shuffles) = (Vec::new(), Vec::new());
        for symmetry in &SYMMETRIES[0] {
            let image = |inverse| SliceEdges::of_inverse(symmetry.rotate(Portable, inverse));
            for turn in Turns::ALL {
                let mut row = vec![Destination::default(); SliceEdges::PLACEMENTS];
                for (placement, &inverse) in (0..).zip(&inverses) {
                    let neighbour = image(turn.inverse().cube().then(inverse));
                    row[neighbour.placement()] = Destination {
                        placement,
                        flips: neighbour.flips() as u16,
                    };
                }
                destinations.push(row);
            }
            let relabelled: [usize; 16] = std::array::from_fn(|flips| {
                let mut inverse = Cubies::SOLVED;
                (0..4).for_each(|edge| inverse.0[8 + edge] |= (flips as u8 >> edge & 1) << 4);
                image(inverse).flips()
            });
            let shuffle = |added: usize, block: usize| {
                (0..16).fold(0, |shuffled, flips| {
                    shuffled | (block >> (relabelled[flips] ^ added) & 1) << flips
                }) as u16
            };
            shuffles.push(std::array::from_fn(|added| {
                [0, 8].map(|shift| std::array::from_fn(|byte| shuffle(added, byte << shift)))
            }));
        }
        Self {
            destinations,
            shuffles,
        }
    }

    /// Writes into `row` what is within one turn of `plane`, for the class `class`.
    fn spread(&self, corners: &Corners, plane: &[Row], class: usize, row: &mut Row) {
        *row = plane[class];
        for turn in Turns::ALL {
            let neighbour =
                corners.member(corners.classes.representatives[class].then(turn.cube()));
            let destinations = &self.destinations[neighbour.symmetry() * 12 + turn.index()];
            let shuffles = &self.shuffles[neighbour.symmetry()];
            let (blocks, _) = plane[neighbour.class()].as_chunks::<8>();
            for (blocks, destinations) in blocks.iter().zip(destinations.as_chunks::<8>().0) {
                if *blocks == [0; 8] {
                    continue;
                }
                for (block, destination) in blocks.iter().zip(destinations) {
                    let [from_low, from_high] = &shuffles[usize::from(destination.flips) % 16];
                    row[usize::from(destination.placement)] |=
                        from_low[usize::from(block % 256)] | from_high[usize::from(block / 256)];
                }
            }
        }
    }
}

/// Adds one to each entry whose bit is not set in a plane.
struct Counter {
    entries_per_byte: usize,
    /// What to add to a byte, by the bits of its entries.
    increments: [u8; 256],
}

impl Counter {
    fn new(tier: &Tier) -> Self {
        let entries_per_byte = tier.entries_per_byte();
        let increment = |bits: usize| {
            let unset = (0..entries_per_byte as u32).filter(|entry| bits >> entry & 1 == 0);
            unset.map(|entry| tier.radix().pow(entry)).sum::<usize>() as u8
        };
        Self {
            entries_per_byte,
            increments: std::array::from_fn(increment),
        }
    }

    fn add(&self, row: &Row, entries: &mut [u8]) {
        let width = self.entries_per_byte;
        for (blocks, bytes) in row.chunks_exact(width).zip(entries.as_chunks_mut::<16>().0) {
            let mut bits = blocks
                .iter()
                .rev()
                .fold(0u128, |bits, &block| bits << 16 | u128::from(block));
            for half in bytes.as_chunks_mut::<8>().0 {
                for (index, byte) in half.iter_mut().enumerate() {
                    *byte += self.increments[usize::from((bits as u64 >> (index * width)) as u8)];
                }
                bits >>= 8 * width;
            }
        }
    }
}

/// Writes a tier's table into a zeroed `body`.
pub fn fill(
    tier: &Tier,
    corners: &Corners,
    body: &mut [u8],
    control: &Control<'_>,
) -> Result<(), TableError> {
    let task = format!("building the cube's table for {}", tier.spec().purpose);
    let job = Job::new(control, &task, (tier.ceiling - 1) * tier.rows);
    let (steps, counter) = (Steps::new(), Counter::new(tier));

    let mut plane = zeroed(tier.plane_bytes())?;
    let solved = SliceEdges::of_inverse(Cubies::SOLVED);
    rows_mut(&mut plane)[corners.member(Cubies::SOLVED).class()][solved.placement()] =
        1 << solved.flips();

    let mut next = zeroed(tier.plane_bytes())?;
    for distance in 0..tier.ceiling - 2 {
        let rows = rows(&plane);
        let outputs = rows_mut(&mut next)
            .iter_mut()
            .zip(body.chunks_mut(tier.row_bytes()));
        job.for_each(outputs.enumerate(), |(class, (row, entries))| {
            steps.spread(corners, rows, class, row);
            if distance >= tier.floor {
                counter.add(&rows[class], entries);
            }
        })?;
        std::mem::swap(&mut plane, &mut next);
    }
    drop(next);

    // The last plane is counted row by row, and never stored.
    let rows = rows(&plane);
    Ok(job.for_each(
        body.chunks_mut(tier.row_bytes()).enumerate(),
        |(class, entries)| {
            let mut row = [0; SliceEdges::PLACEMENTS];
            steps.spread(corners, rows, class, &mut row);
            counter.add(&rows[class], entries);
            counter.add(&row, entries);
        },
    )?)
}

fn rows(plane: &[u8]) -> &[Row] {
    bytemuck::cast_slice::<u8, u16>(plane).as_chunks().0
}

fn rows_mut(plane: &mut [u8]) -> &mut [Row] {
    bytemuck::cast_slice_mut::<u8, u16>(plane).as_chunks_mut().0
}
