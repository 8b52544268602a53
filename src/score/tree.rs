//! A tree of groups made ready for scoring: what each group earns, and which cases still matter.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::ScoreError;
use super::fold::{Batch, Fold, GroupResult};
use super::grader::CachedGrader;
use crate::model::{Aggregate, Group, Member, Objective, ProblemInfo, Rule, Verdict, VerdictRule};
use crate::results::Manifest;

/// One problem's groups in one dataset.
pub(crate) struct Tree<'a> {
    pub(super) dataset: &'a str,
    pub(super) problem: &'a ProblemInfo,
    /// Each before its members, so the root is first.
    pub(super) nodes: Vec<Node<'a>>,
    groups: HashMap<&'a str, usize>,
    /// The cases that are members by name.
    cases: HashMap<&'a str, usize>,
    /// Whether no score is below 0, and no grader can tell one rejection from another.
    floor_is_zero: bool,
}

pub(super) struct Node<'a> {
    pub(super) group: &'a Group,
    pub(super) depth: usize,
    /// The nodes below it.
    pub(super) below: Range<usize>,
    /// The cases that it requires, and then its own members.
    members: Vec<Item>,
    /// The nodes whose own cases are among its members.
    owns: BTreeSet<usize>,
    /// How many cases have its name in their `group` column.
    own_cases: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    OwnCases(usize),
    Case(usize),
    Group(usize),
    /// All the cases of a node that has no groups below it, those that it requires included. Each
    /// link of a chain of `requires` thus has one member, and not one for every link before it.
    CasesOf(usize),
}

/// One solver's results so far. Its size follows the tree's, and not the number of rows.
#[derive(Clone)]
pub(crate) struct Marks {
    own: Vec<Batch>,
    cases: Vec<Option<Mark>>,
}

#[derive(Clone, Copy)]
struct Mark {
    verdict: Verdict,
    score: Option<f64>,
    node: Option<u32>,
}

/// The cases that could still change one solver's points.
pub(crate) struct Needs(HashSet<Item>);

impl<'a> Tree<'a> {
    /// More cases than a group can have rows.
    pub(crate) const UNKNOWN_SIZE: u64 = u32::MAX as u64;

    /// The trees of a run.
    pub(crate) fn all(manifest: &'a Manifest) -> Vec<Self> {
        if manifest.groups.is_empty() {
            return Vec::new();
        }
        let mut sizes: HashMap<[&str; 3], u64> = HashMap::new();
        for series in &manifest.series {
            let key = [&series.problem, &series.dataset, &series.group].map(String::as_str);
            *sizes.entry(key).or_default() += series.cases;
        }
        let trees = manifest.groups.iter().filter_map(|source| {
            let problem = manifest.problem(&source.problem)?;
            let size = |group: &str| match source.narrowed {
                true => Self::UNKNOWN_SIZE,
                false => *sizes
                    .get(&[&source.problem, &source.dataset, group])
                    .unwrap_or(&0),
            };
            Some(Self::new(&source.dataset, problem, &source.root, &size))
        });
        trees.collect()
    }

    /// `size` tells how many cases have a group's name in their `group` column.
    pub(crate) fn new(
        dataset: &'a str,
        problem: &'a ProblemInfo,
        root: &'a Group,
        size: &dyn Fn(&str) -> u64,
    ) -> Self {
        let mut tree = Self {
            dataset,
            problem,
            nodes: Vec::new(),
            groups: HashMap::new(),
            cases: HashMap::new(),
            floor_is_zero: true,
        };
        tree.add(root, 0, size);
        let required = Vec::from_iter((0..tree.nodes.len()).map(|node| tree.required(node)));
        for (node, mut members) in tree.nodes.iter_mut().zip(required) {
            members.append(&mut node.members);
            node.owns
                .extend(members.iter().filter_map(|item| match item {
                    Item::OwnCases(owner) => Some(*owner),
                    _ => None,
                }));
            node.members = members;
        }
        tree
    }

