//! Tests mean what they say: their bytes, their attachments, and the files that their rows rest on.

use std::fs;

use crate::common::{TestDir, column};

fn dir_with(files: &[(&str, &str)]) -> TestDir {
    let dir = TestDir::new();
    files.iter().for_each(|(name, text)| dir.write(name, text));
    dir
}

/// The verdicts and the first message of a run of `arguments`.
fn judged(dir: &TestDir, arguments: &str) -> (String, String) {
    let _ = fs::remove_dir_all(dir.path("run"));
    let ended = dir.run(&format!("run {arguments} --out run"));
    assert!(matches!(ended.code, Some(0 | 1)), "{}", ended.stderr);
    let rows = dir.results("run");
    (
        column(&rows, "verdict").join(" "),
        rows[0]["message"].clone(),
    )
}

const TOKENS: &str = "name = 'p'\nchecker = { protocol = 'tokens' }\n";

#[test]
fn letter_case_counts_unless_a_flag_or_a_format_says_otherwise() {
    let dir = dir_with(&[
        ("t/1.in", "hello\n"),
        ("t/1.out", "HELLO\n"),
        ("p/problem.toml", TOKENS),
    ]);
    let message = "line 1: expected `HELLO`, found `hello`; only letter case differs";
    for dataset in ["t", "t -p p"] {
        assert_eq!(
            judged(&dir, &format!("{dataset} -s cat")),
            ("WA".into(), message.into())
        );
        let _ = fs::remove_dir_all(dir.path("package"));
        dir.run(&format!("export {dataset} --out package")).exits(0);
        assert_eq!(judged(&dir, "package -s cat").0, "WA");
    }
    dir.write(
        "p/problem.toml",
        TOKENS.replace(" }", ", flags = 'ignore_case' }"),
    );
    assert_eq!(judged(&dir, "t -p p -s cat").0, "AC");
    dir.run("export t -p p --out package").exits(0);
    assert_eq!(judged(&dir, "package -s cat").0, "AC");
}

#[test]
fn an_input_reaches_the_solver_as_it_is() {
    let inputs = [
        ("abc", 3),
        ("a\r\nb\r\n", 4),
        ("a\r\nb\n", 5),
        ("\u{feff}a", 1),
    ];
    let dir = TestDir::new();
    for (number, (input, bytes)) in inputs.into_iter().enumerate() {
        dir.write(&format!("t/{number}.in"), input);
        dir.write(&format!("t/{number}.out"), bytes.to_string());
    }
    assert_eq!(judged(&dir, "t -s 'wc -c'").0, "AC AC AC AC");
}

#[test]
fn tools_whose_tester_is_not_used_are_refused() {
    let checker = "name = 'p'\nobjective = 'max'\nchecker = { command = 'sh PROGRAM', protocol = 'score-line' }";
    let dir = dir_with(&[("t/1.in", ""), ("tools/src/bin/tester.rs", "")]);
    for name in ["tools/vis", "tools/tester"] {
        dir.write(name, "echo Score = 5");
    }
    for (folder, program, code) in [
        ("tools", "vis", 2),
        ("p", "../tools/vis", 2),
        ("tools", "tester", 0),
    ] {
        dir.write(
            &format!("{folder}/problem.toml"),
            checker.replace("PROGRAM", program),
        );
        let ended = dir.run(&format!("run t -p {folder} -s cat")).exits(code);
        assert_eq!(ended.stderr.contains("secrets"), code == 2);
    }
}

#[test]
fn a_row_rests_on_a_problems_data_and_not_on_what_else_lies_there() {
    let dir = dir_with(&[
        ("t/1.in", "1\n"),
        ("p/check.sh", "# expected/ and .rules\necho Score = 1"),
        ("lib/helper.sh", "# . more.sh"),
        ("lib/more.sh", ""),
        ("table.bin", ""),
    ]);
    let outside = dir.path("table.bin");
    let command = format!("sh check.sh ../lib/helper.sh --table={}", outside.display());
    dir.write(
        "p/problem.toml",
        format!("name = 'p'\nobjective = 'max'\nchecker = {{ command = '{command}', protocol = 'score-line' }}"),
    );
    let judge = || {
        judged(&dir, "t -p p -s cat");
        dir.json("run/run.json")["problems"][0]["judge"].clone()
    };
    let mut before = judge();
    let others = "p/README.md p/main.cpp p/solvers/a.py p/in/0000.txt p/tests/a.txt p/2.in p/2.ans \
                  p/mine/run.json p/mine/results.csv p/set/manifest.csv p/out.txt lib/unused.sh";
    others.split(' ').for_each(|name| dir.write(name, "x"));
    dir.write("p/cases.toml", "[[group]]");
    assert_eq!(judge(), before);
    for name in [
        "p/weights.txt",
        "p/a/b.json",
        "p/expected/1.ans",
        "p/.rules",
        "table.bin",
        "lib/more.sh",
    ] {
        dir.write(name, "x");
        assert_ne!(std::mem::replace(&mut before, judge()), before, "{name}");
    }
}

