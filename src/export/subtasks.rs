//! A tree of groups as a flat list of subtasks whose points add up, which both formats can state.

use std::collections::{BTreeSet, HashMap};

use super::refusal;
use crate::dataset::Plan;
use crate::model::{Aggregate, Group, Member, Objective, Rule, ScoreRule, Stated, VerdictRule};
use crate::problem::{Problem, ProblemError};

/// Positions in the plan.
pub(super) type Cases = BTreeSet<u64>;

#[derive(Default)]
pub(super) struct Subtasks {
    pub(super) samples: Cases,
    pub(super) all: Vec<Subtask>,
    /// Whether submissions get points, and not only a verdict.
    pub(super) is_scored: bool,
    /// Whether lower scores are better.
    pub(super) is_minimised: bool,
    /// Whether one failed case loses every point.
    pub(super) is_strict: bool,
}

pub(super) struct Subtask {
    pub(super) name: String,
    /// `None` if they are unbounded.
    pub(super) points: Option<f64>,
    /// `Min` or `Mean` of its cases; `Sum` too where they earn [`Earning::Score`].
    pub(super) aggregate: Aggregate,
    pub(super) earning: Earning,
    pub(super) own: Cases,
    /// Other groups' cases that count as its own.
    pub(super) required: Cases,
    /// Cases that must be accepted, or it earns nothing.
    pub(super) gates: Cases,
}

/// What an accepted case earns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Earning {
    /// The subtask's points.
    Points,
    /// A share of those: its score over this full score.
    Share(f64),
    /// The score that the checker states, or else this one.
    Score(Option<f64>),
}

impl Subtask {
    pub(super) fn cases(&self) -> Cases {
        &self.own | &self.required
    }

    pub(super) fn is_all_or_nothing(&self) -> bool {
        self.aggregate == Aggregate::Min && self.earning == Earning::Points
    }
}

impl Subtasks {
    /// `states_scores` tells whether the problem's programs may give a case less than full marks.
    /// With `pass_fail`, all points and scores are left out.
    pub(super) fn of(
        plan: &Plan,
        problem: &Problem,
        states_scores: bool,
        pass_fail: bool,
    ) -> Result<Self, ProblemError> {
        let trees = plan.datasets.iter().flat_map(|dataset| &dataset.groups);
        let root = trees.map(|(_, root)| root).next();
        let described = root.map(Group::walk).unwrap_or_default();
        let mut flattener = Flattener {
            plan,
            problem,
            states_scores,
            groups: described
                .iter()
                .map(|group| (group.name.as_str(), *group))
                .collect(),
            by_group: HashMap::new(),
            all: Vec::new(),
        };
        let (mut names, mut samples) = (Vec::new(), Cases::new());
        for planned in (0..plan.len()).map(|position| plan.case(position)) {
            let name = planned.series.group.as_str();
            let cases = flattener.by_group.entry(name).or_default();
            names.extend(cases.is_empty().then_some(name));
            cases.insert(planned.position);
            // A package's secret group may have full feedback, and is no sample for that.
            let is_public = flattener.groups.get(name).is_some_and(|group| group.public);
            if is_public && !(problem.package.is_some() && name.starts_with("secret")) {
                samples.insert(planned.position);
            }
        }
        let objective = if pass_fail {
            Objective::PassFail
        } else {
            problem.info.objective
        };
        let root = root.filter(|root| root.rule.is_some() && !pass_fail);
        let is_scored = root.is_some() || objective != Objective::PassFail;
        let has_points = root.is_some_and(|root| root.points.is_some());
        let is_minimised = objective == Objective::Min && !has_points;
        let mut is_strict = is_minimised;
        if let Some(root) = root {
            flattener.add(root, &Cases::new())?;
            let counted = Cases::from_iter(flattener.all.iter().flat_map(Subtask::cases));
            is_strict |= flattener
                .all
                .iter()
                .all(|it| it.gates.is_superset(&counted));
        }
        // Without a tree each group is a subtask. With one, those that earn nothing are still judged.
        let mut all = flattener.all;
        let placed = Cases::from_iter(all.iter().flat_map(|subtask| &subtask.own).copied());
        let has_scores = is_scored && root.is_none();
        // A package must have secret cases.
        let skips_samples = !has_scores && (samples.len() as u64) < plan.len();
        for name in names {
            let mut own = &flattener.by_group[name] - &placed;
            own.retain(|case| !(skips_samples && samples.contains(case)));
            let full = problem.settings.score_rule.full;
            let (points, aggregate, earning) = match (has_scores, states_scores) {
                (false, _) => (Some(0.0), Aggregate::Min, Earning::Points),
                (true, true) => (None, Aggregate::Sum, Earning::Score(full)),
                (true, false) => (
                    full.map(|it| it * own.len() as f64),
                    Aggregate::Mean,
                    Earning::Points,
                ),
            };
            all.extend((!own.is_empty()).then(|| Subtask {
                name: name.to_owned(),
                points,
                aggregate,
                earning,
                own,
                required: Cases::new(),
                gates: Cases::new(),
            }));
        }
        Ok(Self {
            samples,
            all,
            is_scored,
            is_minimised,
            is_strict,
        })
    }

