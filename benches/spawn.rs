//! What gradebench adds to the cost of starting a solver, and whether its figures are right.
//!
//! `cargo bench --bench spawn -- [--pahcer PATH] [--cases N] [--rounds N] [--part PART]`

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/programs/mod.rs"]
mod programs;
mod usage;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use std::{env, thread};

use clap::{Parser, ValueEnum};
use programs::{Desk, unruly};
use usage::{measure, median};

const WORKERS: usize = 2;

#[derive(Parser)]
struct Options {
    /// pahcer's binary, to be measured alongside.
    #[arg(long)]
    pahcer: Option<PathBuf>,
    #[arg(long, default_value_t = 1000)]
    cases: usize,
    /// The tools take turns this many times, and the median counts.
    #[arg(long, default_value_t = 7)]
    rounds: usize,
    /// Only this part.
    #[arg(long)]
    part: Option<Part>,
    /// Be the bare loop, in the current folder.
    #[arg(long, hide = true)]
    bare: bool,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Overhead,
    Accuracy,
}

fn main() {
    let options = Options::parse();
    if options.bare {
        return bare_loop(options.cases);
    }
    if options.part != Some(Part::Accuracy) {
        overhead(&options);
    }
    if options.part != Some(Part::Overhead) {
        accuracy(options.rounds);
    }
}

fn input_name(case: usize) -> String {
    format!("data/{case:04}.in")
}

/// Starts the solver on each input, reads its answer and waits for it: no limit, check or report.
fn bare_loop(cases: usize) {
    let solve = |case| {
        let input = File::open(input_name(case)).unwrap();
        let output = Command::new("./trivial")
            .stdin(input)
            .stderr(Stdio::inherit())
            .output();
        assert!(output.unwrap().status.success());
    };
    thread::scope(|scope| {
        for worker in 0..WORKERS {
            scope.spawn(move || (worker..cases).step_by(WORKERS).for_each(solve));
        }
    });
}

/// pahcer at its cheapest: it saves no output and runs no checker.
fn pahcer_settings(cases: usize) -> String {
    format!(
        r#"general.version = "0.4.0"
        problem = {{ problem_name = "trivial", objective = "Max", score_regex = 'Score = (?P<score>\d+)' }}
        [test]
        start_seed = 0
        end_seed = {cases}
        threads = {WORKERS}
        out_dir = "pahcer"
        compile_steps = []
        test_steps = [{{ program = "./trivial", args = [], stdin = "data/{{SEED04}}.in", measure_time = true }}]"#
    )
}

fn overhead(options: &Options) {
    let desk = Desk::new();
    desk.compile("trivial", "trivial", &["-O2"]);
    fs::remove_file(desk.path("data/one.in")).unwrap();
    for case in 0..options.cases {
        desk.write(&input_name(case), format!("1 1\n{} 0 0 0 0\n", case + 1));
    }
    desk.write("pahcer_config.toml", pahcer_settings(options.cases));

    let other = |program: PathBuf, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(desk.path(""));
        command
    };
    let flags = format!("--solver ./trivial --jobs {WORKERS}");
    let bare = || {
        other(
            env::current_exe().unwrap(),
            &["--bare", "--cases", &options.cases.to_string()],
        )
    };
    let plain = || desk.command(&flags);
    let sandboxed = || desk.command(&format!("{flags} --sandbox"));
    let pahcer = || {
        other(
            options.pahcer.as_ref().unwrap().canonicalize().unwrap(),
            &["run"],
        )
    };
    let mut tools: Vec<(&str, &dyn Fn() -> Command)> = vec![
        ("bare spawn-and-wait loop", &bare),
        ("gradebench", &plain),
        ("gradebench --sandbox", &sandboxed),
    ];
    if options.pahcer.is_some() {
        tools.push(("pahcer (no limits, no checks)", &pahcer));
    }

    let mut samples = vec![Vec::new(); tools.len()];
    for _ in 0..options.rounds {
        for ((_, command), samples) in tools.iter().zip(&mut samples) {
            samples.push(measure(command()));
        }
    }
    println!(
        "| {} cases on {WORKERS} workers | CPU (s) | wall (s) | CPU ÷ bare |\n|---|--:|--:|--:|",
        options.cases
    );
    let bare_cpu = median(&samples[0], |used| used.cpu);
    for ((name, _), samples) in tools.iter().zip(&samples) {
        let (cpu, wall) = (
            median(samples, |used| used.cpu),
            median(samples, |used| used.wall),
        );
        println!("| {name} | {cpu:.3} | {wall:.3} | {:.2} |", cpu / bare_cpu);
    }
    println!();
}

fn accuracy(rounds: usize) {
    const SOLVER: &str = "holds-and-computes";
    let desk = Desk::with("unruly");
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        let run = desk
            .run(&(unruly(&[&format!("{SOLVER} 200")]) + "--time-limit 5s --memory-limit 1GiB"));
        run.expect(SOLVER, "AC", &[]);
        ours.push([
            run.figure(SOLVER, "cpu_ms"),
            run.figure(SOLVER, "memory_kib"),
        ]);

        let mut time = Command::new("/usr/bin/time");
        time.args(["-f", "%U %S %M", "./unruly", SOLVER, "answer", "200"])
            .current_dir(desk.path(""));
        let words = String::from_utf8(time.output().unwrap().stderr).unwrap();
        let figures: Vec<f64> = words
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        theirs.push([(figures[0] + figures[1]) * 1000.0, figures[2]]);
    }
    println!(
        "| a solver of 0.5 s and 200 MiB | gradebench | /usr/bin/time | difference |\n|---|--:|--:|--:|"
    );
    for (column, name) in ["CPU (ms)", "memory (KiB)"].into_iter().enumerate() {
        let (ours, theirs) = (
            median(&ours, |row| row[column]),
            median(&theirs, |row| row[column]),
        );
        println!(
            "| {name} | {ours:.0} | {theirs:.0} | {:+.1}% |",
            (ours / theirs - 1.0) * 100.0
        );
    }
}
