//! Each language of the table is built and run, and the table can be extended.

use crate::programs::has;
use crate::submissions::{C, FLAGS, class, expect_built};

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
fn programs_are_built_as_for_an_online_judge() {
    let guarded = format!("#ifndef ONLINE_JUDGE\n#error\n#endif\n{C}");
    expect_built(&[("a.c", &guarded), ("b.cpp", &guarded)], &["a", "b"]);
}

#[test]
fn javascript_is_run() {
    if has("node") {
        let module = "import { stdout } from 'process'; stdout.write('1 0 0 0 0')";
        let files = [("a.js", "console.log('1 0 0 0 0')"), ("b.mjs", module)];
        expect_built(&files, &["a", "b"]);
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
