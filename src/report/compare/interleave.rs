//! The command that times two solvers of separate runs in one.

use super::Sides;
use crate::model::Clock;
use crate::plain;
use crate::run::Config;

/// The keys of `run.json`'s `config` that are about the solvers or one use of `run`, and not about
/// the cases and their limits.
const DROPPED: &str = "solver submissions roster answers only entry pass_at note build source vary \
    race against lazy jsonl no_reports keep_outputs repeat measure clock";
const FEWEST_REPEATS: u32 = 5;

/// Two lines: what to do, and the command.
pub(super) fn advice(sides: &Sides, clock: Clock) -> String {
    let [a, b] = sides.solvers();
    let mut manifest = sides.manifests()[1].clone();
    if let Some(config) = manifest
        .config
        .as_mut()
        .and_then(|json| json.as_object_mut())
    {
        config.retain(|key, _| !DROPPED.split(' ').any(|dropped| dropped == key));
    }
    let cases = Config::of(&manifest).and_then(|config| config.args());
    // The usual case: the program was rebuilt in place between the runs.
    let is_replaced = a.command == b.command && (&a.files, a.digest) != (&b.files, b.digest);
    let (first, proviso) = match is_replaced {
        true => (
            "OLD_PROGRAM",
            ", with A's program built again as OLD_PROGRAM",
        ),
        false => (a.command.as_str(), ""),
    };

    let mut args = Vec::from(["gradebench", "run"].map(String::from));
    args.extend(cases.unwrap_or_else(|| vec!["DATASET".to_owned()]));
    for solver in [format!("A={first}"), format!("B={}", b.command)] {
        args.extend(["--solver".to_owned(), solver]);
    }
    let repeat = manifest.repeat.max(FEWEST_REPEATS).to_string();
    args.extend(["--repeat", &repeat, "--measure", "time"].map(String::from));
    if clock == Clock::Wall {
        args.extend(["--clock", "wall"].map(String::from));
    }
    format!(
        "To settle which is faster, interleave the two in one run{proviso}:\n  {}",
        plain::line(&plain::shell_command(args))
    )
}
