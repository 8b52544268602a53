//! The problem that `init` writes.

use crate::common::{TestDir, column};

#[test]
fn the_command_that_init_prints_runs_at_once() {
    let dir = TestDir::new();
    let said = dir.run("init \"my tour's\"").exits(0).stdout;
    let next = shlex::split(said.lines().last().unwrap()).unwrap();
    let arguments = shlex::try_join(next[1..].iter().map(String::as_str)).unwrap();
    dir.run(&format!("{arguments} --out run")).exits(0);
    let ranking = dir.rows("run/leaderboard.csv");
    assert_eq!(column(&ranking, "solver"), ["nearest", "builtin"]);
    assert_eq!(column(&ranking, "accepted"), ["6", "6"]);
}

#[test]
fn its_checker_measures_a_tour_and_refuses_the_rest() {
    let dir = TestDir::new();
    dir.run("init tour").exits(0);
    dir.write("triangle.in", "3\n0 0\n3 0\n3 4\n");
    let check = |output: &[u8]| dir.pipe("check tour triangle.in -", output);
    assert_eq!(check(b"2 1 3").exits(0).stdout, "AC, score 12\n");
    check(b"1 2 2").exits(1).says("WA: the tour must name each");
    check(b"1 \xff").exits(1).says("WA: the output holds");
}

#[test]
fn no_file_is_overwritten() {
    let dir = TestDir::new();
    dir.write("tour/check.py", "mine");
    dir.run("init tour").exits(2).says("tour/check.py exists");
    assert_eq!(dir.read("tour/check.py"), "mine");
    assert!(!dir.path("tour/problem.toml").exists());
}

#[test]
fn the_interactive_example_runs_at_once() {
    let dir = TestDir::new();
    dir.run("init guess --interactive")
        .exits(0)
        .says("run guess/cases.toml --solver builtin");
    dir.run("run guess/cases.toml --submissions guess/submissions --out run")
        .exits(1)
        .says("not found in 30 guesses");
    let ranking = dir.rows("run/leaderboard.csv");
    assert_eq!(column(&ranking, "points"), ["100", "30"]);
}
