//! The CPU that a Kattis package of many small cases takes, beside `verifyproblem`.
//!
//! `cargo bench --bench kattis -- [--verifyproblem PATH] [--cases N] [--rounds N] [--only JOB]`
//!
//! Both tools do the same work on one worker, from an empty cache: they compile the package's
//! programs, validate each input, and judge the submissions.
//!
//! With `--generate PACKAGE [--bt PATH]` it times `gen` beside `bt generate` instead: first on a
//! fresh copy with an empty cache, and then again with nothing changed. The files must be equal.
//! `bt` takes only the current format, to which `bt upgrade` brings a package.

#[allow(dead_code, reason = "a benchmark uses only some of the helpers")]
#[path = "../tests/cli/common.rs"]
mod common;
mod usage;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Parser, ValueEnum};
use common::{TestDir, column};
use usage::{Usage, measure, median};

const METADATA: &str = "\
problem_format_version: legacy
name: Sum
uuid: 8b0f6c1e-3d52-4c87-9a41-7e5d20c9f6b3
";
const VALIDATOR: &str = r#"#include <stdio.h>
int main(void) {
    int first, second;
    return scanf("%d %d", &first, &second) == 2 && first >= 0 && second >= 0 ? 42 : 43;
}
"#;
const INTERACTOR: &str = r#"#include <stdio.h>
int main(int count, char **args) {
    int first, second, sum;
    if (count < 2 || fscanf(fopen(args[1], "r"), "%d %d", &first, &second) != 2) return 1;
    printf("%d %d\n", first, second);
    fflush(stdout);
    return scanf("%d", &sum) == 1 && sum == first + second ? 42 : 43;
}
"#;
/// `FAULT` stands for what it does on the last case.
const SUBMISSION: &str = r#"#include <stdio.h>
int main(void) {
    int first, second;
    if (scanf("%d %d", &first, &second) != 2) return 1;
    if (first == 0) { FAULT; }
    printf("%d\n", first + second);
}
"#;
/// The wrong ones fail only on the last case, so that both tools run them on all.
const JURY: [(&str, &str); 5] = [
    ("accepted/sum", ""),
    ("accepted/padded", "putchar(' ')"),
    ("wrong_answer/more", "first++"),
    ("wrong_answer/silent", "return 0"),
    ("run_time_error/exits", "return 3"),
];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Job {
    /// `run` with one submission
    Batch,
    /// The same, with an interactor
    Interactive,
    /// `verify` with five submissions
    Verify,
}

#[derive(Parser)]
struct Options {
    /// problemtools' verifyproblem, to be measured alongside
    #[arg(long)]
    verifyproblem: Option<PathBuf>,
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(2..100_000))]
    cases: u32,
    /// The tools take turns this many times, and the median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    #[arg(long, value_name = "JOB")]
    only: Option<Job>,
    /// Time the generation of this package, which has a generators.yaml
    #[arg(long, value_name = "PACKAGE")]
    generate: Option<PathBuf>,
    /// BAPCtools' bt, to be measured alongside
    #[arg(long, requires = "generate")]
    bt: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn package(job: Job, cases: u32) -> TestDir {
    let dir = TestDir::new();
    dir.write("sum/problem.yaml", METADATA);
    dir.write("sum/.timelimit", "1\n");
    dir.write(
        "sum/problem_statement/problem.en.tex",
        "\\problemname{Sum}\nAdd two numbers.\n",
    );
    dir.write("sum/input_validators/validate.c", VALIDATOR);
    if job == Job::Interactive {
        dir.write(
            "sum/problem.yaml",
            format!("{METADATA}validation: custom interactive\n"),
        );
        dir.write("sum/output_validators/interact.c", INTERACTOR);
        dir.write("sum/data/sample/00000.interaction", "<1 2\n>3\n");
    }
    for (name, fault) in &JURY[..if job == Job::Verify { JURY.len() } else { 1 }] {
        dir.write(
            &format!("sum/submissions/{name}.c"),
            SUBMISSION.replace("FAULT", fault),
        );
    }
    for case in 0..cases {
        let group = if case == 0 { "sample" } else { "secret" };
        let (first, second) = (cases - 1 - case, case * 7919 % 1000);
        let stem = format!("sum/data/{group}/{case:05}");
        dir.write(&format!("{stem}.in"), format!("{first} {second}\n"));
        dir.write(&format!("{stem}.ans"), format!("{}\n", first + second));
    }
    dir
}