#[test]
fn a_changed_data_file_makes_the_inputs_and_the_build_again() {
    let problem =
        "build = 'sh -c \"cat *.dat > made.lock\"'\ngenerator = { command = 'cat made.lock' }";
    let dir = dir_with(&[("p/problem.toml", &format!("{TOKENS}{problem}"))]);
    for text in ["1\n", "2\n"] {
        dir.write("p/size.dat", text);
        assert_eq!(dir.run("gen p").exits(0).stdout, text);
    }
}

#[test]
fn arguments_and_files_reach_the_solver_through_gen_and_count_in_a_row() {
    let dir = dir_with(&[
        ("t/1.in", "in\n"),
        ("t/1.args", "- 'a b.txt'\r\n"),
        ("t/1.files/a b.txt", "file\n"),
        ("t/1.out", "in file\n"),
        ("t/2.args", "d/x"),
        ("t/2.files/d/x", "alone\n"),
        ("t/2.out", "alone\n"),
        ("p/problem.toml", TOKENS),
        (
            "s.toml",
            "[[group]]\nname = 'g'\nproblem = 'p'\nfiles = ['t/1*']",
        ),
    ]);
    let ended = dir.run("run t -s cat --out first").exits(0);
    assert!(!ended.stderr.contains("warning"), "{}", ended.stderr);
    dir.run("gen t -p p --out set").exits(0);
    for (dataset, verdicts) in [("set", "AC AC"), ("s.toml", "AC"), ("t/1.in", "AC")] {
        assert_eq!(judged(&dir, &format!("{dataset} -s cat")).0, verdicts);
    }
    for (name, text) in [("t/1.args", "-"), ("t/2.files/d/x", "other")] {
        judged(&dir, "t -s cat");
        dir.write(name, text);
        dir.run("run t -s cat --out run --resume")
            .exits(2)
            .says("has changed");
    }
    dir.write("t/1.args", "'open");
    dir.run("run t -s cat").exits(2).says("1.args");
}

#[test]
fn named_files_stand_for_the_streams_and_lead_nowhere_else() {
    let keys = "input_file = 'a.in'\noutput_file = 'a.out'\noutput_limit = '1KiB'\n\
                reference = { command = 'cp a.in a.out' }";
    let dir = dir_with(&[
        ("t/1.in", "7\n"),
        ("p/problem.toml", &format!("{TOKENS}{keys}")),
    ]);
    let link = format!("ln -s {} a.out", dir.path("t/1.in").display());
    let scripts = [
        "cp a.in a.out; echo noise",
        "cat a.in",
        &link,
        "mkfifo a.out",
        "seq 9999 > a.out",
        "cat > a.out",
    ];
    for (number, script) in scripts.iter().enumerate() {
        dir.write(
            &format!("class/{number}.sh"),
            format!("#!/bin/sh\n{script}\n"),
        );
    }
    assert_eq!(
        judged(&dir, "t -p p --submissions class").0,
        "AC WA WA WA OLE WA"
    );
    assert!(dir.results("run")[1]["message"].contains("nothing to the file a.out"));
    dir.write("p/problem.toml", format!("{TOKENS}output_file = '../a'"));
    dir.run("run t -p p -s cat")
        .exits(2)
        .says("without a folder");
}

#[test]
fn a_refresh_that_fails_leaves_the_old_dataset_and_one_cut_short_is_refused() {
    let programs =
        "generator = { command = 'sh gen.sh {seed}' }\nreference = { command = 'wc -l' }";
    let dir = dir_with(&[
        ("p/problem.toml", &format!("{TOKENS}{programs}")),
        (
            "s.toml",
            "[[group]]\nname = 'g'\nproblem = 'p'\nseeds = [1, 2, 3]",
        ),
    ]);
    for (command, case) in [
        ("gen s.toml --with-answers", "g-seed0001"),
        ("export s.toml", "data/secret/1-g/g-seed0001"),
    ] {
        let _ = fs::remove_dir_all(dir.path("set"));
        let write = |script| {
            dir.write("p/gen.sh", script);
            dir.run(&format!("{command} --out set"))
        };
        let files = || ["in", "ans"].map(|it| dir.read(&format!("set/{case}.{it}")));
        write("echo $1").exits(0);
        write("seq 2; [ $1 != 3 ]").exits(2);
        assert_eq!(files(), ["1\n", "1\n"]);

        dir.write("set/.gradebench-unfinished", "{}");
        dir.run("run set -s 'wc -l'").exits(2).says("half-written");
        write("seq 2").exits(0);
        assert_eq!(files(), ["1\n2\n", "2\n"]);
        dir.run("run set -s 'wc -l'").exits(0);
    }
}

