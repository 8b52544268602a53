//! When to drop a solver from a race. `docs/compare.md` gives the guarantee in words.
//!
//! If two solvers are equal, each difference between them is as likely to have either sign,
//! whatever its size. With S their sum and V the sum of their squares, exp(λS - λ²V/2) is then a
//! supermartingale for every λ (de la Peña, 1999), and so is its mean over a normal λ of
//! precision ρ: √(ρ/(V+ρ)) · exp(S²/2(V+ρ)). By Ville's inequality that ever reaches 1/α with a
//! chance of at most α, however often one looks. The pairs still racing share [`LEVEL`].

use std::collections::HashSet;
use std::f64::consts::SQRT_2;

use super::copies::InputId;
use super::paired::{CaseResult, Pair, higher_is_better};
use super::rounding::{Difference, MeanDifference};
use super::statistics::LEVEL;
use super::stopwatch::{Drift, RESOLUTION};
use super::totals::Mean;
use crate::model::{Measure, Objective};
use crate::results::Lead;

/// Pairs cost time and memory by the square of this.
pub(crate) const MAX_SOLVERS: usize = 1000;
/// With fewer cases even a clean sweep proves little.
const FIRST_LOOK: u64 = 16;
/// The share of a pair's level that is kept for the relative score, should that have to take over.
const FALLBACK_SHARE: f64 = 0.1;

/// The state of a race. Solvers are numbered from 0, and a baseline comes after them.
pub(crate) struct Race {
    objective: Objective,
    measure: Measure,
    /// Those not dropped, in order.
    field: Vec<usize>,
    /// For each solver but the baseline, which is never dropped.
    dropped_after: Vec<Option<u64>>,
    /// `duels[b][a]`, for a < b.
    duels: Vec<Vec<Duel>>,
    /// A later copy of one of these is no new evidence.
    inputs: HashSet<InputId>,
    cases: u64,
}

#[derive(Clone, Default)]
struct Duel {
    measured: Sums,
    relative: Sums,
    /// For [`Drift::allowance`].
    brevity: Mean,
    /// Whether the measure misses a case that one side won, as in a [`Tally`](super::paired::Tally).
    has_gaps: bool,
}

/// Of the later solver's gains.
#[derive(Clone, Copy, Default)]
struct Sums {
    gains: MeanDifference,
    /// √V. The squares themselves would overflow or vanish in some units.
    norm: f64,
    /// √ρ, fixed at the first look that sees a difference. It rests on sizes alone, never on signs.
    scale: f64,
}

/// After how many cases the next look comes. Rounds grow, so that workers seldom wait for one.
pub(crate) fn next_look(cases: u64) -> u64 {
    FIRST_LOOK.max(cases + (cases / 8).max(8))
}

impl Sums {
    fn add(&mut self, gain: Difference) {
        self.gains.add(gain);
        self.norm = self.norm.hypot(gain.value);
    }

    fn fix_scale(&mut self) {
        if self.scale == 0.0 {
            self.scale = self.norm / SQRT_2;
        }
    }

    /// The size that the sum of the gains must pass to be significant at `level`.
    fn bound(&self, level: f64) -> f64 {
        if self.scale == 0.0 {
            return 0.0;
        }
        let spread = self.norm.hypot(self.scale);
        spread * (2.0 * (spread / self.scale / level).ln()).sqrt()
    }
}

impl Race {
    pub(crate) fn new(
        solvers: usize,
        has_baseline: bool,
        objective: Objective,
        measure: Measure,
    ) -> Self {
        let all = solvers + usize::from(has_baseline);
        Self {
            objective,
            measure,
            field: (0..all).collect(),
            dropped_after: vec![None; solvers],
            duels: (0..all).map(|b| vec![Duel::default(); b]).collect(),
            inputs: HashSet::new(),
            cases: 0,
        }
    }

