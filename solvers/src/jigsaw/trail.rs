//! The ancestry of a beam's boards, from which an answer is read back.

use super::tiles::TileId;

/// How many steps pass between two prunings.
const PRUNING_PERIOD: usize = 4;

/// How a board came from one of the step before.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    pub(super) parent: u32,
    pub(super) tile: TileId,
}

/// The links of each step. Lines of descent die out quickly, and only the living are kept.
#[derive(Default)]
pub(super) struct Trail(Vec<Vec<Link>>);

impl Trail {
    pub(super) fn push(&mut self, links: Vec<Link>) {
        self.0.push(links);
        if self.0.len().is_multiple_of(PRUNING_PERIOD) {
            self.prune();
        }
    }

    /// The tiles that led to the first board of the last step.
    pub(super) fn retrace(&self) -> Vec<TileId> {
        let mut path = vec![0; self.0.len()];
        let mut board = 0;
        for (tile, links) in path.iter_mut().zip(&self.0).rev() {
            Link {
                parent: board,
                tile: *tile,
            } = links[board as usize];
        }
        path
    }

    /// Relies on the links of a step being in the order of their parents.
    fn prune(&mut self) {
        for step in (1..self.0.len()).rev() {
            let is_old = step + PRUNING_PERIOD < self.0.len();
            let (earlier, later) = self.0.split_at_mut(step);
            let parents = &mut earlier[step - 1];
            let (mut living, mut previous) = (0, u32::MAX);
            for link in &mut later[0] {
                living += usize::from(link.parent != previous);
                previous = link.parent;
                parents[living - 1] = parents[previous as usize];
                link.parent = living as u32 - 1;
            }
            if is_old && living == parents.len() {
                return;
            }
            // Shrinking in place would leave holes just too small for the next step's links.
            *parents = parents[..living].to_vec();
        }
    }
}
