//! `--repeat`: a row sums up attempts, which are interleaved, resumed, sharded and merged.

use crate::common::{Row, TestDir, column};

/// Three cases whose score is the solver's output.
fn scored() -> TestDir {
    let dir = TestDir::new();
    for case in 1..=3 {
        dir.write(&format!("in/{case}.in"), format!("{case}\n"));
    }
    dir.write("p/problem.toml", "name = 'p'\nobjective = 'max'\nchecker = { command = 'sh check.sh', protocol = 'score-line' }");
    dir.write("p/check.sh", "echo Score = $(cat \"$2\")");
    // Notes its name, the case and the attempt, and scores ten times the case plus the attempt.
    dir.write(
        "s.sh",
        format!(
            "read n; echo $1 $n $2 >> {}; echo $((10 * n + $2))",
            dir.path("calls").display()
        ),
    );
    dir
}

const RUN: &str = "run in -p p -s 'a=sh s.sh a {attempt}' -s 'b=sh s.sh b {attempt}'";

fn calls(dir: &TestDir) -> Vec<String> {
    let calls = dir.read("calls");
    dir.write("calls", "");
    calls.lines().map(String::from).collect()
}

fn numbers(rows: &[Row], name: &str) -> Vec<f64> {
    rows.iter().map(|row| row[name].parse().unwrap()).collect()
}

#[test]
fn a_row_has_the_mean_score_and_the_median_time_of_its_attempts() {
    let dir = scored();
    dir.run(&format!("{RUN} --repeat 3 --out run")).exits(0);
    let (rows, attempts) = (dir.rows("run/results.csv"), dir.rows("run/attempts.csv"));
    assert_eq!(
        numbers(&rows, "score"),
        [12.0, 12.0, 22.0, 22.0, 32.0, 32.0]
    );
    assert_eq!(column(&rows, "attempts"), ["3"; 6]);
    assert_eq!(column(&attempts, "attempt"), ["1", "2", "3"].repeat(6));
    for (row, attempts) in rows.iter().zip(attempts.chunks(3)) {
        for clock in ["cpu_ms", "wall_ms"] {
            let mut times = numbers(attempts, clock);
            times.sort_by(f64::total_cmp);
            assert_eq!(row[clock].parse(), Ok(times[1]));
        }
    }
}

#[test]
fn one_failed_attempt_fails_the_row_and_its_files_are_kept() {
    let dir = scored();
    dir.write("flaky.sh", "echo attempt $1 >&2; echo 5; [ $1 != 2 ]");
    dir.run("run in -p p -s 'flaky=sh flaky.sh {attempt}' --repeat 3 --out run")
        .exits(1);
    assert_eq!(column(&dir.rows("run/results.csv"), "verdict"), ["RE"; 3]);
    assert_eq!(dir.read("run/failures/flaky/in/1.err"), "attempt 2\n");
}

#[test]
fn attempts_are_interleaved_in_a_seeded_order_after_the_warm_up() {
    let dir = scored();
    let run = |out| {
        dir.run(&format!(
            "{RUN} --repeat 6 --warmup 2 -j 1 --case 1 --out {out}"
        ))
        .exits(0);
        calls(&dir)
    };
    let order = run("first");
    assert_eq!(dir.rows("first/attempts.csv").len(), 2 * 6);
    assert_eq!(order, run("second"));
    let rounds = Vec::from_iter(order.chunks(2));
    for (round, number) in rounds.iter().zip([1, 1, 1, 2, 3, 4, 5, 6]) {
        let mut round = round.to_vec();
        round.sort();
        assert_eq!(round, [format!("a 1 {number}"), format!("b 1 {number}")]);
    }
    assert!(
        ["a", "b"]
            .iter()
            .all(|name| rounds.iter().any(|round| round[0].starts_with(name)))
    );
}

#[test]
fn a_larger_repeat_adds_only_the_missing_attempts() {
    let dir = scored();
    dir.run(&format!("{RUN} --out run")).exits(0);
    calls(&dir);
    dir.run(&format!("{RUN} --repeat 3 --resume --out run"))
        .exits(0);
    let added = calls(&dir);
    assert_eq!(added.len(), 3 * 2 * 2);
    assert!(added.iter().all(|call| !call.ends_with(" 1")));
    dir.run(&format!("{RUN} --repeat 2 --resume --out run"))
        .exits(0);
    assert_eq!(calls(&dir), [""; 0]);
    assert_eq!(column(&dir.rows("run/results.csv"), "attempts"), ["3"; 6]);
}

