//! A problem in `problem.toml`, under each command.

use crate::common::{Finished, TestDir, column};

const DEFINITION: &str = "\
name = 'double'
generator = { command = 'sh gen.sh {seed} {n}', params = { n = 100 } }
validator = { command = 'sh validate.sh' }
checker = { protocol = 'tokens' }
reference = { command = 'sh solve.sh' }
";
const SOLVER: &str = "read n seed; echo $((2 * n))";

/// The problem `own`, which is to double the first of two numbers, and a spec of 8 cases.
fn doubling() -> TestDir {
    let dir = TestDir::new();
    dir.write("own/problem.toml", DEFINITION);
    dir.write(
        "own/gen.sh",
        format!("echo >> {}; echo $2 $1", dir.path("generated").display()),
    );
    dir.write(
        "own/validate.sh",
        "read n seed; [ $n -gt 1 ] || { echo FAIL too small; exit 3; }",
    );
    dir.write(
        "own/solve.sh",
        format!("echo >> {}; {SOLVER}", dir.path("solved").display()),
    );
    dir.write("own/right.sh", SOLVER);
    dir.write(
        "specs/cases.toml",
        "[[group]]\nname = 'g'\nproblem = '../own'\ncount = 4\nparams = { n = [3, 5] }",
    );
    dir
}

fn calls(dir: &TestDir, log: &str) -> usize {
    std::fs::read(dir.path(log)).map_or(0, |lines| lines.len())
}

#[test]
fn a_spec_is_graded_with_one_reference_answer_for_each_case() {
    let dir = doubling();
    dir.run("run specs/cases.toml -s 'right=sh own/right.sh' -s 'six=echo 6' -o run")
        .exits(1);
    let rows = dir.results("run");
    let expected = [["AC", "AC"].repeat(4), ["AC", "WA"].repeat(4)].concat();
    assert_eq!(column(&rows, "verdict"), expected);
    assert_eq!(column(&rows, "score")[14..], ["1", "0"]);
    assert_eq!(calls(&dir, "solved"), 8);
    // The 1st, 2nd, 4th and 8th call are checked.
    assert_eq!(calls(&dir, "generated"), 8 + 4);

    dir.run("run specs/cases.toml -s false -o crashes").exits(1);
    assert_eq!(calls(&dir, "solved"), 8);
}

#[test]
fn single_files_are_generated_solved_checked_and_validated() {
    let dir = doubling();
    assert_eq!(dir.run("gen own --seed 9").exits(0).stdout, "100 9\n");
    dir.run("gen own m=1")
        .exits(2)
        .says("unknown parameter `m`; the parameters are n");
    assert_eq!(
        dir.pipe("solve own", "\u{feff}21 0").exits(0).stdout,
        "42\n"
    );
    dir.write("1.in", "21 0\r\n");
    dir.pipe("check own 1.in -", "42").exits(0);
    dir.pipe("validate own", "1 0")
        .exits(1)
        .says("FAIL too small");
    dir.write("own/validate.sh", "echo broken; exit 1");
    dir.pipe("validate own", "5 0")
        .exits(2)
        .says("the validator failed");
}

#[test]
fn a_written_folder_and_shards_give_the_same_results() {
    let dir = doubling();
    dir.run("gen specs/cases.toml --out cases --with-answers")
        .exits(0);
    assert_eq!(
        (
            dir.read("cases/g-n5-0001.ans").as_str(),
            calls(&dir, "solved")
        ),
        ("10\n", 8)
    );
    dir.run("run cases -s 'echo 6' -o whole").exits(1);
    assert_eq!(calls(&dir, "solved"), 8);
    for shard in [1, 2] {
        dir.run(&format!(
            "run specs/cases.toml -s 'echo 6' --shard {shard}/2 -o part{shard}"
        ))
        .exits(1);
    }
    dir.run("report part1 part2 --out merged").exits(1);
    assert_eq!(dir.results("merged"), dir.results("whole"));
}

#[test]
fn a_parameter_is_one_argument_and_no_shell_reads_it() {
    let dir = TestDir::new();
    let generator = "generator = { command = 'printf [%s] {a} x{a} {seed}', params.a = 0 }";
    dir.write(
        "own/problem.toml",
        format!("name = 'own'\nchecker.protocol = 'tokens'\n{generator}"),
    );
    for value in ["two words; $(date) {seed}", "problem.toml"] {
        let said = dir
            .run(&format!("gen own 'a={value}' --seed 4"))
            .exits(0)
            .stdout;
        assert_eq!(said, format!("[{value}][x{value}][4]\n"));
    }
}

#[test]
fn a_broken_generator_or_reference_is_no_solvers_fault() {
    let faults = [
        ("gen.sh", "echo 5 $$", "different text for the same seed"),
        (
            "gen.sh",
            "echo no room >&2; exit 4",
            "the generator failed: exited with code 4: no room",
        ),
        (
            "solve.sh",
            "kill -ABRT $$",
            "the reference solver failed: killed by signal 6",
        ),
    ];
    for (file, script, words) in faults {
        let dir = doubling();
        dir.write(&format!("own/{file}"), script);
        dir.run("run specs/cases.toml -s 'sh own/right.sh' -o run")
            .says(words);
        let rows = dir.results("run");
        assert_eq!(column(&rows, "verdict"), ["JE"; 8]);
        assert_eq!(column(&rows, "score"), [""; 8]);
    }
}

#[test]
fn stress_finds_the_smallest_failure_that_is_valid() {
    let dir = doubling();
    dir.write("wrong.sh", "read n seed; echo $((n == 2 ? 4 : n))");
    dir.run("stress own -s 'sh wrong.sh' --out found --for 1min")
        .exits(1);
    assert!(dir.read("found/input.in").starts_with("3 "));
}

