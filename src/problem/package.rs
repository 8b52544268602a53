//! What a problem's folder holds besides its rules, where it is a dataset too.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Settings;
use crate::model::{Group, LimitChoices};
use crate::submission::Submission;

#[derive(Default)]
pub(crate) struct Package {
    /// A group's cases stand together.
    pub(crate) cases: Vec<PackagedCase>,
    pub(crate) groups: Option<Group>,
    /// If it states no time limit. The problem's own is then the most that a submission gets.
    pub(crate) timing: Option<Timing>,
}

pub(crate) struct PackagedCase {
    pub(crate) group: String,
    pub(crate) name: String,
    pub(crate) input: PathBuf,
    pub(crate) answer: Option<PathBuf>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) limits: LimitChoices,
}

/// How the time limit follows from the jury's submissions.
pub(crate) struct Timing {
    /// Those that may not time out.
    pub(crate) submissions: Vec<Submission>,
    /// The limit is at least this many times the slowest one's time,
    pub(crate) multiplier: f64,
    /// and a multiple of this many seconds.
    pub(crate) resolution: f64,
}

impl Package {
    /// The case that `path` is the input or the answer of. It may itself be a link to another's.
    pub(crate) fn case_at(&self, path: &Path) -> Option<&PackagedCase> {
        let folder = std::path::absolute(path)
            .ok()?
            .parent()?
            .canonicalize()
            .ok()?;
        let path = folder.join(path.file_name()?);
        self.cases
            .iter()
            .find(|case| case.input == path || case.answer.as_ref() == Some(&path))
    }
}
