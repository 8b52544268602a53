//! `gen`, `solve`, `check`, `validate` and `tables` on single inputs.

use std::process::Stdio;

use crate::common::{TestDir, project_file};

const PROBLEMS: [&str; 3] = ["jigsaw", "stamps", "cube"];

fn sample(problem: &str) -> String {
    std::fs::read_to_string(project_file(&format!(
        "datasets/samples/{problem}/sample.in"
    )))
    .unwrap()
}

#[test]
fn what_is_generated_is_valid_and_what_is_solved_is_accepted() {
    let dir = TestDir::new();
    for problem in PROBLEMS {
        let input = dir.run(&format!("gen {problem} --seed 5")).exits(0).stdout;
        dir.write("in", &input);
        dir.run(&format!("validate {problem} in --strict")).exits(0);
        let answer = dir
            .pipe(&format!("solve {problem}"), &input)
            .exits(0)
            .stdout;
        dir.pipe(&format!("check {problem} in -"), answer)
            .exits(0)
            .says("AC, score");
    }
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let utf16 = |text: &str| {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let ways: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace(' ', "\t").replace('\n', " \n\n").into(),
        |text| text.trim_end().into(),
        utf16,
    ];
    let dir = TestDir::new();
    for problem in PROBLEMS {
        let clean = sample(problem);
        let answer = dir
            .pipe(&format!("solve {problem}"), &clean)
            .exits(0)
            .stdout;
        dir.write(&format!("{problem}/clean.in"), &clean);
        for (number, save) in ways.iter().enumerate() {
            let input = format!("{problem}/{number}.in");
            dir.write(&input, save(&clean));
            assert_eq!(
                dir.run(&format!("solve {problem} {input}")).exits(0).stdout,
                answer
            );
            dir.pipe(&format!("check {problem} {input} -"), save(&answer))
                .exits(0);
            dir.run(&format!("validate {problem} {input} --strict"))
                .exits(1)
                .says("exact layout");
        }
        dir.run(&format!(
            "run {problem}/ -p {problem} -s cat --keep-outputs -o {problem}-run"
        ));
        assert_eq!(dir.read(&format!("{problem}-run/outputs/cat/3.out")), clean);
        let rows = dir.results(&format!("{problem}-run"));
        assert!(
            rows.iter()
                .all(|row| row["input_hash"] == rows[0]["input_hash"])
        );
    }
}

#[test]
fn check_gives_verdict_score_and_reason_as_json() {
    let dir = TestDir::new();
    dir.write("in", sample("cube"));
    let printed = dir.pipe("check cube in - --json", "2 B B").exits(1).stdout;
    let json: serde_json::Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        (&json["verdict"], json["score"].as_f64()),
        (&"PARTIAL".into(), Some(20.0))
    );
    dir.pipe("check cube in -", "1 R'")
        .exits(1)
        .says("PE")
        .says("Ri");
}

#[test]
fn a_malformed_input_is_2_and_an_impossible_one_is_1() {
    let dir = TestDir::new();
    dir.write("malformed", "1\n2 1\n2 x 1 1\n");
    dir.write("impossible", "1\n2 2\n2 2 1 1\n1 1 1 1\n");
    dir.write("out", "");
    dir.run("solve stamps malformed")
        .exits(2)
        .says("malformed: line 3")
        .says("`x`");
    dir.run("check stamps malformed out")
        .exits(2)
        .says("INVALID");
    dir.run("validate stamps malformed").exits(1).says("line 3");
    assert_eq!(
        dir.run("solve stamps impossible")
            .exits(1)
            .says("press 2")
            .stdout,
        ""
    );
    dir.run("check stamps impossible out")
        .exits(1)
        .says("INVALID");
    dir.run("validate stamps impossible")
        .exits(1)
        .says("no solution");
    dir.run("validate stamps absent")
        .exits(2)
        .says("cannot read absent");
}

#[test]
fn a_huge_header_is_refused() {
    let dir = TestDir::new();
    dir.pipe("solve jigsaw", "4000000000 4000000000")
        .exits(2)
        .says("line 1");
    dir.pipe("solve stamps", "1 4000000000 0")
        .exits(2)
        .says("line 1");
}

