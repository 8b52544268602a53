//! What `verify` found, for a terminal and as JSON.

use std::fmt::Write as _;

use serde_json::{Value, json};

use crate::plain::{self, counted};
use crate::report::figure::figure;
use crate::report::terminal::table;
use crate::verify::{Checked, Findings, Soundness, TimeLimit};

const MOST_LISTED: usize = 10;

pub(crate) fn text(findings: &Findings) -> String {
    let mut text = format!("{}: {}", findings.problem, counted(findings.cases, "case"));
    if findings.answers > 0 {
        let _ = write!(
            text,
            ", {} with an answer that the checker accepts",
            findings.answers
        );
    }
    if findings.self_tests > 0 {
        let _ = write!(
            text,
            "; {} of the package's own",
            counted(findings.self_tests, "further check")
        );
    }
    text += "\n\n";
    let header = [
        "submission",
        "expected",
        "got",
        "points",
        "agrees",
        "shown by",
    ];
    let rows = findings.submissions.iter().map(row);
    let cells = Vec::from_iter([header.map(String::from).into()].into_iter().chain(rows));
    text += &table(&cells, 3..4);

    let strength = &findings.strength;
    let once = strength.caught_once.iter();
    let once = once.map(|catch| format!("{} only by {}", catch.submission, catch.case));
    let smallest = (!strength.smallest_set.is_empty()).then(|| strength.smallest_set.join(", "));
    let duplicates = findings
        .duplicates
        .iter()
        .map(|names| plain::some_of(names));
    let disagreements = findings.submissions.iter().filter_map(|checked| {
        let (name, reason) = (&checked.name, checked.reason.as_ref()?);
        Some(format!(
            "{name} is not {}: {reason}",
            checked.expected.as_ref()?
        ))
    });
    let sections = [
        ("time", times(&findings.time_limit)),
        ("caught", once.collect()),
        ("enough to catch all", Vec::from_iter(smallest)),
        ("same input", duplicates.collect()),
        ("warning", findings.warnings.clone()),
        ("not checked", findings.unchecked.clone()),
        ("fault", findings.faults.clone()),
        ("fault", disagreements.collect()),
    ];
    for (label, lines) in sections {
        for line in lines.iter().take(MOST_LISTED) {
            let _ = writeln!(text, "{label}: {}", plain::line(line));
        }
        if let Some(more @ 1..) = lines.len().checked_sub(MOST_LISTED) {
            let _ = writeln!(text, "{label}: {more} more, which --json lists");
        }
    }
    text
}

/// The last words. Of several problems, those that are not sound are named first.
pub(crate) fn conclusion(dataset: &str, all: &[Findings]) -> String {
    let words = |soundness| match soundness {
        Soundness::Unsound => "is not sound",
        Soundness::Unchecked => "could not be checked whole",
        Soundness::Sound if all.iter().all(|one| !one.submissions.is_empty()) => "is sound",
        Soundness::Sound => "is sound; with --submissions, verify also tries its strength",
    };
    let named = all
        .iter()
        .filter(|one| all.len() > 1 && one.soundness() != Soundness::Sound);
    let named =
        named.map(|one| format!("{} {}\n", plain::line(&one.problem), words(one.soundness())));
    format!(
        "{}{dataset} {}",
        String::from_iter(named),
        words(Soundness::of(all))
    )
}

fn row(checked: &Checked) -> Vec<String> {
    let points = [checked.points, checked.max_points].into_iter();
    let points = Vec::from_iter(points.map_while(|points| Some(figure(points?, 6))));
    let cells = [
        checked.name.as_str(),
        checked.expected.as_deref().unwrap_or_default(),
        checked.got.unwrap_or("not run"),
        &points.join("/"),
        (checked.agrees).map_or("", |agrees| if agrees { "yes" } else { "NO" }),
        checked.case.as_deref().unwrap_or_default(),
    ];
    cells.map(|cell| plain::line(cell).into_owned()).into()
}

fn times(time: &TimeLimit) -> Vec<String> {
    let accepted = time.slowest_accepted.as_ref().zip(time.slowest_accepted_ms);
    let too_slow = time.fastest_too_slow.as_ref().zip(time.fastest_too_slow_ms);
    let over = if time.too_slow_was_stopped {
        "over "
    } else {
        ""
    };
    let proposal = match time.proposed_ms {
        Some(proposed) => format!("{proposed} ms is proposed"),
        None => "none would part the accepted from the too slow".to_owned(),
    };
    let lines = [
        accepted.map(|(name, ms)| format!("the slowest accepted is {name}, with {ms:.0} ms")),
        too_slow.map(|(name, ms)| format!("the fastest too slow is {name}, with {over}{ms:.0} ms")),
        accepted.map(|_| format!("the limit is {} ms, and {proposal}", time.limit_ms)),
    ];
    lines.into_iter().flatten().collect()
}

/// One problem's findings. Those of several are under `problems`, with their lists joined beside
/// it and the time limit of the one that has least room.
pub(crate) fn json(all: &[Findings]) -> Value {
    let mut json = match all {
        [one] => json!(one),
        _ => {
            let times = all.iter().map(|one| &one.time_limit);
            let share = |time: &TimeLimit| time.slowest_accepted_ms.unwrap_or(0.0) / time.limit_ms;
            json!({
                "problems": all,
                "submissions": Vec::from_iter(all.iter().flat_map(|one| &one.submissions)),
                "duplicates": Vec::from_iter(all.iter().flat_map(|one| &one.duplicates)),
                "time_limit": times.max_by(|a, b| share(a).total_cmp(&share(b))),
            })
        }
    };
    json["sound"] = (Soundness::of(all) == Soundness::Sound).into();
    json
}
