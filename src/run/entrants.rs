//! Who has which program for which problem, under `--submissions`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Config, RunError, contestants};
use crate::dataset::Plan;
use crate::results::SolverInfo;
use crate::submission::{self, Languages, NamedProblem, Problems, Submission};
use crate::{files, plain};

/// A contestant, or under `--pass-at` the nth try of a contestant at each problem.
pub(crate) struct Entrant {
    /// Without the hashes of its files.
    pub(crate) info: SolverInfo,
    /// The file or folder that was handed in.
    pub(super) source: PathBuf,
    /// Each with its problem's position in [`Plan::problems`].
    pub(crate) programs: Vec<(usize, Submission)>,
}

impl Config {
    /// The table of languages for submissions. A problem's own programs get no `--compiler-args`.
    pub(super) fn submission_languages(&self) -> Result<Languages, RunError> {
        Ok(Languages::with_args(
            self.languages.as_deref(),
            &self.compiler_args,
        )?)
    }

    /// Those of `--submissions`, as they were handed in.
    pub(crate) fn entrants(
        &self,
        plan: &Plan,
        warn: &mut dyn FnMut(String),
    ) -> Result<Vec<Entrant>, RunError> {
        let Some(path) = &self.submissions else {
            return Ok(Vec::new());
        };
        let (languages, problems) = (self.submission_languages()?, plan.problems());
        let is_table = problems.len() > 1 || !self.pass_at.is_empty();
        let named = is_table.then(|| self.named_problems(plan));
        let mut found =
            submission::class(path, &languages, self.roster.as_deref(), named.as_ref())?;
        if let [problem] = problems[..]
            && let Some(package) = &problem.package
        {
            // Some files are programs only because the package declares their language.
            let mut known = std::mem::take(&mut found.submissions);
            known.retain(|it| !package.is_grader(&it.source));
            package.adopt(&mut found, &languages)?;
            found.submissions.append(&mut known);
            found.sort();
        }
        if let [problem] = problems[..] {
            found.name_after_folders(problem.name());
            let groups = HashSet::<_>::from_iter(plan.series().map(|(_, series)| &*series.group));
            let parts = found.submissions.iter().flat_map(|it| it.name.split('/'));
            let named = HashSet::<_>::from_iter(parts.filter(|part| groups.contains(part)));
            if problem.package.is_none() && named.len() > 1 {
                warn("programs are named after groups of tests, and each is graded on all; if those are separate problems, give each folder, as with tests/*".to_owned());
            }
        }
        let skipped = contestants::skipped(&found);
        (found.warnings.into_iter().chain(skipped)).for_each(&mut *warn);
        if found.submissions.is_empty() {
            return Err(RunError::NoSubmissions(path.clone()));
        }

        let names = Vec::from_iter(problems.iter().map(|problem| problem.name()));
        let mut most_tries = vec![0; names.len()];
        let (mut entrants, mut is_matched) = (Vec::new(), false);
        for mut submission in found.submissions {
            let source = submission.source.clone();
            let mut info = SolverInfo {
                name: submission.name.clone(),
                command: files::name_of(&submission.source),
                id: submission.id.clone(),
                late: submission.late,
                notes: std::mem::take(&mut submission.notes),
                ..SolverInfo::default()
            };
            let Some(programs) = submission.take_programs() else {
                let programs = (0..names.len())
                    .map(|at| (at, submission.clone()))
                    .collect();
                info.contestant = (!self.pass_at.is_empty()).then(|| info.name.clone());
                entrants.push(Entrant {
                    info,
                    source,
                    programs,
                });
                continue;
            };
            is_matched = true;
            let (mut tries, mut counts) = (vec![Vec::new()], vec![0; names.len()]);
            for (problem, mut program) in programs {
                let notes = program.notes.drain(..);
                (info.notes).extend(notes.map(|note| format!("{}: {note}", names[problem])));
                tries.resize_with(tries.len().max(counts[problem] + 1), Vec::new);
                tries[counts[problem]].push((problem, program));
                counts[problem] += 1;
                most_tries[problem] = counts[problem].max(most_tries[problem]);
            }
            for problem in (0..names.len()).filter(|&problem| counts[problem] == 0) {
                let reason = format!(
                    "handed in no program that is named after {}",
                    names[problem]
                );
                tries[0].push((problem, Submission::missing(&info.name, reason)));
            }
            for (programs, number) in tries.into_iter().zip(1..) {
                let mut own = info.clone();
                if !self.pass_at.is_empty() {
                    own.name = format!("{}#{number}", info.name);
                    own.contestant = Some(info.name.clone());
                }
                info.notes.clear();
                entrants.push(Entrant {
                    info: own,
                    source: source.clone(),
                    programs,
                });
            }
        }
        if is_table {
            self.table_warnings(&names, &most_tries, is_matched)
                .for_each(warn);
        }
        Ok(entrants)
    }

    fn table_warnings(
        &self,
        problems: &[&str],
        most_tries: &[usize],
        is_matched: bool,
    ) -> impl Iterator<Item = String> {
        let untried = problems
            .iter()
            .zip(most_tries)
            .filter(|(_, tries)| **tries == 0);
        let untried = Vec::from_iter(untried.map(|(name, _)| name));
        let names = plain::some_of(&untried);
        let unmatched = (!untried.is_empty()).then(|| match is_matched {
            true => format!("nobody has a program that is named after {names}"),
            false => {
                format!("most programs are named after none of {names}, so each is graded on all")
            }
        });
        let most = most_tries.iter().max().copied().unwrap_or_default();
        let too_many = self.pass_at.iter().filter(move |&&k| k as usize > most);
        let too_many = too_many
            .map(move |k| format!("--pass-at {k}: nobody has more than {most} tries at a problem"));
        unmatched.into_iter().chain(too_many)
    }

    pub(super) fn named_problems(&self, plan: &Plan) -> Problems {
        // A dataset of one problem stands for it, whatever the problem calls itself.
        let mut folders = HashMap::<&str, &Path>::new();
        for dataset in &plan.datasets {
            let mut names = dataset.series.iter().map(|series| series.problem.name());
            if let (Some(first), Some(path)) = (names.next(), &dataset.path)
                && names.all(|name| name == first)
            {
                folders.entry(first).or_insert(path);
            }
        }
        let named = plan.problems().into_iter().map(|problem| {
            let folder = (problem.info.path.as_deref()).or(folders.get(problem.name()).copied());
            NamedProblem {
                name: problem.name().to_owned(),
                folder: folder
                    .and_then(|it| it.canonicalize().ok())
                    .filter(|it| it.is_dir()),
            }
        });
        Problems::new(named.collect(), !self.pass_at.is_empty())
    }
}
