//! A lab's or a contest's standings over all problems.

use crate::common::{TestDir, column};

/// Gives `problem` the `cases`, in which the answer is the input.
fn add_cases(dir: &TestDir, folder: &str, cases: &[u32]) {
    for case in cases {
        dir.write(&format!("{folder}/{case}.in"), format!("{case}\n"));
        dir.write(&format!("{folder}/{case}.ans"), format!("{case}\n"));
    }
}

/// One solves the problem of the one case 1, two pass three cases of the other, and one fails all.
const SOLVERS: &str = "--solver 'none=echo 0' --solver 'one=echo 1' \
    --solver 'most=grep [234]' --solver 'alike=grep -v [15]' --time-limit 20s --out out";

#[test]
fn a_lab_is_ranked_by_points() {
    let dir = TestDir::new();
    add_cases(&dir, "ex1", &[1]);
    add_cases(&dir, "rank", &[2, 3, 4, 5]);
    let run = dir.run(&format!("run ex1 rank {SOLVERS}")).exits(1);
    let grades = dir.rows("out/grades.csv");
    assert_eq!(column(&grades, "points"), ["0", "1", "3", "3"]);
    assert_eq!(column(&grades, "problem_rank"), ["0", "0", "3", "3"]);
    assert_eq!(column(&grades, "rank"), ["4", "3", "1", "1"]);
    assert_eq!(column(&grades, "solved"), ["0", "1", "0", "0"]);
    let words = Vec::from_iter(run.stdout.split_whitespace()).join(" ");
    assert!(
        words.contains(" 3 one 1/2 1/5 1 WA 0 4 none "),
        "{}",
        run.stdout
    );
}

#[test]
fn a_contest_without_points_is_ranked_by_the_problems_solved() {
    let dir = TestDir::new();
    for (name, cases) in [("a", &[1][..]), ("b", &[2, 3, 4, 5])] {
        dir.write(&format!("{name}/problem.yaml"), format!("name: {name}\n"));
        add_cases(&dir, &format!("{name}/data/secret"), cases);
    }
    dir.run(&format!("run a b {SOLVERS}")).exits(1);
    let grades = dir.rows("out/grades.csv");
    assert_eq!(column(&grades, "rank"), ["2", "1", "2", "2"]);
}

const RIGHT: &str = "#!/bin/sh\ncat\n";
const WRONG: &str = "#!/bin/sh\necho 0\n";
const RUN: &str = "run ex1 ex2 --submissions class --time-limit 20s --out out";

/// Two exercises of one and of three cases, and `programs` in `class/`.
fn lab(programs: &[(&str, &str)]) -> TestDir {
    let dir = TestDir::new();
    add_cases(&dir, "ex1", &[1]);
    add_cases(&dir, "ex2", &[2, 3, 4]);
    for (name, program) in programs {
        dir.write(&format!("class/{name}"), program);
    }
    dir
}

#[test]
fn a_student_gets_one_grade_one_page_and_their_sources_for_a_lab() {
    let dir = lab(&[
        ("ann/ex1.sh", RIGHT),
        ("ann/ex2.sh", RIGHT),
        ("bo/ex1.sh", RIGHT),
        ("bo/scratch.sh", WRONG),
    ]);
    dir.write("sheet.csv", "name,Grade,Maximum\nann,,10\nbo,,10\n");
    dir.run(RUN).exits(1);
    let report = "report out --gradebook sheet.csv --feedback back --sources code";
    dir.run(report).exits(1).says("3 programs");
    assert_eq!(
        column(&dir.rows("out/gradebook.csv"), "Grade"),
        ["10.00", "2.50"]
    );
    let text = dir.read("back/bo/feedback.txt");
    for part in [
        "Points: 1 of 4",
        "== ex1: 1 of 1",
        "== ex2: 0 of 3",
        "scratch.sh",
        "MISSING",
    ] {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
    assert_eq!(dir.read("code/ex2/ann/ex2.sh"), RIGHT);
    assert!(dir.path("code/ex1/bo/ex1.sh").exists() && !dir.path("code/ex2/bo").exists());

    dir.write("class/ann/ex2.sh", WRONG);
    dir.run("report out --sources code")
        .exits(2)
        .says("of ann are not those that were graded");
}

#[test]
fn the_best_try_is_graded_and_every_try_counts_for_pass_at_k() {
    let dir = lab(&[
        ("ann/ex1/a.sh", WRONG),
        ("ann/ex1/b.sh", RIGHT),
        ("ann/ex1/c.sh", WRONG),
        ("ann/ex1/d.sh", WRONG),
        ("ann/ex2/a.sh", WRONG),
        ("ann/ex2/b.sh", "#!/bin/sh\necho 2\n"),
        ("bo/ex2/a.sh", RIGHT),
    ]);
    dir.run(&format!("{RUN} --pass-at 1,2"))
        .says("bo has 1 at ex2");
    let grades = dir.rows("out/grades.csv");
    assert_eq!(column(&grades, "solver"), ["ann", "bo"]);
    assert_eq!(column(&grades, "points"), ["2", "3"]);
    assert_eq!(
        dir.read("out/pass_at_k.csv"),
        "solver,k,pass_at_k\nann,1,0.125\nann,2,0.25\nbo,1,0.5\nbo,2,\n"
    );
}
