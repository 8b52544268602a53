//! `gradebench compare`, on handed-in answers whose scores the tests choose.

use crate::common::TestDir;
use serde_json::{Value, json};

const BEFORE: [u32; 8] = [100, 120, 90, 200, 150, 80, 60, 170];

impl TestDir {
    /// A problem whose answer is its own score, and cases for it. 0 is wrong, and 999
    /// breaks the checker.
    fn with_scored_problem(objective: &str) -> Self {
        let dir = Self::new();
        dir.problem("points", objective);
        dir.cases("cases", 0..8);
        dir
    }

    fn problem(&self, name: &str, objective: &str) {
        let checker = r#"checker = { command = "sh check.sh", protocol = "score-line" }"#;
        let text = format!("name = '{name}'\nobjective = '{objective}'\n{checker}");
        self.write(&format!("{name}/problem.toml"), text);
        let script = r#"read score < "$2"; [ "$score" = 999 ] && kill $$; echo "Score = $score""#;
        self.write(&format!("{name}/check.sh"), script);
    }

    fn cases(&self, folder: &str, inputs: impl IntoIterator<Item = u32>) {
        for (case, input) in inputs.into_iter().enumerate() {
            self.write(&format!("{folder}/c{case}.in"), format!("{input}\n"));
        }
    }

    fn answers(&self, folder: &str, scores: &[u32]) {
        for (case, score) in scores.iter().enumerate() {
            self.write(&format!("{folder}/c{case}.out"), format!("{score}\n"));
        }
    }

    fn grade(&self, run: &str, dataset: &str, solvers: &[(&str, &[u32])]) {
        for (solver, scores) in solvers {
            self.answers(&format!("{run}-answers/{solver}"), scores);
        }
        let command = format!("run {dataset} --problem points --answers {run}-answers --out {run}");
        self.run(&command).says("the reports are in");
    }

    /// The figures, after checking that the exit code follows them.
    fn compare(&self, sides: &str) -> Value {
        let ended = self.run(&format!("compare {sides} --json --fail-on-regression"));
        let figures: Value = serde_json::from_str(&ended.stdout).expect(&ended.stderr);
        ended.exits((figures["regression"] == true).into());
        figures
    }
}

fn duel(objective: &str, after: &[u32]) -> (TestDir, Value) {
    let dir = TestDir::with_scored_problem(objective);
    dir.grade("run", "cases", &[("a", &BEFORE), ("b", after)]);
    let figures = dir.compare("run:a run:b");
    (dir, figures)
}

#[track_caller]
fn has(figures: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&figures[key], value, "{key} in {figures:#}");
    }
}

#[test]
fn the_figures_are_those_of_scipy() {
    let (dir, figures) = duel("max", &[104, 119, 99, 230, 151, 88, 60, 181]);
    let counts = json!({"pairs": 8, "wins": 6, "ties": 1, "losses": 1, "mean_difference": 7.75});
    has(&figures, counts);
    has(
        &figures,
        json!({"significant": false, "regression": false, "cpu": null}),
    );
    let found = [
        &figures["interval"][0],
        &figures["interval"][1],
        &figures["p_value"],
    ];
    let scipy = [-0.6310836787947931, 16.131083678794795, 0.06500697518049832];
    for (found, expected) in found.into_iter().zip(scipy) {
        assert!((found.as_f64().unwrap() - expected).abs() < 1e-7, "{found}");
    }
    dir.run("compare run")
        .exits(0)
        .says("+7.75 (95% interval -0.631 to +16.1)")
        .says("could be chance");
}

#[test]
fn better_and_worse_follow_the_objective() {
    let higher = [110, 131, 99, 212, 160, 88, 71, 181];
    for (objective, wins, word) in [("max", 8, "better"), ("min", 0, "worse")] {
        let (dir, figures) = duel(objective, &higher);
        has(
            &figures,
            json!({"wins": wins, "losses": 8 - wins, "regression": wins == 0}),
        );
        has(
            &figures,
            json!({"mean_difference": 10.25, "significant": true}),
        );
        has(
            &dir.compare("run:b run:a"),
            json!({"regression": wins == 8}),
        );
        dir.run("compare run")
            .exits(0)
            .says(&format!("B is {word} than A"));
    }
}

#[test]
fn a_new_failure_is_a_loss_and_a_regression_whatever_else_was_gained() {
    let (dir, figures) = duel("min", &[10, 12, 9, 0, 15, 8, 6, 171]);
    has(
        &figures,
        json!({"pairs": 8, "losses": 2, "newly_failed": 1, "regression": true}),
    );
    has(
        &figures,
        json!({"measure": "relative_score", "higher_is_better": true}),
    );
    has(&figures["score"], json!({"pairs": 7}));
    has(
        &figures["fell_most"][0],
        json!({"case": "c3", "b": {"verdict": "WA", "score": null}}),
    );
    has(&figures["fell_most"][1], json!({"case": "c7"}));
    dir.run("compare run")
        .says("but B fails 1 more case than A.");
}

