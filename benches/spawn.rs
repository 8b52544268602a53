//! What gradebench adds to the cost of starting a solver and of talking to one, and whether its
//! figures are right.
//!
//! `cargo bench --bench spawn -- [--release PATH] [--pahcer PATH] [--part PART] ...`

#[allow(dead_code, reason = "a benchmark uses only some of the helpers")]
#[path = "../tests/cli/common.rs"]
mod common;
#[allow(dead_code, reason = "a benchmark uses only some of the helpers")]
#[path = "../tests/cli/programs.rs"]
mod programs;
mod usage;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, thread};

use clap::{Parser, ValueEnum};
use common::BINARY;
use programs::{TestDir, unruly};
use usage::{Usage, measure, median};

const WORKERS: usize = 2;
const INTERACTIVE: &str =
    "name = 'next'\ninteractor = { command = '../talker judge', protocol = 'kattis' }\n";

#[derive(Parser)]
struct Options {
    /// An earlier release's binary, to be measured alongside.
    #[arg(long)]
    release: Option<PathBuf>,
    /// pahcer's binary, to be measured alongside.
    #[arg(long)]
    pahcer: Option<PathBuf>,
    #[arg(long, default_value_t = 1000)]
    cases: usize,
    /// Between the judge and the solver of one dialogue.
    #[arg(long, default_value_t = 100_000)]
    exchanges: usize,
    /// The tools take turns this many times, and the median counts.
    #[arg(long, default_value_t = 7)]
    rounds: usize,
    /// Only this part.
    #[arg(long)]
    part: Option<Part>,
    /// Be the baseline of this part, in the current folder.
    #[arg(long, hide = true)]
    bare: Option<Part>,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Overhead,
    Interactive,
    Dialogue,
    Accuracy,
}

fn main() {
    let options = Options::parse();
    match options.bare {
        Some(Part::Dialogue) => return bare_pipes("data/one.in"),
        Some(Part::Interactive) => return on_workers(options.cases, bare_interaction),
        Some(_) => return on_workers(options.cases, bare_case),
        None => {}
    }
    let is_wanted = |part| options.part.is_none_or(|only| only == part);
    if is_wanted(Part::Overhead) {
        overhead(&options);
    }
    if is_wanted(Part::Interactive) {
        interactive(&options);
    }
    if is_wanted(Part::Dialogue) {
        dialogue(&options);
    }
    if is_wanted(Part::Accuracy) {
        accuracy(options.rounds);
    }
}

/// A command that is measured, and its name.
struct Tool {
    name: &'static str,
    program: PathBuf,
    args: String,
}

impl Tool {
    fn new(name: &'static str, program: impl AsRef<Path>, args: &str) -> Self {
        Self {
            name,
            program: program.as_ref().canonicalize().unwrap(),
            args: args.to_owned(),
        }
    }

    fn measure(&self, dir: &TestDir) -> Usage {
        for made in ["run", "cache"] {
            let _ = fs::remove_dir_all(dir.path(made));
        }
        let mut command = Command::new(&self.program);
        command
            .args(shlex::split(&self.args).unwrap())
            .current_dir(dir.path(""));
        command.env("TMPDIR", dir.path("tmp"));
        command.env("GRADEBENCH_CACHE", dir.path("cache"));
        measure(command)
    }
}

/// Runs the tools in turns, and prints each one's medians beside the first's. Gives the CPU times.
fn compare(title: &str, dir: &TestDir, tools: &[Tool], rounds: usize) -> Vec<f64> {
    let mut samples = vec![Vec::new(); tools.len()];
    for _ in 0..rounds {
        for (tool, samples) in tools.iter().zip(&mut samples) {
            samples.push(tool.measure(dir));
        }
    }
    println!("| {title} | CPU (s) | wall (s) | CPU ÷ bare | wall ÷ bare |\n|---|--:|--:|--:|--:|");
    let medians = |samples: &Vec<Usage>| {
        (
            median(samples, |used| used.cpu),
            median(samples, |used| used.wall),
        )
    };
    let medians = Vec::from_iter(samples.iter().map(medians));
    let (bare_cpu, bare_wall) = medians[0];
    for (Tool { name, .. }, (cpu, wall)) in tools.iter().zip(&medians) {
        let (cpu_ratio, wall_ratio) = (cpu / bare_cpu, wall / bare_wall);
        println!("| {name} | {cpu:.3} | {wall:.3} | {cpu_ratio:.2} | {wall_ratio:.2} |");
    }
    println!();
    medians.into_iter().map(|(cpu, _)| cpu).collect()
}

fn input_name(case: usize) -> String {
    format!("data/{case:04}.in")
}

fn on_workers(cases: usize, work: fn(&str)) {
    thread::scope(|scope| {
        for worker in 0..WORKERS {
            let own = (worker..cases).step_by(WORKERS);
            scope.spawn(move || own.for_each(|case| work(&input_name(case))));
        }
    });
}

