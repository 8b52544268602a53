//! How a problem's cases add up to a student's points, told so that they can do the sum.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::{CaseResult, is_scored};
use crate::model::{Aggregate, Group, Member, Objective, ProblemInfo, Rule, Verdict};
use crate::plain;
use crate::report::figure::figure;
use crate::results::{GroupTree, Manifest, SeriesInfo};
use crate::score::{Standings, relative};

#[derive(Serialize)]
pub(super) struct GroupLine {
    name: String,
    /// How many groups it lies within.
    depth: usize,
    passed: usize,
    cases: usize,
    points: Option<String>,
    /// Sentences on how its points come about.
    rule: String,
}

/// One problem's rules for points.
pub(super) struct Scheme<'a> {
    manifest: &'a Manifest,
    standings: &'a Standings,
    pub(super) problem: &'a ProblemInfo,
    /// Those that give points, one for each dataset. Without any, each case is worth one.
    trees: Vec<&'a GroupTree>,
    /// The place of each group in the standings, by its dataset and name.
    places: HashMap<(&'a str, &'a str), usize>,
    /// By dataset, the rule for each case that a group lists by name, and for each group's own.
    case_rules: HashMap<(&'a str, &'a str), Option<&'a Rule>>,
    group_rules: HashMap<(&'a str, &'a str), Option<&'a Rule>>,
}

/// One student's results, by their dataset and their case's name or group.
#[derive(Default)]
struct Index<'a> {
    by_case: HashMap<(&'a str, &'a str), usize>,
    by_group: HashMap<(&'a str, &'a str), Vec<usize>>,
}

impl<'a> Scheme<'a> {
    pub(super) fn new(
        manifest: &'a Manifest,
        standings: &'a Standings,
        problem: &'a ProblemInfo,
    ) -> Self {
        let trees = manifest.groups.iter();
        let trees = trees.filter(|tree| tree.problem == problem.name && tree.root.rule.is_some());
        let groups = standings.groups.iter().zip(0..);
        let groups = groups.filter(|(group, _)| group.problem == problem.name);
        let mut scheme = Self {
            manifest,
            standings,
            problem,
            trees: trees.collect(),
            places: HashMap::from_iter(groups.map(|(it, at)| ((&*it.dataset, &*it.name), at))),
            case_rules: HashMap::new(),
            group_rules: HashMap::new(),
        };
        for tree in scheme.trees.clone() {
            for group in tree.root.walk() {
                let (dataset, rule) = (&*tree.dataset, scheme.rule(&tree.dataset, group));
                scheme.group_rules.insert((dataset, &group.name), rule);
                for member in &group.members {
                    if let Member::Case(name) = member {
                        scheme.case_rules.insert((dataset, name), rule);
                    }
                }
            }
        }
        scheme
    }

