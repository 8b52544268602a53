//! An exported package gives the dataset's points, by its format's rules and by DOMjudge's.

use std::collections::BTreeMap;
use std::fs;

use super::{NO_POINTS, SUBTASKS, doubling, last_part, standing};
use crate::common::{Row, TestDir};

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, wanted: [f64; 4], what: &str) {
    let found = Vec::from_iter(found);
    let is_close = found
        .iter()
        .zip(wanted)
        .all(|(found, wanted)| (found - wanted).abs() < 1e-4);
    assert!(
        is_close && found.len() == 4,
        "{what}: {found:?}, not {wanted:?}"
    );
}

#[track_caller]
fn gives(dir: &TestDir, dataset: &str, points: [f64; 4]) {
    assert_close(
        standing(dir, dataset, "points")
            .iter()
            .map(|it| it.parse().unwrap()),
        points,
        dataset,
    );
}

/// The points that DOMjudge 10 gives a folder of `package/data`, for one solver's `rows`. It knows a
/// folder only by its own settings, and of a folder's cases it adds up only the scores that the
/// validator stated. Without any, the folder is all or nothing.
fn domjudge_points(dir: &TestDir, folder: &str, rows: &[&Row]) -> f64 {
    let settings = dir.read(&format!("package/data/{folder}/testdata.yaml"));
    let entries = fs::read_dir(dir.path(&format!("package/data/{folder}")))
        .unwrap()
        .flatten();
    let inner = entries.filter(|entry| entry.path().is_dir());
    let inner = inner.map(|entry| format!("{folder}/{}", entry.file_name().display()));
    let mut scores = Vec::from_iter(inner.map(|inner| domjudge_points(dir, &inner, rows)));
    let own = Vec::from_iter(rows.iter().filter(|row| row["group"] == folder));
    if scores.is_empty() && dir.read("package/problem.yaml").contains(" score") {
        let accepted = own.iter().filter(|row| row["verdict"] == "AC");
        scores.extend(accepted.map(|row| row["score"].parse::<f64>().unwrap()));
    }
    if scores.is_empty() {
        let worth = settings
            .lines()
            .find_map(|line| line.strip_prefix("accept_score: "));
        let passes = own.iter().all(|row| row["verdict"] == "AC");
        scores.push(if passes {
            worth.unwrap().parse().unwrap()
        } else {
            0.0
        });
    }
    match settings
        .split_once("grader_flags: \"")
        .unwrap()
        .1
        .split_at(3)
        .0
    {
        "min" => scores.into_iter().reduce(f64::min).unwrap(),
        "avg" => scores.iter().sum::<f64>() / scores.len() as f64,
        _ => scores.iter().sum(),
    }
}

/// problemtools takes it for an error if a sample that is ignored can stop the judging.
fn assert_samples_count_or_continue(dir: &TestDir) {
    let root = dir.read("package/data/testdata.yaml");
    assert_ne!(
        root.contains("ignore_sample"),
        root.contains("break"),
        "{root}"
    );
}

/// Exports to `package` in the legacy format, and holds it to the points under its own rules and
/// under DOMjudge's.
#[track_caller]
fn legacy_gives(dir: &TestDir, dataset: &str, points: [f64; 4]) {
    dir.run(&format!("export {dataset} --format kattis --out package"))
        .exits(0);
    gives(dir, "package", points);
    assert_samples_count_or_continue(dir);
    let rows = dir.results("run");
    let mut by_solver = BTreeMap::<_, Vec<_>>::new();
    rows.iter().for_each(|row| {
        by_solver
            .entry(last_part(&row["solver"]))
            .or_default()
            .push(row)
    });
    assert_close(
        by_solver
            .values()
            .map(|rows| domjudge_points(dir, "secret", rows)),
        points,
        "DOMjudge",
    );
}

/// Holds the dataset and its legacy package to the same points.
#[track_caller]
pub(super) fn both_give(dir: &TestDir, points: [f64; 4]) {
    gives(dir, "p/cases.toml", points);
    legacy_gives(dir, "p/cases.toml", points);
}

