//! `--regrade` leaves no stale row, and loses none.

use crate::common::{Finished, TestDir, can_confine, column};

const RUN: &str = "run tests --submissions class --out run";
const ECHO: &str = "#!/bin/sh\ncat\n";

/// Three cases, which `ann` gets wrong and `bo` right.
fn class() -> TestDir {
    let dir = TestDir::new();
    for name in (1..=3).flat_map(|case| ["in", "ans"].map(|end| format!("{case}.{end}"))) {
        dir.write(&format!("tests/{name}"), format!("{}\n", &name[..1]));
    }
    dir.write("class/ann.sh", "#!/bin/sh\necho 0\n");
    dir.write("class/bo.sh", ECHO);
    dir
}

fn verdicts(dir: &TestDir) -> String {
    column(&dir.rows("run/results.csv"), "verdict").join(" ")
}

#[test]
fn only_one_student_is_graded_again_and_the_others_stay_as_they_were() {
    let dir = class();
    dir.run(RUN).exits(1);
    let before = dir.rows("run/results.csv");
    dir.write("class/ann.sh", ECHO);
    dir.write("class/late.sh", ECHO);
    std::fs::remove_file(dir.path("class/bo.sh")).unwrap();
    dir.run(&format!("{RUN} --regrade --only ann"))
        .exits(0)
        .says("ann: 0 -> 3");
    let after = dir.rows("run/results.csv");
    assert_eq!(column(&after, "solver"), ["ann", "bo"].repeat(3));
    assert!((1..6).step_by(2).all(|row| after[row] == before[row]));
}

#[test]
fn only_one_case_is_graded_again_and_the_stale_rest_is_named() {
    let dir = class();
    dir.run(RUN).exits(1);
    dir.write("class/ann.sh", ECHO);
    dir.run(&format!("{RUN} --regrade --case 2"))
        .exits(1)
        .says("2 results outside --only and --case");
    assert_eq!(verdicts(&dir), "WA AC AC AC WA AC");
    dir.run(&format!("{RUN} --resume"))
        .exits(2)
        .says("its solver");
    dir.run(&format!("{RUN} --regrade")).exits(0);
}

#[test]
fn a_narrowed_regrade_drops_no_case_and_widens_no_run() {
    let dir = class();
    dir.run(&format!("{RUN} --case 1")).exits(1);
    dir.run(&format!("{RUN} --regrade --case 3")).exits(1);
    assert_eq!(
        column(&dir.rows("run/results.csv"), "case"),
        ["1", "1", "3", "3"]
    );
    assert_eq!(dir.json("run/run.json")["complete"], true);

    dir.run(&format!("{RUN} --regrade")).exits(1);
    std::fs::remove_file(dir.path("tests/2.in")).unwrap();
    dir.run(&format!("{RUN} --regrade --case 1"))
        .exits(2)
        .says("case `2` is gone");
    assert_eq!(dir.rows("run/results.csv").len(), 6);
}

#[test]
fn a_command_is_graded_again_since_what_it_reads_is_unknown() {
    let dir = class();
    dir.write("s.sh", format!("cat {}", dir.path("hidden").display()));
    for (value, expected) in [(1, "AC WA WA"), (3, "WA WA AC")] {
        dir.write("hidden", value.to_string());
        dir.run("run tests -s 'sh s.sh' --out run --regrade")
            .exits(1);
        assert_eq!(verdicts(&dir), expected);
    }
}

#[test]
fn each_warning_is_printed_once() {
    let dir = class();
    dir.write("class/notes.xyz", "");
    let said = dir.run(RUN).exits(1);
    assert_eq!((said.stdout + &said.stderr).matches("notes.xyz").count(), 1);
    assert!(dir.read("run/run.json").contains("notes.xyz"));
}

#[test]
fn a_change_among_the_installed_libraries_leaves_no_stale_row() {
    if !can_confine() {
        return;
    }
    let dir = class();
    dir.write("class/ann.sh", "#!/bin/sh\ncat \"$NODE_PATH/data.json\"\n");
    let regrade = |words| {
        let mut command = dir.command(&format!("{RUN} --regrade"));
        let ended = command.env("NODE_PATH", dir.path("modules")).output();
        Finished::from(ended.unwrap()).exits(1).says(words);
        verdicts(&dir)
    };
    dir.write("modules/data.json", "1");
    assert_eq!(regrade("0 of 6"), "AC AC WA AC WA AC");
    regrade("6 of 6 results stand");
    dir.write("modules/data.json", "3");
    assert_eq!(regrade("data.json has changed"), "WA AC WA AC AC AC");
    regrade("6 of 6 results stand");
}

#[test]
fn a_courses_folder_on_the_python_path_gives_its_modules_and_nothing_else() {
    if !can_confine() {
        return;
    }
    let dir = class();
    dir.write("course.py", "def same(text): return text");
    dir.write("last-year/1.ans", "1");
    dir.write(
        "class/ann.sh",
        "#!/bin/sh\ncat \"$PYTHONPATH/last-year/1.ans\"\n",
    );
    dir.write("class/cy.py", "import course\nprint(course.same(input()))");
    dir.write(
        "class/di.sh",
        "#!/bin/sh\necho cat > /var/tmp/s; cp /var/tmp/s s; chmod +x s; ./s",
    );
    let mut command = dir.command(&format!("{RUN} --case 1"));
    Finished::from(command.env("PYTHONPATH", dir.path("")).output().unwrap()).exits(1);
    assert_eq!(verdicts(&dir), "RE AC AC AC");
}

#[test]
fn a_folder_with_one_program_is_its_author_and_stays_one_row_in_a_merge() {
    let dir = class();
    for (problem, input) in [("sum", "1"), ("neg", "2")] {
        dir.write(&format!("{problem}/{input}.in"), input);
        dir.write(&format!("{problem}/{input}.ans"), input);
        dir.write(&format!("for-{problem}/ann/{problem}.sh"), ECHO);
        dir.write(&format!("for-{problem}/bo/{problem}.sh"), ECHO);
        dir.run(&format!(
            "run {problem} --submissions for-{problem} --out run-{problem}"
        ))
        .exits(0);
    }
    dir.run("report run-sum run-neg --out both").exits(0);
    let grades = dir.rows("both/grades.csv");
    assert_eq!(
        [column(&grades, "solver"), column(&grades, "points")],
        [["ann", "bo"], ["2", "2"]]
    );
}
