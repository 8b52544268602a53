//! How cases add up to points.

use super::{CURRENT, RUN, package, results, script};
use crate::common::{TestDir, column};

#[test]
fn cases_share_their_groups_score() {
    let cases = [
        ("sample/1", "1"),
        ("secret/a/1", "1"),
        ("secret/a/2", "0.5"),
        ("secret/b/1", "0.5"),
        ("secret/b/2", "2"),
    ];
    let dir = package(&format!("{CURRENT}type: [scoring]"), &cases);
    dir.write(
        "pack/data/secret/a/test_group.yaml",
        "max_score: 40\nscore_aggregation: sum",
    );
    dir.write(
        "pack/data/secret/b/test_group.yaml",
        "max_score: 60\nscore_aggregation: min",
    );
    script(
        &dir,
        "output_validator/run",
        "cat > $3score_multiplier.txt; exit 42",
    );
    dir.run(RUN).exits(1);
    assert_eq!(results(&dir, "score"), "0 20 10 30 ");
    assert_eq!(results(&dir, "verdict"), "AC AC AC AC JE");
}

/// Three subtasks of two cases each. A case's text is its group's letter and its number.
const SUBTASKS: [(&str, &str); 7] = [
    ("sample/1", "s1"),
    ("secret/a/1", "a1"),
    ("secret/a/2", "a2"),
    ("secret/b/1", "b1"),
    ("secret/b/2", "b2"),
    ("secret/c/1", "c1"),
    ("secret/c/2", "c2"),
];

/// `POINTS/MAX_POINTS` for each of some solvers, which are wrong on the cases that a pattern matches.
fn points(dir: &TestDir, patterns: &[&str]) -> String {
    let solvers = patterns
        .iter()
        .enumerate()
        .map(|(name, it)| format!("-s 's{name}=sed /{it}/d'"));
    let _ = std::fs::remove_dir_all(dir.path("run"));
    dir.run(&format!(
        "run pack -o run {}",
        Vec::from_iter(solvers).join(" ")
    ))
    .exits(1);
    let mut rows = dir.rows("run/leaderboard.csv");
    rows.sort_by(|left, right| left["solver"].cmp(&right["solver"]));
    Vec::from_iter(
        rows.iter()
            .map(|row| format!("{}/{}", row["points"], row["max_points"])),
    )
    .join(" ")
}

/// `settings` are for `data`, `secret` and its three groups.
fn subtasks(metadata: &str, file: &str, settings: [&str; 5]) -> TestDir {
    let dir = package(metadata, &SUBTASKS);
    for (folder, text) in ["", "secret/", "secret/a/", "secret/b/", "secret/c/"]
        .iter()
        .zip(settings)
    {
        dir.write(
            &format!("pack/data/{folder}{file}"),
            text.replace("; ", "\n"),
        );
    }
    dir
}

#[test]
fn the_legacy_grader_follows_its_flags() {
    let least = |score| format!("on_reject: break; grader_flags: min; accept_score: {score}");
    let (a, b, c) = (&*least(20), &*least(30), &*least(50));
    let no_samples = "on_reject: continue; grader_flags: ignore_sample; range: 0 100";
    let any = "grader_flags: first_error accept_if_any_accepted";
    let carry_on = "on_reject: continue; grader_flags: always_accept";
    let expected = [
        ([no_samples, any, a, b, c], "100/100 80/100 70/100 0/100"),
        // A rejected submission has no score.
        (
            [no_samples, "grader_flags: sum", a, b, c],
            "100/100 0/100 0/100 0/100",
        ),
        (
            [
                no_samples,
                "on_reject: break; grader_flags: always_accept",
                a,
                b,
                c,
            ],
            "100/100 0/100 20/100 0/100",
        ),
        (
            [no_samples, "grader_flags: min max always_accept", a, b, c],
            "50/50 50/50 50/50 0/50",
        ),
        (
            [
                "grader_flags: ignore_sample",
                "on_reject: continue; grader_flags: always_accept",
                a,
                b,
                c,
            ],
            "0/100 80/100 70/100 0/100",
        ),
        ([carry_on, "", "", "", ""], "6/7 6/7 6/7 0/7"),
        (
            [
                carry_on,
                "",
                "reject_score: -2",
                "grader_flags: avg; accept_score: 8",
                "on_reject: break",
            ],
            "12/13 10/13 9/13 -4/13",
        ),
    ];
    for (settings, expected) in expected {
        let dir = subtasks("type: scoring", "testdata.yaml", settings);
        assert_eq!(
            points(&dir, &["s1", "a1", "b2", "."]),
            expected,
            "{settings:?}"
        );
    }
}

