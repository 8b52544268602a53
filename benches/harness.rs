//! The harness's own costs, beside earlier releases': everyday jobs, long runs, scaling,
//! and a problem that is written against the library.
//!
//! `cargo bench --bench harness -- [--release PATH]... [--parts jobs,standard,long,scaling,library] [--cases N] [--rounds N]`

#[allow(dead_code, reason = "a benchmark uses only some of the helpers")]
#[path = "../tests/cli/common.rs"]
mod common;
mod usage;

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;
use std::{fs, thread};

use clap::{Parser, ValueEnum};
use common::{BINARY, TestDir};
use gradebench::{Dataset, Judgement, Problem, Runner};
use usage::{Usage, measure, median};

#[derive(Parser)]
struct Options {
    /// An earlier release's binary, which then takes turns with this one at every job. Repeat it
    /// for several.
    #[arg(long, value_name = "PATH")]
    release: Vec<PathBuf>,
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "jobs,standard,long,scaling,library"
    )]
    parts: Vec<Part>,
    /// The cases of the longest run, each about 600 bytes of disk. The other jobs scale with it.
    #[arg(long, alias = "long-cases", default_value_t = 1_000_000)]
    cases: u64,
    /// Each figure is the median of so many.
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Short commands, whose fixed costs count.
    Jobs,
    Standard,
    Long,
    Scaling,
    Library,
}

/// One build of gradebench, with its own working folder and tables.
struct Build {
    name: String,
    binary: PathBuf,
    dir: TestDir,
}

impl Build {
    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(shlex::split(args).unwrap());
        command.current_dir(self.dir.path(""));
        command.env("GRADEBENCH_CACHE", self.dir.path("cache"));
        command
    }

    fn measure(&self, args: &str) -> Usage {
        measure(self.command(args))
    }

    /// Measures a command that writes the folder `out`.
    fn fresh(&self, args: &str) -> Usage {
        self.remove("out");
        self.measure(&format!("{args} --out out"))
    }

    fn remove(&self, folder: &str) {
        let _ = fs::remove_dir_all(self.dir.path(folder));
    }

    fn write_spec(&self, problem: &str, params: &str, count: u64) {
        let group = format!("name = 'cases'\nproblem = '{problem}'\ncount = {count}");
        let spec = format!("[[group]]\n{group}\nparams = {{ {params} }}\n");
        self.dir.write("spec.toml", spec);
    }

    /// Leaves in `out` a run that was killed, with `share` of the journal of the run that is there.
    fn cut_short(&self, share: f64) {
        let journal = fs::File::options()
            .write(true)
            .open(self.dir.path("out/journal.bin"));
        let journal = journal.unwrap();
        let bytes = journal.metadata().unwrap().len() as f64 * share;
        journal.set_len(bytes as u64).unwrap();
        fs::remove_file(self.dir.path("out/results.csv")).unwrap();
    }
}

struct Bench {
    /// This one, and then the releases.
    builds: Vec<Build>,
    rounds: usize,
    cases: u64,
}

fn main() {
    let options = Options::parse();
    let release = options
        .release
        .iter()
        .map(|path| path.canonicalize().unwrap());
    let builds = [PathBuf::from(BINARY)].into_iter().chain(release);
    let bench = Bench {
        builds: Vec::from_iter(builds.map(|binary| Build {
            name: binary.file_name().unwrap().display().to_string(),
            binary,
            dir: TestDir::new(),
        })),
        rounds: options.rounds,
        cases: options.cases,
    };
    for part in options.parts {
        match part {
            Part::Jobs => bench.jobs(),
            Part::Standard => bench.standard(),
            Part::Long => bench.long_runs(),
            Part::Scaling => bench.scaling(),
            Part::Library => bench.library(),
        }
        println!();
    }
}

