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

/// Both files of a student's feedback, once `run` has graded the class.
fn feedback(dir: &TestDir, run: &str, student: &str) -> (String, String) {
    dir.run(run);
    dir.run("report out --feedback back").says("feedback for");
    let read = |extension| dir.read(&format!("back/{student}/feedback.{extension}"));
    (read("txt"), read("html"))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[test]
fn the_place_of_a_failure_follows_the_tolerance_into_a_long_output() {
    let answer = String::from_iter((1..=9000).map(|number| format!("{number}\n")));
    let dir = one_test("\n", &answer);
    dir.write(
        "class/ann.sh",
        "#!/bin/sh\necho 1.0000001; seq 2 4999; echo '<b>'; seq 5001 9000\n",
    );
    let (text, page) = feedback(&dir, &format!("{RUN} --tolerance 1e-3"), "ann");
    assert_has(
        &text,
        &["in line 5000 of", "expected: 5000\n", "given:    <b>\n"],
    );
    assert_has(
        &page,
        &[
            "4999\n<mark>&lt;b&gt;</mark>\n5001",
            "[4988 lines left out]",
        ],
    );
    assert!(page.len() < 10_000 && !page.contains("<b>"));
}

#[test]
fn a_checker_of_many_right_answers_gives_its_picture_and_no_place() {
    let dir = one_test("1\n", "1\n");
    dir.write("class/ann.sh", WRONG);
    dir.write(
        "p/problem.toml",
        "name = 'p'\nchecker = { command = 'sh check.sh', protocol = 'testlib', picture = 'a.svg' }",
    );
    dir.write(
        "p/check.sh",
        "echo '<svg><script>x</script></svg>' > a.svg; echo 'wrong answer not odd' >&2; exit 1",
    );
    let (text, page) = feedback(&dir, &format!("{RUN} --problem p"), "ann");
    assert_has(&text, &["not odd", "Reference answer"]);
    assert_has(&page, &["<img src=\"data:image", "%3Csvg%3E"]);
    assert!(!text.contains("difference") && !page.contains("<script"));
}

#[test]
fn an_interactive_case_shows_its_dialogue() {
    let dir = one_test("7\n", "");
    dir.write("class/ann.sh", "#!/bin/sh\nread question; echo 41\n");
    dir.write(
        "p/problem.toml",
        "name = 'p'\ninteractor = { command = 'sh talk.sh', protocol = 'testlib' }",
    );
    dir.write("p/talk.sh", "echo guess; read reply; exit 1");
    let (text, _) = feedback(&dir, &format!("{RUN} --problem p"), "ann");
    let text = text.replace("< ", "<").replace("> ", ">");
    assert_has(&text, &["<guess\n", ">41\n"]);
    assert!(!text.contains("Your output"), "{text}");
}

#[test]
fn a_student_can_add_up_groups_and_the_late_penalty() {
    let dir = TestDir::new();
    for (case, number) in [("a1", 0), ("a2", 0), ("b1", 0), ("b2", 555_123), ("c1", 0)] {
        dir.write(&format!("t/{case}.in"), format!("{number}\n"));
        dir.write(&format!("t/{case}.ans"), format!("{number}\n"));
    }
    dir.write(
        "echo/problem.toml",
        "name = 'echo'\nchecker.protocol = 'tokens'",
    );
    let groups = [
        ("a", "points = 20"),
        ("b", "points = 30\nscoring = 'sum'"),
        ("c", "points = 50\nrequires = ['b']"),
    ];
    let spec = groups.map(|(name, keys)| {
        format!("[[group]]\nname = '{name}'\nproblem = 'echo'\nfiles = ['t/{name}*.in']\n{keys}\n")
    });
    dir.write("spec.toml", spec.concat());
    dir.write("class/leeann_LATE_51_901_a.sh", WRONG);
    dir.write("class/wubo_52_902_a.sh", WRONG);
    dir.write(
        "sheet.csv",
        "Student,ID,HW (7)\nPoints Possible,,10\n\"Lee, Ann\",51,\n\"Wu, Bo\",52,\n",
    );
    dir.run(&RUN.replace("tests", "spec.toml")).exits(1);
    let report = "report out --feedback back --gradebook sheet.csv --late-penalty";
    dir.run(&format!("{report} 20"))
        .exits(2)
        .says("such as 20%");
    dir.run(&format!("{report} 20%")).says("lose 20%: leeann\n");
    assert_has(&dir.read("out/gradebook.csv"), &["51,2.80\n", "52,3.50\n"]);
    let text = dir.read("back/leeann/feedback.txt");
    assert_has(
        &text,
        &[
            "Points: 28 of 100\nHanded in late, which costs 20%: you earned 35, less 7.",
            "echo: 4 of 5 accepted, 35 of 100 points. The sum of its groups' points.",
            "  a: 2 of 2 accepted, 20 of 20 points. All or nothing",
            "  b: 1 of 2 accepted, 15 of 30 points. 30 × the share of its cases that are accepted.",
            "  c: 1 of 1 accepted, 0 of 50 points. All or nothing: every case must be accepted. It requires b:",
            "hidden case 4 (b): WA",
        ],
    );
    assert!(!text.contains("555123") && !text.contains("b2"));
}

#[test]
fn a_scored_case_says_what_it_earns() {
    let choices = [
        ("", "1 of 2", "the best score that anyone", "earns 0.5"),
        (
            ", full_score = 100",
            "0.8 of 2",
            "the full score, 100",
            "earns 0.4",
        ),
    ];
    for (key, points, rule, earns) in choices {
        let dir = one_test("1\n", "1\n");
        dir.write("tests/secret/1.in", "2\n");
        dir.write("class/ann.sh", "#!/bin/sh\necho Score = 40\n");
        dir.write("class/bo.sh", "#!/bin/sh\necho Score = 80\n");
        let checker = format!("command = 'cat', protocol = 'score-line'{key}");
        dir.write(
            "p/problem.toml",
            format!("name = 'p'\nobjective = 'max'\nchecker = {{ {checker} }}"),
        );
        let (text, _) = feedback(&dir, &format!("{RUN} --problem p"), "ann");
        let public = format!("accepted; score 40, {earns}\n");
        let hidden = format!("(secret): AC, accepted; {earns}\n");
        assert_has(
            &text,
            &[&format!("Points: {points}"), rule, &public, &hidden],
        );
    }
}

#[test]
fn feedback_is_made_from_a_run_in_a_read_only_folder() {
    use std::os::unix::fs::PermissionsExt;

    let dir = one_test("1\n", "1\n");
    dir.write("class/ann.sh", WRONG);
    dir.run(RUN).exits(1);
    std::fs::remove_file(dir.path("out/grades.csv")).unwrap();
    let allow = |mode| std::fs::set_permissions(dir.path("out"), PermissionsExt::from_mode(mode));
    allow(0o555).unwrap();
    let report = dir.run("report out --feedback back");
    allow(0o755).unwrap();
    report.exits(1);
    assert_has(&dir.read("back/ann/feedback.txt"), &["Points: 0 of 1"]);
    assert!(!dir.path("out/grades.csv").exists());
}

#[test]
fn an_interactors_reason_is_shown_on_public_cases_only() {
    let dir = one_test("7\n", "");
    dir.write("tests/secret/1.in", "8\n");
    dir.write("tests/secret/1.ans", "");
    dir.write("class/ann.sh", "#!/bin/sh\necho 41\n");
    let problem = "name = 'p'\ninteractor = { command = 'sh talk.sh', protocol = 'kattis' }";
    dir.write("p/problem.toml", problem);
    let talk = "read reply; echo \"it was $(cat $1)\" > $3/judgemessage.txt; exit 43";
    dir.write("p/talk.sh", talk);
    let (text, page) = feedback(&dir, &format!("{RUN} --problem p"), "ann");
    for shown in [text, page] {
        assert!(
            shown.contains("it was 7") && !shown.contains("it was 8"),
            "{shown}"
        );
    }
}

#[test]
fn a_traceback_quotes_the_students_lines_and_not_the_teachers() {
    let dir = one_test("1\n", "1\n");
    dir.write(
        "class/ann_1_assignsubmission_file/work.py",
        "def f(a, b):\n    return a // 0\n",
    );
    dir.write(
        "given/main.py",
        "import work\r\nif True:\r\n\tprint(work.f(31337 | 1, 42))\r\n",
    );
    let (text, page) = feedback(&dir, &format!("{RUN} --include given"), "ann");
    assert_has(
        &text,
        &["return a // 0", "ZeroDivisionError", "teacher's file"],
    );
    assert!(!text.contains("31337") && !page.contains("31337"), "{text}");
}
