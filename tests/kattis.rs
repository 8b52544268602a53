//! Kattis packages, legacy and 2025-09.

mod common;

use common::{TestDir, column};

const CURRENT: &str = "problem_format_version: 2025-09\n";
const RUN: &str = "run pack --submissions pack/submissions --out run";

/// A package whose answer to each case is its input.
fn package(metadata: &str, cases: &[(&str, &str)]) -> TestDir {
    let dir = TestDir::new();
    dir.write("pack/problem.yaml", metadata);
    dir.write("pack/.timelimit", "1\n");
    for (name, text) in cases {
        for ending in ["in", "ans"] {
            dir.write(&format!("pack/data/{name}.{ending}"), format!("{text}\n"));
        }
    }
    script(&dir, "submissions/accepted/copy", "cat");
    dir
}

fn script(dir: &TestDir, name: &str, body: &str) {
    dir.write(&format!("pack/{name}"), format!("#!/bin/sh\n{body}\n"));
}

/// One column of a run's results, as words.
fn results(dir: &TestDir, name: &str) -> String {
    column(&dir.results("run"), name).join(" ")
}

#[test]
fn each_submission_earns_the_verdict_of_its_folder() {
    let dir = package(
        "limits:\n  output: 1\n",
        &[("sample/1", "a"), ("secret/1", "b")],
    );
    dir.write("pack/.timelimit", "0.2");
    script(&dir, "submissions/run_time_error/exit", "exit 1");
    script(
        &dir,
        "submissions/time_limit_exceeded/spin",
        "while :; do :; done",
    );
    script(
        &dir,
        "submissions/wrong_answer/flood",
        "head -c 2000000 /dev/zero",
    );
    script(&dir, "submissions/wrong_answer/sample", "echo A");
    dir.run(RUN).exits(1);
    assert_eq!(
        results(&dir, "verdict"),
        "AC RE TLE OLE AC AC RE TLE OLE WA"
    );
    assert!(results(&dir, "case").starts_with("sample/1 "));
    dir.run("run pack --out by-default").exits(0);
    assert_eq!(dir.pipe("solve pack", "x").exits(0).stdout, "x\n");
}

#[test]
fn slips_that_would_change_verdicts_draw_warnings() {
    let metadata = "name: Copy\nvalidator_flag: x\nlimits: {timelimit: 7, code: 1}\n";
    let dir = package(metadata, &[("sample/1", "a"), ("secrets/1", "b")]);
    dir.write("pack/data/sample/2.ans", "c");
    dir.run(RUN)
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
    let dir = package("validator_flags: float_tolerance 0.5\n", &cases);
    dir.write(
        "pack/data/secret/testdata.yaml",
        "output_validator_flags: case_sensitive",
    );
    dir.write("pack/data/secret/deep/testdata.yaml", "on_reject: continue");
    dir.write(
        "pack/data/secret/own/testdata.yaml",
        "output_validator_flags: ''",
    );
    dir.run("run pack -s 'echo 1.2 a' -o run").exits(1);
    assert_eq!(results(&dir, "group"), "sample secret/deep secret/own");
    assert_eq!(results(&dir, "verdict"), "AC WA AC");
    dir.pipe("check pack pack/data/secret/own/1.in -", "1.2 a")
        .exits(0);
    dir.pipe("check pack pack/data/secret/deep/1.in -", "1.2 a")
        .exits(1);
}

