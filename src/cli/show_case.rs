//! `gradebench show RUN CASE`

use std::path::{Path, PathBuf};
use std::slice;

use super::{Console, Error, Status};
use crate::model::Verdict;
use crate::results::{
    Cases, Manifest, PlacedRow, ResultsError, Run, failure_path, input_path, output_path,
};
use crate::score::history;
use crate::{files, plain};

/// How much of a file is printed.
const MAX_LINES: usize = 5;
const MAX_STDERR_LINES: usize = 20;
const MAX_LINE_CHARS: usize = 160;

/// Whether `name` means a run, and not a problem.
pub(super) fn is_run(name: &str) -> bool {
    // Only `best` can fail to be located.
    history::locate(name).map_or(true, |(folder, _)| Manifest::exists_in(&folder))
}

pub(super) fn main(name: &str, case: &str, console: &Console) -> Result<Status, Error> {
    let (folder, solver) = history::locate(name)?;
    let run = Run::open(&folder)?;
    let (mut text, mut all_accepted, mut example) = (String::new(), true, None);
    Cases::of(slice::from_ref(&run))?.try_for_each(|rows| {
        let rows = rows.iter();
        let rows = rows.filter(|placed| solver.as_ref().is_none_or(|s| s == placed.row.solver));
        let rows = Vec::from_iter(rows);
        match rows.first() {
            Some(first) if first.row.case == case => {
                text += &describe(&run, &rows)?;
                all_accepted &= rows.iter().all(|p| p.row.verdict == Verdict::Accepted);
            }
            Some(first) if example.is_none() => example = Some(first.row.case.to_owned()),
            _ => {}
        }
        Ok::<_, ResultsError>(())
    })?;
    if text.is_empty() {
        return Err(match example {
            Some(first) => format!("{name} has no case `{case}`; its first is `{first}`").into(),
            None => format!("{name} has no results").into(),
        });
    }
    console.say(text.trim_end())?;
    Ok(Status::accepted_if(all_accepted))
}

fn describe(run: &Run, rows: &[&PlacedRow<'_>]) -> Result<String, ResultsError> {
    let (dataset, case) = (
        &run.manifest.series[rows[0].series].dataset,
        rows[0].row.case,
    );
    let mut text = plain::line(&format!("case {case} of {dataset}")).into_owned() + "\n";
    let failure = |solver: &str| run.path.join(failure_path(solver, dataset, case, "in"));
    let inputs = std::iter::once(run.path.join(input_path(dataset, case)));
    let mut inputs = inputs.chain(rows.iter().map(|placed| failure(placed.row.solver)));
    if let Some(input) = inputs.find(|path| path.exists()) {
        text += &excerpt("input", &input)?;
    }
    for PlacedRow { row, .. } in rows {
        let facts = [
            Some(row.verdict.to_string()),
            row.score.map(|score| format!("score {score}")),
            row.cpu_micros.map(|micros| format!("{} ms", micros / 1000)),
            Some(row.message.to_owned()).filter(|message| !message.is_empty()),
        ];
        let measures = row
            .measures
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        let facts = Vec::from_iter(facts.into_iter().flatten().chain(measures)).join(", ");
        text += &format!("\n{}\n", plain::line(&format!("{}: {facts}", row.solver)));

        let dataset = (run.manifest.datasets.len() > 1).then_some(dataset.as_str());
        let output = run.path.join(output_path(row.solver, dataset, case, "out"));
        let folders = [failure(row.solver), output].map(|path| path.with_file_name(""));
        let mut kept = Vec::new();
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            kept.extend(files::list(folder)?);
        }
        let stem = files::escape_name(case) + ".";
        let with = |is_wanted: &dyn Fn(&str) -> bool| -> Option<&PathBuf> {
            let extension =
                |path: &Path| Some(files::name_of(path).strip_prefix(&stem)?.to_owned());
            kept.iter()
                .find(|path| extension(path).is_some_and(|e| is_wanted(&e)))
        };
        let mut files = String::new();
        for (label, extension) in [("output", "out"), ("dialogue", "log"), (STDERR, "err")] {
            if let Some(path) = with(&|found| found == extension) {
                files += &excerpt(label, path)?;
            }
        }
        if let Some(path) = with(&|found| found == "svg" || found.starts_with("picture")) {
            files += &format!("picture: {}\n", path.display());
        }
        text += match files.as_str() {
            "" => "its files were not kept; --keep-outputs keeps those of every case\n",
            files => files,
        };
    }
    Ok(text + "\n")
}

const STDERR: &str = "standard error";

/// A file's path with its first lines, or the last of standard error.
fn excerpt(label: &str, path: &Path) -> Result<String, ResultsError> {
    let content = fs_err::read(path)?;
    let content = String::from_utf8_lossy(&content);
    let count = content.lines().count();
    let (skipped, most) = match label {
        STDERR => (count.saturating_sub(MAX_STDERR_LINES), MAX_STDERR_LINES),
        _ => (0, MAX_LINES),
    };
    let lines = plain::counted(count as u64, "line");
    let mut text = format!("{label}: {} ({lines})\n", path.display());
    for line in content.lines().skip(skipped).take(most) {
        text += &format!("    {}\n", plain::brief(line, MAX_LINE_CHARS));
    }
    Ok(text)
}
