//! `manifest.csv`: the problem, group, seed, limits and parameters of each case in a folder.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path};

use gradebench_generators::Params;

use super::series::Cases;
use super::{Case, Dataset, DatasetError, Series};
use crate::files::{self, About, FileError, WholeFile};
use crate::model::{LimitChoices, UnitError};
use crate::plain;
use crate::problem::Registry;

pub(super) const FILE: &str = "manifest.csv";
const COLUMNS: [&str; 7] = [
    "case",
    "problem",
    "group",
    "seed",
    "time_limit",
    "memory_limit",
    "output_limit",
];
const PARAM_PREFIX: &str = "param_";

pub(super) fn write(folder: &Path, dataset: &Dataset) -> Result<(), FileError> {
    let path = folder.join(FILE);
    let mut file = WholeFile::create(&path)?;
    let mut table = csv::Writer::from_writer(&mut file);
    let names: BTreeSet<_> = dataset
        .series
        .iter()
        .flat_map(|series| series.params.keys())
        .collect();
    let param_columns = names.iter().map(|name| format!("{PARAM_PREFIX}{name}"));
    table
        .write_record(COLUMNS.map(String::from).into_iter().chain(param_columns))
        .writing(&path)?;

    let here = folder.canonicalize().reading(folder)?;
    for series in &dataset.series {
        let facts = series.problem.facts();
        // Relative, so that the two folders can move together.
        let own = facts
            .folder
            .as_ref()
            .and_then(|problem| pathdiff::diff_paths(problem, &here));
        let problem = own.map_or_else(|| facts.argument(), |path| path.display().to_string());
        let limits = series
            .limits
            .by_flag()
            .map(|(_, limit)| limit.unwrap_or_default());
        for case in (0..series.len()).map(|index| series.case(index)) {
            let seed = case.seed.map(|seed| seed.to_string()).unwrap_or_default();
            let params = names
                .iter()
                .map(|&name| series.params.get(name).map_or("", String::as_str));
            let fixed = [&case.name, &problem, &series.group, &seed]
                .into_iter()
                .chain(&limits);
            let cells = fixed.map(String::as_str).chain(params).map(plain::cell);
            table
                .write_record(cells.map(|cell| cell.into_owned()))
                .writing(&path)?;
        }
    }
    table.flush().writing(&path)?;
    drop(table);
    file.commit()
}

pub(super) fn read(
    folder: &Path,
    registry: &mut Registry,
    warnings: &mut Vec<String>,
) -> Result<Vec<Series>, DatasetError> {
    let path = folder.join(FILE);
    let text = files::read_text(&path)?;
    let mistake = |line, message: String| DatasetError::Listing {
        path: path.clone(),
        line,
        message,
    };
    let mut table = csv::ReaderBuilder::new()
        .trim(csv::Trim::All)
        .flexible(true)
        .from_reader(text.as_bytes());
    let header = table.headers().reading(&path)?.clone();
    let columns = COLUMNS.map(|name| {
        header
            .iter()
            .position(|found| found.eq_ignore_ascii_case(name))
    });
    if columns[..2].contains(&None) {
        let found = plain::brief(&Vec::from_iter(&header).join(","), 80);
        let expected = "a header with the columns `case` and `problem`, separated by commas";
        return Err(mistake(1, format!("expected {expected}, found `{found}`")));
    }

    // A misspelt limit would otherwise change verdicts in silence.
    let unread = header.iter().enumerate().filter(|&(at, name)| {
        !(name.is_empty() || name.starts_with(PARAM_PREFIX) || columns.contains(&Some(at)))
    });
    let unread = Vec::from_iter(unread.map(|(_, name)| format!("`{name}`")));
    if !unread.is_empty() {
        warnings.push(format!(
            "{}: ignoring {}; its columns are {} and {PARAM_PREFIX}NAME",
            path.display(),
            plain::brief(&unread.join(", "), 200),
            COLUMNS.join(", ")
        ));
    }

    let mut places = HashMap::new();
    let mut lists: Vec<(Series, Vec<Case>)> = Vec::new();
    for record in table.records() {
        let record = record.reading(&path)?;
        if record.iter().all(str::is_empty) {
            continue;
        }
        let mistake = |message| mistake(line_of(&record, &text), message);
        let cell =
            |at: Option<usize>| plain::from_cell(at.and_then(|at| record.get(at)).unwrap_or(""));
        let [name, problem, group, seed, time, memory, output] = &columns.map(cell);
        let params: Params = (header.iter().zip(&record))
            .filter_map(|(column, value)| Some((column.strip_prefix(PARAM_PREFIX)?, value)))
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| (name.to_owned(), plain::from_cell(value)))
            .collect();
        let limits = (|| {
            Ok(LimitChoices {
                time: given(time)?,
                memory: given(memory)?,
                output: given(output)?,
            })
        })();
        let limits = limits.map_err(|error: UnitError| mistake(error.to_string()))?;

        let kind = (problem.to_owned(), group.to_owned(), params.clone());
        let place = *places.entry(kind).or_insert(lists.len());
        if place == lists.len() {
            let problem = registry
                .open(problem, folder)
                .map_err(|error| mistake(error.to_string()))?;
            // What was generated gets back the empty parameters that it had in its spec.
            let resolved = problem.resolve(&params).ok().filter(|_| !params.is_empty());
            let (all, warning) = resolved
                .map(|found| (found.params, found.warning))
                .unwrap_or_default();
            let unset = all.into_iter().filter(|(_, value)| value.is_empty());
            let params = unset.chain(params).collect();
            let series = Series::listed(problem, group.to_owned(), Vec::new());
            lists.push((
                Series {
                    params,
                    limits,
                    warning,
                    ..series
                },
                Vec::new(),
            ));
        }
        let (series, cases) = &mut lists[place];
        if series.limits != limits {
            let what = "these limits differ from those of the group's earlier cases";
            return Err(mistake(format!("{what}; give the case a group of its own")));
        }
        cases.push(listed_case(folder, name, seed).map_err(mistake)?);
    }
    let fill = |(series, cases)| Series {
        cases: Cases::sorted(cases),
        ..series
    };
    Ok(lists.into_iter().map(fill).collect())
}

/// A record's own position lies before the line ends that the reader skipped to reach it.
fn line_of(record: &csv::StringRecord, text: &str) -> u64 {
    record.position().map_or(0, |position| {
        let skipped = text
            .bytes()
            .skip(position.byte() as usize)
            .take_while(|byte| b"\r\n".contains(byte));
        position.line() + skipped.filter(|&byte| byte == b'\n').count() as u64
    })
}

fn given<T: std::str::FromStr>(cell: &str) -> Result<Option<T>, T::Err> {
    (!cell.is_empty()).then(|| cell.parse()).transpose()
}

fn listed_case(folder: &Path, name: &str, seed: &str) -> Result<Case, String> {
    let within = Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    let file = folder.join(format!("{name}.in"));
    if !within || !file.is_file() {
        return Err(format!(
            "the folder has no file `{name}.in`; restore it, or remove this line"
        ));
    }
    let seed = given(seed).map_err(|_| {
        format!("expected a whole number as the seed, found `{seed}`; if a spreadsheet rounded it, clear the column")
    })?;
    Ok(Case {
        name: name.to_owned(),
        seed,
        file: Some(file),
    })
}