    /// Takes the next case. `objective` differs from the race's own only under a relative measure.
    pub(crate) fn add(
        &mut self,
        objective: Objective,
        result: impl Fn(usize) -> Option<CaseResult>,
    ) {
        self.cases += 1;
        let input = self.field.iter().find_map(|&solver| result(solver)?.input);
        if input.is_some_and(|input| !self.inputs.insert(input)) {
            return;
        }
        let flipped = !higher_is_better(self.measure, self.objective);
        for (a, b) in pairs(&self.field) {
            let results = result(a).zip(result(b));
            let Some(pair) = results.and_then(|both| Pair::of(objective, both.into())) else {
                continue;
            };
            let duel = &mut self.duels[b][a];
            duel.relative.add(pair.gain);
            duel.brevity.add(pair.brevity());
            match pair.difference(self.measure) {
                Some(Difference { value, error }) if flipped => {
                    duel.measured.add(Difference::new(-value, error))
                }
                Some(difference) => duel.measured.add(difference),
                None if pair.gain.value == 0.0 => duel.measured.add(Difference::default()),
                None => duel.has_gaps = true,
            }
        }
    }

    /// Drops whoever is significantly worse than another.
    pub(crate) fn look(&mut self) {
        for (a, b) in pairs(&self.field) {
            self.duels[b][a].measured.fix_scale();
            self.duels[b][a].relative.fix_scale();
        }
        // Each drop leaves fewer pairs to share the level, as in Holm's method.
        loop {
            let both_ways = pairs(&self.field).flat_map(|(a, b)| [(a, b), (b, a)]);
            let mut defeats = Vec::from_iter(both_ways.filter_map(|(winner, loser)| {
                let Lead { mean, margin, .. } = self.lead(winner, loser)?;
                (mean > margin && loser < self.dropped_after.len())
                    .then(|| (mean / margin, winner, loser))
            }));
            if defeats.is_empty() {
                return;
            }
            defeats.sort_by(|one, other| other.0.total_cmp(&one.0));
            for (_, winner, loser) in defeats {
                // Wins can go round in a circle, of which somebody must be left.
                if self.dropped_after(winner).is_none() {
                    self.dropped_after[loser] = Some(self.cases);
                }
            }
            let dropped = &self.dropped_after;
            self.field
                .retain(|&solver| dropped.get(solver).is_none_or(Option::is_none));
        }
    }

    /// By time, it is the mean logarithm of a ratio. None if the two have met on no case, or no
    /// lead could be significant.
    pub(crate) fn lead(&self, of: usize, over: usize) -> Option<Lead> {
        let duel = self.duels[of.max(over)].get(of.min(over))?;
        let (measure, sums, share) = match duel.has_gaps {
            true => (Measure::Relative, duel.relative, FALLBACK_SHARE),
            false => (self.measure, duel.measured, 1.0 - FALLBACK_SHARE),
        };
        let pairs = (self.field.len() * (self.field.len() - 1) / 2).max(1);
        let mean = sums.gains.mean()?.value;
        let chance = sums.bound(LEVEL * share / pairs as f64) / sums.gains.count as f64;
        // The baseline was timed earlier, and it is not yet known how busy the machine is now.
        let is_baseline = of.max(over) == self.dropped_after.len();
        let margin = match measure {
            Measure::Time if is_baseline => chance + Drift::BUSY.allowance(duel.brevity.exact()?),
            Measure::Time => chance.max(RESOLUTION),
            _ => chance,
        };
        (mean.is_finite() && margin.is_finite()).then_some(Lead {
            measure,
            mean: if of > over { mean } else { 0.0 - mean },
            margin,
        })
    }

    pub(crate) fn dropped_after(&self, solver: usize) -> Option<u64> {
        self.dropped_after.get(solver).copied().flatten()
    }

    /// The solvers still racing, without the baseline.
    pub(crate) fn survivors(&self) -> &[usize] {
        &self.field[..self
            .field
            .partition_point(|&solver| solver < self.dropped_after.len())]
    }

    /// The survivor that trails the fewest others.
    pub(crate) fn leader(&self) -> Option<usize> {
        let trails = |solver: usize| {
            let leads = self.survivors().iter();
            let leads = leads.filter_map(|&other| self.lead(solver, other));
            leads.filter(|lead| lead.mean < 0.0).count()
        };
        self.survivors().iter().copied().min_by_key(|&s| trails(s))
    }

    /// Whether nobody is left to drop.
    pub(crate) fn is_decided(&self) -> bool {
        self.field.len() < 2
    }

    pub(crate) fn cases(&self) -> u64 {
        self.cases
    }
}

/// Each two of `field`, in its order.
fn pairs(field: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    let earlier = |(place, &b): (usize, &usize)| field[..place].iter().map(move |&a| (a, b));
    field.iter().enumerate().flat_map(earlier)
}

#[cfg(test)]
#[path = "race_tests.rs"]
mod tests;
