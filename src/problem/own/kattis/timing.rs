//! A package's time limit: the one that it states, or the one that its submissions imply.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use gradebench_solvers::{Control, Progress};

use super::metadata::{Metadata, seconds};
use super::{Package, built, mistake, programs, unsupported};
use crate::files::{self, About};
use crate::model::Time;
use crate::problem::own::{fingerprint, lock_note, score};
use crate::problem::{ProblemError, cube_cache};
use crate::process::{self, Fault, Job};

/// The most time that a package's own submission gets while there is no limit.
pub(super) const PATIENCE: Duration = Duration::from_mins(1);

/// The limit in `problem.yaml`, or else in the files where problemtools and DOMjudge keep it.
pub(super) fn stated(folder: &Path, metadata: &Metadata) -> Result<Option<Duration>, ProblemError> {
    if let Some(limit) = metadata.time_limit() {
        return Ok(Some(limit));
    }
    for (name, key) in [
        (".timelimit", None),
        ("domjudge-problem.ini", Some("timelimit")),
    ] {
        let path = folder.join(name);
        if !path.is_file() {
            continue;
        }
        let text = files::read_text(&path)?;
        let value = key.map_or(Some(text.as_str()), |key| {
            let mut entries = text.lines().filter_map(|line| line.split_once('='));
            entries.find_map(|(name, value)| (name.trim() == key).then_some(value))
        });
        if let Some(value) = value.map(|value| value.trim().trim_matches(['\'', '"'])) {
            let wrong = || {
                mistake(
                    &path,
                    format!("expected a time limit in seconds, found `{value}`"),
                )
            };
            return score::number(value.as_bytes())
                .and_then(seconds)
                .ok_or_else(wrong)
                .map(Some);
        }
    }
    Ok(None)
}

impl Package {
    /// Times are noisy, and a resumed run or another shard needs the very same limit. So it is
    /// measured once for each state of the package, and kept in the cache.
    pub(super) fn implied_time_limit(
        &self,
        control: &Control<'_>,
    ) -> Result<Duration, ProblemError> {
        let submissions = self.folder.join("submissions");
        let overrides = submissions.join("submissions.yaml");
        if files::read_text(&overrides).is_ok_and(|text| text.contains("use_for_time_limit")) {
            return Err(unsupported(
                &overrides,
                "`use_for_time_limit`; give --time-limit",
            ));
        }
        let verdicts: &[&str] = match self.metadata.is_legacy() {
            true => &["accepted"],
            false => &["accepted", "wrong_answer", "run_time_error"],
        };
        let mut sources = Vec::new();
        for verdict in verdicts {
            sources.extend(programs(&submissions.join(verdict))?);
        }
        let mut inputs = vec![self.folder.join(super::FILE)];
        inputs.extend(self.data.cases.iter().map(|case| case.path.clone()));
        inputs.extend(super::files_of(&sources)?);
        let state = fingerprint(&self.folder, &inputs)?;

        let path = cube_cache().join("time-limits").join(&state.to_hex()[..32]);
        let folder = path.parent().unwrap_or(&path);
        let note = std::fs::create_dir_all(folder)
            .about("create", folder)
            .and_then(|()| lock_note(&path));
        let kept = files::read_text(&path)
            .ok()
            .and_then(|text| text.parse().ok());
        let limit = match kept {
            Some(limit) => limit,
            None => {
                let limit = Time(self.measure(&sources, control)?);
                let written = note.and_then(|mut note| {
                    note.set_len(0)
                        .and_then(|()| writeln!(note, "{limit}"))
                        .writing(&path)
                });
                if let Err(error) = written {
                    (control.progress)(Progress::Warning(&format!(
                        "the time limit is not kept: {error}"
                    )));
                }
                limit
            }
        };
        (control.progress)(Progress::Notice(&format!(
            "{} states no time limit, and its submissions imply {limit}; --time-limit sets another",
            self.facts.name()
        )));
        Ok(limit.0)
    }

    fn measure(
        &self,
        sources: &[std::path::PathBuf],
        control: &Control<'_>,
    ) -> Result<Duration, ProblemError> {
        let ask =
            |cause: &str| format!("{cause}, so no time limit can be derived; give --time-limit");
        let mut slowest = None;
        for source in sources {
            let task = format!("timing {}", files::name_of(source));
            (control.progress)(Progress::Working {
                task: &task,
                done: None,
            });
            let solver = match built(source) {
                Ok(solver) => solver,
                // Its language may not be installed here.
                Err(ProblemError::Setup(_)) => continue,
                Err(error) => return Err(error),
            };
            for case in &self.data.cases {
                let outcome = process::run(&Job {
                    program: &solver.program,
                    stdin: &files::read(&case.path)?,
                    limits: self.metadata.solver_limits(PATIENCE),
                    sandbox: None,
                    folder: None,
                    files: &[],
                })?;
                if let Some(fault @ (Fault::Time { .. } | Fault::Wall { .. })) = outcome.fault {
                    return Err(mistake(source, ask(&fault.to_string())));
                }
                slowest = slowest.max(Some(outcome.cpu));
            }
        }
        let none = || {
            mistake(
                &self.folder,
                ask("it has no accepted submission that builds here"),
            )
        };
        let least = slowest.ok_or_else(none)?.as_secs_f64() * self.metadata.time_multiplier();
        let step = self.metadata.time_resolution();
        seconds((least / step).ceil().max(1.0) * step)
            .ok_or_else(|| mistake(&self.folder, ask("its multiplier is too large")))
    }
}
