//! The tree of groups by which cases add up to points. Every format's rules are put in these terms.

use serde::{Deserialize, Serialize};

/// Some cases and groups, and what they earn together. The root stands for a whole problem.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Group {
    /// As in the `group` column, and unique within a tree.
    pub(crate) name: String,
    /// The most that it can earn; None if that is unbounded, or it has no points.
    pub(crate) points: Option<f64>,
    /// None where there is only a verdict to give: the worst of its members'.
    pub(crate) rule: Option<Rule>,
    /// In the order in which the jury takes them.
    pub(crate) members: Vec<Member>,
    /// Groups whose cases, and those that they require in turn, count as this one's too.
    pub(crate) requires: Vec<String>,
    /// Groups that must be accepted, or this one is not accepted and earns nothing.
    pub(crate) require_pass: Vec<String>,
    /// Whether the group above leaves it out of its own verdict and points, as with samples.
    pub(crate) ignored: bool,
    /// Whether feedback may show its cases.
    pub(crate) public: bool,
    /// Whether it was declared not to be public, which holds even if it is called `sample`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) hidden: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Member {
    /// Every case with this group's name in its `group` column, in no order that matters.
    OwnCases,
    /// One case, by name.
    Case(String),
    Group(Group),
}

/// How the members' verdicts and scores make the group's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Rule {
    pub(crate) aggregate: Aggregate,
    /// If set, a case counts from 0 to 1 and the aggregate is multiplied by the group's points: it
    /// has its score over the problem's full score if there is one, and else 1 if it is accepted.
    /// Otherwise a case counts with its score.
    pub(crate) scaled: bool,
    pub(crate) verdict: VerdictRule,
    /// One accepted member is enough, whatever `verdict` says.
    pub(crate) accept_if_any: bool,
    /// Members after the first that is not accepted do not count.
    pub(crate) stop_at_failure: bool,
    /// What a rejected case counts for.
    pub(crate) reject_score: f64,
    /// The group earns nothing unless its verdict is accepted.
    pub(crate) needs_acceptance: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aggregate {
    #[default]
    Sum,
    Mean,
    Min,
    Max,
    /// The group's points if every member is accepted, and else nothing.
    AllOrNothing,
    /// The problem's own grader, called with these arguments, gives both verdict and score.
    Grader(Vec<String>),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum VerdictRule {
    #[default]
    WorstError,
    FirstError,
    AlwaysAccept,
}

impl Group {
    /// This group and all below it, each before its members.
    pub(crate) fn walk(&self) -> Vec<&Self> {
        let below = self.members.iter().flat_map(|member| match member {
            Member::Group(group) => group.walk(),
            Member::OwnCases | Member::Case(_) => Vec::new(),
        });
        std::iter::once(self).chain(below).collect()
    }
}
