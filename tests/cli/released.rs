//! What earlier releases stored opens whole, resumes, merges and compares.
//!
//! Each `fixtures/format-N/` was made by the binary that first wrote that format, and never changes.
//! Each `run.json` there has the command that made its run. `runs/killed` was ended by SIGKILL.

use crate::common::{Row, TestDir, column, project_file};

const SOLVERS: &str = "-s builtin -s 'idle=sh idle.sh'";
const OWN: &str =
    "own.toml -s builtin --submissions class --languages languages.toml --answers handed-in";

fn fixtures(format: u32) -> TestDir {
    let (dir, root) = (
        TestDir::new(),
        project_file(&format!("tests/fixtures/format-{format}")),
    );
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&root).unwrap();
            dir.write(name.to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
    }
    dir
}

/// The fixtures of format 1, as if today's solvers had made them. Their cases are so small that
/// every version earns the same on them.
fn with_todays_solvers() -> TestDir {
    let dir = fixtures(1);
    dir.run("run spec.toml --out today").exits(0);
    let today = dir.json("today/run.json");
    for run in ["complete", "folder-shard", "killed", "shard"] {
        let file = format!("runs/{run}/run.json");
        let mut stored = dir.json(&file);
        for problem in stored["problems"].as_array_mut().unwrap() {
            let mut all = today["problems"].as_array().unwrap().iter();
            let same = all.find(|it| it["name"] == problem["name"]).unwrap();
            problem["reference"] = same["reference"].clone();
        }
        dir.write(&file, stored.to_string());
    }
    dir
}

/// Asserts that `rows` has every column of `stored`, with the same values.
#[track_caller]
fn assert_keeps(rows: &[Row], stored: &[Row]) {
    let mut rows = rows.to_vec();
    (rows.iter_mut()).for_each(|row| row.retain(|name, _| stored[0].contains_key(name)));
    // Stored totals may count the times of failures.
    let mut stored = stored.to_vec();
    for row in rows.iter_mut().chain(&mut stored) {
        let has_failures = row.get("accepted") != row.get("cases");
        row.retain(|name, _| !(has_failures && name.starts_with("cpu_ms_")));
    }
    assert_eq!(rows, stored);
}

/// What any release must give alike. A cube's input is laid out otherwise, and has another hash.
fn outcomes(dir: &TestDir, run: &str) -> Vec<[String; 5]> {
    let columns = ["case", "solver", "seed", "verdict", "score"];
    let rows = dir.rows(&format!("{run}/results.csv"));
    Vec::from_iter(rows.iter().map(|row| columns.map(|name| row[name].clone())))
}

#[test]
fn stored_runs_give_their_reports_again() {
    let dir = fixtures(1);
    for (run, code) in [
        ("complete", 1),
        ("shard", 1),
        ("own", 1),
        ("package", 0),
        ("merged", 1),
    ] {
        let files =
            ["results", "summary", "leaderboard"].map(|name| format!("runs/{run}/{name}.csv"));
        let stored = files
            .each_ref()
            .map(|file| (dir.read(file), dir.rows(file)));
        files
            .iter()
            .for_each(|file| std::fs::remove_file(dir.path(file)).unwrap());
        dir.run(&format!("report runs/{run}")).exits(code);
        for (file, (text, mut rows)) in files.iter().zip(stored) {
            // That release counted the times of failures in these totals.
            (rows.iter_mut()).for_each(|row| {
                row.retain(|name, _| !name.starts_with("cpu_ms_") && name != "memory_kib_max")
            });
            assert_keeps(&dir.rows(file), &rows);
            let header = text.lines().next().unwrap();
            assert!(dir.read(file).starts_with(header), "{file}");
        }
        assert_eq!(dir.json(&format!("runs/{run}/run.json"))["complete"], true);
    }
}

#[test]
fn stored_datasets_and_problems_give_the_same_results() {
    let dir = fixtures(1);
    for (arguments, new, stored) in [
        (
            &*format!("spec.toml {SOLVERS}"),
            "spec-run",
            "runs/complete",
        ),
        (&format!("folder {SOLVERS}"), "folder-run", "runs/complete"),
        (OWN, "own-run", "runs/own"),
        ("package -s cat", "package-run", "runs/package"),
    ] {
        dir.run(&format!("run {arguments} --out {new}"));
        assert_eq!(outcomes(&dir, new), outcomes(&dir, stored), "{arguments}");
    }
}

