//! The rules of groups against a naive oracle, which lists every group's cases one by one.

use std::collections::BTreeSet;

use proptest::prelude::*;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Tree;
use super::fold::GroupResult;
use super::grader::CachedGrader;
use crate::model::Verdict::{self, Accepted, RuntimeError, TimeLimit, WrongAnswer};
use crate::model::{Aggregate, Group, Member, Objective, ProblemInfo, Rule, VerdictRule};

const FULL_SCORE: f64 = 4.0;

#[derive(Clone)]
struct Case {
    group: String,
    name: String,
    verdict: Verdict,
    score: f64,
}

/// A random tree, with one solver's result on each of its cases.
struct Contest {
    root: Group,
    problem: ProblemInfo,
    cases: Vec<Case>,
}

/// A grader that no built-in rule can stand in for.
fn weigh_by_position(results: &[(Verdict, f64)]) -> (Verdict, f64) {
    let scores = (1..)
        .zip(results)
        .map(|(nth, result)| f64::from(nth) * result.1);
    (results[results.len() - 1].0, scores.sum())
}

fn result(random: &mut ChaCha8Rng) -> (Verdict, f64) {
    match random.random_bool(0.7) {
        true => (Accepted, f64::from(random.random_range(0..=4))),
        false => (
            *[WrongAnswer, TimeLimit, RuntimeError]
                .choose(random)
                .unwrap(),
            0.0,
        ),
    }
}

impl Contest {
    fn new(random: &mut ChaCha8Rng) -> Self {
        let (mut cases, mut done) = (Vec::new(), Vec::new());
        let listed = random.random();
        let root = Self::group(random, "root".into(), listed, &mut cases, &mut done);
        Self {
            root,
            problem: ProblemInfo {
                objective: Objective::Max,
                full_score: Some(FULL_SCORE),
                ..ProblemInfo::default()
            },
            cases,
        }
    }

    /// Rules that depend on order are for trees whose cases are `listed`.
    fn group(
        random: &mut ChaCha8Rng,
        name: String,
        listed: bool,
        cases: &mut Vec<Case>,
        done: &mut Vec<String>,
    ) -> Group {
        let is_leaf = name != "root" && (name.len() > 6 || random.random_bool(0.7));
        let mut earlier = |chance| {
            let one = done.choose(random).filter(|_| random.random_bool(chance));
            Vec::from_iter(one.cloned())
        };
        let (requires, require_pass) = (earlier(if is_leaf { 0.4 } else { 0.0 }), earlier(0.2));
        let mut members = Vec::from_iter((is_leaf && !listed).then_some(Member::OwnCases));
        for nth in 0..random.random_range(0..5) {
            let member = format!("{name}/{nth}");
            if is_leaf {
                let (verdict, score) = result(random);
                members.extend(listed.then(|| Member::Case(member.clone())));
                cases.push(Case {
                    group: name.clone(),
                    name: member,
                    verdict,
                    score,
                });
            } else {
                members.push(Member::Group(Self::group(
                    random, member, listed, cases, done,
                )));
            }
        }
        let aggregates = [
            Aggregate::Sum,
            Aggregate::Mean,
            Aggregate::Min,
            Aggregate::Max,
            Aggregate::AllOrNothing,
        ];
        let verdicts = [
            VerdictRule::WorstError,
            VerdictRule::AlwaysAccept,
            VerdictRule::FirstError,
        ];
        let rule = Rule {
            aggregate: match listed && random.random_bool(0.05) {
                true => Aggregate::Grader(Vec::new()),
                false => aggregates.choose(random).unwrap().clone(),
            },
            scaled: is_leaf && random.random(),
            verdict: *verdicts[..2 + usize::from(listed)].choose(random).unwrap(),
            accept_if_any: random.random_bool(0.2),
            stop_at_failure: listed && random.random(),
            reject_score: *[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.5, -1.0]
                .choose(random)
                .unwrap(),
            needs_acceptance: random.random_bool(0.2),
        };
        done.push(name.clone());
        Group {
            ignored: name != "root" && random.random_bool(0.1),
            name,
            points: Some(f64::from(random.random_range(1..50))),
            rule: random.random_bool(0.95).then_some(rule),
            members,
            requires,
            require_pass,
            public: false,
            hidden: false,
        }
    }