impl Bench {
    fn print_header(&self, title: &str) {
        let mut columns = Vec::from(["wall (s)", "CPU (s)", "peak (MiB)"].map(String::from));
        for Build { name, .. } in &self.builds[1..] {
            columns.extend(["wall", "CPU", "peak"].map(|figure| format!("{figure} ÷ {name}")));
        }
        println!(
            "| {title} | {} |\n|---|{}",
            columns.join(" | "),
            "--:|".repeat(columns.len())
        );
    }

    /// Has the builds do `job` in turns, prints its row, and gives each build's wall-clock time.
    fn row(&self, title: &str, job: impl Fn(&Build) -> Usage) -> Vec<f64> {
        let rounds = Vec::from_iter((0..self.rounds).map(|round| {
            // None always finds the caches as the same other has left them.
            let mut used: Vec<_> = match round % 2 {
                0 => return self.builds.iter().map(&job).collect(),
                _ => self.builds.iter().rev().map(&job).collect(),
            };
            used.reverse();
            used
        }));
        let wall = |build: usize| median(&rounds, |used| used[build].wall);
        let peak = median(&rounds, |used| used[0].peak_mib);
        let cpu = median(&rounds, |used| used[0].cpu);
        print!("| {title} | {:.3} | {cpu:.3} | {peak:.0} |", wall(0));
        for release in 1..self.builds.len() {
            let figures: [fn(Usage) -> f64; 3] = [|it| it.wall, |it| it.cpu, |it| it.peak_mib];
            for figure in figures {
                let ratio = median(&rounds, |used| figure(used[0]) / figure(used[release]));
                print!(" {ratio:.2} |");
            }
        }
        println!();
        (0..self.builds.len()).map(wall).collect()
    }

    fn jobs(&self) {
        let files = (self.cases / 500).max(2);
        for build in &self.builds {
            build.measure("tables build");
            let problem = "name = 'echo'\nchecker = { protocol = 'tokens' }\n";
            build.dir.write("echo/problem.toml", problem);
            for (case, extension) in (0..files).flat_map(|case| [(case, "in"), (case, "ans")]) {
                build
                    .dir
                    .write(&format!("tests/{case}.{extension}"), format!("{case}\n"));
            }
            build.write_spec("jigsaw", "", files);
        }
        self.print_header("job");
        self.row("`run smoke`", |build| build.fresh("run smoke"));
        self.row("`cat` on one file", |build| {
            build.fresh("run tests/0.in --problem echo --solver cat")
        });
        self.row(&format!("`cat` on {files} files"), |build| {
            build.fresh("run tests --problem echo --solver cat")
        });
        self.row(&format!("`gen` of {files} jigsaws"), |build| {
            build.fresh("gen spec.toml")
        });
    }

    fn standard(&self) {
        (self.builds.iter()).for_each(|build| _ = build.measure("tables build"));
        self.print_header("job");
        self.row("`run standard`", |build| build.fresh("run standard"));
    }

    fn long_runs(&self) {
        self.print_header("3 x 3 jigsaws");
        let [short, long] = [self.cases / 10, self.cases].map(|cases| {
            for build in &self.builds {
                build.write_spec("jigsaw", "rows = 3, cols = 3", cases);
                build.remove("shards");
                for shard in 1..=4 {
                    build.measure(&format!(
                        "run spec.toml --shard {shard}/4 --out shards/{shard}"
                    ));
                }
            }
            let row = |job, measure: &dyn Fn(&Build) -> Usage| {
                (job, self.row(&format!("{cases}: {job}"), measure))
            };
            [
                row("run", &|build| build.fresh("run spec.toml")),
                row("resume from 40%", &|build| {
                    build.cut_short(0.4);
                    build.measure("run spec.toml --out out --resume")
                }),
                row("report", &|build| build.measure("report out")),
                row("merge 4 shards", &|build| {
                    build.fresh("report shards/1 shards/2 shards/3 shards/4")
                }),
            ]
        });
        let names = Vec::from_iter(self.builds.iter().map(|build| &*build.name));
        println!(
            "\n| times as long for ten times the cases | {} |",
            names.join(" | ")
        );
        println!("|---|{}", "--:|".repeat(names.len()));
        for ((job, short), (_, long)) in short.iter().zip(&long) {
            let ratios = long
                .iter()
                .zip(short)
                .map(|(long, short)| format!("{:.1}", long / short));
            println!("| {job} | {} |", Vec::from_iter(ratios).join(" | "));
        }
    }

