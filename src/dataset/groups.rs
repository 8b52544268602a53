//! What a spec or a `manifest.csv` says of its groups, and the tree that this makes.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;

use super::Series;
use crate::model::{Aggregate, Group, Member, Rule};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scoring {
    Min,
    Sum,
}

/// What one table or row says of its group. Those of one name and problem add up.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct GroupKeys {
    pub(crate) points: Option<f64>,
    pub(crate) scoring: Option<Scoring>,
    pub(crate) requires: Vec<String>,
    pub(crate) public: Option<bool>,
}

pub(super) struct Mistake {
    /// The place of the series that shows it.
    pub(super) series: usize,
    pub(super) is_about_requires: bool,
    pub(super) message: String,
}

struct Gathered<'a> {
    name: &'a str,
    keys: GroupKeys,
    cases: u64,
    /// The series that gave its points, and the one that gave its last requirement.
    points_at: usize,
    requires_at: usize,
}

/// A tree for each problem of which anything is said.
pub(super) fn trees(all: &[Series]) -> Result<Vec<(String, Group)>, Mistake> {
    let described = all
        .iter()
        .filter(|series| series.keys != GroupKeys::default());
    let problems = BTreeSet::from_iter(described.map(|series| series.problem.name()));
    let tree = |problem: &str| {
        let groups = gather(all, problem)?;
        check_requirements(&groups)?;
        Ok((problem.to_owned(), root(groups)))
    };
    problems.into_iter().map(tree).collect()
}

fn gather<'a>(all: &'a [Series], problem: &str) -> Result<Vec<Gathered<'a>>, Mistake> {
    /// Sets `known`, and says whether it was unset or the same.
    fn agrees<T: Copy + PartialEq>(known: &mut Option<T>, given: Option<T>) -> bool {
        given.is_none_or(|given| *known.get_or_insert(given) == given)
    }

    let (mut groups, mut places) = (Vec::<Gathered<'a>>::new(), HashMap::new());
    for (at, series) in all
        .iter()
        .enumerate()
        .filter(|(_, series)| series.problem.name() == problem)
    {
        let (name, given) = (series.group.as_str(), &series.keys);
        let place = *places.entry(name).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Gathered {
                name,
                keys: GroupKeys::default(),
                cases: 0,
                points_at: at,
                requires_at: at,
            });
        }
        let group = &mut groups[place];
        let mistake = |what: &str| {
            Err(Mistake {
                series: at,
                is_about_requires: false,
                message: format!("group `{name}`: {what}"),
            })
        };
        if name.is_empty() {
            return mistake("where there are points, every group needs a name");
        }
        if given
            .points
            .is_some_and(|points| !(0.0..1e15).contains(&points))
        {
            return mistake("`points` must be a number, 0 or more");
        }
        let keys = &mut group.keys;
        if !(agrees(&mut keys.points, given.points)
            && agrees(&mut keys.scoring, given.scoring)
            && agrees(&mut keys.public, given.public))
        {
            return mistake(
                "`points`, `scoring` and `public` are given once for a name, and here one differs",
            );
        }
        group.points_at = if given.points.is_some() {
            at
        } else {
            group.points_at
        };
        for required in &given.requires {
            if !keys.requires.contains(required) {
                keys.requires.push(required.clone());
                group.requires_at = at;
            }
        }
        group.cases += series.len();
    }
    match groups
        .iter()
        .find(|group| group.keys.points.is_some() && group.cases == 0)
    {
        Some(group) => Err(Mistake {
            series: group.points_at,
            is_about_requires: false,
            message: format!("group `{}` has points and no cases", group.name),
        }),
        None => Ok(groups),
    }
}

/// Takes away the groups that require none that is left. Any that remain are on or above a cycle.
fn check_requirements(groups: &[Gathered<'_>]) -> Result<(), Mistake> {
    let mistake = |group: &Gathered<'_>, what: &str| Mistake {
        series: group.requires_at,
        is_about_requires: true,
        message: format!("group `{}` requires {what}", group.name),
    };
    let places: HashMap<_, usize> = groups.iter().map(|group| group.name).zip(0..).collect();
    let mut needed_by = vec![Vec::new(); groups.len()];
    for (place, group) in groups.iter().enumerate() {
        for required in &group.keys.requires {
            let unknown = || {
                mistake(
                    group,
                    &format!("`{required}`, and its problem has no such group"),
                )
            };
            needed_by[*places.get(&**required).ok_or_else(unknown)?].push(place);
        }
    }
    let mut waiting = Vec::from_iter(groups.iter().map(|group| group.keys.requires.len()));
    let mut free = Vec::from_iter((0..groups.len()).filter(|&place| waiting[place] == 0));
    while let Some(place) = free.pop() {
        for &dependent in &needed_by[place] {
            waiting[dependent] -= 1;
            free.extend((waiting[dependent] == 0).then_some(dependent));
        }
    }
    let onward = |&place: &usize| {
        groups[place]
            .keys
            .requires
            .iter()
            .map(|name| places[&**name])
            .find(|&next| waiting[next] > 0)
    };
    let start = waiting.iter().position(|&count| count > 0);
    match std::iter::successors(start, onward)
        .nth(groups.len())
        .map(|place| &groups[place])
    {
        Some(group) => Err(mistake(group, "itself, through a cycle")),
        None => Ok(()),
    }
}

fn root(groups: Vec<Gathered<'_>>) -> Group {
    let points = groups
        .iter()
        .filter_map(|group| group.keys.points)
        .reduce(|sum, points| sum + points);
    let members = groups.into_iter().map(|Gathered { name, keys, .. }| {
        let aggregate = match keys.scoring {
            None | Some(Scoring::Min) => Aggregate::Min,
            Some(Scoring::Sum) => Aggregate::Mean,
        };
        Member::Group(Group {
            name: name.to_owned(),
            points: keys.points,
            rule: keys.points.map(|_| Rule {
                aggregate,
                scaled: true,
                ..Rule::default()
            }),
            members: vec![Member::OwnCases],
            requires: keys.requires,
            public: keys.public == Some(true),
            hidden: keys.public == Some(false),
            ..Group::default()
        })
    });
    Group {
        points,
        rule: points.map(|_| Rule::default()),
        members: members.collect(),
        ..Group::default()
    }
}
