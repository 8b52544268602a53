//! `run`: rows, totals, kept files and handed-in answers.

use crate::common::{TestDir, column};

const ONE_PIECE: &str = "1 1\n1 0 0 0 0\n";

#[test]
fn the_standard_dataset_is_accepted_whole() {
    let dir = TestDir::new();
    dir.run("run --solver 'builtin --effort 1 --time-limit 1min' --time-limit 1min")
        .exits(0);
    let rows = dir.rows("reports/latest/results.csv");
    assert!(rows.len() >= 1000);
    assert!(
        rows.iter()
            .all(|row| row["verdict"] == "AC" && row["memory_kib"].is_empty())
    );
    assert_eq!(dir.json("reports/latest/run.json")["complete"], true);
}

#[test]
fn results_do_not_depend_on_jobs() {
    let dir = TestDir::new();
    let solvers = "-s builtin -s 'quick=builtin --effort 1 --method 2sat' -s cat";
    dir.run(&format!("run smoke {solvers} --jobs 1 --out one"))
        .exits(1);
    let jobs = std::thread::available_parallelism().unwrap().get() + 1;
    dir.run(&format!("run smoke {solvers} --jobs {jobs} --out many"))
        .exits(1)
        .says(&format!("{jobs} jobs on"));
    assert_eq!(dir.results("one"), dir.results("many"));
}

