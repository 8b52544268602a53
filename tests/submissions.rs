//! A class's folder, as it really comes.

mod common;
mod programs;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use programs::{Run, TestDir, has};

const FLAGS: &str = "--submissions class --time-limit 20s --memory-limit 256MiB";
const C: &str = "#include <stdio.h>\nint main() { puts(\"1 0 0 0 0\"); }\n";
const PYTHON: &str = "print('1 0 0 0 0')\n";
const SHELL: &str = "#!/bin/sh\necho 1 0 0 0 0\n";

fn class(files: &[(&str, &str)]) -> TestDir {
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
fn expect_built(files: &[(&str, &str)], names: &[&str]) {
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
    run.expect("both", "CE", &["main.c", "main.py"]);
    run.expect("nothing", "CE", &["run"]);
    assert!(run.stderr.contains("warning: syntax did not build"));
}

#[test]
fn a_folder_that_was_split_for_want_of_a_main_file_is_pointed_out() {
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
fn slow_languages_get_the_contests_doubled_limits() {
    let hold = "#include <stdlib.h>\nint main() { volatile char *all = malloc(40 << 20); for (int i = 0; i < 40 << 20; i += 4096) all[i] = 1; }";
    let run = class(&[("native.c", hold), ("snake.py", "held = b'x' * (99 << 20)")])
        .run("--submissions class");
    run.expect("native", "MLE", &["32.0 MiB"]);
    run.expect("snake", "MLE", &["64.0 MiB"]);
}

#[test]
fn rust_is_built() {
    let files = [
        ("my solver.rs", "fn main() { println!(\"1 0 0 0 0\") }"),
        (
            "modules/main.rs",
            "mod answer; fn main() { answer::print() }",
        ),
        (
            "modules/answer.rs",
            "pub fn print() { println!(\"1 0 0 0 0\") }",
        ),
    ];
    expect_built(&files, &["modules", "my solver"]);
}

#[test]
fn pascal_is_built() {
    if has("fpc") {
        expect_built(
            &[("my solver.PAS", "begin writeln('1 0 0 0 0') end.")],
            &["my solver"],
        );
    }
}

#[test]
fn a_java_class_need_not_match_its_file() {
    let main = "public static void main(String[] args) { System.out.println(\"1 0 0 0 0\"); }";
    let renamed =
        format!("\u{feff}package school; class Reader {{}} public class Solution {{ {main} }}");
    let helper = format!("public class Helper {{ {main} }}");
    let files = [
        ("Ann Lee_1234.java", &*renamed),
        (
            "bob/Main.java",
            "class Main { public static void main(String[] args) { Helper.main(args); } }",
        ),
        ("bob/Helper.java", &helper),
    ];
    if has("javac") {
        expect_built(&files, &["Ann Lee_1234", "bob"]);
    }
}

#[test]
fn the_table_of_languages_can_be_extended() {
    let dir = class(&[
        ("new.text", "1 0 0 0 0"),
        (
            "flag.c",
            "#include <stdio.h>\nint main() { printf(\"%d 0 0 0 0\", ONE); }",
        ),
        ("lost.lost", ""),
    ]);
    let table = r#"
        [text]
        endings = ["text"]
        run = "cat {main}"
        [c]
        endings = ["c"]
        build = "cc -DONE=1 -o {binary} {sources}"
        run = "{binary}"
        [lost]
        endings = [".lost"]
        run = "no-such-interpreter {main}"
    "#;
    dir.write("languages.toml", table);
    let flags = format!("{FLAGS} --languages languages.toml");
    let run = dir.run(&flags);
    run.expect("new", "AC", &[]);
    run.expect("flag", "AC", &[]);
    run.expect("lost", "CE", &["no-such-interpreter"]);

    dir.write("languages.toml", table.replace("cat {main}", "cat {mian}"));
    let refusal = dir.refusal(&flags);
    assert!(
        refusal.contains("line 4") && refusal.contains("{mian}"),
        "{refusal}"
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
