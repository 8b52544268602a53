//! Specs, folders and seeds.

use crate::common::{TestDir, column, project_file};

const SPEC: &str = r#"
seed = 7

[[group]]
name = "boards"
problem = "jigsaw"
count = 2
params = { rows = 3, cols = [2, 4], letters = [4, 12] }

[[group]]
name = "presses"
problem = "stamps"
count = 2
params = { n = 5 }
time_limit = "1500ms"
"#;

#[test]
fn a_list_sweeps_and_gen_repeats_any_row() {
    let dir = TestDir::new();
    dir.write("spec.toml", SPEC);
    dir.run("run spec.toml --out run").exits(0);
    let rows = dir.results("run");
    assert_eq!(column(&rows, "param_cols").concat(), "22224444");
    assert_eq!(column(&rows, "param_letters")[..4], ["4", "4", "12", "12"]);
    assert_eq!(
        (&*rows[8]["param_k"], &*rows[8]["param_order"]),
        ("", "mixed")
    );
    for row in &rows {
        let params = row
            .iter()
            .filter_map(|(name, value)| Some(format!("{}={value} ", name.strip_prefix("param_")?)));
        let (problem, params, seed) = (&row["problem"], String::from_iter(params), &row["seed"]);
        let input = dir
            .run(&format!("gen {problem} {params} --seed {seed}"))
            .exits(0)
            .stdout;
        assert_eq!(
            format!("blake3:{}", blake3::hash(input.as_bytes())),
            row["input_hash"]
        );
    }
}

#[test]
fn a_growing_spec_keeps_its_cases() {
    let dir = TestDir::new();
    dir.write("a/spec.toml", SPEC);
    let grown = SPEC
        .replace("count = 2", "count = 3")
        .replace("rows = 3", "rows = [2, 3]");
    dir.write(
        "b/spec.toml",
        grown.replace(
            "seed = 7",
            "seed = 7\n[[group]]\nname = 'new'\nproblem = 'jigsaw'",
        ),
    );
    dir.run("run a/spec.toml --out a/run").exits(0);
    dir.run("run b/spec.toml --out b/run").exits(0);
    let grown = dir.results("b/run");
    assert!(dir.results("a/run").iter().all(|row| grown.contains(row)));
}

/// A change here breaks the promise that a seed keeps its instance.
#[test]
fn the_built_in_datasets_never_change() {
    let dir = TestDir::new();
    for (dataset, pinned) in [
        ("smoke", "0ba0614f43d8bdb3"),
        ("standard", "78c52aabfe10bf69"),
    ] {
        dir.run(&format!("gen {dataset} --out {dataset}")).exits(0);
        let mut hasher = blake3::Hasher::new();
        for row in dir.rows(&format!("{dataset}/manifest.csv")) {
            let input = dir.read(&format!("{dataset}/{}.in", row["case"]));
            hasher.update(format!("{} {} {input}", row["case"], row["seed"]).as_bytes());
        }
        assert_eq!(&hasher.finalize().to_hex()[..16], pinned);
    }
}

#[test]
fn a_written_folder_grades_like_its_spec() {
    let dir = TestDir::new();
    dir.write("exam.toml", SPEC);
    dir.run("gen exam.toml --out exam --with-answers").exits(0);
    dir.run("run exam.toml --out from-spec").exits(0);
    dir.run("run exam --out from-folder").exits(0);
    assert_eq!(dir.results("from-spec"), dir.results("from-folder"));
    assert_eq!(
        dir.json("from-folder/run.json")["series"][4]["limits"]["time"],
        "1s 500ms"
    );
    for row in dir.results("from-spec") {
        dir.run(&format!(
            "check {} exam/{1}.in exam/{1}.ans",
            row["problem"], row["case"]
        ))
        .exits(0);
    }
    dir.run("gen exam.toml --out exam")
        .exits(0)
        .says("0 files written");
    dir.write("notes/todo.txt", "");
    dir.run("gen exam.toml --out notes")
        .exits(2)
        .says("not empty");
}

