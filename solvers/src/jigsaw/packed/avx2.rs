//! The inner loop for four boards at a time. It leaves the queues just as the portable loop does.

use std::arch::x86_64::*;

use bytemuck::{bytes_of, cast, cast_slice, cast_slice_mut, pod_read_unaligned};

use super::{BATCH, Face, KEYS, LETTER_BITS, Placing, Queue, SECOND_TURN, key, moved_on};

const LANES: usize = 4;

/// For each set of lanes, the permutation of half lanes that brings them to the front.
static PACKINGS: [[u32; 2 * LANES]; 1 << LANES] = {
    let mut packings = [[0; 2 * LANES]; 1 << LANES];
    let mut lanes = 0;
    while lanes < packings.len() {
        let (mut from, mut to) = (0, 0);
        while from < 2 * LANES {
            packings[lanes][to] = from as u32;
            to += lanes >> (from / 2) & 1;
            from += 1;
        }
        lanes += 1;
    }
    packings
};

pub(super) fn is_present() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("popcnt")
}

/// For lines of two cells or more, where a bottom letter is no part of the next key.
#[target_feature(enable = "avx2,bmi1,popcnt")]
pub(super) fn place<const SORT_CHANGES: bool>(
    placing: &Placing<u64>,
    parents: &mut Queue<u64>,
    children: &mut Queue<u64>,
) {
    let batch = parents.len.saturating_sub(BATCH)..parents.len;
    // The tables are read first, a board at a time, since gathers are slow on many processors.
    let (mut faces, mut fitting) = ([0u32; BATCH], [0u64; BATCH]);
    let all_faces = &placing.faces[..KEYS * 64];
    let [options, frontiers, ..] = &parents.fields;
    let boards = options[batch.clone()].iter().zip(&frontiers[batch.clone()]);
    for ((options, &frontier), (face, fitting)) in boards.zip(faces.iter_mut().zip(&mut fitting)) {
        *face = cast(all_faces[key(frontier) * 64 + options.trailing_zeros() as usize % 64]);
        *fitting = placing.fitting_next[key(moved_on(frontier, *face as u8, 0, 0))];
    }

    let all = |word: u8| _mm256_set1_epi64x(word.into());
    let (and, or, xor) = (_mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);
    let has = |words, bit| _mm256_cmpeq_epi64(and(words, all(bit)), all(bit));
    let far_end = all(placing.far_end.trailing_zeros() as u8);
    let (mut kept, mut made) = (batch.start, children.len);
    let (faces, fitting) = (faces.as_chunks::<LANES>().0, fitting.as_chunks::<LANES>().0);
    // Zipped iterators compile to a markedly slower loop.
    for vector in 0..batch.len().min(BATCH).div_ceil(LANES) {
        let place = batch.start + vector * LANES;
        let filled = (1 << (batch.end - place).min(LANES)) - 1;
        let load =
            |field: usize| pod_read_unaligned(cast_slice(&parents.fields[field][place..][..LANES]));
        let (options, frontier, this_sort, other_sort) = (load(0), load(1), load(2), load(3));
        let faces = _mm256_cvtepu32_epi64(cast(faces[vector]));
        let right = and(faces, all(u8::MAX));
        let bottom = and(_mm256_srli_epi64::<8>(faces), all(u8::MAX));
        let (flips, twice) = (
            _mm256_srli_epi64::<16>(faces),
            _mm256_srli_epi64::<24>(faces),
        );
        let piece = and(options, _mm256_sub_epi64(all(0), options));

        let rest = xor(options, _mm256_andnot_si256(has(twice, Face::STAYS), piece));
        let turned = xor(frontier, and(twice, all(SECOND_TURN)));
        kept += store(parents, kept, [rest, turned, this_sort, other_sort], filled);

        let next_copy = and(has(flips, 0b10), _mm256_slli_epi64::<1>(piece));
        let mut sorts = [xor(this_sort, or(piece, next_copy)), other_sort];
        if SORT_CHANGES {
            sorts.swap(0, 1);
        }
        let tops = _mm256_srli_epi64::<{ 2 * LETTER_BITS as i32 }>(frontier);
        let ends = or(right, _mm256_sllv_epi64(bottom, far_end));
        let frontier = or(_mm256_slli_epi64::<{ LETTER_BITS as i32 }>(tops), ends);
        let options = and(sorts[0], cast(fitting[vector]));
        made += store(
            children,
            made,
            [options, frontier, sorts[0], sorts[1]],
            filled,
        );
    }
    (parents.len, children.len) = (kept, made);
}

/// Writes from `place` on the boards in the `filled` lanes that have an option, and says how many.
#[target_feature(enable = "avx2,popcnt")]
#[inline]
fn store(queue: &mut Queue<u64>, place: usize, boards: [__m256i; 4], filled: usize) -> usize {
    let stuck = _mm256_cmpeq_epi64(boards[0], _mm256_setzero_si256());
    let alive = filled & !_mm256_movemask_pd(cast(stuck)) as usize;
    let packing = cast(PACKINGS[alive % PACKINGS.len()]);
    for (field, words) in queue.fields.iter_mut().zip(boards) {
        let packed = _mm256_permutevar8x32_epi32(words, packing);
        cast_slice_mut(&mut field[place % (2 * BATCH)..][..LANES])
            .copy_from_slice(bytes_of(&packed));
    }
    alive.count_ones() as usize
}

#[cfg(test)]
mod tests {
    use super::super::Index;
    use super::*;
    use crate::jigsaw::order::Order;
    use crate::jigsaw::tests::planted;
    use crate::jigsaw::tiles::Tiles;

    #[test]
    fn vectors_leave_the_same_queues() {
        if !is_present() {
            return eprintln!("skipped: this processor has no AVX2");
        }
        // Few letters give equal pieces, and pieces that fit twice.
        let puzzle = planted([6, 6, 3], 0);
        let tiles = Tiles::new(&puzzle);
        let steps = Order::LINES.steps(tiles.size());
        let index = Index::<u64>::new(&tiles, &steps).unwrap();
        let (mut parents, mut children) = (Queue::new(), Queue::new());
        parents.push(index.board(&[]).unwrap());
        let mut placements = 0;
        for depth in 0..steps.len() - 1 {
            while parents.len > 0 && children.len < BATCH {
                let placing = index.placing(depth);
                let mut queues = [&parents, &children, &parents, &children].map(Queue::clone);
                let [from, to, vector_from, vector_to] = &mut queues;
                placing.place::<true>(from, to);
                // SAFETY: the processor has these instructions.
                unsafe { place::<true>(&placing, vector_from, vector_to) };
                assert!(from.take().eq(vector_from.take()) && to.take().eq(vector_to.take()));
                placements += index.advance(depth, &mut parents, &mut children);
            }
            parents = std::mem::replace(&mut children, Queue::new());
        }
        assert!(placements > 2000, "{placements}");
    }
}
