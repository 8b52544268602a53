//! Groups and points in the reports, and `--lazy`.

use crate::common::{TestDir, column};

/// `solve.sh SCORE INPUT` earns SCORE out of 10 on every input but that one.
const SOLVERS: &str = "-s 'best=sh solve.sh 10 0' -s 'half=sh solve.sh 5 0' \
    -s 'no-small=sh solve.sh 10 1' -s 'no-large=sh solve.sh 10 4'";

/// `small` has the inputs 1 to 3, `large` 4 to 6, and `bonus` 7 to 10.
fn contest() -> TestDir {
    let dir = TestDir::new();
    let checker = "{ command = 'sh check.sh', protocol = 'score-line', full_score = 10 }";
    let problem = format!("name = 'p'\nobjective = 'max'\nchecker = {checker}\n");
    dir.write("p/problem.toml", problem);
    dir.write(
        "p/check.sh",
        "read n < \"$2\" || exit 101; echo \"Score = $n\"\n",
    );
    dir.write(
        "solve.sh",
        "read n; if [ $n = $2 ]; then echo ${3-0}; else echo $1; fi\n",
    );
    let mut spec = String::new();
    for (name, inputs, rules) in [
        ("small", 1..=3, "points = 20"),
        ("large", 4..=6, "points = 60\nrequires = ['small']"),
        ("bonus", 7..=10, "points = 20\nscoring = 'sum'"),
    ] {
        inputs.for_each(|n| dir.write(&format!("{name}/{n}.in"), format!("{n}\n")));
        spec += &format!(
            "[[group]]\nname = '{name}'\nproblem = 'p'\nfiles = ['{name}/*.in']\n{rules}\n"
        );
    }
    dir.write("spec.toml", spec);
    dir
}

fn cells(dir: &TestDir, file: &str, columns: &[&str]) -> Vec<String> {
    let line = |row: &crate::common::Row| {
        Vec::from_iter(columns.iter().map(|&name| &*row[name])).join(" ")
    };
    dir.rows(file).iter().map(line).collect()
}

fn board(dir: &TestDir, run: &str) -> Vec<String> {
    cells(
        dir,
        &format!("{run}/leaderboard.csv"),
        &["rank", "solver", "points", "max_points"],
    )
}

const BOARD: [&str; 4] = [
    "1 best 100 100",
    "2 half 50 100",
    "3 no-large 40 100",
    "4 no-small 20 100",
];

#[test]
fn points_follow_the_groups_and_decide_the_rank() {
    let dir = contest();
    let run = dir.run(&format!("run spec.toml {SOLVERS} -o run")).exits(1);
    assert_eq!(board(&dir, "run"), BOARD);
    let mut lines = run
        .stdout
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    assert!(
        lines.any(|line| line == "no-large 20/20 WA 0/60 20/20"),
        "{}",
        run.stdout
    );
    let summary = cells(
        &dir,
        "run/summary.csv",
        &["group", "solver", "accepted", "points", "max_points"],
    );
    assert_eq!(summary.len(), 12);
    assert_eq!(
        summary[4..8],
        [
            "large best 3 60 60",
            "large half 3 30 60",
            "large no-small 3 0 60",
            "large no-large 2 0 60"
        ]
    );
    assert_eq!(
        cells(
            &dir,
            "run/grades.csv",
            &["solver", "points", "max_points", "p"]
        )[1],
        "half 50 100 50"
    );
}

#[test]
fn a_part_of_a_run_shows_no_total_until_it_is_merged() {
    let dir = contest();
    for (run, part) in [
        ("one", "--shard 1/2"),
        ("two", "--shard 2/2"),
        ("cut", "--case '*2'"),
    ] {
        dir.run(&format!("run spec.toml {SOLVERS} {part} -o {run}"))
            .says("left empty");
        for file in ["leaderboard", "grades"] {
            assert_eq!(
                column(&dir.rows(&format!("{run}/{file}.csv")), "points"),
                [""; 4]
            );
        }
    }
    dir.run("report one two -o whole").exits(1);
    assert_eq!(board(&dir, "whole"), BOARD);

    dir.run("run spec.toml -s 'once=echo 10' --case '*2' -o once")
        .exits(0);
    dir.run("report once whole -o all").says("provisional");
    assert_eq!(board(&dir, "all"), [&BOARD[..], &["5 once  100"]].concat());
}