#[test]
fn a_hand_written_answer_is_held_to_the_reference_solver() {
    let dir = dir_with(&[
        (
            "p/problem.toml",
            &format!("{TOKENS}reference = {{ command = 'cat' }}"),
        ),
        ("t/1.in", "1\n"),
        ("t/1.ans", "2\n"),
    ]);
    for command in ["gen", "export"] {
        dir.run(&format!("{command} t -p p --out set"))
            .exits(2)
            .says("the reference solver's differ");
    }
}

#[test]
fn parameters_move_together_and_by_a_factor() {
    let spec = |params| format!("[[group]]\nname = 'g'\nproblem = 'jigsaw'\nparams = {params}");
    let dir = TestDir::new();
    dir.write(
        "s.toml",
        spec("[{ rows = 3, cols = 3 }, { rows = 1, cols = { from = 2, to = 9, times = 2 } }]"),
    );
    dir.run("gen s.toml --out set").exits(0);
    let rows = dir.rows("set/manifest.csv");
    assert_eq!(column(&rows, "param_rows"), ["3", "1", "1", "1"]);
    assert_eq!(column(&rows, "param_cols"), ["3", "2", "4", "8"]);
    for bad in [
        "[]",
        "{ rows = { from = 0, to = 9, times = 2 } }",
        "{ rows = { from = 1, to = 9, times = 1 } }",
        "[{ row = 1 }]",
    ] {
        dir.write("s.toml", spec(bad));
        dir.run("gen s.toml --out set").exits(2).says("line 4");
    }
}

#[test]
fn each_way_to_compare_is_a_flag_and_a_protocol_and_is_exported() {
    let dir = dir_with(&[("t/1.in", ""), ("t/1.out", "x 1\n2.5\n")]);
    let outputs = [
        "x 1\\n2.5\\n",
        "x 1 \\n2.5",
        "x\\n1 2.5",
        "Say: 1, 2.50",
        "x 1\\n2.6\\n",
    ];
    for (number, output) in outputs.iter().enumerate() {
        dir.write(
            &format!("class/{number}.sh"),
            format!("#!/bin/sh\nprintf '{output}'\n"),
        );
    }
    for (accepted, compare) in (1..).zip(["exact", "lines", "tokens", "numbers"]) {
        let verdicts = [vec!["AC"; accepted], vec!["WA"; 5 - accepted]]
            .concat()
            .join(" ");
        dir.write("p/problem.toml", TOKENS.replace("tokens", compare));
        dir.run(&format!("export t --compare {compare} --out package"))
            .exits(0);
        for dataset in [&format!("t --compare {compare}"), "t -p p", "package"] {
            assert_eq!(
                judged(&dir, &format!("{dataset} --submissions class")).0,
                verdicts,
                "{compare}: {dataset}"
            );
        }
    }
    dir.run("run t -p p -s cat --compare lines")
        .exits(2)
        .says("--compare is for tests that have no problem");
}

#[test]
fn the_summary_names_the_flag_that_much_of_a_class_needs() {
    let dir = dir_with(&[("t/1.in", "a\n"), ("t/1.out", "A\n")]);
    let run = "run t -s x=cat -s y=cat -s 'z=echo A'";
    dir.run(run)
        .exits(1)
        .says("2 of 3 solvers fail a case in which only letter case differs; --ignore-case");
    dir.run(&format!("{run} --ignore-case")).exits(0);
    let files = "run t --ignore-case --input-file i --output-file o -s 'cp i o'";
    dir.run(files).exits(0);
}

#[test]
fn a_contest_runs_in_its_order_and_a_broken_package_hides_no_other() {
    let dir = TestDir::new();
    for name in ["a", "b", "c"] {
        let files = [
            ("problem.yaml", ""),
            (".timelimit", "5"),
            ("data/secret/1.in", "1"),
            ("data/secret/1.ans", "1"),
        ];
        files
            .iter()
            .for_each(|(file, text)| dir.write(&format!("set/{name}/{file}"), text));
    }
    let problems = |code| {
        let _ = fs::remove_dir_all(dir.path("run"));
        let ended = dir.run("run set -s cat --out run").exits(code);
        (column(&dir.results("run"), "problem").concat(), ended)
    };
    assert_eq!(problems(0).0, "abc");
    for (file, text, order) in [
        ("contest.yaml", "tasks: [c, b]", "cba"),
        (
            "contest.xml",
            "<contest><problems><problem url='x/b'/></problems></contest>",
            "bac",
        ),
        ("problems.yaml", "- id: c\n  label: A\n- id: a\n", "cab"),
    ] {
        dir.write(&format!("set/{file}"), text);
        assert_eq!(problems(0).0, order);
    }
    fs::remove_file(dir.path("set/a/problem.yaml")).unwrap();
    let (order, ended) = problems(2);
    assert_eq!(order, "cb");
    ended.says("a is not graded");
}