#[test]
fn the_columns_are_the_documented_ones() {
    let dir = TestDir::new();
    dir.run("run smoke --problem cube --out run").exits(0);
    let header = |file| {
        dir.read(&format!("run/{file}.csv"))
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    let totals = "cases,accepted,total_score,mean_score,relative_score,\
        cpu_ms_mean,cpu_ms_p50,cpu_ms_p95,cpu_ms_max,memory_kib_max";
    assert_eq!(
        header("results"),
        "problem,dataset,group,case,solver,verdict,score,cpu_ms,wall_ms,memory_kib,\
         seed,input_hash,message,param_scramble,moves,optimal,attempts"
    );
    assert_eq!(
        header("summary"),
        format!("problem,dataset,group,solver,{totals},points,max_points,wall_ms_mean,par2_ms")
    );
    assert_eq!(
        header("leaderboard"),
        format!(
            "problem,rank,solver,{totals},points,max_points,dropped_after,wall_ms_mean,par2_ms,fastest"
        )
    );
    let first = &dir.results("run")[0];
    assert_eq!(
        ["score", "moves", "optimal"].map(|name| &*first[name]),
        ["290", "1", "true"]
    );
}

#[test]
fn relative_scores_and_ranks_follow_from_the_rows() {
    let dir = TestDir::new();
    let solved = ["UP Y", "FRONT O", "LEFT G", "RIGHT B", "BACK R", "DOWN W"];
    let solved = solved
        .map(|face| format!("{face}{}\n", face[face.len() - 1..].repeat(8)))
        .concat();
    dir.write("set/a.in", &solved);
    dir.write("set/b.in", &solved);
    dir.write("set/broken.in", "UP");
    // These score 290, 190, 50 (unsolved) and 0.
    let [none, two, one, junk] = ["0", "2 R Ri", "1 R", "?"];
    for (solver, a, b) in [
        ("best", none, two),
        ("equal", none, two),
        ("mid", two, one),
        ("bad", junk, junk),
    ] {
        dir.write(&format!("in/{solver}/a.out"), a);
        dir.write(&format!("in/{solver}/b.out"), b);
    }
    dir.run("run set --problem cube --answers in --out run")
        .exits(1);
    let board = dir.rows("run/leaderboard.csv");
    assert_eq!(column(&board, "solver"), ["best", "equal", "mid", "bad"]);
    assert_eq!(column(&board, "rank"), ["1", "1", "3", "4"]);
    assert_eq!(column(&board, "accepted"), ["2", "2", "1", "0"]);
    assert_eq!(column(&board, "mean_score"), ["240", "240", "120", "0"]);
    let relative: f64 = board[2]["relative_score"].parse().unwrap();
    assert!((relative - (190.0 / 290.0 + 50.0 / 190.0) / 2.0).abs() < 1e-9);
}

#[test]
fn cpu_totals_agree_with_the_rows() {
    let dir = TestDir::new();
    dir.run("gen jigsaw rows=6 cols=6 --count 40 --out set")
        .exits(0);
    dir.run("run set --out run").exits(0);
    let rows = dir.rows("run/results.csv");
    let mut times = Vec::from_iter(
        column(&rows, "cpu_ms")
            .iter()
            .map(|ms| ms.parse::<f64>().unwrap()),
    );
    times.sort_by(f64::total_cmp);
    let total = |name: &str| dir.rows("run/summary.csv")[0][name].parse::<f64>().unwrap();
    assert_eq!(
        ["cpu_ms_p50", "cpu_ms_p95", "cpu_ms_max"].map(total),
        [times[19], times[37], times[39]]
    );
    assert!((total("cpu_ms_mean") - times.iter().sum::<f64>() / 40.0).abs() < 0.001);
}

#[test]
fn a_bad_case_is_invalid_for_every_solver_and_the_run_goes_on() {
    let dir = TestDir::new();
    dir.write("set/counted.in", "1 2\n1 0 a 0 0\n2 0 b 0 0\n");
    dir.write("set/good.in", ONE_PIECE);
    dir.write("set/malformed.in", "1 1\n1 O 0 0 0\n");
    // Every count is right, but the pieces close into two rings of two.
    dir.write(
        "set/searched.in",
        "2 2\n1 0 0 a b\n2 0 0 b a\n3 0 0 c d\n4 0 0 d c\n",
    );
    dir.run("run set --problem jigsaw -s 'sed=sed 1d' -s builtin --out run")
        .exits(1);
    let rows = dir.results("run");
    let expected = ["INVALID", "AC", "INVALID", "INVALID"]
        .map(|verdict| [verdict; 2])
        .concat();
    assert_eq!(column(&rows, "verdict"), expected);
    assert_eq!(column(&rows, "score").concat(), "11");
    assert!(rows[4]["message"].contains("line 2"));
    assert_eq!(
        column(&dir.rows("run/leaderboard.csv"), "relative_score"),
        ["1", "1"]
    );
    assert_eq!(
        dir.read("run/failures/sed/set/malformed.in"),
        dir.read("set/malformed.in")
    );
}

#[test]
fn a_builtin_solver_with_no_answer_by_its_deadline_is_tle() {
    let dir = TestDir::new();
    dir.run("gen jigsaw letters=9 --out set").exits(0);
    dir.run("run set --time-limit 20ms")
        .exits(1)
        .says("hard band")
        .says("TLE")
        .says("--time-limit");
}

#[test]
fn a_failure_is_kept_and_its_command_repeats_it() {
    let dir = TestDir::new();
    let solver = "noisy=sh -c \"echo oops >&2; echo 1\"";
    let ended = dir
        .run(&format!(
            "run smoke -p jigsaw -s builtin -s '{solver}' --out run"
        ))
        .exits(1);
    let kept = |ending| {
        dir.read(&format!(
            "run/failures/noisy/smoke/jigsaw-cols1-letters8-rows1-0001.{ending}"
        ))
    };
    assert_eq!(["in", "out", "err"].map(kept), [ONE_PIECE, "1\n", "oops\n"]);
    let (_, command) = ended
        .stdout
        .split_once(&format!("repeat it: {}", crate::common::BINARY))
        .unwrap();
    dir.run(command)
        .exits(1)
        .says("0 of 1 result accepted")
        .says("PE for noisy");
}

#[test]
fn failures_are_capped() {
    let dir = TestDir::new();
    dir.run("gen stamps n=2 --count 60 --out set").exits(0);
    dir.run("run set -s false --out run").exits(1);
    let kept = std::fs::read_dir(dir.path("run/failures/false/set")).unwrap();
    assert_eq!(
        kept.filter(|file| file.as_ref().unwrap().path().extension().unwrap() == "in")
            .count(),
        50
    );
}

#[test]
fn kept_outputs_can_be_handed_in() {
    let dir = TestDir::new();
    dir.run("run smoke -s '../é 1=builtin'").exits(2);
    dir.run("run smoke -s '../é=builtin' --keep-outputs --out first")
        .exits(0);
    let outputs = "first/outputs/%2E.%2Fé";
    std::fs::rename(
        dir.path(&format!("{outputs}/cube-scramble1-0001.out")),
        dir.path(&format!("{outputs}/typo.out")),
    )
    .unwrap();
    dir.run("run smoke --answers first/outputs --out second")
        .exits(1)
        .says("match no case")
        .says("typo.out");
    for (first, second) in dir.results("first").iter().zip(dir.results("second")) {
        let expected = if first["case"] == "cube-scramble1-0001" {
            ("MISSING", "0")
        } else {
            ("AC", &*first["score"])
        };
        assert_eq!((&*second["verdict"], &*second["score"]), expected);
        assert_eq!(second["solver"], "../é");
    }
}

#[test]
fn names_stay_text_in_spreadsheets_and_terminals() {
    let dir = TestDir::new();
    dir.write("set/=1+1.in", ONE_PIECE);
    dir.write("in/@sum\x1b[2J/=1+1.out", "\x1b[31m");
    let ended = dir
        .run("run set -p jigsaw --answers in --out run --excel")
        .exits(1);
    assert!(!ended.stdout.contains('\x1b'));
    for file in ["results", "summary", "leaderboard"] {
        let text = dir.read(&format!("run/{file}.csv"));
        assert!(text.starts_with('\u{feff}') && text.contains(",'@sum") && !text.contains('\x1b'));
    }
    assert_eq!(dir.results("run")[0]["case"], "'=1+1");
}

#[test]
fn a_crash_is_shown_with_its_last_words() {
    let dir = TestDir::new();
    dir.write("crash.sh", "echo the cause >&2; exit 3");
    for command in ["run smoke -p jigsaw", "stress jigsaw --for 1s --out found"] {
        dir.run(&format!("{command} --solver 'sh crash.sh'"))
            .exits(1)
            .says("exited with code 3\n  | the cause\n");
    }
}

#[test]
fn only_run_advises_resuming_an_occupied_folder() {
    let dir = TestDir::new();
    dir.run("run smoke -p jigsaw --out run").exits(0);
    dir.run("run smoke --out run").exits(2).says("add --resume");
    dir.run("report run --out run")
        .exits(2)
        .says("choose another folder for the run\n");
}

#[test]
fn unusable_solvers_stop_a_run_before_it_starts() {
    let dir = TestDir::new();
    dir.run("run smoke -s a=cat -s a=builtin")
        .exits(2)
        .says("two solvers are named `a`");
    dir.run("run smoke -s ./absent").exits(2).says("./absent");
    dir.run("run smoke -s 'builtin --efort 1'")
        .exits(2)
        .says("--efort");
    dir.run("run smoke -p jigsaw -s 'builtin --optimal'")
        .exits(2)
        .says("--optimal is for cube");
    assert!(!dir.path("reports").exists());
}

#[test]
fn a_narrow_miss_is_tried_again_alone() {
    let dir = TestDir::new();
    dir.write("set/a.in", ONE_PIECE);
    // Just over the limit on its first start, and quick on its second.
    dir.write(
        "late.py",
        "import os, sys, time\n\
         mark = sys.argv[1] + '/mark'\n\
         if not os.path.exists(mark):\n    open(mark, 'w')\n    while time.process_time() < 1.01: pass\n\
         print('1 0 0 0 0')\n",
    );
    let python = std::process::Command::new("python3")
        .args(["-c", "import sys; print(sys.executable)"])
        .output();
    let python = String::from_utf8(python.unwrap().stdout).unwrap();
    let command = format!(
        "run set -p jigsaw -s 'late={} late.py .' -s builtin --memory-limit 1GiB",
        python.trim()
    );
    dir.run(&format!("{command} --jobs 2")).exits(0);
    std::fs::remove_file(dir.path("mark")).unwrap();
    dir.run(&format!("{command} --jobs 1")).exits(1).says("TLE");
}

#[test]
fn runs_without_out_never_share_a_folder() {
    let dir = TestDir::new();
    for _ in 0..3 {
        dir.run("run smoke -p stamps").exits(0);
    }
    assert_eq!(std::fs::read_dir(dir.path("reports")).unwrap().count(), 4);
}
