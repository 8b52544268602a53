//! `verify`, its hunt, and `stress --slowest`.

use std::os::unix::fs::PermissionsExt;

use crate::common::{TestDir, column};
use serde_json::{Value, json};

const PROBLEM: &str = r#"name = "double"
time_limit = "300ms"
generator = { command = "sh gen.sh {seed} {n}", params = { n = 5 } }
validator = { command = "sh validate.sh", protocol = "testlib" }
checker = { protocol = "tokens" }
reference = { command = "sh -c 'read n; echo $((2 * n))'" }
"#;
const SPEC: &str = "[[group]]\nname = 'small'\nproblem = '.'\nparams = { n = [1, 2, 3] }\n";
const DOUBLE: &str = "echo $((2 * n))";
const SPIN: &str = "while :; do :; done";

/// The input is n, from 1 to 100, and the answer twice that.
fn doubling() -> TestDir {
    let dir = TestDir::new();
    dir.write("p/problem.toml", PROBLEM);
    dir.write("p/gen.sh", "echo $2");
    dir.write(
        "p/validate.sh",
        "read n; [ $n -ge 1 -a $n -le 100 ] || exit 3",
    );
    dir.write("p/cases.toml", SPEC);
    submit(&dir, "accepted/right", DOUBLE);
    dir
}

