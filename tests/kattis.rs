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
    dir.write("pack/input_validators/format.viva", "<x>;");
    script(&dir, "output_validator/build", "cp source run");
    script(
        &dir,
        "output_validator/source",
        "echo \"$4\" > $3judgemessage.txt; cmp -s - $2 && exit 42",
    );
    dir.run(RUN).exits(1).says("format.viva");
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
    dir.run(RUN).exits(1);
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
fn a_subset_of_cases_or_an_opt_out_decides_what_is_timed() {
    let dir = package(CURRENT, &[("sample/1", "a"), ("secret/1", "b")]);
    std::fs::remove_file(dir.path("pack/.timelimit")).unwrap();
    let log = dir.path("log");
    for name in [
        "accepted/copy",
        "wrong_answer/out",
        "time_limit_exceeded/slow",
        "other/easy",
    ] {
        script(
            &dir,
            &format!("submissions/{name}"),
            &format!("echo {name} $(cat) >> {}", log.display()),
        );
    }
    let rules =
        "wrong_answer: {use_for_time_limit: false}\n'*/{easy, none}':\n  sample: {permitted: [AC]}";
    dir.write("pack/submissions/submissions.yaml", rules);
    dir.run("run pack -s cat -o run").exits(0);
    let log = dir.read("log");
    let mut timed = Vec::from_iter(log.lines());
    timed.sort_unstable();
    assert_eq!(
        timed,
        ["accepted/copy a", "accepted/copy b", "other/easy a"]
    );
}

/// Three subtasks of two cases each. A case's text is its group's letter and its number.
const SUBTASKS: [(&str, &str); 7] = [
    ("sample/1", "s1"),
    ("secret/a/1", "a1"),
    ("secret/a/2", "a2"),
    ("secret/b/1", "b1"),
    ("secret/b/2", "b2"),
    ("secret/c/1", "c1"),
    ("secret/c/2", "c2"),
];

/// `POINTS/MAX_POINTS` for each of some solvers, which are wrong on the cases that a pattern matches.
fn points(dir: &TestDir, patterns: &[&str]) -> String {
    let solvers = patterns
        .iter()
        .enumerate()
        .map(|(name, it)| format!("-s 's{name}=sed /{it}/d'"));
    let _ = std::fs::remove_dir_all(dir.path("run"));
    dir.run(&format!(
        "run pack -o run {}",
        Vec::from_iter(solvers).join(" ")
    ))
    .exits(1);
    let mut rows = dir.rows("run/leaderboard.csv");
    rows.sort_by(|left, right| left["solver"].cmp(&right["solver"]));
    Vec::from_iter(
        rows.iter()
            .map(|row| format!("{}/{}", row["points"], row["max_points"])),
    )
    .join(" ")
}

/// `settings` are for `data`, `secret` and its three groups.
fn subtasks(metadata: &str, file: &str, settings: [&str; 5]) -> TestDir {
    let dir = package(metadata, &SUBTASKS);
    for (folder, text) in ["", "secret/", "secret/a/", "secret/b/", "secret/c/"]
        .iter()
        .zip(settings)
    {
        dir.write(
            &format!("pack/data/{folder}{file}"),
            text.replace("; ", "\n"),
        );
    }
    dir
}

