//! `--shard` and `report`.

mod common;

use common::{TestDir, column, project_file};

const RUN: &str = "run smoke -s 'builtin --effort 1' -s cat";

fn shards(dir: &TestDir, count: usize) -> Vec<String> {
    let run = |number| {
        let folder = format!("{number}-of-{count}");
        dir.run(&format!("{RUN} --shard {number}/{count} --out {folder}"));
        folder
    };
    (1..=count).map(run).collect()
}

#[test]
fn merged_shards_equal_the_plain_run() {
    let dir = TestDir::new();
    dir.run(&format!("{RUN} --out plain")).exits(1);
    let totals = |run: &str| {
        let mut rows = dir.rows(&format!("{run}/summary.csv"));
        rows.iter_mut()
            .for_each(|row| row.retain(|name, _| !name.contains("_ms") && !name.contains("_kib")));
        rows
    };
    // The last has more shards than there are cases.
    for count in [1, 3, 16, 23] {
        let mut folders = shards(&dir, count);
        folders.reverse();
        let merged = format!("merged-{count}");
        dir.run(&format!("report {} --out {merged}", folders.join(" ")))
            .exits(1);
        assert_eq!(dir.results(&merged), dir.results("plain"));
        assert_eq!(totals(&merged), totals("plain"));
        assert_eq!(dir.json(&format!("{merged}/run.json"))["complete"], true);
        assert!(
            dir.path(&format!(
                "{merged}/failures/cat/smoke/cube-scramble0-0002.in"
            ))
            .exists()
        );
    }
}

#[test]
fn a_missing_shard_is_named_and_a_repeated_one_counts_once() {
    let dir = TestDir::new();
    shards(&dir, 3);
    dir.run("report 1-of-3 3-of-3 --out gap")
        .exits(1)
        .says("missing shard 2/3")
        .says("partial");
    dir.run(&format!("{RUN} --shard 2/3 --out again"));
    dir.run("report 1-of-3 2-of-3 again 2-of-3 3-of-3 --out whole")
        .exits(1)
        .says("of 40 results");
}

#[test]
fn shards_that_contradict_each_other_are_refused() {
    let dir = TestDir::new();
    shards(&dir, 2);
    let others = [
        (format!("{RUN} --shard 2/3"), "split the cases differently"),
        (format!("{RUN} --shard 2/2 --time-limit 9s"), "time limit"),
        (
            format!("{RUN} --shard 2/2 --problem cube"),
            "different cases",
        ),
    ];
    for (number, (command, message)) in others.into_iter().enumerate() {
        dir.run(&format!("{command} --out other{number}"));
        dir.run(&format!("report 1-of-2 other{number} --out merged"))
            .exits(2)
            .says(message);
        assert!(!dir.path("merged").exists());
    }
}

#[test]
fn a_repeated_shard_with_other_results_or_inputs_is_refused() {
    let dir = TestDir::new();
    dir.write("set/a.in", "1 1 1 0 0 0 0");
    let command = "run set -p jigsaw --answers in --shard 1/1 --out";
    for (run, answer) in [("right", "1 0 0 0 0"), ("wrong", "2 0 0 0 0")] {
        dir.write("in/kim/a.out", answer);
        dir.run(&format!("{command} {run}"));
    }
    dir.run("report right wrong")
        .exits(2)
        .says("case `a` has different results");
    dir.write("set/a.in", "1 1 2 0 0 0 0");
    dir.run(&format!("{command} edited"));
    dir.run("report right edited")
        .exits(2)
        .says("case `a` has different inputs");
}

#[test]
fn runs_of_other_solvers_rank_in_one_table() {
    let dir = TestDir::new();
    dir.run("run smoke -p cube -s 'mine=echo 0' --out monday")
        .exits(1);
    dir.run("run smoke -p cube -s mine=builtin -s other=cat --out tuesday")
        .exits(1);
    dir.run("report monday tuesday/ monday --out week").exits(1);
    let board = dir.rows("week/leaderboard.csv");
    assert_eq!(
        column(&board, "solver"),
        ["tuesday:mine", "monday:mine", "other"]
    );
    assert_eq!(column(&board, "cases"), ["6"; 3]);
    assert_eq!(board[0]["relative_score"], "1");
    assert!(board[1]["relative_score"].parse::<f64>().unwrap() < 0.5);
}

/// The example was stored by the first release, and must open in every later one.
#[test]
fn a_stored_run_gives_its_reports_again() {
    let dir = TestDir::new();
    let stored =
        |name: &str| std::fs::read(project_file(&format!("reports/example/{name}"))).unwrap();
    for name in ["run.json", "journal.bin"] {
        dir.write(&format!("run/{name}"), stored(name));
    }
    dir.run("report run").exits(0);
    for name in ["results.csv", "summary.csv", "leaderboard.csv"] {
        assert_eq!(
            dir.read(&format!("run/{name}")).as_bytes(),
            stored(name),
            "{name}"
        );
    }
    dir.write("run/run.json", r#"{"format_version": 99}"#);
    dir.run("report run").exits(2).says("later release");
    dir.run("report .").exits(2).says("no run.json");
}