/// Converts `package` to the current format, and that back again.
#[track_caller]
pub(super) fn converts(dir: &TestDir, points: [f64; 4]) {
    dir.run("export package --format kattis-2025-09 --out current")
        .exits(0);
    gives(dir, "current", points);
    legacy_gives(dir, "current", points);
}

/// Checkers that give the output itself as the score, and reject 0.
const SCORERS: [(&str, &str); 3] = [
    ("score-line", "read n <$2; echo Score = $n"),
    ("testlib", "read n <$2; echo points $n >&2; exit 7"),
    (
        "kattis",
        "read n; echo $n >$3/score.txt; exit $((n ? 42 : 43))",
    ),
];

#[test]
fn a_full_score_gives_shares_of_the_points_under_each_protocol() {
    for (protocol, checker) in SCORERS {
        let judge = format!(
            "objective = 'max'\n\
             checker = {{ command = 'sh check.sh', protocol = '{protocol}', full_score = 16 }}"
        );
        let dir = doubling(&judge, SUBTASKS);
        dir.write("p/check.sh", checker);
        // The small cases score 2 and 4 of 16, or 1 and 4; the first is the worst of the large too.
        let (right, on1) = (30.0 * 3.0 + 70.0 * 2.0, 30.0 * 2.5 + 70.0);
        both_give(&dir, [right / 16.0, 0.0, on1 / 16.0, right / 16.0]);
    }
}

#[test]
fn where_lower_is_better_a_share_is_the_full_score_over_the_score() {
    let judge = "objective = 'min'\n\
                 checker = { command = 'sh check.sh', protocol = 'score-line', full_score = 2 }";
    let dir = doubling(judge, SUBTASKS);
    dir.write("p/check.sh", SCORERS[0].1);
    let (small, large) = (30.0 * 0.75, 70.0 * 2.0);
    let right = small + large / 22.0;
    let points = [small + large / 11.0, 0.0, right, right];
    both_give(&dir, points);
    dir.run("export p/cases.toml --format kattis-2025-09 --out shares")
        .exits(0);
    gives(&dir, "shares", points);
}

#[test]
fn without_points_the_scores_add_up() {
    let judge = "objective = 'max'\n\
                 checker = { command = 'sh check.sh', protocol = 'score-line' }";
    let dir = doubling(judge, NO_POINTS);
    dir.write("p/check.sh", SCORERS[0].1);
    legacy_gives(&dir, "p/cases.toml", [33.0, 0.0, 53.0, 54.0]);
    converts(&dir, [33.0, 0.0, 53.0, 54.0]);
    dir.run("export p/cases.toml --format kattis-2025-09 --pass-fail --out plain")
        .exits(0);
    assert!(dir.read("plain/problem.yaml").contains("pass-fail"));
}

#[test]
fn a_zip_is_refused_if_domjudge_would_give_points_despite_a_failed_sample() {
    let dir = TestDir::new();
    dir.write("pack/problem.yaml", "type: scoring\n");
    dir.write("pack/.timelimit", "1\n");
    dir.write("pack/submissions/accepted/copy.sh", "#!/bin/sh\ncat\n");
    dir.write("pack/data/sample/testdata.yaml", "accept_score: 0\n");
    dir.write(
        "pack/data/secret/testdata.yaml",
        "accept_score: 100\ngrader_flags: min\n",
    );
    for name in ["sample/1", "secret/2"] {
        dir.write(&format!("pack/data/{name}.in"), name);
        dir.write(&format!("pack/data/{name}.ans"), name);
    }
    dir.run("export pack --out pack.zip")
        .exits(2)
        .says("fails a case");
    dir.run("export pack --out package").exits(0);
    assert_samples_count_or_continue(&dir);
    dir.write("jury/no_sample.sh", "#!/bin/sh\ngrep secret; exit 0\n");
    dir.run("run package --submissions jury --out run").exits(1);
    assert_eq!(dir.rows("run/leaderboard.csv")[0]["points"], "0");
    dir.write(
        "pack/data/testdata.yaml",
        "on_reject: continue\ngrader_flags: ignore_sample\n",
    );
    dir.run("export pack --out pack.zip").exits(0);
}