#[test]
fn old_settings_in_problem_yaml_override_the_groups_and_a_repeated_key_counts_last() {
    let metadata = "type: pass-fail\ntype: scoring\nlimits: {memory: 1, memory: 500}\nconstants:\ngrading: {accept_score: 5, on_reject: grade}";
    let root = "grader_flags: min; grader_flags: always_accept; accept_score: 9";
    let dir = subtasks(metadata, "testdata.yaml", [root, "", "", "", ""]);
    assert_eq!(points(&dir, &["a1"]), "30/35");
}

#[test]
fn a_custom_grader_is_given_its_flags_and_the_results_in_order() {
    let root = "on_reject: continue; grader_flags: ignore_sample; range: 0 100";
    let secret = "grading: custom; grader_flags: 7";
    let group = "grading: default; grader_flags: min; accept_score: 2";
    let dir = subtasks(
        "type: scoring",
        "testdata.yaml",
        [root, secret, group, group, group],
    );
    let grader = r#"awk -v flag=$1 '$1 == "AC" { sum += $2 * NR } END { print "AC", sum * flag }'"#;
    script(&dir, "graders/weigh", grader);
    assert_eq!(points(&dir, &["s1", "a1", "c2"]), "84/100 70/100 42/100");
    script(&dir, "graders/weigh", "echo fine");
    dir.run("run pack -s cat -o other")
        .exits(2)
        .says("a verdict and a score");
}

#[test]
fn current_groups_add_up_and_may_require_others() {
    let metadata = format!("{CURRENT}type: scoring\nconstants: {{last: 50}}");
    let dir = package(&metadata, &SUBTASKS);
    assert_eq!(
        points(&dir, &["s1", "[ab]", "[a-c]1"]),
        "100/100 33.333333/100 50/100"
    );
    for (group, settings) in [
        ("a", "max_score: 20\nrequire_pass: sample"),
        ("b", "scoring: {score: 30, aggregation: sum}"),
        (
            "c",
            "max_score: {{last}}\nscore_aggregation: min\nrequire_pass: [secret/a]",
        ),
    ] {
        dir.write(
            &format!("pack/data/secret/{group}/test_group.yaml"),
            settings,
        );
    }
    assert_eq!(
        points(&dir, &["s1", "a2", "b1", "c2", "x"]),
        "30/100 30/100 85/100 50/100 100/100"
    );

    for (settings, message) in [
        (
            "max_score: 20\nrequire_pass: secret/c",
            "neither `sample` nor an earlier group",
        ),
        ("max_score: 21", "worth 101, and its max_score is 100"),
        ("score_aggregation: sum", "needs a max_score"),
    ] {
        dir.write("pack/data/secret/a/test_group.yaml", settings);
        dir.run("run pack -s cat").exits(2).says(message);
    }
    dir.write("pack/data/secret/a/test_group.yaml", "max_score: 10");
    dir.write("pack/data/secret/d/test_group.yaml", "max_score: 10");
    dir.run("run pack -s cat")
        .exits(2)
        .says("d/test_group.yaml: the group has a max_score, and no cases");
}

#[test]
fn a_pass_fail_package_has_no_points() {
    let dir = package("", &SUBTASKS);
    assert_eq!(points(&dir, &["a1"]), "/");
    assert_eq!(column(&dir.rows("run/summary.csv"), "points"), [""; 4]);
}
