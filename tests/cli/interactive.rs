//! Interactive and multi-pass problems that `problem.toml` defines.

use std::process::Command;

use crate::common::{Row, TestDir, column, project_file};

/// Says each number of the input in turn, and wants twice that. 0 ends the dialogue.
const KATTIS: &str = r#"
for n in $(cat $1); do
    echo $n; read reply
    [ "$reply" = $((2 * n)) ] || { echo "twice $n is not $reply" > $3judgemessage.txt; exit 43; }
done
echo 0; exit 42"#;
const DOUBLER: &str = "while read n && [ $n != 0 ]; do echo $((2 * n)); done";

/// Says the input's first number, keeps the second secret, and scores the reply.
const TESTER: &str = r#"
import subprocess, sys
number, secret = input().split()
solver = subprocess.Popen(sys.argv[1:], stdin=-1, stdout=-1, text=True, bufsize=1)
print(number, file=solver.stdin)
reply = solver.stdout.readline().strip()
print(reply)
if not reply.isdigit():
    print("illegal move", file=sys.stderr)
print("Score =", reply if reply.isdigit() else 0, file=sys.stderr)
"#;
const WRAPPER: &str = r#"objective = "max"
interactor = { command = "python3 judge {solver}", protocol = "wrapper" }"#;

/// The problem `game`, whose program is the file `judge`, and its cases in `in`.
fn game(definition: &str, judge: &str, inputs: &[&str]) -> TestDir {
    let dir = TestDir::new();
    dir.write(
        "game/problem.toml",
        format!("name = \"game\"\n{definition}\n"),
    );
    dir.write("game/judge", judge);
    for (number, input) in (1..).zip(inputs) {
        dir.write(&format!("in/{number}.in"), format!("{input}\n"));
    }
    dir.write("double", DOUBLER);
    dir
}

fn doubling(inputs: &[&str]) -> TestDir {
    let definition = r#"interactor = { command = "sh judge", protocol = "kattis" }"#;
    game(definition, KATTIS, inputs)
}

/// Grades shell scripts, named `a`, `b` and so on, into the folder `run`.
fn grade(dir: &TestDir, flags: &str, solvers: &[&str]) -> Vec<Row> {
    let _ = std::fs::remove_dir_all(dir.path("run"));
    let mut command = format!("run in --problem game --out run {flags}");
    for (name, script) in ('a'..).zip(solvers) {
        dir.write(&format!("{name}.sh"), script);
        command += &format!(" -s '{name}=sh {name}.sh'");
    }
    let ended = dir.run(&command);
    assert!(matches!(ended.code, Some(0 | 1)), "{}", ended.stderr);
    dir.results("run")
}

fn verdicts(rows: &[Row]) -> String {
    column(rows, "verdict").join(" ")
}

#[track_caller]
fn assert_says(row: &Row, text: &str) {
    assert!(row["message"].contains(text), "{row:?}");
}

/// The compiled judge and solver of `programs/talker.c`.
fn talker(inputs: &[&str]) -> TestDir {
    let definition = r#"interactor = { command = "./talker judge", protocol = "kattis" }"#;
    let dir = game(definition, "", inputs);
    std::fs::remove_file(dir.path("game/judge")).unwrap();
    let mut cc = Command::new("cc");
    cc.arg(project_file("tests/programs/talker.c"));
    cc.arg("-o").arg(dir.path("game/talker"));
    assert!(cc.status().unwrap().success());
    dir
}

#[test]
fn whoever_fails_first_decides_the_verdict_every_time() {
    let dir = talker(&["3"; 8]);
    let expected = [
        ("plays", "AC"),
        ("talks-on", "AC"),
        ("detaches", "AC"),
        ("quits", "WA"),
        ("wrong", "WA"),
        ("wrong-then-writes", "WA"),
        ("wrong-then-sleeps", "WA"),
        ("wrong-then-asserts", "WA"),
        ("crashes", "RE"),
        ("crashes-at-the-end", "RE"),
        ("floods", "OLE"),
    ];
    let solvers = expected.map(|(name, _)| format!("-s '{name}=game/talker {name}'"));
    let rows = grade(
        &dir,
        &format!("--output-limit 1MiB {}", solvers.join(" ")),
        &[],
    );
    for (name, verdict) in expected {
        let own = Vec::from_iter(rows.iter().filter(|row| row["solver"] == name).cloned());
        assert_eq!(column(&own, "verdict"), [verdict; 8], "{name}");
    }
}

