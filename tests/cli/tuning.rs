//! The tuning loop: history, grids and races, on a problem whose answer is its own score.

use std::fs;
use std::process::Command;

use crate::common::TestDir;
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
    fn version(&self, name: &str, score: &str, flags: &str) -> crate::common::Finished {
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
fn the_best_version_is_found_on_shared_inputs() {
    let dir = TestDir::with_problem("max", 0);
    let problem = dir.read("points/problem.toml");
    dir.write(
        "points/problem.toml",
        problem + "generator = { command = 'echo {seed}' }",
    );
    let best_after = |seeds: &str, score: u32| {
        dir.run(&format!("run points --seeds {seeds} -s 'echo {score}'"));
        let versions = dir.output("history --json");
        let mut versions = versions.as_array().unwrap().iter();
        versions.find(|version| version["best"] == true).unwrap()["command"].clone()
    };
    assert_eq!(best_after("0-4", 100), "echo 100");
    assert_eq!(best_after("100-111", 10), "echo 100", "on fresh seeds");
    assert_eq!(best_after("0-11", 50), "echo 100", "on more seeds");
    assert_eq!(best_after("0-11", 101), "echo 101");

    let damaged = dir.history("run")[3].as_str().unwrap().to_owned();
    let journal = dir.path(&format!("{damaged}/journal.bin"));
    let bytes = fs::read(&journal).unwrap();
    fs::write(journal, &bytes[..bytes.len() * 3 / 4]).unwrap();
    assert_eq!(dir.history("best"), json!([true, false, false]));
    let complaint = format!("{damaged}/journal.bin is damaged");
    dir.run("history").exits(0).says(&complaint);
    dir.run("compare").exits(2).says(&complaint);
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
    assert!(page.contains("old: 0.5000</title>") && page.contains("new: 1.0000</title>"));
}

#[test]
fn a_bare_run_is_the_whole_loop() {
    let dir = TestDir::with_problem("max", 8);
    let defaults = "dataset = 'in'\nproblem = 'points'\nsolver = 'sh built'\ntime_limit = '9s'\n\
        build = 'echo building && cp main.sh built'\nsources = ['notes']\njobs = 1\n";
    dir.write("gradebench.toml", defaults);
    dir.write("notes/idea.txt", "double it");
    dir.write("main.sh", "read n; echo \"[DATA] seen = $n\" >&2; echo $n");
    let git = |args: &str| {
        let mut git = Command::new("git");
        git.args("-c user.name=test -c user.email=test@example.org".split(' '));
        let ended = git.args(args.split(' ')).current_dir(dir.path("")).output();
        String::from_utf8(ended.unwrap().stdout).unwrap()
    };
    for args in ["init", "add main.sh", "commit -m first"] {
        git(args);
    }
    dir.run("run --note plain").exits(0).says("building");
    let first = dir.read("main.sh");
    dir.write("main.sh", "read n; echo $((n == 1 ? 1 : 2 * n))");
    dir.run("run --note doubled --time-limit 8s")
        .exits(0)
        .says("has 1.0000 of the best ever, and is best on 8 of 8 cases")
        .says("(plain):\n  7 won, 1 tied, 0 lost. B is better than A");

    assert_eq!(dir.history("note"), json!(["plain", "doubled"]));
    let commit = git("rev-parse HEAD");
    let states = [false, true].map(|dirty| json!({"commit": commit.trim(), "dirty": dirty}));
    assert_eq!(dir.history("git"), json!(states));
    let run = dir.history("run")[0].as_str().unwrap().to_owned();
    assert_eq!(dir.read(&format!("{run}/sources/main.sh")), first);
    assert_eq!(
        dir.read(&format!("{run}/sources/notes/idea.txt")),
        "double it"
    );
    assert_eq!(
        dir.json("reports/latest/run.json")["config"]["time_limit"],
        "8s"
    );
    dir.run(&format!("show {run} 0002"))
        .exits(0)
        .says("inputs/in/0002.in (1 line)\n    3")
        .says("sh built: AC, score 3")
        .says("0002.err (1 line)\n    [DATA] seen = 3");
    dir.run("show best 0002").says("score 6");
    dir.run("show best 2").exits(2).says("has no case `2`");
    dir.run("report best").exits(0);
    let figures = dir.output("compare --json --where seen=..3 --by seen");
    assert_eq!(
        (&figures["pairs"], &figures["wins"]),
        (&json!(3), &json!(2))
    );

    fs::remove_file(dir.path("main.sh")).unwrap();
    dir.run("run").exits(2).says("the build failed");
    for (line, message) in [
        (
            "sovler = 'x'",
            "gradebench.toml: line 8: `sovler` is no argument",
        ),
        ("race = 'yes'", "must be true or false"),
    ] {
        dir.write("gradebench.toml", format!("{defaults}{line}"));
        dir.run("run").exits(2).says(message);
    }
    dir.run("run in --problem points -s 'echo 1' --no-defaults")
        .exits(0);
    assert_eq!(dir.history("solver").as_array().unwrap().len(), 3);
}

#[test]
fn a_tuning_run_keeps_its_cases_within_a_bound() {
    let dir = TestDir::with_problem("max", 4);
    dir.write("large.sh", "echo 1; head -c 12000000 /dev/zero");
    dir.run("run in -p points -s 'sh large.sh' -j 1 --note large --out run")
        .exits(0);
    dir.run("show run 0001").says("0001.out (2 lines)");
    dir.run("show run 0002").says("--keep-outputs");
}

#[test]
fn a_checkers_picture_is_kept_for_accepted_cases_and_stays_out_of_the_page() {
    let dir = TestDir::with_problem("max", 2);
    let problem = dir.read("points/problem.toml");
    dir.write(
        "points/problem.toml",
        problem.replace(" }", ", picture = 'vis.html' }"),
    );
    let check = r#"read n < "$2"; echo "<script>draw($n)</script>" > vis.html; echo "Score = $n""#;
    dir.write("points/check.sh", check);
    dir.version("s", "n - 1", "--note drawn --out run").exits(1);
    for (case, picture, content) in [
        ("0000", "run/failures/s/in/0000.picture.html", "draw(0)"),
        ("0001", "run/outputs/s/0001.picture.html", "draw(1)"),
    ] {
        dir.run(&format!("show run {case}")).says(picture);
        assert!(dir.read(picture).contains(content));
    }
    let page = dir.read("run/report.html");
    assert!(page.contains("0000.picture.html") && !page.contains("draw(0)"));

    dir.run("report run --out merged").exits(1);
    dir.run("show merged 0001")
        .exits(0)
        .says("merged/inputs/in/0001.in")
        .says("0001.picture.html");
}

#[test]
fn the_command_line_names_its_cases_in_place_of_the_defaults() {
    let dir = TestDir::new();
    dir.write("gradebench.toml", "problem = 'stamps'\nseeds = '0-2'\n");
    dir.write(
        "one.toml",
        "[[group]]\nname = 'g'\nproblem = 'stamps'\ncount = 1",
    );
    for (args, problem, cases) in [
        ("", "stamps", 3),
        ("--seeds 4-5", "stamps", 2),
        ("one.toml", "stamps", 1),
        ("jigsaw --seeds 7", "jigsaw", 1),
    ] {
        dir.run(&format!("run {args}")).exits(0);
        let rows = dir.rows("reports/latest/results.csv");
        assert_eq!(
            crate::common::column(&rows, "problem"),
            vec![problem; cases]
        );
    }
}

#[test]
fn the_problems_measure_decides_a_comparison_and_a_race() {
    // B is a tenth better on 86 cases, and a hundredth worse on 14 whose scores are huge.
    let solver = "read n; echo $((n > 86 ? 6000 - 60 * $1 : 100 + 10 * $1))";
    for (measure, decides, is_clear) in [
        ("score", "score", false),
        ("relative", "relative_score", true),
        ("log", "log_score", true),
    ] {
        let dir = TestDir::with_problem("max", 100);
        let problem = dir.read("points/problem.toml");
        dir.write(
            "points/problem.toml",
            format!("{problem}measure = '{measure}'"),
        );
        dir.write("s.sh", solver);
        let run = "run in -p points -s 's=sh s.sh {C}' --vary C=0,1 --out run";
        dir.run(&format!("{run} --race")).exits(0);
        let dropped = &dir.json("run/run.json")["solvers"][0]["dropped_after"];
        assert_eq!(dropped.is_u64(), is_clear, "{measure}");
        if is_clear {
            dir.run("compare run").says("a race dropped `s[C=0]`");
        }

        dir.run(&format!("{run} --resume")).exits(0);
        let figures = dir.output("compare run --json");
        let figures = ["wins", "losses", "measure", "significant"].map(|key| &figures[key]);
        assert_eq!(json!(figures), json!([86, 14, decides, is_clear]));
    }
}

#[test]
fn a_grid_has_a_solver_for_each_point() {
    let dir = TestDir::with_problem("max", 1);
    dir.write("sum.sh", "echo $(($1 + $2))");
    let run = |flags: &str| {
        dir.run(&format!(
            "run in -p points -s 's=sh sum.sh {{A}} {{B}}' -s 'echo 7' {flags}"
        ))
    };
    let printed = run("--vary A=10,20 --vary 'B=1, 2 * 2' --jsonl -j 1 --out run").exits(0);
    let rows = printed
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let rows = rows.map(|row: Value| json!([row["solver"], row["setting_A"], row["score"]]));
    let expected = json!([
        ["s[A=10,B=1]", 10, 11.0],
        ["s[A=10,B=2 * 2]", 10, 14.0],
        ["s[A=20,B=1]", 20, 21.0],
        ["s[A=20,B=2 * 2]", 20, 24.0],
        ["echo 7", null, 7.0],
    ]);
    assert_eq!(Value::from_iter(rows), expected);
    let rows = dir.rows("run/results.csv");
    assert_eq!(
        crate::common::column(&rows, "setting_A"),
        ["10", "10", "20", "20", ""]
    );

    let page = dir.read("run/report.html");
    assert!(page.contains("against the setting A") && page.contains("against the setting B"));

    let many = Vec::from_iter((0..40).map(|value| value.to_string())).join(",");
    for (flags, message) in [
        ("--vary C=1", "no solver's command has {C}"),
        ("--vary A=1,1", "`A=1` twice"),
        ("--vary A=1 --vary A=2", "`A` twice"),
        ("--vary A", "NAME=VALUE"),
        (
            &format!("--vary A={many} --vary B={many}"),
            "more than 1000",
        ),
    ] {
        run(flags).exits(2).says(message);
    }
}

#[test]
fn the_reports_can_be_left_for_later() {
    let dir = TestDir::with_problem("max", 2);
    let ended = dir
        .version("s", "n - 1", "--jsonl --no-reports --out run")
        .exits(1);
    assert_eq!(ended.stdout.lines().count(), 2);
    assert!(!dir.path("run/results.csv").exists() && !dir.path("run/report.html").exists());
    dir.run("report run")
        .exits(1)
        .says("1 of 2 results accepted");
}

/// The score is C, give or take some noise.
const NOISY: &str = "read n; echo $((100 + $1 + (n * n * 31 + n * $1 * 17) % 23))";

#[test]
fn a_race_is_the_same_on_any_number_of_jobs_and_after_a_break() {
    let dir = TestDir::with_problem("max", 50);
    dir.write("noisy.sh", NOISY);
    let race = |flags: &str| {
        let grid = "-s 's=sh noisy.sh {C}' --vary C=1,50,59,60";
        dir.run(&format!("run in -p points {grid} --race {flags}"))
            .exits(0)
    };
    race("-j 1 --out one")
        .says("2 solvers are left")
        .says("could be chance");
    let board = dir.rows("one/leaderboard.csv");
    assert_eq!(crate::common::column(&board, "solver")[3], "s[C=1]");
    let dropped = crate::common::column(&board, "dropped_after");
    assert!(
        dropped[..2] == ["", ""] && !dropped[2].is_empty(),
        "{dropped:?}"
    );
    assert_eq!(dir.json("one/run.json")["complete"], true);
    let results = dir.results("one");
    let worst = results.iter().filter(|row| row["solver"] == "s[C=1]");
    let worst = Vec::from_iter(worst.map(|row| row["case"].as_str()));
    assert_eq!(worst.len().to_string(), dropped[3]);
    assert!(
        worst.len() < 30 && worst.last() > Some(&"0030"),
        "{worst:?}"
    );

    race("-j 3 --out three");
    assert_eq!(dir.results("three"), results);
    let journal = fs::read(dir.path("three/journal.bin")).unwrap();
    dir.write("three/journal.bin", &journal[..journal.len() * 2 / 3]);
    race("-j 2 --out three --resume").says("resuming");
    assert_eq!(dir.results("three"), results);
    assert_eq!(
        dir.json("three/run.json")["race"],
        dir.json("one/run.json")["race"]
    );
}

#[test]
fn a_race_against_a_stored_run_stops_a_worse_version_early() {
    let dir = TestDir::with_problem("min", 30);
    dir.version("old", "100 + n", "--race")
        .exits(2)
        .says("needs a rival");
    dir.version("old", "100 + n", "");
    for flags in ["", "--resume"] {
        dir.version(
            "worse",
            "110 + n",
            &format!("--race --against reports/latest {flags}"),
        )
        .exits(0)
        .says("16 of 30 attempts. No solver is as good as reports/2");
    }
    let better = dir
        .version("better", "90 + n", "--race --against best")
        .says("30 of 30 attempts")
        .says(":old by 10 in mean score.")
        .says("best on 30 of 30 cases");
    assert!(!better.stdout.contains("As B"));
    assert_eq!(dir.history("dropped_after"), json!([null, 16, null]));
    // A larger run is no rival on cases that it lacks.
    dir.version("late", "n", "--case '001*' --case '002*'");
    dir.version("early", "95 + n", "--race --against best --case '000*'")
        .says(":better by 5");
    dir.write("points/check.sh", "echo Score = 1");
    dir.version("next", "n", "--race --against best")
        .exits(2)
        .says("the judge has changed");
}

#[test]
#[ignore = "needs a python3 with optuna and scipy"]
fn optuna_tunes_through_run() {
    let dir = TestDir::new();
    dir.run("init tour").exits(0);
    let binaries = std::path::Path::new(crate::common::BINARY)
        .parent()
        .unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut tune = Command::new("python3");
    tune.arg(crate::common::project_file("examples/tuning/tune.py"));
    tune.args(["tour", "3", "10"]).env("PATH", path);
    let ended = crate::common::Finished::from(tune.current_dir(dir.path("")).output().unwrap());
    let best: Value = serde_json::from_str(&ended.exits(0).stdout).unwrap();

    let solver = crate::common::project_file("examples/tuning/solver.py");
    dir.run(&format!(
        "run tour --seeds 0-9 -s 'python3 \"{solver}\" {}'",
        best["C"]
    ));
    assert_eq!(dir.history("mean_score"), json!([best["mean_score"]]));
}
