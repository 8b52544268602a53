//! CMS and task-maker tasks. Their programs are shell scripts, unless a grader must be linked.

use crate::common::{TestDir, column};

const STREAMS: &str = "time_limit: 1\nmemory_limit: 256\ninfile: ''\noutfile: ''\n";
const GEN: &str = "# The answer is the input.\n#ST: 20\n#STNAME: small\n#COPY: gen/one.txt\n2 # two\n\n\
                   # ST: 30\n#STNAME: large\n3\n4\n#ST: 50\n#STNAME: all\n#STDEP: small\n5\n";

fn script(dir: &TestDir, name: &str, body: &str) {
    dir.write(&format!("task/{name}"), format!("#!/bin/sh\n{body}\n"));
}

/// The inputs 1 to 5, from a generator.
fn generated(yaml: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write("task/task.yaml", yaml);
    dir.write("task/gen/GEN", GEN);
    dir.write("task/gen/one.txt", "1\n");
    script(&dir, "gen/generatore.sh", "echo $1");
    script(&dir, "sol/soluzione.sh", "cat");
    dir
}

/// The inputs 1 to 4 and their answers, as files.
fn stored(yaml: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write("task/task.yaml", yaml);
    for (number, kind) in (0..4).flat_map(|number| [(number, "input"), (number, "output")]) {
        dir.write(
            &format!("task/{kind}/{kind}{number}.txt"),
            format!("{}\n", number + 1),
        );
    }
    dir
}

/// What the solvers earn, in the order of their names.
fn points(dir: &TestDir, solvers: &str) -> String {
    let _ = std::fs::remove_dir_all(dir.path("run"));
    let run = dir.run(&format!("run task {solvers} -o run"));
    assert!(dir.path("run/leaderboard.csv").exists(), "{}", run.stderr);
    let mut rows = dir.rows("run/leaderboard.csv");
    rows.sort_by(|left, right| left["solver"].cmp(&right["solver"]));
    column(&rows, "points").join(" ")
}

#[test]
fn a_subtask_earns_its_worst_case_and_those_that_it_depends_on() {
    let dir = generated(STREAMS);
    assert_eq!(
        points(
            &dir,
            "-s a=cat -s 'b=sed /1/d' -s 'c=sed /4/d' -s 'd=sed /5/d'"
        ),
        "100 30 70 50"
    );
    assert_eq!(column(&dir.results("run"), "case")[0], "small/000");
    script(
        &dir,
        "check/checker",
        "[ $(cat $1) = $(cat $2) ] && cat $3; echo translate:partial >&2",
    );
    assert_eq!(
        points(
            &dir,
            "-s 'a=echo 1.0' -s 'b=sed s/[1245]/1/;s/3/0.5/' -s 'c=echo 0'"
        ),
        "100 85 0"
    );
    points(&dir, "-s 'echo 2'");
    assert_eq!(column(&dir.results("run"), "verdict"), ["JE"; 5]);
    dir.run("gen task --out made").exits(0);
    assert_eq!(dir.read("made/output/output4.txt"), "5\n");
    assert!(!dir.path("task/input").exists());
}

#[test]
fn stored_cases_are_scored_as_task_yaml_says() {
    let rules = [
        ("", "75"),
        ("n_input: 4\ntotal_value: 200", "150"),
        (
            "n_input: 4\nscore_type: Sum\nscore_type_parameters: 5",
            "15",
        ),
        (
            "n_input: 4\nscore_type: GroupMin\nscore_type_parameters: [[40, 1], [60, 3]]",
            "40",
        ),
        (
            "n_input: 4\nscore_type: GroupMin\nscore_type_parameters: [[30, '00[023]'], [70, '.*']]",
            "30",
        ),
    ];
    for (rule, earned) in rules {
        assert_eq!(
            points(&stored(&format!("{STREAMS}{rule}")), "-s 'sed /2/d'"),
            earned
        );
    }
}