    /// A trivial problem through the public builder, beside the smallest built-in jigsaw. Both go
    /// through a `Runner`, and write the usual reports.
    fn library(&self) {
        let negate = |input: &str| format!("-{input}");
        let own = Problem::builder("negate")
            .generator(|seed, _| format!("{seed}\n"))
            .checker(
                |input, output| match output.strip_prefix('-') == Some(input) {
                    true => Judgement::accepted(1.0),
                    false => Judgement::wrong("not the input negated"),
                },
            );
        let (own, jigsaw) = (own.build().unwrap(), Problem::builtin("jigsaw").unwrap());
        let seconds = |runner: Runner| {
            let start = Instant::now();
            let results = runner.run().unwrap();
            let seconds = start.elapsed().as_secs_f64();
            assert_eq!(results.leaderboard()[0].accepted, self.cases);
            seconds
        };
        let rounds = Vec::from_iter((0..self.rounds).map(|_| {
            let jigsaws = Dataset::seeds(&jigsaw, 0..self.cases);
            [
                seconds(Runner::new(Dataset::seeds(&own, 0..self.cases)).function("it", negate)),
                seconds(Runner::new(jigsaws.param("rows", 1).param("cols", 1))),
            ]
        }));
        let [own, jigsaw] = [0, 1].map(|which| median(&rounds, |times| times[which]));
        let ratio = median(&rounds, |times| times[0] / times[1]);
        println!("| cases | own problem (s) | 1 x 1 jigsaws (s) | ratio |\n|---|--:|--:|--:|");
        println!("| {} | {own:.2} | {jigsaw:.2} | {ratio:.2} |", self.cases);
    }

    /// Two cores may share hardware, so two processes that share nothing show what the machine allows.
    fn scaling(&self) {
        println!(
            "| cases | build | ms a case | 1 worker (s) | speed-up, 2 workers | speed-up, 2 processes |\n|---|---|--:|--:|--:|--:|"
        );
        self.builds
            .iter()
            .for_each(|build| _ = build.measure("tables build"));
        for (problem, params, share) in [("stamps", "n = 200", 1000), ("cube", "", 6666)] {
            let count = (self.cases / share).max(2);
            let round = |build: &Build| {
                build.write_spec(problem, params, count);
                [
                    side_by_side(build, &["--jobs 1"]),
                    side_by_side(build, &["--jobs 2"]),
                    side_by_side(build, &["--jobs 1 --shard 1/2", "--jobs 1 --shard 2/2"]),
                ]
            };
            let rounds = (0..self.rounds).map(|_| Vec::from_iter(self.builds.iter().map(round)));
            let rounds = Vec::from_iter(rounds);
            for (build, Build { name, .. }) in self.builds.iter().enumerate() {
                let one = median(&rounds, |times| times[build][0]);
                let [workers, processes] =
                    [1, 2].map(|way| median(&rounds, |times| times[build][0] / times[build][way]));
                let each = one * 1000.0 / count as f64;
                println!(
                    "| {count} {problem} {params} | {name} | {each:.1} | {one:.2} | {workers:.2} | {processes:.2} |"
                );
            }
        }
    }
}

/// The wall-clock seconds of a run of the spec for each set of `flags`, all started together.
fn side_by_side(build: &Build, flags: &[&str]) -> f64 {
    build.remove("runs");
    let start = Instant::now();
    thread::scope(|scope| {
        for (at, flags) in flags.iter().enumerate() {
            scope.spawn(move || build.measure(&format!("run spec.toml {flags} --out runs/{at}")));
        }
    });
    start.elapsed().as_secs_f64()
}
