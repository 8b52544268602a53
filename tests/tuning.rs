//! The tuning loop: history, grids and races, on a problem whose answer is its own score.

mod common;

use std::fs;

use common::TestDir;
use serde_json::{Value, json};

impl TestDir {
    /// Case N's input is N + 1. An answer of 0 is wrong.
    fn with_problem(objective: &str, cases: u32) -> Self {
        let dir = Self::new();
        let checker = r#"checker = { command = "sh check.sh", protocol = "score-line" }"#;
        let problem = format!("name = 'points'\nobjective = '{objective}'\n{checker}\n");
        dir.write("points/problem.toml", problem);
        dir.write("points/check.sh", r#"read n < "$2"; echo "Score = $n""#);
        for case in 0..cases {
            dir.write(&format!("in/{case:04}.txt"), format!("{}\n", case + 1));
        }
        dir
    }

    /// A run whose solver answers `score`, a shell's expression in the input `n`.
    fn version(&self, name: &str, score: &str, flags: &str) -> common::Finished {
        self.write("solve.sh", format!("read n; echo $(({score}))"));
        let solver = format!("--solver '{name}=sh solve.sh'");
        self.run(&format!("run in --problem points {solver} {flags}"))
    }

    fn output(&self, command: &str) -> Value {
        serde_json::from_str(&self.run(command).exits(0).stdout).unwrap()
    }

    /// One key of each line of the history.
    fn history(&self, key: &str) -> Value {
        let lines = self.output("history --json");
        Value::from_iter(
            lines
                .as_array()
                .unwrap()
                .iter()
                .map(|line| line[key].clone()),
        )
    }
}

#[test]
fn versions_are_measured_against_the_best_ever_on_each_input() {
    let dir = TestDir::with_problem("min", 2);
    assert_eq!(dir.output("history --json"), json!([]));
    dir.version("first", "n * 10", "");
    dir.version("second", "n == 1 ? 5 : 80", "");
    dir.version("failing", "n == 1 ? 0 : 20", "");
    assert_eq!(dir.history("solver"), json!(["first", "second", "failing"]));
    assert_eq!(dir.history("relative_score"), json!([0.75, 0.625, 0.5]));
    assert_eq!(dir.history("mean_score"), json!([15.0, 42.5, null]));
    assert_eq!(dir.history("best"), json!([true, false, false]));

    // A merge is no version, a damaged run is named, and a deleted one is forgotten.
    let runs = dir.history("run");
    let [first, second] = [0, 1].map(|place| runs[place].as_str().unwrap());
    dir.run(&format!("report {first} {second}")).exits(0);
    dir.write("reports/torn/run.json", "{");
    fs::remove_dir_all(dir.path(second)).unwrap();
    assert_eq!(dir.history("relative_score"), json!([1.0, 0.5]));
    dir.run("history").exits(0).says("torn/run.json is damaged");
}

#[test]
fn a_run_of_few_cases_never_tops_one_of_many() {
    let dir = TestDir::with_problem("max", 8);
    dir.run("compare best").exits(2).says("not two runs");
    dir.version("weak", "n", "");
    dir.run("compare best").exits(2).says("names no run");
    dir.version("strong", "n * 3", "");
    dir.version("lucky", "n * 4", "--case 0003");
    dir.version("last", "n * 2", "");
    assert_eq!(dir.history("best"), json!([false, true, false, false]));
    let sides = |names: &str| {
        let figures = dir.output(&format!("compare {names} --json"));
        json!([figures["a"]["solver"], figures["b"]["solver"]])
    };
    assert_eq!(sides("best"), json!(["strong", "last"]));
    assert_eq!(sides("reports/latest best"), json!(["last", "strong"]));
    assert_eq!(
        sides("best:strong reports/latest"),
        json!(["strong", "last"])
    );
    dir.version("named", "n", "--out best");
    assert_eq!(sides("best reports/latest"), json!(["named", "last"]));
}

#[test]
fn scores_under_another_judge_set_no_record() {
    let dir = TestDir::with_problem("max", 2);
    dir.version("old", "1000", "");
    dir.write(
        "points/check.sh",
        r#"read n < "$2"; echo "Score = $((n / 100))""#,
    );
    dir.version("new", "500", "");
    dir.version("newer", "1000", "");
    assert_eq!(dir.history("relative_score"), json!([1.0, 0.5, 1.0]));
    assert_eq!(dir.history("judge_changed"), json!([false, true, false]));
    assert_eq!(dir.history("best"), json!([false, false, true]));
}

#[test]
fn the_page_of_the_history_shows_names_as_text() {
    let dir = TestDir::with_problem("max", 1);
    dir.version("<b>old", "1", "--out 'reports/a\"b#'");
    dir.version("new", "2", "");
    dir.run("history").exits(0).says("reports/history.html");
    let page = dir.read("reports/history.html");
    assert!(page.contains("&lt;b&gt;old") && !page.contains("<b>"));
    assert!(page.contains("href=\"a%22b%23"));
    assert!(page.contains("cy=\"50.00%\"") && page.contains("cy=\"0.00%\""));
}
