//! What is kept of a stream too long to hold: an even sample, and the worst few.

/// Every value up to [`Sample::MOST`] of them, and an even share of more.
#[derive(Default)]
pub(super) struct Sample {
    count: u64,
    /// How often the share has been halved.
    halvings: u32,
    /// Each value with its lot.
    kept: Vec<(u64, f64)>,
    extremes: Option<(f64, f64)>,
}

/// A sample in order, from the true least value to the true greatest.
pub(super) struct Spread {
    pub(super) count: u64,
    pub(super) values: Vec<f64>,
}

impl Sample {
    pub(super) const MOST: usize = 4096;

    pub(super) fn add(&mut self, value: f64) {
        /// Multiples of the golden ratio spread evenly, and fall in step with no pattern of cases.
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

        let lot = self.count.wrapping_mul(GOLDEN);
        self.count += 1;
        let (least, most) = self.extremes.unwrap_or((value, value));
        self.extremes = Some((least.min(value), most.max(value)));
        if lot.leading_zeros() >= self.halvings {
            self.kept.push((lot, value));
            if self.kept.len() > Self::MOST {
                self.halvings += 1;
                self.kept
                    .retain(|(lot, _)| lot.leading_zeros() >= self.halvings);
            }
        }
    }

    pub(super) fn spread(&self) -> Option<Spread> {
        let (least, most) = self.extremes?;
        let mut values = Vec::from_iter(self.kept.iter().map(|&(_, value)| value));
        values.sort_unstable_by(f64::total_cmp);
        *values.first_mut()? = least;
        *values.last_mut()? = most;
        let count = self.count;
        Some(Spread { count, values })
    }
}

impl Spread {
    /// The least value that `share` of them stay within.
    pub(super) fn quantile(&self, share: f64) -> f64 {
        let rank = (share * self.values.len() as f64).ceil() as usize;
        self.values[rank.saturating_sub(1)]
    }
}

/// The items with the least keys, at a constant cost for each that is offered.
pub(super) struct Least<Key, Item> {
    room: usize,
    kept: Vec<(Key, Item)>,
    /// No key from here up has a chance.
    bar: Option<Key>,
}

impl<Key: Ord + Copy, Item> Least<Key, Item> {
    pub(super) fn new(room: usize) -> Self {
        Self {
            room,
            kept: Vec::new(),
            bar: None,
        }
    }

    pub(super) fn offer(&mut self, key: Key, item: impl FnOnce() -> Item) {
        if self.bar.is_none_or(|bar| key < bar) {
            self.kept.push((key, item()));
            if self.kept.len() > 2 * self.room {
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
    pub(super) fn sorted(&self) -> impl Iterator<Item = &(Key, Item)> {
        let mut kept = Vec::from_iter(&self.kept);
        kept.sort_unstable_by_key(|kept| kept.0);
        kept.into_iter().take(self.room)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spread_of(values: impl Iterator<Item = u32>) -> Spread {
        let mut sample = Sample::default();
        values.for_each(|value| sample.add(value.into()));
        sample.spread().unwrap()
    }

    #[test]
    fn a_short_stream_is_kept_whole() {
        let spread = spread_of([4, 1, 3, 2].into_iter());
        let quartiles = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| spread.quantile(share));
        assert_eq!(quartiles, [1.0, 1.0, 2.0, 3.0, 4.0]);
    }

    #[test]
    fn a_long_stream_is_sampled_evenly_even_if_it_is_periodic() {
        for period in [1_000_000, 1024, 1000] {
            let spread = spread_of((0..1_000_000).map(|at| at % period));
            assert!(spread.values.len() <= Sample::MOST);
            assert_eq!(spread.quantile(1.0), f64::from(period - 1));
            for share in [0.05, 0.25, 0.5, 0.95] {
                assert!((spread.quantile(share) / f64::from(period) - share).abs() < 0.01);
            }
        }
    }

    #[test]
    fn the_least_keys_survive_in_any_order() {
        for step in [1, 389, 999] {
            let mut least = Least::new(7);
            (0..1000).for_each(|at| least.offer(at * step % 1000, || ()));
            assert!(least.sorted().map(|kept| kept.0).eq(0..7));
        }
    }
}