/// Starts the solver, reads its answer and waits for it: no limit, check or report.
fn bare_case(input: &str) {
    let output = Command::new("./trivial")
        .stdin(File::open(input).unwrap())
        .stderr(Stdio::inherit())
        .output();
    assert!(output.unwrap().status.success());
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
    let dir = TestDir::new();
    dir.compile("trivial", "trivial", &["-O2"]);
    fs::remove_file(dir.path("data/one.in")).unwrap();
    for case in 0..options.cases {
        dir.write(&input_name(case), format!("1 1\n{} 0 0 0 0\n", case + 1));
    }
    dir.write("pahcer_config.toml", pahcer_settings(options.cases));

    let bare = format!("--bare overhead --cases {}", options.cases);
    let plain = format!("run data --problem jigsaw --out run --solver ./trivial --jobs {WORKERS}");
    let sandboxed = format!("{plain} --sandbox");
    let mut tools = vec![
        Tool::new(
            "bare spawn-and-wait loop",
            env::current_exe().unwrap(),
            &bare,
        ),
        Tool::new("gradebench", BINARY, &plain),
        Tool::new("gradebench --sandbox", BINARY, &sandboxed),
    ];
    if let Some(release) = &options.release {
        tools.push(Tool::new("the release", release, &plain));
        tools.push(Tool::new("the release, --sandbox", release, &sandboxed));
    }
    if let Some(pahcer) = &options.pahcer {
        tools.push(Tool::new("pahcer (no limits, no checks)", pahcer, "run"));
    }
    let title = format!("{} cases on {WORKERS} workers", options.cases);
    let cpu = compare(&title, &dir, &tools, options.rounds);
    println!("CPU with --sandbox ÷ without: {:.2}", cpu[2] / cpu[1]);
    if options.release.is_some() {
        println!("The same for the release: {:.2}", cpu[4] / cpu[3]);
        println!(
            "CPU without --sandbox ÷ the release's: {:.2}",
            cpu[1] / cpu[3]
        );
    }
    println!();
}

/// Joins the judge and the solver, and waits for both.
fn bare_pipes(input: &str) {
    let mut judge = Command::new("./talker")
        .args(["judge", input])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let solver = Command::new("./talker")
        .arg("right")
        .stdin(judge.stdout.take().unwrap())
        .stdout(judge.stdin.take().unwrap())
        .status();
    assert!(solver.unwrap().success());
    assert_eq!(judge.wait().unwrap().code(), Some(42));
}

fn bare_interaction(input: &str) {
    let validator = Command::new("./talker")
        .arg("validate")
        .stdin(File::open(input).unwrap())
        .status();
    assert_eq!(validator.unwrap().code(), Some(42));
    bare_pipes(input);
}

/// Cases of one exchange, each with its validator, its interactor and its solver.
fn interactive(options: &Options) {
    let dir = TestDir::new();
    dir.compile("talker", "talker", &["-O2"]);
    fs::remove_file(dir.path("data/one.in")).unwrap();
    for case in 0..options.cases {
        dir.write(&input_name(case), format!("1 0 0 {case}\n"));
    }
    let validator = "validator = { command = '../talker validate', protocol = 'kattis' }";
    dir.write("next/problem.toml", format!("{INTERACTIVE}{validator}"));
    let bare = format!("--bare interactive --cases {}", options.cases);
    let run = format!(
        "run data --problem next --out run --solver './talker right' --jobs {WORKERS} --sandbox"
    );
    let mut tools = vec![
        Tool::new("bare", env::current_exe().unwrap(), &bare),
        Tool::new("gradebench --sandbox", BINARY, &run),
    ];
    let release = options.release.as_ref();
    tools.extend(release.map(|release| Tool::new("the release, --sandbox", release, &run)));
    let title = format!("{} interactive cases", options.cases);
    compare(&title, &dir, &tools, options.rounds);
    let rows = dir.rows("run/results.csv");
    assert!(rows.iter().all(|row| row["verdict"] == "AC"));
}

fn dialogue(options: &Options) {
    let dir = TestDir::new();
    dir.compile("talker", "talker", &["-O2"]);
    dir.write("data/one.in", format!("{}\n", options.exchanges));
    dir.write("next/problem.toml", INTERACTIVE);
    let run = "run data --problem next --out run --time-limit 60s --solver './talker right'";
    let tools = [
        Tool::new("bare pipes", env::current_exe().unwrap(), "--bare dialogue"),
        Tool::new("gradebench", BINARY, run),
    ];
    let title = format!("{} exchanges", options.exchanges);
    compare(&title, &dir, &tools, options.rounds);
    assert_eq!(dir.rows("run/results.csv")[0]["verdict"], "AC");
}

fn accuracy(rounds: usize) {
    const SOLVER: &str = "holds-and-computes";
    let dir = TestDir::with("unruly");
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        let run =
            dir.run(&(unruly(&[&format!("{SOLVER} 200")]) + "--time-limit 5s --memory-limit 1GiB"));
        run.expect(SOLVER, "AC", &[]);
        ours.push([
            run.figure(SOLVER, "cpu_ms"),
            run.figure(SOLVER, "memory_kib"),
        ]);

        let mut time = Command::new("/usr/bin/time");
        time.args(["-f", "%U %S %M", "./unruly", SOLVER, "answer", "200"])
            .current_dir(dir.path(""));
        let stderr = String::from_utf8(time.output().unwrap().stderr).unwrap();
        let figures: Vec<f64> = stderr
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
