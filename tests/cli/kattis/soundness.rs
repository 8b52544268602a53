//! `verify` calls a package sound only once every part of it has been checked.

use super::{CURRENT, package, script};
use crate::common::TestDir;

const VERIFY: &str = "verify pack";
const DIGIT: &str = "grep -qzx '[0-9].' && exit 42; exit 43";

/// A sound package whose inputs and answers are one digit each.
fn digits(metadata: &str) -> TestDir {
    let dir = package(metadata, &[("sample/1", "1"), ("secret/1", "2")]);
    script(&dir, "input_validators/digit", DIGIT);
    dir
}

fn case(dir: &TestDir, name: &str, texts: &[&str]) {
    for (extension, text) in ["in", "ans", "out"].iter().zip(texts) {
        dir.write(
            &format!("pack/data/{name}.{extension}"),
            format!("{text}\n"),
        );
    }
}

#[test]
fn a_package_without_an_input_validator_is_not_sound() {
    let dir = digits(CURRENT);
    dir.run(VERIFY).exits(0);
    std::fs::remove_dir_all(dir.path("pack/input_validators")).unwrap();
    dir.run(VERIFY)
        .exits(2)
        .says("not checked: pack has no input validator");
}

#[test]
fn a_packages_tests_of_its_validators_are_each_tried() {
    let dir = digits(CURRENT);
    script(
        &dir,
        "answer_validators/digit",
        &format!("[ -f \"$1\" ] && [ $2 = own ] && {DIGIT}"),
    );
    dir.write("pack/data/test_group.yaml", "answer_validator_args: [own]");
    case(&dir, "invalid_input/a", &["x"]);
    case(&dir, "invalid_answer/a", &["1", "x"]);
    case(&dir, "invalid_output/a", &["1", "1", "2"]);
    case(&dir, "valid_output/a", &["1", "1", " 1"]);
    let sound = dir.run(VERIFY).exits(0).says("6 further checks");
    assert!(!sound.stdout.contains("warning"), "{}", sound.stdout);

    case(&dir, "invalid_input/deep/b", &["1"]);
    case(&dir, "invalid_answer/b", &["1", "1"]);
    case(&dir, "invalid_output/b", &["1", "1", "1"]);
    case(&dir, "invalid_output/c", &["x", "1", "2"]);
    case(&dir, "valid_output/b", &["1", "1", "2"]);
    case(&dir, "sample/1", &["1", "1", "2"]);
    case(&dir, "secret/1", &["2", "2 "]);
    dir.run(VERIFY)
        .exits(1)
        .says("invalid_input/deep/b: no validator refuses this invalid input")
        .says("invalid_answer/b: no validator refuses this invalid answer")
        .says("invalid_output/b: its output should get WA, and gets AC")
        .says("invalid_output/c: refused by the input validator")
        .says("valid_output/b: its output should get AC, and gets WA")
        .says("sample/1: its output should get AC")
        .says("secret/1: its answer is refused by the answer validator digit");
    dir.run("run pack -s cat").exits(0);
}

#[test]
fn a_validator_that_takes_junk_draws_a_warning() {
    let dir = digits("");
    script(
        &dir,
        "input_validators/digit",
        "read n; [ \"$n\" -ge 0 ] && exit 42",
    );
    let lax =
        "refuses junk after the end, a space at the end of a line, an empty line, leading zeros\n";
    dir.run(VERIFY).exits(0).says(lax);
}

#[test]
fn whatever_is_not_read_is_named_and_the_package_is_not_called_sound() {
    let shell = "#!/bin/sh\ncat\n";
    let strays = [
        ("submissions/wrong_anwser/a", shell, "wrong_anwser/a"),
        ("submissions/accepted/a.apl", "", "accepted/a.apl"),
        ("submissions/submissions.yml", "", "submissions.yml"),
        (
            "submissions/submissions.yaml",
            "accepted: {secrets: {permitted: [WA]}}",
            "`secrets`",
        ),
        (
            "submissions/submissions.yaml",
            "accepted/absent.c: {required: [WA]}",
            "accepted/absent.c",
        ),
        ("submissions/wrong_answer/a.cc.txt", "", "a.cc.txt"),
        ("data/secret/input2.txt", "1", "secret/input2.txt"),
        ("data/invalid_input/1.txt", "1", "invalid_input/1.txt"),
        ("input_validator/a", shell, "no such name: input_validator"),
        ("submisions/accepted/a", shell, "no such name: submisions"),
        ("output_validators/a", shell, "`validation` is not `custom`"),
        ("answer_validators/a.viva", "", "a.viva"),
        ("data/hidden/1.in", "1", "data/hidden"),
        ("data/1.in", "1", "data/1.in"),
        ("data/secret/2.ans", "1", "secret/2.ans"),
        ("data/secret/2.IN", "1", "secret/2.IN"),
        ("data/secret/1.yaml", "args: [a]", "secret/1.yaml"),
        ("data/secret/testdata.yml", "", "testdata.yml"),
        (
            "generators/generators.yaml",
            "data: {secret: {input: x}}",
            "`input`",
        ),
        ("problem.yaml", "validaton: custom", "validaton"),
    ];
    for (file, text, named) in strays {
        let dir = digits("");
        dir.write(&format!("pack/{file}"), text);
        dir.run(VERIFY)
            .exits(2)
            .says(named)
            .says("could not be checked whole");
    }
    let only_samples = package("", &[("sample/1", "1")]);
    only_samples
        .run(VERIFY)
        .exits(2)
        .says("no cases in data/secret");
    let unsolved = digits("");
    std::fs::rename(
        unsolved.path("pack/submissions"),
        unsolved.path("pack/solutions"),
    )
    .unwrap();
    unsolved
        .run(VERIFY)
        .exits(2)
        .says("no submission is accepted");
}

