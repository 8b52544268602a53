//! Writing a dataset as a folder, or bringing one up to date.

use std::path::Path;

use rayon::prelude::*;

use super::refresh::{Changes, Digests, Refresh};
use super::{Case, DatasetError, Plan, PlannedCase, Series, attachments, listing};
use crate::formats::Registry;
use crate::model::{Control, Digest};
use crate::problem::{Flags, Instance, Package, Problem, ProblemError};
use crate::{files, plain};

const RECORD: &str = ".gradebench-files";

pub(crate) struct Written {
    pub(crate) changes: Changes,
    /// The names of cases that have the same input.
    pub(crate) duplicates: Vec<Vec<String>>,
}

/// Writes the plan's one dataset: `manifest.csv`, `CASE.in` and, if wanted, a checked `CASE.ans`.
pub(crate) fn write_folder(
    plan: &Plan,
    path: &Path,
    with_answers: bool,
    control: &Control<'_>,
    case_done: &(dyn Fn() + Sync),
) -> Result<Written, DatasetError> {
    let folder = Refresh::open(path, RECORD, || recognise(path))?;
    for (_, series) in plan.series().filter(|_| with_answers) {
        let case = series.case(0);
        if case.answer.is_none() && planted_answer(series, &case).is_none() {
            series
                .problem
                .reference()?
                .prepare(&Flags::default(), control)?;
        }
    }
    fs_err::create_dir_all(path)?;
    let control = &Control {
        threads: 1,
        ..*control
    };
    for dataset in &plan.datasets {
        folder.put(listing::FILE, &listing::text(path, dataset)?)?;
    }
    let inputs = (0..plan.len()).into_par_iter().map(|position| {
        let input = put_case(&folder, path, &plan.case(position), with_answers, control)?;
        case_done();
        Ok((input.0, position))
    });
    let mut inputs = inputs.collect::<Result<Vec<_>, DatasetError>>()?;
    inputs.sort_unstable();
    let alike = inputs.chunk_by(|first, second| first.0 == second.0);
    let mut duplicates = Vec::from_iter(alike.filter(|alike| alike.len() > 1).map(|alike| {
        Vec::from_iter(
            alike
                .iter()
                .map(|&(_, position)| plan.case(position).case.name),
        )
    }));
    duplicates.sort();
    Ok(Written {
        changes: folder.commit()?,
        duplicates,
    })
}

/// Writes a package's data under the names that its own tools give, once its inputs are validated.
pub(crate) fn write_package(
    problem: &Problem,
    package: &Package,
    path: &Path,
) -> Result<Written, DatasetError> {
    let folder = Refresh::open(path, RECORD, || None)?;
    let interactions = package.cases.par_iter().map(|case| {
        let recorded = case.load(problem).and_then(|instance| {
            instance.validate()?;
            let record = package.interactions.get(&case.name);
            record.map(|record| record(&instance)).transpose()
        });
        let file = recorded.map_err(|source| DatasetError::Case {
            case: case.name.clone(),
            source,
        })?;
        Ok(file.map(|file| (format!("{}.interaction", case.name), file)))
    });
    let interactions = interactions.collect::<Result<Vec<_>, DatasetError>>()?;
    fs_err::create_dir_all(path)?;
    let interactions = interactions.par_iter().flatten();
    (package.generated.par_iter().chain(interactions))
        .try_for_each(|(name, file)| folder.put(name, &files::read(file)?).map(drop))?;
    Ok(Written {
        changes: folder.commit()?,
        duplicates: Vec::new(),
    })
}

