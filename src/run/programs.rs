//! From what was handed in to the programs that are graded: with the rules of their packages and
//! the teacher's files, from their best entry points, and once where several are identical.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::entrants::Entrant;
use super::solution::Solution;
use super::{Grading, RunError, Solver, entry};
use crate::dataset::Plan;
use crate::model::{Control, Digest};
use crate::problem::Problem;
use crate::submission::{self, Include, Languages, Submission};
use crate::{files, plain};

/// One entrant's program for one problem.
struct Cell {
    entrant: usize,
    /// The ways that it could be built, the likeliest first.
    candidates: Vec<Submission>,
    /// The entry point of each candidate, before a driver took its place.
    entries: Vec<String>,
}

impl Grading {
    /// Gives the solvers that stand for `entrants` their programs.
    pub(super) fn admit(
        &mut self,
        entrants: Vec<Entrant>,
        control: &Control<'_>,
        warn: &mut dyn FnMut(String),
    ) -> Result<(), RunError> {
        if entrants.is_empty() {
            return Ok(());
        }
        // What is chosen must not depend on `--case`, which may leave out whole problems too.
        let whole = (!self.config.cases.is_empty())
            .then(|| self.config.plan())
            .transpose()?;
        let plan = whole.as_ref().map_or(&self.plan, |(plan, _)| plan);
        let problems = plan.problems();
        let (languages, named) = (
            self.config.submission_languages()?,
            self.config.named_problems(plan),
        );
        let include = self
            .config
            .include
            .as_deref()
            .map(Include::read)
            .transpose()?;
        (include.iter()).try_for_each(|all| all.check_folders(&named, &languages))?;

        let mut solvers = Vec::new();
        let mut columns = vec![Vec::new(); problems.len()];
        for (
            number,
            Entrant {
                mut info,
                source,
                programs,
            },
        ) in entrants.into_iter().enumerate()
        {
            for (problem, program) in programs {
                let folder = Path::new(if problems.len() > 1 {
                    problems[problem].name()
                } else {
                    ""
                });
                let files = program.named_files();
                info.files
                    .extend(files.filter_map(|(name, path)| hash(&folder.join(name), path)));
                columns[problem].push((number, program));
            }
            // Who handed in something of no use is not one who handed in nothing.
            if info.files.is_empty() {
                let inner = files::walk(&source)
                    .flatten()
                    .map(|entry| entry.into_path());
                let first = [source.clone()]
                    .into_iter()
                    .chain(inner)
                    .find(|path| path.is_file());
                info.files
                    .extend(first.and_then(|path| hash(files::name_of(&path).as_ref(), &path)));
            }
            solvers.push((info, HashMap::new(), Vec::new()));
        }
        let mut has_entry = false;
        for (place, (problem, column)) in problems.iter().zip(columns).enumerate() {
            let include = include
                .as_ref()
                .map(|all| all.for_problem(place, &named, &languages));
            let mut cells = Vec::new();
            for (entrant, program) in column {
                let named = (self.config.entry.as_ref())
                    .and_then(|name| program.starting_at(name, &languages));
                has_entry |= named.is_some();
                let candidates = named.map_or_else(|| program.candidates(), |it| vec![it]);
                cells.push(cell(
                    entrant,
                    candidates,
                    problem,
                    include.as_ref(),
                    &languages,
                )?);
            }
            if include.is_some() || !self.config.compiler_args.is_empty() {
                let programs = Vec::from_iter(cells.iter().map(|cell| &cell.candidates[0]));
                let build = |program: &_| Ok(self.executor.build(program)?.err());
                control.working(format!("trying the build of {}", problem.name()));
                submission::check_additions(include.as_ref(), &programs, &languages, build)?;
            }
            let choose = |cell| self.choose(cell, problem, plan, control);
            let chosen = cells.into_par_iter().with_max_len(1).map(choose);
            let prefix = match problems.len() {
                1 => String::new(),
                _ => format!("{}: ", problem.name()),
            };
            let mut originals = HashMap::<_, (Arc<Solution>, Vec<usize>)>::new();
            for (entrant, mut solution, note) in chosen.collect::<Result<Vec<_>, _>>()? {
                let (info, solutions, digests) = &mut solvers[entrant];
                info.notes
                    .extend(note.map(|note| format!("{prefix}{note}")));
                digests.push(solution.lasting_digest());
                let (is_program, digest) = (solution.is_program(), solution.digest);
                if let Some((original, authors)) = originals.get_mut(&digest).filter(|_| is_program)
                {
                    solution.share_with(original.clone());
                    // A jury may well keep one program under two names.
                    let source = solution.submission().map(|it| &it.source);
                    let jurys = problem.package.as_ref().zip(source);
                    if jurys.is_none_or(|(package, source)| package.jury_at(source).is_none()) {
                        authors.push(entrant);
                    }
                }
                let solution = Arc::new(solution);
                originals
                    .entry(digest)
                    .or_insert_with(|| (solution.clone(), vec![entrant]));
                solutions.insert(problem.name().to_owned(), solution);
            }
            let mut groups = Vec::from_iter(originals.into_values().map(|(_, authors)| authors));
            groups.retain(|authors| authors.len() > 1 && self.config.pass_at.is_empty());
            groups.sort();
            let names = |group: &Vec<usize>| {
                Vec::from_iter(group.iter().map(|&at| &*solvers[at].0.name)).join(", ")
            };
            if !groups.is_empty() {
                let groups = Vec::from_iter(groups.iter().map(names)).join("; ");
                warn(plain::line(&format!("{prefix}identical programs: {groups}")).into_owned());
            }
        }
        if let Some(name) = self
            .config
            .entry
            .as_ref()
            .filter(|_| !has_entry && self.config.only.is_empty())
        {
            return Err(RunError::NoSuchEntry(name.clone()));
        }

        let names = self.solvers.iter().map(|solver| solver.name().to_owned());
        let places: HashMap<String, usize> = names.zip(0..).collect();
        for (mut info, solutions, digests) in solvers {
            for note in &info.notes {
                warn(plain::line(&format!("{}: {note}", info.name)).into_owned());
            }
            info.digest = Option::<Vec<_>>::from_iter(digests).map(|all| Digest::of(&all));
            let place = places[&info.name];
            self.solvers[place] = Solver::with_solutions(info, solutions);
        }
        Ok(())
    }

