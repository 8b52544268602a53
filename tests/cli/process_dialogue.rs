//! A dialogue's verdict follows its order, and never the speed of its two sides.

use crate::programs::{TestDir, sandbox_or_not};

const KATTIS: &str = "{ command = './talker judge', protocol = 'kattis' }";
const WRAPPER: &str = "{ command = 'sh wrapper.sh {solver}', protocol = 'wrapper' }";
/// Plays three rounds of the same game as `talker judge`, over pipes of its own.
const WRAPPER_SCRIPT: &str = r#"
mkfifo to from
"$@" < to > from &
exec 3> to 4< from
for round in 1 2 3; do
    echo $round >&3
    read reply <&4
    [ "$reply" = $((round + 1)) ] || { echo 'Score = 0' >&2; exit; }
done
echo 0 >&3
echo 'Score = 1' >&2
"#;

/// Runs each of the solver's behaviours on the inputs, and checks every row's verdict and message.
#[track_caller]
fn expect(interactor: &str, inputs: &[&str], flags: &str, expected: &[(&str, &str, &str)]) {
    let dir = TestDir::with("talker");
    dir.write("wrapper.sh", WRAPPER_SCRIPT);
    dir.write(
        "problem.toml",
        format!("name = 'next'\ninteractor = {interactor}\n"),
    );
    for (number, input) in inputs.iter().enumerate() {
        dir.write(&format!("games/{number}.in"), input);
    }
    let mut command = (*dir).command(&format!("run games --problem . --out run {flags}"));
    for (behaviour, ..) in expected {
        command.args(["--solver", &format!("{behaviour}=./talker {behaviour}")]);
    }
    dir.finish(command.env("TMPDIR", dir.path("tmp")).output().unwrap());
    let rows = dir.rows("run/results.csv");
    assert_eq!(rows.len(), inputs.len() * expected.len());
    for row in rows {
        let (_, verdict, message) = expected
            .iter()
            .find(|(name, ..)| *name == row["solver"])
            .unwrap();
        assert!(
            row["verdict"] == *verdict && row["message"].contains(message),
            "{row:?}"
        );
    }
}

#[test]
fn whoever_fails_first_decides() {
    let expected = [
        ("right", "AC", ""),
        ("talks-on", "AC", ""),
        ("detaches", "AC", ""),
        ("crashes", "RE", "SIGABRT"),
        ("crashes-at-the-end", "RE", "SIGABRT"),
        ("quits", "WA", ""),
        ("wrong-then-crashes", "WA", ""),
        ("wrong-then-asserts", "WA", ""),
        ("wrong-then-writes", "WA", ""),
    ];
    for sandbox in sandbox_or_not() {
        let flags = format!("--time-limit 10s --output-limit 1MiB {sandbox}");
        expect(KATTIS, &["3", "4", "5", "6"], &flags, &expected);
        expect(WRAPPER, &["3", "3 "], &flags, &expected);
    }
}

#[test]
fn a_rejected_solver_is_not_waited_for() {
    // If it wakes, it leaves a file among the scratch folders, which `expect` would find.
    expect(
        KATTIS,
        &["3"],
        "--time-limit 1h",
        &[("wrong-then-sleeps", "WA", "")],
    );
}

#[test]
fn the_solvers_limits_are_its_own() {
    let expected = [
        ("loops", "TLE", "300ms"),
        ("never-flushes", "TLE", "flush"),
        ("floods", "OLE", ""),
        ("writes-elsewhere", "AC", ""),
    ];
    expect(
        KATTIS,
        &["3"],
        "--time-limit 300ms --output-limit 1MiB",
        &expected,
    );
}

#[test]
fn a_slow_judge_is_not_the_solvers_fault() {
    // Each takes longer than the solver's wall-clock limit: one computes, and one sleeps.
    let inputs = &["3 0 1500", "3 1500"][..if cfg!(linux_backend) { 2 } else { 1 }];
    expect(KATTIS, inputs, "--time-limit 100ms", &[("right", "AC", "")]);
}

#[test]
fn a_judge_that_crashes_is_not_the_solvers_fault() {
    expect(
        KATTIS,
        &["-1"],
        "",
        &[("right", "JE", ""), ("wrong-then-asserts", "JE", "")],
    );
}
