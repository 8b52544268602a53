//! Work that is a function of its inputs is done once, and never served stale.

use crate::common::{Finished, TestDir};

const CASES: usize = 40;

/// A problem whose tools note each call. Its generator adds a number that lies outside its folder.
fn problem() -> TestDir {
    let dir = TestDir::new();
    let note = |tool| format!("echo {tool} >> {}", dir.path("calls").display());
    dir.write(
        "p/gen.sh",
        format!(
            "{}; echo $(($1 + $(cat {})))",
            note("gen"),
            dir.path("offset").display()
        ),
    );
    dir.write("p/valid.sh", note("valid"));
    dir.write("p/solve.sh", format!("{}; cat", note("solve")));
    dir.write("p/problem.toml", "name = 'p'\nchecker = { protocol = 'tokens' }\ngenerator = { command = 'sh gen.sh {seed}' }\n\
         validator = { command = 'sh valid.sh' }\nreference = { command = 'sh solve.sh' }");
    dir.write("offset", "0");
    dir
}

fn run(dir: &TestDir, out: &str) -> Vec<String> {
    dir.write("calls", "");
    let mut command = dir.command(&format!(
        "run p --seeds 1-{CASES} -s cat --keep-outputs --out {out}"
    ));
    Finished::from(
        command
            .env("GRADEBENCH_CACHE", dir.path("cache"))
            .output()
            .unwrap(),
    )
    .exits(0);
    Vec::from_iter((1..=CASES).map(|seed| dir.read(&format!("{out}/outputs/cat/{seed:04}.out"))))
}

fn calls(dir: &TestDir) -> [usize; 3] {
    ["gen", "valid", "solve"].map(|tool| dir.read("calls").matches(tool).count())
}

#[test]
fn a_second_run_only_spot_checks_the_tools() {
    let dir = problem();
    let first = run(&dir, "first");
    // The generator also repeats its 1st, 2nd, 4th... call.
    assert_eq!(calls(&dir), [CASES + 6, CASES, CASES]);
    assert_eq!(run(&dir, "second"), first);
    assert_eq!(calls(&dir), [3 + 2, 3, 3]);
}

#[test]
fn a_change_outside_the_problem_or_a_damaged_entry_gives_no_stale_input() {
    let dir = problem();
    run(&dir, "first");
    dir.write("offset", "100");
    let expected = Vec::from_iter((1..=CASES).map(|seed| format!("{}\n", seed + 100)));
    assert_eq!(run(&dir, "second"), expected);
    for entry in std::fs::read_dir(dir.path("cache/outputs")).unwrap() {
        let path = entry.unwrap().path();
        std::fs::write(
            &path,
            [std::fs::read(&path).unwrap(), b"7".to_vec()].concat(),
        )
        .unwrap();
    }
    assert_eq!(run(&dir, "third"), expected);
}
