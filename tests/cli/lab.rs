//! Many contestants and many problems in one command.

use std::collections::BTreeMap;

use crate::common::{Finished, TestDir};

/// A program that solves only the exercise of this `number`.
fn solver(number: u32) -> String {
    format!("#!/bin/sh\nread n; echo $((n * {number}))\n")
}

/// `tests/ex01` to `tests/ex03`, and a class in which each file solves one of them.
fn lab(files: &[(&str, u32)]) -> TestDir {
    let dir = TestDir::new();
    for (exercise, case) in (1..=3).flat_map(|exercise| [(exercise, 1), (exercise, 2)]) {
        let name = format!("tests/ex0{exercise}/{case}");
        dir.write(&format!("{name}.in"), format!("{case}\n"));
        dir.write(&format!("{name}.ans"), format!("{}\n", case * exercise));
    }
    for &(name, number) in files {
        dir.write(&format!("class/{name}"), solver(number));
    }
    dir
}

fn run(dir: &TestDir, flags: &str) -> Finished {
    let tests = "tests/ex01 tests/ex02 tests/ex03";
    dir.run(&format!(
        "run {tests} --submissions class --time-limit 20s -o run {flags}"
    ))
}

/// Each solver with its verdict on each problem.
fn table(dir: &TestDir) -> Vec<String> {
    let mut table = BTreeMap::<_, BTreeMap<_, _>>::new();
    for row in dir.rows("run/results.csv") {
        let own = table.entry(row["solver"].clone()).or_default();
        own.insert(row["problem"].clone(), row["verdict"].clone());
    }
    let lines = table.into_iter();
    lines
        .map(|(solver, own)| format!("{solver}: {}", Vec::from_iter(own.into_values()).join(" ")))
        .collect()
}

#[test]
fn programs_are_matched_to_problems_as_people_name_them() {
    let dir = lab(&[
        ("ann/Ex1.sh", 1),
        ("ann/ex02_final.sh", 2),
        ("ann/exercise3/solve.sh", 3),
        ("bob/lab1/task 1.sh", 1),
        ("bob/lab1/BobEx2.sh", 2),
        ("bob/lab1/ex30.sh", 3),
        ("cy/ex01_ex02.sh", 1),
        ("cy/ex02/ex03.sh", 3),
        ("di/ex01/ex01.sh", 1),
        ("di/ex01/ex02.sh", 2),
        ("di/3.sh", 3),
        ("evening/ed/ex01.sh", 1),
        ("evening/fay/ex01.sh", 2),
    ]);
    run(&dir, "")
        .exits(1)
        .says("bob: not graded, as named after no problem: lab1/ex30.sh")
        .says("cy: ex01_ex02.sh was not graded, as it could be for ex01 or ex02");
    let expected = [
        "ann: AC AC AC",
        "bob: AC AC MISSING",
        "cy: MISSING MISSING MISSING",
        "di: AC AC AC",
        "evening/ed: AC MISSING MISSING",
        "evening/fay: WA MISSING MISSING",
    ];
    assert_eq!(table(&dir), expected);
    dir.run("report run --feedback back").exits(1);
    assert!(dir.read("back/bob/feedback.txt").contains("ex30.sh"));
}

#[test]
fn every_layout_gives_the_same_table() {
    let layouts = [
        ["ex01/ann.sh", "Ex2/ann/solve.sh", "ex01/bob_ex01.sh"],
        ["ann_ex01.sh", "ex02_ann.sh", "bob-ex1-final.sh"],
        ["ann_1_7_ex-1.sh", "ann_1_8_ex-2.sh", "bob_2_9_ex01-1.sh"],
        [
            "ann_1_assignsubmission_file/ex01.sh",
            "ann_1_assignsubmission_file/ex02.sh",
            "bob_2_assignsubmission_file/ex01/a.sh",
        ],
        [
            "ex01/ann_1_assignsubmission_file/a.sh",
            "ex02/ann_5_assignsubmission_file/a.sh",
            "ex01/bob_2_assignsubmission_file/a.sh",
        ],
    ];
    for [first, second, bobs] in layouts {
        let dir = lab(&[(first, 1), (second, 2), (bobs, 1)]);
        run(&dir, "")
            .exits(1)
            .says("nobody has a program that is named after ex03");
        assert_eq!(
            table(&dir),
            ["ann: AC AC MISSING", "bob: AC MISSING MISSING"],
            "{first}"
        );
    }
}

