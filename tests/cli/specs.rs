//! A spec's groups and points, and keeping up the folder that `gen` wrote from it.

use crate::common::{TestDir, column};

fn group(name: &str, keys: &str) -> String {
    format!("[[group]]\nname = '{name}'\nproblem = 'stamps'\n{keys}\n")
}

#[test]
fn ranges_seeds_and_files_name_their_cases() {
    let dir = TestDir::new();
    let input = dir.run("gen stamps n=3 --seed 17").exits(0).stdout;
    dir.write("spec/hand/corner.in", input);
    let groups = [
        group("range", "params = { n = { from = 2, to = 6, step = 2 } }"),
        group("pinned", "seeds = [5, 17]\nparams = { n = 3 }"),
        group("edge", "files = ['hand/*.in']"),
    ];
    dir.write("spec/cases.toml", groups.concat());
    dir.run("run spec/cases.toml -o run").exits(0);
    let rows = dir.results("run");
    assert_eq!(column(&rows, "param_n"), ["2", "4", "6", "3", "3", ""]);
    assert_eq!(rows[4]["input_hash"], rows[5]["input_hash"]);
}

#[test]
fn mistakes_in_groups_name_their_line() {
    let dir = TestDir::new();
    let cycle =
        group("a", "points = 1\nrequires = ['b']") + &group("b", "points = 1\nrequires = ['a']");
    let mistakes = [
        (cycle, "line "),
        (group("a", "points = 1\nrequires = ['b']"), "line 5"),
        (group("a", "count = 0\npoints = 5"), "line 5"),
        (group("a", "files = ['none/*.in']"), "line 4"),
        (group("a", "count = 2\nseeds = [1]"), "line 5"),
        (group("a", "validator_args = '--most 3'"), "line 4"),
    ];
    for (spec, line) in mistakes {
        dir.write("spec.toml", spec);
        dir.run("run spec.toml").exits(2).says(line);
    }
}

#[test]
fn a_groups_arguments_reach_the_validator() {
    let dir = TestDir::new();
    dir.write(
        "spec.toml",
        group("a", "params = { n = [4, 5] }\nvalidator_args = '--max 4'"),
    );
    dir.run("run spec.toml -o run").exits(1);
    assert_eq!(column(&dir.results("run"), "verdict"), ["AC", "INVALID"]);
    dir.run("validate spec.toml").exits(1).says("allows 4");
}

#[test]
fn a_written_folder_keeps_its_points() {
    let dir = TestDir::new();
    let groups = group("a", "points = 30") + &group("b", "points = 70\nrequires = ['a']");
    dir.write("spec.toml", groups);
    dir.run("gen spec.toml --out set").exits(0);
    dir.run("validate set").exits(0);
    dir.run("run set -o run").exits(0);
    assert_eq!(column(&dir.rows("run/summary.csv"), "points"), ["30", "70"]);
}

#[test]
fn a_refresh_touches_only_what_changed_and_nothing_of_the_users() {
    let dir = TestDir::new();
    let generate = |sides: &str| {
        dir.write(
            "spec.toml",
            group("a", &format!("params = {{ n = {sides} }}")),
        );
        dir.run("gen spec.toml --out set")
    };
    let modified = |name| dir.path(name).metadata().unwrap().modified().unwrap();
    generate("[3, 4, 5]").exits(0);
    let before = modified("set/a-n3-0001.in");
    dir.write("set/notes.md", "mine");
    dir.write("set/a-n5-0001.in", "edited");
    generate("[3, 6]").exits(0).says("a-n5-0001.in");
    assert_eq!(modified("set/a-n3-0001.in"), before);
    assert!(!dir.path("set/a-n4-0001.in").exists() && dir.path("set/a-n6-0001.in").exists());
    assert_eq!(
        dir.read("set/notes.md") + &dir.read("set/a-n5-0001.in"),
        "mineedited"
    );

    dir.write("set/a-n7-0001.in", "mine");
    generate("[3, 7]").exits(2).says("a-n7-0001.in");
    assert_eq!(dir.read("set/a-n7-0001.in"), "mine");
}

#[test]
fn inputs_that_are_the_same_are_reported() {
    TestDir::new()
        .run("gen stamps n=2 k=0 --count 2 --out set")
        .exits(0)
        .says("stamps-k0-n2-0001 = stamps-k0-n2-0002");
}
