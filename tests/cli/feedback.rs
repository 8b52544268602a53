//! What a student gets back: it explains their points, and gives nothing else away.

use crate::common::TestDir;

const RIGHT: &str = "#!/bin/sh\ncat\n";
const WRONG: &str = "#!/bin/sh\necho 0\n";
const RUN: &str = "run tests --submissions class --time-limit 20s --out out";

fn one_test(input: &str, answer: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write("tests/sample/1.in", input);
    dir.write("tests/sample/1.ans", answer);
    dir
}

#[test]
fn a_group_called_sample_is_hidden_if_its_spec_says_so() {
    for (key, is_shown) in [("", true), ("points = 5", true), ("public = false", false)] {
        let dir = one_test("7312345\n", "7312345\n");
        dir.write("class/ann.sh", WRONG);
        dir.write(
            "echo/problem.toml",
            "name = 'echo'\nchecker.protocol = 'tokens'\n",
        );
        let group = "[[group]]\nname = 'sample'\nproblem = 'echo'\nfiles = ['tests/sample/*.in']";
        dir.write("spec.toml", format!("{group}\n{key}\n"));
        dir.run(&RUN.replace("tests", "spec.toml")).exits(1);
        dir.run("report out --feedback back").exits(1);
        for file in ["back/ann/feedback.txt", "back/ann/feedback.html"] {
            assert_eq!(dir.read(file).contains("7312345"), is_shown, "{key}");
        }
    }
}

#[test]
fn only_our_own_feedback_is_removed_or_overwritten() {
    let dir = one_test("1\n", "1\n");
    for student in ["ann", "bo", "cy", "di"] {
        dir.write(&format!("class/{student}.sh"), RIGHT);
    }
    dir.run(RUN).exits(0);
    dir.run("report out --feedback back").exits(0);
    let theirs = ["cy/notes.txt", "di/feedback.txt", "ed/feedback.txt"];
    for file in theirs {
        dir.write(&format!("back/{file}"), "Well done");
    }
    dir.run("report out --feedback back")
        .exits(2)
        .says("di/feedback.txt has been edited");

    for student in ["bo", "cy", "di"] {
        std::fs::remove_file(dir.path(&format!("class/{student}.sh"))).unwrap();
    }
    dir.run(&format!("{RUN} --regrade")).exits(0);
    dir.run("report out --feedback back")
        .says("not in the run: bo, cy, di")
        .says("does not have: di, ed");
    assert!(!dir.path("back/bo").exists() && !dir.path("back/cy/feedback.html").exists());
    assert!(dir.path("back/ann/feedback.html").exists());
    for file in theirs {
        assert_eq!(dir.read(&format!("back/{file}")), "Well done");
    }
}