#[test]
fn a_run_that_lacks_attempts_is_partial_though_it_has_every_row() {
    let dir = scored();
    dir.run(&format!("{RUN} --repeat 2 --no-reports --out run"))
        .exits(0);
    let journal = std::fs::read(dir.path("run/journal.bin")).unwrap();
    dir.write("run/journal.bin", &journal[..journal.len() - 1]);
    dir.run("report run").exits(1).says("partial");
    calls(&dir);
    dir.run(&format!("{RUN} --repeat 2 --resume --out run"))
        .exits(0);
    assert_eq!(calls(&dir).len(), 1);
}

#[test]
fn merged_shards_have_every_attempt() {
    let dir = scored();
    for (shard, out) in [
        ("", "whole"),
        ("--shard 1/2", "one"),
        ("--shard 2/2", "two"),
    ] {
        dir.run(&format!("{RUN} --repeat 2 {shard} --out {out}"))
            .exits(0);
    }
    dir.run("report one two --out merged").exits(0);
    assert_eq!(dir.results("merged"), dir.results("whole"));
    let scores = |run| numbers(&dir.rows(&format!("{run}/attempts.csv")), "score");
    assert_eq!(scores("merged"), scores("whole"));
}

#[test]
fn json_lines_are_rows_and_not_attempts() {
    let dir = scored();
    let lines = dir
        .run(&format!("{RUN} --repeat 3 --jsonl --case 2 --out run"))
        .exits(0)
        .stdout;
    let score = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["score"].as_f64();
    assert_eq!(Vec::from_iter(lines.lines().map(score)), [Some(22.0); 2]);
}

#[test]
#[cfg(linux_backend)]
fn a_solver_keeps_to_one_processor_where_cpu_time_is_the_measure() {
    let dir = scored();
    let processors = |flags: &str, out: &str| {
        dir.run(&format!("run in -p p -s nproc {flags} --out {out}"))
            .exits(0);
        numbers(&dir.rows(&format!("{out}/results.csv")), "score")
    };
    assert_eq!(processors("--measure time", "cpu"), [1.0; 3]);
    assert_eq!(
        processors("--measure time --clock wall", "wall"),
        processors("", "score")
    );
    assert_eq!(dir.json("cpu/run.json")["noise"]["attempts"], 3);
}

#[test]
fn a_range_varies_a_solver_and_bad_numbers_are_refused() {
    let dir = scored();
    dir.run("run in -p p -s 'e=echo {R}' --vary R=2..4,9 --case 1 --out run")
        .exits(0);
    assert_eq!(
        numbers(&dir.rows("run/results.csv"), "score"),
        [2.0, 3.0, 4.0, 9.0]
    );
    for (flags, words) in [
        ("--repeat 0", "--repeat"),
        ("--warmup=-1", "--warmup"),
        ("--measure speed", "time"),
        ("--vary R=5..1", "rising range"),
        ("--vary R=1..99999999999", "more than 1000"),
    ] {
        dir.run(&format!("run in -p p -s 'echo {{R}}' {flags}"))
            .exits(2)
            .says(words);
    }
}

#[test]
fn an_allowed_exit_code_is_no_failure() {
    let dir = scored();
    let run = "run in -p p -s 'sat=sh -c \"echo 1; exit 10\"' --out run";
    dir.run(run).exits(1).says("--allow-exit 10");
    dir.run(&format!("{run} --allow-exit 10,20 --resume"))
        .exits(2)
        .says("limits");
    dir.run(&format!("{run} --allow-exit 10,20 --regrade"))
        .exits(0);
}

#[test]
fn a_solver_that_fails_now_and_then_is_compared_by_its_mean_score() {
    let dir = scored();
    dir.write("flaky.sh", "echo 6; [ $1 != 2 ]");
    dir.run("run in -p p -s 'steady=echo 6' -s 'flaky=sh flaky.sh {attempt}' --repeat 3 --out run")
        .exits(1);
    let compared = dir.run("compare run:steady run:flaky --json").stdout;
    let compared: serde_json::Value = serde_json::from_str(&compared).unwrap();
    assert_eq!(compared["mean_difference"], -2.0);
}
