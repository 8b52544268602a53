//! `--shard` and `report`.

use crate::common::{TestDir, column, project_file};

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

#[test]
fn the_example_gives_its_reports_again() {
    let dir = TestDir::new();
    let stored =
        |name: &str| std::fs::read(project_file(&format!("reports/example/{name}"))).unwrap();
    for name in ["run.json", "journal.bin"] {
        dir.write(&format!("run/{name}"), stored(name));
    }
    dir.run("report run").exits(0);
    for name in [
        "results.csv",
        "summary.csv",
        "leaderboard.csv",
        "grades.csv",
    ] {
        assert_eq!(
            dir.read(&format!("run/{name}")).as_bytes(),
            stored(name),
            "{name}"
        );
    }
    dir.run("report .").exits(2).says("no run.json");
}

/// `cases` inputs in `folder`, numbered from 1, and `p/`, whose checker runs `script`.
fn scored(dir: &TestDir, folder: &str, cases: u32, objective: &str, script: &str) {
    (1..=cases).for_each(|case| dir.write(&format!("{folder}/{case}.in"), format!("{case}\n")));
    let checker = r#"{ command = "sh check.sh", protocol = "score-line" }"#;
    dir.write(
        "p/problem.toml",
        format!("name = 'p'\nobjective = '{objective}'\nchecker = {checker}\n"),
    );
    dir.write("p/check.sh", script);
}

/// The score is the output; without one the checker crashes.
const OUTPUT_IS_SCORE: &str = "read n < \"$2\" || exit 101; echo \"Score = $n\"\n";

fn board(dir: &TestDir, run: &str, columns: &[&str]) -> Vec<String> {
    let rows = dir.rows(&format!("{run}/leaderboard.csv"));
    let cells = |row: &crate::common::Row| {
        Vec::from_iter(columns.iter().map(|&name| &*row[name])).join(" ")
    };
    rows.iter().map(cells).collect()
}

fn is_provisional(dir: &TestDir, run: &str) -> bool {
    dir.json(&format!("{run}/run.json"))
        .get("provisional")
        .is_some()
}

#[test]
fn a_case_that_only_some_were_judged_on_counts_as_nothing_for_the_others() {
    let dir = TestDir::new();
    scored(&dir, "cases", 4, "max", OUTPUT_IS_SCORE);
    dir.write("lucky.sh", "read n; [ $n != 1 ] || echo 100\n");
    let columns = ["rank", "solver", "mean_score", "relative_score"];
    dir.run("run cases -p p -s 'lucky=sh lucky.sh' -s 'steady=echo 90' -o both")
        .says("provisional");
    assert_eq!(
        board(&dir, "both", &columns),
        ["1 steady 90 0.975", "2 lucky 25 0.25"]
    );
    assert!(is_provisional(&dir, "both"));

    dir.run("run cases -p p -s 'steady=echo 90' -o all")
        .exits(0);
    assert!(!is_provisional(&dir, "all"));
    dir.run("run cases -p p -s 'lucky=echo 100' --case 1 -o one")
        .exits(0);
    dir.run("report one all -o merged").says("provisional");
    assert_eq!(
        board(&dir, "merged", &columns),
        board(&dir, "both", &columns)
    );
    assert_eq!(
        dir.read("merged/grades.csv"),
        "solver,id,late,points,max_points,p\nlucky,,,1,4,1\nsteady,,,3.9,4,3.9\n"
    );
}

#[test]
fn where_lower_is_better_a_failure_leaves_no_mean() {
    let dir = TestDir::new();
    scored(&dir, "cases", 3, "min", OUTPUT_IS_SCORE);
    dir.write("picky.sh", "read n; [ $n = 1 ] && echo 1\n");
    dir.run("run cases -p p -s 'picky=sh picky.sh' -s all=cat -o run")
        .says("only a solver that passed every case");
    assert_eq!(
        board(&dir, "run", &["solver", "mean_score"]),
        ["all 2", "picky "]
    );
}

