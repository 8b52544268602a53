//! A case that stands in several groups is run once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::{Grading, RunError};
use crate::files;
use crate::model::{Digest, Judgement};
use crate::problem::Trace;

/// A solver's number, and that of one of its attempts.
type Turn = (usize, u32);
type Shared = Arc<Mutex<Option<(Judgement, Trace)>>>;

pub(super) struct DuplicateCases {
    /// For each case that has duplicates: the position of the first of them, and how many there are.
    families: HashMap<u64, (u64, usize)>,
    /// By family, solver and attempt: its result, and how many of the family have yet to ask for it.
    results: Mutex<HashMap<(u64, Turn), (Shared, usize)>>,
}

impl DuplicateCases {
    pub(super) fn find(grading: &Grading) -> Self {
        /// A longer range of seeds is for tuning, and stands in no second group.
        const MAX_NUMBERED: u64 = 10_000;

        let (plan, mut candidates, mut start) = (&grading.plan, Vec::new(), 0);
        for dataset in &plan.datasets {
            let has_groups = dataset
                .series
                .iter()
                .any(|series| series.group != dataset.series[0].group);
            for series in &dataset.series {
                let is_scored = !dataset.groups.is_empty() || series.problem.package.is_some();
                if has_groups
                    && is_scored
                    && series.len() <= MAX_NUMBERED.max(series.stored_cases().len() as u64)
                {
                    candidates.extend(start..start + series.len());
                }
                start += series.len();
            }
        }
        let identify = |position| {
            let planned = plan.case(position);
            let (series, case) = (planned.series, &planned.case);
            let generated = case.input.is_none().then_some(&series.params);
            let files = [&case.input, &case.answer].map(|path| path.as_deref().map(files::digest));
            let conditions = (
                series.settings(case).attempt_digest(),
                grading.limits(series, false),
            );
            (
                Digest::of(&(
                    series.problem.name(),
                    files,
                    generated,
                    case.seed,
                    conditions,
                ))
                .0,
                position,
            )
        };
        let mut cases: Vec<_> = candidates.into_par_iter().map(identify).collect();
        cases.sort_unstable();
        let alike = cases
            .chunk_by(|first, second| first.0 == second.0)
            .filter(|alike| alike.len() > 1);
        let families = alike.flat_map(|alike| {
            alike
                .iter()
                .map(|&(_, position)| (position, (alike[0].1, alike.len())))
        });
        Self {
            families: families.collect(),
            results: Mutex::default(),
        }
    }

    /// What `attempt` gives, unless the solver has been tried on a duplicate of this case.
    pub(super) fn once(
        &self,
        position: u64,
        turn: Turn,
        attempt: impl FnOnce() -> Result<(Judgement, Trace), RunError>,
    ) -> Result<(Judgement, Trace), RunError> {
        let Some(&(family, size)) = self.families.get(&position) else {
            return attempt();
        };
        let mut results = crate::lock(&self.results);
        let (shared, left) = results
            .entry((family, turn))
            .or_insert((Shared::default(), size));
        let shared = shared.clone();
        *left -= 1;
        if *left == 0 {
            results.remove(&(family, turn));
        }
        drop(results);
        let mut result = crate::lock(&shared);
        match &*result {
            Some(known) => Ok(known.clone()),
            None => Ok(result.insert(attempt()?).clone()),
        }
    }
}