#[test]
fn a_finished_run_resumes_with_nothing_done_again() {
    let dir = with_todays_solvers();
    for (run, arguments, code) in [
        ("complete", &*format!("spec.toml {SOLVERS}"), 1),
        ("folder-shard", &format!("folder {SOLVERS} --shard 2/2"), 1),
        ("own", OWN, 1),
        ("package", "package -s cat", 0),
    ] {
        let results = format!("runs/{run}/results.csv");
        let stored = dir.rows(&results);
        dir.run(&format!("run {arguments} --out runs/{run} --resume"))
            .exits(code);
        assert_keeps(&dir.rows(&results), &stored);
    }
}

#[test]
fn a_killed_run_reports_and_resumes() {
    let dir = with_todays_solvers();
    dir.run("report runs/killed").exits(1).says("partial");
    let done = dir.rows("runs/killed/results.csv");
    assert_eq!(done[0]["problem"], "cube");
    let resume = format!("run spec.toml {SOLVERS} --out runs/killed --resume");
    let solver = dir.read("idle.sh");
    dir.write("idle.sh", "echo 1");
    dir.run(&resume).exits(2).says("idle.sh");
    dir.write("idle.sh", solver);

    dir.run(&resume).exits(1);
    assert_keeps(&dir.rows("runs/killed/results.csv")[..done.len()], &done);
    assert_eq!(
        outcomes(&dir, "runs/killed"),
        outcomes(&dir, "runs/complete")
    );
}

#[test]
fn the_rows_of_two_versions_of_a_built_in_solver_are_never_mixed() {
    let (dir, cause) = (
        fixtures(1),
        "built-in solver of `cube` is of another version",
    );
    let again = format!("run spec.toml {SOLVERS} --out runs/killed");
    dir.run(&format!("{again} --resume"))
        .exits(2)
        .says(cause)
        .says("--regrade");
    dir.run(&format!("{again} --regrade")).exits(1);
    assert_eq!(
        outcomes(&dir, "runs/killed"),
        outcomes(&dir, "runs/complete")
    );
    dir.run(&format!("run spec.toml {SOLVERS} --shard 2/2 --out new"))
        .exits(1);
    dir.run("report runs/shard new --out whole")
        .exits(2)
        .says(cause);
}

#[test]
fn a_stored_shard_merges_with_a_new_one() {
    let dir = with_todays_solvers();
    for (stored, new) in [
        ("shard", "spec.toml --shard 2/2"),
        ("folder-shard", "folder --shard 1/2"),
    ] {
        dir.run(&format!("run {new} {SOLVERS} --out new-{stored}"))
            .exits(1);
        dir.run(&format!(
            "report runs/{stored} new-{stored} --out whole-{stored}"
        ))
        .exits(1)
        .says("of 16 results accepted");
        assert_eq!(
            outcomes(&dir, &format!("whole-{stored}")),
            outcomes(&dir, "runs/complete")
        );
    }
}

#[test]
fn stored_cubes_pair_with_new_ones() {
    let dir = fixtures(1);
    for dataset in ["spec.toml", "folder"] {
        dir.run(&format!("run {dataset} -s new=builtin --out new-{dataset}"))
            .exits(0);
        let merged = dir.run(&format!(
            "report runs/complete new-{dataset} --out both-{dataset}"
        ));
        assert!(!merged.exits(1).stdout.contains("like for like"));
        let rows = dir.rows(&format!("both-{dataset}/results.csv"));
        assert_eq!(
            column(&rows, "solver"),
            ["builtin", "idle", "new"].repeat(8)
        );
        assert_eq!(column(&rows, "dataset"), ["spec"; 24]);

        let compared = dir.run(&format!(
            "compare runs/complete:builtin new-{dataset} --json"
        ));
        let compared: serde_json::Value = serde_json::from_str(&compared.stdout).unwrap();
        let unpaired = compared["unpaired"].as_object().unwrap();
        assert!(unpaired.values().all(|cases| *cases == 0), "{compared}");
    }
}

