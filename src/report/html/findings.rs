//! What `verify` found, which leads the page of its run.

use std::io;
use std::path::Path;

use minijinja::{Value, context};
use serde_json::Value as Json;

use super::Shift;
use super::text::{message, name, query};
use crate::files;
use crate::plain::{self, counted};
use crate::results::Manifest;

/// The findings on one problem, as `verify --json` prints them, in the folder of its run.
pub(crate) const FILE: &str = "findings.json";
const MOST_LISTED: usize = 200;

/// The lists of sentences that say how grave they are. Any other is shown under its key.
const GRAVE_LISTS: [&str; 3] = ["faults", "unchecked", "warnings"];

/// None unless `verify` made the run.
pub(super) fn read(folder: &Path) -> io::Result<Option<Json>> {
    let path = folder.join(FILE);
    let parse = || {
        let damaged = |cause| io::Error::other(format!("{} is damaged: {cause}", path.display()));
        serde_json::from_slice(&files::read(&path)?).map_err(damaged)
    };
    path.exists().then(parse).transpose()
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

pub(super) fn section(findings: &Json, manifest: &Manifest, shift: Shift) -> Value {
    let most = shift.limit(MOST_LISTED);
    let list = |all: Vec<String>| {
        let shown = all.iter().take(most).map(|line| message(line));
        context! { shown => Value::from_iter(shown), left_out => all.len().saturating_sub(most) }
    };
    let sentences = |key: &str| {
        let lines = items(&findings[key]).iter().filter_map(Json::as_str);
        Vec::from_iter(lines.map(str::to_owned))
    };

    let mut submissions = Vec::from_iter(items(&findings["submissions"]));
    submissions.sort_by_key(|checked| checked["agrees"] != false);
    let disagreeing = submissions
        .iter()
        .filter(|checked| checked["agrees"] == false);
    let disagreements = disagreeing.map(|checked| {
        let [name, expected, reason] =
            ["name", "expected", "reason"].map(|key| text(&checked[key]));
        format!("{name} is not {expected}: {reason}")
    });
    let faults = Vec::from_iter(sentences("faults").into_iter().chain(disagreements));
    let survivors = submissions
        .iter()
        .filter(|checked| checked["survives"] == true);
    let survivors = survivors.map(|checked| text(&checked["name"]).to_owned());
    let duplicates = items(&findings["duplicates"]).iter();
    let duplicates =
        duplicates.map(|names| plain::some_of(&Vec::from_iter(items(names).iter().map(text))));
    let caught_once = items(&findings["caught_once"]).iter();
    let caught_once = caught_once.map(|catch| {
        format!(
            "{}, by {}",
            text(&catch["submission"]),
            text(&catch["case"])
        )
    });

    let mut lists = vec![
        (
            "Wrong submissions that no case catches in the way expected".to_owned(),
            survivors.collect(),
        ),
        ("Cases with the same input".to_owned(), duplicates.collect()),
        ("Caught by one case alone".to_owned(), caught_once.collect()),
    ];
    let keys = findings.as_object().into_iter().flat_map(|map| map.keys());
    lists.extend(
        keys.filter(|key| !GRAVE_LISTS.contains(&key.as_str()))
            .map(|key| {
                let title = match key.as_str() {
                    "smallest_set" => "Cases that together catch all that any does".to_owned(),
                    key => name(&key.replace('_', " ")),
                };
                (title, sentences(key))
            }),
    );
    lists.retain(|(_, lines)| !lines.is_empty());

    let unchecked = sentences("unchecked");
    let (verdict, conclusion) = match (findings["sound"] == true, faults.len(), unchecked.len()) {
        (true, ..) => ("AC", "Sound".to_owned()),
        (false, 0, 1..) => ("TLE", "Could not be checked whole".to_owned()),
        (false, faults, _) => (
            "WA",
            format!("Not sound: {}", counted(faults as u64, "fault")),
        ),
    };
    context! {
        verdict,
        conclusion,
        cases => findings["cases"].as_u64(),
        answers => findings["answers"].as_u64(),
        agreeing => submissions.iter().filter(|checked| checked["agrees"] == true).count(),
        submission_count => submissions.len(),
        submissions => Value::from_iter(submissions.iter().take(most).map(|checked| submission(checked))),
        faults => list(faults),
        unchecked => list(unchecked),
        warnings => list(sentences("warnings")),
        lists => Value::from_iter(lists.into_iter().map(|(title, lines)| context! { title, lines => list(lines) })),
        times => times(&findings["time_limit"], manifest),
    }
}

fn submission(checked: &Json) -> Value {
    let [solver, case] = ["name", "case"].map(|key| name(text(&checked[key])));
    context! {
        solver => context! { query => query([("solver", &*solver)].into_iter()), name => &solver },
        case_query => query([("solver", &*solver), ("q", &*case)].into_iter()),
        case,
        expected => message(text(&checked["expected"])),
        got => checked["got"].as_str().map(name),
        agrees => checked["agrees"].as_bool(),
        points => super::solvers::points(checked["points"].as_f64(), checked["max_points"].as_f64()),
    }
}

/// The limit between the times on its two sides, each with the length of its bar.
fn times(time: &Json, manifest: &Manifest) -> Vec<Value> {
    // Where groups have their own limits, a share of the longest would say nothing.
    let mut neighbours = manifest.series.windows(2);
    let has_one_limit = neighbours.all(|pair| pair[0].limits.time == pair[1].limits.time);
    let limit = time["limit_ms"].as_f64().filter(|_| has_one_limit);
    let lines = [
        ("Slowest accepted", "slowest_accepted", "AC"),
        (
            if has_one_limit {
                "Time limit"
            } else {
                "Longest time limit"
            },
            "limit",
            "JE",
        ),
        ("Proposed limit", "proposed", "PARTIAL"),
        ("Fastest too slow", "fastest_too_slow", "TLE"),
    ];
    let lines = lines.into_iter().filter_map(|(title, key, colour)| {
        Some((title, key, colour, time[format!("{key}_ms")].as_f64()?))
    });
    let longest = lines.clone().map(|line| line.3).fold(0.0, f64::max);
    let lines = lines.map(|(title, key, colour, ms)| {
        context! {
            title,
            colour,
            ms,
            solver => name(text(&time[key])),
            stopped => key == "fastest_too_slow" && time["too_slow_was_stopped"] == true,
            percent_of_limit => limit.map(|limit| 100.0 * ms / limit),
            bar => format!("{:.1}%", 100.0 * ms / longest),
        }
    });
    lines.collect()
}
