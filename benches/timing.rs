//! Whether timing reports can be trusted: false alarms, real differences found, exponents, and
//! accuracy and cost beside hyperfine. It needs `cc` and an idle machine.
//!
//! `cargo bench --bench timing -- [PART]... [--hyperfine PATH]`

#[allow(dead_code, reason = "a benchmark uses only some of the helpers")]
#[path = "../tests/cli/common.rs"]
mod common;
mod usage;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Parser, ValueEnum};
use common::{TestDir, project_file};
use serde_json::Value;
use usage::{measure, median};

#[derive(Parser)]
struct Options {
    /// [default: all]
    parts: Vec<Part>,
    /// For `alarms`: the runs on an idle machine, and again on a busy one.
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(2..))]
    tries: u16,
    /// For `alarms`: the program's time, and each run's size.
    #[arg(long, default_value_t = 1.0)]
    alarm_ms: f64,
    #[arg(long, default_value_t = 20)]
    alarm_cases: u32,
    #[arg(long, default_value_t = 3)]
    alarm_repeat: u32,
    /// For `power`: each run has this many copies of either program, and so its square of tries.
    #[arg(long, default_value_t = 5)]
    copies: usize,
    #[arg(long, default_value_t = 4)]
    power_runs: usize,
    /// For `power`: the faster program's time.
    #[arg(long, default_value_t = 50.0)]
    power_ms: f64,
    /// For `peer`, which is left out without it.
    #[arg(long, value_name = "PATH")]
    hyperfine: Option<PathBuf>,
    /// For `peer`: the programs' times, and how often the two tools take turns on each.
    #[arg(long, value_delimiter = ',', default_value = "1,50,1000")]
    peer_ms: Vec<f64>,
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Alarms,
    Power,
    Growth,
    Peer,
}

struct Bench {
    dir: TestDir,
    steps_per_ms: f64,
}

impl Bench {
    fn new() -> Self {
        const STEPS: f64 = 2e7;

        let dir = TestDir::new();
        let mut build = Command::new("cc");
        build.args(["-O2", &project_file("tests/programs/work.c"), "-o"]);
        assert!(build.arg(dir.path("work")).status().unwrap().success());
        let rounds = [0; 5].map(|_| {
            let mut work = Command::new(dir.path("work"));
            work.arg(STEPS.to_string());
            measure(work)
        });
        let steps_per_ms = STEPS / (1000.0 * median(&rounds, |usage| usage.cpu));
        Self { dir, steps_per_ms }
    }

    /// The command of a program that works for about `ms`.
    fn program(&self, ms: f64) -> String {
        format!(
            "{} {:.0}",
            self.dir.path("work").display(),
            ms * self.steps_per_ms
        )
    }

    /// Writes a folder of tests, and gives its name.
    fn cases(&self, count: u32) -> String {
        for case in 0..count {
            for extension in ["in", "ans"] {
                self.dir.write(
                    &format!("tests{count}/{case}.{extension}"),
                    format!("{case}\n"),
                );
            }
        }
        format!("tests{count}")
    }

    fn compare(&self, a: &str, b: &str) -> Value {
        serde_json::from_str(
            &self
                .dir
                .run(&format!("compare {a} {b} --json"))
                .exits(0)
                .stdout,
        )
        .unwrap()
    }