    /// Whether the package's output validator must state scores.
    pub(super) fn has_stated_scores(&self) -> bool {
        self.all
            .iter()
            .any(|subtask| subtask.earning != Earning::Points)
    }

    pub(super) fn points(&self) -> Option<f64> {
        self.all.iter().map(|subtask| subtask.points).sum()
    }
}

struct Flattener<'a> {
    plan: &'a Plan,
    problem: &'a Problem,
    states_scores: bool,
    groups: HashMap<&'a str, &'a Group>,
    by_group: HashMap<&'a str, Cases>,
    all: Vec<Subtask>,
}

/// The groups among its members that count for it.
fn subgroups(group: &Group) -> impl Iterator<Item = &Group> {
    group.members.iter().filter_map(|member| match member {
        Member::Group(inner) if !inner.ignored => Some(inner),
        _ => None,
    })
}

/// The one subtask that is the minimum or the mean of `members`, if there is one.
fn combined(members: Vec<Subtask>, aggregate: &Aggregate) -> Option<Subtask> {
    let mut members = members.into_iter();
    let mut whole = members.next()?;
    let is_minimum = *aggregate == Aggregate::Min;
    // A minimum takes in other minima, and a mean single cases.
    let fits =
        |it: &Subtask| it.aggregate == Aggregate::Min && (is_minimum || it.cases().len() == 1);
    let is_gate = |gate: &Subtask, other: &Subtask| {
        is_minimum
            && gate.is_all_or_nothing()
            && other.points.is_some()
            && gate.points >= other.points
    };
    let mut is_open = fits(&whole);
    for mut next in members {
        let is_alike =
            (whole.points, whole.earning, &whole.gates) == (next.points, next.earning, &next.gates);
        if is_open && fits(&next) && is_alike {
            whole.own.append(&mut next.own);
            whole.required.append(&mut next.required);
            whole.aggregate = aggregate.clone();
            continue;
        }
        if is_gate(&whole, &next) {
            std::mem::swap(&mut whole, &mut next);
        } else if !is_gate(&next, &whole) {
            return None;
        }
        whole.gates.extend(&next.cases() | &next.gates);
        is_open = fits(&whole);
    }
    Some(whole)
}

