//! Kattis packages, legacy and 2025-09.

mod common;

use common::{Desk, column};

const CURRENT: &str = "problem_format_version: 2025-09\n";
const RUN: &str = "run pack --submissions pack/submissions --out run";

/// A package whose answer to each case is its input.
fn package(metadata: &str, cases: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    desk.write("pack/problem.yaml", metadata);
    desk.write("pack/.timelimit", "1\n");
    for (name, text) in cases {
        for ending in ["in", "ans"] {
            desk.write(&format!("pack/data/{name}.{ending}"), format!("{text}\n"));
        }
    }
    script(&desk, "submissions/accepted/copy", "cat");
    desk
}

fn script(desk: &Desk, name: &str, body: &str) {
    desk.write(&format!("pack/{name}"), format!("#!/bin/sh\n{body}\n"));
}

/// One column of a run's results, as words.
fn results(desk: &Desk, name: &str) -> String {
    column(&desk.results("run"), name).join(" ")
}

#[test]
fn each_submission_earns_the_verdict_of_its_folder() {
    let desk = package(
        "limits:\n  output: 1\n",
        &[("sample/1", "a"), ("secret/1", "b")],
    );
    desk.write("pack/.timelimit", "0.2");
    script(&desk, "submissions/run_time_error/exit", "exit 1");
    script(
        &desk,
        "submissions/time_limit_exceeded/spin",
        "while :; do :; done",
    );
    script(
        &desk,
        "submissions/wrong_answer/flood",
        "head -c 2000000 /dev/zero",
    );
    script(&desk, "submissions/wrong_answer/sample", "echo A");
    desk.run(RUN).exits(1);
    assert_eq!(
        results(&desk, "verdict"),
        "AC RE TLE OLE AC AC RE TLE OLE WA"
    );
    assert!(results(&desk, "case").starts_with("sample/1 "));
    desk.run("run pack --out by-default").exits(0);
    assert_eq!(desk.pipe("solve pack", "x").exits(0).stdout, "x\n");
}

#[test]
fn slips_that_would_change_verdicts_draw_warnings() {
    let metadata = "name: Copy\nvalidator_flag: x\nlimits: {timelimit: 7, code: 1}\n";
    let desk = package(metadata, &[("sample/1", "a"), ("secrets/1", "b")]);
    desk.write("pack/data/sample/2.ans", "c");
    desk.run(RUN)
        .exits(0)
        .says("are ignored: validator_flag, timelimit\n")
        .says("no .in file: data/sample/2.ans\n")
        .says("no cases in data/secret");
    let sound = package("name: Copy\n", &[("secret/1", "a")]);
    assert_eq!(sound.run(RUN).exits(0).stderr, "");
}

#[test]
fn legacy_flags_are_inherited_and_follow_the_problems_own() {
    let cases = [
        ("sample/1", "1.0 A"),
        ("secret/deep/1", "1.0 A"),
        ("secret/own/1", "1.0 A"),
    ];
    let desk = package("validator_flags: float_tolerance 0.5\n", &cases);
    desk.write(
        "pack/data/secret/testdata.yaml",
        "output_validator_flags: case_sensitive",
    );
    desk.write("pack/data/secret/deep/testdata.yaml", "on_reject: continue");
    desk.write(
        "pack/data/secret/own/testdata.yaml",
        "output_validator_flags: ''",
    );
    desk.run("run pack -s 'echo 1.2 a' -o run").exits(1);
    assert_eq!(results(&desk, "group"), "sample secret/deep secret/own");
    assert_eq!(results(&desk, "verdict"), "AC WA AC");
    desk.pipe("check pack pack/data/secret/own/1.in -", "1.2 a")
        .exits(0);
    desk.pipe("check pack pack/data/secret/deep/1.in -", "1.2 a")
        .exits(1);
}

#[test]
fn validators_get_the_arguments_of_their_case() {
    let desk = package(
        CURRENT,
        &[("secret/1", "5"), ("secret/2", "50"), ("secret/3", "50")],
    );
    let group = "input_validator_args: {bound: ['10']}\noutput_validator_args: ['two words']";
    desk.write("pack/data/secret/test_group.yaml", group);
    desk.write(
        "pack/data/secret/3.yaml",
        "input_validator_args: [99]\noutput_validator_args: [x]",
    );
    script(
        &desk,
        "input_validators/bound/run",
        "read n; [ -f ./run ] && [ $n -le $1 ] && exit 42",
    );
    desk.write("pack/data/secret/-draft.in", "");
    desk.write("pack/input_validators/format.ctd", "INT(0, 99) NEWLINE");
    script(&desk, "output_validator/build", "cp source run");
    script(
        &desk,
        "output_validator/source",
        "echo \"$4\" > $3judgemessage.txt; cmp -s - $2 && exit 42",
    );
    desk.run(RUN).exits(1).says("are not run: format.ctd");
    assert_eq!(results(&desk, "verdict"), "AC INVALID AC");
    let rows = desk.results("run");
    assert_eq!(
        [&rows[0]["message"], &rows[2]["message"]],
        ["two words", "x"]
    );

    desk.run(&format!("{RUN} --resume")).exits(1);
    script(&desk, "output_validator/source", "exit 43");
    desk.run(&format!("{RUN} --resume"))
        .exits(2)
        .says("have changed");
}

