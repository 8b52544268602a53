//! Each checker protocol of `problem.toml`, with checkers that behave and checkers that do not.

use crate::common::TestDir;

/// Asserts how `check` starts its line, for checkers that are each one line of shell.
#[track_caller]
fn assert_judgements(head: &str, protocol: &str, rulings: &[(&str, &str)]) {
    let dir = TestDir::new();
    let checker = format!("command = 'sh check.sh', protocol = '{protocol}', time_limit = '200ms'");
    dir.write(
        "own/problem.toml",
        format!("name = 'own'\n{head}\nchecker = {{ {checker} }}"),
    );
    for (name, text) in [
        ("1.in", "input\n"),
        ("1.ans", "answer\n"),
        ("said", "output\r\n"),
    ] {
        dir.write(name, text);
    }
    for (script, expected) in rulings {
        dir.write(
            "own/check.sh",
            format!("say() {{ echo \"$2\" >&2; exit $1; }}\n{script}"),
        );
        let said = dir.run("check own 1.in said");
        assert!(
            said.stdout.starts_with(expected),
            "{script}\n{}{}",
            said.stdout,
            said.stderr
        );
    }
}

#[test]
fn testlib_is_read_by_exit_code_and_message() {
    assert_judgements(
        "objective = 'max'",
        "testlib",
        &[
            (
                "say 0 \"ok $(cat \"$@\" | tr '\\n\\r' ,R)\"",
                "AC, score 100: input,output,answer,\n",
            ),
            ("exit 0", "AC, score 100\n"),
            ("say 1 'wrong answer too long'", "WA, score 0: too long"),
            (
                "echo okay so far; say 1 'wrong answer too long'",
                "WA, score 0: too long",
            ),
            ("exit 1", "WA"),
            (
                "say 2 'wrong output format no number'",
                "PE, score 0: no number",
            ),
            ("say 7 'points 12.5 fine'", "AC, score 12.5"),
            (
                "say 0 'partially correct (0) none'",
                "PARTIAL, score 0: none",
            ),
            ("say 1 'partially correct (1) one'", "PARTIAL, score 1: one"),
            ("say 3 'partially correct (3)'", "PARTIAL, score 3"),
            ("say 7 'partially correct (7)'", "PARTIAL, score 7"),
            ("say 44 'partially correct (300)'", "PARTIAL, score 300"),
            (
                "say 3 'FAIL the answer is wrong'",
                "JE: the checker failed: it gave up: FAIL the answer",
            ),
            (
                "say 1 'Traceback (most recent call last)'",
                "JE: the checker failed: exited with code 1",
            ),
            ("say 0 'wrong answer'", "JE"),
            ("say 7 'points nan'", "JE: the checker gave the score `nan`"),
            ("say 7 'points -1'", "JE"),
            ("say 7 'points 1e999'", "JE"),
            (
                "say 9 oops",
                "JE: the checker failed: exited with code 9: oops",
            ),
        ],
    );
}

#[test]
fn a_checker_that_crashes_hangs_or_floods_is_a_judge_error() {
    for protocol in ["testlib", "kattis", "score-line"] {
        assert_judgements(
            "",
            protocol,
            &[
                (
                    "echo last words; kill -SEGV $$",
                    "JE: the checker failed: killed by signal 11",
                ),
                ("while :; do :; done", "JE: the checker failed: "),
                ("yes >&2", "JE: the checker failed: "),
            ],
        );
    }
    assert_judgements(
        "",
        "testlib",
        &[("sleep 60", "JE: the checker failed: still waiting")],
    );
}

#[test]
fn the_objective_decides_what_is_scored() {
    assert_judgements(
        "",
        "testlib",
        &[
            ("say 0 ok", "AC, score 1\n"),
            (
                "say 7 'points 5'",
                "JE: the checker failed: it gave a score",
            ),
            ("say 50 'partially correct (50)'", "PARTIAL, score 0"),
        ],
    );
    assert_judgements(
        "objective = 'min'",
        "testlib",
        &[
            ("say 7 'points 0'", "WA"),
            ("say 1 'wrong answer no'", "WA: no"),
            (
                "say 0 ok",
                "JE: the checker accepted the answer without a score",
            ),
        ],
    );
}

