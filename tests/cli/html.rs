//! What `report.html` says. `tests/browser` tests how it behaves.

use crate::common::TestDir;
use serde_json::Value;

fn with_boards(count: u32) -> TestDir {
    let dir = TestDir::new();
    let params = "{ rows = 1, cols = [2, 3] }";
    let spec =
        format!("[[group]]\nname = 'g'\nproblem = 'jigsaw'\ncount = {count}\nparams = {params}");
    dir.write("boards.toml", spec);
    dir
}

/// The rows of the table of results: case, solver, verdict, score, relative score, CPU ms and more.
fn table(page: &str) -> Vec<Vec<Value>> {
    let (_, json) = page.split_once(r#"id="data">"#).unwrap();
    let json = json.split_once("</script>").unwrap().0;
    let data: Value = serde_json::from_str(json).unwrap();
    let mut rows: Vec<Vec<Value>> = serde_json::from_value(data["rows"].clone()).unwrap();
    for row in &mut rows {
        row[0] = data["cases"][row[0].as_u64().unwrap() as usize][1].clone();
    }
    rows
}

#[test]
fn the_same_run_gives_the_same_page() {
    let dir = with_boards(3);
    dir.run("run boards.toml --solver builtin --solver 'bad=echo 1' --out run")
        .exits(1);
    let page = dir.read("run/report.html");
    for words in [
        "<strong>6</strong> of 12 results",
        "Accepted against cols",
        "Time against cols",
        "data:image/svg+xml",
    ] {
        assert!(page.contains(words), "{words}");
    }
    for words in ["against rows", "is partial", "is shard", "The other"] {
        assert!(!page.contains(words), "{words}");
    }
    dir.write("run/report.html", "");
    dir.run("report run").exits(1);
    assert!(page == dir.read("run/report.html"));
}

#[test]
fn shards_partial_runs_and_empty_runs_say_so() {
    let dir = with_boards(1);
    dir.run("run boards.toml --shard 1/3 --out first").exits(0);
    assert!(dir.read("first/report.html").contains("This is shard 1"));
    dir.run("report first --out merged").exits(1);
    assert!(
        dir.read("merged/report.html")
            .contains("partial: it has 1 of 2 results")
    );
    dir.run("run boards.toml --shard 3/3 --out empty").exits(0);
    assert!(
        dir.read("empty/report.html")
            .contains("There are no results")
    );
}

#[test]
fn a_merge_names_the_machine_of_each_part() {
    let dir = with_boards(1);
    for (shard, host) in [(1, "north"), (2, "south")] {
        dir.run(&format!(
            "run boards.toml --shard {shard}/2 --out part{shard}"
        ))
        .exits(0);
        let path = format!("part{shard}/run.json");
        let mut manifest: Value = serde_json::from_str(&dir.read(&path)).unwrap();
        manifest["machine"]["host"] = host.into();
        dir.write(&path, manifest.to_string());
    }
    dir.run("report part1 part2 --out whole").exits(0);
    let page = dir.read("whole/report.html");
    assert!(page.contains("part1: north") && page.contains("part2: south"));
}

#[test]
fn where_lower_is_better_the_highest_score_is_the_worst() {
    let dir = TestDir::new();
    let checker = "checker = { command = 'sh check.sh', protocol = 'score-line' }";
    dir.write(
        "tour/problem.toml",
        format!("name = 'tour'\nobjective = 'min'\n{checker}"),
    );
    dir.write("tour/check.sh", r#"echo "Score = $(cat "$2")""#);
    for (case, score) in [("short", 5), ("wrong", 0), ("long", 70), ("fair", 20)] {
        dir.write(&format!("cases/{case}.in"), case);
        dir.write(&format!("answers/{case}.out"), score.to_string());
    }
    dir.run("run cases --problem tour --answers answers --out run")
        .exits(1);
    let page = dir.read("run/report.html");
    let cases = Vec::from_iter(table(&page).into_iter().map(|row| row[0].clone()));
    assert_eq!(cases, ["wrong", "long", "fair", "short"]);
    // The answers are one contestant's, so each of the three that pass is the best on its case.
    assert!(page.contains(r#">3<span class="quiet">/4</span></td><td class="number">"#));
    assert!(page.contains("Each case is worth"));
    assert!(page.contains("score (lower is better)") && !page.contains("Cactus"));
}

#[test]
fn a_large_run_keeps_its_extremes_and_compares_all_rows() {
    let dir = with_boards(3000);
    dir.write("answers/absent/none.out", "");
    dir.run("run boards.toml --solver builtin --answers answers --out run")
        .exits(1);
    let page = dir.read("run/report.html");
    let rows = table(&page);
    assert!(page.contains("The other 2,000 are in"));
    assert!(page.contains("0 won, 0 tied, 6000 lost"));
    let results = dir.rows("run/results.csv");
    let times = crate::common::column(&results, "cpu_ms").into_iter();
    let slowest = times.filter_map(|ms| ms.parse().ok()).reduce(f64::max);
    let first_accepted = rows.iter().find(|row| row[2] == "AC").unwrap();
    assert_eq!(first_accepted[5].as_f64(), slowest);
    // Both sides of a loss are kept, however fast the winner was.
    let sides = rows.iter().filter(|row| row[0] == "g-cols2-rows1-0050");
    assert_eq!(sides.count(), 2);
}

#[test]
fn each_group_has_its_own_limit() {
    let dir = TestDir::new();
    let group = |name, limit| {
        format!(
            "[[group]]\nname = '{name}'\nproblem = 'jigsaw'\ncount = 1\ntime_limit = '{limit}'\nparams = {{ rows = 1, cols = 2 }}\n"
        )
    };
    dir.write("limits.toml", group("short", "7s") + &group("long", "30s"));
    dir.run("run limits.toml --out run").exits(0);
    let page = dir.read("run/report.html");
    for limit in ["short <code>--time-limit 7s", "long <code>--time-limit 30s"] {
        assert!(page.contains(limit), "{limit}");
    }
    let mut limits = Vec::from_iter(table(&page).iter().map(|row| row[7].as_f64().unwrap()));
    limits.sort_by(f64::total_cmp);
    assert_eq!(limits, [7000.0, 30000.0]);
}

#[test]
fn a_failure_is_marked_and_has_no_plotted_time() {
    let dir = with_boards(1);
    dir.run("run boards.toml --solver builtin --solver crashes=false --out run")
        .exits(1);
    let page = dir.read("run/report.html");
    let marks = page
        .split("<path ")
        .filter(|mark| mark.contains("<title>crashes"));
    let marks = Vec::from_iter(marks.filter(|mark| !mark.contains(": 0</title>")));
    assert!(marks.iter().all(|mark| mark.contains("dot failure")));
    for title in ["crashes, cols 3: 1 of 1 failed", "crashes: 2 of 2 failed"] {
        assert!(marks.iter().any(|mark| mark.contains(title)), "{title}");
    }
}

#[test]
fn a_timed_run_has_its_tables_and_its_figures() {
    let dir = TestDir::new();
    let params = "{ rows = 1, cols = [2, 4, 8] }";
    dir.write(
        "sizes.toml",
        format!("[[group]]\nname = 'g'\nproblem = 'jigsaw'\ncount = 2\nparams = {params}"),
    );
    dir.run("run sizes.toml --measure time --solver a=builtin --solver '<b>=builtin' --solver c=false --out run").exits(1);
    let page = dir.read("run/report.html");
    for words in [
        "PAR-2 ms",
        "(virtual best)",
        "corrected for the 3 pairs",
        "Time against cols, log-log",
    ] {
        assert!(page.contains(words), "{words}");
    }
    dir.run("report run --figures figures").exits(1);
    let marks = |name: &str, class: &str| {
        let file = dir.read(&format!("figures/jigsaw-{name}.svg"));
        let svg = roxmltree::Document::parse(&file).unwrap();
        assert!(
            svg.descendants()
                .any(|node| node.text().is_some_and(|text| text.starts_with("<b>")))
        );
        svg.descendants()
            .filter(|node| node.attribute("class") == Some(class))
            .count()
    };
    assert_eq!(marks("time-against-cols-log-log", "error"), 6);
    assert_eq!(marks("time-against-cols-log-log", "dot failure"), 3);
    assert_eq!(marks("cactus-plot-of-times", "dot"), 12);
    assert_eq!(marks("cactus-plot-of-times", "dot failure"), 6);
}

#[test]
fn several_problems_lead_with_the_standings() {
    let dir = TestDir::new();
    let group = |problem, params| {
        format!(
            "[[group]]\nname = '{problem}'\nproblem = '{problem}'\ncount = 1\npoints = 5\nparams = {{ {params} }}\n"
        )
    };
    dir.write(
        "lab.toml",
        group("jigsaw", "rows = 1, cols = 2") + &group("stamps", "n = 8"),
    );
    dir.run("run lab.toml --solver crashes=false --solver builtin --out run")
        .exits(1);
    let page = dir.read("run/report.html");
    let standings = page.split("<section").nth(1).unwrap();
    let (first, second) = standings.split_once(">crashes<").unwrap();
    assert!(
        first.contains(">10&#x2f;10<") && second.contains(">RE</b> 0<"),
        "{standings}"
    );
}

#[test]
fn the_history_page_follows_new_runs() {
    let dir = with_boards(1);
    dir.run("run boards.toml --note older").exits(0);
    dir.run("history").exits(0);
    dir.run("run boards.toml --note <newer>").exits(0);
    let page = dir.read("reports/history.html");
    assert!(page.contains("older") && page.contains("&lt;newer&gt;"));
}

#[test]
fn the_page_of_verify_leads_with_its_findings_even_when_written_again() {
    let dir = TestDir::new();
    for case in ["a", "b"] {
        dir.write(&format!("cases/{case}.in"), "1\n");
        dir.write(&format!("cases/{case}.ans"), "1\n");
    }
    for name in ["accepted/right", "wrong_answer/lucky"] {
        dir.write(&format!("jury/{name}.py"), "print(1)\n");
    }
    dir.run("verify cases --submissions jury --no-sandbox --out run")
        .exits(1);
    let page = dir.read("run/report.html");
    let (lead, rest) = page.split_once("<nav>").unwrap();
    assert!(lead.contains("Not sound: 1 fault") && lead.contains("lucky"));
    for words in ["no case catches", "<li>a, b</li>", "Slowest accepted"] {
        assert!(rest.contains(words), "{words}");
    }
    dir.run("report run");
    assert!(page == dir.read("run/report.html"));
}

#[test]
fn a_rare_verdict_stays_in_a_sample_of_failures() {
    let dir = with_boards(3000);
    dir.write("answers/late/g-cols3-rows1-3000.out", "?");
    dir.run("run boards.toml --solver builtin --answers answers --out run")
        .exits(1);
    let rows = table(&dir.read("run/report.html"));
    let rare = rows
        .iter()
        .filter(|row| row[2] != "AC" && row[2] != "MISSING");
    assert_eq!(
        Vec::from_iter(rare.map(|row| &row[0])),
        ["g-cols3-rows1-3000"]
    );
}

#[test]
fn what_qualifies_a_rank_is_on_the_page() {
    let dir = TestDir::new();
    let checker = "checker = { command = 'sh check.sh', protocol = 'score-line' }";
    dir.write(
        "p/problem.toml",
        format!("name = 'p'\nobjective = 'max'\n{checker}"),
    );
    dir.write(
        "p/check.sh",
        r#"grep -q 1 "$2" || kill -9 $$; echo 'Score = 1'"#,
    );
    dir.write("cases/a.in", "a");
    dir.run("run cases --problem p --solver 'good=echo 1' --solver 'breaks=echo 2' --out run");
    let mut manifest: Value = serde_json::from_str(&dir.read("run/run.json")).unwrap();
    manifest["warnings"] = ["the clock was <fast>"].into();
    manifest["solvers"][0]["dropped_after"] = 1.into();
    dir.write("run/run.json", manifest.to_string());
    dir.run("report run");
    let page = dir.read("run/report.html");
    for text in [
        "The rank on p is provisional",
        "the clock was &lt;fast&gt;",
        "dropped after 1 case",
    ] {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
fn long_text_cannot_push_the_page_past_its_size_limit() {
    let dir = TestDir::new();
    // Each of these signs takes six bytes on the page.
    let names = (0..10_000).map(|case| format!("{}{case}", "<".repeat(90)));
    names.for_each(|name| dir.write(&format!("cases/{name}.in"), "?"));
    dir.run("run cases --problem jigsaw --out long").exits(1);
    let page = dir.read("long/report.html");
    assert!(page.len() < 5_000_000 && page.contains("The other 5,000 are in"));
}
