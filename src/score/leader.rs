//! Choosing the best of versions that were not all run on the same inputs.

use std::cmp::Reverse;

use super::rounding::{Difference, MeanDifference};

/// A version with fewer inputs is a spot check, and takes the lead only if it has all the leader's.
const FEWEST_INPUTS: usize = 5;

/// The best of some versions that share inputs.
struct Leader {
    place: usize,
    /// Its relative score on each input, in their order. Never empty.
    scores: Vec<(u32, f64)>,
    /// How many it is the best of.
    versions: usize,
}

impl Leader {
    /// Its lead over `other` on each input that both have.
    fn shared(&self, other: &Self) -> impl Iterator<Item = Difference> {
        let start = other
            .scores
            .partition_point(|theirs| theirs.0 < self.scores[0].0);
        let mut theirs = other.scores[start..].iter().peekable();
        let leads = self.scores.iter().map_while(move |&(input, score)| {
            while theirs.next_if(|theirs| theirs.0 < input).is_some() {}
            let &&(next, rival) = theirs.peek()?;
            Some((next == input).then(|| Difference::between(rival, score)))
        });
        leads.flatten()
    }

    /// A tie goes to more inputs, and then to `other`.
    fn beats(&self, other: &Self) -> bool {
        let mut leads = MeanDifference::default();
        self.shared(other).for_each(|lead| leads.add(lead));
        let lead = leads.mean().unwrap_or_default().value;
        (self.scores.len() >= FEWEST_INPUTS || leads.count as usize == other.scores.len())
            && (lead > 0.0 || lead == 0.0 && self.scores.len() > other.scores.len())
    }
}

/// The place of the best of `versions`, which come oldest first, each with its place and its
/// [`Leader::scores`].
///
/// Each in turn challenges the leaders so far, on the inputs that they share. Versions that share
/// none cannot be compared, so the leader of the most versions is taken.
pub(super) fn best(versions: impl Iterator<Item = (usize, Vec<(u32, f64)>)>) -> Option<usize> {
    let mut leaders: Vec<Leader> = Vec::new();
    for (place, scores) in versions {
        let challenger = Leader {
            place,
            scores,
            versions: 1,
        };
        let met = leaders.extract_if(.., |leader| challenger.shared(leader).next().is_some());
        let met = Vec::from_iter(met);
        let versions = 1 + met.iter().map(|leader| leader.versions).sum::<usize>();
        let unbeaten = met.into_iter().find(|leader| !challenger.beats(leader));
        leaders.push(Leader {
            versions,
            ..unbeaten.unwrap_or(challenger)
        });
    }
    let best = leaders
        .iter()
        .max_by_key(|leader| (leader.versions, Reverse(leader.place)));
    best.map(|leader| leader.place)
}
