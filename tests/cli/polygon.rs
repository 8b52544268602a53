//! Polygon packages, full and standard. Their programs are shell scripts that answer as testlib's do.

use crate::common::{TestDir, column};

const GROUPS: &str = r#"
    <group name="small" points="30" points-policy="complete-group"/>
    <group name="large" points-policy="each-test">
        <dependencies><dependency group="small"/></dependencies>
    </group>"#;
const TESTS: &str = r#"
    <test method="manual" sample="true" group="small" points="0"/>
    <test method="generated" cmd="gen 3" group="large" points="50"/>
    <test method="generated" cmd="gen 2" group="small" points="30"/>
    <test method="generated" cmd="many" from-file="4" group="large" points="20"/>"#;
const CHECKER: &str = "cmp -s $2 $3 && { echo ok >&2; exit 0; }; echo wrong answer >&2; exit 1";

fn descriptor(tests: &str, groups: &str) -> String {
    let count = tests.matches("<test ").count();
    format!(
        r#"<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem short-name="copy">
    <judging input-file="" output-file="" run-count="1">
        <testset name="tests">
            <time-limit>1500</time-limit>
            <memory-limit>268435456</memory-limit>
            <test-count>{count}</test-count>
            <input-path-pattern>tests/%02d</input-path-pattern>
            <answer-path-pattern>tests/%02d.a</answer-path-pattern>
            <tests>{tests}</tests>
            <groups>{groups}</groups>
        </testset>
    </judging>
    <files>
        <resources><file path="files/copy.h" type="h.g++"/></resources>
        <executables>
            <executable><source path="files/gen.sh"/></executable>
            <executable><source path="files/many.sh"/></executable>
        </executables>
    </files>
    <assets>
        <checker type="testlib"><source path="files/check.sh"/></checker>
        <validators><validator><source path="files/val.sh"/></validator></validators>
        <solutions>
            <solution tag="main"><source path="solutions/main.sh"/></solution>
        </solutions>
    </assets>
    <properties><property name="tests-wellformed" value="true"/></properties>
</problem>"#
    )
}

fn script(dir: &TestDir, name: &str, body: &str) {
    dir.write(&format!("pack/{name}.sh"), format!("#!/bin/sh\n{body}\n"));
}

/// A standard package whose tests are 1, 3, 2 and 4, each its own answer.
fn package(descriptor: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write("pack/problem.xml", descriptor);
    dir.write("pack/tests/01", "1\r\n");
    dir.write("pack/files/copy.h", "");
    script(
        &dir,
        "files/gen",
        &format!(
            "echo $1 >> {}; echo \"$1 \"; echo",
            dir.path("log").display()
        ),
    );
    script(&dir, "files/many", "echo 4 > 4");
    script(&dir, "files/check", CHECKER);
    script(
        &dir,
        "files/val",
        "[ $(wc -c) = 2 ] && [ $2 = tests ] || exit 3",
    );
    script(&dir, "solutions/main", "cat");
    dir
}

fn points(dir: &TestDir) -> String {
    let mut rows = dir.rows("run/leaderboard.csv");
    rows.sort_by(|left, right| left["solver"].cmp(&right["solver"]));
    column(&rows, "points").join(" ")
}

#[test]
fn missing_tests_and_answers_are_made_once_and_groups_earn_their_points() {
    let dir = package(&descriptor(TESTS, GROUPS));
    dir.run("run pack -s a=cat -s 'b=sed /2/d' -s 'c=sed /3/d' -s 'd=sed /4/d' -o run")
        .exits(1);
    assert_eq!(points(&dir), "100 0 50 80");
    assert_eq!(
        dir.json("run/run.json")["limits"]["pack"]["time"],
        "1s 500ms"
    );

    dir.write("pack/solutions/main.sh.desc", "Tag: MAIN");
    dir.write("pack/solutions/main.exe", "MZ");
    assert_eq!(
        dir.run("run pack --submissions pack/solutions -o jury")
            .exits(0)
            .stderr,
        ""
    );
    assert_eq!(
        column(&dir.results("jury"), "case"),
        ["small/01", "small/03", "large/02", "large/04"]
    );
    assert_eq!(dir.read("log").lines().count(), 2);
    assert!(!dir.path("pack/tests/02").exists());

    script(&dir, "files/many", "echo 44 > 4");
    dir.run("run pack -s cat -o changed");
    assert_eq!(
        column(&dir.results("changed"), "verdict"),
        ["AC", "AC", "AC", "INVALID"]
    );
}

