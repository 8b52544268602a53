//! The harness's own costs: the main job, scaling, the journal, and very long runs.
//!
//! `cargo bench --bench harness -- [--parts main,scaling,long,journal] [--long-cases N]`

// The journal is private to the library, so its source is compiled in here.
#[path = "../src/results/journal.rs"]
#[allow(dead_code)]
mod journal;
#[path = "../src/results/row.rs"]
#[allow(dead_code)]
mod row;

#[path = "../tests/common/mod.rs"]
mod common;
mod usage;

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{fs, thread};

use clap::{Parser, ValueEnum};
use common::Desk;
use usage::{Usage, measure, median};

#[derive(Parser)]
struct Options {
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "main,scaling,long,journal"
    )]
    parts: Vec<Part>,
    /// The cases of the longest run; each takes about 600 bytes of disk.
    #[arg(long, default_value_t = 10_000_000)]
    long_cases: u64,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Main,
    Scaling,
    Journal,
    Long,
}

const ROUNDS: usize = 3;
const SCALING_ROUNDS: usize = 7;

fn main() {
    let options = Options::parse();
    for part in options.parts {
        let desk = Desk::new();
        match part {
            Part::Main => main_job(&desk),
            Part::Scaling => scaling(&desk),
            Part::Journal => journal_cost(&desk),
            Part::Long => long_runs(&desk, options.long_cases),
        }
        println!();
    }
}

fn write_spec(desk: &Desk, problem: &str, params: &str, count: u64) {
    let group =
        format!("name = 'cases'\nproblem = '{problem}'\ncount = {count}\nparams = {{ {params} }}");
    desk.write("spec.toml", format!("[[group]]\n{group}\n"));
}

fn write_small_jigsaws(desk: &Desk, count: u64) {
    write_spec(desk, "jigsaw", "rows = 3, cols = 3", count);
}

/// The median of some fresh runs into the folder `run`.
fn typical_run(desk: &Desk, arguments: &str) -> Usage {
    let run = |_| {
        let _ = fs::remove_dir_all(desk.path("run"));
        measure(desk.command(&format!("run {arguments} --out run")))
    };
    let runs = Vec::from_iter((0..ROUNDS).map(run));
    Usage {
        wall: median(&runs, |used| used.wall),
        cpu: median(&runs, |used| used.cpu),
        peak_mib: median(&runs, |used| used.peak_mib),
    }
}

fn print_row(what: &str, usage: Usage) {
    let Usage {
        wall,
        cpu,
        peak_mib,
    } = usage;
    println!("| {what} | {wall:.2} | {cpu:.2} | {peak_mib:.0} |");
}

const HEADER: &str = "| wall (s) | CPU (s) | peak (MiB) |\n|---|--:|--:|--:|";

fn main_job(desk: &Desk) {
    measure(desk.command("tables build"));
    println!("| the main job {HEADER}");
    print_row("`run`", typical_run(desk, "standard"));
}

/// Two cores may share hardware, so two processes that share nothing show what the machine allows.
fn scaling(desk: &Desk) {
    println!(
        "| cases | ms a case | 1 worker (s) | speed-up, 2 workers | speed-up, 2 processes |\n|---|--:|--:|--:|--:|"
    );
    for (problem, params, count) in [("stamps", "n = 200", 1000), ("cube", "", 150)] {
        write_spec(desk, problem, params, count);
        let round = |_| {
            [
                side_by_side(desk, &["--jobs 1"]),
                side_by_side(desk, &["--jobs 2"]),
                side_by_side(desk, &["--jobs 1 --shard 1/2", "--jobs 1 --shard 2/2"]),
            ]
        };
        let rounds = Vec::from_iter((0..SCALING_ROUNDS).map(round));
        let one = median(&rounds, |times| times[0]);
        let [workers, processes] = [1, 2].map(|way| median(&rounds, |times| times[0] / times[way]));
        let each = one * 1000.0 / count as f64;
        println!(
            "| {count} {problem} {params} | {each:.1} | {one:.2} | {workers:.2} | {processes:.2} |"
        );
    }
}

/// The wall-clock seconds of a run of the spec for each set of `flags`, all started together.
fn side_by_side(desk: &Desk, flags: &[&str]) -> f64 {
    let _ = fs::remove_dir_all(desk.path("runs"));
    let start = Instant::now();
    thread::scope(|scope| {
        for (at, flags) in flags.iter().enumerate() {
            scope.spawn(move || {
                desk.run(&format!("run spec.toml {flags} --out runs/{at}"))
                    .exits(0)
            });
        }
    });
    start.elapsed().as_secs_f64()
}

/// A run cannot do without its journal, so the journal's work is repeated here on its own:
/// writing and syncing the run's rows as often as the run did, and reading them back twice.
fn journal_cost(desk: &Desk) {
    const CASES: u64 = 1_000_000;
    const FLUSHES_A_SECOND: f64 = 4.0;

    write_small_jigsaws(desk, CASES);
    let run = typical_run(desk, "spec.toml --jobs 1");
    let stored = journal::Reader::open(&desk.path("run/journal.bin")).unwrap();
    let rows = Vec::from_iter(stored.records_from(0).map(|record| record.row));
    let repeat = |_| {
        let start = Instant::now();
        let writer = journal::Writer::open(&desk.path("copy"), 0).unwrap();
        for batch in rows.chunks((CASES as f64 / run.wall / FLUSHES_A_SECOND) as usize) {
            batch.iter().for_each(|row| writer.push(row));
            writer.flush().unwrap();
        }
        let reader = journal::Reader::open(&desk.path("copy")).unwrap();
        let starts = Vec::from_iter(reader.records_from(0).map(|record| record.bytes.start));
        starts
            .into_iter()
            .for_each(|start| drop(black_box(reader.row_at(start))));
        start.elapsed().as_secs_f64()
    };
    let times = Vec::from_iter((0..ROUNDS).map(repeat));
    let (journal, whole) = (median(&times, |&time| time), run.wall);
    println!(
        "| {CASES} small jigsaws, one worker | whole run (s) | journal (s) | added |\n|---|--:|--:|--:|"
    );
    println!(
        "| | {whole:.2} | {journal:.2} | {:.1}% |",
        100.0 * journal / (whole - journal)
    );
}

fn long_runs(desk: &Desk, most: u64) {
    println!("| 3 x 3 jigsaws {HEADER}");
    for count in [most / 100, most / 10, most] {
        write_small_jigsaws(desk, count);
        let step = |what: &str, command: &str| {
            let usage = measure(desk.command(command));
            print_row(&format!("{count}: {what}"), usage);
            usage
        };
        let whole = step("run", "run spec.toml --out run");
        fs::remove_dir_all(desk.path("run")).unwrap();

        let mut child = desk.command("run spec.toml --out run").spawn().unwrap();
        thread::sleep(Duration::from_secs_f64(whole.wall * 0.4));
        child.kill().and_then(|()| child.wait()).unwrap();
        step(
            "resume after SIGKILL at 40% of that time",
            "run spec.toml --out run --resume",
        );
        fs::remove_dir_all(desk.path("run")).unwrap();

        for number in 1..=4 {
            measure(desk.command(&format!(
                "run spec.toml --shard {number}/4 --out shards/{number}"
            )));
            fs::remove_file(desk.path(&format!("shards/{number}/results.csv"))).unwrap();
        }
        step(
            "merge 4 shards",
            "report shards/1 shards/2 shards/3 shards/4 --out run",
        );
        for folder in ["run", "shards"] {
            fs::remove_dir_all(desk.path(folder)).unwrap();
        }
    }
}