#[test]
fn cases_join_by_their_input_and_bring_their_own_files() {
    let dir = TestDir::new();
    scored(&dir, "first", 3, "max", OUTPUT_IS_SCORE);
    dir.write("first/4.in", "3\n");
    for (case, input) in [("a", 3), ("b", 1), ("c", 3), ("d", 2)] {
        dir.write(&format!("second/{case}.in"), format!("{input}\n"));
    }
    dir.write("twice.sh", "read n; echo $((2 * n)); [ $n != 2 ]\n");
    dir.run("run first -p p -s once=cat -o a").exits(0);
    dir.run("run second -p p -s 'twice=sh twice.sh' --keep-outputs -o b")
        .exits(1);
    dir.run("report a b -o both").exits(1);
    let rows = dir.rows("both/results.csv");
    assert_eq!(
        column(&rows, "case"),
        ["1", "1", "2", "2", "3", "3", "4", "4"]
    );
    assert_eq!(
        board(&dir, "both", &["solver", "relative_score"]),
        ["twice 0.75", "once 0.625"]
    );
    assert_eq!(dir.read("both/failures/twice/first/2.in"), "2\n");
    assert_eq!(dir.read("both/outputs/twice/4.out"), "6\n");
    let manifest = dir.json("both/run.json");
    assert_eq!(
        manifest["datasets"],
        serde_json::json!([{"name": "first", "cases": 4}])
    );
    assert!(manifest["complete"] == true && !is_provisional(&dir, "both"));

    dir.run("report b both a -o again").exits(1);
    assert_eq!(dir.rows("again/results.csv").len(), 8);
}

#[test]
fn a_changed_judge_is_named_in_every_later_report() {
    let dir = TestDir::new();
    scored(&dir, "cases", 2, "max", "echo Score = 10\n");
    dir.run("run cases -p p -s a=cat -o a").exits(0);
    dir.write("p/check.sh", "echo Score = 1000\n");
    dir.run("run cases -p p -s b=cat -o b").exits(0);
    for command in ["report a b -o both", "report both", "report both -o copy"] {
        dir.run(command)
            .says("the checker or another file of problem `p` changed between a and b");
    }
}

#[test]
fn a_run_counts_once_beside_a_merge_that_has_it() {
    let dir = TestDir::new();
    scored(&dir, "cases", 4, "max", OUTPUT_IS_SCORE);
    for day in ["monday", "tuesday"] {
        dir.run(&format!("run cases -p p -s mine=cat -o {day}"))
            .exits(0);
    }
    let mut elsewhere = dir.json("tuesday/run.json");
    elsewhere["machine"]["host"] = "elsewhere".into();
    dir.write("tuesday/run.json", elsewhere.to_string());
    dir.run("report monday tuesday -o week").exits(0);
    dir.run("run cases -p p -s mine=cat -s late=cat -o monday --resume")
        .exits(0);
    dir.run("report week tuesday monday week -o all").exits(0);
    assert_eq!(
        board(&dir, "all", &["solver", "cases"]),
        ["monday:mine 4", "tuesday:mine 4", "late 4"]
    );
    let manifest = dir.json("all/run.json");
    assert_eq!(manifest["merged"], true);
    assert_eq!(manifest["expected_rows"], 12);
    assert_eq!(
        manifest["sources"][1]["parts"][0]["machine"]["host"],
        "elsewhere"
    );
}

#[test]
fn a_merge_of_shards_takes_the_one_it_lacks_and_two_full_sets_stay_two() {
    let dir = TestDir::new();
    scored(&dir, "cases", 5, "max", OUTPUT_IS_SCORE);
    for (folder, shard) in [("a1", 1), ("a2", 2), ("b1", 1), ("b2", 2)] {
        dir.run(&format!(
            "run cases -p p -s cat --shard {shard}/2 -o {folder}"
        ))
        .exits(0);
    }
    assert_eq!(column(&dir.rows("a1/grades.csv"), "points"), [""]);
    dir.run("report a1 -o half")
        .exits(1)
        .says("missing shard 2/2");
    let whole = dir.run("report half a2 a1 -o a").exits(0);
    assert!(!whole.stdout.contains("missing") && !whole.stderr.contains("missing"));
    assert_eq!(board(&dir, "a", &["solver", "cases"]), ["cat 5"]);
    dir.run("report b1 b2 -o b").exits(0);
    dir.run("report a b -o both").exits(0);
    assert_eq!(
        board(&dir, "both", &["solver", "cases"]),
        ["a:cat 5", "b:cat 5"]
    );
}

