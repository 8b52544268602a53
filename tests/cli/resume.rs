//! The journal and `--resume`. `tests/soak.sh` does the same many more times.

use std::process::{Child, Command};
use std::time::Duration;

use crate::common::{Finished, TestDir, column};
use rand::{Rng, SeedableRng};
use rustix::process::{Pid, Signal, kill_process};

fn spec(count: u32) -> String {
    format!(
        "[[group]]\nname = 'a'\nproblem = 'jigsaw'\ncount = {count}\nparams = {{ rows = [2, 3], cols = 3 }}\n"
    )
}

/// A dir with `spec.toml`, and its unbroken run in `whole`.
fn desk_with_run(count: u32, solvers: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write("spec.toml", spec(count));
    dir.run(&format!("run spec.toml {solvers} --out whole"));
    dir
}

fn wait_for_rows(dir: &TestDir, child: &mut Child) {
    let size = || {
        dir.path("run/journal.bin")
            .metadata()
            .map_or(0, |journal| journal.len())
    };
    while size() < 100 {
        assert!(
            child.try_wait().unwrap().is_none(),
            "the run ended before any row was on disk"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_run_killed_at_random_moments_ends_with_the_same_rows() {
    let solvers = "-s builtin -s 'slow=sh -c \"sleep 0.01; sed 1d\"'";
    let dir = desk_with_run(60, solvers);
    let command = format!("run spec.toml {solvers} --out run --resume");
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..6 {
        let mut child = dir.command(&command).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(random.random_range(0..400)));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    dir.run(&command).exits(1);
    assert_eq!(dir.results("run"), dir.results("whole"));
}

#[test]
fn a_torn_journal_loses_only_its_last_record() {
    let dir = desk_with_run(5, "");
    let journal = std::fs::read(dir.path("whole/journal.bin")).unwrap();
    let mut flipped = journal.clone();
    *flipped.last_mut().unwrap() ^= 1;
    let padded = [&journal[..], &[0; 100]].concat();
    let damages = [
        (&journal[..journal.len() - 1], 9),
        (&flipped, 9),
        (&padded, 10),
        (&journal[..7], 0),
    ];
    for (number, (damaged, rows_left)) in damages.into_iter().enumerate() {
        dir.write(&format!("{number}/run.json"), dir.read("whole/run.json"));
        dir.write(&format!("{number}/journal.bin"), damaged);
        dir.run(&format!("report {number}"));
        assert_eq!(dir.results(&number.to_string()).len(), rows_left);
        assert_eq!(
            dir.json(&format!("{number}/run.json"))["complete"],
            rows_left == 10
        );
        dir.run(&format!("run spec.toml --out {number} --resume"))
            .exits(0);
        assert_eq!(dir.results(&number.to_string()), dir.results("whole"));
    }
}

#[test]
fn a_write_that_fails_loses_nothing_earlier() {
    let dir = desk_with_run(1000, "");
    let limited = format!(
        "ulimit -f 100; exec '{}' run spec.toml --out run",
        crate::common::BINARY
    );
    let output = Command::new("sh")
        .args(["-c", &limited])
        .current_dir(dir.path(""))
        .output();
    Finished::from(output.unwrap())
        .exits(2)
        .says("journal.bin")
        .says("--resume");
    dir.run("run spec.toml --out run --resume")
        .exits(0)
        .says("resuming with");
    assert_eq!(dir.results("run"), dir.results("whole"));
}

#[test]
fn ctrl_c_gives_partial_reports_and_the_command_that_goes_on() {
    let dir = TestDir::new();
    dir.write("spec.toml", spec(3));
    dir.write(
        "gate/wait.sh",
        "while [ ! -e \"$1/open\" ]; do sleep 0.05; done",
    );
    let arguments =
        "run spec.toml -s builtin -s 'wait=sh gate/wait.sh gate' --time-limit 1min --out run";
    let mut child = dir.command(arguments).spawn().unwrap();
    wait_for_rows(&dir, &mut child);
    dir.run(&format!("{arguments} --resume"))
        .exits(2)
        .says("another process");

    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let ended = Finished::from(child.wait_with_output().unwrap())
        .exits(130)
        .says("partial");
    assert_eq!(dir.json("run/run.json")["complete"], false);
    let rows = dir.results("run");
    assert!(!rows.is_empty() && rows.iter().all(|row| row["solver"] == "builtin"));

    dir.write("gate/open", "");
    let (_, command) = ended
        .stderr
        .split_once(&format!("to go on: {}", crate::common::BINARY))
        .unwrap();
    dir.run(command).exits(1).says("6 of 12");
}

#[test]
fn more_cases_and_solvers_can_join_and_nothing_is_done_twice() {
    let dir = desk_with_run(3, "-s cat -s builtin");
    dir.write("spec.toml", spec(2));
    dir.run("run spec.toml --out run --resume").exits(0);
    let before = dir.rows("run/results.csv");
    dir.write("spec.toml", spec(3));
    dir.run("run spec.toml -s cat -s builtin --out run --resume")
        .exits(1)
        .says("4 of 12");
    assert_eq!(dir.results("run"), dir.results("whole"));
    let after = dir.rows("run/results.csv");
    assert!(
        before.iter().all(|row| after.contains(row)),
        "the measured times differ"
    );
}

#[test]
fn a_shard_of_a_grown_dataset_ends_like_a_fresh_one() {
    let dir = desk_with_run(5, "--shard 2/3");
    dir.write("spec.toml", spec(4));
    dir.run("run spec.toml --shard 2/3 --out run").exits(0);
    dir.write("spec.toml", spec(5));
    dir.run("run spec.toml --shard 2/3 --out run --resume")
        .exits(0);
    assert_eq!(dir.results("run"), dir.results("whole"));
}

#[test]
fn a_change_is_refused_by_name_and_costs_nothing() {
    let dir = TestDir::new();
    dir.write("spec.toml", spec(2));
    dir.write("solve.sh", "cat");
    dir.write("set/one.in", "1 1 1 0 0 0 0");
    let command = "run spec.toml set -p jigsaw -s 'mine=sh solve.sh' --out run --resume";
    dir.run(command).exits(1);
    let stored = || {
        ["run.json", "journal.bin"].map(|name| std::fs::read(dir.path("run").join(name)).unwrap())
    };
    let before = stored();

    dir.run(&format!("{command} --time-limit 3s"))
        .exits(2)
        .says("time limit")
        .says("1s and is 3s");
    dir.run(&format!("{command} --shard 1/2"))
        .exits(2)
        .says("shard 1/2");
    dir.run(&command.replace("sh solve", "bash solve"))
        .exits(2)
        .says("solver `mine` was `sh solve.sh`");
    dir.run(&command.replace("mine=", "other="))
        .exits(2)
        .says("solver `mine` is gone");
    let edits = [
        (
            "solve.sh",
            "tac".to_owned(),
            "solve.sh of solver `mine` has changed",
        ),
        (
            "set/one.in",
            "1 1 2 0 0 0 0".to_owned(),
            "case `one` has changed",
        ),
        (
            "spec.toml",
            format!("seed = 2\n{}", spec(2)),
            "has another seed",
        ),
        ("spec.toml", spec(1), "-0002` is gone"),
    ];
    for (file, edited, message) in edits {
        let original = dir.read(file);
        dir.write(file, edited);
        dir.run(command).exits(2).says(message);
        dir.write(file, original);
    }
    assert_eq!(stored(), before);
    dir.run(command).exits(1);
}

#[test]
fn a_late_submission_that_renames_another_is_refused_as_such() {
    let dir = TestDir::new();
    dir.write("spec.toml", spec(1));
    dir.write("class/bob.sh", "#!/bin/sh\n");
    let command = "run spec.toml --submissions class --out run --resume";
    dir.run(command).exits(1);
    dir.write("class/bob.py", "");
    dir.run(command)
        .exits(2)
        .says("`bob` would now be named `bob.sh`");
}

#[test]
fn an_answer_handed_in_late_replaces_missing() {
    let dir = TestDir::new();
    for case in ["a", "b"] {
        dir.write(&format!("set/{case}.in"), "1 1 1 0 0 0 0");
    }
    let command = "run set -p jigsaw --answers in --out run --resume";
    dir.write("in/kim/a.out", "1 0 0 0 0");
    dir.run(command).exits(1);
    dir.write("in/kim/b.out", "1 0 0 0 0");
    dir.run(command).exits(0);
    assert_eq!(column(&dir.results("run"), "verdict"), ["AC", "AC"]);
    dir.write("in/kim/b.out", "2 0 0 0 0");
    dir.run(command).exits(2).says("in/kim/b.out has changed");
}