    /// The cell's entrant, its best candidate, and a note if there was a choice.
    fn choose(
        &self,
        mut cell: Cell,
        problem: &Problem,
        plan: &Plan,
        control: &Control<'_>,
    ) -> Result<(usize, Solution, Option<String>), RunError> {
        let (mut best, mut labels, mut note) = (0, Vec::new(), None);
        if !self.config.pass_at.is_empty() && cell.candidates[0].is_program() {
            labels.push(cell.candidates[0].name.clone());
        }
        if cell.candidates.len() > 1 {
            control.working(format!("finding where {} starts", cell.candidates[0].name));
            best = entry::best(&cell.candidates, problem, (self, plan), control)?;
            let label = format!("started from {}", cell.entries.remove(best));
            note = Some(format!(
                "{label}, and not from {}",
                plain::some_of(&cell.entries)
            ));
            labels.push(label);
        }
        let mut solution = Solution::submitted(cell.candidates.swap_remove(best));
        solution.label = labels.join(", ");
        Ok((cell.entrant, solution, note))
    }
}

fn cell(
    entrant: usize,
    own: Vec<Submission>,
    problem: &Problem,
    include: Option<&Include>,
    languages: &Languages,
) -> Result<Cell, RunError> {
    let (mut candidates, mut entries, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let has_choice = own.len() > 1;
    for mut candidate in own {
        let entry = candidate.entry().map(|it| it.display().to_string());
        if let Some(package) = &problem.package {
            let name = candidate.name.clone();
            candidate = match package.jury_at(&candidate.source) {
                Some(jury) => jury.submission.clone(),
                None => candidate.handed_in(languages, &package.hints)?,
            };
            candidate.name = name;
        }
        include.inspect(|include| include.add_to(&mut candidate, languages));
        // With a driver, or an entry point that a package declares, all come to the same.
        if !has_choice || seen.insert(candidate.digest()) {
            candidates.push(candidate);
            entries.push(entry.unwrap_or_default());
        }
    }
    Ok(Cell {
        entrant,
        candidates,
        entries,
    })
}

/// A file's entry in [`SolverInfo::files`](crate::results::SolverInfo::files).
fn hash(name: &Path, path: &Path) -> Option<(String, String)> {
    Some((
        name.display().to_string(),
        files::show_hash(files::hash(path).ok()?),
    ))
}
