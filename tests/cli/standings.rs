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