#[test]
fn a_later_format_is_refused_by_name_and_left_as_it_is() {
    for (file, content) in [
        ("run.json", r#"{"format_version": 99}"#),
        ("journal.bin", "gradebench journal 99\nrows"),
    ] {
        let dir = with_todays_solvers();
        dir.write(&format!("runs/complete/{file}"), content);
        let files = || {
            let names = ["run.json", "journal.bin", "results.csv"];
            names.map(|name| std::fs::read(dir.path("runs/complete").join(name)).unwrap())
        };
        let before = files();
        for command in [
            "report runs/complete",
            "report runs/complete runs/own --out merged",
            "compare runs/complete",
            &format!("run spec.toml {SOLVERS} --out runs/complete --resume"),
        ] {
            dir.run(command)
                .exits(2)
                .says(&format!("{file} has format 99, from a later release"));
            assert_eq!(files(), before, "{command}");
        }
    }
}

/// The commands that made the runs of format 2, less `--out`, and their exit codes.
const FORMAT_2: [(&str, &str, i32); 4] = [
    ("class", "points.toml --submissions class", 0),
    (
        "shard",
        "folder --submissions class --sandbox --shard 1/2",
        0,
    ),
    ("package", "package -s cat", 0),
    ("stamps", "smoke -p stamps", 0),
];

#[test]
fn runs_of_format_2_report_resume_and_regrade_to_the_same_results() {
    if !crate::common::can_confine() {
        return;
    }
    let dir = fixtures(2);
    for (run, arguments, code) in FORMAT_2 {
        let files = ["results", "grades"].map(|name| format!("runs/{run}/{name}.csv"));
        let (stored, verdicts) = (
            files.each_ref().map(|file| dir.rows(file)),
            outcomes(&dir, &format!("runs/{run}")),
        );
        let resume = format!("run {arguments} --out runs/{run} --resume");
        for command in [&format!("report runs/{run}"), &resume, &resume] {
            dir.run(command).exits(code);
            // The times are the same, so nothing was run again.
            assert_keeps(&dir.rows(&files[0]), &stored[0]);
        }
        dir.run(&format!("run {arguments} --out runs/{run} --regrade"))
            .exits(code);
        assert_eq!(outcomes(&dir, &format!("runs/{run}")), verdicts);
        assert_eq!(
            column(&dir.rows(&files[1]), "solver"),
            column(&stored[1], "solver")
        );
    }
    for run in ["merged", "tuned"] {
        let stored = dir.rows(&format!("runs/{run}/results.csv"));
        dir.run(&format!("report runs/{run}")).exits(1);
        assert_keeps(&dir.rows(&format!("runs/{run}/results.csv")), &stored);
    }
}

#[test]
fn a_changed_file_keeps_a_run_of_format_2_from_resuming() {
    for (file, run) in [
        ("class/small", 0),
        ("double/check.sh", 0),
        ("package/data/secret/2.ans", 2),
    ] {
        let (dir, (run, arguments, _)) = (fixtures(2), FORMAT_2[run]);
        dir.write(file, dir.read(file) + "\n");
        dir.run(&format!("run {arguments} --out runs/{run} --resume"))
            .exits(2)
            .says("changed");
    }
}

#[test]
fn datasets_shards_and_defaults_of_format_2_give_the_same_results() {
    if !crate::common::can_confine() {
        return;
    }
    let dir = fixtures(2);
    dir.run("run folder --submissions class --shard 2/2 --out rest")
        .exits(0);
    dir.run("report runs/shard rest --out whole").exits(0);
    assert_eq!(outcomes(&dir, "whole"), outcomes(&dir, "runs/class"));
    let points =
        |run: &str| column(&dir.rows(&format!("{run}/leaderboard.csv")), "points").join(" ");
    assert_eq!(points("whole"), points("runs/class"));

    let tuned = dir
        .command("run --out ../again")
        .current_dir(dir.path("tuned"))
        .output();
    assert_eq!(tuned.unwrap().status.code(), Some(1));
    assert_eq!(outcomes(&dir, "again"), outcomes(&dir, "runs/tuned"));
}
