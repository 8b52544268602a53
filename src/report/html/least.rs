//! The extremes of a stream that is too long to hold.

/// The items with the least keys, at a constant cost for each that is offered.
pub(super) struct Least<Key, Item> {
    room: usize,
    kept: Vec<(Key, Item)>,
    /// No key from here up has a chance.
    bar: Option<Key>,
}

impl<Key: Ord + Copy, Item> Least<Key, Item> {
    /// `room` is at least 1.
    pub(super) fn new(room: usize) -> Self {
        Self {
            room,
            kept: Vec::new(),
            bar: None,
        }
    }

    #[inline]
    pub(super) fn offer(&mut self, key: Key, item: impl FnOnce() -> Item) {
        if self.bar.is_none_or(|bar| key < bar) {
            self.kept.push((key, item()));
            if self.kept.len() >= 2 * self.room {
                self.prune();
            }
        }
    }

    fn prune(&mut self) {
        let (_, first_out, _) = self
            .kept
            .select_nth_unstable_by_key(self.room, |kept| kept.0);
        self.bar = Some(first_out.0);
        self.kept.truncate(self.room);
    }

    /// Least first.
    pub(super) fn sorted(&self) -> impl Iterator<Item = &Item> {
        let mut kept = Vec::from_iter(&self.kept);
        kept.sort_unstable_by_key(|kept| kept.0);
        kept.into_iter().take(self.room).map(|(_, item)| item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_keys_survive_in_any_order() {
        for step in [1, 389, 999] {
            let mut least = Least::new(7);
            (0..1000).for_each(|at| least.offer(at * step % 1000, || at * step % 1000));
            assert!(least.sorted().copied().eq(0..7));
        }
    }
}
