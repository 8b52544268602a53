//! What has changed between two runs, or two sittings of one, in words for the user.

use std::collections::HashMap;

use super::{BUILTIN, Manifest, SeriesInfo, SolverInfo};
use crate::model::{Digest, LimitChoices, ProblemInfo};

/// How two runs differ, in words.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Difference(pub(crate) String);

impl SeriesInfo {
    fn limit_change(&self, later: &Self) -> Option<String> {
        let flags = |series: &Self| {
            let kinds = [Some(series.limits), series.slow_language_limits];
            kinds.into_iter().flatten().flat_map(LimitChoices::by_flag)
        };
        let ((flag, was), (_, is)) = flags(self).zip(flags(later)).find(|(was, is)| was != is)?;
        let (limit, was, is) = (flag[2..].replace('-', " "), was?, is?);
        Some(format!(
            "the {limit} ({flag}) of {} was {was} and is {is}",
            self.problem
        ))
    }
}

impl SolverInfo {
    fn is_builtin(&self) -> bool {
        self.command.split_whitespace().next() == Some(BUILTIN)
    }

    /// Why none of the `later` solvers has this one's name.
    fn absence(&self, later: &[Self]) -> String {
        // A submission gains its extension when another of the same name joins.
        match later
            .iter()
            .find(|is| is.name.ends_with(&self.command) && self.change(is).is_none())
        {
            Some(is) => format!("solver `{}` would now be named `{}`", self.name, is.name),
            None => format!("solver `{}` is gone", self.name),
        }
    }

    pub(super) fn change(&self, later: &Self) -> Option<String> {
        self.file_change(later).or_else(|| {
            differ(self.digest, later.digest).then(|| {
                format!(
                    "a header, the language or the compiler of solver `{}` has changed",
                    self.name
                )
            })
        })
    }

    fn file_change(&self, later: &Self) -> Option<String> {
        let Self {
            name,
            command,
            files,
            ..
        } = self;
        if *command != later.command {
            return Some(format!(
                "solver `{name}` was `{command}` and is `{}`",
                later.command
            ));
        }
        let mut files = files.iter();
        let (file, _) = files.find(|&(file, hash)| later.files.get(file) != Some(hash))?;
        Some(format!("the file {file} of solver `{name}` has changed"))
    }
}

/// Whether both are known, and differ. Format 1 has no digests.
fn differ(one: Option<Digest>, other: Option<Digest>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}

/// Whether two problems of one name may judge an answer differently. Where they lie is no matter.
pub(crate) fn judge_differs(one: &ProblemInfo, other: &ProblemInfo) -> bool {
    one.objective != other.objective
        || match one.judge.zip(other.judge) {
            Some((one, other)) => one != other,
            None => one.fingerprint != other.fingerprint,
        }
}

impl Manifest {
    /// What keeps this run's rows from standing in `later`, which may add cases and solvers.
    pub(crate) fn change(&self, later: &Self) -> Option<Difference> {
        let is_same_format = self.format_version == later.format_version;
        let solver = || {
            self.solvers.iter().find_map(|was| {
                match later.solvers.iter().find(|is| is.name == was.name) {
                    Some(is) if is_same_format => was.change(is),
                    Some(is) => was.file_change(is),
                    None => Some(was.absence(&later.solvers)),
                }
            })
        };
        let problem = || {
            let changed = |was: &&ProblemInfo| {
                let is = later.problem(&was.name);
                is.is_some_and(|is| match is_same_format || was.fingerprint.is_none() {
                    true => judge_differs(was, is),
                    false => (was.objective, &was.fingerprint) != (is.objective, &is.fingerprint),
                })
            };
            let name = &self.problems.iter().find(changed)?.name;
            Some(format!("the files of problem `{name}` have changed"))
        };
        let builtin = || {
            let changed = |was: &&ProblemInfo| {
                (later.problem(&was.name)).is_some_and(|is| is.reference != was.reference)
            };
            let name = &self.problems.iter().find(changed)?.name;
            (self.solvers.iter().any(SolverInfo::is_builtin))
                .then(|| format!("the built-in solver of `{name}` is of another version"))
        };
        let limit = || {
            let series: HashMap<_, _> = later.series.iter().map(|is| (is.key(), is)).collect();
            self.series
                .iter()
                .find_map(|was| was.limit_change(series.get(&was.key())?))
        };
        let sandbox = || {
            let was = if self.sandbox { "on" } else { "off" };
            // Earlier formats come from before the sandbox was the default.
            let has_changed = self.sandbox != later.sandbox && (is_same_format || self.sandbox);
            has_changed.then(|| format!("the sandbox was {was} (see --sandbox and --no-sandbox)"))
        };
        solver()
            .or_else(problem)
            .or_else(builtin)
            .or_else(limit)
            .or_else(sandbox)
            .map(Difference)
    }
}