#[test]
fn a_manifest_survives_a_spreadsheet_or_names_what_it_lost() {
    let dir = TestDir::new();
    dir.run("gen jigsaw rows=2 cols=2 --count 2 --out set")
        .exits(0);
    let clean = dir.read("set/manifest.csv");
    dir.write(
        "set/manifest.csv",
        format!("\u{feff}{},,,\r\n", clean.replace('\n', "\r\n")),
    );
    dir.run("run set").exits(0).says("2 of 2");
    dir.write(
        "set/manifest.csv",
        clean.replace("time_limit", "Time Limit"),
    );
    dir.run("run set").exits(0).says("ignoring `Time Limit`;");
    dir.write("set/manifest.csv", clean.replace(',', ";"));
    dir.run("run set").exits(0).says("2 of 2");
    dir.write(
        "set/manifest.csv",
        "case,problem,seed\njigsaw-cols2-rows2-0001,jigsaw,2.5E+14\n",
    );
    dir.run("run set").exits(2).says("line 2").says("2.5E+14");
    for end in ["\n", "\r\n"] {
        dir.write(
            "set/manifest.csv",
            format!("case,problem{end}{end}gone,jigsaw{end}"),
        );
        dir.run("run set").exits(2).says("line 3").says("gone.in");
    }
}

#[test]
fn a_plain_folder_needs_a_problem_and_sorts_by_number() {
    let dir = TestDir::new();
    for name in ["10.in", "2.txt", "1.IN", "._1.in", "notes.md"] {
        dir.write(&format!("plain/{name}"), "1 1\n1 0 0 0 0\n");
    }
    dir.run("run plain").exits(2).says("--problem");
    dir.run("run plain --problem jigsaw --out run").exits(0);
    assert_eq!(column(&dir.results("run"), "case"), ["1", "2", "10"]);
    dir.write("plain/2.in", "");
    dir.run("run plain --problem jigsaw")
        .exits(2)
        .says("both named `2`");
}

#[test]
fn mistakes_stop_a_run_before_any_work() {
    let dir = TestDir::new();
    let mistakes = [
        (
            "count = 2\nparams = { rows",
            "cuont = 2\nparams = { rows",
            "line 7: unknown field `cuont`",
        ),
        (
            "rows = 3",
            "row = 3",
            "line 8: group `boards`: unknown parameter `row`",
        ),
        (
            "\"stamps\"",
            "\"stamp\"",
            "line 12: group `presses`: `stamp` is no problem",
        ),
        (
            "\"1500ms\"",
            "15",
            "line 15: write it in quotes and with a unit",
        ),
        ("[2, 4]", "[]", "line 8: group `boards`: `cols` must be"),
        ("[2, 4]", "[2, 2]", "occur twice"),
        ("\"1500ms\"", "\"15\"", "line 15: `15` is not a time"),
        ("count = 2", "count = 99999999", "limit of 100000000 cases"),
    ];
    for (right, wrong, message) in mistakes {
        dir.write("spec.toml", SPEC.replace(right, wrong));
        dir.run("run spec.toml").exits(2).says(message);
    }
    dir.write("spec.toml", "[group]\nname = 'one'");
    dir.run("run spec.toml").exits(2).says("as in [[group]]");
    dir.write("empty/readme.md", "");
    dir.run("run empty --problem cube")
        .exits(2)
        .says("holds no cases");
    dir.run("run smoke --out empty").exits(2).says("not empty");
    dir.run("run smoke smoke").exits(2).says("given twice");
    assert!(!dir.path("reports").exists());
}

#[test]
fn odd_group_names_give_harmless_case_names() {
    let dir = TestDir::new();
    let group = |name| format!("[[group]]\nname = '{name}'\nproblem = 'stamps'\n");
    dir.write(
        "spec.toml",
        ["10x10", "../up", "=1+1", "=1*1"].map(group).concat(),
    );
    dir.run("gen spec.toml --out set").exits(0);
    dir.run("run set --out run").exits(0);
    let rows = dir.results("run");
    assert_eq!(column(&rows, "group"), ["10x10", "../up", "'=1+1", "'=1*1"]);
    assert!(
        rows.iter()
            .all(|row| row["case"].starts_with("case-") && !row["case"].contains('/'))
    );
}

#[test]
fn the_samples_are_a_dataset() {
    let samples = project_file("datasets/samples");
    TestDir::new()
        .run(&format!("run '{samples}'"))
        .exits(0)
        .says("3 of 3");
}