impl Flattener<'_> {
    fn own_cases(&self, group: &Group) -> Cases {
        let cases = group.members.iter().flat_map(|member| match member {
            Member::OwnCases => self.by_group.get(&*group.name).cloned().unwrap_or_default(),
            Member::Case(name) => self.plan.find_anywhere(name).collect(),
            Member::Group(_) => Cases::new(),
        });
        cases.collect()
    }

    /// The cases of the groups of these `names`, and of those that they depend on in turn.
    fn cases_of(&self, names: &[String]) -> Cases {
        let (mut seen, mut waiting, mut cases) =
            (BTreeSet::new(), Vec::from_iter(names), Cases::new());
        while let Some(name) = waiting.pop() {
            let group = self.groups.get(name.as_str()).filter(|_| seen.insert(name));
            for inner in group.iter().flat_map(|group| group.walk()) {
                cases.extend(self.own_cases(inner));
                waiting.extend(inner.requires.iter().chain(&inner.require_pass));
            }
        }
        cases
    }

    /// The cases of which one failure is enough to reject `group`.
    fn decisive(&self, group: &Group) -> Cases {
        let is_lenient =
            |rule: &Rule| rule.accept_if_any || rule.verdict == VerdictRule::AlwaysAccept;
        if group.rule.as_ref().is_some_and(is_lenient) {
            return Cases::new();
        }
        let below = subgroups(group).flat_map(|inner| self.decisive(inner));
        below.chain(self.own_cases(group)).collect()
    }

    /// Adds the subtasks of `group`, which earns nothing unless all of `gates` are accepted.
    fn add(&mut self, group: &Group, gates: &Cases) -> Result<(), ProblemError> {
        let Some(rule) = &group.rule else {
            return Ok(());
        };
        let refuse = |what: &str| {
            Err(refusal(format!(
                "the group `{}` cannot be exported: {what}",
                group.name
            )))
        };
        let mut gates = gates | &self.cases_of(&group.require_pass);
        if rule.needs_acceptance {
            gates.extend(self.decisive(group));
        }
        let (own, inner) = (self.own_cases(group), Vec::from_iter(subgroups(group)));
        let is_minimum = matches!(rule.aggregate, Aggregate::Min | Aggregate::AllOrNothing);
        if matches!(rule.aggregate, Aggregate::Grader(_)) {
            return refuse("a program of its own gives its points");
        } else if rule.reject_score != 0.0 {
            return refuse("a rejected case earns points");
        }
        let earlier = inner.iter().rev().skip(1).flat_map(|it| self.decisive(it));
        let mut stopping =
            earlier.chain(own.iter().copied().filter(|_| own.len() + inner.len() > 1));
        if rule.stop_at_failure && !is_minimum && stopping.any(|case| !gates.contains(&case)) {
            return refuse("it keeps the points up to its first failure");
        }
        if rule.aggregate == Aggregate::AllOrNothing {
            let all = group
                .walk()
                .into_iter()
                .flat_map(|it| self.own_cases(it))
                .collect();
            self.push(
                group,
                all,
                &gates,
                (group.points, Aggregate::Min, Earning::Points),
            );
            return Ok(());
        }
        let is_sum = rule.aggregate == Aggregate::Sum;
        if rule.aggregate == Aggregate::Max && own.len() + inner.len() > 1 {
            return refuse("only its best case counts");
        }
        let (start, is_combined) = (
            self.all.len(),
            !is_sum && !inner.is_empty() && own.len() + inner.len() > 1,
        );
        inner
            .into_iter()
            .try_for_each(|inner| self.add(inner, &gates))?;
        if is_combined {
            let members = self.all.split_off(start);
            let Some(mut whole) = combined(members, &rule.aggregate).filter(|_| own.is_empty())
            else {
                return refuse("the groups within it do not add up as cases would");
            };
            whole.name.clone_from(&group.name);
            self.all.push(whole);
            return Ok(());
        }

        // Cases that are worth different scores make a subtask for each.
        let mut parts: Vec<(ScoreRule, Cases)> = Vec::new();
        for planned in own.iter().map(|&position| self.plan.case(position)) {
            let score_rule = match rule.scaled {
                true => ScoreRule::default(),
                false => planned.series.settings(&planned.case).score_rule,
            };
            match parts.iter_mut().find(|(known, _)| *known == score_rule) {
                Some((_, cases)) => _ = cases.insert(planned.position),
                None => parts.push((score_rule, [planned.position].into())),
            }
        }
        if parts.len() > 1 && !is_sum {
            return refuse("its cases are worth different scores");
        }
        let bound = group
            .points
            .filter(|_| parts.len() == 1 && subgroups(group).next().is_none());
        for (score_rule, cases) in parts {
            let (full, stated) = match rule.scaled {
                true => (self.problem.info.full_score, Stated::Bounded),
                false => (score_rule.full, score_rule.stated),
            };
            let worth = if rule.scaled { group.points } else { full };
            let count = if is_sum { cases.len() as f64 } else { 1.0 };
            let points = worth.map(|worth| worth * count);
            let aggregate = match cases.len() == 1 && group.requires.is_empty() || is_minimum {
                true => Aggregate::Min,
                false => Aggregate::Mean,
            };
            let scoring = match (stated, full) {
                _ if !self.states_scores => (points, aggregate, Earning::Points),
                (Stated::Bounded, Some(full)) if full > 0.0 => {
                    (points, aggregate, Earning::Share(full))
                }
                (Stated::Counts, _) | (Stated::Bounded, None) if !rule.scaled => (
                    bound,
                    if is_sum { Aggregate::Sum } else { aggregate },
                    Earning::Score(full),
                ),
                _ => (points, aggregate, Earning::Points),
            };
            self.push(group, cases, &gates, scoring);
        }
        Ok(())
    }

    fn push(
        &mut self,
        group: &Group,
        own: Cases,
        gates: &Cases,
        (points, aggregate, earning): (Option<f64>, Aggregate, Earning),
    ) {
        // Samples that earn nothing need no second place.
        if group.public && points == Some(0.0) && !group.name.starts_with("secret") {
            return;
        }
        self.all.push(Subtask {
            name: group.name.clone(),
            points,
            aggregate,
            earning,
            required: &self.cases_of(&group.requires) - &own,
            own,
            gates: gates.clone(),
        });
    }
}