fn submit(dir: &TestDir, name: &str, script: &str) {
    let name = format!("p/submissions/{name}");
    dir.write(&name, format!("#!/bin/sh\nread n\n{script}\n"));
    std::fs::set_permissions(dir.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
}

fn verify(dir: &TestDir, arguments: &str, code: i32) -> Value {
    let ended = dir.run(&format!("verify {arguments} --json")).exits(code);
    serde_json::from_str(&ended.stdout).unwrap()
}

/// `key` of each submission, in the order of their names.
fn each(findings: &Value, key: &str) -> Value {
    let submissions = findings["submissions"].as_array().unwrap().iter();
    submissions.map(|one| one[key].clone()).collect()
}

#[test]
fn a_sound_dataset_passes_with_its_strength_and_margins() {
    let dir = doubling();
    submit(&dir, "wrong_answer/square", "echo $((n * n))");
    submit(
        &dir,
        "wrong_answer/three",
        &format!("[ $n = 3 ] || {DOUBLE}"),
    );
    submit(
        &dir,
        "run_time_error/one",
        &format!("[ $n != 1 ] && {DOUBLE}"),
    );
    submit(
        &dir,
        "time_limit_exceeded/two",
        &format!("[ $n = 2 ] && {SPIN}; {DOUBLE}"),
    );
    let found = verify(&dir, "p/cases.toml", 0);
    assert_eq!(each(&found, "got"), json!(["AC", "RE", "TLE", "WA", "WA"]));
    assert_eq!(each(&found, "case")[4], "small-n3-0001");
    let once = found["caught_once"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(once.map(|catch| &catch["submission"])),
        [
            "run_time_error/one",
            "time_limit_exceeded/two",
            "wrong_answer/three"
        ]
    );
    assert_eq!(found["smallest_set"].as_array().unwrap().len(), 3);
    let time = |key: &str| found["time_limit"][key].as_f64().unwrap();
    assert_eq!(time("fastest_too_slow_ms"), 1200.0);
    assert!(time("slowest_accepted_ms") < time("proposed_ms") && time("proposed_ms") < 1200.0);
}

#[test]
fn each_way_to_disagree_is_named() {
    let dir = doubling();
    submit(&dir, "accepted/square", "echo $((n * n))");
    submit(&dir, "time_limit_exceeded/quick", DOUBLE);
    submit(&dir, "wrong_answer/crash", "exit 1");
    submit(&dir, "wrong_answer/right", DOUBLE);
    submit(
        &dir,
        "wrong_answer/stated",
        "# @EXPECTED_RESULTS@: RUN-ERROR\nexit 1",
    );
    submit(&dir, "unfiled", DOUBLE);
    let found = verify(&dir, "p/cases.toml", 1);
    assert_eq!(
        each(&found, "agrees"),
        json!([true, false, false, null, false, false, true])
    );
    dir.run("verify p/cases.toml")
        .says("accepted/square is not accepted: WA")
        .says("wrong_answer/right is not wrong_answer: every case accepts it")
        .says("nothing is expected of unfiled")
        .says("is not sound");
}

#[test]
fn a_partial_submission_must_earn_some_points_and_not_all() {
    let dir = doubling();
    let large = "[[group]]\nname = 'large'\nproblem = '.'\nparams = { n = 50 }\npoints = 70\n";
    dir.write("p/cases.toml", format!("{SPEC}points = 30\n{large}"));
    submit(&dir, "partially_accepted/all", DOUBLE);
    submit(&dir, "partially_accepted/none", "echo 0");
    submit(
        &dir,
        "partially_accepted/some",
        &format!("[ $n = 50 ] || {DOUBLE}"),
    );
    let found = verify(&dir, "p/cases.toml", 1);
    assert_eq!(each(&found, "points"), json!([100.0, 100.0, 0.0, 30.0]));
    assert_eq!(each(&found, "agrees"), json!([true, false, false, true]));
}

#[test]
fn bad_inputs_and_answers_are_faults_and_duplicates_are_listed() {
    let dir = doubling();
    for (name, input, answer) in [("a", 4, 8), ("b", 4, 8), ("c", 5, 10)] {
        dir.write(&format!("set/{name}.in"), format!("{input}\n"));
        dir.write(&format!("set/{name}.ans"), format!("{answer}\n"));
    }
    assert_eq!(
        verify(&dir, "set -p p", 0)["duplicates"],
        json!([["a", "b"]])
    );
    dir.write("set/c.ans", "11\n");
    dir.run("verify set -p p")
        .exits(1)
        .says("c: its answer and the reference solver's differ");
    dir.write("set/c.ans", "");
    dir.run("verify set").says("the answer is empty for c");
    dir.write("set/c.in", "101\n");
    dir.run("verify set -p p").exits(1).says("c: INVALID");

    dir.write("j/1.in", "1 1\n1 0 0 0 0\n");
    dir.write("j/1.ans", "2 0\n");
    dir.run("verify j -p jigsaw")
        .exits(1)
        .says("1: its answer gets");
}

#[test]
fn a_checker_must_reject_damaged_answers_and_survive_them() {
    let dir = doubling();
    let checker = r#"{ command = "sh check.sh", protocol = "testlib" }"#;
    dir.write(
        "p/problem.toml",
        PROBLEM.replace(r#"{ protocol = "tokens" }"#, checker),
    );
    let compare = "cmp -s $2 $3 && echo ok >&2 && exit; echo wrong answer >&2; exit 1";
    dir.write("p/check.sh", compare);
    verify(&dir, "p/cases.toml", 0);
    dir.write(
        "p/check.sh",
        format!("[ -s $2 ] || kill -SEGV $$; {compare}"),
    );
    dir.run("verify p/cases.toml")
        .exits(1)
        .says("given an empty output, the checker failed");
    dir.write("p/check.sh", "echo ok >&2");
    dir.run("verify p/cases.toml")
        .exits(1)
        .says("the checker accepts a right answer with letters");
}

#[test]
fn what_cannot_be_checked_here_is_not_called_sound() {
    let dir = doubling();
    dir.write("p/submissions/accepted/other.zz", "");
    dir.write("l.toml", "[zz]\nendings = ['zz']\nrun = 'absent-zz {main}'");
    dir.run("verify p/cases.toml --languages l.toml")
        .exits(2)
        .says("not checked: ");
}

#[test]
fn a_slow_submission_is_not_run_on_every_case() {
    let dir = doubling();
    dir.write(
        "p/cases.toml",
        SPEC.replace("[1, 2, 3]", "{ from = 1, to = 30 }"),
    );
    submit(&dir, "time_limit_exceeded/spin", SPIN);
    verify(&dir, "p/cases.toml --jobs 1 --out run", 0);
    let ranking = dir.rows("run/leaderboard.csv");
    assert_eq!(column(&ranking, "cases"), ["30", "3"]);
}

#[test]
fn a_hunt_finds_small_valid_cases_and_appends_them() {
    let dir = doubling();
    let spec = format!("# Mine.\n{SPEC}points = 100").replace('\n', "\r\n");
    dir.write("p/cases.toml", &spec);
    submit(
        &dir,
        "wrong_answer/four",
        &format!("[ $n = 4 ] || {DOUBLE}"),
    );
    submit(
        &dir,
        "time_limit_exceeded/large",
        &format!("[ $n -ge 6 ] && {SPIN}; {DOUBLE}"),
    );
    dir.run("verify p/cases.toml --hunt 2min")
        .exits(1)
        .says("# Catches wrong_answer/four (WA).\n[[group]]\nname = \"small\"\nproblem = \".\"")
        .says("params = { n = 4 }");
    assert_eq!(dir.read("p/cases.toml"), spec);

    verify(&dir, "p/cases.toml --hunt 2min --add", 0);
    let grown = dir.read("p/cases.toml");
    assert!(grown.starts_with(&spec));
    assert_eq!(grown.matches('\n').count(), grown.matches("\r\n").count());
    assert_eq!(verify(&dir, "p/cases.toml", 0)["cases"], 5);
}

#[test]
fn a_hunt_keeps_to_what_the_validator_and_the_accepted_allow() {
    let dir = doubling();
    dir.write(
        "p/validate.sh",
        "read n; [ $n -ge 1 -a $n -le 4 ] || exit 3",
    );
    submit(&dir, "accepted/right", &format!("[ $n = 4 ] || {DOUBLE}"));
    submit(
        &dir,
        "wrong_answer/large",
        &format!("[ $n -ge 4 ] || {DOUBLE}"),
    );
    dir.run("verify p/cases.toml --hunt 1s --add")
        .exits(1)
        .says("nothing was found for wrong_answer/large");
    assert_eq!(dir.read("p/cases.toml"), SPEC);
}

#[test]
fn a_hunt_prefers_a_case_that_upsets_no_other_expectation() {
    let dir = doubling();
    submit(
        &dir,
        "wrong_answer/large",
        &format!("[ $n -ge 4 ] || {DOUBLE}"),
    );
    submit(&dir, "wrong_answer/frail", "[ $n != 4 ] && echo 0");
    dir.run("verify p/cases.toml --hunt 2min --add")
        .exits(0)
        .says("params = { n = 5 }");
}

#[test]
fn a_pinned_seed_may_share_its_parameters_with_counted_cases() {
    let dir = doubling();
    let pinned = "[[group]]\nname = 'small'\nproblem = '.'\nparams = { n = 2 }\nseeds = [7]\n";
    dir.write("p/cases.toml", format!("{SPEC}{pinned}"));
    let found = verify(&dir, "p/cases.toml", 0);
    assert_eq!(
        found["duplicates"],
        json!([["small-n2-0001", "small-n2-seed0007"]])
    );
}

#[test]
fn each_problem_of_a_mixed_dataset_has_its_own_submissions() {
    let dir = doubling();
    let other = "[[group]]\nname = 'boards'\nproblem = 'stamps'\nparams = { n = 3 }\n";
    dir.write("p/cases.toml", format!("{SPEC}{other}"));
    dir.run("verify p/cases.toml --submissions p/submissions")
        .exits(2)
        .says("choose one with --problem");
    submit(&dir, "stamps/wrong_answer/silent", "");
    let found = verify(&dir, "p/cases.toml --submissions p/submissions/stamps", 0);
    assert_eq!(each(&found, "name"), json!(["wrong_answer/silent"]));
}

#[test]
fn the_examples_of_init_are_sound() {
    let dir = TestDir::new();
    for (name, flag) in [("tour", ""), ("guess", "--interactive")] {
        dir.run(&format!("init {name} {flag}")).exits(0);
        let found = verify(&dir, &format!("{name}/cases.toml"), 0);
        assert_eq!(each(&found, "agrees"), json!([true, true]));
    }
}

#[test]
fn the_slowest_input_lies_beyond_the_defaults() {
    let dir = doubling();
    // Its time doubles with each step of n, so only a climb reaches the limit.
    let count = "i=$((1 << n)); while [ $i -gt 0 ]; do i=$((i - 1)); done";
    submit(
        &dir,
        "slow",
        &format!("[ $n -gt 40 ] && n=40; {count}; {DOUBLE}"),
    );
    dir.run("stress p -s p/submissions/slow --slowest --for 2min --out found")
        .exits(1)
        .says("TLE")
        .says("the slowest among");
    assert!((12..=100).contains(&dir.read("found/input.in").trim().parse::<u32>().unwrap()));
}

#[test]
fn a_climb_crosses_inputs_whose_times_are_all_alike() {
    let dir = doubling();
    dir.write(
        "p/validate.sh",
        "read n; [ $n -ge 1 -a $n -le 20000 ] || exit 3",
    );
    submit(
        &dir,
        "slow",
        &format!("[ $n -ge 15000 ] && {SPIN}; {DOUBLE}"),
    );
    dir.run("stress p -s p/submissions/slow --slowest --for 2min")
        .exits(1)
        .says("TLE");
}

#[test]
fn a_folder_of_tests_is_verified_under_the_comparison_that_is_asked_for() {
    let dir = TestDir::new();
    dir.write("tests/1.in", "1 2\n");
    dir.write("tests/1.ans", "1 2\n");
    dir.write("jury/accepted/copy.sh", "#!/bin/sh\ncat\n");
    dir.write("jury/wrong_answer/lines.sh", "#!/bin/sh\ntr ' ' '\\n'\n");
    dir.run("verify tests --submissions jury")
        .exits(1)
        .says("every case accepts it");
    dir.run("verify tests --submissions jury --compare exact")
        .exits(0);
}
