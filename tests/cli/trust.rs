//! Missing data, and files that change under a run, are never a solver's verdict.

use crate::common::{TestDir, column};

/// Scores an output by the number in it.
const SCORED: &str =
    "name = 'p'\nobjective = 'max'\nchecker = { command = 'sh check.sh', protocol = 'score-line' }";

fn numbers(dir: &TestDir, count: u32) {
    for number in 1..=count {
        for extension in ["in", "ans"] {
            dir.write(
                &format!("tests/{number}.{extension}"),
                format!("{number}\n"),
            );
        }
    }
}

#[test]
fn tests_pair_as_people_name_them() {
    let layouts = [
        ("#.in", "#.out"),
        ("#.IN", "#.Ans"),
        ("input#.txt", "output#.txt"),
        ("Input_#.TXT", "expected-#.txt"),
        ("input/#.txt", "output/#.txt"),
        ("in/000#.txt", "out/000#.txt"),
        ("0#", "0#.a"),
        ("sum.in.#", "sum.out.#"),
        ("sample/#.in", "sample/#.ans"),
    ];
    for (input, answer) in layouts {
        let dir = TestDir::new();
        for (name, number) in [input, answer].iter().flat_map(|it| [(it, "1"), (it, "2")]) {
            dir.write(&format!("tests/{}", name.replace('#', number)), number);
        }
        dir.run("run tests -s cat -s 'one=echo 1' -o run").exits(1);
        let rows = dir.rows("run/results.csv");
        assert_eq!(
            column(&rows, "verdict"),
            ["AC", "AC", "AC", "WA"],
            "{input}"
        );
    }
}

#[test]
fn files_and_folders_that_fit_no_layout_are_named() {
    let dir = TestDir::new();
    numbers(&dir, 1);
    for name in ["9.ans", "more/2.in", "more/2.ans"] {
        dir.write(&format!("tests/{name}"), "2\n");
    }
    let ended = dir.run("run tests -s cat").exits(0);
    ended.says("left out: 9.ans, more");
}

#[test]
fn one_missing_answer_stops_a_run_before_any_work() {
    let dir = TestDir::new();
    numbers(&dir, 2);
    dir.write("tests/3.in", "3\n");
    dir.run("run tests -s true -o run")
        .exits(2)
        .says("there is none for 3");
    assert!(!dir.path("run").exists());
}

#[test]
fn a_judge_error_is_tried_again_on_resuming() {
    let dir = TestDir::new();
    numbers(&dir, 2);
    dir.write("p/problem.toml", SCORED);
    dir.write("p/check.sh", "[ -z \"$BROKEN\" ] && echo Score = 5");
    let run = "run tests -p p -s cat -o run --resume";
    dir.command(run).env("BROKEN", "1").output().unwrap();
    assert_eq!(column(&dir.results("run"), "verdict"), ["JE", "JE"]);
    dir.run(run).exits(0);
    assert_eq!(column(&dir.results("run"), "score"), ["5", "5"]);
}

#[test]
fn a_file_that_changes_under_a_run_stops_it_and_spoils_no_row() {
    for changed in ["p/check.sh", "solve.sh", "tests/3.in", "tests/3.ans"] {
        let dir = TestDir::new();
        numbers(&dir, 5);
        dir.write("p/problem.toml", SCORED);
        dir.write("p/check.sh", "echo Score = 1\n");
        let edit = format!("echo 'echo Score = 9' >> '{}'", dir.path(changed).display());
        dir.write("solve.sh", format!("read n; [ $n != 3 ] || {edit}\n"));
        dir.run("run tests -p p -s 'sh solve.sh' -j 1 -o run")
            .exits(2)
            .says("changed during the run")
            .says("-o run --regrade");
        assert_eq!(column(&dir.results("run"), "score"), ["1", "1"]);
    }
}

#[test]
fn a_native_solver_may_be_rebuilt_during_a_run() {
    let dir = TestDir::new();
    numbers(&dir, 4);
    std::fs::copy("/bin/sh", dir.path("a.out")).unwrap();
    let replace = format!(
        "cp /bin/false '{0}.new'; mv '{0}.new' '{0}'",
        dir.path("a.out").display()
    );
    dir.write("solve.sh", format!("cat; {replace}"));
    dir.run("run tests -s './a.out solve.sh' -j 1").exits(0);
}

#[test]
fn a_regrade_redoes_only_the_rows_of_a_mended_test() {
    let dir = TestDir::new();
    numbers(&dir, 3);
    dir.write("tests/2.ans", "7\n");
    dir.write("class/a.sh", "#!/bin/sh\ncat");
    dir.run("run tests --submissions class -o run").exits(1);
    dir.write("tests/2.ans", "2\n");
    dir.run("run tests --submissions class -o run --resume")
        .exits(2)
        .says("--regrade");
    dir.run("run tests --submissions class -o run --regrade")
        .exits(0)
        .says("2 of 3 results stand");
    let earlier = dir.rows("run/earlier/1/results.csv");
    assert_eq!(column(&earlier, "verdict"), ["AC", "WA", "AC"]);
}

#[test]
fn a_regrade_keeps_the_earlier_version_of_a_solver() {
    let dir = TestDir::new();
    numbers(&dir, 1);
    for (script, code) in [("cat", 0), ("echo 0", 1)] {
        dir.write("solve.sh", script);
        dir.run("run tests -s 'sh solve.sh' -o run --regrade")
            .exits(code);
    }
    assert_eq!(dir.read("run/earlier/1/sources/solve.sh"), "cat");
}

#[test]
fn an_input_that_nothing_has_checked_is_not_called_valid() {
    let dir = TestDir::new();
    numbers(&dir, 1);
    dir.write("p/problem.toml", "name = 'p'\nchecker.protocol = 'tokens'");
    let ended = dir.run("validate p tests/1.in");
    assert!(!ended.stdout.contains(": valid"), "{}", ended.stdout);
    ended.says("no input validator");
}

#[test]
fn a_variable_before_a_command_gets_a_hint() {
    TestDir::new()
        .run("run smoke -s 'X=1 cat'")
        .exits(2)
        .says("env X=1 cat");
}
