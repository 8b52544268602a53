//! `gradebench.toml`: defaults for the arguments of `run`.
//!
//! Each key becomes the flag of its name, so the file can say all that the flags can.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, Command};
use toml::{Spanned, Value};

use super::Error;
use crate::toml_file::{TomlFile, scalar};

const FILE: &str = "gradebench.toml";

pub(super) fn exist() -> bool {
    Path::new(FILE).exists()
}

/// `args`, with what the file sets and they do not.
pub(super) fn apply(cli: fn() -> Command, mut args: Vec<OsString>) -> Result<Vec<OsString>, Error> {
    if args.get(1).is_none_or(|name| name != "run") || !exist() {
        return Ok(args);
    }
    let mut cli = cli();
    // The file may hold what a flag requires. Mistakes are reported by the parse that follows.
    let given = cli.clone().ignore_errors(true).try_get_matches_from(&args);
    cli.build();
    let given = given
        .as_ref()
        .ok()
        .and_then(|cli| cli.subcommand_matches("run"));
    let Some((run, given)) = cli.find_subcommand("run").zip(given) else {
        return Ok(args);
    };
    let given = Vec::from_iter(run.get_arguments().filter(|arg| {
        let id = arg.get_id().as_str();
        given.try_contains_id(id).is_ok()
            && given.value_source(id) == Some(ValueSource::CommandLine)
    }));
    if given.iter().any(|arg| arg.get_id() == "no_defaults") {
        return Ok(args);
    }

    let file = TomlFile::read(Path::new(FILE))?;
    let keys = file.parse::<BTreeMap<Spanned<String>, Value>>()?;
    let is_given = |id: &str| given.iter().any(|arg| arg.get_id() == id);
    let has_problem = is_given("problem") || keys.keys().any(|key| key.get_ref() == "problem");
    // With --seeds the problem is named once: by --problem, or in place of a dataset.
    let excludes = |one: &Arg, other: &Arg| match [one, other].map(|arg| arg.get_id().as_str()) {
        ["seeds", "datasets"] => has_problem,
        ["problem", "datasets"] => is_given("seeds") && is_given("datasets"),
        _ => run.get_arg_conflicts_with(one).contains(&other),
    };
    let mut defaults = Vec::new();
    for (key, value) in keys {
        let error = |message: String| file.error(key.span().start, message);
        let mut known = run.get_arguments().filter(|arg| !arg.is_last_set());
        let arg = known
            .find(|arg| is_named(arg, key.get_ref()))
            .ok_or_else(|| {
                error(format!(
                    "`{key}` is no argument of run; see gradebench run --help"
                ))
            })?;
        let flags = as_args(arg, &value).map_err(|cause| error(format!("`{key}` {cause}")))?;
        check(run, &flags).map_err(|cause| error(format!("`{key}`: {cause}")))?;
        let overrides =
            |other: &&Arg| *other == arg || excludes(arg, other) || excludes(other, arg);
        if !given.iter().any(overrides) {
            defaults.extend(flags.into_iter().map(OsString::from));
        }
    }
    args.splice(2..2, defaults);
    Ok(args)
}

/// Finds what is wrong with one key's flags, while the line is still known.
fn check(run: &Command, flags: &[String]) -> Result<(), String> {
    match run.clone().no_binary_name(true).try_get_matches_from(flags) {
        Err(error) if error.kind() != ErrorKind::MissingRequiredArgument => {
            let message = error.to_string();
            let first = message.lines().next().unwrap_or_default();
            Err(first.trim_start_matches("error: ").to_owned())
        }
        _ => Ok(()),
    }
}

/// A key is a flag's name, with dashes or underscores, and may be in the plural.
fn is_named(arg: &Arg, key: &str) -> bool {
    let name = arg.get_long().unwrap_or(arg.get_id().as_str());
    name.trim_end_matches('s') == key.replace('_', "-").trim_end_matches('s')
}

fn as_args(arg: &Arg, value: &Value) -> Result<Vec<String>, &'static str> {
    let flag = arg.get_long().map(|name| format!("--{name}"));
    if !arg.get_action().takes_values() {
        let is_on = value.as_bool().ok_or("must be true or false")?;
        return Ok(Vec::from_iter(flag.filter(|_| is_on)));
    }
    let values = match value {
        Value::Array(values) => &values[..],
        value => std::slice::from_ref(value),
    };
    let args = values.iter().map(|value| {
        let text = scalar(value).ok_or("must be text or a number, or a list of those")?;
        Ok(flag
            .as_ref()
            .map_or(text.clone(), |flag| format!("{flag}={text}")))
    });
    args.collect()
}
