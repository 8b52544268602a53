//! Specs: TOML files that say which cases to generate or read, and what they are worth.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use globset::GlobBuilder;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};

use super::groups::{self, GroupKeys, Scoring};
use super::layout::{self, Answers};
use super::series::Cases;
use super::{Case, Dataset, DatasetError, MAX_CASES, Seeds, Series, attachments};
use crate::files;
use crate::formats::Registry;
use crate::model::{LimitChoices, Params, Size, Time};
use crate::problem::{Problem, ProblemError};
use crate::toml_file::{TomlError, TomlFile, scalar};
use gradebench_generators::ParamError;

/// The most combinations of parameters in one spec.
const MAX_SERIES: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    seed: Option<u64>,
    #[serde(default, deserialize_with = "repeated_table")]
    group: Vec<GroupTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GroupTable {
    name: Spanned<String>,
    problem: Spanned<String>,
    count: Option<u64>,
    seeds: Option<Spanned<Value>>,
    files: Option<Vec<Spanned<String>>>,
    #[serde(default, deserialize_with = "one_or_more_tables")]
    params: Vec<ParamTable>,
    time_limit: Option<Time>,
    memory_limit: Option<Size>,
    output_limit: Option<Size>,
    points: Option<Spanned<f64>>,
    scoring: Option<Scoring>,
    requires: Option<Spanned<Vec<String>>>,
    public: Option<bool>,
    validator_args: Option<Spanned<String>>,
}

type ParamTable = BTreeMap<String, Spanned<Value>>;

/// Both ends count.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    from: i64,
    to: i64,
    step: Option<std::num::NonZeroUsize>,
    times: Option<i64>,
}

/// With `#[serde(untagged)]`, the values would lose their lines.
fn one_or_more_tables<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<ParamTable>, D::Error> {
    struct Tables;

    impl<'de> Visitor<'de> for Tables {
        type Value = Vec<ParamTable>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a table such as { n = 5 }, or a list of one or more")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            let tables = Vec::deserialize(SeqAccessDeserializer::new(list))?;
            match tables.is_empty() {
                true => Err(A::Error::invalid_length(0, &self)),
                false => Ok(tables),
            }
        }

        fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
            ParamTable::deserialize(MapAccessDeserializer::new(table)).map(|table| vec![table])
        }
    }

    source.deserialize_any(Tables)
}

/// A list of tables, with a hint for one that is written `[group]`.
fn repeated_table<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<GroupTable>, D::Error> {
    struct Tables;

    impl<'de> Visitor<'de> for Tables {
        type Value = Vec<GroupTable>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("[[group]] tables")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(list))
        }

        fn visit_map<A: MapAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
            Err(A::Error::custom(
                "expected a list; a table that can repeat takes double brackets, as in [[group]]",
            ))
        }
    }

    source.deserialize_any(Tables)
}

/// Problems' folders and inputs' files are found from `base`.
pub(super) fn read(
    file: &TomlFile,
    base: &Path,
    registry: &mut Registry,
    answers: &mut Answers,
) -> Result<Dataset, DatasetError> {
    let spec: Spec = file.parse()?;
    let (mut all, mut tables) = (Vec::new(), Vec::new());
    let mut prefixes = HashSet::new();
    for table in &spec.group {
        let reader = Reader { file, table };
        let problem = registry
            .open(table.problem.get_ref(), base)
            .map_err(|error| reader.mistake(&table.problem, error))?;
        let made = match (
            &table.files,
            table.count.is_some()
                || table.seeds.is_some()
                || table.params.iter().any(|params| !params.is_empty()),
        ) {
            (None, _) => reader.generated(
                &problem,
                spec.seed.unwrap_or(1),
                MAX_SERIES.saturating_sub(all.len()),
            )?,
            (Some(patterns), false) => vec![Series::listed(
                problem,
                table.name.get_ref(),
                reader.files(patterns, base, answers)?,
            )],
            (Some(_), true) => {
                return Err(reader
                    .mistake(&table.name, "`files` takes no `count`, `seeds` or `params`")
                    .into());
            }
        };
        for mut series in made {
            if let Cases::Numbered {
                prefix,
                key: Some(_),
                ..
            } = &series.cases
                && !prefixes.insert(prefix.clone())
            {
                let what = format!("the cases `{prefix}*` occur twice; use another name or value");
                return Err(reader.mistake(&table.name, what).into());
            }
            if let Some(args) = &table.validator_args {
                series
                    .set_validator_args(args.get_ref())
                    .map_err(|error| reader.mistake(args, error))?;
            }
            series.limits = LimitChoices {
                time: table.time_limit,
                memory: table.memory_limit,
                output: table.output_limit,
            };
            series.keys = GroupKeys {
                points: table.points.clone().map(Spanned::into_inner),
                scoring: table.scoring,
                requires: table
                    .requires
                    .clone()
                    .map(Spanned::into_inner)
                    .unwrap_or_default(),
                public: table.public,
            };
            all.push(series);
            tables.push(table);
        }
    }
    let groups = groups::trees(&all).map_err(|mistake| {
        let table: &GroupTable = tables[mistake.series];
        let key = match mistake.is_about_requires {
            true => table.requires.as_ref().map(Spanned::span),
            false => table.points.as_ref().map(Spanned::span),
        };
        file.error(key.unwrap_or(table.name.span()).start, mistake.message)
    })?;
    Ok(Dataset {
        series: joined(all),
        groups,
        ..Dataset::default()
    })
}

