//! A program that reads line by line, exactly as a contest's statement says, works here.

use std::fs;

use assert_cmd::Command;
use gradebench_generators::cube::CubeGenerator;
use gradebench_generators::jigsaw::JigsawGenerator;
use gradebench_generators::stamps::StampsGenerator;
use gradebench_generators::{Generator, Params};

/// `given` takes a line of the input, and `answer` passes on a line of the planted answer.
/// Each fails unless the whole line matches.
const READER: &str = r#"
import re, sys
planted = open(sys.argv[1], newline="")
def given(pattern):
    return re.fullmatch(pattern + "\n", sys.stdin.buffer.readline().decode()).groups()
def answer(pattern):
    line = planted.readline()
    sys.stdout.write(line)
    return re.fullmatch(pattern + "\n", line).groups()
"#;

/// Grades the program `statement` on a generated input, and on `retyped`'s copy of it.
fn reads_as<G: Generator>(
    problem: &str,
    params: &[(&str, &str)],
    retyped: impl Fn(&str) -> String,
    statement: &str,
) {
    let params: Params = params
        .iter()
        .map(|&(name, value)| (name.into(), value.into()))
        .collect();
    let generator = G::new(&params).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let gradebench = |args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gradebench"));
        command.current_dir(&folder).args(args).assert()
    };

    let input = generator.generate(1);
    let program =
        format!("{READER}{statement}\nassert not sys.stdin.buffer.read() and not planted.read()\n");
    fs::create_dir(path("cases")).unwrap();
    fs::write(path("cases/clean.in"), &input).unwrap();
    fs::write(path("cases/retyped.in"), retyped(&input)).unwrap();
    fs::write(path("planted"), generator.planted_answer(1).unwrap()).unwrap();
    fs::write(path("reader.py"), program).unwrap();

    let sample = format!(
        "{}/datasets/samples/{problem}/sample.in",
        env!("CARGO_MANIFEST_DIR")
    );
    gradebench(&["validate", problem, "--strict", &sample, "cases/clean.in"]).success();
    gradebench(&["validate", problem, "--strict", "cases/retyped.in"]).failure();

    let solver = format!("python3 {:?} {:?}", path("reader.py"), path("planted"));
    let args = [
        "run",
        "cases",
        "--problem",
        problem,
        "--solver",
        &solver,
        "--time-limit",
        "30s",
        "--out",
        "run",
    ];
    gradebench(&args).success();
    let rows = csv::Reader::from_path(path("run/results.csv"))
        .unwrap()
        .into_deserialize();
    let verdicts: Vec<String> = rows
        .map(|row: csv::Result<Params>| row.unwrap()["verdict"].clone())
        .collect();
    assert_eq!(verdicts, ["AC", "AC"]);
}

fn on_one_line(input: &str) -> String {
    input.replace('\n', " ")
}

#[test]
fn a_cube_is_twelve_lines_and_its_answer_two() {
    let sixty_lines = |input: &str| {
        let spread = input.lines().map(|line| match line.len() {
            9 => line.chars().flat_map(|colour| [colour, '\n']).collect(),
            _ => format!("{line}\n"),
        });
        spread.collect()
    };
    let statement = r#"
for name, centre in zip(["UP", "FRONT", "LEFT", "RIGHT", "BACK", "DOWN"], "YOGBRW"):
    given(name)
    given("[YOGBRW]{4}" + centre + "[YOGBRW]{4}")
(count,) = answer(r"(\d+)")
answer(" ".join(["[RLBDFU]i?"] * int(count)))
"#;
    reads_as::<CubeGenerator>("cube", &[("scramble", "9")], sixty_lines, statement);
}

#[test]
fn a_jigsaw_is_its_size_and_a_line_for_each_piece() {
    let statement = r#"
rows, cols = map(int, given(r"(\d+) (\d+)"))
for _ in range(rows * cols):
    given(r"\d+( [a-z0]){4}")
    answer(r"\d+( [a-z0]){4}")
"#;
    reads_as::<JigsawGenerator>("jigsaw", &[("rows", "3")], on_one_line, statement);
}

#[test]
fn stamps_are_a_count_then_a_line_for_each_board_and_press() {
    let statement = r#"
for _ in range(int(given(r"(\d+)")[0])):
    side, pressed = map(int, given(r"(\d+) (\d+)"))
    for press in range(side * side):
        (given if press < pressed else answer)(r"\d+ \d+ \d+ \d+")
"#;
    reads_as::<StampsGenerator>(
        "stamps",
        &[("n", "11"), ("boards", "3")],
        on_one_line,
        statement,
    );
}