#[test]
fn crashing_the_checker_earns_nothing() {
    let dir = contest();
    dir.run("run spec.toml -s \"crash=sh solve.sh 10 7 ''\" -o run")
        .says("provisional");
    assert_eq!(board(&dir, "run"), ["1 crash 95 100"]);
}

#[test]
fn a_lazy_run_gives_the_same_points_with_fewer_rows() {
    let dir = contest();
    let lazy = format!("run spec.toml {SOLVERS} --lazy --jobs 1");
    for _ in 0..2 {
        let run = dir.run(&format!("{lazy} -o run --resume")).exits(1);
        assert!(!run.stdout.contains("provisional") && !run.stdout.contains("partial"));
        assert_eq!(board(&dir, "run"), BOARD);
        assert_eq!(
            column(&dir.rows("run/leaderboard.csv"), "cases"),
            ["10", "10", "8", "5"]
        );
        let manifest = dir.json("run/run.json");
        assert!(manifest["complete"] == true && manifest["left_out"] == 7);
    }
    dir.run(&format!("run spec.toml {SOLVERS} -o run --resume"))
        .exits(1);
    assert_eq!(dir.rows("run/results.csv").len(), 40);

    for shard in 1..=2 {
        dir.run(&format!("{lazy} --shard {shard}/2 -o {shard}"));
    }
    dir.run("report 1 2 -o merged").exits(1);
    assert_eq!(board(&dir, "merged"), BOARD);
    let manifest = dir.json("merged/run.json");
    assert!(manifest["complete"] == true && manifest["left_out"] == 3);
    assert!(manifest.get("provisional").is_none());

    dir.run("run small -p p -s cat --lazy -o plain")
        .says("leaves nothing out");
}

#[test]
fn runs_with_other_points_do_not_merge() {
    let dir = contest();
    dir.run("run spec.toml -s a=cat -o a");
    dir.write("spec.toml", dir.read("spec.toml").replace("60", "70"));
    dir.run("run spec.toml -s b=cat -o b");
    dir.run("report a b -o both")
        .exits(2)
        .says("other groups or points");
}

#[test]
fn features_and_data_become_columns() {
    let dir = contest();
    dir.write(
        "p/problem.toml",
        dir.read("p/problem.toml") + "features = 'N'\n",
    );
    dir.write(
        "talk.sh",
        "read n; [ $n = 1 ] || echo \"[DATA] steps = ${n}0\" >&2; echo 10\n",
    );
    dir.run("run small -p p -s 'sh talk.sh' -o run").exits(0);
    assert_eq!(
        cells(&dir, "run/results.csv", &["param_N", "data_steps"]),
        ["1 ", "2 20", "3 30"]
    );
}

#[test]
fn a_kept_failure_goes_when_its_row_is_done_again() {
    let dir = contest();
    let run = "run small -p p -s cat -o run --resume";
    dir.run(&format!("{run} --case 1")).exits(0);
    // As a run leaves it that is killed before its row is recorded.
    dir.write("run/failures/cat/small/2.err", "killed");
    dir.run(run).exits(0);
    assert!(!dir.path("run/failures/cat/small/2.err").exists());
}

#[test]
fn a_graders_answers_stay_with_the_run() {
    let dir = TestDir::new();
    dir.write("pkg/problem.yaml", "name: Echo\ntype: scoring\n");
    dir.write("pkg/.timelimit", "10\n");
    dir.write(
        "pkg/data/secret/testdata.yaml",
        "grading: custom\non_reject: continue\n",
    );
    dir.write(
        "pkg/graders/grader.py",
        "import sys\nprint('AC', 7 * sys.stdin.read().count('AC') ** 2)\n",
    );
    for (case, extension) in (1..=3).flat_map(|case| [(case, "in"), (case, "ans")]) {
        dir.write(
            &format!("pkg/data/secret/{case}.{extension}"),
            format!("{case}\n"),
        );
    }
    let points = |run: &str| cells(&dir, &format!("{run}/leaderboard.csv"), &["points"]);
    for (run, part) in [
        ("whole", ""),
        ("one", "--shard 1/2"),
        ("two", "--shard 2/2"),
    ] {
        dir.run(&format!("run pkg -s cat {part} -o {run}")).exits(0);
    }
    dir.run("report one two -o merged").exits(0);
    assert_eq!([points("whole"), points("merged")], [["63"]; 2]);

    std::fs::remove_dir_all(dir.path("pkg")).unwrap();
    dir.run("report whole -o copy").exits(0);
    assert_eq!(points("copy"), ["63"]);
    dir.run("report one two -o late")
        .exits(2)
        .says("its grader is needed");
}
