//! `export`, and what its packages do when they are read back.

mod points;

use std::collections::BTreeMap;
use std::fs;

use crate::common::{TestDir, column, project_file};
use points::{both_give, converts};

/// Each with what it prints for `n`.
const SUBMISSIONS: [(&str, &str); 4] = [
    ("wrong_answer/from10.sh", "n < 10 ? 2 * n : n"),
    ("wrong_answer/junk.sh", "0"),
    ("wrong_answer/on1.sh", "n > 1 ? 2 * n : 1"),
    ("accepted/right.sh", "2 * n"),
];

const TOKENS: &str = "checker = { protocol = 'tokens' }";
const SUBTASKS: &str = "
[[group]]
name = 'shown'
problem = '.'
files = ['in/0.in']
public = true

[[group]]
name = 'small'
problem = '.'
files = ['in/1.in', 'in/2.in']
points = 30
scoring = 'sum'
validator_args = '9'

[[group]]
name = 'large'
problem = '.'
files = ['in/1?.in']
points = 70
requires = ['small']
validator_args = '99'
";
const NO_POINTS: &str = "[[group]]\nname = 'all'\nproblem = '.'\nfiles = ['in/*.in']\n";

/// In `p`: the problem of doubling a number, judged as `judge` says.
fn doubling(judge: &str, spec: &str) -> TestDir {
    let dir = TestDir::new();
    let programs = "validator = { command = 'sh valid.sh' }\nreference = { command = 'sh ref.sh' }";
    dir.write(
        "p/problem.toml",
        format!("name = 'double'\n{programs}\n{judge}\n"),
    );
    dir.write("p/valid.sh", "read n; [ $n -le ${1:-99} ] || exit 3\n");
    dir.write("p/ref.sh", "read n; echo $((n + n))\n");
    dir.write("p/cases.toml", spec);
    for (name, number) in [(0, 3), (1, 1), (2, 2), (10, 10), (11, 11)] {
        dir.write(&format!("p/in/{name}.in"), format!("{number}\n"));
    }
    for (name, answer) in SUBMISSIONS {
        let script = format!("#!/bin/sh\nread n\necho $(({answer}))\n");
        dir.write(&format!("p/submissions/{name}"), script);
    }
    dir
}

fn last_part(name: &str) -> String {
    name.rsplit('/').next().unwrap().to_owned()
}

/// A column of the leaderboard for `from10`, `junk`, `on1` and `right`. The run is in `run`.
fn standing(dir: &TestDir, dataset: &str, column: &str) -> Vec<String> {
    let _ = fs::remove_dir_all(dir.path("run"));
    dir.run(&format!(
        "run {dataset} --submissions p/submissions --out run"
    ))
    .exits(1);
    let rows = dir.rows("run/leaderboard.csv");
    let values = rows
        .iter()
        .map(|row| (last_part(&row["solver"]), row[column].clone()));
    BTreeMap::from_iter(values).into_values().collect()
}

fn listing(dir: &TestDir, folder: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(dir.path(folder)).sort_by_file_name();
    let files = entries
        .into_iter()
        .flatten()
        .filter(|entry| !entry.file_type().is_dir());
    let name = |entry: walkdir::DirEntry| {
        let place = entry.path().strip_prefix(dir.path(folder)).unwrap();
        place.display().to_string()
    };
    files.map(name).collect()
}

#[test]
fn groups_samples_and_submissions_take_their_places() {
    let dir = doubling(TOKENS, SUBTASKS);
    both_give(&dir, [30.0, 0.0, 15.0, 100.0]);
    assert_eq!(
        listing(&dir, "package/submissions"),
        [
            "accepted/reference/build",
            "accepted/reference/ref.sh",
            "accepted/reference/run",
            "accepted/right.sh",
            "partially_accepted/from10.sh",
            "partially_accepted/on1.sh",
            "wrong_answer/junk.sh"
        ]
    );
    let inputs = |folder: &str| {
        let names = listing(&dir, &format!("package/data/{folder}"));
        let inputs = names.iter().filter(|name| name.ends_with(".in"));
        String::from_iter(inputs.map(|name| dir.read(&format!("package/data/{folder}/{name}"))))
    };
    assert_eq!(inputs("sample"), "3\n");
    assert_eq!(inputs("secret/1-small"), "1\n2\n");
    assert_eq!(inputs("secret/2-large").len(), "1\n2\n10\n11\n".len());
    assert_eq!(dir.read("package/.timelimit"), "2\n");

    dir.run("validate package package").exits(0);
    converts(&dir, [30.0, 0.0, 15.0, 100.0]);
    assert!(
        dir.path("current/submissions/wrong_answer/junk.sh")
            .exists()
    );
    dir.run("export current --format kattis-2025-09 --out current.zip")
        .exits(2)
        .says("DOMjudge");
    dir.run("export p/cases.toml --out package").exits(0);
    dir.write("package/data/secret/1-small/small-1/big.in", "10\n");
    dir.write("package/data/secret/1-small/small-1/big.ans", "20\n");
    dir.run("validate package package").exits(1).says("big.in");
}

