//! `--lazy`: leaving out the cases that can no longer change a solver's points.

use std::collections::HashMap;

use super::policy::InOrder;
use super::{Grading, Next, Policy};
use crate::model::Verdict;
use crate::results::{Row, Shard};
use crate::score::{Marks, Needs, Tree};

pub(super) struct Lazy<'a> {
    grading: &'a Grading,
    all: InOrder,
    /// By dataset and problem, for those with points.
    trees: HashMap<(&'a str, &'a str), (Tree<'a>, Vec<Progress>)>,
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
        }
    }
}

impl Policy for Lazy<'_> {
    fn next(&mut self) -> Next {
        let mut next = self.all.next();
        if let Next::Case(position, solvers) = &mut next
            && let planned = self.grading.plan.case(*position)
            && let Some((tree, progress)) =
                (self.trees).get_mut(&(planned.dataset, planned.series.problem.name()))
        {
            solvers.retain(|&solver| {
                let Progress { marks, needs } = &mut progress[solver];
                let needs = needs.get_or_insert_with(|| tree.needs(marks));
                tree.is_needed(needs, (&planned.series.group, &planned.case.name))
            });
        }
        next
    }

    fn see(&mut self, position: u64, solver: usize, row: &Row<'_>) {
        let planned = self.grading.plan.case(position);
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
