//! `--lazy`: leaving out the cases that can no longer change a solver's points.

use std::collections::HashMap;

use super::policy::InOrder;
use super::{Grading, Next, Policy};
use crate::model::Verdict;
use crate::results::{Row, Shard};
use crate::score::{Marks, Needs, Tree};

/// How often a solver that is meant to be too slow must time out in a group, to have shown that.
const ENOUGH_TIMEOUTS: u32 = 3;

pub(super) struct Lazy<'a> {
    grading: &'a Grading,
    all: InOrder,
    /// By dataset and problem, for those with points.
    trees: HashMap<(&'a str, &'a str), (Tree<'a>, Vec<Progress>)>,
    /// By group and solver.
    timeouts: HashMap<(&'a str, usize), u32>,
}

/// How one solver is doing.
struct Progress {
    marks: Marks,
    /// None after a failure, until it is asked for. Only a failure makes a case needless.
    needs: Option<Needs>,
}

impl Grading {
    pub(crate) fn has_points(&self) -> bool {
        let mut trees = self.plan.datasets.iter().flat_map(|set| &set.groups);
        trees.any(|(_, root)| root.rule.is_some())
    }
}

impl<'a> Lazy<'a> {
    pub(super) fn new(grading: &'a Grading, shard: Shard) -> Self {
        let mut trees = HashMap::new();
        for dataset in &grading.plan.datasets {
            for (name, root) in dataset
                .groups
                .iter()
                .filter(|(_, root)| root.rule.is_some())
            {
                let mut problems = dataset.series.iter().map(|series| &series.problem);
                let Some(problem) = problems.find(|problem| problem.name() == name) else {
                    continue;
                };
                // Other shards may have more of any group.
                let tree = Tree::new(&dataset.name, &problem.info, root, &|_| Tree::UNKNOWN_SIZE);
                let solvers = grading.solvers.iter().map(|_| Progress {
                    marks: tree.marks(),
                    needs: None,
                });
                let solvers = solvers.collect();
                trees.insert((dataset.name.as_str(), problem.name()), (tree, solvers));
            }
        }
        Self {
            grading,
            all: InOrder::new(grading, shard),
            trees,
            timeouts: HashMap::new(),
        }
    }
}

impl Policy for Lazy<'_> {
    fn next(&mut self) -> Next {
        let mut next = self.all.next();
        if let Next::Case(position, solvers) = &mut next {
            let planned = self.grading.plan.case(*position);
            let group = planned.series.group.as_str();
            let mut tree = (self.trees).get_mut(&(planned.dataset, planned.series.problem.name()));
            solvers.retain(|&solver| {
                let is_shown = self.timeouts.get(&(group, solver)) >= Some(&ENOUGH_TIMEOUTS);
                let lazy = tree
                    .as_mut()
                    .filter(|_| is_shown || self.grading.config.lazy);
                let Some((tree, progress)) = lazy else {
                    return !is_shown;
                };
                let Progress { marks, needs } = &mut progress[solver];
                let needs = needs.get_or_insert_with(|| tree.needs(marks));
                tree.is_needed(needs, (group, &planned.case.name))
            });
        }
        next
    }

    fn see(&mut self, position: u64, solver: usize, row: &Row<'_>) {
        let planned = self.grading.plan.case(position);
        if row.verdict == Verdict::TimeLimit && self.grading.too_slow.contains(&solver) {
            *(self.timeouts.entry((&planned.series.group, solver))).or_default() += 1;
        }
        let tree = (self.trees).get_mut(&(planned.dataset, planned.series.problem.name()));
        // A JE is tried again when the run resumes, and may then be accepted.
        if let Some((tree, progress)) = tree.filter(|_| row.verdict != Verdict::JudgeError) {
            let Progress { marks, needs } = &mut progress[solver];
            tree.record(
                marks,
                (&planned.series.group, row.case),
                row.verdict,
                row.score,
            );
            needs.take_if(|_| row.verdict != Verdict::Accepted);
        }
    }
}