#[test]
fn the_legacy_grader_follows_its_flags() {
    let least = |score| format!("on_reject: break; grader_flags: min; accept_score: {score}");
    let (a, b, c) = (&*least(20), &*least(30), &*least(50));
    let no_samples = "on_reject: continue; grader_flags: ignore_sample; range: 0 100";
    let any = "grader_flags: first_error accept_if_any_accepted";
    let carry_on = "on_reject: continue; grader_flags: always_accept";
    let expected = [
        ([no_samples, any, a, b, c], "100/100 80/100 70/100 0/100"),
        // A rejected submission has no score.
        (
            [no_samples, "grader_flags: sum", a, b, c],
            "100/100 0/100 0/100 0/100",
        ),
        (
            [
                no_samples,
                "on_reject: break; grader_flags: always_accept",
                a,
                b,
                c,
            ],
            "100/100 0/100 20/100 0/100",
        ),
        (
            [no_samples, "grader_flags: min max always_accept", a, b, c],
            "50/50 50/50 50/50 0/50",
        ),
        (
            [
                "grader_flags: ignore_sample",
                "on_reject: continue; grader_flags: always_accept",
                a,
                b,
                c,
            ],
            "0/100 80/100 70/100 0/100",
        ),
        ([carry_on, "", "", "", ""], "6/7 6/7 6/7 0/7"),
        (
            [
                carry_on,
                "",
                "reject_score: -2",
                "grader_flags: avg; accept_score: 8",
                "on_reject: break",
            ],
            "12/13 10/13 9/13 -4/13",
        ),
    ];
    for (settings, expected) in expected {
        let dir = subtasks("type: scoring", "testdata.yaml", settings);
        assert_eq!(
            points(&dir, &["s1", "a1", "b2", "."]),
            expected,
            "{settings:?}"
        );
    }
}

#[test]
fn old_settings_in_problem_yaml_override_the_groups_and_a_repeated_key_counts_last() {
    let metadata = "type: pass-fail\ntype: scoring\nlimits: {memory: 1, memory: 500}\nconstants:\ngrading: {accept_score: 5, on_reject: grade}";
    let root = "grader_flags: min; grader_flags: always_accept; accept_score: 9";
    let dir = subtasks(metadata, "testdata.yaml", [root, "", "", "", ""]);
    assert_eq!(points(&dir, &["a1"]), "30/35");
}

#[test]
fn a_custom_grader_is_given_its_flags_and_the_results_in_order() {
    let root = "on_reject: continue; grader_flags: ignore_sample; range: 0 100";
    let secret = "grading: custom; grader_flags: 7";
    let group = "grading: default; grader_flags: min; accept_score: 2";
    let dir = subtasks(
        "type: scoring",
        "testdata.yaml",
        [root, secret, group, group, group],
    );
    let grader = r#"awk -v flag=$1 '$1 == "AC" { sum += $2 * NR } END { print "AC", sum * flag }'"#;
    script(&dir, "graders/weigh", grader);
    assert_eq!(points(&dir, &["s1", "a1", "c2"]), "84/100 70/100 42/100");
    script(&dir, "graders/weigh", "echo fine");
    dir.run("run pack -s cat -o other")
        .exits(2)
        .says("a verdict and a score");
}

#[test]
fn current_groups_add_up_and_may_require_others() {
    let metadata = format!("{CURRENT}type: scoring\nconstants: {{last: 50}}");
    let dir = package(&metadata, &SUBTASKS);
    assert_eq!(
        points(&dir, &["s1", "[ab]", "[a-c]1"]),
        "100/100 33.333333/100 50/100"
    );
    for (group, settings) in [
        ("a", "max_score: 20\nrequire_pass: sample"),
        ("b", "scoring: {score: 30, aggregation: sum}"),
        (
            "c",
            "max_score: {{last}}\nscore_aggregation: min\nrequire_pass: [secret/a]",
        ),
    ] {
        dir.write(
            &format!("pack/data/secret/{group}/test_group.yaml"),
            settings,
        );
    }
    assert_eq!(
        points(&dir, &["s1", "a2", "b1", "c2", "x"]),
        "30/100 30/100 85/100 50/100 100/100"
    );

    for (settings, message) in [
        (
            "max_score: 20\nrequire_pass: secret/c",
            "neither `sample` nor an earlier group",
        ),
        ("max_score: 21", "worth 101, and its max_score is 100"),
        ("score_aggregation: sum", "needs a max_score"),
    ] {
        dir.write("pack/data/secret/a/test_group.yaml", settings);
        dir.run("run pack -s cat").exits(2).says(message);
    }
    dir.write("pack/data/secret/a/test_group.yaml", "max_score: 10");
    dir.write("pack/data/secret/d/test_group.yaml", "max_score: 10");
    dir.run("run pack -s cat")
        .exits(2)
        .says("d/test_group.yaml: the group has a max_score, and no cases");
}

