//! The legacy rules: each folder is a group, and a grader adds up its cases and subgroups.

use std::collections::HashMap;

use super::super::data::{Data, Folder};
use super::super::metadata::Metadata;
use super::super::settings::GraderKind;
use super::group_of;
use crate::model::{Aggregate, Group, Member, Objective, Rule, ScoreRule, Stated, VerdictRule};

pub(super) fn tree(
    data: &Data,
    metadata: &Metadata,
    validator_scores: bool,
    score_rules: &mut HashMap<String, ScoreRule>,
) -> Group {
    let settings = &data.root.settings;
    // A custom grader is given the flag, and the samples with it. The default one takes the last
    // result, which is theirs if there is no other.
    let ignores_sample = settings.grading != Some(GraderKind::Custom)
        && !data.secret().is_empty()
        && settings
            .grader_flags
            .as_ref()
            .is_some_and(|flags| flags.has("ignore_sample"));
    let mut builder = Builder {
        metadata,
        validator_scores,
        ignores_sample,
        score_rules,
    };
    let (mut root, _) = builder.group(&data.root);
    if let Some(rule) = &mut root.rule {
        // A rejected submission has no score. As in problemtools, a rejected group keeps its own.
        rule.needs_acceptance = true;
        if ignores_sample && rule.stop_at_failure {
            // The jury never comes to the secret cases if a sample fails.
            root.require_pass.push(data.sample().name.clone());
        }
    }
    root
}

struct Builder<'a> {
    metadata: &'a Metadata,
    validator_scores: bool,
    ignores_sample: bool,
    score_rules: &'a mut HashMap<String, ScoreRule>,
}

impl Builder<'_> {
    /// The group, and the most that it can earn, which may be infinite.
    fn group(&mut self, folder: &Folder) -> (Group, f64) {
        let (settings, grading) = (&folder.settings, &self.metadata.grading);
        let objective = self.metadata.objective();
        let rule = self.rule(folder);
        let is_ignored = self.ignores_sample && folder.is_sample();
        let accept_score = grading
            .accept_score
            .or(settings.accept_score)
            .map_or(1.0, |score| score.0);
        let (full, stated) = match (is_ignored, self.validator_scores) {
            (true, _) => (0.0, Stated::Ignored),
            (false, true) => (accept_score, Stated::Counts),
            (false, false) => (accept_score, Stated::Ignored),
        };
        if objective != Objective::PassFail {
            self.score_rules.insert(
                folder.name.clone(),
                ScoreRule {
                    objective,
                    full: Some(full),
                    stated,
                },
            );
        }

        let best_case = if stated == Stated::Counts {
            f64::INFINITY
        } else {
            full
        };
        // problemtools takes them in the order of their answers' and folders' names.
        let mut members = Vec::from_iter(folder.cases.iter().map(|case| {
            (
                format!("{}.ans", case.name),
                Member::Case(case.name.clone()),
                Some(best_case.max(rule.reject_score)),
            )
        }));
        for subfolder in folder
            .subfolders
            .iter()
            .filter(|subfolder| !subfolder.is_empty())
        {
            let (group, best) = self.group(subfolder);
            let best = (!group.ignored).then_some(best);
            members.push((subfolder.name.clone(), Member::Group(group), best));
        }
        members.sort_by(|left, right| left.0.cmp(&right.0));

        let bests = Vec::from_iter(members.iter().filter_map(|member| member.2));
        let range = grading.range.or(settings.range);
        let best =
            best_of(&rule.aggregate, &bests).min(range.map_or(f64::INFINITY, |range| range.top));
        let group = Group {
            points: Some(best).filter(|best| best.is_finite() && objective == Objective::Max),
            rule: Some(rule),
            members: members.into_iter().map(|member| member.1).collect(),
            ignored: is_ignored && folder.name == "sample",
            ..group_of(folder)
        };
        (group, best)
    }

    fn rule(&self, folder: &Folder) -> Rule {
        let (settings, grading) = (&folder.settings, &self.metadata.grading);
        let mut rule = Rule {
            stop_at_failure: match grading.on_reject.as_deref() {
                Some("first_error") => true,
                Some("grade") => false,
                _ => settings
                    .on_reject
                    .as_deref()
                    .is_none_or(|policy| policy == "break"),
            },
            reject_score: grading
                .reject_score
                .or(settings.reject_score)
                .unwrap_or(0.0),
            ..Rule::default()
        };
        let flags = settings.grader_flags.clone().unwrap_or_default().0;
        if settings.grading == Some(GraderKind::Custom) {
            rule.aggregate = Aggregate::Grader(flags);
            return rule;
        }
        // The default grader lets the last mode win, and overlooks what it does not know.
        for flag in flags {
            match flag.as_str() {
                "sum" => rule.aggregate = Aggregate::Sum,
                "avg" => rule.aggregate = Aggregate::Mean,
                "min" => rule.aggregate = Aggregate::Min,
                "max" => rule.aggregate = Aggregate::Max,
                "worst_error" | "no_errors" => rule.verdict = VerdictRule::WorstError,
                "first_error" => rule.verdict = VerdictRule::FirstError,
                "always_accept" => rule.verdict = VerdictRule::AlwaysAccept,
                "accept_if_any_accepted" => rule.accept_if_any = true,
                _ => {}
            }
        }
        rule
    }
}

/// The most that members who can each earn this much make together.
fn best_of(aggregate: &Aggregate, bests: &[f64]) -> f64 {
    let each = bests.iter().copied();
    match aggregate {
        _ if bests.is_empty() => 0.0,
        Aggregate::Sum => each.sum(),
        Aggregate::Mean => each.sum::<f64>() / bests.len() as f64,
        Aggregate::Min => each.fold(f64::INFINITY, f64::min),
        Aggregate::Max => each.fold(f64::NEG_INFINITY, f64::max),
        Aggregate::AllOrNothing | Aggregate::Grader(_) => f64::INFINITY,
    }
}