#[test]
fn under_min_a_failure_never_ranks_first() {
    let dir = TestDir::new();
    let checker = "checker = { command = 'sh vis.sh', protocol = 'score-line' }";
    dir.write(
        "own/problem.toml",
        format!("name = 'own'\nobjective = 'min'\n{checker}"),
    );
    dir.write("own/vis.sh", "echo Score = $(wc -w < $2)");
    dir.write("in/0000.txt", "");
    let solvers = "-s none=true -s crash=false -s 'liar=echo Score = 1' -s 'best=echo a b'";
    dir.run(&format!("run in --problem own {solvers} -o run"))
        .exits(1);
    assert_eq!(column(&dir.results("run"), "score"), ["", "", "3", "2"]);
    assert_eq!(
        column(&dir.rows("run/leaderboard.csv"), "solver")[..2],
        ["best", "liar"]
    );
}

#[test]
fn resuming_notices_a_changed_helper_but_not_a_new_solver() {
    let dir = doubling();
    dir.write("own/validate.sh", ". \"$(dirname $0)/bounds.sh\"");
    dir.write("own/bounds.sh", "true");
    let run = "run specs/cases.toml -s 'sh own/right.sh' -o own/run";
    dir.run(run).exits(0);
    dir.write("own/later.sh", SOLVER);
    dir.run(&format!("{run} --resume -s 'sh own/later.sh'"))
        .exits(0)
        .says("resuming with 8 of 16");
    dir.write("own/bounds.sh", "exit 3");
    dir.run(&format!("{run} --resume -s 'sh own/later.sh'"))
        .exits(2)
        .says("problem `double` have changed");
}

#[test]
fn a_build_runs_once_for_each_state_of_the_sources() {
    let dir = TestDir::new();
    let checker = "checker = { command = './check', protocol = 'testlib' }";
    dir.write(
        "own/problem.toml",
        format!("name = 'own'\nbuild = 'sh build.sh'\n{checker}"),
    );
    // No two builds give the same bytes.
    dir.write(
        "own/build.sh",
        "echo >> builds.log; cc -DBUILD=$$ -o check check.c",
    );
    dir.write(
        "own/check.c",
        "int build = BUILD; int main(void) { return 0; }",
    );
    dir.write("own/1.in", "");
    let start = |number| {
        dir.command(&format!("run own -s true -o run{number}"))
            .spawn()
            .unwrap()
    };
    for child in [0, 1, 2].map(start) {
        Finished::from(child.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(calls(&dir, "own/builds.log"), 1);

    let resume = || dir.run("run own -s true -o run0 --resume");
    std::fs::remove_file(dir.path("own/check")).unwrap();
    resume().exits(0);
    assert_eq!(calls(&dir, "own/builds.log"), 2);
    dir.write("own/check.c", "int main(void) { return 1; }");
    resume().exits(2).says("have changed");
    dir.run("check own own/1.in own/1.in").exits(1);
    dir.write("own/check.c", "int main(void) { return undeclared; }");
    for _ in 0..2 {
        resume()
            .exits(2)
            .says("the build command failed")
            .says("undeclared");
    }
}

#[test]
fn the_sandbox_hides_the_problem_from_solvers_but_not_from_its_checker() {
    if !crate::common::can_confine() {
        return;
    }
    let dir = doubling();
    dir.write("own/1.in", "4 0");
    dir.write("own/1.ans", "8");
    dir.write(
        "peek.sh",
        format!("cat {}", dir.path("own/1.ans").display()),
    );
    let run = "run own -s 'sh peek.sh' -s 'sh own/right.sh'";
    dir.run(&format!("{run} -o open")).exits(0);
    dir.run(&format!("{run} -o closed --sandbox")).exits(1);
    assert_eq!(column(&dir.results("closed"), "verdict"), ["RE", "AC"]);
}

#[test]
fn a_mistake_in_the_definition_names_its_line() {
    let tokens = "checker.protocol = 'tokens'";
    let mistakes = [
        ("objective = 'most'", tokens, "unknown variant `most`"),
        ("timelimit = '2s'", tokens, "unknown field `timelimit`"),
        ("time_limit = '2'", tokens, "write it with a unit"),
        ("build = 'cd x && make'", tokens, "`&&` needs sh -c"),
        (
            "sources = ['gone.py']",
            tokens,
            "no file or folder `gone.py`",
        ),
        ("generator = 'gen.py'", tokens, "expected a table"),
        (
            "generator.command = 'echo {m}'",
            tokens,
            "{m} is no parameter",
        ),
        (
            "generator = { command = 'echo', params.n = [1] }",
            tokens,
            "lists belong in a spec",
        ),
        (
            "reference.command = './gone'",
            tokens,
            "`./gone` was not found",
        ),
        ("validator.command = 'sh \"x'", tokens, "quotation mark"),
        ("checker.protocol = 'testlib'", "", "needs a `command`"),
        (
            "checker = { protocol = 'tokens', command = 'true' }",
            "",
            "no `command`",
        ),
        (
            "checker = { protocol = 'tokens', flags = 'exact' }",
            "",
            "unknown flag `exact`",
        ),
        (
            "checker = { protocol = 'tokens', full_score = 5 }",
            "",
            "needs an `objective`",
        ),
    ];
    let dir = TestDir::new();
    for (line, rest, words) in mistakes {
        dir.write(
            "own/problem.toml",
            format!("name = 'own'\n\n{line}\n{rest}"),
        );
        dir.run("validate own")
            .exits(2)
            .says("problem.toml: line 3: ")
            .says(words);
    }
    dir.run("check . in out")
        .exits(2)
        .says("holds none of problem.toml");
}