    /// A program against itself. No attempt serves two tries of one line of the table.
    fn alarms(&self, options: &Options) {
        let Options {
            alarm_ms,
            alarm_cases,
            alarm_repeat,
            ..
        } = *options;
        let (tries, cases, program) = (
            usize::from(options.tries),
            self.cases(alarm_cases),
            self.program(alarm_ms),
        );
        let flags =
            format!("-s 'a={program}' -s 'b={program}' --repeat {alarm_repeat} --measure time");
        let runs = |name: &str| {
            for run in 0..tries {
                self.dir
                    .run(&format!(
                        "run {cases} {flags} --no-reports --out {name}{run}"
                    ))
                    .exits(0);
            }
        };
        runs("idle");
        under_load(|| runs("busy"));

        println!(
            "\nA program of {alarm_ms} ms against itself, on {alarm_cases} cases with {alarm_repeat} repeats:\n"
        );
        println!(
            "| A and B | called different, of {tries} | least ratio | greatest |\n|---|---:|---:|---:|"
        );
        // Runs that are far apart have the most drift between them.
        for (name, [a, b], apart) in [
            ("one run, idle", ["idle"; 2], 0),
            ("one run, busy", ["busy"; 2], 0),
            ("two runs, idle", ["idle"; 2], tries / 2),
            ("two runs, busy", ["busy"; 2], tries / 2),
            ("two runs, one busy", ["idle", "busy"], 0),
        ] {
            let other = |run: usize| (run + apart) % tries;
            let all = (0..tries)
                .map(|run| self.compare(&format!("{a}{run}:a"), &format!("{b}{}:b", other(run))));
            print_tries(name, &Vec::from_iter(all));
        }
    }

    /// A program against one that works 5% longer.
    fn power(&self, options: &Options) {
        let Options {
            copies,
            power_runs,
            power_ms,
            ..
        } = *options;
        let cases = self.cases(30);
        let [fast, slow] = [1.0, 1.05].map(|factor| self.program(factor * power_ms));
        let solvers =
            (0..copies).map(|copy| format!(" -s 'fast{copy}={fast}' -s 'slow{copy}={slow}'"));
        let solvers = String::from_iter(solvers);
        let mut tries = Vec::new();
        for run in (0..power_runs).map(|run| format!("power{run}")) {
            self.dir
                .run(&format!(
                    "run {cases}{solvers} --repeat 5 --measure time --out {run}"
                ))
                .exits(0);
            let pairs = (0..copies).flat_map(|a| (0..copies).map(move |b| (a, b)));
            tries.extend(
                pairs.map(|(a, b)| {
                    self.compare(&format!("{run}:fast{a}"), &format!("{run}:slow{b}"))
                }),
            );
        }
        let independent = copies * power_runs;
        println!("\n5% more work in a program of {power_ms} ms, on 30 cases with 5 repeats.");
        println!(
            "The tries pair up {independent} timings of either program, so they are not independent:\n"
        );
        println!(
            "| A and B | called different, of {} | least ratio | greatest |\n|---|---:|---:|---:|",
            tries.len()
        );
        print_tries("one run, idle", &tries);
    }

    /// Four programs that take 20 ms to start, on sizes of which the last is meant to time out.
    fn growth(&self) {
        println!(
            "\n| program | truth | exponent | 95% interval | cases that timed out |\n|---|---:|---:|---:|---:|"
        );
        let tools = "generator = { command = 'echo {n} {seed}', params = { n = 1 } }\n\
            reference = { command = 'sh first.sh' }\nchecker = { protocol = 'tokens' }";
        self.dir
            .write("size/problem.toml", format!("name = 'size'\n{tools}"));
        self.dir.write("size/first.sh", "read n seed; echo $n");
        // The size at which each takes about 200 ms, and its exponent in the middle of the sizes.
        let steps = 200.0 * self.steps_per_ms;
        for (growth, size, truth) in [
            ("linear", steps, 1.0),
            ("sort", 1e6, 1.0 + 1.0 / 2e5_f64.ln()),
            ("quadratic", (2.0 * steps).sqrt(), 2.0),
            ("cubic", steps.cbrt(), 3.0),
        ] {
            let shares = [1.0 / 64.0, 1.0 / 16.0, 0.125, 0.25, 0.5, 1.0, 16.0_f64];
            let sizes = shares.map(|share| (size * share.powf(1.0 / f64::round(truth))) as u64);
            let group = "[[group]]\nname = 'g'\nproblem = 'size'\ncount = 3\ntime_limit = '1s'";
            self.dir.write(
                "sizes.toml",
                format!("{group}\nparams = {{ n = {sizes:?} }}"),
            );
            let program = self.program(20.0);
            self.dir.run(&format!(
                "run sizes.toml -s '{program} {growth}' --measure time --out {growth}"
            ));
            let rows = self.dir.rows(&format!("{growth}/results.csv"));
            let timed_out = rows.iter().filter(|row| row["verdict"] == "TLE").count();
            let fit = &self.dir.rows(&format!("{growth}/scaling.csv"))[0];
            let [exponent, low, high] =
                ["", "_low", "_high"].map(|end| &fit[&format!("exponent{end}")]);
            println!(
                "| {growth} | {truth:.2} | {exponent} | {low} to {high} | {timed_out} of {} |",
                rows.len()
            );
        }
    }

