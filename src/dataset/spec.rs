//! Specs: TOML files that say which cases to generate.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use gradebench_generators::Params;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::series::Cases;
use super::{DatasetError, MAX_CASES, Series};
use crate::model::{LimitChoices, Size, Time};
use crate::problem::Registry;
use crate::toml_file::{TomlError, TomlFile, scalar};

/// The most combinations of parameters in one spec.
const MAX_SERIES: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    #[serde(default = "one")]
    seed: u64,
    #[serde(default)]
    group: Vec<Group>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    name: Spanned<String>,
    problem: Spanned<String>,
    #[serde(default = "one")]
    count: u64,
    #[serde(default)]
    params: BTreeMap<String, Spanned<Value>>,
    time_limit: Option<Time>,
    memory_limit: Option<Size>,
    output_limit: Option<Size>,
}

fn one() -> u64 {
    1
}

/// Problems' folders are found from `base`.
pub(super) fn read(
    file: &TomlFile,
    base: &Path,
    registry: &mut Registry,
) -> Result<Vec<Series>, DatasetError> {
    let spec: Spec = file.parse()?;
    let mut all = Vec::new();
    let mut stems = HashSet::new();
    for group in &spec.group {
        let name = group.name.get_ref();
        let mistake = |at: usize, what: String| file.error(at, format!("group `{name}`: {what}"));
        let at_name = group.name.span().start;
        if group.count > MAX_CASES {
            return Err(mistake(at_name, DatasetError::TooManyCases.to_string()).into());
        }
        let problem = registry.open(group.problem.get_ref(), base);
        let problem =
            problem.map_err(|error| mistake(group.problem.span().start, error.to_string()))?;
        for written in sweep(file, group, MAX_SERIES - all.len())? {
            let made = Series::generated(problem.clone(), spec.seed, name, &written, group.count);
            let mut series = made.map_err(|error| {
                let words = error.to_string();
                let named = group
                    .params
                    .iter()
                    .find(|(name, _)| words.contains(&format!("`{name}`")));
                mistake(
                    named.map_or(at_name, |(_, value)| value.span().start),
                    words,
                )
            })?;
            if let Cases::Generated { stem, .. } = &series.cases
                && !stems.insert(stem.clone())
            {
                let what = format!("the cases `{stem}-*` occur twice; use another name or value");
                return Err(mistake(at_name, what).into());
            }
            let (time, memory, output) = (group.time_limit, group.memory_limit, group.output_limit);
            series.limits = LimitChoices {
                time,
                memory,
                output,
            };
            all.push(series);
        }
    }
    Ok(all)
}

/// Every combination of a group's values, with the last name in the alphabet varying fastest.
fn sweep(file: &TomlFile, group: &Group, most: usize) -> Result<Vec<Params>, TomlError> {
    let too_many = format!("a spec may have at most {MAX_SERIES} combinations of parameters");
    if most == 0 {
        return Err(file.error(group.name.span().start, too_many));
    }
    let mut combinations = vec![Params::new()];
    for (name, given) in &group.params {
        let values = match given.get_ref() {
            Value::Array(values) => values.iter().map(scalar).collect(),
            value => scalar(value).map(|value| vec![value]),
        };
        let Some(values) = values.filter(|values| !values.is_empty()) else {
            let what = format!("`{name}` must be a number, a string, or a list of one or more");
            return Err(file.error(given.span().start, what));
        };
        if combinations.len() * values.len() > most {
            return Err(file.error(given.span().start, too_many));
        }
        let extend = |so_far: &Params, value: &String| {
            so_far
                .clone()
                .into_iter()
                .chain([(name.clone(), value.clone())])
                .collect()
        };
        combinations = combinations
            .iter()
            .flat_map(|so_far| values.iter().map(move |value| extend(so_far, value)))
            .collect();
    }
    Ok(combinations)
}