    fn add(&mut self, group: &'a Group, depth: usize, size: &dyn Fn(&str) -> u64) -> usize {
        let place = self.nodes.len();
        self.groups.insert(&group.name, place);
        self.floor_is_zero &= group.rule.as_ref().is_none_or(|rule| {
            rule.reject_score >= 0.0 && !matches!(rule.aggregate, Aggregate::Grader(_))
        });
        self.nodes.push(Node {
            group,
            depth,
            below: 0..0,
            members: Vec::new(),
            owns: BTreeSet::new(),
            own_cases: size(&group.name),
        });
        for member in &group.members {
            let next = self.cases.len();
            let item = match member {
                Member::OwnCases => Item::OwnCases(place),
                Member::Case(name) => Item::Case(*self.cases.entry(name).or_insert(next)),
                Member::Group(group) => Item::Group(self.add(group, depth + 1, size)),
            };
            self.nodes[place].members.push(item);
        }
        self.nodes[place].below = place + 1..self.nodes.len();
        place
    }

    fn find(&self, names: &'a [String]) -> impl Iterator<Item = usize> {
        names
            .iter()
            .filter_map(|name| self.groups.get(name.as_str()).copied())
    }

    /// The cases that a node takes over from others, each once and in the tree's order.
    fn required(&self, node: usize) -> Vec<Item> {
        let mut waiting = Vec::from_iter(self.find(&self.nodes[node].group.requires));
        if waiting.is_empty() {
            return Vec::new();
        } else if let Some(link) = self.previous_link(node, &waiting) {
            return vec![Item::CasesOf(link)];
        }
        let mut reached = BTreeSet::new();
        while let Some(next) = waiting.pop() {
            if reached.insert(next) {
                waiting.extend(self.nodes[next].below.clone());
                waiting.extend(self.find(&self.nodes[next].group.requires));
            }
        }
        let mut seen: HashSet<_> = self.nodes[node].members.iter().collect();
        let items = reached.iter().flat_map(|&other| &self.nodes[other].members);
        let cases = items.filter(|&item| !matches!(item, Item::Group(_)) && seen.insert(item));
        cases.copied().collect()
    }

    /// The one of `required` that has the cases of them all, if `node` can take those as one
    /// batch: its rule must not depend on their order, and none may also be a member by name.
    fn previous_link(&self, node: usize, required: &[usize]) -> Option<usize> {
        let is_ordered = self.nodes[node].group.rule.as_ref().is_some_and(|rule| {
            rule.stop_at_failure
                || rule.verdict == VerdictRule::FirstError
                || matches!(rule.aggregate, Aggregate::Grader(_))
        });
        if is_ordered || !self.cases.is_empty() {
            return None;
        }
        let has_all = |&link: &usize| {
            let known: HashSet<_> = self.find(&self.nodes[link].group.requires).collect();
            let is_known = |other: &usize| *other == link || known.contains(other);
            self.nodes[link].below.is_empty() && required.iter().all(is_known)
        };
        let ends = [required.iter().max(), required.iter().min()];
        ends.into_iter().flatten().copied().find(has_all)
    }

    /// Whether it gives points, and not only verdicts.
    pub(crate) fn has_points(&self) -> bool {
        self.nodes[0].group.rule.is_some()
    }

    /// Whether its points are the scores of a problem in which lower is better.
    pub(super) fn lower_is_better(&self) -> bool {
        let mut rules = self.nodes.iter().flat_map(|node| &node.group.rule);
        self.problem.objective == Objective::Min
            && rules.all(|rule| !rule.scaled && rule.aggregate != Aggregate::AllOrNothing)
    }

    /// The marks of a solver that has no row yet.
    pub(crate) fn marks(&self) -> Marks {
        Marks {
            own: vec![Batch::default(); self.nodes.len()],
            cases: vec![None; self.cases.len()],
        }
    }