/// A run knows a series by its group and parameters, so tables that share those make one.
fn joined(all: Vec<Series>) -> Vec<Series> {
    let (mut joined, mut places) = (Vec::<Series>::new(), BTreeMap::new());
    for series in all {
        let identity = (
            series.problem.name().to_owned(),
            series.group.clone(),
            series.params.clone(),
        );
        let place = *places.entry(identity).or_insert(joined.len());
        let is_pinned =
            |series: &Series| !matches!(series.cases, Cases::Numbered { key: Some(_), .. });
        match joined.get_mut(place) {
            Some(known)
                if (is_pinned(known) || is_pinned(&series))
                    && (known.limits, &known.settings) == (series.limits, &series.settings) =>
            {
                let cases = [&*known, &series]
                    .map(|series| (0..series.len()).map(|index| series.case(index)));
                known.cases = Cases::sorted(cases.into_iter().flatten().collect());
            }
            _ => joined.push(series),
        }
    }
    joined
}

struct Reader<'a> {
    file: &'a TomlFile,
    table: &'a GroupTable,
}

impl Reader<'_> {
    fn mistake<T>(&self, at: &Spanned<T>, what: impl fmt::Display) -> TomlError {
        self.file.error(
            at.span().start,
            format!("group `{}`: {what}", self.table.name.get_ref()),
        )
    }

    fn generated(
        &self,
        problem: &Arc<Problem>,
        seed: u64,
        most: usize,
    ) -> Result<Vec<Series>, TomlError> {
        let table = self.table;
        let seeds = table
            .seeds
            .as_ref()
            .map(|seeds| self.seeds(seeds))
            .transpose()?;
        if table.count.is_some_and(|count| count > MAX_CASES) {
            return Err(self.mistake(&table.name, DatasetError::TooManyCases));
        }
        let series = |params: &ParamTable, written: Params| {
            let (problem, name) = (problem.clone(), table.name.get_ref());
            let made = match &seeds {
                Some(seeds) => Series::seeded(problem, name, &written, seeds),
                None => Series::generated(problem, seed, name, &written, table.count.unwrap_or(1)),
            };
            made.map_err(|error| {
                let value = match &error {
                    ProblemError::Params(ParamError::Unknown { name, .. }) => params.get(name),
                    ProblemError::Params(ParamError::Value { name, .. }) => params.get(*name),
                    _ => None,
                };
                value.map_or_else(
                    || self.mistake(&table.name, &error),
                    |value| self.mistake(value, &error),
                )
            })
        };
        let (mut all, defaults) = (Vec::new(), ParamTable::new());
        for params in table
            .params
            .iter()
            .chain(table.params.is_empty().then_some(&defaults))
        {
            for written in self.sweep(params, most - all.len())? {
                all.push(series(params, written)?);
            }
        }
        Ok(all)
    }

    fn seeds(&self, given: &Spanned<Value>) -> Result<Seeds, TomlError> {
        if self.table.count.is_some() {
            return Err(self.mistake(given, "give `seeds` or `count`, not both"));
        }
        let ranges = match given.get_ref().clone().try_into() {
            Ok(Range {
                from,
                to,
                step: None,
                times: None,
            }) => from
                .try_into()
                .ok()
                .zip(to.try_into().ok())
                .map(|(from, to)| vec![from..=to]),
            _ => values(given.get_ref()).and_then(|seeds| {
                seeds
                    .iter()
                    .map(|seed| seed.parse().ok().map(|seed| seed..=seed))
                    .collect()
            }),
        };
        let ranges = ranges.ok_or_else(|| {
            self.mistake(
                given,
                "`seeds` is a list of whole numbers, or { from = 0, to = 999 }",
            )
        })?;
        Seeds::new(ranges).map_err(|error| self.mistake(given, error))
    }

    /// Every combination of a table's values, with the last name in the alphabet varying fastest.
    fn sweep(&self, params: &ParamTable, most: usize) -> Result<Vec<Params>, TomlError> {
        let too_many = format!("a spec may have at most {MAX_SERIES} combinations of parameters");
        if most == 0 {
            return Err(self.mistake(&self.table.name, too_many));
        }
        let mut combinations = vec![Params::new()];
        for (name, given) in params {
            let values = values(given.get_ref()).ok_or_else(|| {
                let range = "or whole numbers such as { from = 1, to = 9, step = 2 } or { from = 1, to = 1000, times = 10 }, which must rise";
                self.mistake(
                    given,
                    format!("`{name}` must be a number, a string, a list of one or more, {range}"),
                )
            })?;
            if combinations.len() * values.len() > most {
                return Err(self.mistake(given, too_many));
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

    fn files(
        &self,
        patterns: &[Spanned<String>],
        base: &Path,
        answers: &mut Answers,
    ) -> Result<Vec<Case>, TomlError> {
        let mut cases = BTreeMap::new();
        for pattern in patterns {
            let paths =
                matching(pattern.get_ref(), base).map_err(|error| self.mistake(pattern, error))?;
            if paths.is_empty() {
                return Err(
                    self.mistake(pattern, format!("no file matches `{}`", pattern.get_ref()))
                );
            }
            // `hand/*` matches the arguments and files of cases too.
            let is_attached = |path: &PathBuf| {
                path.ancestors()
                    .take_while(|it| *it != base)
                    .any(attachments::is_attachment)
            };
            for path in paths.into_iter().filter(|path| !is_attached(path)) {
                let name = format!("{}-{}", self.table.name.get_ref(), layout::case_name(&path));
                cases.insert(
                    path.clone(),
                    Case::stored(name, path.clone(), answers.of(&path)),
                );
            }
        }
        // `hand/*` matches the answers too.
        let answers: HashSet<_> = cases
            .values()
            .filter_map(|case| std::path::absolute(case.answer.as_ref()?).ok())
            .collect();
        cases
            .retain(|path, _| !std::path::absolute(path).is_ok_and(|path| answers.contains(&path)));
        Ok(cases.into_values().collect())
    }
}

/// The values of a list, a range or a single one, if there are any.
fn values(given: &Value) -> Option<Vec<String>> {
    let values: Vec<_> = match given {
        Value::Array(values) => values.iter().map(scalar).collect::<Option<_>>()?,
        Value::Table(_) => {
            let Range {
                from,
                to,
                step,
                times,
            } = given.clone().try_into().ok()?;
            let next = |&number: &i64| match times {
                Some(times) => number.checked_mul(times),
                None => number.checked_add(step.map_or(1, usize::from).try_into().ok()?),
            };
            if times.is_some_and(|times| times < 2 || from < 1 || step.is_some()) {
                return None;
            }
            let numbers = std::iter::successors(Some(from), next).take_while(|&it| it <= to);
            // One more than a spec may have is enough to refuse it.
            numbers
                .take(MAX_SERIES + 1)
                .map(|number| number.to_string())
                .collect()
        }
        value => vec![scalar(value)?],
    };
    (!values.is_empty()).then_some(values)
}

/// The files that a glob names, from `base`.
fn matching(pattern: &str, base: &Path) -> Result<Vec<PathBuf>, Box<dyn std::error::Error>> {
    if base.join(pattern).is_file() {
        return Ok(vec![base.join(pattern)]);
    }
    let is_literal = |part: &Component<'_>| {
        !part
            .as_os_str()
            .to_string_lossy()
            .contains(['*', '?', '[', '{'])
    };
    let literal = PathBuf::from_iter(Path::new(pattern).components().take_while(is_literal));
    let rest = Path::new(pattern).strip_prefix(&literal)?.to_string_lossy();
    let glob = GlobBuilder::new(&rest)
        .literal_separator(true)
        .build()?
        .compile_matcher();
    let folder = Path::new(".").join(base).join(literal);
    let mut paths = files::list_deep(&folder)?;
    paths.retain(|path| {
        path.strip_prefix(&folder)
            .is_ok_and(|path| glob.is_match(path))
    });
    Ok(paths)
}
