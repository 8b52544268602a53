//! Kattis packages, legacy and 2025-09.

mod generators;
mod points;
mod soundness;
mod time_limit;

use crate::common::{TestDir, column};

const CURRENT: &str = "problem_format_version: 2025-09\n";
const RUN: &str = "run pack --submissions pack/submissions --out run";

/// A package whose answer to each case is its input.
fn package(metadata: &str, cases: &[(&str, &str)]) -> TestDir {
    let dir = TestDir::new();
    dir.write("pack/problem.yaml", metadata);
    dir.write("pack/.timelimit", "1\n");
    for (name, text) in cases {
        for extension in ["in", "ans"] {
            dir.write(
                &format!("pack/data/{name}.{extension}"),
                format!("{text}\n"),
            );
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
    assert_eq!(dir.pipe("solve pack", "x").exits(0).stdout, "x");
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
fn any_folder_of_submissions_gets_includes_constants_and_language_rules() {
    let metadata =
        "languages: [c, python3]\nlimits: {code: 1}\nconstants: {N: {value: 3, half: 1.5}, F: 2.0}";
    let dir = package(&format!("{CURRENT}{metadata}"), &[("secret/1", "1.5")]);
    let driver =
        "#include <stdio.h>\ndouble solve(void);\nint main(void) { printf(\"%g\", solve()); }";
    dir.write("pack/include/c/driver.c", driver);
    dir.write("pack/include/default/table.txt", "{{N.half}}");
    dir.write(
        "class/accepted/driven.c",
        "double solve(void) { return {{N}} / {{F}}; }",
    );
    let nested = "double solve(void) { double N = 1.5, all[1][1] = {{N}}; return **all; }";
    dir.write("class/nested.c", nested);
    dir.write("class/foreign.cpp", "int main() {}");
    dir.write(
        "class/long.py",
        "print(1.5)".to_owned() + &"\n".repeat(1024),
    );
    dir.write("class/reads.py", "print(open('table.txt').read())");
    dir.run("run pack --submissions class -o run").exits(1);
    assert_eq!(results(&dir, "verdict"), "AC CE CE AC AC");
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
        "accepted/copy accepted/link accepted/plain accepted/two"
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
fn feedback_shows_no_case_that_has_opted_out_of_it() {
    let dir = package(CURRENT, &[("secret/a/1", "open"), ("secret/b/1", "hidden")]);
    dir.write("pack/data/secret/a/test_group.yaml", "full_feedback: true");
    dir.write("pack/data/secret/b/test_group.yaml", "full_feedback: true");
    dir.write("pack/data/secret/b/1.yaml", "full_feedback: false");
    dir.run("run pack -s ada=true -o run").exits(1);
    dir.run("report run --feedback back");
    let feedback = dir.read("back/ada/feedback.txt");
    assert!(feedback.contains("open\n"), "{feedback}");
    assert!(!feedback.contains("hidden\n"), "{feedback}");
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
            "needs `problem_format_version: 2025-09`",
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