#[test]
fn a_problem_without_a_validator_gets_one_that_knows_its_inputs() {
    let dir = doubling(TOKENS, NO_POINTS);
    let problem = dir.read("p/problem.toml");
    dir.write("p/problem.toml", problem.replace("validator =", "# "));
    dir.run("export p/cases.toml --format kattis --out package")
        .exits(0)
        .says("accepts only the present inputs");
    dir.run("validate package p/in/10.in").exits(0);
    dir.write("new.in", "12\n");
    dir.run("validate package new.in")
        .exits(1)
        .says("write an input validator");
}

#[test]
fn interactors_talk_through_the_package() {
    let ask = "read n <$1; echo $n; read said\n";
    let judges = [
        ("kattis", "", "exit $((said == 2 * n ? 42 : 43))"),
        ("testlib", "", "exit $((said != 2 * n))"),
        ("testlib", TOKENS, "echo $said >$2"),
    ];
    for (protocol, checker, verdict) in judges {
        let judge = format!(
            "interactor = {{ command = 'sh talk.sh', protocol = '{protocol}' }}\n{checker}"
        );
        let dir = doubling(&judge, SUBTASKS);
        dir.write("p/talk.sh", format!("{ask}{verdict}\n"));
        for (name, answer) in [(0, 6), (1, 2), (2, 4), (10, 20), (11, 22)] {
            dir.write(&format!("p/in/{name}.ans"), format!("{answer}\n"));
        }
        both_give(&dir, [30.0, 0.0, 15.0, 100.0]);
    }
}

#[test]
fn an_interactor_may_close_its_output_and_is_first_when_it_rejects() {
    let judge = "interactor = { command = 'sh talk.sh', protocol = 'testlib' }";
    let dir = doubling(judge, &NO_POINTS.replace("in/*", "in/1"));
    let talk =
        "cat $1; read said; [ $said = ready ] || exit 1; exec >&-; read said; [ $said = done ]";
    dir.write("p/talk.sh", talk);
    dir.write("p/ref.sh", "echo ready; cat >/dev/null; echo done");
    dir.write(
        "jury/crashes_after.sh",
        "#!/bin/sh\necho no; cat >/dev/null; exit 1",
    );
    dir.run("export p/cases.toml --submissions jury --out package")
        .exits(0);
    dir.run("run package --submissions package/submissions --out run")
        .exits(1);
    let rows = dir.results("run");
    assert_eq!(
        column(&rows, "solver"),
        ["accepted/reference", "wrong_answer/crashes_after"]
    );
    assert_eq!(column(&rows, "verdict"), ["AC", "WA"]);
}

#[test]
fn a_problem_with_a_build_and_folders_works_from_a_zip_without_its_sources() {
    let judge = "build = 'sh build'\nsources = ['build', 'src']\n\
                 checker = { command = 'sh made.sh', protocol = 'testlib' }";
    let dir = doubling(judge, SUBTASKS);
    dir.write("p/build", "cp 'src/the checker.sh' made.sh\n");
    dir.write("p/src/the checker.sh", "cmp -s \"$2\" \"$3\"\n");
    dir.run("export p/cases.toml --out double.zip").exits(0);
    let first = fs::read(dir.path("double.zip")).unwrap();
    dir.run("export p/cases.toml --out double.zip").exits(0);
    assert!(first == fs::read(dir.path("double.zip")).unwrap());

    let points = standing(&dir, "p/cases.toml", "points");
    fs::remove_dir_all(dir.path("p/src")).unwrap();
    fs::remove_file(dir.path("p/made.sh")).unwrap();
    assert_eq!(standing(&dir, "double.zip", "points"), points);
    let archive = zip::ZipArchive::new(fs::File::open(dir.path("double.zip")).unwrap()).unwrap();
    assert!(archive.index_for_name("problem.yaml").is_some());
}

#[test]
fn a_checker_takes_its_data_along_and_one_that_would_lack_a_file_is_found_out() {
    let judge = "checker = { command = 'sh check.sh', protocol = 'testlib' }";
    let dir = doubling(judge, NO_POINTS);
    dir.write(
        "p/check.sh",
        "cat \"${0%/*}/table.txt\" >/dev/null || exit 3\n",
    );
    dir.write("p/table.txt", "");
    dir.run("export p/cases.toml --out whole").exits(0);
    dir.write(
        "p/problem.toml",
        dir.read("p/problem.toml") + "sources = ['check.sh']",
    );
    dir.run("export p/cases.toml --out package")
        .exits(2)
        .says("table.txt")
        .says("`sources`");
    assert!(!dir.path("package").exists());
}