#[test]
fn a_full_package_is_graded_by_its_own_files_and_without_points_is_pass_or_fail() {
    let dir = package(&descriptor(
        r#"<test sample="true"/><test method="generated" cmd="gen 2"/>"#,
        "",
    ));
    for (name, text) in [("01.a", "7\r\n"), ("02", "8\n"), ("02.a", "9\n")] {
        dir.write(&format!("pack/tests/{name}"), text);
    }
    dir.run("run pack -s 'echo 7' -o run").exits(1);
    assert_eq!(
        column(&dir.results("run"), "case"),
        ["sample/01", "tests/02"]
    );
    assert_eq!(column(&dir.results("run"), "verdict"), ["AC", "WA"]);
    assert_eq!(points(&dir), "");
    assert!(!dir.path("log").exists());
}

#[test]
fn a_percentage_is_capped_by_those_of_the_groups_depended_on() {
    let percent = r#"treat-points-from-checker-as-percent="true" run-count"#;
    let dir = package(&descriptor(TESTS, GROUPS).replace("run-count", percent));
    script(&dir, "files/check", "echo points $(cat $2) >&2; exit 7");
    dir.run("run pack -s 'a=echo 100' -s 'b=sed s/[124]/80/;s/3/10/' -o run")
        .exits(0);
    assert_eq!(points(&dir), "100 45");
}

#[test]
fn an_interactor_makes_the_answers_with_the_main_solution() {
    let interactor = r#"<interactor><source path="files/interact.sh"/></interactor><validators>"#;
    let dir = package(&descriptor(TESTS, GROUPS).replace("<validators>", interactor));
    script(
        &dir,
        "files/interact",
        "cat $1; read reply; echo said $reply > $2; echo ok >&2",
    );
    script(&dir, "solutions/main", "head -1");
    dir.run("run pack -s builtin -s 'other=echo 3' -s 'some=sed -u s/4/5/;q' -o run")
        .exits(1);
    assert_eq!(points(&dir), "100 0 80");
}

