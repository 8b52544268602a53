//! How `history` grows with the number of runs.
//!
//! `cargo bench --bench tuning -- [--runs N] [--cases N]`

#[allow(dead_code, reason = "a benchmark uses only some of the helpers")]
#[path = "../tests/cli/common.rs"]
mod common;
mod usage;

use std::fs;

use clap::Parser;
use common::TestDir;
use usage::{measure, median};

#[derive(Parser)]
struct Options {
    /// The history is also measured at a quarter of this, and at four times.
    #[arg(long, default_value_t = 300)]
    runs: usize,
    #[arg(long, default_value_t = 1000)]
    cases: u64,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

const ROUNDS: usize = 5;

fn main() {
    let Options { runs, cases, .. } = Options::parse();
    let dir = TestDir::new();
    let group = format!("name = 'g'\nproblem = 'jigsaw'\ncount = {cases}");
    let params = "params = { rows = 4, cols = 4 }";
    dir.write("spec.toml", format!("[[group]]\n{group}\n{params}"));
    dir.run("run spec.toml --out first").exits(0);

    println!(
        "| runs of {cases} cases | seconds | CPU seconds | CPU µs a row | peak MiB |\n|---:|---:|---:|---:|---:|"
    );
    let mut copies = 0;
    for runs in [runs / 4, runs, runs * 4] {
        for copy in copies..runs {
            for file in ["run.json", "journal.bin"] {
                let content = fs::read(dir.path(&format!("first/{file}"))).unwrap();
                dir.write(&format!("reports/{copy}/{file}"), content);
            }
        }
        copies = runs;
        let listed = dir.run("history --json").exits(0).stdout;
        let listed: Vec<serde_json::Value> = serde_json::from_str(&listed).unwrap();
        assert!(listed.len() == runs && listed.iter().all(|version| version["cases"] == cases));

        let rounds = Vec::from_iter((0..ROUNDS).map(|_| measure(dir.command("history"))));
        let seconds = median(&rounds, |usage| usage.wall);
        let cpu = median(&rounds, |usage| usage.cpu);
        let each = 1e6 * cpu / (runs as f64 * cases as f64);
        let peak = median(&rounds, |usage| usage.peak_mib);
        println!("| {runs} | {seconds:.3} | {cpu:.3} | {each:.2} | {peak:.0} |");
    }
}