#[test]
fn reports_outlive_their_journal_until_it_is_made_good() {
    let dir = TestDir::new();
    let run = "run smoke -p jigsaw -o run --resume";
    dir.run(run).exits(0);
    let (results, journal) = (dir.results("run"), dir.path("run/journal.bin"));
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes[200] ^= 1,
        |bytes| bytes[..100].fill(0),
        |bytes| bytes.truncate(300),
        Vec::clear,
    ];
    for damage in damages {
        let mut bytes = std::fs::read(&journal).unwrap();
        damage(&mut bytes);
        match bytes.is_empty() {
            true => std::fs::remove_file(&journal).unwrap(),
            false => std::fs::write(&journal, bytes).unwrap(),
        }
        let reports = || {
            ["run.json", "results.csv", "summary.csv"].map(|name| dir.read(&format!("run/{name}")))
        };
        let before = reports();
        dir.run("report run")
            .exits(2)
            .says("journal.bin is")
            .says("--resume");
        assert_eq!(reports(), before);
        dir.run("report run -o copy")
            .exits(1)
            .says("journal.bin is")
            .says("partial");
        std::fs::remove_dir_all(dir.path("copy")).unwrap();
        dir.run(run).exits(0);
        assert_eq!(dir.results("run"), results);
    }
}

#[test]
fn a_small_lead_is_a_lead_and_rounding_is_none() {
    let dir = TestDir::new();
    scored(&dir, "cases", 3, "max", OUTPUT_IS_SCORE);
    dir.run("run cases -p p -s 'a=echo 1000000000000' -s 'b=echo 1000000000005' -o lead");
    assert_eq!(board(&dir, "lead", &["rank", "solver"]), ["1 b", "2 a"]);
    dir.write("up.sh", "read n; echo 0.000$n");
    dir.write("down.sh", "read n; echo 0.000$((4 - n))");
    dir.run("run cases -p p -s 'a=sh up.sh' -s 'b=sh down.sh' -s 'c=echo 0.0007' -o tie");
    assert_eq!(
        board(&dir, "tie", &["rank", "solver"]),
        ["1 c", "2 a", "2 b"]
    );
}

#[test]
fn a_case_is_worth_its_share_of_the_full_score() {
    let dir = TestDir::new();
    for (objective, score) in [("max", 5), ("min", 80)] {
        scored(&dir, "cases", 2, objective, OUTPUT_IS_SCORE);
        let problem = dir
            .read("p/problem.toml")
            .replace(" }", ", full_score = 20 }");
        dir.write("p/problem.toml", problem);
        dir.run(&format!("run cases -p p -s 'echo {score}' -o {objective}"));
        let grade = &dir.rows(&format!("{objective}/grades.csv"))[0];
        assert_eq!([&grade["points"], &grade["max_points"]], ["0.5", "2"]);
    }
}

#[test]
fn a_contestant_is_one_row_over_the_runs_of_several_problems() {
    let dir = TestDir::new();
    for (problem, command) in [("add", "cat"), ("mul", "head -1")] {
        for extension in ["in", "ans"] {
            dir.write(&format!("{problem}/1.{extension}"), "7\n");
        }
        dir.run(&format!("run {problem} -s 'ann={command}' -o r{problem}"))
            .exits(0);
    }
    for (runs, out) in [("radd rmul", "both"), ("rmul both radd", "again")] {
        dir.run(&format!("report {runs} -o {out}")).exits(0);
        let grades = dir.rows(&format!("{out}/grades.csv"));
        assert_eq!(column(&grades, "solver"), ["ann"]);
        assert_eq!(column(&grades, "points"), ["2"]);
    }
}