#[test]
fn what_a_package_cannot_hold_is_refused_by_name() {
    let slower = NO_POINTS.replace("in/*", "in/1")
        + &NO_POINTS.replace("all", "slow").replace("in/*", "in/2")
        + "time_limit = '9s'";
    let wrapper = "interactor = { command = 'sh valid.sh {solver}', protocol = 'wrapper' }";
    let passes = "checker = { command = 'sh valid.sh', protocol = 'kattis', passes = 2 }";
    for (judge, spec, cause) in [
        (wrapper, NO_POINTS, "a wrapper"),
        (passes, NO_POINTS, "multi-pass"),
        (TOKENS, &slower, "limits that differ between groups"),
    ] {
        let dir = doubling(judge, spec);
        dir.run("export p/cases.toml --out package")
            .exits(2)
            .says(cause);
        assert!(!dir.path("package").exists());
    }
    let dir = doubling(TOKENS, NO_POINTS);
    dir.run("export smoke --out package")
        .exits(2)
        .says("--problem");
    dir.write("p/in/1.args", "x");
    dir.write("p/in/1.files/f", "y");
    dir.run("export p/cases.toml --out package")
        .exits(2)
        .says("--format kattis-2025-09");
    dir.run("export p/cases.toml --format kattis-2025-09 --out package")
        .exits(0);
    assert_eq!(
        dir.read("package/data/secret/1-all/all-1.yaml"),
        "args: [\"x\"]\n"
    );
    assert_eq!(dir.read("package/data/secret/1-all/all-1.files/f"), "y");
}

#[test]
fn a_second_export_refreshes_only_what_the_first_wrote() {
    let dir = doubling(TOKENS, SUBTASKS);
    fs::remove_dir_all(dir.path("p/submissions")).unwrap();
    for taken in ["taken/notes.txt", "taken.zip"] {
        dir.write(taken, "mine");
        let out = taken.split('/').next().unwrap();
        dir.run(&format!("export p/cases.toml --out {out}"))
            .exits(2)
            .says("did not write");
        assert_eq!(dir.read(taken), "mine");
    }

    let export = || dir.run("export p/cases.toml --out package");
    let mine = [
        "package/problem_statement/problem.en.tex",
        "package/notes.txt",
    ];
    export().exits(0).says("placeholder");
    mine.iter().for_each(|name| dir.write(name, "mine"));
    dir.write("p/cases.toml", SUBTASKS.replace("in/1?", "in/10"));
    export().exits(0).says("kept as they were edited");
    assert_eq!(mine.map(|name| dir.read(name)), ["mine"; 2]);
    let data = listing(&dir, "package/data");
    assert!(!data.iter().any(|name| name.contains("11")), "{data:?}");

    dir.write(
        "p/problem_statement/problem.en.tex",
        "\\problemname{Double}",
    );
    dir.write("p/cases.toml", SUBTASKS);
    export().exits(2).says("problem.en.tex is due to change");
    assert_eq!(listing(&dir, "package/data"), data);
    fs::remove_file(dir.path(mine[0])).unwrap();
    export().exits(0);
    assert_eq!(dir.read(mine[0]), "\\problemname{Double}");
}

#[test]
fn a_built_in_problem_reads_back_to_the_same_verdicts_and_points() {
    let dir = TestDir::new();
    let (spec, jury) = (
        project_file("datasets/contest.toml"),
        "examples/jury/jigsaw",
    );
    for name in ["accepted/indexed.cpp", "wrong_answer/never_backtracks.cpp"] {
        let source = fs::read(project_file(&format!("{jury}/{name}"))).unwrap();
        dir.write(&format!("jury/{name}"), source);
    }
    dir.run(&format!(
        "export {spec} -p jigsaw --submissions jury --out jigsaw"
    ))
    .exits(0);
    assert!(dir.read("jigsaw/problem.yaml").contains("name: \"Jigsaw\""));
    let outcome = |dataset: &str, out: &str| {
        dir.run(&format!("run {dataset} --submissions jury --out {out}"))
            .exits(1);
        let verdicts = dir.results(out).into_iter().map(|row| {
            let verdict = row["verdict"].replace("PE", "WA");
            ((row["solver"].clone(), last_part(&row["case"])), verdict)
        });
        let points = dir.rows(&format!("{out}/leaderboard.csv"));
        let points = Vec::from_iter(points.iter().map(|row| row["points"].clone()));
        (BTreeMap::from_iter(verdicts), points)
    };
    assert_eq!(
        outcome("jigsaw", "after"),
        outcome(&format!("{spec} -p jigsaw"), "before")
    );
}