#[test]
fn what_the_formats_own_tools_overlook_does_no_harm() {
    let dir = digits("validation: default");
    script(&dir, "output_validators/old/run", "exit 42");
    for backup in [
        "input_validators/digit.bak",
        "input_validators/#digit#",
        "submissions/accepted/a.disabled",
    ] {
        script(&dir, backup, "exit 43");
    }
    dir.write("pack/submissions/README.md", "");
    for note in ["1.desc", "1.txt", "notes.txt"] {
        dir.write(&format!("pack/data/secret/{note}"), "");
    }
    dir.run(VERIFY)
        .exits(0)
        .says("output_validators/ is not used");
    dir.run("run pack -s 'echo 9'").exits(1);
}

#[test]
fn the_model_solution_is_the_reference_and_one_that_must_fail_never_is() {
    let dir = digits(CURRENT);
    script(&dir, "submissions/accepted/copy", "echo wrong");
    script(&dir, "submissions/right/first", "cat; echo");
    script(&dir, "submissions/right/model", "cat");
    let rules = "accepted: {permitted: [WA], required: [WA]}\nright: {permitted: [AC]}\n\
                 right/model: {model_solution: true}";
    dir.write("pack/submissions/submissions.yaml", rules);
    dir.run(VERIFY).exits(0);
    assert_eq!(dir.pipe("solve pack", "3\n").exits(0).stdout, "3\n");
}

#[test]
fn a_next_pass_after_a_rejection_is_the_judges_error() {
    let dir = digits(&format!("{CURRENT}type: multi-pass"));
    script(
        &dir,
        "output_validator/run",
        "echo 1 > $3nextpass.in; exit 43",
    );
    dir.run("run pack -s cat -o run");
    assert_eq!(super::results(&dir, "verdict"), "JE JE");
}

#[test]
fn constants_and_aliases_cannot_swell() {
    let constant = |bytes| format!("{CURRENT}constants: {{big: {}}}", "x".repeat(bytes));
    digits(&constant(5000))
        .run(VERIFY)
        .exits(2)
        .says("limit of 4096 bytes");
    for file in ["input_validators/v.py", "data/secret/test_group.yaml"] {
        let dir = digits(&constant(4000));
        dir.write(&format!("pack/{file}"), "# {{big}}\n".repeat(20_000));
        dir.run(VERIFY).exits(2).says("limit of 1 MiB");
    }
    let doubling = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    let bomb = format!("a0: &a0 x\n{}", String::from_iter(doubling));
    for file in ["problem.yaml", "generators/generators.yaml"] {
        let dir = digits(CURRENT);
        dir.write(&format!("pack/{file}"), &bomb);
        dir.run("run pack -s cat").exits(2).says(file);
    }
}

#[test]
fn a_format_that_is_known_and_not_read_is_refused_by_name() {
    let dir = TestDir::new();
    for file in ["info.toml", "in/1.in", "out/1.out"] {
        dir.write(&format!("sum/{file}"), "");
    }
    for command in ["run sum -s cat", "verify sum", "gen sum"] {
        dir.run(command).exits(2).says("Library Checker");
    }
}

#[test]
fn in_a_contest_a_broken_package_is_named_and_hides_no_findings_on_the_others() {
    let dir = digits("");
    for name in ["broken", "faulty", "sound"] {
        for (file, text) in [
            ("problem.yaml", ""),
            (".timelimit", "1"),
            ("input_validators/any.sh", "exit 42"),
            ("data/secret/1.in", "1"),
            ("data/secret/1.ans", "1"),
        ] {
            dir.write(&format!("contest/{name}/{file}"), text);
        }
        dir.write(
            &format!("contest/{name}/submissions/accepted/a"),
            "#!/bin/sh\ncat",
        );
    }
    dir.write(
        "contest/problems.yaml",
        "- id: sound\n- id: broken\n- id: absent",
    );
    dir.write("contest/broken/problem.yaml", "limits: [");
    dir.write(
        "contest/faulty/submissions/wrong_answer/a",
        "#!/bin/sh\ncat",
    );
    dir.run("verify contest -o out")
        .exits(1)
        .says("broken/problem.yaml")
        .says("wrong_answer/a is not wrong_answer")
        .says(
            "\nbroken is not sound\nabsent is not sound\nfaulty is not sound\ncontest is not sound",
        );
    assert!(dir.path("out/sound/report.html").exists());
    dir.run("verify contest --problem sound").exits(0);
}

#[test]
fn an_accepted_submission_that_crashes_is_no_fault_of_the_answers() {
    let dir = digits("");
    script(&dir, "submissions/accepted/broken", "exit 1");
    let ended = dir
        .run("verify pack")
        .exits(1)
        .says("accepted/broken is not accepted");
    assert_eq!(
        ended.stdout.matches("fault:").count(),
        1,
        "{}",
        ended.stdout
    );
}
