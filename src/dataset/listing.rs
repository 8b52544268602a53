//! `manifest.csv`: the problem, group, seed, limits and parameters of each case in a folder.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Component, Path};
use std::str::FromStr;

use super::groups::{self, GroupKeys, Scoring};
use super::series::Cases;
use super::{Answers, Case, Dataset, DatasetError, Series};
use crate::formats::Registry;
use crate::model::{LimitChoices, Params};
use crate::table::{Record, Table};
use crate::{files, plain};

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
/// Written only for a dataset that has any of them.
const GROUP_COLUMNS: [&str; 5] = ["points", "scoring", "requires", "public", "validator_args"];
const PARAM_PREFIX: &str = "param_";

/// The file's content, for a dataset that is written to `folder`.
pub(super) fn text(folder: &Path, dataset: &Dataset) -> io::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let names = BTreeSet::from_iter(
        dataset
            .series
            .iter()
            .flat_map(|series| series.params.keys()),
    );
    let has_groups = dataset
        .series
        .iter()
        .any(|series| group_cells(series).iter().any(|cell| !cell.is_empty()));
    let group_columns = if has_groups { GROUP_COLUMNS.len() } else { 0 };
    let header = COLUMNS
        .iter()
        .chain(&GROUP_COLUMNS[..group_columns])
        .map(|&name| name.to_owned());
    table.write_record(header.chain(names.iter().map(|name| format!("{PARAM_PREFIX}{name}"))))?;
    let here = fs_err::canonicalize(folder)?;
    for series in &dataset.series {
        let problem = match &series.problem.info.path {
            // Relative, so that the two folders can move together.
            Some(path) => files::relative(path, &here).display().to_string(),
            None => series.problem.name().to_owned(),
        };
        let limits = series
            .limits
            .by_flag()
            .map(|(_, limit)| limit.unwrap_or_default());
        let of_group = group_cells(series);
        for case in (0..series.len()).map(|index| series.case(index)) {
            let seed = case.seed.map(|seed| seed.to_string()).unwrap_or_default();
            let params = names
                .iter()
                .map(|&name| series.params.get(name).map_or("", String::as_str));
            let fixed = [&case.name, &problem, &series.group, &seed]
                .into_iter()
                .chain(&limits)
                .chain(&of_group[..group_columns]);
            let cells = fixed.map(String::as_str).chain(params).map(plain::cell);
            table.write_record(cells.map(|cell| cell.into_owned()))?;
        }
    }
    table.into_inner().map_err(|error| error.into_error())
}

fn group_cells(series: &Series) -> [String; GROUP_COLUMNS.len()] {
    let GroupKeys {
        points,
        scoring,
        requires,
        public,
    } = &series.keys;
    [
        points.map(|points| points.to_string()).unwrap_or_default(),
        scoring
            .map(|scoring| format!("{scoring:?}").to_lowercase())
            .unwrap_or_default(),
        plain::shell_command(requires),
        public.map(|public| public.to_string()).unwrap_or_default(),
        plain::shell_command(&series.settings.validator_args),
    ]
}

