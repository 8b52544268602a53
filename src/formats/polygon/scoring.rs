//! A package's groups and points, as a tree of groups.

use std::collections::HashSet;
use std::path::Path;

use super::descriptor::{Descriptor, Test, TestGroup};
use super::{mistake, unsupported};
use crate::files;
use crate::model::{Aggregate, Group, Member, Objective, Rule, ScoreRule, Stated};
use crate::problem::ProblemError;

/// A test's full score where a checker's points are a percentage.
const PERCENT: f64 = 100.0;

impl Test {
    pub(super) fn group_name(&self) -> &str {
        self.group
            .as_deref()
            .unwrap_or(if self.sample { "sample" } else { "tests" })
    }

    pub(super) fn name(&self) -> String {
        format!("{}/{:02}", self.group_name(), self.number)
    }
}

impl Descriptor {
    pub(super) fn objective(&self) -> Objective {
        let mut points = self
            .testset
            .tests
            .iter()
            .map(|test| test.points)
            .chain(self.groups.iter().map(|group| group.points));
        match points.any(|points| points > Some(0.0)) {
            true => Objective::Max,
            false => Objective::PassFail,
        }
    }

    pub(super) fn full_score(&self) -> Option<f64> {
        (self.points_are_percent && self.objective() == Objective::Max).then_some(PERCENT)
    }

    /// What a test with these points is worth.
    pub(super) fn score_rule(&self, points: Option<f64>) -> ScoreRule {
        match (self.objective(), self.full_score()) {
            (Objective::PassFail, _) => ScoreRule::default(),
            (objective, full @ Some(_)) => ScoreRule {
                objective,
                full,
                stated: Stated::Bounded,
            },
            (objective, None) => ScoreRule {
                objective,
                full: points.or(Some(0.0)),
                stated: Stated::Counts,
            },
        }
    }

    /// The tests of each group, in the order in which the groups first appear.
    pub(super) fn grouped_tests(&self) -> Vec<Vec<&Test>> {
        let mut groups: Vec<Vec<&Test>> = Vec::new();
        for test in &self.testset.tests {
            match groups
                .iter_mut()
                .rev()
                .find(|tests| tests[0].group_name() == test.group_name())
            {
                Some(tests) => tests.push(test),
                None => groups.push(vec![test]),
            }
        }
        groups
    }

    /// `file` is the descriptor's own path.
    pub(super) fn tree(&self, file: &Path) -> Result<Group, ProblemError> {
        let grouped = self.grouped_tests();
        self.check_groups(file)?;
        if self.objective() == Objective::PassFail {
            // The first test that fails gives the verdict.
            let judged = Group {
                name: "all tests".to_owned(),
                rule: Some(Rule {
                    stop_at_failure: true,
                    ..Rule::default()
                }),
                members: self
                    .testset
                    .tests
                    .iter()
                    .map(|test| Member::Case(test.name()))
                    .collect(),
                ..Group::default()
            };
            let shown = grouped.iter().map(|tests| Group {
                ignored: true,
                ..group_of(tests)
            });
            return Ok(Group {
                members: shown.chain([judged]).map(Member::Group).collect(),
                ..Group::default()
            });
        }
        self.check_partial_points(file)?;
        let groups = Vec::from_iter(grouped.iter().map(|tests| self.scored(tests)));
        Ok(Group {
            points: groups.iter().map(|group| group.points).sum(),
            rule: Some(Rule::default()),
            members: groups.into_iter().map(Member::Group).collect(),
            ..Group::default()
        })
    }

    fn declared(&self, name: &str) -> Option<&TestGroup> {
        self.groups.iter().find(|group| group.name == name)
    }

    fn scored(&self, tests: &[&Test]) -> Group {
        let mut group = group_of(tests);
        let declared = self.declared(&group.name);
        let complete = declared.filter(|declared| declared.complete);
        let dependencies = declared
            .map(|declared| declared.dependencies.clone())
            .unwrap_or_default();
        let sum = tests.iter().filter_map(|test| test.points).sum();
        group.points = complete.and_then(|declared| declared.points).or(Some(sum));
        let rule = |aggregate| {
            Some(Rule {
                aggregate,
                scaled: self.points_are_percent,
                ..Rule::default()
            })
        };
        if !self.points_are_percent {
            let aggregate = if complete.is_some() {
                Aggregate::AllOrNothing
            } else {
                Aggregate::Sum
            };
            return Group {
                rule: rule(aggregate),
                require_pass: dependencies,
                ..group
            };
        }
        // No test earns a higher percentage than the worst of those that it depends on.
        if complete.is_some() {
            return Group {
                rule: rule(Aggregate::Min),
                requires: dependencies,
                ..group
            };
        }
        if dependencies.is_empty() && tests.iter().all(|test| test.points == tests[0].points) {
            return Group {
                rule: rule(Aggregate::Mean),
                ..group
            };
        }
        let alone = tests.iter().map(|&test| Group {
            name: test.name(),
            points: test.points.or(Some(0.0)),
            rule: rule(Aggregate::Min),
            requires: dependencies.clone(),
            ..group_of(&[test])
        });
        Group {
            rule: Some(Rule::default()),
            members: alone.map(Member::Group).collect(),
            ..group
        }
    }

    fn check_groups(&self, file: &Path) -> Result<(), ProblemError> {
        let wrong = |group: &TestGroup, what: &str| {
            Err(mistake(
                file,
                format!("line {}: the group `{}` {what}", group.line, group.name),
            ))
        };
        let used = HashSet::<_>::from_iter(self.testset.tests.iter().map(Test::group_name));
        for group in &self.groups {
            if group.points > Some(0.0) && !used.contains(group.name.as_str()) {
                return wrong(group, "has points, and no tests");
            }
            let (mut reached, mut waiting) = (HashSet::new(), Vec::from_iter(&group.dependencies));
            while let Some(name) = waiting.pop() {
                match self.declared(name) {
                    _ if *name == group.name => return wrong(group, "depends on itself"),
                    Some(other) if reached.insert(name) => waiting.extend(&other.dependencies),
                    None if !used.contains(name.as_str()) => {
                        return wrong(group, &format!("depends on `{name}`, which is no group"));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Refuses the kinds of partial score for which Polygon documents no rule.
    fn check_partial_points(&self, file: &Path) -> Result<(), ProblemError> {
        let has_complete_group = self
            .groups
            .iter()
            .any(|group| group.complete && group.points != Some(0.0));
        for source in self.checker.iter().chain(&self.interactor) {
            let text = files::read_text(&source.path)?;
            if text.contains("_pc(") {
                return Err(unsupported(
                    &source.path,
                    "`_pc` in a Polygon problem with points; `quitp` states points",
                ));
            }
            if text.contains("quitp") && has_complete_group && !self.points_are_percent {
                return Err(unsupported(
                    file,
                    "a checker's points in a complete group, unless they are a percentage",
                ));
            }
        }
        Ok(())
    }
}

/// The group that `tests` make up, with no rule yet.
fn group_of(tests: &[&Test]) -> Group {
    Group {
        name: tests[0].group_name().to_owned(),
        members: tests.iter().map(|test| Member::Case(test.name())).collect(),
        public: tests.iter().all(|test| test.sample),
        ..Group::default()
    }
}