/// Gives a digest of all that a solver is given.
fn put_case(
    folder: &Refresh,
    path: &Path,
    PlannedCase { series, case, .. }: &PlannedCase<'_>,
    with_answer: bool,
    control: &Control<'_>,
) -> Result<Digest, DatasetError> {
    let made = (|| {
        if control.is_stopped() {
            return Err(ProblemError::Stopped);
        }
        let instance = series.load(case)?;
        instance.validate()?;
        let answer = (with_answer || case.answer.is_some())
            .then(|| checked_answer(series, case, &instance, control));
        Ok((answer.transpose()?, instance))
    })();
    let (answer, instance) = made.map_err(|source| DatasetError::Case {
        case: case.name.clone(),
        source,
    })?;
    let name = |extension: &str| format!("{}.{extension}", case.name);
    let mut is_same = true;
    let mut note = |name: &str, digest| is_same &= folder.earlier(name) == Some(digest);
    let settings = &instance.settings;
    let args = plain::shell_command(&settings.solver_args) + "\n";
    let args = (!settings.solver_args.is_empty()).then_some((attachments::ARGS, args.as_bytes()));
    let mut digests = Vec::new();
    for (extension, content) in args.into_iter().chain([("in", instance.text())]) {
        let name = name(extension);
        let digest = folder.put(&name, content)?;
        note(&name, digest);
        digests.push(digest);
    }
    for (place, file) in settings.working_files()? {
        let name = format!("{}/{place}", name(attachments::FILES));
        note(&name, files::digest(&file));
        folder.copy(&name, &file)?;
    }
    is_same &= args.is_some() == folder.earlier(&name(attachments::ARGS)).is_some();
    let (answer_name, was_written) = (name("ans"), folder.earlier(&name("in")).is_some());
    match answer {
        Some(answer) => _ = folder.put(&answer_name, &answer)?,
        None if is_same => folder.keep(&answer_name),
        None => {
            // Somebody's own answer to the earlier input would pass for an answer to the new one.
            let is_ours = |file: &Path| Some(files::digest(file)) == folder.earlier(&answer_name);
            let answers = ["ans", "out"].map(|extension| path.join(name(extension)));
            let mut others = answers
                .into_iter()
                .filter(|file| file.exists() && !is_ours(file));
            if let Some(file) = others.next().filter(|_| was_written) {
                return Err(DatasetError::NotOurs(file));
            }
        }
    }
    Ok(Digest::of(&(digests, settings.attempt_digest())))
}

/// The record for a folder that has a listing and none: the files that its seeds make again.
fn recognise(folder: &Path) -> Option<Digests> {
    let dataset = listing::read(folder, &mut Registry::new(None, Default::default()).ok()?).ok()?;
    let mut ours = Vec::new();
    for series in &dataset.series {
        for case in series.stored_cases() {
            let generated = Case {
                input: None,
                ..case.clone()
            };
            let made = case.seed.and_then(|_| series.bytes(&generated).ok());
            if made.is_some()
                && made
                    == series
                        .load(case)
                        .ok()
                        .map(|instance| instance.text().to_vec())
            {
                ours.push(format!("{}.in", case.name));
                let planted = planted_answer(series, &generated);
                let is_planted = planted.is_some()
                    && planted
                        == case
                            .answer
                            .as_deref()
                            .and_then(|path| files::read(path).ok());
                ours.extend(is_planted.then(|| format!("{}.ans", case.name)));
            }
        }
    }
    ours.first()?;
    ours.push(listing::FILE.to_owned());
    Some(
        ours.into_iter()
            .map(|name| (name.clone(), files::digest(&folder.join(name))))
            .collect(),
    )
}

/// The answer that the generator hid in a case.
pub(crate) fn planted_answer(series: &Series, case: &Case) -> Option<Vec<u8>> {
    // A file may have been edited since its seed made it.
    let seed = case.seed.filter(|_| case.input.is_none())?;
    series
        .problem
        .generator
        .as_ref()?
        .planted_answer(&series.params, seed)
}

/// The case's own answer, or else the planted one, or else the reference solver's.
pub(crate) fn checked_answer(
    series: &Series,
    case: &Case,
    instance: &Instance<'_>,
    control: &Control<'_>,
) -> Result<Vec<u8>, ProblemError> {
    let answer = match planted_answer(series, case) {
        Some(planted) => planted,
        None => instance.answer_under(control)?.to_vec(),
    };
    if series.problem.judge.as_batch().is_some() {
        let checked = instance.check(&answer)?;
        if !checked.is_accepted() {
            return Err(ProblemError::Judge(format!(
                "the reference answer is {}: {}",
                checked.verdict, checked.message
            )));
        }
        if let Some(conflict) = case.answer_conflict(instance, control)? {
            return Err(ProblemError::Judge(conflict));
        }
    }
    Ok(answer)
}
