//! What a row rests on today, to be stored with a new one or compared with a stored one's.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Grading;
use super::solution::Solution;
use crate::dataset::PlannedCase;
use crate::files;
use crate::model::{Digest, Fingerprints};
use crate::problem::Reference;

/// Works out what rows rest on, hashing only once what many share.
pub(super) struct Fingerprinter<'a> {
    grading: &'a Grading,
    /// By the address of a case's settings.
    settings: BTreeMap<usize, Digest>,
    /// For each series, in a fast and in a slow language, without and with the sandbox.
    limits: Vec<[[Digest; 2]; 2]>,
}

impl<'a> Fingerprinter<'a> {
    pub(super) fn new(grading: &'a Grading) -> Self {
        let (mut settings, mut limits) = (BTreeMap::new(), Vec::new());
        for (_, series) in grading.plan.series() {
            let own = series
                .stored_cases()
                .iter()
                .filter_map(|case| case.settings.as_ref());
            for one in own.chain([&series.settings]) {
                settings
                    .entry(Arc::as_ptr(one).addr())
                    .or_insert_with(|| Digest::of(&(series.problem.info.judge, one.digest())));
            }
            limits.push([false, true].map(|slow| {
                [false, true].map(|confined| {
                    let digest = Digest::of(&(grading.limits(series, slow), confined));
                    (grading.config.allow_exit.iter())
                        .fold(digest, |digest, code| Digest::of(&(digest, code)))
                })
            }));
        }
        Self {
            grading,
            settings,
            limits,
        }
    }

    /// The parts that all solvers share. `read` is the hash of the input's file, if that is at hand.
    pub(super) fn of_case(
        &self,
        PlannedCase { series, case, .. }: &PlannedCase<'_>,
        read: Option<blake3::Hash>,
    ) -> Fingerprints {
        let problem = &series.problem;
        let answer = || match &case.answer {
            Some(answer) => Some(files::digest(answer)),
            None => problem.reference.as_ref().map(Reference::digest),
        };
        let digest = |path| read.map_or_else(|| files::digest(path), Digest::from);
        Fingerprints {
            input: case.input.as_deref().map(digest).unwrap_or_default(),
            answer: problem
                .judge
                .takes_answer()
                .then(answer)
                .flatten()
                .unwrap_or_default(),
            judge: self.settings[&Arc::as_ptr(series.settings(case)).addr()],
            ..Fingerprints::default()
        }
    }

    pub(super) fn of_row(
        &self,
        planned: &PlannedCase<'_>,
        of_case: Fingerprints,
        solution: &Solution,
    ) -> Fingerprints {
        Fingerprints {
            solver: solution.digest_on(planned),
            limits: self.limits[planned.series_number][usize::from(solution.is_slow())]
                [usize::from(self.grading.confines(solution))],
            ..of_case
        }
    }
}