#[test]
fn a_folder_is_one_contestant_or_one_group_in_every_problem() {
    let versions = [
        ("ex01/ann/v1/ex01.sh", 1),
        ("ex01/bob/v1/ex01.sh", 1),
        ("ex02/bob/v1/ex02.sh", 9),
        ("ex02/bob/v2/ex02.sh", 2),
    ];
    let loose = [
        ("ex01/ann.sh", 1),
        ("ex01/bob.sh", 1),
        ("ex02/bob/first.sh", 9),
        ("ex02/bob/second.sh", 2),
    ];
    for files in [versions, loose] {
        let dir = lab(&files);
        run(&dir, "").exits(1);
        let expected = ["ann: AC MISSING MISSING", "bob: AC AC MISSING"];
        assert_eq!(table(&dir), expected, "{files:?}");
    }
    let dir = lab(&[
        ("ex01/evening/ed/ex01.sh", 1),
        ("ex02/evening/ed.sh", 2),
        ("ex02/evening/fay.sh", 9),
    ]);
    run(&dir, "").exits(1);
    let expected = [
        "evening/ed: AC AC MISSING",
        "evening/fay: MISSING WA MISSING",
    ];
    assert_eq!(table(&dir), expected);
}

#[test]
fn the_folder_of_all_problems_is_not_taken_for_one_in_silence() {
    let dir = lab(&[("ann/ex01.sh", 1), ("ann/ex02.sh", 2)]);
    dir.run("run tests --submissions class -o run")
        .says("if those are separate problems, give each folder");
}

#[test]
fn programs_that_are_named_after_no_problem_run_on_all() {
    let dir = lab(&[("ann.sh", 2)]);
    run(&dir, "").says("each is graded on all");
    assert_eq!(table(&dir), ["ann: WA AC WA"]);
}

