//! The cases that contestants may see.

use std::collections::HashSet;

use super::Manifest;
use crate::model::{Group, Member};

/// Those of the groups that are marked as public, and of an unmarked group called `sample`.
pub(crate) struct PublicCases {
    /// For each series, whether all its cases are.
    series: Vec<bool>,
    /// For each series, whether its group says `public = false`.
    hidden: Vec<bool>,
    /// For each series, which of `named` has the cases of its dataset and problem.
    trees: Vec<Option<usize>>,
    named: Vec<HashSet<String>>,
}

impl PublicCases {
    pub(crate) fn of(manifest: &Manifest) -> Self {
        let (mut groups, mut named) = (HashSet::new(), Vec::new());
        let mut hidden = HashSet::new();
        for (number, tree) in manifest.groups.iter().enumerate() {
            let declared = tree.root.walk().into_iter().filter(|group| group.hidden);
            hidden.extend(declared.map(|group| (number, &group.name)));
            let marked = tree.root.walk().into_iter().filter(|group| group.public);
            let public = Vec::from_iter(marked.flat_map(Group::walk));
            groups.extend(public.iter().map(|group| (number, &group.name)));
            let members = public.iter().flat_map(|group| &group.members);
            named.push(HashSet::from_iter(members.filter_map(
                |member| match member {
                    Member::Case(name) => Some(name.clone()),
                    _ => None,
                },
            )));
        }
        let (series, (hidden, trees)) = (manifest.series.iter())
            .map(|series| {
                let tree = (manifest.groups.iter()).position(|tree| {
                    tree.dataset == series.dataset && tree.problem == series.problem
                });
                let is_sample =
                    matches!(series.group.split('/').next(), Some("sample" | "samples"));
                let is_among = |groups: &HashSet<_>| {
                    tree.is_some_and(|tree| groups.contains(&(tree, &series.group)))
                };
                let is_hidden = is_among(&hidden);
                (
                    is_among(&groups) || is_sample && !is_hidden,
                    (is_hidden, tree),
                )
            })
            .unzip();
        Self {
            series,
            hidden,
            trees,
            named,
        }
    }

    pub(crate) fn hides(&self, series: usize) -> bool {
        self.hidden[series]
    }

    pub(crate) fn contains(&self, series: usize, case: &str) -> bool {
        self.series[series]
            || self.trees[series].is_some_and(|tree| self.named[tree].contains(case))
    }
}
