//! Counts assemblies without meeting each one.
//!
//! Boards that leave the same pieces and the same open letters have the same
//! completions, so one entry with a weight stands for them all. With few letters
//! or short lines that counts far more assemblies than could be listed.

use std::collections::HashMap;

use super::meter::{Meter, Stopped};
use super::order::{Order, slot_count};
use super::tiles::{BOTTOM, FRAME, LEFT, Letter, RIGHT, TOP, Tiles};

/// How many bytes the boards of one step may take.
const MEMORY: usize = 6 << 20;
/// What a board takes beside its numbers.
const OVERHEAD: usize = 80;
/// The work of copying and hashing a board.
const WORK_PER_BOARD: u64 = 8;

/// The number of assemblies, saturating; nothing if the boards of some step do not fit in memory.
pub(super) fn count(tiles: &Tiles, meter: &mut Meter) -> Result<Option<u128>, Stopped> {
    let steps = Order::LINES.steps(tiles.size());
    // A board is the letters in its slots, and then the copies left of each kind.
    let slots = slot_count(&steps);
    let mut empty_board = vec![u16::from(FRAME); slots];
    empty_board.extend(tiles.kinds.iter().map(|kind| kind.copies));
    let most_boards = MEMORY / (size_of_val(&empty_board[..]) + OVERHEAD);

    let mut boards = HashMap::from([(empty_board, 1u128)]);
    for step in &steps {
        let mut next = HashMap::new();
        for (mut board, ways) in boards {
            let [top, left] =
                [TOP, LEFT].map(|side| std::mem::take(&mut board[step.slot(side)]) as Letter);
            for tile in tiles
                .shelf(step)
                .fitting(top, left)
                .map(|tile| tiles.get(tile))
            {
                let copies = slots + usize::from(tile.kind);
                if board[copies] == 0 {
                    continue;
                }
                meter.tick(WORK_PER_BOARD)?;
                let mut child = board.clone();
                child[copies] -= 1;
                for side in [RIGHT, BOTTOM] {
                    child[step.slot(side)] = tile.edges[side].into();
                }
                let total: &mut u128 = next.entry(child).or_default();
                *total = total.saturating_add(ways);
            }
            if next.len() > most_boards {
                return Ok(None);
            }
        }
        boards = next;
    }
    // A full board has nothing left and nothing open, so there is at most one.
    Ok(Some(boards.into_values().sum()))
}