#[test]
fn breaking_the_checker_never_pays() {
    for objective in ["max", "min"] {
        let (dir, figures) = duel(objective, &[999, 120, 90, 200, 150, 80, 60, 170]);
        let expected = json!({"pairs": 8, "losses": 1, "judge_errors": 1, "regression": true});
        has(&figures, expected);
        dir.run("compare run").says("provisional");
        dir.grade("both", "cases", &[("a", &[999, 1]), ("b", &[999, 1])]);
        has(&dir.compare("both")["unpaired"], json!({"not_judged": 1}));
    }
}

#[test]
fn a_changed_judge_is_named() {
    let dir = TestDir::with_scored_problem("max");
    dir.grade("old", "cases", &[("s", &BEFORE)]);
    dir.grade("same", "cases", &[("s", &BEFORE)]);
    dir.write("points/check.sh", "echo Score = 500");
    dir.grade("new", "cases", &[("s", &BEFORE)]);
    has(&dir.compare("old same"), json!({"warnings": []}));
    let warning = "from A to B, the judge of `points` has changed";
    has(&dir.compare("old new"), json!({"warnings": [warning]}));
    dir.run("compare old new").says("run A again");
}

#[test]
fn many_values_are_binned_and_cases_selected() {
    let dir = TestDir::new();
    let cols = Vec::from_iter(2..26);
    let group = "[[group]]\nname = 'g'\nproblem = 'jigsaw'\ncount = 1";
    let params = format!("params = {{ rows = [1, 2], cols = {cols:?} }}");
    dir.write("grid.toml", format!("{group}\n{params}"));
    dir.run("run grid.toml --solver a=true --solver b=builtin --out run");
    let splits = |flags: &str| {
        let figures = dir.compare(&format!("run {flags}"));
        let parts = figures["splits"].as_array().unwrap().iter();
        let text = |value: &Value| value.to_string().replace('"', "");
        let parts = parts.map(|part| ["parameter", "value", "wins"].map(|key| text(&part[key])));
        Vec::from_iter(parts.map(|[name, value, wins]| format!("{name}={value}:{wins}"))).join(" ")
    };
    assert_eq!(
        splits(""),
        "cols=2..5:8 cols=6..9:8 cols=10..13:8 cols=14..17:8 cols=18..21:8 cols=22..25:8 \
         rows=1:24 rows=2:24"
    );
    assert_eq!(splits("--by rows --where cols=15..20"), "rows=1:6 rows=2:6");
    assert_eq!(
        splits("--where param_cols=..2,25 --where rows=2 --where group=g"),
        "cols=2:1 cols=25:1"
    );
    assert_eq!(
        dir.compare("run")["parameters"].as_array().unwrap().len(),
        26
    );
    for (flags, message) in [
        (
            "--by colls",
            "no case has a column `colls`; there are `cols`",
        ),
        ("--where cols=90..", "no pair of cases has cols=90.."),
        ("--where cols=9..2", "from low to high"),
        ("--where cols", "NAME=VALUE"),
    ] {
        dir.run(&format!("compare run {flags}"))
            .exits(2)
            .says(message);
    }
}

#[test]
fn cases_are_paired_by_their_input() {
    let dir = TestDir::with_scored_problem("max");
    dir.grade("old", "cases", &[("s", &BEFORE)]);
    // The same inputs in another folder and another order.
    dir.cases("moved", (0..8).rev());
    let reversed = Vec::from_iter(BEFORE.into_iter().rev());
    dir.grade("renamed", "moved", &[("s", &reversed)]);
    has(&dir.compare("old renamed"), json!({"pairs": 8, "ties": 8}));

    dir.cases("cases", [50, 51, 2, 3, 4, 5, 6, 7, 52]);
    dir.grade(
        "edited",
        "cases",
        &[("s", &[1, 1, 90, 200, 150, 80, 60, 170, 1])],
    );
    let unpaired = json!({"only_in_a": 0, "only_in_b": 1, "different_input": 2, "not_judged": 0});
    has(
        &dir.compare("old edited"),
        json!({"pairs": 6, "ties": 6, "unpaired": unpaired}),
    );
    dir.run("compare old edited")
        .says("1 only in B, 2 with different inputs");

    dir.cases("strange", 100..108);
    dir.grade("other", "strange", &[("s", &BEFORE)]);
    dir.run("compare old other")
        .exits(2)
        .says("8 only in A, 8 only in B");

    dir.problem("points", "min");
    dir.grade("turned", "moved", &[("s", &BEFORE)]);
    dir.run("compare old turned")
        .exits(2)
        .says("different objectives");
}

