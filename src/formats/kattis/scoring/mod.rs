//! A package's rules for adding up its cases, as a tree of groups.

mod current;
mod legacy;

use std::collections::HashMap;

use super::data::{Data, Folder, LEGACY_SETTINGS};
use super::metadata::Metadata;
use crate::model::{Group, Member, Objective, ScoreRule};
use crate::problem::ProblemError;

pub(super) struct Scoring {
    pub(super) root: Group,
    /// What each case of a folder is worth, by the folder's name.
    score_rules: HashMap<String, ScoreRule>,
}

impl Scoring {
    pub(super) fn of(
        data: &Data,
        metadata: &Metadata,
        has_validator: bool,
    ) -> Result<Self, ProblemError> {
        // Drafts of 2025-09 kept the legacy files, and at first their rules too.
        let has_legacy_files = data
            .settings_files
            .iter()
            .any(|path| path.ends_with(LEGACY_SETTINGS));
        let folders = data.root.walk();
        let current = folders
            .iter()
            .find(|folder| folder.settings.has_current_rules());
        let is_scoring = metadata.objective() != Objective::PassFail;
        let mut score_rules = HashMap::new();
        let top = match current {
            Some(folder) if is_scoring && metadata.is_legacy() => {
                return Err(folder
                    .mistake("these rules for scoring need `problem_format_version: 2025-09`"));
            }
            _ if is_scoring
                && !metadata.is_legacy()
                && (current.is_some() || !has_legacy_files) =>
            {
                current::tree(data, metadata, &mut score_rules)?
            }
            _ => {
                let validator_scores =
                    has_validator && (metadata.is("score") || !metadata.is_legacy());
                legacy::tree(data, metadata, validator_scores, &mut score_rules)
            }
        };
        let root = match is_scoring {
            true => top,
            // A root with a rule has points, so the rule for the verdict goes one level down.
            false => Group {
                members: vec![Member::Group(top)],
                ..Group::default()
            },
        };
        Ok(Self { root, score_rules })
    }

    pub(super) fn score_rule(&self, folder: &Folder) -> ScoreRule {
        self.score_rules
            .get(&folder.name)
            .copied()
            .unwrap_or_default()
    }
}

/// A group for `folder`, with no rule and no members yet.
fn group_of(folder: &Folder) -> Group {
    Group {
        name: folder.name.clone(),
        public: folder.is_public(),
        ..Group::default()
    }
}
