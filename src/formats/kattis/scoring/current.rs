//! The rules of 2025-09: `secret` holds cases or groups, and each of those has a `max_score`.

use std::collections::HashMap;

use super::super::data::{Data, Folder};
use super::super::metadata::Metadata;
use super::super::settings::Aggregation;
use super::group_of;
use crate::model::{Aggregate, Group, Member, Objective, Rule, ScoreRule, Stated};
use crate::problem::ProblemError;

/// Sums of decimal scores are not exact.
const TOLERANCE: f64 = 1e-9;

pub(super) fn tree(
    data: &Data,
    metadata: &Metadata,
    score_rules: &mut HashMap<String, ScoreRule>,
) -> Result<Group, ProblemError> {
    let mut builder = Builder {
        objective: metadata.objective(),
        earlier: Vec::new(),
        score_rules,
    };
    if data.root.settings.has_current_rules() {
        return Err(data
            .root
            .mistake("rules for scoring belong in `secret` or a group within it"));
    }
    let sample = builder.of_cases(data.sample(), Some(0.0), Aggregation::PassFail)?;
    let secret = builder.secret(data.secret())?;
    Ok(Group {
        points: secret.points,
        rule: Some(Rule::default()),
        members: vec![
            Member::Group(Group {
                ignored: true,
                ..sample
            }),
            Member::Group(secret),
        ],
        ..group_of(&data.root)
    })
}

struct Builder<'a> {
    objective: Objective,
    /// The groups so far, which are all that the next may require. So there is no cycle.
    earlier: Vec<String>,
    score_rules: &'a mut HashMap<String, ScoreRule>,
}

impl Builder<'_> {
    fn secret(&mut self, secret: &Folder) -> Result<Group, ProblemError> {
        let points = secret.settings.max_score.map_or(Some(100.0), |most| most.0);
        let aggregation = secret
            .settings
            .score_aggregation
            .unwrap_or(Aggregation::Sum);
        if secret
            .subfolders
            .iter()
            .all(|folder| folder.settings_file.is_none())
        {
            return self.of_cases(secret, points, aggregation);
        }
        if let Some(case) = secret.cases.first() {
            return Err(secret.mistake(format!(
                "{} is in no group: `secret` holds groups or cases, never both",
                case.name
            )));
        }
        let mut group = self.group(secret, points, aggregation)?;
        let mut maxima = Vec::new();
        for folder in &secret.subfolders {
            let most = folder.settings.max_score.and_then(|most| most.0);
            match (folder.is_empty(), most) {
                (true, Some(_)) => {
                    return Err(folder.mistake("the group has a max_score, and no cases"));
                }
                (true, None) => continue,
                (false, None) if points.is_some() && aggregation != Aggregation::PassFail => {
                    return Err(
                        folder.mistake("the group needs a max_score, since `secret` has one")
                    );
                }
                _ => {}
            }
            let most = most.or((aggregation == Aggregation::PassFail).then_some(0.0));
            let own = folder
                .settings
                .score_aggregation
                .unwrap_or(Aggregation::PassFail);
            group
                .members
                .push(Member::Group(self.of_cases(folder, most, own)?));
            maxima.push(most.unwrap_or(f64::INFINITY));
        }
        let best = match aggregation {
            Aggregation::PassFail => return Ok(group),
            Aggregation::Sum => maxima.iter().sum(),
            Aggregation::Min => maxima.into_iter().fold(f64::INFINITY, f64::min),
        };
        if let Some(points) = points.filter(|points| best > points + TOLERANCE) {
            return Err(secret.mistake(format!(
                "its groups are worth {best}, and its max_score is {points}"
            )));
        }
        group.points = points.or(best.is_finite().then_some(best));
        Ok(group)
    }

    /// A group of all the cases in `folder`, at any depth.
    fn of_cases(
        &mut self,
        folder: &Folder,
        points: Option<f64>,
        aggregation: Aggregation,
    ) -> Result<Group, ProblemError> {
        let folders = folder.walk();
        if let Some(inner) = folders[1..]
            .iter()
            .find(|inner| inner.settings.has_current_rules())
        {
            return Err(inner.mistake(format!(
                "a group within {} cannot have rules for scoring",
                folder.name
            )));
        }
        let members = Vec::from_iter(
            folder
                .all_cases()
                .map(|case| Member::Case(case.name.clone())),
        );
        let share = points.map(|points| points / members.len().max(1) as f64);
        let (full, stated) = match aggregation {
            Aggregation::Sum => (share, Stated::Bounded),
            Aggregation::Min => (points, Stated::Bounded),
            Aggregation::PassFail => (share, Stated::Ignored),
        };
        for inner in folders {
            self.score_rules.insert(
                inner.name.clone(),
                ScoreRule {
                    objective: self.objective,
                    full,
                    stated,
                },
            );
        }
        let group = Group {
            members,
            ..self.group(folder, points, aggregation)?
        };
        self.earlier.push(folder.name.clone());
        Ok(group)
    }

    fn group(
        &self,
        folder: &Folder,
        points: Option<f64>,
        aggregation: Aggregation,
    ) -> Result<Group, ProblemError> {
        let require_pass = folder.settings.require_pass.0.clone();
        if let Some(name) = require_pass
            .iter()
            .find(|name| !self.earlier.contains(name))
        {
            return Err(folder.mistake(format!(
                "require_pass names `{name}`, which is neither `sample` nor an earlier group"
            )));
        }
        let aggregate = match (aggregation, points) {
            (Aggregation::Sum, _) => Aggregate::Sum,
            (Aggregation::Min, _) => Aggregate::Min,
            (Aggregation::PassFail, Some(_)) => Aggregate::AllOrNothing,
            (Aggregation::PassFail, None) => {
                return Err(folder.mistake("a pass-fail group needs a max_score"));
            }
        };
        Ok(Group {
            points,
            rule: Some(Rule {
                aggregate,
                ..Rule::default()
            }),
            require_pass,
            ..group_of(folder)
        })
    }
}
