//! Where the time limit comes from.

use super::{CURRENT, package, script};
use crate::common::TestDir;

#[test]
fn the_time_limit_is_the_stated_one_or_else_derived_once() {
    let limit = |dir: &TestDir, run: &str| {
        dir.run(&format!("run pack -s cat --no-sandbox -o {run}"))
            .exits(0);
        dir.json(&format!("{run}/run.json"))["limits"]["pack"]["time"].clone()
    };
    let cases = [("secret/1", "")];
    assert_eq!(
        limit(
            &package(&format!("{CURRENT}limits: {{time_limit: 2.5}}"), &cases),
            "run"
        ),
        "2s 500ms"
    );
    assert_eq!(limit(&package("", &cases), "run"), "1s");

    let dir = package(&format!("{CURRENT}limits: {{time_resolution: 7}}"), &cases);
    std::fs::remove_file(dir.path("pack/.timelimit")).unwrap();
    dir.write("pack/domjudge-problem.ini", "color=red\ntimelimit='3'\n");
    assert_eq!(limit(&dir, "ini"), "3s");

    std::fs::remove_file(dir.path("pack/domjudge-problem.ini")).unwrap();
    script(
        &dir,
        "submissions/accepted/copy",
        &format!("echo timed >> {}", dir.path("log").display()),
    );
    dir.run("run pack -s cat --no-sandbox -o given --time-limit 1s")
        .exits(0);
    assert!(!dir.path("log").exists());
    assert_eq!(limit(&dir, "first"), "7s");
    let timed = dir.read("log");
    assert_eq!(limit(&dir, "second"), "7s");
    assert_eq!(dir.read("log"), timed);

    std::fs::remove_dir_all(dir.path("pack/submissions")).unwrap();
    dir.run("run pack -s cat")
        .exits(2)
        .says("give --time-limit");
}

#[test]
fn a_subset_of_cases_or_an_opt_out_decides_what_is_timed() {
    let dir = package(CURRENT, &[("sample/1", "a"), ("secret/1", "b")]);
    std::fs::remove_file(dir.path("pack/.timelimit")).unwrap();
    let log = dir.path("log");
    for name in [
        "accepted/copy",
        "wrong_answer/out",
        "time_limit_exceeded/slow",
        "other/easy",
    ] {
        script(
            &dir,
            &format!("submissions/{name}"),
            &format!("echo {name} $(cat) >> {}", log.display()),
        );
    }
    let rules =
        "wrong_answer: {use_for_time_limit: false}\n'*/{easy, none}':\n  sample: {permitted: [AC]}";
    dir.write("pack/submissions/submissions.yaml", rules);
    dir.run("run pack -s cat --no-sandbox -o run").exits(0);
    let log = dir.read("log");
    let mut timed = Vec::from_iter(log.lines());
    timed.sort_unstable();
    timed.dedup();
    assert_eq!(
        timed,
        ["accepted/copy a", "accepted/copy b", "other/easy a"]
    );
}
