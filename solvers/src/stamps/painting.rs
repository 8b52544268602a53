//! The colours that the given presses leave on a board, in O(N² log² N).
//!
//! A rectangle is the union of four blocks whose sides are powers of two. A later
//! press has a greater colour, so painting is taking maxima, in any order: note
//! each block at its first cell, and halve all blocks together down to cells.

use gradebench_checkers::stamps::Board;

use super::Pace;
use crate::Unsolved;

/// Row by row, the number from 1 of the last press over each cell, or 0.
pub(super) fn top_colours(board: Board<'_>, pace: &mut Pace<'_>) -> Result<Vec<u32>, Unsolved> {
    let side = usize::from(board.side);
    let levels = side.ilog2() as usize + 1;
    let mut by_block = vec![Vec::new(); levels * levels];
    for (press, colour) in board.given.iter().zip(1_u32..) {
        by_block[press.height.ilog2() as usize * levels + press.width.ilog2() as usize]
            .push(colour);
    }

    let [mut colours, mut layer, mut spare] = [(); 3].map(|()| vec![0; side * side]);
    for (height_level, by_width) in by_block.chunks(levels).enumerate().rev() {
        let block_height = 1 << height_level;
        halve(&mut colours, block_height * side, &mut spare);
        let Some(widest) = by_width.iter().rposition(|presses| !presses.is_empty()) else {
            continue;
        };
        layer.fill(0);
        for (width_level, presses) in by_width[..=widest].iter().enumerate().rev() {
            pace.advance(side * side / 8 + presses.len())?;
            let block_width = 1 << width_level;
            halve(&mut layer, block_width, &mut spare);
            for &colour in presses {
                let press = board.given[colour as usize - 1];
                let (top, left) = (usize::from(press.top - 1), usize::from(press.left - 1));
                for row in [top, top + usize::from(press.height) - block_height] {
                    for column in [left, left + usize::from(press.width) - block_width] {
                        let cell = &mut layer[row * side + column];
                        *cell = colour.max(*cell);
                    }
                }
            }
        }
        for (cell, &colour) in colours.iter_mut().zip(&layer) {
            *cell = colour.max(*cell);
        }
    }
    Ok(colours)
}

/// Splits every block into itself and a second half that starts `offset` cells later.
fn halve(blocks: &mut Vec<u32>, offset: usize, spare: &mut Vec<u32>) {
    spare.clear();
    spare.extend_from_slice(&blocks[..offset]);
    spare.extend(
        blocks[offset..]
            .iter()
            .zip(&*blocks)
            .map(|(&own, &earlier)| own.max(earlier)),
    );
    std::mem::swap(blocks, spare);
}