#[test]
fn sides_are_found_or_the_choices_named() {
    let dir = TestDir::with_scored_problem("max");
    dir.run("compare").exits(2).says("not two runs");
    dir.grade("three", "cases", &[("x", &[1]), ("v:2", &[2]), ("z", &[3])]);
    dir.grade("three:z", "cases", &[("x", &[4])]);
    let solvers = |sides: &str| {
        let figures = dir.compare(sides);
        ["a", "b"].map(|side| figures[side]["solver"].as_str().unwrap().to_owned())
    };
    assert_eq!(solvers("three:x three:v:2"), ["x", "v:2"]);
    assert_eq!(solvers("three:v:2 three:z"), ["v:2", "x"]);
    assert_eq!(solvers("three three:z"), ["x", "x"]);
    assert_eq!(solvers("three:z:x three"), ["x", "x"]);
    dir.run("compare three")
        .exits(2)
        .says("three:SOLVER from `v:2`, `x`, `z`");
    dir.run("compare three:y three:x")
        .exits(2)
        .says("no solver `y`");
    dir.run("compare three:z").exits(2).says("only one solver");
    dir.run("compare nowhere three")
        .exits(2)
        .says("nowhere is not a run's folder");
}

#[test]
fn the_last_two_runs_are_compared_by_problem_group_and_parameter() {
    let dir = TestDir::new();
    let group = |name: &str, problem: &str, params: &str| {
        format!(
            "[[group]]\nname = '{name}'\nproblem = '{problem}'\ncount = 3\nparams = {{ {params} }}\n"
        )
    };
    let groups = [
        group("wide", "jigsaw", "rows = 2, cols = [10, 9]"),
        group("boards", "stamps", "n = 3"),
    ];
    dir.write("mixed.toml", groups.concat());
    for solver in ["oldest=builtin", "good=builtin", "bad=true"] {
        dir.run(&format!("run mixed.toml --solver {solver}"));
    }
    let figures = dir.compare("");
    has(&figures["a"], json!({"solver": "good"}));
    has(
        &figures,
        json!({"losses": 9, "measure": "relative_score", "score": null, "cpu": null}),
    );
    has(
        &figures["problems"][1],
        json!({"problem": "stamps", "measure": "score", "pairs": 3}),
    );
    has(
        &figures["groups"][0],
        json!({"group": "wide", "significant": true, "pairs": 6}),
    );
    let parameters = figures["parameters"].as_array().unwrap();
    let values = Vec::from_iter(parameters.iter().map(|part| &part["value"]));
    assert_eq!(values, ["9", "10"]);
}

#[test]
fn the_cpu_ratio_is_the_geometric_mean() {
    let dir = TestDir::with_scored_problem("max");
    dir.run(
        "run cases --problem points --solver 'a=echo 1' --solver 'b=sh -c \"echo 1\"' --out run",
    )
    .exits(0);
    let rows = dir.rows("run/results.csv");
    let times = crate::common::column(&rows, "cpu_ms");
    let times = Vec::from_iter(times.iter().map(|ms| ms.parse::<f64>().unwrap().max(0.001)));
    let product: f64 = times.chunks(2).map(|pair| pair[1] / pair[0]).product();
    let ratio = dir.compare("run")["cpu"]["ratio"].as_f64().unwrap();
    assert!((ratio.powi(8) / product - 1.0).abs() < 1e-9);
}

#[test]
fn copies_of_an_input_are_one_piece_of_evidence() {
    let dir = TestDir::with_scored_problem("max");
    dir.cases("copies", [1, 1, 1, 1, 1, 1, 1, 2]);
    let after = [6, 6, 6, 6, 6, 6, 13, 9];
    dir.grade("run", "copies", &[("a", &[5; 8]), ("b", &after)]);
    let expected = json!({"pairs": 8, "inputs": 2, "mean_difference": 3.0, "p_value": 0.5});
    let mut figures = dir.compare("run");
    figures["p_value"] = json!((figures["p_value"].as_f64().unwrap() * 1e6).round() / 1e6);
    has(&figures, expected);
    dir.run("compare run").says("8, on 2 distinct inputs");
    assert!(dir.read("run/report.html").contains("Too few inputs"));
}

#[test]
fn a_bare_compare_takes_the_best_two_settings() {
    let dir = TestDir::with_scored_problem("max");
    dir.run("run cases -p points -s 's=echo {C}' --vary C=3,9,1,7")
        .exits(0);
    let figures = dir.compare("");
    has(&figures["a"], json!({"solver": "s[C=7]"}));
    has(&figures["b"], json!({"solver": "s[C=9]"}));
}