#[test]
fn solve_takes_each_problems_own_flags() {
    let dir = TestDir::new();
    assert_eq!(
        dir.pipe("solve jigsaw --count", sample("jigsaw"))
            .exits(0)
            .stdout,
        "2\n"
    );
    dir.write("in", sample("stamps"));
    let answer = dir.run("solve stamps in --method 2sat").exits(0).stdout;
    dir.pipe("check stamps in -", answer).exits(0);
    dir.run("solve stamps in --effort 5")
        .exits(2)
        .says("--effort is for cube");
}

#[test]
fn the_hard_band_draws_a_warning_and_a_time_limit_ends_the_search() {
    let dir = TestDir::new();
    dir.run("gen jigsaw letters=11")
        .exits(0)
        .says("more than a second");
    let board = dir
        .run("gen jigsaw letters=9")
        .exits(0)
        .says("hard band")
        .stdout;
    dir.pipe("solve jigsaw --time-limit 50ms", board)
        .exits(1)
        .says("time allowed");
    assert_eq!(dir.run("gen jigsaw").exits(0).stderr, "");
}

#[test]
fn a_short_period_takes_a_jigsaw_out_of_the_hard_band() {
    let dir = TestDir::new();
    assert_eq!(dir.run("gen jigsaw letters=9 period=2").exits(0).stderr, "");
    dir.run("gen jigsaw letters=9 period=8")
        .exits(0)
        .says("no known solver");
}

#[test]
fn hard_jigsaws_in_plain_files_are_named() {
    let dir = TestDir::new();
    for (name, letters) in [("easy", 20), ("edge", 11), ("hopeless", 9)] {
        let board = dir.run(&format!("gen jigsaw letters={letters}")).stdout;
        dir.write(&format!("boards/{name}.in"), board);
    }
    dir.run("run boards --problem jigsaw --time-limit 20ms")
        .says("more than a second: edge\n")
        .says("in reasonable time: hopeless\n");
}

#[test]
fn mistakes_in_parameters_are_named() {
    let dir = TestDir::new();
    dir.run("gen jigsaw row=3")
        .exits(2)
        .says("unknown parameter `row`")
        .says("rows");
    dir.run("gen jigsaw rows=65").exits(2).says("from 1 to 64");
    dir.run("gen jigsaw rows").exits(2).says("KEY=VALUE");
    dir.run("gen jigsav").exits(2).says("jigsaw, stamps, cube");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = TestDir::new()
        .command("gen stamps n=400")
        .current_dir("/")
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let ended = crate::common::Finished::from(child.wait_with_output().unwrap());
    assert_eq!(ended.exits(0).stderr, "");
}

#[test]
fn a_full_disk_is_an_error() {
    let dir = TestDir::new();
    let full = Stdio::from(std::fs::File::create("/dev/full").unwrap());
    let output = dir.command("gen cube").stdout(full).output().unwrap();
    crate::common::Finished::from(output)
        .exits(2)
        .says("No space left");
}

#[test]
fn tables_are_listed_and_an_empty_cache_says_so() {
    let dir = TestDir::new();
    dir.pipe("solve cube --effort 0", sample("cube")).exits(0);
    dir.run("tables").exits(0).says("cube-tables");
    let output = dir
        .command("tables remove")
        .env("GRADEBENCH_CACHE", dir.path("none"))
        .output();
    crate::common::Finished::from(output.unwrap())
        .exits(0)
        .says("no tables");
}

#[test]
fn every_command_has_examples_and_completions() {
    let dir = TestDir::new();
    let help = dir.run("--help").exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = listed.take_while(|line| !line.is_empty()).map(|line| {
        let (command, _summary) = line.trim().split_once(' ').expect(line);
        command
    });
    let completions = dir.run("completions bash").exits(0).stdout;
    let mut seen = 0;
    for command in commands.filter(|&command| command != "help") {
        dir.run(&format!("{command} --help"))
            .exits(0)
            .says(&format!("gradebench {command}"))
            .says("Example");
        assert!(completions.contains(command));
        seen += 1;
    }
    assert!(seen >= 9);
}
