//! Reports by time. The runs are real, but the tests put times of their own in the journals.

use minicbor::{Decoder, Encoder};
use serde_json::{Value, json};

use crate::common::{TestDir, column};

/// An attempt's case, solver and number.
type Attempt<'a> = (&'a str, &'a str, u32);

impl TestDir {
    fn with_echo_tests(count: u32) -> Self {
        let dir = Self::new();
        for case in 1..=count {
            dir.write(&format!("tests/{case}.in"), format!("{case}\n"));
            dir.write(&format!("tests/{case}.ans"), format!("{case}\n"));
        }
        dir
    }

    /// Gives each attempt of `run` that CPU time and 10 ms more of wall time; None is a `TLE`.
    fn retime(&self, run: &str, ms: impl Fn(Attempt<'_>) -> Option<f64>) -> String {
        const CASE: u8 = 1;
        const SOLVER: u8 = 2;
        const VERDICT: u8 = 8;
        const CPU: u8 = 10;
        const WALL: u8 = 11;
        const ATTEMPT: u8 = 16;
        const TLE: u64 = 5;

        let path = self.path(&format!("{run}/journal.bin"));
        let old = std::fs::read(&path).unwrap();
        let (header, mut rest) =
            old.split_at(old.iter().position(|&byte| byte == b'\n').unwrap() + 1);
        let mut new = header.to_vec();
        while let Some((length, _)) = rest.split_first_chunk() {
            let body;
            (body, rest) = rest[8..].split_at(u32::from_le_bytes(*length) as usize);
            let mut decoder = Decoder::new(body);
            let mut fields = std::collections::BTreeMap::new();
            for _ in 0..decoder.map().unwrap().unwrap() {
                let (key, start) = (decoder.u8().unwrap(), decoder.position());
                decoder.skip().unwrap();
                fields.insert(key, body[start..decoder.position()].to_vec());
            }
            let [case, solver] = [CASE, SOLVER].map(|key| minicbor::decode(&fields[&key]).unwrap());
            let attempt = fields
                .get(&ATTEMPT)
                .map_or(1, |it| minicbor::decode(it).unwrap());
            let changes = match ms((case, solver, attempt)).map(|ms| (1000.0 * ms).round() as u64) {
                Some(micros) => [(CPU, micros), (WALL, micros + 10_000)],
                None => [(CPU, 1_000_000), (VERDICT, TLE)],
            };
            fields.extend(changes.map(|(key, value)| (key, minicbor::to_vec(value).unwrap())));
            let mut body = Vec::new();
            Encoder::new(&mut body).map(fields.len() as u64).unwrap();
            for (key, value) in fields {
                body.push(key);
                body.extend(value);
            }
            new.extend(
                [body.len() as u32, crc32fast::hash(&body)]
                    .map(u32::to_le_bytes)
                    .concat(),
            );
            new.extend(body);
        }
        std::fs::write(path, new).unwrap();
        self.set_noise(run, 0);
        self.run(&format!("report {run}")).stdout
    }

    fn set_noise(&self, run: &str, disturbed: u32) {
        let mut manifest = self.json(&format!("{run}/run.json"));
        manifest["noise"]["attempts"] = 100.into();
        manifest["noise"]["disturbed"] = disturbed.into();
        manifest["noise"]["redone"] = 0.into();
        self.write(&format!("{run}/run.json"), manifest.to_string());
    }

    /// The figures of `compare`, after checking that the exit code follows them.
    fn by_time(&self, sides: &str) -> Value {
        let ended = self.run(&format!("compare {sides} --json --fail-on-regression"));
        let figures: Value = serde_json::from_str(&ended.stdout).expect(&ended.stderr);
        ended.exits((figures["regression"] == true).into());
        figures
    }
}

fn number(case: &str) -> f64 {
    case.parse().unwrap()
}

#[test]
fn solvers_are_ranked_and_compared_by_their_median_times_with_par2() {
    let dir = TestDir::with_echo_tests(8);
    let solvers = "-s steady=cat -s 'a|b=cat' -s flaky=cat";
    dir.run(&format!(
        "run tests {solvers} --repeat 3 --measure time --time-limit 5s -o run"
    ))
    .exits(0);
    let text = dir.retime("run", |(case, solver, attempt)| match solver {
        "steady" => Some(10.0 * number(case) * [1.0, 9.0, 0.5][attempt as usize - 1]),
        "a|b" => Some(12.0 * number(case) + 1.0),
        _ => ((case, attempt) != ("8", 2)).then_some(1.0),
    });
    assert!(
        text.contains("varies between attempts for flaky (1 case)"),
        "{text}"
    );
    // One millisecond on seven cases, and 80 on the eighth.
    assert!(
        text.contains("(virtual best)") && text.contains("10.88"),
        "{text}"
    );
    let board = dir.rows("run/leaderboard.csv");
    for (name, expected) in [
        ("solver", ["steady", "a|b", "flaky"]),
        ("par2_ms", ["45", "55", "1250.875"]),
        ("cpu_ms_mean", ["45", "55", "1"]),
        ("wall_ms_mean", ["55", "65", "11"]),
        ("fastest", ["1", "0", "7"]),
    ] {
        assert_eq!(column(&board, name), expected, "{name}");
    }
    assert_eq!(column(&dir.rows("run/results.csv"), "attempts"), ["3"; 24]);
    let attempts = dir.rows("run/attempts.csv");
    assert_eq!(column(&attempts, "attempt"), ["1", "2", "3"].repeat(24));
    assert_eq!(
        column(&attempts[..3], "cpu_ms"),
        ["10.000", "90.000", "5.000"]
    );

    // SciPy's `ttest_rel` on the logarithms, at 1% and at a third of that.
    let figures = dir.by_time("run:steady 'run:a|b'");
    let ratios = &dir.rows("run/ratios.csv")[0];
    let time = &figures["time"];
    let found = [
        &time["ratio"],
        &time["interval"][0],
        &time["interval"][1],
        &time["p_value"],
    ];
    let corrected = ["ratio_low", "ratio_high"].map(|name| number(&ratios[name]));
    let found = found
        .map(|figure| figure.as_f64().unwrap())
        .into_iter()
        .chain(corrected);
    let scipy = [
        1.233674248930996,
        1.1984705600004275,
        1.2699120055772701,
        3.760710807048578e-08,
        1.190015549741288,
        1.2789346767832843,
    ];
    for (found, scipy) in found.zip(scipy) {
        assert!((found / scipy - 1.0).abs() < 1e-6, "{found} for {scipy}");
    }
    assert_eq!(
        [&figures["losses"], &figures["regression"]],
        [&json!(8), &json!(true)]
    );
    assert_eq!(dir.by_time("'run:a|b' run:steady")["regression"], false);
    assert_eq!(
        dir.by_time("run:steady 'run:a|b' --measure score")["regression"],
        false
    );
    dir.run("compare run:steady 'run:a|b' --clock wall")
        .says("times A's wall time");

    let markdown = dir.run("report run --markdown").stdout;
    assert!(
        markdown.starts_with("| problem | rank | solver |"),
        "{markdown}"
    );
    assert!(
        markdown.contains("| 2 | a\\|b | 8/8 |") && markdown.contains("the 3 pairs"),
        "{markdown}"
    );
    assert!(!text.contains("busy"));
    dir.set_noise("run", 30);
    dir.run("report run").says("The machine was busy");
}

#[test]
fn separate_runs_settle_only_a_large_difference() {
    let dir = TestDir::with_echo_tests(8);
    for (run, factor) in [("base", 1.0), ("drifted", 0.8), ("slow", 1.8)] {
        dir.run(&format!(
            "run tests -s {run}=cat --measure time -o reports/{run}"
        ))
        .exits(0);
        dir.retime(&format!("reports/{run}"), |(case, ..)| {
            Some(factor * 50.0 + number(case) / 9.0)
        });
    }
    let drifted = dir.by_time("reports/drifted reports/base");
    assert_eq!(
        [&drifted["significant"], &drifted["cpu"]["significant"]],
        [false; 2]
    );
    assert_eq!(dir.by_time("reports/base reports/slow")["regression"], true);
    dir.set_noise("reports/slow", 50);
    assert_eq!(
        dir.by_time("reports/base reports/slow")["regression"],
        false
    );

    dir.run("report reports/base reports/drifted -o merged")
        .says("timed in separate runs");
    assert_eq!(dir.by_time("merged")["significant"], false);

    let said = dir
        .run("compare reports/drifted reports/base")
        .says("cannot settle")
        .stdout;
    let command = said
        .lines()
        .last()
        .unwrap()
        .strip_prefix("  gradebench ")
        .unwrap();
    dir.run(&format!("{command} -o both")).exits(0);
    assert_eq!(dir.rows("both/attempts.csv").len(), 8 * 2 * 5);
    assert_eq!(dir.by_time("both")["advice"], Value::Null);

    let best = |flags: &str| {
        let versions: Vec<Value> =
            serde_json::from_str(&dir.run(&format!("history --json {flags}")).stdout).unwrap();
        versions
            .iter()
            .find(|version| version["best"] == true)
            .unwrap()["solver"]
            .clone()
    };
    assert_eq!([best(""), best("--measure score")], ["drifted", "base"]);
}

#[test]
fn exponents_hold_the_other_parameters_fixed_and_leave_out_timeouts() {
    let dir = TestDir::new();
    dir.write("p/problem.toml", "name = 'p'\nobjective = 'max'\n\
        generator = { command = 'echo {n} {side} {m} {k}', params = { n = 1, side = 1, m = 1, k = 1 } }\n\
        checker = { command = 'sh check.sh', protocol = 'score-line' }");
    dir.write("p/check.sh", "echo Score = 1");
    let sizes = [1, 2, 4, 8, 16]
        .into_iter()
        .flat_map(|n| [1, 3, 9].map(|m| (n, m)));
    let groups = sizes.map(|(n, m)| {
        format!("[[group]]\nname = 'g{n}x{m}x'\nproblem = 'p'\nparams = {{ n = {n}, side = {}, m = {m}, k = 7 }}\n", n * n)
    });
    dir.write("spec.toml", String::from_iter(groups));
    dir.run("run spec.toml -s cat --measure time -o run")
        .exits(0);
    let text = dir.retime("run", |(case, ..)| {
        let mut numbers = case[1..].split('x').map(number);
        let (n, m) = (numbers.next()?, numbers.next()?);
        Some(30.0 + n * n * m).filter(|&ms| ms < 500.0)
    });
    let rows = dir.rows("run/scaling.csv");
    assert_eq!(column(&rows, "parameter"), ["k", "m", "n", "side"]);
    assert_eq!(column(&rows, "exponent"), ["", "1", "2", "1"]);
    assert!(text.contains("n, with side"), "{text}");
}

#[test]
fn shards_with_repeats_merge_into_the_whole_run() {
    let dir = TestDir::with_echo_tests(4);
    dir.write("odd.sh", "[ $1 = 3 ] || cat");
    let run = "run tests -s 's=sh odd.sh {attempt}'";
    for (shard, repeat, out) in [(1, 2, "early"), (1, 3, "one"), (2, 3, "two")] {
        dir.run(&format!(
            "{run} --shard {shard}/2 --repeat {repeat} -o {out}"
        ));
    }
    dir.run("report early one two -o whole").exits(1);
    assert_eq!(
        column(&dir.rows("whole/attempts.csv"), "verdict"),
        ["AC", "AC", "WA"].repeat(4)
    );
}

#[test]
fn a_check_for_regressions_refuses_too_few_inputs_to_find_one() {
    let dir = TestDir::new();
    for case in 0..5 {
        dir.write(&format!("data/{case}.in"), format!("{case}\n"));
        dir.write(&format!("data/{case}.ans"), format!("{case}\n"));
    }
    dir.run("run data --solver old=cat --solver 'new=cat -' --measure time --out run")
        .exits(0);
    dir.run("compare run:old run:new").exits(0);
    dir.run("compare run:old run:new --fail-on-regression")
        .exits(2)
        .says("fewer than 6 distinct inputs");
}
