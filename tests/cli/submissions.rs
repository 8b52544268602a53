//! A class's folder, as it really comes.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::programs::{Run, TestDir, has};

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

    dir.write("class/lost.lost", "");
    dir.write("class/gone.lost", "");
    let output = crate::common::Finished::from(dir.command(&flags).output().unwrap()).exits(2);
    assert_eq!(output.stderr.matches("no-such-interpreter").count(), 1);
    assert!(!dir.read("run/results.csv").contains("lost"));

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
fn programs_are_built_as_for_an_online_judge() {
    let guarded = format!("#ifndef ONLINE_JUDGE\n#error\n#endif\n{C}");
    expect_built(&[("a.c", &guarded), ("b.cpp", &guarded)], &["a", "b"]);
}

#[test]
fn javascript_is_run() {
    if has("node") {
        expect_built(&[("a.js", "console.log('1 0 0 0 0')")], &["a"]);
    }
}

#[test]
#[ignore = "needs ruby, go, ghc, kotlinc, mcs and python2"]
fn the_other_languages_are_built() {
    let programs = [
        ("ruby", "b.rb", "puts '1 0 0 0 0'"),
        (
            "go",
            "c.go",
            "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"1 0 0 0 0\") }",
        ),
        ("ghc", "d.hs", "main = putStrLn \"1 0 0 0 0\""),
        ("kotlinc", "e.kt", "fun main() = println(\"1 0 0 0 0\")"),
        (
            "mcs",
            "f.cs",
            "class F { static void Main() { System.Console.Write(\"1 0 0 0 0\"); } }",
        ),
        (
            "python2",
            "g.py",
            "#!/usr/bin/python2\nprint 3 / 2, 0, 0, 0, 0",
        ),
    ];
    for (tool, name, source) in programs {
        if has(tool) {
            expect_built(&[(name, source)], &[&name[..1]]);
        }
    }
}

/// A class whose compiler is a script: it notes each call, and its version is in a file.
fn counted_builds() -> TestDir {
    let dir = class(&[
        ("a.c", "#include \"own.h\"\n#include <library.h>"),
        ("own.h", C),
    ]);
    dir.write("library/library.h", "");
    dir.write("version", "1");
    let home = dir.path("").display().to_string();
    let table = format!(
        r#"[c]
        extensions = ["c"]
        headers = ["h"]
        version = "cat {home}/version"
        build = "sh -c 'echo >> {home}/calls; cc -MD -I{home}/library -o $0 $1' {{binary}} {{main}}"
        run = "{{binary}}""#
    );
    dir.write("languages.toml", table);
    dir
}

#[test]
fn a_build_is_cached_until_anything_that_went_into_it_changes() {
    let dir = counted_builds();
    let builds = || {
        dir.write("calls", "");
        let run = dir.run(&format!("{FLAGS} --languages languages.toml --no-sandbox"));
        run.expect("a", "AC", &[]);
        dir.read("calls").len()
    };
    assert_eq!([builds(), builds()], [1, 0]);
    dir.write("class/unused.h", "");
    assert_eq!(builds(), 0);
    for file in ["class/a.c", "class/own.h", "library/library.h", "version"] {
        dir.write(file, dir.read(file) + "\n// more");
        assert_eq!([builds(), builds()], [1, 0], "{file}");
    }
    dir.write(
        "languages.toml",
        dir.read("languages.toml").replace("-MD", "-MD -O1"),
    );
    assert_eq!(builds(), 1);

    for entry in fs::read_dir(dir.path("cache/builds")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        bytes[1000] ^= 1;
        fs::write(path, bytes).unwrap();
    }
    assert_eq!([builds(), builds()], [1, 0]);
    let mut clear = crate::common::TestDir::command(&dir, "cache clear");
    clear.env("GRADEBENCH_CACHE", dir.path("cache"));
    crate::common::Finished::from(clear.output().unwrap())
        .exits(0)
        .says("0 builds");
    assert_eq!(builds(), 1);
}

#[test]
fn a_row_is_done_again_when_anything_outside_the_submission_changes() {
    let dir = crate::common::TestDir::new();
    dir.write("tests/1.in", "");
    dir.write("tests/1.ans", "0\n");
    dir.write("class/a.c", "#include <outer.h>\nint f() { return INNER; }");
    dir.write("class/b.py", "import course\nprint(course.N)");
    let home = dir.path("").display().to_string();
    let table = format!(
        r#"[c]
        extensions = ["c"]
        headers = ["h"]
        version = "cat {home}/version"
        build = "cc -isystem {home}/headers -o {{binary}} {{main}} '{home}/my driver.c'"
        run = "{{binary}}""#
    );
    dir.write("languages.toml", table);
    let driver = "#include <stdio.h>\n#include \"beside.h\"\n\
        int f(); int main() { printf(\"%d\", f() + BESIDE + 0); }";
    let outside = [
        ("my driver.c", driver),
        ("beside.h", "#define BESIDE 0"),
        ("headers/inner.h", "#define INNER 0"),
        ("modules/deeper.py", "N = 0"),
    ];
    outside
        .iter()
        .for_each(|(name, text)| dir.write(name, text));
    dir.write("headers/outer.h", "#include \"inner.h\"");
    dir.write("modules/course.py", "from deeper import N");
    dir.write("version", "1");
    let exit_code = |flags| {
        let line = "run tests --submissions class --languages languages.toml --no-sandbox -o run";
        let mut command = dir.command(&format!("{line} {flags}"));
        let output = command.env("PYTHONPATH", dir.path("modules")).output();
        output.unwrap().status.code().unwrap()
    };
    assert_eq!([exit_code(""), exit_code("--resume")], [0, 0]);
    for (name, text) in outside {
        dir.write(name, text.replace('0', "1"));
        assert_eq!(exit_code("--regrade"), 1, "{name}");
        dir.write(name, text);
        assert_eq!(exit_code("--regrade"), 0, "{name}");
    }
    dir.write("version", "2");
    assert_eq!(exit_code("--resume"), 2);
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

#[test]
fn the_cache_is_hidden_in_a_folder_that_a_sandboxed_solver_may_read() {
    if !crate::common::can_confine() {
        return;
    }
    let dir = class(&[("a.c", C)]);
    dir.write("look.sh", "cat $1/answer; cat $1/cache/builds/*");
    let run = dir.run(&format!(
        "{FLAGS} --sandbox --solver 'look=sh look.sh .' --keep-outputs"
    ));
    run.expect("a", "AC", &[]);
    assert_eq!(fs::read_dir(dir.path("cache/builds")).unwrap().count(), 1);
    let run = dir.run("--sandbox --solver 'look=sh look.sh .' --keep-outputs");
    run.expect("look", "RE", &[]);
    assert_eq!(
        dir.read("run/outputs/look/one.out"),
        crate::programs::ANSWER
    );
}