#[test]
fn without_a_checker_spaces_are_forgiven_and_line_breaks_are_not() {
    let dir = stored(STREAMS);
    assert_eq!(
        points(&dir, r#"-s 'a=sed "s/.*/ & \n/"' -s 'b=sed s/^/\\\\n/'"#),
        "100 0"
    );
}

#[test]
fn solutions_use_named_files_by_default_and_answers_may_be_handed_in() {
    let dir = stored("time_limit: 1");
    assert_eq!(
        points(&dir, "-s 'a=cp input.txt output.txt' -s 'b=cat input.txt'"),
        "100 0"
    );
    dir.write("task/task.yaml", "output_only: True");
    dir.write("answers/ada/tests/001.out", "2\n");
    assert_eq!(points(&dir, "--answers answers"), "25");
    for name in ["output_001.txt", "output1.txt"] {
        dir.write(&format!("{name}s/{name}"), "2\n");
        assert_eq!(points(&dir, &format!("--answers {name}s")), "25");
    }
}

#[test]
fn a_grader_is_built_with_each_solution_in_its_language() {
    let dir = stored(&format!("{STREAMS}name: same"));
    let main = "#include <stdio.h>\n#include \"same.h\"\nint main(void) { printf(\"%c\\n\", same(getchar())); }";
    dir.write("task/sol/grader.c", main);
    dir.write("task/sol/same.h", "int same(int);");
    dir.write(
        "task/sol/grader.py",
        "from same import same\nprint(same(input()))",
    );
    dir.write(
        "class/a.c",
        "#include \"same.h\"\nint same(int digit) { return digit; }",
    );
    dir.write("class/b.py", "def same(digit):\n    return 1");
    assert_eq!(points(&dir, "--submissions class"), "100 25");

    dir.write("task/sol/plain.py", "def same(digit):\n    return digit");
    std::os::unix::fs::symlink("plain.py", dir.path("task/sol/solution.py")).unwrap();
    assert_eq!(
        points(&dir, "-s builtin --submissions task/sol"),
        "100 100 100"
    );
}

#[test]
fn a_manager_talks_to_each_process_through_named_pipes() {
    let dir = stored("time_limit: 1\nnum_processes: 2");
    let manager = "trap '' PIPE; exec 3>$2 4<$1 5>$4 6<$3; cat input.txt >&3; exec 3>&-; read a <&4; echo $a >&5; read b <&6\n\
                   [ \"$b\" = \"$(cat) 0 1\" ] && echo 1 || echo 0";
    script(&dir, "check/manager", manager);
    let solver = |name: &str, body: &str| {
        dir.write(&format!("class/{name}"), format!("#!/bin/sh\n{body}\n"))
    };
    solver(
        "a",
        "exec 3<$1 4>$2; echo noise; read x <&3; echo $x $3 >&4",
    );
    solver("b", "exit 1");
    solver("c", "exit 0");
    assert_eq!(points(&dir, "--submissions class"), "100 0 0");
    assert_eq!(
        column(&dir.results("run"), "verdict")[..3],
        ["AC", "RE", "WA"]
    );
    dir.write(
        "task/task.yaml",
        "time_limit: 1\nnum_processes: 2\nuser_io: std_io",
    );
    solver("a", "read x; echo $x $1");
    assert_eq!(points(&dir, "--submissions class"), "100 0 0");
}

#[test]
fn verify_holds_solutions_to_their_checks_and_inputs_to_their_subtask() {
    let dir = generated(STREAMS);
    script(
        &dir,
        "gen/valida.sh",
        "[ $2 = $((TM_SUBTASK + 1)) ] && [ $(cat $1) -le $(($2 * 2)) ]",
    );
    let checks = "# @check-accepted: large\n# @check-wrong-answer: sm* all\n";
    script(&dir, "sol/partly.sh", &format!("{checks}sed /1/d"));
    dir.run("verify task").exits(0);
    script(&dir, "sol/partly.sh", &format!("{checks}sed /[13]/d"));
    dir.run("verify task").exits(1).says("in large: WA");
    script(&dir, "sol/partly.sh", "# @check-accepted: lagre\ncat");
    dir.run("verify task")
        .exits(2)
        .says("`lagre` matches no subtask");
    dir.write("task/gen/GEN", GEN.replace("2 #", "3 #"));
    dir.run("verify task").exits(1).says("small/001: INVALID");
}

#[test]
fn what_cannot_be_graded_rightly_is_refused_by_name() {
    let refusals = [
        (
            "task.yaml",
            "time_limit: 1\nscore_type: GroupMul",
            "`GroupMul`",
        ),
        (
            "task.yaml",
            "time_limit: 1\nn_input: 7",
            "there are 5 cases",
        ),
        ("task.yaml", "memory_limit: 1", "no time_limit"),
        ("gen/GEN", "#ST: many\n1", "line 1: expected a number"),
        ("gen/GEN", "1\n#ST: 100\n2", "case 0 is in no subtask"),
        (
            "gen/GEN",
            "#ST: 100\n#STDEP: other\n1",
            "`other`, which is no subtask",
        ),
        ("gen/GEN", "#COPY: absent.txt", "absent.txt"),
        ("gen/cases.gen", "", "cases.gen"),
        ("check/controller", "#!/bin/sh", "interactive"),
    ];
    for (file, text, message) in refusals {
        let dir = generated(STREAMS);
        dir.write(&format!("task/{file}"), text);
        dir.run("run task -s cat").exits(2).says(message);
    }
}

#[test]
fn a_task_exports_with_the_same_points() {
    let dir = generated(STREAMS);
    script(&dir, "gen/valida.sh", "[ $(cat $1) -le $(($2 * 2)) ]");
    let exported = |format: &str, solver: &str| {
        let _ = std::fs::remove_dir_all(dir.path("run"));
        dir.run(&format!("export task --format {format} --out package"))
            .exits(0);
        dir.run(&format!("run package -s '{solver}' -o run"))
            .exits(1);
        dir.rows("run/leaderboard.csv")[0]["points"].clone()
    };
    assert_eq!(exported("kattis", "sed /4/d"), "70");
    script(&dir, "check/checker", "sed 's/^[2-9]$/1/' $3");
    assert_eq!(
        exported("kattis-2025-09", "sed s/3/0.5/;s/5$/0/;s/0.0/0.5/"),
        "35"
    );
}
