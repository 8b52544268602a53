//! `check` and `validate` as another judge's checker and validator.

use std::fs;

use crate::common::{TestDir, project_file};

/// A dir with the jigsaw's sample, a scrambled cube and its solution, and an empty file.
fn dir() -> TestDir {
    let dir = TestDir::new();
    for ending in ["in", "ans"] {
        let sample = project_file(&format!("datasets/samples/jigsaw/sample.{ending}"));
        dir.write(&format!("jigsaw.{ending}"), fs::read(sample).unwrap());
    }
    dir.run("gen cube --out cubes --with-answers").exits(0);
    for ending in ["in", "ans"] {
        dir.write(
            &format!("cube.{ending}"),
            dir.read(&format!("cubes/cube-0001.{ending}")),
        );
    }
    let mut lines = Vec::from_iter(dir.read("jigsaw.ans").lines().map(String::from));
    lines.swap(0, 1);
    dir.write("swapped.out", lines.join("\n"));
    dir.write("empty", "");
    fs::create_dir(dir.path("feedback")).unwrap();
    dir
}

/// The score that plain `check` gives.
fn cube_score(dir: &TestDir) -> f64 {
    let said = dir
        .run("check cube cube.in cube.ans --json")
        .exits(0)
        .stdout;
    serde_json::from_str::<serde_json::Value>(&said).unwrap()["score"]
        .as_f64()
        .unwrap()
}

#[test]
fn testlib_gets_its_exit_codes_and_messages() {
    let dir = dir();
    let points = format!("points {}", cube_score(&dir));
    let calls = [
        ("jigsaw jigsaw.in jigsaw.ans empty", 0, "ok"),
        (
            "jigsaw jigsaw.in jigsaw.ans --testset tests --group 1",
            0,
            "ok",
        ),
        ("jigsaw jigsaw.in swapped.out empty", 1, "wrong answer "),
        ("jigsaw jigsaw.in empty empty", 2, "wrong output format "),
        ("jigsaw empty jigsaw.ans empty", 3, "FAIL empty: line 1"),
        (
            "jigsaw jigsaw.in absent empty",
            3,
            "FAIL cannot read absent",
        ),
        ("jigsaw jigsaw.in", 3, "FAIL expected INPUT OUTPUT"),
        (
            "nothing jigsaw.in empty empty",
            3,
            "FAIL `nothing` is no problem",
        ),
        ("cube cube.in cube.ans empty", 7, &points),
    ];
    for (arguments, code, start) in calls {
        let said = dir
            .run(&format!("check --protocol testlib {arguments}"))
            .exits(code);
        assert!(
            said.stderr.starts_with(start),
            "{arguments}: {}",
            said.stderr
        );
        assert_eq!(said.stdout, "");
    }

    dir.write("markup", "<&>");
    let call = "check jigsaw --protocol testlib jigsaw.in markup empty report";
    dir.run(call).exits(2);
    assert!(dir.read("report").starts_with("line 1: expected"));
    dir.run(&format!("{call} -appes")).exits(2);
    let report = dir.read("report");
    assert!(
        report.contains("<result outcome = \"presentation-error\">"),
        "{report}"
    );
    assert!(report.contains("&lt;&amp;&gt;"), "{report}");
}

#[test]
fn kattis_gets_its_exit_codes_and_feedback_files() {
    let dir = dir();
    let check = |problem: &str, input: &str, output: &str| {
        let call = format!("check {problem} --protocol kattis {input} empty feedback/ flag 1e-6");
        dir.pipe(&call, dir.read(output))
    };
    check("jigsaw", "jigsaw.in", "jigsaw.ans").exits(42);
    check("jigsaw", "jigsaw.in", "empty").exits(43);
    assert!(dir.read("feedback/judgemessage.txt").contains("expected"));
    check("jigsaw", "empty", "jigsaw.ans").exits(2);
    assert!(!dir.path("feedback/score.txt").exists());
    check("cube", "cube.in", "cube.ans").exits(42);
    assert_eq!(
        dir.read("feedback/score.txt").trim().parse(),
        Ok(cube_score(&dir))
    );
}

#[test]
fn validators_answer_as_each_judge_expects() {
    let dir = dir();
    let input = dir.read("jigsaw.in");
    for (protocol, valid, invalid) in [("testlib", 0, 3), ("kattis", 42, 43)] {
        let call = format!("validate jigsaw --protocol {protocol}");
        dir.pipe(&call, &input).exits(valid);
        dir.pipe(&call, "3 3 x").exits(invalid).says("line 1");
        dir.pipe(&format!("{call} --strict"), input.replace('\n', "\r\n"))
            .exits(invalid);
    }
}

#[test]
fn an_own_problem_is_given_the_judges_answer() {
    let dir = TestDir::new();
    dir.write(
        "same/problem.toml",
        "name = 'same'\nchecker.protocol = 'tokens'",
    );
    for (name, text) in [("1.in", ""), ("1.ans", "beside"), ("given", "named")] {
        dir.write(name, text);
    }
    dir.run("check same --protocol testlib 1.in given given")
        .exits(0);
    dir.run("check same --protocol testlib 1.in 1.ans given")
        .exits(1);
}