#[test]
fn a_program_gets_the_modules_that_it_uses() {
    let dir = lab(&[]);
    dir.write("class/ann/util.py", "def read(): return int(input())\n");
    dir.write(
        "class/ann/ex01.py",
        "from util import read\nif __name__ == '__main__': print(read())\n",
    );
    dir.write("class/ann/ex02.py", "import ex01\nprint(2 * ex01.read())\n");
    dir.write("class/ann/three.h", "int three(void);\n");
    dir.write("class/ann/lib.c", "int three(void) { return 3; }\n");
    let main = "int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\", n * three()); }\n";
    dir.write(
        "class/ann/ex03/a.c",
        format!("#include <stdio.h>\n#include \"../three.h\"\n{main}"),
    );
    let run = run(&dir, "").exits(0);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn a_regrade_and_shards_work_on_the_whole_table() {
    let dir = lab(&[("ann/ex01.sh", 1), ("ann/ex02.sh", 9), ("bob/ex03.sh", 3)]);
    run(&dir, "").exits(1);
    let of_first = |dir: &TestDir| {
        Vec::from_iter(
            dir.rows("run/results.csv")
                .into_iter()
                .filter(|row| row["problem"] == "ex01"),
        )
    };
    let before = of_first(&dir);
    dir.write("class/ann/ex02.sh", solver(2));
    run(&dir, "--regrade").exits(1);
    assert_eq!(
        table(&dir),
        ["ann: AC AC MISSING", "bob: MISSING MISSING AC"]
    );
    assert_eq!(of_first(&dir), before);
    for shard in 1..=2 {
        let flags = format!("--submissions class --time-limit 20s --shard {shard}/2 -o {shard}");
        dir.run(&format!("run tests/ex01 tests/ex02 tests/ex03 {flags}"));
    }
    dir.run("report 1 2 --out merged").exits(1);
    assert_eq!(dir.results("merged"), dir.results("run"));
}

#[test]
fn identical_programs_run_once_and_keep_their_own_names() {
    let dir = lab(&[]);
    let counting = format!("{}echo >> {}\n", solver(1), dir.path("runs").display());
    for author in ["ann", "bob"] {
        dir.write(&format!("class/ex01/{author}.sh"), &counting);
        dir.write(
            &format!("class/ex02/{author}.c"),
            "int main(void) { return x; }",
        );
    }
    run(&dir, "--no-sandbox").says("ex01: identical programs: ann, bob");
    assert_eq!(table(&dir), ["ann: AC CE MISSING", "bob: AC CE MISSING"]);
    assert_eq!(dir.read("runs").len(), 2);
    let rows = dir.rows("run/results.csv");
    for row in rows.iter().filter(|row| row["verdict"] == "CE") {
        assert!(
            row["message"].starts_with(&format!("{}.c:1", row["solver"])),
            "{row:?}"
        );
    }
}

#[test]
fn each_try_is_a_solver_of_its_contestant() {
    let dir = lab(&[
        ("big/ex01/2.sh", 9),
        ("big/ex01/10.sh", 1),
        ("big/ex01/11/main.sh", 1),
        ("big/ex02/1.sh", 2),
        ("small/ex03/1.sh", 9),
    ]);
    run(&dir, "--pass-at 1,2").exits(1);
    let expected = [
        "big#1: WA AC MISSING",
        "big#2: AC",
        "big#3: AC",
        "small#1: MISSING MISSING WA",
    ];
    assert_eq!(table(&dir), expected);
    assert!(dir.read("run/results.csv").contains("ex01/10.sh"));
    assert_eq!(dir.json("run/run.json")["solvers"][2]["contestant"], "big");
    run(&dir, "--pass-at 1,x").exits(2).says("'x'");
}

#[test]
fn each_package_has_its_own_rules_and_its_jury() {
    let dir = TestDir::new();
    for (name, answer) in [("one", "1"), ("two", "2")] {
        dir.write(
            &format!("contest/{name}/problem.yaml"),
            format!("name: {name}\n"),
        );
        dir.write(&format!("contest/{name}/.timelimit"), "20\n");
        dir.write(&format!("contest/{name}/data/secret/1.in"), "\n");
        dir.write(&format!("contest/{name}/data/secret/1.ans"), answer);
        dir.write(
            &format!("contest/{name}/include/default/answer.txt"),
            answer,
        );
        for program in [
            format!("contest/{name}/submissions/accepted/a"),
            format!("class/ann/{name}"),
        ] {
            dir.write(&program, "#!/bin/sh\ncat answer.txt\n");
        }
    }
    for (submissions, expected) in [("class", "ann: AC AC"), ("contest", "accepted/a: AC AC")] {
        let _ = std::fs::remove_dir_all(dir.path("run"));
        dir.run(&format!(
            "run contest/one contest/two --submissions {submissions} -o run"
        ))
        .exits(0);
        assert_eq!(table(&dir), [expected]);
    }
}

const DRIVER: &str = "#include <stdio.h>\n#include \"course.h\"\n\
    int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\", solve(n)); return 0; }\n";

/// Two students' functions for `ex02`, of which one does not compile, and a teacher's driver.
fn driven() -> (TestDir, impl Fn(&TestDir, &str) -> Finished) {
    let dir = lab(&[]);
    dir.write(
        "class/ann.c",
        "#include \"course.h\"\nint solve(int n) { return n * FACTOR; }\n",
    );
    dir.write("class/bob.c", "int solve(int n) { return n *; }\n");
    dir.write("class/cy.c", "int solve(int n) { return n + n; }\n");
    dir.write("given/course.h", "int solve(int);\n");
    dir.write("given/ex02/driver.c", DRIVER);
    let run = |dir: &TestDir, flags: &str| {
        let _ = std::fs::remove_dir_all(dir.path("run"));
        dir.run(&format!(
            "run tests/ex02 --submissions class --time-limit 20s -o run {flags}"
        ))
    };
    (dir, run)
}

#[test]
fn a_teachers_files_and_arguments_reach_every_build() {
    let (dir, run) = driven();
    run(&dir, "--include given --compiler-args 'c=-ansi -DFACTOR=2'").exits(1);
    assert_eq!(table(&dir), ["ann: AC", "bob: CE", "cy: AC"]);
}

#[test]
fn functions_for_a_driver_stay_their_own_authors() {
    let dir = lab(&[]);
    let ann = "int sum(int n) { return n + n; }\nint solve(int n) { return sum(n); }\n";
    dir.write("class/ex02/ann.c", ann);
    dir.write(
        "class/ex02/bob.c",
        "int solve(int n) { int sum = n; return sum; }\n",
    );
    dir.write("given/course.h", "int solve(int);\n");
    dir.write("given/ex02_main.c", DRIVER);
    run(&dir, "--include given").exits(1);
    assert_eq!(
        table(&dir),
        ["ann: MISSING AC MISSING", "bob: MISSING WA MISSING"]
    );
}

#[test]
fn one_contestants_archive_is_one_contestant() {
    let dir = lab(&[("ex01.sh", 1), ("ex02.sh", 2), ("ex03.sh", 3)]);
    let mut tar = tar::Builder::new(Vec::new());
    tar.append_dir_all("lab", dir.path("class")).unwrap();
    let bytes = tar.into_inner().unwrap();
    dir.write("ann.tar", &bytes);
    dir.write("all/ann.tar", &bytes);
    for submissions in ["ann.tar", "all"] {
        let _ = std::fs::remove_dir_all(dir.path("run"));
        let flags = format!("--submissions {submissions} --time-limit 20s -o run");
        dir.run(&format!("run tests/ex01 tests/ex02 tests/ex03 {flags}"))
            .exits(0);
        assert_eq!(table(&dir), ["ann: AC AC AC"]);
    }
}

#[test]
fn a_teachers_mistake_is_no_students_ce() {
    let (dir, run) = driven();
    let refused = |flags: &str, words| {
        run(&dir, &format!("--compiler-args c=-DFACTOR=2 {flags}"))
            .exits(2)
            .says(words);
        assert!(!dir.path("run/results.csv").exists());
    };
    refused("--include gievn", "gievn");
    refused("--include given --compiler-args c=-Weror", "-Weror");
    refused("--include given --compiler-args c=-labsent", "-labsent");
    refused("--include given --compiler-args cc=-O1", "`cc`");
    refused("--include given --compiler-args -O1", "language first");
    dir.write("given/ex02/driver.c", DRIVER.replace("printf", "prinft"));
    refused("--include given", "prinft");
    dir.write("given/course.h", "int solve(int) oops\n");
    refused("--include given", "course.h");
}

#[test]
fn the_number_of_a_sheet_is_not_taken_for_the_exercise() {
    let dir = lab(&[
        ("ann/Exercise 2/task1.sh", 1),
        ("ann/Exercise 2/task2.sh", 2),
        ("bo/2.1.sh", 1),
        ("bo/2.2.sh", 2),
    ]);
    run(&dir, "")
        .exits(1)
        .says("2.1.sh was not graded, as it could be for ex01 or ex02");
    let rows = dir.rows("run/grades.csv");
    assert_eq!(crate::common::column(&rows, "points"), ["4", "2"]);
}

#[test]
fn a_first_name_is_no_problem_and_unmatched_work_gets_no_grade() {
    let dir = TestDir::new();
    for (problem, number) in [("max", 1), ("min", 2), ("digits", 3)] {
        dir.write(&format!("{problem}/1.in"), "1");
        dir.write(&format!("{problem}/1.ans"), number.to_string());
        let file = problem.trim_end_matches('s');
        dir.write(&format!("class/Max Li/{file}.sh"), solver(0));
        dir.write(&format!("class/Min Li/{file}.sh"), solver(number));
    }
    dir.write("class/Sam Oh/first.sh", solver(1));
    dir.write("sheet.csv", "Name,Grade\nMax Li,\nMin Li,\nSam Oh,\n");
    dir.run("run max min digits --submissions class -o run")
        .exits(1);
    dir.run("report run --gradebook sheet.csv")
        .says("so left as they were: Sam Oh");
    let rows = dir.rows("run/gradebook.csv");
    let grades = rows.iter().map(|row| row["Grade"].parse::<f64>().ok());
    assert_eq!(Vec::from_iter(grades), [Some(0.0), Some(3.0), None]);

    dir.write("include/digist/table.txt", "");
    dir.run("run max min digits --submissions class --include include")
        .exits(2)
        .says("`digist`");
}

#[test]
fn no_error_quotes_the_teachers_driver_and_no_run_script_hides_a_solution() {
    let dir = lab(&[]);
    dir.write(
        "include/main.c",
        "#include \"f.h\"\nint main(void) {\n\treturn f(31337, 42);\n}\n",
    );
    for (student, parameters) in [("ann", "int a"), ("bo", "int a, int b")] {
        dir.write(
            &format!("class/{student}_1_assignsubmission_file/f.h"),
            format!("int f({parameters});"),
        );
        dir.write(
            &format!("class/{student}_1_assignsubmission_file/f.c"),
            format!("#include \"f.h\"\nint f({parameters}) {{ return 0; }}"),
        );
    }
    dir.run("run tests/ex01 --submissions class --include include -o run")
        .exits(1);
    dir.run("report run --feedback back").exits(1);
    let feedback = dir.read("back/ann/feedback.txt");
    assert!(
        feedback.contains("too many arguments") && !feedback.contains("31337"),
        "{feedback}"
    );

    dir.write(
        "other/Cy_1_assignsubmission_file/run",
        "#!/bin/sh\ncat my-own-test",
    );
    dir.write("other/Cy_1_assignsubmission_file/work.py", "print(input())");
    dir.run("run tests/ex01 --submissions other -o second")
        .exits(0);
}