    fn tree(&self) -> Tree<'_> {
        let size =
            |group: &str| self.cases.iter().filter(|case| case.group == group).count() as u64;
        Tree::new("", &self.problem, &self.root, &size)
    }

    /// Of every group, if only `cases` have rows.
    fn outcomes(&self, cases: &[Case]) -> Vec<Option<GroupResult>> {
        let tree = self.tree();
        let mut marks = tree.marks();
        for case in cases {
            tree.record(
                &mut marks,
                (&case.group, &case.name),
                case.verdict,
                Some(case.score),
            );
        }
        let mut grader = CachedGrader {
            grader: &|_, _, results| Ok(weigh_by_position(results)),
            answers: Default::default(),
        };
        tree.outcomes(&marks, Some(&mut grader)).unwrap()
    }

    fn find(&self, name: &str) -> &Group {
        let mut groups = self.root.walk().into_iter();
        groups.find(|group| group.name == name).unwrap()
    }

    fn required<'a>(&'a self, group: &'a Group, names: &mut BTreeSet<&'a str>) {
        for other in group
            .requires
            .iter()
            .flat_map(|name| self.find(name).walk())
        {
            names.insert(&other.name);
            self.required(other, names);
        }
    }

    fn oracle(&self, group: &Group) -> Option<(Verdict, f64)> {
        let rule = group.rule.clone().unwrap_or_default();
        let mut names = BTreeSet::from([group.name.as_str()]);
        self.required(group, &mut names);
        let cases = self
            .cases
            .iter()
            .filter(|case| names.contains(&*case.group));
        let mut results = Vec::from_iter(cases.map(|case| match case.verdict {
            Accepted if rule.scaled => (Accepted, case.score / FULL_SCORE),
            Accepted => (Accepted, case.score),
            verdict => (verdict, rule.reject_score),
        }));
        results.extend(group.members.iter().filter_map(|member| match member {
            Member::Group(below) if !below.ignored => self.oracle(below),
            _ => None,
        }));
        let failure = results.iter().position(|result| result.0 != Accepted);
        if let Some(failure) = failure.filter(|_| rule.stop_at_failure) {
            results.truncate(failure + 1);
        }
        results.first()?;

        let has = |verdict: &Verdict| results.iter().any(|result| result.0 == *verdict);
        let mut verdict = match rule.verdict {
            _ if rule.accept_if_any && has(&Accepted) => None,
            VerdictRule::AlwaysAccept => None,
            VerdictRule::FirstError => failure.map(|failure| results[failure].0),
            VerdictRule::WorstError => [RuntimeError, TimeLimit, WrongAnswer].into_iter().find(has),
        }
        .unwrap_or(Accepted);
        let scale = if rule.scaled { group.points? } else { 1.0 };
        let scores = results.iter().map(|result| scale * result.1);
        let mut score = match rule.aggregate {
            Aggregate::Sum => scores.sum(),
            Aggregate::Mean => scores.sum::<f64>() / results.len() as f64,
            Aggregate::Min => scores.reduce(f64::min)?,
            Aggregate::Max => scores.reduce(f64::max)?,
            Aggregate::AllOrNothing => failure.map_or(group.points?, |_| 0.0),
            Aggregate::Grader(_) => {
                verdict = weigh_by_position(&results).0;
                weigh_by_position(&results).1
            }
        };
        if group.rule.is_none() || rule.needs_acceptance && verdict != Accepted {
            score = 0.0;
        }
        for (other, _) in
            (group.require_pass.iter()).filter_map(|name| self.oracle(self.find(name)))
        {
            if other != Accepted {
                (verdict, score) = (if verdict == Accepted { other } else { verdict }, 0.0);
            }
        }
        Some((verdict, score))
    }
}