#[test]
fn validators_get_the_arguments_of_their_case() {
    let dir = package(
        CURRENT,
        &[("secret/1", "5"), ("secret/2", "50"), ("secret/3", "50")],
    );
    let group = "input_validator_args: {bound: ['10']}\noutput_validator_args: ['two words']";
    dir.write("pack/data/secret/test_group.yaml", group);
    dir.write(
        "pack/data/secret/3.yaml",
        "input_validator_args: [99]\noutput_validator_args: [x]",
    );
    script(
        &dir,
        "input_validators/bound/run",
        "read n; [ -f ./run ] && [ $n -le $1 ] && exit 42",
    );
    dir.write("pack/data/secret/-draft.in", "");
    dir.write("pack/input_validators/format.ctd", "INT(0, 99) NEWLINE");
    script(&dir, "output_validator/build", "cp source run");
    script(
        &dir,
        "output_validator/source",
        "echo \"$4\" > $3judgemessage.txt; cmp -s - $2 && exit 42",
    );
    dir.run(RUN).exits(1).says("are not run: format.ctd");
    assert_eq!(results(&dir, "verdict"), "AC INVALID AC");
    let rows = dir.results("run");
    assert_eq!(
        [&rows[0]["message"], &rows[2]["message"]],
        ["two words", "x"]
    );

    dir.run(&format!("{RUN} --resume")).exits(1);
    script(&dir, "output_validator/source", "exit 43");
    dir.run(&format!("{RUN} --resume"))
        .exits(2)
        .says("have changed");
}

#[test]
fn every_legacy_output_validator_must_accept() {
    let metadata = "type: scoring\nvalidation: custom score\ngrading: {objective: min}";
    let dir = package(
        metadata,
        &[("sample/1", "9"), ("secret/1", "7"), ("secret/2", "0")],
    );
    dir.write(
        "pack/data/testdata.yaml",
        "grader_flags: ignore_sample\non_reject: continue",
    );
    script(&dir, "output_validators/a", "cat > $3score.txt; exit 42");
    script(&dir, "output_validators/b", "grep -q 0 && exit 43; exit 42");
    assert!(!dir.run(RUN).exits(1).stderr.contains("warning"));
    assert_eq!(results(&dir, "verdict"), "AC AC WA");
    assert_eq!(results(&dir, "score"), "0 7 ");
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
    let dir = package(&format!("{CURRENT}type: [scoring]"), &cases);
    dir.write(
        "pack/data/secret/a/test_group.yaml",
        "max_score: 40\nscore_aggregation: sum",
    );
    dir.write(
        "pack/data/secret/b/test_group.yaml",
        "max_score: 60\nscore_aggregation: min",
    );
    script(
        &dir,
        "output_validator/run",
        "cat > $3score_multiplier.txt; exit 42",
    );
    dir.run(RUN).says("whole groups (min) are not applied");
    assert_eq!(results(&dir, "score"), "0 20 10 30 ");
    assert_eq!(results(&dir, "verdict"), "AC AC AC AC JE");
}

#[test]
fn the_time_limit_is_the_stated_one_or_else_derived_once() {
    let limit = |dir: &TestDir, run: &str| {
        dir.run(&format!("run pack -s cat -o {run}")).exits(0);
        dir.json(&format!("{run}/run.json"))["limits"]["pack"]["time"].clone()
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

    let dir = package(&format!("{CURRENT}limits: {{time_resolution: 7}}"), &cases);
    std::fs::remove_file(dir.path("pack/.timelimit")).unwrap();
    dir.write("pack/domjudge-problem.ini", "color=red\ntimelimit='3'\n");
    assert_eq!(limit(&dir, "ini"), "3s");

    std::fs::remove_file(dir.path("pack/domjudge-problem.ini")).unwrap();
    script(
        &dir,
        "submissions/accepted/copy",
        &format!("echo timed >> {}", dir.path("log").display()),
    );
    dir.run("run pack -s cat -o given --time-limit 1s").exits(0);
    assert!(!dir.path("log").exists());
    assert_eq!([limit(&dir, "first"), limit(&dir, "second")], ["7s", "7s"]);
    assert_eq!(dir.read("log"), "timed\n");

    std::fs::remove_dir_all(dir.path("pack/submissions")).unwrap();
    dir.run("run pack -s cat")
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
        let dir = package("", &[("secret/1", "")]);
        script(&dir, "submissions/accepted/copy", "cat # {{most}}");
        dir.write(&format!("pack/{file}"), text);
        dir.run(RUN).exits(2).says(words);
        assert!(!dir.path("run").exists());
    }
}
