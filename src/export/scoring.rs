//! A dataset's way of adding up, as settings for the default grader.

use super::Contents;
use crate::formats::problem_toml::Recipe;
use crate::model::{Aggregate, Group, Objective};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scoring {
    PassFail,
    /// An accepted case earns its group's points.
    Points,
    /// It earns a share of them, by its score over the full score.
    Shares,
    /// There are no points, and the cases' own scores add up.
    Scores(Objective),
}

impl Scoring {
    pub(super) fn of(contents: &Contents<'_>, recipe: &Recipe) -> Self {
        let info = &contents.problem.info;
        let has_points = contents.groups.is_some_and(|root| root.points.is_some());
        match (has_points, info.objective) {
            (true, _)
                if info.full_score.is_some()
                    && (recipe.checker.is_some() || recipe.interactor.is_some()) =>
            {
                Self::Shares
            }
            (true, _) => Self::Points,
            (false, Objective::PassFail) => Self::PassFail,
            (false, objective) => Self::Scores(objective),
        }
    }

    pub(super) fn has_points(self) -> bool {
        matches!(self, Self::Points | Self::Shares)
    }

    /// Whether a submission that fails a case may still be accepted. Where lower scores are
    /// better it may not, or failing would pay.
    pub(super) fn is_lenient(self) -> bool {
        !matches!(self, Self::PassFail | Self::Scores(Objective::Min))
    }

    /// Whether one accepted case is enough for `group`.
    pub(super) fn takes_any_case(self, group: &Group) -> bool {
        let aggregate = group.rule.as_ref().map(|rule| &rule.aggregate);
        self == Self::Scores(Objective::Max) || aggregate == Some(&Aggregate::Mean)
    }

    /// The settings of `data`. `full` is the score of a case whose checker states none.
    pub(super) fn root(self, total: f64, full: Option<f64>) -> String {
        match self {
            Self::PassFail => String::new(),
            Self::Points | Self::Shares => rules("continue", "ignore_sample", total),
            Self::Scores(objective) => {
                let rules = match objective {
                    Objective::Min => "on_reject: break\n",
                    _ => "on_reject: continue\ngrader_flags: sum accept_if_any_accepted\n",
                };
                let full = full.map(|full| format!("accept_score: {full}\n"));
                rules.to_owned() + &full.unwrap_or_default()
            }
        }
    }

    pub(super) fn secret(self, total: f64) -> String {
        match self.has_points() {
            true => rules("continue", "sum accept_if_any_accepted", total),
            false => String::new(),
        }
    }

    pub(super) fn group(self, group: &Group) -> String {
        if !self.has_points() {
            return String::new();
        }
        let points = points(group);
        let rules = match self.takes_any_case(group) {
            true => rules("continue", "avg accept_if_any_accepted", points),
            false => rules("break", "min", points),
        };
        match self {
            Self::Shares => format!("{rules}output_validator_flags: points {points}\n"),
            _ => format!("{rules}accept_score: {points}\n"),
        }
    }
}

fn rules(on_reject: &str, flags: &str, most: f64) -> String {
    let most = rounded(most);
    format!("on_reject: {on_reject}\ngrader_flags: {flags}\nrange: 0 {most}\n")
}

pub(super) fn points(group: &Group) -> f64 {
    rounded(group.points.unwrap_or_default())
}

/// The default grader prints six decimals, and what it prints must stay within the range.
fn rounded(points: f64) -> f64 {
    format!("{points:.6}").parse().unwrap_or(points)
}