    /// Medians of wall time, and each tool's whole time over its attempts.
    fn peer(&self, hyperfine: &Path, options: &Options) {
        println!(
            "\n| program | attempts | our median ms | hyperfine's | our ms an attempt | hyperfine's | cost ratio |"
        );
        println!("|---:|---:|---:|---:|---:|---:|---:|");
        let cases = self.cases(1);
        for &ms in &options.peer_ms {
            let (program, attempts) = (self.program(ms), (1500.0 / ms).clamp(3.0, 1000.0).round());
            let rounds = Vec::from_iter((0..options.rounds).map(|round| {
                let out = format!("peer-{ms}-{round}");
                let flags = format!("--repeat {attempts} --measure time --jobs 1 --out {out}");
                let our_cost = measure(
                    self.dir
                        .command(&format!("run {cases} -s '{program}' {flags}")),
                )
                .wall;
                let ours = self.dir.rows(&format!("{out}/results.csv"))[0]["wall_ms"]
                    .parse()
                    .unwrap();

                let mut peer = Command::new(hyperfine);
                peer.args([
                    "-N",
                    "--runs",
                    &attempts.to_string(),
                    &program,
                    "--export-json",
                ]);
                peer.arg(self.dir.path("peer.json"));
                let their_cost = measure(peer).wall;
                let theirs = self.dir.json("peer.json")["results"][0]["median"]
                    .as_f64()
                    .unwrap();
                [
                    ours,
                    1000.0 * theirs,
                    1000.0 * our_cost / attempts,
                    1000.0 * their_cost / attempts,
                ]
            }));
            let [ours, theirs, our_cost, their_cost] =
                [0, 1, 2, 3].map(|at| median(&rounds, |round| round[at]));
            let ratio = our_cost / their_cost;
            println!(
                "| {ms} ms | {attempts} | {ours:.3} | {theirs:.3} | {our_cost:.3} | {their_cost:.3} | {ratio:.2} |"
            );
        }
    }
}

fn print_tries(name: &str, tries: &[Value]) {
    let different = tries
        .iter()
        .filter(|one| one["significant"] == true)
        .count();
    let ratios = || {
        tries
            .iter()
            .map(|one| one["time"]["ratio"].as_f64().unwrap())
    };
    let (least, most) = (
        ratios().fold(f64::MAX, f64::min),
        ratios().fold(0.0, f64::max),
    );
    println!("| {name} | {different} | {least:.3} | {most:.3} |");
}

/// Does `job` beside a spinning thread for each core.
fn under_load(job: impl FnOnce()) {
    static DONE: AtomicBool = AtomicBool::new(false);

    let spin = |_| {
        std::thread::spawn(|| {
            while !DONE.load(Ordering::Relaxed) {
                std::hint::black_box(());
            }
        })
    };
    let threads =
        Vec::from_iter((0..std::thread::available_parallelism().unwrap().get()).map(spin));
    job();
    DONE.store(true, Ordering::Relaxed);
    threads
        .into_iter()
        .for_each(|thread| thread.join().unwrap());
}

fn main() {
    let options = Options::parse();
    let wants = |part| options.parts.is_empty() || options.parts.contains(&part);
    let bench = Bench::new();
    if wants(Part::Alarms) {
        bench.alarms(&options);
    }
    if wants(Part::Power) {
        bench.power(&options);
    }
    if wants(Part::Growth) {
        bench.growth();
    }
    match &options.hyperfine {
        _ if !wants(Part::Peer) => {}
        Some(hyperfine) => bench.peer(hyperfine, &options),
        None => println!("\nThe comparison with hyperfine needs --hyperfine PATH."),
    }
}
