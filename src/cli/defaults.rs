//! `gradebench.toml`: each key is the default value of the flag of `run` that has its name.

use std::collections::BTreeMap;
use std::error::Error as _;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use toml::{Spanned, Value};

use super::Error;
use crate::toml_file::{TomlFile, scalar};

const FILE: &str = "gradebench.toml";

pub(super) fn exist() -> bool {
    Path::new(FILE).exists()
}

/// `run` with the file's defaults, but for those that conflict with a flag that is `given`.
pub(super) fn apply(mut run: Command, given: &ArgMatches) -> Result<Command, Error> {
    let file = TomlFile::read(Path::new(FILE))?;
    let keys = file.parse::<BTreeMap<Spanned<String>, Value>>()?;
    let is_given = |id: &str| given.value_source(id) == Some(ValueSource::CommandLine);
    let has_problem = is_given("problem") || keys.keys().any(|key| key.get_ref() == "problem");
    // With --seeds the problem is named once: by --problem, or in place of a dataset.
    let excludes = |one: &Arg, other: &Arg| match [one, other].map(|arg| arg.get_id().as_str()) {
        ["seeds", "datasets"] => has_problem,
        ["problem", "datasets"] => is_given("seeds") && is_given("datasets"),
        _ => run.get_arg_conflicts_with(one).contains(&other),
    };

    let mut defaults: Vec<(&Arg, Vec<&'static str>)> = Vec::new();
    for (key, value) in keys {
        let error = |message: &str| file.error(key.span().start, format!("`{key}`{message}"));
        let mut known = run.get_arguments().filter(|arg| !arg.is_last_set());
        let arg = known.find(|arg| is_named(arg, key.get_ref()));
        let arg = arg.ok_or_else(|| error(" is no argument of run; see gradebench run --help"))?;
        let values = values(arg, &value).map_err(|cause| error(&cause))?;
        let mut flags = run
            .get_arguments()
            .filter(|other| is_given(other.get_id().as_str()));
        if value == Value::Boolean(false)
            || flags.any(|other| excludes(arg, other) || excludes(other, arg))
        {
            continue;
        }
        let conflicts = |one: &Arg, other: &Arg| run.get_arg_conflicts_with(one).contains(&other);
        if let Some((other, _)) = defaults
            .iter()
            .find(|(other, _)| *other == arg || conflicts(arg, other) || conflicts(other, arg))
        {
            let other = other.get_long().unwrap_or("dataset");
            return Err(error(&format!(" cannot be used with `{other}`")).into());
        }
        defaults.push((arg, values));
    }
    let defaults = Vec::from_iter(
        defaults
            .into_iter()
            .map(|(arg, values)| (arg.get_id().clone(), values)),
    );
    // `mut_args` keeps the order of the arguments, on which those without a flag depend.
    run = run.mut_args(
        |arg| match defaults.iter().find(|(id, _)| id == arg.get_id()) {
            Some((_, values)) => arg.default_values(values),
            None => arg,
        },
    );
    Ok(run)
}

/// A key is a flag's name, with dashes or underscores, and may be in the plural.
fn is_named(arg: &Arg, key: &str) -> bool {
    let name = arg.get_long().unwrap_or(arg.get_id().as_str());
    name.trim_end_matches('s') == key.replace('_', "-").trim_end_matches('s')
}

/// A key's values as they would be typed, or why `arg` does not take them.
fn values(arg: &Arg, value: &Value) -> Result<Vec<&'static str>, String> {
    let values = match (arg.get_action(), value) {
        (ArgAction::SetTrue, Value::Boolean(_)) => std::slice::from_ref(value),
        (ArgAction::SetTrue, _) => return Err(" must be true or false".into()),
        (ArgAction::Append, Value::Array(values)) => &values[..],
        (_, Value::Array(values)) if values.len() == 1 => &values[..],
        (_, Value::Array(_)) => return Err(" takes one value, not a list".into()),
        (_, value) => std::slice::from_ref(value),
    };
    let values = values.iter().map(scalar).collect::<Option<Vec<_>>>();
    let values = values.ok_or(" must be text or a number, or a list of those")?;
    // clap's defaults are static text, and these are needed until the process ends.
    let values = Vec::from_iter(values.into_iter().map(|value| &*value.leak()));
    for &value in &values {
        let alone = Arg::new("value").value_parser(arg.get_value_parser().clone());
        let alone = alone
            .value_delimiter(arg.get_value_delimiter())
            .default_value(value);
        if let Err(error) = Command::new("").arg(alone).try_get_matches_from([""]) {
            let cause = error
                .source()
                .map_or("see gradebench run --help".into(), ToString::to_string);
            return Err(format!(": invalid value '{value}': {cause}"));
        }
    }
    Ok(values)
}