fn gradebench(dir: &TestDir, job: Job, round: u32, cases: u32) -> Usage {
    let run = format!("run-{round}");
    let mut command = dir.command(&match job {
        Job::Verify => "verify sum --jobs 1".to_owned(),
        _ => format!("run sum --submissions sum/submissions --jobs 1 --out {run}"),
    });
    command.env("GRADEBENCH_CACHE", dir.path(&format!("cache-{round}")));
    let used = measure(command);
    if job != Job::Verify {
        assert_eq!(
            column(&dir.results(&run), "verdict"),
            vec!["AC"; cases as usize]
        );
    }
    used
}

fn verifyproblem(dir: &TestDir, path: &Path) -> Usage {
    let mut command = Command::new(path);
    command.arg(dir.path("sum"));
    command.args(["--fixed_timelim", "1", "--parts", "data", "submissions"]);
    measure(command)
}

/// What a first and a second generation take, for gradebench and then for any `bt`.
fn generate(package: &Path, bt: Option<&Path>) -> Vec<[Usage; 2]> {
    let dir = TestDir::new();
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(package).arg(dir.path("problem"));
    measure(copy);
    let _ = std::fs::remove_dir_all(dir.path("problem/data"));
    let ours = || {
        let mut command = dir.command("gen problem --out ours");
        command.env("GRADEBENCH_CACHE", dir.path("cache"));
        measure(command)
    };
    let mut used = vec![[ours(), ours()]];
    if let Some(bt) = bt {
        // Its cache is in the temporary folder.
        dir.write("temporary/.keep", "");
        let theirs = || {
            // It exits with 1 after a mere warning, so its files have to show that it succeeded.
            let mut command = Command::new("sh");
            command.args(["-c", r#""$0" "$@" || [ $? = 1 ]"#]).arg(bt);
            // By default it would take only half of the cores.
            let cores = std::thread::available_parallelism().unwrap().to_string();
            command.args(["generate", "--no-visualizer", "--no-bar", "--jobs", &cores]);
            command
                .current_dir(dir.path("problem"))
                .env("TMPDIR", dir.path("temporary"));
            measure(command)
        };
        used.push([theirs(), theirs()]);
        // `bt` also makes a folder for a group without cases.
        let mut prune = Command::new("find");
        prune.arg(dir.path("problem/data"));
        prune.args(["-type", "d", "-empty", "-delete"]);
        measure(prune);
        let mut diff = Command::new("diff");
        diff.args(["-r", "-x", ".*"]);
        diff.args([dir.path("ours"), dir.path("problem/data")]);
        assert!(diff.status().unwrap().success(), "the files differ");
    }
    used
}

fn print_generation(package: &Path, options: &Options) {
    let rounds =
        Vec::from_iter((0..options.rounds).map(|_| generate(package, options.bt.as_deref())));
    println!(
        "| generation | tool | CPU (s) | wall (s) | wall ÷ gradebench |\n|---|---|--:|--:|--:|"
    );
    for (time, name) in ["first", "unchanged"].into_iter().enumerate() {
        for (place, tool) in ["gradebench", "bt"]
            .into_iter()
            .enumerate()
            .take(rounds[0].len())
        {
            let cpu = median(&rounds, |round| round[place][time].cpu);
            let wall = median(&rounds, |round| round[place][time].wall);
            let ratio = wall / median(&rounds, |round| round[0][time].wall);
            println!("| {name} | {tool} | {cpu:.2} | {wall:.2} | {ratio:.1} |");
        }
    }
}

fn main() {
    let options = Options::parse();
    if let Some(package) = &options.generate {
        return print_generation(package, &options);
    }
    let cases = options.cases;
    println!(
        "| {cases} cases | tool | CPU (s) | wall (s) | CPU ÷ gradebench |\n|---|---|--:|--:|--:|"
    );
    for &job in Job::value_variants() {
        if options.only.is_some_and(|only| only != job) {
            continue;
        }
        let dir = package(job, cases);
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for round in 0..options.rounds {
            ours.push(gradebench(&dir, job, round, cases));
            theirs.extend(
                options
                    .verifyproblem
                    .iter()
                    .map(|path| verifyproblem(&dir, path)),
            );
        }
        let name = job.to_possible_value().unwrap();
        for (tool, rounds) in [("gradebench", &ours), ("verifyproblem", &theirs)] {
            if !rounds.is_empty() {
                let cpu = median(rounds, |used| used.cpu);
                let wall = median(rounds, |used| used.wall);
                let ratio = cpu / median(&ours, |used| used.cpu);
                println!(
                    "| {} | {tool} | {cpu:.2} | {wall:.2} | {ratio:.1} |",
                    name.get_name()
                );
            }
        }
    }
}