    /// Adds a row, which has `group` in its column of that name.
    pub(crate) fn record(
        &self,
        marks: &mut Marks,
        (group, case): (&str, &str),
        verdict: Verdict,
        score: Option<f64>,
    ) {
        let node = self.groups.get(group).copied();
        if let Some(node) = node {
            marks.own[node].add(self.problem, verdict, score);
        }
        if let Some(&case) = self.cases.get(case) {
            marks.cases[case] = Some(Mark {
                verdict,
                score,
                node: node.map(|node| node as u32),
            });
        }
    }

    /// For each node; None for one with no case that counts. Without a grader, the groups that
    /// need one stay unknown.
    pub(super) fn outcomes(
        &self,
        marks: &Marks,
        grader: Option<&mut CachedGrader<'_>>,
    ) -> Result<Vec<Option<GroupResult>>, ScoreError> {
        let mut scoring = Scoring::new(self, marks, grader);
        (0..self.nodes.len())
            .map(|node| scoring.outcome(node))
            .collect()
    }

    /// No further row can make a case needed again, so shards may each decide alone.
    pub(crate) fn needs(&self, marks: &Marks) -> Needs {
        let mut scoring = Scoring::new(self, marks, None);
        let mut needed = HashSet::new();
        let mut waiting = vec![Item::Group(0)];
        while let Some(item) = waiting.pop() {
            let place = match (needed.insert(item), item) {
                (true, Item::Group(place)) => place,
                (true, Item::CasesOf(link)) => {
                    waiting.extend(&self.nodes[link].members);
                    continue;
                }
                _ => continue,
            };
            let node = &self.nodes[place];
            let outcome = scoring.outcome(place).ok().flatten();
            let is_lost = outcome.is_some_and(|outcome| outcome.is_rejected() && outcome.settled);
            if is_lost && self.floor_is_zero && node.group.rule.is_some() {
                continue;
            }
            waiting.extend(self.find(&node.group.require_pass).map(Item::Group));
            let stops = node.group.rule.as_ref().filter(|rule| rule.stop_at_failure);
            for &member in &node.members {
                waiting.push(member);
                let fold = stops.and_then(|rule| scoring.member(node, member, rule).ok());
                if fold.is_some_and(|fold| fold.has_rejection()) {
                    break;
                }
            }
        }
        Needs(needed)
    }

    pub(crate) fn is_needed(&self, needs: &Needs, (group, case): (&str, &str)) -> bool {
        let own = self.groups.get(group).map(|&node| Item::OwnCases(node));
        let named = self.cases.get(case).map(|&case| Item::Case(case));
        own.iter().chain(&named).any(|item| needs.0.contains(item))
    }
}

/// Works out each group once, for one solver.
struct Scoring<'s, 'g> {
    tree: &'s Tree<'s>,
    marks: &'s Marks,
    grader: Option<&'s mut CachedGrader<'g>>,
    done: Vec<Option<Option<GroupResult>>>,
    /// For each [`Item::CasesOf`]: its results, and how many cases it is meant to have.
    batches: HashMap<usize, (Batch, u64)>,
}

impl<'s, 'g> Scoring<'s, 'g> {
    fn new(tree: &'s Tree<'s>, marks: &'s Marks, grader: Option<&'s mut CachedGrader<'g>>) -> Self {
        Self {
            tree,
            marks,
            grader,
            done: vec![None; tree.nodes.len()],
            batches: HashMap::new(),
        }
    }

    /// Adds up a chain from its far end, in a loop since it may be too long for the stack.
    fn cases_of(&mut self, link: usize) -> (Batch, u64) {
        let nodes = &self.tree.nodes;
        let (mut chain, mut next) = (Vec::new(), Some(link));
        while let Some(link) = next.filter(|link| !self.batches.contains_key(link)) {
            // Ends a cycle, which only an edited `run.json` can have.
            self.batches.insert(link, Default::default());
            chain.push(link);
            next = match nodes[link].members.first() {
                Some(&Item::CasesOf(previous)) => Some(previous),
                _ => None,
            };
        }
        let (mut batch, mut cases) = next.map_or_else(Default::default, |link| self.batches[&link]);
        for link in chain.into_iter().rev() {
            for &owner in &nodes[link].owns {
                batch.absorb(&self.marks.own[owner]);
                cases += nodes[owner].own_cases;
            }
            self.batches.insert(link, (batch, cases));
        }
        (batch, cases)
    }

