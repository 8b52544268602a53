//! `check` and `validate` as another judge's checker and validator.

mod common;

use std::fs;

use common::{Desk, project_file};

/// A desk with the jigsaw's sample, a scrambled cube and its solution, and an empty file.
fn desk() -> Desk {
    let desk = Desk::new();
    for ending in ["in", "ans"] {
        let sample = project_file(&format!("datasets/samples/jigsaw/sample.{ending}"));
        desk.write(&format!("jigsaw.{ending}"), fs::read(sample).unwrap());
    }
    desk.run("gen cube --out cubes --with-answers").exits(0);
    for ending in ["in", "ans"] {
        desk.write(
            &format!("cube.{ending}"),
            desk.read(&format!("cubes/cube-0001.{ending}")),
        );
    }
    let mut lines = Vec::from_iter(desk.read("jigsaw.ans").lines().map(String::from));
    lines.swap(0, 1);
    desk.write("swapped.out", lines.join("\n"));
    desk.write("empty", "");
    fs::create_dir(desk.path("feedback")).unwrap();
    desk
}

/// The score that plain `check` gives.
fn cube_score(desk: &Desk) -> f64 {
    let said = desk
        .run("check cube cube.in cube.ans --json")
        .exits(0)
        .stdout;
    serde_json::from_str::<serde_json::Value>(&said).unwrap()["score"]
        .as_f64()
        .unwrap()
}

#[test]
fn testlib_gets_its_exit_codes_and_messages() {
    let desk = desk();
    let points = format!("points {}", cube_score(&desk));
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
        let said = desk
            .run(&format!("check --protocol testlib {arguments}"))
            .exits(code);
        assert!(
            said.stderr.starts_with(start),
            "{arguments}: {}",
            said.stderr
        );
        assert_eq!(said.stdout, "");
    }

    desk.write("markup", "<&>");
    let call = "check jigsaw --protocol testlib jigsaw.in markup empty report";
    desk.run(call).exits(2);
    assert!(desk.read("report").starts_with("line 1: expected"));
    desk.run(&format!("{call} -appes")).exits(2);
    let report = desk.read("report");
    assert!(
        report.contains("<result outcome = \"presentation-error\">"),
        "{report}"
    );
    assert!(report.contains("&lt;&amp;&gt;"), "{report}");
}

#[test]
fn kattis_gets_its_exit_codes_and_feedback_files() {
    let desk = desk();
    let check = |problem: &str, input: &str, output: &str| {
        let call = format!("check {problem} --protocol kattis {input} empty feedback/ flag 1e-6");
        desk.pipe(&call, desk.read(output))
    };
    check("jigsaw", "jigsaw.in", "jigsaw.ans").exits(42);
    check("jigsaw", "jigsaw.in", "empty").exits(43);
    assert!(desk.read("feedback/judgemessage.txt").contains("expected"));
    check("jigsaw", "empty", "jigsaw.ans").exits(2);
    assert!(!desk.path("feedback/score.txt").exists());
    check("cube", "cube.in", "cube.ans").exits(42);
    assert_eq!(
        desk.read("feedback/score.txt").trim().parse(),
        Ok(cube_score(&desk))
    );
}

#[test]
fn validators_answer_as_each_judge_expects() {
    let desk = desk();
    let input = desk.read("jigsaw.in");
    for (protocol, valid, invalid) in [("testlib", 0, 3), ("kattis", 42, 43)] {
        let call = format!("validate jigsaw --protocol {protocol}");
        desk.pipe(&call, &input).exits(valid);
        desk.pipe(&call, "3 3 x").exits(invalid).says("line 1");
        desk.pipe(&format!("{call} --strict"), input.replace('\n', "\r\n"))
            .exits(invalid);
    }
}

#[test]
fn an_own_problem_is_given_the_judges_answer() {
    let desk = Desk::new();
    desk.write(
        "same/problem.toml",
        "name = 'same'\nchecker.protocol = 'tokens'",
    );
    for (name, text) in [("1.in", ""), ("1.ans", "beside"), ("given", "named")] {
        desk.write(name, text);
    }
    desk.run("check same --protocol testlib 1.in given given")
        .exits(0);
    desk.run("check same --protocol testlib 1.in 1.ans given")
        .exits(1);
}