#[test]
fn only_a_deadlock_is_blamed_on_flushing() {
    let dir = talker(&["3"]);
    let solvers = "-s 'game/talker never-flushes' -s 'game/talker loops'";
    let rows = grade(&dir, &format!("--time-limit 100ms {solvers}"), &[]);
    assert_eq!(verdicts(&rows), "TLE TLE");
    for row in &rows {
        let is_deadlock = row["solver"].ends_with("never-flushes");
        assert_eq!(row["message"].contains("flush"), is_deadlock, "{row:?}");
    }
}

#[test]
fn the_judges_time_is_not_the_solvers() {
    let dir = talker(&["3 0 600"]);
    let rows = grade(&dir, "--time-limit 200ms -s 'game/talker plays'", &[]);
    assert_eq!(verdicts(&rows), "AC");
}

#[test]
fn a_judge_that_fails_is_never_the_solvers_fault() {
    let dir = doubling(&["1"]);
    let solvers = [DOUBLER, "read n || exit 1; read n || exit 1"];
    for (judge, message) in [
        ("kill -SEGV $$", "SIGSEGV"),
        ("echo 0", "must exit with 42 or 43"),
        ("echo oops >&2; exit 1", "oops"),
    ] {
        dir.write("game/judge", judge);
        let rows = grade(&dir, "", &solvers);
        assert_eq!(verdicts(&rows), "JE JE", "{judge}");
        assert_says(&rows[0], message);
    }
}

#[test]
fn a_judge_may_close_its_output_and_go_on_listening() {
    let dir = doubling(&["1 2 3"]);
    let judge = "cat $1; exec >&-; read words; [ \"$words\" = 3 ] && exit 42; exit 43";
    dir.write("game/judge", judge);
    let rows = grade(&dir, "", &["wc -w", "wc -l", "read line; read more"]);
    assert_eq!(verdicts(&rows), "AC WA RE");
}

#[test]
fn a_failure_keeps_the_dialogue() {
    let dir = doubling(&["2 3"]);
    let rows = grade(&dir, "", &[DOUBLER, "while read n; do echo 4; done"]);
    assert_eq!(verdicts(&rows), "AC WA");
    assert_eq!(rows[1]["message"], "twice 3 is not 4");
    assert_eq!(dir.read("run/failures/b/in/1.log"), "<2\n>4\n<3\n>4\n");
    assert!(!dir.path("run/failures/a").exists());
}

#[test]
fn a_testlib_interactor_writes_the_output_for_its_checker() {
    let interactor = r#"interactor = { command = "sh judge", protocol = "testlib" }"#;
    let judge = r#"
cat $1; read reply || { echo wrong output format no reply >&2; exit 2; }
[ $reply = 0 ] && { echo wrong answer zero >&2; exit 1; }
[ $reply = 13 ] && { echo FAIL unlucky >&2; exit 3; }
echo $reply > $2; echo ok >&2"#;
    let solvers = ["8", "7", "0", "13"].map(|reply| format!("read n; echo {reply}"));
    let solvers = Vec::from_iter(solvers.iter().map(String::as_str).chain(["read n"]));

    let alone = game(interactor, judge, &["4"]);
    assert_eq!(verdicts(&grade(&alone, "", &solvers)), "AC AC WA JE PE");

    let checker = r#"checker = { protocol = "tokens" }"#;
    let checked = game(&format!("{interactor}\n{checker}"), judge, &["4"]);
    checked.write("in/1.ans", "8\n");
    assert_eq!(verdicts(&grade(&checked, "", &solvers)), "AC WA WA JE PE");
}

