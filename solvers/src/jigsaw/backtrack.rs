//! Plain backtracking: complete, for any size, and with next to nothing to set up.

use std::ops::Range;

use super::meter::{Meter, Stopped};
use super::order::{Step, slot_count};
use super::tiles::{BOTTOM, FRAME, LEFT, Letter, RIGHT, TOP, TileId, Tiles};

/// Lists the ways to fill `steps`.
pub(super) struct Backtracker<'a> {
    tiles: &'a Tiles<'a>,
    steps: &'a [Step],
    copies: Vec<u16>,
    letters: Vec<Letter>,
    path: Vec<TileId>,
    /// The tiles yet to try at each step after the prefix, up to the one being filled.
    untried: Vec<Range<TileId>>,
}

impl<'a> Backtracker<'a> {
    /// Lists only the ways that begin with `prefix`, which must be legal and leave a step to fill.
    pub(super) fn new(tiles: &'a Tiles<'a>, steps: &'a [Step], prefix: &[TileId]) -> Self {
        let copies = tiles.kinds.iter().map(|kind| kind.copies).collect();
        Self::resume(tiles, steps, copies, vec![FRAME; slot_count(steps)], prefix)
    }

    /// As [`Self::new`], where earlier steps have left these `copies` of each kind and `letters` in the slots.
    pub(super) fn resume(
        tiles: &'a Tiles<'a>,
        steps: &'a [Step],
        copies: Vec<u16>,
        letters: Vec<Letter>,
        prefix: &[TileId],
    ) -> Self {
        let mut backtracker = Self {
            tiles,
            steps,
            copies,
            letters,
            path: Vec::with_capacity(steps.len()),
            untried: Vec::with_capacity(steps.len()),
        };
        for &tile in prefix {
            backtracker.place(tile);
        }
        backtracker.untried.push(backtracker.fitting());
        backtracker
    }

    /// The next way, as a tile for each step.
    pub(super) fn next(&mut self, meter: &mut Meter) -> Result<Option<&[TileId]>, Stopped> {
        if self.path.len() == self.steps.len() {
            self.lift();
        }
        while let Some(untried) = self.untried.last_mut() {
            let is_left = |&tile: &TileId| self.copies[usize::from(self.tiles.get(tile).kind)] > 0;
            if let Some(tile) = untried.find(is_left) {
                meter.tick(1)?;
                self.place(tile);
                if self.path.len() == self.steps.len() {
                    return Ok(Some(&self.path));
                }
                self.untried.push(self.fitting());
            } else {
                self.untried.pop();
                self.lift();
            }
        }
        Ok(None)
    }

    /// How many ways are left.
    pub(super) fn count(mut self, meter: &mut Meter) -> Result<u64, Stopped> {
        let mut ways = 0;
        while self.next(meter)?.is_some() {
            ways += 1;
        }
        Ok(ways)
    }

    #[inline]
    fn fitting(&self) -> Range<TileId> {
        let step = &self.steps[self.path.len()];
        self.tiles
            .shelf(step)
            .fitting(self.letters[step.slot(TOP)], self.letters[step.slot(LEFT)])
    }

    #[inline]
    fn place(&mut self, id: TileId) {
        let (step, tile) = (&self.steps[self.path.len()], self.tiles.get(id));
        self.copies[usize::from(tile.kind)] -= 1;
        for side in [RIGHT, BOTTOM] {
            self.letters[step.slot(side)] = tile.edges[side];
        }
        self.path.push(id);
    }

    #[inline]
    fn lift(&mut self) {
        let Some(id) = self.path.pop() else { return };
        let (step, tile) = (&self.steps[self.path.len()], self.tiles.get(id));
        self.copies[usize::from(tile.kind)] += 1;
        for side in [TOP, LEFT] {
            self.letters[step.slot(side)] = tile.edges[side];
        }
    }
}