pub(super) fn read(folder: &Path, registry: &mut Registry) -> Result<Dataset, DatasetError> {
    let path = folder.join(FILE);
    let text = files::read_text(&path)?;
    let mistake = |line, message| DatasetError::Listing {
        path: path.clone(),
        line,
        message,
    };
    let is_header = |row: &Record| COLUMNS[..2].iter().all(|name| row.find(name).is_some());
    let table = Table::parse(&text, is_header).ok_or_else(|| {
        let found = plain::brief(text.lines().next().unwrap_or_default(), 80);
        mistake(
            1,
            format!("expected a header with the columns `case` and `problem`, found `{found}`"),
        )
    })?;
    let header = &table.header;
    let (columns, group_columns) = (
        COLUMNS.map(|name| header.find(name)),
        GROUP_COLUMNS.map(|name| header.find(name)),
    );
    let names = Vec::from_iter((0..header.cells.len()).map(|at| header.cell(at)));

    let mut places = HashMap::new();
    let mut lists: Vec<(Series, Vec<Case>, u64)> = Vec::new();
    for record in &table.records {
        let mistake = |message| mistake(record.line, message);
        let cell = |at: Option<usize>| at.map(|at| record.cell(at)).unwrap_or_default();
        let [name, problem, group, seed, time, memory, output] = columns.map(cell);
        let params = names.iter().enumerate().filter_map(|(at, column)| {
            Some((
                column.strip_prefix(PARAM_PREFIX)?.to_owned(),
                record.cell(at),
            ))
        });
        let params: Params = params.filter(|(_, value)| !value.is_empty()).collect();
        let limits = LimitChoices {
            time: given(&time).map_err(mistake)?,
            memory: given(&memory).map_err(mistake)?,
            output: given(&output).map_err(mistake)?,
        };
        let of_group = group_columns.map(cell);
        let place = *places
            .entry((
                problem.clone(),
                group.clone(),
                params.clone(),
                of_group.clone(),
            ))
            .or_insert(lists.len());
        if place == lists.len() {
            let problem = registry
                .open(&problem, folder)
                .map_err(|error| mistake(error.to_string()))?;
            // What was generated gets back the empty parameters that it had in its spec.
            let resolved = problem
                .generator()
                .and_then(|generator| generator.resolve(&params));
            let resolved = resolved.ok().filter(|_| !params.is_empty());
            let (all, warning) = resolved
                .map(|found| (found.params, found.warning))
                .unwrap_or_default();
            let params = all
                .into_iter()
                .filter(|(_, value)| value.is_empty())
                .chain(params)
                .collect();
            let mut series = Series {
                params,
                limits,
                warning,
                ..Series::listed(problem, &group, Vec::new())
            };
            read_group(&mut series, &of_group).map_err(mistake)?;
            lists.push((series, Vec::new(), record.line));
        }
        let (series, cases, _) = &mut lists[place];
        if series.limits != limits {
            let what = "these limits differ from those of the group's earlier cases";
            return Err(mistake(format!("{what}; give the case a group of its own")));
        }
        cases.push(listed_case(folder, name, &seed).map_err(mistake)?);
    }

    let fill = |(series, cases, line)| {
        (
            Series {
                cases: Cases::sorted(cases),
                ..series
            },
            line,
        )
    };
    let (series, lines): (Vec<_>, Vec<_>) = lists.into_iter().map(fill).unzip();
    let groups =
        groups::trees(&series).map_err(|found| mistake(lines[found.series], found.message))?;
    // A misspelt limit would otherwise change verdicts in silence.
    let is_read = |at| columns.contains(&Some(at)) || group_columns.contains(&Some(at));
    let unread = names
        .iter()
        .enumerate()
        .filter(|&(at, name)| !(name.is_empty() || name.starts_with(PARAM_PREFIX) || is_read(at)));
    let unread = Vec::from_iter(unread.map(|(_, name)| format!("`{name}`")));
    let warning = (!unread.is_empty()).then(|| {
        let known = [&COLUMNS[..], &GROUP_COLUMNS].concat().join(", ");
        let unread = plain::brief(&unread.join(", "), 200);
        format!(
            "{}: ignoring {unread}; its columns are {known} and {PARAM_PREFIX}NAME",
            path.display()
        )
    });
    Ok(Dataset {
        series,
        groups,
        warnings: Vec::from_iter(warning),
        ..Dataset::default()
    })
}

fn read_group(
    series: &mut Series,
    [points, scoring, requires, public, args]: &[String; 5],
) -> Result<(), String> {
    series.keys = GroupKeys {
        // No thousands are marked in points, so a comma is a decimal mark.
        points: given(&points.replace(',', "."))
            .map_err(|_| format!("expected a number of points, found `{points}`"))?,
        scoring: match scoring.to_lowercase().as_str() {
            "" => None,
            "min" => Some(Scoring::Min),
            "sum" => Some(Scoring::Sum),
            _ => {
                return Err(format!(
                    "expected min or sum as the scoring, found `{scoring}`"
                ));
            }
        },
        requires: shlex::split(requires)
            .ok_or("`requires` has a quotation mark that is not closed")?,
        public: given(&public.to_lowercase())
            .map_err(|_| format!("expected true or false for public, found `{public}`"))?,
    };
    series
        .set_validator_args(args)
        .map_err(|error| error.to_string())
}

fn given<T: FromStr<Err: ToString>>(cell: &str) -> Result<Option<T>, String> {
    (!cell.is_empty())
        .then(|| cell.parse())
        .transpose()
        .map_err(|error: T::Err| error.to_string())
}

fn listed_case(folder: &Path, name: String, seed: &str) -> Result<Case, String> {
    let within = Path::new(&name)
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    let input = folder.join(format!("{name}.in"));
    if !within || !input.is_file() {
        return Err(format!(
            "the folder has no file `{name}.in`; restore it, or remove this line"
        ));
    }
    let seed = given(seed).map_err(|_| {
        format!("expected a whole number as the seed, found `{seed}`; if a spreadsheet rounded it, clear the column")
    })?;
    let answer = Answers::beside(&input);
    Ok(Case {
        seed,
        ..Case::stored(name, input, answer)
    })
}
