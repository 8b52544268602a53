//! Telling the teacher when much of a class fails on letter case, spacing or prompts alone.

use std::collections::{BTreeMap, HashSet};

use crate::formats::protocol::NearMiss;
use crate::model::Verdict;
use crate::results::{Manifest, PlacedRow};

/// A near miss is pointed out once one solver in this many has it.
const ONE_IN: usize = 4;

/// By problem and kind, the solvers that have such a row.
#[derive(Default)]
pub(super) struct NearMisses<'a>(BTreeMap<(&'a str, NearMiss), HashSet<usize>>);

impl<'a> NearMisses<'a> {
    pub(super) fn add(&mut self, manifest: &'a Manifest, placed: &PlacedRow<'_>) {
        if placed.row.verdict == Verdict::WrongAnswer
            && let Some(miss) = NearMiss::of_message(placed.row.message)
        {
            let problem = manifest.series[placed.series].problem.as_str();
            self.0
                .entry((problem, miss))
                .or_default()
                .insert(placed.solver);
        }
    }

    pub(super) fn notes(self, manifest: &Manifest) -> Vec<String> {
        let all = manifest.solvers.len();
        let common = self
            .0
            .into_iter()
            .filter(|(_, solvers)| all > 1 && solvers.len() * ONE_IN >= all);
        let note = |((problem, miss), solvers): ((&str, NearMiss), HashSet<usize>)| {
            // A problem in a folder has its own checker, which no flag changes.
            let has_checker = manifest
                .problem(problem)
                .is_some_and(|info| info.path.is_some());
            let advice = miss.flags().filter(|_| !has_checker);
            format!(
                "{problem}: {} of {all} solvers fail a case in which {}{}.",
                solvers.len(),
                miss.hint(),
                advice
                    .map(|flags| format!("; {flags} forgives that"))
                    .unwrap_or_default()
            )
        };
        common.map(note).collect()
    }
}