/// Listing each group's cases would take 1,250 million items.
#[test]
fn a_long_chain_of_requires_is_scored_in_either_direction() {
    const LINKS: usize = 50_000;
    const FAILED: usize = 30_000;

    for (steps, points) in [(&[-1, -2][..], FAILED), (&[1], LINKS - FAILED - 1)] {
        let link = |number: usize| {
            let required = steps.iter().filter_map(|&by| number.checked_add_signed(by));
            Member::Group(Group {
                name: number.to_string(),
                points: Some(1.0),
                rule: Some(Rule {
                    aggregate: Aggregate::Min,
                    ..Rule::default()
                }),
                members: vec![Member::OwnCases],
                requires: required.map(|other| other.to_string()).collect(),
                ..Group::default()
            })
        };
        let root = Group {
            rule: Some(Rule::default()),
            members: (0..LINKS).map(link).collect(),
            ..Group::default()
        };
        let problem = ProblemInfo::default();
        let tree = Tree::new("", &problem, &root, &|_| 1);
        let mut marks = tree.marks();
        for number in 0..LINKS {
            let verdict = if number == FAILED {
                WrongAnswer
            } else {
                Accepted
            };
            tree.record(&mut marks, (&number.to_string(), ""), verdict, None);
        }
        let root = tree.outcomes(&marks, None).unwrap()[0].unwrap();
        assert_eq!(root.score, points as f64);
    }
}

fn near(one: f64, other: f64) -> bool {
    (one - other).abs() < 1e-9
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..crate::seeded() })]

    #[test]
    fn every_group_earns_what_the_oracle_says(seed: u64) {
        let contest = Contest::new(&mut ChaCha8Rng::seed_from_u64(seed));
        let groups = contest.root.walk();
        for (group, outcome) in groups.into_iter().zip(contest.outcomes(&contest.cases)) {
            let expected = contest.oracle(group);
            prop_assert_eq!(outcome.map(|found| found.verdict), expected.map(|(verdict, _)| Some(verdict)));
            if let Some((found, (_, score))) = outcome.zip(expected) {
                prop_assert!(found.settled && near(found.score, score), "{found:?}, {score}");
            }
        }
    }

    #[test]
    fn no_absent_row_could_change_what_is_called_known(seed: u64) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let contest = Contest::new(random);
        let mut some = contest.cases.clone();
        some.retain(|_| random.random_bool(0.7));
        for (group, outcome) in contest.root.walk().into_iter().zip(contest.outcomes(&some)) {
            if let Some((found, (verdict, score))) = outcome.zip(contest.oracle(group)) {
                prop_assert!(!found.settled || near(found.score, score), "{found:?}, {score}");
                prop_assert!(found.verdict.is_none_or(|found| (found == Accepted) == (verdict == Accepted)));
            }
        }
    }

    /// In any order, and with shards that do not see each other's rows.
    #[test]
    fn the_cases_that_are_needed_give_the_whole_points(seed: u64, shards in 1..4usize) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let contest = Contest::new(random);
        let tree = contest.tree();
        let mut marks = vec![tree.marks(); shards];
        let mut run = contest.cases.clone();
        run.shuffle(random);
        run.retain(|case| {
            let (marks, name) = (&mut marks[random.random_range(0..shards)], (&*case.group, &*case.name));
            let is_needed = tree.is_needed(&tree.needs(marks), name);
            if is_needed {
                tree.record(marks, name, case.verdict, Some(case.score));
            }
            is_needed
        });
        if let Some((_, score)) = contest.oracle(&contest.root) {
            let found = contest.outcomes(&run)[0].unwrap();
            prop_assert!(found.settled && near(found.score, score), "{found:?}, {score}");
        }
    }
}
