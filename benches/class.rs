//! What grading a class costs: the first time, a second time, as a lab grows, and with many tries.
//!
//! `cargo bench --bench class -- [first] [regrade] [lab] [tries] [FLAGS]`; `--help` lists the sizes.
//!
//! Every program differs from every other, and every first run starts with an empty cache of builds.

#[allow(dead_code, reason = "a benchmark uses only some of the helpers")]
#[path = "../tests/cli/common.rs"]
mod common;
mod students;
mod usage;

use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use common::{BINARY, TestDir, column};
use usage::{Usage, measure, median};

#[derive(Parser)]
struct Options {
    /// [default: all]
    #[arg(value_parser = ["first", "regrade", "lab", "tries"])]
    parts: Vec<String>,
    /// An earlier release's binary, whose first runs are compared with this one's
    #[arg(long, value_name = "PATH")]
    release: Option<PathBuf>,
    /// The classes of the first runs
    #[arg(long, value_delimiter = ',', default_value = "bits,named,java", value_parser = ["bits", "named", "java"])]
    classes: Vec<String>,
    /// The lab is graded with this many, and with ten times as many
    #[arg(long, default_value_t = 30)]
    students: usize,
    #[arg(long, default_value_t = 20)]
    cases: usize,
    #[arg(long, default_value_t = 10)]
    exercises: usize,
    /// With --problems and --tries, the size of the run under --pass-at
    #[arg(long, default_value_t = 10)]
    contestants: usize,
    #[arg(long, default_value_t = 100)]
    problems: usize,
    /// It is graded with this many, and with a tenth of them
    #[arg(long, default_value_t = 20)]
    tries: usize,
    /// The median of this many counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// Prints the CPU time of each class's first run, beside the release's.
fn first_runs(options: &Options) {
    let (students, cases) = (options.students, options.cases);
    println!("| {students} students, {cases} cases | CPU (s) | the release's | ratio |");
    println!("|---|--:|--:|--:|");
    let release = options.release.iter().map(|it| it.canonicalize().unwrap());
    let binaries = Vec::from_iter([BINARY.into()].into_iter().chain(release));
    for class in &options.classes {
        let dir = TestDir::new();
        let (title, verdicts) = students::write(&dir, class, students, cases);
        let cpu = |binary: &PathBuf| {
            let scratch = TestDir::new();
            let mut command = Command::new(binary);
            command
                .current_dir(dir.path(""))
                .env("GRADEBENCH_CACHE", scratch.path("cache"));
            let _ = std::fs::remove_dir_all(dir.path("run"));
            command.args("run tests --submissions class --time-limit 10s --out run".split(' '));
            let cpu = usage::measure_exiting(command, i32::from(verdicts.contains(&"CE"))).cpu;
            let rows = dir.results("run");
            let mut found = column(&rows, "verdict");
            found.sort();
            assert_eq!(found, verdicts);
            (cpu, rows)
        };
        let round = |_| {
            let runs = Vec::from_iter(binaries.iter().map(cpu));
            let messages = |rows| {
                let mut messages = column(rows, "message");
                messages.sort();
                messages
            };
            assert!(
                runs.iter()
                    .all(|run| messages(&run.1) == messages(&runs[0].1))
            );
            Vec::from_iter(runs.iter().map(|run| run.0))
        };
        let rounds = Vec::from_iter((0..options.rounds).map(round));
        print!("| {title} | {:.1} |", median(&rounds, |cpu| cpu[0]));
        if options.release.is_some() {
            let ratio = median(&rounds, |cpu| cpu[0] / cpu[1]);
            print!(" {:.1} | {ratio:.2} |", median(&rounds, |cpu| cpu[1]));
        }
        println!();
    }
}

fn hand_in(dir: &TestDir, student: usize, attempt: usize) {
    let source = format!(
        "#include <iostream>\n#include <vector>\n\
         int author = {student}, attempt = {attempt};\n\
         int main() {{ std::vector<int> n(2); std::cin >> n[0] >> n[1]; std::cout << n[0] + n[1]; }}\n"
    );
    let folder = format!("download/Student {student}_{student}_assignsubmission_file");
    dir.write(&format!("{folder}/sum.cpp"), source);
}

/// The CPU seconds of the first run, a regrade, and a second run.
fn round(options: &Options) -> [f64; 3] {
    let dir = TestDir::new();
    for case in 0..options.cases {
        dir.write(&format!("tests/{case}.in"), format!("{case} 1\n"));
        dir.write(&format!("tests/{case}.ans"), format!("{}\n", case + 1));
    }
    (0..options.students).for_each(|student| hand_in(&dir, student, 1));
    let cpu = |out, flags| {
        let mut command = dir.command(&format!(
            "run tests --submissions download --out {out} {flags}"
        ));
        command.env("GRADEBENCH_CACHE", dir.path("cache"));
        let cpu = measure(command).cpu;
        let accepted = vec!["AC"; options.students * options.cases];
        assert_eq!(column(&dir.results(out), "verdict"), accepted);
        cpu
    };
    let first = cpu("first", "");
    hand_in(&dir, 0, 2);
    [first, cpu("first", "--regrade"), cpu("second", "")]
}

/// Grades a table of shell scripts, so that no compiler's time hides the harness's own.
fn table([contestants, problems, tries]: [usize; 3], flags: &str) -> Usage {
    const CASES: usize = 2;
    let dir = TestDir::new();
    for problem in 1..=problems {
        for case in 0..CASES {
            dir.write(&format!("tests/ex{problem}/{case}.in"), format!("{case}\n"));
            dir.write(
                &format!("tests/ex{problem}/{case}.ans"),
                format!("{}\n", case + problem),
            );
        }
        for (author, nth) in (0..contestants).flat_map(|it| (0..tries).map(move |nth| (it, nth))) {
            let script = format!("#!/bin/sh\n# {author} {nth}\nread n; echo $((n + {problem}))\n");
            dir.write(
                &format!("class/author{author}/ex{problem}/try{nth}.sh"),
                script,
            );
        }
    }
    let tests = String::from_iter((1..=problems).map(|problem| format!(" tests/ex{problem}")));
    let mut command = dir.command(&format!("run{tests} --submissions class --out run {flags}"));
    command.env("GRADEBENCH_CACHE", dir.path("cache"));
    let usage = measure(command);
    let accepted = vec!["AC"; contestants * problems * tries * CASES];
    assert_eq!(column(&dir.results("run"), "verdict"), accepted);
    usage
}

/// Prints what a small and a large table cost.
fn growth(options: &Options, sizes: [[usize; 3]; 2], flags: &str) {
    println!("\n| contestants × problems × tries | CPU (s) | times the first | peak (MiB) |");
    println!("|---|--:|--:|--:|");
    let mut first = None;
    for size @ [contestants, problems, tries] in sizes {
        let rounds = Vec::from_iter((0..options.rounds).map(|_| table(size, flags)));
        let [cpu, peak] = [
            median(&rounds, |it| it.cpu),
            median(&rounds, |it| it.peak_mib),
        ];
        let ratio = cpu / *first.get_or_insert(cpu);
        println!("| {contestants} × {problems} × {tries} | {cpu:.2} | {ratio:.1} | {peak:.0} |");
    }
}

fn main() {
    let options = Options::parse();
    let wants = |part| options.parts.is_empty() || options.parts.iter().any(|it| it == part);
    if wants("first") {
        first_runs(&options);
    }
    if wants("regrade") {
        regrade(&options);
    }
    if wants("lab") {
        let sizes = [1, 10].map(|times| [options.students * times, options.exercises, 1]);
        growth(&options, sizes, "");
    }
    if wants("tries") {
        let tries = [options.tries.div_ceil(10), options.tries];
        let sizes = tries.map(|tries| [options.contestants, options.problems, tries]);
        growth(&options, sizes, "--pass-at 1");
    }
}

fn regrade(options: &Options) {
    let rounds = Vec::from_iter((0..options.rounds).map(|_| round(options)));
    let (students, cases) = (options.students, options.cases);
    println!(
        "| {students} students, {cases} cases | CPU (s) | share of the first run |\n|---|--:|--:|"
    );
    let jobs = [
        "first run",
        "regrade after one resubmission",
        "second run, unchanged",
    ];
    for (job, name) in jobs.iter().enumerate() {
        let cpu = median(&rounds, |cpu| cpu[job]);
        let share = median(&rounds, |cpu| cpu[job] / cpu[0]);
        println!("| {name} | {cpu:.2} | {share:.3} |");
    }
}