#[test]
fn kattis_is_read_by_exit_code_and_feedback_files() {
    assert_judgements(
        "objective = 'max'",
        "kattis",
        &[
            (
                "cat $1 $2 - | tr '\\n' , > $3judgemessage.txt; exit 43",
                "WA, score 0: input,answer,output,\n",
            ),
            ("echo 2.5 > $3score.txt; exit 42", "AC, score 2.5\n"),
            (
                "echo .25 > $3score_multiplier.txt; exit 42",
                "AC, score 25\n",
            ),
            ("echo 2 > $3score_multiplier.txt; exit 42", "JE"),
            ("echo inf > $3score.txt; exit 42", "JE"),
            (
                "say 0 fine",
                "JE: the checker failed: exited with code 0, and it must exit with 42 or 43: fine",
            ),
        ],
    );
}

#[test]
fn a_score_line_is_the_checkers_last() {
    assert_judgements(
        "objective = 'max'",
        "score-line",
        &[
            (
                "[ $# = 2 ] && [ ! -e vis.html ] && touch vis.html && echo Score = 17",
                "AC, score 17\n",
            ),
            ("[ ! -e vis.html ] && say 0 Score=3", "AC, score 3\n"),
            (
                "echo Score = 99; echo out of range; echo Score = 0",
                "WA, score 0: Score = 99\nout of range",
            ),
            ("echo Score = 0", "WA, score 0: Score = 0"),
            (
                "cat $2",
                "JE: the checker failed: it printed no line `Score = N`: output",
            ),
            ("echo Score = NaN", "JE"),
            ("echo Score = -5", "JE"),
            ("say 1 'Score = 5'", "JE"),
        ],
    );
}

#[test]
fn tokens_reads_files_saved_on_windows() {
    let dir = TestDir::new();
    let checker = "checker = { protocol = 'tokens', flags = 'ignore_case float_tolerance 0.01' }";
    dir.write(
        "own/problem.toml",
        format!("\u{feff}name = 'own'\r\n{checker}\r\n"),
    );
    let utf16 = "\u{feff}Pi 3.14\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    dir.write("1.in", "");
    dir.write("1.ans", Vec::from_iter(utf16));
    dir.pipe("check own 1.in -", "\u{feff}pi\t3.141").exits(0);
    dir.pipe("check own 1.in -", "pi\n3.2")
        .exits(1)
        .says("line 2: expected `3.14`, found `3.2`");
}

#[test]
fn an_output_is_never_its_own_reference_answer() {
    let dir = TestDir::new();
    dir.write(
        "own/problem.toml",
        "name = 'own'\nchecker.protocol = 'tokens'",
    );
    dir.write("1.in", "");
    dir.write("1.out", "7");
    dir.pipe("check own 1.in -", "7").exits(0);
    dir.run("check own 1.in 1.out")
        .exits(2)
        .says("no .ans file");
    let mut redirected = dir.command("check own 1.in -");
    redirected.stdin(std::fs::File::open(dir.path("1.out")).unwrap());
    assert_eq!(redirected.output().unwrap().status.code(), Some(2));
}

#[test]
fn a_checker_finds_nothing_of_the_call_before() {
    let dir = TestDir::new();
    dir.write(
        "own/problem.toml",
        "name = 'own'\nchecker = { command = 'sh check.sh', protocol = 'kattis' }",
    );
    // Each input is its own answer, and says what the checker leaves behind.
    let script = r#"[ "$(cat "$1")" = "$(cat)" ] && cmp -s "$1" "$2" || exit 43
        [ "$(echo * feedback/*)" = 'answer feedback input feedback/*' ] || exit 43
        . "$1"; exit 42"#;
    dir.write("own/check.sh", script);
    let deeds = [
        ": a long line that no later case may see the end of",
        "touch feedback/note",
        "touch note",
        "mkdir feedback/folder",
        "echo more >> answer",
        "rm answer",
        "rm answer; ln -s input answer",
        "chmod 0 answer",
        ":",
    ];
    for (case, deed) in deeds.iter().enumerate() {
        dir.write(&format!("data/{case}.in"), format!("{deed}\n"));
        dir.write(&format!("data/{case}.ans"), format!("{deed}\n"));
    }
    dir.run("run data --problem own --solver cat --jobs 1")
        .says("9 of 9 results accepted");
}