    /// A group's rule, if what it earns counts.
    fn rule(&self, dataset: &str, group: &'a Group) -> Option<&'a Rule> {
        let place = *self.places.get(&(dataset, &group.name))?;
        (group.rule.as_ref()).filter(|_| self.standings.groups[place].has_points)
    }

    fn series(&self, result: &CaseResult<'_>) -> &'a SeriesInfo {
        &self.manifest.series[result.placed.series]
    }

    pub(super) fn has_groups(&self) -> bool {
        self.places.len() > 1
    }

    pub(super) fn max_points(&self, results: &[CaseResult<'_>]) -> Option<f64> {
        match self.trees.is_empty() {
            true => Some(results.iter().filter(|it| counts(it)).count() as f64),
            false => self.trees.iter().map(|tree| tree.root.points).sum(),
        }
    }

    /// What a case earns where the problem has no groups with points.
    fn case_points(&self, result: &CaseResult<'_>) -> f64 {
        let row = &result.placed.row;
        match self.problem.full_score {
            Some(_) => relative::share(self.problem, row.verdict, row.score),
            None => result.relative.unwrap_or(0.0),
        }
    }

    /// The number with which an answer enters its group's rule.
    pub(super) fn worth(&self, result: &CaseResult<'_>) -> Option<String> {
        let (row, series) = (&result.placed.row, self.series(result));
        if !matches!(row.verdict, Verdict::Accepted | Verdict::Partial) {
            return None;
        }
        let score = row
            .score
            .map(|score| format!("score {}", figure(score, 12)));
        let worth = if self.trees.is_empty() {
            format!("earns {}", show(self.case_points(result)))
        } else {
            let own = || self.group_rules.get(&(&series.dataset, &series.group));
            let rule = self
                .case_rules
                .get(&(&series.dataset, row.case))
                .or_else(own);
            // A group that does not count itself may be required by one that does.
            if rule.copied().flatten().is_some_and(|rule| !rule.scaled) {
                return score;
            }
            self.group_rules.values().flatten().find(|it| it.scaled)?;
            let share = relative::share(self.problem, row.verdict, row.score);
            format!("share {}", show(share))
        };
        Some(match score.filter(|_| result.hidden.is_none()) {
            Some(score) => format!("{score}, {worth}"),
            None => worth,
        })
    }

    /// The problem's groups, each before those within it.
    pub(super) fn groups(&self, solver: usize, results: &[CaseResult<'_>]) -> Vec<GroupLine> {
        if self.trees.is_empty() {
            return self.plain_groups(results);
        }
        let mut index = Index::default();
        for (at, result) in results.iter().enumerate() {
            let (series, case) = (self.series(result), result.placed.row.case);
            index.by_case.insert((&series.dataset, case), at);
            let group = index.by_group.entry((&series.dataset, &series.group));
            group.or_default().push(at);
        }
        let mut lines = Vec::new();
        for tree in &self.trees {
            let mut waiting = vec![(&tree.root, 0)];
            while let Some((group, depth)) = waiting.pop() {
                waiting.extend(subgroups(group).rev().map(|below| (below, depth + 1)));
                let name = match depth {
                    0 if self.trees.len() > 1 => &tree.dataset,
                    0 => &self.problem.name,
                    _ => &group.name,
                };
                let place = self.places.get(&(&tree.dataset, &group.name));
                let totals = place.and_then(|&at| self.standings.totals(at, solver));
                let cases = index.cases(&tree.dataset, group);
                lines.push(GroupLine {
                    points: totals.and_then(|it| Some(out_of(it.points?, it.max_points))),
                    rule: self.explain(group, self.rule(&tree.dataset, group)),
                    ..line(name, depth, cases.iter().map(|&at| &results[at]))
                });
            }
        }
        lines
    }

    fn plain_groups(&self, results: &[CaseResult<'_>]) -> Vec<GroupLine> {
        let line = |name: &str, depth, results: &[&CaseResult<'_>]| {
            let points = results.iter().map(|it| self.case_points(it)).sum();
            let most = results.iter().filter(|it| counts(it)).count();
            GroupLine {
                points: Some(out_of(points, Some(most as f64))),
                ..line(name, depth, results.iter().copied())
            }
        };
        let rule = match is_scored(self.problem) {
            true => format!("Each case earns up to 1 point: {}.", self.ratio()),
            false => "Each accepted case earns 1 point.".to_owned(),
        };
        let mut all = Vec::from_iter(results);
        let mut lines = vec![GroupLine {
            rule,
            ..line(&self.problem.name, 0, &all)
        }];
        let key = |it: &CaseResult<'_>| (&*self.series(it).dataset, &*self.series(it).group);
        all.sort_by_key(|result| self.places.get(&key(result)));
        let has_datasets = all.iter().any(|result| key(result).0 != key(all[0]).0);
        let groups = all.chunk_by(|one, other| key(one) == key(other));
        lines.extend(groups.filter(|_| self.has_groups()).map(|results| {
            let name = match key(results[0]) {
                (dataset, "") => dataset.to_owned(),
                (dataset, group) if has_datasets => format!("{dataset}/{group}"),
                (_, group) => group.to_owned(),
            };
            line(&name, 1, results)
        }));
        lines
    }

    /// How a score becomes a number from 0 to 1.
    fn ratio(&self) -> String {
        let goal = match self.problem.full_score {
            Some(full) => format!("the full score, {}", figure(full, 12)),
            None => "the best score that anyone reached on it".to_owned(),
        };
        match self.problem.objective {
            Objective::Min => format!("{goal}, divided by your score"),
            _ => format!("your score divided by {goal}"),
        }
    }

    fn explain(&self, group: &Group, rule: Option<&Rule>) -> String {
        let Some(rule) = rule else {
            return "It earns no points.".to_owned();
        };
        let parts = match subgroups(group).count() {
            0 if rule.scaled => "cases' shares",
            0 => "cases' scores",
            _ if rule.scaled => "parts' shares of their points",
            all if all == group.members.len() => "groups' points",
            _ => "groups' points and its own cases' scores",
        };
        let is_pass_or_fail =
            rule.scaled && self.problem.full_score.is_none() && subgroups(group).count() == 0;
        let points = show(group.points.unwrap_or(1.0));
        let of = |what: &str| match rule.scaled {
            true => format!("{points} × the {what} of its {parts}."),
            false => format!("The {what} of its {parts}."),
        };
        const ALL: &str = "All or nothing: every case must be accepted.";
        let mut sentences = vec![match rule.aggregate {
            Aggregate::AllOrNothing => ALL.to_owned(),
            Aggregate::Min if is_pass_or_fail => ALL.to_owned(),
            Aggregate::Mean if is_pass_or_fail => {
                format!("{points} × the share of its cases that are accepted.")
            }
            Aggregate::Sum => of("sum"),
            Aggregate::Mean => of("mean"),
            Aggregate::Min => of("lowest"),
            Aggregate::Max => of("highest"),
            Aggregate::Grader(_) => "The problem's own grader gives the points.".to_owned(),
        }];
        let (required, gates) = (group.requires.join(", "), group.require_pass.join(", "));
        let has_shares = parts == "cases' shares" && !is_pass_or_fail && sentences[0] != ALL;
        let clauses = [
            (
                has_shares,
                format!("A case's share is {}, and at most 1.", self.ratio()),
            ),
            (
                !required.is_empty(),
                format!(
                    "It requires {required}: those cases, and any that they require, count here too."
                ),
            ),
            (
                !gates.is_empty(),
                format!("It earns nothing unless you pass {gates}."),
            ),
            (
                rule.stop_at_failure,
                "What comes after its first failure does not count.".into(),
            ),
            (
                rule.needs_acceptance,
                "It earns nothing unless it is accepted.".into(),
            ),
            (
                rule.reject_score != 0.0,
                format!("A failed case counts as {}.", show(rule.reject_score)),
            ),
        ];
        sentences.extend(
            clauses
                .into_iter()
                .filter_map(|(holds, it)| holds.then_some(it)),
        );
        plain::line(&sentences.join(" ")).into()
    }
}

impl Index<'_> {
    /// The results on the cases of `group`, and of those within it.
    fn cases(&self, dataset: &str, group: &Group) -> BTreeSet<usize> {
        let mut cases = BTreeSet::new();
        for group in group.walk() {
            cases.extend(
                self.by_group
                    .get(&(dataset, &group.name))
                    .into_iter()
                    .flatten(),
            );
            cases.extend(group.members.iter().filter_map(|member| match member {
                Member::Case(name) => self.by_case.get(&(dataset, name)),
                _ => None,
            }));
        }
        cases
    }
}

fn subgroups(group: &Group) -> impl DoubleEndedIterator<Item = &Group> {
    group.members.iter().filter_map(|member| match member {
        Member::Group(group) => Some(group),
        _ => None,
    })
}

fn counts(result: &CaseResult<'_>) -> bool {
    result.verdict() != Verdict::Invalid
}

fn line<'a, 'b: 'a>(
    name: &str,
    depth: usize,
    results: impl Iterator<Item = &'a CaseResult<'b>> + Clone,
) -> GroupLine {
    let accepted = (results.clone()).filter(|it| it.verdict() == Verdict::Accepted);
    GroupLine {
        name: plain::line(name).into(),
        depth,
        passed: accepted.count(),
        cases: results.filter(|it| counts(it)).count(),
        points: None,
        rule: String::new(),
    }
}

pub(super) fn show(points: f64) -> String {
    figure(points, 5)
}

pub(super) fn out_of(points: f64, most: Option<f64>) -> String {
    let most = most.map(|most| format!(" of {}", show(most)));
    show(points) + &most.unwrap_or_default()
}
