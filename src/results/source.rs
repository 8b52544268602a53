//! Where a merged run's rows come from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Shard;
use super::manifest::{Machine, Manifest};
use crate::{files, plain};

/// One use of `run`: a whole run, or its shards.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Source {
    pub(crate) command: Vec<String>,
    pub(crate) parts: Vec<Part>,
    pub(super) solvers: Vec<SourceSolver>,
}

/// What was once a run's folder. It is known again by when it started.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Part {
    pub(crate) folder: String,
    pub(crate) started: String,
    pub(crate) shard: Option<Shard>,
    pub(crate) release: String,
    pub(crate) machine: Machine,
    pub(super) left_out: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct SourceSolver {
    pub(super) name: String,
    pub(super) merged_name: String,
    /// In all shards together.
    pub(super) expected_rows: u64,
}

impl Part {
    pub(super) fn of(folder: &Path, manifest: &Manifest) -> Self {
        Self {
            folder: files::name_of(&folder.canonicalize().unwrap_or_else(|_| folder.into())),
            started: manifest.started.clone(),
            shard: manifest.shard,
            release: manifest.release.clone(),
            machine: manifest.machine.clone(),
            left_out: manifest.left_out,
        }
    }

    pub(super) fn id(&self) -> (String, Option<u64>) {
        (self.started.clone(), self.shard.map(|shard| shard.number))
    }
}

impl Source {
    /// A run that lists no sources is its own.
    pub(super) fn of(manifest: &Manifest, parts: Vec<Part>) -> Self {
        let count = manifest.solvers.len() as u64;
        let solvers = (0..)
            .zip(&manifest.solvers)
            .map(|(nth, solver)| SourceSolver {
                name: solver.name.clone(),
                merged_name: solver.name.clone(),
                expected_rows: match manifest.shard {
                    Some(_) => manifest.cases(),
                    // Equal shares that add up exactly, also for a merge of format 1.
                    None => manifest.expected_rows.saturating_add(nth) / count,
                },
            });
        Self {
            command: manifest.command.clone(),
            parts,
            solvers: solvers.collect(),
        }
    }

    /// Into how many shards it was split.
    pub(super) fn shards(&self) -> Option<u64> {
        Some(self.parts.first()?.shard?.of)
    }

    /// Names the shards that it lacks.
    pub(super) fn gap(&self) -> Option<String> {
        let of = self.shards()?;
        let given = self.parts.iter().filter_map(|part| part.shard);
        let given: BTreeSet<_> = given.map(|shard| shard.number).collect();
        let missing = (1..=of).filter(|number| !given.contains(number));
        let missing = Vec::from_iter(missing.map(|number| format!("{number}/{of}")));
        let (list, beside) = (plain::some_of(&missing), &self.parts[0].folder);
        (!missing.is_empty()).then(|| format!("missing shard {list}, beside {beside}"))
    }

    /// A repeated shard counts once.
    pub(super) fn left_out(&self) -> u64 {
        let mut by_shard = BTreeMap::new();
        for part in &self.parts {
            let most = by_shard.entry(part.id().1).or_default();
            *most = part.left_out.max(*most);
        }
        by_shard.into_values().sum()
    }
}