#[test]
fn every_legacy_output_validator_must_accept() {
    let metadata = "type: scoring\nvalidation: custom score\ngrading: {objective: min}";
    let desk = package(
        metadata,
        &[("sample/1", "9"), ("secret/1", "7"), ("secret/2", "0")],
    );
    desk.write(
        "pack/data/testdata.yaml",
        "grader_flags: ignore_sample\non_reject: continue",
    );
    script(&desk, "output_validators/a", "cat > $3score.txt; exit 42");
    script(
        &desk,
        "output_validators/b",
        "grep -q 0 && exit 43; exit 42",
    );
    assert!(!desk.run(RUN).exits(1).stderr.contains("warning"));
    assert_eq!(results(&desk, "verdict"), "AC AC WA");
    assert_eq!(results(&desk, "score"), "0 7 ");
}

#[test]
fn cases_share_their_groups_score() {
    let cases = [
        ("sample/1", "1"),
        ("secret/a/1", "1"),
        ("secret/a/2", "0.5"),
        ("secret/b/1", "0.5"),
        ("secret/b/2", "2"),
    ];
    let desk = package(&format!("{CURRENT}type: [scoring]"), &cases);
    desk.write(
        "pack/data/secret/a/test_group.yaml",
        "max_score: 40\nscore_aggregation: sum",
    );
    desk.write(
        "pack/data/secret/b/test_group.yaml",
        "max_score: 60\nscore_aggregation: min",
    );
    script(
        &desk,
        "output_validator/run",
        "cat > $3score_multiplier.txt; exit 42",
    );
    desk.run(RUN).says("whole groups (min) are not applied");
    assert_eq!(results(&desk, "score"), "0 20 10 30 ");
    assert_eq!(results(&desk, "verdict"), "AC AC AC AC JE");
}

#[test]
fn the_time_limit_is_the_stated_one_or_else_derived_once() {
    let limit = |desk: &Desk, run: &str| {
        desk.run(&format!("run pack -s cat -o {run}")).exits(0);
        desk.json(&format!("{run}/run.json"))["limits"]["pack"]["time"].clone()
    };
    let cases = [("secret/1", "")];
    assert_eq!(
        limit(
            &package(&format!("{CURRENT}limits: {{time_limit: 2.5}}"), &cases),
            "run"
        ),
        "2s 500ms"
    );
    assert_eq!(limit(&package("", &cases), "run"), "1s");

    let desk = package(&format!("{CURRENT}limits: {{time_resolution: 7}}"), &cases);
    std::fs::remove_file(desk.path("pack/.timelimit")).unwrap();
    desk.write("pack/domjudge-problem.ini", "color=red\ntimelimit='3'\n");
    assert_eq!(limit(&desk, "ini"), "3s");

    std::fs::remove_file(desk.path("pack/domjudge-problem.ini")).unwrap();
    script(
        &desk,
        "submissions/accepted/copy",
        &format!("echo timed >> {}", desk.path("log").display()),
    );
    desk.run("run pack -s cat -o given --time-limit 1s")
        .exits(0);
    assert!(!desk.path("log").exists());
    assert_eq!(
        [limit(&desk, "first"), limit(&desk, "second")],
        ["7s", "7s"]
    );
    assert_eq!(desk.read("log"), "timed\n");

    std::fs::remove_dir_all(desk.path("pack/submissions")).unwrap();
    desk.run("run pack -s cat")
        .exits(2)
        .says("give --time-limit");
}

#[test]
fn what_cannot_be_graded_rightly_is_refused_by_name() {
    let refusals = [
        (
            "problem.yaml",
            "validation: custom interactive",
            "does not support interactive problems",
        ),
        (
            "problem.yaml",
            "type: [scoring, multi-pass]",
            "multi-pass problems",
        ),
        (
            "problem.yaml",
            "type: submit-answer",
            "submit-answer problems",
        ),
        (
            "problem.yaml",
            "problem_format_version: 2031-01",
            "version `2031-01`",
        ),
        (
            "problem.yaml",
            "constants: {most: 5}",
            "constants, such as {{most}}",
        ),
        (
            "problem.yaml",
            "validation: custom",
            "has no output validator",
        ),
        (
            "problem.yaml",
            "validator_flags: float_tolerance",
            "must be followed by a number",
        ),
        ("problem.yaml", "limits: {memory: 0}", "0 is out of range"),
        ("problem.yaml", "name: x\nlimits: {memory: lots}", "line 2"),
        (
            "output_validator/run",
            "#!/bin/sh",
            "needs `validation: custom`",
        ),
        ("input_validators/broken.c", "int main(", "cannot build"),
        ("include/cpp/driver.cpp", "", "included files"),
        ("static_validator/run", "", "static validators"),
        (
            "data/secret/testdata.yaml",
            "grading: custom",
            "custom graders",
        ),
        (
            "data/secret/testdata.yaml",
            "reject_score: 5",
            "`reject_score`",
        ),
        ("data/secret/test_group.yaml", "args: [fast]", "(`args`)"),
        (
            "data/secret/test_group.yaml",
            "static_validation_score: 5",
            "`static_validation_score`",
        ),
        ("data/secret/1.files/map", "", "(`.files`)"),
        ("data/secret/2.in", "", "2.in: the case has no .ans file"),
        (".timelimit", "soon", "found `soon`"),
    ];
    for (file, text, words) in refusals {
        let desk = package("", &[("secret/1", "")]);
        script(&desk, "submissions/accepted/copy", "cat # {{most}}");
        desk.write(&format!("pack/{file}"), text);
        desk.run(RUN).exits(2).says(words);
        assert!(!desk.path("run").exists());
    }
}
