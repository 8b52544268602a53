//! One fixed share of a run's cases.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Shard `number` of `of`, from 1. Cases are dealt out in turn, like cards, so that
/// every shard has its share of each group.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub(crate) number: u64,
    pub(crate) of: u64,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "write a shard as I/N, such as 2/8, with I from 1 to N and N at most {}",
    Shard::MOST
)]
pub(crate) struct ShardError;

impl Shard {
    pub(crate) const WHOLE: Self = Self { number: 1, of: 1 };
    pub(crate) const MOST: u64 = 10_000;

    /// How many of `cases` are this shard's.
    pub(crate) fn share(self, cases: u64) -> u64 {
        (cases + self.of - self.number) / self.of
    }

    /// The position, among all cases, of this shard's `nth`.
    pub(crate) fn position(self, nth: u64) -> u64 {
        nth * self.of + self.number - 1
    }

    /// The inverse of [`Self::position`].
    pub(crate) fn nth(self, position: u64) -> Option<u64> {
        (position % self.of == self.number - 1).then_some(position / self.of)
    }

    pub(crate) fn is_sound(self) -> bool {
        (1..=self.of).contains(&self.number) && self.of <= Self::MOST
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let read = || {
            let (number, of) = text.split_once('/')?;
            Some(Self {
                number: number.trim().parse().ok()?,
                of: of.trim().parse().ok()?,
            })
        };
        read().filter(|shard| shard.is_sound()).ok_or(ShardError)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_cover_every_case_once_and_evenly() {
        for (cases, of) in (0..40).flat_map(|cases| (1..9).map(move |of| (cases, of))) {
            let mut dealt = Vec::new();
            for shard in (1..=of).map(|number| Shard { number, of }) {
                assert!(shard.share(cases).abs_diff(cases / of) <= 1);
                for nth in 0..shard.share(cases) {
                    assert_eq!(shard.nth(shard.position(nth)), Some(nth));
                    dealt.push(shard.position(nth));
                }
            }
            dealt.sort_unstable();
            assert_eq!(dealt, Vec::from_iter(0..cases));
        }
    }
}