    fn outcome(&mut self, node: usize) -> Result<Option<GroupResult>, ScoreError> {
        if let Some(outcome) = self.done[node] {
            return Ok(outcome);
        }
        // Ends a cycle, which only an edited `run.json` can have.
        self.done[node] = Some(None);
        let tree = self.tree;
        let mut outcome = self.by_rule(&tree.nodes[node])?;
        for other in tree.find(&tree.nodes[node].group.require_pass) {
            let (Some(own), Some(other)) = (&mut outcome, self.outcome(other)?) else {
                continue;
            };
            own.judge_error |= other.judge_error;
            if other.is_rejected() {
                let verdict = if own.is_rejected() {
                    own.verdict
                } else {
                    other.verdict
                };
                (own.verdict, own.score, own.settled) = (verdict, 0.0, true);
            } else if other.verdict.is_none() {
                own.verdict = own.verdict.filter(|_| own.is_rejected());
                own.settled &= own.score == 0.0;
                own.score = own.score.min(0.0);
            }
        }
        self.done[node] = Some(outcome);
        Ok(outcome)
    }

    fn by_rule(&mut self, node: &Node<'_>) -> Result<Option<GroupResult>, ScoreError> {
        let plain = Rule::default();
        let rule = node.group.rule.as_ref().unwrap_or(&plain);
        let mut all = Fold::default();
        let mut results = Vec::new();
        for &item in &node.members {
            let member = self.member(node, item, rule)?;
            if member.is_empty() {
                continue;
            }
            all.append(member, rule);
            if matches!(rule.aggregate, Aggregate::Grader(_)) {
                results.push(member.as_result());
            }
            if rule.stop_at_failure && member.has_rejection() {
                break;
            }
        }
        if all.is_empty() {
            return Ok(None);
        }

        let problem = self.tree.problem;
        let graded = match (&rule.aggregate, &mut self.grader) {
            (Aggregate::Grader(args), Some(grader)) if all.is_known() => {
                let results: Option<Vec<_>> = results.into_iter().collect();
                let answer = results
                    .ok_or_else(|| "a grader needs its cases listed in order".into())
                    .and_then(|results| grader.grade(problem, args, &results));
                Some(answer.map_err(|cause| ScoreError::Grader {
                    problem: problem.name.clone(),
                    group: node.group.name.clone(),
                    cause,
                })?)
            }
            _ => None,
        };
        let mut outcome = all.outcome(rule, node.group.points, graded, self.tree.floor_is_zero);
        if node.group.rule.is_none() {
            (outcome.score, outcome.settled) = (0.0, true);
        }
        Ok(Some(outcome))
    }

    fn member(&mut self, node: &Node<'_>, item: Item, rule: &Rule) -> Result<Fold, ScoreError> {
        let nodes = &self.tree.nodes;
        Ok(match item {
            Item::OwnCases(owner) => self.marks.own[owner].fold(rule, nodes[owner].own_cases),
            Item::CasesOf(link) => {
                let (batch, cases) = self.cases_of(link);
                batch.fold(rule, cases)
            }
            Item::Case(case) => {
                let mut batch = Batch::default();
                if let Some(mark) = self.marks.cases[case] {
                    if (mark.node).is_some_and(|owner| node.owns.contains(&(owner as usize))) {
                        return Ok(Fold::default());
                    }
                    batch.add(self.tree.problem, mark.verdict, mark.score);
                }
                batch.fold(rule, 1)
            }
            Item::Group(below) if nodes[below].group.ignored => Fold::default(),
            Item::Group(below) => self
                .outcome(below)?
                .map_or_else(Fold::default, |mut outcome| {
                    if let Some(points) = nodes[below]
                        .group
                        .points
                        .filter(|&p| rule.scaled && p > 0.0)
                    {
                        outcome.score /= points;
                    }
                    Fold::of(outcome)
                }),
        })
    }
}