#[test]
fn cpp_is_built_with_its_resources_its_declared_standard_and_the_grader() {
    let grader = r#"<file for-types="cpp.*" path="files/grader.cpp"><assets><asset name="solution"/></assets></file>"#;
    let xml = descriptor(r#"<test cmd="gen"/>"#, "")
        .replace("</resources>", &format!("{grader}</resources>"))
        .replace(r#"gen.sh""#, r#"gen.cpp" type="cpp.g++17""#)
        .replace(
            r#"main.sh""#,
            r#"main.cpp" type="cpp.gcc11-64-winlibs-g++20""#,
        );
    let dir = package(&xml);
    std::fs::remove_file(dir.path("pack/tests/01")).unwrap();
    let printf = "extern \"C\" int printf(const char *, ...);\n";
    dir.write("pack/files/copy.h", printf);
    dir.write(
        "pack/files/gen.cpp",
        "#include \"copy.h\"\nint main() { printf(\"%ld\", __cplusplus / 100 % 10); }",
    );
    dir.write(
        "pack/files/grader.cpp",
        format!("{printf}long solve();\nint main() {{ printf(\"%ld\\n\", solve()); }}"),
    );
    dir.write(
        "pack/solutions/main.cpp",
        "long solve() { return __cplusplus / 100 % 100 - 13; }",
    );
    dir.write("class/ada.cpp", "long solve() { return 7; }");
    dir.run("run pack -s cat --submissions class -o run")
        .exits(0);
    assert_eq!(column(&dir.results("run"), "verdict"), ["AC", "AC"]);
}

#[test]
fn what_cannot_be_graded_rightly_is_refused_by_name() {
    let nested = "<a>".repeat(200_000);
    let refusals = [
        (
            r#"input-file="""#,
            r#"input-file="../copy.in""#,
            "input-file: give a file's name without a folder",
        ),
        (r#"run-count="1""#, r#"run-count="2""#, "`run-count`"),
        (
            r#"dependency group="small""#,
            r#"dependency group="large""#,
            "line 17: the group `large` depends on itself",
        ),
        (
            r#"dependency group="small""#,
            r#"dependency group="tiny""#,
            "`tiny`, which is no group",
        ),
        (
            r#"name="small""#,
            r#"name="tiny""#,
            "the group `tiny` has points, and no tests",
        ),
        ("tests/%02d.a", "../%02d.a", "lies outside the package"),
        (
            ">1500<",
            ">soon<",
            "line 5: expected a number, found `soon`",
        ),
        (">4<", ">5<", "test-count differs"),
        (
            "gen 3",
            "other 3",
            "test 2: the package has no generator `other`",
        ),
        (r#"cmd="gen 3""#, "", "no command makes it"),
        (r#"from-file="4""#, r#"from-file="5""#, "wrote no file `5`"),
        (r#"tag="main""#, r#"tag="accepted""#, "no main solution"),
        ("</problem>", "", "problem.xml"),
        ("<files>", &nested, "nests more than"),
    ];
    for (old, new, message) in refusals {
        let dir = package(&descriptor(TESTS, GROUPS).replace(old, new));
        dir.run("run pack -s cat -o run").exits(2).says(message);
        assert!(!dir.path("run").exists());
    }
    let dir = package(&descriptor(TESTS, GROUPS));
    script(&dir, "solutions/main", "exit 1");
    dir.run("run pack -s cat")
        .exits(2)
        .says("the main solution main.sh failed");
}

#[test]
fn a_command_is_split_at_spaces_outside_double_quotes_and_all_else_is_text() {
    let dir = package(&descriptor(
        r#"<test /><test cmd="gen #. a\b it's &quot;x y&quot;"/>"#,
        "",
    ));
    script(&dir, "files/gen", "printf '%s,' \"$@\"");
    script(&dir, "files/val", "");
    dir.run("gen pack --out made").exits(0);
    assert_eq!(dir.read("made/tests/02.a"), "#.,a\\b,it's,x y,\n");
}

#[test]
fn verify_tries_the_tests_of_the_validator_and_checker_and_the_further_testsets() {
    let tests = |name: &str, verdicts: [&str; 2]| {
        let patterns = [("input", ""), ("output", ".o"), ("answer", ".a")].map(|(file, end)| {
            format!("<{file}-path-pattern>{name}/%d{end}</{file}-path-pattern>")
        });
        let tests = verdicts.map(|verdict| format!(r#"<test verdict="{verdict}"/>"#));
        format!(
            "<testset>{}<tests>{}</tests></testset>",
            patterns.concat(),
            tests.concat()
        )
    };
    let further = descriptor(r#"<test cmd="gen 5"/>"#, "")
        .replace("tests/", "more/")
        .replace(r#""tests""#, r#""more""#);
    let further = &further[further.find("<testset").unwrap()..further.find("</judging>").unwrap()];
    let xml = descriptor(TESTS, GROUPS)
        .replace("</judging>", &format!("{further}</judging>"))
        .replace(
            "</validator>",
            &(tests("val", ["valid", "invalid"]) + "</validator>"),
        )
        .replace(
            "</checker>",
            &(tests("check", ["ok", "wrong-answer"]) + "</checker>"),
        );
    let dir = package(&xml);
    script(&dir, "files/val", "[ $(wc -c) = 2 ] || exit 3");
    let write = |files: &[(&str, &str)]| {
        for (name, text) in files {
            dir.write(&format!("pack/{name}"), format!("{text}\r\n"));
        }
    };
    write(&[
        ("val/1", "1"),
        ("val/2", "11"),
        ("check/1", "any"),
        ("check/2", "any"),
    ]);
    write(&[
        ("check/1.o", "1"),
        ("check/1.a", "1"),
        ("check/2.o", "2"),
        ("check/2.a", "1"),
    ]);
    dir.run("verify pack").exits(0).says("5 further checks");

    write(&[
        ("val/1", "11"),
        ("val/2", "1"),
        ("check/2.o", "1"),
        ("more/01.a", "6"),
    ]);
    dir.run("verify pack")
        .exits(1)
        .says("validator test 1: refused")
        .says("validator test 2: no validator refuses")
        .says("checker test 2: its output should get WA, and gets AC")
        .says("more/01: main gets WA");
}

#[test]
fn an_edit_to_a_file_that_a_generator_includes_makes_its_tests_again() {
    let xml = descriptor(r#"<test /><test cmd="gen"/>"#, "").replace("gen.sh", "gen.c");
    let dir = package(&xml);
    dir.write(
        "pack/files/gen.c",
        "#include \"unlisted.h\"\nint putchar(int);\nint main(void) { putchar(DIGIT); }",
    );
    for digit in ["5", "6"] {
        dir.write("pack/files/unlisted.h", format!("#define DIGIT '{digit}'"));
        dir.run("gen pack --out made").exits(0);
        assert_eq!(dir.read("made/tests/02.a"), format!("{digit}\n"));
    }
}

#[test]
fn a_hunt_prints_a_line_for_the_script() {
    let wrong =
        r#"<solution tag="wrong-answer"><source path="solutions/odd.sh"/></solution></solutions>"#;
    let dir =
        package(&descriptor(r#"<test /><test cmd="gen 7"/>"#, "").replace("</solutions>", wrong));
    script(&dir, "solutions/odd", "sed s/3/4/");
    dir.run("verify pack --hunt 5m")
        .exits(1)
        .says("To catch odd (WA)")
        .says(":\ngen 3");
}

#[test]
fn a_package_exports_to_either_kattis_format_with_the_same_points() {
    let dir = package(&descriptor(TESTS, GROUPS));
    for format in ["kattis", "kattis-2025-09"] {
        dir.run(&format!("export pack --format {format} --out {format}"))
            .exits(0);
        assert!(
            dir.path(&format!("{format}/submissions/accepted/main.sh"))
                .exists()
        );
        let _ = std::fs::remove_dir_all(dir.path("run"));
        let solvers = "-s a=cat -s 'b=sed /2/d' -s 'c=sed /3/d' -s 'd=sed /4/d'";
        dir.run(&format!("run {format} {solvers} -o run")).exits(1);
        assert_eq!(points(&dir), "100 0 50 80");
    }
}

#[test]
fn an_exported_checker_takes_the_flags_that_bapctools_adds() {
    let dir = package(&descriptor(TESTS, GROUPS));
    script(&dir, "files/check", "[ $# = 3 ] || exit 3; cmp -s $2 $3");
    dir.run("export pack --format kattis-2025-09 --pass-fail --out out")
        .exits(0);
    std::fs::remove_dir_all(dir.path("out/input_validators")).unwrap();
    dir.write("out/input_validators/any.sh", "exit 42\n");
    for extension in ["in", "ans", "out"] {
        dir.write(&format!("out/data/valid_output/1.{extension}"), "1\n");
    }
    let flags = dir.read("out/data/valid_output/test_group.yaml");
    assert!(flags.contains("case_sensitive"), "{flags}");
    dir.run("verify out").exits(0).says("1 further check");
}

#[test]
fn solutions_read_and_write_the_files_that_the_package_names() {
    let named = r#"input-file="copy.in" output-file="copy.out""#;
    let dir = package(&descriptor(TESTS, GROUPS).replace(r#"input-file="" output-file="""#, named));
    script(&dir, "solutions/main", "cp copy.in copy.out");
    dir.run("run pack -s builtin -s 'copies=cp copy.in copy.out' -s 'prints=cat copy.in' -o run")
        .exits(1);
    assert_eq!(points(&dir), "100 100 0");
}