#[test]
fn a_pass_fail_package_has_no_points() {
    let dir = package("", &SUBTASKS);
    assert_eq!(points(&dir, &["a1"]), "/");
    assert_eq!(column(&dir.rows("run/summary.csv"), "points"), [""; 4]);
}

#[test]
fn any_folder_of_submissions_gets_includes_constants_and_language_rules() {
    let metadata =
        "languages: [c, python3]\nlimits: {code: 1}\nconstants: {N: {value: 3, half: 1.5}, F: 2.0}";
    let dir = package(&format!("{CURRENT}{metadata}"), &[("secret/1", "1.5")]);
    let driver =
        "#include <stdio.h>\ndouble solve(void);\nint main(void) { printf(\"%g\", solve()); }";
    dir.write("pack/include/c/driver.c", driver);
    dir.write("pack/include/default/table.txt", "{{N.half}}");
    dir.write(
        "class/driven.c",
        "double solve(void) { return {{N}} / {{F}}; }",
    );
    dir.write("class/foreign.cpp", "int main() {}");
    dir.write(
        "class/long.py",
        "print(1.5)".to_owned() + &"\n".repeat(1024),
    );
    dir.write("class/reads.py", "print(open('table.txt').read())");
    dir.run("run pack --submissions class -o run").exits(1);
    assert_eq!(results(&dir, "verdict"), "AC CE CE AC");
    assert!(results(&dir, "message").contains("the problem allows c, python3"));
}

#[test]
fn submissions_yaml_gives_languages_and_entry_points() {
    let dir = package(CURRENT, &[("secret/1", "right")]);
    dir.write("pack/submissions/accepted/two/main.py", "print('wrong')");
    dir.write("pack/submissions/accepted/two/other.py", "print('right')");
    dir.write("pack/submissions/accepted/plain.sh", "cat");
    std::os::unix::fs::symlink("copy", dir.path("pack/submissions/accepted/link")).unwrap();
    let rules =
        "accepted/two: {entrypoint: other.py, authors: [A, B]}\naccepted/*.sh: {language: bash}";
    dir.write("pack/submissions/submissions.yaml", rules);
    assert_eq!(dir.run(RUN).exits(0).stderr, "");
    assert_eq!(
        results(&dir, "solver"),
        "accepted/copy accepted/link accepted/plain.sh accepted/two"
    );
}

#[test]
fn a_case_may_give_arguments_and_files_to_submissions_and_validators() {
    let dir = package(CURRENT, &[("secret/1", "010 n"), ("secret/2", "own map")]);
    dir.write(
        "pack/data/secret/test_group.yaml",
        "args: [010, n]\ninput_validator_args: [first]",
    );
    dir.write("pack/data/secret/2.yaml", "args: [own]");
    dir.write("pack/data/secret/2.files/note", "map");
    script(
        &dir,
        "submissions/accepted/copy",
        "echo $@; cat note; exit 0",
    );
    let validator = "[ -f run ] && [ \"$* $(cat note)\" = \"first $(cat)$([ -f note ] || echo ' ')\" ] && exit 42";
    script(&dir, "input_validators/check/run", validator);
    dir.run(RUN).exits(0);
    assert_eq!(results(&dir, "case"), "secret/1 secret/2");
}

#[test]
fn validators_get_each_input_byte_for_byte() {
    let dir = package("validation: custom", &[("secret/1", "a\r")]);
    dir.write(
        "pack/data/testdata.yaml",
        "output_validator_flags: {name: same, flags: one two}",
    );
    script(&dir, "input_validators/size", "[ $(wc -c) = 3 ] && exit 42");
    script(
        &dir,
        "output_validators/same",
        "[ $(wc -c < $1) = 3 ] && [ $5 = two ] && exit 42",
    );
    dir.run(RUN).exits(0);
}