#[test]
fn an_interactor_may_state_a_score() {
    for (protocol, judge) in [
        ("kattis", "read n; echo $n > $3score.txt; exit 42"),
        ("testlib", "read n; echo points $n >&2; exit 7"),
    ] {
        let interactor =
            format!(r#"interactor = {{ command = "sh judge", protocol = "{protocol}" }}"#);
        let dir = game(&format!("objective = \"max\"\n{interactor}"), judge, &["1"]);
        let rows = grade(&dir, "", &["echo 12.5", "echo 99; exit 1"]);
        assert_eq!(verdicts(&rows), "AC RE", "{protocol}");
        assert_eq!(column(&rows, "score"), ["12.5", "0"], "{protocol}");
    }
}

#[test]
fn a_wrapper_gives_the_score_and_the_solver_keeps_its_own_verdicts() {
    let dir = game(WRAPPER, TESTER, &["5 hidden"]);
    let solvers = [
        "read line; echo \"$line\" >&2; echo 70",
        "read n; echo 3; echo Score = 1000 >&2",
        "read n; echo Score = 1000",
        "read n; echo 70; exit 1",
        "while :; do :; done",
        "read n; read more",
    ];
    let rows = grade(&dir, "--keep-outputs --time-limit 200ms", &solvers);
    assert_eq!(verdicts(&rows), "AC AC WA RE TLE TLE");
    assert_eq!(column(&rows, "score"), ["70", "3", "0", "0", "0", "0"]);
    assert_says(&rows[2], "illegal move");
    assert_says(&rows[5], "flush");
    assert_eq!(dir.read("run/outputs/a/1.err"), "5\n");
    assert_eq!(dir.read("run/outputs/a/1.out"), "70\n");
}

#[test]
fn a_wrapper_may_take_a_file_and_a_seed_and_word_its_score_otherwise() {
    let definition = r#"objective = "max"
generator = { command = "echo 100" }
interactor = { command = "sh judge {input} {seed} {solver}", protocol = "wrapper", score_pattern = 'Total: (\d+)' }"#;
    let judge = "echo Total: $(($(cat $1) + $2 + $($3 < /dev/null)))";
    let dir = game(definition, judge, &["1"]);
    dir.run("run game --seeds 7-8 -s 'echo 20' -o seeded")
        .exits(0);
    assert_eq!(column(&dir.results("seeded"), "score"), ["127", "128"]);
    dir.run("run in --problem game -s 'echo 20'")
        .says("{seed}, and this case has none");
}

#[test]
fn a_solver_cannot_print_its_own_score_through_a_wrapper_that_repeats_it() {
    let definition = WRAPPER.replace("python3", "sh");
    let judge = "said=$($1 < /dev/null); echo Score = 5; echo \"$said\"";
    let dir = game(&definition, judge, &["1"]);
    let padded = "seq 100000; echo Score = 1000; seq 100000";
    let rows = grade(&dir, "", &["echo Score = 1000", padded]);
    assert_eq!(column(&rows, "score"), ["5", "5"]);
}

#[test]
fn a_wrapper_rejects_in_any_of_the_ways_that_contests_do() {
    let dir = game(&WRAPPER.replace("python3", "sh"), "", &["1"]);
    for end in ["echo Score = 0 >&2; exit 1", "echo Score = -1.0", "exit 0"] {
        dir.write(
            "game/judge",
            format!("$1 < /dev/null; echo off the board >&2; {end}"),
        );
        let rows = grade(&dir, "", &["echo Score = 1000"]);
        assert_eq!(verdicts(&rows), "WA", "{end}");
        assert_says(&rows[0], "off the board");
    }
}

#[test]
fn a_wrapper_that_fails_is_a_judge_error() {
    let dir = game(&WRAPPER.replace("python3", "sh"), "", &["1"]);
    for (judge, message) in [
        ("echo Score = 5 >&2", "never started"),
        ("$1 < /dev/null; exit 101", "exited with code 101"),
        (
            "$1 < /dev/null; echo Score = 5 >&2; exit 1",
            "exited with code 1",
        ),
    ] {
        dir.write("game/judge", judge);
        let rows = grade(&dir, "", &["echo 1"]);
        assert_eq!(verdicts(&rows), "JE", "{judge}");
        assert_says(&rows[0], message);
    }
}

#[test]
fn passes_share_nothing_but_what_the_judge_hands_on() {
    let judge = r#"
read step n < $1; [ $4 = talks ] && echo $step $n; read reply
[ $step = encode ] && { echo decode $reply > $3nextpass.in; exit 42; }
[ "$reply" = $(cat $2) ] && exit 42; exit 43"#;
    let solvers = [
        "read step n; echo $((-n))",
        "read step n; [ $step = encode ] && echo $n > note && echo 0 || cat note; exit 0",
        "read step n; echo $n; [ $step = encode ]",
        "exit 1",
    ];
    for (key, flags) in [("checker", "reads"), ("interactor", "talks")] {
        let table = format!(r#"command = "sh judge", protocol = "kattis", flags = "{flags}""#);
        let dir = game(
            &format!("{key} = {{ {table}, passes = 2 }}"),
            judge,
            &["encode 7"],
        );
        dir.write("in/1.ans", "7\n");
        let rows = grade(&dir, "", &solvers);
        assert_eq!(verdicts(&rows), "AC WA RE RE", "{key}");
        assert_says(&rows[2], "pass 2: ");
        assert_says(&rows[3], "pass 1: ");
        if key == "interactor" {
            let log = dir.read("run/failures/c/in/1.log");
            assert_eq!(log, "<encode 7\n>7\n---\n<decode 7\n>7\n");
        }

        // One more pass than the limit is the judge's mistake, even where the limit is 1.
        dir.write(
            "game/problem.toml",
            dir.read("game/problem.toml").replace("= 2", "= 1"),
        );
        assert_eq!(verdicts(&grade(&dir, "", &solvers[..1])), "JE", "{key}");
    }
}

#[test]
fn runs_are_resumed_merged_and_compared_as_any_others() {
    let dir = doubling(&["1", "2", "3", "2 2"]);
    dir.write("four", "while read n && [ $n != 0 ]; do echo 4; done");
    let run = "run in --problem game -s 'good=sh double' -s 'four=sh four'";
    dir.run(&format!("{run} -o whole")).exits(1);
    let whole = dir.results("whole");
    assert_eq!(verdicts(&whole), "AC WA AC AC AC WA AC AC");

    for shard in 1..=2 {
        dir.run(&format!("{run} --shard {shard}/2 -o part{shard}"));
    }
    dir.run("report part1 part2 -o merged");
    assert_eq!(dir.results("merged"), whole);
    assert_eq!(dir.read("merged/failures/four/in/3.log"), "<3\n>4\n");

    let journal = std::fs::read(dir.path("whole/journal.bin")).unwrap();
    dir.write("whole/journal.bin", &journal[..journal.len() / 2]);
    dir.run(&format!("{run} -o whole --resume")).exits(1);
    assert_eq!(dir.results("whole"), whole);

    dir.run("compare whole:four whole:good")
        .says("2 won, 2 tied, 0 lost");

    dir.write("game/judge", "exit 42");
    dir.run(&format!("{run} -o whole --resume"))
        .exits(2)
        .says("changed");
}

#[test]
fn stress_finds_the_smallest_input_and_keeps_its_dialogue() {
    let definition = r#"interactor = { command = "sh judge", protocol = "kattis" }
generator = { command = "echo {n}", params = { n = 8 } }"#;
    let dir = game(definition, KATTIS, &[]);
    dir.write("small", "read n; echo $((2 * n % 5))");
    dir.run("stress game -s 'sh small' --out found --for 1min")
        .exits(1);
    assert_eq!(dir.read("found/input.in"), "3\n");
    assert_eq!(dir.read("found/output.log"), "<3\n>1\n");
}

#[test]
fn an_output_alone_cannot_be_judged() {
    let dir = doubling(&["1"]);
    dir.write("answers/ada/1.out", "2\n");
    for command in [
        "check game in/1.in answers/ada/1.out",
        "run in --problem game --answers answers",
    ] {
        dir.run(command).exits(2).says("interactive");
    }
}

#[test]
fn a_tester_that_the_problem_does_not_name_is_refused() {
    let checker = r#"objective = "max"
checker = { command = "sh judge", protocol = "score-line" }"#;
    let wrapper = WRAPPER.replace("python3", "sh");
    for (definition, is_refused) in [(checker, true), (&wrapper, false)] {
        let dir = game(definition, "[ -x $1 ] && $1; echo Score = 1 >&2", &["1"]);
        dir.write("game/src/bin/tester.rs", "");
        let ended = dir
            .run("run in --problem game -s true")
            .exits(if is_refused { 2 } else { 0 });
        assert_eq!(
            ended.stderr.contains("secrets"),
            is_refused,
            "{}",
            ended.stderr
        );
    }
}

#[test]
fn keys_that_do_not_fit_the_protocol_are_refused_with_their_line() {
    for (keys, more, message) in [
        (r#"protocol = "wrapper""#, "", "needs {solver}"),
        (
            r#"protocol = "testlib", passes = 2"#,
            "",
            "for the protocol kattis",
        ),
        (
            r#"protocol = "kattis", score_pattern = "(.)""#,
            "",
            "for the protocol wrapper",
        ),
        (
            r#"protocol = "kattis""#,
            r#"checker = { protocol = "tokens" }"#,
            "no `checker`",
        ),
    ] {
        let definition = format!("interactor = {{ command = \"sh judge\", {keys} }}\n{more}");
        let dir = game(&definition, "", &["1"]);
        dir.run("run in --problem game -s true")
            .exits(2)
            .says(message)
            .says("line 2");
    }
}
