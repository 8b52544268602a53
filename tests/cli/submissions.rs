//! A class's folder, as it really comes.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::programs::{Run, TestDir};

pub const FLAGS: &str = "--submissions class --time-limit 20s --memory-limit 256MiB";
pub const C: &str = "#include <stdio.h>\nint main() { puts(\"1 0 0 0 0\"); }\n";
pub const PYTHON: &str = "print('1 0 0 0 0')\n";
const SHELL: &str = "#!/bin/sh\necho 1 0 0 0 0\n";

pub fn class(files: &[(&str, &str)]) -> TestDir {
    let dir = TestDir::new();
    for (name, text) in files {
        dir.write(&format!("class/{name}"), text);
    }
    dir
}

#[track_caller]
fn expect_all_accepted(run: &Run, names: &[&str]) {
    assert_eq!(run.rows.keys().collect::<Vec<_>>(), names);
    names.iter().for_each(|name| run.expect(name, "AC", &[]));
}

/// Checks that the files are these submissions, and that each is accepted in the sandbox.
#[track_caller]
pub fn expect_built(files: &[(&str, &str)], names: &[&str]) {
    expect_all_accepted(&class(files).run(&format!("{FLAGS} --sandbox")), names);
}

#[test]
fn submissions_are_named_by_their_paths() {
    let dir = class(&[
        ("ann.c", C),
        ("ann.py", PYTHON),
        ("bob.py", PYTHON),
        ("bob/main.py", PYTHON),
        ("group 1/Zoë O'Neil.PY", PYTHON),
        ("-o $(x).c", C),
        ("v1.2.py", PYTHON),
        ("notes.txt", ""),
        (".hidden.c", ""),
        ("ann.c~", ""),
        ("__MACOSX/ann.c", ""),
        (".git/hooks/update.sample", SHELL),
    ]);
    let run = dir.run(FLAGS);
    let names: Vec<_> = run
        .rows
        .keys()
        .map(|name| name.trim_start_matches('\''))
        .collect();
    assert_eq!(
        names,
        [
            "-o $(x)",
            "ann.c",
            "ann.py",
            "bob",
            "bob.py",
            "group 1/Zoë O'Neil",
            "v1.2"
        ]
    );
    run.rows.keys().for_each(|name| run.expect(name, "AC", &[]));
    assert!(
        run.stderr.contains("notes.txt") && !run.stderr.contains("MACOSX"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_folder_can_be_one_submission() {
    let caller = "void answer(); int main() { answer(); }";
    let callee = "#include <cstdio>\nvoid answer() { puts(\"1 0 0 0 0\"); }";
    let files = [
        ("linked/main.cpp", caller),
        ("linked/src/answer.cpp", callee),
        ("linked/build", "#!/bin/sh\nexit 1\n"),
        ("included/main.c", "#include \"rest.c\""),
        ("included/rest.c", C),
        ("imported/main.py", "import helper"),
        ("imported/helper.py", PYTHON),
        ("accepted/kattis/start.cc", caller),
        ("accepted/kattis/answer.cc", callee),
        ("accepted/single.py", PYTHON),
        ("header/solve.c", "#include \"all.h\""),
        ("header/all.h", C),
        ("scripted/build", "#!/bin/sh\ncc -o run solve.c\n"),
        ("scripted/solve.c", C),
    ];
    let names = [
        "accepted/kattis",
        "accepted/single",
        "header/solve",
        "imported",
        "included",
        "linked",
        "scripted",
    ];
    expect_built(&files, &names);
}

#[test]
fn files_are_taken_as_editors_and_archives_leave_them() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let only_c = format!("int new;\n{C}");
    let dir = class(&[
        ("bom.c", &windows(C)),
        ("dos.sh", &windows(SHELL)),
        ("UPPER.C", &only_c),
        ("LOUD.CPP", C),
    ]);
    dir.write(
        "class/wide.c",
        windows(C)
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    dir.write(
        "class/latin.py",
        [b"# Andr\xe9\n", PYTHON.as_bytes()].concat(),
    );
    dir.compile("trivial", "class/binary", &[]);
    fs::set_permissions(dir.path("class/binary"), Permissions::from_mode(0o644)).unwrap();
    expect_all_accepted(
        &dir.run(FLAGS),
        &["LOUD", "UPPER", "binary", "bom", "dos", "latin", "wide"],
    );
}

#[test]
fn one_that_does_not_build_is_ce_and_the_rest_go_on() {
    let many_errors = format!("int first = missing;\n{}", "int;;{\n".repeat(500));
    let dir = class(&[
        ("good.c", C),
        ("broken.c", &many_errors),
        ("syntax.py", "print("),
        ("both/main.c", C),
        ("both/main.py", PYTHON),
        ("nothing/build", "#!/bin/sh\n"),
    ]);
    let run = dir.run(FLAGS);
    run.expect("good", "AC", &[]);
    run.expect("broken", "CE", &["broken.c:1:", "missing"]);
    run.expect("syntax", "CE", &["SyntaxError"]);
    run.expect("both", "AC", &["started from main.c"]);
    run.expect("nothing", "CE", &["run"]);
    assert!(run.stderr.contains("warning: syntax did not build"));
}

#[test]
fn a_folder_of_several_programs_is_pointed_out() {
    let names = [
        "ann.py",
        "bob.py",
        "carol/solve.py",
        "carol/util.py",
        "dave/solve.py",
        "accepted/a.py",
        "accepted/b.py",
    ];
    let run = class(&names.map(|name| (name, PYTHON))).run(FLAGS);
    let warning = run
        .stderr
        .lines()
        .find(|line| line.contains("graded alone"))
        .unwrap();
    assert!(
        warning.ends_with("carol") && !warning.contains("accepted"),
        "{warning}"
    );
}

#[test]
fn a_named_pipe_in_a_submission_is_not_read() {
    let dir = TestDir::new();
    dir.write("class/kim/main.py", "print('1 0 0 0 0')");
    let pipe = dir.path("class/kim/pipe");
    rustix::fs::mkfifoat(rustix::fs::CWD, pipe, rustix::fs::Mode::RWXU).unwrap();
    dir.run("--submissions class").expect("kim", "AC", &[]);
}

#[test]
fn no_program_is_dropped_or_guessed_in_silence() {
    let dir = class(&[
        ("accepted/main.py", PYTHON),
        ("accepted/other.py", PYTHON),
        (
            "accepted/two/a.py",
            &format!("if __name__ == '__main__': {PYTHON}"),
        ),
        ("accepted/two/b.py", "print(0)"),
        ("accepted/tested/solve.c", &format!("int answer();\n{C}")),
        (
            "accepted/tested/answer.c",
            "/* int main() */ int answer() {}",
        ),
        ("accepted/tested/test.c", "int main() {}"),
        ("kim/main.py", PYTHON),
        ("kim/second.py", "print(0)"),
    ]);
    let run = dir.run(FLAGS);
    for name in ["accepted/main", "accepted/other", "accepted/tested", "kim"] {
        run.expect(name, "AC", &[]);
    }
    run.expect("accepted/two", "AC", &["started from a.py"]);
    assert!(run.stderr.contains("not from second.py"), "{}", run.stderr);
}

#[test]
fn a_byte_that_is_not_utf_8_does_no_harm() {
    let dir = TestDir::new();
    dir.write(
        "class/script",
        b"#!/bin/sh\r\n# \xe9\r\nif true; then\r\necho 1 0 0 0 0\r\nfi\r\n",
    );
    dir.write(
        "class/declared.py",
        b"# coding: latin-1\nprint(ord('\xe9') - 232, 0, 0, 0, 0)",
    );
    dir.write("class/stray.py", [PYTHON.as_bytes(), b"# \xe9"].concat());
    let run = dir.run(FLAGS);
    expect_all_accepted(&run, &["declared", "script", "stray"]);
}

#[test]
fn an_included_answer_does_not_reach_the_feedback() {
    let dir = crate::common::TestDir::new();
    dir.write("tests/1.in", "");
    dir.write("tests/1.ans", "secret_answer\n");
    let answer = dir.path("tests/1.ans").display().to_string();
    dir.write("class/a.c", format!("#include \"{answer}\"\n"));
    dir.write("class/b.c", format!("#line 1 \"{answer}\"\nint = ;\n"));
    dir.run("run tests --submissions class -o run").exits(1);
    dir.run("report run --feedback back");
    for student in ["a", "b"] {
        let feedback = dir.read(&format!("back/{student}/feedback.txt"));
        assert!(feedback.contains("1.ans") && !feedback.contains("secret_answer"));
    }
}