#[test]
fn interactive_and_multi_pass_packages_are_judged_by_their_validator() {
    let dir = package("validation: custom interactive", &[("secret/1", "4")]);
    std::fs::remove_file(dir.path("pack/data/secret/1.ans")).unwrap();
    script(
        &dir,
        "output_validators/ask",
        "cat $1; read reply; [ \"$reply\" = 4 ] && exit 42; exit 43",
    );
    dir.run("run pack -s 'a=head -1' -s 'b=echo 5' -o run")
        .exits(1);
    assert_eq!(results(&dir, "verdict"), "AC WA");

    let metadata = format!("{CURRENT}type: multi-pass\nlimits: {{validation_passes: 3}}");
    let dir = package(&metadata, &[("secret/1", "2"), ("secret/2", "3")]);
    let count_down = "read n; [ $n = 0 ] || echo $((n - 1)) > $3nextpass.in; exit 42";
    script(&dir, "output_validator/run", count_down);
    dir.run(RUN);
    assert_eq!(results(&dir, "verdict"), "AC JE");
}

#[test]
fn a_submit_answer_package_grades_outputs_and_needs_no_time_limit() {
    let dir = package(
        &format!("{CURRENT}type: submit-answer"),
        &[("secret/1", "a"), ("secret/2", "b")],
    );
    std::fs::remove_file(dir.path("pack/.timelimit")).unwrap();
    std::fs::remove_dir_all(dir.path("pack/submissions")).unwrap();
    dir.write("answers/ada/secret/1.out", "a");
    dir.write("answers/ada/secret/2.out", "a");
    dir.run("run pack --answers answers -o run").exits(1);
    assert_eq!(results(&dir, "verdict"), "AC WA");
}

#[test]
fn an_archive_is_graded_as_its_folder_is() {
    use std::io::Write;
    let dir = package(CURRENT, &[("secret/1", "a")]);
    let mut archive = zip::ZipWriter::new(std::fs::File::create(dir.path("pack.kpp")).unwrap());
    for name in [
        "problem.yaml",
        ".timelimit",
        "data/secret/1.in",
        "data/secret/1.ans",
        "submissions/accepted/copy",
    ] {
        let name = format!("pack/{name}");
        archive
            .start_file(&name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(dir.read(&name).as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    dir.run("run pack.kpp -s builtin -s cat -o run").exits(0);
    assert_eq!(results(&dir, "verdict"), "AC AC");
}

#[test]
fn what_cannot_be_graded_rightly_is_refused_by_name() {
    let nested = format!("name: {}{}", "[".repeat(200_000), "]".repeat(200_000));
    let refusals = [
        (
            "problem.yaml",
            "validation: custom interactive",
            "has no output validator",
        ),
        (
            "problem.yaml",
            "type: [scoring, two-player]",
            "does not support two-player problems",
        ),
        (
            "problem.yaml",
            "problem_format_version: 2031-01",
            "version `2031-01`",
        ),
        (
            "problem.yaml",
            "validator_flags: float_tolerance",
            "must be followed by a number",
        ),
        ("problem.yaml", "limits: {memory: 0}", "0 is out of range"),
        ("problem.yaml", "name: x\nlimits: {memory: lots}", "line 2"),
        ("problem.yaml", &nested, "problem.yaml"),
        (
            "output_validator/run",
            "#!/bin/sh",
            "needs `validation: custom`",
        ),
        ("input_validators/broken.c", "int main(", "cannot build"),
        ("static_validator/run", "", "static validators"),
        (
            "data/secret/testdata.yaml",
            "grading: custom",
            "needs exactly one program",
        ),
        ("data/secret/testdata.yaml", "accept_score: -1", "0 or more"),
        (
            "data/secret/testdata.yaml",
            "output_validator_flags: {name: x, flags: y}",
            "not `x`",
        ),
        (
            "data/secret/test_group.yaml",
            "static_validation_score: 5",
            "`static_validation_score`",
        ),
        (
            "submissions/submissions.yaml",
            "accepted: {permitted: [OK]}",
            "submissions.yaml",
        ),
        ("data/secret/2.in", "", "2.in: the case has no .ans file"),
        (".timelimit", "soon", "found `soon`"),
    ];
    for (file, text, message) in refusals {
        let dir = package("", &[("secret/1", "")]);
        dir.write(&format!("pack/{file}"), text);
        dir.run(RUN).exits(2).says(message);
        assert!(!dir.path("run").exists());
    }
}
